// SPDX-License-Identifier: GPL-2.0
/* The parts of a whole, as a tree: shares of the issue slots, or a CPI stack. */
#include "cli/views/view.h"
#include "lib/record/path.h"

#define NUMBER_WIDTH	7

/* The longest lines, without their bar. */
#define TOPDOWN_WIDTH	53
#define CPI_WIDTH	66
#define SPREAD_WIDTH	9
#define LEVEL_3_WIDTH	12

#define MARK		"<=="

enum { LABEL, CPI, SHARE, SPREAD, FLAG, BAR, NOTE };

/* The records of one place, and of one type of core or all of them. */
struct tree {
	struct display *display;
	const struct record *first, *end;
	bool is_stack;		/* its root is the whole, and no row is a share itself */
};

static struct value share_of(const struct tree *tree, const struct record *row)
{
	struct value share = row->value, whole = tree->first->value;

	if (row->has_share)
		return row->share;
	if (!tree->is_stack) {
		share.amount /= 100;
		return share;
	}
	share.amount = whole.amount ? share.amount / whole.amount : NAN;
	share.counted = MIN(share.counted, whole.counted);
	return share;
}

/* Whether thresholds were asked for, as they are with level 3. */
static bool is_judged(const struct tree *tree)
{
	for (const struct record *row = tree->first; row < tree->end; row++)
		if (row->has_threshold)
			return true;
	return false;
}

static const struct record *next_on_path(const struct tree *tree, const struct record *part)
{
	return flagged_part(tree->first, tree->end - tree->first, part ? part->event : NULL);
}

static bool is_on_path(const struct tree *tree, const struct record *row)
{
	const struct record *part = NULL;

	while (is_judged(tree) && (part = next_on_path(tree, part)) && part != row)
		;
	return part;
}

static char *note(struct value value)
{
	if (is_missing(value) || is_exact(value))
		return NULL;
	if (value.counted == 1)
		return format("estimate");
	return format("%scounted %d%%", value.estimate ? "estimate, " : "",
		      (int)(value.counted * 100));
}

static char *label_of(const struct record *row)
{
	return printable(record_label(row));
}

static struct libscols_table *new_table(const struct tree *tree)
{
	struct libscols_table *table = table_new(tree->display);
	bool stalls = same_text(tree->first->role, ROLE_STALLS);

	table_column(table, tree->is_stack ? "CPI STACK" : stalls ? "STALLS" : "TOPDOWN", 0,
		     SCOLS_FL_TREE);
	table_column(table, "CPI", NUMBER_WIDTH,
		     SCOLS_FL_RIGHT | (tree->is_stack ? 0 : SCOLS_FL_HIDDEN));
	table_column(table, tree->is_stack || stalls ? "CYCLES" : is_judged(tree) ? "SHARE" : "SLOTS",
		     NUMBER_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "STDDEV", NUMBER_WIDTH,
		     SCOLS_FL_RIGHT | (tree->first->repeated ? 0 : SCOLS_FL_HIDDEN));
	table_column(table, "", 0, is_judged(tree) ? 0 : SCOLS_FL_HIDDEN);
	table_column(table, "", 0, tree->display->terminal ? 0 : SCOLS_FL_HIDDEN);
	table_column(table, "NOTE", 0, 0);
	return table;
}

static void fill_line(const struct tree *tree, struct libscols_line *line, const struct record *row,
		      const char *colour)
{
	struct display *display = tree->display;
	struct value share = share_of(tree, row);
	int taken = (tree->is_stack ? CPI_WIDTH : TOPDOWN_WIDTH) +
		    tree->first->repeated * SPREAD_WIDTH + is_judged(tree) * LEVEL_3_WIDTH;

	cell_set(line, LABEL, label_of(row));
	cell_set(line, CPI, display_value(display, row->value, 1, 3, ""));
	cell_set(line, SHARE, display_value(display, share, 100, 1, "%"));
	if (tree->first->repeated)
		cell_set(line, SPREAD, display_value(display, row->stddev, 1,
						     tree->is_stack ? 3 : 1, tree->is_stack ? "" : "%"));
	if (is_on_path(tree, row))
		cell_set(line, FLAG, format(MARK));
	cell_bar(display, line, BAR, is_missing(share) ? 0 : share.amount,
		 bar_width(display, taken, 1), colour);
	cell_set(line, NOTE, note(share));
}

static void print_tree(const struct tree *tree)
{
	static const char * const colours[] = { "green", "red", "magenta", "blue", "cyan" };
	struct libscols_table *table __free(table) = new_table(tree);
	struct libscols_line *line = NULL;
	int depth = -1, parts = 0;

	for (const struct record *row = tree->first; row < tree->end; row++) {
		const char *colour = row->depth < tree->is_stack ? "gray" : "cyan";

		if (is_evidence(row))
			continue;
		for (; depth >= row->depth; depth--)
			line = scols_line_get_parent(line);
		depth++;
		line = table_line(table, line);
		if (row->depth == tree->is_stack)
			colour = colours[parts++ % ARRAY_SIZE(colours)];
		fill_line(tree, line, row, colour);
	}
	scols_print_table(table);
}

static const struct record *parent_of(const struct record *row)
{
	const struct record *parent = row;

	while (parent->depth >= row->depth && row->depth)
		parent--;
	return parent;
}

