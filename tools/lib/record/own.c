// SPDX-License-Identifier: GPL-2.0
/* Reads the records that nhm-uncore writes, of this release or an earlier one. */
#include <limits.h>

#include "lib/record/reader.h"

static int find_word(const char *word, const char * const *words, int nr)
{
	for (int i = 0; i < nr; i++)
		if (!strcasecmp(word, words[i]))
			return i;
	return -1;
}

static int find_column(const char *name, int nr)
{
	for (int i = 0; i < nr; i++)
		if (!strcasecmp(name, record_columns[i].name))
			return i;
	return -1;
}

static int read_whole(struct reader *reader, const char * const *cell, enum column column,
		      int *number)
{
	long double amount;

	if (!*cell[column])
		return 0;
	if (read_amount(reader, record_columns[column].name, cell[column], &amount))
		return -1;
	if (amount < 0 || amount > INT_MAX || amount != floorl(amount))
		return fail(reader->problem, "the %s '%.40s' is not a whole number",
			    record_columns[column].name, cell[column]);
	*number = amount;
	return 0;
}

/* A field that may be empty, and is then missing. */
static int read_optional(struct reader *reader, const char * const *cell, enum column column,
			 struct value *value)
{
	if (!*cell[column])
		return 0;
	value->counted = 1;
	return read_amount(reader, record_columns[column].name, cell[column], &value->amount);
}

static int read_value(struct reader *reader, const char * const *cell, struct value *value)
{
	int quality = find_word(cell[COLUMN_QUALITY], quality_names, NR_QUALITIES);
	const char *text = cell[COLUMN_VALUE];

	if (quality < 0)
		return fail(reader->problem, "the quality '%.40s' is not %s", cell[COLUMN_QUALITY],
			    "exact, estimate, partial or missing");
	if (quality != QUALITY_MISSING && !*text)
		return fail(reader->problem, "there is no value, but the quality is not 'missing'");
	*value = value_with(0, is_rounded(reader, text) ? MAX(quality, QUALITY_ESTIMATE) : quality);
	value->reason = cell[COLUMN_REASON];
	return quality == QUALITY_MISSING ? 0 : read_amount(reader, "value", text, &value->amount);
}

/* One value is the record's own, or a list that a spreadsheet has taken for groups of digits. */
static int read_values(struct reader *reader, const char *text, struct record *record)
{
	struct names words __free(names) = split(text, " ");

	if (words.nr < 2)
		return 0;
	if (record->runs && record->runs != words.nr)
		return fail(reader->problem, "there are %zu values for %u runs", words.nr, record->runs);
	free(reader->values);
	record->values = new_array(reader->values, words.nr);
	record->runs = words.nr;
	for (size_t i = 0; i < words.nr; i++)
		if (read_amount(reader, "run's value", words.name[i], &reader->values[i]))
			return -1;
	return 0;
}

static int read_runs(struct reader *reader, const char * const *cell, struct record *record)
{
	int runs = 0, failed = 0;

	if (read_whole(reader, cell, COLUMN_RUNS, &runs) ||
	    read_whole(reader, cell, COLUMN_FAILED, &failed) ||
	    (runs > 1 && read_optional(reader, cell, COLUMN_STDDEV, &record->stddev)) ||
	    read_optional(reader, cell, COLUMN_ERROR, &record->error))
		return -1;
	if (record->stddev.amount < 0 || record->error.amount < 0)
		return fail(reader->problem, "the %s is negative",
			    record->stddev.amount < 0 ? "stddev" : "error");
	record->repeated = *cell[COLUMN_RUNS];
	record->runs = runs;
	record->has_command = *cell[COLUMN_FAILED];
	record->failed = failed;
	return *cell[COLUMN_VALUES] ? read_values(reader, cell[COLUMN_VALUES], record) : 0;
}

/* Version 1 has counts alone. A kind of some later version is as good as none. */
static enum kind read_kind(const char * const *cell, bool is_version_1)
{
	if (is_version_1 && !*cell[COLUMN_KIND] && !strpbrk(cell[COLUMN_UNIT], "/%"))
		return KIND_COUNT;
	return MAX(find_word(cell[COLUMN_KIND], kind_names, NR_KINDS), KIND_UNKNOWN);
}

