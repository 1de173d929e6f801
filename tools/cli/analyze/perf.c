// SPDX-License-Identifier: GPL-2.0
/* Finds which syntax a log of "perf stat" has, and where its runs start. */
#include "cli/analyze/perf.h"

#define STARTED		"# started on "

static const struct {
	const char *start, *what;
} other_tools[] = {
	{ "# Samples: ", "the output of 'perf report'" },
	{ "# To display the perf.data header", "the output of 'perf report'" },
	{ "command,mean,stddev", "a file of hyperfine" },
	{ "STRUCT,Info", "a file of LIKWID" },
	{ "Date,Time,", "a file of Intel PCM" },
};

static int read_start(struct perf_log *perf, char *date)
{
	struct log *log = perf->reader->log;

	date[strcspn(date, ",;\t|\"")] = '\0';
	if (!log->fact[FACT_STARTED])
		return log_set_fact(log, FACT_STARTED, date, perf->reader->problem);
	return perf_end_run(perf);
}

static int read_in(struct perf_log *perf, enum perf_syntax syntax, const char *line)
{
	switch (syntax) {
	case PERF_CSV:
		return perf_read_csv(perf, line);
	case PERF_JSON:
		return perf_read_json(perf, line);
	default:
		return perf_read_text(perf, line);
	}
}

static int read_first(struct perf_log *perf, const char *line)
{
	static const enum perf_syntax order[] = { PERF_JSON, PERF_TEXT, PERF_CSV };

	for (size_t i = 0; i < ARRAY_SIZE(other_tools); i++)
		if (starts_with(line, other_tools[i].start))
			return fail(perf->reader->problem, "this is %s, not a log from %s",
				    other_tools[i].what, "nhm-uncore or 'perf stat'");
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		int ret = read_in(perf, order[i], line);

		if (ret > 0)
			continue;
		perf->syntax = order[i];
		return ret;
	}
	return 1;
}

/* Among the counts, a line that is not understood may be a damaged one, and is not passed over. */
static int skip_line(struct perf_log *perf, const char *line)
{
	static const char * const forms[] = {
		[PERF_CSV] = "perf stat -x", [PERF_JSON] = "perf stat -j", [PERF_TEXT] = "perf stat",
	};
	bool is_outside = !perf->syntax || (perf->syntax == PERF_TEXT && !perf->in_table);

	/* A comment, or the fence around a log that was pasted into Markdown. */
	if (starts_with(line, "# ") || starts_with(line, "```"))
		return 0;
	if (!is_outside && !same_text(line, perf->banner))
		return fail(perf->reader->problem, "not a line of '%s'", forms[perf->syntax]);
	if (!perf->banner)
		perf->banner = format("%s", line);
	perf->nr_skipped += !perf->syntax;
	return 0;
}

int perf_read_line(struct perf_log *perf, char *line)
{
	char *started = line + (*line == '"');
	int ret;

	line[strcspn(line, "\n")] = '\0';
	if (starts_with(started, STARTED))
		return read_start(perf, started + strlen(STARTED));
	ret = perf->syntax ? read_in(perf, perf->syntax, line) : read_first(perf, line);
	free_names(&perf->kept);
	return ret > 0 ? skip_line(perf, line) : ret;
}

int perf_finish(struct perf_log *perf)
{
	if (!perf->syntax)
		return 0;
	perf->reader->log->from_perf = true;
	if (perf->nr_skipped)
		perf_note(perf, "what stands above perf's output is left out");
	return perf_end_run(perf) ?: perf_add_totals(perf);
}

void free_perf_log(struct perf_log *perf)
{
	free_perf_values(perf->values);
	free_names(&perf->columns);
	free(perf->banner);
}
