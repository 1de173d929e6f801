// SPDX-License-Identifier: GPL-2.0
/*
 * Beside the kernel's own driver for the same registers.
 *
 * machines: nehalem
 * modules: none
 */
#include "../sampling/sampling.h"

static int open_theirs(int n)
{
	return event_open(text("uncore/event=%d,umask=1/", 0x28 + n), pmu_cpu("uncore", 0));
}

/* Four counters each, opened turn about. */
static void check_both_count(void)
{
	int ours[4], theirs[4];

	for (int n = 0; n < 4; n++) {
		theirs[n] = open_theirs(n);
		ours[n] = open_distinct(n, 0, -1);
	}
	for (int round = 0; round < 3; round++) {
		for (int n = 0; n < 4; n++) {
			make_distinct(n, 0, 100 + n);
			make_distinct(8 + n, 0, 200 + n);
		}
		sleep_ms(600);
	}
	for (int n = 0; n < 4; n++) {
		CHECK_EQ(read_unscaled(theirs[n]), 3 * (200 + n));
		close(theirs[n]);
		CHECK_EQ(read_unscaled(ours[n]), 3 * (100 + n));
	}
	CHECK_EQ(enabled_counters(0), 0xf0);
	CHECK_EQ(klog_count("another tool"), 0);
}

TEST(loaded_before_us)
{
	module_load("intel_uncore");
	module_load("nhm_uncore");
	check_both_count();
}

TEST(loaded_after_us)
{
	module_load("nhm_uncore");
	module_load("intel_uncore");
	check_both_count();
}

TEST(loading_and_unloading_us_leaves_its_count_alone)
{
	int theirs;

	module_load("intel_uncore");
	theirs = open_theirs(0);
	make_distinct(8, 0, 10);
	module_load("nhm_uncore");
	close(event_open_socket(MISSES, 0));
	module_unload("nhm_uncore");
	make_distinct(8, 0, 10);
	CHECK_EQ(read_unscaled(theirs), 20);
}

/* It pauses all counters at every reschedule, on its CPU or while we read on another. */
TEST(its_pauses_are_not_taken_for_a_takeover)
{
	struct perf_event_attr task = event_attr_raw(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	module_load("intel_uncore");
	module_load("nhm_uncore");
	open_theirs(0);
	cpu_pin(0);
	task.pinned = 1;

	for (int cpu = 0; cpu < 2; cpu++) {
		file_write(UNCORE_DIR "/designated_cpu", "%d", cpu);
		int ours = event_open_socket(MISSES, 0);

		for (int round = 1; round <= 50; round++) {
			make_misses(0, 10);
			sleep_ms(2);
			close(event_open_attr(&task, 0, -1, -1));
			close(open_theirs(1));
			CHECK_EQ(read_unscaled(ours), 10 * round);
		}
		close(ours);
	}
	CHECK_EQ(klog_count("another tool"), 0);
}

TEST(sampling_recovers_from_its_wiping_the_routing)
{
	struct sampler sampler;
	int theirs;

	module_load("intel_uncore");
	module_load("nhm_uncore");
	sampler = sampler_open(MISSES, 100, 0);
	theirs = open_theirs(0);
	make_misses(0, 100);
	sleep_ms(25);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 1);

	close(theirs);
	sleep_ms(25);
	make_misses(0, 100 * 10);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 10);
	CHECK_EQ(read_unscaled(sampler.fd), 100 * 11);
}

TEST(when_it_takes_every_counter_ours_is_visibly_missing)
{
	struct event_count count;
	int ours, theirs[8];

	module_load("intel_uncore");
	module_load("nhm_uncore");
	ours = event_open_socket(MISSES, 0);
	make_misses(0, 10);
	CHECK_EQ(read_unscaled(ours), 10);

	for (int n = 0; n < 8; n++)
		theirs[n] = open_theirs(n);
	make_distinct(8 + 7, 0, 5000);
	sleep_ms(100);
	count = event_read_times(ours);
	CHECK_EQ(count.value, 10);
	CHECK(count.enabled - count.running >= 100 * MS);
	CHECK_EQ(read_unscaled(theirs[7]), 5000);
}

/* It does not look before it takes the clock, and enables it as we would. */
TEST(its_clock_outlasts_whatever_we_do_with_ours)
{
	module_load("intel_uncore");
	module_load("nhm_uncore");
	emu_set(0, EMU_CLOCK_HZ, 0);
	cpu_pin(0);

	for (int sample = 0; sample < 2; sample++) {
		int ours = event_open_socket("nhm_uncore/clockticks/", 0), sampler = -1;
		struct perf_event_attr attr = sampling_attr("nhm_uncore/clockticks/", 300);
		int theirs = event_open("uncore/clockticks/", 0);

		context("sample %d", sample);
		emu_ticks(0, 1000);
		if (sample)
			sampler = event_open_attr(&attr, -1, 0, -1);
		emu_ticks(0, 1000);
		close(sampler);
		close(ours);
		sleep_ms(1500);
		emu_ticks(0, 1000);
		CHECK_EQ(read_unscaled(theirs), 3000);
		close(theirs);
	}
}

TEST(its_counter_outlasts_our_event_of_the_same_kind)
{
	int ours, theirs;

	module_load("intel_uncore");
	module_load("nhm_uncore");
	ours = event_open_socket("nhm_uncore/event=0x2f,umask=1/", 0);
	for (int n = 0; n < 8; n++)
		theirs = open_theirs(n);
	emu_uncore(0, 0x2f, 1, 1000);
	close(ours);
	emu_uncore(0, 0x2f, 1, 30);
	CHECK_EQ(read_unscaled(theirs), 1030);
}
