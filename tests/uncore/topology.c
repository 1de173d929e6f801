// SPDX-License-Identifier: GPL-2.0
/*
 * One designated CPU for each package, however the CPUs and nodes are laid out.
 *
 * machines: nehalem smt one-node swapped numa-off numa-fake maxcpus isolated
 */
#include "uncore.h"

static void check_cpumask(int packages)
{
	cpu_set_t mask = cpu_list(file_read(UNCORE_DIR "/cpumask"));
	cpu_set_t derived = cpu_list(file_read(PMU_DIR "/derived_socket/cpumask"));

	CHECK_EQ(CPU_COUNT(&mask), packages);
	CHECK_EQ(CPU_COUNT(&derived), packages);
	CHECK_STR(file_read(PMU_DIR "/nhm_snapshot/cpumask"),
		  file_read("/sys/devices/system/cpu/online"));
	CHECK_STR(file_read(UNCORE_DIR "/designated_cpu"), file_read(UNCORE_DIR "/cpumask"));
}

TEST(one_cpu_and_the_same_totals)
{
	cpu_set_t isolated = cpu_list(file_read("/sys/devices/system/cpu/isolated"));
	int fds[2], metrics[2];

	if (!cpu_is_online(1)) {
		check_cpumask(1);
		/* Backwards, so that core 0 comes last and has to take over. */
		for (int cpu = nr_cpus() - 1; cpu > 0; cpu--)
			cpu_set_online(cpu, true);
	}
	check_cpumask(2);

	for (int socket = 0; socket < 2; socket++) {
		int first = socket_cpu(socket, 0);

		CHECK(!CPU_ISSET(designated(socket), &isolated));
		if (!CPU_ISSET(first, &isolated))
			CHECK_EQ(designated(socket), first);
		fds[socket] = event_open_socket(MISSES, socket);
		metrics[socket] = event_open_socket("derived_socket/l3_misses/", socket);
	}

	make_misses(0, 1000);
	make_misses(1, 234);
	CHECK_EQ(read_unscaled(fds[0]), 1000);
	CHECK_EQ(read_unscaled(fds[1]), 234);
	CHECK_EQ(read_unscaled(metrics[0]), 1000);
	CHECK_EQ(read_unscaled(metrics[1]), 234);
}
