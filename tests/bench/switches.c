// SPDX-License-Identifier: GPL-2.0
/* The cost of a context switch, and the programs that watch it. */
#include <signal.h>
#include <sys/wait.h>

#include "bench.h"

#define YIELDS		20000

static void set_priority(pid_t pid, int priority)
{
	struct sched_param param = { .sched_priority = priority };

	MUST(sched_setscheduler(pid, priority ? SCHED_FIFO : SCHED_OTHER, &param));
}

/* It starts once @gate is closed. Only in a real-time class does a yield always switch. */
static pid_t start_yielder(const int *gate, const char *cgroup, int yields)
{
	pid_t pid = MUST(fork());
	char byte;

	if (!pid) {
		close(gate[1]);
		MUST(read(gate[0], &byte, 1));
		while (yields--)
			sched_yield();
		_exit(0);
	}
	file_write(text("/sys/fs/cgroup/%s/cgroup.procs", cgroup), "%d", pid);
	set_priority(pid, 1);
	return pid;
}

/* CPU 0 is never idle meanwhile, so the clock counts the instructions of all CPUs. */
static double time_yields(const char *cgroup, const char *other, int yields)
{
	pid_t pids[2];
	int gate[2];
	u64 elapsed;

	MUST(pipe(gate));
	pids[0] = start_yielder(gate, cgroup, yields);
	pids[1] = start_yielder(gate, other, yields);
	sleep_ms(1);
	set_priority(0, 2);
	elapsed = now_ns();
	close(gate[1]);
	for (size_t i = 0; i < ARRAY_SIZE(pids); i++)
		MUST(waitpid(pids[i], NULL, 0));
	elapsed = now_ns() - elapsed;
	set_priority(0, 0);
	close(gate[0]);
	return elapsed;
}

double yield_cost(const char *cgroup, const char *other)
{
	double none = time_yields(cgroup, other, 0);

	return (time_yields(cgroup, other, YIELDS) - none) / (2 * YIELDS);
}

pid_t start_process(const char *line)
{
	pid_t pid = MUST(fork());

	if (pid)
		return pid;
	cpu_pin(1);
	execlp("sh", "sh", "-c", text("exec %s", line), NULL);
	_exit(1);
}

void stop_process(pid_t pid)
{
	CHECK_EQ(waitpid(pid, NULL, WNOHANG), 0);
	MUST(kill(pid, SIGTERM));
	MUST(waitpid(pid, NULL, 0));
}
