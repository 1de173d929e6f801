/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving a PMU's events to another CPU. Such a PMU lists its open events in its
 * nhm_socket_pmu, and calls the functions below from its callbacks. It is also
 * given markers: events with no pmu_private, which it must add and ignore.
 */
#ifndef NHM_PERF_MOVE_H
#define NHM_PERF_MOVE_H

#include <linux/sched.h>

#include "socket_pmu.h"

/* Set while it is inside perf_pmu_migrate_context(). */
extern struct task_struct *nhm_move_task;

int nhm_move_events(struct nhm_socket_pmu *owner, unsigned int from, unsigned int to);

/* For event_init(), which has nothing more to do for a marker. */
bool nhm_move_init_marker(struct perf_event *event);

/* For del(): is a move removing the event, rather than its owner or multiplexing? */
static inline bool nhm_move_is_removing(void)
{
	return unlikely(READ_ONCE(nhm_move_task) == current) && in_task();
}

/* For such a del(): a number that no other round of a move has. Never 0. */
unsigned long nhm_move_round(void);

/*
 * For add(): is the core installing the events that it removed in @round? If so, they
 * have not been read since, as it holds both contexts' mutexes.
 */
bool nhm_move_is_installing(unsigned long round);

static inline bool nhm_move_is_under_way(void)
{
	return unlikely(READ_ONCE(nhm_move_task));
}

void nhm_move_receive(struct pmu *pmu);
void nhm_move_watch(struct pmu *pmu);

static inline void nhm_move_pmu_disable(struct pmu *pmu)
{
	if (nhm_move_is_under_way())
		nhm_move_receive(pmu);
}

static inline void nhm_move_pmu_enable(struct pmu *pmu)
{
	if (nhm_move_is_under_way())
		nhm_move_watch(pmu);
}

#endif /* NHM_PERF_MOVE_H */
