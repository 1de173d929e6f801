// SPDX-License-Identifier: GPL-2.0
/* The options of stat, mem, topdown and cpi. */
#include <limits.h>

#include "cli/child.h"
#include "cli/measure.h"
#include "lib/names/patterns.h"

#define MIN_INTERVAL_MS	10
#define DAY_MS		(24 * 60 * 60 * 1000)
#define MAX_RUNS	100000
#define MAX_CPU		65535

enum { OPTION_PER_THREAD = LONG_ONLY, OPTION_PER_CORE, OPTION_PER_CPU, OPTION_METRIC_FILE };

uint64_t number_in(const char *text, uint64_t low, uint64_t high, const char *what)
{
	uint64_t number;

	if (!parse_u64(text, &number) || number < low || number > high)
		usage_error("%s from %llu to %llu, not '%s'", what, (unsigned long long)low,
			    (unsigned long long)high, text);
	return number;
}

static void set_kind(struct target *target, enum target_kind kind)
{
	if (target->kind != TARGET_COMMAND && target->kind != kind)
		usage_error("give only one of -p, -t and -G");
	target->kind = kind;
}

/* Spaces separate too, as in -p "$(pidof NAME)". */
static void take_tasks(struct target *target, enum target_kind kind, const char *list)
{
	struct names ids __free(names) = split(list, "\n ,");

	set_kind(target, kind);
	if (!ids.nr)
		usage_error("the list of processes or threads is empty");
	for (size_t i = 0; i < ids.nr; i++)
		ids_add(&target->tasks, number_in(ids.name[i], 1, INT_MAX, "an id is a number"));
}

static void take_cpus(struct target *target, const char *list)
{
	struct names ranges __free(names) = split(list, "\n ,");

	if (!ranges.nr)
		usage_error("the list of CPUs is empty");
	for (size_t i = 0; i < ranges.nr; i++) {
		char *rest = ranges.name[i];
		int first = number_in(strsep(&rest, "-"), 0, MAX_CPU, "a CPU is a number");
		int last = rest ? (int)number_in(rest, first, MAX_CPU, "this range ends at a CPU") : first;

		while (first <= last)
			ids_add(&target->cpus, first++);
	}
}

static void take_cgroups(struct target *target, const char *list)
{
	char *mount __free(text) = cgroup_mount(this_machine());
	struct names paths __free(names) = cgroup_list(mount, list);
	struct rlimit old_files;

	/* Each match of a pattern is opened before anything is planned. */
	raise_file_limit(&old_files);
	set_kind(target, TARGET_CGROUPS);
	if (!paths.nr)
		usage_error("the list of cgroups is empty");
	for (size_t i = 0; i < paths.nr; i++) {
		if (names_has(&target->cgroups, paths.name[i]))
			usage_error("the cgroup '%s' is listed twice", paths.name[i]);
		names_add_copy(&target->cgroups, paths.name[i]);
	}
}

static void set_split(struct target *target, enum split split)
{
	if (target->split != SPLIT_SOCKET && target->split != split)
		usage_error("give only one of --per-thread, --per-core and --per-cpu");
	target->split = split;
}

static const struct view *find_view(const struct job *job, const char *name)
{
	const struct view *views[] = { job->measurer->table, &csv_view, &json_view, &prometheus_view };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		if (!strcasecmp(name, views[i]->name))
			return views[i];
	usage_error("the format is table, csv, json or prometheus, not '%s'", name);
}

static void take_target(void *input, int option, const char *value)
{
	struct job *job = input;

	switch (option) {
	case 'p':
	case 't':
		take_tasks(&job->session.target, option == 'p' ? TARGET_PROCESSES : TARGET_THREADS, value);
		break;
	case 'G':
		take_cgroups(&job->session.target, value);
		break;
	case 'C':
		take_cpus(&job->session.target, value);
		break;
	case 'a':
		job->all_cpus = true;
		break;
	}
}

const struct options target_options = { take_target, {
	{ NULL, 0, NULL, 0, "What to measure:", 1 },
	{ "pid", 'p', "LIST", 0, "running processes, with all their threads" },
	{ "tid", 't', "LIST", 0, "running threads" },
	{ "cgroup", 'G', "LIST", 0, "cgroups, by paths or patterns under the cgroup mount" },
	{ "cpu", 'C', "LIST", 0, "these CPUs, such as 0-3,8" },
	{ "all-cpus", 'a', NULL, 0, "every CPU, not just the command" },
	{}
} };

static void take_counting(void *input, int option, const char *value)
{
	struct job *job = input;

	switch (option) {
	case OPTION_PER_THREAD:
		set_split(&job->session.target, SPLIT_THREAD);
		break;
	case OPTION_PER_CORE:
	case OPTION_PER_CPU:
		set_split(&job->session.target, option == OPTION_PER_CORE ? SPLIT_CORE : SPLIT_CPU);
		break;
	case 'D':
		job->delay_ns = NSEC_PER_MSEC * number_in(value, 0, DAY_MS,
							  "the delay is a number of milliseconds");
		break;
	case 'r':
		job->runs = number_in(value, 1, MAX_RUNS, "the runs are a number");
		break;
	}
}

