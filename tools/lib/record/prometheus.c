// SPDX-License-Identifier: GPL-2.0
/*
 * Prometheus' text format. A sum is a counter, a ratio two counters that a query divides, and any
 * other formula a gauge. The event is a label, not part of the name, so that any spelling is safe.
 */
#include "lib/record/number.h"
#include "lib/record/write.h"
#include "lib/util/map.h"

#define COUNTER	"nhm_uncore_event_total"
#define COUNTED	"nhm_uncore_counted_ratio"
#define GAUGE	"nhm_uncore_metric"

void prometheus_label(FILE *out, const char *start, const char *text, const char *suffix)
{
	fprintf(out, "%s=\"", start);
	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			fputc('\\', out);
		fputc(*text == '\n' ? 'n' : *text, out);
	}
	fprintf(out, "%s\"", suffix);
}

/* The unit of a ratio is not that of its parts, which have a @suffix. */
static void print_series(FILE *out, const char *name, const struct record *record,
			 const char *suffix, long double amount, int decimals)
{
	char text[NUMBER_SIZE];

	fputs(name, out);
	prometheus_label(out, "{event", record->event, suffix);
	if (record->socket != NO_SOCKET)
		fprintf(out, ",socket=\"%d\"", record->socket);
	if (has_text(record->unit) && !*suffix)
		prometheus_label(out, ",unit", record->unit, "");
	if (has_text(record->target))
		prometheus_label(out, ",target", record->target, "");
	fprintf(out, "} %s\n", amount_text(text, amount, decimals, DIGITS_LOGGED));
}

static void print_counter(FILE *out, const struct record *record, const char *suffix,
			  struct value value, long double *highest)
{
	if (is_missing(value))
		return;
	*highest = MAX(*highest, value.amount);
	print_series(out, COUNTER, record, suffix, *highest, *suffix ? ANY_DECIMALS : record->decimals);
}

/* "define --parts" gives events the same names, and one series may not appear twice. */
static void print_part(FILE *out, const struct map *events, const struct record *record,
		       const char *suffix, struct value value, long double *highest)
{
	char *name __free(text) = format("%s%s", record->event, suffix);

	if (name && !map_find_name(events, name))
		print_counter(out, record, suffix, value, highest);
}

/* A counter must not fall, so the writer keeps the highest of each row's sum, or of its two. */
static void print_counters(struct writer *writer, const struct record *record, size_t nr)
{
	struct map events __free(map) = {};
	long double (*highest)[2];

	if (nr != writer->nr_rows) {
		free(writer->state);
		writer->state = new_array(highest, nr);
		writer->nr_rows = nr;
	}
	highest = writer->state;
	for (size_t i = 0; i < nr; i++)
		map_set_name(&events, record[i].event, i);

	fputs("# HELP " COUNTER " Count of a perf event since nhm-uncore started.\n"
	      "# TYPE " COUNTER " counter\n", writer->out);
	for (; highest && nr--; record++, highest++) {
		if (record->is_sum)
			print_counter(writer->out, record, "", record->value, *highest);
		if (!record->has_parts)
			continue;
		print_part(writer->out, &events, record, "_num", record->num, *highest);
		print_part(writer->out, &events, record, "_den", record->den, *highest + 1);
	}
}

void write_prometheus(struct writer *writer, const struct records *records)
{
	const struct record *record, *end = records->record + records->nr;
	bool any_gauge = false;
	FILE *out = writer->out;

	print_counters(writer, records->so_far ?: records->record, records->nr);
	fputs("# HELP " COUNTED " Share of the last interval that was counted.\n"
	      "# TYPE " COUNTED " gauge\n", out);
	for (record = records->record; record < end; record++)
		print_series(out, COUNTED, record, "", floor(record->value.counted * 1e4) / 1e4,
			     ANY_DECIMALS);

	for (record = records->record; record < end; record++) {
		if (record->is_sum || record->has_parts || is_missing(record->value))
			continue;
		if (!any_gauge)
			fputs("# HELP " GAUGE " Value of a formula over the last interval.\n"
			      "# TYPE " GAUGE " gauge\n", out);
		any_gauge = true;
		print_series(out, GAUGE, record, "", record->value.amount, ANY_DECIMALS);
	}
}
