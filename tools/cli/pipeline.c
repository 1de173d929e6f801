// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore topdown and cpi: the groups of metrics that say where a core's time goes. */
#include "cli/measure.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/plan/parts.h"

/* The deepest level of the shipped metrics, and of perf's. */
#define SHIPPED_LEVELS	3
#define PERF_LEVELS	6

#define FROM_PERF	"where perf has it, " HOW_TO_IMPORT \
			", and then 'nhm-uncore stat --metric-file perf.ini -M TopdownL%d'"

/* A tree with a part left out would mislead. */
static int require_all(struct selection *selection)
{
	for (size_t i = 0; i < selection->nr; i++)
		selection->item[i].optional = false;
	return 0;
}

/* A share is left out quietly if this CPU has no such part, but not if it lacks an event for it. */
static void note_missing_parts(struct selection *selection)
{
	const struct catalog *catalog = &selection->catalog;

	for (size_t i = 0; i < catalog->nr; i++) {
		const struct metric *share = catalog->metric[i];
		const char *end = share ? strstr(share->name, "_share") : NULL;
		char *part __free(text) = NULL;
		struct problem why;

		if (!end || share->scope || !metric_in_group(share, "topdown") ||
		    selection_find(selection, share->name))
			continue;
		part = format("%.*s", (int)(end - share->name), share->name);
		if (catalog_find(catalog, part) && select_metric(selection, share->name, &why))
			names_add(&selection->left_out,
				  format("this machine lacks an event for %s", why.text));
	}
}

static size_t count_children(const struct selection *selection, const struct metric *parent)
{
	size_t nr = 0;

	for (size_t i = 0; i < selection->nr; i++)
		nr += catalog_parent(&selection->catalog, selection->item[i].metric) == parent;
	return nr;
}

/* Types of core divide a part in different ways, which can leave their sum with half of a pair. */
static void drop_lone_children(struct selection *selection)
{
	for (size_t i = selection->nr; next_core_type(this_machine(), NULL) && i--;) {
		const struct metric *metric = selection->item[i].metric;
		const struct metric *parent = catalog_parent(&selection->catalog, metric);

		if (parent && metric->file->shipped && count_children(selection, parent) == 1)
			selection_drop(selection, &selection->item[i]);
	}
}

/* Which events a CPU has shows only when they are opened. A share takes two. */
static bool can_count(const struct selection *selection)
{
	const struct graph *graph = &selection->binder.graph;
	size_t known = 0;

	for (size_t i = 0; i < graph->nr_events; i++) {
		struct event event = graph->event[i].event;

		event_modify(&event, "u");
		known += event_try(this_machine(), &event, -1) != -ENOENT;
	}
	return known > 1;
}

static int select_stalls(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;

	if (this_processor()->arch == ARCH_POWER || select_group(selection, "stalls", problem) ||
	    !can_count(selection))
		return fail(problem, "there are no TopDown metrics for this CPU; %s",
			    this_processor()->arch == ARCH_POWER ?
			    "'nhm-uncore cpi' divides up POWER's cycles instead" :
			    "'nhm-uncore import' takes those that perf has");
	if (job->level > 1)
		return fail(problem, "this CPU has no events for level %d", (int)job->level);
	names_add(&selection->left_out,
		  format("this machine has no events for issue slots, so these are stall cycles"));
	return 0;
}

static int lacks_level(struct job *job, struct problem *problem)
{
	struct catalog *catalog = &job->session.selection.catalog;
	struct map groups __free(map) = catalog_groups(catalog);

	if (catalog_find(catalog, "cpi_cycles"))
		return fail(problem, "this CPU has no events for level %d; %s", (int)job->level,
			    "'nhm-uncore cpi' divides up the back end");
	if (job->level == SHIPPED_LEVELS)
		return fail(problem, "no level 3 ships for this CPU; " FROM_PERF, SHIPPED_LEVELS);
	return fail(problem, "this CPU has no events for level 2%s",
		    map_find_name(&groups, "topdown_evidence") ?
		    "; '--level 3' gives the evidence that there is" : "");
}

