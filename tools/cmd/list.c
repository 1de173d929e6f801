// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore list: the events and metrics of the module's PMUs. */
#include <fnmatch.h>

#include "cmd/cmd.h"
#include "lib/display.h"
#include "lib/module.h"
#include "lib/registry.h"

#define SNAPSHOT_PMU	"nhm_snapshot"

enum style { STYLE_TEXT, STYLE_NAMES = 256, STYLE_JSON };

enum { COLUMN_NAME, COLUMN_UNIT, COLUMN_SCALE, COLUMN_ENCODING, COLUMN_FORMULA,
	COLUMN_DESCRIPTION, NR_COLUMNS };

static const struct uncore_event {
	const char *name;
	unsigned int event, umask;
	const char *models;
	const char *extra, *description;
} uncore_events[] = {
#define NHM_EVENT(name, event, umask, models, extra, text) \
	{ #name, event, umask, #models, extra, text },
#include "uncore/event_table.h"
#undef NHM_EVENT
};

struct listing {
	enum style style;
	char *pattern;
	struct nearest nearest;
	struct libscols_table *table;
};

/* Without wildcards, any part of the name will do. */
static char *make_pattern(const char *text)
{
	char *folded __free(text) = fold_name(text);
	const char *name = trim(folded);

	if (!strncmp(name, "unc_", 4) && name[4])
		name += 4;
	return format(strpbrk(name, "*?[") ? "%s" : "*%s*", name);
}

/* Returns NULL for an event that the pattern leaves out. */
static struct libscols_line *add_line(struct listing *listing, const char *pmu, const char *name)
{
	char *spelling __free(text) = format("%s/%s/", pmu, name);
	struct libscols_line *line;

	if (fnmatch(listing->pattern, name, 0) && fnmatch(listing->pattern, spelling, 0)) {
		nearest_offer(&listing->nearest, name, NULL);
		return NULL;
	}
	line = table_line(listing->table, NULL);
	scols_line_set_data(line, COLUMN_NAME, spelling);
	return line;
}

static const char *event_description(const struct pmu *pmu, const char *name)
{
	if (!strcmp(pmu->name, SNAPSHOT_PMU))
		return "Uncore clock cycles; each period samples every CPU of the socket at once";
	for (size_t i = 0; i < ARRAY_SIZE(uncore_events) && !pmu_is_derived(pmu); i++)
		if (!strcmp(uncore_events[i].name, name))
			return uncore_events[i].description;
	return builtin_description(name);
}

static void describe(struct libscols_line *line, const struct pmu *pmu, const char *name)
{
	struct formula formula;

	cell_set(line, COLUMN_UNIT, read_text("%s/events/%s.unit", pmu->path, name));
	cell_set(line, COLUMN_ENCODING, read_text("%s/events/%s", pmu->path, name));
	if (!formula_read(pmu, name, &formula)) {
		cell_set(line, COLUMN_SCALE, format("1"));
		scols_line_set_data(line, COLUMN_DESCRIPTION, event_description(pmu, name));
		return;
	}
	cell_set(line, COLUMN_SCALE, format("%.15g", formula.scale));
	cell_set(line, COLUMN_FORMULA, formula_expression(&formula));
	cell_set(line, COLUMN_DESCRIPTION, registry_description(&formula));
}

static void add_pmu(struct listing *listing, struct pmu *pmu)
{
	const struct names *aliases = pmu_aliases(pmu);

	for (size_t i = 0; i < aliases->nr; i++) {
		struct libscols_line *line = add_line(listing, pmu->name, aliases->name[i]);

		if (line && listing->style != STYLE_NAMES)
			describe(line, pmu, aliases->name[i]);
	}
}

static const char *only(const struct uncore_event *event)
{
	if (!strcmp(event->models, "BOTH"))
		return "";
	return strcmp(event->models, "NHM") ? " (Westmere only)" : " (Nehalem only)";
}

/* Without the module, the command's own copy of the uncore's table is all there is. */
static void add_catalogue(struct listing *listing)
{
	for (size_t i = 0; i < ARRAY_SIZE(uncore_events); i++) {
		const struct uncore_event *event = &uncore_events[i];
		struct libscols_line *line = add_line(listing, UNCORE_PMU, event->name);

		if (!line)
			continue;
		cell_set(line, COLUMN_UNIT, format(event->event == 0xff ? "cycles" : "events"));
		cell_set(line, COLUMN_SCALE, format("1"));
		cell_set(line, COLUMN_ENCODING, format("event=0x%02x,umask=0x%02x%s", event->event,
						       event->umask, event->extra));
		cell_set(line, COLUMN_DESCRIPTION, format("%s%s", event->description, only(event)));
	}
}

static void collect(struct listing *listing)
{
	static const char * const pmus[] = { SOCKET_PMU, DERIVED_PMU, UNCORE_PMU, SNAPSHOT_PMU };

	if (!module_loaded()) {
		warnx("note: " MODULE_NAME " is not loaded; these are all models' uncore events");
		add_catalogue(listing);
	}
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (pmu_find(pmus[i]))
			add_pmu(listing, pmu_find(pmus[i]));
}

static const char *cell(struct libscols_line *line, size_t column)
{
	return scols_cell_get_data(scols_line_get_cell(line, column));
}

static void print_entry(const struct display *display, struct libscols_line *line)
{
	const char *formula = cell(line, COLUMN_FORMULA), *scale = cell(line, COLUMN_SCALE);

	printf(display->colour ? "\033[1m%s\033[0m" : "%s", cell(line, COLUMN_NAME));
	if (cell(line, COLUMN_UNIT))
		printf("  [%s]", cell(line, COLUMN_UNIT));
	if (cell(line, COLUMN_DESCRIPTION))
		printf("\n    %s", cell(line, COLUMN_DESCRIPTION));

	if (!formula)
		printf("\n    %s\n", cell(line, COLUMN_ENCODING) ?: "");
	else if (!strcmp(scale, "1"))
		printf("\n    = %s\n", formula);
	else
		printf("\n    = %s * (%s)\n", scale, formula);
}

static int print_listing(struct listing *listing, const struct display *display)
{
	size_t nr = scols_table_get_nlines(listing->table);
	struct problem problem;

	if (!nr) {
		fail_at(&problem, 0, "nothing matches '%.80s'", listing->nearest.wanted);
		suggest(&problem, listing->nearest.best);
		warnx("%s", problem.text);
		return EXIT_FAILURE;
	}
	if (listing->style == STYLE_JSON)
		scols_print_table(listing->table);
	for (size_t i = 0; i < nr && listing->style != STYLE_JSON; i++) {
		struct libscols_line *line = scols_table_get_line(listing->table, i);

		if (listing->style == STYLE_NAMES)
			puts(cell(line, COLUMN_NAME));
		else
			print_entry(display, line);
	}
	return EXIT_SUCCESS;
}

int cmd_list(int argc, char **argv)
{
	static const char * const titles[NR_COLUMNS] = {
		"name", "unit", "scale", "encoding", "formula", "description"
	};
	static const struct option options[] = {
		{ "names", no_argument, NULL, STYLE_NAMES },
		{ "json", no_argument, NULL, STYLE_JSON },
		HELP_OPTION, {}
	};
	struct display display = display_open(NULL);
	struct libscols_table *table __free(table) = table_new(&display);
	struct listing listing = { .table = table };
	int option;

	while ((option = next_option(argc, argv, "h", options)) >= 0)
		listing.style = option;
	listing.nearest.wanted = optind < argc ? argv[optind++] : "";
	no_more_arguments(argc, argv);

	scols_table_set_name(table, "events");
	scols_table_enable_json(table, true);
	for (int i = 0; i < NR_COLUMNS; i++)
		scols_column_set_json_type(table_column(table, titles[i], 0, 0),
					   i == COLUMN_SCALE ? SCOLS_JSON_NUMBER : SCOLS_JSON_STRING);
	listing.pattern = make_pattern(listing.nearest.wanted);
	collect(&listing);
	free(listing.pattern);
	return print_listing(&listing, &display);
}
