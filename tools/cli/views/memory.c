// SPDX-License-Identifier: GPL-2.0
/* Shows memory traffic: as bars on a terminal, and elsewhere as a line for each socket. */
#include "cli/views/view.h"
#include "lib/record/saturation.h"

#define MAX_CHANNELS	32

#define NAME_WIDTH	11
#define RATE_WIDTH	12

/* Bars of an idle machine should look idle, so they never stand for fewer MB/s. */
#define MIN_FULL_BAR	1000

/* In percent of the peak: more than the noise of a measured one explains. */
#define BEYOND_PEAK	105

#define CURSOR_UP	"\r\033[%dA\033[J"
#define WRAP_OFF	"\033[?7l"
#define WRAP_ON		"\033[?7h"

enum direction { READS, WRITES, BOTH, NR_DIRECTIONS };

/* A metric that this machine lacks has no row, and is missing. */
struct traffic {
	int socket;
	struct value rate[NR_DIRECTIONS], spread[NR_DIRECTIONS], megabytes[NR_DIRECTIONS];
	struct value channel_rate[MAX_CHANNELS][NR_DIRECTIONS];
	bool has_channel[MAX_CHANNELS];
	struct value remote_share, miss_ratio;
	struct value peak, peak_share, near_peak;
};

struct mem_view {
	struct display *display;
	int channels;
	int first, end;		/* the directions that the controller tells apart */
	bool has_way[NR_DIRECTIONS], has_ratios;
	const char *of_the_peak;	/* the share's label, or NULL without a peak */
	bool repeated;
	int lines;		/* of the last frame */
	double full_bar;	/* in MB/s */
};

static const struct {
	const char *role, *title, *word, *colour;
} directions[NR_DIRECTIONS] = {
	{ ROLE_MEMORY_READ, "READ", "read", "green" },
	{ ROLE_MEMORY_WRITE, "WRITE", "write", "red" },
	{ ROLE_MEMORY, "BOTH", "total", "blue" },
};

static void take_traffic(struct mem_view *view, struct traffic *traffic,
			 const struct record *record, enum direction way, const char *rest)
{
	unsigned int channel;

	if (!*rest && record->kind == KIND_COUNT) {
		traffic->megabytes[way] = record->value;
		traffic->megabytes[way].amount /= 1e6;
	} else if (!*rest) {
		traffic->rate[way] = record->value;
		traffic->spread[way] = record->stddev;
	} else if (sscanf(rest, ROLE_CHANNEL "%u", &channel) == 1 && channel < MAX_CHANNELS) {
		traffic->channel_rate[channel][way] = record->value;
		traffic->has_channel[channel] = true;
		view->channels = MAX(view->channels, (int)channel + 1);
	} else {
		return;
	}
	view->has_way[way] = true;
}

static void take_record(struct mem_view *view, struct traffic *traffic, const struct record *record)
{
	const char *role = record->role ?: "";

	for (int way = 0; way < NR_DIRECTIONS; way++)
		if (starts_with(role, directions[way].role))
			take_traffic(view, traffic, record, way, role + strlen(directions[way].role));
	if (!strcmp(role, ROLE_REMOTE))
		traffic->remote_share = record->value;
	else if (!strcmp(role, ROLE_CACHE_MISS))
		traffic->miss_ratio = record->value;
	else if (!strcmp(role, ROLE_PEAK))
		traffic->peak = record->value;
	else if (!strcmp(role, ROLE_NEAR_PEAK))
		traffic->near_peak = record->value;
	if (!strcmp(role, ROLE_PEAK_SHARE)) {
		traffic->peak_share = record->value;
		view->of_the_peak = has_text(record->label) ? record->label : "of the peak";
	}
	view->has_ratios |= !strcmp(role, ROLE_REMOTE) || !strcmp(role, ROLE_CACHE_MISS);
	view->repeated = record->repeated;
}

static double rate(struct value value)
{
	return is_missing(value) ? 0 : value.amount;
}

