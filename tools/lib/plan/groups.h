/* SPDX-License-Identifier: GPL-2.0 */
/* Packs sets of events into the groups of a plan. An event is its index in the graph. */
#ifndef NHM_GROUPS_H
#define NHM_GROUPS_H

#include "lib/plan/plan.h"
#include "lib/plan/probe.h"

#define SET_MAX		24
#define NO_COUNTER	SIZE_MAX

/* Sorted. One that would have more than SET_MAX has SET_MAX + 1 as its @nr, and no contents. */
struct event_set {
	uint32_t nr;
	uint32_t event[SET_MAX];
};

void set_merge(struct event_set *set, const struct event_set *other);

/* A zeroed one with the first three set is ready. */
struct packer {
	struct plan *plan;
	const struct graph *graph;
	struct prober *prober;
	struct map counters;	/* by event and group; NO_GROUP for an event that is pinned */
	struct map answers;	/* of the prober, by set */
	struct map places;	/* the group that a set has been given */
	struct map lists;	/* the index in @list of the groups with an event, or of a PMU */
	struct ids *list;
	size_t nr_lists;
	struct ids spare;	/* stands in for a list that memory does not suffice for */
};

size_t pack_new_group(struct packer *packer, bool pinned, bool closed);
size_t pack_add(struct packer *packer, size_t group, uint32_t event);

/* Gives @event a pinned counter that all will use; or, unless it is @possible, none at all. */
void pack_pin(struct packer *packer, uint32_t event, bool possible);

/* Whether the events of each PMU in @set, but for the pinned ones, fit in one group. */
bool pack_fits(struct packer *packer, const struct event_set *set);

/* Puts them there, if so. @groups gets a group for each PMU. */
bool pack_set(struct packer *packer, const struct event_set *set, struct event_set *groups);

/* The counter of @event that is pinned or in one of @groups, or NO_COUNTER. */
size_t pack_find(const struct packer *packer, uint32_t event, const struct event_set *groups);

/* Any counter of @event, or else a new one in a group of its own. */
size_t pack_alone(struct packer *packer, uint32_t event);

/* Whether the core's events, or those of its first type, have needed more than one group. */
bool pack_core_takes_turns(struct packer *packer);

/* Whether the groups that were packed fit on every CPU. If not, the prober has learnt why. */
bool pack_verify(struct packer *packer);

void free_packer(struct packer *packer);

#endif /* NHM_GROUPS_H */
