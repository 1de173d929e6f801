/* SPDX-License-Identifier: GPL-2.0 */
/* The values in a log of perf, between the lines that give them and the records that they become. */
#ifndef NHM_PERF_VALUES_H
#define NHM_PERF_VALUES_H

#include "cli/analyze/perf.h"

/* A value, and for a metric the two sums that it is the ratio of, if they are known. */
struct perf_sum {
	struct value value;
	long double num, den;
	long double work;	/* @den as it was before perf scaled it up */
};

/* One count or metric in one place. */
struct tally {
	struct record record;		/* what it is; its texts are in perf_values.texts */
	const struct perf_metric *metric;	/* NULL for a count */
	const char *count_key;		/* of a count, or of the one that a metric follows */
	struct tally *over;		/* the count that a metric is divided by, or weighed by */
	bool has_over, over_is_exact;	/* it has been looked for; it is the divisor */

	/* In the last block that had it. */
	size_t block;
	struct perf_sum now;
	struct tally *count;		/* whose line the metric is on */
	long double run_time, noise;
	double rounding;		/* how far the metric that perf printed can be off */
	bool was_idle, was_cut_short;

	/* In this run. */
	struct perf_sum run;
	size_t nr_known, nr_idle, nr_zero;	/* intervals */
	bool in_run, has_total;

	/* Of the runs. */
	struct perf_sum all;
	long double *values;
	size_t nr_values;
};

/* A block is the lines of one interval, or those of a run's totals. */
struct perf_values {
	struct tally **tally, **in_block;
	size_t nr, nr_in_block;
	struct map by_key, counts;
	struct names texts;

	size_t block;
	double time, last_time;		/* of this block and of the last interval; NaN for totals */
	double first_step, run_seconds, first_run_seconds;
	size_t nr_intervals, nr_runs;

	/* What the next line inherits if it only has metrics. */
	struct perf_line head;
	bool has_head;
	char *head_texts[5];
	struct tally *head_count;
	size_t unmarked;		/* the first in the block that has no running share yet */
};

/* Works out the metrics of the block, adds it to the run, and starts the next. */
int perf_end_block(struct perf_log *perf);

#endif /* NHM_PERF_VALUES_H */
