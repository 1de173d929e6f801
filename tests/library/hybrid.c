// SPDX-License-Identifier: GPL-2.0
/*
 * libnhm-uncore where CPUs 0 and 1 are performance cores, and 2 and 3 efficiency cores.
 *
 * machines: alderlake
 * modules: none
 * libs: -lnhm-uncore
 */
#include <sched.h>
#include <sys/mman.h>

#include "values.h"

static struct nhm_region *open_region(const char *events, const char *metrics)
{
	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	return nhm_region_get(must_open(events, metrics), "work");
}

static void work_on(int cpu, u64 cycles, u64 instructions)
{
	cpu_pin(cpu);
	emu_core(0x3c, cycles, EMU_USER);
	emu_core(0xc0, instructions, EMU_USER);
	work_us(1000);
}

TEST(time_on_the_other_type_is_not_scaled_up)
{
	struct nhm_region *region = open_region("cycles,cpu_atom/instructions/", "ipc");

	for (int first = 0; first < 4; first++) {
		cpu_pin(first);
		nhm_begin(region);
		work_on(first, 1000, 2000);
		work_on(3 - first, 1000, 2000);
		nhm_end(region);
		work_on(first, 77, 77);
	}
	CHECK_EQ(exact(region, "cycles", -1), 8000);
	CHECK_EQ(exact(region, "cpu_atom/instructions/", -1), 8000);
	CHECK(exact(region, "ipc", -1) == 2);
}

TEST(a_thread_that_stays_on_one_type)
{
	struct nhm_region *region = open_region("cycles", NULL);

	cpu_pin(2);
	nhm_begin(region);
	work_on(2, 1000, 0);
	nhm_end(region);
	CHECK_EQ(exact(region, "cycles", -1), 1000);
}

/* With RDPMC, the register of shares would be taken for a count. */
TEST(shares_of_slots)
{
	struct nhm_region *region = open_region(NULL, "td_retiring");

	cpu_pin(0);
	nhm_begin(region);
	emu_core(0x1a4, 25500, EMU_USER);
	emu_core(0x2c2, 10200, EMU_USER);
	nhm_end(region);
	CHECK_EQ(value_of(region, "td_retiring", -1)->value, 10200);
}

/* Some of these are on counters that only the performance cores have. */
TEST(a_move_just_before_rdpmc_is_survived)
{
	bool *done = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct nhm_region *region;
	pid_t reader = getpid();

	cpu_pin(0);
	region = nhm_region_get(must_open("branches,branch-misses,cache-misses", "topdown"), "work");
	if (!fork()) {
		cpu_pin(3);
		for (int move = 0; move < 1200; move++) {
			cpu_set_t set = {};

			usleep(move % 2 ? 200 + move % 37 : 20);
			CPU_SET(move % 2 ? 2 : 0, &set);
			if (sched_setaffinity(reader, sizeof(set), &set))
				break;
		}
		__atomic_store_n(done, true, __ATOMIC_RELAXED);
		_exit(0);
	}
	while (!__atomic_load_n(done, __ATOMIC_RELAXED)) {
		CHECK_EQ(nhm_begin(region), 0);
		CHECK_EQ(nhm_end(region), 0);
	}
}
