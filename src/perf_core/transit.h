/* SPDX-License-Identifier: GPL-2.0 */
/* What happens to each event in a move. move.c decides when. */
#ifndef NHM_PERF_TRANSIT_H
#define NHM_PERF_TRANSIT_H

#include "socket_pmu.h"

/*
 * Other PMUs' events have no room for our notes but event->attach_state, which
 * the context's lock protects and of which the core uses the low ten bits.
 */
#define NHM_NOTE_MOVING		BIT(31)
#define NHM_NOTE_WAS_ENABLED	BIT(30)
#define NHM_NOTE_PORTABLE	BIT(29)
#define NHM_NOTES		(NHM_NOTE_MOVING | NHM_NOTE_WAS_ENABLED | NHM_NOTE_PORTABLE)

/* Kbuild lists every PERF_ATTACH_ macro of this kernel, also those that it has gained. */
static_assert(!((PERF_ATTACH_CONTEXT | PERF_ATTACH_TASK NHM_OR_ATTACH_FLAGS) & NHM_NOTES),
	      "the perf core now uses a bit of attach_state that this module borrows");
static_assert(__same_type(((struct perf_event *)NULL)->attach_state, unsigned int),
	      "attach_state may no longer have the bits that this module borrows");

/* From event_init(): the event will never count the CPU that a move takes it to. */
static inline void nhm_transit_allow(struct perf_event *event)
{
	event->attach_state |= NHM_NOTE_PORTABLE;
}

/* Is the event off only because a move has removed it? Its count is then up to date. */
static inline bool nhm_transit_holds(const struct perf_event *event)
{
	return (READ_ONCE(event->attach_state) & (NHM_NOTE_WAS_ENABLED | PERF_ATTACH_CONTEXT)) ==
	       NHM_NOTE_WAS_ENABLED;
}

void nhm_transit_note(struct perf_event_context *ctx, struct pmu *pmu, bool moving);
unsigned int nhm_transit_receive(struct perf_event_context *ctx, struct nhm_socket_pmu *owner,
				 u64 away);

#endif /* NHM_PERF_TRANSIT_H */
