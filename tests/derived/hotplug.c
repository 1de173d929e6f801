// SPDX-License-Identifier: GPL-2.0
/*
 * Both PMUs while CPUs and sockets come and go, and across suspend.
 *
 * machines: nehalem power7 power10
 * every-kernel: yes
 */
#include "metrics.h"

#define MEM_BYTES	"derived_socket/mem_bytes/"

static void cycle_cpu(int cpu)
{
	cpu_set_online(cpu, false);
	cpu_set_online(cpu, true);
}

TEST(a_task_counts_on_a_cpu_that_came_back)
{
	int fd = open_family(WASTED);

	cpu_pin(0);
	for (int round = 1; round <= 3; round++) {
		cycle_cpu(1);
		sleep_ms(100);
		child_uops(1, 100, 40);
		CHECK_WHOLE(fd, 60 * round);
		CHECK_EQ(core_counters_in_use(1), 2);
	}
}

/* perf record opens every event for one task on one CPU. */
TEST(a_task_metric_for_one_cpu_counts_once_that_cpu_is_back)
{
	int before = MUST(try_open(WASTED, 0, 1)), meanwhile;

	cpu_pin(0);
	cpu_set_online(1, false);
	meanwhile = MUST(try_open("derived/td_retiring/", 0, 1));
	cpu_set_online(1, true);
	sleep_ms(100);
	uops(77, 7);
	cpu_pin(1);
	uops(5000, 1000);
	CHECK_EQ(event_read(before), 4000);
	CHECK_EQ(event_read(meanwhile), 1000);
}

TEST(a_cpus_event_ends_with_it_and_a_new_one_works)
{
	int old = event_open(WASTED, 1), fresh;

	child_uops(1, 10, 0);
	cycle_cpu(1);
	fresh = event_open(WASTED, 1);
	child_uops(1, 500, 0);
	CHECK_EQ(event_read(old), 10);
	CHECK_WHOLE(fresh, 500);
}

TEST(an_ended_event_takes_no_counter_when_its_cpu_returns)
{
	event_open(WASTED, 1);
	cycle_cpu(1);
	sleep_ms(100);
	CHECK_EQ(core_counters_in_use(1), 0);
}

TEST(a_task_freezes_where_an_operand_does_not_come_back)
{
	int fd;

	module_load("fake_uncore");
	define("m 1 x 1:4:" SPELL(ISSUED) " -1:%d:0", pmu_type("fake_cpu"));
	cpu_pin(0);
	fd = open_task("derived/m/");
	uops(10, 0);
	file_write("/sys/module/fake_uncore/parameters/refuse", "1");
	cycle_cpu(1);

	cpu_pin(1);
	uops(5000, 0);
	work_us(20000);
	CHECK_MISSING(fd, 10, 19, 60);
	cpu_pin(0);
	uops(1, 0);
	CHECK_MISSING(fd, 11, 19, 60);

	/* The next open tries again, for everyone. */
	file_write("/sys/module/fake_uncore/parameters/refuse", "0");
	open_task("derived/m/");
	cpu_pin(1);
	uops(100, 0);
	CHECK_MISSING(fd, 111, 19, 60);
}

X86_TEST(a_socket_counts_on_while_its_cpus_take_turns)
{
	struct perf_event_attr attr = event_attr(MEM_BYTES);
	int fd = event_open_socket(MEM_BYTES, 1), paused = event_open_socket(MEM_BYTES, 1), unused;
	u64 enabled;

	attr.disabled = 1;
	unused = event_open_attr(&attr, -1, 2, -1);
	dram(1, 1, 0);
	event_disable(paused);
	enabled = event_read_times(paused).enabled;

	for (int round = 1; round <= 6; round++) {
		int cpu = pmu_cpu("nhm_uncore", 1);

		context("round %d", round);
		dram(1, 3, 0);
		cpu_set_online(cpu, false);
		CHECK_EQ(pmu_cpu("derived_socket", 1), cpu ^ 1);
		dram(1, 0, 4);
		CHECK_WHOLE(fd, 64 * (10 * round - 2));
		cpu_set_online(cpu, true);
		dram(1, 3, 0);
	}
	CHECK_WHOLE(fd, 64 * 61);
	CHECK_WHOLE(paused, 64);
	CHECK_EQ(event_read_times(paused).enabled, enabled);
	CHECK_EQ(event_read_times(unused).enabled, 0);

	event_enable(paused);
	event_enable(unused);
	dram(1, 1, 1);
	CHECK_WHOLE(paused, 64 * 3);
	CHECK_WHOLE(unused, 64 * 2);
}

