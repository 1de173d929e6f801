// SPDX-License-Identifier: GPL-2.0
/* A metric on one PMU alone, and the sum of a metric over the types of core. */
#include <linux/perf_event.h>

#include "lib/formula/scope.h"

static struct metric *new_metric(struct catalog *catalog)
{
	struct metric *metric;

	if (new_array(metric, 1) && push(catalog->scoped, catalog->nr_scoped, metric))
		return metric;
	free(metric);
	return NULL;
}

static struct metric *narrowed(struct catalog *catalog, const struct metric *section,
			       struct pmu *pmu)
{
	struct metric *metric = new_metric(catalog);

	if (!metric)
		return NULL;
	*metric = *section;
	metric->name = format("%s/%s/", pmu->name, section->name);
	metric->section = section;
	metric->scope = pmu;
	return metric->name ? metric : NULL;
}

static int add_whole(struct catalog *catalog, const struct metric *section,
		     struct problem *problem)
{
	static const enum field_id shared[] = {
		FIELD_DESCRIPTION, FIELD_UNIT, FIELD_GROUP, FIELD_ROLE
	};
	struct metric *whole = new_metric(catalog);
	char *sum __free(text) = NULL;

	for_each_core_type(catalog->constants.machine, type)
		list_append(&sum, " + ", "%s/%s/", type->name, section->name);
	if (!whole || !sum)
		return no_memory(problem);
	whole->file = section->file;
	whole->adds_types = true;
	metric_set(whole, FIELD_NAME, section->name);
	metric_set(whole, FIELD_EXPR, sum);
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (metric_text(section, shared[i]))
			metric_set(whole, shared[i], metric_text(section, shared[i]));
	if (!metric_text(whole, FIELD_NAME))
		return no_memory(problem);
	if (metric_check(whole, problem))
		return -1;
	catalog_enter(catalog, whole);
	return 0;
}

int scope_add_section(struct catalog *catalog, const struct metric *section, struct pmu *type,
		      struct problem *problem)
{
	const struct metric *plain = catalog_find(catalog, section->name);
	struct metric *metric = narrowed(catalog, section, type);
	int ret = metric ? catalog_enter_section(catalog, metric, problem) : no_memory(problem);

	if (ret || (plain && plain->adds_types && plain->file == section->file))
		return ret;
	return add_whole(catalog, section, problem);
}

struct metric *scope_find(struct catalog *catalog, struct pmu *pmu, const char *name)
{
	char *spelling __free(text) = format("%s/%s/", pmu->name, name);
	struct metric *metric = catalog_find(catalog, spelling);
	const struct metric *general = catalog_find(catalog, name);

	/* A general section that came after all those for a type has taken their place. */
	if (metric && (metric->implied || !general || general->adds_types ||
		       general->file == metric->file))
		return metric;
	while (general && general->adds_types)
		general = general->replaced;
	if (!general || general->scope)
		return NULL;
	metric = narrowed(catalog, general, pmu);
	if (!metric)
		return NULL;
	metric->implied = true;
	catalog_enter(catalog, metric);
	return metric;
}

struct metric *scope_find_spelt(struct catalog *catalog, const char *spelling)
{
	char *copy __free(text) = must(strdup(spelling));
	char *rest = copy, *head = strsep(&rest, "/"), *name = strsep(&rest, "/");
	struct pmu *pmu = rest && !*rest ? pmu_find(catalog->constants.machine, head) : NULL;

	if (!pmu || pmu_is_ours(pmu) || !(pmu->per_socket || pmu_is_core_type(pmu)))
		return catalog_find(catalog, spelling);
	return scope_find(catalog, pmu, name);
}

void scope_narrow(const struct metric *metric, struct events *events)
{
	struct pmu *scope = metric->scope;
	size_t kept = 0;

	for (size_t i = 0; i < events->nr; i++) {
		struct event *event = &events->event[i];

		if (!event->pmu && event->encoding.type == PERF_TYPE_RAW && pmu_is_core_type(scope) &&
		    (event->is_raw || scope->type == PERF_TYPE_RAW)) {
			event->encoding.type = scope->type;
			event->pmu = scope;
		}
		if (event->pmu == scope || pmu_is_derived(event->pmu) ||
		    (!metric->implied && event->pmu && !pmu_is_core_type(event->pmu)))
			events->event[kept++] = *event;
	}
	events->nr = kept;
}
