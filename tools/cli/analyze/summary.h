/* SPDX-License-Identifier: GPL-2.0 */
/* What a series comes to: its total, its mean over time, its peak and its spread. */
#ifndef NHM_SUMMARY_H
#define NHM_SUMMARY_H

#include "lib/record/log.h"

/* More intervals than this are averaged in as many stretches, since neighbours tend to be alike. */
#define MAX_STRETCHES	30

/* An interval on a scale that does not depend on its length: a count is per second. */
struct sample {
	double amount;
	double seconds;
	enum quality quality;
};

struct summary {
	struct reading total;	/* the log's, or else from the intervals */

	/* Of the samples. */
	struct reading mean, peak;
	double peak_time;
	struct spread spread;	/* of @mean */
	size_t nr_samples, nr_gaps;
	double seconds;
};

/* Whether a tick comes so late that records before it may have been removed. */
bool follows_pause(const struct log *log, size_t tick);

/* How many ticks give samples: a sliver of an interval at the end is too short for a rate. */
size_t sampled_ticks(const struct log *log);

struct sample sample_of(const struct log *log, const struct series *series,
			const struct point *point);
struct summary summarize(const struct log *log, const struct series *series);

/* What its total would be if the log had none. */
struct reading total_of_intervals(const struct log *log, const struct series *series);

#endif /* NHM_SUMMARY_H */