static char *rate_text(struct display *display, struct value value)
{
	return display_value(display, value, 1, 1, "");
}

static void plain_column(struct libscols_table *table, const char *title)
{
	table_column(table, title, MAX(strlen(title), 9), SCOLS_FL_RIGHT);
}

static void direction_columns(const struct mem_view *view, struct libscols_table *table,
			      const char *prefix, const char *suffix)
{
	for (int way = view->first; way < view->end; way++) {
		char *title __free(text) = format("%s%s%s", prefix, directions[way].title, suffix);

		plain_column(table, title);
	}
}

static void plain_columns(const struct mem_view *view, struct libscols_table *table)
{
	plain_column(table, "TIME");
	table_column(table, "SOCKET", 6, SCOLS_FL_RIGHT);
	direction_columns(view, table, "", "_MB/s");
	direction_columns(view, table, "", "_MB");
	if (view->has_ratios) {
		plain_column(table, "REMOTE%");
		plain_column(table, "LLC_MISS%");
	}
	if (view->of_the_peak)
		plain_column(table, "PEAK%");
	for (int channel = 0; channel < view->channels; channel++) {
		char *prefix __free(text) = format("CH%d_", channel);

		direction_columns(view, table, prefix, "");
	}
	if (view->repeated)
		direction_columns(view, table, "", "_STDDEV");
}

/* Returns the next column. */
static size_t direction_cells(struct mem_view *view, struct libscols_line *line, size_t column,
			      const struct value *values)
{
	for (int way = view->first; way < view->end; way++)
		cell_set(line, column++, rate_text(view->display, values[way]));
	return column;
}

static void plain_line(struct mem_view *view, struct libscols_line *line,
		       const struct traffic *traffic)
{
	size_t column = 1;

	cell_set(line, column++, format("%d", traffic->socket));
	column = direction_cells(view, line, column, traffic->rate);
	column = direction_cells(view, line, column, traffic->megabytes);
	if (view->has_ratios) {
		cell_set(line, column++, rate_text(view->display, traffic->remote_share));
		cell_set(line, column++, rate_text(view->display, traffic->miss_ratio));
	}
	if (view->of_the_peak)
		cell_set(line, column++, rate_text(view->display, traffic->peak_share));
	for (int channel = 0; channel < view->channels; channel++)
		column = direction_cells(view, line, column, traffic->channel_rate[channel]);
	if (view->repeated)
		direction_cells(view, line, column, traffic->spread);
}

static void show_plain(struct output *output, const struct records *records,
		       const struct traffic *traffic, size_t nr)
{
	struct libscols_table *table __free(table) = table_new(&output->display);

	plain_columns(output->writer.state, table);
	scols_table_enable_noheadings(table, output->started);
	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *line = table_line(table, NULL);

		cell_set(line, 0, records->is_total ? format("total") : format("%.3f", records->time));
		plain_line(output->writer.state, line, &traffic[i]);
	}
	scols_print_table(table);
}

static int half_width(const struct mem_view *view)
{
	return bar_width(view->display, NAME_WIDTH + 2 * RATE_WIDTH + 8, 2);
}

static struct libscols_table *bar_table(struct mem_view *view, const char *left, const char *right)
{
	struct libscols_table *table = table_new(view->display);

	table_column(table, "", NAME_WIDTH, SCOLS_FL_TREE);
	table_column(table, left, RATE_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, "", half_width(view), 0);
	if (right) {
		table_column(table, right, RATE_WIDTH, SCOLS_FL_RIGHT);
		table_column(table, "", half_width(view), 0);
	}
	return table;
}

static void rate_cells(struct mem_view *view, struct libscols_line *line,
		       const struct value *rates)
{
	for (int way = view->first, column = 1; way < view->end; way++) {
		cell_set(line, column++, rate_text(view->display, rates[way]));
		cell_bar(view->display, line, column++, rate(rates[way]) / view->full_bar,
			 half_width(view), directions[way].colour);
	}
}

