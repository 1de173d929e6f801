// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a socket's hardware in step with its events: which counters stay
 * claimed, whether the interrupt is armed, and the timer that folds wraps and
 * repairs what other tools, firmware or errata have broken.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <linux/topology.h>

#include "internal.h"

/* The fastest event takes twenty minutes to wrap; a lost PMI should not wait. */
#define NHM_COUNTING_TICK_NS	NSEC_PER_SEC
#define NHM_SAMPLING_TICK_NS	(10 * NSEC_PER_MSEC)

static const struct nhm_config nhm_clock_config = { .select = NHM_EVENT_CLOCK };

/*
 * Erratum AAJ84: the clock raises no PMI unless a general counter is enabled.
 * While no event of ours uses one, this does (GQ_CYCLES_NOT_EMPTY.READ_TRACKER).
 */
static const struct nhm_config nhm_filler_config = { .select = 0x0101 };

static bool nhm_general_counters_idle(struct nhm_socket *socket)
{
	int i;

	for (i = 0; i < NHM_NR_GENERAL; i++) {
		if (!list_empty(&socket->counters[i].events))
			return false;
	}
	return true;
}

/* Returns the clock, able to interrupt, or NULL if it is someone else's. */
struct nhm_counter *nhm_socket_get_clock(struct nhm_socket *socket)
{
	struct nhm_counter *clock = nhm_counter_get(socket, &nhm_clock_config, NULL, false);

	/* If this finds no counter, another tool has enabled all of them. */
	if (clock && nhm_general_counters_idle(socket))
		nhm_counter_get(socket, &nhm_filler_config, NULL, false);
	return clock;
}

static bool nhm_clock_is_sampled(struct nhm_socket *socket)
{
	struct nhm_event *e;

	if (READ_ONCE(socket->nr_snapshot))
		return true;
	if (!READ_ONCE(socket->nr_clock))
		return false;

	list_for_each_entry(e, &socket->counters[NHM_CLOCK].events, counter_node) {
		if (e->pace)
			return true;
	}
	return false;
}

static void nhm_commit_clock(struct nhm_socket *socket)
{
	struct nhm_counter *clock = &socket->counters[NHM_CLOCK];
	struct nhm_pace *pace = nhm_clock_is_sampled(socket) ? &socket->clock : NULL;

	if (pace)
		nhm_socket_get_clock(socket);
	else if (clock->pace)
		nhm_counter_poll(socket, clock, local_clock());

	if (!clock->held || clock->pace == pace)
		return;

	clock->pace = pace;
	clock->waiting = pace;
	nhm_counter_write_select(clock, pace);
	if (!pace && !clock->unverified)
		nhm_counter_load(clock, 0);
}

static void nhm_set_tick(struct nhm_socket *socket, u64 ns)
{
	if (socket->tick_ns == ns)
		return;

	socket->tick_ns = ns;
	if (ns)
		hrtimer_start(&socket->timer, ns, HRTIMER_MODE_REL_PINNED_HARD);
	else
		hrtimer_try_to_cancel(&socket->timer);
}

/* Applies the changes made under the lock. Never called from NMI. */
void nhm_socket_commit(struct nhm_socket *socket)
{
	bool active = !list_empty(&socket->homeless) || READ_ONCE(socket->nr_snapshot);
	bool sampling = false;
	struct nhm_counter *c;

	if (socket->cpu != smp_processor_id())
		return;

	nhm_commit_clock(socket);
	nhm_for_each_counter(c, socket) {
		if (c->pace && c->idx != NHM_CLOCK && list_empty(&c->events))
			nhm_counter_drop(socket, c);
		active |= c->held;
		sampling |= !!c->pace;
	}

	if (sampling) {
		if (!__this_cpu_read(nhm_cpus.armed))
			nhm_route_arm(socket, __this_cpu_read(nhm_cpus.route));
		nhm_sample_resume(socket);
		nhm_set_tick(socket, NHM_SAMPLING_TICK_NS);
	} else {
		nhm_route_disarm(socket);
		nhm_set_tick(socket, active ? NHM_COUNTING_TICK_NS : 0);
	}
	socket->dirty = false;
}

/*
 * Releases the counters that no event uses. They are left running until the
 * next tick or close, so that enabling an event again costs only a read.
 */
void nhm_socket_sweep(struct nhm_socket *socket)
{
	bool clock_sampled = nhm_clock_is_sampled(socket);
	bool filler = clock_sampled && nhm_general_counters_idle(socket);
	struct nhm_counter *c;

	if (filler)
		nhm_socket_get_clock(socket);

	nhm_for_each_counter(c, socket) {
		if (!c->held || !list_empty(&c->events))
			continue;
		if (c->idx == NHM_CLOCK ? clock_sampled :
		    filler && nhm_alloc_matches(c, &nhm_filler_config, NULL))
			continue;
		nhm_counter_drop(socket, c);
	}
}

