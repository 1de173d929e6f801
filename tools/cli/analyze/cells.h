/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts lines of CSV into cells. */
#ifndef NHM_CELLS_H
#define NHM_CELLS_H

#include <csv.h>

#include "lib/record/reader.h"

/* Any more in a row are dropped. */
#define MAX_CELLS	1024

struct splitter {
	struct cells cells;
	struct csv_parser csv;
	char *text, *end;	/* of the cells */
	bool row_ended;
};

/* A row may then have up to @size bytes. */
void splitter_init(struct splitter *splitter, size_t size);
void free_splitter(struct splitter *splitter);

/* With @quoted, a cell in quotation marks may go on in further lines. */
void row_start(struct splitter *splitter, char separator, bool quoted);
void row_add(struct splitter *splitter, const char *text, size_t length);
const struct cells *row_end(struct splitter *splitter);

/* All three, for a row of one line. */
const struct cells *split_row(struct splitter *splitter, const char *line, char separator,
			      bool quoted);

#endif /* NHM_CELLS_H */
