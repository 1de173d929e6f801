/* SPDX-License-Identifier: GPL-2.0 */
/* Records as text, on a stream of the caller's. Nothing is kept of them once they are written. */
#ifndef NHM_WRITE_H
#define NHM_WRITE_H

#include <time.h>

#include "lib/record/record.h"

#define MISSING	"n/a"

/* The marks that have been used since they were last explained. */
struct legend {
	bool inexact, missing;
};

struct writer {
	FILE *out;
	bool unicode;

	/* For the first record of a log. */
	const char *subject;	/* what is measured, in words */
	const char *processor;
	time_t start;

	/* Zeroed at first. */
	bool has_header, started;
	struct legend legend;
	struct names texts;
	void *state;
	size_t nr_rows;		/* that @state is for */
};

void write_table(struct writer *writer, const struct records *records);
void write_csv(struct writer *writer, const struct records *records);
void write_json(struct writer *writer, const struct records *records);

/* A whole page each time. The records need their parts. */
void write_prometheus(struct writer *writer, const struct records *records);

void free_writer(struct writer *writer);

/* What goes before @value: '~' unless it is exact or missing. */
const char *legend_mark(struct legend *legend, struct value value);
void write_legend(FILE *out, struct legend *legend);

/* Why values are not exact, and what else a reader needs to know: a line for each. */
void write_notes(FILE *out, const struct records *records);

/* Prints @start="@text@suffix", with @text escaped. */
void prometheus_label(FILE *out, const char *start, const char *text, const char *suffix);

#endif /* NHM_WRITE_H */
