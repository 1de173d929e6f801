// SPDX-License-Identifier: GPL-2.0
/*
 * Without this uncore the module loads, says why, and leaves those MSRs alone.
 *
 * machines: nehalem-ex westmere-ex sandybridge zen4 virtual no-msrs
 * modules: none
 */
#include "uncore.h"

TEST(loads_without_the_uncore)
{
	bool virtual = !shell("grep -qw hypervisor /proc/cpuinfo");
	bool right_model = !shell("grep -qE '^model\\s+: 26$' /proc/cpuinfo");
	/* Only a hypervisor that hides itself needs the one guarded read. */
	int probes = right_model && !virtual;

	module_load("nhm_uncore");
	CHECK(!pmu_exists("nhm_uncore"));
	CHECK(!pmu_exists("nhm_snapshot"));
	CHECK(pmu_exists("derived"));
	CHECK(pmu_exists("derived_socket"));

	CHECK_EQ(klog_count("nhm_uncore: registered"), 1);
	CHECK_EQ(klog_count(!right_model ? "no uncore PMU because the CPU is not" :
			    virtual ? "no uncore PMU because this is a virtual machine" :
			    "no uncore PMU because the uncore registers do not respond"), 1);

	module_unload("nhm_uncore");
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_READS), probes);
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_WRITES), 0);
}

TEST(only_a_kernel_newer_than_any_that_was_read_is_remarked_on)
{
	int major, minor;

	if (sscanf(file_read("/proc/sys/kernel/osrelease"), "%d.%d", &major, &minor) != 2)
		fail("no version");
	module_load("nhm_uncore");
	CHECK_EQ(klog_count("nhm_uncore: this kernel is newer than 7.3"), major * 100 + minor > 703);
}
