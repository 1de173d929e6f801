// SPDX-License-Identifier: GPL-2.0
/* What "compare" has found, as a table, as Markdown or as JSON. */
#include <ctype.h>
#include <inttypes.h>
#include <json.h>

#include "cli/analyze/comparison.h"
#include "lib/record/number.h"

/* In percent. The spread of two or three rounds can have dozens of digits. */
#define MAX_SPREAD	1000

enum { EVENT, PLACE, VALUES, UNIT = VALUES + NR_SIDES, CHANGE, SPREAD, VERDICT, NR_COLUMNS };

static const char *title_of(const struct comparison *comparison, int column)
{
	static const char * const titles[NR_COLUMNS] = {
		"EVENT", "WHERE", "BEFORE", "AFTER", "UNIT", "CHANGE", "SPREAD", "VERDICT"
	};

	if (comparison->rounds && column >= VALUES && column < UNIT)
		return column == VALUES ? "A" : "B";
	return titles[column];
}

static bool is_number(int column)
{
	return column >= VALUES && column != UNIT && column != VERDICT;
}

static bool is_tested(const struct change *change)
{
	return change->shown.outcome < OUTCOME_NO_SPREAD;
}

static bool is_shown(const struct changes *changes, int column)
{
	bool shown = column != PLACE && column != SPREAD;

	for (size_t i = 0; i < changes->nr && !shown; i++) {
		const struct series *series = change_series(&changes->change[i]);

		if (changes->change[i].is_minor)
			continue;
		shown = column == SPREAD ? is_tested(&changes->change[i]) :
					   series->socket != NO_SOCKET || *series->target;
	}
	return shown;
}

static char *value_text(struct legend *legend, struct reading reading)
{
	struct value value = value_with(reading.amount, reading.quality);
	const char *mark = legend_mark(legend, value);
	char text[NUMBER_SIZE];

	if (is_missing(value))
		return format(MISSING);
	return format("%s%s", mark, amount_text(text, value.amount,
						value.amount == floorl(value.amount) ? 0 : ANY_DECIMALS,
						DIGITS_SHOWN));
}

static char *unit_text(const struct change *change)
{
	if (change->shown.outcome == OUTCOME_UNLIKE_UNITS)
		return format("%s, %s", *change->series[BEFORE]->unit ? change->series[BEFORE]->unit :
			      "none", *change->series[AFTER]->unit ? change->series[AFTER]->unit : "none");
	return format("%s%s", change_series(change)->unit, change->shown.per_second ? "/s" : "");
}

static char *place_text(const struct change *change)
{
	const struct series *first = change_series(change), *after = change->series[AFTER];
	char *place __free(text) = series_place(first);

	if (after && strcmp(first->target, after->target))
		return format("%s, %s", place, after->target);
	return format("%s", place);
}

/* NULL if there is none. */
static char *spread_text(const struct change *change)
{
	const struct estimate *shown = &change->shown;
	double percent = 100 * shown->margin / fabsl(shown->value[BEFORE].amount);

	if (!is_tested(change) || !isfinite(percent))
		return NULL;
	return percent > MAX_SPREAD ? format(">%d%%", MAX_SPREAD) : format("%.2f%%", percent);
}

/* NULL for an empty cell. */
static char *cell_text(struct legend *legend, const struct change *change, int column)
{
	double percent = change->shown.percent;

	switch (column) {
	case EVENT:
		return series_name(change_series(change));
	case PLACE:
		return place_text(change);
	case UNIT:
		return unit_text(change);
	case CHANGE:
		if (!has_change(change))
			return NULL;
		if (isinf(percent))
			return format("from 0");
		return format("%+.2f%%", fabs(percent) < 0.005 ? 0 : percent);
	case SPREAD:
		return spread_text(change);
	case VERDICT:
		return format("%s", outcome_text(change->shown.outcome));
	default:
		return change->series[column - VALUES] ?
		       value_text(legend, change->shown.value[column - VALUES]) : format("-");
	}
}

static char *source_text(const struct comparison *comparison, int side)
{
	const struct log *log = &comparison->logs[side];
	const char *command = log->fact[FACT_COMMAND], *host = log->fact[FACT_HOST];
	const char *started = log->fact[FACT_STARTED];
	char *length __free(text) = log->seconds ? format(", %.3f s", log->seconds) : NULL;

	if (comparison->rounds)
		return format("%s: %s", log->name, command);
	return format("%-7s %s%s%s%s%s%s%s%s", side == BEFORE ? "Before:" : "After:", log->name,
		      command ? ", " : "", command ?: "", host ? ", " : "", host ?: "",
		      started ? ", " : "", started ?: "", length ?: "");
}

/* The sentences under the table. */
static struct names footnotes(const struct comparison *comparison)
{
	bool untested = false, rates = false, unsure = false, outliers = false;
	bool of_profiles = comparison->logs[BEFORE].is_profile || comparison->logs[AFTER].is_profile;
	const struct changes *changes = &comparison->changes;
	struct names notes = {};

