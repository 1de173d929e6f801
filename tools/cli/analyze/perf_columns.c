// SPDX-License-Identifier: GPL-2.0
/*
 * Names the values in a row of "perf stat --metric-only" or "--topdown". perf's header often has
 * more names than there are values, or fewer, or none. A value then gets a name only where
 * TopDown's sums bear it out.
 */
#include "cli/analyze/perf.h"

/* Each share has one decimal, and a few of perf's formulas have corrections of their own. */
#define SUM_POINTS	1.5
#define PAIR_POINTS	0.25

/* As perf 6.1 prints them, without a header. After level 1 come two parts for each of its four. */
static const char * const unnamed_topdown[] = {
	"Retiring", "Bad Speculation", "Frontend Bound", "Backend Bound", "Heavy Operations",
	"Light Operations", "Branch Mispredict", "Machine Clears", "Fetch Latency", "Fetch Bandwidth",
	"Memory Bound", "Core Bound",
};

#define UNNAMED		"metrics that perf's header does not name are left out"

#define NR_LEVEL_1	4
#define NR_UNNAMED	ARRAY_SIZE(unnamed_topdown)

/* Some names in a row, and their values. */
struct stretch {
	const char * const *name, * const *value;
	size_t nr;
};

bool perf_is_column(const char *name)
{
	const char *bare = perf_metric_name(name);

	return perf_metric(strstr(name, "of all ") ?: bare)->name ||
	       (bare != name && strchr(bare, '_') && !strpbrk(bare, " \t"));
}

static double amount_of(const char *text)
{
	const char *comma = strchr(text, ',');

	if (!perf_is_number(text))
		return NAN;
	return atof(text) + (comma ? atof(comma + 1) / pow(10, strlen(comma + 1)) : 0);
}

static struct stretch stretch_of(const struct names *columns, const struct names *values)
{
	size_t nr = MIN(columns->nr, values->nr);

	return (struct stretch){ (const char * const *)columns->name + columns->nr - nr,
				 (const char * const *)values->name + values->nr - nr, nr };
}

static bool is_topdown(const char *name)
{
	return starts_with(perf_metric_name(name), "tma_");
}

static bool is_level_1(const char *name)
{
	return perf_metric(perf_metric_name(name))->is_level_1;
}

static bool adds_up(struct stretch stretch, double points)
{
	double sum = 0;

	for (size_t i = 0; i < stretch.nr; i++)
		if (is_level_1(stretch.name[i]))
			sum += amount_of(stretch.value[i]);
	return fabs(sum - 100) <= points;
}

/* Each half is of one type of core, and is blank if nothing ran there. */
static bool types_add_up(struct stretch both)
{
	struct stretch core = { both.name, both.value, both.nr / 2 };
	struct stretch atom = { both.name + core.nr, both.value + core.nr, both.nr - core.nr };

	return (adds_up(core, SUM_POINTS) || !perf_is_number(*core.value)) &&
	       (adds_up(atom, SUM_POINTS) || (!perf_is_number(*atom.value) && adds_up(core, SUM_POINTS)));
}

static struct stretch unnamed_stretch(const struct names *values)
{
	size_t nr = values->nr < NR_UNNAMED ? NR_LEVEL_1 : NR_UNNAMED;
	struct stretch stretch = { unnamed_topdown, NULL, nr };

	if (values->nr < nr || (nr == NR_LEVEL_1 && values->nr > nr))
		return (struct stretch){};
	stretch.value = (const char * const *)values->name + values->nr - nr;
	for (size_t i = NR_LEVEL_1; i < nr; i += 2)
		if (!(fabs(amount_of(stretch.value[i]) + amount_of(stretch.value[i + 1]) -
			   amount_of(stretch.value[(i - NR_LEVEL_1) / 2])) <= PAIR_POINTS))
			return (struct stretch){};
	return adds_up(stretch, SUM_POINTS) ? stretch : (struct stretch){};
}

bool perf_is_unnamed_topdown(const struct names *values)
{
	return unnamed_stretch(values).nr == NR_UNNAMED;
}

static bool is_repeated(const char * const *name, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (!strcmp(name[i], name[index]))
			return true;
	return false;
}

static bool has_repeats(const struct names *columns)
{
	for (size_t i = 0; i < columns->nr; i++)
		if (is_level_1(columns->name[i]) && is_repeated((const char * const *)columns->name, i))
			return true;
	return false;
}

static int add_value(struct perf_log *perf, const struct perf_row *row, const char *core_type,
		     const char *name, const char *value)
{
	struct perf_line line = row->start;

	line.is_column = true;
	line.core_type = core_type;
	line.metric[0] = (struct perf_metric_text){ value, name };
	line.nr_metrics = 1;
	return perf_add_line(perf, &line);
}

