// SPDX-License-Identifier: GPL-2.0
/*
 * Booted with maxcpus=1, and given its other CPUs while metrics are open.
 *
 * machines: maxcpus
 */
#include "metrics.h"

TEST(cpus_and_sockets_that_come_later_count)
{
	int task, first, second;

	for (int cpu = 1; cpu < 4; cpu++)
		cpu_set_online(cpu, false);
	module_unload("nhm_uncore");
	module_load("nhm_uncore");
	CHECK_STR(file_read(DERIVED_SOCKET "/cpumask"), "0");
	task = open_family(WASTED);
	first = event_open("derived_socket/mem_bytes/", 0);

	for (int cpu = 3; cpu > 0; cpu--)
		cpu_set_online(cpu, true);
	CHECK_STR(file_read(DERIVED_SOCKET "/cpumask"), "0,3");
	second = event_open("derived_socket/mem_bytes/", 2);
	sleep_ms(100);

	for (int cpu = 0; cpu < 4; cpu++)
		child_uops(cpu, 10, 3);
	dram(0, 1, 0);
	dram(1, 20, 0);
	CHECK_EQ(event_read(task), 28);
	CHECK_WHOLE(first, 64);
	CHECK_WHOLE(second, 64 * 20);
}
