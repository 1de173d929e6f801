/* SPDX-License-Identifier: GPL-2.0 */
/* One measurement: until a command ends or a signal comes, with reports at intervals. */
#ifndef NHM_RUN_H
#define NHM_RUN_H

#include <signal.h>

#include "lib/counter.h"

struct run {
	/* Set by the caller. */
	char **command;			/* NULL or empty for none */
	uint64_t interval_ns;		/* 0 for the total alone */
	uint64_t max_intervals;		/* 0 for no limit */
	/* Returns non-zero, having said why, if it could not write. */
	int (*report)(void *context, enum span span, double seconds);
	void *context;

	pid_t child;
	int go_fd, error_fd;
	sigset_t signals;
};

/*
 * Forks the command, which waits while the caller opens counters on run->child. If the
 * caller exits instead of measuring, the command never starts.
 */
void run_prepare(struct run *run);

/* Returns the exit status for the program. */
int run_measure(struct run *run, struct counter *counter, size_t nr);

/* Blocks the signals by which users end a program, and adds them to @signals. */
void block_interrupts(sigset_t *signals);

#endif /* NHM_RUN_H */
