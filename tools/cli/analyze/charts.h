/* SPDX-License-Identifier: GPL-2.0 */
/* The charts of a page: charts.c chooses them, and chart_data.c writes them for page.js. */
#ifndef NHM_CHARTS_H
#define NHM_CHARTS_H

#include "cli/analyze/page.h"

#define MAX_LINES	8	/* in a chart: as many as the style has colours */
#define MAX_CHARTS	48

/* What a chart's lines have in common. Charts are in this order. */
enum chart_kind {
	CHART_READERS,		/* a line for each process: its reads from DRAM */
	CHART_MEMORY,		/* a line for each socket and direction */
	CHART_PLACE,		/* a line for each event */
	CHART_EVENT,		/* a line for each place */
	NR_CHART_KINDS
};

struct chart {
	enum chart_kind kind;
	const struct entry *line[2 * MAX_LINES];	/* the second half only for CHART_MEMORY */
	size_t nr;
};

struct charts {
	const struct page *page;
	struct chart chart[MAX_CHARTS];
	size_t nr, nr_lines, nr_wanted;
};

/* How many intervals make one point. */
size_t intervals_per_point(const struct charts *charts);

void write_chart_data(const struct charts *charts);

#endif /* NHM_CHARTS_H */
