// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore list: the metrics and events that can be counted here. */
#include <fnmatch.h>
#include <json.h>

#include "cli/cmd.h"
#include "cli/module.h"
#include "cli/views/display.h"
#include "lib/events/cores.h"
#include "lib/events/known.h"
#include "lib/formula/bind.h"
#include "lib/formula/registry.h"

enum { STYLE_TEXT, STYLE_NAMES = LONG_ONLY, STYLE_JSON, OPTION_METRIC_FILE };

enum { NAME, UNIT, SCALE, ENCODING, FORMULA, DESCRIPTION, GROUP, PARENT, ESTIMATE, REPLACES,
	NOT_IN_KERNEL, VALID, THRESHOLD, SAMPLE, NR_KEYS };

static const char * const keys[NR_KEYS] = {
	"name", "unit", "scale", "encoding", "formula", "description", "group", "parent",
	"estimate", "replaces", "not_in_kernel", "valid", "threshold", "sample",
};

/* Each value is allocated, or NULL. */
struct entry {
	char *value[NR_KEYS];
};

struct listing {
	int style;
	char *pattern;
	struct nearest nearest;
	struct catalog catalog;
	struct binder binder;
	struct entry *entry;
	size_t nr;
};

static char *copy(const char *text)
{
	return text && *text ? as_utf8(text) : NULL;
}

static bool in_wanted_group(struct listing *listing, const struct metric *metric)
{
	struct names groups __free(names) = metric_groups(metric);

	for (size_t i = 0; i < groups.nr; i++) {
		char *folded __free(text) = fold_name(groups.name[i]);

		if (!fnmatch(listing->pattern, folded, 0))
			return true;
	}
	return false;
}

/* Returns NULL for what the pattern leaves out. @pmu and @metric may be NULL. */
static struct entry *add_entry(struct listing *listing, const char *pmu, const char *name,
			       const struct metric *metric)
{
	char *spelling __free(text) = pmu ? format("%s/%s/", pmu, name) : format("%s", name);
	struct entry *entry;

	if (fnmatch(listing->pattern, name, 0) && fnmatch(listing->pattern, spelling, 0) &&
	    !(metric && in_wanted_group(listing, metric))) {
		nearest_offer(&listing->nearest, name, NULL);
		return NULL;
	}
	entry = append(listing->entry, listing->nr);
	entry->value[NAME] = copy(spelling);
	return entry;
}

/* On one line, and without the comments between its words. */
static char *formula_of(const struct metric *metric, enum field_id id, const struct expr *expr)
{
	char *text = copy(metric_text(metric, id));

	if (text)
		expr_strip_comments(text, expr);
	return text;
}

static void describe_place(struct entry *entry, const struct metric *metric)
{
	struct names groups __free(names) = metric_groups(metric);
	const struct metric *shipped = metric_replaces_shipped(metric);

	for (size_t i = 0; i < groups.nr; i++)
		list_append(&entry->value[GROUP], ", ", "%s", groups.name[i]);
	entry->value[PARENT] = copy(metric_place(metric, FIELD_PARENT));
	entry->value[VALID] = formula_of(metric, FIELD_VALID, &metric->valid);
	entry->value[THRESHOLD] = formula_of(metric, FIELD_THRESHOLD, &metric->threshold);
	entry->value[SAMPLE] = formula_of(metric, FIELD_SAMPLE, &metric->sample);
	entry->value[REPLACES] = shipped ? copy(shipped->file->path) : NULL;
}

static const char *event_description(const struct pmu *pmu, const char *name)
{
	if (!strcmp(pmu->name, SNAPSHOT_PMU))
		return "Uncore clock cycles; each period samples every CPU of the socket at once";
	for (size_t i = 0; uncore_events[i].name && !pmu_is_derived(pmu); i++)
		if (!strcmp(uncore_events[i].name, name))
			return uncore_events[i].description;
	return builtin_description(name);
}

static void describe_event(struct listing *listing, struct entry *entry, const struct pmu *pmu,
			   const char *name)
{
	struct formula formula __free(formula) = {};

	entry->value[UNIT] = read_text("%s/events/%s.unit", pmu->path, name);
	entry->value[ENCODING] = read_text("%s/events/%s", pmu->path, name);
	if (!formula_read(pmu, name, &formula)) {
		entry->value[SCALE] = format("1");
		entry->value[DESCRIPTION] = copy(event_description(pmu, name));
		return;
	}
	entry->value[SCALE] = format("%.15g", formula.scale);
	entry->value[FORMULA] = formula_expression(this_machine(), &formula);
	entry->value[DESCRIPTION] = registry_description(this_machine(), &formula);
	entry->value[ESTIMATE] = copy(bind_kernel_estimate(&listing->binder, name));
}

static void add_pmu(struct listing *listing, struct pmu *pmu)
{
	const struct names *aliases = pmu_aliases(pmu);

	for (size_t i = 0; i < aliases->nr; i++) {
		const char *name = aliases->name[i];
		const struct metric *metric = pmu_is_derived(pmu) ?
					      catalog_find(&listing->catalog, name) : NULL;
		struct entry *entry = add_entry(listing, pmu->name, name, metric);

		if (entry && listing->style != STYLE_NAMES)
			describe_event(listing, entry, pmu, name);
		if (entry && metric)
			describe_place(entry, metric);
	}
}

