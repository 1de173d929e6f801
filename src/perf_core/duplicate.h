/* SPDX-License-Identifier: GPL-2.0 */
/* Counting a socket once for a reader that opens the same event on several of its CPUs. */
#ifndef NHM_PERF_DUPLICATE_H
#define NHM_PERF_DUPLICATE_H

#include "compat.h"

struct nhm_copy;

/* In each counting event of a socket. The flags belong to the event's CPU. */
struct nhm_duplicate {
	struct nhm_copy *copy;
	bool possible;		/* an older copy names another CPU; does not change */
	bool silent;		/* that one counts, and this one adds nothing */
};

/* From event_init(), with the CPU that the reader named, and from destroy(). */
int nhm_duplicate_open(struct nhm_duplicate *duplicate, struct perf_event *event, int cpu);
void nhm_duplicate_close(struct nhm_duplicate *duplicate);
/* The event will never count again, and so stands for no other. */
void nhm_duplicate_retire(struct nhm_duplicate *duplicate);

/*
 * If @possible: at add(), and at the end of a step that was @length long. Returns how much of
 * that time the event was silent while no other counted, which has to show as not running.
 */
u64 nhm_duplicate_update(struct nhm_duplicate *duplicate, u64 length, bool stopping);

#endif /* NHM_PERF_DUPLICATE_H */
