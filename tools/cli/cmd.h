/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, and what all of them share of the command line. */
#ifndef NHM_CMD_H
#define NHM_CMD_H

#include <argp.h>

#include "cli/process.h"

#define EXIT_USAGE	2

/* The first key for options without a letter. Each list has keys of its own. */
#define LONG_ONLY	256

struct options {
	void (*take)(void *input, int key, const char *value);
	struct argp_option list[];
};

struct command {
	const char *name;
	int (*run)(int argc, char **argv);	/* argv[0] is the name; returns an exit status */
	const char *arguments;			/* for the usage line, after the options */
	const char *summary;
	const struct options *options[4];
	bool runs_command;			/* its options end at the first argument */
	void (*more_help)(FILE *out);
	const char *examples;			/* lines of "ARGUMENTS\tWhat that does" */
};

extern const struct command status_command, load_command, unload_command, list_command,
	mem_command, top_command, topdown_command, cpi_command, stat_command, profile_command,
	why_command, define_command, undefine_command, import_command, report_command, compare_command,
	selftest_command;

int run_command(const struct command *command, int argc, char **argv);

/* Lines as in struct command. @name is their subcommand, or NULL if each starts with its own. */
void print_examples(FILE *out, const char *name, const char *examples);

/* Defines the metrics of each file in METRICS_DIR. Returns an exit status. */
int define_installed(void);

/*
 * Hands each option to the take() of its list, with @input, and deals with --help and with
 * mistakes. Returns the other arguments, of which there may be @most. A NULL ends them.
 */
char **parse_options(int argc, char **argv, void *input, int most);

#define METRIC_FILE_OPTION(key) \
	{ "metric-file", key, "PATH", 0, "also use the metrics of this file or folder" }

_Noreturn __printf(1, 2) void usage_error(const char *fmt, ...);

/* Prints @problem, and returns the exit status for it. */
int complain(const struct problem *problem);
void print_warnings(const struct names *warnings);

#endif /* NHM_CMD_H */
