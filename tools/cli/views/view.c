// SPDX-License-Identifier: GPL-2.0
/* Sends records through a view, to a stream or to a file that is replaced each time. */
#include "cli/process.h"
#include "cli/views/view.h"

const struct view table_view = { "table", write_table, .for_people = true };
const struct view csv_view = { "csv", write_csv, .needs_parts = true };
const struct view json_view = { "json", write_json, .needs_parts = true };
const struct view prometheus_view = {
	"prometheus", write_prometheus, .replaces_file = true, .needs_parts = true
};

static int show_in_file(struct output *output, const struct view *view, const struct records *records)
{
	char *text __free(text) = NULL;
	size_t size;
	int ret;

	output->writer.out = must(open_memstream(&text, &size));
	view->write(&output->writer, records);
	fclose(output->writer.out);
	ret = replace_file(output->replace, must(text));
	if (ret)
		warnx("cannot replace %s: %s", output->replace, strerror(-ret));
	return ret ? -1 : 0;
}

int output_show(struct output *output, const struct view *view, const struct records *records)
{
	struct writer *writer = &output->writer;
	int ret = 0;

	/* The page of the last interval has the total. */
	if (view->replaces_file && records->is_total && output->started)
		return 0;
	if (!writer->started && !view->for_people && !view->replaces_file)
		writer->processor = this_processor()->name;
	writer->out = output->display.out;
	writer->unicode = output->display.unicode;
	if (output->replace)
		ret = show_in_file(output, view, records);
	else if (view->write)
		view->write(writer, records);
	else
		view->show(output, records);
	output->started = true;
	return ret ?: display_flush(&output->display);
}
