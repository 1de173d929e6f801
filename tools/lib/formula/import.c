// SPDX-License-Identifier: GPL-2.0
/*
 * Writes perf's metrics as a metric file that needs no perf.
 *
 * perf's formulas work on raw counts, and see other metrics without their ScaleUnit. A metric
 * with a scale does just that, so every imported one has a scale, if only 1.
 */
#include <fnmatch.h>
#include <json.h>

#include "lib/formula/definer.h"
#include "lib/formula/import.h"
#include "lib/formula/translate.h"

/* perf puts the parts of the metric NAME in a group called NAME_group. */
#define PARTS_SUFFIX	"_group"

/* Every imported metric is in this one, too. */
#define ALL_GROUP	"imported"

/* How deep metrics are followed for their type of core, and how many "define" may refuse. */
#define MAX_ROUNDS	100

static const char * const core_types[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

/* One section. */
struct candidate {
	const char *name;
	struct json_object *entry;
	struct translation formula;	/* with its type of core */
	struct translation threshold;
	struct metric metric;
	struct names groups;
	struct ids uses, users;		/* other candidates */
	char *left_out;			/* the reason, or NULL */
	const char *absent;		/* an event that it rests on, and this machine lacks */
	bool wanted;
	bool is_copy;			/* of one for which perf names no type of core */
	bool has_copies;		/* which take its place */
	long offset;			/* in the text */
};

struct importer {
	const struct perf_list *events;
	struct candidate *candidate;
	size_t nr;
	struct map names;		/* to 1 if the name has a section for a type of core */
	struct map sections;		/* by type and name */
	bool has_type[ARRAY_SIZE(core_types)];
	const char *processor;		/* that the encodings are for, or NULL if unknown */
	struct metric_file file;
};

#define for_each_candidate(importer, each) \
	for (struct candidate *each = (importer)->candidate; \
	     each && each < (importer)->candidate + (importer)->nr; each++)

static void leave_out(struct candidate *candidate, char *reason)
{
	if (candidate->left_out)
		free(reason);
	else
		candidate->left_out = reason;
}

static struct candidate *find_section(const struct importer *importer, const char *name,
				      const char *type)
{
	char *key __free(text) = format("%s/%s", type ?: "", name);
	size_t *index = map_find_name(&importer->sections, key);

	return index ? &importer->candidate[*index] : NULL;
}

/* What @name means in a formula of @user, or NULL. */
static struct candidate *find_used(const struct importer *importer, const struct candidate *user,
				   const char *name)
{
	struct candidate *used = find_section(importer, name, user->formula.type) ?:
				 find_section(importer, name, NULL);

	return used && !used->has_copies ? used : NULL;
}

static void add_group(struct candidate *candidate, const char *group)
{
	bool known = !derived_made_of(group, DERIVED_NAME_CHARS ".-");

	for (size_t i = 0; i < candidate->groups.nr; i++)
		known |= same_name(candidate->groups.name[i], group);
	if (!known)
		names_add_copy(&candidate->groups, group);
}

static struct candidate *add_section(struct importer *importer, struct json_object *entry,
				     const char *type)
{
	const char *name = perf_entry_text(entry, "MetricName");
	char *key __free(text) = format("%s/%s", type ?: "", name);

	map_set_name(&importer->sections, key, importer->nr);
	if (type || !map_find_name(&importer->names, name))
		map_set_name(&importer->names, name, !!type);
	*append(importer->candidate, importer->nr) = (struct candidate){
		name, entry,
		{ importer->events, &importer->names, name, type },
		{ importer->events, &importer->names, NULL, type },
	};
	return &importer->candidate[importer->nr - 1];
}

/* Where perf does not say, the PMU of the formula's events does. */
static const char *type_of(struct importer *importer, struct json_object *entry, const char *expr)
{
	const char *unit = perf_entry_text(entry, "Unit");

	for (size_t i = 0; i < ARRAY_SIZE(core_types); i++) {
		char *prefix __free(text) = format("%s@", core_types[i]);

		if (unit ? strcmp(unit, core_types[i]) : !strstr(expr, prefix))
			continue;
		importer->has_type[i] = true;
		return core_types[i];
	}
	return NULL;
}

/* perf lists a metric again for each of its groups. */
static void collect(struct importer *importer, struct json_object *entry)
{
	struct names groups __free(names) = split(perf_entry_text(entry, "MetricGroup"), ";");
	const char *name = perf_entry_text(entry, "MetricName");
	const char *expr = perf_entry_text(entry, "MetricExpr"), *type;
	struct candidate *candidate;

	if (!name || !expr)
		return;
	type = type_of(importer, entry, expr);
	candidate = find_section(importer, name, type) ?: add_section(importer, entry, type);
	if (strcmp(expr, perf_entry_text(candidate->entry, "MetricExpr")))
		leave_out(candidate, format("perf has several formulas of that name"));
	for (size_t i = 0; i < groups.nr; i++)
		add_group(candidate, groups.name[i]);
}

static bool needs_type(const struct importer *importer, const struct candidate *candidate)
{
	const struct names *uses = &candidate->formula.uses;
	bool needs = candidate->formula.needs_type;

	for (size_t i = 0; i < uses->nr; i++)
		needs |= *map_find_name(&importer->names, uses->name[i]);
	return needs && !candidate->formula.type && !candidate->has_copies && !candidate->left_out;
}

/* A formula over other metrics holds for each type that has those, and no formula of its own. */
static bool copy_to_types(struct importer *importer, size_t index)
{
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(core_types); i++) {
		struct candidate *copy, *original = &importer->candidate[index];

		any |= importer->has_type[i];
		if (!importer->has_type[i] || find_section(importer, original->name, core_types[i]))
			continue;
		copy = add_section(importer, original->entry, core_types[i]);
		original = &importer->candidate[index];
		copy->is_copy = true;
		for (size_t j = 0; j < original->groups.nr; j++)
			add_group(copy, original->groups.name[j]);
		translate(&copy->formula, perf_entry_text(copy->entry, "MetricExpr"));
	}
	importer->candidate[index].has_copies = any;
	return any;
}