	for (const struct change *change = changes->change; change < changes->change + changes->nr;
	     change++) {
		untested |= change->shown.outcome == OUTCOME_NO_SPREAD;
		rates |= change->shown.per_second;
		unsure |= change->has_other;
		outliers |= change->shown.outliers;
	}
	if (comparison->rounds)
		names_add(&notes, format("%u round%s in random order, with --seed %" PRIu64 ".",
					 comparison->rounds, comparison->rounds > 1 ? "s" : "",
					 comparison->seed));
	if (is_shown(changes, SPREAD))
		names_add(&notes, format("SPREAD is the largest change that chance explains, %s.",
					 comparison->rounds || of_profiles ?
					 "at 95% for all the rows together" : "by Welch's t-test at 95%"));
	if (outliers)
		names_add(&notes, format("The means leave out %s.", comparison->rounds ?
					 "outlying rounds, and as many at the other end" :
					 "runs that are far from the others"));
	if (untested && !of_profiles)
		names_add(&notes, format("To know the spread, measure several runs with -r."));
	if (rates)
		names_add(&notes, format("Counts with /s are per second, as the logs' lengths may differ."));
	if (unsure)
		names_add(&notes, format("The logs do not say whether they cover a whole job: %s.",
					 "give --totals or --rates"));
	for (size_t i = 0; i < comparison->notes.nr; i++)
		names_add(&notes, printable(comparison->notes.name[i]));
	return notes;
}

static void print_lines(FILE *out, const struct names *lines)
{
	for (size_t i = 0; i < lines->nr; i++)
		fprintf(out, "%s\n", lines->name[i]);
}

void print_comparison(struct display *display, const struct comparison *comparison)
{
	struct libscols_table *table __free(table) = table_new(display);
	struct names notes __free(names) = footnotes(comparison);
	const struct changes *changes = &comparison->changes;

	for (int column = 0; column < NR_COLUMNS; column++)
		table_column(table, title_of(comparison, column), 0,
			     (is_number(column) ? SCOLS_FL_RIGHT : 0) |
			     (is_shown(changes, column) ? 0 : SCOLS_FL_HIDDEN));
	for (size_t i = 0; i < changes->nr; i++) {
		struct libscols_line *line;

		if (changes->change[i].is_minor)
			continue;
		line = table_line(table, NULL);
		for (int column = 0; column < NR_COLUMNS; column++)
			cell_set(line, column, cell_text(&display->legend, &changes->change[i], column));
		if (changes->change[i].shown.outcome == OUTCOME_BEYOND)
			scols_line_set_color(line, "bold");
	}

	print_lines(display->out, &comparison->lead);
	if (comparison->lead.nr)
		fputc('\n', display->out);
	for (int side = 0; side < NR_SIDES; side++) {
		char *source __free(text) = source_text(comparison, side);

		fprintf(display->out, "%s\n", source);
	}
	fputc('\n', display->out);
	scols_print_table(table);
	fputc('\n', display->out);
	display_legend(display);
	print_lines(display->out, &notes);
}

/* Within a word an underscore is no markup, and most names have one. */
static void put_markdown(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	for (const char *c = text ?: ""; *c; c++) {
		bool in_word = c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);

		if (strchr("<>&@", *c))
			fprintf(out, "&#%d;", *c);
		else if (strchr("\\`*[]|~#$", *c) || (*c == '_' && !in_word) || (*c == ':' && c[1] == '/'))
			fprintf(out, "\\%c", *c);
		else
			fputc(*c, out);
	}
	fputs(after, out);
}

static void put_markdown_table(FILE *out, const struct comparison *comparison, struct legend *legend)
{
	const struct changes *changes = &comparison->changes;
	int shown[NR_COLUMNS], nr = 0;

	for (int column = 0; column < NR_COLUMNS; column++)
		if (is_shown(changes, column))
			shown[nr++] = column;
	for (int i = 0; i < nr; i++)
		fprintf(out, "| %s ", title_of(comparison, shown[i]));
	fputs("|\n", out);
	for (int i = 0; i < nr; i++)
		fputs(is_number(shown[i]) ? "|---:" : "|---", out);
	fputs("|\n", out);
	for (const struct change *change = changes->change; change < changes->change + changes->nr;
	     change++) {
		if (change->is_minor)
			continue;
		for (int i = 0; i < nr; i++) {
			char *text __free(text) = cell_text(legend, change, shown[i]);
			bool bold = shown[i] == CHANGE && change->shown.outcome == OUTCOME_BEYOND;

			put_markdown(out, bold ? "| **" : "| ", text, bold ? "** " : " ");
		}
		fputs("|\n", out);
	}
}

