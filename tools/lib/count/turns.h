/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns for the groups of a task or cgroup. The kernel rotates them on a timer, and only if they
 * are on the CPU when it fires. A service that works for a moment at a time is never there, so its
 * first group keeps the counters for good. We then pause each group that has had its turn.
 */
#ifndef NHM_TURNS_H
#define NHM_TURNS_H

#include "lib/count/context.h"

/* What a round has shown, from the least urgent. */
enum turns {
	TURNS_IDLE,		/* nothing has run */
	TURNS_NEEDLESS,		/* all groups count at once */
	TURNS_BY_KERNEL,
	TURNS_BY_US,
};

/* After context_fetch(): the time of a pause counts as waiting. Returns whether any group waited. */
bool turns_account(struct context *ctx);

/* Directly after that: pauses or resumes groups, by what they have got since the last call. */
enum turns turns_take(struct context *ctx);

#endif /* NHM_TURNS_H */
