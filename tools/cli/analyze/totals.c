// SPDX-License-Identifier: GPL-2.0
/* The page's tables of totals: a row for each event of a few places, or for each of many places. */
#include "cli/analyze/html.h"
#include "cli/analyze/page.h"
#include "cli/analyze/shipped.h"

/* Further events get another table, and further rows are folded away. */
#define MAX_COLUMNS	12
#define OPEN_ROWS	100

/* Beyond that, most cells of a grid would be empty or out of sight. */
#define MAX_GRID_EVENTS	(4 * MAX_COLUMNS)

#define READERS_MEAN \
	"The largest reader is first. A process has its own reads, and those of children that were " \
	"too brief for a row. Rates are over the whole log. "

/* The places that are rows, and an entry for each of their events. */
struct grid {
	const struct place *row;
	size_t nr_rows;
	const struct entry **column;
	size_t nr_columns;
};

static void write_cell(FILE *out, const char *title, struct reading reading, const char *unit)
{
	html(out, "<td class=\"number\" data-title=\"%s\">", title);
	html_reading(out, reading, unit);
	fputs("</td>", out);
}

static void write_peak(FILE *out, const struct entry *entry)
{
	char *unit __free(text) = sample_unit(entry->series);

	fputs("<td class=\"number\" data-title=\"Peak\">", out);
	html_rounded(out, entry->summary.peak, unit);
	fputs(" <small>at ", out);
	html_time(out, entry->summary.peak_time);
	fputs("</small></td>", out);
}

/* What is under an event's name. */
static const char *meaning_of(const struct series *series)
{
	return shipped_text(series->event, FIELD_DESCRIPTION) ?:
	       strstr(series->event, series->label) ? "" : series->label;
}

static void write_row(const struct page *page, const struct entry *entry, bool runs)
{
	const struct series *series = entry->series;
	const struct summary *summary = &entry->summary;
	char *name __free(text) = series_name(series);
	FILE *out = page->out;

	html(out, "<tr><th scope=\"row\">%s<small>%s</small></th>", name, meaning_of(series));
	write_cell(out, runs ? "Mean" : "Whole run", summary->total, series->unit);
	if (series->runs > 1 && series->spread.freedom)
		write_cell(out, "Standard deviation", (struct reading){ series->spread.single },
			   series->unit);
	else if (series->spread.freedom)
		write_cell(out, "Standard error", (struct reading){ series->spread.error }, series->unit);
	else if (runs)
		fputs("<td></td>", out);
	if (summary->nr_samples)
		write_peak(out, entry);
	else if (page->log->nr_ticks)
		fputs("<td></td>", out);
	html(out, "<td class=\"%s\" data-title=\"Quality\">%s", quality_names[summary->total.quality],
	     quality_names[summary->total.quality]);
	if (series->runs)
		fprintf(out, "<small>runs: %u</small>", series->runs);
	if (summary->nr_gaps)
		fprintf(out, "<small>intervals without a value: %zu</small>", summary->nr_gaps);
	fputs("</td></tr>\n", out);
}

static void write_list(const struct page *page, size_t nr_places)
{
	const struct log *log = page->log;
	bool runs = false, counts_runs = false;
	FILE *out = page->out;

	for (size_t i = 0; i < log->nr; i++) {
		runs |= log->series[i].spread.freedom > 0;
		counts_runs |= log->series[i].runs > 1;
	}
	fputs("<div class=\"scrolls\"><table class=\"list\">\n<thead><tr><th>Event</th>", out);
	html(out, "<th class=\"number\">%s</th>", runs ? "Mean of the runs" : "Whole run");
	if (runs)
		html(out, "<th class=\"number\">Standard %s</th>", counts_runs ? "deviation" : "error");
	if (log->nr_ticks)
		fputs("<th class=\"number\">Peak</th>", out);
	fputs("<th>Quality</th></tr></thead>\n", out);
	for (const struct place *place = page->place; place < page->place + nr_places; place++) {
		fputs("<tbody>\n", out);
		if (*place->name || page->nr_places > 1) {
			fprintf(out, "<tr class=\"place\"><th scope=\"rowgroup\" colspan=\"%d\">",
				3 + runs + !!log->nr_ticks);
			html(out, "%s</th></tr>\n", *place->name ? place->name : "overall");
		}
		for (size_t i = 0; i < place->nr; i++)
			write_row(page, place->entry[i], runs);
		fputs("</tbody>\n", out);
	}
	fputs("</table></div>\n", out);
}

static const struct entry *find_like(const struct entry * const *entry, size_t nr,
				     const struct series *series)
{
	for (size_t i = 0; i < nr; i++)
		if (entry[i]->series->repeat == series->repeat &&
		    !strcmp(entry[i]->series->event, series->event) &&
		    !strcmp(entry[i]->series->unit, series->unit))
			return entry[i];
	return NULL;
}

/* Returns whether they fit a grid. What the rows are sorted by is the first column. */
static bool find_columns(struct grid *grid)
{
	const struct entry *lead = find_role(grid->row, ROLE_TASK_READ, KIND_COUNT);

	if (lead)
		*append(grid->column, grid->nr_columns) = lead;
	for (const struct place *place = grid->row; place < grid->row + grid->nr_rows; place++) {
		for (size_t i = 0; i < place->nr; i++) {
			if (!find_like(grid->column, grid->nr_columns, place->entry[i]->series))
				*append(grid->column, grid->nr_columns) = place->entry[i];
			if (grid->nr_columns > MAX_GRID_EVENTS)
				return false;
		}
	}
	return true;
}

