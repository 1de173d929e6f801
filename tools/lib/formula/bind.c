// SPDX-License-Identifier: GPL-2.0
/*
 * Finds what each name in a metric stands for, and works out its constant parts. The branch that
 * a constant condition rules out is never looked at, as it may name events that are absent.
 *
 * Metrics can use each other to any depth, so the walk keeps a stack of its own.
 */
#include "lib/formula/bind.h"
#include "lib/formula/scope.h"

struct frame {
	const struct metric *metric;
	size_t node;
};

struct walk {
	struct binder *binder;
	struct frame *stack;
	size_t depth;
	struct problem *problem;
};

static struct binding *binding_of(struct binder *binder, const struct metric *metric)
{
	if (metric->is_condition)
		return &binder->condition;
	while (binder->nr_bindings <= metric->index)
		if (!append(binder->binding, binder->nr_bindings))
			return NULL;
	return binder->binding[metric->index] ?: new_array(binder->binding[metric->index], 1);
}

static void push_metric(struct walk *walk, const struct metric *metric, size_t node)
{
	walk->binder->failed |= !push(walk->stack, walk->depth, { metric, node });
}

static unsigned int constants_in(const struct expr *expr)
{
	unsigned int constants = 0;

	for (size_t i = 0; i < expr->nr; i++)
		if (expr->node[i].op == OP_CONSTANT)
			constants |= 1U << expr->node[i].constant;
	return constants;
}

/* With other values, a section of that name which does not apply now might take its place. */
static unsigned int constants_of(const struct catalog *catalog, const struct metric *metric)
{
	size_t *other = map_find_name(&catalog->unused_by_name, metric->name);

	return constants_in(&metric->expr) | constants_in(&metric->when) |
	       (other && *other < catalog->nr_unused && !metric->file->shipped ?
		constants_in(&catalog->unused[*other]->when) : 0);
}

static void begin(struct walk *walk, const struct metric *metric)
{
	struct binding *binding = binding_of(walk->binder, metric);

	binding->constants = constants_of(walk->binder->catalog, metric);
	walk->binder->failed |= !new_array(binding->resolved, metric->expr.nr);
	if (metric->valid.nr)
		ids_add(&binding->checks, metric->index);
	push_metric(walk, metric, metric->expr.nr - 1);
}

static void end(struct binding *binding, const struct metric *metric)
{
	for (size_t i = 0; binding->resolved && i < metric->expr.nr; i++)
		free_events(&binding->resolved[i].events);
	free(binding->resolved);
	binding->resolved = NULL;
	binding->done = true;
}

/*
 * The sum over types of core stands where its first section does, which is not kept. Conditions
 * come after all of a file's metrics.
 */
static bool comes_before(const struct metric *metric, const struct metric *user)
{
	return metric->file == user->file &&
	       (metric->adds_types || user->is_condition ||
		(metric->section ?: metric) < (user->section ?: user));
}

/*
 * An earlier metric of the same file hides an event, and an event hides any other metric. A
 * metric's own name can only be an event, or the kernel's metric that it is about to replace.
 */
static int look_up(struct walk *walk, const struct metric *user, const char *name,
		   struct resolved *resolved)
{
	struct catalog *catalog = walk->binder->catalog;
	const struct metric *plain = catalog_find(catalog, name);
	const struct metric *metric = user->scope && !strchr(name, '/') ?
				      scope_find(catalog, user->scope, name) :
				      scope_find_spelt(catalog, name);
	enum search search = user->file->shipped ? SEARCH_SYSFS : SEARCH_ALL;
	struct problem why;
	int ret;

	if (metric && (user->adds_types || comes_before(metric, user))) {
		resolved->metric = metric;
		return 0;
	}
	if (metric || plain)
		search = metric == user ? search : SEARCH_NATIVE;
	ret = user->adds_types ? -ENOENT :
	      event_resolve(walk->binder->machine, name, search, &resolved->events, walk->problem);
	if (!ret && user->scope) {
		scope_narrow(user, &resolved->events);
		ret = resolved->events.nr ? 0 : -ENOENT;
	}
	if (ret && metric) {
		resolved->metric = metric;
		return 0;
	}
	if (ret == -ENOENT && user->adds_types)
		fail(walk->problem, "there is no formula for %.150s", name);
	else if (ret == -ENOENT && user->scope)
		fail(walk->problem, "%s has no '%.80s'", user->scope->name, name);
	if (ret == -ENOENT && !plain && map_find_name(&catalog->unused_by_name, name) &&
	    catalog_explain_unused(catalog, name, &why))
		fail(walk->problem, "the metric '%.80s' is not available: %.300s", name, why.text);
	return ret;
}

