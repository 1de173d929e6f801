// SPDX-License-Identifier: GPL-2.0
/* Formulas with their names resolved, and what kind of formula each is. */
#include "lib/formula/graph.h"
#include "lib/events/cores.h"

/* Keeps the degree of a product of products from overflowing. */
#define MAX_DEGREE	1000

/* Returns whether the graph has @node already; either way, its index is in @index. */
static bool find_or_add(struct graph *graph, const struct node *node, size_t *index)
{
	/* A long double has padding, so it goes in as two doubles. */
	double high = node->number, low = node->number - high;
	uint64_t key[] = { 0, 0, node->op, node->arg[0], node->arg[1], node->arg[2], node->event,
			   (uintptr_t)node->estimate };
	size_t *known;

	memcpy(&key[0], &high, sizeof(high));
	memcpy(&key[1], &low, sizeof(low));
	known = map_find(&graph->nodes, key, sizeof(key));
	*index = known ? *known : graph->nr_nodes;
	if (known)
		return true;
	if (!graph->failed && push(graph->node, graph->nr_nodes, *node)) {
		map_set(&graph->nodes, key, sizeof(key), *index);
		return false;
	}
	graph->failed = true;
	graph->node = graph->node ?: &graph->spare;
	*index = 0;
	return true;
}

static size_t leaf(struct graph *graph, struct node node)
{
	size_t index;

	find_or_add(graph, &node, &index);
	return index;
}

size_t graph_number(struct graph *graph, long double number)
{
	return leaf(graph, (struct node){ .op = OP_NUMBER, .number = number });
}

size_t graph_event(struct machine *machine, struct graph *graph, const struct event *event,
		   const char *spelling)
{
	const struct encoding *encoding = &event->encoding;
	unsigned int modifiers = event->modifiers & ~(EVENT_PINNED | EVENT_WEAK);
	uint64_t key[] = { encoding->type, encoding->config[0], encoding->config[1],
			   encoding->config[2], modifiers };
	size_t *known = map_find(&graph->events, key, sizeof(key));
	size_t index = known ? *known : graph->nr_events;
	struct event leader;

	graph->failed |= !known && !push(graph->event, graph->nr_events, { *event, NULL, index });
	if (!known && !graph->failed) {
		map_set(&graph->events, key, sizeof(key), index);
		graph->event[index].spelling = must(strdup(spelling));
		graph->failed = !graph->event[index].spelling;
		graph->event[index].event.modifiers = modifiers;
		if (event_needs_leader(machine, event, &leader)) {
			size_t node = graph_event(machine, graph, &leader, leader.alias);

			graph->event[index].leader = graph->node[node].event;
		}
	}
	return leaf(graph, (struct node){ .op = OP_EVENT, .event = index, .shape = SHAPE_SUM,
					  .degree = 1, .per_socket = event_per_socket(event) });
}

size_t graph_time(struct graph *graph)
{
	return leaf(graph, (struct node){ .op = OP_TIME, .shape = SHAPE_SUM, .degree = 1,
					  .timed = true });
}

size_t graph_cpu_time(struct graph *graph, enum op which)
{
	return leaf(graph, (struct node){
		.op = which, .shape = SHAPE_SUM, .degree = 1, .timed = true,
		.estimate = "The kernel divides CPU time into user and system time by its ticks.",
	});
}

size_t graph_socket(struct graph *graph)
{
	return leaf(graph, (struct node){ .op = OP_SOCKET, .shape = SHAPE_OTHER });
}

/* The two sums of a ratio are values too, which Prometheus is given in its place. */
size_t graph_valid(struct graph *graph, size_t index, size_t condition, const char *reason)
{
	struct node node = graph->node[index];

	if (node.shape == SHAPE_RATIO) {
		node.num = graph_valid(graph, node.num, condition, reason);
		node.den = graph_valid(graph, node.den, condition, reason);
	}
	node.op = OP_VALID;
	node.arg[0] = index;
	node.arg[1] = condition;
	node.invalid = reason;
	node.shape = node.shape == SHAPE_CONSTANT ? SHAPE_OTHER : node.shape;
	return leaf(graph, node);
}

