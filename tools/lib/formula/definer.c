// SPDX-License-Identifier: GPL-2.0
/* Decides what becomes of a metric that is defined: a kernel metric, or a formula that is kept. */
#include "lib/formula/definer.h"

static void start(struct definer *definer)
{
	/* A kernel metric does not know what it will count, and is right for whole cores. */
	constant_set(&definer->catalog.constants, CONSTANT_CORE_WIDE, 1);
	constant_set(&definer->catalog.constants, CONSTANT_TARGET_CPU, 1);
	catalog_load(&definer->catalog);
	free_binder(&definer->binder);
	definer->binder = (struct binder){ definer->catalog.constants.machine, &definer->catalog,
					   .for_kernel = true };
}

struct metric_file *definer_new_file(struct definer *definer)
{
	start(definer);
	return catalog_new_file(&definer->catalog);
}

static int check_for_kernel(const struct metric *metric, const char *suffix,
			    struct formula *formula, struct problem *problem)
{
	char *scale __free(text) = scale_text(formula->scale);

	if (snprintf(formula->name, NAME_SIZE, "%s%s", metric->name, suffix) > DERIVED_MAX_NAME) {
		fail_at(problem, DERIVED_MAX_NAME - strlen(suffix),
			"the name of a kernel metric has at most %d characters", DERIVED_MAX_NAME);
		return metric_locate(metric, FIELD_NAME, problem);
	}
	if (derived_name_is_reserved(formula->name)) {
		fail(problem, "perf would misread '%s' as an operand", formula->name);
		return metric_locate(metric, FIELD_NAME, problem);
	}
	if (!derived_unit_is_valid(formula->unit)) {
		fail(problem, "the kernel cannot take its events' unit, '%s': give it one",
		     formula->unit);
		return metric_locate(metric, FIELD_NAME, problem);
	}
	if (derived_scale_is_valid(scale))
		return 0;
	fail(problem, "the scale of a kernel metric is from 1e-99 to 1e99, not %s", scale);
	return metric_locate(metric, metric->scale ? FIELD_SCALE : FIELD_EXPR, problem);
}

static int add_part(struct definer *definer, const struct metric *metric, const char *suffix,
		    size_t sum, const char *estimate, struct definitions *definitions,
		    struct problem *problem)
{
	struct definition part = { .metric = metric, .estimate = estimate, .is_part = true };

	if (bind_part(&definer->binder, sum, &part.formula, problem)) {
		free_formula(&part.formula);
		return metric_locate(metric, FIELD_EXPR, problem);
	}
	*append(definitions->definition, definitions->nr) = part;
	return check_for_kernel(metric, suffix, &definitions->definition[definitions->nr - 1].formula,
				problem);
}

/* Of a rate, only the count is defined: every reader has a clock. */
static int add_parts(struct definer *definer, const struct metric *metric, size_t value,
		     struct definitions *definitions, struct problem *problem)
{
	const struct node *all = definer->binder.graph.node, *node = &all[value];
	size_t sums[] = { node->num, node->den };
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sums) && !ret; i++) {
		if (!all[sums[i]].timed) {
			ret = add_part(definer, metric, i ? "_den" : "_num", sums[i], node->estimate,
				       definitions, problem);
		} else if (all[sums[i]].op != OP_TIME) {
			fail(problem, "the kernel cannot count duration_time: divide by it last");
			ret = metric_locate(metric, FIELD_EXPR, problem);
		}
	}
	return ret;
}

static int no_ratio(const struct metric *metric, struct problem *problem)
{
	return fail(problem, "'%s' is not one sum over another, so it has no parts", metric->name);
}

static int bind_all(struct definer *definer, const struct metric *metric,
		    const struct binding **binding, struct problem *problem)
{
	int ret = bind_metric(&definer->binder, metric, binding, problem);
	size_t node;

	if (!ret && metric->threshold.nr)
		ret = bind_condition(&definer->binder, metric, FIELD_THRESHOLD, &node, problem);
	if (!ret && metric->sample.nr)
		ret = bind_condition(&definer->binder, metric, FIELD_SAMPLE, &node, problem);
	return ret;
}

static int add_metric(struct definer *definer, const struct metric *metric,
		      struct definitions *definitions, struct problem *problem)
{
	const struct binding *binding;
	struct definition *definition;
	const struct node *node;
	bool for_kernel;

