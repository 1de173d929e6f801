/* SPDX-License-Identifier: GPL-2.0 */
/* What nhm-uncore stat measures, as its output formats need it. */
#ifndef NHM_STAT_H
#define NHM_STAT_H

#include "lib/display.h"

/* One event on one socket, or for the command. */
struct row {
	long double so_far;	/* the sum of the intervals that were counted */
	const char *event;
	const char *unit;
	const struct counter *counter;
	int socket;
	int decimals;
	struct value value;	/* of the span being reported */
};

struct sheet {
	struct row *row;
	size_t nr_rows;
	struct display display;
	const char *replace;	/* a file that each report replaces, in place of @display */
	bool intervals;
	bool started;
};

struct sheet_format {
	const char *name;
	/* Returns 0, or -1 after a message. */
	int (*write)(struct sheet *sheet, enum span span, double seconds);
	bool replaces_file;
};

/* NULL for an unknown name. */
const struct sheet_format *sheet_format(const char *name);

#endif /* NHM_STAT_H */
