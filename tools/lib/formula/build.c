// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a metric's nodes, and if it is a sum its kernel formula, from a syntax tree whose names
 * have been resolved. Both take the events' scales from the same operands, so the command and the
 * kernel give the same number.
 */
#include <math.h>

#include "lib/formula/bind.h"
#include "lib/formula/clash.h"
#include "lib/formula/registry.h"
#include "lib/formula/sum.h"

#define COARSE_SHARES	"The topdown-* events give their shares of the slots in steps of 1/255."

/* How one node of the syntax tree enters into the nearest sum around it. */
struct use {
	bool live;
	double coefficient, fraction;
	struct factor factor;
	size_t node;		/* in the graph */
};

struct builder {
	struct binder *binder;
	struct graph *graph;
	const struct metric *metric;
	struct binding *binding;
	const struct resolved *resolved;
	struct use *use;
	struct operand *operand;
	size_t nr_operands;
	bool whole;		/* every operand has a whole number for its multiplier */
	struct problem *problem;
};

static void pass_on(struct builder *builder, const struct use *from, size_t to, double factor,
		    bool divides)
{
	struct use *use = &builder->use[to];

	*use = *from;
	if (!divides && factor == round(factor)) {
		use->coefficient *= factor;
		return;
	}
	use->coefficient *= factor < 0 ? -1 : 1;
	use->fraction *= divides ? 1 / fabs(factor) : fabs(factor);
}

/* @by is a constant node. In "2 * 64 * event" each of its factors is a multiplier of its own. */
static void multiply(struct builder *builder, const struct use *from, size_t to, size_t by)
{
	const struct expr_node *all = builder->metric->expr.node;
	struct factor *factor = &builder->use[to].factor;

	pass_on(builder, from, to, builder->resolved[by].number, false);
	for (; all[by].op == OP_MULTIPLY; by = all[by].arg[0]) {
		struct factor *next = &builder->use[all[by].arg[1]].factor;

		*factor = (struct factor){ fabsl(builder->resolved[all[by].arg[1]].number), next };
		factor = next;
	}
	*factor = (struct factor){ fabsl(builder->resolved[by].number), &from->factor };
}

static bool is_factor(const struct resolved *resolved)
{
	return resolved->constant && isnormal((double)resolved->number);
}

/* The argument that an "if" with a constant condition stands for. */
static size_t chosen(const struct builder *builder, const struct expr_node *node)
{
	return node->arg[builder->resolved[node->arg[0]].number ? 1 : 2];
}

/* Passes the multiplier of @node on to its arguments. Returns false if it is not linear. */
static bool spread(struct builder *builder, const struct expr_node *node, const struct use *use)
{
	const struct resolved *a = &builder->resolved[node->arg[0]];
	const struct resolved *b = &builder->resolved[node->arg[1]];

	if (node->op == OP_ADD || node->op == OP_SUBTRACT) {
		pass_on(builder, use, node->arg[0], 1, false);
		pass_on(builder, use, node->arg[1], node->op == OP_ADD ? 1 : -1, false);
	} else if (node->op == OP_AT_LEAST || node->op == OP_AT_MOST) {
		pass_on(builder, use, node->arg[0], 1, false);
		pass_on(builder, use, node->arg[1], 0, false);
	} else if (node->op == OP_NEGATE) {
		pass_on(builder, use, node->arg[0], -1, false);
	} else if (node->op == OP_MULTIPLY && is_factor(a)) {
		multiply(builder, use, node->arg[1], node->arg[0]);
	} else if (node->op == OP_MULTIPLY && is_factor(b)) {
		multiply(builder, use, node->arg[0], node->arg[1]);
	} else if (node->op == OP_DIVIDE && is_factor(b)) {
		pass_on(builder, use, node->arg[0], b->number, true);
	} else if (node->op == OP_IF && a->constant) {
		pass_on(builder, use, chosen(builder, node), 1, false);
	} else {
		for (int i = 0; i < op_arity(node->op); i++)
			builder->use[node->arg[i]] = (struct use){ true, 1, 1 };
		return false;
	}
	return true;
}

/* Finds the nodes that matter, and the multiplier of each. Returns whether all is linear. */
static bool find_uses(struct builder *builder)
{
	const struct expr *expr = &builder->metric->expr;
	bool linear = true;

	builder->use[expr->nr - 1] = (struct use){ true, 1, 1 };
	for (size_t i = expr->nr; i--;) {
		struct use *use = &builder->use[i];

		if (use->live && builder->resolved[i].constant) {
			linear &= !builder->resolved[i].number || !use->coefficient;
			use->live = false;
		} else if (use->live && op_arity(expr->node[i].op)) {
			linear &= spread(builder, &expr->node[i], use);
		}
	}
	return linear;
}