size_t graph_estimate(struct graph *graph, size_t index, const char *reason)
{
	struct node node = graph->node[index];

	if (!reason)
		return index;
	node.op = OP_ESTIMATE;
	node.arg[0] = index;
	node.estimate = reason;
	node.shape = node.shape == SHAPE_CONSTANT ? SHAPE_OTHER : node.shape;
	return leaf(graph, node);
}

static int degree_of(enum op op, const struct node *a, const struct node *b)
{
	switch (op) {
	case OP_MULTIPLY:
		return a->degree + b->degree;
	case OP_DIVIDE:
	case OP_D_RATIO:
		return a->degree - b->degree;
	case OP_NEGATE:
	case OP_ADD:
	case OP_SUBTRACT:
	case OP_MIN:
	case OP_MAX:
	case OP_AT_LEAST:
	case OP_AT_MOST:
		return a->degree ?: b->degree;
	case OP_IF:
		return b->degree;
	default:
		return 0;
	}
}

static bool is_sum(enum op op, enum shape a, enum shape b)
{
	switch (op) {
	case OP_NEGATE:
	case OP_ADD:
	case OP_SUBTRACT:
		return a == SHAPE_SUM && b == SHAPE_SUM;
	case OP_MULTIPLY:
		return (a == SHAPE_SUM && b == SHAPE_CONSTANT) ||
		       (a == SHAPE_CONSTANT && b == SHAPE_SUM);
	case OP_DIVIDE:
	case OP_D_RATIO:
		return a == SHAPE_SUM && b == SHAPE_CONSTANT;
	case OP_AT_LEAST:
	case OP_AT_MOST:
		return a == SHAPE_SUM && b <= SHAPE_SUM;
	default:
		return false;
	}
}

/* The numerator of @node, a constant or a ratio, over @den; false if it has another. */
static bool numerator_over(struct graph *graph, const struct node *node, size_t den, size_t *num)
{
	if (node->shape == SHAPE_CONSTANT)
		*num = graph_scale(graph, den, node->number);
	else
		*num = node->num;
	return node->shape == SHAPE_CONSTANT || (node->shape == SHAPE_RATIO && node->den == den);
}

/* Whether @node, whose arguments are @a and @b, is one sum over another. If so, finds them. */
static bool find_ratio(struct graph *graph, struct node *node, struct node a, struct node b)
{
	bool divides = node->op == OP_DIVIDE || node->op == OP_D_RATIO;
	size_t arg[MAX_ARGS] = { node->arg[0], node->arg[1] };

	if (divides && a.shape == SHAPE_SUM && b.shape == SHAPE_SUM) {
		node->num = arg[0];
		node->den = arg[1];
		return true;
	}
	if (a.shape != SHAPE_RATIO && b.shape != SHAPE_RATIO)
		return false;
	node->den = a.shape == SHAPE_RATIO ? a.den : b.den;

	if (node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_NEGATE) {
		if (!numerator_over(graph, &a, node->den, &arg[0]) ||
		    !numerator_over(graph, &b, node->den, &arg[1]))
			return false;
	} else if ((divides || node->op == OP_MULTIPLY) && b.shape == SHAPE_CONSTANT) {
		arg[0] = a.num;
	} else if (node->op == OP_MULTIPLY && a.shape == SHAPE_CONSTANT) {
		arg[1] = b.num;
	} else {
		return false;
	}
	node->num = graph_op(graph, node->op, arg);
	return graph->node[node->num].shape == SHAPE_SUM;
}

static bool is_number(const struct graph *graph, size_t node, long double number)
{
	return graph->node[node].op == OP_NUMBER && graph->node[node].number == number;
}

