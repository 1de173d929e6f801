/* SPDX-License-Identifier: GPL-2.0 */
/* A PMU without a task context, and the events that are open on it. */
#ifndef NHM_PERF_SOCKET_PMU_H
#define NHM_PERF_SOCKET_PMU_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "compat.h"

struct nhm_socket_pmu {
	struct pmu *pmu;

	/*
	 * For a PMU whose events move. Called on the new CPU, from pmu_disable(),
	 * before the event may be added there. Returns whether it has gone on
	 * counting since its del().
	 */
	bool (*arrive)(struct perf_event *event);

	struct mutex lock;		/* for the rest; nothing is taken under it */
	struct list_head events;	/* oldest first */
	bool holds_module;
	unsigned long held_since;
	struct delayed_work watch;
};

struct nhm_open_event {
	struct list_head node;
	struct perf_event *event;
};

unsigned int nhm_socket_pmu_events(struct pmu *pmu);
void nhm_socket_pmu_init(struct nhm_socket_pmu *owner);
void nhm_socket_pmu_unregister(struct nhm_socket_pmu *owner);

/* From event_init(), once event->cpu is final, and from destroy(). */
void nhm_socket_pmu_opened(struct nhm_socket_pmu *owner, struct nhm_open_event *open,
			   struct perf_event *event);
void nhm_socket_pmu_closed(struct nhm_socket_pmu *owner, struct nhm_open_event *open);

#endif /* NHM_PERF_SOCKET_PMU_H */
