// SPDX-License-Identifier: GPL-2.0
/* Sorts a log's series by where they were counted, and puts the places that matter most first. */
#include "cli/analyze/infer.h"
#include "cli/analyze/page.h"

/* With more than these, a table for each place and charts of its own would bury the page. */
#define MAX_OWN_PLACES	8

char *whereabouts(const struct entry *entry)
{
	const char *event = entry->series->event, *place = entry->place->name;
	int length = core_type_length(event);

	return format("%s%s%.*s", place, *place && length ? ", " : "", length, event);
}

static bool fits_better(const struct series *a, const struct series *b, enum kind kind)
{
	if ((a->kind == kind) != (b->kind == kind))
		return a->kind == kind;
	return core_type_length(b->event) && (!core_type_length(a->event) || a->total_den > b->total_den);
}

const struct entry *find_role(const struct place *place, const char *role, enum kind kind)
{
	const struct entry *found = NULL;

	for (size_t i = 0; i < place->nr; i++) {
		const struct entry *entry = place->entry[i];

		if (has_role(entry, role) && is_known(entry) &&
		    (!found || fits_better(entry->series, found->series, kind)))
			found = entry;
	}
	return found;
}

static void sort_entries(struct page *page)
{
	struct map by_name __free(map) = {};

	new_array(page->entry, page->log->nr);
	for (size_t i = 0; i < page->log->nr; i++) {
		const struct series *series = &page->log->series[i];
		char *name __free(text) = series_place(series);
		size_t *index = map_find(&by_name, name, strlen(name));
		struct place *place = index ? &page->place[*index] : append(page->place, page->nr_places);

		if (!index) {
			map_set(&by_name, name, strlen(name), page->nr_places - 1);
			place->name = must(strdup(name));
			place->is_unaccounted = !strcmp(name, "unaccounted");
		}
		page->entry[i] = (struct entry){ series, summarize(page->log, series) };
		*append(place->entry, place->nr) = &page->entry[i];
	}
}

static bool is_workload(const struct place *place)
{
	const char *target = place->entry[0]->series->target;

	return is_task(target) || starts_with(target, "cgroup:") || place->is_unaccounted;
}

static bool has_inherited(const struct log *log, const struct place *place)
{
	for (size_t i = 0; i < place->nr; i++) {
		const struct series *series = place->entry[i]->series;

		if (series->kind == KIND_COUNT && series->has_total && series->nr && !series->adds_up &&
		    series->total.amount > total_of_intervals(log, series).amount)
			return true;
	}
	return false;
}

/*
 * The total of a process in a log of top has all that its children read before they exited, which
 * their own intervals have too. Each byte is in only one interval, so those are added up instead.
 */
static void count_once(const struct page *page, const struct place *place)
{
	bool inherited = page->has_exits && !place->is_unaccounted && has_inherited(page->log, place);

	for (size_t i = 0; i < place->nr; i++) {
		const struct series *series = place->entry[i]->series;
		struct summary *summary = &place->entry[i]->summary;

		if (series->has_total && !(inherited && series->nr))
			continue;
		summary->total = total_of_intervals(page->log, series);

		/* There is no record of an interval in which it did not run. */
		if (series->kind == KIND_RATE && summary->nr_samples)
			summary->total.amount = summary->mean.amount * summary->seconds / page->log->seconds;
	}
}

static void find_readers(struct page *page)
{
	bool has_totals = false, lacks_totals = false;
	size_t nr = 0;

	for (const struct place *place = page->place; place < page->place + page->nr_places; place++) {
		const struct entry *read = find_role(place, ROLE_TASK_READ, KIND_COUNT);

		if (!read || !is_workload(place))
			continue;
		nr++;
		has_totals |= read->series->has_total;
		lacks_totals |= !read->series->has_total;
	}
	page->has_readers = nr > 1;
	page->has_exits = has_totals && lacks_totals;
}

static int compare_places(const void *first, const void *second)
{
	const struct place *a = first, *b = second;

	return a->is_row - b->is_row ?: (a->weight < b->weight) - (a->weight > b->weight) ?:
	       (*a->entry > *b->entry) - (*a->entry < *b->entry);
}

static bool is_socket_or_all(const struct place *place)
{
	return !*place->entry[0]->series->target;
}

void find_places(struct page *page)
{
	size_t nr_parts = 0;

	sort_entries(page);
	find_readers(page);
	for (size_t i = 0; i < page->nr_places; i++)
		nr_parts += !is_socket_or_all(&page->place[i]);
	for (struct place *place = page->place; place < page->place + page->nr_places; place++) {
		const struct entry *lead;

		if (is_socket_or_all(place))
			place->is_row = *place->name && page->nr_places - nr_parts > MAX_OWN_PLACES + 1;
		else
			place->is_row = page->has_readers || page->log->is_profile ||
					nr_parts > MAX_OWN_PLACES;
		if (!place->is_row || !is_workload(place))
			continue;
		if (page->has_readers)
			count_once(page, place);
		lead = page->has_readers ? find_role(place, ROLE_TASK_READ, KIND_COUNT) : *place->entry;
		place->weight = lead && is_known(lead) ? lead->summary.total.amount : -1;
	}
	qsort(page->place, page->nr_places, sizeof(*page->place), compare_places);
	for (size_t i = 0; i < page->nr_places; i++)
		for (size_t j = 0; j < page->place[i].nr; j++)
			page->place[i].entry[j]->place = &page->place[i];
}
