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
#include <linux/delay.h>
#include <linux/topology.h>

#include "socket_hotplug.h"
#include "sum.h"
#include "topology.h"

#define INSTALL_TIMEOUT	HZ

/* Taken inside the hotplug lock. Nothing else is taken under it. */
static DEFINE_MUTEX(residents_lock);
static LIST_HEAD(residents);

static struct task_struct *migrator;

static int settle_locked(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;
	int cpu = derived_named_home(sum->family);

	if (cpu == -EXDEV)
		return derived_refuse(cpu, "the operands' PMUs use different CPUs of the socket");
	if (cpu == nr_cpu_ids)
		cpu = derived_socket_cpu(sum->family->place);
	if (cpu < 0 || cpu >= nr_cpu_ids)
		return derived_refuse(-ENODEV, "the operands' CPU went offline");

	event->cpu = cpu;
	sum->residence.cpu = cpu;
	sum->residence.event = event;
	mutex_lock(&residents_lock);
	list_add_tail(&sum->residence.node, &residents);
	mutex_unlock(&residents_lock);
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

	mutex_lock(&residents_lock);
	list_del(&sum->residence.node);
	mutex_unlock(&residents_lock);
}

struct census {
	bool occupied;
	unsigned int installed;
	bool arriving;	/* an event is between event_init() and its context */
	int home;	/* where the oldest event that cares wants to be */
};

static struct census take_census(unsigned int cpu)
{
	struct census census = { .home = -1 };
	struct derived_sum *sum;

	mutex_lock(&residents_lock);
	list_for_each_entry(sum, &residents, residence.node) {
		struct perf_event *event = sum->residence.event;

		if (event->cpu != cpu)
			continue;
		census.occupied = true;
		if (!(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
			census.arriving = true;
		else
			census.installed++;
		if (sum->family->place == derived_socket_of(cpu) &&
		    (census.home < 0 || census.home == nr_cpu_ids))
			census.home = derived_named_home(sum->family);
	}
	mutex_unlock(&residents_lock);
	return census;
}

/* An event that arrived after the migration would end with the CPU. */
static bool wait_for_residents(unsigned int cpu)
{
	unsigned long deadline = jiffies + INSTALL_TIMEOUT;
	struct census census = take_census(cpu);

	while (census.arriving && time_before(jiffies, deadline)) {
		usleep_range(500, 1000);
		census = take_census(cpu);
	}
	return census.occupied;
}

/* For del(): is a migration removing the event, rather than its owner? */
bool derived_socket_is_migrating(void)
{
	return in_task() && current == READ_ONCE(migrator);
}

/*
 * Runs on the source CPU, so that the core calls del() in this task. Many kernels
 * from 6.2 on move only one pinned and one flexible group in each call.
 */
static long migrate_to(void *cpu)
{
	unsigned int from = raw_smp_processor_id();

	WRITE_ONCE(migrator, current);
	while (take_census(from).installed)
		perf_pmu_migrate_context(&derived_socket_pmu.pmu, from, *(int *)cpu);
	WRITE_ONCE(migrator, NULL);
	return 0;
}

/* The second move takes all of a CPU's events, so prefer one that has none. */
static int find_refuge(unsigned int leaving)
{
	int cpu, refuge = cpumask_any_but(cpu_online_mask, leaving);

	for_each_cpu(cpu, topology_core_cpumask(leaving)) {
		if (cpu == leaving)
			continue;
		refuge = cpu;
		if (!take_census(cpu).occupied)
			break;
	}
	return refuge;
}

/* The first move. Runs on @cpu, as it goes offline. */
void derived_socket_evacuate(unsigned int cpu)
{
	int refuge;

	if (!wait_for_residents(cpu))
		return;
	refuge = find_refuge(cpu);
	if (refuge < nr_cpu_ids)
		migrate_to(&refuge);
}

/* The second move, for the socket of a CPU that has just come or gone. */
void derived_socket_follow(unsigned int changed)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		int home;

		if (derived_socket_of(cpu) != derived_socket_of(changed))
			continue;
		home = take_census(cpu).home;
		if (home < 0 || home == nr_cpu_ids || home == cpu || !cpu_online(home))
			continue;
		if (wait_for_residents(cpu))
			work_on_cpu(cpu, migrate_to, &home);
	}
}
