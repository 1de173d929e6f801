/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Questions about an event that the perf core has no exported answer to.
 *
 * No code outside this folder touches the core's private state. Each use here
 * says what it assumes and what would follow if that were false. Unless it says
 * otherwise, it was read in Debian's 5.10, 6.1, 6.12.107, 6.12.122 and 7.3.
 *
 * This file assumes only that the fields mean what <linux/perf_event.h> says.
 * A field that went away would stop the build.
 */
#ifndef NHM_PERF_STATE_H
#define NHM_PERF_STATE_H

#include "compat.h"

/* States are compared by their order, here and in transit.c. */
static_assert(PERF_EVENT_STATE_ERROR - PERF_EVENT_STATE_EXIT > 0 &&
	      PERF_EVENT_STATE_OFF - PERF_EVENT_STATE_ERROR > 0 &&
	      PERF_EVENT_STATE_INACTIVE - PERF_EVENT_STATE_OFF > 0 &&
	      PERF_EVENT_STATE_ACTIVE - PERF_EVENT_STATE_INACTIVE == 1,
	      "the perf core has changed the order of an event's states");

/* The newest series of Linux whose perf core was read for this folder. */
#define NHM_READ_UP_TO_MAJOR	7
#define NHM_READ_UP_TO_MINOR	3

/* Has it stopped, for good or until someone enables it again? */
static inline bool nhm_perf_is_off(const struct perf_event *event)
{
	return READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE;
}

static inline bool nhm_perf_is_running(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* By its PMU, though the core has it running. */
static inline bool nhm_perf_is_stopped(const struct perf_event *event)
{
	return event->hw.state & PERF_HES_STOPPED;
}

static inline bool nhm_perf_runs_here(const struct perf_event *event)
{
	return READ_ONCE(event->oncpu) == smp_processor_id();
}

/* For a pinned event: did it find no counter? */
static inline bool nhm_perf_failed_to_pin(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

static inline bool nhm_perf_follows_task(const struct perf_event *event)
{
	return event->attach_state & PERF_ATTACH_TASK;
}

/* Known once it is installed. The core's TASK_TOMBSTONE is in no header. */
static inline bool nhm_perf_is_kernel_counter(const struct perf_event *event)
{
	return READ_ONCE(event->owner) == (void *)-1L;
}

/* Not known in the event's own event_init(). */
static inline bool nhm_perf_follows_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

/* Does its PMU allow a read from any CPU of the socket? */
static inline bool nhm_perf_reads_on_any_cpu(const struct perf_event *event)
{
	return event->event_caps & (PERF_EV_CAP_READ_ACTIVE_PKG | PERF_EV_CAP_READ_SCOPE);
}

/* Never 0, never used twice, and shared with the events that inherit from it. */
static inline u64 nhm_perf_id(const struct perf_event *event)
{
	const struct perf_event *parent = READ_ONCE(event->parent);

	return parent ? parent->id : event->id;
}

/*
 * Brings another PMU's event->count up to date. Interrupts are off, and it can
 * be read on this CPU. An x86 event is ACTIVE before it has a register, and a
 * read would then take another event's value; PERF_HES_STOPPED tells.
 */
static inline void nhm_perf_refresh(struct perf_event *event)
{
	struct pmu *pmu = READ_ONCE(event->pmu);	/* NULL once revoked */

	if (nhm_perf_is_running(event) && !nhm_perf_is_stopped(event) && pmu)
		pmu->read(event);
}

#endif /* NHM_PERF_STATE_H */
