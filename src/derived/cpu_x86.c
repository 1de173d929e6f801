// SPDX-License-Identifier: GPL-2.0
/* What an x86 CPU has for the derived PMUs. */
#include <linux/perf_event.h>
#include <asm/cpufeature.h>
#include <asm/processor.h>

#include "perf_core/compat_x86.h"
#include "arch.h"
#include "builtin.h"

const struct derived_tables *derived_arch_tables(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	const struct derived_models *set;

	for (set = derived_x86_models; set->tables.aliases; set++) {
		bool listed = cpu->x86 == set->family &&
			      set->models[cpu->x86_model / 64] & BIT_ULL(cpu->x86_model % 64);

		if (cpu->x86_vendor == set->vendor && (listed || !set->family))
			return &set->tables;
	}
	return NULL;
}

/*
 * The any-thread bit came with version 3 of the architectural PMU, and KVM offers 2.
 * Under a hypervisor that offered it, the core's other thread could be another guest's.
 */
bool derived_arch_counts_cores(void)
{
	union cpuid10_eax pmu = { .full = cpuid_eax(0xa) };

	return pmu.split.version_id >= 3 && !boot_cpu_has(X86_FEATURE_HYPERVISOR);
}
