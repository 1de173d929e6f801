// SPDX-License-Identifier: GPL-2.0
/*
 * derived_socket over PMUs that belong to one socket, or have an instance in
 * each die. CPUs 0-1 and 2-3 are the dies of socket 0.
 *
 * machines: unstable-tsc
 * every-kernel: yes
 */
#include <pthread.h>

#include "memory.h"

static int open_dies(const char *driver, const char *pmu)
{
	module_load(text("fake_memory driver=%s msrs=1", driver));
	define_socket("m 1 x 64:%1$d:7 1:%1$d:8", pmu_type(pmu));
	return open_socket("m", 0);
}

static void check_dies_add_up(const char *driver, const char *pmu)
{
	int first = open_dies(driver, pmu), second = open_socket("m", 1);

	for (int die = 0; die < 4; die++) {
		happen(pmu, 2 * die, 7, 1 << 4 * die);
		happen(pmu, 2 * die, 8, 1);
	}
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		cpu_pin(cpu);
		CHECK_WHOLE(first, 64 * 0x11 + 2);
		CHECK_WHOLE(second, 64 * 0x1100 + 2);
	}
}

TEST(intels_dies_add_up)
{
	check_dies_add_up("skx", "uncore_imc_0");
}

TEST(amds_nodes_add_up)
{
	check_dies_add_up("df", "amd_df");
}

/* One operand, because on many kernels its driver can move no more. */
TEST(nothing_is_lost_while_each_die_keeps_a_cpu)
{
	static const int order[] = { 2, 3, 2, 1, 3 };
	int fd;

	module_load("fake_memory driver=df msrs=1");
	define_socket("m 1 x 1:%d:8", pmu_type("amd_df"));
	fd = open_socket("m", 0);
	for (int i = 0; i < ARRAY_SIZE(order); i++) {
		cpu_set_online(order[i], false);
		happen("amd_df", 0, 8, 1);
		happen("amd_df", order[i] == 2 ? 3 : 2, 8, 10);
		context("round %d", i);
		CHECK_EQ(event_read(fd), 11 * (i + 1));
		cpu_set_online(order[i], true);
	}
}

TEST(an_operand_that_its_driver_leaves_behind_is_missed_visibly_and_replaced)
{
	int fd = open_dies("df", "amd_df");
	struct event_count count;

	cpu_set_online(2, false);
	happen("amd_df", 3, 8, 10);
	sleep_ms(2000);
	count = event_read_times(fd);
	CHECK(count.value == 10 || (!count.value && count.running < count.enabled));

	happen("amd_df", 3, 7, 1);
	happen("amd_df", 3, 8, 1);
	CHECK_EQ(event_read(fd), count.value + 65);
}

TEST(a_die_that_is_away_shows_as_missing)
{
	int fd = open_dies("skx", "uncore_imc_0");

	happen("uncore_imc_0", 2, 8, 5);
	CHECK_WHOLE(fd, 5);
	cpu_set_online(2, false);
	cpu_set_online(3, false);
	happen("uncore_imc_0", 0, 8, 1000);
	sleep_ms(1000);
	CHECK_MISSING(fd, 5, 1000, 1500);
	CHECK_EQ(try_socket("m", 0), -ENODEV);
	close(open_socket("m", 1));

	cpu_set_online(3, true);
	/* Opening the operands again takes a grace period for each. */
	sleep_ms(300);
	event_read(fd);
	happen("uncore_imc_0", 0, 8, 10);
	happen("uncore_imc_0", 3, 8, 100);
	CHECK_MISSING(fd, 115, 1000, 2100);
}

TEST(one_die_is_not_taken_for_the_socket)
{
	cpu_set_online(2, false);
	cpu_set_online(3, false);
	module_unload("nhm_uncore");
	module_load("nhm_uncore");
	module_load("fake_memory driver=skx");
	define_socket("m 1 x 1:%d:7", pmu_type("uncore_imc_0"));
	CHECK_EQ(try_socket("m", 0), -ENODEV);
	cpu_set_online(2, true);
	close(open_socket("m", 0));
}

static void *hold_interrupts(void *unused)
{
	cpu_pin(2);
	file_write(FAKE_MEMORY "/stall_ms", "20");
	return NULL;
}

/*
 * A kernel worker that interrupts every CPU spins for as long as one holds interrupts off.
 * Loading a module leaves such work, so let that pass, and let no worker preempt this thread.
 */
static void take_cpu_0(void)
{
	cpu_pin(0);
	sleep_ms(200);
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
}