/* Generic events resolve on any machine, also on one whose cores cannot count them. */
static bool lacks_core_event(const struct graph *graph, size_t root)
{
	bool *needed = must(calloc(root + 1, sizeof(*needed))), lacks = false;

	needed[root] = true;
	for (size_t i = root + 1; i-- && !lacks;) {
		const struct node *node = &graph->node[i];
		const struct event *event;

		for (int j = 0; needed[i] && j < op_arity(node->op); j++)
			needed[node->arg[j]] = true;
		if (!needed[i] || node->op != OP_EVENT)
			continue;
		event = &graph->event[node->event].event;
		lacks = encoding_core(this_machine(), &event->encoding) &&
			event_is_absent(this_machine(), event);
	}
	free(needed);
	return lacks;
}

/* One that is a kernel metric has been listed as that. */
static void add_metric(struct listing *listing, const struct metric *metric)
{
	const struct binding *binding;
	struct problem problem;
	struct formula formula __free(formula) = {};
	struct entry *entry;
	int error;

	if (metric->implied || (!metric->file->for_this_run &&
				registry_find(this_machine(), metric->name, &formula)))
		return;
	/* A plain number in a shipped file is a fact for the command, and nothing to count. */
	if (metric->file->shipped && metric->expr.nr == 1 && metric->expr.node->op == OP_NUMBER)
		return;
	error = bind_metric(&listing->binder, metric, &binding, &problem);
	if (error && (metric->file->shipped || metric->adds_types))
		return;
	if (metric->file->shipped && lacks_core_event(&listing->binder.graph, binding->value))
		return;
	entry = add_entry(listing, NULL, metric->name, metric);
	if (!entry)
		return;
	if (error && listing->style != STYLE_NAMES)
		warnx("note: %s cannot be counted here", metric->name);
	entry->value[UNIT] = copy(error ? metric_text(metric, FIELD_UNIT) : binding->unit);
	entry->value[SCALE] = format("%.15g", metric->scale ?: 1);
	entry->value[FORMULA] = formula_of(metric, FIELD_EXPR, &metric->expr);
	entry->value[DESCRIPTION] = copy(metric_text(metric, FIELD_DESCRIPTION));
	if (!error && binding->formula)
		entry->value[NOT_IN_KERNEL] = copy(binding->stays_out ?: binding->clash);
	if (!error)
		entry->value[ESTIMATE] = copy(listing->binder.graph.node[binding->value].estimate);
	describe_place(entry, metric);
}

static const char *only(const struct uncore_event *event)
{
	if (!strcmp(event->models, "BOTH"))
		return "";
	return strcmp(event->models, "NHM") ? " (Westmere only)" : " (Nehalem only)";
}

/* Without the module, the command's own copy of the uncore's table is all there is. */
static void add_uncore_table(struct listing *listing)
{
	for (const struct uncore_event *event = uncore_events; event->name; event++) {
		struct entry *entry = add_entry(listing, UNCORE_PMU, event->name, NULL);

		if (!entry)
			continue;
		entry->value[UNIT] = format(event->event == 0xff ? "cycles" : "events");
		entry->value[SCALE] = format("1");
		entry->value[ENCODING] = format("event=0x%02x,umask=0x%02x%s", event->event,
						event->umask, event->extra);
		entry->value[DESCRIPTION] = format("%s%s", event->description, only(event));
	}
}

static void add_other_events(struct listing *listing)
{
	struct known_events known __free(known_events) = {};

	known = events_known(this_machine(), listing->pattern, &listing->nearest);
	for (const struct known_event *event = known.event; event < known.event + known.nr; event++) {
		struct entry *entry = append(listing->entry, listing->nr);

		entry->value[NAME] = copy(event->name);
		entry->value[UNIT] = copy(event->unit);
		entry->value[SCALE] = format("%.15g", event->scale);
		entry->value[ENCODING] = copy(event->encoding);
		entry->value[DESCRIPTION] = copy(event->description);
	}
}

static void collect(struct listing *listing)
{
	static const char * const pmus[] = { SOCKET_PMU, DERIVED_PMU, UNCORE_PMU, SNAPSHOT_PMU };

	/* Elsewhere they are of use for a metric file that is meant for another machine. */
	if (!pmu_find(this_machine(), UNCORE_PMU) &&
	    (has_nehalem_uncore() || strstr(listing->pattern, UNCORE_PMU "/"))) {
		warnx("note: %s; these are all models' uncore events",
		      !has_nehalem_uncore() ? "this machine has no Nehalem uncore" :
		      module_loaded() ? "there is no " UNCORE_PMU " PMU" :
					MODULE_NAME " is not loaded");
		add_uncore_table(listing);
	}
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (pmu_find(this_machine(), pmus[i]))
			add_pmu(listing, pmu_find(this_machine(), pmus[i]));
	for (size_t i = 0; i < listing->catalog.nr; i++)
		if (listing->catalog.metric[i])
			add_metric(listing, listing->catalog.metric[i]);
	add_other_events(listing);
}

