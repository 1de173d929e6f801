// SPDX-License-Identifier: GPL-2.0
/*
 * A socket's metric reads its operands with interrupts off, so it has to be on
 * their CPU, wherever their PMU moves them.
 *
 * When that CPU goes offline, our callback may run before the PMU has chosen a
 * new one. So the events move twice: first to any CPU of the socket, and once
 * the old one is dead, on to the operands. In between they hold their step
 * open, and the operands' running counts bridge the move.
 *
 * When a socket's last CPU goes, its events are parked on another socket, where
 * they stay enabled and do not run. Left to the core, their time would stop
 * with their count, and a part of the run would pass for the whole.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/topology.h>

#include "perf_core/move.h"
#include "catalog.h"
#include "pool_read.h"
#include "socket_hotplug.h"
#include "sum.h"
#include "topology.h"

static int settle_locked(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;
	int cpu = derived_read_home(sum->inputs);

	if (cpu == -EXDEV)
		return derived_refuse(cpu, "the operands' PMUs use different CPUs of the socket");
	if (cpu == nr_cpu_ids)
		cpu = derived_socket_cpu(sum->inputs->demand.location);
	if (cpu < 0 || cpu >= nr_cpu_ids)
		return derived_refuse(-ENODEV, "the operands' CPU went offline");

	event->cpu = cpu;
	nhm_socket_pmu_opened(derived_socket_pmu.events, &sum->residence.open, event);
	return 0;
}

/* Gives a new event its CPU. */
int derived_socket_settle(struct perf_event *event)
{
	int err;

	cpus_read_lock();
	err = settle_locked(event);
	cpus_read_unlock();
	return err;
}

void derived_socket_leave(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	nhm_socket_pmu_closed(derived_socket_pmu.events, &sum->residence.open);
}

/*
 * Returns the CPU that is needed by the oldest event on @cpu that needs a particular one.
 * If none does, returns @cpu, or -1 if @cpu has no events.
 */
static int wanted_home(unsigned int cpu)
{
	struct nhm_socket_pmu *events = derived_socket_pmu.events;
	struct derived_sum *sum;
	int wanted = -1;

	mutex_lock(&events->lock);
	list_for_each_entry(sum, &events->events, residence.open.node) {
		int home;

		if (sum->residence.open.event->cpu != cpu)
			continue;
		wanted = cpu;
		if (sum->inputs->demand.location != derived_socket_of(cpu))
			continue;
		home = derived_read_home(sum->inputs);
		if (home >= 0 && home < nr_cpu_ids) {
			wanted = home;
			break;
		}
	}
	mutex_unlock(&events->lock);
	return wanted;
}

/* The second move takes all of a CPU's events, so prefer one that has none. */
static int find_refuge(unsigned int leaving)
{
	int cpu, refuge = cpumask_any_but(cpu_online_mask, leaving);

	for_each_cpu(cpu, topology_core_cpumask(leaving)) {
		if (cpu == leaving)
			continue;
		refuge = cpu;
		if (wanted_home(cpu) < 0)
			break;
	}
	return refuge;
}

/* The first move. Runs on @cpu, as it goes offline. */
int derived_socket_evacuate(unsigned int cpu)
{
	int refuge = find_refuge(cpu);

	if (refuge >= nr_cpu_ids)
		return 0;
	return nhm_move_events(derived_socket_pmu.events, cpu, refuge);
}

/* The second move, for the socket of a CPU that has just come or gone. */
void derived_socket_follow(unsigned int changed)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		int home;

		if (derived_socket_of(cpu) != derived_socket_of(changed))
			continue;
		home = wanted_home(cpu);
		/* Events that cannot follow show as not running. */
		if (home >= 0 && home != cpu && cpu_online(home))
			nhm_move_events(derived_socket_pmu.events, cpu, home);
	}
}
