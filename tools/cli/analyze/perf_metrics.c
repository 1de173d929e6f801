// SPDX-License-Identifier: GPL-2.0
/* What the metrics in a log of perf mean, which such a log does not say. */
#include "cli/analyze/perf.h"

#define SLOTS	"slots TOPDOWN.SLOTS"

#define SHARE(name, other, events)	{ name, other, "%", events, 100 }
#define LEVEL_1(name, other)		{ "tma_" name, other, "%", SLOTS, 100, .is_level_1 = true }
#define PART(name, other, whole)	{ "tma_" name, other, "%", SLOTS, 100, .parent = "tma_" whole }

/* The second name is that of another version of perf. */
static const struct perf_metric metrics[] = {
	{ "insn per cycle", "insn_per_cycle", NULL, PERF_CYCLES, 1, ROLE_IPC },
	{ "GHz", "cycles_frequency", NULL, "task-clock cpu-clock", 1e-6 },
	{ "CPUs utilized", "CPUs_utilized", .factor = 1e-3, .is_per_second = true },
	{ "stalled cycles per insn", "stalled_cycles_per_instruction", NULL, "instructions", 1 },
	{ "cs_per_second", "migrations_per_second", .is_redundant = true },
	{ "page_faults_per_second", "branch_frequency", .is_redundant = true },
	SHARE("frontend cycles idle", NULL, PERF_CYCLES),
	SHARE("backend cycles idle", NULL, PERF_CYCLES),
	SHARE("of all branches", "branch_miss_rate", "branches branch-instructions"),
	SHARE("of all cache refs", NULL, "cache-references"),
	SHARE("of all L1-dcache accesses", "l1d_miss_rate", "L1-dcache-loads"),
	SHARE("of all L1-icache accesses", "l1i_miss_rate", "L1-icache-loads"),
	SHARE("of all LL-cache accesses", "llc_miss_rate", "LLC-loads"),
	SHARE("of all dTLB cache accesses", "dtlb_miss_rate", "dTLB-loads"),
	SHARE("of all iTLB cache accesses", "itlb_miss_rate", "iTLB-loads"),

	LEVEL_1("retiring", "Retiring"),
	LEVEL_1("bad_speculation", "Bad Speculation"),
	LEVEL_1("frontend_bound", "Frontend Bound"),
	LEVEL_1("backend_bound", "Backend Bound"),
	PART("heavy_operations", "Heavy Operations", "retiring"),
	PART("light_operations", "Light Operations", "retiring"),
	PART("branch_mispredicts", "Branch Mispredict", "bad_speculation"),
	PART("machine_clears", "Machine Clears", "bad_speculation"),
	PART("fetch_latency", "Fetch Latency", "frontend_bound"),
	PART("fetch_bandwidth", "Fetch Bandwidth", "frontend_bound"),
	PART("ifetch_latency", NULL, "frontend_bound"),
	PART("ifetch_bandwidth", NULL, "frontend_bound"),
	PART("memory_bound", "Memory Bound", "backend_bound"),
	PART("core_bound", "Core Bound", "backend_bound"),
	PART("resource_bound", NULL, "backend_bound"),
	PART("l1_bound", NULL, "memory_bound"),
	PART("l2_bound", NULL, "memory_bound"),
	PART("l3_bound", NULL, "memory_bound"),
	PART("dram_bound", NULL, "memory_bound"),
	PART("store_bound", NULL, "memory_bound"),
	PART("divider", NULL, "core_bound"),
	PART("ports_utilization", NULL, "core_bound"),
};

const struct perf_metric *perf_metric(const char *name)
{
	static const struct perf_metric unknown;

	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		if (!strcasecmp(name, metrics[i].name) ||
		    (metrics[i].other_name && !strcasecmp(name, metrics[i].other_name)))
			return &metrics[i];
	return &unknown;
}
