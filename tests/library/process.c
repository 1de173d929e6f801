// SPDX-License-Identifier: GPL-2.0
/*
 * Regions of the whole process over known traffic, with a thread on each CPU.
 *
 * machines: nehalem alderlake
 * modules: none
 * libs: -lnhm-uncore
 */
#include <pthread.h>

#include "values.h"

#define CPUS	4

static struct nhm_region *open_region(const char *events, const char *metrics)
{
	struct nhm_session *session;

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	session = nhm_open_process(events, metrics, NULL);
	if (!session)
		fail("%s", nhm_error_message());
	return nhm_region_get(session, "work");
}

static void work(void)
{
	emu_core(0x3c, 1000, EMU_USER);
	emu_core(0xc0, 3000, EMU_USER);
	work_us(2000);
}

static pthread_barrier_t barrier;

static void *worker(void *cpu)
{
	cpu_pin((long)cpu);
	for (int pass = 0; pass < 3; pass++) {
		pthread_barrier_wait(&barrier);
		work();
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void parallel_work(void)
{
	pthread_barrier_wait(&barrier);
	work();
	pthread_barrier_wait(&barrier);
}

/* The threads start in the first pass, and have counters of their own in the second. */
TEST(every_thread_is_counted_once)
{
	struct nhm_region *region = open_region("cycles,task-clock", "ipc");
	pthread_t thread;

	cpu_pin(0);
	pthread_barrier_init(&barrier, NULL, CPUS);
	nhm_begin(region);
	for (long cpu = 1; cpu < CPUS; cpu++)
		pthread_create(&thread, NULL, worker, (void *)cpu);
	parallel_work();
	nhm_end(region);
	CHECK_EQ(exact(region, "cycles", -1), CPUS * 1000);

	parallel_work();
	nhm_begin(region);
	parallel_work();
	nhm_end(region);
	CHECK_EQ(exact(region, "cycles", -1), 2 * CPUS * 1000);
	CHECK(exact(region, "ipc", -1) == 3);
	CHECK(exact(region, "task-clock", -1) >= 2 * CPUS * 2);
	CHECK_EQ(nhm_values_threads(nhm_read(region)), CPUS);
}

/* Older kernels cannot keep the counters from a child. */
TEST(a_child_process_is_left_out_or_shows)
{
	struct nhm_region *region = open_region("cycles", NULL);
	const struct nhm_value *cycles;

	nhm_begin(region);
	if (!MUST(fork())) {
		work();
		_exit(0);
	}
	wait(NULL);
	work();
	nhm_end(region);
	cycles = value_of(region, "cycles", -1);
	if (cycles->quality == NHM_EXACT)
		CHECK_EQ(cycles->value, 1000);
	else
		CHECK_CONTAINS(cycles->reason, "before Linux 5.13");
}
