// SPDX-License-Identifier: GPL-2.0
/*
 * Plans a measurement: first what is pinned, then the user's groups, then metrics, then single
 * events.
 *
 * A metric whose events fit together gets them in one group for each PMU: its place. One that does
 * not is taken apart, and each part that fits gets a place, so that a sum of ratios still has each
 * ratio from one stretch of time. A node becomes one step for each place that it is needed in.
 *
 * A sum of ratios that are items themselves gets no place. It is worked out from their values, so
 * a tree adds up as it is shown, and no event takes a second counter for it.
 */
#include "lib/events/cores.h"
#include "lib/plan/groups.h"

/* Each attempt finds one more CPU on which others have pinned events. */
#define MAX_ATTEMPTS	8

/* The place of a node that has yet to find one. */
#define UNPLACED		0

struct frame {
	size_t node, place;
	size_t asked;		/* the place that its user gave it */
	bool settled;
};

struct planner {
	struct plan *plan;
	const struct selection *selection;
	const struct graph *graph;
	struct packer packer;
	struct event_set *set;	/* the events of each node */
	bool *of_items;		/* of each node: it is such a sum */
	struct event_set *place;	/* sets of groups */
	size_t nr_places;
	struct map places, steps;
	size_t *place_of_item;
	struct frame *stack;
	size_t depth;
};

static void find_sets(struct planner *planner)
{
	const struct graph *graph = planner->graph;

	for (size_t i = 0; i < graph->nr_nodes; i++) {
		const struct node *node = &graph->node[i];

		if (node->op == OP_EVENT) {
			struct event_set leader = { 1, { graph->event[node->event].leader } };

			planner->set[i] = (struct event_set){ 1, { node->event } };
			set_merge(&planner->set[i], &leader);
		}
		for (int j = 0; j < op_arity(node->op); j++)
			set_merge(&planner->set[i], &planner->set[node->arg[j]]);
	}
}

static void find_sums_of_items(struct planner *planner)
{
	const struct selection *selection = planner->selection;
	const struct graph *graph = planner->graph;
	bool *known;

	if (!new_array(known, graph->nr_nodes))
		return;
	for (size_t i = 0; i < selection->nr; i++) {
		known[selection->item[i].node] = true;
		known[selection->item[i].share] |= selection->with_shares;
	}
	for (size_t i = 0; i < graph->nr_nodes; i++) {
		const size_t *arg = graph->node[i].arg;

		planner->of_items[i] = graph_adds_ratios(graph, i) && known[arg[0]] && known[arg[1]];
		known[i] |= planner->of_items[i];
	}
	free(known);
}

static size_t intern_place(struct planner *planner, const struct event_set *groups)
{
	size_t size = groups->nr * sizeof(*groups->event);
	size_t *known = map_find(&planner->places, groups->event, size);

	if (known)
		return *known;
	planner->plan->failed |= !push(planner->place, planner->nr_places, *groups) ||
				 !map_set(&planner->places, groups->event, size, planner->nr_places - 1);
	return planner->nr_places - 1;
}

static size_t find_place(struct planner *planner, size_t node)
{
	const struct node *all = planner->graph->node;
	struct event_set groups;

	/* A condition that does not fit beside its value takes any counters of its events. */
	while (all[node].op == OP_VALID && !pack_fits(&planner->packer, &planner->set[node]))
		node = all[node].arg[0];
	if (planner->of_items[node] || !pack_set(&planner->packer, &planner->set[node], &groups))
		return UNPLACED;
	return intern_place(planner, &groups);
}

static size_t *find_step(const struct planner *planner, size_t node, size_t place)
{
	size_t key[] = { node, place };

	return map_find(&planner->steps, key, sizeof(key));
}

static void note_step(struct planner *planner, size_t node, size_t place, size_t step)
{
	size_t key[] = { node, place };

	planner->plan->failed |= !map_set(&planner->steps, key, sizeof(key), step);
}

static size_t counter_for(struct planner *planner, uint32_t event, size_t place)
{
	size_t counter = pack_find(&planner->packer, event, &planner->place[place]);

	return counter == NO_COUNTER ? pack_alone(&planner->packer, event) : counter;
}

static size_t place_of_arg(struct planner *planner, const struct node *node, int arg, size_t place)
{
	bool is_condition = node->op == OP_VALID && arg;

	return is_condition && place == UNPLACED ? intern_place(planner, &(struct event_set){}) : place;
}

