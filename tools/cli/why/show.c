// SPDX-License-Identifier: GPL-2.0
/* The answer of 'why', for people or as records. */
#include "cli/why/answer.h"
#include "lib/record/path.h"

#define NUMBER_WIDTH	7
#define TEXT_WIDTH	80

#define for_each_level(phase, each) \
	for (const struct level *each = (phase)->level; each < (phase)->level + (phase)->nr_levels; each++)

#define for_each_part(level, each) \
	for (const struct record *each = (level)->parts.record; \
	     each < (level)->parts.record + (level)->parts.nr; each++)

/* Breaks the lines between words on a terminal. Elsewhere a sentence stays whole, for grep. */
static void print_text(const struct display *display, const char *text)
{
	char *shown __free(text) = printable(text);
	size_t width = MIN(display->columns, TEXT_WIDTH);
	char *line = shown, *space;

	while (display->terminal && strlen(line) > width && (space = memrchr(line, ' ', width + 1))) {
		*space = '\n';
		line = space + 1;
	}
	fprintf(display->out, "%s\n", shown);
}

static char *value_text(struct display *display, const struct record *part)
{
	bool is_share = same_text(part->unit, "%");

	return display_value(display, part->value, 1, is_share ? 1 : 2, is_share ? "%" : "");
}

static void print_path(struct display *display, const struct phase *phase)
{
	struct libscols_table *table __free(table) = table_new(display);
	char *title __free(text) = phase->type ? format("PATH ON %s", phase->type->name) : NULL;
	struct libscols_line *line = NULL;

	table_column(table, title ?: "PATH", 0, SCOLS_FL_TREE);
	table_column(table, "SHARE", NUMBER_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "OF", 0, 0);
	for_each_level(phase, level) {
		if (!level->flagged)
			break;
		line = table_line(table, line);
		cell_set(line, 0, printable(record_label(level->flagged)));
		cell_set(line, 1, value_text(display, level->flagged));
		cell_set(line, 2, printable(window_whole(level->window, level->flagged) ?: ""));
	}
	scols_print_table(table);
}

static void list_part(struct display *display, char **list, const struct record *part)
{
	char *value __free(text) = value_text(display, part);

	list_append(list, ", ", "%s %s", record_label(part), value);
}

static void print_list(const struct display *display, const char *start, const char *list)
{
	char *text __free(text) = format("%s: %s.", start, list ?: "");

	if (list)
		print_text(display, text);
}

/* The parts beside the path that matter too, and those below its end. */
static void print_others(struct display *display, const struct phase *phase)
{
	char *also __free(text) = NULL, *below __free(text) = NULL, *evidence __free(text) = NULL;
	bool any_missing = false;

	for_each_level(phase, level) {
		for_each_part(level, part) {
			if (is_evidence(part))
				list_part(display, &evidence, part);
			else if (!level->flagged)
				list_part(display, &below, part);
			else if (part->flagged && part != level->flagged)
				list_part(display, &also, part);
			any_missing |= !is_evidence(part) && is_missing(part->value);
		}
	}
	print_list(display, "Also flagged", also);
	print_list(display, !phase_end(phase) ? "Nothing is flagged" :
			    any_missing ? "Some of its parts are missing" : "None of its parts is flagged",
		   below);
	print_list(display, "Evidence, in events for each 1,000 instructions", evidence);
}

static void print_places(struct display *display, const struct sampling *sampling,
			 const struct places *places, const char *title)
{
	struct libscols_table *table __free(table) = table_new(display);
	bool of_lines = places == &sampling->lines;

	table_column(table, title, 0, 0);
	table_column(table, sampling->by_time ? "TIME" : "SHARE", NUMBER_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "ERROR", 0, SCOLS_FL_RIGHT);
	table_column(table, "TIME", NUMBER_WIDTH,
		     SCOLS_FL_RIGHT | (sampling->by_time ? SCOLS_FL_HIDDEN : 0));
	table_column(table, "IN", 0, 0);
	for (const struct place *place = places->place;
	     place < places->place + leading_places(places); place++) {
		struct estimate time = estimate_share(&sampling->profile, place->counts,
						      sampling->profile.time);
		struct libscols_line *line;

		if (of_lines && !place->has_line)
			continue;
		line = table_line(table, NULL);
		cell_set(line, 0, format("%s", of_lines ? basename(place->name) : place->name));
		cell_set(line, 1, format("%.1Lf%%", place->share.value.amount));
		cell_set(line, 2, format("%.1f", place->share.error));
		cell_set(line, 3, is_missing(time.value) ? format("-") :
							   format("%.1Lf%%", time.value.amount));
		cell_set(line, 4, format("%s", of_lines ? place->function : basename(place->object)));
	}
	if (scols_table_is_empty(table))
		return;
	fputc('\n', display->out);
	scols_print_table(table);
}

