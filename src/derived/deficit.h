/* SPDX-License-Identifier: GPL-2.0 */
/* How far a sum has fallen below its count, which never falls. */
#ifndef DERIVED_DEFICIT_H
#define DERIVED_DEFICIT_H

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/types.h>

/* What the events that share a deficit have shown on one CPU, where one runs at a time. */
struct derived_totals {
	u64 count;
	u64 running;
	u64 lost;
};

/* Shared by the events that a reader adds up: a task and its children, or a core's threads. */
struct derived_deficit {
	atomic64_t amount;
	atomic_t is_large;		/* it has passed 1% of the count, and is not paid off */
	atomic_t resets;
	u64 count_at_reset;
	u64 known_count;		/* no more than the count since then */
	struct derived_totals __percpu *totals;
};

/* A step, before and after derived_deficit_apply(). */
struct derived_step {
	s64 value;			/* then what the count may take of it */
	u64 running;
	u64 unreported;			/* the most that other events have yet to add */
	u64 lost;			/* set to the time that must show as not running */
};

int derived_deficit_init(struct derived_deficit *deficit);
void derived_deficit_exit(struct derived_deficit *deficit);
void derived_deficit_forget(struct derived_deficit *deficit, int resets_seen, s64 unreported);
void derived_deficit_apply(struct derived_deficit *deficit, struct derived_step *step);
void derived_deficit_refund(struct derived_deficit *deficit, u64 ns);

/* In place of derived_deficit_apply(), if nothing is owed. */
static __always_inline bool derived_deficit_pass(struct derived_deficit *deficit, s64 value,
						 u64 running)
{
	if (unlikely(value < 0 || atomic64_read(&deficit->amount)))
		return false;
	__this_cpu_add(deficit->totals->count, value);
	__this_cpu_add(deficit->totals->running, running);
	return true;
}

#endif /* DERIVED_DEFICIT_H */
