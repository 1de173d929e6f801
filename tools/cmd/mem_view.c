// SPDX-License-Identifier: GPL-2.0
/* Shows memory traffic: as bars on a terminal, and elsewhere as a line for each socket. */
#include <sys/param.h>

#include "cmd/mem.h"

#define MB		1e6
#define NAME_WIDTH	11
#define RATE_WIDTH	12

/* Bars of an idle machine should look idle, so they never stand for less than this. */
#define MIN_PEAK	(1000 * MB)

#define CURSOR_UP	"\r\033[%dA\033[J"
#define WRAP_OFF	"\033[?7l"
#define WRAP_ON		"\033[?7h"

static double rate(struct value bytes)
{
	return is_missing(bytes) ? 0 : bytes.amount / bytes.seconds;
}

static char *rate_text(struct display *display, struct value bytes)
{
	return display_value(display, bytes, is_missing(bytes) ? 0 : 1 / bytes.seconds / MB, 1, "");
}

static void plain_columns(const struct mem_view *view, struct libscols_table *table)
{
	static const char * const titles[] = {
		"READ_MB/s", "WRITE_MB/s", "READ_MB", "WRITE_MB", "REMOTE%", "LLC_MISS%",
		"CH0_READ", "CH0_WRITE", "CH1_READ", "CH1_WRITE", "CH2_READ", "CH2_WRITE",
	};
	size_t nr = ARRAY_SIZE(titles) - (view->channels ? 0 : NR_CHANNELS * NR_DIRECTIONS);

	table_column(table, "TIME", 9, SCOLS_FL_RIGHT);
	table_column(table, "SOCKET", 6, SCOLS_FL_RIGHT);
	for (size_t i = 0; i < nr; i++)
		table_column(table, titles[i], MAX(strlen(titles[i]), 9), SCOLS_FL_RIGHT);
}

static void plain_line(struct mem_view *view, struct libscols_line *line,
		       const struct traffic *traffic)
{
	struct display *display = &view->display;
	size_t column = 1;

	cell_set(line, column++, format("%d", traffic->socket));
	for (int way = 0; way < NR_DIRECTIONS; way++)
		cell_set(line, column++, rate_text(display, traffic->bytes[way]));
	for (int way = 0; way < NR_DIRECTIONS; way++)
		cell_set(line, column++, display_value(display, traffic->bytes[way], 1 / MB, 1, ""));
	cell_set(line, column++, display_value(display, traffic->remote_share, 100, 1, ""));
	cell_set(line, column++, display_value(display, traffic->miss_ratio, 100, 1, ""));
	for (int channel = 0; view->channels && channel < NR_CHANNELS; channel++)
		for (int way = 0; way < NR_DIRECTIONS; way++)
			cell_set(line, column++,
				 rate_text(display, traffic->channel_bytes[channel][way]));
}

static void show_plain(struct mem_view *view, const struct traffic *traffic, size_t nr,
		       enum span span, double seconds)
{
	struct libscols_table *table __free(table) = table_new(&view->display);

	plain_columns(view, table);
	scols_table_enable_noheadings(table, view->started);
	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *line = table_line(table, NULL);

		cell_set(line, 0, span == SPAN_TOTAL ? format("total") : format("%.3f", seconds));
		plain_line(view, line, &traffic[i]);
	}
	scols_print_table(table);
}

static int half_width(const struct mem_view *view)
{
	return bar_width(&view->display, NAME_WIDTH + 2 * RATE_WIDTH + 8, 2);
}

static struct libscols_table *bar_table(struct mem_view *view, const char *left, const char *right)
{
	struct libscols_table *table = table_new(&view->display);

	table_column(table, "", NAME_WIDTH, SCOLS_FL_TREE);
	table_column(table, left, RATE_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "", half_width(view), 0);
	table_column(table, right, RATE_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "", half_width(view), 0);
	return table;
}

static void rate_cells(struct mem_view *view, struct libscols_line *line,
		       const struct value *bytes)
{
	static const char * const colours[NR_DIRECTIONS] = { "green", "red" };

	for (int way = 0; way < NR_DIRECTIONS; way++) {
		cell_set(line, 1 + 2 * way, rate_text(&view->display, bytes[way]));
		cell_bar(&view->display, line, 2 + 2 * way, rate(bytes[way]) / view->peak,
			 half_width(view), colours[way]);
	}
}

