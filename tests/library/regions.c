// SPDX-License-Identifier: GPL-2.0
/*
 * libnhm-uncore over known traffic. tests/tool/host/library.sh has what needs no counters.
 *
 * machines: nehalem
 * libs: -lnhm-uncore
 */
#include <pthread.h>

#include "values.h"

#define UOPS	0x10e

static struct nhm_session *session;
static struct nhm_region *region;
static pthread_barrier_t barrier;

static void open_session(const char *events, const char *metrics)
{
	session = must_open(events, metrics);
	region = nhm_region_get(session, "work");
}

static void work(u64 cycles, u64 instructions)
{
	emu_core(0x3c, cycles, EMU_USER);
	emu_core(0xc0, instructions, EMU_USER);
}

TEST(nested_regions_are_exact)
{
	struct nhm_region *inner;

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_session("cycles,instructions,derived/td_retiring/", "ipc");
	inner = nhm_region_get(session, "inner");
	work(77, 77);
	nhm_begin(region);
	work(1000, 500);
	for (int i = 0; i < 3; i++) {
		nhm_begin(inner);
		/* It moves, and so has other counters at the end. */
		cpu_pin(i);
		work(1000, 2500);
		emu_core(0x2c2, 40, EMU_USER);
		nhm_end(inner);
	}
	nhm_end(region);
	work(77, 77);

	CHECK_EQ(exact(inner, "cycles", -1), 3000);
	CHECK_EQ(exact(inner, "derived/td_retiring/", -1), 120);
	CHECK_EQ(exact(region, "instructions", -1), 8000);
	CHECK(exact(inner, "ipc", -1) == 2.5 && exact(region, "ipc", -1) == 2);
}

static long system_reads(void)
{
	return atol(strstr(file_read("/proc/self/io"), "syscr:") + strlen("syscr:"));
}

static long reads_of_passes(int passes)
{
	long before = system_reads();

	for (int i = 0; i < passes; i++) {
		nhm_begin(region);
		work(10, 7);
		nhm_end(region);
	}
	return system_reads() - before;
}

/* Each pass reads two counters twice. */
TEST(rdpmc_is_used_where_allowed)
{
	long idle = reads_of_passes(0);

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_session("cycles,instructions", NULL);
	CHECK_EQ(reads_of_passes(100), idle);

	file_write("/sys/devices/cpu/rdpmc", "0");
	open_session("cycles,instructions", NULL);
	idle = reads_of_passes(100) - idle;
	file_write("/sys/devices/cpu/rdpmc", "1");
	CHECK_EQ(idle, 400);
	CHECK_EQ(exact(region, "instructions", -1), 700);
}

TEST(a_counter_that_wraps)
{
	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_session("r10e", NULL);
	nhm_begin(region);
	emu_core(UOPS, 5000000000, EMU_USER);
	nhm_end(region);
	CHECK_EQ(exact(region, "r10e", -1), 5000000000);
}

static void *pass_together(void *nth)
{
	CHECK_EQ(nhm_attach(session), 0);
	nhm_begin(region);
	pthread_barrier_wait(&barrier);
	emu_core(UOPS, 100, EMU_USER);
	emu_uncore(1, 0x2c, 0x01, 10);
	sleep_ms(100);
	pthread_barrier_wait(&barrier);
	nhm_end(region);
	return NULL;
}

TEST(a_socket_counts_once_for_all_threads)
{
	pthread_t thread[4];

	open_session("r10e,mem_read_bytes,duration_time", NULL);
	pthread_barrier_init(&barrier, NULL, ARRAY_SIZE(thread));
	emu_uncore(1, 0x2c, 0x01, 999);
	for (int i = 0; i < ARRAY_SIZE(thread); i++)
		pthread_create(&thread[i], NULL, pass_together, NULL);
	for (int i = 0; i < ARRAY_SIZE(thread); i++)
		pthread_join(thread[i], NULL);
	emu_uncore(1, 0x2c, 0x01, 999);

	CHECK_EQ(exact(region, "r10e", -1), 400);
	CHECK_EQ(exact(region, "mem_read_bytes", 0), 0);
	CHECK_EQ(exact(region, "mem_read_bytes", 1), 40 * 64);
	CHECK_RANGE(exact(region, "duration_time", -1) / 1e6, 100, 150);
}

