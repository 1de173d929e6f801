/* SPDX-License-Identifier: GPL-2.0 */
/* What stat, mem, topdown and cpi share: their options, and the loop that counts and shows. */
#ifndef NHM_MEASURE_H
#define NHM_MEASURE_H

#include "cli/cmd.h"
#include "cli/views/view.h"
#include "lib/count/session.h"
#include "lib/record/saturation.h"

struct job;

/* What one measuring subcommand adds. */
struct measurer {
	const struct view *table;
	bool merges_sockets;	/* and gives a total, not intervals, unless asked */
	/* Selects its items. Returns 0, or an error as select_events() does. */
	int (*select)(struct job *job, struct problem *problem);
};

extern const struct measurer mem_measurer, topdown_measurer, cpi_measurer;

struct job {
	const struct measurer *measurer;
	struct session session;
	bool all_cpus;
	struct names files;
	char **command;		/* NULL for none */
	uint64_t interval_ns;	/* 0 for the total alone */
	uint64_t max_intervals;	/* 0 for no limit */
	uint64_t delay_ns;
	uint64_t runs;		/* 0 without -r */
	const struct view *view;
	const char *path;

	/* The options that only one subcommand has. */
	struct names events, metrics;
	bool no_channels;
	bool times_peak;		/* adds the share of the time near the memory's peak */
	struct saturation saturation;
	int (*instead)(struct job *job);	/* of job_run(), if an option asks for other work */
	uint64_t level;
};

/* Their input is the job. */
extern const struct options event_options, target_options, counting_options, output_options;

/* Parses the subcommand's options, and the command to run, and then calls job_run(). */
int job_main(const struct measurer *measurer, int argc, char **argv);

/* @text, or a usage error that starts with @what. */
uint64_t number_in(const char *text, uint64_t low, uint64_t high, const char *what);

/* Once the options are parsed, for a subcommand that takes its target as a whole. */
void settle_whole_target(struct job *job);

/* What is measured, in words. The caller frees it. */
char *describe_subject(const struct job *job);

/*
 * Ends the program if @path cannot be written or, if so asked, @replaced. Returns whether it is a
 * file that can wait to be opened, so that what it holds survives a measurement that fails.
 */
bool check_output_path(const char *path, bool replaced);

/* Prints a selection's notes, with one for all items that are left out for the same reason. */
void print_left_out(const struct names *notes);

/* Selects and plans. Returns 0 or a negative number. */
int job_prepare(struct job *job, struct problem *problem);

/* Prepares, measures, shows and frees. Returns the exit status. */
int job_run(struct job *job);
void free_job(struct job *job);

#endif /* NHM_MEASURE_H */