static int take_checks(struct walk *walk, const struct metric *user, const struct binding *used,
		       const struct expr_node *node)
{
	struct ids *checks = &binding_of(walk->binder, user)->checks;

	for (size_t i = 0; i < used->checks.nr; i++)
		ids_add(checks, used->checks.id[i]);
	if (checks->nr <= MAX_CHECKS)
		return 0;
	fail_at(walk->problem, node->offset, "a value rests on at most %d metrics that have a 'valid'",
		MAX_CHECKS);
	return metric_locate(user, FIELD_EXPR, walk->problem);
}

/* Returns 0, 1 if it has begun a metric that must be bound first, or an error. */
static int resolve_name(struct walk *walk, const struct metric *metric,
			const struct expr_node *node, struct resolved *resolved)
{
	char *name __free(text) = expr_name(metric_text(metric, FIELD_EXPR), node);
	struct binding *used;
	int ret = 0;

	if (!name)
		return no_memory(walk->problem);
	if (same_name(name, "duration_time") && node->op == OP_NAME)
		return 0;
	if (node->op == OP_AGGR_NR)
		ret = event_resolve(walk->binder->machine, name, SEARCH_ALL, &resolved->events,
				    walk->problem);
	else if (!resolved->metric)
		ret = look_up(walk, metric, name, resolved);
	if (ret) {
		walk->problem->offset += node->offset;
		metric_locate(metric, FIELD_EXPR, walk->problem);
		return ret;
	}
	if (!resolved->metric)
		return 0;

	used = binding_of(walk->binder, resolved->metric);
	if (!used)
		return no_memory(walk->problem);
	if (used->resolved) {
		fail_at(walk->problem, node->offset, "a cycle: '%s' is defined in terms of itself",
			resolved->metric->name);
		return metric_locate(metric, FIELD_EXPR, walk->problem);
	}
	if (!used->done) {
		begin(walk, resolved->metric);
		return 1;
	}
	if (used->error) {
		*walk->problem = *used->failure;
		return used->error;
	}
	binding_of(walk->binder, metric)->constants |= used->constants;
	resolved->constant = walk->binder->graph.node[used->value].op == OP_NUMBER;
	resolved->number = walk->binder->graph.node[metric->scale ? used->unscaled :
								  used->value].number;
	return take_checks(walk, metric, used, node);
}

/* Returns 1 if it has pushed an argument that must be resolved first. */
static int resolve_op(struct walk *walk, const struct metric *metric,
		      const struct expr_node *node, struct resolved *all, struct resolved *resolved)
{
	const struct resolved *condition = &all[node->arg[0]];
	long double number[MAX_ARGS] = {};
	bool constant = true, zero = false;

	for (int i = 0; i < op_arity(node->op); i++) {
		const struct resolved *arg = &all[node->arg[i]];

		if (node->op == OP_IF && i && condition->constant &&
		    i != (condition->number ? 1 : 2))
			continue;
		if (!arg->done) {
			push_metric(walk, metric, node->arg[i]);
			return 1;
		}
		number[i] = arg->number;
		constant &= arg->constant;
		zero |= arg->constant && !arg->number;
	}
	/* perf adds "0 * slots" to some formulas, which is no reason to count slots. */
	resolved->constant = constant || (zero && node->op == OP_MULTIPLY);
	resolved->number = constant ? op_apply(node->op, number) : 0;
	return 0;
}

/* The condition of an "if" is about the machine, so that it can rule out a branch. */
static bool varies_by_socket(struct binder *binder, const struct expr_node *node)
{
	size_t index;

	if (node->op != OP_CONSTANT || node->in_condition)
		return false;
	index = bind_constant(binder, node->constant);
	return binder->graph.node[index].op != OP_NUMBER;
}

/* Works on the top frame. Returns 0 or an error. */
static int step(struct walk *walk)
{
	struct frame frame = walk->stack[walk->depth - 1];
	const struct metric *metric = frame.metric;
	const struct expr_node *node = &metric->expr.node[frame.node];
	struct binding *binding = binding_of(walk->binder, metric);
	struct resolved *resolved = &binding->resolved[frame.node];
	int ret = 0;

	if (constant_leaf(&walk->binder->catalog->constants, metric, FIELD_EXPR, node,
			  &resolved->number))
		resolved->constant = !varies_by_socket(walk->binder, node);
	else if (op_arity(node->op))
		ret = resolve_op(walk, metric, node, binding->resolved, resolved);
	else
		ret = resolve_name(walk, metric, node, resolved);
	if (ret)
		return MIN(ret, 0);

	resolved->done = true;
	if (frame.node == metric->expr.nr - 1) {
		ret = build_metric(walk->binder, metric, binding, walk->problem);
		if (ret)
			return ret;
		end(binding, metric);
	}
	walk->depth--;
	return 0;
}

