// SPDX-License-Identifier: GPL-2.0
/* The page's TopDown trees and CPI stacks. */
#include "cli/analyze/html.h"
#include "cli/analyze/page.h"

/* The totals have what lies beyond these. */
#define MAX_TREES	16
#define MAX_ROW_TREES	3
#define MAX_DEPTH	16

#define NR_COLOURS	8

/* A place with less of all the slots is as good as idle, however it spends them. */
#define LEAST_SLOTS	0.01

static bool is_percent(const struct entry *entry)
{
	return !strcmp(entry->series->unit, "%");
}

bool is_pipeline(const struct tree *tree)
{
	return tree->is_topdown ||
	       (tree->whole && !strcmp(tree->whole->series->unit, "cycles/instruction"));
}

struct reading share_in_tree(const struct entry *entry)
{
	const struct entry *whole = entry->tree->whole;
	struct reading part = entry->summary.total;

	if (is_percent(entry))
		return part;
	if (!whole || !whole->summary.total.amount || strcmp(entry->series->unit, whole->series->unit))
		return (struct reading){ .quality = QUALITY_MISSING };
	return (struct reading){ 100 * part.amount / whole->summary.total.amount,
				 MAX(part.quality, whole->summary.total.quality) };
}

static void link_parts(const struct place *place)
{
	struct map by_event __free(map) = {};

	for (size_t i = place->nr; i--;) {
		struct entry *entry = place->entry[i];
		size_t *parent;

		if (!*entry->series->parent || entry->series->repeat || has_role(entry, ROLE_EVIDENCE))
			continue;
		for (size_t j = by_event.nr ? 0 : place->nr; j--;)
			map_set_name(&by_event, place->entry[j]->series->event, j);
		parent = map_find_name(&by_event, entry->series->parent);
		if (!parent)
			continue;
		entry->parent = place->entry[*parent];
		entry->sibling = entry->parent->child;
		entry->parent->child = entry;
	}
}

static void claim(struct entry *entry, const struct tree *tree, int depth)
{
	entry->tree = tree;
	for (entry = entry->child; entry && depth < MAX_DEPTH; entry = entry->sibling)
		claim(entry, tree, depth + 1);
}

/* Shares that have no parent are one tree, for each type of core. */
static void add_root(struct page *page, size_t first_tree, struct entry *root)
{
	char *name = whereabouts(root);
	struct tree *tree = NULL;

	for (size_t i = first_tree; i < MIN(page->nr_trees, first_tree + MAX_TREES); i++)
		if (is_percent(root) && !page->tree[i]->whole && !strcmp(page->tree[i]->name, name))
			tree = page->tree[i];
	if (tree) {
		tree->last->sibling = root;
		free(name);
	} else {
		*append(page->tree, page->nr_trees) = new_array(tree, 1);
		*tree = (struct tree){ root->place, name, NULL, root, .is_of_type = strcmp(name, root->place->name) };
	}
	tree->last = root;
	tree->is_topdown |= has_role(root, ROLE_SLOTS);
	if (!is_percent(root)) {
		tree->whole = root;
		tree->first = root->child;
	}
	claim(root, tree, 0);
}

/* The share of the slots that retired nothing, or the cycles of an instruction. */
static long double loss_of(const struct tree *tree)
{
	long double lost = 0;

	if (tree->whole)
		return is_known(tree->whole) ? tree->whole->summary.total.amount : -1;
	for (const struct entry *part = tree->first; part; part = part->sibling) {
		if (!is_known(part))
			return -1;
		if (!strcasestr(entry_label(part), "retiring"))
			lost += part->summary.total.amount;
	}
	return lost;
}

static long double slots_of(const struct tree *tree)
{
	return (tree->whole ?: tree->first)->series->total_den;
}

static int compare_trees(const void *first, const void *second, void *least_slots)
{
	const struct tree *a = *(struct tree * const *)first, *b = *(struct tree * const *)second;
	long double least = *(long double *)least_slots, lost_a = loss_of(a), lost_b = loss_of(b);

	return is_pipeline(b) - is_pipeline(a) ?: a->is_of_type - b->is_of_type ?:
	       (a->is_of_type ? (slots_of(a) < slots_of(b)) - (slots_of(a) > slots_of(b)) : 0) ?:
	       (slots_of(a) < least) - (slots_of(b) < least) ?:
	       (is_pipeline(a) ? (lost_a < lost_b) - (lost_a > lost_b) : 0) ?:
	       (a->last > b->last) - (a->last < b->last);
}

