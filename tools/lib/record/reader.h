/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of each kind of log share. Their functions return 0, or -1 with a problem. */
#ifndef NHM_READER_H
#define NHM_READER_H

#include <json.h>

#include "lib/record/fields.h"
#include "lib/record/log.h"

/* The cells of a line of CSV, without the spaces around them. */
struct cells {
	char **cell;
	size_t nr;
};

struct reader {
	struct log *log;
	struct problem *problem;
	bool unfinished;	/* the line is the last, and has no end */
	char decimal_mark;	/* 0 until the log has shown which it uses */
	char separator;
	bool rounded;		/* a spreadsheet has dropped digits */

	/* Of nhm-uncore's CSV. */
	int position[NR_RECORD_COLUMNS];	/* -1 for a column that it lacks */
	size_t nr_columns, nr_needed;
	long double *values;	/* of the last record */
};

bool is_header(const struct cells *cells);
int read_header(struct reader *reader, const struct cells *cells);
int read_own_cells(struct reader *reader, const struct cells *cells);
int read_own_object(struct reader *reader, struct json_object *object);

/* What a spreadsheet may put between cells. */
#define SEPARATORS	",;\t|"

/* Whether a line is empty cells alone, or the first and names the separator for a spreadsheet. */
bool is_filler(const char *line, size_t number);

/* How many of @cells there are, without the empty ones beyond the header's @nr_columns. */
size_t filled_cells(const struct cells *cells, size_t nr_columns);

/* Whether a number has lost digits to a spreadsheet, which @reader then takes note of. */
bool is_rounded(struct reader *reader, const char *text);

/* Takes note of the decimal mark in @text, which is a number too small to have its digits grouped. */
void learn_decimal_mark(struct reader *reader, const char *text);

/* A number as a program or a spreadsheet writes it. @what is its name in a message. */
int read_amount(struct reader *reader, const char *what, const char *text, long double *amount);

#endif /* NHM_READER_H */
