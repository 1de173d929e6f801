// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore topdown and cpi: two views of where a core's time goes. */
#include "cmd/cmd.h"
#include "lib/breakdown.h"
#include "lib/display.h"
#include "lib/module.h"

#define NUMBER_WIDTH	7

/* The longest lines, without their bar. */
#define TOPDOWN_WIDTH	49
#define CPI_WIDTH	66

struct node {
	const char *metric;
	const char *label;
	const char *colour;
	bool approximate;	/* on Nehalem, which has no event for it */
};

static const struct node topdown_nodes[] = {
	{ "td_retiring", "retiring", "green", false },
	{ "td_bad_spec", "bad speculation", "red", true },
	{ "td_fe_bound", "front-end bound", "magenta", true },
	{ "td_be_bound", "back-end bound", "blue", true },
	{ "td_smt_contention", "SMT contention", "cyan", false },
};

enum { CPI_CYCLES, CPI_BACK_END = 4 };

/* All after CPI_BACK_END are kinds of it. */
static const struct node cpi_nodes[] = {
	{ "cpi_cycles", "cycles", "gray", false },
	{ "cpi_retiring", "retiring", "green", false },
	{ "cpi_bad_spec", "bad speculation", "red", true },
	{ "cpi_fe_bound", "front-end bound", "magenta", true },
	{ "cpi_be_bound", "back-end bound", "blue", true },
	{ "cpi_be_load", "load buffer", "cyan", false },
	{ "cpi_be_store", "store buffer", "cyan", false },
	{ "cpi_be_rs", "reservation station", "cyan", false },
	{ "cpi_be_rob", "reorder buffer", "cyan", false },
};

static const struct node cpi_remainder = { NULL, "other", "cyan", true };

struct pipeline {
	struct breakdown breakdown;
	struct run run;
	struct display display;
	const char *output;
	bool all_cpus;
	bool nehalem;
	bool shared_core;	/* a sibling thread may have disturbed the values */
	bool saw_negative;
	int bar_width;
};

static struct libscols_table *new_table(struct pipeline *pipeline, bool with_cpi)
{
	struct libscols_table *table = table_new(&pipeline->display);

	pipeline->bar_width = bar_width(&pipeline->display, with_cpi ? CPI_WIDTH : TOPDOWN_WIDTH, 1);
	table_column(table, with_cpi ? "CPI STACK" : "TOPDOWN", 0, SCOLS_FL_TREE);
	table_column(table, "CPI", NUMBER_WIDTH, SCOLS_FL_RIGHT | (with_cpi ? 0 : SCOLS_FL_HIDDEN));
	table_column(table, with_cpi ? "CYCLES" : "SLOTS", NUMBER_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "", 0, pipeline->display.terminal ? 0 : SCOLS_FL_HIDDEN);
	table_column(table, "NOTE", 0, 0);
	return table;
}

static char *note(struct value value)
{
	if (is_missing(value) || is_exact(value))
		return NULL;
	if (value.counted == 1)
		return format("estimate");
	return format("%scounted %d%%", value.estimate ? "estimate, " : "",
		      (int)(value.counted * 100));
}

static void fill_line(struct pipeline *pipeline, struct libscols_line *line,
		      const struct node *node, struct value cpi, struct value share)
{
	struct display *display = &pipeline->display;

	share.estimate = (node->approximate && pipeline->nehalem) || pipeline->shared_core;
	cpi.estimate = share.estimate;
	pipeline->saw_negative |= !is_missing(share) && share.amount < 0;
	cell_set(line, 0, format("%s", node->label));
	cell_set(line, 1, display_value(display, cpi, 1, 3, ""));
	cell_set(line, 2, display_value(display, share, 100, 1, "%"));
	cell_bar(display, line, 3, is_missing(share) ? 0 : share.amount, pipeline->bar_width,
		 node->colour);
	cell_set(line, 4, note(share));
}

static int finish(struct pipeline *pipeline, struct libscols_table *table)
{
	FILE *out = pipeline->display.out;

	scols_print_table(table);
	display_legend(&pipeline->display);
	if (pipeline->saw_negative)
		fputs("A part is negative where the events subtracted from it overlap.\n", out);
	if (pipeline->breakdown.user_only)
		fputs("User space only: kernel.perf_event_paranoid hides the kernel's share.\n", out);
	if (pipeline->shared_core && pipeline->nehalem)
		fputs("SMT is on: this holds only while the sibling thread was idle.\n", out);
	else if (pipeline->shared_core)
		fputs("SMT is on: this holds only summed over both sibling threads, as with -a.\n",
		      out);
	return display_flush(&pipeline->display);
}

