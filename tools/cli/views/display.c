// SPDX-License-Identifier: GPL-2.0
/* Tables, values and bars, for a terminal or as plain text. */
#include <langinfo.h>
#include <math.h>
#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/views/display.h"
#include "lib/record/number.h"

#define BAR_MIN	5
#define BAR_MAX	40

void display_measure(struct display *display)
{
	struct winsize size = {};

	ioctl(fileno(display->out), TIOCGWINSZ, &size);
	display->columns = size.ws_col ?: 80;
}

struct display display_open(const char *path)
{
	struct display display = { .out = stdout, .name = path ?: "standard output" };
	const char *term = getenv("TERM"), *no_colour = getenv("NO_COLOR");

	if (path)
		display.out = fopen(path, "we");
	if (!display.out)
		err(EXIT_FAILURE, "%s", path);

	display.terminal = isatty(fileno(display.out)) && !(term && !strcmp(term, "dumb"));
	display.colour = display.terminal && !(no_colour && *no_colour);
	display.unicode = display.terminal && !strcmp(nl_langinfo(CODESET), "UTF-8");
	display_measure(&display);
	return display;
}

int display_flush(struct display *display)
{
	int error;

	if (!fflush(display->out) && !ferror(display->out))
		return 0;
	error = errno;
	if (error != EPIPE)
		warn("cannot write to %s", display->name);
	__fpurge(display->out);
	clearerr(display->out);
	return error == EPIPE ? -EPIPE : -1;
}

struct libscols_table *table_new(const struct display *display)
{
	struct libscols_table *table = must(scols_new_table());

	scols_table_set_stream(table, display->out);
	scols_table_set_column_separator(table, "  ");
	scols_table_enable_colors(table, display->colour);
	scols_table_enable_ascii(table, !display->unicode);
	/* On a narrow terminal the library would cut digits off. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	return table;
}

struct libscols_column *table_column(struct libscols_table *table, const char *title, int width,
				     int flags)
{
	/* The library may ignore a width hint, but never makes a column narrower than its title. */
	char *padded __free(text) = format("%*s", flags & SCOLS_FL_RIGHT ? width : -width, title);

	return must(scols_table_new_column(table, padded, width, flags));
}

struct libscols_line *table_line(struct libscols_table *table, struct libscols_line *parent)
{
	return must(scols_table_new_line(table, parent));
}

void cell_set(struct libscols_line *line, size_t column, char *text)
{
	scols_line_refer_data(line, column, text);
}

char *display_value(struct display *display, struct value value, double factor, int decimals,
		    const char *suffix)
{
	const char *mark = legend_mark(&display->legend, value);
	char text[NUMBER_SIZE];

	if (is_missing(value))
		return format(MISSING);
	return format("%s%s%s", mark, number_text(text, value.amount * factor, decimals), suffix);
}

void cell_bar(const struct display *display, struct libscols_line *line, size_t column,
	      double share, int width, const char *colour)
{
	static const char * const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	long filled = share > 0 ? lround(MIN(share, 1) * width * 8) : 0;
	char *bar = must(calloc(width + 1, sizeof("█"))), *end = bar;

	for (int i = 0; i < width; i++, filled = MAX(filled - 8, 0)) {
		if (display->unicode)
			end = stpcpy(end, eighths[MIN(filled, 8)]);
		else
			*end++ = filled >= 4 ? '#' : ' ';
	}
	cell_set(line, column, bar);
	scols_cell_set_color(scols_line_get_cell(line, column), colour);
}

int bar_width(const struct display *display, int taken, int nr)
{
	return MAX(BAR_MIN, MIN(BAR_MAX, (display->columns - 1 - taken) / nr));
}

void display_legend(struct display *display)
{
	write_legend(display->out, &display->legend);
}
