// SPDX-License-Identifier: GPL-2.0
/*
 * A move changes nothing that the user chose, whatever shares a group with our events.
 *
 * machines: nehalem
 * every-kernel: yes
 */
#include <sys/mman.h>

#include "../uncore/uncore.h"

#define MEM_BYTES	"derived_socket/mem_bytes/"
#define RETIRING	"derived/td_retiring/"
#define RETIRED		0x02c2

/* Socket 1 has these two, and starts on the first. */
#define OLD_CPU		2
#define NEW_CPU		3

static int open_in(const char *event, int cpu, int leader)
{
	struct perf_event_attr attr = event_attr("%s", event);

	return event_open_attr(&attr, -1, cpu, leader);
}

static int open_software(int config, int cpu, int leader)
{
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_SOFTWARE, config);

	return event_open_attr(&attr, -1, cpu, leader);
}

static void bounce(void)
{
	int cpu = designated(1);

	cpu_set_online(cpu, false);
	cpu_set_online(cpu, true);
}

static void fault_on(int cpu)
{
	char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	cpu_pin(cpu);
	*page = 1;
	cpu_pin(0);
}

/* Many kernels can never move such a group. */
TEST(a_cgroup_event_cannot_lead_an_uncore_event)
{
	struct perf_event_attr clock = event_attr_raw(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct perf_event_attr misses = event_attr(MISSES);
	int leader = MUST(perf_open(&clock, cgroup_make("job"), OLD_CPU, -1, PERF_FLAG_PID_CGROUP));

	CHECK_EQ(perf_open(&misses, -1, OLD_CPU, leader, 0), -EINVAL);
	cpu_set_online(OLD_CPU, false);
}

TEST(software_events_that_were_left_by_their_leaders_end)
{
	static const char *const events[] = { MISSES, MEM_BYTES };
	int left[2], kept[2];

	for (int i = 0; i < 2; i++) {
		int leader = event_open(events[i], OLD_CPU);

		left[i] = open_software(PERF_COUNT_SW_PAGE_FAULTS, OLD_CPU, leader);
		kept[i] = event_open(events[i], OLD_CPU);
		close(leader);
	}
	bounce();
	for (int i = 0; i < 2; i++) {
		u64 before = event_read(left[i]);

		fault_on(NEW_CPU);
		CHECK_EQ(event_read(left[i]), before);
	}
	make_misses(1, 5);
	emu_uncore(1, 0x2c, 0x01, 5);
	CHECK_EQ(read_unscaled(kept[0]), 5);
	CHECK_EQ(read_unscaled(kept[1]), 64 * 5);
}

TEST(disabled_events_stay_so_after_a_parked_event_moves_again)
{
	struct perf_event_attr pinned = event_attr(MISSES);
	int early, late;

	cpu_pin(0);
	file_write(UNCORE_DIR "/designated_cpu", "1");
	pinned.pinned = 1;
	event_open_attr(&pinned, -1, designated(1), -1);
	early = event_open_socket(MISSES, 0);
	make_misses(0, 7);
	event_disable(early);
	for (int cpu = 3; cpu > 0; cpu--)
		cpu_set_online(cpu, false);
	make_misses(0, 100);
	CHECK_EQ(event_read(early), 7);

	for (int cpu = 1; cpu < 4; cpu++)
		cpu_set_online(cpu, true);
	late = event_open_socket(MISSES, 1);
	event_disable(late);
	cpu_set_online(designated(1), false);
	make_misses(1, 100);
	CHECK_EQ(event_read(late), 0);
}

/* Where the kernel moves the oldest pinned group first, no callback announces these. */
TEST(pinned_and_disabled_events_stay_so)
{
	static const char *const events[] = { MISSES, MEM_BYTES };
	int off[4], on[2];

	for (size_t i = 0; i < ARRAY_SIZE(off); i++) {
		struct perf_event_attr attr = event_attr("%s", events[i % 2]);

		attr.pinned = i < 2;
		attr.disabled = 1;
		off[i] = event_open_attr(&attr, -1, OLD_CPU, -1);
	}
	for (int i = 0; i < 2; i++)
		on[i] = event_open(events[i], OLD_CPU);

	emu_uncore_rate(1, 0x09, 0x03, 1000000);
	emu_uncore_rate(1, 0x2c, 0x01, 1000000);
	for (int round = 0; round < 3; round++)
		bounce();
	u64 misses = emu_uncore_rate(1, 0x09, 0x03, 0), reads = emu_uncore_rate(1, 0x2c, 0x01, 0);

	CHECK_EQ(read_unscaled(on[0]), misses);
	CHECK_EQ(read_unscaled(on[1]), 64 * reads);
	for (size_t i = 0; i < ARRAY_SIZE(off); i++) {
		context("event %zu", i);
		CHECK_EQ(event_read_times(off[i]).enabled, 0);
	}
}

TEST(a_disabled_software_member_stays_so)
{
	static const char *const leaders[] = { MISSES, MEM_BYTES };
	int members[2];

	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = event_attr_raw(PERF_TYPE_SOFTWARE,
							     PERF_COUNT_SW_CPU_CLOCK);

		attr.disabled = 1;
		members[i] = event_open_attr(&attr, -1, OLD_CPU, event_open(leaders[i], OLD_CPU));
	}
	bounce();
	sleep_ms(10);
	for (int i = 0; i < 2; i++)
		CHECK_EQ(event_read_times(members[i]).enabled, 0);
}