static int report_topdown(void *context, enum span span, double seconds)
{
	struct pipeline *pipeline = context;
	struct libscols_table *table __free(table) = new_table(pipeline, false);

	for (size_t i = 0; i < pipeline->breakdown.nr_parts; i++) {
		struct value share = part_value(&pipeline->breakdown.part[i]);

		fill_line(pipeline, table_line(table, NULL), &topdown_nodes[i], share, share);
	}
	return finish(pipeline, table);
}

static int report_cpi(void *context, enum span span, double seconds)
{
	struct pipeline *pipeline = context;
	const struct part *part = pipeline->breakdown.part;
	struct libscols_table *table __free(table) = new_table(pipeline, true);
	struct value cycles = part_value(&part[CPI_CYCLES]);
	struct value rest = part_value(&part[CPI_BACK_END]);
	struct libscols_line *parent = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(cpi_nodes); i++) {
		struct libscols_line *line = table_line(table, parent);
		struct value cpi = part_value(&part[i]);

		fill_line(pipeline, line, &cpi_nodes[i], cpi, value_ratio(cpi, cycles));
		if (i == CPI_CYCLES || i == CPI_BACK_END)
			parent = line;
		cpi.amount = -cpi.amount;
		if (i > CPI_BACK_END)
			rest = value_sum(rest, cpi);
	}
	fill_line(pipeline, table_line(table, parent), &cpi_remainder, rest,
		  value_ratio(rest, cycles));
	return finish(pipeline, table);
}

static void parse_options(int argc, char **argv, struct pipeline *pipeline)
{
	static const struct option options[] = { ALL_CPUS_OPTION, OUTPUT_OPTION, HELP_OPTION, {} };
	int option;

	while ((option = next_option(argc, argv, "+ao:h", options)) >= 0) {
		if (option == 'a')
			pipeline->all_cpus = true;
		else
			pipeline->output = optarg;
	}
	if (optind == argc && !pipeline->all_cpus)
		usage_error("expected a command to measure, or -a");
	module_require();

	pipeline->run.command = argv + optind;
	pipeline->run.context = pipeline;
	pipeline->nehalem = pmu_alias(pmu_find(DERIVED_PMU), cpi_nodes[CPI_CYCLES].metric);
	pipeline->shared_core = smt_active() && processor_identify().intel &&
				(pipeline->nehalem || !pipeline->all_cpus);
}

static int measure(struct pipeline *pipeline, bool try_named)
{
	struct breakdown *breakdown = &pipeline->breakdown;
	int ret = 0;

	run_prepare(&pipeline->run);
	breakdown->task = pipeline->all_cpus ? 0 : pipeline->run.child;
	if (!try_named || breakdown_open_named(breakdown))
		ret = breakdown_open_groups(breakdown);
	if (ret)
		errx(EXIT_FAILURE, "cannot count the core's events: %s", counter_explain(ret));

	pipeline->display = display_open(pipeline->output);
	ret = run_measure(&pipeline->run, breakdown->counter, breakdown->nr_counters);
	breakdown_close(breakdown);
	return ret;
}

int cmd_topdown(int argc, char **argv)
{
	struct pipeline pipeline = { .run.report = report_topdown };
	struct breakdown *breakdown = &pipeline.breakdown;

	parse_options(argc, argv, &pipeline);
	if (!formula_read(pmu_find(DERIVED_PMU), "td_slots", &breakdown->base))
		errx(EXIT_FAILURE, "the module has no TopDown metrics for this CPU; %s",
		     "from Ice Lake on, use 'perf stat --topdown'");

	/* Only Zen has the last one. */
	for (size_t i = 0; i < ARRAY_SIZE(topdown_nodes); i++)
		if (!breakdown_add(breakdown, topdown_nodes[i].metric))
			break;
	return measure(&pipeline, true);
}

/* The stack needs more counters than there are, so pinned metrics could never serve. */
int cmd_cpi(int argc, char **argv)
{
	struct pipeline pipeline = { .run.report = report_cpi };
	struct encoding instructions = { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_INSTRUCTIONS } };
	struct breakdown *breakdown = &pipeline.breakdown;

	parse_options(argc, argv, &pipeline);
	for (size_t i = 0; i < ARRAY_SIZE(cpi_nodes); i++)
		if (!breakdown_add(breakdown, cpi_nodes[i].metric))
			errx(EXIT_FAILURE, "the CPI stack needs the core PMU of %s",
			     "Nehalem or Westmere; try 'nhm-uncore topdown'");

	breakdown->base.scale = 1;
	formula_add(&breakdown->base, 1, &instructions);
	return measure(&pipeline, false);
}
