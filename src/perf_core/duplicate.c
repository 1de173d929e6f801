// SPDX-License-Identifier: GPL-2.0
/*
 * perf stat -C opens a socket's event on each CPU that it is given, and adds up
 * the counts. A .per-pkg file stops that only in newer perf, only for named events,
 * only within a die, and not on Arm or POWER. Refusing would break those cases.
 *
 * So the events that one process opens with equal attributes in one socket are
 * copies of each other. The oldest that is enabled counts, as do those that name
 * its CPU. The others are duplicates: they are scheduled alike and lose the same
 * time, so that the sum of the times scales the sum of the counts, but stay at 0.
 */
#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "duplicate.h"
#include "state.h"
#include "times.h"
#include "transit.h"

/* perf disables one CPU's events after another's. Within this time, that is one stop. */
#define STOPPED_TOGETHER_NS	(20 * NSEC_PER_MSEC)

/* Readers hold off RCU by having interrupts off. The core frees an event by RCU too. */
struct nhm_copy {
	struct perf_event *event;
	int cpu;				/* as the reader named it */
	int package;
	bool retired;
	struct nhm_copy __rcu *oldest, *younger;

	struct pid *process;
	struct list_head node;
	struct rcu_head rcu;
};

static DEFINE_MUTEX(copies_lock);
static LIST_HEAD(copies);			/* oldest first */

#define locked(pointer)	rcu_dereference_protected(pointer, lockdep_is_held(&copies_lock))

static bool are_alike(const struct nhm_copy *a, const struct nhm_copy *b)
{
	return a->process == b->process && a->package == b->package &&
	       !memcmp(&a->event->attr, &b->event->attr, sizeof(a->event->attr));
}

int nhm_duplicate_open(struct nhm_duplicate *duplicate, struct perf_event *event, int cpu)
{
	struct nhm_copy *copy = kzalloc(sizeof(*copy), GFP_KERNEL);
	struct nhm_copy *other, *youngest = NULL;

	if (!copy)
		return -ENOMEM;
	copy->event = event;
	copy->cpu = cpu;
	copy->package = topology_physical_package_id(cpu);
	copy->process = get_pid(task_tgid(current));
	duplicate->copy = copy;

	mutex_lock(&copies_lock);
	list_for_each_entry(other, &copies, node) {
		if (!are_alike(other, copy))
			continue;
		duplicate->possible |= other->cpu != cpu;
		youngest = other;
	}
	RCU_INIT_POINTER(copy->oldest, youngest ? locked(youngest->oldest) : copy);
	if (youngest)
		rcu_assign_pointer(youngest->younger, copy);
	list_add_tail(&copy->node, &copies);
	mutex_unlock(&copies_lock);
	return 0;
}

void nhm_duplicate_close(struct nhm_duplicate *duplicate)
{
	struct nhm_copy *other, *copy = duplicate->copy;

	if (!copy)
		return;
	mutex_lock(&copies_lock);
	list_del(&copy->node);
	list_for_each_entry(other, &copies, node) {
		if (locked(other->oldest) == copy)
			rcu_assign_pointer(other->oldest, locked(copy->younger));
		if (locked(other->younger) == copy)
			rcu_assign_pointer(other->younger, locked(copy->younger));
	}
	mutex_unlock(&copies_lock);
	put_pid(copy->process);
	kfree_rcu(copy, rcu);
}

void nhm_duplicate_retire(struct nhm_duplicate *duplicate)
{
	if (duplicate->copy)
		WRITE_ONCE(duplicate->copy->retired, true);
}

/* For how long @event has been off, by the clock of @asker, which is in the same context. */
static u64 time_off(const struct perf_event *event, const struct perf_event *asker)
{
	unsigned int attached = READ_ONCE(event->attach_state);

	if (attached & NHM_NOTE_MOVING)
		return attached & NHM_NOTE_WAS_ENABLED ? 0 : U64_MAX;
	if (!(attached & PERF_ATTACH_CONTEXT))
		return U64_MAX;
	if (!nhm_perf_is_off(event))
		event = READ_ONCE(event->group_leader);
	if (!nhm_perf_is_off(event))
		return 0;
	/* The core stamps an event as it turns it off, and then no more. */
	return max_t(s64, nhm_time_of_context(asker) - event->tstamp, 1);
}

/* A socket that is offline has its events on another socket's CPU. */
static bool stands_for_others(const struct nhm_copy *copy)
{
	return !READ_ONCE(copy->retired) && !nhm_perf_is_kernel_counter(copy->event) &&
	       topology_physical_package_id(READ_ONCE(copy->event->cpu)) == copy->package;
}

/* Returns 0 for a duplicate, or else how long ago it can last have been one. */
static u64 time_since_duplicate(const struct nhm_copy *copy)
{
	const struct nhm_copy *older = rcu_dereference_sched(copy->oldest);
	u64 least = U64_MAX;

	/* An operand of ours is opened by whichever process first needs it. */
	if (nhm_perf_is_kernel_counter(copy->event))
		return U64_MAX;
	for (; older && older != copy; older = rcu_dereference_sched(older->younger)) {
		u64 off = stands_for_others(older) ? time_off(older->event, copy->event) : U64_MAX;

		if (older->cpu != copy->cpu)
			least = min(least, off);
		if (!off)
			break;
	}
	return least;
}

u64 nhm_duplicate_update(struct nhm_duplicate *duplicate, u64 length, bool stopping)
{
	u64 uncovered = time_since_duplicate(duplicate->copy);
	bool was_silent = duplicate->silent;

	duplicate->silent = !uncovered;
	if (!was_silent || (stopping && uncovered < STOPPED_TOGETHER_NS))
		return 0;
	return min(uncovered, length);
}