static void print_evidence(const struct tree *tree)
{
	struct libscols_table *table __free(table) = table_new(tree->display);

	table_column(table, "EVIDENCE", 0, 0);
	table_column(table, "PER 1000 INSTRUCTIONS", NUMBER_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "FOR", 0, 0);
	table_column(table, "NOTE", 0, 0);
	for (const struct record *row = tree->first; row < tree->end; row++) {
		struct libscols_line *line = is_evidence(row) ? table_line(table, NULL) : NULL;

		if (!line)
			continue;
		cell_set(line, 0, label_of(row));
		cell_set(line, 1, display_value(tree->display, row->value, 1, 2, ""));
		cell_set(line, 2, label_of(parent_of(row)));
		cell_set(line, 3, note(row->value));
	}
	if (scols_table_is_empty(table))
		return;
	fputc('\n', tree->display->out);
	scols_print_table(table);
}

/* The largest of the parts of @parent, if it is one that a file explains. */
static const struct record *explained_part(const struct tree *tree, const char *parent)
{
	const struct record *largest = largest_part(tree->first, tree->end - tree->first, parent);

	return largest && has_text(largest->advice) ? largest : NULL;
}

/* These two return whether they have named a part. */
static bool print_advice(const struct tree *tree, const char *whose)
{
	const struct record *top = explained_part(tree, tree->is_stack ? tree->first->event : NULL);
	const struct record *inner = top ? explained_part(tree, top->event) : NULL;
	char *outer_label __free(text) = top ? label_of(top) : NULL;
	char *inner_label __free(text) = inner ? label_of(inner) : NULL;
	char *advice __free(text) = top ? printable((inner ?: top)->advice) : NULL;

	if (!top || is_missing(share_of(tree, top)))
		return false;
	fprintf(tree->display->out, "Largest part%s%s: %s%s%s. %s\n", *whose ? " of " : "", whose,
		outer_label, inner ? ", mostly " : "", inner_label ?: "", advice);
	return true;
}

static bool print_path(const struct tree *tree, const char *whose)
{
	char *path __free(text) = NULL, *advice __free(text) = NULL;

	for (const struct record *part = NULL; (part = next_on_path(tree, part));) {
		char *label __free(text) = label_of(part);

		list_append(&path, " > ", "%s", label);
		if (has_text(part->advice)) {
			free(advice);
			advice = printable(part->advice);
		}
	}
	if (path)
		fprintf(tree->display->out, "Flagged%s%s: %s.%s%s\n", *whose ? " for " : "", whose,
			path, advice ? " " : "", advice ?: "");
	return path;
}

static void explain_level_3(FILE *out, const struct records *records)
{
	bool judged = false, deep = false, evidence = false;

	for (const struct record *row = records->record; row < records->record + records->nr; row++) {
		judged |= row->has_threshold;
		deep |= row->has_threshold && row->depth > 1;
		evidence |= is_evidence(row);
	}
	if (judged)
		fputs(MARK " marks the largest part that is above its threshold, level by level.\n", out);
	if (deep)
		fputs("Level 3 is in shares of the cycles, which can overlap: compare only siblings.\n",
		      out);
	if (evidence)
		fputs("The vendor defines no level 3. The evidence counts events, and is no share.\n",
		      out);
}

static bool next_tree(struct tree *tree, const struct records *records)
{
	const struct record *first = tree->end ?: records->record;

	tree->first = first;
	for (tree->end = first; tree->end < records->record + records->nr; tree->end++)
		if (tree->end->socket != first->socket || !same_text(tree->end->target, first->target) ||
		    !same_text(tree->end->core_type, first->core_type))
			break;
	return tree->first < tree->end;
}

static char *title_of(const struct tree *tree)
{
	const struct record *first = tree->first;
	char *target __free(text) = printable(first->target ?: "");
	char *where __free(text) = first->socket == NO_SOCKET ? format("%s", target) :
				   format("socket %d %s", first->socket, target);

	return format("%s%s%s", where, *where && first->core_type ? " on " : "",
		      first->core_type ?: "");
}

static void print_heading(const struct output *output, const struct records *records,
			  const struct tree *tree)
{
	char *title __free(text) = title_of(tree);
	FILE *out = tree->display->out;

	if (output->started || tree->first != records->record)
		fputc('\n', out);
	if (output->intervals)
		fprintf(out, "%s%s%s %.3f s\n", title, *title ? ", " : "",
			records->is_total ? "over all" : "at", records->time);
	else if (*title)
		fprintf(out, "%s\n", title);
}

static void show_trees(struct output *output, const struct records *records, bool is_stack)
{
	struct tree tree = { &output->display, .is_stack = is_stack };
	bool negative = false, named = false;

	while (next_tree(&tree, records)) {
		print_heading(output, records, &tree);
		print_tree(&tree);
		print_evidence(&tree);
	}
	if (!records->is_total)
		return;

	display_legend(&output->display);
	for (size_t i = 0; i < records->nr; i++)
		negative |= !is_missing(records->record[i].value) && records->record[i].value.amount < 0;
	if (negative)
		fputs("A part is negative where the events subtracted from it overlap.\n",
		      output->display.out);
	explain_level_3(output->display.out, records);
	write_notes(output->display.out, records);
	for (tree.end = NULL; next_tree(&tree, records);) {
		char *title __free(text) = title_of(&tree);

		/* Of some parts, the largest says nothing. One above its threshold still does. */
		if (is_judged(&tree))
			named |= print_path(&tree, title);
		else if (!records->lacks_parts)
			named |= print_advice(&tree, title);
	}
	if (named)
		fputs("'nhm-uncore why' finds the functions behind it.\n", output->display.out);
}

static void show_topdown(struct output *output, const struct records *records)
{
	show_trees(output, records, false);
}

static void show_cpi(struct output *output, const struct records *records)
{
	show_trees(output, records, true);
}

const struct view topdown_view = { "table", .show = show_topdown, .for_people = true };
const struct view cpi_view = { "table", .show = show_cpi, .for_people = true };