static size_t add_step(struct planner *planner, size_t index, size_t place)
{
	const struct node *node = &planner->graph->node[index];
	struct step step = { .node = node, .group = NO_GROUP };
	struct plan *plan = planner->plan;

	if (node->op == OP_EVENT) {
		step.counter = counter_for(planner, node->event, place);
		plan->failed |= step.counter == NO_COUNTER;
		if (plan->failed)
			return 0;
		step.group = plan->counter[step.counter].group;
	}
	for (int i = 0; i < op_arity(node->op); i++) {
		size_t group;

		step.arg[i] = *find_step(planner, node->arg[i], place_of_arg(planner, node, i, place));
		group = plan->step[step.arg[i]].group;
		if (group != NO_GROUP && !(node->op == OP_VALID && i))
			step.group = step.group == NO_GROUP || step.group == group ? group : MANY_GROUPS;
	}
	plan->failed |= !push(plan->step, plan->nr_steps, step);
	note_step(planner, index, place, plan->nr_steps - 1);
	return plan->nr_steps - 1;
}

static void push_frame(struct planner *planner, size_t node, size_t place)
{
	planner->plan->failed |= !push(planner->stack, planner->depth, { node, place, place });
}

/* Works on the top frame. Metrics use each other to any depth, hence no recursion. */
static void advance(struct planner *planner)
{
	struct frame *frame = &planner->stack[planner->depth - 1];
	const struct node *node = &planner->graph->node[frame->node];
	size_t *known;

	if (frame->place == UNPLACED && !frame->settled)
		frame->place = find_place(planner, frame->node);
	frame->settled = true;

	known = find_step(planner, frame->node, frame->place);
	for (int i = 0; !known && i < op_arity(node->op); i++) {
		size_t place = place_of_arg(planner, node, i, frame->place);

		if (!find_step(planner, node->arg[i], place)) {
			push_frame(planner, node->arg[i], place);
			return;
		}
	}
	if (planner->plan->failed)
		return;
	note_step(planner, frame->node, frame->asked,
		  known ? *known : add_step(planner, frame->node, frame->place));
	planner->depth--;
}

static size_t compile(struct planner *planner, size_t node, size_t place)
{
	push_frame(planner, node, place);
	while (planner->depth && !planner->plan->failed && planner->plan->nr_steps <= PLAN_MAX_STEPS)
		advance(planner);
	return planner->depth || planner->plan->failed ? 0 : *find_step(planner, node, place);
}

static const struct event *event_of(const struct planner *planner, uint32_t event)
{
	return &planner->graph->event[event].event;
}

/* The events of an item that is an event: one for each PMU that its spelling matched. */
static struct ids spelt_events(const struct planner *planner, const struct item *item)
{
	const struct node *all = planner->graph->node;
	struct ids events = {};

	for (const struct node *sum = &all[item->node]; sum;) {
		const struct node *term = sum->op == OP_ADD ? &all[sum->arg[1]] : sum;

		while (term->op != OP_EVENT)
			term = &all[term->arg[0]];
		ids_add(&events, term->event);
		sum = sum->op == OP_ADD ? &all[sum->arg[0]] : NULL;
	}
	return events;
}

static bool is_kernel_metric(const struct event *event)
{
	return pmu_is_derived(event->pmu) && (event->encoding.config[0] & DERIVED_CONFIG_METRIC);
}

/* The kernel's metrics pin their operands. */
static void pin_as_asked(struct planner *planner, const struct item *item, bool any_metric)
{
	struct ids events __free(ids) = spelt_events(planner, item);

	for (size_t i = 0; i < events.nr; i++) {
		const struct event *event = event_of(planner, events.id[i]);

		if (!item->braces && (item->modifiers & EVENT_PINNED))
			pack_pin(&planner->packer, events.id[i], true);
		else if (any_metric && ((item->modifiers & EVENT_PINNED) || is_kernel_metric(event)))
			probe_hold(planner->packer.prober, event);
	}
}

/* An occupancy is of no use without room for what it is divided by. */
static void pin_occupancies(struct planner *planner, const struct event_set *set)
{
	int possible = -1;

	for (uint32_t i = 0; set->nr <= SET_MAX && i < set->nr; i++) {
		if (!event_is_occupancy(event_of(planner, set->event[i])))
			continue;
		if (possible < 0)
			possible = pack_fits(&planner->packer, set);
		pack_pin(&planner->packer, set->event[i], possible);
	}
}

