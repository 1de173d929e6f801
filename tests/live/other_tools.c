// SPDX-License-Identifier: GPL-2.0
/*
 * A user-space tool, or a kernel that crashed, has written the uncore's registers.
 *
 * machines: nehalem
 */
#include "../sampling/sampling.h"

/* The tool counts L3 hits. */
#define THEIR_SELECT	(SELECT_ENABLE | 0x0308)
#define ALL_ENABLES	0x1000000ffULL

static void take_counter(int socket, int n)
{
	emu_poke(socket, MSR_UNC_EVTSEL(n), THEIR_SELECT);
	emu_poke(socket, MSR_UNC_PMC(n), 0);
	emu_poke(socket, MSR_UNC_GLOBAL_CTRL, ALL_ENABLES);
}

static u64 missing_ms(int fd)
{
	struct event_count count = event_read_times(fd);

	CHECK(count.running <= count.enabled);
	return (count.enabled - count.running) / MS;
}

TEST(counters_enabled_before_we_open_are_left_alone)
{
	int fd;

	take_counter(1, 7);
	take_counter(1, 5);
	CHECK_STR(file_read(UNCORE_DIR "/foreign_counters"),
		  "1 PERFEVTSEL5 0x3c5 0x400308\n1 PERFEVTSEL7 0x3c7 0x400308");

	fd = event_open_socket(MISSES, 1);
	close(open_distinct(0, 1, -1));
	make_misses(1, 100);
	emu_uncore(1, 0x08, 0x03, 55);
	CHECK_EQ(read_unscaled(fd), 100);
	close(fd);
	module_unload("nhm_uncore");

	CHECK_EQ(enabled_counters(1), 0xa0);
	CHECK_EQ(emu_peek(1, MSR_UNC_PMC(7)), 55);
	CHECK_EQ(emu_peek(1, MSR_UNC_PMC(5)), 55);
}

TEST(a_filter_in_use_is_left_alone)
{
	int same, other;

	emu_poke(0, MSR_UNC_MATCH, 0x40001a0000000000);
	emu_poke(0, MSR_UNC_EVTSEL(0), SELECT_ENABLE | 0x0135);
	same = event_open_socket("nhm_uncore/addr_opcode_match_local_rspfwds/", 0);
	emu_uncore_event(0, (struct emu_event) { .event = 0x35, .umask = 4, .opcode = 0x1a }, 5);
	CHECK_EQ(read_unscaled(same), 5);
	close(same);

	other = event_open_socket("nhm_uncore/addr_opcode_match_local_rspiwb/", 0);
	sleep_ms(50);
	CHECK_EQ(event_read_times(other).running, 0);
	CHECK_EQ(emu_peek(0, MSR_UNC_MATCH), 0x40001a0000000000);
}

/* The 40 ms around the write are dropped and shown as missing, and counting goes on. */
static void check_survives(const char *name, u32 msr, u64 value, const char *logged)
{
	struct perf_event_attr attr = event_attr("nhm_uncore/%s/", name);
	struct emu_event ours = { .event = attr.config, .umask = attr.config >> 8, .opcode = 0x1a };
	int fd;

	emu_set(1, EMU_CLOCK_HZ, 0);
	fd = event_open_attr(&attr, -1, designated(1), -1);
	emu_uncore_event(1, ours, 1000);
	CHECK_EQ(read_unscaled(fd), 1000);

	sleep_ms(20);
	emu_poke(1, msr, value);
	emu_uncore(1, 0x08, 0x03, 77777);
	sleep_ms(20);
	CHECK_EQ(event_read(fd), 1000);

	sleep_ms(50);
	emu_uncore_event(1, ours, 500);
	CHECK_EQ(event_read(fd), 1500);
	CHECK_RANGE(missing_ms(fd), 40, 60);
	CHECK_EQ(klog_count(text("socket 1: another tool wrote %s .MSR %#x", logged, msr)), 1);
}

TEST(a_rewritten_select)
{
	check_survives("l3_miss_any", MSR_UNC_EVTSEL(7), THEIR_SELECT, "PERFEVTSEL7");
	CHECK_EQ(emu_peek(1, MSR_UNC_EVTSEL(7)), THEIR_SELECT);
}

TEST(a_cleared_select)
{
	check_survives("l3_miss_any", MSR_UNC_EVTSEL(7), 0, "PERFEVTSEL7");
}

TEST(a_zeroed_counter)
{
	check_survives("l3_miss_any", MSR_UNC_PMC(7), 0, "PMC7");
}

TEST(a_zeroed_clock)
{
	check_survives("clockticks", MSR_UNC_FIXED_CTR, 0, "FIXED_CTR0");
}

TEST(cleared_global_enables)
{
	check_survives("l3_miss_any", MSR_UNC_GLOBAL_CTRL, 0, "PERF_GLOBAL_CTRL");
}

TEST(a_rewritten_filter)
{
	check_survives("addr_opcode_match_local_rspfwds", MSR_UNC_MATCH, 0, "ADDR_OPCODE_MATCH");
}

TEST(zeroing_straight_after_a_read_is_no_jump)
{
	int fd = event_open_socket(MISSES, 0);

	cpu_pin(0);
	make_misses(0, 10);
	CHECK_EQ(event_read(fd), 10);
	take_counter(0, 7);
	emu_uncore(0, 0x08, 0x03, 77777);
	CHECK_EQ(event_read(fd), 10);
}

