/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of nhm_uncore and nhm_snapshot share. */
#ifndef TESTS_UNCORE_H
#define TESTS_UNCORE_H

#include "test.h"

#define UNCORE_DIR	PMU_DIR "/nhm_uncore"
#define MISSES		"nhm_uncore/l3_miss_any/"
#define CLOCK		"nhm_uncore/clockticks/"
#define TICK		"nhm_snapshot/tick/"
#define RATE_LIMIT	"/sys/module/nhm_uncore/parameters/max_sample_rate"

#define SELECT_ENABLE	BIT_ULL(22)
#define ROUTING_BITS	(0x3fULL << 48)
#define DEBUGCTL_PMI	BIT_ULL(13)
#define MS		1000000LL

static inline int designated(int socket)
{
	return pmu_cpu("nhm_uncore", socket);
}

static inline void make_misses(int socket, u64 n)
{
	emu_uncore(socket, 0x09, 0x03, n);
}

/* A family of events that never count each other's occurrences. */
static inline struct perf_event_attr distinct_attr(int n)
{
	return event_attr("nhm_uncore/event=%#x,umask=1/", 0x20 + n);
}

static inline int open_distinct(int n, int socket, int group)
{
	struct perf_event_attr attr = distinct_attr(n);

	return event_open_attr(&attr, -1, designated(socket), group);
}

static inline void make_distinct(int n, int socket, u64 count)
{
	emu_uncore(socket, 0x20 + n, 1, count);
}

/* The count, which must have been running the whole time. */
static inline u64 read_unscaled(int fd)
{
	struct event_count count = event_read_times(fd);

	CHECK_EQ(count.running, count.enabled);
	return count.value;
}

/* A bit for each general counter that is enabled. */
static inline int enabled_counters(int socket)
{
	int mask = 0;

	for (int n = 0; n < 8; n++)
		mask |= !!(emu_peek(socket, MSR_UNC_EVTSEL(n)) & SELECT_ENABLE) << n;
	return mask;
}

/* No interrupt can come from any uncore. */
static inline void check_disarmed(void)
{
	for (int socket = 0; socket < nr_sockets(); socket++)
		CHECK_EQ(emu_peek(socket, MSR_UNC_GLOBAL_CTRL) & ROUTING_BITS, 0);
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		CHECK_EQ(emu_cpu_peek(cpu, MSR_DEBUGCTL) & DEBUGCTL_PMI, 0);
}

/* Every register is free for another tool, and no access has ever faulted. */
static inline void check_idle(void)
{
	check_disarmed();
	for (int socket = 0; socket < nr_sockets(); socket++) {
		CHECK_EQ(enabled_counters(socket), 0);
		CHECK_EQ(emu_peek(socket, MSR_UNC_FIXED_CTRL), 0);
		CHECK_EQ(emu_peek(socket, MSR_UNC_MATCH), 0);
		CHECK_EQ(emu_peek(socket, MSR_UNC_SNOOP_MESF), 0);
	}
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_FAULTS), 0);
}

struct sampler {
	int fd;
	struct ring *ring;
};

struct tally {
	u64 samples;
	u64 events;	/* the sum of their periods */
};

static inline struct perf_event_attr sampling_attr(const char *event, u64 period)
{
	struct perf_event_attr attr = event_attr("%s", event);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	return attr;
}

/* The event starts only once its samples have somewhere to go. */
static inline struct sampler sampler_open_attr(const struct perf_event_attr *attr, int cpu)
{
	struct perf_event_attr disabled = *attr;
	struct sampler sampler;

	disabled.disabled = 1;
	sampler.fd = event_open_attr(&disabled, -1, cpu, -1);
	sampler.ring = ring_open(sampler.fd, attr, 64);
	if (!attr->disabled)
		event_enable(sampler.fd);
	return sampler;
}

static inline struct sampler sampler_open(const char *event, u64 period, int cpu)
{
	struct perf_event_attr attr = sampling_attr(event, period);

	return sampler_open_attr(&attr, cpu);
}

static inline void sampler_close(struct sampler sampler)
{
	ring_close(sampler.ring);
	close(sampler.fd);
}

/* The samples since the last call, which must come from @cpu unless that is -1. */
static inline struct tally sampler_tally(struct sampler sampler, int cpu)
{
	struct tally tally = {};
	struct sample sample;

	emu_settle();
	while (ring_sample(sampler.ring, &sample)) {
		if (cpu >= 0)
			CHECK_EQ(sample.cpu, cpu);
		tally.samples++;
		tally.events += sample.period;
	}
	CHECK_EQ(sampler.ring->lost, 0);
	return tally;
}

/* For tests that make overflows as fast as they can be served. */
static inline void lift_rate_limit(void)
{
	file_write(RATE_LIMIT, "1000000");
}

struct sampling_stats {
	u64 delivered, recovered, throttled;
};

static inline struct sampling_stats stats_of(int socket)
{
	char *rest = file_read(UNCORE_DIR "/sampling_stats"), *line;
	struct sampling_stats stats;
	int id;

	while ((line = strsep(&rest, "\n"))) {
		if (sscanf(line, "%d %llu %llu %llu", &id, &stats.delivered, &stats.recovered,
			   &stats.throttled) == 4 && id == socket)
			return stats;
	}
	fail("sampling_stats has no line for socket %d", socket);
}

#endif
