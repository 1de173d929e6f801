/* SPDX-License-Identifier: GPL-2.0 */
/* What a derived event adds up, and what is read from each operand. */
#ifndef DERIVED_INPUTS_H
#define DERIVED_INPUTS_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/workqueue.h>

#include "deficit.h"
#include "pool.h"

enum derived_source {
	DERIVED_FROM_CPU,	/* the pool's counters on the CPU that runs the event */
	DERIVED_FROM_CORE_TYPE,	/* the same, of the first list that this CPU has */
	DERIVED_FROM_SOCKET,	/* the pool's counters for the socket */
	DERIVED_FROM_GROUP,	/* earlier members of the event's group */
};

struct derived_input {
	s64 coefficient;
	union {
		u64 member_id;				/* from a group */
		struct derived_slot __percpu *slots;	/* from the pool: the operand's */
	};
	struct derived_operand *operand;
	unsigned int list;
	bool per_core;
};

/*
 * An event shares this with those that inherit from it. It belongs to the first
 * event, on which the core keeps a reference for each child. Only the deficit
 * changes while it counts.
 */
struct derived_inputs {
	enum derived_source source;
	bool is_signed;
	bool has_sums;			/* from a group: some are derived events */
	struct derived_deficit *deficit;	/* NULL if it is signed, or cannot fall */
	struct derived_deficit own_deficit;

	enum derived_smt smt;
	struct derived_pair *pair;	/* for a CPU's event with DERIVED_SMT_CORE */
	int side;			/* in that pair */

	/* From the pool, and for named.c to give the operands back. */
	struct derived_demand demand;
	struct derived_remote *remote;	/* if a socket's operands may be out of reach */
	struct work_struct release;
	struct completion released;
	struct kref ref;

	unsigned int nr;
	struct derived_input input[];
};

/* An operand at one moment. */
struct derived_reading {
	u64 id;			/* tells a counter from its replacement */
	u64 count;
	u64 idle;		/* grows by the time for which it does not count */
	bool is_signed;		/* its count may fall without a reset */
};

#endif /* DERIVED_INPUTS_H */