TEST(with_no_counter_left_time_stops_running_until_one_is_free)
{
	int fd = event_open_socket(MISSES, 0), later;
	struct event_count last = {};

	for (int n = 0; n < 8; n++)
		take_counter(0, n);
	for (int round = 0; round < 20; round++) {
		struct event_count count;

		sleep_ms(10);
		make_misses(0, 1);
		count = event_read_times(fd);
		/* perf stat -I subtracts these. */
		CHECK_RANGE(count.running, last.running, 2 * MS);
		CHECK(count.enabled >= last.enabled + 9 * MS);
		CHECK_EQ(count.value, 0);
		last = count;
	}

	emu_poke(0, MSR_UNC_EVTSEL(2), 0);
	sleep_ms(1100);
	later = event_open_socket(MISSES, 0);
	make_misses(0, 42);
	CHECK_EQ(event_read(fd), 42);
	CHECK_EQ(read_unscaled(later), 42);
}

TEST(a_takeover_shows_after_a_disable_without_any_read)
{
	int fd = event_open_socket(MISSES, 0);

	sleep_ms(200);
	take_counter(0, 7);
	event_disable(fd);
	CHECK_RANGE(event_read_times(fd).running, 0, 2 * MS);
	CHECK_RANGE(event_read_times(fd).enabled, 200 * MS, 220 * MS);
}

TEST(a_members_loss_shows_in_a_group_read)
{
	struct perf_event_attr attr = event_attr(MISSES);
	u64 values[5];
	int leader;

	attr.read_format |= PERF_FORMAT_GROUP;
	leader = event_open_attr(&attr, -1, 0, -1);
	open_distinct(0, 0, leader);
	sleep_ms(100);
	take_counter(0, 6);
	CHECK_EQ(read(leader, values, sizeof(values)), sizeof(values));
	CHECK_RANGE(values[1] - values[2], 100 * MS, 120 * MS);
}

TEST(a_sampler_moves_to_another_counter)
{
	struct sampler sampler = sampler_open(MISSES, 100, 0);

	make_misses(0, 250);
	sleep_ms(15);
	take_counter(0, 7);
	emu_uncore(0, 0x08, 0x03, 77777);
	sleep_ms(25);
	make_misses(0, 250);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 5);
	CHECK_EQ(event_read(sampler.fd), 500);
	CHECK(missing_ms(sampler.fd) >= 5);
}

TEST(snapshots_show_the_time_without_a_clock_and_resume)
{
	struct sampler read_often = sampler_open(TICK, 2000000, 3);
	struct sampler never_read = sampler_open(TICK, 2000000, 2);

	emu_set(1, EMU_CLOCK_HZ, 0);
	sleep_ms(100);
	sampler_tally(read_often, 3);
	read_unscaled(read_often.fd);

	emu_poke(1, MSR_UNC_FIXED_CTRL, 1);
	emu_poke(1, MSR_UNC_FIXED_CTR, 0);
	emu_ticks(1, 2000000 * 10);
	sleep_ms(300);
	CHECK_EQ(sampler_tally(read_often, 3).samples, 0);
	CHECK_RANGE(missing_ms(read_often.fd), 299, 330);
	CHECK_EQ(klog_count("socket 1: another tool wrote FIXED_CTR_CTRL"), 1);

	/* The driver looks again a second after the takeover. */
	emu_poke(1, MSR_UNC_FIXED_CTRL, 0);
	sleep_ms(1500);
	emu_ticks(1, 2000000 * 3);
	CHECK_EQ(sampler_tally(read_often, 3).samples, 3);
	CHECK_RANGE(missing_ms(read_often.fd), 1000, 1030);
	event_disable(never_read.fd);
	CHECK_RANGE(missing_ms(never_read.fd), 1000, 1030);
	CHECK_RANGE(event_read_times(never_read.fd).enabled / MS, 1900, 2000);
}

TEST(registers_left_by_a_crash_can_be_reclaimed)
{
	struct sampler sampler;
	int fd;

	module_unload("nhm_uncore");
	for (int n = 0; n < 8; n++)
		emu_poke(0, MSR_UNC_EVTSEL(n), THEIR_SELECT | BIT_ULL(20));
	emu_poke(0, MSR_UNC_FIXED_CTRL, 5);
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, BIT_ULL(63) | 0xfULL << 48 | ALL_ENABLES);
	emu_cpu_poke(1, MSR_DEBUGCTL, DEBUGCTL_PMI);
	module_load("nhm_uncore");

	CHECK_CONTAINS(file_read(UNCORE_DIR "/foreign_counters"), "0 FIXED_CTR_CTRL 0x395 0x5");
	fd = event_open_socket(MISSES, 0);
	sleep_ms(20);
	CHECK_EQ(event_read_times(fd).running, 0);

	CHECK_EQ(file_try_write(UNCORE_DIR "/reclaim", "2"), -EINVAL);
	file_write(UNCORE_DIR "/reclaim", "0\n");
	CHECK_STR(file_read(UNCORE_DIR "/foreign_counters"), "");
	check_disarmed();

	sampler = sampler_open(MISSES, 100, 0);
	sleep_ms(20);
	make_misses(0, 1000);
	CHECK_EQ(event_read(fd), 1000);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 10);
}
