// SPDX-License-Identifier: GPL-2.0
/*
 * Packs sets of events into groups. A set goes to a group that has it already, or else to one
 * that has room for it, or else to a new one. Only the latest groups are tried, so that the work
 * for one set does not grow with the plan.
 */
#include <linux/perf_event.h>

#include "lib/events/cores.h"
#include "lib/plan/groups.h"

#define GROUPS_TO_SEARCH	64

/* On POWER an event has one counter of its own, which may be free in a group of any age. */
#define GROUPS_TO_TRY(machine)	(machine_processor(machine)->bound_counters ? 32U : 4U)

enum list_kind { GROUPS_WITH_EVENT, GROUPS_OF_PMU };

static void set_add(struct event_set *set, uint32_t event)
{
	uint32_t at = 0;

	if (set->nr > SET_MAX)
		return;
	while (at < set->nr && set->event[at] < event)
		at++;
	if ((at < set->nr && set->event[at] == event) || set->nr++ == SET_MAX)
		return;
	memmove(&set->event[at + 1], &set->event[at], (set->nr - 1 - at) * sizeof(event));
	set->event[at] = event;
}

void set_merge(struct event_set *set, const struct event_set *other)
{
	if (other->nr > SET_MAX)
		set->nr = other->nr;
	for (uint32_t i = 0; set->nr <= SET_MAX && i < other->nr; i++)
		set_add(set, other->event[i]);
}

static const struct event *event_of(const struct packer *packer, uint32_t event)
{
	return &packer->graph->event[event].event;
}

static uint32_t event_in(const struct packer *packer, size_t counter)
{
	return packer->plan->counter[counter].event - packer->graph->event;
}

/* Equal for events that compete for counters. Software events need none, and stay alone. */
static uint64_t pmu_key(const struct packer *packer, uint32_t event)
{
	const struct pmu *pmu = event_of(packer, event)->pmu;
	uint32_t type = event_of(packer, event)->encoding.type;

	if (pmu && pmu->has_cpus)
		return pmu_is_core_type(pmu) ? pmu->type : PERF_TYPE_RAW;
	if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT)
		return (event + 1ULL) << 32;
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ? PERF_TYPE_RAW : type;
}

/* The pointer lasts until the next call. */
static struct ids *list_of(struct packer *packer, enum list_kind kind, uint64_t id)
{
	uint64_t key[] = { kind, id };
	size_t *index = map_find(&packer->lists, key, sizeof(key));

	if (index)
		return &packer->list[*index];
	if (!append(packer->list, packer->nr_lists)) {
		packer->plan->failed = true;
		return &packer->spare;
	}
	map_set(&packer->lists, key, sizeof(key), packer->nr_lists - 1);
	return &packer->list[packer->nr_lists - 1];
}

static size_t counter_in(const struct packer *packer, uint32_t event, size_t group)
{
	size_t key[] = { event, group };
	size_t *counter = map_find(&packer->counters, key, sizeof(key));

	return counter ? *counter : NO_COUNTER;
}

size_t pack_new_group(struct packer *packer, bool pinned, bool closed)
{
	struct plan *plan = packer->plan;

	plan->failed |= !push(plan->group, plan->nr_groups, { .pinned = pinned, .closed = closed });
	return plan->failed ? NO_GROUP : plan->nr_groups - 1;
}

size_t pack_add(struct packer *packer, size_t group, uint32_t event)
{
	struct plan *plan = packer->plan;
	size_t key[] = { event, group }, counter = plan->nr_counters;
	struct group *into = group == NO_GROUP ? NULL : &plan->group[group];

	plan->failed |= !push(plan->counter, plan->nr_counters,
			      { &packer->graph->event[event], group,
				event_is_occupancy(event_of(packer, event)) }) ||
			!map_set(&packer->counters, key, sizeof(key), counter) ||
			(into && !push(into->counter, into->nr, counter));
	if (into && !plan->failed) {
		if (!into->closed && event_must_lead(packer->plan->machine,
						     event_of(packer, event))) {
			into->counter[into->nr - 1] = into->counter[0];
			into->counter[0] = counter;
		}
		ids_add(list_of(packer, GROUPS_WITH_EVENT, event), group);
	}
	return counter;
}

void pack_pin(struct packer *packer, uint32_t event, bool possible)
{
	size_t key[] = { event, NO_GROUP }, counter;

	if (counter_in(packer, event, NO_GROUP) != NO_COUNTER)
		return;
	counter = pack_add(packer, possible ? pack_new_group(packer, true, true) : NO_GROUP, event);
	map_set(&packer->counters, key, sizeof(key), counter);
	if (possible)
		probe_hold(packer->prober, event_of(packer, event));
	free_map(&packer->answers);
}

static bool fits(struct packer *packer, const struct event_set *set)
{
	const struct event *events[SET_MAX];
	size_t size = set->nr * sizeof(*set->event), *known;
	bool answer;

	if (set->nr <= 1 || set->nr > SET_MAX)
		return set->nr <= 1;
	known = map_find(&packer->answers, set->event, size);
	if (known)
		return *known;
	for (uint32_t i = 0; i < set->nr; i++) {
		const struct event *event = event_of(packer, set->event[i]);
		uint32_t place = event_must_lead(packer->plan->machine, event) ? 0 : i;

		if (place != i)
			events[i] = events[place];
		events[place] = event;
	}
	answer = probe_fits(packer->prober, events, set->nr);
	map_set(&packer->answers, set->event, size, answer);
	return answer;
}

