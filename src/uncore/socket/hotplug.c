// SPDX-License-Identifier: GPL-2.0
/* Sockets coming and going, and the choice of each one's designated CPU. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "perf_core/move.h"
#include "uncore/sampling/route.h"
#include "hotplug.h"
#include "members.h"
#include "reach.h"

struct cpumask nhm_designated_cpus;

/* By logical package: a NUMA node can be several sockets, or part of one. */
static struct nhm_socket **nhm_sockets;
static unsigned int nhm_max_sockets;
static int nhm_online_state, nhm_dead_state;
static struct nhm_socket_pmu *nhm_moving_pmu;

/* Higher is better. The interrupt is known to reach only core 0. */
static int nhm_rank(const struct nhm_socket *socket, unsigned int cpu)
{
	bool reachable = !socket->nr_sampling || !per_cpu(nhm_cpus.unreachable, cpu);
	bool shared = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
	bool preferred = cpu == socket->preferred_cpu;
	bool core0 = !topology_core_id(cpu);

	return 8 * reachable + 4 * preferred + 2 * shared + core0;
}

static int nhm_best_cpu(const struct nhm_socket *socket)
{
	int cpu, best = -1;

	for_each_online_cpu(cpu) {
		struct nhm_cpu *c = per_cpu_ptr(&nhm_cpus, cpu);

		if (c->online && c->socket == socket &&
		    (best < 0 || nhm_rank(socket, cpu) > nhm_rank(socket, best)))
			best = cpu;
	}
	return best;
}

static void nhm_resign(struct nhm_socket *socket, void *arg)
{
	int next = *(int *)arg;

	if (next >= 0) {
		nhm_socket_stop(socket);
	} else {
		nhm_socket_vacate(socket);
		nhm_members_lose_socket(socket);
	}
	socket->cpu = next;
}

/* The counters keep running. With @cpu -1 the socket goes offline. */
static void nhm_set_designated(struct nhm_socket *socket, int cpu)
{
	int old = socket->cpu;

	if (old >= 0) {
		nhm_socket_call(socket, nhm_resign, &cpu);
		nhm_reach_release(socket);
		cpumask_clear_cpu(old, &nhm_designated_cpus);
	} else {
		socket->cpu = cpu;
	}
	if (cpu >= 0)
		cpumask_set_cpu(cpu, &nhm_designated_cpus);
}

/* Hands the socket to the best CPU that the interrupt reaches, if it samples. */
static void nhm_elect(struct nhm_socket *socket)
{
	int tries, cpu = nhm_best_cpu(socket);

	/* Each failure lowers the rank of one CPU. */
	for (tries = 0; tries <= nr_cpu_ids; tries++) {
		nhm_set_designated(socket, cpu);
		if (!socket->nr_sampling || !nhm_reach_prepare(socket))
			break;

		cpu = nhm_best_cpu(socket);
		if (cpu == socket->cpu) {
			pr_warn("socket %d: the interrupt reaches no online CPU; samples come from a timer\n",
				socket->id);
			break;
		}
	}
	nhm_socket_call(socket, NULL, NULL);
}

/* Root has written to designated_cpu. */
int nhm_designate(unsigned int cpu)
{
	struct nhm_socket *socket;

	lockdep_assert_held(&nhm_mutex);
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu) || !per_cpu(nhm_cpus.online, cpu))
		return -EINVAL;

	socket = per_cpu(nhm_cpus.socket, cpu);
	if (socket->cpu != cpu) {
		if (socket->nr_events)
			return -EBUSY;
		nhm_set_designated(socket, cpu);
	}
	socket->preferred_cpu = cpu;
	return 0;
}

static void nhm_hold_samples(struct nhm_socket *socket, void *arg)
{
	socket->bank.departing_cpu = *(int *)arg;
	socket->bank.dirty = true;
}

static void nhm_release_samples(struct nhm_socket *socket)
{
	int none = -1;

	nhm_socket_call(socket, nhm_hold_samples, &none);
}

static struct nhm_socket *nhm_socket_of(unsigned int cpu)
{
	unsigned int package = topology_logical_package_id(cpu);

	if (WARN_ON_ONCE(package >= nhm_max_sockets))
		return NULL;
	if (!nhm_sockets[package])
		nhm_sockets[package] = nhm_socket_alloc(cpu);
	return nhm_sockets[package];
}

