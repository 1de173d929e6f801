// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore: finds the subcommand, and holds what all of them share of the command line. */
#include <locale.h>
#include <stdarg.h>

#include "cmd/cmd.h"

#define MIN_INTERVAL_MS	10
#define MAX_INTERVAL_MS	(24 * 60 * 60 * 1000)

#define OUTPUT_HELP	"  -o, --output FILE    write there instead of to standard output\n"
#define ALL_CPUS_HELP	"  -a, --all-cpus       count every CPU, not just the command\n"
#define INTERVAL_HELP	"  -I, --interval MS    report this often (default without a command: 1000)\n" \
			"  -n, --count N        stop after N intervals\n"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *arguments;
	const char *summary;
	const char *options;
} commands[] = {
	{ "status", cmd_status, "", "Show what is loaded, and each obstacle with its remedy", "" },
	{ "load", cmd_load, " [PARAMETER=VALUE]...", "Load the module", "" },
	{ "unload", cmd_unload, "", "Unload the module", "" },
	{ "list", cmd_list, " [OPTION] [PATTERN]", "List events and metrics",
	  "      --names          print the names alone\n"
	  "      --json           print JSON\n" },
	{ "mem", cmd_mem, " [OPTION]... [-- COMMAND]", "Show the memory traffic of each socket",
	  INTERVAL_HELP OUTPUT_HELP
	  "      --no-channels    leave the channels out, so that nothing is multiplexed\n" },
	{ "topdown", cmd_topdown, " [OPTION]... -- COMMAND", "Show where the issue slots go",
	  ALL_CPUS_HELP OUTPUT_HELP },
	{ "cpi", cmd_cpi, " [OPTION]... -- COMMAND", "Show where the cycles per instruction go",
	  ALL_CPUS_HELP OUTPUT_HELP },
	{ "stat", cmd_stat, " -e LIST [OPTION]... [-- COMMAND]", "Count any events and metrics",
	  "  -e, --event LIST     events and metrics, separated by commas\n"
	  "  -f, --format FORMAT  table, csv, json or prometheus\n"
	  ALL_CPUS_HELP INTERVAL_HELP OUTPUT_HELP },
	{ "define", cmd_define, " [OPTION]... { NAME EXPR | --file PATH }", "Add metrics",
	  "  -f, --file PATH         take them from a metric file, or a folder of them\n"
	  "  -u, --unit UNIT         the unit of the metric\n"
	  "  -s, --scale SCALE       what one count of the raw sum is worth\n"
	  "  -d, --description TEXT  what 'list' says about it\n"
	  "      --replace           replace metrics of the same names\n"
	  "      --dry-run           print the lines for the kernel, and define nothing\n"
	  "      --pmu-dir DIR       a dry run against another machine's PMU folders\n" },
	{ "undefine", cmd_undefine, " NAME", "Remove a metric", "" },
	{ "selftest", cmd_selftest, "", "Check the driver against this machine's hardware", "" },
};

static const struct command *current;

void usage_error(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vwarnx(fmt, args);
	va_end(args);
	fprintf(stderr, "Try 'nhm-uncore %s%s--help'.\n", current ? current->name : "",
		current ? " " : "");
	exit(EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option;

	/* getopt_long() starts its own messages with argv[0]. */
	argv[0] = program_invocation_short_name;
	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == '?') {
		fprintf(stderr, "Try 'nhm-uncore %s --help'.\n", current->name);
		exit(EXIT_USAGE);
	}
	if (option == 'h') {
		printf("Usage: nhm-uncore %s%s\n%s.\n%s%s", current->name, current->arguments,
		       current->summary, *current->options ? "\n" : "", current->options);
		exit(EXIT_SUCCESS);
	}
	return option;
}

void no_options(int argc, char **argv)
{
	static const struct option options[] = { HELP_OPTION, {} };

	next_option(argc, argv, "h", options);
}

void no_more_arguments(int argc, char **argv)
{
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
}

void run_option(struct run *run, int option, const char *value)
{
	uint64_t number = 0;
	bool valid = parse_u64(value, &number);

	if (option == 'n' && (!valid || !number))
		usage_error("the count is a positive number, not '%s'", value);
	if (option == 'I' && (!valid || number < MIN_INTERVAL_MS || number > MAX_INTERVAL_MS))
		usage_error("the interval is a number of milliseconds from %d to %d, not '%s'",
			    MIN_INTERVAL_MS, MAX_INTERVAL_MS, value);
	if (option == 'n')
		run->max_intervals = number;
	else
		run->interval_ns = number * NSEC_PER_MSEC;
}

void run_arguments(struct run *run, int argc, char **argv)
{
	if (optind < argc)
		run->command = argv + optind;
	if (run->command && run->max_intervals)
		usage_error("give either --count or a command");
	if (!run->command && !run->interval_ns)
		run->interval_ns = NSEC_PER_SEC;
}

static int overview(FILE *out, int status)
{
	fputs("Usage: nhm-uncore SUBCOMMAND [ARGUMENT]...\n"
	      "Read and manage the PMUs of the nhm_uncore module.\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
	fputs("\nEach subcommand has --help. See also nhm-uncore(1) and --version.\n", out);
	return status;
}

static int dispatch(int argc, char **argv)
{
	struct nearest nearest = { .wanted = argv[0] };

	if (!argc)
		return overview(stderr, EXIT_USAGE);
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		return overview(stdout, EXIT_SUCCESS);
	if (!strcmp(argv[0], "--version")) {
		puts("nhm-uncore " VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name)) {
			current = &commands[i];
			return current->run(argc, argv);
		}
		nearest_offer(&nearest, commands[i].name, NULL);
	}
	if (*nearest.best)
		usage_error("unknown subcommand '%s'; did you mean '%s'?", argv[0], nearest.best);
	usage_error("unknown subcommand '%s'", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	/* The character set alone: numbers are read by programs, and keep their decimal point. */
	setlocale(LC_CTYPE, "");
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout)) {
		warn("cannot write to standard output");
		return status ?: EXIT_FAILURE;
	}
	return status;
}
