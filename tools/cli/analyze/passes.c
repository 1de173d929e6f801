// SPDX-License-Identifier: GPL-2.0
/* Divides events and metrics into passes, each of which has the counters to itself for a run. */
#include <linux/perf_event.h>

#include "cli/analyze/passes.h"
#include "cli/process.h"
#include "lib/plan/probe.h"

/* As the class of an event that takes no counter. */
#define NO_COUNTER	UINT32_MAX

static bool has_lists(const struct passes *passes)
{
	return passes->events.nr || passes->metrics.nr;
}

/* A share says where the slots go, and only the slots themselves what has become cheaper. */
static void select_slots(struct selection *selection)
{
	struct problem ignored;

	for (size_t i = 0, nr = selection->nr; i < nr; i++) {
		const struct item *share = &selection->item[i];
		const char *end = strstr(share->name, SHARE_SUFFIX);
		char *part __free(text) = end ? format("%.*s", (int)(end - share->name), share->name) : NULL;

		if (part && share->metric && metric_in_group(share->metric, "topdown") &&
		    !selection_find(selection, part) && !select_metric(selection, part, &ignored))
			selection->item[selection->nr - 1].optional = true;
	}
}

/* As metrics, so that each is left out or confined to user space where it has to be. */
static void select_defaults(struct selection *selection)
{
	struct problem ignored;

	select_events(selection, "cycles,instructions", &ignored);
	for (size_t i = 0; i < selection->nr; i++) {
		selection->item[i].is_event = false;
		selection->item[i].optional = true;
	}
	select_group(selection, "topdown", &ignored);
}

static void keep_own_items(const struct pass *pass, struct selection *selection)
{
	struct map own __free(map) = {};
	size_t kept = 0;

	for (size_t i = pass->first; i < pass->end; i++)
		map_set_name(&own, pass->all->names.name[i], i);
	for (size_t i = 0; i < selection->nr; i++) {
		size_t *index = map_find_name(&own, selection->item[i].name);

		if (index)
			selection->item[kept++] = selection->item[i];
		else
			free(selection->item[i].name);
	}
	selection->nr = kept;
	selection_index(selection);
}

static int select_pass(struct session *session, struct problem *problem)
{
	struct selection *selection = &session->selection;
	const struct pass *pass = session->data;
	const struct passes *all = pass->all;
	int ret = 0;

	for (size_t i = 0; i < all->files.nr && !ret; i++)
		ret = select_file(selection, all->files.name[i], problem);
	for (size_t i = 0; i < all->events.nr && !ret; i++)
		ret = select_events(selection, all->events.name[i], problem);
	for (size_t i = 0; i < all->metrics.nr && !ret; i++)
		ret = select_metrics(selection, all->metrics.name[i], problem);
	if (ret)
		return ret;
	if (!has_lists(all))
		select_defaults(selection);
	select_slots(selection);
	if (pass->end)
		keep_own_items(pass, selection);
	return 0;
}

/* Events of one class compete for counters. */
static uint32_t class_of(const struct counter *counter)
{
	const struct event *event = &counter->event->event;

	if (counter->group == NO_GROUP || event->encoding.type == PERF_TYPE_SOFTWARE ||
	    event->encoding.type == PERF_TYPE_TRACEPOINT)
		return NO_COUNTER;
	return event_per_socket(event) || pmu_is_core_type(event->pmu) ? event->pmu->type : PERF_TYPE_RAW;
}

