// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: a line for each, with ';' between its frames, and then a space and a number. */
#include "cli/stacks/call_tree.h"

/* The format has no quoting. A name that ends in a space and a number would pass for a count. */
static void make_foldable(char *name)
{
	char *end = name + strlen(name), *last;

	for (char *c = name; *c; c++)
		*c = *c == ';' ? ':' : *c == '\t' ? ' ' : *c;
	while (end > name && end[-1] == ' ')
		*--end = '_';
	last = strrchr(name, ' ');
	if (last && !last[1 + strspn(last + 1, "0123456789.")])
		*last = '_';
}

void stacks_write_folded(FILE *out, const struct stacks *stacks)
{
	struct call_tree tree __free(call_tree) = make_call_tree(stacks);
	const char **names __free(array) = NULL;

	new_array(names, tree.nr);
	for (size_t i = 0; i < tree.nr_functions; i++)
		make_foldable(tree.functions[i].name);
	for (uint32_t i = 0; (i = call_tree_next(&tree, i));) {
		const struct call_node *node = &tree.nodes[i];

		names[node->depth] = tree.functions[node->function].name;
		if (!(node->self > 0.5))
			continue;
		for (size_t depth = 1; depth <= node->depth; depth++) {
			fputs(names[depth], out);
			fputc(depth < node->depth ? ';' : ' ', out);
		}
		fprintf(out, "%.0f\n", node->self);
	}
}