static void add_operand(struct builder *builder, size_t leaf, struct operand *operand)
{
	operand->coefficient = builder->use[leaf].coefficient;
	operand->fraction = builder->use[leaf].fraction;
	operand->factor = builder->use[leaf].factor;
	operand->leaf = leaf;
	operand->offset = builder->metric->expr.node[leaf].offset;
	builder->binding->beyond_kernel |= !!operand->obstacle;
	builder->whole &= operand->fraction == 1;
	if (!push(builder->operand, builder->nr_operands, *operand))
		free_formula(&operand->formula);
}

static void add_metric(struct builder *builder, size_t leaf, const struct metric *metric)
{
	const struct binding *used = builder->binder->binding[metric->index];
	struct operand operand = { .node = used->unscaled, .per_count = 1 };

	if (used->formula) {
		operand.formula = formula_copy(used->formula);
		operand.per_count = used->formula->scale / used->scale;
	} else {
		operand.obstacle = "the kernel cannot add up this metric";
	}
	operand.formula.scale = used->scale;
	/* Only a sum's unit is one that may be converted. */
	snprintf(operand.formula.unit, UNIT_SIZE, "%s", used->is_sum ? used->unit : "");
	builder->binding->is_sum &= used->is_sum;
	builder->binding->beyond_type |= used->beyond_type;
	builder->binding->stays_out = builder->binding->stays_out ?: used->stays_out;
	add_operand(builder, leaf, &operand);
}

static int read_kernel_metric(struct builder *builder, const struct event *named,
			      struct formula *formula)
{
	struct pmu *scope = builder->metric->scope;
	size_t kept = 0;

	if (!named->alias || !formula_read(named->pmu, named->alias, formula))
		return fail(builder->problem, "only the named events of %s can be part of a formula",
			    named->pmu->name);
	if (formula->unfaithful)
		return fail(builder->problem, "the lists of '%s' are not %s", named->alias,
			    "those of its events' sockets or cores, so it can only be counted alone");
	for (size_t i = 0; i < formula->nr; i++)
		if (!scope || encoding_pmu(named->pmu->machine, &formula->term[i].encoding) == scope)
			formula->term[kept++] = formula->term[i];
	formula->nr = kept;
	return kept ? 0 : fail(builder->problem, "'%s' has no event of %s", named->alias,
			       scope->name);
}

const char *bind_kernel_estimate(struct binder *binder, const char *name)
{
	const struct metric *metric;
	struct formula formula __free(formula) = {};
	char *reason;

	if (!registry_find(binder->machine, name, &formula))
		return NULL;
	if (formula.origin == ORIGIN_BUILTIN) {
		catalog_load(binder->catalog);
		metric = catalog_find(binder->catalog, name);
		metric = metric ? metric_replaces_shipped(metric) ?: metric : NULL;
		return metric && metric->file->shipped ? metric_text(metric, FIELD_ESTIMATE) : NULL;
	}
	reason = registry_estimate(binder->machine, &formula);
	if (!reason || push(binder->reasons.name, binder->reasons.nr, reason))
		return reason;
	free(reason);
	return NULL;
}

/* The kernel takes no metric as an operand, and its terms can be counted without any rights. */
static int add_kernel_metric(struct builder *builder, size_t leaf, const struct event *named,
			     const char *spelling)
{
	struct machine *machine = builder->binder->machine;
	struct operand operand = event_operand(machine, named);
	struct formula *formula = &operand.formula;
	int ret = read_kernel_metric(builder, named, formula);

	if (ret) {
		free_formula(formula);
		builder->problem->offset = builder->metric->expr.node[leaf].offset;
		return ret;
	}

	operand.node = graph_number(builder->graph, 0);
	for (const struct term *term = formula->term; term < formula->term + formula->nr; term++) {
		struct event event = { term->encoding, encoding_pmu(machine, &term->encoding),
				       .scale = 1, .modifiers = named->modifiers };
		size_t node;

		if (formula->per_socket && !event.pmu)
			event.pmu = named->pmu;
		node = graph_event(machine, builder->graph, &event, spelling);
		operand.node = graph_binary(builder->graph, OP_ADD, operand.node,
					    graph_scale(builder->graph, node, term->coefficient));
	}
	operand.node = graph_estimate(builder->graph, operand.node,
				      bind_kernel_estimate(builder->binder, named->alias));
	add_operand(builder, leaf, &operand);
	return 0;
}

