// SPDX-License-Identifier: GPL-2.0
/* A profile as a table: a row for each place, and a column for each item. */
#include <ctype.h>

#include "cli/profile/show.h"
#include "lib/symbols/short_name.h"

/* Of the whole run's value, which sets the scale of its column. */
#define DIGITS	4

/* A longer name loses its template arguments and parameters, except on a page. */
#define LONG_NAME	80

struct style {
	double factor;
	int decimals;
	const char *prefix, *unit;	/* for the heading */
	const char *suffix;		/* after each value */
};

struct filler {
	struct grid *grid;
	struct shown *shown;
	const char *plus_minus;
	struct style *style;		/* for each item */
	struct estimate *estimate;
};

static const struct style percent = { 1, 1, "", "", "%" };

static struct style style_for(const struct record *record, double whole)
{
	static const char * const prefixes[] = { "k", "M", "G", "T", "P" };
	bool is_bytes = !strcasecmp(record->unit, "Bytes");
	bool takes_prefix = record->kind == KIND_COUNT &&
			    (is_bytes || !*record->unit || !strcmp(record->unit, "slots"));
	struct style style = { 1, 0, "", is_bytes ? "B" : record->unit, "" };

	if (!strcmp(record->unit, "%"))
		return percent;
	if (!strcmp(record->unit, "ns") && record->kind == KIND_COUNT)
		style = (struct style){ 1e-6, 0, "m", "s", "" };
	whole = isfinite(whole) ? fabs(whole) : 0;
	for (size_t i = 0; takes_prefix && whole * style.factor >= 1e6 && i < ARRAY_SIZE(prefixes); i++) {
		style.prefix = prefixes[i];
		style.factor /= 1000;
	}
	if (whole && (record->decimals || style.factor < 1))
		style.decimals = MIN(MAX(DIGITS - 1 - floor(log10(whole * style.factor)), 0), 12);
	if (record->kind == KIND_RATIO && whole >= 0.1)
		style.decimals = MIN(style.decimals, 2);
	return style;
}

static char *heading_for(const struct record *record, const struct style *style)
{
	bool is_dram = same_text(record->role, ROLE_TASK_READ) && record->kind == KIND_COUNT;
	char *heading = printable(is_dram ? "DRAM" : record_label(record));
	char *unit __free(text) = printable(style->unit), *bound = strstr(heading, " bound");

	if (bound && !strcmp(bound, " bound"))
		*bound = '\0';
	for (char *c = heading; *c; c++)
		*c = *c & 0x80 ? *c : toupper(*c);
	if (record->core_type && !strcasestr(heading, record->core_type))
		list_append(&heading, " ", "%s", record->core_type);
	if (*unit || *style->prefix)
		list_append(&heading, " ", "(%s%s)", style->prefix, unit);
	return heading;
}

static void add_value(struct filler *filler, struct estimate estimate, const struct style *style)
{
	char *text = display_value(&filler->shown->output.display, estimate.value, style->factor,
				   style->decimals, style->suffix);
	double unit = pow(10, -style->decimals);

	/* No error is rounded to 0, which would make its value look exact. */
	if (!is_missing(estimate.value) && estimate.error > 0)
		list_append(&text, " ", "%s%.*f", filler->plus_minus, style->decimals,
			    MAX(estimate.error * style->factor, unit));
	names_add(&filler->grid->cells, text);
}

static bool has_column(const struct shown *shown, size_t item)
{
	return !shown->hides_time ||
	       &shown->profile->session.selection.item[item] != shown->profile->time;
}

static void add_headings(struct filler *filler)
{
	static const char * const titles[NR_PLACE_KINDS] = { "FUNCTION", "LINE", "OBJECT" };
	const struct shown *shown = filler->shown;
	const struct selection *selection = &shown->profile->session.selection;
	struct names *cells = &filler->grid->cells;

	names_add_copy(cells, "TIME");
	if (shown->profile->stacks)
		names_add_copy(cells, "WITH CALLEES");
	estimate_items(shown->profile, NULL, filler->estimate);
	for (size_t i = 0; i < selection->nr; i++) {
		struct record record = describe_item(selection, &selection->item[i]);

		filler->style[i] = style_for(&record, filler->estimate[i].value.amount);
		if (&selection->item[i] == shown->profile->time)
			record.label = "CPU time";
		if (has_column(shown, i))
			names_add(cells, heading_for(&record, &filler->style[i]));
	}
	filler->grid->name_column = cells->nr;
	names_add_copy(cells, titles[shown->kind]);
	if (shown->kind != PLACE_OBJECT)
		names_add_copy(cells, shown->kind == PLACE_LINE ? "FUNCTION" : "OBJECT");
	filler->grid->nr_columns = cells->nr;
}

static void add_share(struct filler *filler, const double *counts)
{
	const struct profile *profile = filler->shown->profile;

	if (counts)
		add_value(filler, estimate_share(profile, counts, profile->time), &percent);
	else
		names_add_copy(&filler->grid->cells, "100.0%");
}

