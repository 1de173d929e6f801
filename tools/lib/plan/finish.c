// SPDX-License-Identifier: GPL-2.0
/* The last step of a selection: drops what cannot be counted, and arranges the rest as trees. */
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/plan/selection.h"

#define NO_ITEM	SIZE_MAX

/* What is known of the events at or below one node of the graph. */
struct survey {
	bool needed;		/* by a metric, so that its events are tried beforehand */
	bool per_task;		/* one of them follows a task or CPU */
	bool somewhere;		/* one of them exists on the target's CPUs */
	bool of_events;		/* there is one at all */
	int error;		/* why the kernel refuses one */
	size_t refused;
};

/* Without the kernel's share, these would be a plausible 0. */
static bool happens_in_kernel(const struct encoding *encoding)
{
	static const char * const names[] = { "context-switches", "cpu-migrations",
					      "cgroup-switches" };

	return find_text(generic_name(encoding) ?: "", names, ARRAY_SIZE(names)) >= 0 ||
	       encoding->type == PERF_TYPE_TRACEPOINT;
}

static int try_event(struct selection *selection, struct target *target, struct event *event)
{
	const struct ids *cpus;

	if (event_per_socket(event) || !target_is_tasks(target)) {
		cpus = target_cpus(target, event->pmu);
		return cpus->nr ? event_try(target->machine, event, cpus->id[0]) : 0;
	}
	if (selection->user_only && !(event->modifiers & EXCLUDE_LEVELS) &&
	    !happens_in_kernel(&event->encoding))
		event_modify(event, "u");
	return event_try(target->machine, event, -1);
}

static bool is_somewhere(struct target *target, const struct event *event)
{
	return !event->pmu || (target_is_tasks(target) && !event_per_socket(event)) ||
	       target_cpus(target, event->pmu)->nr;
}

static struct survey *survey_graph(struct selection *selection, struct target *target)
{
	struct graph *graph = &selection->binder.graph;
	bool any_event = false, any_per_task = false;
	struct survey *survey;

	if (graph->failed || !new_array(survey, graph->nr_nodes))
		return NULL;
	for (size_t i = 0; i < selection->nr; i++) {
		survey[selection->item[i].node].needed |= !selection->item[i].is_event;
		survey[selection->item[i].threshold].needed |= selection->item[i].has_threshold;
		any_event |= selection->item[i].is_event;
	}
	for (size_t i = graph->nr_nodes; i--;) {
		const struct node *node = &graph->node[i];

		for (int j = 0; survey[i].needed && j < op_arity(node->op); j++)
			survey[node->arg[j]].needed = true;
		any_per_task |= survey[i].needed && node->op == OP_EVENT && !node->per_socket;
	}
	/* An event is counted as it was spelt, and metrics may share it. */
	selection->user_only = any_per_task && !any_event && target_is_tasks(target) &&
			       !may_count_kernel(target->machine);

	for (size_t i = 0; i < graph->nr_nodes; i++) {
		const struct node *node = &graph->node[i];

		if (node->op == OP_EVENT) {
			survey[i].of_events = true;
			survey[i].somewhere = is_somewhere(target, &graph->event[node->event].event);
		}
		if (node->op == OP_EVENT && survey[i].needed) {
			survey[i].per_task = !node->per_socket;
			survey[i].refused = node->event;
			survey[i].error = try_event(selection, target, &graph->event[node->event].event);
		}
		for (int j = 0; j < op_arity(node->op); j++) {
			const struct survey *arg = &survey[node->arg[j]];

			survey[i].per_task |= arg->per_task;
			survey[i].of_events |= arg->of_events;
			survey[i].somewhere |= arg->somewhere;
			if (!survey[i].error) {
				survey[i].error = arg->error;
				survey[i].refused = arg->refused;
			}
		}
	}
	return survey;
}

static bool is_elsewhere(const struct survey *survey)
{
	return survey->of_events && !survey->somewhere;
}

static char *why_refused(const struct target *target, const struct item *item,
			 const struct graph_event *refused, int error)
{
	if (lacks_any_counter(target->machine, &refused->event, error))
		return format("%s", why_no_core_pmu(target->machine));
	if (same_text(refused->spelling, item->name))
		return format("%s", open_error_text(error));
	return format("%s: %s", refused->spelling, open_error_text(error));
}