static void show_rates(struct mem_view *view, const struct traffic *traffic, size_t nr)
{
	struct libscols_table *table __free(table) = view->first == BOTH ?
		bar_table(view, "BOTH MB/s", NULL) : bar_table(view, "READ MB/s", "WRITE MB/s");

	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *socket = table_line(table, NULL);

		cell_set(socket, 0, format("socket %d", traffic[i].socket));
		rate_cells(view, socket, traffic[i].rate);
		for (int channel = 0; channel < view->channels; channel++) {
			struct libscols_line *line;

			if (!traffic[i].has_channel[channel])
				continue;
			line = table_line(table, socket);
			cell_set(line, 0, format("channel %d", channel));
			rate_cells(view, line, traffic[i].channel_rate[channel]);
		}
	}
	scols_print_table(table);
}

static void ratio_cells(struct mem_view *view, struct libscols_line *line, size_t column,
			struct value ratio, const char *colour)
{
	cell_set(line, column, display_value(view->display, ratio, 1, 1, "%"));
	cell_bar(view->display, line, column + 1, rate(ratio) / 100, half_width(view), colour);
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

static void show_peak_shares(struct mem_view *view, const struct traffic *traffic, size_t nr)
{
	struct libscols_table *table __free(table) = table_new(view->display);

	table_column(table, "", NAME_WIDTH, 0);
	table_column(table, "SHARE", RATE_WIDTH, SCOLS_FL_RIGHT);
	table_column(table, view->of_the_peak, half_width(view), 0);
	for (size_t i = 0; i < nr; i++) {
		struct libscols_line *line = table_line(table, NULL);

		cell_set(line, 0, format("socket %d", traffic[i].socket));
		ratio_cells(view, line, 1, traffic[i].peak_share, "yellow");
	}
	scols_print_table(table);
}

/* One channel can be full while its socket is not. Nothing is said unless all were counted. */
static void show_busiest_channel(const struct mem_view *view, const struct traffic *traffic)
{
	struct value most = { .counted = 1 };
	char *share __free(text) = NULL;
	int busiest = 0, nr = 0;
	double all = 0;

	for (int channel = 0; channel < view->channels; channel++) {
		double own = 0;

		for (int way = view->first; traffic->has_channel[channel] && way < view->end; way++) {
			own += rate(traffic->channel_rate[channel][way]);
			most.counted = MIN(most.counted, traffic->channel_rate[channel][way].counted);
			most.estimate |= traffic->channel_rate[channel][way].estimate;
		}
		nr += traffic->has_channel[channel];
		all += own;
		busiest = own > most.amount ? channel : busiest;
		most.amount = MAX(most.amount, own);
	}
	if (nr < 2 || !all || is_missing(most))
		return;
	share = display_value(view->display, most, 100 / all, 1, "%");
	fprintf(view->display->out, "  busiest of its %d channels: %d, with %s of the traffic\n", nr,
		busiest, share);
}

static void show_saturation(const struct mem_view *view, const struct traffic *traffic)
{
	struct display *display = view->display;
	char *share __free(text) = display_value(display, traffic->peak_share, 1, 1, "%");
	char *peak __free(text) = display_value(display, traffic->peak, 1, 0, " MB/s");
	char *near __free(text) = display_value(display, traffic->near_peak, 1, 0, "%");
	char *label __free(text) = printable(view->of_the_peak);

	fprintf(display->out, "socket %d: %s %s of %s; at %d%% or more for %s of the time\n",
		traffic->socket, share, label, peak, NEAR_PEAK, near);
	if (rate(traffic->peak_share) > BEYOND_PEAK)
		fputs("  that peak is too low: run 'nhm-uncore mem --measure-peak'\n",
		      display->out);
	show_busiest_channel(view, traffic);
}

static void show_amounts(const struct mem_view *view, const struct traffic *traffic)
{
	struct display *display = view->display;
	char *read __free(text) = display_value(display, traffic->megabytes[view->first], 1, 1, " MB");
	char *written __free(text) = NULL;

	if (view->first == BOTH) {
		fprintf(display->out, "socket %d: %s read and written\n", traffic->socket, read);
	} else {
		written = display_value(display, traffic->megabytes[WRITES], 1, 1, " MB");
		fprintf(display->out, "socket %d: %s read, %s written\n", traffic->socket, read,
			written);
	}
	for (int way = view->first; view->repeated && way < view->end; way++) {
		char *spread __free(text) = rate_text(display, traffic->spread[way]);

		fprintf(display->out, "  standard deviation of the %s rate: %s MB/s\n",
			directions[way].word, spread);
	}
}

static void draw_frame(struct mem_view *view, const struct traffic *traffic, size_t nr,
		       bool is_total, double seconds)
{
	FILE *out = view->display->out;

	for (size_t i = 0; i < nr; i++)
		for (int way = 0; way < NR_DIRECTIONS; way++)
			view->full_bar = MAX(MAX(view->full_bar, MIN_FULL_BAR),
					     rate(traffic[i].rate[way]));

	fprintf(out, "%s %.1f s; a full bar is %.0f MB/s\n\n",
		is_total ? "Mean memory traffic over" : "Memory traffic at", seconds,
		view->full_bar);
	show_rates(view, traffic, nr);
	fputc('\n', out);
	if (view->has_ratios) {
		show_ratios(view, traffic, nr);
		fputc('\n', out);
	}
	if (view->of_the_peak) {
		show_peak_shares(view, traffic, nr);
		fputc('\n', out);
	}
	for (size_t i = 0; is_total && i < nr; i++)
		show_amounts(view, &traffic[i]);
	for (size_t i = 0; is_total && view->of_the_peak && i < nr; i++)
		show_saturation(view, &traffic[i]);
	display_legend(view->display);
}

/* The frame is drawn aside, to count its lines and to replace the last one in one go. */
static void show_bars(struct output *output, const struct records *records,
		      const struct traffic *traffic, size_t nr)
{
	struct mem_view *view = output->writer.state;
	char *frame __free(text) = NULL;
	FILE *terminal = view->display->out;
	size_t size;

	display_measure(view->display);
	view->display->out = must(open_memstream(&frame, &size));
	draw_frame(view, traffic, nr, records->is_total, records->time);
	fclose(view->display->out);
	view->display->out = terminal;

	if (output->started && output->in_place)
		fprintf(terminal, CURSOR_UP, view->lines);
	else if (output->started)
		fputc('\n', terminal);
	fprintf(terminal, WRAP_OFF "%s" WRAP_ON, frame);

	view->lines = 0;
	for (size_t i = 0; i < size; i++)
		view->lines += frame[i] == '\n';
}

static void show_memory(struct output *output, const struct records *records)
{
	struct mem_view *view = output->writer.state;
	struct traffic *traffic = NULL;
	size_t nr = 0;

	if (!view)
		output->writer.state = new_array(view, 1);
	view->display = &output->display;
	for (const struct record *row = records->record; row < records->record + records->nr; row++) {
		if (!nr || row->socket != row[-1].socket || !same_text(row->target, row[-1].target))
			append(traffic, nr)->socket = row->socket;
		take_record(view, &traffic[nr - 1], row);
	}
	view->first = view->has_way[BOTH] && !view->has_way[READS] ? BOTH : READS;
	view->end = view->first == BOTH ? NR_DIRECTIONS : BOTH;

	if (output->display.terminal)
		show_bars(output, records, traffic, nr);
	else
		show_plain(output, records, traffic, nr);
	for (size_t i = 0; !output->display.terminal && records->is_total && i < nr; i++)
		if (view->of_the_peak)
			show_saturation(view, &traffic[i]);
	if (records->is_total) {
		display_legend(&output->display);
		write_notes(output->display.out, records);
	}
	free(traffic);
}

const struct view memory_view = { "table", .show = show_memory, .for_people = true };