static void translate_all(struct importer *importer)
{
	bool changed = true;

	for_each_candidate(importer, candidate)
		translate(&candidate->formula, perf_entry_text(candidate->entry, "MetricExpr"));
	for (int round = 0; changed && round < MAX_ROUNDS; round++) {
		changed = false;
		for (size_t i = 0; i < importer->nr; i++)
			if (needs_type(importer, &importer->candidate[i]))
				changed |= copy_to_types(importer, i);
	}
	for_each_candidate(importer, candidate) {
		const char *threshold = perf_entry_text(candidate->entry, "MetricThreshold");

		if (threshold)
			translate(&candidate->threshold, threshold);
		if (!importer->events->is_saved && candidate->formula.has_encoding)
			importer->processor = machine_processor(importer->events->machine)->id;
	}
}

static void set_formula(struct metric *metric, enum field_id id, const char *text)
{
	free(metric->field[id].text);
	metric->field[id].text = text ? must(strdup(text)) : NULL;
}

static void fill_in(struct importer *importer, struct candidate *candidate)
{
	const char *description = perf_entry_text(candidate->entry, "BriefDescription");
	char *text __free(text) = printable(description ?: "");
	char *name __free(text) = fold_name(candidate->name);
	const struct translation *formula = &candidate->formula;
	struct metric *metric = &candidate->metric;
	char *scale __free(text) = NULL;
	struct problem problem;
	char unit[UNIT_SIZE];

	metric->file = &importer->file;
	metric_set(metric, FIELD_NAME, name);
	set_formula(metric, FIELD_EXPR, formula->text);
	scale = scale_text(perf_scale_unit(perf_entry_text(candidate->entry, "ScaleUnit"), unit));
	metric_set(metric, FIELD_SCALE, scale);
	if (*unit)
		metric_set(metric, FIELD_UNIT, unit);
	text[strnlen(text, METRIC_LINE_MAX_BYTES / 2)] = '\0';
	if (*text)
		metric_set(metric, FIELD_DESCRIPTION, text);
	if (importer->processor)
		metric_set(metric, FIELD_CPU, importer->processor);
	if (formula->type)
		metric_set(metric, FIELD_PMU, formula->type);

	/* A saved list may be about another machine, which has the event. */
	candidate->absent = formula->absent;
	if (formula->obstacle)
		leave_out(candidate, format("%s", formula->obstacle));
	else if (formula->absent && !importer->events->is_saved)
		leave_out(candidate, format("this machine lacks its event %s", formula->absent));
	else if (metric_check(metric, &problem))
		leave_out(candidate, format("%s", problem.text));
}

