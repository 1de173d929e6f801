// SPDX-License-Identifier: GPL-2.0
/* What a reader needs to know beyond the numbers. */
#include "lib/record/write.h"
#include "lib/util/map.h"

/* Beyond this many, names would bury the results. */
#define MAX_NAMED	8

static const char mixed[] = "From counts of different stretches of time: ";

/* The events that one reason holds for. */
struct note {
	const char *reason;
	const char *event[MAX_NAMED];
	size_t nr;
};

struct notes {
	struct note *note;
	size_t nr;
	struct map by_reason, named;
};

const char *legend_mark(struct legend *legend, struct value value)
{
	bool inexact = !is_missing(value) && !is_exact(value);

	legend->missing |= is_missing(value);
	legend->inexact |= inexact;
	return inexact ? "~" : "";
}

void write_legend(FILE *out, struct legend *legend)
{
	if (legend->inexact)
		fputs("~    an estimate, or counted for only part of the time\n", out);
	if (legend->missing)
		fputs(MISSING "  not counted, or a ratio with nothing to divide by\n", out);
	*legend = (struct legend){};
}

static bool is_new(struct map *said, const char *text)
{
	if (map_find(said, text, strlen(text)))
		return false;
	map_set(said, text, strlen(text), said->nr);
	return true;
}

static void add_note(struct notes *notes, const char *reason, const char *event)
{
	char *pair __free(text) = has_text(reason) ? format("%s\n%s", reason, event) : NULL;
	struct note *note;
	size_t *index;

	if (!pair || !is_new(&notes->named, pair))
		return;
	if (is_new(&notes->by_reason, reason))
		append(notes->note, notes->nr);
	index = map_find(&notes->by_reason, reason, strlen(reason));
	if (!index || *index >= notes->nr)
		return;
	note = &notes->note[*index];
	note->reason = reason;
	if (note->nr < MAX_NAMED)
		note->event[note->nr] = event;
	note->nr++;
}

static void put_printable(FILE *out, const char *text, const char *after)
{
	char *shown __free(text) = printable(text);

	fprintf(out, "%s%s", shown ?: "", after);
}

static void write_note(FILE *out, const struct note *note)
{
	size_t named = MIN(note->nr, MAX_NAMED);

	fputs(note->reason == mixed ? mixed : "", out);
	for (size_t i = 0; i < named; i++)
		put_printable(out, note->event[i], i + 1 < named ? ", " : "");
	if (note->nr > named)
		fprintf(out, " and %zu more", note->nr - named);
	fputs(note->reason == mixed ? "." : ": ", out);
	put_printable(out, note->reason && note->reason != mixed ? note->reason : "", "\n");
}

static void free_notes(struct notes *notes)
{
	free(notes->note);
	free_map(&notes->by_reason);
	free_map(&notes->named);
}

void write_notes(FILE *out, const struct records *records)
{
	struct notes notes __free(notes) = {};
	struct map said __free(map) = {};

	for (size_t i = 0; i < records->nr; i++) {
		const struct record *record = &records->record[i];

		if (record->estimate && is_new(&said, record->estimate))
			put_printable(out, record->estimate, "\n");
		if (!is_exact(record->value) && !same_text(record->value.reason, record->estimate))
			add_note(&notes, record->value.reason, record->event);
		add_note(&notes, record->mixed ? mixed : NULL, record->event);
	}
	for (size_t i = 0; i < notes.nr; i++)
		write_note(out, &notes.note[i]);
	for (size_t i = 0; i < records->notes.nr; i++)
		fprintf(out, "%s\n", records->notes.name[i]);
}
