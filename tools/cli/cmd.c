// SPDX-License-Identifier: GPL-2.0
/* What all subcommands share of the command line: options, help and messages. */
#include <stdarg.h>

#include "cli/cmd.h"

static const struct command *current;

int run_command(const struct command *command, int argc, char **argv)
{
	current = command;
	return command->run(argc, argv);
}

static _Noreturn void point_to_help(void)
{
	fprintf(stderr, "Try 'nhm-uncore %s%s--help'.\n", current ? current->name : "",
		current ? " " : "");
	exit(EXIT_USAGE);
}

void usage_error(const char *fmt, ...)
{
	struct problem problem = {};
	va_list args;

	va_start(args, fmt);
	vsnprintf(problem.text, sizeof(problem.text), fmt, args);
	va_end(args);
	complain(&problem);
	point_to_help();
}

struct taker {
	struct argp argp;
	const struct options *options;
	void *input;
};

static error_t take_option(int key, char *value, struct argp_state *state)
{
	const struct taker *taker = state->input;

	if (key == ARGP_KEY_ARG || key >= ARGP_KEY_END)
		return ARGP_ERR_UNKNOWN;
	taker->options->take(taker->input, key, value);
	return 0;
}

void print_examples(FILE *out, const char *name, const char *examples)
{
	fputs("\nExamples:\n", out);
	for (const char *line = examples; *line;) {
		const char *purpose = strchr(line, '\t') + 1, *next = strchr(purpose, '\n') + 1;
		int length = purpose - line - 1;

		fprintf(out, "  # %.*s  $ nhm-uncore%s%s%s%.*s\n", (int)(next - purpose), purpose,
			name ? " " : "", name ?: "", length ? " " : "", length, line);
		line = next;
	}
}

static error_t take_help(int key, char *value, struct argp_state *state)
{
	char *name __free(text) = format("nhm-uncore %s", current->name);

	if (key == ARGP_KEY_INIT) {
		/* getopt prints the mistake, and argp would add a hint at an option that we lack. */
		state->err_stream = NULL;
		for (int i = 0; state->root_argp->children[i].argp; i++)
			state->child_inputs[i] = (struct taker *)state->input + i;
	}
	if (key != 'h')
		return ARGP_ERR_UNKNOWN;
	argp_help(state->root_argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_DOC, name);
	if (current->examples)
		print_examples(stdout, current->name, current->examples);
	puts("\nOptions:");
	argp_help(state->root_argp, stdout, ARGP_HELP_LONG, name);
	if (current->more_help)
		current->more_help(stdout);
	exit(EXIT_SUCCESS);
}

char **parse_options(int argc, char **argv, void *input, int most)
{
	static const struct argp_option help[] = { { "help", 'h', NULL, 0, "print this", -1 }, {} };
	struct argp_child children[ARRAY_SIZE(current->options) + 1] = {};
	struct taker takers[ARRAY_SIZE(current->options)];
	const struct argp argp = { help, take_help, current->arguments, current->summary, children };
	int flags = ARGP_NO_HELP | (current->runs_command ? ARGP_NO_ARGS : 0), first;

	for (size_t i = 0; i < ARRAY_SIZE(takers) && current->options[i]; i++) {
		takers[i] = (struct taker){
			{ current->options[i]->list, take_option }, current->options[i], input,
		};
		children[i].argp = &takers[i].argp;
	}
	/* getopt starts its messages with argv[0]. */
	argv[0] = program_invocation_short_name;
	if (argp_parse(&argp, argc, argv, flags, &first, takers))
		point_to_help();
	if (argc - first > most)
		usage_error("unexpected argument '%s'", argv[first + most]);
	return argv + first;
}

int complain(const struct problem *problem)
{
	char *text __free(text) = problem_text(problem);

	warnx("%s", text);
	return EXIT_FAILURE;
}

void print_warnings(const struct names *warnings)
{
	for (size_t i = 0; i < warnings->nr; i++)
		warnx("note: %s", warnings->name[i]);
}
