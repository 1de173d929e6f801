/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to show a profile that has stopped. */
#ifndef NHM_PROFILE_SHOW_H
#define NHM_PROFILE_SHOW_H

#include "cli/views/view.h"
#include "lib/sample/places.h"

struct shown {
	struct profile *profile;
	const struct item *order;	/* the count that places are sorted by */
	bool hides_time;		/* a table has CPU time only as a share */
	enum place_kind kind;
	bool full_names;
	struct places places;
	size_t max_rows;		/* of a table */
	bool has_command, failed;
	struct output output;
};

/* Texts row by row: the headings, the whole run, and then places. */
struct grid {
	struct names cells;
	size_t nr_columns, name_column;
	size_t nr_places;
};

void grid_fill(struct grid *grid, struct shown *shown, bool unicode);

/* What a reader needs to know beyond the numbers, a sentence in each. */
struct names shown_notes(const struct shown *shown);

void show_table(struct shown *shown);
void show_csv(struct shown *shown);
void show_json(struct shown *shown);

/* These need stacks. */
void show_folded(struct shown *shown);
void show_pprof(struct shown *shown);
void show_html(struct shown *shown);

#endif /* NHM_PROFILE_SHOW_H */
