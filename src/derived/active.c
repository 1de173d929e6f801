// SPDX-License-Identifier: GPL-2.0
/*
 * The core calls an event only to schedule or read it, which may be hours apart.
 * Each CPU therefore lists its running events that need calls in between:
 *
 *  - an event that depends on SMT ends its step whenever the sibling or the sibling's
 *    event comes or goes, and every few milliseconds while it needs the sibling idle;
 *  - a sum over its group carries its operands across suspend.
 *
 * Only a list's own CPU touches it, with interrupts off and never from NMI.
 */
#include <linux/smp.h>
#include <linux/topology.h>

#include "perf_core/compat.h"
#include "active.h"
#include "busy.h"
#include "pool_read.h"
#include "smt.h"

#define TICK_NS		(4 * NSEC_PER_MSEC)

struct cpu_events {
	struct list_head list;
	struct hrtimer timer;
	bool ticking;
	call_single_data_t call;	/* from the sibling */
};

static DEFINE_PER_CPU(struct cpu_events, cpu_events);
static const struct derived_active_ops *ops;

static void start_ticks(struct cpu_events *here)
{
	if (here->ticking)
		return;
	here->ticking = true;
	hrtimer_start(&here->timer, TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

void derived_active_add(struct derived_active *active, bool needs_ticks)
{
	struct cpu_events *here = this_cpu_ptr(&cpu_events);

	list_add_tail(&active->node, &here->list);
	if (needs_ticks)
		start_ticks(here);
}

/* The timer is left to run out, as the event may be back at the next context switch. */
void derived_active_del(struct derived_active *active)
{
	list_del(&active->node);
}

/* Ends the steps, and begins the next ones with @sibling. */
static void cut_steps(enum derived_occasion occasion, int sibling)
{
	struct cpu_events *here = this_cpu_ptr(&cpu_events);
	struct derived_active *active;
	bool needs_ticks = false;

	derived_batch_begin();
	list_for_each_entry(active, &here->list, node)
		ops->end_step(active->event, occasion);
	__this_cpu_write(derived_sibling, sibling);
	list_for_each_entry(active, &here->list, node)
		needs_ticks |= ops->begin_step(active->event);
	derived_batch_end();
	if (needs_ticks)
		start_ticks(here);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct cpu_events *owner = container_of(timer, struct cpu_events, timer);

	/* The timer of a CPU that has gone offline expires on another. */
	if (owner == this_cpu_ptr(&cpu_events)) {
		owner->ticking = false;
		cut_steps(DERIVED_TICK, __this_cpu_read(derived_sibling));
	}
	return HRTIMER_NORESTART;
}

static void note_change(void *info)
{
	cut_steps(DERIVED_CHANGE, __this_cpu_read(derived_sibling));
}

/* Interrupts the sibling without waiting. An interrupt that is pending serves as well. */
void derived_active_tell_sibling(void)
{
	int sibling = __this_cpu_read(derived_sibling);

	if (sibling != DERIVED_NO_SIBLING)
		smp_call_function_single_async(sibling, &per_cpu(cpu_events, sibling).call);
}

static bool may_gain_sibling(int cpu, void *info)
{
	return per_cpu(derived_sibling, cpu) == DERIVED_NO_SIBLING &&
	       !list_empty(&per_cpu(cpu_events, cpu).list);
}

/* Which core a CPU belongs to is known only once it has run for a while. */
void derived_active_cpu_starting(void)
{
	on_each_cpu_cond(may_gain_sibling, note_change, NULL, true);
}

static void gain_sibling(void *info)
{
	cut_steps(DERIVED_SPOILT, (long)info);
}

static void lose_sibling(void *info)
{
	cut_steps(DERIVED_CHANGE, DERIVED_NO_SIBLING);
}

/* Runs on @cpu. */
void derived_active_cpu_online(unsigned int cpu)
{
	long sibling = cpumask_any_but(topology_sibling_cpumask(cpu), cpu);

	derived_busy_wake();
	if (sibling >= nr_cpu_ids || per_cpu(derived_sibling, cpu) != DERIVED_NO_SIBLING)
		return;
	smp_call_function_single(cpu, gain_sibling, (void *)sibling, true);
	smp_call_function_single(sibling, gain_sibling, (void *)(long)cpu, true);
}

void derived_active_cpu_dead(unsigned int cpu)
{
	struct cpu_events *gone = per_cpu_ptr(&cpu_events, cpu);
	int sibling = per_cpu(derived_sibling, cpu);

	hrtimer_cancel(&gone->timer);
	gone->ticking = false;
	WRITE_ONCE(per_cpu(derived_sibling, cpu), DERIVED_NO_SIBLING);
	if (sibling != DERIVED_NO_SIBLING)
		smp_call_function_single(sibling, lose_sibling, NULL, true);
}

/* Only the boot CPU is online. */
static void switch_operands(bool on)
{
	struct derived_active *active;

	list_for_each_entry(active, this_cpu_ptr(&cpu_events.list), node)
		ops->switch_operands(active->event, on);
}

static int active_suspend(void *data)
{
	switch_operands(false);
	return 0;
}

static void active_resume(void *data)
{
	switch_operands(true);
}

DEFINE_SYSCORE(active_syscore, active_suspend, active_resume);

void derived_active_init(const struct derived_active_ops *sum_ops)
{
	unsigned int cpu;

	ops = sum_ops;
	for_each_possible_cpu(cpu) {
		struct cpu_events *events = per_cpu_ptr(&cpu_events, cpu);

		INIT_LIST_HEAD(&events->list);
		events->call.func = note_change;
		hrtimer_setup(&events->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
	register_syscore(&active_syscore);
}

void derived_active_exit(void)
{
	unsigned int cpu;

	unregister_syscore(&active_syscore);
	/* A call from the sibling is then at least under way, with interrupts off. */
	kick_all_cpus_sync();
	synchronize_rcu();
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu(cpu_events, cpu).timer);
}
