// SPDX-License-Identifier: GPL-2.0
/* One group of a plan, open in one place: what it has counted, and for how much of the time. */
#include <linux/perf_event.h>

#include "lib/count/instance.h"

/* Longer than an event waits for its turn under multiplexing. */
#define MAX_WAIT_NS	NSEC_PER_SEC

/* Of a multiplexed event, unless the kernel's perf_event_mux_interval_ms is longer. */
#define SHORTEST_TURN_NS	NSEC_PER_MSEC

/* Intel's bit that has an event count for both threads of a core. */
#define ANY_THREAD	(1 << 21)

/*
 * The kernel stops both times of an event that has ended, which then looks fully counted.
 * Only our own clock shows the gap; the margin is for the two clocks running apart.
 */
uint64_t time_after_end(uint64_t enabled, uint64_t elapsed)
{
	return enabled + elapsed / 100 + NSEC_PER_MSEC < elapsed ? elapsed - enabled : 0;
}

bool survives_suspend(const struct plan *plan, const struct group *group)
{
	for (size_t i = 0; i < group->nr; i++) {
		const struct event *event = group_event(plan, group, i);

		if (event->encoding.type != PERF_TYPE_SOFTWARE &&
		    event->encoding.type != PERF_TYPE_TRACEPOINT &&
		    !(event_per_socket(event) && pmu_is_ours(event->pmu) &&
		      pmu_find(plan->machine, UNCORE_PMU)))
			return false;
	}
	return true;
}

static bool fetch(struct machine *machine, struct member *member)
{
	uint64_t now[READ_WORDS], *last = member->last;

	member->step = (struct tally){};
	if (!machine->ops->read(machine, member->fd, now, READ_WORDS))
		return false;
	member->step.count = now[READ_COUNT] - last[READ_COUNT];
	member->step.enabled = now[READ_ENABLED] - last[READ_ENABLED];
	member->step.running = now[READ_RUNNING] - last[READ_RUNNING];
	memcpy(last, now, sizeof(now));
	return true;
}

/* The clock is read last, so an event that has never waited is seen to be complete. */
static void discount_other_types(struct instance *instance)
{
	struct machine *machine = instance->plan->machine;
	uint64_t clock[READ_WORDS], away = 0;

	if (machine->ops->read(machine, instance->type_clock, clock, READ_WORDS))
		away = clock[READ_ENABLED] - clock[READ_RUNNING];
	for_each_member(instance, member) {
		uint64_t idle = member->last[READ_ENABLED] - member->last[READ_RUNNING];
		uint64_t waited = MAX(idle - MIN(idle, away), member->waited_ns);

		member->step.enabled = member->step.running + waited - member->waited_ns;
		member->waited_ns = waited;
	}
}

/*
 * Each member is read a little later than the one before. Scaled up to times of their own, the
 * counts of a group that takes turns would no longer have the ratios in which they were counted.
 */
static void scale_like(struct tally *step, const struct tally *leader)
{
	if (leader->running < (int64_t)leader->enabled &&
	    step->running < (int64_t)MIN(step->enabled, leader->enabled))
		step->enabled = leader->enabled;
}

bool instance_fetch(struct instance *instance)
{
	uint64_t before = instance->member->last[READ_ENABLED];
	bool fetched = true;

	/* The members are read in a row, so that they cover nearly the same time. */
	for_each_member(instance, member)
		fetched &= fetch(instance->plan->machine, member);
	instance->task_ns = instance->member->last[READ_ENABLED] - before;
	if (instance->type_clock >= 0)
		discount_other_types(instance);
	for_each_member(instance, member)
		scale_like(&member->step, &instance->member->step);
	return fetched;
}

void instance_lose(struct instance *instance, uint64_t ns, bool drop, const char *reason)
{
	for_each_member(instance, member) {
		struct tally *step = &member->step;

		if (drop)
			*step = (struct tally){ .absent = step->enabled + step->absent };
		step->absent = MAX(step->absent, ns ?: 1);
		step->reason = step->reason ?: reason;
	}
}

void instance_end_step(struct instance *instance)
{
	for_each_member(instance, member) {
		tally_add(&member->pending, &member->step);
		member->step = (struct tally){};
	}
}

/*
 * An interval may end just after a group's turn has begun. Scaled up to the whole wait, the
 * error of that sliver would stay in the count for good, so it waits for the rest of the turn.
 */
static bool has_had_a_turn(const struct member *leader)
{
	uint64_t enabled = leader->waiting.enabled + leader->pending.enabled;
	int64_t running = leader->waiting.running + leader->pending.running;

	return running >= (int64_t)MIN(enabled / 8, SHORTEST_TURN_NS) ||
	       leader->stale_ns + leader->pending.enabled >= MAX_WAIT_NS;
}

void instance_end_interval(struct instance *instance, bool of_cgroup)
{
	bool had_a_turn = has_had_a_turn(instance->member);

	for_each_member(instance, member) {
		member->interval = member->pending;
		member->pending = (struct tally){};
		tally_add(&member->total, &member->interval);
		tally_add(&member->waiting, &member->interval);
		/* A cgroup does not run on a CPU that has gone, so its total there stays true. */
		member->stale_ns += member->interval.enabled + (of_cgroup ? 0 : member->interval.absent);
		if (had_a_turn && tally_has_run(&member->waiting)) {
			member->so_far += tally_scaled(&member->waiting);
			member->stale_ns = 0;
		}
		if (!member->stale_ns || member->stale_ns >= MAX_WAIT_NS)
			member->waiting = (struct tally){};
	}
}

void instance_add(const struct instance *instance, enum span span, const struct extent *extent,
		  struct sum *sums)
{
	for_each_member(instance, member) {
		size_t index = instance->group->counter[member - instance->member];
		const struct counter *counter = &instance->plan->counter[index];
		const struct tally *total = &member->total;
		struct sum own = {}, *sum = &sums[index];

		sum_add(&own, span == SPAN_INTERVAL ? &member->interval : total);
		if (span == SPAN_SO_FAR)
			own.amount = member->so_far;
		sum->nr++;
		sum->amount += own.amount;
		if (extent->lone && counter->event->event.encoding.type == PERF_TYPE_RAW &&
		    (counter->event->event.encoding.config[0] & ANY_THREAD))
			sum->lone += own.amount;
		if (span != SPAN_SO_FAR || member->stale_ns < MAX_WAIT_NS)
			sum->running += own.running * extent->share;
		/* No time passes for a task that sleeps, but nor does it for one that was lost. */
		sum->wanted += MAX(own.wanted, extent->share < 1);
		sum->reason = sum->reason ?: extent->share < 1 ? extent->reason : own.reason;
		sum->broken |= counter->unbroken && tally_has_gaps(total);
	}
}
