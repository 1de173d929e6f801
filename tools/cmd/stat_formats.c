// SPDX-License-Identifier: GPL-2.0
/* The output formats of nhm-uncore stat. Programs rely on the names of their fields. */
#include <math.h>

#include "cmd/stat.h"

enum { TIME, SPAN, SOCKET, EVENT, VALUE, UNIT, QUALITY, COUNTED, NR_CELLS };

static const struct {
	const char *name;
	bool number;
} fields[NR_CELLS] = {
	{ "time", true }, { "span", false }, { "socket", true }, { "event", false },
	{ "value", true }, { "unit", false }, { "quality", false }, { "counted", true },
};

/* Rounded down, so that only an exact value shows 1. */
static double counted(struct value value)
{
	return floor(value.counted * 1e4) / 1e4;
}

/* The cells of a CSV or JSON record. One with nothing to say is NULL. */
static struct names record(const struct row *row, enum span span, double seconds)
{
	char **cell = must(calloc(NR_CELLS, sizeof(*cell)));
	struct value value = row->value;

	cell[TIME] = format("%.6f", seconds);
	cell[SPAN] = format(span == SPAN_TOTAL ? "total" : "interval");
	cell[SOCKET] = row->socket == NO_SOCKET ? NULL : format("%d", row->socket);
	cell[EVENT] = format("%s", row->event);
	cell[VALUE] = is_missing(value) ? NULL : format("%.*Lf", row->decimals, value.amount);
	cell[UNIT] = *row->unit ? format("%s", row->unit) : NULL;
	cell[QUALITY] = format(is_missing(value) ? "missing" : is_exact(value) ? "exact" : "partial");
	cell[COUNTED] = format("%.4f", counted(value));
	return (struct names){ cell, NR_CELLS };
}

static void table_row(struct sheet *sheet, struct libscols_line *line, const struct row *row)
{
	cell_set(line, 1, row->socket == NO_SOCKET ? format("task") : format("%d", row->socket));
	cell_set(line, 2, display_value(&sheet->display, row->value, 1, row->decimals, ""));
	cell_set(line, 3, format("%s", *row->unit ? row->unit : "events"));
	cell_set(line, 4, format("%.1f%%", floor(row->value.counted * 1000) / 10));
	cell_set(line, 5, format("%s", row->event));
}

static int write_table(struct sheet *sheet, enum span span, double seconds)
{
	struct libscols_table *table __free(table) = table_new(&sheet->display);

	table_column(table, "TIME", 9, SCOLS_FL_RIGHT);
	table_column(table, "SOCKET", 6, SCOLS_FL_RIGHT);
	table_column(table, "VALUE", 16, SCOLS_FL_RIGHT);
	table_column(table, "UNIT", 6, 0);
	table_column(table, "COUNTED", 7, SCOLS_FL_RIGHT);
	table_column(table, "EVENT", 0, 0);
	scols_table_enable_noheadings(table, sheet->started);

	for (size_t i = 0; i < sheet->nr_rows; i++) {
		struct libscols_line *line = table_line(table, NULL);

		cell_set(line, 0, span == SPAN_TOTAL ? format("total") : format("%.3f", seconds));
		table_row(sheet, line, &sheet->row[i]);
	}
	scols_print_table(table);
	if (span == SPAN_TOTAL)
		display_legend(&sheet->display);
	return 0;
}

/* Quoted as RFC 4180 has it. An apostrophe keeps a spreadsheet from running text as a formula. */
static void csv_text(FILE *out, const char *text)
{
	bool quote = strpbrk(text, ",\"\r\n");

	if (quote)
		fputc('"', out);
	if (*text && strchr("=+-@\t\r", *text))
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quote)
		fputc('"', out);
}

static int write_csv(struct sheet *sheet, enum span span, double seconds)
{
	FILE *out = sheet->display.out;

	for (int i = 0; i < NR_CELLS && !sheet->started; i++)
		fprintf(out, "%s%c", fields[i].name, i == NR_CELLS - 1 ? '\n' : ',');

	for (const struct row *row = sheet->row; row < sheet->row + sheet->nr_rows; row++) {
		struct names cells __free(names) = record(row, span, seconds);

		for (int i = 0; i < NR_CELLS; i++) {
			if (fields[i].number)
				fputs(cells.name[i] ?: "", out);
			else
				csv_text(out, cells.name[i] ?: "");
			fputc(i == NR_CELLS - 1 ? '\n' : ',', out);
		}
	}
	return 0;
}

