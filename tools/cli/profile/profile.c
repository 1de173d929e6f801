// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore profile: metrics for each function, source line or object. */
#include <limits.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/measure.h"
#include "cli/profile/show.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"

#define MAX_FREQUENCY	100000
#define MAX_PERIOD	(1ULL << 40)

enum { OPTION_BY = LONG_ONLY, OPTION_ROWS, OPTION_METRIC_FILE };

static const struct format {
	const char *name;
	void (*show)(struct shown *shown);
	size_t rows;		/* of its table, unless the user says; 0 if it has none */
	bool has_stacks, is_binary;
} formats[] = {
	{ "table", show_table, 20 },
	{ "csv", show_csv },
	{ "json", show_json },
	{ "folded", show_folded, 0, true },
	{ "pprof", show_pprof, 0, true, true },
	{ "html", show_html, 500, true },
};

struct request {
	struct job job;		/* first, for the options that other subcommands have too */
	struct profile profile;
	struct shown shown;
	const struct format *format;
	size_t nr_asked;	/* items that the user has named */
};

/* Some guests can count, but get no interrupt from their counters. */
static bool cores_can_sample(void)
{
	struct event cycles = {
		{ PERF_TYPE_HARDWARE, { PERF_COUNT_HW_CPU_CYCLES } }, .modifiers = EXCLUDE_KERNEL
	};

	return has_core_pmu(this_machine()) && !event_try_sampling(this_machine(), &cycles);
}

static int select_defaults(struct request *request, struct problem *problem)
{
	struct selection *selection = &request->profile.session.selection;

	if (!cores_can_sample()) {
		if (may_count_own_tasks(this_machine()))
			names_add(&selection->left_out,
				  format("%s, so this is CPU time and page faults",
					 has_core_pmu(this_machine()) ?
					 "this machine's counters cannot take samples" :
					 why_no_core_pmu(this_machine())));
		return select_events(selection, "page-faults", problem);
	}
	/* Each is what any CPU may have, and one that this CPU lacks is not missed. */
	if (select_group(selection, "topdown", problem) == -ENOENT)
		select_group(selection, "stalls", problem);
	select_metric(selection, "ipc", problem);
	select_metric(selection, "task_dram_bytes", problem);
	for (size_t i = 0; i < selection->nr; i++) {
		selection->item[i].optional = true;
		selection->item[i].if_present = true;
	}
	request->shown.hides_time = true;
	return 0;
}

static int select_asked(struct profile *profile, struct problem *problem)
{
	struct selection *selection = &profile->session.selection;
	struct request *request = profile->data;
	const struct job *job = &request->job;
	int ret = 0;

	for (size_t i = 0; i < job->files.nr && !ret; i++)
		ret = select_file(selection, job->files.name[i], problem);
	for (size_t i = 0; i < job->events.nr && !ret; i++)
		ret = select_events(selection, job->events.name[i], problem);
	for (size_t i = 0; i < job->metrics.nr && !ret; i++)
		ret = select_metrics(selection, job->metrics.name[i], problem);
	request->nr_asked = selection->nr;
	return ret || selection->nr ? ret : select_defaults(request, problem);
}

/* The first thing that the user has asked for, if that is a sum of events; else the time. */
static const struct item *item_to_sort_by(const struct request *request)
{
	const struct profile *profile = &request->profile;
	const struct item *first = profile->session.selection.item;
	double *weights __free(array) = request->nr_asked ? estimate_weights(profile, first) : NULL;

	return weights ? first : profile->time;
}

static int show(struct request *request)
{
	const struct format *format = request->format;
	struct shown *shown = &request->shown;
	struct problem problem;
	int ret;

	shown->profile = &request->profile;
	shown->order = item_to_sort_by(request);
	shown->max_rows = shown->max_rows ?: format->rows;
	if ((format->has_stacks && profile_resolve(shown->profile, SYMBOLS_LINES, &problem)) ||
	    places_find(&shown->places, shown->profile, shown->kind, shown->order, &problem))
		return -complain(&problem);
	if (!shown->output.display.out)
		shown->output.display = display_open(request->job.path);
	format->show(shown);
	ret = display_flush(&shown->output.display);
	if (!format->rows) {
		struct names notes __free(names) = shown_notes(shown);

		print_warnings(&notes);
	}
	return ret;
}