static int read_record(struct reader *reader, const char * const *cell, bool is_version_1)
{
	struct record record = {
		.is_total = !strcasecmp(cell[COLUMN_SPAN], "total"),
		.socket = NO_SOCKET,
		.target = cell[COLUMN_TARGET],
		.name = cell[COLUMN_NAME],
		.event = cell[COLUMN_EVENT],
		.unit = cell[COLUMN_UNIT],
		.kind = read_kind(cell, is_version_1),
		.role = cell[COLUMN_ROLE],
		.parent = cell[COLUMN_PARENT],
		.label = cell[COLUMN_LABEL],
		.advice = cell[COLUMN_ADVICE],
		.container = cell[COLUMN_CONTAINER],
	};
	long double time;

	if (!record.is_total && strcasecmp(cell[COLUMN_SPAN], "interval"))
		return fail(reader->problem, "the span '%.40s' is not interval or total",
			    cell[COLUMN_SPAN]);
	learn_decimal_mark(reader, cell[COLUMN_COUNTED]);
	learn_decimal_mark(reader, cell[COLUMN_TIME]);
	if (read_amount(reader, "time", cell[COLUMN_TIME], &time) ||
	    read_whole(reader, cell, COLUMN_SOCKET, &record.socket) ||
	    read_value(reader, cell, &record.value) || read_runs(reader, cell, &record) ||
	    read_optional(reader, cell, COLUMN_NUMERATOR, &record.num) ||
	    read_optional(reader, cell, COLUMN_DENOMINATOR, &record.den))
		return -1;
	record.time = time;
	for (int i = 0; i < NR_FACTS; i++)
		if (*cell[COLUMN_FACTS + i] &&
		    log_set_fact(reader->log, i, cell[COLUMN_FACTS + i], reader->problem))
			return -1;
	return log_add(reader->log, &record, reader->problem);
}

bool is_header(const struct cells *cells)
{
	int known = 0;

	for (size_t i = 0; i < cells->nr; i++)
		known += find_column(cells->cell[i], COLUMN_COUNTED + 1) >= 0;
	return known > COLUMN_COUNTED / 2;
}

int read_header(struct reader *reader, const struct cells *cells)
{
	memset(reader->position, -1, sizeof(reader->position));
	reader->nr_columns = cells->nr;
	for (size_t i = 0; i < cells->nr; i++) {
		int column = find_column(cells->cell[i], NR_RECORD_COLUMNS);

		if (column < 0)
			continue;
		if (reader->position[column] >= 0)
			return fail(reader->problem, "two columns are called '%s'", cells->cell[i]);
		reader->position[column] = i;
		if (column <= COLUMN_COUNTED)
			reader->nr_needed = i + 1;
	}
	for (int i = 0; i < COLUMN_COUNTED; i++)
		if (reader->position[i] < 0)
			return fail(reader->problem, "there is no column '%s'", record_columns[i].name);
	return 0;
}

/* Without the apostrophe that keeps a spreadsheet from running text as a formula. */
static const char *unguarded(const char *text)
{
	return text + (text[0] == '\'' && text[1] && strchr(FORMULA_STARTS, text[1]));
}

int read_own_cells(struct reader *reader, const struct cells *cells)
{
	const char *cell[NR_RECORD_COLUMNS];
	size_t nr = filled_cells(cells, reader->nr_columns);

	if (nr > reader->nr_columns ||
	    nr < (reader->unfinished ? reader->nr_columns : reader->nr_needed))
		return fail(reader->problem, "the header has %zu fields, and this line %zu",
			    reader->nr_columns, nr);
	for (int i = 0; i < NR_RECORD_COLUMNS; i++) {
		size_t position = reader->position[i];

		cell[i] = position < nr ? unguarded(cells->cell[position]) : "";
	}
	if (!strcasecmp(cell[COLUMN_SPAN], "span"))
		return fail(reader->problem, "a second header: a file holds one measurement");
	return read_record(reader, cell, reader->position[COLUMN_TARGET] < 0);
}

int read_own_object(struct reader *reader, struct json_object *object)
{
	const char *cell[NR_RECORD_COLUMNS];

	for (int i = 0; i < NR_RECORD_COLUMNS; i++)
		cell[i] = "";
	json_object_object_foreach(object, key, member) {
		int column = find_column(key, NR_RECORD_COLUMNS);

		if (column < 0 || !member)
			continue;
		if (json_object_is_type(member, json_type_object) ||
		    json_object_is_type(member, json_type_array))
			return fail(reader->problem, "the %s is neither text nor a number", key);
		cell[column] = json_object_get_string(member);
	}
	if (!*cell[COLUMN_SPAN])
		return fail(reader->problem, "not a record of nhm-uncore or of 'perf stat -j'");
	return read_record(reader, cell, false);
}
