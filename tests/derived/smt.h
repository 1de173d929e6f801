/* SPDX-License-Identifier: GPL-2.0 */
/* TopDown on cores of two threads. CPUs 0 and 1 are one core, and 2 and 3 the next. */
#ifndef TESTS_SMT_H
#define TESTS_SMT_H

#include <signal.h>

#include "metrics.h"

#define SMT_CONTROL	"/sys/devices/system/cpu/smt/control"
#define NOT_DELIVERED	0x19c
#define RECOVERY	0x10d

enum { SLOTS, RETIRING, BAD_SPEC, FE_BOUND, BE_BOUND, NR_PARTS };

static const char * const parts[NR_PARTS] = {
	"td_slots", "td_retiring", "td_bad_spec", "td_fe_bound", "td_be_bound"
};

static inline bool is_nehalem(void)
{
	return machine_is("smt");
}

/* Of each thousand cycles of a thread that has its core to itself. */
static inline u64 truth(int part)
{
	static const u64 skylake[] = { 4000, 1600, 400, 800, 1200 };
	static const u64 nehalem[] = { 4000, 1600, 200, 1000, 1200 };

	return (is_nehalem() ? nehalem : skylake)[part];
}

/* Is the part wrong beside a busy sibling? The others count their own thread. */
static inline bool divides_core(int part)
{
	return part == SLOTS || part == BE_BOUND || part == (is_nehalem() ? FE_BOUND : BAD_SPEC);
}

/*
 * Makes @n times those thousand cycles happen on @cpu, without waking it. What the parts subtract
 * comes first. A step that ends in mid-burst then shows nothing that a later one has to take back.
 */
static inline void burst(int cpu, u64 n)
{
	static const u64 events[][2] = {
		{ RETIRED, 1600 }, { NOT_DELIVERED, 800 }, { RECOVERY, 50 }, { STALLED, 300 },
		{ ISSUED, 1800 }, { CYCLES, 1000 },
	};

	for (int i = 0; i < ARRAY_SIZE(events); i++)
		emu_core_on(cpu, events[i][0], n * events[i][1], EMU_USER);
}

static inline pid_t start_spinner(int cpu)
{
	pid_t child = fork_child();

	if (!child) {
		cpu_pin(cpu);
		for (;;)
			spin_us(1000);
	}
	sleep_ms(10);
	return child;
}

static inline void stop_spinner(pid_t child)
{
	MUST(kill(child, SIGKILL));
	MUST(waitpid(child, NULL, 0));
	sleep_ms(20);
}

#endif
