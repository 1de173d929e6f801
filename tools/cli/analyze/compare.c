// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore compare: two logs or two commands side by side, and limits on what may change. */
#include "cli/analyze/read.h"
#include "cli/analyze/rounds.h"
#include "cli/measure.h"

enum {
	OPTION_ABOVE = LONG_ONLY, OPTION_BELOW, OPTION_IGNORE_FAILURE, OPTION_TOTALS, OPTION_RATES,
	OPTION_RUN, OPTION_WARMUP, OPTION_PREPARE, OPTION_SEED, OPTION_METRIC_FILE,
};

static const struct format {
	const char *name;
	void (*print)(struct display *display, const struct comparison *comparison);
} formats[] = {
	{ "table", print_comparison },
	{ "json", print_comparison_json },
	{ "markdown", print_comparison_markdown },
};

struct request {
	struct comparison comparison;
	const struct format *format;
	enum basis basis;
	struct contest contest;
	bool has_run_option;
};

/* The name of an event may hold an '=' too. */
static void add_limit(struct gate *gate, const char *text, int direction)
{
	char *equals = strrchr(text, '='), *end = NULL;
	double percent = equals ? strtod(equals + 1, &end) : NAN;
	char *name __free(text) = NULL;

	if (direction < 0)
		percent = fabs(percent);
	if (!isfinite(percent) || percent < 0 || equals == text || end == equals + 1 ||
	    (*end && strcmp(end, "%")))
		usage_error("'%s' is not NAME=PERCENT, such as ipc=5", text);
	name = must(strndup(text, equals - text));
	*append(gate->limit, gate->nr) = (struct limit){ must(strdup(trim(name))), percent, direction };
}

static const struct format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	usage_error("the format is table, json or markdown, not '%s'", name);
}

static void take_option(void *input, int option, const char *value)
{
	enum basis basis = option == OPTION_TOTALS ? BASIS_TOTALS : BASIS_RATES;
	struct request *request = input;

	switch (option) {
	case OPTION_ABOVE:
	case OPTION_BELOW:
		add_limit(&request->comparison.gate, value, option == OPTION_ABOVE ? 1 : -1);
		break;
	case OPTION_IGNORE_FAILURE:
		request->comparison.gate.ignore_failure = true;
		request->contest.ignore_failure = true;
		break;
	case 'f':
		request->format = find_format(value);
		break;
	default:
		if (request->basis && request->basis != basis)
			usage_error("give only one of --totals and --rates");
		request->basis = basis;
	}
}

static void add_command(const char **command, const char *text, const char *option)
{
	if (command[AFTER])
		usage_error("%s can be given twice at most: for A, and for B", option);
	command[!!command[BEFORE]] = text;
}

static void take_run_option(void *input, int option, const char *value)
{
	struct request *request = input;
	struct contest *contest = &request->contest;
	struct passes *passes = &contest->passes;

	request->has_run_option = true;
	switch (option) {
	case OPTION_RUN:
		add_command(contest->command, value, "--run");
		break;
	case OPTION_PREPARE:
		add_command(contest->prepare, value, "--prepare");
		break;
	case 'r':
		contest->rounds = number_in(value, 1, MAX_ROUNDS, "the rounds are a number");
		break;
	case OPTION_WARMUP:
		contest->warmup = number_in(value, 0, MAX_ROUNDS, "the warm-up is a number of rounds");
		break;
	case OPTION_SEED:
		contest->seed = number_in(value, 0, UINT32_MAX, "the seed is a number");
		break;
	default:
		names_add(option == 'e' ? &passes->events : option == 'M' ? &passes->metrics :
			  &passes->files, must(strdup(value)));
	}
}

static const struct options options = { take_option, {
	{ "fail-above", OPTION_ABOVE, "NAME=PERCENT", 0, "fail if NAME rose by more than that" },
	{ "fail-below", OPTION_BELOW, "NAME=PERCENT", 0, "fail if NAME fell by more than that" },
	{ "ignore-failure", OPTION_IGNORE_FAILURE, NULL, 0, "compare even if a command failed" },
	{ "totals", OPTION_TOTALS, NULL, 0, "each log covers a whole job: compare its totals" },
	{ "rates", OPTION_RATES, NULL, 0, "compare counts per second" },
	{ "format", 'f', "FORMAT", 0, "table, json or markdown" },
	{}
} };

