// SPDX-License-Identifier: GPL-2.0
/*
 * What the nhm-uncore command costs, beside perf stat. Both sleep, and the clock skips ahead while
 * they do, so instructions are the time in which CPUs are not halted.
 */
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "bench.h"

#define RAW_EVENTS	"r10e,r2c2,r1a2,r3c"
#define SYSFS_EVENTS	"nhm_uncore/l3_miss_any/,nhm_uncore/qmc_normal_reads_any/," \
			"cpu/instructions/,cpu/branch-misses/"
#define FEW_INTERVALS	20
#define MORE_INTERVALS	1020
#define LONG_RUN	10000

double until_output(const char *line)
{
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES);
	struct fds clocks = {};
	double busy = 0;
	FILE *pipe;

	attr.pinned = 1;
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		clocks.fd[clocks.n++] = event_open_attr(&attr, -1, cpu, -1);
	pipe = popen(line, "r");
	CHECK(pipe);
	fgetc(pipe);
	for (int i = 0; i < clocks.n; i++)
		busy += event_read(clocks.fd[i]);
	CHECK_EQ(pclose(pipe), 0);
	close_all(&clocks);
	return busy;
}

/* Counting has begun when the command speaks. */
static double start_cost(const char *tool, const char *options)
{
	return until_output(text("%s stat %s -o /dev/null -- echo", tool, options)) -
	       until_output("/bin/echo");
}

/* Of the shell line's own processes, in user space and in the kernel. */
static double own_instructions(const char *line)
{
	struct rusage before, after;

	MUST(getrusage(RUSAGE_CHILDREN, &before));
	CHECK_EQ(shell("%s", line), 0);
	MUST(getrusage(RUSAGE_CHILDREN, &after));
	timeradd(&before.ru_utime, &before.ru_stime, &before.ru_utime);
	timeradd(&after.ru_utime, &after.ru_stime, &after.ru_utime);
	timersub(&after.ru_utime, &before.ru_utime, &after.ru_utime);
	return after.ru_utime.tv_sec * 1e9 + after.ru_utime.tv_usec * 1e3;
}

static double per_interval(double (*cost)(const char *), const char *tool, const char *options)
{
	const char *line = "%s stat %s -o /dev/null -I 10 -- sleep %d0e-3";
	double few = cost(text(line, tool, options, FEW_INTERVALS));

	return (cost(text(line, tool, options, MORE_INTERVALS)) - few) /
	       (MORE_INTERVALS - FEW_INTERVALS);
}

static double interval_cost(const char *tool, const char *options)
{
	return per_interval(own_instructions, tool, options);
}

/* With what it takes to wake an idle CPU, and to serve reads on the others. */
static void show_machine_cost(const char *options)
{
	row("  on the whole machine", per_interval(until_output, "nhm-uncore", options),
	    per_interval(until_output, "perf", options), NULL, false);
}

static void compare(const char *what, double (*cost)(const char *, const char *),
		    const char *options, bool half)
{
	double ours = cost("nhm-uncore", options), perf = cost("perf", options);

	row(what, ours, perf, half ? "at most half" : "fewer", half ? ours <= perf / 2 : ours < perf);
}

/* The tool's own time, without that of a command that runs in each interval. */
static double beside_napper(const char *tool, const char *options, int intervals)
{
	double ns = 0;
	FILE *file;

	CHECK_EQ(shell("%s stat %s -o /dev/null -I 10 -- sh -c 'napper %d0; cat %s >own'", tool, options,
		       intervals, "/proc/$PPID/schedstat"), 0);
	file = fopen("own", "r");
	CHECK(file && fscanf(file, "%lf", &ns) == 1);
	fclose(file);
	return ns;
}

/* Of a task that has slept since the last interval, nhm-uncore reads less. This one never has. */
static double working_cost(const char *tool, const char *options)
{
	double few = beside_napper(tool, options, FEW_INTERVALS);

	return (beside_napper(tool, options, MORE_INTERVALS) - few) / (MORE_INTERVALS - FEW_INTERVALS);
}

/* Each is a ratio of three events, of which two are its own. */
static double planning_cost(int nr)
{
	FILE *file = fopen("many.ini", "w");

	CHECK(file);
	for (int i = 1; i <= nr; i++)
		fprintf(file, "[m%d]\nexpr = (r%x10 + r%x11) / instructions\ngroup = many\n", i,
			i / 256 << 16 | i % 256, i / 256 << 16 | i % 256);
	fclose(file);
	return start_cost("nhm-uncore", "--metric-file many.ini -M many");
}

static void bench_planning(void)
{
	double none = planning_cost(1), few = planning_cost(50) - none;
	double many = planning_cost(500) - none;

	heading("Planning and opening metrics", "50 metrics");
	row("500 metrics, instructions", many, few, "at most 15 times", many <= 15 * few);
}

static double resident_kib(int intervals)
{
	const char *line = "nhm-uncore stat %s -- sh -c 'sleep %d0e-3; grep RssAnon %s >rss'";
	double kib = 0;
	FILE *file;

	CHECK_EQ(shell(line, "-M ipc,l3_miss_ratio -a -f json -o /dev/null -I 10", intervals,
		       "/proc/$PPID/status"), 0);
	file = fopen("rss", "r");
	CHECK(file && fscanf(file, "RssAnon: %lf", &kib) == 1);
	fclose(file);
	return kib;
}

void bench_command(void)
{
	double early, late;

	heading("The nhm-uncore command, instructions", "perf stat");
	compare("start, 4 raw events of a command", start_cost, "-e " RAW_EVENTS, true);
	compare("start, 4 sysfs events of all CPUs", start_cost, "-a -e " SYSFS_EVENTS, true);
	compare("interval, 4 raw events of a command", interval_cost, "-e " RAW_EVENTS, false);
	show_machine_cost("-e " RAW_EVENTS);
	compare("interval, the same of a command that works", working_cost, "-e " RAW_EVENTS, false);
	compare("interval, 4 sysfs events of all CPUs", interval_cost, "-a -e " SYSFS_EVENTS, false);
	show_machine_cost("-a -e " SYSFS_EVENTS);
	bench_planning();

	early = resident_kib(FEW_INTERVALS);
	late = resident_kib(LONG_RUN);
	heading("The command's memory", "after 20");
	row("after 10,000 intervals, KiB", late, early, "no more", late <= early);
}
