// SPDX-License-Identifier: GPL-2.0
/*
 * derived and derived_socket: weighted sums of other PMUs' events, offered as
 * plain counting events.
 *
 *	cpu_pmu.c, socket_pmu.c	the two PMUs
 *	sum.c			the accumulator behind both
 *	deficit.c		a sum that falls below its count
 *	smt.c, busy.c		a core's slots, when it has two threads
 *	active.c		ending steps between reads
 *	named.c, group.c	opening an event in either spelling
 *	pool_read.c, group_read.c	reading its operands
 *	remote.c		reading those that another CPU has to read
 *	pool.c, operand.c	hidden counters, for named metrics
 *	catalog.c, define.c	names and their sysfs files
 *	formula.c, draft.c	the text form of a metric
 *	modes.c			tells the log whom an operand keeps out on POWER7
 *	builtin*.c, cpu_x86.c	built-in metrics; only these and modes.c know the CPU
 *	socket_hotplug.c	moving a socket's events with their operands
 *	topology.c		sockets, dies and SMT
 *
 * This file sets them up and passes hotplug on to them.
 */
#include <linux/cpuhotplug.h>
#include <linux/device.h>

#include "builtin.h"
#include "busy.h"
#include "derived.h"
#include "draft.h"
#include "named.h"
#include "pool.h"
#include "socket_hotplug.h"
#include "sum.h"
#include "topology.h"

static int online_state, dead_state;

static int cpu_starting(unsigned int cpu)
{
	derived_active_cpu_starting();
	return 0;
}

static int cpu_came_online(unsigned int cpu)
{
	derived_topology_add(cpu);
	derived_active_cpu_online(cpu);
	derived_pool_cpu_online(cpu);
	derived_socket_follow(cpu);	/* in case an offline was rolled back */
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	int err;

	derived_topology_remove(cpu);
	err = derived_socket_evacuate(cpu);
	/* The CPU stays, and the core undoes only the steps before this one. */
	if (err)
		cpu_came_online(cpu);
	return err;
}

static int cpu_died(unsigned int cpu)
{
	derived_socket_follow(cpu);
	derived_pool_cpu_dead();
	derived_active_cpu_dead(cpu);
	derived_smt_cpu_dead(cpu);
	return 0;
}

static int watch_cpus(void)
{
	dead_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "perf/derived:dead",
					       cpu_starting, cpu_died);
	if (dead_state < 0)
		return dead_state;

	online_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/derived:online",
					 cpu_came_online, cpu_going_offline);
	if (online_state < 0) {
		cpuhp_remove_state_nocalls(dead_state);
		return online_state;
	}
	return 0;
}

static void unwatch_cpus(void)
{
	cpuhp_remove_state_nocalls(online_state);
	cpuhp_remove_state_nocalls(dead_state);
}

/*
 * `define` comes last and goes first. It needs both PMUs and the built-in
 * names, and takes locks that perf_pmu_unregister() holds while it waits for
 * the PMU's own files.
 */
static int add_names(int uncore_type)
{
	struct device *cpu = derived_cpu_pmu.pmu.dev;
	int err;

	err = derived_add_builtins(uncore_type);
	if (err)
		return err;
	err = device_add_group(cpu, &derived_define_group);
	if (err)
		return err;
	err = device_add_group(derived_socket_pmu.pmu.dev, &derived_define_group);
	if (err) {
		device_remove_group(cpu, &derived_define_group);
		derived_draft_exit();
	}
	return err;
}

static int register_pmus(int uncore_type)
{
	int err = derived_catalog_register(&derived_cpu_pmu, "derived");

	if (err)
		return err;
	err = derived_catalog_register(&derived_socket_pmu, "derived_socket");
	if (err)
		goto unregister_cpu;
	err = add_names(uncore_type);
	if (!err)
		return 0;

	derived_catalog_unregister(&derived_socket_pmu);
unregister_cpu:
	derived_catalog_unregister(&derived_cpu_pmu);
	return err;
}

int derived_init(int uncore_type)
{
	int err = derived_named_setup();

	if (err)
		return err;
	derived_pool_init();
	derived_active_init(&derived_sum_active_ops);
	nhm_socket_pmu_init(derived_socket_pmu.events);
	err = watch_cpus();
	if (err)
		goto stop_work;
	err = register_pmus(uncore_type);
	if (!err)
		return 0;

	unwatch_cpus();
stop_work:
	derived_named_teardown();
	derived_active_exit();
	derived_pool_exit();
	return err;
}

void derived_exit(void)
{
	device_remove_group(derived_socket_pmu.pmu.dev, &derived_define_group);
	device_remove_group(derived_cpu_pmu.pmu.dev, &derived_define_group);
	derived_draft_exit();
	derived_catalog_unregister(&derived_socket_pmu);
	derived_catalog_unregister(&derived_cpu_pmu);
	unwatch_cpus();
	derived_named_teardown();
	derived_active_exit();
	derived_busy_exit();
	derived_pool_exit();
}
