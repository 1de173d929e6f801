// SPDX-License-Identifier: GPL-2.0
/* Stacks merged from their outermost frames on, by function. */
#include "cli/stacks/call_tree.h"

struct builder {
	struct call_tree tree;
	struct map functions, tasks, children;
};

/* The texts of frames are equal only if their pointers are. */
static uint32_t function_of(struct builder *builder, const char *name, const char *path)
{
	struct call_tree *tree = &builder->tree;
	const void *key[] = { name, path };
	size_t *known = map_find(&builder->functions, key, sizeof(key));

	if (known)
		return *known;
	map_set(&builder->functions, key, sizeof(key), tree->nr_functions);
	push(tree->functions, tree->nr_functions, { must(strdup(name)), path });
	return tree->nr_functions - 1;
}

static uint32_t function_of_task(struct builder *builder, const char *task)
{
	struct call_tree *tree = &builder->tree;
	size_t *known = map_find(&builder->tasks, task, strlen(task));

	if (known)
		return *known;
	map_set(&builder->tasks, task, strlen(task), tree->nr_functions);
	push(tree->functions, tree->nr_functions, { printable(*task ? task : "[unnamed]") });
	return tree->nr_functions - 1;
}

static uint32_t enter(struct builder *builder, uint32_t parent, uint32_t function, bool called)
{
	struct call_tree *tree = &builder->tree;
	uint32_t key[] = { parent, function };
	size_t *known = map_find(&builder->children, key, sizeof(key));
	uint32_t node = known ? *known : tree->nr;

	if (!known) {
		map_set(&builder->children, key, sizeof(key), node);
		push(tree->nodes, tree->nr, { function, tree->nodes[parent].depth + 1, parent });
	}
	tree->nodes[node].called |= called;
	return node;
}

static uint32_t add_stack(struct builder *builder, const struct stacks *stacks,
			  const struct call_stack *stack)
{
	uint32_t node = stack->task ? enter(builder, 0, function_of_task(builder, stack->task), true) : 0;

	for (size_t i = stack->depth; i--;) {
		const struct symbols_address *address = &stacks->addresses[stack->addresses[i]];

		for (size_t f = address->nr_frames; f--;)
			node = enter(builder, node,
				     function_of(builder, address->frames[f].function, address->path),
				     f == address->nr_frames - 1);
	}
	return node;
}

static int by_name(const void *first, const void *second, void *data)
{
	const struct call_tree *tree = data;
	const struct call_function *a = &tree->functions[tree->nodes[*(uint32_t *)first].function];
	const struct call_function *b = &tree->functions[tree->nodes[*(uint32_t *)second].function];

	return a == b ? 0 : strcmp(a->name, b->name) ?: strcmp(a->path ?: "", b->path ?: "");
}

static void link_children(struct call_tree *tree)
{
	uint32_t *order __free(array) = NULL;

	new_array(order, tree->nr);
	for (size_t i = 0; i < tree->nr; i++)
		order[i] = i;
	qsort_r(order + 1, tree->nr - 1, sizeof(*order), by_name, tree);
	for (size_t i = tree->nr; --i;) {
		struct call_node *node = &tree->nodes[order[i]];

		node->sibling = tree->nodes[node->parent].child;
		tree->nodes[node->parent].child = order[i];
	}
}

struct call_tree make_call_tree(const struct stacks *stacks)
{
	struct builder builder = {};
	struct call_tree *tree = &builder.tree;

	push(tree->functions, tree->nr_functions, { must(strdup("all")) });
	push(tree->nodes, tree->nr, { .called = true });
	new_array(tree->leaves, stacks->nr);
	for (size_t i = 0; i < stacks->nr; i++) {
		tree->leaves[i] = add_stack(&builder, stacks, &stacks->stack[i]);
		tree->nodes[tree->leaves[i]].self += stacks_value(stacks, 0, stacks->stack[i].counts);
	}
	/* A node is always made after its parent. */
	for (size_t i = tree->nr; i--;) {
		tree->nodes[i].total += tree->nodes[i].self;
		if (i)
			tree->nodes[tree->nodes[i].parent].total += tree->nodes[i].total;
	}
	link_children(tree);
	free_map(&builder.functions);
	free_map(&builder.tasks);
	free_map(&builder.children);
	return *tree;
}

void free_call_tree(struct call_tree *tree)
{
	for (size_t i = 0; i < tree->nr_functions; i++)
		free(tree->functions[i].name);
	free(tree->functions);
	free(tree->nodes);
	free(tree->leaves);
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t node)
{
	if (tree->nodes[node].child)
		return tree->nodes[node].child;
	while (node && !tree->nodes[node].sibling)
		node = tree->nodes[node].parent;
	return tree->nodes[node].sibling;
}