TEST(a_socket_that_goes_offline_is_not_exact)
{
	cpu_pin(0);
	open_session("mem_read_bytes", NULL);
	nhm_begin(region);
	cpu_set_online(socket_cpu(1, 0), false);
	cpu_set_online(socket_cpu(1, 1), false);
	sleep_ms(1000);
	nhm_end(region);
	CHECK_EQ(exact(region, "mem_read_bytes", 0), 0);
	CHECK(value_of(region, "mem_read_bytes", 1)->quality < NHM_ESTIMATE);
	CHECK_CONTAINS(value_of(region, "mem_read_bytes", 1)->reason, "offline");

	cpu_set_online(socket_cpu(1, 0), true);
	region = nhm_region_get(session, "later");
	nhm_begin(region);
	emu_uncore(1, 0x2c, 0x01, 10);
	nhm_end(region);
	CHECK_EQ(exact(region, "mem_read_bytes", 1), 10 * 64);
}

TEST(a_pass_that_suspends_the_machine_has_no_value)
{
	cpu_pin(0);
	open_session("r10e", NULL);
	nhm_begin(region);
	suspend_to_ram();
	nhm_end(region);
	CHECK_EQ(value_of(region, "r10e", -1)->quality, NHM_MISSING);
	CHECK_CONTAINS(value_of(region, "r10e", -1)->reason, "suspended");

	sleep_ms(10);
	region = nhm_region_get(session, "later");
	nhm_begin(region);
	emu_core(UOPS, 400, EMU_USER);
	nhm_end(region);
	CHECK_EQ(exact(region, "r10e", -1), 400);
}

TEST(on_request_the_instruction_is_never_used)
{
	setenv("NHM_UNCORE_RDPMC", "0", true);
	open_session("r10e", NULL);
	file_write("/sys/bus/event_source/devices/cpu/rdpmc", "0");
	nhm_begin(region);
	emu_core(UOPS, 400, EMU_USER);
	nhm_end(region);
	file_write("/sys/bus/event_source/devices/cpu/rdpmc", "1");
	CHECK_EQ(exact(region, "r10e", -1), 400);
}

/* Six events for four counters. Most passes are over before any of them has to give way. */
TEST(multiplexed_counts_are_scaled_and_marked)
{
	const struct nhm_value *uops;

	emu_core_rate(UOPS, 500000000);
	open_session("r10e,r2c2,r1a2,r2a2,r4a2,r8a2,instructions,cycles:D", NULL);
	for (int i = 0; i < 200; i++) {
		nhm_begin(region);
		work_us(400);
		nhm_end(region);
	}
	uops = value_of(region, "r10e", -1);
	CHECK_EQ(uops->quality, NHM_PARTIAL);
	CHECK_RANGE(100 * uops->counted, 30, 90);
	CHECK_RANGE(1000 * uops->value / exact(region, "cycles:D", -1), 475, 525);
}

TEST(an_approximate_formula_is_marked)
{
	open_session(NULL, "td_be_bound");
	nhm_begin(region);
	nhm_end(region);
	CHECK_EQ(value_of(region, "td_be_bound", -1)->quality, NHM_ESTIMATE);
}

TEST(an_ordinary_user)
{
	become_tester();
	CHECK(!nhm_open("mem_read_bytes", NULL, NULL));
	CHECK_EQ(nhm_error_code(), NHM_ERROR_REFUSED);
	CHECK_CONTAINS(nhm_error_message(), "permission denied");

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_session(NULL, "ipc");
	CHECK_CONTAINS(nhm_warnings(session), "user space only");
	nhm_begin(region);
	work(100, 300);
	nhm_end(region);
	CHECK_EQ(exact(region, "ipc", -1), 3);
}

TEST(the_module_may_load_after_the_first_session)
{
	module_unload("nhm_uncore");
	CHECK(!nhm_open("nhm_uncore/l3_miss_any/", NULL, NULL));
	module_load("nhm_uncore");
	open_session("nhm_uncore/l3_miss_any/", NULL);
	nhm_close(session);
	module_unload("nhm_uncore");
}

/* The pages for RDPMC are not inherited. */
TEST(a_child_leaves_the_parent_counting)
{
	int status;

	open_session("r10e", NULL);
	nhm_begin(region);
	if (!MUST(fork())) {
		emu_core(UOPS, 999, EMU_USER);
		CHECK_EQ(nhm_end(region), NHM_ERROR_FORKED);
		nhm_close(session);
		_exit(0);
	}
	wait(&status);
	CHECK_EQ(status, 0);
	emu_core(UOPS, 5, EMU_USER);
	nhm_end(region);
	CHECK_EQ(exact(region, "r10e", -1), 5);
}
