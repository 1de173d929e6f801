/* SPDX-License-Identifier: GPL-2.0 */
/* One group of a plan, open in one place: what it has counted, and for how much of the time. */
#ifndef NHM_INSTANCE_H
#define NHM_INSTANCE_H

#include "lib/plan/evaluate.h"

/* As the kernel gives them. */
enum { READ_COUNT, READ_ENABLED, READ_RUNNING, READ_WORDS };

/* One event of the group. */
struct member {
	int fd;
	uint64_t last[READ_WORDS];
	uint64_t waited_ns;	/* for a counter, while its task was on the right type of core */
	struct tally step;	/* between the last two reads */
	struct tally pending;	/* the steps of the interval so far */
	struct tally interval, total;
	struct tally waiting;	/* intervals without a turn, which the next turn stands for */
	long double so_far;
	uint64_t stale_ns;	/* since @so_far was last brought up to date */
};

struct instance {
	const struct plan *plan;
	const struct group *group;
	struct member *member;
	int type_clock;		/* see context.h; or -1 */
	uint64_t last_ns;	/* our own time, just after the last read */
	uint64_t elapsed_ns;	/* from the read before until just before that one */
	uint64_t task_ns;	/* the kernel's time enabled in the last step, on any type of core */
	uint64_t credited_ns;	/* of its context's clock, that the kernel did not count as enabled */
	bool ended;		/* it will not count again unless it is reopened */

	/* For turns.c. */
	struct tally turn;
	bool paused, resumed;
};

#define for_each_member(instance, each) \
	for (struct member *each = (instance)->member; \
	     each < (instance)->member + (instance)->group->nr; each++)

static inline const struct event *instance_leader(const struct instance *instance)
{
	return group_event(instance->plan, instance->group, 0);
}

/* Whether the counts of @group are the kernel's own or our uncore driver's. */
bool survives_suspend(const struct plan *plan, const struct group *group);

/* How much of @elapsed came after the end of an event on a CPU, which was @enabled meanwhile. */
uint64_t time_after_end(uint64_t enabled, uint64_t elapsed);

/* Sets each member's step. Returns false if one cannot be read, as when pinned without room. */
bool instance_fetch(struct instance *instance);

/* Marks the step as lacking at least @ns, and with @drop forgets its counts. */
void instance_lose(struct instance *instance, uint64_t ns, bool drop, const char *reason);
void instance_end_step(struct instance *instance);

/* Makes the steps an interval, and adds them to the totals. */
void instance_end_interval(struct instance *instance, bool of_cgroup);

/* What is known of all counts of one context. */
struct extent {
	double share;		/* of a task that they saw */
	const char *reason;	/* for the rest */
	bool lone;		/* the other thread of its core is offline */
};

/* Adds each member to the one of @sums for its counter. */
void instance_add(const struct instance *instance, enum span span, const struct extent *extent,
		  struct sum *sums);

#endif /* NHM_INSTANCE_H */