	if (bind_all(definer, metric, &binding, problem))
		return -1;
	for_kernel = binding->formula && !metric_text(metric, FIELD_NOT_IN_KERNEL);
	/* A plain sum is written to be a kernel metric. One in a group is of use to -M without. */
	if (binding->not_for_kernel && !binding->beyond_kernel && !metric_text(metric, FIELD_GROUP)) {
		*problem = *binding->not_for_kernel;
		return -1;
	}
	node = &definer->binder.graph.node[binding->value];
	definition = append(definitions->definition, definitions->nr);
	*definition = (struct definition){
		.metric = metric,
		.estimate = node->estimate,
		.remark = binding->not_for_kernel ? binding->not_for_kernel->text :
			  binding->clash ?: binding->remark,
		.keep_text = !for_kernel || metric_text(metric, FIELD_GROUP) ||
			     metric_text(metric, FIELD_PARENT) || metric_text(metric, FIELD_LABEL) ||
			     metric->valid.nr || metric->threshold.nr || metric->sample.nr,
	};
	if (for_kernel) {
		definition->formula = formula_copy(binding->formula);
		return check_for_kernel(metric, "", &definition->formula, problem);
	}
	if (definer->parts && node->shape == SHAPE_RATIO)
		return add_parts(definer, metric, binding->value, definitions, problem);
	return definer->parts && !metric->file->path ? no_ratio(metric, problem) : 0;
}

/* A section for one type of core is kept as text. Only the sum over the types is the kernel's. */
static int add_section(struct definer *definer, const struct metric *section,
		       struct definitions *definitions, struct problem *problem)
{
	const struct catalog *catalog = &definer->catalog;

	for (size_t i = 0; i < catalog->nr_scoped; i++) {
		const struct metric *metric = catalog->scoped[i];
		const struct binding *binding;

		if (metric->section != section || catalog->metric[metric->index] != metric)
			continue;
		if (bind_all(definer, metric, &binding, problem))
			return -1;
		*append(definitions->definition, definitions->nr) = (struct definition){
			.metric = section, .keep_text = true, .is_section = true
		};
		break;
	}
	return 0;
}

/* Adds @metric if it is a sum that the kernel should hold. */
static void add_if_sum(struct definer *definer, const struct metric *metric,
		       struct definitions *definitions)
{
	const struct binding *binding;
	struct definition definition;
	struct problem ignored;

	if (bind_metric(&definer->binder, metric, &binding, &ignored) || !binding->formula ||
	    binding->stays_out || binding->clash)
		return;
	definition = (struct definition){
		.metric = metric,
		.formula = formula_copy(binding->formula),
		.estimate = definer->binder.graph.node[binding->value].estimate,
	};
	definition.formula.origin = metric->file->shipped ? ORIGIN_SHIPPED : ORIGIN_DEFINED;
	if (check_for_kernel(metric, "", &definition.formula, &ignored))
		free_formula(&definition.formula);
	else
		*append(definitions->definition, definitions->nr) = definition;
}

void definer_shipped(struct definer *definer, struct definitions *definitions)
{
	const struct catalog *catalog = &definer->catalog;

	start(definer);
	for (size_t i = 0; i < catalog->nr; i++) {
		const struct metric *metric = catalog->metric[i];

		if (metric && metric->file->shipped && !metric->scope)
			add_if_sum(definer, metric, definitions);
	}
}

int definer_compile(struct definer *definer, struct metric_file *file,
		    struct definitions *definitions, struct problem *problem)
{
	struct catalog *catalog = &definer->catalog;
	int ret = catalog_add(catalog, file, problem) ?: catalog_check_parents(catalog, file, problem);

	for (size_t i = 0; i < file->nr && !ret; i++)
		if (catalog_find(catalog, file->metric[i].name) == &file->metric[i])
			ret = add_metric(definer, &file->metric[i], definitions, problem);
		else
			ret = add_section(definer, &file->metric[i], definitions, problem);
	for (size_t i = 0; i < catalog->nr && !ret; i++)
		if (catalog->metric[i] && catalog->metric[i]->file == file &&
		    catalog->metric[i]->adds_types)
			add_if_sum(definer, catalog->metric[i], definitions);
	return ret;
}

int definer_parts_of(struct definer *definer, const char *name, struct definitions *definitions,
		     struct problem *problem)
{
	const struct binding *binding;
	const struct metric *metric;

	start(definer);
	metric = catalog_find(&definer->catalog, name);
	if (!metric)
		return catalog_explain_absence(&definer->catalog, name, problem);
	if (bind_metric(&definer->binder, metric, &binding, problem))
		return -1;
	if (definer->binder.graph.node[binding->value].shape != SHAPE_RATIO)
		return no_ratio(metric, problem);
	return add_parts(definer, metric, binding->value, definitions, problem);
}

void free_definer(struct definer *definer)
{
	free_binder(&definer->binder);
	free_catalog(&definer->catalog);
}