static int add_events(struct builder *builder, size_t leaf, const struct events *events)
{
	struct machine *machine = builder->binder->machine;
	const struct expr_node *node = &builder->metric->expr.node[leaf];
	char *spelling __free(text) = expr_name(metric_text(builder->metric, FIELD_EXPR), node);

	for (size_t i = 0; spelling && i < events->nr; i++) {
		struct event event = events->event[i], leader;
		struct operand operand;

		event_unwrap(&event);
		if (pmu_is_derived(event.pmu)) {
			if (add_kernel_metric(builder, leaf, &event, spelling))
				return -1;
			continue;
		}
		builder->binding->beyond_type |= builder->metric->scope && !pmu_is_core_type(event.pmu);
		operand = event_operand(machine, &event);
		operand.node = graph_event(machine, builder->graph, &event, spelling);
		if (event_needs_leader(machine, &event, &leader))
			operand.node = graph_estimate(builder->graph, operand.node, COARSE_SHARES);
		if (node->op == OP_AGGR_NR) {
			operand.node = graph_op(builder->graph, OP_INSTANCES, &operand.node);
			operand.formula.scale = 1;
		}
		add_operand(builder, leaf, &operand);
		if (node->op == OP_AGGR_NR)
			break;
	}
	return 0;
}

size_t bind_constant(struct binder *binder, enum constant constant)
{
	struct graph *graph = &binder->graph;
	double whole = constant_get(&binder->catalog->constants, constant), last = whole;
	size_t node = graph_number(graph, whole);
	struct ids sockets __free(ids) = {};

	if (!binder->for_kernel && constant_varies_by_socket(constant))
		sockets = pmu_sockets(binder->machine, NULL);
	/* Each value holds from its socket on. */
	for (size_t i = 0; i < sockets.nr; i++) {
		double own = constant_in_socket(binder->machine, constant, sockets.id[i]);
		size_t before = graph_binary(graph, OP_LESS, graph_socket(graph),
					     graph_number(graph, sockets.id[i]));

		if (own != last)
			node = graph_op(graph, OP_IF, (size_t[]){ before, node, graph_number(graph, own) });
		last = own;
	}
	return node;
}

static int find_operands(struct builder *builder)
{
	const struct expr *expr = &builder->metric->expr;

	for (size_t i = 0; i < expr->nr; i++) {
		const struct resolved *resolved = &builder->resolved[i];

		if (!builder->use[i].live || op_arity(expr->node[i].op))
			continue;
		if (resolved->metric) {
			add_metric(builder, i, resolved->metric);
			continue;
		}
		builder->binding->is_sum &= resolved->events.nr && expr->node[i].op == OP_NAME;
		if (expr->node[i].op == OP_CONSTANT)
			builder->use[i].node = bind_constant(builder->binder, expr->node[i].constant);
		else if (!resolved->events.nr)
			builder->use[i].node = graph_time(builder->graph);
		if (add_events(builder, i, &resolved->events))
			return -1;
	}
	return 0;
}

/* A metric that divides, by a constant or otherwise, converts its units itself. */
static int settle_scales(struct builder *builder)
{
	struct binding *binding = builder->binding;
	struct operand *operand = builder->operand;
	size_t nr = builder->nr_operands;

	snprintf(binding->unit, UNIT_SIZE, "%s", metric_text(builder->metric, FIELD_UNIT) ?: "");
	if (builder->metric->scale) {
		if (binding->is_sum && any_scaled(operand, nr))
			binding->remark = "its scale applies to raw counts, in place of the events' scales";
		for (size_t i = 0; i < nr; i++)
			operand[i].formula.scale = 1;
	} else {
		if (drop_restated_scales(operand, nr))
			binding->remark = "its multiplier already gives bytes, so the event's scale is left out";
		if (binding->is_sum && builder->whole && nr &&
		    unify_units(operand, nr, binding->unit, builder->problem))
			return -1;
	}
	if (binding->is_sum && nr && !*binding->unit)
		snprintf(binding->unit, UNIT_SIZE, "events");
	return 0;
}

static void compile_for_kernel(struct builder *builder)
{
	const struct metric *metric = builder->metric;
	struct binding *binding = builder->binding;
	struct formula formula = {};
	struct problem problem;

	if (sum_compile(builder->binder->machine, builder->operand, builder->nr_operands, &formula,
			&problem)) {
		metric_locate(metric, FIELD_EXPR, &problem);
		if (new_array(binding->not_for_kernel, 1))
			*binding->not_for_kernel = problem;
		free_formula(&formula);
		return;
	}
	if (!metric->scale && builder->whole)
		binding->scale = formula.scale;
	formula.scale *= metric->scale ?: 1;
	memcpy(formula.unit, binding->unit, UNIT_SIZE);
	binding->clash = formula_clash(builder->binder->machine, &formula);
	if (new_array(binding->formula, 1))
		*binding->formula = formula;
	else
		free_formula(&formula);
}

