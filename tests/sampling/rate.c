// SPDX-License-Identifier: GPL-2.0
/*
 * Frequencies and the rate limit, on a designated CPU that is idle.
 *
 * machines: nehalem
 * watchdog: 0 1
 */
#include "sampling.h"

static struct sampler open_at_frequency(const char *event, u64 hertz)
{
	struct perf_event_attr attr = sampling_attr(event, hertz);

	attr.freq = 1;
	return sampler_open_attr(&attr, designated(1));
}

/* Samples a second, over @ms after as long again to settle. */
static u64 measure(struct sampler sampler, int ms)
{
	u64 start;

	sleep_ms(ms);
	sampler_tally(sampler, -1);
	start = now_ns();
	sleep_ms(ms);
	return sampler_tally(sampler, -1).samples * 1000 * MS / (now_ns() - start);
}

TEST(a_frequency_is_met_and_follows_the_event)
{
	struct sampler sampler = open_at_frequency(MISSES, 4000);
	u64 hertz = 100;

	emu_uncore_rate(1, 0x09, 0x03, 500000000);
	CHECK_RANGE(measure(sampler, 50), 3800, 4200);
	emu_uncore_rate(1, 0x09, 0x03, 200000);
	CHECK_RANGE(measure(sampler, 50), 3800, 4200);

	MUST(ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &hertz));
	CHECK_RANGE(measure(sampler, 500), 94, 106);
}

/*
 * The count is ahead by the period under way, and by another if the last sample
 * met perf's tick. Returns the number of samples.
 */
static u64 check_periods_add_up(struct sampler sampler, u64 period)
{
	struct tally tally;

	event_disable(sampler.fd);
	tally = sampler_tally(sampler, designated(1));
	CHECK_RANGE(read_unscaled(sampler.fd) - tally.events, 0, period * 22 / 10);
	return tally.samples;
}

TEST(periods_at_a_frequency_add_up_to_the_count)
{
	struct sampler sampler = open_at_frequency(MISSES, 1000);

	keep_busy(designated(1));
	emu_uncore_rate(1, 0x09, 0x03, 1000000);
	sleep_ms(100);
	CHECK_RANGE(check_periods_add_up(sampler, 1000), 90, 115);
}

/* perf stops and starts the event around this ioctl, as it does on each tick. */
TEST(an_overflow_while_stopped_goes_into_the_next_period)
{
	u64 hertz = 5000, end = now_ns() + 100 * MS;
	struct sampler sampler = open_at_frequency(MISSES, hertz);

	emu_uncore_rate(1, 0x09, 0x03, 5000000);
	cpu_pin(designated(1));
	while (now_ns() < end)
		MUST(ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &hertz));
	sleep_ms(2);
	CHECK(check_periods_add_up(sampler, 1000) > 100);
}

TEST(a_clock_overflow_while_rescheduled_goes_into_the_next_period)
{
	struct sampler sampler = sampler_open(CLOCK, 500000, designated(1));
	int other = event_open_socket(MISSES, 1);
	u64 end = now_ns() + 100 * MS;

	cpu_pin(designated(1));
	while (now_ns() < end) {
		event_disable(other);
		event_enable(other);
	}
	sleep_ms(2);
	CHECK(check_periods_add_up(sampler, 500000) > 100);
}

TEST(the_clock_meets_a_frequency_whatever_its_speed)
{
	emu_set(1, EMU_CLOCK_HZ, 3200000000);
	CHECK_RANGE(measure(open_at_frequency(CLOCK, 1000), 100), 970, 1030);
}

TEST(period_one_is_throttled_and_keeps_sampling)
{
	struct sampler sampler = sampler_open(MISSES, 1, designated(1));
	int counting = event_open_socket(MISSES, 1);

	CHECK_EQ(file_number(RATE_LIMIT), 10000);
	emu_uncore_rate(1, 0x09, 0x03, 100000000);
	CHECK_ABOUT(measure(sampler, 100), 9000, 11100);
	file_write(RATE_LIMIT, "500");
	CHECK_RANGE(measure(sampler, 500), 480, 520);

	CHECK(stats_of(1).throttled > 50);
	CHECK(klog_count("socket 1: sampling is throttled.*max_sample_rate"));
	u64 made = emu_uncore_rate(1, 0x09, 0x03, 0);

	CHECK_EQ(read_unscaled(counting), made);
}

TEST(throttled_events_go_into_the_next_samples_period)
{
	struct sampler sampler = sampler_open(MISSES, 10, designated(1));
	struct tally tally;

	file_write(RATE_LIMIT, "100");
	make_misses(1, 10 * 1000);
	sleep_ms(50);
	tally = sampler_tally(sampler, designated(1));
	CHECK_RANGE(tally.samples, 2, 5);
	CHECK_EQ(tally.events, 10 * 1000);
}

TEST(a_bad_limit_is_refused)
{
	CHECK_EQ(file_try_write(RATE_LIMIT, "0"), -EINVAL);
	CHECK_EQ(file_try_write(RATE_LIMIT, "1000001"), -EINVAL);
	CHECK_EQ(file_try_write(RATE_LIMIT, "fast"), -EINVAL);
	CHECK_EQ(file_number(RATE_LIMIT), 10000);
}

/* As perf record -c opens it: a sample then stands for one period, whatever it covered. */
TEST(periods_that_the_limit_skips_count_as_lost_samples)
{
	struct perf_event_attr attr = sampling_attr(MISSES, 10);
	struct { u64 value, lost; } count;
	struct ring *ring;
	int fd;

	attr.sample_type = PERF_SAMPLE_IP;
	attr.read_format = BIT_ULL(4);		/* PERF_FORMAT_LOST */
	fd = perf_open(&attr, -1, designated(1), -1, 0);
	if (fd == -EINVAL)
		skip_as_too_old("this kernel does not count lost samples");
	ring = ring_open(fd, &attr, 16);
	emu_uncore_rate(1, 0x09, 0x03, 10000000);
	sleep_ms(100);
	emu_uncore_rate(1, 0x09, 0x03, 0);
	sleep_ms(50);
	MUST(read(fd, &count, sizeof(count)));
	CHECK(count.lost > 90000);
	CHECK_RANGE(ring_drain(ring) + count.lost, count.value / 10 - 1, count.value / 10);
}
