// SPDX-License-Identifier: GPL-2.0
/* Fills a catalog from the shipped files, the kernel's metrics, and the user's files. */
#include <sys/stat.h>
#include <unistd.h>

#include "lib/formula/registry.h"
#include "lib/formula/scope.h"

struct metric_file *catalog_new_file(struct catalog *catalog)
{
	struct metric_file *file;

	if (new_array(file, 1) && push(catalog->file, catalog->nr_files, file))
		return file;
	free(file);
	return NULL;
}

static int add_metric(struct catalog *catalog, struct metric *metric, struct problem *problem)
{
	int applies = metric_check(metric, problem) ?:
		      metric_applies(&catalog->constants, metric, problem);
	bool general = true;

	if (applies < 0)
		return -1;
	if (!applies) {
		if (push(catalog->unused, catalog->nr_unused, metric))
			map_set_name(&catalog->unused_by_name, metric->name, catalog->nr_unused - 1);
		return 0;
	}
	for_each_core_type(catalog->constants.machine, type) {
		if (!metric_is_for_type(&catalog->constants, metric, type))
			continue;
		general = false;
		if (scope_add_section(catalog, metric, type, problem))
			return -1;
	}
	return general ? catalog_enter_section(catalog, metric, problem) : 0;
}

void catalog_take_back(struct catalog *catalog, const struct metric_file *file)
{
	for (size_t i = 0; i < catalog->nr; i++)
		while (catalog->metric[i] && catalog->metric[i]->file == file)
			catalog->metric[i] = catalog->metric[i]->replaced;
}

int catalog_add(struct catalog *catalog, struct metric_file *file, struct problem *problem)
{
	for (size_t i = 0; i < file->nr; i++) {
		if (add_metric(catalog, &file->metric[i], problem)) {
			catalog_take_back(catalog, file);
			return -1;
		}
	}
	return 0;
}

/* @walk holds, for each metric, the number of the walk that first came to it. */
static int check_ancestors(const struct catalog *catalog, const struct metric *metric,
			   size_t *walk, size_t number, struct problem *problem)
{
	const char *name = metric_text(metric, FIELD_PARENT);
	const struct metric *blamed = metric;

	if (!catalog_find(catalog, name) && !map_find_name(&catalog->unused_by_name, name)) {
		struct nearest nearest = { .wanted = name };

		catalog_offer(catalog, &nearest);
		fail(problem, "the parent '%.80s' is not a metric", name);
		suggest(problem, nearest.best);
		return metric_locate(metric, FIELD_PARENT, problem);
	}
	for (; metric && !walk[metric->index]; metric = catalog_parent(catalog, metric)) {
		walk[metric->index] = number;
		if (!metric->file->shipped && metric_text(metric, FIELD_PARENT))
			blamed = metric;
	}
	if (!metric || walk[metric->index] != number)
		return 0;
	fail(problem, "a cycle: '%s' would be its own ancestor", metric->name);
	return metric_locate(blamed, FIELD_PARENT, problem);
}

int catalog_check_parents(const struct catalog *catalog, const struct metric_file *file,
			  struct problem *problem)
{
	size_t *walk;
	int ret = 0;

	if (!new_array(walk, catalog->nr))
		return no_memory(problem);
	for (size_t i = 0; i < catalog->nr && !ret; i++) {
		const struct metric *metric = catalog->metric[i];

		if (metric && metric->file == file && metric_text(metric, FIELD_PARENT))
			ret = check_ancestors(catalog, metric, walk, i + 1, problem);
	}
	free(walk);
	return ret;
}

static int add_file(struct catalog *catalog, const char *path, struct problem *problem)
{
	struct metric_file *file = catalog_new_file(catalog);

	if (!file)
		return no_memory(problem);
	file->for_this_run = catalog->loaded;
	if (metric_file_read(file, path, problem) || catalog_add(catalog, file, problem))
		return -1;
	if (!catalog_check_parents(catalog, file, problem))
		return 0;
	catalog_take_back(catalog, file);
	return -1;
}

int catalog_add_path(struct catalog *catalog, const char *path, struct problem *problem)
{
	struct names paths __free(names) = {};
	struct stat info;

	if (stat(path, &info) || !S_ISDIR(info.st_mode) || access(path, R_OK))
		return add_file(catalog, path, problem);
	paths = metric_files(path, NULL);
	for (size_t i = 0; i < paths.nr; i++)
		if (add_file(catalog, paths.name[i], problem))
			return -1;
	return 0;
}

static void leave_out(struct catalog *catalog, const struct problem *problem)
{
	char *text __free(text) = problem_text(problem);

	names_add(&catalog->warnings, format("a metric file is left out: %s", text ?: ""));
}

static void add_text(struct catalog *catalog, const char *path, const char *text, bool shipped)
{
	struct metric_file *file = catalog_new_file(catalog);
	struct problem problem;

	if (!file || !text)
		return;
	file->shipped = shipped;
	if (metric_file_parse(file, path, text, &problem) || catalog_add(catalog, file, &problem))
		leave_out(catalog, &problem);
}

struct metric *catalog_adopt(struct catalog *catalog, const char *name)
{
	char *folded __free(text) = fold_name(name);
	char *text __free(text) = NULL;
	struct formula formula __free(formula) = {};

	if (!folded || !derived_name_is_valid(folded) ||
	    !registry_find(catalog->constants.machine, folded, &formula))
		return NULL;
	text = format("[%s]\nexpr = %s/%s/\n", folded, formula_pmu(&formula), folded);
	add_text(catalog, formula_pmu(&formula), text, false);
	return catalog_find(catalog, name);
}

/* The kernel's metrics are found as events, unless a shipped one of that name would hide them. */
static void add_kernel_metrics(struct catalog *catalog, const struct pmu *pmu)
{
	struct names names __free(names) = formula_names(pmu);

	for (size_t i = 0; i < names.nr; i++)
		if (catalog_find(catalog, names.name[i]) &&
		    formula_origin(pmu, names.name[i]) == ORIGIN_DEFINED)
			catalog_adopt(catalog, names.name[i]);
}

void catalog_load(struct catalog *catalog)
{
	struct names paths __free(names) = {};
	struct problem problem;

	if (catalog->loaded || catalog->constants.machine->pmu_copy)
		return;
	for (const struct shipped_file *file = shipped_files; file->path; file++)
		add_text(catalog, file->path, file->text, true);
	for_each_pmu(catalog->constants.machine, pmu)
		add_kernel_metrics(catalog, pmu);

	paths = metric_files(METRICS_DIR, NULL);
	for (size_t i = 0; i < paths.nr; i++)
		if (add_file(catalog, paths.name[i], &problem))
			leave_out(catalog, &problem);

	/*
	 * The parents in this file were checked when it was written, but may have been undefined
	 * since.
	 */
	if (file_exists(REGISTRY_FILE)) {
		struct metric_file *file = catalog_new_file(catalog);

		if (file && (metric_file_read(file, REGISTRY_FILE, &problem) ||
			     catalog_add(catalog, file, &problem)))
			leave_out(catalog, &problem);
	}
	catalog->loaded = true;
}