const struct options counting_options = { take_counting, {
	{ "per-thread", OPTION_PER_THREAD, NULL, 0, "a record for each thread of -p", 1 },
	{ "per-core", OPTION_PER_CORE, NULL, 0, "a record for each core" },
	{ "per-cpu", OPTION_PER_CPU, NULL, 0, "a record for each CPU" },
	{ "delay", 'D', "MS", 0, "start counting this much later" },
	{ "repeat", 'r', "N", 0, "run the command N times, and give the mean and its spread" },
	{}
} };

static void take_output(void *input, int option, const char *value)
{
	struct job *job = input;

	switch (option) {
	case 'I':
		job->interval_ns = NSEC_PER_MSEC * number_in(value, MIN_INTERVAL_MS, DAY_MS,
							     "the interval is a number of milliseconds");
		break;
	case 'n':
		if (!parse_u64(value, &job->max_intervals) || !job->max_intervals)
			usage_error("the count is a positive number, not '%s'", value);
		break;
	case 'f':
		job->view = find_view(job, value);
		break;
	case 'o':
		job->path = value;
		break;
	case OPTION_METRIC_FILE:
		names_add_copy(&job->files, value);
		break;
	}
}

const struct options output_options = { take_output, {
	METRIC_FILE_OPTION(OPTION_METRIC_FILE),
	{ NULL, 0, NULL, 0, "Output:", 2 },
	{ "interval", 'I', "MS", 0, "report this often" },
	{ "count", 'n', "N", 0, "stop after N intervals" },
	{ "format", 'f', "FORMAT", 0, "table, csv, json or, except in top, prometheus" },
	{ "output", 'o', "FILE", 0, "write there instead of to standard output" },
	{}
} };

static void settle_target(struct job *job)
{
	struct target *target = &job->session.target;
	bool by_cpu = target->split == SPLIT_CORE || target->split == SPLIT_CPU;
	bool running = target->tasks.nr;

	if (running && (job->all_cpus || target->cpus.nr || by_cpu))
		usage_error("-p and -t follow tasks from CPU to CPU, so %s cannot apply",
			    "-a, -C, --per-core and --per-cpu");
	if (target->cgroups.nr && by_cpu)
		usage_error("a record is for a cgroup or for a CPU: choose CPUs for -G with -C");
	if (target->split == SPLIT_THREAD && !running)
		usage_error("--per-thread needs threads that are running already: give -p or -t");
	if (target->kind != TARGET_COMMAND)
		return;

	if (!job->command && !job->all_cpus && !target->cpus.nr && !by_cpu &&
	    job->measurer->merges_sockets)
		usage_error("expected a command to measure, or -a, -p or -G");
	if (!job->command || job->all_cpus || target->cpus.nr || by_cpu)
		target->kind = TARGET_CPUS;
	if (target->kind == TARGET_CPUS && !by_cpu && job->measurer->merges_sockets)
		target->split = SPLIT_NONE;
}

void settle_whole_target(struct job *job)
{
	struct target *target = &job->session.target;
	bool on_cpus = job->all_cpus || target->cpus.nr;

	if (target->tasks.nr && on_cpus)
		usage_error("-p and -t follow tasks from CPU to CPU, so -a and -C cannot apply");
	if (target->kind == TARGET_COMMAND && on_cpus)
		target->kind = TARGET_CPUS;
	if (target->kind == TARGET_COMMAND && !job->command)
		usage_error("expected a command to measure, or -a, -p or -G");
}

static void settle_timing(struct job *job)
{
	bool endless = !job->command && !target_is_tasks(&job->session.target);

	if (job->command && job->max_intervals)
		usage_error("give either --count or a command");
	if (job->runs && !job->command)
		usage_error("-r repeats a command: give one");
	if (job->runs && job->interval_ns)
		usage_error("-r gives the mean of whole runs, so -I cannot apply");
	if (!job->interval_ns && (job->max_intervals || (endless && !job->measurer->merges_sockets)))
		job->interval_ns = NSEC_PER_SEC;
	if (job->view->replaces_file && !job->path && job->interval_ns)
		usage_error("at intervals, the %s format needs a file to replace: give -o",
			    job->view->name);
}

int job_main(const struct measurer *measurer, int argc, char **argv)
{
	struct job job = { .measurer = measurer, .view = measurer->table };

	argv = parse_options(argc, argv, &job, INT_MAX);
	job.command = *argv ? argv : NULL;
	if (job.instead)
		return job.instead(&job);
	settle_target(&job);
	settle_timing(&job);
	return job_run(&job);
}
