// SPDX-License-Identifier: GPL-2.0
/*
 * What a count does when the sum falls, and after each ioctl.
 *
 * machines: nehalem power7 power10
 */
#include "metrics.h"

#define SIGNED_WASTED	"derived/td_bad_spec,signed/"

/* In thousandths of the time enabled. */
static u64 share_running(int fd)
{
	struct event_count count = event_read_times(fd);

	return count.running * 1000 / count.enabled;
}

TEST(a_fall_becomes_a_deficit_unless_signed)
{
	static const struct { u64 issued, retired, count; s64 sum; } steps[] = {
		{ 100, 0, 100, 100 },
		{ 0, 500, 100, -400 },
		{ 300, 0, 100, -100 },
		{ 200, 0, 100, 100 },
		{ 50, 0, 150, 150 },
	};
	int plain = open_task(WASTED), exact = open_task(SIGNED_WASTED);

	for (int i = 0; i < ARRAY_SIZE(steps); i++) {
		context("step %d", i);
		uops(steps[i].issued, steps[i].retired);
		CHECK_EQ(event_read(plain), steps[i].count);
		CHECK_WHOLE(exact, steps[i].sum);
		if (steps[i].count != steps[i].sum)
			CHECK_RANGE(share_running(plain), 0, 900);
	}
}

TEST(a_deficit_shows_once_it_passes_a_hundredth_of_the_count)
{
	int fd = event_open(WASTED, 1);

	cpu_pin(1);
	uops(1000000, 0);
	sleep_ms(1000);
	CHECK_WHOLE(fd, 1000000);
	uops(0, 10000);
	CHECK_WHOLE(fd, 1000000);
	uops(0, 1);
	CHECK_RANGE(share_running(fd), 850, 900);
}

/* The last step is a moment long, and no read reaches the PMU after it. */
TEST(a_deficit_shows_in_an_event_that_has_stopped)
{
	int fd = open_task(WASTED);

	uops(1000000, 0);
	work_us(50000);
	CHECK_WHOLE(fd, 1000000);
	uops(0, 999000);
	event_disable(fd);
	CHECK_EQ(event_read(fd), 1000000);
	CHECK_RANGE(share_running(fd), 850, 900);
}

TEST(the_time_spent_paying_off_is_not_running)
{
	struct event_count before, after;
	int fd = event_open(WASTED, 1);

	cpu_pin(1);
	uops(1000, 4000);
	before = event_read_times(fd);
	sleep_ms(100);
	uops(2000, 0);
	CHECK_EQ(event_read_times(fd).running, before.running);

	/* A quarter of this step pays the rest. */
	sleep_ms(400);
	uops(4000, 0);
	after = event_read_times(fd);
	CHECK_EQ(after.value, 3000);
	CHECK_ABOUT((after.running - before.running) / 1000000, 295, 310);

	sleep_ms(100);
	before = after;
	after = event_read_times(fd);
	CHECK_EQ(after.running - before.running, after.enabled - before.enabled);
}

TEST(skew_at_the_start_leaves_no_trace)
{
	int fd = event_open(WASTED, 1);

	cpu_pin(1);
	sleep_ms(1);
	event_read(fd);
	uops(0, 30);
	event_read(fd);
	sleep_ms(100);
	uops(100030, 0);
	CHECK_WHOLE(fd, 100000);
}

TEST(a_family_shares_its_deficit)
{
	int plain = open_family(WASTED), exact = open_family(SIGNED_WASTED);

	child_uops(0, 0, 15000);
	CHECK_EQ(event_read(plain), 0);
	CHECK_WHOLE(exact, -15000);
	child_uops(1, 18000, 0);
	CHECK_EQ(event_read(plain), 3000);
	CHECK_WHOLE(exact, 3000);
}

/* The child that falls has had little of the family's time, and none of its count. */
TEST(a_deficit_is_judged_by_the_whole_family)
{
	int fd = open_family(WASTED);
	pid_t worker = fork_child();

	if (!worker) {
		uops(1000000, 0);
		work_us(100000);
		pause();
	}
	sleep_ms(200);
	child_uops(1, 0, 9000);
	CHECK_WHOLE(fd, 1000000);
	child_uops(1, 0, 9000);
	CHECK_RANGE(share_running(fd), 800, 900);
}

TEST(nothing_counts_while_disabled)
{
	int fds[] = { open_task(WASTED), event_open(WASTED, 1) };

	cpu_pin(1);
	for (int round = 1; round <= 3; round++) {
		uops(100, 40);
		event_disable(fds[0]);
		event_disable(fds[1]);
		uops(5000, 1);
		CHECK_WHOLE(fds[0], 60 * round);
		CHECK_WHOLE(fds[1], 60 * round);
		event_enable(fds[0]);
		event_enable(fds[1]);
	}
}

TEST(reset_clears_count_and_deficit)
{
	struct event_count before, after;
	int fd = open_task(WASTED);

	for (int disabled = 0; disabled <= 1; disabled++) {
		context("disabled %d", disabled);
		uops(100, 0);
		event_read(fd);
		uops(0, 900);
		if (disabled)
			event_disable(fd);
		event_reset(fd, 0);
		CHECK_EQ(event_read(fd), 0);
		event_enable(fd);
		before = event_read_times(fd);
		uops(50, 20);
		sleep_ms(5);
		after = event_read_times(fd);
		CHECK_EQ(after.value, 30);
		CHECK_RANGE(after.running - before.running, 1, after.enabled - before.enabled);
	}
}

TEST(reset_of_a_signed_count_is_exact)
{
	int fd = open_task(SIGNED_WASTED), other = open_task(SIGNED_WASTED);

	uops(0, 900);
	event_reset(fd, 0);
	uops(50, 20);
	CHECK_WHOLE(fd, 30);
	CHECK_WHOLE(other, -870);
}

TEST(a_step_beyond_63_bits_is_missing_not_wrapped)
{
	int fd, exact;

	define("huge 1 events 2147483647:4:" SPELL(ISSUED));
	cpu_pin(1);
	fd = event_open("derived/huge/", 1);
	exact = event_open("derived/huge,signed/", 1);
	uops(2, 0);
	CHECK_WHOLE(fd, 2 * 2147483647LL);
	for (int i = 0; i < 5; i++)
		uops(1 << 30, 0);
	sleep_ms(100);
	CHECK_MISSING(fd, 2 * 2147483647LL, 100, 200);
	CHECK_WHOLE(exact, (2 + (5ULL << 30)) * 2147483647);
}
