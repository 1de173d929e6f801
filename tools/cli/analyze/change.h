/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the series of two logs, and tests whether each has changed by more than it varies. */
#ifndef NHM_CHANGE_H
#define NHM_CHANGE_H

#include "lib/record/log.h"

enum { BEFORE, AFTER, NR_SIDES };

enum outcome {
	OUTCOME_BEYOND,		/* the spread */
	OUTCOME_WITHIN,
	OUTCOME_NO_SPREAD,

	/* These have no change. */
	OUTCOME_NOT_COUNTED,
	OUTCOME_ENDS_EARLY,
	OUTCOME_UNLIKE_UNITS,
	OUTCOME_ONLY_BEFORE,
	OUTCOME_ONLY_AFTER,
};

/* How to compare counts. */
enum basis { BASIS_AS_LOGGED, BASIS_TOTALS, BASIS_RATES };

struct estimate {
	struct reading value[NR_SIDES];
	bool per_second;	/* the values are counts, divided by the time */
	double percent;		/* of the size of the value before; infinite if that is 0 */
	double low, high;	/* its interval; not finite if there is none */
	long double margin;	/* the largest difference that the spread explains; NaN if unknown */
	enum outcome outcome;
	size_t outliers;	/* runs or rounds that are left out */
};

struct change {
	const struct series *series[NR_SIDES];	/* one may be NULL */
	struct estimate shown;
	struct estimate other;	/* by totals or by rates, if the logs do not say which is right */
	bool has_other;
	bool is_minor;		/* one of a profile's many, which a table leaves out */
};

struct changes {
	struct change *change;
	size_t nr;
};

static inline bool has_change(const struct change *change)
{
	return change->shown.outcome <= OUTCOME_NO_SPREAD;
}

static inline const struct series *change_series(const struct change *change)
{
	return change->series[BEFORE] ?: change->series[AFTER];
}

const char *outcome_text(enum outcome outcome);

/* Sets the rest of @estimate from its values. @margin is as its field. */
void conclude_change(struct estimate *estimate, long double margin);

/* In the order of the first log, and then what only the second has. */
struct changes find_changes(struct log logs[NR_SIDES], enum basis basis);

/*
 * For logs with the same series in the same order, whose values are from the same rounds. The first
 * is the elapsed time. The chance of finding any change where there is none is SIGNIFICANCE.
 */
struct changes find_paired_changes(const struct log logs[NR_SIDES]);

static inline void free_changes(struct changes *changes)
{
	free(changes->change);
}

#endif /* NHM_CHANGE_H */
