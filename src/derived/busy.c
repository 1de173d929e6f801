// SPDX-License-Identifier: GPL-2.0
/*
 * Busy time, from the tracepoints at which a CPU enters and leaves an idle state.
 * They are on only while an event needs them.
 *
 * get_cpu_idle_time_us() would not do. It cannot be called from an NMI or a tracing
 * program, it has no answer with nohz=off, it takes polling for idleness, and in 7.3
 * it advances only by whole ticks until the tick has stopped.
 */
#include <linux/interrupt.h>
#include <linux/mutex.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>
#include <trace/events/irq.h>
#include <trace/events/power.h>

#include "busy.h"

DEFINE_PER_CPU(u64, derived_busy_state);

/* An interrupt that comes between the load and the store is taken for part of what follows. */
static void set_idle(bool idle)
{
	u64 state = this_cpu_read(derived_busy_state);

	if ((state & DERIVED_IS_IDLE) != idle)
		this_cpu_write(derived_busy_state, (local_clock() - (state >> 1)) << 1 | idle);
}

void derived_busy_wake(void)
{
	set_idle(false);
}

#ifdef CONFIG_TRACEPOINTS
/* State 0 polls, and so goes on using the core. */
static void on_cpu_idle(void *data, unsigned int state, unsigned int cpu)
{
	set_idle(state && state != PWR_EVENT_EXIT);
}

/* HLT serves interrupts before the idle state is said to have ended. */
static void on_irq(void *data, int irq, struct irqaction *action)
{
	set_idle(false);
}

static void on_softirq(void *data, unsigned int vector)
{
	set_idle(false);
}

/* For x86's timer, which does not come through irq_handler_entry. */
static void on_vector(void *data, int vector)
{
	set_idle(false);
}

static struct hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "cpu_idle", on_cpu_idle },
	{ "irq_handler_entry", on_irq },
	{ "softirq_entry", on_softirq },
	{ "local_timer_entry", on_vector },
};

static DEFINE_MUTEX(users_lock);
static unsigned int users;

static void find_hook(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static void wake(void *info)
{
	set_idle(false);
}

static void remove_hooks(unsigned int nr)
{
	while (nr--) {
		if (hooks[nr].tracepoint)
			tracepoint_probe_unregister(hooks[nr].tracepoint, hooks[nr].probe, NULL);
	}
}

static int add_hooks(void)
{
	unsigned int i;
	int err = 0;

	check_trace_callback_type_cpu_idle(on_cpu_idle);
	check_trace_callback_type_irq_handler_entry(on_irq);
	check_trace_callback_type_softirq_entry(on_softirq);

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (!hooks[i].tracepoint)
			for_each_kernel_tracepoint(find_hook, &hooks[i]);
		if (hooks[i].tracepoint)
			err = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].probe, NULL);
		if (err) {
			remove_hooks(i);
			return err;
		}
	}
	/* Each CPU's state is out of date. Woken, an idle CPU updates it as it sleeps again. */
	on_each_cpu(wake, NULL, true);
	return 0;
}

int derived_busy_get(void)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!users)
		err = add_hooks();
	users += !err;
	mutex_unlock(&users_lock);
	return err;
}

void derived_busy_put(void)
{
	mutex_lock(&users_lock);
	if (!--users)
		remove_hooks(ARRAY_SIZE(hooks));
	mutex_unlock(&users_lock);
}

void derived_busy_exit(void)
{
	if (hooks[0].tracepoint)
		tracepoint_synchronize_unregister();
}
#else
int derived_busy_get(void)
{
	return 0;
}

void derived_busy_put(void)
{
}

void derived_busy_exit(void)
{
}
#endif