/* A task's counters come with a clock on each type of core: see count/context.h. */
static void hold_type_clocks(struct prober *prober)
{
	for_each_core_type(prober->target->machine, type) {
		struct event clock = core_type_clock(type);

		if (target_is_tasks(prober->target))
			probe_hold(prober, &clock);
	}
}

static void pin_events(struct planner *planner)
{
	const struct item *first = planner->selection->item, *end = first + planner->selection->nr;
	struct event_set preferred = {};
	bool any_metric = false;

	for (const struct item *item = first; item < end; item++) {
		any_metric |= !item->is_event;
		if (item->prefers_pinned)
			set_merge(&preferred, &planner->set[item->node]);
	}
	if (any_metric)
		hold_type_clocks(planner->packer.prober);
	for (const struct item *item = first; item < end; item++)
		if (item->is_event)
			pin_as_asked(planner, item, any_metric);
	for (const struct item *item = first; item < end; item++)
		if (!item->braces)
			pin_occupancies(planner, &planner->set[item->node]);
	if (pack_fits(&planner->packer, &preferred))
		for (uint32_t i = 0; i < preferred.nr; i++)
			pack_pin(&planner->packer, preferred.event[i], true);
}

/*
 * Each PMU of a socket needs a group of its own, as does each of several types of core. All others'
 * events share one, under NULL.
 */
static size_t group_in_braces(struct planner *planner, struct map *groups,
			      const struct event *event, bool by_type)
{
	bool apart = event_per_socket(event) || (by_type && pmu_is_core_type(event->pmu));
	const struct pmu *pmu = apart ? event->pmu : NULL;
	size_t *known = map_find(groups, &pmu, sizeof(pmu));
	size_t group = known ? *known : pack_new_group(&planner->packer, false, true);

	map_set(groups, &pmu, sizeof(pmu), group);
	return group;
}

static bool is_broken_up(struct planner *planner, const struct item *first, const struct item *end)
{
	struct event_set all = {};
	bool weak = false;

	for (const struct item *item = first; item < end; item++) {
		weak |= item->modifiers & EVENT_WEAK;
		set_merge(&all, &planner->set[item->node]);
	}
	return weak && !pack_fits(&planner->packer, &all);
}

static bool spans_core_types(struct planner *planner, const struct item *first,
			     const struct item *end)
{
	struct ids types __free(ids) = {};

	for (const struct item *item = first; item < end; item++) {
		struct ids events __free(ids) = spelt_events(planner, item);

		for (size_t i = 0; i < events.nr; i++)
			if (pmu_is_core_type(event_of(planner, events.id[i])->pmu))
				ids_add(&types, event_of(planner, events.id[i])->pmu->type);
	}
	return types.nr > 1;
}

/* Returns the item after the braces that @first opens. */
static const struct item *add_braces(struct planner *planner, const struct item *first)
{
	const struct selection *selection = planner->selection;
	struct map groups __free(map) = {};
	const struct item *end = first;
	bool by_type;

	while (end < selection->item + selection->nr && end->braces == first->braces)
		end++;
	if (is_broken_up(planner, first, end))
		return end;

	by_type = spans_core_types(planner, first, end);
	for (const struct item *item = first; item < end; item++) {
		struct ids events __free(ids) = spelt_events(planner, item);
		struct event_set place = {};

		for (size_t i = 0; i < events.nr; i++) {
			const struct event *event = event_of(planner, events.id[i]);
			size_t group = group_in_braces(planner, &groups, event, by_type);

			pack_add(&planner->packer, group, events.id[i]);
			if (planner->plan->failed)
				return end;
			planner->plan->group[group].pinned |= (item->modifiers & EVENT_PINNED) ||
							      event_is_occupancy(event);
			if (place.nr < SET_MAX)
				place.event[place.nr++] = group;
		}
		planner->place_of_item[item - selection->item] = intern_place(planner, &place);
	}
	return end;
}

