// SPDX-License-Identifier: GPL-2.0
/*
 * A socket with enough CPUs that its metrics must seek out their operands.
 *
 * machines: smt
 * modules: intel_uncore nhm_uncore
 */
#include "metrics.h"

TEST(metrics_follow_their_operands_to_any_cpu)
{
	int ours, mixed, paused;

	define_socket("mixed 1 x 1:%d:0x72c 100:%d:0x72f", pmu_type("nhm_uncore"),
		      pmu_type("uncore"));
	file_write(PMU_DIR "/nhm_uncore/designated_cpu", "%d", socket_cpu(1, 3));
	ours = event_open_socket("derived_socket/mem_bytes/", 1);
	mixed = event_open_socket("derived_socket/mixed/", 1);
	paused = event_open_socket("derived_socket/mem_bytes/", 1);
	event_disable(paused);

	for (int round = 1; round <= 8; round++) {
		int cpu = pmu_cpu(round % 3 ? "nhm_uncore" : "uncore", 1);

		context("round %d, CPU %d", round, cpu);
		dram(1, 1, 1);
		cpu_set_online(cpu, false);
		dram(1, 2, 1);
		CHECK_WHOLE(ours, 64 * 5 * round);
		CHECK_WHOLE(mixed, 203 * round);
		CHECK_EQ(event_read_times(paused).value, 0);
		cpu_set_online(cpu, true);
	}
}
