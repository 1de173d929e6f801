/* SPDX-License-Identifier: GPL-2.0 */
/* Every sampling test runs with an unknown NMI fatal, and can audit the known ones. */
#ifndef TESTS_SAMPLING_H
#define TESTS_SAMPLING_H

#include "../uncore/uncore.h"

#define MAX_CPUS	16

static void __attribute__((constructor)) panic_on_unknown_nmis(void)
{
	sysctl_set("kernel/unknown_nmi_panic", 1);
}

/* NMIs that each CPU has taken, less those from its own core PMU (the watchdog). */
struct nmi_counts {
	u64 of[MAX_CPUS];
};

static inline struct nmi_counts nmi_counts(void)
{
	struct nmi_counts counts = {};

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		u64 core;

		do {
			core = emu_cpu_get(cpu, EMU_CORE_PMIS);
			emu_settle();
			counts.of[cpu] = cpu_nmi_count(cpu) - core;
		} while (core != emu_cpu_get(cpu, EMU_CORE_PMIS));
	}
	return counts;
}

static inline void check_only_interrupted(int owner, struct nmi_counts before)
{
	struct nmi_counts after = nmi_counts();

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		if (cpu != owner)
			CHECK_EQ(after.of[cpu], before.of[cpu]);
	}
	CHECK(after.of[owner] > before.of[owner]);
}

/* A child that stays busy on @cpu until the case ends. */
static inline pid_t keep_busy(int cpu)
{
	pid_t child = MUST(fork());

	if (!child) {
		cpu_pin(cpu);
		for (;;)
			spin_us(1000);
	}
	return child;
}

#endif
