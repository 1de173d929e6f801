// SPDX-License-Identifier: GPL-2.0
/*
 * A flame graph's data:
 *
 *   unit	of the widths
 *   parts	the labels of the TopDown parts
 *   objects	paths
 *   functions	[name, object or -1], and then a shorter name if there is one
 *   frames	[function, depth, total, self, inlined], with parents before their children. If any
 *		part is known, each one's share and standard error follow, or two nulls.
 */
#include <math.h>

#include "cli/analyze/html.h"
#include "cli/stacks/flame.h"
#include "lib/symbols/short_name.h"

static int descending(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a < b) - (a > b);
}

double flame_cutoff(const struct call_tree *tree)
{
	double *totals __free(array) = NULL;

	if (tree->nr <= FLAME_MAX_FRAMES)
		return 0;
	new_array(totals, tree->nr);
	for (size_t i = 0; i < tree->nr; i++)
		totals[i] = tree->nodes[i].total;
	qsort(totals, tree->nr, sizeof(*totals), descending);
	return MAX(totals[FLAME_MAX_FRAMES], 0);
}

/* The counts of each node and all that it calls. */
static double *sum_counts(const struct stacks *stacks, const struct call_tree *tree)
{
	size_t nr = stacks->nr_counts;
	double *sums;

	new_array(sums, tree->nr * nr);
	for (size_t s = 0; s < stacks->nr; s++)
		for (size_t i = 0; i < nr; i++)
			sums[tree->leaves[s] * nr + i] += stacks->stack[s].counts[i];
	for (size_t node = tree->nr; --node;)
		for (size_t i = 0; i < nr; i++)
			sums[tree->nodes[node].parent * nr + i] += sums[node * nr + i];
	return sums;
}

static bool is_known(struct stacks_share part)
{
	return isfinite(part.share) && isfinite(part.error);
}

static void write_shares(FILE *out, const struct stacks *stacks, const double *counts)
{
	struct stacks_share shares[STACKS_MAX_PARTS];
	bool any = false;

	stacks->get_shares(stacks->data, counts, shares);
	for (size_t i = 0; i < stacks->nr_parts; i++)
		any |= is_known(shares[i]);
	for (size_t i = 0; any && i < stacks->nr_parts; i++) {
		if (is_known(shares[i]))
			fprintf(out, ",%.1f,%.1f", shares[i].share, shares[i].error);
		else
			fputs(",null,null", out);
	}
}

/* The number of @key among those that have been seen, from 0. */
static size_t number_of(struct map *seen, const void *key, size_t length)
{
	if (!map_find(seen, key, length))
		map_set(seen, key, length, seen->nr);
	return *map_find(seen, key, length);
}

static void write_functions(FILE *out, const struct call_function **functions, size_t nr)
{
	struct map objects = {};

	fputs("\"objects\":[", out);
	for (size_t i = 0; i < nr; i++) {
		const char *path = functions[i]->path;
		size_t before = objects.nr;

		if (path && number_of(&objects, &path, sizeof(path)) == before) {
			fputs(before ? "," : "", out);
			html_json(out, path);
		}
	}
	fputs("],\n\"functions\":[", out);
	for (size_t i = 0; i < nr; i++) {
		char *shorter __free(text) = short_name(functions[i]->name);
		const char *path = functions[i]->path;

		fputs(i ? ",\n[" : "[", out);
		html_json(out, functions[i]->name);
		fprintf(out, ",%zd", path ? (ssize_t)number_of(&objects, &path, sizeof(path)) : -1);
		if (strcmp(shorter, functions[i]->name)) {
			fputc(',', out);
			html_json(out, shorter);
		}
		fputc(']', out);
	}
	fputs("]", out);
	free_map(&objects);
}

void flame_write_data(FILE *out, const struct stacks *stacks, const struct call_tree *tree,
		      double cutoff)
{
	double *counts __free(array) = stacks->nr_parts ? sum_counts(stacks, tree) : NULL;
	const struct call_function **functions __free(array) = NULL;
	struct map used = {};
	uint32_t i = 0;

	fputs("{\"unit\":", out);
	html_json(out, stacks->values[0].unit);
	fputs(",\"parts\":[", out);
	for (size_t part = 0; part < stacks->nr_parts; part++) {
		fputs(part ? "," : "", out);
		html_json(out, stacks->parts[part]);
	}
	fputs("],\n\"frames\":[", out);
	new_array(functions, tree->nr_functions);
	do {
		const struct call_node *node = &tree->nodes[i];
		size_t function;

		if (i && !(node->total > cutoff))
			continue;
		function = number_of(&used, &node->function, sizeof(node->function));
		functions[function] = &tree->functions[node->function];
		fprintf(out, "%s[%zu,%u,%.0f,%.0f,%d", i ? ",\n" : "", function, node->depth,
			node->total, node->self, !node->called);
		if (counts)
			write_shares(out, stacks, counts + i * stacks->nr_counts);
		fputc(']', out);
	} while ((i = call_tree_next(tree, i)));
	fputs("],\n", out);
	write_functions(out, functions, used.nr);
	fputs("}", out);
	free_map(&used);
}