/* Returns the exit status. */
static int sample_and_show(struct request *request, struct child *child)
{
	struct profile *profile = &request->profile;
	char **command = request->job.command;
	int status = STILL_RUNNING, ret;
	struct problem problem;

	if (command)
		child_fork(child, command);
	if (profile_open(profile, child->pid, &problem))
		return complain(&problem);
	if (!request->job.path || !check_output_path(request->job.path, false))
		request->shown.output.display = display_open(request->job.path);
	if (request->format->is_binary && request->shown.output.display.out &&
	    isatty(fileno(request->shown.output.display.out)))
		usage_error("the %s format is not for a terminal: give -o", request->format->name);

	request->shown.output.writer.start = time(NULL);
	profile_start(profile);
	if (command)
		status = child_release(child, *command);
	if (status != STILL_RUNNING)
		return status;
	if (!command && isatty(STDERR_FILENO))
		warnx("sampling; Ctrl-C ends it");
	while ((status = child_wait(child, profile->due_ns)) == STILL_RUNNING)
		profile_tend(profile);
	profile_stop(profile);

	/* Naming addresses can take a while, and a second Ctrl-C is to end that. */
	unblock_interrupt();
	request->shown.has_command = command;
	request->shown.failed = command && (status || child->interrupted);
	ret = show(request);
	if (ret == -EPIPE)
		return EXIT_SIGNAL + SIGPIPE;
	return ret && !status ? EXIT_FAILURE : status;
}

static int run_request(struct request *request)
{
	struct session *session = &request->profile.session;
	struct problem problem;
	struct child child;
	int status = profile_prepare(&request->profile, &problem);

	print_warnings(&session->selection.catalog.warnings);
	if (status == -EEXIST)
		usage_error("%s", problem.text);
	if (status)
		return complain(&problem);
	print_left_out(&session->selection.left_out);
	child_init(&child, &session->target, request->job.command);
	status = sample_and_show(request, &child);
	free_child(&child);
	return status;
}

static int run_profile(int argc, char **argv)
{
	struct request request = { .profile = { .select = select_asked, .data = &request },
				   .format = formats };
	char *subject __free(text) = NULL;
	int status;

	argv = parse_options(argc, argv, &request, INT_MAX);
	request.job.command = *argv ? argv : NULL;
	settle_whole_target(&request.job);
	if (request.profile.frequency && request.profile.period)
		usage_error("give either -F or -c");
	if (request.shown.max_rows && !request.format->rows)
		usage_error("--rows is for a table, and %s has everything", request.format->name);
	request.profile.stacks |= request.format->has_stacks;
	subject = describe_subject(&request.job);
	request.shown.output.writer.subject = subject;
	request.profile.session.target = request.job.session.target;
	request.profile.session.target.machine = this_machine();
	request.job.session.target = (struct target){};

	status = run_request(&request);
	free_places(&request.shown.places);
	free_writer(&request.shown.output.writer);
	free_profile(&request.profile);
	free_job(&request.job);
	return status;
}

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	usage_error("the format is table, csv, json, folded, pprof or html, not '%s'", name);
}

static void take_option(void *input, int option, const char *value)
{
	struct request *request = input;
	int kind;

	switch (option) {
	case 'g':
		request->profile.stacks = true;
		break;
	case 'F':
		request->profile.frequency = number_in(value, 1, MAX_FREQUENCY,
						       "the frequency is a number");
		break;
	case 'c':
		request->profile.period = number_in(value, 1, MAX_PERIOD, "the period is a number");
		break;
	case 'f':
		request->format = find_format(value);
		break;
	case 'o':
		request->job.path = value;
		break;
	case OPTION_BY:
		kind = find_text(value, place_kind_names, NR_PLACE_KINDS);
		if (kind < 0)
			usage_error("--by takes function, line or object, not '%s'", value);
		request->shown.kind = kind;
		break;
	case OPTION_ROWS:
		request->shown.max_rows = !strcmp(value, "all") ? SIZE_MAX :
					  number_in(value, 1, INT_MAX, "the rows are 'all' or a number");
		break;
	case OPTION_METRIC_FILE:
		names_add_copy(&request->job.files, value);
		break;
	}
}

static const struct options profile_options = { take_option, {
	METRIC_FILE_OPTION(OPTION_METRIC_FILE),
	{ "stacks", 'g', NULL, 0, "keep call stacks, which need frame pointers" },
	{ "frequency", 'F', "HZ", 0, "samples of each event in a second of CPU time" },
	{ "period", 'c', "N", 0, "a sample for every N events, or nanoseconds of a clock" },
	{ NULL, 0, NULL, 0, "Output:", 2 },
	{ "by", OPTION_BY, "PLACE", 0, "a row for each function, line or object" },
	{ "rows", OPTION_ROWS, "N", 0, "how many rows a table has, or 'all'" },
	{ "format", 'f', "FORMAT", 0, "table, csv or json; with stacks, folded, pprof or html" },
	{ "output", 'o', "FILE", 0, "write there instead of to standard output" },
	{}
} };

const struct command profile_command = {
	"profile", run_profile, "[-- COMMAND]", "Show metrics for each function",
	{ &event_options, &target_options, &profile_options }, true,
	.examples = "-- ./app\tTime, TopDown, IPC and DRAM bytes of each function\n"
		    "-e page-faults --by line -- ./app\tThe lines that fault\n"
		    "-p \"$(pidof app)\" -- sleep 10\tTen seconds of a running process\n"
		    "-f html -o app.html -- ./app\tA flame graph, coloured by TopDown\n",
};
