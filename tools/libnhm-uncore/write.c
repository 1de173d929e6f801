// SPDX-License-Identifier: GPL-2.0
/* The values of all regions, as a table or a log. */
#include "lib/record/write.h"
#include "libnhm-uncore/summary.h"

/* All that a call allocates hangs from here, so that it is freed however the call ends. */
struct output {
	struct summary summary;
	void (*write)(struct writer *writer, const struct records *records);
	struct writer writer;
	char *text;
	size_t length;
};

static void free_output(struct output *output)
{
	if (output->writer.out)
		fclose(output->writer.out);
	free(output->text);
	free_writer(&output->writer);
	free_summary(&output->summary);
}

static int render(void *data)
{
	struct output *output = data;
	struct nhm_session *session = output->summary.session;
	struct writer *writer = &output->writer;
	const struct records *records;

	writer->subject = program_invocation_name;
	writer->processor = machine_processor(&session->machine)->name;
	writer->start = session->start;
	writer->out = must(open_memstream(&output->text, &output->length));
	records = summarize(&output->summary, session->region, session->nr_regions);
	if (!guard_ran_out() && !output->summary.by_thread)
		summary_add_sizes(&output->summary);
	if (guard_ran_out())
		return 0;
	output->write(writer, records);
	if (fflush(writer->out) || ferror(writer->out))
		out_of_memory();
	return 0;
}

/* The stream is the program's, and may block or call back. So it is written without the lock. */
static int write_regions(struct nhm_session *session, FILE *out, const char *format, bool by_thread)
{
	static const struct {
		const char *name;
		void (*write)(struct writer *writer, const struct records *records);
	} formats[] = {
		{ "table", write_table }, { "csv", write_csv }, { "json", write_json },
		{ "prometheus", write_prometheus },
	};
	struct output output __free(output) = { { session, by_thread } };
	char message[128], reason[64];
	int ret;

	for (size_t i = 0; format && i < ARRAY_SIZE(formats); i++)
		if (!strcmp(format, formats[i].name))
			output.write = formats[i].write;
	if (!output.write)
		return set_error(NHM_ERROR_USAGE, "the format is table, csv, json or prometheus");
	if (!out)
		return set_error(NHM_ERROR_USAGE, "the stream is NULL");
	ret = session_run(session, render, &output);
	if (ret || (fwrite(output.text, 1, output.length, out) == output.length && !fflush(out)))
		return ret;
	snprintf(message, sizeof(message), "cannot write: %s", strerror_r(errno, reason, sizeof(reason)));
	return set_error(NHM_ERROR_WRITE, message);
}

int nhm_write(struct nhm_session *session, FILE *out, const char *format)
{
	return write_regions(session, out, format, false);
}

int nhm_write_threads(struct nhm_session *session, FILE *out, const char *format)
{
	return write_regions(session, out, format, true);
}