static char *function_text(const struct shown *shown, const char *name)
{
	return !shown->full_names && strlen(name) > LONG_NAME ? short_name(name) : format("%s", name);
}

/* For NULL, that of the whole run. */
static void add_row(struct filler *filler, const struct place *place)
{
	const struct shown *shown = filler->shown;
	const struct profile *profile = shown->profile;
	struct names *cells = &filler->grid->cells;

	add_share(filler, place ? place->counts : NULL);
	if (profile->stacks)
		add_share(filler, place ? place->with_callees : NULL);
	estimate_items(profile, place ? place->counts : NULL, filler->estimate);
	for (size_t i = 0; i < profile->session.selection.nr; i++)
		if (has_column(shown, i))
			add_value(filler, filler->estimate[i], &filler->style[i]);
	if (place && place->function && !place->has_line)
		names_add(cells, function_text(shown, place->name));
	else
		names_add_copy(cells, place ? place->name : "(all)");
	if (shown->kind == PLACE_FUNCTION)
		names_add_copy(cells, place ? basename(place->object) : "");
	else if (shown->kind == PLACE_LINE)
		names_add(cells, function_text(shown, place && place->has_line ? place->function : ""));
}

void grid_fill(struct grid *grid, struct shown *shown, bool unicode)
{
	size_t nr_items = shown->profile->session.selection.nr;
	struct filler filler = { grid, shown, unicode ? "±" : "+-" };

	new_array(filler.style, nr_items);
	new_array(filler.estimate, nr_items);
	add_headings(&filler);
	add_row(&filler, NULL);
	grid->nr_places = MIN(shown->places.nr, shown->max_rows);
	for (size_t i = 0; i < grid->nr_places; i++)
		add_row(&filler, &shown->places.place[i]);
	free(filler.style);
	free(filler.estimate);
}

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

/* Pads the errors of a column to one width, so that its values line up. */
static void align_errors(struct grid *grid, size_t column)
{
	int widest = 0;

	for (size_t i = grid->nr_columns + column; i < grid->cells.nr; i += grid->nr_columns)
		widest = MAX(widest, width_of(strchrnul(grid->cells.name[i], ' ')));
	for (size_t i = grid->nr_columns + column; i < grid->cells.nr; i += grid->nr_columns)
		list_append(&grid->cells.name[i], "", "%*s",
			    widest - width_of(strchrnul(grid->cells.name[i], ' ')), "");
}

/* One long name, as C++ has them, must not push every row's last column off the screen. */
static int column_width(const struct grid *grid, size_t column)
{
	int widest = 0;

	for (size_t i = column; i < grid->cells.nr; i += grid->nr_columns)
		if (column < grid->name_column || width_of(grid->cells.name[i]) <= 48)
			widest = MAX(widest, width_of(grid->cells.name[i]));
	return widest;
}

static void print_grid(FILE *out, struct grid *grid)
{
	int *width __free(array) = NULL;

	new_array(width, grid->nr_columns);
	for (size_t i = 0; i < grid->nr_columns; i++) {
		if (i < grid->name_column)
			align_errors(grid, i);
		width[i] = column_width(grid, i);
	}
	for (size_t i = 0; i < grid->cells.nr; i++) {
		size_t column = i % grid->nr_columns;
		const char *text = grid->cells.name[i];
		int room = MAX(width[column] - width_of(text), 0);

		if (column < grid->name_column)
			fprintf(out, "%*s%s  ", room, "", text);
		else if (column + 1 == grid->nr_columns)
			fprintf(out, "%s\n", text);
		else
			fprintf(out, "%s%*s", text, *grid->cells.name[i + 1] ? room + 2 : 0, "");
	}
}

void show_table(struct shown *shown)
{
	struct display *display = &shown->output.display;
	struct names notes __free(names) = shown_notes(shown);
	struct grid grid = {};
	size_t more;

	grid_fill(&grid, shown, display->unicode);
	print_grid(display->out, &grid);
	free_names(&grid.cells);
	more = shown->places.nr - grid.nr_places;
	if (more)
		fprintf(display->out, "... and %zu more: '--rows all' shows them.\n", more);
	fprintf(display->out, "\n%-4s%s one standard error, from %llu samples in %.2f s\n",
		display->unicode ? "±" : "+-", display->unicode ? " " : "",
		(unsigned long long)shown->profile->samples.nr, shown->profile->seconds);
	if (display->legend.inexact)
		fputs("~    an estimate, or sampled for only part of the time\n", display->out);
	if (display->legend.missing)
		fputs(MISSING "  not counted, or too few samples: a longer run or a higher -F gives more\n", display->out);
	for (size_t i = 0; i < notes.nr; i++)
		fprintf(display->out, "%s\n", notes.name[i]);
}
