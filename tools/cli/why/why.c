// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore why: from the top of the tree to the functions behind the bottleneck. */
#include <limits.h>

#include "cli/why/answer.h"
#include "lib/events/cores.h"

#define WINDOW_MS	200
#define MIN_WINDOW_MS	20
#define MAX_WINDOW_MS	60000

enum { OPTION_WINDOW = LONG_ONLY, OPTION_METRIC_FILE };

struct request {
	struct job job;		/* first, for the options that other subcommands have too */
	struct walk walk;
	struct output output;
};

/* Returns as output_show(). */
static int show(struct request *request)
{
	struct answer answer __free(answer) = answer_of(&request->walk);
	struct output *output = &request->output;

	if (!output->display.out)
		output->display = display_open(request->job.path);
	if (request->job.view)
		return answer_write(output, request->job.view, &answer);
	answer_print(&output->display, &answer);
	return display_flush(&output->display);
}

static int run_request(struct request *request)
{
	struct walk *walk = &request->walk;
	struct problem problem;
	int status, ret;

	if (!has_core_pmu(this_machine())) {
		fail(&problem, "%s", why_no_core_pmu(this_machine()));
		return complain(&problem);
	}
	if (walk_prepare(walk, &problem))
		return complain(&problem);
	if (!request->job.path || !check_output_path(request->job.path, false))
		request->output.display = display_open(request->job.path);
	request->output.writer.start = time(NULL);
	status = walk_start(walk);
	if (status != STILL_RUNNING)
		return status;
	status = walk_on(walk);
	unblock_interrupt();
	ret = show(request);
	if (ret == -EPIPE)
		return EXIT_SIGNAL + SIGPIPE;
	return !status && (ret || walk->failure) ? EXIT_FAILURE : status;
}

static int run_why(int argc, char **argv)
{
	struct request request = { .walk = { { &request.job }, WINDOW_MS * NSEC_PER_MSEC } };
	char *subject __free(text) = NULL;
	int status;

	argv = parse_options(argc, argv, &request, INT_MAX);
	request.job.command = *argv ? argv : NULL;
	settle_whole_target(&request.job);
	subject = describe_subject(&request.job);
	request.output.writer.subject = subject;

	status = run_request(&request);
	free_walk(&request.walk);
	free_writer(&request.output.writer);
	free_job(&request.job);
	return status;
}

/* NULL for the table, which is no view of records. */
static const struct view *find_view(const char *name)
{
	if (!strcasecmp(name, csv_view.name))
		return &csv_view;
	if (!strcasecmp(name, json_view.name))
		return &json_view;
	if (strcasecmp(name, "table"))
		usage_error("the format is table, csv or json, not '%s'", name);
	return NULL;
}

static void take_option(void *input, int option, const char *value)
{
	struct request *request = input;

	switch (option) {
	case OPTION_WINDOW:
		request->walk.window_ns = NSEC_PER_MSEC * number_in(value, MIN_WINDOW_MS, MAX_WINDOW_MS,
								    "the window is a number of milliseconds");
		break;
	case OPTION_METRIC_FILE:
		names_add_copy(&request->job.files, value);
		break;
	case 'f':
		request->job.view = find_view(value);
		break;
	case 'o':
		request->job.path = value;
		break;
	case 'D':
		counting_options.take(&request->job, option, value);
		break;
	}
}

static const struct options why_options = { take_option, {
	{ "window", OPTION_WINDOW, "MS", 0, "count each level for this long; 200 unless given" },
	METRIC_FILE_OPTION(OPTION_METRIC_FILE),
	{ "delay", 'D', "MS", 0, "start counting this much later", 1 },
	{ NULL, 0, NULL, 0, "Output:", 2 },
	{ "format", 'f', "FORMAT", 0, "table, csv or json" },
	{ "output", 'o', "FILE", 0, "write there instead of to standard output" },
	{}
} };

const struct command why_command = {
	"why", run_why, "[-- COMMAND]", "Find the bottleneck, and the functions behind it",
	{ &target_options, &why_options }, true,
	.examples =
	"-- ./app\tWhat holds a program back, where, and what to try\n"
	"-p 1234\tThe same for a running service, in about two seconds\n"
	"-G system.slice/db.service -- sleep 30\tIts main phase over half a minute\n",
};
