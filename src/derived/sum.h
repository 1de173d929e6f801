/* SPDX-License-Identifier: GPL-2.0 */
/* The accumulator of an open derived event. */
#ifndef DERIVED_SUM_H
#define DERIVED_SUM_H

#include "perf_core/duplicate.h"
#include "perf_core/socket_pmu.h"
#include "perf_core/times.h"
#include "active.h"
#include "inputs.h"
#include "smt.h"

/* For an event of derived_socket. */
struct derived_residence {
	struct nhm_open_event open;
	bool removed;		/* the event has been through del() */
	u64 time_disabled;	/* the time for which it had been disabled by then */
};

/*
 * event->pmu_private. Used on the CPU that runs the event, with interrupts
 * off; @guard keeps out a read from NMI.
 */
struct derived_sum {
	struct derived_inputs *inputs;
	bool guard;		/* not scheduled, or in the middle of an update */
	bool based;		/* @base is valid */
	bool stalled;		/* the operands could not be read last time */
	bool has_moved;
	bool plain;		/* a named metric of a task or CPU: may take the fast path */
	bool listed;		/* while it runs, the event is on its CPU's list in active.c */
	bool counted;		/* the count was not 0 when we last saw it */
	int resets;		/* the deficit's count of resets, when we last saw it */
	unsigned long moving;	/* the round of a move that has removed it, or 0 */

	struct derived_reading *base;	/* at the start of the current step */
	struct derived_reading *now;
	u64 since;		/* local_clock() at the start of the current step */
	u64 held;		/* running time withheld while the step stays open */
	struct nhm_lost_time time;

	/* Time lost to a deficit that may yet prove to be skew, and the most that was owed. */
	u64 charged;
	s64 most_owed;

	struct derived_active active;
	struct derived_thread thread;
	struct nhm_duplicate duplicate;
	struct derived_residence residence;
	struct derived_reading readings[];
};

struct derived_inputs *derived_inputs_alloc(struct perf_event *event, enum derived_source source,
					    unsigned int nr);
void derived_inputs_free(struct derived_inputs *inputs);
int derived_sum_check(struct perf_event *event);
int derived_sum_attach(struct perf_event *event, struct derived_inputs *inputs);
int derived_sum_inherit(struct perf_event *event);

/* The callbacks of both PMUs. */
int derived_sum_add(struct perf_event *event, int flags);
void derived_sum_resume(struct perf_event *event);
void derived_sum_del(struct perf_event *event, int flags);
void derived_sum_read(struct perf_event *event);
void derived_sum_nop(struct perf_event *event, int flags);

extern const struct derived_active_ops derived_sum_active_ops;

#endif /* DERIVED_SUM_H */
