// SPDX-License-Identifier: GPL-2.0
/*
 * Samples: how many, on which CPU, and what they carry.
 *
 * machines: nehalem
 * watchdog: 0 1
 * smoke: yes
 */
#include "sampling.h"

TEST(a_thousand_periods_interrupt_one_cpu_a_thousand_times)
{
	int owner = designated(1);
	struct sampler sampler = sampler_open(MISSES, 100, owner);
	struct nmi_counts before = nmi_counts();
	struct tally tally;

	lift_rate_limit();
	make_misses(1, 100 * 1000 + 99);
	tally = sampler_tally(sampler, owner);
	CHECK_EQ(tally.samples, 1000);
	CHECK_EQ(tally.events, 100 * 1000);
	CHECK_EQ(read_unscaled(sampler.fd), 100 * 1000 + 99);
	CHECK_EQ(emu_cpu_get(owner, EMU_UNCORE_PMIS), 1000);
	check_only_interrupted(owner, before);

	sampler_close(sampler);
	check_idle();
}

TEST(the_clock_samples_alone)
{
	struct sampler sampler;

	lift_rate_limit();
	emu_set(0, EMU_CLOCK_HZ, 0);
	sampler = sampler_open(CLOCK, 5000, designated(0));
	emu_ticks(0, 5000 * 100);
	CHECK_EQ(sampler_tally(sampler, designated(0)).samples, 100);
	CHECK_EQ(stats_of(0).recovered, 0);

	sampler_close(sampler);
	check_idle();
}

/* The counter that erratum AAJ84 needs is lent to real events, and comes back. */
TEST(the_clock_samples_beside_eight_events_and_after_them)
{
	struct sampler sampler;
	int fds[8], clock;

	lift_rate_limit();
	emu_set(0, EMU_CLOCK_HZ, 0);
	sampler = sampler_open(CLOCK, 5000, designated(0));
	clock = event_open_socket(CLOCK, 0);
	for (int n = 0; n < 8; n++)
		fds[n] = open_distinct(n, 0, -1);

	emu_ticks(0, 5000 * 10);
	for (int n = 0; n < 8; n++) {
		make_distinct(n, 0, n + 1);
		CHECK_EQ(read_unscaled(fds[n]), n + 1);
		close(fds[n]);
		emu_ticks(0, 5000);
	}
	sleep_ms(30);
	emu_ticks(0, 5000 * 10);

	CHECK_EQ(sampler_tally(sampler, designated(0)).samples, 28);
	CHECK_EQ(emu_get(0, EMU_PMIS_RAISED), 28);
	CHECK_EQ(read_unscaled(clock), 5000 * 28);
}

TEST(several_events_sample_at_once_beside_a_counting_one)
{
	const char *match = "nhm_uncore/addr_opcode_match_local,match=4,addr=0x1000/";
	struct sampler tens = sampler_open(MISSES, 10, designated(0));
	struct sampler quarters = sampler_open(MISSES, 25, designated(0));
	struct sampler watch = sampler_open(match, 1, designated(0));
	int counting = event_open_socket(MISSES, 0);

	lift_rate_limit();
	make_misses(0, 1000);
	emu_uncore_event(0, (struct emu_event) { .event = 0x35, .umask = 4, .addr = 0x1000 }, 7);
	emu_uncore_event(0, (struct emu_event) { .event = 0x35, .umask = 4, .addr = 0x2000 }, 9);

	CHECK_EQ(sampler_tally(tens, designated(0)).samples, 100);
	CHECK_EQ(sampler_tally(quarters, designated(0)).samples, 40);
	CHECK_EQ(sampler_tally(watch, designated(0)).samples, 7);
	CHECK_EQ(read_unscaled(counting), 1000);
}