/* One group fits as well as it ever will. Several do if they would run as one. */
static bool class_fits(struct session *session, uint32_t class)
{
	const struct event *events[PROBE_MAX_EVENTS];
	const struct plan *plan = &session->plan;
	size_t nr = 0, groups = 0;
	const struct ids *cpus;

	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		size_t before = nr;

		for (size_t i = 0; i < group->nr; i++) {
			const struct counter *counter = &plan->counter[group->counter[i]];

			if (class_of(counter) == class && nr++ < PROBE_MAX_EVENTS)
				events[nr - 1] = &counter->event->event;
		}
		groups += nr > before;
	}
	if (groups < 2 || nr > PROBE_MAX_EVENTS)
		return groups < 2;
	cpus = event_per_socket(events[0]) ? target_cpus(&session->target, events[0]->pmu) : NULL;
	return probe_count(this_machine(), events, nr, cpus && cpus->nr ? cpus->id[0] : -1) == nr;
}

static bool fits(struct session *session)
{
	struct ids asked __free(ids) = {};

	for (size_t i = 0; i < session->plan.nr_counters; i++) {
		uint32_t class = class_of(&session->plan.counter[i]);

		if (class == NO_COUNTER || ids_has(&asked, class))
			continue;
		ids_add(&asked, class);
		if (!class_fits(session, class))
			return false;
	}
	return true;
}

static void free_pass(struct pass **pass)
{
	if (*pass)
		free_session(&(*pass)->session);
	free(*pass);
	*pass = NULL;
}

static int new_pass(struct pass **pass, const struct passes *passes, size_t first, size_t end,
		    struct problem *problem)
{
	free_pass(pass);
	*new_array(*pass, 1) = (struct pass){
		{ .target.machine = this_machine(), .select = select_pass, .data = *pass },
		passes, first, end
	};
	return session_prepare(&(*pass)->session, problem);
}

/* The items of one {group} stay together. */
static size_t next_cut(const struct selection *whole, size_t at)
{
	size_t braces = whole->item[at].braces;

	while (++at < whole->nr && braces && whole->item[at].braces == braces)
		;
	return at;
}

static int divide(struct passes *passes, const struct selection *whole, struct problem *problem)
{
	for (size_t first = 0; first < whole->nr;) {
		struct pass **pass = append(passes->pass, passes->nr);

		if (new_pass(pass, passes, first, next_cut(whole, first), problem))
			return -1;
		while ((*pass)->end < whole->nr) {
			struct pass *longer __free(pass) = NULL;
			struct pass *shorter = *pass;

			if (new_pass(&longer, passes, first, next_cut(whole, shorter->end), problem) ||
			    !fits(&longer->session))
				break;
			*pass = longer;
			longer = shorter;
		}
		first = (*pass)->end;
	}
	return 0;
}

static void copy_names(struct names *to, const struct names *from)
{
	for (size_t i = 0; i < from->nr; i++)
		names_add_copy(to, from->name[i]);
}

int passes_prepare(struct passes *passes, struct problem *problem)
{
	int ret = new_pass(append(passes->pass, passes->nr), passes, 0, 0, problem);
	const struct selection *selection = &passes->pass[0]->session.selection;
	struct pass *whole __free(pass) = NULL;

	copy_names(&passes->warnings, &selection->catalog.warnings);
	/* The problem may point into the pass. */
	if (ret && (has_lists(passes) || passes->files.nr))
		return ret;
	if (!ret)
		copy_names(&passes->warnings, &selection->left_out);
	/* The elapsed time alone needs no session, and a run then starts sooner. */
	if (!ret && selection->nr == 1 && same_name(selection->item->name, "duration_time"))
		ret = -ENOENT;
	if (!ret && fits(&passes->pass[0]->session))
		return 0;

	whole = passes->pass[--passes->nr];
	if (ret)
		return 0;
	for (size_t i = 0; i < selection->nr; i++)
		names_add_copy(&passes->names, selection->item[i].name);
	return divide(passes, selection, problem);
}

void free_passes(struct passes *passes)
{
	for (size_t i = 0; i < passes->nr; i++)
		free_pass(&passes->pass[i]);
	free(passes->pass);
	free_names(&passes->events);
	free_names(&passes->metrics);
	free_names(&passes->files);
	free_names(&passes->names);
	free_names(&passes->warnings);
}
