/* SPDX-License-Identifier: GPL-2.0 */
/* From counts to values. Nothing here looks at the machine. */
#ifndef NHM_EVALUATE_H
#define NHM_EVALUATE_H

#include "lib/plan/plan.h"

/* What one event has counted in one place. */
struct tally {
	int64_t count;
	uint64_t enabled;	/* nanoseconds in which it was meant to count, and could have */
	int64_t running;	/* falls when the uncore driver discards a step */
	uint64_t absent;	/* time in which the event had ended, as with its CPU */
	const char *reason;	/* for that */
};

/* Tallies of one counter, each scaled by its own share of the time. A zeroed one has none. */
struct sum {
	long double amount;
	double running, wanted;	/* nanoseconds */
	unsigned int nr;
	bool broken;		/* it has no value, whatever was counted */
	const char *reason;	/* why it is not exact */
	long double lone;	/* of @amount: counts for both threads of a core that has one online */
};

/* All that the values of one place depend on. */
struct counts {
	const struct sum *sum;	/* for each counter of the plan */
	double seconds;
	int socket;		/* or NO_SOCKET */
	struct value user_ns, system_ns;	/* of a command */
	bool in_pairs;		/* the formulas expect each such count from both threads */
};

static inline bool tally_has_gaps(const struct tally *tally)
{
	return tally->absent || tally->running < (int64_t)tally->enabled;
}

void tally_add(struct tally *total, const struct tally *part);
bool tally_has_run(const struct tally *tally);

/* Time spent waiting for a counter is scaled up, as the work went on. Absent time is not. */
long double tally_scaled(const struct tally *tally);

void sum_add(struct sum *sum, const struct tally *tally);
struct value sum_value(const struct sum *sum);

/* Sets @step, which has a value for each of the plan's steps. */
void evaluate(const struct plan *plan, const struct counts *counts, struct value *step);

#endif /* NHM_EVALUATE_H */
