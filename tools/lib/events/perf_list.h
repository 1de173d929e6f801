/* SPDX-License-Identifier: GPL-2.0 */
/* What "perf list" knows: the vendors' event names, and their metrics. */
#ifndef NHM_PERF_LIST_H
#define NHM_PERF_LIST_H

#include "lib/events/event.h"
#include "lib/util/map.h"

/* The first release whose "perf list --json" has each metric's formula and unit. */
#define PERF_WITH_METRICS	"6.2"

struct json_object;

struct listed_event {
	char *name;
	char *pmu;			/* without the number of an instance */
	char *terms;
	const char *description;	/* in the list's entries, or NULL */
	bool in_doubt;			/* an old perf may have cut its terms short */
	double scale;
	char unit[UNIT_SIZE];
	struct listed_event *next;	/* the same name on another kind of PMU */
};

/* A zeroed one with a machine is empty. */
struct perf_list {
	struct machine *machine;
	struct json_object *entries;	/* an array, or NULL if perf gave only text */
	struct listed_event **event;
	size_t nr_events;
	struct map by_name;
	bool is_whole;			/* it is known not to be from a perf that cuts terms short */
	bool is_saved;			/* so its perf cannot be asked */
};

/* From the saved output of "perf list --json", or from the installed perf if @path is NULL. */
int perf_list_read(struct perf_list *list, const char *path, struct problem *problem);
void free_perf_list(struct perf_list *list);

const struct listed_event *perf_list_find(const struct perf_list *list, const char *name);

/* The text of @key in one of the entries, or NULL. */
const char *perf_entry_text(struct json_object *entry, const char *key);

/* Splits a ScaleUnit, such as "100%", and makes its unit one that a metric can have. */
double perf_scale_unit(const char *text, char unit[UNIT_SIZE]);

/* The events of the installed perf, which is run the first time. */
const struct perf_list *perf_events(struct machine *machine);

#endif /* NHM_PERF_LIST_H */
