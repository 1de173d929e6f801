/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics that divide up a core, when the core has two threads. */
#ifndef DERIVED_SMT_H
#define DERIVED_SMT_H

#include "inputs.h"

#define DERIVED_NO_SIBLING	(-1)

/* The other thread of this CPU's core. It changes only between steps. */
DECLARE_PER_CPU(int, derived_sibling);

enum derived_sharing {
	DERIVED_OWNS_CORE,	/* there is no sibling */
	DERIVED_PAIRED,		/* the reader counts the sibling too */
	DERIVED_ONE_THREAD,
};

/* How things stood when an event's step began. */
struct derived_thread {
	enum derived_sharing sharing;
	bool whole_time;	/* it follows a task, so its thread is never idle */
	int pair_changes;
	u64 unpaired;		/* running time since it was last paired */
	u64 own_busy, sibling_busy;
	s64 allowance;		/* busy time that the sibling has to its credit */
};

/* For a root event, whose inputs have their terms. Both sleep. */
int derived_smt_open(struct perf_event *event, struct derived_inputs *inputs);
void derived_smt_close(struct derived_inputs *inputs);
void derived_smt_cpu_dead(unsigned int cpu);

/* From add() and del(). Returns whether the sibling's event has to end its step. */
bool derived_smt_set_counting(const struct derived_inputs *inputs, bool counting);

void derived_smt_begin(struct derived_thread *thread, const struct derived_inputs *inputs,
		       u64 clock);
bool derived_smt_weigh(struct derived_thread *thread, const struct derived_inputs *inputs,
		       s64 half_core, u64 clock, struct derived_step *step);
s64 derived_smt_unreported(const struct derived_inputs *inputs);
bool derived_smt_is_due(const struct derived_thread *thread, const struct derived_inputs *inputs,
			u64 length);

#endif /* DERIVED_SMT_H */
