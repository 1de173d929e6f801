// SPDX-License-Identifier: GPL-2.0
/*
 * Groups, multiplexing, and the two filter registers.
 *
 * machines: nehalem
 */
#include "uncore.h"

#define RATE		1000000
#define FORWARDED	"nhm_uncore/addr_opcode_match_remote_rspfwds/"
#define WRITTEN_BACK	"nhm_uncore/addr_opcode_match_remote_rspiwb/"

static int try_join(const char *event, int leader)
{
	struct perf_event_attr attr = event_attr("%s", event);

	return perf_open(&attr, -1, designated(0), leader, 0);
}

/* The event ran for about @percent of the time, and counted just that long. */
static void check_share(int fd, int percent)
{
	struct event_count count = event_read_times(fd);
	s64 expected = count.running * RATE / 1000000000;

	CHECK_RANGE(count.running * 100 / count.enabled, percent - 5, percent + 5);
	CHECK_RANGE(count.value, expected * 90 / 100, expected * 110 / 100);
}

TEST(a_full_group_is_read_at_once)
{
	struct perf_event_attr attr = event_attr(CLOCK);
	u64 values[3 + 9];
	int leader;

	emu_set(0, EMU_CLOCK_HZ, 0);
	attr.read_format |= PERF_FORMAT_GROUP;
	leader = event_open_attr(&attr, -1, designated(0), -1);
	for (int n = 0; n < 8; n++)
		open_distinct(n, 0, leader);

	emu_ticks(0, 99);
	for (int n = 0; n < 8; n++)
		make_distinct(n, 0, n + 1);
	CHECK_EQ(read(leader, values, sizeof(values)), sizeof(values));
	CHECK_EQ(values[1], values[2]);
	CHECK_EQ(values[3], 99);
	for (int n = 0; n < 8; n++)
		CHECK_EQ(values[4 + n], n + 1);
}

TEST(a_group_that_can_never_fit_is_refused)
{
	struct perf_event_attr cycles = event_attr_raw(PERF_TYPE_HARDWARE,
						       PERF_COUNT_HW_CPU_CYCLES);
	int leader = open_distinct(0, 0, -1);

	for (int n = 1; n < 8; n++)
		open_distinct(n, 0, leader);
	CHECK_EQ(try_join(MISSES, leader), -EINVAL);
	/* Repeats need no counter of their own. */
	open_distinct(3, 0, leader);
	CHECK(try_join(CLOCK, leader) >= 0);
	CHECK(try_join(CLOCK, leader) >= 0);

	CHECK_EQ(perf_open(&cycles, -1, designated(0), leader, 0), -EINVAL);
	CHECK_EQ(try_join(MISSES, event_open_attr(&cycles, -1, designated(0), -1)), -EINVAL);
	CHECK_EQ(try_join(MISSES, event_open_socket(MISSES, 1)), -EINVAL);
}

TEST(software_events_may_join_or_lead)
{
	struct perf_event_attr faults = event_attr_raw(PERF_TYPE_SOFTWARE,
						       PERF_COUNT_SW_PAGE_FAULTS);
	int first = event_open_socket(MISSES, 0);
	int second = MUST(try_join(MISSES, event_open_attr(&faults, -1, designated(0), -1)));

	event_open_attr(&faults, -1, designated(0), first);
	make_misses(0, 42);
	CHECK_EQ(event_read(first), 42);
	CHECK_EQ(event_read(second), 42);
}

TEST(twelve_events_multiplex)
{
	int fds[12];

	for (int n = 0; n < 12; n++) {
		emu_uncore_rate(0, 0x20 + n, 1, RATE);
		fds[n] = open_distinct(n, 0, -1);
	}
	sleep_ms(2000);
	for (int n = 0; n < 12; n++) {
		context("event %d", n);
		check_share(fds[n], 66);
	}
	for (int n = 0; n < 12; n++)
		close(fds[n]);
	check_idle();
}

