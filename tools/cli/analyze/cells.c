// SPDX-License-Identifier: GPL-2.0
/* Cuts lines of CSV into cells. */
#include "cli/analyze/cells.h"

static void take_cell(void *text, size_t length, void *data)
{
	struct splitter *splitter = data;
	char *cell = splitter->end;

	if (splitter->cells.nr == MAX_CELLS)
		return;
	if (length)
		memcpy(cell, text, length);
	cell[length] = '\0';
	splitter->end += length + 1;
	splitter->cells.cell[splitter->cells.nr++] = length ? trim(cell) : cell;
}

static void take_row(int terminator, void *data)
{
	((struct splitter *)data)->row_ended = true;
}

static int is_space(unsigned char c)
{
	return c == ' ';
}

void splitter_init(struct splitter *splitter, size_t size)
{
	splitter->text = must(malloc(size));
	new_array(splitter->cells.cell, MAX_CELLS);
	csv_init(&splitter->csv, 0);
	csv_set_space_func(&splitter->csv, is_space);
}

void free_splitter(struct splitter *splitter)
{
	csv_free(&splitter->csv);
	free(splitter->cells.cell);
	free(splitter->text);
}

void row_start(struct splitter *splitter, char separator, bool quoted)
{
	splitter->cells.nr = 0;
	splitter->end = splitter->text;
	splitter->row_ended = false;
	csv_set_delim(&splitter->csv, separator);
	csv_set_quote(&splitter->csv, quoted ? '"' : '\0');
}

void row_add(struct splitter *splitter, const char *text, size_t length)
{
	csv_parse(&splitter->csv, text, length, take_cell, take_row, splitter);
}

const struct cells *row_end(struct splitter *splitter)
{
	csv_fini(&splitter->csv, take_cell, take_row, splitter);
	return &splitter->cells;
}

const struct cells *split_row(struct splitter *splitter, const char *line, char separator,
			      bool quoted)
{
	row_start(splitter, separator, quoted);
	row_add(splitter, line, strlen(line));
	return row_end(splitter);
}