static void note_own_thresholds(struct selection *selection, struct pmu *type)
{
	if (!has_vendor_thresholds(selection, type))
		names_add(&selection->notes, format(OWN_THRESHOLDS, type ? type->name : "this CPU"));
}

/* On a hybrid CPU only the tree of each type goes this deep, as the types have different parts. */
static int select_level3(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;
	bool hybrid = next_core_type(this_machine(), NULL);
	size_t above = selection->nr;

	for (size_t i = 0; i < above; i++)
		if ((!hybrid || selection->item[i].metric->scope) &&
		    select_parts(selection, selection->item[i].metric, problem))
			return -1;
	if (selection->nr == above)
		return lacks_level(job, problem);
	for (struct item *item = selection->item; item < selection->item + selection->nr; item++)
		if ((!hybrid || item->metric->scope) && select_threshold(selection, item, problem))
			return -1;
	if (!hybrid)
		note_own_thresholds(selection, NULL);
	for_each_core_type(this_machine(), type)
		note_own_thresholds(selection, type);
	return 0;
}

static int select_topdown(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;
	int ret;

	if (!has_core_pmu(this_machine()))
		return fail(problem, "%s", why_no_core_pmu(this_machine()));
	ret = select_group(selection, "topdown", problem);
	if (ret == -ENOENT)
		return select_stalls(job, problem);
	if (!ret && job->level > 1)
		ret = select_group(selection, "topdown_level2", problem);
	if (ret == -ENOENT && job->level == 2)
		return lacks_level(job, problem);
	if (ret && ret != -ENOENT)
		return ret;
	note_missing_parts(selection);
	require_all(selection);
	for_each_core_type(this_machine(), type) {
		select_group_on_pmu(selection, type, "topdown");
		if (job->level > 1)
			select_group_on_pmu(selection, type, "topdown_level2");
	}
	drop_lone_children(selection);
	return job->level == SHIPPED_LEVELS ? select_level3(job, problem) : 0;
}

static int select_cpi(struct job *job, struct problem *problem)
{
	int ret;

	if (!has_core_pmu(this_machine()))
		return fail(problem, "%s", why_no_core_pmu(this_machine()));
	ret = select_group(&job->session.selection, "cpi_stack", problem);
	if (ret == -ENOENT)
		return fail(problem, "the CPI stack needs the core PMU of %s",
			    this_processor()->arch == ARCH_POWER ? "POWER7 to Power11" :
				       "Nehalem or Westmere; try 'nhm-uncore topdown'");
	/* Cycles and instructions have counters of their own there, so each group can have both. */
	if (!ret && this_processor()->bound_counters)
		selection_add_shares(&job->session.selection);
	return ret ?: require_all(&job->session.selection);
}

const struct measurer topdown_measurer = { &topdown_view, true, select_topdown };
const struct measurer cpi_measurer = { &cpi_view, true, select_cpi };

static void take_level(void *input, int option, const char *value)
{
	struct job *job = input;

	job->level = number_in(value, 1, PERF_LEVELS, "the level is a number");
	if (job->level > SHIPPED_LEVELS)
		usage_error("level %d does not ship; " FROM_PERF, (int)job->level, (int)job->level);
}

static const struct options topdown_options = { take_level, {
	{ "level", LONG_ONLY, "N", 0, "how deep to go, from 1 to 3; 3 also marks the flagged path" },
	{}
} };

static int run_topdown(int argc, char **argv)
{
	return job_main(&topdown_measurer, argc, argv);
}

const struct command topdown_command = {
	"topdown", run_topdown, "[-- COMMAND]", "Show where the issue slots go",
	{ &topdown_options, &target_options, &counting_options, &output_options }, true,
	.examples =
	"-- ./app\tFront end, speculation, back end or useful work\n"
	"--level 2 -p 1234\tA running process, one level further down\n"
	"--level 3 -- ./app\tWhich cache, or which part of the core\n",
};

static int run_cpi(int argc, char **argv)
{
	return job_main(&cpi_measurer, argc, argv);
}

const struct command cpi_command = {
	"cpi", run_cpi, "[-- COMMAND]", "Show where the cycles per instruction go",
	{ &target_options, &counting_options, &output_options }, true,
	.examples =
	"-- ./app\tA command's stalls, by their cause\n",
};
