/* SPDX-License-Identifier: GPL-2.0 */
/* A plan's groups, open on all of a target. */
#ifndef NHM_COUNTERS_H
#define NHM_COUNTERS_H

#include "lib/count/contexts.h"
#include "lib/count/process.h"
#include "lib/count/turns.h"

/* A zeroed one whose contexts are ready is ready. It can be opened again after it is closed. */
struct counters {
	struct contexts contexts;
	struct process *process;
	size_t nr_processes;
	struct assumptions assumptions;
	struct machine_changes changes;		/* that the counters have yet to be read for */
	FILE *lock;			/* on a fragile PMU */
	uint64_t start_ns, stopped_ns;	/* 0 before that */
	bool waited;			/* in the last step, a group that may need turns did */
};

/* @command is the process that will exec, or 0. With @on_exec, that starts its counters. */
int counters_open(struct counters *counters, pid_t command, bool on_exec, struct problem *problem);
void counters_start(struct counters *counters);
void counters_stop(struct counters *counters);

/*
 * Reads all, checks the assumptions, marks what @counters->changes have cost, and goes on counting.
 * The caller then frees those. @user_ns is the user time of a command that has ended, with its
 * children's; else 0.
 */
void counters_read(struct counters *counters, uint64_t user_ns);

/* Both come directly after a read. */
enum turns counters_take_turns(struct counters *counters);
void counters_end_interval(struct counters *counters);

/* Sets the sums of the aggregates. */
void counters_sum(const struct counters *counters, enum span span);
void counters_close(struct counters *counters);

#endif /* NHM_COUNTERS_H */