/* Moves the events of one PMU from @rest to @part. Returns false if none was left. */
static bool next_part(const struct packer *packer, struct event_set *rest, struct event_set *part)
{
	uint32_t left = 0;

	part->nr = 0;
	for (uint32_t i = 0; i < rest->nr; i++) {
		uint32_t event = rest->event[i];

		if (counter_in(packer, event, NO_GROUP) != NO_COUNTER)
			continue;
		if (!part->nr || pmu_key(packer, event) == pmu_key(packer, part->event[0]))
			part->event[part->nr++] = event;
		else
			rest->event[left++] = event;
	}
	rest->nr = left;
	return part->nr;
}

static size_t group_that_has(struct packer *packer, const struct event_set *set)
{
	const struct ids *groups = list_of(packer, GROUPS_WITH_EVENT, set->event[set->nr - 1]);

	for (size_t i = groups->nr; i-- && groups->nr - i <= GROUPS_TO_SEARCH;) {
		uint32_t found = 0;

		while (found < set->nr &&
		       counter_in(packer, set->event[found], groups->id[i]) != NO_COUNTER)
			found++;
		if (found == set->nr)
			return groups->id[i];
	}
	return NO_GROUP;
}

bool pack_fits(struct packer *packer, const struct event_set *set)
{
	struct event_set rest = *set, part;

	while (set->nr <= SET_MAX && next_part(packer, &rest, &part))
		if (group_that_has(packer, &part) == NO_GROUP && !fits(packer, &part))
			return false;
	return set->nr <= SET_MAX;
}

static struct event_set members(const struct packer *packer, size_t index)
{
	const struct group *group = &packer->plan->group[index];
	struct event_set set = {};

	for (size_t i = 0; i < group->nr; i++)
		set_add(&set, event_in(packer, group->counter[i]));
	return set;
}

static size_t group_with_room(struct packer *packer, const struct event_set *set)
{
	struct ids *groups = list_of(packer, GROUPS_OF_PMU, pmu_key(packer, set->event[0]));
	size_t group, most = GROUPS_TO_TRY(packer->plan->machine);

	for (size_t i = groups->nr - MIN(groups->nr, most); i < groups->nr; i++) {
		struct event_set both = members(packer, groups->id[i]);

		set_merge(&both, set);
		if (fits(packer, &both))
			return groups->id[i];
	}
	group = pack_new_group(packer, false, false);
	if (group != NO_GROUP)
		ids_add(groups, group);
	return group;
}

static size_t group_for(struct packer *packer, const struct event_set *set)
{
	size_t size = set->nr * sizeof(*set->event);
	size_t *known = map_find(&packer->places, set->event, size);
	size_t group = known ? *known : group_that_has(packer, set);

	if (group == NO_GROUP)
		group = group_with_room(packer, set);
	for (uint32_t i = 0; i < set->nr; i++)
		if (counter_in(packer, set->event[i], group) == NO_COUNTER)
			pack_add(packer, group, set->event[i]);
	map_set(&packer->places, set->event, size, group);
	return group;
}

bool pack_set(struct packer *packer, const struct event_set *set, struct event_set *groups)
{
	struct event_set rest = *set, part;

	if (packer->plan->failed || !pack_fits(packer, set))
		return false;
	groups->nr = 0;
	while (next_part(packer, &rest, &part))
		set_add(groups, group_for(packer, &part));
	return true;
}

size_t pack_find(const struct packer *packer, uint32_t event, const struct event_set *groups)
{
	size_t counter = counter_in(packer, event, NO_GROUP);

	for (uint32_t i = 0; counter == NO_COUNTER && i < groups->nr; i++)
		counter = counter_in(packer, event, groups->event[i]);
	return counter;
}

size_t pack_alone(struct packer *packer, uint32_t event)
{
	const struct ids *groups = list_of(packer, GROUPS_WITH_EVENT, event);
	size_t counter = counter_in(packer, event, NO_GROUP);
	struct event_set pair = { 1, { event } };

	if (counter != NO_COUNTER)
		return counter;
	if (groups->nr)
		return counter_in(packer, event, groups->id[0]);
	set_merge(&pair, &(struct event_set){ 1, { packer->graph->event[event].leader } });
	if (pair.nr > 1)
		return counter_in(packer, event, group_for(packer, &pair));
	return pack_add(packer, pack_new_group(packer, false, true), event);
}

bool pack_core_takes_turns(struct packer *packer)
{
	return list_of(packer, GROUPS_OF_PMU, PERF_TYPE_RAW)->nr > 1;
}

bool pack_verify(struct packer *packer)
{
	const struct plan *plan = packer->plan;

	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups;
	     group++) {
		const struct event *events[SET_MAX];

		if (group->closed || group->nr < 2)
			continue;
		for (size_t i = 0; i < group->nr; i++)
			events[i] = &plan->counter[group->counter[i]].event->event;
		if (!probe_fits_everywhere(packer->prober, events, group->nr))
			return false;
	}
	return true;
}

void free_packer(struct packer *packer)
{
	for (size_t i = 0; i < packer->nr_lists; i++)
		free_ids(&packer->list[i]);
	free(packer->list);
	free_ids(&packer->spare);
	free_map(&packer->lists);
	free_map(&packer->counters);
	free_map(&packer->answers);
	free_map(&packer->places);
}