static void nhm_poll_all(struct nhm_socket *socket)
{
	struct nhm_counter *c;

	nhm_for_each_counter(c, socket) {
		c->verify_at = 0;
		if (c->held)
			nhm_counter_poll(socket, c, local_clock());
	}
}

/* Takes the interrupt and the timer off this CPU. The counters run on. */
void nhm_socket_stop(struct nhm_socket *socket)
{
	nhm_poll_all(socket);
	nhm_route_disarm(socket);
	nhm_set_tick(socket, 0);
}

/* Leaves the hardware as if the driver had never used it. */
void nhm_socket_vacate(struct nhm_socket *socket)
{
	struct nhm_counter *c;

	nhm_socket_stop(socket);
	nhm_for_each_counter(c, socket) {
		if (c->held)
			nhm_counter_drop(socket, c);
	}
}

static void nhm_socket_maintain(struct nhm_socket *socket, bool from_timer)
{
	struct nhm_news news;

	nhm_socket_lock(socket);
	if (socket->cpu != smp_processor_id()) {
		nhm_socket_unlock(socket);
		return;
	}

	nhm_poll_all(socket);
	nhm_event_rehome(socket);
	if (from_timer) {
		nhm_socket_sweep(socket);
		socket->tick_ns = 0;
	}
	nhm_socket_commit(socket);
	/* intel_uncore wipes the routing, and KVM can lose the DEBUGCTL bit. */
	if (__this_cpu_read(nhm_cpus.armed))
		nhm_route_arm(socket, socket->route);

	news = socket->news;
	socket->news = (struct nhm_news) {};
	nhm_socket_unlock(socket);

	nhm_report_news(socket->id, &news);
}

static enum hrtimer_restart nhm_socket_tick(struct hrtimer *timer)
{
	struct nhm_socket *socket = container_of(timer, struct nhm_socket, timer);

	/* The commit starts the timer again if it is still needed. */
	nhm_socket_maintain(socket, true);
	nhm_sample_from_timer(socket, NHM_BY_TICK);
	return HRTIMER_NORESTART;
}

/* Finishes what an NMI, or a callback deep inside perf, could not do itself. */
static void nhm_socket_kick(struct irq_work *work)
{
	nhm_socket_maintain(container_of(work, struct nhm_socket, kick), false);
}

struct nhm_call {
	struct nhm_socket *socket;
	nhm_socket_fn *fn;
	void *arg;
};

static void nhm_call_locked(void *info)
{
	struct nhm_call *call = info;

	nhm_socket_lock(call->socket);
	if (call->fn)
		call->fn(call->socket, call->arg);
	if (call->socket->dirty || !call->fn)
		nhm_socket_commit(call->socket);
	nhm_socket_unlock(call->socket);
}

/*
 * Runs @fn on the designated CPU under the lock, and commits; without @fn, only
 * commits. The CPU stays online because its hotplug callback needs the mutex.
 */
void nhm_socket_call(struct nhm_socket *socket, nhm_socket_fn *fn, void *arg)
{
	struct nhm_call call = { .socket = socket, .fn = fn, .arg = arg };

	lockdep_assert_held(&nhm_mutex);
	if (socket->cpu >= 0)
		smp_call_function_single(socket->cpu, nhm_call_locked, &call, true);
}

struct nhm_socket *nhm_socket_alloc(unsigned int cpu)
{
	struct nhm_socket *socket = kzalloc_node(sizeof(*socket), GFP_KERNEL, cpu_to_node(cpu));
	struct nhm_counter *c;

	if (!socket)
		return NULL;

	raw_spin_lock_init(&socket->lock);
	socket->id = topology_physical_package_id(cpu);
	socket->cpu = -1;
	socket->preferred_cpu = -1;
	socket->departing_cpu = -1;
	nhm_for_each_counter(c, socket) {
		c->idx = c - socket->counters;
		c->msr = nhm_counter_msr(c->idx);
		INIT_LIST_HEAD(&c->events);
	}
	INIT_LIST_HEAD(&socket->homeless);
	INIT_LIST_HEAD(&socket->in_transit);
	hrtimer_setup(&socket->timer, nhm_socket_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	socket->kick = IRQ_WORK_INIT_HARD(nhm_socket_kick);
	nhm_sample_init(socket);
	return socket;
}

void nhm_socket_free(struct nhm_socket *socket)
{
	if (!socket)
		return;

	irq_work_sync(&socket->kick);
	hrtimer_cancel(&socket->timer);
	nhm_sample_exit(socket);
	kfree(socket);
}
