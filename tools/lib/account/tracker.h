/* SPDX-License-Identifier: GPL-2.0 */
/* The logs of all CPUs, and the accounts that they fill. */
#ifndef NHM_TRACKER_H
#define NHM_TRACKER_H

#include "lib/account/cpu_log.h"
#include "lib/account/sources.h"
#include "lib/machine/assumptions.h"

/* A zeroed one with sources, accounts, and assumptions from before the plan is ready. */
struct tracker {
	struct sources *sources;
	struct accounts accounts;
	struct cpu_log *log;
	size_t nr;
	struct assumptions assumptions;
	struct machine_changes changes;		/* that the logs have yet to follow */
	uint64_t last_ns;		/* the end of the last interval */
};

/* Starts the first interval, on all CPUs and sockets together. Returns 0 or -1, and may add notes. */
int tracker_start(struct tracker *tracker, struct problem *problem);
void free_tracker(struct tracker *tracker);

/* For when a ring is filling up. */
void tracker_drain(struct tracker *tracker);

/* How many turns it takes for each group to have had one. */
size_t tracker_turns(const struct tracker *tracker);

/* How many cuts an interval of that length needs for its turns, with the one at its end. */
uint64_t tracker_cuts(const struct tracker *tracker, uint64_t interval_ns);

/* Brings the accounts up to this moment, and ends a turn. */
void tracker_cut(struct tracker *tracker);

/* The same at the end of an interval. It follows changes of the machine. Returns 0 or -1. */
int tracker_end_interval(struct tracker *tracker, struct problem *problem);

#endif /* NHM_TRACKER_H */