void print_comparison_markdown(struct display *display, const struct comparison *comparison)
{
	struct names notes __free(names) = footnotes(comparison);
	struct legend legend = {};
	FILE *out = display->out;

	for (size_t i = 0; i < comparison->lead.nr; i++)
		put_markdown(out, i ? "" : "**", comparison->lead.name[i], i ? "\n\n" : "**\n\n");
	for (size_t i = 0; i < comparison->gate.messages.nr; i++)
		put_markdown(out, "**Not passed:** ", comparison->gate.messages.name[i], ".\n\n");
	for (int side = 0; side < NR_SIDES; side++) {
		char *source __free(text) = source_text(comparison, side);

		put_markdown(out, "- ", source, side == AFTER ? "\n\n" : "\n");
	}
	put_markdown_table(out, comparison, &legend);
	if (legend.inexact)
		put_markdown(out, "\n", "~ marks an estimate, or a count of part of the time.", "\n");
	for (size_t i = 0; i < notes.nr; i++)
		put_markdown(out, "\n", notes.name[i], "\n");
}

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, has_text(text) ? must(json_object_new_string(text)) : NULL);
}

static struct json_object *new_number(long double number)
{
	char text[NUMBER_SIZE];

	if (!isfinite(number))
		return NULL;
	return must(json_object_new_double_s(number, amount_text(text, number, ANY_DECIMALS,
								 DIGITS_LOGGED)));
}

static void add_number(struct json_object *object, const char *key, bool known, long double number)
{
	json_object_object_add(object, key, known ? new_number(number) : NULL);
}

static struct json_object *add_array(struct json_object *object, const char *key)
{
	struct json_object *array = must(json_object_new_array());

	json_object_object_add(object, key, array);
	return array;
}

static void add_texts(struct json_object *object, const char *key, const struct names *texts)
{
	struct json_object *array = add_array(object, key);

	for (size_t i = 0; i < texts->nr; i++)
		json_object_array_add(array, must(json_object_new_string(texts->name[i])));
}

static struct json_object *change_object(const struct change *change)
{
	static const char * const keys[NR_SIDES][3] = {
		{ "before", "before_quality", "before_values" },
		{ "after", "after_quality", "after_values" },
	};
	struct json_object *object = must(json_object_new_object());
	const struct series *series = change_series(change);
	const struct estimate *shown = &change->shown;
	char *name __free(text) = series_name(series);
	char *unit __free(text) = unit_text(change);

	add_text(object, "event", name);
	add_number(object, "socket", series->socket != NO_SOCKET, series->socket);
	add_text(object, "target", series->target);
	add_text(object, "unit", unit);
	for (int side = 0; side < NR_SIDES; side++) {
		const struct series *own = change->series[side];
		enum quality quality = own ? shown->value[side].quality : QUALITY_MISSING;
		struct json_object *values;

		add_number(object, keys[side][0], quality != QUALITY_MISSING, shown->value[side].amount);
		add_text(object, keys[side][1], quality_names[quality]);
		values = add_array(object, keys[side][2]);
		for (unsigned int i = 0; own && own->values && i < own->runs; i++)
			json_object_array_add(values, new_number(own->values[i]));
	}
	add_number(object, "change", has_change(change), shown->percent);
	add_number(object, "low", is_tested(change), shown->low);
	add_number(object, "high", is_tested(change), shown->high);
	add_number(object, "outliers", true, shown->outliers);
	json_object_object_add(object, "significant", json_object_new_boolean(shown->outcome == OUTCOME_BEYOND));
	add_text(object, "verdict", outcome_text(shown->outcome));
	return object;
}

void print_comparison_json(struct display *display, const struct comparison *comparison)
{
	struct json_object *object = must(json_object_new_object()), *changes;
	struct names notes __free(names) = footnotes(comparison);

	add_texts(object, "summary", &comparison->lead);
	for (int side = 0; side < NR_SIDES; side++) {
		const struct log *log = &comparison->logs[side];

		add_text(object, side == BEFORE ? "before" : "after",
			 comparison->rounds ? log->fact[FACT_COMMAND] : log->name);
	}
	add_number(object, "rounds", comparison->rounds, comparison->rounds);
	add_number(object, "seed", comparison->rounds, comparison->seed);
	add_number(object, "status", true, comparison->gate.status);
	add_texts(object, "failures", &comparison->gate.messages);
	changes = add_array(object, "changes");
	for (size_t i = 0; i < comparison->changes.nr; i++)
		json_object_array_add(changes, change_object(&comparison->changes.change[i]));
	add_texts(object, "notes", &notes);
	fprintf(display->out, "%s\n",
		(char *)must((void *)json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(object);
}

void free_comparison(struct comparison *comparison)
{
	for (int side = 0; side < NR_SIDES; side++)
		free_log(&comparison->logs[side]);
	free_changes(&comparison->changes);
	free_gate(&comparison->gate);
	free_names(&comparison->lead);
	free_names(&comparison->notes);
}
