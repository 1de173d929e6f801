/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command without a shell, times it, and keeps the end of what it prints. */
#ifndef NHM_ANALYZE_COMMAND_H
#define NHM_ANALYZE_COMMAND_H

#include <signal.h>
#include <wordexp.h>

#include "lib/util/util.h"

#define KEPT_OUTPUT_BYTES	8192

struct runner {
	int null_fd, signal_fd, output_fd[2];
	sigset_t old_signals;
	int interrupt;		/* the signal that has told us to stop, or 0 */

	/* Of the last run. */
	pid_t pid;
	int go_fd;
	int status;		/* as wait() gives it */
	uint64_t start_ns, elapsed_ns, user_ns, system_ns;
	uint64_t setup_ns, cpu_ns;	/* its CPU time before it was released, and after */
	char output[KEPT_OUTPUT_BYTES];		/* a ring */
	uint64_t output_bytes;
};

/* The functions here return 0, or -1 with a problem. */
int split_command(wordexp_t *words, const char *text, struct problem *problem);

/* Takes over the signals by which users end a program. */
int runner_init(struct runner *runner, struct problem *problem);
void free_runner(struct runner *runner);

/* Starts @argv at once, which costs it the least. */
int runner_start(struct runner *runner, char **argv, struct problem *problem);

/* In two steps, between which counters can be opened on the process. */
int runner_fork(struct runner *runner, char **argv, struct problem *problem);
int runner_release(struct runner *runner, char **argv, struct problem *problem);

/* In place of runner_release(): the process ends without running anything. */
void runner_cancel(struct runner *runner);

/* Until it has ended. After an interrupt it gets two seconds for that. */
void runner_wait(struct runner *runner);

/* Writes the output of the last run, so that a terminal obeys none of it. */
void runner_show_output(const struct runner *runner, FILE *out);

#endif /* NHM_ANALYZE_COMMAND_H */
