/* SPDX-License-Identifier: GPL-2.0 */
/* Whether two sets of measurements differ by more than they vary. Nothing here has a side effect. */
#ifndef NHM_STATISTICS_H
#define NHM_STATISTICS_H

#include "lib/record/log.h"

/* How often a test may find a change where there is none. */
#define SIGNIFICANCE	0.05

/* A value is an outlier if it is this share away from the median, and far beyond the usual too. */
#define OUTLIER_SHARE	0.2

/* Runs, without their outliers. */
struct sample_set {
	long double mean;
	struct spread spread;	/* of @mean */
	long double low, high;	/* a value beyond these is an outlier */
	size_t outliers;
};

/* Rounds, in each of which both commands ran once. */
struct paired {
	long double mean[2];	/* without the outliers; geometric, if all values are positive */
	long double low, high;	/* the interval of the second, beside the first */
	long double margin;	/* the largest difference that chance explains; NaN if unknown */
	size_t outliers;
};

/* What Student's t exceeds in size with the chance @alpha. Degrees of freedom are rounded down. */
double critical_t(double freedom, double alpha);

/* @nr is not 0. */
struct sample_set describe_runs(const long double *value, size_t nr);

/*
 * The largest difference of two means that chance explains, by Welch's test. A side without a
 * spread is taken to vary as the other does. NaN if neither has one.
 */
long double welch_margin(struct spread a, struct spread b);

/* Whether @b of @nr_b is significantly more than @a of @nr_a, by Fisher's exact test. */
bool is_commoner(size_t a, size_t nr_a, size_t b, size_t nr_b);

/* A t-test within rounds, so that what slows both commands of a round cancels. @nr is not 0. */
struct paired compare_rounds(const long double *a, const long double *b, size_t nr, double alpha);

#endif /* NHM_STATISTICS_H */
