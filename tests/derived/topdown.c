// SPDX-License-Identifier: GPL-2.0
/*
 * The five TopDown metrics together, with and without the NMI watchdog.
 *
 * machines: nehalem
 * watchdog: 0 1
 */
#include <sys/prctl.h>

#include "metrics.h"

static const char * const names[] = { "slots", "retiring", "bad_spec", "fe_bound", "be_bound" };

static void open_topdown(int *fds, const char *terms)
{
	for (int i = 0; i < ARRAY_SIZE(names); i++)
		fds[i] = open_family(text("derived/td_%s%s/", names[i], terms));
}

TEST(the_parts_add_up_to_the_slots)
{
	u64 parts = 0;
	int fds[5];

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_topdown(fds, "");
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		pid_t child = fork_child();

		if (!child) {
			cpu_pin(cpu);
			emu_core(EMU_INTEL_CYCLES, 10000, EMU_USER);
			emu_core(STALLED, 3000, EMU_USER);
			uops(17000, 15000);
			_exit(0);
		}
		join_child(child);
	}
	for (int i = 1; i < 5; i++)
		parts += event_read(fds[i]);
	CHECK_WHOLE(fds[0], 40000 * nr_cpus());
	CHECK_EQ(parts, 40000 * nr_cpus());
}

/* Five events are scheduled one after the other, while the cycles go on. */
TEST(the_parts_stay_close_while_the_counters_run)
{
	s64 slots, parts = 0;
	int fds[5];

	emu_core_rate(ISSUED, 1700000000);
	emu_core_rate(RETIRED, 1500000000);
	emu_core_rate(STALLED, 300000000);
	open_topdown(fds, ",signed");
	for (int i = 0; i < 5; i++) {
		event_disable(fds[i]);
		event_reset(fds[i], 0);
	}
	MUST(prctl(PR_TASK_PERF_EVENTS_ENABLE));
	for (int round = 0; round < 10; round++) {
		spin_us(5000);
		sleep_ms(1);
	}
	MUST(prctl(PR_TASK_PERF_EVENTS_DISABLE));

	slots = event_read(fds[0]);
	for (int i = 1; i < 5; i++)
		parts += event_read(fds[i]);
	CHECK_RANGE(slots, 4 * 45000000, 4 * 100000000);
	CHECK_RANGE(parts, slots - slots / 100, slots + slots / 100);
}
