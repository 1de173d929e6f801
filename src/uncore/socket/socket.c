// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a socket's hardware in step with its events: which counters stay
 * claimed, whether the interrupt is armed, and the timer that folds wraps and
 * repairs what other tools, firmware or errata have broken.
 */
#include <linux/slab.h>
#include <linux/topology.h>

#include "uncore/events/event.h"
#include "uncore/hw/claim.h"
#include "uncore/hw/counter.h"
#include "uncore/hw/poll.h"
#include "uncore/sampling/route.h"
#include "socket.h"

/* The fastest event takes twenty minutes to wrap; a lost PMI should not wait. */
#define NHM_COUNTING_TICK_NS	NSEC_PER_SEC
#define NHM_SAMPLING_TICK_NS	(10 * NSEC_PER_MSEC)

DEFINE_PER_CPU(struct nhm_cpu, nhm_cpus);
DEFINE_MUTEX(nhm_mutex);

static bool nhm_clock_is_sampled(struct nhm_socket *socket)
{
	struct nhm_event *e;

	if (READ_ONCE(socket->sampling.nr_snapshot[NHM_ON_CLOCK]))
		return true;
	if (!READ_ONCE(socket->nr_clock))
		return false;

	list_for_each_entry(e, &socket->bank.counters[NHM_CLOCK].events, counter_node) {
		if (e->pace)
			return true;
	}
	return false;
}

static void nhm_commit_clock(struct nhm_socket *socket)
{
	struct nhm_counter *clock = &socket->bank.counters[NHM_CLOCK];
	struct nhm_pace *pace = NULL;

	if (nhm_clock_is_sampled(socket)) {
		pace = &socket->sampling.pace[NHM_ON_CLOCK];
		nhm_claim_clock(&socket->bank);
	} else if (clock->pace) {
		nhm_counter_poll_anew(&socket->bank, clock, local_clock());
	}

	if (!clock->held || clock->pace == pace)
		return;

	clock->pace = pace;
	clock->waiting = pace;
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
	bool active = !list_empty(&socket->bank.unassigned) || socket->sampling.event_wanted ||
		      READ_ONCE(socket->sampling.nr_snapshot[NHM_ON_CLOCK]);
	bool sampling = false;
	struct nhm_counter *c;

	lockdep_assert_held(&socket->bank.lock);
	if (socket->cpu != smp_processor_id())
		return;

	if (socket->sampling.event_wanted)
		nhm_reserve_counter(&socket->bank, &socket->sampling.event,
				    &socket->sampling.pace[NHM_ON_EVENT], false);
	nhm_commit_clock(socket);
	nhm_for_each_counter(c, &socket->bank) {
		if (c->pace && c->idx != NHM_CLOCK && !nhm_counter_is_used(c))
			nhm_counter_drop(&socket->bank, c);
		active |= c->held;
		sampling |= !!c->pace;
	}

	if (sampling) {
		if (!__this_cpu_read(nhm_receivers.armed))
			nhm_route_arm(&socket->bank, __this_cpu_read(nhm_cpus.route));
		nhm_sample_resume(&socket->sampling);
		nhm_set_tick(socket, NHM_SAMPLING_TICK_NS);
	} else {
		nhm_route_disarm(&socket->bank);
		nhm_set_tick(socket, active ? NHM_COUNTING_TICK_NS : 0);
	}
	socket->bank.dirty = false;
}

void nhm_socket_sweep(struct nhm_socket *socket)
{
	nhm_release_unused(&socket->bank, nhm_clock_is_sampled(socket));
}

/* Takes the interrupt and the timer off this CPU. The counters run on. */
void nhm_socket_stop(struct nhm_socket *socket)
{
	nhm_poll_all(&socket->bank);
	nhm_route_disarm(&socket->bank);
	nhm_set_tick(socket, 0);
}

/* Leaves the hardware as if the driver had never used it. */
void nhm_socket_vacate(struct nhm_socket *socket)
{
	struct nhm_counter *c;

	nhm_socket_stop(socket);
	nhm_for_each_counter(c, &socket->bank) {
		if (c->held)
			nhm_counter_drop(&socket->bank, c);
	}
}

static void nhm_socket_maintain(struct nhm_socket *socket, bool from_timer)
{
	struct nhm_log log;

	nhm_bank_lock(&socket->bank);
	if (socket->cpu != smp_processor_id()) {
		nhm_bank_unlock(&socket->bank);
		return;
	}

	nhm_poll_all(&socket->bank);
	nhm_events_reassign(&socket->bank);
	if (from_timer) {
		nhm_socket_sweep(socket);
		socket->tick_ns = 0;
	}
	nhm_socket_commit(socket);
	/* intel_uncore wipes the routing, and KVM can lose the DEBUGCTL bit. */
	if (__this_cpu_read(nhm_receivers.armed))
		nhm_route_arm(&socket->bank, socket->bank.route);

	log = socket->bank.pending_log;
	socket->bank.pending_log = (struct nhm_log) {};
	nhm_bank_unlock(&socket->bank);

	nhm_log_write(socket->id, &log);
}

static enum hrtimer_restart nhm_socket_tick(struct hrtimer *timer)
{
	struct nhm_socket *socket = container_of(timer, struct nhm_socket, timer);

	/* The commit starts the timer again if it is still needed. */
	nhm_socket_maintain(socket, true);
	nhm_sample_from_timer(&socket->sampling, NHM_BY_TICK);
	return HRTIMER_NORESTART;
}

/* Finishes what an NMI, or a callback deep inside perf, could not do itself. */
static void nhm_socket_kick(struct irq_work *work)
{
	nhm_socket_maintain(container_of(work, struct nhm_socket, bank.kick), false);
}

struct nhm_call {
	struct nhm_socket *socket;
	nhm_socket_fn *fn;
	void *arg;
};

static void nhm_call_locked(void *info)
{
	struct nhm_call *call = info;

	nhm_bank_lock(&call->socket->bank);
	if (call->fn)
		call->fn(call->socket, call->arg);
	if (call->socket->bank.dirty || !call->fn)
		nhm_socket_commit(call->socket);
	nhm_bank_unlock(&call->socket->bank);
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

	if (!socket)
		return NULL;

	nhm_bank_init(&socket->bank);
	socket->bank.counter_lost = nhm_events_lose_counter;
	socket->bank.kick = IRQ_WORK_INIT_HARD(nhm_socket_kick);
	nhm_sample_init(&socket->sampling, &socket->bank);
	socket->id = topology_physical_package_id(cpu);
	socket->cpu = -1;
	socket->preferred_cpu = -1;
	INIT_LIST_HEAD(&socket->members);
	hrtimer_setup(&socket->timer, nhm_socket_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	return socket;
}

void nhm_socket_free(struct nhm_socket *socket)
{
	if (!socket)
		return;

	irq_work_sync(&socket->bank.kick);
	hrtimer_cancel(&socket->timer);
	nhm_sample_exit(&socket->sampling);
	kfree(socket);
}
