/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each takes its own name as argv[0] and returns an exit status. */
#ifndef NHM_CMD_H
#define NHM_CMD_H

#include <getopt.h>

#include "lib/run.h"

#define EXIT_USAGE	2

int cmd_status(int argc, char **argv);
int cmd_load(int argc, char **argv);
int cmd_unload(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_mem(int argc, char **argv);
int cmd_topdown(int argc, char **argv);
int cmd_cpi(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_define(int argc, char **argv);
int cmd_undefine(int argc, char **argv);
int cmd_selftest(int argc, char **argv);

/* Defines the metrics of a file, or of each file in a folder. Returns 0 or -1. */
int define_path(const char *path, bool replace, bool dry_run);

#define HELP_OPTION	{ "help", no_argument, NULL, 'h' }
#define OUTPUT_OPTION	{ "output", required_argument, NULL, 'o' }
#define ALL_CPUS_OPTION	{ "all-cpus", no_argument, NULL, 'a' }
#define INTERVAL_OPTION	{ "interval", required_argument, NULL, 'I' }
#define COUNT_OPTION	{ "count", required_argument, NULL, 'n' }

/* getopt_long() that deals with --help and with mistakes itself. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* For a subcommand with no option but --help. */
void no_options(int argc, char **argv);
void no_more_arguments(int argc, char **argv);

_Noreturn __printf(1, 2) void usage_error(const char *fmt, ...);

/* Takes -I or -n; and, after the last option, the command. */
void run_option(struct run *run, int option, const char *value);
void run_arguments(struct run *run, int argc, char **argv);

#endif /* NHM_CMD_H */