static int bind_value(struct binder *binder, const struct metric *metric, struct problem *problem)
{
	struct walk walk = { .binder = binder, .problem = problem };
	struct binding *binding = binding_of(binder, metric);
	int ret = 0;

	if (!binding || binder->failed)
		return no_memory(problem);
	if (!binding->done)
		begin(&walk, metric);
	while (walk.depth && !ret && !binder->failed)
		ret = step(&walk);
	if (binder->failed)
		ret = no_memory(problem);

	/* Whatever was waiting for the metric that failed fails with it. */
	while (walk.depth) {
		const struct metric *waiting = walk.stack[--walk.depth].metric;
		struct binding *failed = binding_of(binder, waiting);

		if (failed->done)
			continue;
		end(failed, waiting);
		failed->error = ret;
		if (new_array(failed->failure, 1))
			*failed->failure = *problem;
		binder->failed |= !failed->failure;
	}
	free(walk.stack);

	if (binder->failed)
		return no_memory(problem);
	if (binding->error)
		*problem = *binding->failure;
	return binding->error;
}

static void free_binding(struct binding *binding)
{
	if (binding->formula)
		free_formula(binding->formula);
	free(binding->formula);
	free(binding->not_for_kernel);
	free(binding->resolved);
	free(binding->clash);
	free(binding->failure);
	free(binding->invalid);
	free_ids(&binding->checks);
}

/* A condition sees names as the metric's own formula does, and its metrics unchecked. */
int bind_expr(struct binder *binder, const struct metric *metric, enum field_id id,
	      const struct expr *expr, size_t *node, struct problem *problem)
{
	struct metric condition = {
		.field[FIELD_EXPR] = metric->field[id],
		.expr = *expr,
		.file = metric->file,
		.name = metric->name,
		.scale = !!metric->scale,
		.scope = metric->scope,
		.section = metric->section,
		.implied = metric->implied,
		.is_condition = true,
	};
	int ret = bind_value(binder, &condition, problem);

	*node = binder->condition.value;
	free_binding(&binder->condition);
	binder->condition = (struct binding){};
	return ret;
}

int bind_condition(struct binder *binder, const struct metric *metric, enum field_id id,
		   size_t *node, struct problem *problem)
{
	const struct expr *expr = id == FIELD_VALID ? &metric->valid :
				  id == FIELD_SAMPLE ? &metric->sample : &metric->threshold;

	return bind_expr(binder, metric, id, expr, node, problem);
}

static int bind_valid(struct binder *binder, const struct metric *metric, struct problem *problem)
{
	struct binding *binding = binding_of(binder, metric);
	int ret = bind_condition(binder, metric, FIELD_VALID, &binding->valid, problem);

	if (ret)
		return ret;
	if (binder->graph.node[binding->valid].per_socket &&
	    !binder->graph.node[binding->value].per_socket) {
		fail(problem, "a socket's events cannot check those of a task or CPU");
		return metric_locate(metric, FIELD_VALID, problem);
	}
	binding->invalid = format("impossible counts for %s, as when %s", metric->name,
				  metric_text(metric, FIELD_IF_INVALID) ?:
				  "a hypervisor filters an event");
	return 0;
}

int bind_metric(struct binder *binder, const struct metric *metric,
		const struct binding **result, struct problem *problem)
{
	struct binding *binding = binding_of(binder, metric);
	int ret = bind_value(binder, metric, problem);

	*result = binding;
	if (!binding)
		return no_memory(problem);
	binding->checked = binding->value;
	for (size_t i = 0; i < binding->checks.nr && !ret; i++) {
		const struct metric *used = binder->catalog->metric[binding->checks.id[i]];
		const struct binding *check = binding_of(binder, used);

		ret = check->invalid ? 0 : bind_valid(binder, used, problem);
		if (!ret)
			binding->checked = graph_valid(&binder->graph, binding->checked, check->valid,
						       check->invalid);
	}
	return ret;
}

void free_binder(struct binder *binder)
{
	for (size_t i = 0; i < binder->nr_bindings; i++) {
		if (binder->binding[i])
			free_binding(binder->binding[i]);
		free(binder->binding[i]);
	}
	free(binder->binding);
	free_names(&binder->reasons);
	free_graph(&binder->graph);
}
