// SPDX-License-Identifier: GPL-2.0
/* What nhm-uncore top costs: a refresh, beside procps' top, and what it adds to a context switch. */
#include <signal.h>

#include "bench.h"

#define IDLE_PROCESSES	5000
#define STACK_BYTES	4096

static int sleep_on(void *unused)
{
	return pause();
}

/* They share our memory, which makes them quick to start. */
static void start_sleepers(pid_t *pids)
{
	char *stacks = malloc(IDLE_PROCESSES * STACK_BYTES);

	CHECK(stacks);
	for (int i = 0; i < IDLE_PROCESSES; i++)
		pids[i] = MUST(clone(sleep_on, stacks + (i + 1) * STACK_BYTES, CLONE_VM | SIGCHLD, NULL));
	sleep_ms(100);
}

/* @line takes the number of refreshes. Neither program prints idle processes. */
static double refresh_cost(const char *line)
{
	return (until_output(text(line, 3)) - until_output(text(line, 1))) / 2;
}

static void bench_switch(void)
{
	double plain = yield_cost(".", "."), added;
	pid_t top = start_process("nhm-uncore top -o /dev/null 2>top.err");

	sleep_ms(1100);
	added = yield_cost(".", ".") - plain;
	stop_process(top);
	CHECK(!strstr(file_read("top.err"), "lost"));
	heading("What top adds to a context switch", "without top");
	row("instructions, with reading the records", added, plain, "at most 3,500", added <= 3500);
}

void bench_top(void)
{
	const char *line = "nhm-uncore top -f table -n %d >/dev/null 2>&1";
	static pid_t sleepers[IDLE_PROCESSES];
	double few = refresh_cost(line), many, procps;

	start_sleepers(sleepers);
	many = refresh_cost(line);
	procps = refresh_cost("/usr/bin/top -b -i -d 1 -n %d >/dev/null");
	for (int i = 0; i < IDLE_PROCESSES; i++)
		stop_process(sleepers[i]);

	heading("A refresh of nhm-uncore top, instructions", "procps' top");
	row("with 5,000 idle processes", many, procps, "no more", many <= procps);
	row("without them", few, NONE, NULL, true);
	bench_switch();
}
