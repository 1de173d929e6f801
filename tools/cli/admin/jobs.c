// SPDX-License-Identifier: GPL-2.0
/* For nhm-uncore status: tries whether a job would work, without measuring anything. */
#include <unistd.h>

#include "cli/admin/jobs.h"
#include "cli/measure.h"
#include "cli/module.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/plan/power.h"
#include "lib/plan/probe.h"
#include "lib/sample/samplers.h"

/* DRAM page opens: any plain event would do. */
#define PLAIN_UNCORE_EVENT	0x60

/* Long enough that the trial takes no sample. */
#define TRIAL_PERIOD		(1U << 30)

static struct event plain_uncore_event(struct pmu *uncore, int nth)
{
	return (struct event){ { uncore->type, { PLAIN_UNCORE_EVENT | (nth + 1) << 8 } }, uncore };
}

int uncore_counters_left(struct pmu *uncore, int cpu)
{
	const struct event *pointers[UNCORE_COUNTERS];
	struct event events[UNCORE_COUNTERS];

	for (int i = 0; i < UNCORE_COUNTERS; i++) {
		events[i] = plain_uncore_event(uncore, i);
		pointers[i] = &events[i];
	}
	return probe_count(this_machine(), pointers, UNCORE_COUNTERS, cpu);
}

bool core_counters_all_pinned(int cpu)
{
	struct event misses = { .encoding = { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_BRANCH_MISSES } } };
	const struct event *pointer = &misses;

	return !event_try(this_machine(), &misses, cpu) && !probe_count(this_machine(), &pointer, 1,
									cpu);
}

/* A socket's events must run on each socket. A task's need some CPU to run on. */
static int try_group(struct job *job, const struct group *group, struct problem *problem)
{
	const struct event *events[PROBE_MAX_EVENTS];
	size_t nr = MIN(group->nr, PROBE_MAX_EVENTS);
	const struct ids *cpus;

	for (size_t i = 0; i < nr; i++)
		events[i] = &job->session.plan.counter[group->counter[i]].event->event;
	cpus = target_cpus(&job->session.target, events[0]->pmu);
	for (size_t i = 0; i < cpus->nr; i++) {
		bool runs = probe_count(this_machine(), events, nr, cpus->id[i]) == nr;

		if (event_per_socket(events[0]) && !runs)
			return fail(problem, "others hold every counter of socket %d",
				    cpu_socket(this_machine(), cpus->id[i]));
		if (!event_per_socket(events[0]) && runs)
			return 0;
	}
	if (event_per_socket(events[0]) || probe_count(this_machine(), events, nr, -1) == nr)
		return 0;
	return fail(problem, "others have pinned the core's counters%s",
		    machine_processor(this_machine())->shared_modes ? ", and " POWER7_RULE : "");
}

/* A job, and how its choice of metrics ended. */
struct tried_job {
	struct job job;
	const struct measurer *measurer;
	int selected;
};

static int select_and_note(struct job *job, struct problem *problem)
{
	struct tried_job *tried = (struct tried_job *)job;

	tried->selected = tried->measurer->select(job, problem);
	return tried->selected;
}

static int try_job(const struct measurer *measurer, enum target_kind kind, struct problem *problem)
{
	struct measurer noting = { measurer->table, measurer->merges_sockets, select_and_note };
	struct tried_job tried = {
		{ .measurer = &noting, .view = measurer->table, .session.target.kind = kind }, measurer,
	};
	struct job *job = &tried.job;
	int ret = job_prepare(job, problem);

	for (size_t i = 0; !ret && i < job->session.plan.nr_groups; i++)
		ret = try_group(job, &job->session.plan.group[i], problem);
	problem->source = NULL;
	problem->path = NULL;
	free_job(job);
	return tried.selected ? -ENODEV : ret ? -1 : 0;
}

static int try_on_cores(const struct measurer *measurer, struct problem *problem)
{
	if (has_core_pmu(this_machine()))
		return try_job(measurer, TARGET_COMMAND, problem);
	fail(problem, "%s", why_no_core_pmu(this_machine()));
	return -ENODEV;
}

static int try_mem(struct problem *problem)
{
	int ret = try_job(&mem_measurer, TARGET_CPUS, problem);

	return ret && has_nehalem_uncore() ? -1 : ret;
}

static int try_topdown(struct problem *problem)
{
	return try_on_cores(&topdown_measurer, problem);
}

static int try_cpi(struct problem *problem)
{
	return try_on_cores(&cpi_measurer, problem);
}

/* It follows TopDown where there is one, and otherwise the CPI stack. */
static int try_why(struct problem *problem)
{
	int ret = try_topdown(problem);
	struct problem other;

	return ret && !try_cpi(&other) ? 0 : ret;
}

static int try_sampling_on(struct pmu *uncore, int cpu, struct problem *problem)
{
	struct event event = plain_uncore_event(uncore, 0);
	struct perf_event_attr attr = event_attr(&event);
	uint64_t reading[3];
	bool runs;
	int fd;

	attr.sample_period = TRIAL_PERIOD;
	attr.sample_type = PERF_SAMPLE_IP;
	attr.pinned = true;
	fd = perf_open(this_machine(), &attr, -1, cpu, -1);
	if (fd == -ENXIO)
		return fail(problem, "the uncore's interrupt cannot reach CPU %d", cpu);
	if (fd < 0)
		return fail(problem, "%s", open_error_text(fd));
	runs = read(fd, reading, sizeof(reading)) == sizeof(reading);
	close(fd);
	return runs ? 0 : fail(problem, "others hold every counter of socket %d",
			       cpu_socket(this_machine(), cpu));
}

static int try_sampling(struct problem *problem)
{
	struct pmu *uncore = pmu_find(this_machine(), UNCORE_PMU);
	struct ids cpus __free(ids) = {};
	int ret = 0;

	if (!uncore && !has_nehalem_uncore()) {
		fail(problem, "it samples the uncore of Nehalem or Westmere, which this machine lacks");
		return -ENODEV;
	}
	if (!uncore)
		return fail(problem, module_loaded() ? "there is no " UNCORE_PMU " PMU" :
						       MODULE_NAME " is not loaded");
	cpus = pmu_cpus(this_machine(), uncore);
	for (size_t i = 0; i < cpus.nr && !ret; i++)
		ret = try_sampling_on(uncore, cpus.id[i], problem);
	return ret;
}

/* Of a command, and with the least that any user may count. */
static int try_own_tasks(struct problem *problem)
{
	return may_count_own_tasks(this_machine()) ? 0 : fail(problem, "%s",
							      open_error_text(-EACCES));
}

/* It samples CPU time on any machine. */
static int try_profile(struct problem *problem)
{
	struct event clock = { { PERF_TYPE_SOFTWARE, { PERF_COUNT_SW_TASK_CLOCK } },
			       .modifiers = EXCLUDE_KERNEL };
	int ret = event_try_sampling(this_machine(), &clock);

	return ret ? fail(problem, "%s", open_error_text(ret)) : 0;
}

/* It has a column of CPU time on any machine. */
static int try_top(struct problem *problem)
{
	return may_count_cpus(this_machine()) ? 0 : fail(problem, "%s", open_error_text(-EACCES));
}

const struct trial trials[] = {
	{ "stat", try_own_tasks }, { "mem", try_mem }, { "topdown", try_topdown }, { "cpi", try_cpi },
	{ "sampling", try_sampling }, { "top", try_top }, { "profile", try_profile },
	{ "why", try_why }, {}
};