static void print_line(const char *before, const char *text, const char *after)
{
	char *shown __free(text) = text ? printable(text) : NULL;

	if (shown)
		printf("    %s%s%s\n", before, shown, after);
}

static void print_entry(const struct display *display, char * const *value)
{
	char *scaled __free(text) = format("= %s * (", value[SCALE]);
	bool plain = !strcmp(value[SCALE], "1");

	printf(display->colour ? "\033[1m%s\033[0m" : "%s", value[NAME]);
	if (value[UNIT])
		printf("  [%s]", value[UNIT]);
	putchar('\n');
	print_line("", value[DESCRIPTION], "");
	if (value[FORMULA])
		print_line(plain ? "= " : scaled, value[FORMULA], plain ? "" : ")");
	else
		print_line("", value[ENCODING], "");
	print_line("Group: ", value[GROUP], "");
	print_line("Part of: ", value[PARENT], "");
	print_line("Missing unless: ", value[VALID], "");
	print_line("Matters if: ", value[THRESHOLD], "");
	print_line("Found by sampling: ", value[SAMPLE], "");
	print_line("Estimate: ", value[ESTIMATE], "");
	print_line("Not a kernel metric: ", value[NOT_IN_KERNEL], "");
	print_line("Takes the place of the shipped metric, from ", value[REPLACES], "");
}

static struct json_object *json_value(int key, const char *text)
{
	if (!text)
		return NULL;
	return must(key == SCALE ? json_object_new_double_s(strtod(text, NULL), text) :
				   json_object_new_string(text));
}

static void print_json(const struct listing *listing)
{
	struct json_object *all = must(json_object_new_object());
	struct json_object *events = must(json_object_new_array());

	json_object_object_add(all, "events", events);
	for (size_t i = 0; i < listing->nr; i++) {
		struct json_object *event = must(json_object_new_object());

		/* The keys that only some metrics have are left out, not null. */
		for (int key = 0; key < NR_KEYS; key++)
			if (key < GROUP || listing->entry[i].value[key])
				json_object_object_add(event, keys[key],
						       json_value(key, listing->entry[i].value[key]));
		json_object_array_add(events, event);
	}
	puts(json_object_to_json_string_ext(all, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
						 JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(all);
}

static int print_listing(struct listing *listing)
{
	struct display display = display_open(NULL);
	struct problem problem;

	if (!listing->nr) {
		fail(&problem, "nothing matches '%.80s'", listing->nearest.wanted);
		suggest(&problem, listing->nearest.best);
		return complain(&problem);
	}
	if (listing->style == STYLE_JSON)
		print_json(listing);
	for (size_t i = 0; i < listing->nr && listing->style != STYLE_JSON; i++) {
		if (listing->style == STYLE_NAMES)
			puts(listing->entry[i].value[NAME]);
		else
			print_entry(&display, listing->entry[i].value);
	}
	return EXIT_SUCCESS;
}

/* Intel's manuals put UNC_ before each uncore event. */
static const char *without_prefix(const char *name)
{
	name += strspn(name, " ");
	return !strncasecmp(name, "unc", 3) && name[3] && strchr("_.-", name[3]) && name[4] ?
	       name + 4 : name;
}

static void free_listing(struct listing *listing)
{
	for (size_t i = 0; i < listing->nr * NR_KEYS; i++)
		free(listing->entry[i / NR_KEYS].value[i % NR_KEYS]);
	free(listing->entry);
	free(listing->pattern);
	free_binder(&listing->binder);
	free_catalog(&listing->catalog);
}

static void take_list(void *input, int option, const char *value)
{
	struct listing *listing = input;
	struct problem problem;

	if (option == STYLE_NAMES || option == STYLE_JSON)
		listing->style = option;
	else if (catalog_add_path(&listing->catalog, value, &problem))
		exit(complain(&problem));
}

static const struct options list_options = { take_list, {
	{ "names", STYLE_NAMES, NULL, 0, "print the names alone" },
	{ "json", STYLE_JSON, NULL, 0, "print JSON" },
	METRIC_FILE_OPTION(OPTION_METRIC_FILE),
	{}
} };

static int run_list(int argc, char **argv)
{
	struct listing listing __free(listing) = {
		.catalog.constants.machine = this_machine(),
		.binder = { this_machine(), &listing.catalog, .for_kernel = true },
	};

	/* As the kernel's metrics are, these are shown as they are for whole cores. */
	constant_set(&listing.catalog.constants, CONSTANT_CORE_WIDE, 1);
	catalog_load(&listing.catalog);
	print_warnings(&listing.catalog.warnings);
	listing.nearest.wanted = *parse_options(argc, argv, &listing, 1) ?: "";
	listing.pattern = name_pattern(without_prefix(listing.nearest.wanted));
	collect(&listing);
	return print_listing(&listing);
}

const struct command list_command = {
	"list", run_list, "[PATTERN]", "List the metrics and events that can be counted here",
	{ &list_options },
	.examples =
	"tlb\tThe events and metrics about TLBs\n",
};
