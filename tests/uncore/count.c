// SPDX-License-Identifier: GPL-2.0
/*
 * Counting: exact values, the control ioctls, sharing, and what an idle driver does.
 *
 * machines: nehalem
 * smoke: yes
 */
#include "uncore.h"

static u64 msr_accesses(void)
{
	return emu_get(EMU_ALL, EMU_MSR_READS) + emu_get(EMU_ALL, EMU_MSR_WRITES);
}

TEST(each_socket_counts_its_own)
{
	int first = event_open_socket(MISSES, 0), second = event_open_socket(MISSES, 1);

	make_misses(0, 1000);
	make_misses(1, 234);
	emu_uncore(0, 0x08, 0x03, 77);
	CHECK_EQ(read_unscaled(first), 1000);
	CHECK_EQ(read_unscaled(second), 234);

	close(first);
	close(second);
	check_idle();
}

TEST(any_cpu_names_its_socket)
{
	int fd = event_open(MISSES, socket_cpu(1, 1));

	make_misses(1, 500);
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		cpu_pin(cpu);
		CHECK_EQ(read_unscaled(fd), 500);
	}
}

TEST(disable_enable_and_reset)
{
	int fd = event_open_socket(MISSES, 0);

	make_misses(0, 100);
	event_disable(fd);
	make_misses(0, 5000);
	CHECK_EQ(read_unscaled(fd), 100);

	event_enable(fd);
	make_misses(0, 20);
	CHECK_EQ(read_unscaled(fd), 120);

	make_misses(0, 7);
	MUST(ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	make_misses(0, 3);
	CHECK_EQ(read_unscaled(fd), 3);
}

TEST(a_disabled_event_frees_its_counter_within_a_second)
{
	int fd = event_open_socket(MISSES, 0);

	make_misses(0, 10);
	event_disable(fd);
	sleep_ms(1100);
	check_idle();

	event_enable(fd);
	make_misses(0, 5);
	CHECK_EQ(read_unscaled(fd), 15);
}

TEST(eight_events_and_the_clock_run_unscaled)
{
	int fds[8], clock;

	emu_set(0, EMU_CLOCK_HZ, 0);
	clock = event_open_socket(CLOCK, 0);
	for (int n = 0; n < 8; n++) {
		fds[n] = open_distinct(n, 0, -1);
		/* From the top, away from intel_uncore. */
		CHECK_EQ(enabled_counters(0), 0xff80 >> n & 0xff);
	}

	sleep_ms(50);
	emu_ticks(0, 123456);
	for (int n = 0; n < 8; n++)
		make_distinct(n, 0, 100 + n);
	for (int n = 0; n < 8; n++)
		CHECK_EQ(read_unscaled(fds[n]), 100 + n);
	CHECK_EQ(read_unscaled(clock), 123456);
}

TEST(a_hundred_readers_share_one_counter)
{
	int fds[100];

	for (int n = 0; n < 100; n++) {
		fds[n] = event_open_socket(MISSES, 0);
		make_misses(0, 10);
	}
	CHECK_EQ(enabled_counters(0), 0x80);

	event_disable(fds[0]);
	make_misses(0, 1);
	CHECK_EQ(read_unscaled(fds[0]), 1000);
	for (int n = 1; n < 100; n++)
		CHECK_EQ(read_unscaled(fds[n]), (100 - n) * 10 + 1);
}

/* perf reschedules every event at each open, while the socket keeps working. */
TEST(opens_beside_a_running_event_cost_it_nothing)
{
	int fd = event_open_socket(MISSES, 0);

	emu_uncore_rate(0, 0x09, 0x03, 1000000000);
	for (int round = 0; round < 100; round++) {
		struct perf_event_attr attr = distinct_attr(round % 7);

		attr.pinned = round & 1;
		close(event_open_attr(&attr, -1, designated(0), -1));
	}
	u64 made = emu_uncore_rate(0, 0x09, 0x03, 0);

	CHECK(made > 1000000);
	CHECK_EQ(read_unscaled(fd), made);
}

TEST(counting_raises_no_interrupt)
{
	u64 nmis = cpu_nmi_count(designated(0));
	int fd = event_open_socket(MISSES, 0), clock = event_open_socket(CLOCK, 0);

	make_misses(0, 1000000000);
	sleep_ms(2000);
	check_disarmed();
	CHECK_EQ(emu_get(0, EMU_PMIS_RAISED), 0);
	CHECK_EQ(cpu_nmi_count(designated(0)), nmis);
	CHECK_EQ(read_unscaled(fd), 1000000000);
	CHECK_RANGE(read_unscaled(clock), 4000000000, 4200000000);
}

TEST(nothing_runs_while_nothing_is_open)
{
	int fd = event_open_socket(MISSES, 0);
	u64 before = msr_accesses();

	sleep_ms(3000);
	CHECK(msr_accesses() > before);

	close(fd);
	before = msr_accesses();
	sleep_ms(3000);
	CHECK_EQ(msr_accesses(), before);
}

TEST(threshold_invert_and_edge)
{
	int deep = event_open_socket("nhm_uncore/qhl_occupancy_local,cmask=4/", 0);
	int shallow = event_open_socket("nhm_uncore/qhl_occupancy_local,cmask=4,inv=1/", 0);
	int runs = event_open_socket("nhm_uncore/qhl_occupancy_local,cmask=4,edge=1/", 0);

	emu_uncore_event(0, (struct emu_event) { .event = 0x23, .umask = 4, .depth = 6 }, 100);
	emu_uncore_event(0, (struct emu_event) { .event = 0x23, .umask = 4, .depth = 2 }, 30);
	CHECK_EQ(read_unscaled(deep), 100);
	CHECK_EQ(read_unscaled(shallow), 30);
	CHECK_EQ(read_unscaled(runs), 1);
}

TEST(an_occupancy_is_reset_once)
{
	int fd = event_open_socket("nhm_uncore/qhl_occupancy_local/", 0);

	CHECK_EQ(emu_get(0, EMU_OCC_RESETS), 1);
	event_disable(fd);
	sleep_ms(1100);
	event_enable(fd);
	/* Nor for a newcomer, while the first is watching that queue. */
	event_open_socket("nhm_uncore/qhl_occupancy_local,cmask=4/", 0);
	CHECK_EQ(emu_get(0, EMU_OCC_RESETS), 1);
}
