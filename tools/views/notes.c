// SPDX-License-Identifier: GPL-2.0
/* What a reader needs to know beyond the numbers. */
#include "views/view.h"

/* Beyond this many, names would bury the results. */
#define MAX_NAMED	8

static bool is_new(struct map *said, const char *text)
{
	if (map_find(said, text, strlen(text)))
		return false;
	map_set(said, text, strlen(text), 0);
	return true;
}

void print_once(FILE *out, struct map *said, const char *text)
{
	char *shown __free(text) = text && is_new(said, text) ? printable(text) : NULL;

	if (shown)
		fprintf(out, "%s\n", shown);
}

static void print_mixed(FILE *out, const struct results *results)
{
	struct map said __free(map) = {};

	for (const struct row *row = results->row; row < results->row + results->nr; row++)
		if (row->mixed && is_new(&said, row->item->name) && said.nr <= MAX_NAMED)
			fprintf(out, "%s%s", said.nr > 1 ? ", " :
				"From counts of different stretches of time: ", row->item->name);
	if (said.nr > MAX_NAMED)
		fprintf(out, " and %zu more", said.nr - MAX_NAMED);
	if (said.nr)
		fputs(".\n", out);
}

static bool lost_occupancy(const struct results *results)
{
	const struct plan *plan = results->counters->plan;

	for (size_t i = 0; i < results->counters->nr_bins * plan->nr_counters; i++) {
		const struct counter *counter = &plan->counter[i % plan->nr_counters];

		if (counter->unbroken && (results->sums[i].broken || counter->group == NO_GROUP))
			return true;
	}
	return false;
}

void print_notes(FILE *out, const struct results *results)
{
	const struct counters *counters = results->counters;
	struct map said __free(map) = {};
	bool unsure = false, lost = false;

	for (size_t i = 0; i < results->nr; i++)
		print_once(out, &said, results->row[i].node->estimate);
	print_mixed(out, results);
	if (lost_occupancy(results))
		fputs("An occupancy has no value unless it keeps its counter throughout.\n", out);

	for (size_t i = 0; i < counters->nr_processes; i++) {
		unsure |= counters->process[i].attached < 1;
		lost |= counters->process[i].share < counters->process[i].attached;
	}
	if (unsure)
		fputs("Threads kept starting during the attach, and some may not be counted.\n", out);
	if (lost)
		fputs("Some CPU time went uncounted, as in a set-user-ID program or while threads exit.\n",
		      out);
	if (results->selection->user_only)
		fputs("User space only: kernel.perf_event_paranoid hides the kernel's share.\n", out);
}
