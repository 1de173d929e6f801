// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore: finds the subcommand. */
#include <locale.h>

#include "cli/cmd.h"

static const struct command * const commands[] = {
	&status_command, &load_command, &unload_command, &list_command, &mem_command, &top_command,
	&topdown_command, &cpi_command, &stat_command, &profile_command, &why_command,
	&report_command, &compare_command, &define_command, &undefine_command, &import_command,
	&selftest_command,
};

static int overview(FILE *out, int status)
{
	fputs("Usage: nhm-uncore SUBCOMMAND [ARGUMENT]...\n"
	      "Find out from the CPU's counters why a program or a machine is slow.\n"
	      "Most of it needs neither root nor the nhm_uncore module.\n", out);
	print_examples(out, NULL,
		       "status\tWhat can be measured on this machine\n"
		       "why -- ./app\tWhat holds a program back, and in which function\n"
		       "compare --run ./old --run ./new\tWhether a change has helped\n"
		       "top --cgroups\tWho reads the most from memory, as root\n");
	fputs("\nSubcommands:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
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
		if (!strcmp(argv[0], commands[i]->name))
			return run_command(commands[i], argc, argv);
		nearest_offer(&nearest, commands[i]->name, NULL);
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