static const struct options run_options = { take_run_option, {
	{ NULL, 0, NULL, 0, "In place of logs:" },
	{ "run", OPTION_RUN, "COMMAND", 0, "twice: the commands A and B, which run without a shell" },
	{ "repeat", 'r', "N", 0, "rounds of both; by default 12, or more of quick commands" },
	{ "warmup", OPTION_WARMUP, "N", 0, "rounds before those, which do not count; by default 1" },
	{ "prepare", OPTION_PREPARE, "COMMAND", 0, "run this before each run; twice for A and for B" },
	{ "seed", OPTION_SEED, "N", 0, "of the random order" },
	{ "event", 'e', "LIST", 0, "count these, not cycles, instructions and TopDown" },
	{ "metrics", 'M', "LIST", 0, "likewise, metrics and groups of metrics" },
	METRIC_FILE_OPTION(OPTION_METRIC_FILE),
	{}
} };

static void warn_of_differences(const struct log *logs)
{
	static const char * const names[] = {
		[FACT_HOST] = "hosts", [FACT_MACHINE] = "machines", [FACT_KERNEL] = "kernels"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *before = logs[BEFORE].fact[i], *after = logs[AFTER].fact[i];

		if (before && after && strcmp(before, after))
			warnx("warning: the %s differ: '%s' and '%s'", names[i], before, after);
	}
	for (int side = 0; side < NR_SIDES; side++)
		for (size_t i = 0; i < logs[side].notes.nr; i++)
			warnx("note: %s: %s", logs[side].name, logs[side].notes.name[i]);
}

static int compare_logs(struct request *request, char **path)
{
	struct log *logs = request->comparison.logs;
	struct problem problem;

	if (request->has_run_option)
		usage_error("give --run twice: the commands A and B");
	if (!path[BEFORE] || !path[AFTER])
		usage_error("give two logs, the one before and the one after, or --run twice");
	if (!strcmp(path[BEFORE], "-") && !strcmp(path[AFTER], "-"))
		usage_error("only one log can come from standard input");
	if (log_read(&logs[BEFORE], path[BEFORE], &problem) ||
	    log_read(&logs[AFTER], path[AFTER], &problem))
		return complain(&problem);
	for (int side = 0; side < NR_SIDES && request->basis == BASIS_RATES; side++) {
		if (!logs[side].seconds) {
			fail(&problem, "%.200s has no rates: it does not say how long it took",
			     logs[side].name);
			return complain(&problem);
		}
	}
	warn_of_differences(logs);
	request->comparison.changes = find_changes(logs, request->basis);
	if (logs[BEFORE].is_profile || logs[AFTER].is_profile)
		compare_profiles(&request->comparison);
	return 0;
}

static int compare_commands(struct request *request, char **rest)
{
	struct comparison *comparison = &request->comparison;
	struct contest *contest = &request->contest;
	int status;

	if (*rest)
		usage_error("unexpected argument '%s': put each command in quotes", *rest);
	if (request->basis == BASIS_RATES)
		usage_error("--run compares whole runs, so --rates cannot apply");
	contest->prepare[AFTER] = contest->prepare[AFTER] ?: contest->prepare[BEFORE];
	status = run_rounds(contest, comparison);
	if (status)
		return status;
	comparison->changes = find_paired_changes(comparison->logs);
	explain_rounds(comparison);
	return 0;
}

static int conclude(struct request *request)
{
	struct comparison *comparison = &request->comparison;
	struct display display = display_open(NULL);
	int status = gate_check(&comparison->gate, comparison->logs, &comparison->changes);

	request->format->print(&display, comparison);
	if (display_flush(&display) == -1)
		status = EXIT_FAILURE;
	for (size_t i = 0; i < comparison->gate.messages.nr; i++)
		warnx("%s", comparison->gate.messages.name[i]);
	return status;
}

static int run_compare(int argc, char **argv)
{
	struct request request = { .format = formats, .contest = { .warmup = 1, .seed = now_ns() } };
	char **rest = parse_options(argc, argv, &request, NR_SIDES);
	int status;

	status = request.contest.command[AFTER] ? compare_commands(&request, rest) :
						  compare_logs(&request, rest);
	status = status ?: conclude(&request);
	free_comparison(&request.comparison);
	free_passes(&request.contest.passes);
	return status;
}

static void more_help(FILE *out)
{
	fputs("\nA log is from '-f csv' or '-f json', or from 'perf stat'. '-' is standard input.\n"
	      "The exit status is 3 for a change beyond a limit, 4 if that may be chance, and 1\n"
	      "if a limit cannot be checked or a command failed.\n", out);
}

const struct command compare_command = {
	"compare", run_compare, "BEFORE AFTER\n--run A --run B",
	"Set two logs or two commands side by side", { &options, &run_options }, false, more_help,
	.examples =
	"--run ./old --run ./new\tWhich command is faster, by how much, and why\n"
	"--fail-above duration_time=5 before.csv after.csv\tA gate for CI: fail if the job takes 5% longer\n",
};