static size_t node_of(struct builder *builder, size_t index)
{
	if (builder->resolved[index].constant)
		return graph_number(builder->graph, builder->resolved[index].number);
	return builder->use[index].node;
}

/* Returns the root, with each operand in its scale. */
static size_t build_nodes(struct builder *builder)
{
	const struct expr *expr = &builder->metric->expr;
	struct graph *graph = builder->graph;

	for (size_t i = 0; i < builder->nr_operands; i++) {
		const struct operand *operand = &builder->operand[i];
		size_t *sum = &builder->use[operand->leaf].node;
		size_t node = graph_scale(graph, operand->node, operand->formula.scale);

		*sum = i && operand[-1].leaf == operand->leaf ?
		       graph_binary(graph, OP_ADD, *sum, node) : node;
	}
	for (size_t i = 0; i < expr->nr; i++) {
		const struct expr_node *node = &expr->node[i];
		size_t arg[MAX_ARGS] = {};

		if (!builder->use[i].live || !op_arity(node->op))
			continue;
		if (node->op == OP_IF && builder->resolved[node->arg[0]].constant) {
			builder->use[i].node = node_of(builder, chosen(builder, node));
			continue;
		}
		for (int j = 0; j < op_arity(node->op); j++)
			arg[j] = node_of(builder, node->arg[j]);
		builder->use[i].node = graph_op(graph, node->op, arg);
	}
	return graph_estimate(graph, node_of(builder, expr->nr - 1),
			      metric_text(builder->metric, FIELD_ESTIMATE));
}

static const char *why_it_stays_out(const struct metric *metric)
{
	for (size_t i = 0; i < metric->expr.nr && metric->file->shipped; i++)
		if (metric->expr.node[i].op == OP_CONSTANT &&
		    metric->expr.node[i].constant == CONSTANT_SMT_ON)
			return "Its formula changes when SMT is switched.";
	return metric_text(metric, FIELD_NOT_IN_KERNEL);
}

static int build(struct builder *builder)
{
	const struct metric *metric = builder->metric;
	struct binding *binding = builder->binding;
	size_t root;

	binding->stays_out = why_it_stays_out(metric);
	binding->is_sum = find_uses(builder);
	binding->scale = metric->scale ?: 1;
	if (find_operands(builder) || settle_scales(builder))
		return metric_locate(metric, FIELD_EXPR, builder->problem);
	if (binding->is_sum)
		compile_for_kernel(builder);

	root = build_nodes(builder);
	binding->adds_up = builder->graph->node[root].degree == 1 &&
			   !builder->graph->node[root].timed && !binding->beyond_type;
	if (metric->adds_types && !binding->adds_up) {
		fail(builder->problem, "'%s' is no count, so the types of core do not add up: %s/%s/ %s",
		     metric->name, next_core_type(builder->binder->machine, NULL)->name,
		     metric->name, "is one of them");
		return -ENOENT;
	}
	binding->value = graph_scale(builder->graph, root, metric->scale ?: 1);
	binding->unscaled = root;
	if (!metric->scale)
		binding->unscaled = graph_scale(builder->graph, root, 1.0L / binding->scale);
	return 0;
}

int build_metric(struct binder *binder, const struct metric *metric, struct binding *binding,
		 struct problem *problem)
{
	struct builder builder = {
		.binder = binder,
		.graph = &binder->graph,
		.metric = metric,
		.binding = binding,
		.resolved = binding->resolved,
		.whole = true,
		.problem = problem,
	};
	int ret;

	/* Node 0 stands in for an operand that memory does not suffice for. */
	if (!builder.graph->nr_nodes)
		graph_number(builder.graph, 0);
	ret = new_array(builder.use, metric->expr.nr) ? build(&builder) : no_memory(problem);
	free(builder.use);
	free_operands(builder.operand, builder.nr_operands);
	return ret;
}

int bind_part(const struct binder *binder, size_t node, struct formula *formula,
	      struct problem *problem)
{
	const struct graph *graph = &binder->graph;
	double *weight = graph_weights(graph, node);
	struct operand *operand = NULL;
	size_t nr = 0;
	int ret;

	for (size_t i = 0; i < graph->nr_events; i++) {
		struct operand part = event_operand(binder->machine, &graph->event[i].event);

		part.formula.scale = 1;
		if (weight[i] == round(weight[i])) {
			part.coefficient = weight[i];
		} else {
			part.coefficient = weight[i] < 0 ? -1 : 1;
			part.fraction = fabs(weight[i]);
		}
		if (weight[i])
			*append(operand, nr) = part;
		else
			free_formula(&part.formula);
	}
	snprintf(formula->unit, UNIT_SIZE, "events");
	ret = sum_compile(binder->machine, operand, nr, formula, problem);
	free_operands(operand, nr);
	free(weight);
	return ret;
}
