/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an operation costs, counted by the emulator. On the "bench" machine a
 * guest nanosecond is one instruction on any CPU, so instructions are read off
 * the clock and include the system call and the odd timer tick.
 */
#ifndef BENCH_H
#define BENCH_H

#include "test.h"

#define OURS	"nhm_uncore"
#define THEIRS	"uncore"	/* intel_uncore's PMU */
#define NONE	(-1.0)

/* Averages for one operation, over all sockets and CPUs. */
struct cost {
	double instructions;
	double accesses;	/* of uncore MSRs and DEBUGCTL */
	double core_reads;	/* RDPMC */
	double select_writes;	/* reprogramming of core counters */
};

struct fds {
	int n, fd[100];
};

struct cost measure(void (*operation)(struct fds *), struct fds *fds, int rounds);
u64 msr_accesses(void);

/* Instructions on all CPUs until the shell line prints its first byte, or ends. */
double until_output(const char *line);

/* Instructions on all CPUs for each switch between two tasks of CPU 0, in these cgroups. */
double yield_cost(const char *cgroup, const char *other);

/* Runs the shell line on CPU 1, in the background. stop_process() ends it. */
pid_t start_process(const char *line);
void stop_process(pid_t pid);

/* Adds the @nth of eight general events of socket 0, in @fds' group if @grouped. */
void add_uncore_event(struct fds *fds, const char *pmu, int nth, bool grouped);
struct perf_event_attr uncore_attr(const char *pmu, int nth);
void make_uncore_events(int nth, u64 n);
void close_all(struct fds *fds);

void read_first(struct fds *fds);
void read_each(struct fds *fds);

void heading(const char *title, const char *other);
/* A line that compares two figures. @goal may be NULL, and @other NONE. */
void row(const char *what, double ours, double other, const char *goal, bool met);

void bench_counting(void);
void bench_sampling(void);
void bench_metrics(void);
void bench_smt(void);
void bench_sapphire_rapids(void);
void bench_regions(void);
void bench_idle(void);
void bench_memory(void);
void bench_command(void);
void bench_top(void);
void bench_exporter(void);

#endif