/* Why @item cannot be counted, or NULL. */
static char *obstacle(const struct selection *selection, const struct target *target,
		      const struct item *item, const struct survey *survey)
{
	const struct graph *graph = &selection->binder.graph;
	bool per_socket = graph->node[item->node].per_socket;
	enum op op = graph->node[item->node].op;

	if ((op == OP_USER_TIME || op == OP_SYSTEM_TIME) && target->kind != TARGET_COMMAND)
		return format("it is known only of a command that is measured itself: try task-clock");
	if (per_socket && target_refuses_sockets(target))
		return format("%s", target_refuses_sockets(target));
	if (per_socket && survey->per_task && (target_is_tasks(target) || target->cpus.nr))
		return format("it relates a socket's events to those of all its CPUs: give -a");
	if (is_elsewhere(survey))
		return format("none of these CPUs can count it");
	if (survey->error && !item->is_event)
		return why_refused(target, item, &graph->event[survey->refused], survey->error);
	return NULL;
}

static bool is_missed(const struct item *item, const struct survey *survey)
{
	if (item->if_present && lacks_event(survey->error))
		return false;
	/* Nobody misses the channels or cores that were not asked about. */
	return !item->metric || !item->metric->scope || !is_elsewhere(survey);
}

static int drop_obstructed(struct selection *selection, struct target *target,
			   struct problem *problem)
{
	struct survey *survey = survey_graph(selection, target);
	bool refused = false, said = false, worth_it = false;
	size_t kept = 0;

	if (!survey)
		return no_memory(problem);
	for (size_t i = 0; i < selection->nr; i++) {
		struct item *item = &selection->item[i];
		char *why __free(text) = obstacle(selection, target, item, &survey[item->node]);

		if (!why) {
			item->has_threshold &= !survey[item->threshold].error;
			worth_it |= !item->optional || survey[item->node].of_events;
			selection->item[kept++] = *item;
			continue;
		}
		if (!said || (!refused && !item->optional))
			fail(problem, "%.150s: %.350s", item->name, why);
		said = true;
		refused |= !item->optional;
		if (is_missed(item, &survey[item->node]))
			selection_leave_out(selection, item->name, why);
		free(item->name);
	}
	selection->nr = kept;
	free(survey);
	if (!kept && !said)
		return fail(problem, "there is nothing to count");
	/* Of a group whose events are all refused, the elapsed time alone is no result. */
	return refused || (said && !worth_it) ? -1 : 0;
}

struct links {
	size_t parent, child, sibling;
	size_t place;		/* in the new order, or NO_ITEM */
};

static struct links *link_items(const struct selection *selection)
{
	struct links *link;

	if (!new_array(link, selection->nr))
		return NULL;
	for (size_t i = 0; i < selection->nr; i++)
		link[i] = (struct links){ NO_ITEM, NO_ITEM, NO_ITEM, NO_ITEM };
	for (size_t i = selection->nr; i--;) {
		const struct metric *metric = selection->item[i].metric;
		const struct item *parent = NULL;

		metric = metric ? catalog_parent(&selection->catalog, metric) : NULL;
		if (metric)
			parent = selection_find(selection, metric->name);
		if (!parent)
			continue;
		link[i].parent = parent - selection->item;
		link[i].sibling = link[link[i].parent].child;
		link[link[i].parent].child = i;
	}
	return link;
}

/* Appends the tree under @root to @sorted, which has @nr items. Returns their new number. */
static size_t place_tree(const struct selection *selection, struct links *link, size_t root,
			 struct item *sorted, size_t nr)
{
	for (size_t i = root; i != NO_ITEM;) {
		struct item *item = &sorted[nr];
		size_t next = link[i].child;

		*item = selection->item[i];
		link[i].place = nr++;
		item->parent = i == root ? NULL : &sorted[link[link[i].parent].place];
		item->depth = item->parent ? item->parent->depth + 1 : 0;
		for (; next == NO_ITEM && i != root; i = link[i].parent)
			next = link[i].sibling;
		i = next;
	}
	return nr;
}

/* Defined metrics can come to form a cycle with installed files. They then stand alone. */
static void arrange(struct selection *selection)
{
	struct links *link = link_items(selection);
	struct item *sorted;
	size_t nr = 0;

	if (!link || !new_array(sorted, selection->nr)) {
		free(link);
		return;
	}
	for (size_t i = 0; i < selection->nr; i++)
		if (link[i].parent == NO_ITEM)
			nr = place_tree(selection, link, i, sorted, nr);
	for (size_t i = 0; i < selection->nr; i++)
		if (link[i].place == NO_ITEM)
			sorted[nr++] = selection->item[i];
	free(selection->item);
	selection->item = sorted;
	free(link);
}

int selection_finish(struct selection *selection, struct target *target, struct problem *problem)
{
	int ret = drop_obstructed(selection, target, problem);

	selection_index(selection);
	if (ret)
		return ret;
	arrange(selection);
	selection_index(selection);
	return 0;
}
