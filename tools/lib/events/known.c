// SPDX-License-Identifier: GPL-2.0
/* The events that this machine has beside the module's, by the names that event_resolve() takes. */
#include <fnmatch.h>
#include <inttypes.h>

#include "lib/events/cores.h"
#include "lib/events/known.h"
#include "lib/events/open.h"
#include "lib/events/perf_list.h"

struct search_state {
	struct machine *machine;
	const char *pattern;
	struct nearest *nearest;
	struct map seen;		/* names, without their PMU */
	struct known_events found;
};

bool event_is_absent(struct machine *machine, const struct event *event)
{
	struct event in_user_space = *event;
	int error;

	event_modify(&in_user_space, "u");
	error = event_try(machine, &in_user_space, -1);
	/*
	 * x86 has EINVAL for a cache event that makes no sense, and ENOENT for one that it lacks.
	 * POWER has EOPNOTSUPP for that.
	 */
	return error == -ENOENT || (error == -EINVAL && event->encoding.type == PERF_TYPE_HW_CACHE) ||
	       (error == -EOPNOTSUPP && machine_processor(machine)->arch == ARCH_POWER) ||
	       (encoding_core(machine, &event->encoding) && !has_core_pmu(machine));
}

static bool is_the_modules(const struct pmu *pmu)
{
	return pmu_is_ours(pmu) || !strcmp(pmu->name, SNAPSHOT_PMU);
}

static bool is_wanted(struct search_state *search, const char *name)
{
	char *folded __free(text) = fold_name(name);

	if (folded && !fnmatch(search->pattern, folded, 0))
		return true;
	nearest_offer(search->nearest, name, NULL);
	return false;
}

static void keep(struct search_state *search, const char *name, const char *encoding,
		 const char *description, const struct event *event)
{
	struct known_event known = { .name = must(strdup(name)), .scale = event->scale };

	known.encoding = encoding ? must(strdup(encoding)) : NULL;
	known.description = description && *description ? must(strdup(description)) : NULL;
	memcpy(known.unit, event->unit, UNIT_SIZE);
	if (known.name && push(search->found.event, search->found.nr, known))
		return;
	free(known.name);
	free(known.encoding);
	free(known.description);
}

static void add_generic(void *data, const char *name, const char *description)
{
	struct search_state *search = data;
	struct events events __free(events) = {};
	struct problem ignored;
	bool countable = false;

	map_set_name(&search->seen, name, 0);
	if (!is_wanted(search, name) ||
	    event_resolve(search->machine, name, SEARCH_NATIVE, &events, &ignored))
		return;
	for (size_t i = 0; i < events.nr; i++)
		countable |= !event_is_absent(search->machine, &events.event[i]);
	if (countable)
		keep(search, name, NULL, description, events.event);
}

/* Instances of one kind of PMU are listed once, under the name that stands for all of them. */
static void add_sysfs(struct search_state *search, struct pmu *pmu, const struct perf_list *perf)
{
	const struct names *aliases = pmu_aliases(pmu);
	int length = pmu->per_socket ? pmu_family_length(pmu->name) : strlen(pmu->name);

	for (size_t i = 0; i < aliases->nr; i++) {
		const char *alias = aliases->name[i];
		char *name __free(text) = format("%.*s/%s/", length, pmu->name, alias);
		const size_t *listed = map_find_name(&perf->by_name, alias);
		char *terms __free(text) = NULL;
		struct event event = { .scale = 1 };
		struct problem ignored;

		if (!name || map_find_name(&search->seen, name))
			continue;
		map_set_name(&search->seen, name, 0);
		map_set_name(&search->seen, alias, 0);
		if (!is_wanted(search, name))
			continue;
		/*
		 * An event with a term for the user to fill in cannot be encoded, but is still
		 * listed.
		 */
		event_from_terms(pmu, alias, &event, NULL, &ignored);
		terms = read_text("%s/events/%s", pmu->path, alias);
		keep(search, name, terms, listed ? perf->event[*listed]->description : NULL, &event);
	}
}

/* Returns whether it is one of the vendor's events for a core. */
static bool add_from_perf(struct search_state *search, const struct listed_event *listed)
{
	struct event event = { .scale = listed->scale };
	char *encoding __free(text) = NULL;

	for_each_pmu(search->machine, pmu)
		if (!event.pmu && pmu_matches(pmu, listed->pmu))
			event.pmu = pmu;
	if (!event.pmu || is_the_modules(event.pmu) || map_find_name(&search->seen, listed->name))
		return false;
	map_set_name(&search->seen, listed->name, 0);
	if (is_wanted(search, listed->name)) {
		for (const struct listed_event *each = listed; each; each = each->next)
			if (each->terms && !each->in_doubt)
				list_append(&encoding, " ", "%s/%s/", each->pmu, each->terms);
		memcpy(event.unit, listed->unit, UNIT_SIZE);
		keep(search, listed->name, encoding, listed->description, &event);
	}
	return event.pmu->type == PERF_TYPE_RAW || event.pmu->has_cpus;
}

static void add_from_libpfm(void *data, const char *name, const char *description)
{
	struct search_state *search = data;
	char *encoding __free(text) = NULL;
	struct event event = { .scale = 1 };
	struct problem ignored;

	if (map_find_name(&search->seen, name) || !is_wanted(search, name) ||
	    libpfm_resolve(name, &event, &ignored) <= 0)
		return;
	map_set_name(&search->seen, name, 0);
	for (int i = 0; i < configs_used(&event.encoding); i++)
		list_append(&encoding, ",", "config%.0d=%#" PRIx64, i, event.encoding.config[i]);
	keep(search, name, encoding, description, &event);
}

struct known_events events_known(struct machine *machine, const char *pattern,
				 struct nearest *nearest)
{
	struct search_state search = { machine, pattern, nearest };
	const struct perf_list *perf = perf_events(machine);
	bool perf_knows_core = false;

	generic_visit(add_generic, &search);
	for_each_pmu(machine, pmu)
		if (!is_the_modules(pmu))
			add_sysfs(&search, pmu, perf);
	for (size_t i = 0; i < perf->nr_events; i++)
		perf_knows_core |= add_from_perf(&search, perf->event[i]);
	/* libpfm4 goes by the CPU's model, whether or not there are counters. */
	if (!perf_knows_core && has_core_pmu(machine))
		libpfm_visit(add_from_libpfm, &search);
	free_map(&search.seen);
	return search.found;
}

void free_known_events(struct known_events *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		free(events->event[i].name);
		free(events->event[i].encoding);
		free(events->event[i].description);
	}
	free(events->event);
}
