/* SPDX-License-Identifier: GPL-2.0 */
/* Events of other PMUs: opening them in the kernel, and reading them. */
#ifndef DERIVED_OPERAND_H
#define DERIVED_OPERAND_H

#include <linux/perf_event.h>

#include "compat.h"
#include "formula.h"
#include "topology.h"

/* All that tells two hidden counters on one CPU apart. No padding. */
struct derived_key {
	struct derived_encoding encoding;
	u32 exclude;		/* from derived_operand_exclusions() */
	u32 kind;		/* enum derived_kind */
};

u32 derived_operand_exclusions(const struct perf_event_attr *attr);
struct perf_event *derived_operand_open(const struct derived_key *key, unsigned int cpu);
int derived_operand_permitted(const struct derived_key *key, unsigned int cpu);
int derived_operand_bind(enum derived_kind kind, struct derived_encoding *encoding);

/* Has @counter stopped for good, or until someone enables it again? */
static inline bool derived_operand_off(const struct perf_event *counter)
{
	return READ_ONCE(counter->state) < PERF_EVENT_STATE_INACTIVE;
}

/* When a socket goes offline, its PMU ends the counter or parks it elsewhere. */
static inline bool derived_operand_serves(const struct perf_event *counter, int socket)
{
	return counter && !derived_operand_off(counter) &&
	       derived_socket_of(READ_ONCE(counter->cpu)) == socket;
}

/* Does its PMU allow a read from any CPU of the socket? */
static inline bool derived_operand_roams(const struct perf_event *counter)
{
	return counter->event_caps & (PERF_EV_CAP_READ_ACTIVE_PKG | PERF_EV_CAP_READ_SCOPE);
}

/*
 * Brings counter->count up to date. Interrupts are off, and the counter is
 * this CPU's or roams. An x86 event is ACTIVE before it has a register, and a
 * read would then take another event's value; PERF_HES_STOPPED tells.
 */
static inline void derived_operand_refresh(struct perf_event *counter)
{
	struct pmu *pmu = READ_ONCE(counter->pmu);	/* NULL once revoked */

	if (READ_ONCE(counter->state) == PERF_EVENT_STATE_ACTIVE &&
	    !(counter->hw.state & PERF_HES_STOPPED) && pmu)
		pmu->read(counter);
}

#endif /* DERIVED_OPERAND_H */
