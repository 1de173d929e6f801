/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of top's table, for the screen and for plain text. */
#ifndef NHM_COLUMNS_H
#define NHM_COLUMNS_H

#include "cli/top/frame.h"
#include "cli/views/display.h"

enum top_column {
	TOP_PID, TOP_NAME, TOP_CONTAINER, TOP_DRAM, TOP_SHARE, TOP_REMOTE, TOP_IPC, TOP_CPU,
	TOP_TOPDOWN, TOP_PATH, NR_TOP_COLUMNS
};

extern const struct top_column_type {
	const char *key;	/* for --sort */
	const char *title;
	int width;
	bool left;		/* aligned so */
	int metric;		/* the enum top_metric that it needs, or -1 */
	int decimals;
	const char *suffix;
	const char *help;
} top_columns[NR_TOP_COLUMNS];

struct order {
	enum top_column column;
	bool reversed;		/* from the least value, or the last name or pid */
};

bool column_is_shown(const struct frame *frame, enum top_column column);
const char *column_title(const struct frame *frame, enum top_column column);

static inline bool column_is_name(enum top_column column)
{
	return column == TOP_NAME || column == TOP_CONTAINER || column == TOP_PATH;
}

/* Missing values come last either way. */
void frame_sort(struct frame *frame, struct order order);

/* At most @nr rows from @first on, and those that end any table. Sets @nr; the caller frees it. */
const struct frame_row **table_rows(const struct frame *frame, size_t first, size_t *nr);

/* For each of @nr rows. A name or path is shortened to @width. @display takes note of the marks. */
struct names column_texts(const struct frame *frame, const struct frame_row **row, size_t nr,
			  enum top_column column, size_t width, struct display *display);

/* What to say if all rows lack something, or NULL. */
char *loss_text(const struct frame *frame);

#endif /* NHM_COLUMNS_H */
