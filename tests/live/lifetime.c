// SPDX-License-Identifier: GPL-2.0
/*
 * Loading, unloading, and allocations that fail. The debug kernel looks for leaks.
 *
 * machines: nehalem
 * timeout: 600
 */
#include <sys/syscall.h>

#include "../sampling/sampling.h"

TEST(unloading_is_refused_while_anything_is_open)
{
	static const char *const sampled[] = { MISSES, TICK };
	int fd = event_open_socket(MISSES, 0);

	CHECK_EQ(module_try_unload("nhm_uncore"), -EWOULDBLOCK);
	close(fd);

	for (size_t i = 0; i < ARRAY_SIZE(sampled); i++) {
		struct sampler sampler = sampler_open(sampled[i], 2000000, 0);

		/* The mapping alone keeps the event alive. */
		close(sampler.fd);
		CHECK_EQ(module_try_unload("nhm_uncore"), -EWOULDBLOCK);
		ring_close(sampler.ring);
	}
	module_unload("nhm_uncore");
	check_idle();
}

TEST(a_hundred_load_cycles)
{
	for (int round = 0; round < 100; round++) {
		int fd = event_open_socket(MISSES, round & 1);

		make_misses(round & 1, round);
		CHECK_EQ(read_unscaled(fd), round);
		if (!(round % 10))
			sampler_close(sampler_open(TICK, 100000, round % 4));
		close(fd);
		module_unload("nhm_uncore");
		check_idle();
		module_load("nhm_uncore");
	}
}

TEST(a_failed_allocation_in_an_open)
{
	struct perf_event_attr attrs[] = {
		distinct_attr(0), sampling_attr(MISSES, 100), sampling_attr(TICK, 2000000),
	};
	int failures = 0;

	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++) {
		int leader = i ? -1 : event_open(MISSES, 0);
		bool injected = true;

		for (int nth = 1; injected; nth++) {
			int fd;

			context("event %zu, allocation %d", i, nth);
			fault_arm(nth);
			fd = perf_open(&attrs[i], -1, 0, leader, 0);
			injected = fault_disarm();
			CHECK(fd >= 0 || fd == -ENOMEM || fd == -EFAULT);
			failures += fd == -ENOMEM;
			close(fd);
		}
		close(leader);
		check_idle();
	}
	CHECK(failures >= 6);
	module_unload("nhm_uncore");
}

TEST(a_failed_allocation_in_a_load)
{
	int file, failures = 0, stride = test_variable("STRIDE", 97);
	bool injected = true;

	CHECK_EQ(shell("cp $(modinfo -n nhm_uncore) /tmp/module"), 0);
	file = MUST(open("/tmp/module", O_RDONLY));
	module_unload("nhm_uncore");

	/* Thousands are alike, one for each file in sysfs; a stride reaches every stage. */
	for (int nth = 1; injected; nth += stride) {
		int err;

		context("allocation %d", nth);
		fault_arm(nth);
		err = syscall(SYS_finit_module, file, "", 0) ? errno : 0;
		injected = fault_disarm();
		if (err) {
			failures++;
			CHECK(!module_loaded("nhm_uncore"));
			CHECK(!pmu_exists("nhm_uncore") && !pmu_exists("derived"));
		} else {
			close(event_open_socket(MISSES, 0));
			module_unload("nhm_uncore");
		}
	}
	CHECK(failures * stride > 1000);
	check_idle();
}
