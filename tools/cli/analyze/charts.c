// SPDX-License-Identifier: GPL-2.0
/* Chooses the page's charts, and the lines of each. */
#include "cli/analyze/charts.h"

static bool is_traffic(const struct entry *entry)
{
	return has_role(entry, ROLE_MEMORY_READ) || has_role(entry, ROLE_MEMORY_WRITE) ||
	       has_role(entry, ROLE_MEMORY);
}

static enum chart_kind kind_for(const struct entry *entry)
{
	if (is_traffic(entry) && entry->series->socket != NO_SOCKET && !*entry->series->target)
		return CHART_MEMORY;
	if (!entry->place->is_row)
		return CHART_PLACE;
	return has_role(entry, ROLE_TASK_READ) ? CHART_READERS : CHART_EVENT;
}

static size_t room_in(const struct chart *chart)
{
	return chart->kind == CHART_MEMORY ? ARRAY_SIZE(chart->line) : MAX_LINES;
}

/* Lines share an axis only if they share a unit. Two ratios without one may be anything. */
static bool belongs(const struct chart *chart, const struct entry *entry)
{
	const struct entry *first = chart->line[0];
	const struct series *a = first->series, *b = entry->series;

	if (chart->kind != kind_for(entry) || strcmp(a->unit, b->unit) ||
	    (a->kind == KIND_COUNT) != (b->kind == KIND_COUNT))
		return false;
	if (chart->kind == CHART_MEMORY)
		return true;
	if (chart->kind != CHART_PLACE)
		return a->repeat == b->repeat && !strcmp(a->event, b->event);
	return chart->nr < MAX_LINES && first->place == entry->place && first->tree == entry->tree &&
	       first->parent == entry->parent && (*a->unit || a->kind == KIND_COUNT || entry->parent);
}

static bool matters_less(const struct page *page, const struct entry *a, const struct entry *b)
{
	if (page->has_readers && a->place->weight != b->place->weight)
		return a->place->weight < b->place->weight;
	return a->summary.total.amount < b->summary.total.amount;
}

static void add_line(struct charts *charts, struct chart *chart, const struct entry *entry)
{
	size_t least = 0;

	if (chart->nr < room_in(chart)) {
		chart->line[chart->nr++] = entry;
		charts->nr_lines++;
		return;
	}
	for (size_t i = 1; i < chart->nr; i++)
		if (matters_less(charts->page, chart->line[i], chart->line[least]))
			least = i;
	if (matters_less(charts->page, chart->line[least], entry))
		chart->line[least] = entry;
}

/* A count for each second would draw the same line as its rate. */
static bool has_rate(const struct entry *entry)
{
	const struct entry *rate;

	if (entry->series->kind != KIND_COUNT || !*entry->series->role)
		return false;
	rate = find_role(entry->place, entry->series->role, KIND_RATE);
	return rate && rate->series->kind == KIND_RATE && rate->summary.nr_samples;
}

static void offer(struct charts *charts, const struct entry *entry)
{
	size_t i = 0;

	if (!entry->summary.nr_samples || has_rate(entry))
		return;
	charts->nr_wanted++;
	while (i < charts->nr && !belongs(&charts->chart[i], entry))
		i++;
	if (i == MAX_CHARTS)
		return;
	charts->nr = MAX(charts->nr, i + 1);
	charts->chart[i].kind = kind_for(entry);
	add_line(charts, &charts->chart[i], entry);
}

static void write_section(const struct charts *charts)
{
	size_t width = intervals_per_point(charts);
	FILE *out = charts->page->out;

	fputs("<noscript><p>The charts need scripts: open this page in a browser.</p></noscript>\n"
	      "<p class=\"hint\">Times count from the start.\n"
	      "Dashed lines are estimates, or counted for part of the time.\n"
	      "A gap breaks its line, and is marked along the bottom.", out);
	if (charts->page->has_readers)
		fputs(" A process has no line while it does not run.", out);
	if (width > 1)
		fprintf(out, " Each point is the mean of %zu intervals, %s", width,
			"and its shade reaches from the lowest to the highest.");
	if (charts->nr_lines < charts->nr_wanted)
		fprintf(out, " The charts have room for %zu of the %zu series; the totals have all.",
			charts->nr_lines, charts->nr_wanted);
	fputs("</p>\n<div id=\"charts\"></div>\n", out);
	write_chart_data(charts);
	fprintf(out, "<script>\n%s\n</script>\n<script>\n%s</script>\n", dygraphs_script, page_script);
}

void write_charts(const struct page *page)
{
	struct charts charts = { page };

	for (enum chart_kind kind = 0; kind < NR_CHART_KINDS; kind++)
		for (const struct place *place = page->place; place < page->place + page->nr_places; place++)
			for (size_t i = 0; i < place->nr; i++)
				if (kind_for(place->entry[i]) == kind)
					offer(&charts, place->entry[i]);
	if (!charts.nr)
		return;
	fputs("<section id=\"over-time\">\n<h2>Over time</h2>\n", page->out);
	if (*dygraphs_script)
		write_section(&charts);
	else
		fputs("<p>There are no charts: nhm-uncore was built without dygraphs.</p>\n", page->out);
	fputs("</section>\n", page->out);
}
