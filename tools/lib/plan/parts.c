// SPDX-License-Identifier: GPL-2.0
/* Selecting from a tree of metrics: the parts of one, their thresholds, and what to sample. */
#include "lib/formula/scope.h"
#include "lib/plan/parts.h"

#define VENDOR_THRESHOLDS	"td_vendor_thresholds"

static const char *plain_name(const struct metric *metric)
{
	return (metric->section ?: metric)->name;
}

static struct metric *find_on(struct selection *selection, struct pmu *type, const char *name)
{
	return type ? scope_find(&selection->catalog, type, name) :
		      catalog_find(&selection->catalog, name);
}

void select_group_on_pmu(struct selection *selection, struct pmu *type, const char *group)
{
	const struct catalog *catalog = &selection->catalog;
	struct problem ignored;

	for (size_t i = 0, nr = catalog->nr; i < nr; i++)
		if (catalog->metric[i] && !catalog->metric[i]->scope &&
		    metric_in_group(catalog->metric[i], group))
			select_on_pmu(selection, type, catalog->metric[i]->name, &ignored);
}

bool may_be_part_of(const struct metric *part, const struct metric *parent)
{
	const char *name = metric_place(part, FIELD_PARENT);

	return name && same_name(name, plain_name(parent)) &&
	       (!part->scope || part->scope == parent->scope);
}

int select_parts(struct selection *selection, const struct metric *parent, struct problem *problem)
{
	const struct catalog *catalog = &selection->catalog;

	for (size_t i = 0, nr = catalog->nr; i < nr; i++) {
		const struct metric *part = catalog->metric[i];
		int ret;

		if (!part || !may_be_part_of(part, parent))
			continue;
		part = find_on(selection, parent->scope, plain_name(part));
		ret = part ? select_optional(selection, part, problem) : 0;
		if (ret && ret != -ENOENT)
			return ret;
		/* The shipped trees have what any CPU may have. */
		if (ret && !part->file->shipped)
			selection_leave_out(selection, part->name, problem->text);
	}
	return 0;
}

int select_threshold(struct selection *selection, struct item *item, struct problem *problem)
{
	int ret;

	if (!item->metric || !item->metric->threshold.nr)
		return 0;
	ret = bind_condition(&selection->binder, item->metric, FIELD_THRESHOLD, &item->threshold,
			     problem);
	item->has_threshold = !ret;
	return ret == -ENOENT ? 0 : ret;
}

bool has_vendor_thresholds(struct selection *selection, struct pmu *type)
{
	return find_on(selection, type, VENDOR_THRESHOLDS);
}

/* The metric that the node @index of @user's @expr is, or is a multiple of; or NULL. */
static const struct metric *metric_at(struct selection *selection, const struct metric *user,
				      enum field_id id, const struct expr *expr, size_t index)
{
	const struct expr_node *node = &expr->node[index];
	char *name __free(text) = NULL;

	if (node->op == OP_MULTIPLY && expr->node[node->arg[0]].op == OP_NUMBER)
		node = &expr->node[node->arg[1]];
	if (node->op == OP_NAME)
		name = expr_name(metric_text(user, id), node);
	return name ? find_on(selection, user->scope, name) : NULL;
}

int select_sample(struct selection *selection, const struct metric *part, const char *name,
		  struct problem *problem)
{
	const struct expr_node *root = &part->expr.node[part->expr.nr - 1];
	enum field_id id = part->sample.nr ? FIELD_SAMPLE : FIELD_EXPR;
	struct expr expr = part->sample;
	const struct metric *count;
	size_t node;
	int ret;

	if (!expr.nr && root->op != OP_DIVIDE) {
		fail(problem, "%s has no event to sample", part->name);
		return -ENOENT;
	}
	if (!expr.nr)
		expr = (struct expr){ part->expr.node, root->arg[0] + 1 };
	count = metric_at(selection, part, id, &expr, expr.nr - 1);
	if (count && count->sample.nr)
		ret = bind_condition(binder_of(selection), count, FIELD_SAMPLE, &node, problem);
	else
		ret = bind_expr(binder_of(selection), part, id, &expr, &node, problem);
	if (!ret)
		select_node(selection, name, node);
	return ret;
}
