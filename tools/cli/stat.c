// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore stat: any events and metrics. */
#include "cli/measure.h"

#define SUMMARY	"summary"

/* These are planned as the summary's metrics are: left out, or kept to user space, if need be. */
static int select_totals(struct job *job, struct problem *problem)
{
	static const char * const names[] = { "duration_time", "task-clock", "cycles", "instructions" };
	struct selection *selection = &job->session.selection;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t first = selection->nr;

		/* A CPU's clock runs while it is idle too. */
		if (selection_find(selection, names[i]) ||
		    (job->session.target.kind == TARGET_CPUS && !strcmp(names[i], "task-clock")))
			continue;
		if (select_events(selection, names[i], problem))
			return -1;
		for (struct item *item = selection->item + first; first++ < selection->nr; item++) {
			item->is_event = false;
			item->optional = true;
		}
	}
	return 0;
}

static bool lists_summary(const struct names *lists)
{
	for (size_t i = 0; i < lists->nr; i++) {
		struct names names __free(names) = split(lists->name[i], ",");

		for (size_t j = 0; j < names.nr; j++)
			if (same_name(names.name[j], SUMMARY))
				return true;
	}
	return false;
}

static bool has_target(const struct job *job)
{
	const struct target *target = &job->session.target;

	return job->command || job->all_cpus || target->kind != TARGET_CPUS || target->cpus.nr;
}

static int select_lists(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;
	bool unasked = !job->events.nr && !job->metrics.nr && !selection->nr && has_target(job);
	int ret = 0;

	for (size_t i = 0; i < job->events.nr && !ret; i++)
		ret = select_events(selection, job->events.name[i], problem);
	if (!ret && (unasked || lists_summary(&job->metrics)))
		ret = select_totals(job, problem);
	if (!ret && unasked)
		ret = select_group(selection, SUMMARY, problem);
	for (size_t i = 0; i < job->metrics.nr && !ret; i++)
		ret = select_metrics(selection, job->metrics.name[i], problem);
	if (!ret && !selection->nr)
		usage_error("expected a command, a target such as -a, or events as in -e cycles");
	return ret;
}

static void take_list(void *input, int option, const char *value)
{
	struct job *job = input;

	names_add_copy(option == 'e' ? &job->events : &job->metrics, value);
}

const struct options event_options = { take_list, {
	{ "event", 'e', "LIST", 0, "events, {groups} and metrics, separated by commas" },
	{ "metrics", 'M', "LIST", 0, "metrics and groups of metrics, such as summary" },
	{}
} };

static int run_stat(int argc, char **argv)
{
	static const struct measurer measurer = { &table_view, .select = select_lists };

	return job_main(&measurer, argc, argv);
}

const struct command stat_command = {
	"stat", run_stat, "[-- COMMAND]", "Count any events and metrics",
	{ &event_options, &target_options, &counting_options, &output_options }, true,
	.examples =
	"-- ./app\tTime, cycles, instructions and the other main figures\n"
	"-e cycles,cache-misses -M ipc -r 5 -- ./app\tThese events and a metric, as the mean of five runs\n"
	"-M summary -p 1234 -I 1000 -f csv -o log.csv\tA running process, each second, into a log\n",
};