static void link_uses(struct importer *importer, struct candidate *candidate)
{
	const struct names *uses = &candidate->formula.uses;

	for (size_t i = 0; i < uses->nr; i++) {
		struct candidate *used = find_used(importer, candidate, uses->name[i]);

		if (!used) {
			leave_out(candidate, format("perf lists no %s for this type of core",
						    uses->name[i]));
			continue;
		}
		ids_add(&candidate->uses, used - importer->candidate);
		ids_add(&used->users, candidate - importer->candidate);
	}
	/* What only its threshold uses comes along, but the metric can do without it. */
	uses = &candidate->threshold.uses;
	for (size_t i = 0; i < uses->nr; i++)
		if (find_used(importer, candidate, uses->name[i]))
			ids_add(&candidate->uses,
				find_used(importer, candidate, uses->name[i]) - importer->candidate);
}

/* Marks the users of a metric: they are left out if it is, and they need its events. */
static void pass_to_users(struct importer *importer)
{
	struct candidate *all = importer->candidate;
	size_t *stack __free(array) = NULL, nr = 0;

	for (size_t i = 0; i < importer->nr; i++)
		if (all[i].left_out || all[i].absent)
			push(stack, nr, i);
	while (nr) {
		const struct candidate *used = &all[stack[--nr]];

		for (size_t i = 0; i < used->users.nr; i++) {
			struct candidate *user = &all[used->users.id[i]];

			if (user->left_out || (!used->left_out && user->absent))
				continue;
			if (used->left_out)
				user->left_out = format("it uses %s", used->name);
			user->absent = used->absent;
			push(stack, nr, user - all);
		}
	}
}

static bool matches(const char *pattern, const char *name)
{
	char *folded __free(text) = fold_name(name);

	return !fnmatch(pattern, folded, 0);
}

/* Chooses the metrics that match @pattern, and those that they use. */
static void choose(struct importer *importer, const char *pattern)
{
	struct candidate *all = importer->candidate;
	size_t *stack __free(array) = NULL, nr = 0;

	for_each_candidate(importer, candidate) {
		candidate->wanted = matches(pattern, candidate->name);
		for (size_t i = 0; i < candidate->groups.nr; i++)
			candidate->wanted |= matches(pattern, candidate->groups.name[i]);
		candidate->wanted &= !candidate->has_copies;
		if (candidate->wanted)
			push(stack, nr, candidate - all);
	}
	while (nr) {
		const struct ids *uses = &all[stack[--nr]].uses;

		for (size_t i = 0; i < uses->nr; i++) {
			if (!all[uses->id[i]].wanted)
				push(stack, nr, uses->id[i]);
			all[uses->id[i]].wanted = true;
		}
	}
}

static void set_place(const struct importer *importer, struct candidate *candidate)
{
	char *groups __free(text) = NULL;
	size_t size;
	FILE *out = must(open_memstream(&groups, &size));

	set_formula(&candidate->metric, FIELD_PARENT, NULL);
	for (size_t i = 0; i < candidate->groups.nr; i++) {
		char *group __free(text) = fold_name(candidate->groups.name[i]);
		const struct candidate *parent;

		fprintf(out, "%s, ", candidate->groups.name[i]);
		if (!matches("?*" PARTS_SUFFIX, group))
			continue;
		group[strlen(group) - strlen(PARTS_SUFFIX)] = '\0';
		parent = find_used(importer, candidate, group);
		if (parent && parent != candidate && parent->wanted && !parent->left_out)
			metric_set(&candidate->metric, FIELD_PARENT, group);
	}
	fputs(ALL_GROUP, out);
	fclose(out);
	metric_set(&candidate->metric, FIELD_GROUP, groups);
}

static void set_conditions(const struct importer *importer, struct candidate *candidate)
{
	const struct translation *threshold = &candidate->threshold;
	char *when __free(text) = format("has_event(%s)", candidate->absent ?: "");
	bool usable = !threshold->obstacle && !threshold->absent;

	for (size_t i = 0; i < threshold->uses.nr; i++) {
		const struct candidate *used = find_used(importer, candidate, threshold->uses.name[i]);

		usable &= used && !used->left_out && (!used->absent || candidate->absent);
	}
	set_formula(&candidate->metric, FIELD_THRESHOLD, usable ? threshold->text : NULL);
	set_formula(&candidate->metric, FIELD_WHEN, candidate->absent ? when : NULL);
}

