/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formulas with their names resolved. Equal events and equal subexpressions are one node, so
 * the graph grows with the text, however often metrics use each other.
 */
#ifndef NHM_GRAPH_H
#define NHM_GRAPH_H

#include "lib/events/event.h"
#include "lib/formula/expr.h"
#include "lib/util/map.h"

enum shape {
	SHAPE_CONSTANT,
	SHAPE_SUM,		/* of multiples of events, among which time counts as one */
	SHAPE_RATIO,		/* one sum over another */
	SHAPE_OTHER,
};

/* A node is known by its index, which is higher than those of its arguments. */
struct node {
	enum op op;
	size_t arg[MAX_ARGS];
	long double number;
	size_t event;		/* of OP_EVENT */

	enum shape shape;
	size_t num, den;	/* the sums of a ratio */
	int degree;		/* 1 for what grows with time, as a count does; 0 for a share */
	bool per_socket;	/* one of its events is a socket's */
	bool timed;		/* it depends on duration_time */
	bool per_time;		/* it is divided by that, where a latency is multiplied */
	const char *estimate;	/* the reason of an OP_ESTIMATE at or below it, or NULL */
	const char *invalid;	/* of an OP_VALID: the reason to give if its condition fails */
};

struct graph_event {
	struct event event;
	char *spelling;
	size_t leader;		/* the event that has to lead its group, or itself */
};

struct graph {
	struct node *node;
	size_t nr_nodes;
	struct graph_event *event;
	size_t nr_events;
	struct map nodes, events;
	bool failed;		/* memory has run out, and so each new node is node 0 */
	struct node spare;	/* which is this if there was none */
};

/* Each returns a node. An event's is its raw count; @reason must last as long as the graph. */
size_t graph_number(struct graph *graph, long double number);
size_t graph_event(struct machine *machine, struct graph *graph, const struct event *event,
		   const char *spelling);
size_t graph_time(struct graph *graph);
size_t graph_cpu_time(struct graph *graph, enum op which);
size_t graph_socket(struct graph *graph);
size_t graph_valid(struct graph *graph, size_t node, size_t condition, const char *reason);
size_t graph_estimate(struct graph *graph, size_t node, const char *reason);
size_t graph_op(struct graph *graph, enum op op, const size_t *arg);
size_t graph_binary(struct graph *graph, enum op op, size_t left, size_t right);
size_t graph_scale(struct graph *graph, size_t node, long double factor);

/* Whether @node is the sum or difference of two that are neither constants nor sums of events. */
bool graph_adds_ratios(const struct graph *graph, size_t node);

/* What each of the graph's events is multiplied by in the sum @node. The caller frees it. */
double *graph_weights(const struct graph *graph, size_t node);

void free_graph(struct graph *graph);

#endif /* NHM_GRAPH_H */
