// SPDX-License-Identifier: GPL-2.0
/* The columns of top's table: their values, their text and their order. */
#include <inttypes.h>

#include "cli/top/columns.h"
#include "lib/names/shorten.h"

const struct top_column_type top_columns[NR_TOP_COLUMNS] = {
	{ "pid", "PID", 7, false, -1, .help = "the process" },
	{ "name", "NAME", 15, true, -1, .help = "its name; or the cgroup's pod, container, unit or path" },
	{ "container", "CONTAINER", 15, true, -1, .help = "that the process is in" },
	{ "dram", "DRAM MB/s", 9, false, DRAM_BANDWIDTH, 1, "", "its own reads from DRAM" },
	{ "share", "SHARE", 5, false, DRAM_BYTES, 0, "%", "of all reads on the machine" },
	{ "remote", "REMOTE", 6, false, REMOTE_SHARE, 0, "%", "of its reads, from another socket" },
	{ "ipc", "IPC", 5, false, IPC, 2, "", "instructions in each cycle" },
	{ "cpu", "CPU", 6, false, -1, 0, "%", "its time, in percent of one CPU" },
	{ "topdown", "TOPDOWN", 20, true, -1, 0, "%", "the largest part of its issue slots" },
	{ "path", "CGROUP", 24, true, -1, .help = "the cgroup's path" },
};

bool column_is_shown(const struct frame *frame, enum top_column column)
{
	int metric = top_columns[column].metric;

	if (column == TOP_PID)
		return !frame->kind->is_cgroup;
	if (column == TOP_CONTAINER || column == TOP_PATH)
		return frame->has_names && frame->kind->is_cgroup == (column == TOP_PATH);
	if (column == TOP_TOPDOWN)
		return frame->sources->topdown.nr;
	return metric < 0 || frame->sources->item[metric] >= 0;
}

const char *column_title(const struct frame *frame, enum top_column column)
{
	bool has_paths = column == TOP_NAME && frame->kind->is_cgroup && !frame->has_names;

	return top_columns[has_paths ? TOP_PATH : column].title;
}

/* The largest part is no more exact than any that it was compared with. */
static struct value topdown_value(const struct frame *frame, const struct frame_row *row,
				  const char **label)
{
	const struct ids *parts = &frame->sources->topdown;
	struct value value = { .counted = 1 };
	const struct record *largest;
	struct record *part;

	new_array(part, parts->nr);
	for (size_t i = 0; i < parts->nr; i++) {
		part[i] = frame->item[parts->id[i]];
		part[i].value = row->value[parts->id[i]];
		value.counted = MIN(value.counted, part[i].value.counted);
		value.estimate |= part[i].value.estimate;
	}
	largest = largest_part(part, parts->nr, NULL);
	if (largest)
		*label = record_label(largest);
	/* Parts from different turns need not add up. */
	value.amount = largest ? MIN(largest->value.amount, 100) : NAN;
	free(part);
	return value;
}

static struct value column_value(const struct frame *frame, const struct frame_row *row,
				 enum top_column column, const char **label)
{
	switch (column) {
	case TOP_SHARE:
		return row->share;
	case TOP_CPU:
		return (struct value){ 100 * row->cpus.amount, row->cpus.counted, row->cpus.estimate };
	case TOP_TOPDOWN:
		return topdown_value(frame, row, label);
	default:
		return frame_value(frame, row, top_columns[column].metric);
	}
}

static const char *name_in(const struct frame_row *row, enum top_column column)
{
	return (column == TOP_NAME ? row->label : column == TOP_PATH ? row->path : row->container) ?: "";
}

static char *column_text(const struct frame *frame, const struct frame_row *row,
			 enum top_column column, struct display *display)
{
	const struct top_column_type *type = &top_columns[column];
	char *number __free(text) = NULL, *text __free(text) = NULL;
	const char *label = NULL;
	struct value value;

	if (column_is_name(column))
		return format("%s", name_in(row, column));
	if (!row->id && column != TOP_DRAM && column != TOP_SHARE)
		return format("%s", "");
	if (column == TOP_PID)
		return format("%" PRIu64, row->id);

	value = column_value(frame, row, column, &label);
	number = display_value(display, value, 1, type->decimals, type->suffix);
	if (column != TOP_TOPDOWN)
		return format("%s", number);
	text = format("%4s %s", number, is_missing(value) ? "" : label);
	return one_line(text);
}

const struct frame_row **table_rows(const struct frame *frame, size_t first, size_t *nr)
{
	size_t end = first + MIN(*nr, frame->nr - first);
	const struct frame_row **rows = NULL;

	*nr = 0;
	while (first < end)
		*append(rows, *nr) = &frame->row[first++];
	if (frame->others.value && column_is_shown(frame, TOP_DRAM))
		*append(rows, *nr) = &frame->others;
	if (frame->rest.value && column_is_shown(frame, TOP_DRAM))
		*append(rows, *nr) = &frame->rest;
	return rows;
}

struct names column_texts(const struct frame *frame, const struct frame_row **row, size_t nr,
			  enum top_column column, size_t width, struct display *display)
{
	struct names texts = {}, shorter;

	for (size_t i = 0; i < nr; i++)
		names_add(&texts, column_text(frame, row[i], column, display));
	if (!column_is_name(column))
		return texts;
	shorter = shorten_all(&texts, width);
	free_names(&texts);
	return shorter;
}

/* Negative if @a is the greater. */
static int compare_values(struct value a, struct value b, bool reversed)
{
	int result = (a.amount < b.amount) - (a.amount > b.amount);

	if (is_missing(a) || is_missing(b))
		return is_missing(a) - is_missing(b);
	return reversed ? -result : result;
}

struct sorting {
	const struct frame *frame;
	struct order order;
};

/* Ties go by CPU time. TopDown keeps those with the same largest part together. */
static int compare_rows(const void *first, const void *second, void *closure)
{
	const struct frame_row *a = first, *b = second;
	const struct sorting *sorting = closure;
	enum top_column column = sorting->order.column;
	int sign = sorting->order.reversed ? -1 : 1, by_id = (a->id > b->id) - (a->id < b->id);
	const char *label[2] = { "", "" };
	struct value value[2];

	if (column == TOP_PID)
		return sign * by_id;
	if (column_is_name(column))
		return !*name_in(a, column) - !*name_in(b, column) ?:
		       sign * (strverscmp(name_in(a, column), name_in(b, column)) ?: by_id);
	value[0] = column_value(sorting->frame, a, column, &label[0]);
	value[1] = column_value(sorting->frame, b, column, &label[1]);
	if (!is_missing(value[0]) && !is_missing(value[1]) && label[0] != label[1])
		return sign * strcmp(label[0], label[1]);
	return compare_values(value[0], value[1], sorting->order.reversed) ?:
	       compare_values(a->cpus, b->cpus, false) ?: by_id;
}

void frame_sort(struct frame *frame, struct order order)
{
	struct sorting sorting = { frame, order };

	if (frame->nr)
		qsort_r(frame->row, frame->nr, sizeof(*frame->row), compare_rows, &sorting);
}

char *loss_text(const struct frame *frame)
{
	if (!frame->lost_records)
		return frame->why_partial ? format("The rows are partial: %s", frame->why_partial) : NULL;
	return format("%" PRIu64 " records were lost: the rows lack what ran meanwhile",
		      frame->lost_records);
}
