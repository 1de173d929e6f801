// SPDX-License-Identifier: GPL-2.0
/* Chooses and plans top's metrics. Whatever this machine cannot count is left out, with a note. */
#include "lib/account/sources.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/machine/peak.h"

#define TOPDOWN_GROUP	"topdown"
#define TOPDOWN_PARTS	4

static const char * const metrics[NR_TOP_METRICS] = {
	"task_dram_bytes", "task_dram_bandwidth", "task_remote_dram_share", "ipc",
};

/* Returns 0 also if the machine lacks it. */
static int offer(struct selection *selection, const char *name, bool pinned,
		 struct problem *problem)
{
	int ret = select_metric(selection, name, problem);
	struct item *item = selection_find(selection, name);

	if (item) {
		item->optional = true;
		item->prefers_pinned = pinned;
	}
	return ret == -ENOENT ? 0 : ret;
}

static int select_files(struct session *session, struct problem *problem)
{
	const struct sources *sources = session->data;
	int ret = 0;

	for (size_t i = 0; i < sources->files->nr && !ret; i++)
		ret = select_file(&session->selection, sources->files->name[i], problem);
	return ret;
}

/* The time is always there, so that the selection is never empty. */
static int select_tasks(struct session *session, struct problem *problem)
{
	const struct sources *sources = session->data;
	struct selection *selection = &session->selection;
	int ret = select_files(session, problem);

	for (size_t i = 0; i < sources->nr_pinned && !ret; i++)
		ret = offer(selection, metrics[i], true, problem);
	ret = ret ?: select_events(selection, "duration_time", problem) ?:
	      offer(selection, metrics[IPC], false, problem) ?:
	      select_group(selection, TOPDOWN_GROUP, problem);
	return ret == -ENOENT ? 0 : ret;
}

/* Pinned, these would leave mem no counter for its ratios. */
static int select_sockets(struct session *session, struct problem *problem)
{
	/* The last is for controllers that do not tell reads from writes. */
	static const char * const wanted[][2] = {
		{ "mem_read_bytes", ROLE_MEMORY_READ }, { "mem_read_bandwidth", ROLE_MEMORY_READ },
		{ "mem_write_bandwidth", ROLE_MEMORY_WRITE }, { "mem_bandwidth", ROLE_MEMORY },
	};
	struct selection *selection = &session->selection;
	int ret = select_files(session, problem);

	for (size_t i = 0; i < ARRAY_SIZE(wanted) - !!selection->nr && !ret; i++) {
		struct item *item;

		ret = offer(selection, wanted[i][0], false, problem);
		item = selection_find(selection, wanted[i][0]);
		if (item)
			snprintf(item->role, sizeof(item->role), "%s", wanted[i][1]);
	}
	if (ret || !selection->nr || peak_advice(session->target.machine))
		return ret;
	return offer(selection, "mem_peak_share", false, problem);
}

/* With a part left out, the largest of the others would mislead. */
static void find_topdown(struct sources *sources)
{
	const struct selection *selection = &sources->tasks.selection;

	sources->topdown.nr = 0;
	for (size_t i = 0; i < selection->nr; i++)
		if (selection->item[i].metric && metric_in_group(selection->item[i].metric, TOPDOWN_GROUP))
			ids_add(&sources->topdown, i);
	if (sources->topdown.nr < TOPDOWN_PARTS)
		sources->topdown.nr = 0;
}

static int prepare_tasks(struct sources *sources, enum top_metric nr_pinned, struct problem *problem)
{
	const struct selection *selection = &sources->tasks.selection;
	int ret;

	free_session(&sources->tasks);
	sources->nr_pinned = nr_pinned;
	sources->tasks = (struct session){
		{ .machine = sources->machine, .kind = TARGET_CPUS, .split = SPLIT_CPU },
		select_tasks, sources,
	};
	ret = session_prepare(&sources->tasks, problem);
	for (int i = 0; i < NR_TOP_METRICS; i++) {
		const struct item *item = selection_find(selection, metrics[i]);

		sources->item[i] = item ? item - selection->item : -1;
	}
	find_topdown(sources);
	return ret;
}

int sources_choose(struct sources *sources, struct problem *problem)
{
	struct session *tasks = &sources->tasks;
	struct session fresh = {
		{ .machine = sources->machine, .kind = tasks->target.kind },
		tasks->select, tasks->data, tasks->with_parts,
	};

	free_session(tasks);
	*tasks = fresh;
	sources->is_chosen = true;
	return session_prepare(tasks, problem);
}