TEST(a_die_that_does_not_answer_delays_the_count_and_loses_nothing)
{
	int fd = open_dies("df", "amd_df"), closed = open_socket("m", 0);
	pthread_t thread;
	u64 start;

	take_cpu_0();
	CHECK_WHOLE(fd, 0);
	happen("amd_df", 2, 8, 5);
	CHECK(!pthread_create(&thread, NULL, hold_interrupts, NULL));
	sleep_ms(5);
	start = now_ns();
	CHECK_MISSING(fd, 0, 0, 100);
	CHECK_RANGE(now_ns() - start, 0, 3000000);
	close(closed);
	pthread_join(thread, NULL);
	CHECK_WHOLE(fd, 5);
}

/* Without a stable TSC, the scheduler's clock stops a tick after interrupts went off. */
TEST(the_wait_for_a_die_ends_at_any_moment_of_a_tick)
{
	int fd = open_dies("df", "amd_df");
	pthread_t thread;
	u64 start;

	take_cpu_0();
	for (int us = 0; us < 4000; us += 500) {
		CHECK(!pthread_create(&thread, NULL, hold_interrupts, NULL));
		sleep_ms(5);
		spin_us(us);
		start = now_ns();
		event_read(fd);
		context("%d us after waking", us);
		CHECK_RANGE(now_ns() - start, 0, 3000000);
		pthread_join(thread, NULL);
	}
}

TEST(each_socket_has_its_own_operands)
{
	int fds[2];

	module_load("fake_memory driver=scf");
	define_socket("m 1 x @1 3:%d:7 @0 2:%d:7", pmu_type("nvidia_scf_pmu_1"),
		      pmu_type("nvidia_scf_pmu_0"));
	for (int socket = 0; socket < 2; socket++)
		fds[socket] = open_socket("m", socket);
	happen("nvidia_scf_pmu_0", 0, 7, 10);
	happen("nvidia_scf_pmu_1", 0, 7, 100);
	CHECK_WHOLE(fds[0], 20);
	CHECK_WHOLE(fds[1], 300);
}

TEST(a_socket_without_its_operands_is_refused)
{
	module_load("fake_memory driver=hnf");
	define_socket("half 1 x @0 1:%d:7", pmu_type("arm_cmn_0"));
	CHECK_EQ(try_socket("half", 1), -ENOENT);
	define_socket("crossed 1 x @any 1:%d:7", pmu_type("arm_cmn_0"));
	CHECK_EQ(try_socket("crossed", 1), -EOPNOTSUPP);
}

TEST(operands_on_different_cpus_add_up)
{
	int fd;

	module_load("fake_memory driver=drw");
	define_socket("m 1 x @0 1:%d:2 10:%d:2 100:%d:2", pmu_type("ali_drw_20000"),
		      pmu_type("ali_drw_21000"), pmu_type("ali_drw_23000"));
	fd = open_socket("m", 0);
	happen("ali_drw_20000", 0, 2, 1);
	happen("ali_drw_21000", 0, 2, 2);
	happen("ali_drw_23000", 0, 2, 3);
	CHECK_WHOLE(fd, 321);
	cpu_set_online(1, false);
	happen("ali_drw_21000", 0, 2, 5);
	CHECK_EQ(event_read(fd), 371);
}

/* On Yitian 710 any open resets all of a controller's counters, and any stop stops them all. */
static int define_on_yitian(void)
{
	int type;

	module_load("fake_memory driver=drw");
	type = pmu_type("ali_drw_20000");
	define_socket("reads 1 x @0 1:%d:2", type);
	define_socket("writes 1 x @0 1:%d:1", type);
	return type;
}

TEST(yitian_another_readers_count_is_left_alone)
{
	int type = define_on_yitian(), theirs = event_open("ali_drw_20000/hif_rd/", 0);

	happen("ali_drw_20000", 0, 2, 1000);
	define_socket("more 1 x 1:%d:3", type);
	CHECK_EQ(try_socket("reads", 0), -EBUSY);
	happen("ali_drw_20000", 0, 2, 1);
	CHECK_WHOLE(theirs, 1001);
}

TEST(yitian_a_second_reader_shares_the_counters)
{
	int first, second;

	define_on_yitian();
	first = open_socket("reads", 0);
	happen("ali_drw_20000", 0, 2, 1000);
	second = open_socket("reads", 0);
	happen("ali_drw_20000", 0, 2, 30);
	CHECK_WHOLE(second, 30);
	close(second);
	happen("ali_drw_20000", 0, 2, 4);
	CHECK_WHOLE(first, 1034);
}

TEST(yitian_another_operand_costs_a_step_and_no_more)
{
	int reads, writes;

	define_on_yitian();
	reads = open_socket("reads", 0);
	/* With an unstable TSC, perf's clock can be a tick behind the one that times the sleep. */
	sleep_ms(110);
	writes = open_socket("writes", 0);
	CHECK_MISSING(reads, 0, 100, 300);
	happen("ali_drw_20000", 0, 2, 30);
	CHECK_EQ(event_read(reads), 30);

	close(writes);
	event_read(reads);
	happen("ali_drw_20000", 0, 2, 4);
	CHECK_EQ(event_read(reads), 34);
}
