/* SPDX-License-Identifier: GPL-2.0 */
/* Which events to count in which groups, and the steps from their counts to each item's value. */
#ifndef NHM_PLAN_H
#define NHM_PLAN_H

#include "lib/plan/selection.h"

#define PLAN_MAX_STEPS	(4 << 20)

/* As a step's group: it depends on no counter, or on several groups. */
#define NO_GROUP	SIZE_MAX
#define MANY_GROUPS	(SIZE_MAX - 1)

/* An event in a group. One that several groups need is several counters. */
struct counter {
	const struct graph_event *event;
	size_t group;		/* NO_GROUP if it is not to be opened */
	bool unbroken;		/* it means nothing unless it has been counted all the time */
};

struct group {
	size_t *counter;	/* the leader first */
	size_t nr;
	bool pinned;
	bool closed;		/* the user chose its members */
	bool crowded;		/* by the caller's other plan: see multiplex_beside() */
	uint32_t core;		/* the type of the core PMU whose counters it needs, or 0 */
	enum {
		TURNS_NEVER,
		TURNS_IF_STARVED,	/* a task's or cgroup's: see count/turns.h */
		TURNS_ALWAYS,		/* it is pinned, but only for its turn */
	} turns;
};

/* A step comes after its arguments. */
struct step {
	const struct node *node;
	size_t arg[MAX_ARGS];
	size_t counter;		/* of an OP_EVENT */
	size_t group;
};

/* The steps of one item. @num and @den are those of a ratio, if parts were asked for. */
struct outputs {
	size_t value, num, den;
	size_t share;		/* if the selection has them */
	size_t threshold;	/* if the item has one */
};

struct plan {
	struct machine *machine;
	struct counter *counter;
	size_t nr_counters;
	struct group *group;
	size_t nr_groups;
	struct step *step;
	size_t nr_steps;
	struct outputs *output;	/* for each item */
	bool failed;		/* memory ran out while it was made */
	bool has_parts;
	bool core_takes_turns;	/* the metrics need more of the core's counters than are free */
};

static inline const struct event *group_event(const struct plan *plan, const struct group *group,
					      size_t member)
{
	return &plan->counter[group->counter[member]].event->event;
}

/* @plan must be empty, and lasts as long as @selection. Returns 0 or -1. */
int plan_make(struct plan *plan, const struct selection *selection, struct target *target,
	      bool with_parts, struct problem *problem);
void free_plan(struct plan *plan);

#endif /* NHM_PLAN_H */