/*
 * libsmartcols prints a whole document, indented. This takes the one object out of its array,
 * and joins its lines: a line break within a string has been escaped.
 */
static void json_line(struct sheet *sheet, const struct names *cells)
{
	struct libscols_table *table __free(table) = table_new(&sheet->display);
	char *document __free(text) = NULL;
	struct libscols_line *line;
	char *rest;

	scols_table_enable_json(table, true);
	scols_table_set_name(table, "rows");
	for (int i = 0; i < NR_CELLS; i++)
		scols_column_set_json_type(table_column(table, fields[i].name, 0, 0),
					   fields[i].number ? SCOLS_JSON_NUMBER : SCOLS_JSON_STRING);
	line = table_line(table, NULL);
	for (int i = 0; i < NR_CELLS; i++)
		scols_line_set_data(line, i, cells->name[i]);
	scols_print_table_to_string(table, &document);

	*strrchr(must(document), ']') = '\0';
	for (rest = strchr(document, '[') + 1; rest;)
		fputs(trim(strsep(&rest, "\n")), sheet->display.out);
	fputc('\n', sheet->display.out);
}

static int write_json(struct sheet *sheet, enum span span, double seconds)
{
	for (size_t i = 0; i < sheet->nr_rows; i++) {
		struct names cells __free(names) = record(&sheet->row[i], span, seconds);

		json_line(sheet, &cells);
	}
	return 0;
}

static void prometheus_label(FILE *out, const char *start, const char *text)
{
	fprintf(out, "%s=\"", start);
	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			fputc('\\', out);
		fputc(*text == '\n' ? 'n' : *text, out);
	}
	fputc('"', out);
}

/* The event is a label, not part of the name, so that any spelling of it is safe. */
static void prometheus_series(FILE *out, const char *name, const struct row *row)
{
	fputs(name, out);
	prometheus_label(out, "{event", row->event);
	if (row->socket != NO_SOCKET)
		fprintf(out, ",socket=\"%d\"", row->socket);
	if (*row->unit)
		prometheus_label(out, ",unit", row->unit);
	fputs("} ", out);
}

static void prometheus_text(FILE *out, const struct sheet *sheet)
{
	const struct row *row, *end = sheet->row + sheet->nr_rows;

	fputs("# HELP nhm_uncore_event_total Count of a perf event since nhm-uncore started.\n"
	      "# TYPE nhm_uncore_event_total counter\n", out);
	for (row = sheet->row; row < end; row++) {
		if (is_missing(row->value))
			continue;
		prometheus_series(out, "nhm_uncore_event_total", row);
		fprintf(out, "%.*Lf\n", row->decimals, row->so_far);
	}
	fputs("# HELP nhm_uncore_counted_ratio Share of the last interval that was counted.\n"
	      "# TYPE nhm_uncore_counted_ratio gauge\n", out);
	for (row = sheet->row; row < end; row++) {
		prometheus_series(out, "nhm_uncore_counted_ratio", row);
		fprintf(out, "%g\n", counted(row->value));
	}
}

static int write_prometheus(struct sheet *sheet, enum span span, double seconds)
{
	char *text __free(text) = NULL;
	size_t size;
	FILE *out;
	int ret;

	if (span == SPAN_TOTAL && sheet->intervals)
		return 0;
	if (!sheet->replace) {
		prometheus_text(sheet->display.out, sheet);
		return 0;
	}
	out = must(open_memstream(&text, &size));
	prometheus_text(out, sheet);
	fclose(out);
	ret = replace_file(sheet->replace, text);
	if (ret)
		warnx("cannot replace %s: %s", sheet->replace, strerror(-ret));
	return ret ? -1 : 0;
}

const struct sheet_format *sheet_format(const char *name)
{
	static const struct sheet_format formats[] = {
		{ "table", write_table, false },
		{ "csv", write_csv, false },
		{ "json", write_json, false },
		{ "prometheus", write_prometheus, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	return NULL;
}
