/* SPDX-License-Identifier: GPL-2.0 */
/* Tables, values and bars, for a terminal or as plain text. */
#ifndef NHM_DISPLAY_H
#define NHM_DISPLAY_H

#include <libsmartcols.h>

#include "lib/record/write.h"

struct display {
	FILE *out;
	const char *name;
	bool terminal;
	bool colour;
	bool unicode;
	int columns;
	struct legend legend;
};

/* To the file @path, or to standard output for NULL. Ends the program if it cannot. */
struct display display_open(const char *path);

/* Takes note of the terminal's present width. */
void display_measure(struct display *display);

/* Returns 0, -EPIPE if its reader has gone, or -1 after saying that it could not be written. */
int display_flush(struct display *display);

static inline void free_table(struct libscols_table **table)
{
	scols_unref_table(*table);
}

struct libscols_table *table_new(const struct display *display);

/* @width is a minimum, which keeps the tables of successive intervals aligned. */
struct libscols_column *table_column(struct libscols_table *table, const char *title, int width,
				     int flags);
struct libscols_line *table_line(struct libscols_table *table, struct libscols_line *parent);

/* The cell takes over @text, which is allocated or NULL. */
void cell_set(struct libscols_line *line, size_t column, char *text);

/* @value times @factor, after a '~' unless it is exact, or MISSING. */
char *display_value(struct display *display, struct value value, double factor, int decimals,
		    const char *suffix);

/* A bar that fills @share of @width characters. @colour is a name such as "green". */
void cell_bar(const struct display *display, struct libscols_line *line, size_t column,
	      double share, int width, const char *colour);

/* The width of each of @nr bars, where the rest of a line takes @taken characters. */
int bar_width(const struct display *display, int taken, int nr);

/* Explains the marks that display_value() has used since the last legend. */
void display_legend(struct display *display);

#endif /* NHM_DISPLAY_H */
