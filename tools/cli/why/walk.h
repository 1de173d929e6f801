/* SPDX-License-Identifier: GPL-2.0 */
/* Goes down the tree in successive windows of one run. */
#ifndef NHM_WHY_WALK_H
#define NHM_WHY_WALK_H

#include "cli/child.h"
#include "cli/why/phase.h"

/* A zeroed one with the subject's job and @window_ns is ready. */
struct walk {
	struct subject subject;
	uint64_t window_ns;

	struct child child;
	struct window *window;		/* that no phase has taken over */
	struct phases phases;
	double seconds, cpu_seconds;	/* that were watched */
	double life_seconds;		/* from the start to the end */
	bool ended;			/* the subject has, and not the walk */
	unsigned int nr_windows;
	unsigned int nr_blind;		/* of the last windows, those that told nothing */
	char *why_missing;		/* level 1, when that last was */
	char *failure;			/* why it could not go on */
};

/* Plans the first window, which finds what is wrong before any command runs. Returns 0 or -1. */
int walk_prepare(struct walk *walk, struct problem *problem);

/* Returns STILL_RUNNING once the subject is being watched, or an exit status after saying why not. */
int walk_start(struct walk *walk);

/* Goes on until it has an answer, or for as long as a command runs. Returns the exit status. */
int walk_on(struct walk *walk);

void free_walk(struct walk *walk);

#endif /* NHM_WHY_WALK_H */
