// SPDX-License-Identifier: GPL-2.0
/* The table of a record's fields, and records as CSV and as JSON lines. */
#include <json.h>
#include <sys/utsname.h>

#include "lib/record/fields.h"
#include "lib/record/number.h"
#include "lib/record/write.h"

/* A longer list is left out, so that its line can be read again. */
#define MAX_VALUES_BYTES	1000000

const struct record_column record_columns[NR_RECORD_COLUMNS] = {
	{ "time", true },
	{ "span", false },
	{ "socket", true },
	{ "event", false },
	{ "value", true },
	{ "unit", false },
	{ "quality", false },
	{ "counted", true },
	{ "target", false },
	{ "parent", false },
	{ "runs", true },
	{ "stddev", true },
	{ "host", false },
	{ "machine", false },
	{ "kernel", false },
	{ "command", false },
	{ "started", false },
	{ "name", false },
	{ "kind", false },
	{ "label", false },
	{ "reason", false },
	{ "values", false },
	{ "failed", true },
	{ "error", true },
	{ "numerator", true },
	{ "denominator", true },
	{ "role", false },
	{ "advice", false },
	{ "container", false },
};

const char * const kind_names[NR_KINDS] = { "", "count", "rate", "ratio" };

/* The fields of one record. Each is NULL or empty if it has nothing to say. */
struct line {
	const char *cell[NR_RECORD_COLUMNS];
	char number[NR_RECORD_COLUMNS][NUMBER_SIZE];
};

static void put_text(FILE *out, const char *text)
{
	while (*text)
		putc_unlocked(*text++, out);
}

/* Quoted as RFC 4180 has it. */
static void put_csv_text(FILE *out, const char *text, bool guard)
{
	bool quote = strpbrk(text, ",\"\r\n");

	if (quote)
		putc_unlocked('"', out);
	if (guard && strchr(FORMULA_STARTS, *text))
		putc_unlocked('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			putc_unlocked('"', out);
		putc_unlocked(*text, out);
	}
	if (quote)
		putc_unlocked('"', out);
}

static void put_csv(FILE *out, const char * const *cell)
{
	for (int i = 0; i < NR_RECORD_COLUMNS; i++) {
		if (has_text(cell[i]) && record_columns[i].is_number)
			put_text(out, cell[i]);
		else if (has_text(cell[i]))
			put_csv_text(out, cell[i], i != COLUMN_VALUES);
		putc_unlocked(i == NR_RECORD_COLUMNS - 1 ? '\n' : ',', out);
	}
}

/* Few texts need an escape, and json-c allocates for each. */
static void put_json_text(FILE *out, const char *text)
{
	const unsigned char *c = (const unsigned char *)text;
	struct json_object *string;

	while (*c >= ' ' && *c != '"' && *c != '\\')
		c++;
	if (!*c) {
		putc_unlocked('"', out);
		put_text(out, text);
		putc_unlocked('"', out);
		return;
	}
	string = must(json_object_new_string(text));
	put_text(out, json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) ?: "null");
	json_object_put(string);
}

static void put_json(FILE *out, const char * const *cell)
{
	for (int i = 0; i < NR_RECORD_COLUMNS; i++) {
		put_text(out, i ? ",\"" : "{\"");
		put_text(out, record_columns[i].name);
		put_text(out, "\": ");
		if (has_text(cell[i]) && !record_columns[i].is_number)
			put_json_text(out, cell[i]);
		else
			put_text(out, has_text(cell[i]) ? cell[i] : "null");
	}
	put_text(out, "}\n");
}

static void set_facts(const struct writer *writer, const char **cell, struct names *kept)
{
	char started[sizeof("2000-01-01T00:00:00Z")];
	struct utsname system;
	struct tm utc;
	const char *facts[NR_FACTS] = {
		system.nodename, writer->processor, system.release, writer->subject, started
	};

	uname(&system);
	strftime(started, sizeof(started), "%FT%TZ", gmtime_r(&writer->start, &utc));
	for (int i = 0; i < NR_FACTS; i++) {
		names_add(kept, printable(facts[i] ?: ""));
		cell[COLUMN_FACTS + i] = kept->nr > (size_t)i ? kept->name[i] : NULL;
	}
}