static int add_stretch(struct perf_log *perf, const struct perf_row *row, const char *core_type,
		       struct stretch stretch)
{
	for (size_t i = 0; i < stretch.nr; i++)
		if (add_value(perf, row, core_type, stretch.name[i], stretch.value[i]))
			return -1;
	return 0;
}

/* perf names no type of core here, but has the metrics of the performance cores first. */
static int add_columns(struct perf_log *perf, const struct perf_row *row, struct stretch all,
		       bool is_hybrid)
{
	if (!is_hybrid)
		return add_stretch(perf, row, NULL, all);
	for (size_t i = 0; i < all.nr; i++) {
		const char *type = is_repeated(all.name, i) ? "cpu_atom" : NULL;

		for (size_t j = i + 1; j < all.nr && !type; j++)
			type = strcmp(all.name[i], all.name[j]) ? NULL : "cpu_core";
		if (add_value(perf, row, type, all.name[i], all.value[i]))
			return -1;
	}
	return 0;
}

/* The row of one core has the values of its own type, and any number of blanks for the other. */
static int add_one_type(struct perf_log *perf, const struct names *columns, const struct perf_row *row)
{
	struct names known __free(names) = {};
	struct stretch stretch;

	for (size_t i = 0; i < row->values.nr; i++)
		if (perf_is_number(row->values.name[i]))
			names_add_copy(&known, row->values.name[i]);
	if (2 * known.nr != columns->nr)
		return !!known.nr;
	stretch = stretch_of(columns, &known);
	stretch.name -= row->starts_late ? 0 : known.nr;
	if (!adds_up(stretch, SUM_POINTS))
		return 1;
	return add_stretch(perf, row, row->starts_late ? "cpu_atom" : "cpu_core", stretch);
}

/* perf 7 names the metrics of stalled cycles also where the CPU has no such events. */
static struct names without_stalls(const struct names *columns)
{
	struct names rest = {};

	for (size_t i = 0; i < columns->nr; i++)
		if (!strstr(columns->name[i], "end_cycles_idle") &&
		    !strstr(columns->name[i], "stalled_cycles_per"))
			names_add_copy(&rest, columns->name[i]);
	return rest;
}

/* Returns 1 if the names cannot be matched with the values. */
static int add_named(struct perf_log *perf, const struct names *all, const struct perf_row *row)
{
	struct names fewer __free(names) = all->nr == row->values.nr ? (struct names){} :
					   without_stalls(all);
	const struct names *columns = fewer.nr ? &fewer : all;
	struct stretch stretch = stretch_of(columns, &row->values);
	size_t nr_topdown = 0;

	if (columns->nr == row->values.nr)
		return add_columns(perf, row, stretch, has_repeats(columns));

	/* TopDown comes last. */
	while (nr_topdown < columns->nr && is_topdown(columns->name[columns->nr - nr_topdown - 1]))
		nr_topdown++;
	if (nr_topdown == columns->nr && has_repeats(columns))
		return add_one_type(perf, columns, row);
	if (nr_topdown < NR_LEVEL_1 || nr_topdown > stretch.nr)
		return 1;
	stretch = (struct stretch){ stretch.name + stretch.nr - nr_topdown,
				    stretch.value + stretch.nr - nr_topdown, nr_topdown };
	if (has_repeats(columns) ? !types_add_up(stretch) : !adds_up(stretch, SUM_POINTS))
		return 1;
	perf_note(perf, UNNAMED);
	return add_columns(perf, row, stretch, has_repeats(columns));
}

/* In CSV, perf cuts a metric off at a decimal comma. A spreadsheet only drops zeros. */
static bool lacks_decimals(struct perf_log *perf, const struct names *columns,
			   const struct names *values)
{
	for (size_t i = 0; i < values->nr; i++)
		perf->has_decimals |= strpbrk(values->name[i], ".,") != NULL;
	perf->has_decimals |= columns->nr && adds_up(stretch_of(columns, values), 0);
	return !perf->has_decimals;
}

int perf_add_row(struct perf_log *perf, const struct names *columns, const struct perf_row *row)
{
	const struct names *values = &row->values;
	struct stretch unnamed = unnamed_stretch(values);
	bool has_values = false;
	int ret = 1;

	for (size_t i = 0; i < values->nr; i++)
		has_values |= amount_of(values->name[i]) > 0;
	if (!has_values && (!values->nr || columns->nr != values->nr))
		return 0;
	if (has_values && lacks_decimals(perf, columns, values))
		return fail(perf->reader->problem, DECIMAL_COMMAS, "cut its metrics short");
	if (columns->nr) {
		ret = add_named(perf, columns, row);
	} else if (unnamed.nr) {
		if (unnamed.nr < values->nr)
			perf_note(perf, UNNAMED);
		ret = add_stretch(perf, row, NULL, unnamed);
	}
	if (ret > 0)
		return fail(perf->reader->problem, "perf wrote %zu names for %zu values: %s",
			    columns->nr, values->nr, "use -j, or leave out --metric-only");
	return ret;
}
