/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event's two times, and the one way to withdraw running time from them.
 *
 * Assumes that the core adds the context's time since event->tstamp to both
 * totals before it calls read() or add(), and after del(), and that it keeps no
 * other copy of them. If it did, a loss would not show, or would show twice.
 */
#ifndef NHM_PERF_TIMES_H
#define NHM_PERF_TIMES_H

#include <linux/sched/clock.h>

#include "compat.h"

/* Touched only on the event's CPU, with interrupts off, and never by nested calls. */
struct nhm_lost_time {
	bool unsettled;		/* pending, padding or leader_lost is not 0 */
	u64 floor;		/* running time that a reader may have seen */
	s64 pending;		/* lost, or given back, and not yet in the totals */
	u64 padding;		/* added to time enabled until running can give it */
	u64 leader_lost;	/* not yet in the leader's totals */
	u64 leader_floor;	/* the leader's running time that a reader may have seen */
};

/* The time up to which the core will next account the event. */
static inline u64 nhm_time_of_context(const struct perf_event *event)
{
#ifdef HAVE_PERF_TIME_CTX
	const struct perf_time_ctx *total = &event->ctx->time;
	const struct perf_time_ctx *guest = &event->ctx->timeguest;

#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp) {
		total = &per_cpu_ptr(event->cgrp->info, event->cpu)->time;
		guest = &per_cpu_ptr(event->cgrp->info, event->cpu)->timeguest;
	}
#endif
	return total->time - (event->attr.exclude_guest ? guest->time : 0);
#else				/* before guest time was kept apart */
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return per_cpu_ptr(event->cgrp->info, event->cpu)->time;
#endif
	return event->ctx->time;
#endif
}

/* local_clock() at that time. */
static inline u64 nhm_time_stamp(const struct perf_event *event)
{
#ifdef HAVE_PERF_TIME_CTX
	return event->ctx->time.stamp;
#else
	return event->ctx->timestamp;
#endif
}

/* For read(): local_clock() at the moment for which the reader is given the times. */
static inline u64 nhm_time_of_read(const struct perf_event *event)
{
	/* read(2) updates the context under its lock. BPF and samples extrapolate. */
	if (likely(!in_nmi() && raw_spin_is_locked(&event->ctx->lock)))
		return nhm_time_stamp(event);
	return local_clock();
}

/* Grows by the time for which the event is enabled and does not run. */
static inline u64 nhm_time_not_running(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

/* Grows while the event is not running, even if it is disabled. It jumps in a migration. */
static inline u64 nhm_time_not_counting(const struct perf_event *event)
{
	return event->tstamp - event->total_time_running;
}

/* Constant for as long as the event is enabled in one context. */
static inline u64 nhm_time_disabled(const struct perf_event *event)
{
	return event->tstamp - event->total_time_enabled;
}

/* The event did not count for @ns of its running time. A negative @ns takes that back. */
static inline void nhm_time_lose(struct nhm_lost_time *time, s64 ns)
{
	time->pending += ns;
	time->unsettled = true;
}

/* A step that no reader has seen keeps @ns of running time, whatever later ones lose. */
static inline void nhm_time_earn(struct nhm_lost_time *time, u64 ns)
{
	time->floor += ns;
}

/* For add(), and for a read() with nothing to settle: the totals may be read as they are. */
static inline void nhm_time_keep(const struct perf_event *event, struct nhm_lost_time *time)
{
	time->floor = event->total_time_running;
	time->leader_floor = event->group_leader->total_time_running;
}

s64 nhm_time_unclaimed(const struct perf_event *event, const struct nhm_lost_time *time);
void nhm_time_withdraw(struct perf_event *event, struct nhm_lost_time *time, bool stopping);

/* For del(), or after it: brings what was lost into the totals. */
static inline void nhm_time_settle(struct perf_event *event, struct nhm_lost_time *time)
{
	if (unlikely(time->unsettled))
		nhm_time_withdraw(event, time, true);
}

/*
 * The same for read(), whose caller is about to see them. @clock is from
 * nhm_time_of_read(). An NMI may have interrupted the core's own update of the
 * totals, so it leaves them for the next call.
 */
static inline void nhm_time_show(struct perf_event *event, struct nhm_lost_time *time, u64 clock)
{
	if (unlikely(time->unsettled) && !in_nmi())
		nhm_time_withdraw(event, time, false);
	nhm_time_keep(event, time);
	time->floor += nhm_time_of_context(event) - event->tstamp;
	time->floor += clock - nhm_time_stamp(event);
}

void nhm_time_arrive(struct perf_event *event, u64 away, bool counted);

#endif /* NHM_PERF_TIMES_H */
