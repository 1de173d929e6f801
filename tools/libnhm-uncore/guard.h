/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, and what makes the command's code safe to run inside another program. */
#ifndef NHM_GUARD_H
#define NHM_GUARD_H

#include <pthread.h>

#include "lib/machine/pmu.h"
#include "libnhm-uncore/nhm-uncore.h"

/* In a page that fork() gives the child zeroed: with the lock free, and without sessions. */
struct process_state {
	pthread_mutex_t lock;
	unsigned long generation;	/* 0 until the first guarded call; then not the parent's */
	struct nhm_session *sessions;
};

/* NULL until the first guarded call. */
extern struct process_state *process_state;

/* These set the thread's last failure, and return @code. Only the second allocates. */
int set_error(int code, const char *message);
int set_problem(int code, const struct problem *problem);

/*
 * Runs @work under the process's lock, in the C locale, and safe from cancellation. Returns its
 * result; or NHM_ERROR_MEMORY if an allocation has failed, after which @work must keep nothing new.
 */
int guarded(int (*work)(void *data), void *data);
bool guard_ran_out(void);

/* Whether a fork() has come in the middle of a guarded call, which may have left anything half done. */
bool guard_was_broken(void);

#endif /* NHM_GUARD_H */