TEST(long_periods)
{
	struct sampler exact = sampler_open("nhm_uncore/qhl_occupancy_local/", BIT_ULL(40), 0);
	struct sampler beyond = sampler_open("nhm_uncore/qhl_occupancy_local/", BIT_ULL(62), 0);
	struct emu_event full_queue = { .event = 0x23, .umask = 0x04, .depth = 64 };
	struct tally tally;

	emu_uncore_event_rate(0, full_queue, 3900000000);
	sleep_ms(5000);
	emu_uncore_event_rate(0, full_queue, 0);

	tally = sampler_tally(exact, 0);
	CHECK_EQ(tally.samples, 1);
	CHECK_EQ(tally.events, BIT_ULL(40));
	CHECK_EQ(sampler_tally(beyond, 0).samples, 0);
}

TEST(a_sample_reads_its_group)
{
	struct perf_event_attr attr = sampling_attr(MISSES, 100);
	struct sampler sampler;
	struct sample sample;

	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	sampler = sampler_open_attr(&attr, designated(0));
	open_distinct(0, 0, sampler.fd);

	for (int n = 1; n <= 20; n++) {
		make_distinct(0, 0, 7);
		make_misses(0, 100);
		CHECK(ring_sample(sampler.ring, &sample));
		CHECK_EQ(sample.nr_values, 2);
		CHECK_EQ(sample.values[0], 100 * n);
		CHECK_EQ(sample.values[1], 7 * n);
	}
}

TEST(a_sample_shows_the_designated_cpus_task_and_stack)
{
	struct perf_event_attr attr = sampling_attr(MISSES, 100);
	struct sampler sampler;
	struct sample sample;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	cpu_pin(designated(0));
	sampler = sampler_open_attr(&attr, designated(0));
	make_misses(0, 100);

	CHECK(ring_sample(sampler.ring, &sample));
	CHECK_EQ(sample.pid, getpid());
	CHECK_EQ(sample.misc & PERF_RECORD_MISC_CPUMODE_MASK, PERF_RECORD_MISC_USER);
	CHECK(sample.nr_ips >= 2);
	CHECK_EQ(sample.ips[0], PERF_CONTEXT_USER);
	CHECK_EQ(sample.ips[1], sample.ip);
}

TEST(multiplexed_samplers_keep_their_periods)
{
	struct sampler samplers[10];

	for (int n = 0; n < 10; n++) {
		emu_uncore_rate(0, 0x20 + n, 1, 100000);
		samplers[n] = sampler_open(text("nhm_uncore/event=%d,umask=1/", 0x20 + n), 1000, 0);
	}
	sleep_ms(500);
	for (int n = 0; n < 10; n++)
		emu_uncore_rate(0, 0x20 + n, 1, 0);
	sleep_ms(100);

	for (int n = 0; n < 10; n++) {
		u64 count = event_read(samplers[n].fd);

		context("event %d", n);
		CHECK_RANGE(count, 35000, 50000);
		CHECK_EQ(sampler_tally(samplers[n], 0).samples, count / 1000);
	}
}

/* Each turn is shorter than the timer's interval, and ends with a period over. */
TEST(a_throttled_sampler_that_takes_turns_keeps_sampling)
{
	struct emu_event packet = { .event = 0x35, .umask = 4, .opcode = 0x1a };
	struct sampler sampler = sampler_open("nhm_uncore/addr_opcode_match_local_rspfwds/", 1, 0);

	file_write(RATE_LIMIT, "200");
	event_open("nhm_uncore/addr_opcode_match_local_rspiwb/", 0);
	emu_uncore_event_rate(0, packet, 100000);
	sleep_ms(100);
	sampler_tally(sampler, 0);
	sleep_ms(500);
	CHECK_RANGE(sampler_tally(sampler, 0).samples, 80, 105);
}

TEST(reads_from_any_cpu_never_go_back)
{
	struct sampler sampler = sampler_open(MISSES, 2000, designated(0));
	u64 last = 0;

	emu_uncore_rate(0, 0x09, 0x03, 10000000);
	for (int round = 0; round < 2000; round++) {
		u64 count;

		if (!(round % 100))
			cpu_pin(round / 100 % nr_cpus());
		count = read_unscaled(sampler.fd);
		CHECK_RANGE(count, last, last + 1000000);
		last = count;
	}
	CHECK(sampler_tally(sampler, designated(0)).samples > 20);
}