/* The planner pins all that it is asked to, or nothing. */
bool sources_have_pins(const struct sources *sources)
{
	for (size_t i = 0; i < sources->tasks.plan.nr_groups; i++)
		if (sources->tasks.plan.group[i].pinned)
			return true;
	return sources->is_chosen || sources->item[DRAM_BYTES] < 0;
}

static void note_absent(struct sources *sources, enum top_metric metric, const char *column)
{
	if (sources->item[metric] < 0)
		names_add(&sources->notes,
			  format("no %s column: this machine cannot count %s", column, metrics[metric]));
}

/* From the most that could be pinned to the least. */
static int plan_tasks(struct sources *sources, struct problem *problem)
{
	int ret = prepare_tasks(sources, REMOTE_SHARE + 1, problem);

	if (ret)
		return ret;
	note_absent(sources, DRAM_BYTES, "DRAM");
	if (count_topology(sources->machine, "package", -1) > 1)
		note_absent(sources, REMOTE_SHARE, "REMOTE");
	note_absent(sources, IPC, "IPC");
	if (sources_have_pins(sources))
		return 0;

	ret = prepare_tasks(sources, DRAM_BANDWIDTH + 1, problem);
	if (ret || sources_have_pins(sources)) {
		names_add(&sources->notes,
			  format("no REMOTE column: the core cannot count that beside the DRAM bytes"));
		return ret;
	}
	names_add(&sources->notes, format("no DRAM column: too few counters are free"));
	return prepare_tasks(sources, 0, problem);
}

static void open_sockets(struct sources *sources)
{
	struct session *session = &sources->sockets;
	struct problem problem;

	*session = (struct session){
		{ .machine = sources->machine, .kind = TARGET_CPUS, .split = SPLIT_SOCKET },
		select_sockets, sources,
	};
	sources->has_sockets = !session_prepare(session, &problem) &&
			       !session_open(session, 0, false, &problem);
}

/* One note says it for all columns. */
static int open_without_cores(struct sources *sources, struct problem *problem)
{
	if (prepare_tasks(sources, 0, problem))
		return -1;
	open_sockets(sources);
	names_add(&sources->notes,
		  format("%s, so the rows show only CPU time", why_no_core_pmu(sources->machine)));
	return 0;
}

int sources_open(struct sources *sources, struct problem *problem)
{
	if (!may_count_cpus(sources->machine))
		return fail(problem, "top watches every CPU: %s", open_error_text(-EACCES));
	if (!has_core_pmu(sources->machine))
		return open_without_cores(sources, problem);
	if (plan_tasks(sources, problem))
		return -1;
	if (!sources->topdown.nr)
		names_add(&sources->notes, format("no TOPDOWN column: 'nhm-uncore status topdown' says why"));
	open_sockets(sources);
	if (!sources->has_sockets)
		names_add(&sources->notes,
			  format("no bandwidth of sockets: 'nhm-uncore status mem' says why"));
	return 0;
}

size_t *sources_replan(struct sources *sources, struct problem *problem)
{
	const struct plan *plan = &sources->tasks.plan;
	size_t nr_old = plan->nr_counters, *before = NULL;
	struct event *old;

	new_array(old, nr_old);
	for (size_t i = 0; i < nr_old; i++)
		old[i] = plan->counter[i].event->event;
	if (!(sources->is_chosen ? sources_choose(sources, problem) :
				   prepare_tasks(sources, sources->nr_pinned, problem)))
		new_array(before, plan->nr_counters);
	for (size_t i = 0; before && i < plan->nr_counters; i++) {
		struct perf_event_attr attr = event_attr(&plan->counter[i].event->event);

		before[i] = SIZE_MAX;
		for (size_t j = 0; j < nr_old && before[i] != i; j++) {
			struct perf_event_attr other = event_attr(&old[j]);

			if (!memcmp(&attr, &other, sizeof(attr)))
				before[i] = j;
		}
	}
	free(old);
	return before;
}

void free_sources(struct sources *sources)
{
	free_session(&sources->tasks);
	free_session(&sources->sockets);
	free_ids(&sources->topdown);
	free_names(&sources->notes);
}