void find_trees(struct page *page)
{
	long double least_slots = 0;

	for (const struct place *place = page->place; place < page->place + page->nr_places; place++) {
		size_t first_tree = page->nr_trees;

		link_parts(place);
		for (size_t i = 0; i < place->nr; i++) {
			struct entry *entry = place->entry[i];

			if (!entry->parent && (entry->child || (has_role(entry, ROLE_SLOTS) && is_percent(entry))))
				add_root(page, first_tree, entry);
		}
	}

	/* Processes keep the order of their reads, and functions that of their profile. */
	if (page->has_readers || page->log->is_profile || !page->nr_trees)
		return;
	for (size_t i = 0; i < page->nr_trees; i++)
		least_slots += page->tree[i]->is_of_type ? 0 : LEAST_SLOTS * slots_of(page->tree[i]) /
			       MAX(page->nr_trees / 10, 1);
	qsort_r(page->tree, page->nr_trees, sizeof(*page->tree), compare_trees, &least_slots);
}

static void write_branch(FILE *out, const struct entry *entry, int depth, int colour)
{
	struct reading share = share_in_tree(entry);
	bool is_whole = entry == entry->tree->whole;

	html(out, "<tr><th scope=\"row\" title=\"%s\"", entry->series->event);
	fprintf(out, " style=\"--depth: %d\">", depth);
	html(out, "%s</th><td class=\"number\">", entry_label(entry));
	if (!is_percent(entry))
		html_reading(out, entry->summary.total, "");
	fputs("</td><td class=\"number\">", out);
	html_reading(out, share, "%");
	fputs("</td><td class=\"bar\">", out);
	if (share.quality != QUALITY_MISSING && !is_whole)
		fprintf(out, "<div class=\"%s\" style=\"width: %.1Lf%%; color: var(--line%d)\"></div>",
			quality_names[share.quality], MAX(0, MIN(share.amount, 100)),
			colour % NR_COLOURS);
	fputs("</td></tr>\n", out);
	for (const struct entry *child = entry->child; child && child->tree;
	     child = child->sibling, colour += is_whole)
		write_branch(out, child, depth + 1, colour);
}

static void write_tree(FILE *out, const struct tree *tree)
{
	int colour = 0;

	html(out, "<div class=\"scrolls\"><table class=\"tree\">\n<caption>%s%s%s</caption>\n", tree->name,
	     *tree->name ? ": " : "", tree->is_topdown ? "share of the issue slots" :
	     tree->whole ? tree->whole->series->unit : "%");
	if (tree->whole)
		write_branch(out, tree->whole, 0, 0);
	for (const struct entry *part = tree->first; part && !tree->whole; part = part->sibling)
		write_branch(out, part, 0, colour++);
	fputs("</table></div>\n", out);
}

static bool has_known_part(const struct entry *part)
{
	for (; part && part->tree; part = part->sibling)
		if (is_known(part) || has_known_part(part->child))
			return true;
	return false;
}

void write_trees(const struct page *page)
{
	size_t nr = 0, shown = 0;

	for (size_t i = 0; i < page->nr_trees; i++) {
		const struct tree *tree = page->tree[i];

		if (!has_known_part(tree->whole ?: tree->first))
			continue;
		if (!nr++)
			html(page->out, "<section id=\"trees\">\n<h2>%s</h2>\n",
			     tree->is_topdown ? "TopDown" : is_pipeline(tree) ? "CPI stack" : "Parts");
		if (shown < (tree->place->is_row ? MAX_ROW_TREES : MAX_TREES)) {
			write_tree(page->out, tree);
			shown++;
		}
	}
	if (shown < nr)
		fprintf(page->out, "<p class=\"hint\">These are the first %zu of %zu.</p>\n", shown, nr);
	if (nr)
		fputs("</section>\n", page->out);
}
