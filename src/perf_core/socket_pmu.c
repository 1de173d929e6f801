// SPDX-License-Identifier: GPL-2.0
/*
 * Removing a PMU safely. perf_pmu_unregister() frees its per-CPU contexts, and
 * overlooks two things that can outlast its last event there:
 *
 *  - a software event that shared a group with one of ours. It stays in our
 *    context and calls our PMU, but holds no reference on the module, so we hold
 *    one for it. Nothing tells us when it is closed, so we look now and then;
 *  - the multiplexing timer, until it next expires.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "context.h"
#include "socket_pmu.h"

#define LONGEST_DELAY	(HZ / 10)
#define QUIET_TIME	HZ

/*
 * Assumes that each event holds one reference, from its open until after its
 * destroy(). Too many would keep the module loaded; too few would let it go early.
 */
static int context_users(struct pmu *pmu, unsigned int cpu)
{
#if defined(HAVE_PMU_CONTEXT_COUNTED)
	return atomic_read(&nhm_perf_cpc(pmu, cpu)->epc.refcount) - 1;
#elif defined(HAVE_PMU_CONTEXT)
	/* The count starts at 1, and means nothing until the first event sets it anew. */
	if (!nhm_perf_cpu_context(pmu, cpu))
		return 0;
	return max(atomic_read(&nhm_perf_cpc(pmu, cpu)->epc.refcount), 1);
#else
	return refcount_read(&nhm_perf_cpc(pmu, cpu)->ctx.refcount) - 1;
#endif
}

/* How many events are open on any PMU that has no task context. */
unsigned int nhm_socket_pmu_events(struct pmu *pmu)
{
	unsigned int cpu, events = 0;

	for_each_possible_cpu(cpu)
		events += context_users(pmu, cpu);
	return events;
}

/* The first CPU whose context has a user other than @closing, or -1. */
static int cpu_in_use(struct pmu *pmu, const struct perf_event *closing)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (context_users(pmu, cpu) > (closing && closing->ctx && closing->cpu == cpu))
			return cpu;
	}
	return -1;
}

/* Often at first, since a program that is exiting closes the rest at once. */
static void look_again(struct nhm_socket_pmu *owner, int cpu)
{
	unsigned long held = jiffies - owner->held_since;

	if (held >= QUIET_TIME && held < QUIET_TIME + LONGEST_DELAY)
		pr_notice("the module stays in use until a software event on CPU %d is closed; it was in a group with an event of %s\n",
			  cpu, owner->pmu->name);
	schedule_delayed_work(&owner->watch, clamp_t(unsigned long, held / 4, 1, LONGEST_DELAY));
}

static void watch_contexts(struct work_struct *work)
{
	struct nhm_socket_pmu *owner = container_of(work, struct nhm_socket_pmu, watch.work);
	int cpu;

	mutex_lock(&owner->lock);
	cpu = list_empty(&owner->events) ? cpu_in_use(owner->pmu, NULL) : -1;
	if (cpu >= 0) {
		look_again(owner, cpu);
	} else {
		owner->holds_module = false;
		module_put(THIS_MODULE);
	}
	mutex_unlock(&owner->lock);
}

void nhm_socket_pmu_opened(struct nhm_socket_pmu *owner, struct nhm_open_event *open,
			   struct perf_event *event)
{
	open->event = event;
	mutex_lock(&owner->lock);
	list_add_tail(&open->node, &owner->events);
	mutex_unlock(&owner->lock);
}

void nhm_socket_pmu_closed(struct nhm_socket_pmu *owner, struct nhm_open_event *open)
{
	int cpu = -1;

	mutex_lock(&owner->lock);
	list_del(&open->node);
	if (list_empty(&owner->events) && !owner->holds_module)
		cpu = cpu_in_use(owner->pmu, open->event);
	if (cpu >= 0) {
		__module_get(THIS_MODULE);
		owner->holds_module = true;
		owner->held_since = jiffies;
		look_again(owner, cpu);
	}
	mutex_unlock(&owner->lock);
}

/* Before the PMU is registered, and before any hotplug callback can move its events. */
void nhm_socket_pmu_init(struct nhm_socket_pmu *owner)
{
	mutex_init(&owner->lock);
	INIT_LIST_HEAD(&owner->events);
	INIT_DELAYED_WORK(&owner->watch, watch_contexts);
}

void nhm_socket_pmu_unregister(struct nhm_socket_pmu *owner)
{
	unsigned int cpu;

	cancel_delayed_work_sync(&owner->watch);
	WARN_ON_ONCE(cpu_in_use(owner->pmu, NULL) >= 0);
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&nhm_perf_cpc(owner->pmu, cpu)->hrtimer);
	perf_pmu_unregister(owner->pmu);
}