TEST(an_event_for_one_cpu_never_counts_another)
{
	int led[2] = { open_software(PERF_COUNT_SW_PAGE_FAULTS, OLD_CPU, -1),
		       open_in(RETIRING, OLD_CPU, -1) };
	int misses[] = { open_in(MISSES, OLD_CPU, led[0]), open_in(MISSES, OLD_CPU, led[1]),
			 open_in(MISSES, OLD_CPU, -1) };
	int bytes = open_in(MEM_BYTES, OLD_CPU, -1);
	int bound[] = {
		led[0], open_software(PERF_COUNT_SW_PAGE_FAULTS, OLD_CPU, misses[2]),
		open_software(PERF_COUNT_SW_PAGE_FAULTS, OLD_CPU, bytes),
		led[1], open_in(RETIRING, OLD_CPU, misses[2]), open_in(RETIRING, OLD_CPU, bytes),
	};
	u64 before[ARRAY_SIZE(bound)];

	/* So that the metric's operand is there to be misread. */
	open_in(RETIRING, NEW_CPU, -1);
	fault_on(OLD_CPU);
	emu_core_on(OLD_CPU, RETIRED, 10, EMU_USER);
	cpu_set_online(OLD_CPU, false);
	for (size_t i = 0; i < ARRAY_SIZE(bound); i++)
		before[i] = event_read(bound[i]);

	fault_on(NEW_CPU);
	emu_core_on(NEW_CPU, RETIRED, 5000, EMU_USER);
	make_misses(1, 9);
	for (size_t i = 0; i < ARRAY_SIZE(bound); i++) {
		context("event %zu", i);
		CHECK(before[i]);
		CHECK_EQ(event_read(bound[i]), before[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(misses); i++)
		CHECK_EQ(read_unscaled(misses[i]), 9);
}

TEST(a_sum_over_a_member_that_moves_scales_to_the_truth)
{
	int sums[] = {
		open_in("derived/add0=64/", OLD_CPU,
			open_in("nhm_uncore/qmc_normal_reads_any/", OLD_CPU, -1)),
		open_in("derived/add0=1/", OLD_CPU, open_in(MEM_BYTES, OLD_CPU, -1)),
	};
	u64 start, rate = 1000000;
	struct event_count first[2];

	emu_uncore_rate(1, 0x2c, 0x01, rate);
	start = now_ns();
	for (int i = 0; i < 2; i++)
		first[i] = event_read_times(sums[i]);
	for (int round = 0; round < 4; round++) {
		sleep_ms(40);
		bounce();
	}

	for (int i = 0; i < 2; i++) {
		struct event_count count = event_read_times(sums[i]);
		double truth = 64e-9 * rate * (now_ns() - start);

		context("sum %d", i);
		CHECK_RANGE((double)(count.value - first[i].value) *
			    (count.enabled - first[i].enabled) / (count.running - first[i].running),
			    truth * 0.98, truth * 1.02);
	}
}

/* No two of these groups fit together. Returns the sum that ends it. */
static int open_large_group(int which, int leader)
{
	for (int n = 1; n < 6; n++)
		open_distinct(5 * which + n, 1, leader);
	return open_in("derived/add1=1/", designated(1), leader);
}

static void check_never_falls(int *sums, int nr, int moves)
{
	u64 last[nr];
	pid_t child;
	int status;

	for (int i = 0; i < nr; i++)
		last[i] = event_read_times(sums[i]).running;
	child = MUST(fork());
	if (!child) {
		while (moves--)
			bounce();
		_exit(0);
	}
	while (!MUST(waitpid(child, &status, WNOHANG))) {
		for (int i = 0; i < nr; i++) {
			struct event_count now = event_read_times(sums[i]);

			context("sum %d", i);
			CHECK_RANGE(now.running, last[i], now.enabled);
			last[i] = now.running;
		}
		sleep_ms(1);
	}
	CHECK_EQ(status, 0);
}

TEST(running_time_does_not_fall_in_a_group_that_waits_after_a_move)
{
	int sums[3];

	for (int i = 0; i < 3; i++)
		sums[i] = open_large_group(i, open_distinct(0, 1, -1));
	check_never_falls(sums, 3, 8);
}

/* Most kernels move the groups in the order of their age, whoever's turn it is. */
TEST(running_time_does_not_fall_in_a_group_that_waits_until_the_next_move)
{
	struct perf_event_attr clock = event_attr_raw(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	const char *turn_ms = PMU_DIR "/nhm_uncore/perf_event_mux_interval_ms";
	int older, sum;

	/* One change of turn, and then no more. */
	file_write(turn_ms, "1000");
	older = open_distinct(0, 1, -1);
	open_large_group(0, older);
	sum = open_large_group(1, open_distinct(0, 1, -1));
	file_write(turn_ms, "100000");
	sleep_ms(1100);
	bounce();

	/* A group that cpu-clock leads ends in a move, and so makes room during it. */
	clock.pinned = true;
	open_large_group(2, event_open_attr(&clock, -1, designated(1), -1));
	MUST(ioctl(older, PERF_EVENT_IOC_DISABLE, 0));
	check_never_falls(&sum, 1, 1);
}