/* The path, its evidence, and any part that has cut it short by being missing. */
static struct records records_of(const struct answer *answer)
{
	struct records records = { .is_total = true };

	for (size_t i = 0; answer->phase && i < answer->phase->nr_levels; i++) {
		const struct level *level = &answer->phase->level[i];

		for_each_part(level, part)
			if (part == level->flagged || is_evidence(part) || is_missing(part->value))
				push(records.record, records.nr, *part);
	}
	return records;
}

/* Why values are not exact, once for each cause. */
static void print_reasons(struct display *display, const struct answer *answer)
{
	struct records records __free(records) = records_of(answer);
	struct names said __free(names) = {};

	display_legend(display);
	for (const struct record *part = records.record; part < records.record + records.nr; part++) {
		const char *reason = record_reason(part);
		char *text __free(text) = NULL;

		if (!reason || names_has(&said, reason))
			continue;
		names_add_copy(&said, reason);
		text = format("%s: %s", record_label(part), reason);
		print_text(display, text);
	}
}

void answer_print(struct display *display, const struct answer *answer)
{
	const struct sampling *sampling = answer->sampling;
	const struct phase *phase = answer->phase;

	if (phase && phase_end(phase))
		print_path(display, phase);
	if (phase)
		print_others(display, phase);
	if (sampling) {
		print_places(display, sampling, &sampling->functions, "FUNCTION");
		print_places(display, sampling, &sampling->lines, "LINE");
	}
	if (phase && (answer->advice || answer->warnings.nr))
		fputc('\n', display->out);
	if (answer->advice)
		print_text(display, answer->advice);
	for (size_t i = 0; i < answer->warnings.nr; i++)
		print_text(display, answer->warnings.name[i]);
	if (answer->notes.nr || display->legend.inexact || display->legend.missing)
		fputc('\n', display->out);
	print_reasons(display, answer);
	for (size_t i = 0; i < answer->notes.nr; i++)
		print_text(display, answer->notes.name[i]);
}

static void add_places(struct records *records, struct names *targets, const struct answer *answer,
		       const struct places *places, enum place_kind kind)
{
	const struct sampling *sampling = answer->sampling;

	for (const struct place *place = places->place;
	     place < places->place + leading_places(places); place++) {
		if (kind == PLACE_LINE && !place->has_line)
			continue;
		names_add(targets, format("%s:%s", place_kind_names[kind], place->name));
		push(records->record, records->nr, {
			.is_total = true, .socket = NO_SOCKET, .target = targets->name[targets->nr - 1],
			.event = sampling->by_time ? "time_share" : "part_share", .unit = "%",
			.label = sampling->by_time ? NULL : record_label(phase_end(answer->phase)),
			.kind = KIND_RATIO, .decimals = ANY_DECIMALS,
			.value = place->share.value, .error = { place->share.error, 1 },
		});
	}
}

int answer_write(struct output *output, const struct view *view, const struct answer *answer)
{
	struct records records __free(records) = records_of(answer);
	struct names targets __free(names) = {};
	int ret;

	if (answer->sampling) {
		add_places(&records, &targets, answer, &answer->sampling->functions, PLACE_FUNCTION);
		add_places(&records, &targets, answer, &answer->sampling->lines, PLACE_LINE);
	}
	records.time = answer->seconds;
	for (size_t i = 0; i < records.nr; i++)
		records.record[i].time = records.time;
	ret = output_show(output, view, &records);
	print_warnings(&answer->warnings);
	print_warnings(&answer->notes);
	return ret;
}
