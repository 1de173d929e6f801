/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that top shows: those of tasks and those of sockets, as far as the machine has them. */
#ifndef NHM_SOURCES_H
#define NHM_SOURCES_H

#include "lib/count/session.h"

enum top_metric { DRAM_BYTES, DRAM_BANDWIDTH, REMOTE_SHARE, IPC, NR_TOP_METRICS };

/* A zeroed one with the first two set is ready. */
struct sources {
	struct machine *machine;
	const struct names *files;	/* the user's metric files */

	struct session tasks;		/* planned; the tracker opens its counters */
	struct session sockets;		/* open, if @has_sockets */
	bool has_sockets;
	enum top_metric nr_pinned;	/* of the first metrics */
	int item[NR_TOP_METRICS];	/* in the selection of @tasks, or -1 */
	struct ids topdown;		/* likewise */
	struct names notes;		/* what is left out, and why */
	bool is_chosen;			/* see sources_choose() */
};

/* Returns 0 or -1. */
int sources_open(struct sources *sources, struct problem *problem);

/*
 * In place of that: plans @tasks, whose first five the caller has set, and has no sockets.
 * Returns 0 or a negative number.
 */
int sources_choose(struct sources *sources, struct problem *problem);

/* Whether the plan pins what it is meant to. */
bool sources_have_pins(const struct sources *sources);

/*
 * Plans the tasks' metrics again. Returns NULL, or an array for the caller to free: for each new
 * counter the old one that counted the same, or SIZE_MAX.
 */
size_t *sources_replan(struct sources *sources, struct problem *problem);

void free_sources(struct sources *sources);

#endif /* NHM_SOURCES_H */