X86_TEST(a_socket_that_left_shows_as_not_running_and_new_events_work)
{
	int old = event_open_socket(MEM_BYTES, 1), other = event_open_socket(MEM_BYTES, 0), fresh;

	dram(1, 10, 0);
	cpu_set_online(2, false);
	cpu_set_online(3, false);
	CHECK_STR(file_read(DERIVED_SOCKET "/cpumask"), "0");
	CHECK_EQ(try_open(MEM_BYTES, -1, 2), -ENODEV);
	sleep_ms(500);
	cpu_set_online(3, true);
	cpu_set_online(2, true);
	CHECK_STR(file_read(DERIVED_SOCKET "/cpumask"), "0,3");

	fresh = event_open_socket(MEM_BYTES, 1);
	dram(0, 1, 0);
	dram(1, 7, 0);
	CHECK_WHOLE(fresh, 64 * 7);
	CHECK_WHOLE(other, 64);
	CHECK_MISSING(old, 64 * 10, 500, 10000);
}

static void check_exact_or_marked(int fd, u64 want, int *exact)
{
	struct event_count count = event_read_times(fd);

	CHECK(count.enabled);
	if (count.running == count.enabled)
		CHECK_EQ(count.value, want);
	else
		CHECK_RANGE(count.value, 0, want);
	*exact += count.value == want;
}

static void open_and_count(int *exact_sockets, int *exact_tasks)
{
	struct perf_event_attr attr = event_attr(MEM_BYTES);
	int socket, task = open_task(WASTED);

	attr.disabled = 1;
	do {
		socket = perf_open(&attr, -1, 2 + random_below(2), -1, 0);
	} while (socket == -ENODEV);
	CHECK_RANGE(socket, 0, 1000);

	dram(1, 1000, 0);
	sleep_ms(random_below(20));
	event_enable(socket);
	dram(1, 2, 1);
	uops(9, 4);
	sleep_ms(random_below(20));
	event_disable(socket);
	dram(1, 1000, 0);
	sleep_ms(random_below(20));

	check_exact_or_marked(socket, 64 * 3, exact_sockets);
	check_exact_or_marked(task, 5, exact_tasks);
	close(socket);
	close(task);
}

X86_TEST(opening_during_hotplug)
{
	int rounds = 0, sockets = 0, tasks = 0, status;
	pid_t plugger = fork_child();

	cpu_pin(!plugger);
	if (!plugger) {
		for (int i = test_variable("ROUNDS", 16); i; i--) {
			cycle_cpu(pmu_cpu("nhm_uncore", 1));
			sleep_ms(30);
		}
		_exit(0);
	}
	while (!MUST(waitpid(plugger, &status, WNOHANG))) {
		context("round %d", rounds++);
		open_and_count(&sockets, &tasks);
	}
	printf("of %d, %d for the socket and %d for the task were exact\n", rounds, sockets, tasks);
	CHECK_EQ(status, 0);
	CHECK_RANGE(sockets, rounds / 4 + 1, rounds);
	CHECK_EQ(tasks, rounds);
	CHECK_EQ(uncore_counters_in_use(1), 0);
}

X86_TEST(suspend)
{
	int task = open_family(WASTED), cpu = event_open("derived/td_slots/", 0);
	int boot = event_open_socket(MEM_BYTES, 0), other = event_open_socket(MEM_BYTES, 1);

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	event_reset(cpu, 0);
	cpu_pin(0);
	uops(1000, 0);
	emu_core(CYCLES, 1000, EMU_USER);
	dram(0, 1000, 0);
	dram(1, 1000, 0);

	suspend_to_ram();
	sleep_ms(100);
	child_uops(0, 250, 0);
	child_uops(3, 250, 0);
	emu_core(CYCLES, 500, EMU_USER);
	dram(0, 500, 0);
	dram(1, 500, 0);

	CHECK_EQ(event_read(task), 1500);
	CHECK_WHOLE(cpu, 4 * 1500);
	CHECK_EQ(event_read(boot), 64 * 1500);
	CHECK_MISSING(other, 64 * 1000, 100, 60000);
}

/* The kernel does not restore the counters of the events that run on the boot CPU. */
X86_TEST(a_sum_over_its_group_carries_it_across_suspend)
{
	struct perf_event_attr attr[] = {
		event_attr(OP_ISSUED), event_attr(OP_RETIRED), event_attr("derived/add0=1,sub1=1/"),
		event_attr("derived/add0=2/"),
	};
	int fds[ARRAY_SIZE(attr)];

	for (int i = 0; i < ARRAY_SIZE(attr); i++)
		fds[i] = event_open_attr(&attr[i], -1, 0, i ? fds[0] : -1);
	cpu_pin(0);
	uops(1000, 300);
	suspend_to_ram();
	uops(50, 20);
	CHECK_WHOLE(fds[0], 1050);
	CHECK_WHOLE(fds[2], 730);
	CHECK_WHOLE(fds[3], 2100);
}