static void show_rates(struct mem_view *view, const struct traffic *traffic, size_t nr)
{
	struct libscols_table *table __free(table) = bar_table(view, "READ MB/s", "WRITE MB/s");

	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *socket = table_line(table, NULL);

		cell_set(socket, 0, format("socket %d", traffic[i].socket));
		rate_cells(view, socket, traffic[i].bytes);
		for (int channel = 0; view->channels && channel < NR_CHANNELS; channel++) {
			struct libscols_line *line = table_line(table, socket);

			cell_set(line, 0, format("channel %d", channel));
			rate_cells(view, line, traffic[i].channel_bytes[channel]);
		}
	}
	scols_print_table(table);
}

static void ratio_cells(struct mem_view *view, struct libscols_line *line, size_t column,
			struct value ratio, const char *colour)
{
	cell_set(line, column, display_value(&view->display, ratio, 100, 1, "%"));
	cell_bar(&view->display, line, column + 1, is_missing(ratio) ? 0 : ratio.amount,
		 half_width(view), colour);
}

static void show_ratios(struct mem_view *view, const struct traffic *traffic, size_t nr)
{
	struct libscols_table *table __free(table) = bar_table(view, "REMOTE READS", "LLC MISSES");

	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *line = table_line(table, NULL);

		cell_set(line, 0, format("socket %d", traffic[i].socket));
		ratio_cells(view, line, 1, traffic[i].remote_share, "magenta");
		ratio_cells(view, line, 3, traffic[i].miss_ratio, "cyan");
	}
	scols_print_table(table);
}

static void show_amounts(struct display *display, const struct traffic *traffic)
{
	char *read __free(text) = display_value(display, traffic->bytes[READS], 1 / MB, 1, " MB");
	char *written __free(text) = display_value(display, traffic->bytes[WRITES], 1 / MB, 1, " MB");

	fprintf(display->out, "socket %d: %s read, %s written\n", traffic->socket, read, written);
}

static void draw_frame(struct mem_view *view, const struct traffic *traffic, size_t nr,
		       enum span span, double seconds)
{
	FILE *out = view->display.out;

	for (size_t i = 0; i < nr; i++)
		for (int way = 0; way < NR_DIRECTIONS; way++)
			view->peak = MAX(MAX(view->peak, MIN_PEAK), rate(traffic[i].bytes[way]));

	fprintf(out, "%s %.1f s; a full bar is %.0f MB/s\n\n",
		span == SPAN_TOTAL ? "Mean memory traffic over" : "Memory traffic at", seconds,
		view->peak / MB);
	show_rates(view, traffic, nr);
	fputc('\n', out);
	show_ratios(view, traffic, nr);
	fputc('\n', out);
	for (size_t i = 0; span == SPAN_TOTAL && i < nr; i++)
		show_amounts(&view->display, &traffic[i]);
	display_legend(&view->display);
}

/* The frame is drawn aside, to count its lines and to replace the last one in one go. */
static void show_bars(struct mem_view *view, const struct traffic *traffic, size_t nr,
		      enum span span, double seconds)
{
	char *frame __free(text) = NULL;
	FILE *terminal = view->display.out;
	size_t size;

	display_measure(&view->display);
	view->display.out = must(open_memstream(&frame, &size));
	draw_frame(view, traffic, nr, span, seconds);
	fclose(view->display.out);
	view->display.out = terminal;

	if (view->started && view->in_place)
		fprintf(terminal, CURSOR_UP, view->lines);
	else if (view->started)
		fputc('\n', terminal);
	fprintf(terminal, WRAP_OFF "%s" WRAP_ON, frame);

	view->lines = 0;
	for (size_t i = 0; i < size; i++)
		view->lines += frame[i] == '\n';
}

int mem_show(struct mem_view *view, const struct traffic *traffic, size_t nr, enum span span,
	     double seconds)
{
	if (view->display.terminal)
		show_bars(view, traffic, nr, span, seconds);
	else
		show_plain(view, traffic, nr, span, seconds);
	if (span == SPAN_TOTAL)
		display_legend(&view->display);
	view->started = true;
	return display_flush(&view->display);
}
