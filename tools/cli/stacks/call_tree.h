/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks merged from their outermost frames on, by function. */
#ifndef NHM_CALL_TREE_H
#define NHM_CALL_TREE_H

#include "cli/stacks/stacks.h"
#include "lib/util/map.h"

struct call_function {
	char *name;
	const char *path;	/* of its object; NULL for a task, and for the root */
};

struct call_node {
	uint32_t function, depth;
	uint32_t parent, child, sibling;	/* 0 for none. Siblings are in the order of their names */
	bool called;		/* in some stack, and not only inlined */
	double self, total;	/* of the first value */
};

/* Node 0 is the root, and stands for all stacks. */
struct call_tree {
	struct call_function *functions;
	size_t nr_functions;
	struct call_node *nodes;
	size_t nr;
	uint32_t *leaves;	/* the node of each stack */
};

struct call_tree make_call_tree(const struct stacks *stacks);
void free_call_tree(struct call_tree *tree);

/* The node after @node, with parents before their children; or 0 after the last. */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t node);

#endif /* NHM_CALL_TREE_H */
