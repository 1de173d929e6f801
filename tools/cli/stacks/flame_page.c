// SPDX-License-Identifier: GPL-2.0
/* One page of HTML with a flame graph and the table. It looks like the pages of 'report'. */
#include "cli/analyze/html.h"
#include "cli/analyze/page.h"
#include "cli/stacks/flame.h"

/* The page asks for nothing from anywhere, and this has the browser hold it to that. */
#define POLICY	"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"

#define MAX_ROWS	2000

/* @text can hold any bytes. The other two are markup. */
static void write_shown(FILE *out, const char *before, const char *text, const char *after)
{
	char *shown __free(text) = printable(text ?: "");

	fputs(before, out);
	html(out, "%s", shown);
	fputs(after, out);
}

static void write_head(FILE *out, const struct stacks *stacks)
{
	char *title __free(text) = printable(stacks->title ?: "");

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n<title>", out);
	html_text(out, title);
	fprintf(out, ": nhm-uncore profile</title>\n<style>\n%s%s</style>\n</head>\n<body>\n",
		page_style, flame_style);
	write_shown(out, "<p class=\"kind\">nhm-uncore profile</p>\n<h1>", title, "</h1>\n");
}

static void write_notes(FILE *out, const struct stacks *stacks, const struct call_tree *tree,
			double cutoff)
{
	if (!stacks->nr_notes && !cutoff)
		return;
	fputs("<ul id=\"notes\">\n", out);
	for (size_t i = 0; i < stacks->nr_notes; i++)
		write_shown(out, "<li>", stacks->notes[i], "</li>\n");
	if (cutoff)
		fprintf(out, "<li>Frames of up to %.2g%% are neither drawn nor searched.</li>\n",
			100 * cutoff / tree->nodes[0].total);
	fputs("</ul>\n", out);
}

static void write_facts(FILE *out, const struct stacks *stacks)
{
	fputs("<dl id=\"facts\">\n", out);
	for (size_t i = 0; i < stacks->nr_facts; i++) {
		write_shown(out, "<div><dt>", stacks->facts[i].label, "</dt>");
		write_shown(out, "<dd>", stacks->facts[i].text, "</dd></div>\n");
	}
	fputs("<div><dt>Length</dt><dd>", out);
	html_time(out, (double)stacks->duration_ns / NSEC_PER_SEC);
	fputs("</dd></div>\n</dl>\n", out);
}

static void write_graph(FILE *out, const struct stacks *stacks)
{
	const struct stacks_value *width = stacks->values;

	fputs("<h2>Flame graph</h2>\n", out);
	write_shown(out, "<p class=\"hint\">A function's callees are below it. Width is ",
		    same_text(width->unit, "nanoseconds") ? "time" : width->name, ", and colour is ");
	fputs(stacks->nr_parts ? "the largest TopDown part of a frame with all that it calls." :
				 "the program or library.", out);
	fputs(" Click a frame to zoom.\n"
	      "<span id=\"keys\">Keys: arrows move, Enter zooms, Esc resets, / searches.</span></p>\n"
	      "<noscript><p>The graph needs JavaScript.</p></noscript>\n"
	      "<div id=\"viewer\" hidden>\n<div id=\"controls\">\n"
	      "<input id=\"search\" type=\"search\" placeholder=\"Search\" aria-label=\"Search\">\n"
	      "<button id=\"reset\">Reset</button>\n<output id=\"found\"></output>\n</div>\n"
	      "<div id=\"legend\"></div>\n"
	      "<div id=\"graph\" tabindex=\"0\" role=\"application\" aria-label=\"Flame graph\"></div>\n"
	      "<div id=\"details\" aria-live=\"polite\"></div>\n</div>\n", out);
}

static void write_row(FILE *out, const struct stacks_table *table, size_t row)
{
	fputs("<tr>", out);
	for (size_t i = 0; i < table->nr_columns; i++) {
		fprintf(out, "<%s class=\"%s\"", row ? "td" : "th",
			i < table->name_column ? "number" : i == table->name_column ? "name" : "text");
		write_shown(out, ">", table->cells[row * table->nr_columns + i], row ? "</td>" : "</th>");
	}
	fputs("</tr>\n", out);
}

static void write_table(FILE *out, const struct stacks_table *table)
{
	if (table->nr_rows < 2)
		return;
	fputs("<h2>Table</h2>\n<p class=\"hint\">Click a heading to sort, and a name to find it above.", out);
	if (table->nr_rows - 1 > MAX_ROWS)
		fprintf(out, " These are the first %d of %zu rows.", MAX_ROWS, table->nr_rows - 1);
	fputs("</p>\n<div class=\"scrolls\"><table id=\"table\">\n<thead>\n", out);
	write_row(out, table, 0);
	fputs("</thead>\n<tbody>\n", out);
	for (size_t row = 1; row < table->nr_rows && row <= MAX_ROWS; row++)
		write_row(out, table, row);
	fputs("</tbody>\n</table></div>\n", out);
}

void stacks_write_html(FILE *out, const struct stacks *stacks)
{
	struct call_tree tree __free(call_tree) = make_call_tree(stacks);
	double cutoff = flame_cutoff(&tree);
	bool empty = !(tree.nodes[0].total > 0.5);

	write_head(out, stacks);
	write_notes(out, stacks, &tree, cutoff);
	write_facts(out, stacks);
	if (empty)
		fputs("<p class=\"finding\">There are no samples to draw.</p>\n", out);
	else
		write_graph(out, stacks);
	write_table(out, &stacks->table);
	fputs("<footer>Written by nhm-uncore " VERSION "</footer>\n", out);
	if (!empty) {
		fputs("<script id=\"data\" type=\"application/json\">\n", out);
		flame_write_data(out, stacks, &tree, cutoff);
		fprintf(out, "\n</script>\n<script>\n%s</script>\n", flame_script);
	}
	fputs("</body>\n</html>\n", out);
}