static int nhm_cpu_online(unsigned int cpu)
{
	struct nhm_cpu *c = per_cpu_ptr(&nhm_cpus, cpu);
	struct nhm_socket *socket = nhm_socket_of(cpu);
	int stand_in = -1;

	if (!socket)
		return -ENOMEM;

	/* Left set by a crashed kernel, it would bring the sibling's PMIs here. */
	local_irq_disable();
	nhm_route_accept_pmi(false);
	local_irq_enable();

	mutex_lock(&nhm_mutex);
	c->socket = socket;
	per_cpu(nhm_cpu_sampling, cpu) = &socket->sampling;
	c->online = true;
	if (socket->bank.departing_cpu == cpu) {
		/* The CPU did not go offline after all, and the ring buffers are its own. */
		stand_in = socket->cpu;
		nhm_set_designated(socket, cpu);
		if (socket->nr_sampling)
			nhm_reach_prepare(socket);
	} else if (socket->cpu < 0 ||
		   (!socket->nr_events && nhm_rank(socket, cpu) > nhm_rank(socket, socket->cpu))) {
		nhm_set_designated(socket, cpu);
	}
	mutex_unlock(&nhm_mutex);

	/* Events that cannot come back count on, safely, as long as samples are held. */
	if (stand_in >= 0 && !nhm_move_events(nhm_moving_pmu, stand_in, cpu)) {
		mutex_lock(&nhm_mutex);
		nhm_release_samples(socket);
		mutex_unlock(&nhm_mutex);
	}
	return 0;
}

static int nhm_cpu_offline(unsigned int cpu)
{
	struct nhm_cpu *c = per_cpu_ptr(&nhm_cpus, cpu);
	struct nhm_socket *socket = c->socket;
	int departing = cpu;
	unsigned int target;
	int err = 0;

	mutex_lock(&nhm_mutex);
	c->online = false;
	if (socket->cpu == cpu) {
		if (nhm_best_cpu(socket) >= 0)
			nhm_socket_call(socket, nhm_hold_samples, &departing);
		else if (socket->nr_events)
			pr_notice("socket %d is going offline; its open events stop counting\n",
				  socket->id);
		nhm_elect(socket);
	}

	/*
	 * Left behind, the events of a whole socket would end with both their
	 * clocks stopped, and a partial count would look complete. On any other
	 * CPU they go on collecting time not running.
	 */
	target = socket->cpu >= 0 ? socket->cpu : cpumask_first(&nhm_designated_cpus);
	mutex_unlock(&nhm_mutex);

	if (target < nr_cpu_ids)
		err = nhm_move_events(nhm_moving_pmu, cpu, target);
	/* The CPU stays, and the core undoes only the steps before this one. */
	if (err)
		nhm_cpu_online(cpu);
	return err;
}

static int nhm_cpu_dead(unsigned int cpu)
{
	struct nhm_socket *socket = per_cpu(nhm_cpus.socket, cpu);

	mutex_lock(&nhm_mutex);
	if (socket && socket->bank.departing_cpu == cpu)
		nhm_release_samples(socket);
	mutex_unlock(&nhm_mutex);
	return 0;
}

static void nhm_free_sockets(void)
{
	unsigned int i;

	for (i = 0; i < nhm_max_sockets; i++)
		nhm_socket_free(nhm_sockets[i]);
	kfree(nhm_sockets);
}

int nhm_hotplug_init(struct nhm_socket_pmu *moving)
{
	int err;

	nhm_moving_pmu = moving;
	nhm_max_sockets = topology_max_packages();
	nhm_sockets = kcalloc(nhm_max_sockets, sizeof(*nhm_sockets), GFP_KERNEL);
	if (!nhm_sockets)
		return -ENOMEM;

	err = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "perf/x86/nhm_uncore:dead",
					NULL, nhm_cpu_dead);
	if (err < 0)
		goto free;
	nhm_dead_state = err;

	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/x86/nhm_uncore:online",
				nhm_cpu_online, nhm_cpu_offline);
	if (err < 0)
		goto remove_dead;
	nhm_online_state = err;
	return 0;

remove_dead:
	cpuhp_remove_state_nocalls(nhm_dead_state);
free:
	nhm_free_sockets();
	return err;
}

/* Every event is closed by now, and the last close has idled the hardware. */
void nhm_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(nhm_online_state);
	cpuhp_remove_state_nocalls(nhm_dead_state);
	nhm_free_sockets();
}