static void compile_item(struct planner *planner, size_t index, bool with_parts)
{
	const struct item *item = &planner->selection->item[index];
	const struct node *node = &planner->graph->node[item->node];
	struct outputs *output = &planner->plan->output[index];
	size_t place = planner->place_of_item[index];
	/* With no groups for its place, an event takes any counter of its kind. */
	size_t anywhere = intern_place(planner, &(struct event_set){});

	if (place == UNPLACED && item->is_event)
		place = anywhere;
	output->value = compile(planner, item->node, place);
	if (planner->selection->with_shares)
		output->share = compile(planner, item->share, place);
	if (planner->of_items[item->node])
		place = anywhere;
	if (with_parts && node->shape == SHAPE_RATIO) {
		output->num = compile(planner, node->num, place);
		output->den = compile(planner, node->den, place);
	}
}

/* A threshold takes the steps that are there, so that it judges the values that are shown. */
static void compile_thresholds(struct planner *planner)
{
	const struct selection *selection = planner->selection;
	size_t anywhere = intern_place(planner, &(struct event_set){});
	struct plan *plan = planner->plan;
	bool any = false;

	for (size_t i = 0; i < selection->nr; i++)
		any |= selection->item[i].has_threshold;
	for (size_t i = plan->nr_steps; any && i--;)
		note_step(planner, plan->step[i].node - planner->graph->node, anywhere, i);
	for (size_t i = 0; i < selection->nr; i++)
		if (selection->item[i].has_threshold)
			plan->output[i].threshold = compile(planner, selection->item[i].threshold,
							    anywhere);
}

static void place_items(struct planner *planner, bool with_parts)
{
	const struct selection *selection = planner->selection;
	const struct item *item = selection->item;

	pin_events(planner);
	while (item < selection->item + selection->nr)
		item = item->braces ? add_braces(planner, item) : item + 1;

	/* Large sets go first, as the small ones are often part of them. */
	item = selection->item;
	for (uint32_t size = SET_MAX; size; size--) {
		for (size_t i = 0; i < selection->nr; i++) {
			size_t node = selection->with_shares ? item[i].share : item[i].node;

			if (!item[i].is_event && planner->set[node].nr == size)
				planner->place_of_item[i] = find_place(planner, node);
		}
	}
	for (int events = 0; events <= 1; events++)
		for (size_t i = 0; i < selection->nr; i++)
			if (item[i].is_event == events)
				compile_item(planner, i, with_parts);
	compile_thresholds(planner);
}

/* Returns whether the plan holds on every CPU. */
static bool attempt(struct plan *plan, const struct selection *selection, struct prober *prober,
		    bool with_parts)
{
	struct planner planner = {
		.plan = plan,
		.selection = selection,
		.graph = &selection->binder.graph,
		.packer = { .plan = plan, .graph = &selection->binder.graph, .prober = prober },
	};
	bool holds;

	plan->machine = prober->target->machine;
	plan->failed = !new_array(plan->output, selection->nr) ||
		       !new_array(planner.place_of_item, selection->nr) ||
		       !new_array(planner.set, planner.graph->nr_nodes) ||
		       !new_array(planner.of_items, planner.graph->nr_nodes) ||
		       !append(planner.place, planner.nr_places);
	if (!plan->failed) {
		find_sets(&planner);
		find_sums_of_items(&planner);
		place_items(&planner, with_parts);
	}
	plan->has_parts = with_parts;
	plan->core_takes_turns = pack_core_takes_turns(&planner.packer);
	holds = plan->failed || pack_verify(&planner.packer);

	probe_release(prober);
	free_packer(&planner.packer);
	free_map(&planner.places);
	free_map(&planner.steps);
	free(planner.place_of_item);
	free(planner.stack);
	free(planner.place);
	free(planner.of_items);
	free(planner.set);
	return holds;
}

int plan_make(struct plan *plan, const struct selection *selection, struct target *target,
	      bool with_parts, struct problem *problem)
{
	struct prober prober __free(prober) = { .target = target };

	for (int i = 1; !attempt(plan, selection, &prober, with_parts) && i < MAX_ATTEMPTS; i++)
		free_plan(plan);
	if (plan->failed)
		return no_memory(problem);
	if (plan->nr_steps > PLAN_MAX_STEPS)
		return fail(problem, "these metrics take more than %d steps: ask for fewer at once",
			    PLAN_MAX_STEPS);
	return 0;
}

void free_plan(struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_groups; i++)
		free(plan->group[i].counter);
	free(plan->group);
	free(plan->counter);
	free(plan->step);
	free(plan->output);
	*plan = (struct plan){};
}
