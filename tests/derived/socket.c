// SPDX-License-Identifier: GPL-2.0
/*
 * derived_socket over uncore PMUs of every kind.
 *
 * machines: nehalem
 * modules: intel_uncore nhm_uncore fake_uncore
 */
#include "metrics.h"

#define MEM_BYTES	"derived_socket/mem_bytes/"
#define DESIGNATED_CPU	PMU_DIR "/nhm_uncore/designated_cpu"
#define FAKE_TOTALS	"/sys/module/fake_uncore/parameters/totals"
#define FOREIGN_SELECT	0x400160

/* With attributes of its own, so that it is no duplicate of one on another CPU. */
static int open_apart(const char *event, int cpu)
{
	struct perf_event_attr attr = event_attr("%s", event);

	attr.wakeup_events = cpu;
	return event_open_attr(&attr, -1, cpu, -1);
}

TEST(any_cpu_names_its_socket)
{
	int fds[4];

	for (int cpu = 0; cpu < 4; cpu++)
		fds[cpu] = open_apart(MEM_BYTES, cpu);
	dram(0, 10, 1);
	dram(1, 200, 20);
	for (int cpu = 0; cpu < 4; cpu++)
		CHECK_WHOLE(fds[cpu], 64 * (cpu_socket(cpu) ? 220 : 11));
	CHECK_STR(file_read(DERIVED_SOCKET "/cpumask"), "0,2");
	CHECK_EQ(uncore_counters_in_use(1), 2);

	for (int cpu = 0; cpu < 4; cpu++)
		close(fds[cpu]);
	CHECK_EQ(uncore_counters_in_use(0) + uncore_counters_in_use(1), 0);
}

TEST(disable_enable_and_reset)
{
	int fd = event_open_socket(MEM_BYTES, 1);

	dram(1, 1, 1);
	event_disable(fd);
	dram(1, 500, 500);
	sleep_ms(1);
	event_enable(fd);
	dram(1, 1, 0);
	event_open_socket("derived_socket/l3_misses/", 1);
	dram(1, 1, 0);
	CHECK_WHOLE(fd, 64 * 4);
	event_reset(fd, 0);
	dram(1, 0, 1);
	CHECK_WHOLE(fd, 64);
}

TEST(the_designated_cpu_need_not_be_the_first)
{
	int fd;

	file_write(DESIGNATED_CPU, "3");
	fd = event_open(MEM_BYTES, 2);
	dram(1, 5, 2);
	CHECK_WHOLE(fd, 64 * 7);
	CHECK_EQ(file_try_write(DESIGNATED_CPU, "2"), -EBUSY);
	close(fd);
	file_write(DESIGNATED_CPU, "2");
}

TEST(operands_of_two_pmus_on_two_cpus_add_up)
{
	int fd;

	file_write(DESIGNATED_CPU, "3");
	define_socket("both 1 x 1:%d:0x309 10:%d:0x1020", pmu_type("nhm_uncore"),
		      pmu_type("uncore"));
	fd = event_open_socket("derived_socket/both/", 1);
	emu_uncore(1, 0x09, 0x01, 7);
	emu_uncore(1, 0x20, 0x10, 30);
	emu_uncore(0, 0x20, 0x10, 999);
	CHECK_WHOLE(fd, 307);
}

TEST(a_pmu_with_a_scope_counts_once)
{
	int fds[4];

	if (!pmu_exists("fake_scope"))
		skip("this kernel has no pmu->scope");
	define_socket("both 1 x 1:%d:0 10:%d:0", pmu_type("fake_scope"), pmu_type("fake_last"));
	for (int cpu = 0; cpu < 4; cpu++)
		fds[cpu] = open_apart("derived_socket/both/", cpu);
	file_write(FAKE_TOTALS, "3,40");
	for (int cpu = 0; cpu < 4; cpu++)
		CHECK_WHOLE(fds[cpu], cpu_socket(cpu) ? 440 : 33);

	cpu_set_online(2, false);
	file_write(FAKE_TOTALS, "3,50");
	CHECK_WHOLE(fds[2], 550);
}

TEST(what_cannot_be_read_as_one_socket_is_refused)
{
	define_socket("cores 1 x 1:%d:0", pmu_type("fake_core"));
	CHECK_EQ(try_open("derived_socket/cores/", -1, 2), -EOPNOTSUPP);

	file_write(DESIGNATED_CPU, "2");
	define_socket("apart 1 x 1:%d:0x309 1:%d:0", pmu_type("nhm_uncore"), pmu_type("fake_last"));
	CHECK_EQ(try_open("derived_socket/apart/", -1, 2), -EXDEV);
	CHECK_EQ(uncore_counters_in_use(1), 0);
	module_unload("fake_uncore");
}

