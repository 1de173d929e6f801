// SPDX-License-Identifier: GPL-2.0
/*
 * Removing a PMU. perf_pmu_unregister() frees the PMU's per-CPU contexts, and
 * overlooks two things that can outlast its last event there:
 *
 *  - a software event that shared a group with one of ours. It stays in our
 *    context and calls our PMU, but holds no reference on the module;
 *  - the multiplexing timer, until it next expires.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched.h>

#include "compat.h"
#include "unregister.h"

/* Nothing tells us when such an event is closed, and it is too late to refuse. */
static void nhm_vacate_context(struct pmu *pmu, unsigned int cpu)
{
	if (perf_pmu_context_in_use(pmu, cpu))
		pr_notice("unloading is waiting for a software event on CPU %u to be closed; it was in a group with an event of %s\n",
			  cpu, pmu->name);
	while (perf_pmu_context_in_use(pmu, cpu))
		schedule_timeout_idle(HZ / 10);
	hrtimer_cancel(perf_pmu_mux_timer(pmu, cpu));
}

void nhm_pmu_unregister(struct pmu *pmu)
{
	unsigned int cpu;

	/* A software PMU takes no other's events, and is never multiplexed. */
	if (pmu->task_ctx_nr == perf_invalid_context) {
		for_each_possible_cpu(cpu)
			nhm_vacate_context(pmu, cpu);
	}
	perf_pmu_unregister(pmu);
}
