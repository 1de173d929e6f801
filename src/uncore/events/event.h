/* SPDX-License-Identifier: GPL-2.0 */
/* What an event has counted and missed. The bank's lock protects it. */
#ifndef NHM_EVENT_H
#define NHM_EVENT_H

#include "perf_core/duplicate.h"
#include "perf_core/times.h"
#include "uncore/hw/bank.h"

struct nhm_event {
	struct perf_event *event;
	struct nhm_bank *bank;
	struct nhm_config config;
	struct nhm_pace *pace;		/* set if it samples */
	bool reset_occupancy;
	bool socket_lost;		/* its socket went offline; also under nhm_mutex */

	struct nhm_counter *counter;
	struct list_head counter_node;
	struct list_head wait_node;	/* unassigned or leaving */
	bool leaving;
	bool in_transit;		/* removed by a move, and counting on */

	u64 seen;			/* the counter's total, as far as credited */
	u64 since;			/* time is counted or in @time up to here */
	u64 left_at;
	struct nhm_lost_time time;
	struct nhm_duplicate duplicate;
};

/* NULL for the marker of a move. */
static inline struct nhm_event *nhm_event_of(const struct perf_event *event)
{
	return event->pmu_private;
}

/* These need the lock. */
int nhm_event_add(struct nhm_event *e);
void nhm_event_del(struct nhm_event *e);
void nhm_event_depart(struct nhm_event *e);
void nhm_event_credit(struct nhm_event *e);
void nhm_event_lose_socket(struct nhm_event *e);
void nhm_events_lose_counter(struct nhm_counter *c);
void nhm_events_reassign(struct nhm_bank *bank);

/* These take it. */
void nhm_event_read(struct perf_event *event);
void nhm_events_finish_leaving(void);

void nhm_events_init(void);

#endif /* NHM_EVENT_H */
