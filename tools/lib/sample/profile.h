/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One profile, from the names that it is asked for to its samples:
 *
 *	profile_prepare(), profile_open(), profile_start(),
 *	profile_tend() whenever it is due,
 *	profile_stop(), and then estimate.h and places.h,
 *	free_profile()
 *
 * Each event samples for itself. To read a group at its leader's samples would give all that has
 * happened since the last sample to wherever this one falls.
 *
 * Only the command uses this folder, so nothing here expects out_of_memory() to return.
 */
#ifndef NHM_PROFILE_H
#define NHM_PROFILE_H

#include "lib/count/session.h"
#include "lib/sample/samplers.h"

/* One counter over the whole run. */
struct sampled_counter {
	uint64_t period;	/* at present */
	struct tally tally;	/* of the samplers that have been closed */
	/* Set by profile_stop(). */
	double scale;		/* from the periods of its samples to events */
	double unsampled;	/* the share of its count that samples do not stand for */
	double running;		/* the share of the time in which it had a counter */
	bool is_counted;	/* its total is its count, and does not come from its samples */
};

/* A zeroed one with a target and @select is ready. It must not move. */
struct profile {
	struct session session;		/* for its target, selection and plan */
	/* Adds to the session's selection. Returns 0 or a negative number. */
	int (*select)(struct profile *profile, struct problem *problem);
	void *data;			/* for @select */
	bool stacks;			/* keep call chains */
	uint64_t frequency;		/* samples of each event in a second of CPU time, or 0 */
	uint64_t period;		/* unless 0, that of every event */

	const struct item *time;	/* CPU time, which every profile has */
	uint64_t due_ns;		/* for profile_tend() */

	/* Set by profile_stop(). */
	double seconds;
	struct sum *sum;		/* for each counter: what it has counted */
	struct value *whole;		/* for each step of the plan */
	struct names notes;		/* sentences on what the samples lack */

	struct sampled_counter *counter;
	struct samples samples;
	struct tasks tasks;
	struct buffers buffers;
	struct samplers samplers;
	struct reading *reading;
	struct ids trackers;		/* the events that report tasks and mappings */
	size_t missed;			/* threads that started while those were opened */
	uint64_t forks;			/* of the tasks, when @samplers were opened */
	bool stale;			/* some task may still have earlier periods */
	struct assumptions assumptions;
	struct machine_changes changes;
	uint64_t start_ns, drained_ns, paused_ns;
	uint64_t checked_ns, check_ns;	/* the last look at the counts, and the time to the next */
	uint64_t cost_ns;		/* of that look */
	uint64_t throttles, lost_changes;	/* as of then */
	unsigned int reopened;
	bool resolved, has_lines;	/* the addresses of the samples */
};

/* Selects and plans. Returns 0, what @select did, or -1. */
int profile_prepare(struct profile *profile, struct problem *problem);

/* @command is the process that will exec, which starts its sampling, or 0. Returns 0 or -1. */
int profile_open(struct profile *profile, pid_t command, struct problem *problem);
void profile_start(struct profile *profile);
void profile_tend(struct profile *profile);
void profile_stop(struct profile *profile);

/* Names the addresses of the samples, unless that has been done. Returns 0 or -1. */
int profile_resolve(struct profile *profile, enum symbols_detail detail, struct problem *problem);

void free_profile(struct profile *profile);

#endif /* NHM_PROFILE_H */
