// SPDX-License-Identifier: GPL-2.0
/*
 * The five TopDown metrics together, with and without the NMI watchdog.
 *
 * machines: nehalem
 * watchdog: 0 1
 */
#include <signal.h>
#include <sys/utsname.h>

#include "metrics.h"

static const char * const names[] = { "slots", "retiring", "bad_spec", "fe_bound", "be_bound" };

static void open_topdown(int *fds, const char *terms, pid_t pid)
{
	for (int i = 0; i < ARRAY_SIZE(names); i++) {
		struct perf_event_attr attr = event_attr("derived/td_%s%s/", names[i], terms);

		attr.inherit = 1;
		fds[i] = event_open_attr(&attr, pid, -1, -1);
	}
}

TEST(the_parts_add_up_to_the_slots)
{
	u64 parts = 0;
	int fds[5];

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	open_topdown(fds, "", 0);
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

/* Before 6.2, the core does not tell a PMU that it schedules several events at once. */
TEST(the_parts_add_up_while_the_counters_run)
{
	s64 slots, slack, parts = 0;
	pid_t child = fork_child();
	struct utsname kernel;
	int fds[5];

	if (!child) {
		raise(SIGSTOP);
		for (int round = 0; round < 10; round++) {
			spin_us(5000);
			sleep_ms(1);
		}
		_exit(0);
	}
	MUST(waitpid(child, NULL, WUNTRACED));
	sleep_ms(10);
	emu_core_rate(ISSUED, 1700000000);
	emu_core_rate(RETIRED, 1500000000);
	emu_core_rate(STALLED, 300000000);
	open_topdown(fds, ",signed", child);
	MUST(kill(child, SIGCONT));
	join_child(child);

	slots = event_read(fds[0]);
	for (int i = 1; i < 5; i++)
		parts += event_read(fds[i]);
	MUST(uname(&kernel));
	slack = strverscmp(kernel.release, "6.2") < 0 ? slots / 100 : 0;
	CHECK_RANGE(slots, 4 * 45000000, 4 * 200000000);
	CHECK_RANGE(parts, slots - slack, slots + slack);
}
