// SPDX-License-Identifier: GPL-2.0
/* A frame as a plain table, or as records. */
#include "cli/top/ceiling.h"
#include "cli/top/columns.h"
#include "cli/top/print.h"

/* On a terminal the paths get what the other columns leave, but no less than this. */
#define MIN_PATH	40

static void print_rows(const struct frame *frame, struct display *display)
{
	struct libscols_table *table __free(table) = table_new(display);
	size_t nr = frame->nr, place = 0;
	const struct frame_row **row __free(array) = table_rows(frame, 0, &nr);
	struct libscols_line **line __free(array) = NULL;
	int left = display->columns;

	/* The texts are safe as they are, and the \x2d in a path is not to be escaped again. */
	scols_table_enable_noencoding(table, true);
	for (int column = 0; column < NR_TOP_COLUMNS; column++)
		if (column_is_shown(frame, column))
			table_column(table, column_title(frame, column), top_columns[column].width,
				     top_columns[column].left ? 0 : SCOLS_FL_RIGHT);
	new_array(line, nr);
	for (size_t i = 0; i < nr; i++)
		line[i] = table_line(table, NULL);

	for (int column = 0; column < NR_TOP_COLUMNS; column++) {
		size_t room = column == TOP_PATH && display->terminal ? (size_t)MAX(left, MIN_PATH) : SIZE_MAX;
		int width = top_columns[column].width;
		struct names texts __free(names) = {};

		if (!column_is_shown(frame, column))
			continue;
		texts = column_texts(frame, row, nr, column, room, display);
		for (size_t i = 0; i < nr; i++) {
			width = MAX(width, (int)strlen(texts.name[i]));
			cell_set(line[i], place, format("%s", texts.name[i]));
		}
		left -= width + strlen(scols_table_get_column_separator(table) ?: " ");
		place++;
	}
	scols_print_table(table);
}

static void print_table(const struct frame *frame, struct output *output, double seconds)
{
	struct display *display = &output->display;
	char *ceiling __free(text) = ceiling_line(frame, display, SIZE_MAX);
	struct names sockets __free(names) = socket_lines(frame, display);
	char *loss __free(text) = loss_text(frame);

	if (output->started)
		fputc('\n', display->out);
	if (ceiling)
		fprintf(display->out, "%s\n", ceiling);
	fprintf(display->out, "%s %.1f s\n", frame->span == SPAN_TOTAL ? "Over all" : "At", seconds);
	for (size_t i = 0; i < sockets.nr; i++)
		fprintf(display->out, "%s\n", sockets.name[i]);
	if (loss)
		fprintf(display->out, "%s\n", loss);
	print_rows(frame, display);
}

int frame_print(const struct frame *frame, const struct view *view, struct output *output,
		double seconds)
{
	struct records records __free(records) = {};
	char *loss __free(text) = loss_text(frame);

	if (view == &table_view) {
		print_table(frame, output, seconds);
		output->started = true;
		return display_flush(&output->display);
	}
	if (frame->lost_records && frame->span == SPAN_INTERVAL)
		warnx("at %.1f s: %s", seconds, loss);
	records = frame_records(frame, seconds);
	return output_show(output, view, &records);
}

void frame_print_notes(const struct frame *frame, FILE *out)
{
	struct records records __free(records) = frame_records(frame, 0);

	write_notes(out, &records);
}
