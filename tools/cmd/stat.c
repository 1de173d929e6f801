// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore stat: counts any events. Nothing is kept of an interval once it is written. */
#include <math.h>
#include <sys/stat.h>

#include "cmd/cmd.h"
#include "cmd/stat.h"

struct job {
	struct names spellings;
	struct counter *counter;	/* one for each spelling */
	struct sheet sheet;
	const struct sheet_format *format;
	const char *output;
	bool all_cpus;
};

/* A comma between the slashes of an event, or within quotes there, does not end it. */
static void split_list(char *list, struct names *spellings)
{
	bool in_terms = false, quoted = false;

	for (char *start = list, *c = list; start; c++) {
		bool last = !*c;

		quoted ^= in_terms && *c == '\'';
		in_terms ^= !quoted && *c == '/';
		if (!last && (in_terms || *c != ','))
			continue;
		*c = '\0';
		if (*trim(start))
			*append(spellings->name, spellings->nr) = must(strdup(trim(start)));
		start = last ? NULL : c + 1;
	}
}

static const char *label(const struct job *job, size_t index)
{
	return job->counter[index].events.label ?: job->spellings.name[index];
}

static void resolve(struct job *job, size_t index)
{
	const char *spelling = job->spellings.name[index];
	struct events *events = &job->counter[index].events;
	struct problem problem;

	if (strpbrk(spelling, "{}") && !strchr(spelling, '\''))
		errx(EXIT_FAILURE, "%s: groups are for 'perf stat'", spelling);
	if (event_resolve(spelling, events, &problem))
		errx(EXIT_FAILURE, "%s: %s", spelling, problem.text);
	for (size_t i = 1; i < events->nr; i++)
		if (strcmp(events->event[i].unit, events->event[0].unit))
			errx(EXIT_FAILURE, "%s: %s and %s count it in different units", spelling,
			     events->event[0].pmu->name, events->event[i].pmu->name);
	for (size_t i = 0; i < index; i++)
		if (!strcmp(label(job, i), label(job, index)))
			usage_error("'%s' is listed twice", label(job, i));
}

/* Enough decimals to show a single count, within reason. */
static int decimals(double scale)
{
	return scale == floor(scale) ? 0 : fmin(fmax(ceil(-log10(scale)) + 1, 2), 12);
}

static void open_event(struct job *job, size_t index, pid_t task)
{
	struct counter *counter = &job->counter[index];
	int ret;

	counter->task = task;
	ret = counter_open(counter);
	if (ret == -EACCES && task && !counter->events.event->pmu)
		errx(EXIT_FAILURE, "%s: %s; ':u' leaves the kernel out", label(job, index),
		     counter_explain(ret));
	if (ret)
		errx(EXIT_FAILURE, "%s: %s", label(job, index), counter_explain(ret));

	for (size_t i = 0; i < counter->sockets.nr; i++)
		*append(job->sheet.row, job->sheet.nr_rows) = (struct row){
			.event = label(job, index),
			.unit = counter->events.event->unit,
			.counter = counter,
			.socket = counter->sockets.id[i],
			.decimals = decimals(counter->events.event->scale),
		};
}

static int report(void *context, enum span span, double seconds)
{
	struct job *job = context;
	struct sheet *sheet = &job->sheet;
	int ret;

	for (struct row *row = sheet->row; row < sheet->row + sheet->nr_rows; row++) {
		row->value = counter_value(row->counter, row->socket, span);
		if (span == SPAN_INTERVAL || !sheet->intervals)
			row->so_far += row->value.amount;
	}
	ret = job->format->write(sheet, span, seconds) ?: display_flush(&sheet->display);
	sheet->started = true;
	return ret;
}

static void parse_options(int argc, char **argv, struct job *job, struct run *run)
{
	static const struct option options[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "format", required_argument, NULL, 'f' },
		ALL_CPUS_OPTION, INTERVAL_OPTION, COUNT_OPTION, OUTPUT_OPTION, HELP_OPTION, {}
	};
	const char *name = "table";
	int option;

	while ((option = next_option(argc, argv, "+e:f:aI:n:o:h", options)) >= 0) {
		if (option == 'e')
			split_list(optarg, &job->spellings);
		else if (option == 'f')
			name = optarg;
		else if (option == 'a')
			job->all_cpus = true;
		else if (option == 'o')
			job->output = optarg;
		else
			run_option(run, option, optarg);
	}
	run_arguments(run, argc, argv);

	job->format = sheet_format(name);
	if (!job->format)
		usage_error("the format is table, csv, json or prometheus, not '%s'", name);
	if (!job->spellings.nr)
		usage_error("expected events, as in -e derived_socket/mem_bytes/");
	if (job->format->replaces_file && !job->output && run->interval_ns)
		usage_error("at intervals, the %s format needs a file to replace: give -o", name);
}

static void open_output(struct job *job)
{
	struct stat info;
	int ret;

	if (!job->format->replaces_file || !job->output) {
		job->sheet.display = display_open(job->output);
		return;
	}
	if (!lstat(job->output, &info) && !S_ISREG(info.st_mode))
		errx(EXIT_FAILURE, "%s: only a regular file can be replaced", job->output);

	/* Finds a bad path before the measurement, and retires the last run's counts. */
	ret = replace_file(job->output, "");
	if (ret)
		errx(EXIT_FAILURE, "%s: %s", job->output, strerror(-ret));
	job->sheet.replace = job->output;
	job->sheet.display = display_open(NULL);
}

int cmd_stat(int argc, char **argv)
{
	struct job job = {};
	struct run run = { .report = report, .context = &job };
	size_t nr;
	int status;

	parse_options(argc, argv, &job, &run);
	nr = job.spellings.nr;
	job.counter = must(calloc(nr, sizeof(*job.counter)));
	for (size_t i = 0; i < nr; i++)
		resolve(&job, i);

	run_prepare(&run);
	for (size_t i = 0; i < nr; i++)
		open_event(&job, i, job.all_cpus ? 0 : run.child);
	open_output(&job);
	job.sheet.intervals = run.interval_ns;
	status = run_measure(&run, job.counter, nr);

	for (size_t i = 0; i < nr; i++)
		free_counter(&job.counter[i]);
	free(job.counter);
	free(job.sheet.row);
	free_names(&job.spellings);
	return status;
}
