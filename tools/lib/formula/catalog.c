// SPDX-License-Identifier: GPL-2.0
/* The metrics that apply to this machine and this measurement, by name and by group. */
#include "lib/formula/catalog.h"

/* How the names of perf's TopDown metrics start, and those of their levels. */
#define PERF_TREE	"tma_"
#define PERF_LEVEL	"topdownl"

struct metric *catalog_find(const struct catalog *catalog, const char *name)
{
	size_t *index = map_find_name(&catalog->by_name, name);

	return index ? catalog->metric[*index] : NULL;
}

void catalog_enter(struct catalog *catalog, struct metric *metric)
{
	struct metric *other = catalog_find(catalog, metric->name);

	metric->replaced = other;
	metric->index = other ? other->index : catalog->nr;
	if (other)
		catalog->metric[metric->index] = metric;
	else if (push(catalog->metric, catalog->nr, metric))
		map_set_name(&catalog->by_name, metric->name, metric->index);
}

/* Of a file's sections for one name, the first that applies is the metric. */
int catalog_enter_section(struct catalog *catalog, struct metric *metric, struct problem *problem)
{
	struct metric *other = catalog_find(catalog, metric->name);

	if (!other || other->file != metric->file) {
		catalog_enter(catalog, metric);
	} else if (other->adds_types) {
		/* A general section after those for some types of core is for the other types. */
		while (other->replaced && other->replaced->file == metric->file)
			other = other->replaced;
		metric->replaced = other->replaced;
		metric->index = other->index;
		other->replaced = metric;
	} else if (same_fields(other, metric, FIELD_CPU, FIELD_WHEN)) {
		fail(problem, "'%s' appears twice", metric->name);
		return metric_locate(metric, FIELD_NAME, problem);
	}
	return 0;
}

struct metric *catalog_parent(const struct catalog *catalog, const struct metric *metric)
{
	const char *name = metric_place(metric, FIELD_PARENT);
	char *scoped __free(text) = NULL;

	if (!name || !metric->scope)
		return name ? catalog_find(catalog, name) : NULL;
	scoped = format("%s/%s/", metric->scope->name, name);
	return catalog_find(catalog, scoped);
}

bool catalog_explain_unused(struct catalog *catalog, const char *name, struct problem *problem)
{
	size_t *index = map_find_name(&catalog->unused_by_name, name);

	if (index)
		return !metric_applies(&catalog->constants, catalog->unused[*index], problem);
	for (size_t i = 0; i < catalog->nr_unused; i++)
		if (metric_in_group(catalog->unused[i], name))
			return !metric_applies(&catalog->constants, catalog->unused[i], problem);
	return false;
}

struct map catalog_groups(const struct catalog *catalog)
{
	struct map all = {};

	for (size_t i = 0; i < catalog->nr; i++) {
		struct names groups __free(names) = {};

		if (catalog->metric[i])
			groups = metric_groups(catalog->metric[i]);
		for (size_t j = 0; j < groups.nr; j++)
			map_set_name(&all, groups.name[j], 0);
	}
	return all;
}

void catalog_offer(const struct catalog *catalog, struct nearest *nearest)
{
	for (size_t i = 0; i < catalog->nr; i++) {
		struct names groups __free(names) = {};

		if (!catalog->metric[i])
			continue;
		nearest_offer(nearest, catalog->metric[i]->name, NULL);
		groups = metric_groups(catalog->metric[i]);
		for (size_t j = 0; j < groups.nr; j++)
			nearest_offer(nearest, groups.name[j], NULL);
	}
}

bool catalog_explain_perfs_name(const struct catalog *catalog, const char *name,
				struct problem *problem)
{
	char *folded __free(text) = fold_name(name);
	char *count __free(text) = NULL, *share __free(text) = NULL;
	struct nearest nearest = { .wanted = name };

	if (!folded || !(starts_with(folded, PERF_TREE) || starts_with(folded, PERF_LEVEL)))
		return false;
	/* Once they have been imported, it is a misspelling like any other. */
	catalog_offer(catalog, &nearest);
	if (!strncasecmp(nearest.best, folded, strlen(starts_with(folded, PERF_TREE) ? PERF_TREE :
										      PERF_LEVEL)))
		return false;
	count = format("td_%s", folded + strlen(PERF_TREE));
	share = format("td_%s_share", folded + strlen(PERF_TREE));
	if (count && share && catalog_find(catalog, count) && catalog_find(catalog, share))
		fail(problem, "'%.80s' is perf's name; did you mean '%.100s'?", name, share);
	else
		fail(problem, "'%.80s' is perf's name. If perf has it for this CPU, %s, %s", name,
		     HOW_TO_IMPORT, "and add --metric-file perf.ini");
	return true;
}

int catalog_explain_absence(struct catalog *catalog, const char *name, struct problem *problem)
{
	struct nearest nearest = { .wanted = name };
	struct problem why;

	if (catalog_explain_unused(catalog, name, &why)) {
		fail(problem, "%.80s: %.400s", name, why.text);
		return -ENOENT;
	}
	if (catalog_explain_perfs_name(catalog, name, problem))
		return -ENOENT;
	catalog_offer(catalog, &nearest);
	fail(problem, "unknown metric or group '%.80s'", name);
	suggest(problem, nearest.best);
	return -ENOENT;
}

const struct metric *metric_replaces_shipped(const struct metric *metric)
{
	for (metric = metric->replaced; metric && !metric->file->shipped; metric = metric->replaced)
		;
	return metric;
}

const char *metric_place(const struct metric *metric, enum field_id id)
{
	const struct metric *shipped = metric_replaces_shipped(metric);

	return metric_text(metric, id) ?: shipped ? metric_text(shipped, id) : NULL;
}

struct names metric_groups(const struct metric *metric)
{
	const struct metric *shipped = metric_replaces_shipped(metric);
	const char *own = metric_text(metric, FIELD_GROUP) ?: "";
	const char *kept = shipped ? metric_text(shipped, FIELD_GROUP) : NULL;
	char *both __free(text) = format("%s,%s", own, kept && strcmp(kept, own) ? kept : "");

	return split(both, ",;");
}

bool metric_in_group(const struct metric *metric, const char *group)
{
	struct names groups __free(names) = metric_groups(metric);

	for (size_t i = 0; i < groups.nr; i++)
		if (same_name(groups.name[i], group))
			return true;
	return false;
}

void free_catalog(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr_scoped; i++) {
		if (catalog->scoped[i]->section)
			free(catalog->scoped[i]->name);
		else
			free_metric(catalog->scoped[i]);
		free(catalog->scoped[i]);
	}
	free(catalog->scoped);
	for (size_t i = 0; i < catalog->nr_files; i++) {
		free_metric_file(catalog->file[i]);
		free(catalog->file[i]);
	}
	free(catalog->file);
	free(catalog->metric);
	free(catalog->unused);
	free_map(&catalog->by_name);
	free_map(&catalog->unused_by_name);
	free_names(&catalog->warnings);
	free_constants(&catalog->constants);
}