/* A metric's copy for one type of core is not reported as left out if another type has one. */
static bool is_missed(const struct importer *importer, const struct candidate *candidate)
{
	for (size_t i = 0; candidate->is_copy && i < ARRAY_SIZE(core_types); i++) {
		const struct candidate *other = find_section(importer, candidate->name, core_types[i]);

		if (other && other->is_copy && (!other->left_out || other < candidate))
			return false;
	}
	return true;
}

static void write_candidate(struct import *import, const struct importer *importer,
			    struct candidate *candidate, FILE *out)
{
	const char *type = candidate->is_copy ? NULL : candidate->formula.type;
	char *comment __free(text) = NULL;
	char *shown __free(text) = NULL;

	if (!candidate->left_out) {
		set_place(importer, candidate);
		set_conditions(importer, candidate);
		fputc('\n', out);
		metric_write(out, &candidate->metric);
		import->nr_written++;
	} else if (is_missed(importer, candidate)) {
		comment = format("%.200s%s%s is left out: %.500s", candidate->name, type ? " of " : "",
				 type ?: "", candidate->left_out);
		shown = printable(comment);
		fprintf(out, "\n# %s\n", shown);
		import->nr_left_out++;
	}
}

static char *write_all(struct import *import, struct importer *importer)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	pass_to_users(importer);
	import->nr_written = 0;
	import->nr_left_out = 0;
	for_each_candidate(importer, candidate) {
		candidate->offset = ftell(out);
		if (candidate->wanted)
			write_candidate(import, importer, candidate, out);
	}
	fclose(out);
	return text;
}

/* The section that @problem is about. A sum over the types of core has only its name. */
static struct candidate *find_culprit(const struct importer *importer,
				      const struct problem *problem)
{
	struct candidate *culprit = NULL;

	for_each_candidate(importer, candidate)
		if (candidate->wanted && !candidate->left_out &&
		    (problem->path ? candidate->offset <= (long)problem->offset :
				     same_name(candidate->name, problem->source ?: "")))
			culprit = candidate;
	return culprit;
}

/* Returns 0 if "define" would take @text, 1 after mending what it would refuse, or -1. */
static int rehearse(struct importer *importer, const char *text, struct problem *problem)
{
	struct machine *machine = importer->events->machine;
	struct definer definer __free(definer) = { .catalog.constants.machine = machine };
	struct definitions definitions __free(definitions) = {};
	struct metric_file *file = definer_new_file(&definer);
	bool compiled = !metric_file_parse(file, "imported", text, problem) &&
			!definer_compile(&definer, file, &definitions, problem);
	struct candidate *culprit;

	if (compiled && !registry_rehearse(machine, &definitions, true, problem))
		return 0;
	culprit = find_culprit(importer, problem);
	problem->source = NULL;
	if (!culprit)
		return -1;
	if (compiled && !metric_text(&culprit->metric, FIELD_NOT_IN_KERNEL))
		metric_set(&culprit->metric, FIELD_NOT_IN_KERNEL, problem->text);
	else
		leave_out(culprit, format("%s", problem->text));
	return 1;
}

static void free_importer(struct importer *importer)
{
	for_each_candidate(importer, candidate) {
		free_translation(&candidate->formula);
		free_translation(&candidate->threshold);
		free_metric(&candidate->metric);
		free_names(&candidate->groups);
		free_ids(&candidate->uses);
		free_ids(&candidate->users);
		free(candidate->left_out);
	}
	free(importer->candidate);
	free_map(&importer->names);
	free_map(&importer->sections);
}

char *import_metrics(struct import *import, const struct perf_list *list, struct problem *problem)
{
	/* A file of metrics alone, such as one of perf's sources, is taken to be for this machine. */
	struct importer importer __free(importer) = {
		list->nr_events || !list->is_saved ? list : perf_events(list->machine)
	};
	int ret = 1;

	if (!list->is_saved)
		importer.processor = machine_processor(list->machine)->id;
	for (size_t i = 0; i < json_object_array_length(list->entries); i++)
		collect(&importer, json_object_array_get_idx(list->entries, i));
	import->nr_listed = importer.nr;
	translate_all(&importer);
	for_each_candidate(&importer, candidate) {
		fill_in(&importer, candidate);
		link_uses(&importer, candidate);
	}
	choose(&importer, import->pattern);

	for (int round = 0; ret > 0 && round < MAX_ROUNDS; round++) {
		char *text = write_all(import, &importer);

		ret = rehearse(&importer, text, problem);
		if (!ret)
			return text;
		free(text);
	}
	return NULL;
}