TEST(a_type_number_that_changes_hands_is_noticed)
{
	int type = pmu_type("fake_last");

	define_socket("m 1 x 1:%d:0", type);
	module_unload("fake_uncore");
	CHECK_EQ(try_open("derived_socket/m/", -1, 0), -ENOENT);
	module_load("fake_uncore reverse=1");
	CHECK(pmu_type("fake_last") != type);
	CHECK_EQ(try_open("derived_socket/m/", -1, 0), -ENOENT);
	module_unload("fake_uncore");
	module_load("fake_uncore");
	event_open("derived_socket/m/", 0);
}

TEST(bad_events_are_refused)
{
	struct perf_event_attr attr = event_attr(MEM_BYTES);
	int leader = event_open(MEM_BYTES, 0);

	CHECK_EQ(perf_open(&attr, 0, -1, -1, 0), -EINVAL);
	CHECK_EQ(perf_open(&attr, 0, 0, -1, 0), -EINVAL);
	CHECK_EQ(perf_open(&attr, -1, 0, leader, 0), -EINVAL);
	attr.exclude_kernel = 1;
	CHECK_EQ(perf_open(&attr, -1, 0, -1, 0), -EINVAL);
	attr = event_attr(MEM_BYTES);
	attr.sample_period = 100;
	CHECK_EQ(perf_open(&attr, -1, 0, -1, 0), -EOPNOTSUPP);
	attr = event_attr_raw(attr.type, 0);
	CHECK_EQ(perf_open(&attr, -1, 0, -1, 0), -EINVAL);
	CHECK_EQ(file_try_write(DERIVED_SOCKET "/define", "m 1 x 1:4:0x3c"), -EINVAL);
}

TEST(a_ninth_operand_is_busy)
{
	char *line = "nine 1 x";

	for (int umask = 1; umask <= 9; umask++)
		line = text("%s 1:%d:0x%x20", line, pmu_type("nhm_uncore"), umask);
	define_socket("%s", line);
	CHECK_EQ(try_open("derived_socket/nine/", -1, 0), -EBUSY);
	CHECK_EQ(uncore_counters_in_use(0), 0);
}

/* At paranoid 0 anyone may count a socket, but not match addresses. */
TEST(sharing_does_not_skip_an_operands_own_check)
{
	struct perf_event_attr match = event_attr("nhm_uncore/event=0x35,umask=2,match=4,addr=64/");

	define_socket("spy 1 x 1:%u:%#llx:%#llx", match.type, match.config, match.config1);
	event_open("derived_socket/spy/", 0);
	sysctl_set("kernel/perf_event_paranoid", 0);
	become_tester();
	event_open(MEM_BYTES, 0);
	CHECK_EQ(try_open("derived_socket/spy/", -1, 0), -EACCES);
}

/* Another tool takes the counter of DRAM writes, and the @others that are free. */
static void take_counters(bool others)
{
	klog_expect("socket 1");
	for (int n = 0; n < 8; n++) {
		u64 select = emu_peek(1, MSR_UNC_EVTSEL(n));

		if (select & BIT_ULL(22) ? (select & 0xff) == 0x2f : others) {
			emu_poke(1, MSR_UNC_EVTSEL(n), FOREIGN_SELECT);
			emu_poke(1, MSR_UNC_PMC(n), 123456);
		}
	}
}

TEST(an_operand_without_a_counter_stops_the_metric)
{
	int fd = event_open_socket(MEM_BYTES, 1);

	dram(1, 10, 5);
	sleep_ms(10);
	CHECK_WHOLE(fd, 64 * 15);
	take_counters(true);
	dram(1, 1000, 1000);
	sleep_ms(3000);
	CHECK_MISSING(fd, 64 * 15, 2990, 3100);
}

/* Both streams are steady, so scaling up by the time lost has to give the truth. */
TEST(a_lost_step_is_lost_for_every_operand)
{
	int fd = event_open_socket(MEM_BYTES, 1);
	struct event_count count;
	u64 lines;

	emu_uncore_rate(1, 0x2c, 0x01, 9000000);
	emu_uncore_rate(1, 0x2f, 0x01, 1000000);
	sleep_ms(2500);
	take_counters(false);
	sleep_ms(2500);
	event_disable(fd);
	lines = emu_uncore_rate(1, 0x2c, 0x01, 0) + emu_uncore_rate(1, 0x2f, 0x01, 0);

	count = event_read_times(fd);
	CHECK_RANGE((count.enabled - count.running) / 1000000, 100, 2100);
	CHECK_RANGE(count.value / 64.0 * count.enabled / count.running, lines * 0.99, lines * 1.01);
}
