// SPDX-License-Identifier: GPL-2.0
/*
 * A negative step becomes a deficit, which later steps pay off. Meanwhile the
 * count is too high by that amount.
 *
 * Operands are read one after the other, so small deficits are ordinary, and are
 * not shown. One that passes 1% of the count is: the step that makes it and the
 * time spent paying it off are not running. No later read is certain to reach the
 * PMU, so that step also loses what it takes to leave at most 90% running.
 */
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>

#include "deficit.h"

#define LARGE_SHARE	100
/* With 1 ns lost for every 8 ns running, 88.9% shows as running: safely below 90%. */
#define RUNNING_PER_LOST	8

/* Bounds the retries against other threads that share the deficit. */
#define MAX_EXCHANGES	1000

int derived_deficit_init(struct derived_deficit *deficit)
{
	deficit->totals = alloc_percpu(struct derived_totals);
	return deficit->totals ? 0 : -ENOMEM;
}

void derived_deficit_exit(struct derived_deficit *deficit)
{
	free_percpu(deficit->totals);
}

static struct derived_totals add_up(const struct derived_deficit *deficit)
{
	struct derived_totals all = {};
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct derived_totals *part = per_cpu_ptr(deficit->totals, cpu);

		all.count += READ_ONCE(part->count);
		all.running += READ_ONCE(part->running);
		all.lost += READ_ONCE(part->lost);
	}
	return all;
}

/*
 * Each of the events that share it notices the same reset, at its own time. What is owed
 * against a value that is still @unreported is no deficit from before the reset, and stays.
 */
void derived_deficit_forget(struct derived_deficit *deficit, int resets_seen, s64 unreported)
{
	if (atomic_cmpxchg(&deficit->resets, resets_seen, resets_seen + 1) != resets_seen)
		return;
	WRITE_ONCE(deficit->count_at_reset, add_up(deficit).count);
	WRITE_ONCE(deficit->known_count, 0);
	atomic64_set(&deficit->amount, clamp(atomic64_read(&deficit->amount), 0LL, unreported));
	atomic_set(&deficit->is_large, false);
}

/* Returns what is still owed, and leaves in @value what is left for the count. */
static s64 pay(struct derived_deficit *deficit, s64 *value)
{
	s64 owed, before = atomic64_read(&deficit->amount);
	int tries;

	for (tries = 0; tries < MAX_EXCHANGES; tries++) {
		owed = max_t(s64, before - *value, 0);
		if (atomic64_try_cmpxchg(&deficit->amount, &before, owed)) {
			*value = max_t(s64, *value - before, 0);
			return owed;
		}
	}
	/* A deficit may be negative: the next step then pays it out. */
	owed = atomic64_sub_return(*value, &deficit->amount);
	*value = 0;
	return owed;
}

/* Adding up the count visits every CPU, so it is skipped if the last total is large enough. */
static void check_size(struct derived_deficit *deficit, s64 owed, struct derived_step *step)
{
	struct derived_totals all;
	u64 count;

	if (owed <= (s64)(READ_ONCE(deficit->known_count) / LARGE_SHARE))
		return;
	all = add_up(deficit);
	count = all.count - READ_ONCE(deficit->count_at_reset);
	WRITE_ONCE(deficit->known_count, count);
	if (owed <= count / LARGE_SHARE)
		return;

	step->lost = step->running;
	if (!atomic_xchg(&deficit->is_large, true))
		step->lost = max_t(s64, step->lost, all.running / RUNNING_PER_LOST - all.lost);
}

void derived_deficit_apply(struct derived_deficit *deficit, struct derived_step *step)
{
	s64 whole = step->value, owed = pay(deficit, &step->value);

	step->lost = 0;
	if (!atomic_read(&deficit->is_large)) {
		check_size(deficit, owed - step->unreported, step);
	} else if (owed > 0 || whole <= 0) {
		step->lost = step->running;
	} else {
		step->lost = mul_u64_u64_div_u64(step->running, max_t(s64, whole - step->value, 0),
						 whole);
	}
	if (owed <= 0)
		atomic_set(&deficit->is_large, false);

	__this_cpu_add(deficit->totals->count, step->value);
	__this_cpu_add(deficit->totals->running, step->running - min(step->lost, step->running));
	__this_cpu_add(deficit->totals->lost, step->lost);
}

/* Time that was lost counts as running after all. */
void derived_deficit_refund(struct derived_deficit *deficit, u64 ns)
{
	__this_cpu_add(deficit->totals->running, ns);
	__this_cpu_sub(deficit->totals->lost, ns);
}