static void set_whole(struct line *line, enum column column, bool known, long double number)
{
	line->cell[column] = known ? number_text(line->number[column], number, 0) : NULL;
}

static void set_value(struct line *line, enum column column, struct value value, int decimals)
{
	line->cell[column] = is_missing(value) ? NULL :
			     amount_text(line->number[column], value.amount, decimals, DIGITS_LOGGED);
}

static char *values_text(const struct record *record)
{
	char *text = must(calloc(record->runs + 1, NUMBER_SIZE)), *end = text;

	for (unsigned int i = 0; text && i < record->runs; i++) {
		end = stpcpy(end, i ? " " : "");
		end = strchr(amount_text(end, record->values[i], record->decimals, DIGITS_LOGGED), '\0');
	}
	if (end - text > MAX_VALUES_BYTES)
		*text = '\0';
	return text;
}

static void fill_line(struct line *line, const struct record *record)
{
	const char **cell = line->cell;

	cell[COLUMN_TIME] = number_text(line->number[COLUMN_TIME], record->time, 6);
	cell[COLUMN_SPAN] = record->is_total ? "total" : "interval";
	cell[COLUMN_EVENT] = record->event;
	cell[COLUMN_UNIT] = record->unit;
	cell[COLUMN_QUALITY] = quality_names[quality_of(record->value)];
	cell[COLUMN_COUNTED] = counted_text(line->number[COLUMN_COUNTED], record->value, 1, 4);
	cell[COLUMN_TARGET] = record->target;
	cell[COLUMN_PARENT] = record->parent;
	cell[COLUMN_NAME] = record->name;
	cell[COLUMN_KIND] = kind_names[record->kind];
	cell[COLUMN_LABEL] = record->label;
	cell[COLUMN_REASON] = record_reason(record);
	cell[COLUMN_ROLE] = record->role;
	cell[COLUMN_ADVICE] = record->is_total && !is_missing(record->value) ? record->advice : NULL;
	cell[COLUMN_CONTAINER] = record->container;
	set_whole(line, COLUMN_SOCKET, record->socket != NO_SOCKET, record->socket);
	set_whole(line, COLUMN_RUNS, record->repeated, record->runs);
	set_whole(line, COLUMN_FAILED, record->has_command, record->failed);
	set_value(line, COLUMN_VALUE, record->value, record->repeated ? ANY_DECIMALS : record->decimals);
	set_value(line, COLUMN_STDDEV, record->stddev, ANY_DECIMALS);
	set_value(line, COLUMN_ERROR, record->error, ANY_DECIMALS);
	set_value(line, COLUMN_NUMERATOR, record->num, ANY_DECIMALS);
	set_value(line, COLUMN_DENOMINATOR, record->den, ANY_DECIMALS);
}

static void write_lines(struct writer *writer, const struct records *records,
			void (*put)(FILE *out, const char * const *cell))
{
	struct names facts __free(names) = {};
	struct line line;

	for (size_t i = 0; i < records->nr; i++) {
		const struct record *record = &records->record[i];
		char *values __free(text) = record->values ? values_text(record) : NULL;

		memset(line.cell, 0, sizeof(line.cell));
		if (!writer->started)
			set_facts(writer, line.cell, &facts);
		writer->started = true;
		fill_line(&line, record);
		line.cell[COLUMN_VALUES] = values;
		put(writer->out, line.cell);
	}
}

void write_csv(struct writer *writer, const struct records *records)
{
	for (int i = 0; i < NR_RECORD_COLUMNS && !writer->has_header; i++)
		fprintf(writer->out, "%s%c", record_columns[i].name,
			i == NR_RECORD_COLUMNS - 1 ? '\n' : ',');
	writer->has_header = true;
	write_lines(writer, records, put_csv);
}

void write_json(struct writer *writer, const struct records *records)
{
	write_lines(writer, records, put_json);
}

void free_writer(struct writer *writer)
{
	free_names(&writer->texts);
	free(writer->state);
	writer->state = NULL;
}