size_t graph_op(struct graph *graph, enum op op, const size_t *arg)
{
	struct node node = { .op = op }, a, b;
	long double number[MAX_ARGS];
	bool constant = true;
	size_t index;

	for (int i = 0; i < op_arity(op); i++) {
		node.arg[i] = arg[i];
		number[i] = graph->node[arg[i]].number;
		constant &= graph->node[arg[i]].op == OP_NUMBER;
	}
	if (constant)
		return graph_number(graph, op_apply(op, number));
	if ((op == OP_ADD || op == OP_SUBTRACT) && is_number(graph, arg[1], 0))
		return arg[0];
	if (op == OP_ADD && is_number(graph, arg[0], 0))
		return arg[1];
	if (find_or_add(graph, &node, &index))
		return index;

	for (int i = 0; i < op_arity(op); i++) {
		node.per_socket |= graph->node[arg[i]].per_socket;
		node.timed |= graph->node[arg[i]].timed;
		node.estimate = node.estimate ?: graph->node[arg[i]].estimate;
	}
	a = graph->node[arg[0]];
	b = graph->node[arg[op_arity(op) > 1]];
	if (op == OP_DIVIDE || op == OP_D_RATIO)
		node.per_time = !b.per_time && (a.per_time || (b.timed && !a.timed));
	else
		node.per_time = a.per_time || b.per_time;
	node.degree = MAX(-MAX_DEGREE, MIN(degree_of(op, &a, &b), MAX_DEGREE));
	if (is_sum(op, a.shape, b.shape))
		node.shape = SHAPE_SUM;
	else
		node.shape = find_ratio(graph, &node, a, b) ? SHAPE_RATIO : SHAPE_OTHER;
	graph->node[index] = node;
	return index;
}

size_t graph_binary(struct graph *graph, enum op op, size_t left, size_t right)
{
	size_t arg[MAX_ARGS] = { left, right };

	return graph_op(graph, op, arg);
}

size_t graph_scale(struct graph *graph, size_t node, long double factor)
{
	if (factor == 1)
		return node;
	return graph_binary(graph, OP_MULTIPLY, node, graph_number(graph, factor));
}

bool graph_adds_ratios(const struct graph *graph, size_t index)
{
	const struct node *node = &graph->node[index];

	return (node->op == OP_ADD || node->op == OP_SUBTRACT) &&
	       graph->node[node->arg[0]].shape >= SHAPE_RATIO &&
	       graph->node[node->arg[1]].shape >= SHAPE_RATIO;
}

double *graph_weights(const struct graph *graph, size_t root)
{
	double *of_event, *of_node;

	new_array(of_event, graph->nr_events);
	new_array(of_node, root + 1);
	of_node[root] = 1;
	for (size_t i = root + 1; i--;) {
		const struct node *node = &graph->node[i];
		const struct node *a = &graph->node[node->arg[0]], *b = &graph->node[node->arg[1]];
		double weight = of_node[i];

		if (!weight || node->op == OP_NUMBER || node->op == OP_TIME)
			continue;
		if (node->op == OP_EVENT) {
			of_event[node->event] += weight;
		} else if (node->op == OP_MULTIPLY) {
			of_node[node->arg[a->op == OP_NUMBER]] +=
				weight * (a->op == OP_NUMBER ? a : b)->number;
		} else if (node->op == OP_DIVIDE || node->op == OP_D_RATIO) {
			of_node[node->arg[0]] += weight / b->number;
		} else {
			of_node[node->arg[0]] += node->op == OP_NEGATE ? -weight : weight;
			if (node->op == OP_ADD || node->op == OP_SUBTRACT)
				of_node[node->arg[1]] += node->op == OP_ADD ? weight : -weight;
		}
	}
	free(of_node);
	return of_event;
}

void free_graph(struct graph *graph)
{
	for (size_t i = 0; i < graph->nr_events; i++)
		free(graph->event[i].spelling);
	free(graph->event);
	if (graph->nr_nodes)
		free(graph->node);
	free_map(&graph->nodes);
	free_map(&graph->events);
}