TEST(two_groups_of_five_alternate_and_leak_nothing)
{
	int fds[10];

	for (int n = 0; n < 10; n++) {
		emu_uncore_rate(0, 0x20 + n, 1, RATE);
		fds[n] = open_distinct(n, 0, n % 5 ? fds[n / 5 * 5] : -1);
	}
	sleep_ms(2000);
	for (int n = 0; n < 10; n++) {
		context("event %d", n);
		check_share(fds[n], 50);
	}
	for (int n = 9; n >= 0; n--)
		close(fds[n]);
	check_idle();
}

TEST(a_pinned_event_is_exact_among_multiplexed_ones)
{
	struct perf_event_attr attr = event_attr(MISSES);
	int fd;

	attr.pinned = 1;
	fd = event_open_attr(&attr, -1, designated(0), -1);
	emu_uncore_rate(0, 0x09, 0x03, RATE);
	for (int n = 0; n < 12; n++)
		open_distinct(n, 0, -1);
	sleep_ms(200);
	u64 made = emu_uncore_rate(0, 0x09, 0x03, 0);

	CHECK_EQ(read_unscaled(fd), made);
}

TEST(address_and_opcode_match)
{
	static const struct { const char *terms; u64 count; } rows[] = {
		{ "match=4,addr=0x12345047", 1 + 10 },
		{ "match=2,opcode=0x1a", 1 + 100 },
		{ "match=1,addr=0x12345040,opcode=0x1a", 1 },
		{ "match=6,addr=0x12345040,opcode=0x1a", 1 + 10 + 100 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		int fd = event_open_socket(text("nhm_uncore/addr_opcode_match_remote,%s/",
						rows[i].terms), 0);
		struct emu_event packet = { .event = 0x35, .umask = 2 };

		for (int kind = 0, n = 1; kind < 4; kind++, n *= 10) {
			packet.opcode = kind & 1 ? 0x19 : 0x1a;
			packet.addr = kind & 2 ? 0x54321000 : 0x12345040;
			emu_uncore_event(0, packet, n);
		}
		context("%s", rows[i].terms);
		CHECK_EQ(read_unscaled(fd), rows[i].count);
		close(fd);
	}
	check_idle();
}

TEST(the_two_filters_are_independent_and_shared)
{
	int remote = event_open_socket(FORWARDED, 0);
	int local = MUST(try_join("nhm_uncore/addr_opcode_match_local_rspfwds/", remote));
	int snoops = MUST(try_join("nhm_uncore/gq_snoop_goto_s_hit_m/", remote));

	emu_uncore_event(0, (struct emu_event) { .event = 0x35, .umask = 2, .opcode = 0x1a }, 5);
	emu_uncore_event(0, (struct emu_event) { .event = 0x35, .umask = 4, .opcode = 0x1a }, 6);
	emu_uncore_event(0, (struct emu_event) { .event = 0x0c, .umask = 4, .mesf = 0x01 }, 7);
	emu_uncore_event(0, (struct emu_event) { .event = 0x0c, .umask = 4, .mesf = 0x02 }, 80);
	CHECK_EQ(read_unscaled(remote), 5);
	CHECK_EQ(read_unscaled(local), 6);
	CHECK_EQ(read_unscaled(snoops), 7);

	CHECK_EQ(try_join(WRITTEN_BACK, remote), -EINVAL);
	CHECK_EQ(try_join("nhm_uncore/gq_snoop_goto_s_hit_e/", remote), -EINVAL);
}

TEST(different_filter_values_take_turns)
{
	struct emu_event packet = { .event = 0x35, .umask = 2, .opcode = 0x1a };
	int forwarded = event_open_socket(FORWARDED, 0);
	int written_back = event_open_socket(WRITTEN_BACK, 0);

	emu_uncore_event_rate(0, packet, RATE);
	sleep_ms(1000);
	check_share(forwarded, 50);
	CHECK_EQ(event_read(written_back), 0);
	CHECK(event_read_times(written_back).running > 400 * MS);
	CHECK_EQ(klog_count("another tool"), 0);
}