static bool is_bytes(const struct series *series)
{
	return !strncasecmp(series->unit, "Bytes", 5);
}

static void write_grid_head(const struct page *page, const struct entry * const *column, size_t nr)
{
	FILE *out = page->out;

	fputs("<div class=\"scrolls\"><table class=\"grid\">\n<thead><tr><td></td>", out);
	for (size_t i = 0; i < nr; i++) {
		const struct series *series = column[i]->series;
		char *name __free(text) = series_name(series);

		html(out, "<th scope=\"col\" class=\"number\" title=\"%s\">", meaning_of(series));
		html_breakable(out, *series->label && !strchr(name, '/') ? series->label : name);
		html(out, "<small>%s</small></th>",
		     is_bytes(series) || !strcmp(series->unit, "%") ? "" : series->unit);
		if (!i && page->log->nr_ticks > 1)
			fputs("<th scope=\"col\" class=\"number\">its peak<small></small></th>", out);
	}
	fputs("</tr></thead>\n<tbody>\n", out);
}

/* With two digits. */
static void write_error(FILE *out, const struct series *series)
{
	double unit = pow(10, floor(log10(series->error)) - 1);
	struct reading error = { round(series->error / unit) * unit };

	fputs(" <small>± ", out);
	if (is_bytes(series) || unit >= 1)
		html_rounded(out, error, is_bytes(series) ? series->unit : "");
	else
		fprintf(out, "%#.2Lg", error.amount);
	fputs("</small>", out);
}

static void write_grid_row(const struct page *page, const struct place *place,
			   const struct entry * const *column, size_t nr)
{
	FILE *out = page->out;

	html(out, "<tr><th scope=\"row\">%s</th>", place->name);
	for (size_t i = 0; i < nr; i++) {
		const struct series *series = column[i]->series;
		const struct entry *entry = find_like((const struct entry * const *)place->entry,
						      place->nr, series);

		fputs("<td>", out);
		if (entry && is_bytes(series))
			html_rounded(out, entry->summary.total, series->unit);
		else if (entry)
			html_reading(out, entry->summary.total, strcmp(series->unit, "%") ? "" : "%");
		if (entry && entry->series->spread.freedom) {
			fputs(" <small>± ", out);
			html_reading(out, (struct reading){ entry->series->spread.single }, "");
			fputs("</small>", out);
		}
		if (entry && entry->series->error && is_known(entry))
			write_error(out, entry->series);
		fputs("</td>", out);
		if (!i && page->log->nr_ticks > 1 && entry && entry->summary.nr_samples)
			write_peak(out, entry);
		else if (!i && page->log->nr_ticks > 1)
			fputs("<td></td>", out);
	}
	fputs("</tr>\n", out);
}

static void write_grid(const struct page *page, const struct grid *grid, size_t first)
{
	size_t nr = MIN(grid->nr_columns - first, MAX_COLUMNS);
	const struct entry * const *column = grid->column + first;
	FILE *out = page->out;

	write_grid_head(page, column, nr);
	for (size_t i = 0; i < grid->nr_rows; i++) {
		if (i == OPEN_ROWS) {
			fprintf(out, "</tbody></table></div>\n<details><summary>The other %zu</summary>\n",
				grid->nr_rows - i);
			write_grid_head(page, column, nr);
		}
		write_grid_row(page, &grid->row[i], column, nr);
	}
	fprintf(out, "</tbody></table></div>%s\n", grid->nr_rows > OPEN_ROWS ? "</details>" : "");
}

static void explain_grid(const struct page *page, const struct grid *grid)
{
	FILE *out = page->out;

	fputs("<p class=\"hint\">", out);
	if (page->has_readers)
		fputs(READERS_MEAN, out);
	if (page->log->is_profile)
		fputs("Each value comes from samples, and has its standard error beside it. ", out);
	if (grid->column[0]->series->spread.freedom)
		fputs("Each value is the mean of the runs, with their standard deviation. ", out);
	for (size_t i = 0; i < grid->nr_rows; i++)
		if (grid->row[i].is_unaccounted)
			fputs(UNACCOUNTED_MEANS, out);
	fputs("</p>\n", out);
}

void write_totals(const struct page *page)
{
	size_t nr_listed = 0;
	struct grid grid;

	while (nr_listed < page->nr_places && !page->place[nr_listed].is_row)
		nr_listed++;
	grid = (struct grid){ page->place + nr_listed, page->nr_places - nr_listed };
	fputs("<section id=\"totals\">\n<h2>Totals</h2>\n", page->out);
	if (grid.nr_rows && find_columns(&grid)) {
		explain_grid(page, &grid);
		for (size_t first = 0; first < grid.nr_columns; first += MAX_COLUMNS)
			write_grid(page, &grid, first);
	} else {
		nr_listed = page->nr_places;
	}
	if (nr_listed)
		write_list(page, nr_listed);
	fputs("</section>\n", page->out);
	free(grid.column);
}
