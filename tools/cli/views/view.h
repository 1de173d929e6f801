/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to show results. Nothing is kept of an interval once it has been shown. */
#ifndef NHM_VIEW_H
#define NHM_VIEW_H

#include "cli/views/display.h"

struct output {
	struct display display;
	const char *replace;	/* the file that each report takes the place of, or NULL */
	bool intervals;
	bool in_place;		/* nothing else writes to the terminal, so a frame can be redrawn */
	bool started;		/* something has been shown */
	struct writer writer;	/* the caller sets its subject and its start */
};

/* It has one of the two functions. */
struct view {
	const char *name;
	void (*write)(struct writer *writer, const struct records *records);
	void (*show)(struct output *output, const struct records *records);
	bool for_people;	/* it explains its results itself */
	bool replaces_file;	/* with each interval, so it needs their sum so far */
	bool needs_parts;
};

extern const struct view table_view, csv_view, json_view, prometheus_view;
extern const struct view topdown_view, cpi_view, memory_view;

/* Returns 0, -EPIPE if the reader has gone, or -1 after saying that it could not write. */
int output_show(struct output *output, const struct view *view, const struct records *records);

#endif /* NHM_VIEW_H */
