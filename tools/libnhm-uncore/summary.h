/* SPDX-License-Identifier: GPL-2.0 */
/* The records of regions, for nhm_read() and nhm_write(). */
#ifndef NHM_LIBRARY_SUMMARY_H
#define NHM_LIBRARY_SUMMARY_H

#include "libnhm-uncore/session.h"

/* The aggregate of one thread in one region. */
struct thread_row {
	struct aggr *aggr;
	int region;
	pid_t tid;
	bool with_started;
};

struct region_size {
	uint64_t passes, threads;
};

/* A zeroed one with the first two set is ready. */
struct summary {
	struct nhm_session *session;
	bool by_thread;		/* in the place of each region's sum and its sockets */

	struct results results;
	struct thread_row *row;
	size_t nr_rows;
	struct region_size *size;	/* by the region's index */
	struct account *sum;		/* of one region's threads */
	struct entry *shared;		/* a copy of its own entries */
};

/* These are for guarded calls. The records last as long as @summary does. */
const struct records *summarize(struct summary *summary, struct nhm_region * const *region, size_t nr);

/* After summarize() of all regions: adds records of each one's passes and threads. */
void summary_add_sizes(struct summary *summary);

void free_summary(struct summary *summary);

#endif /* NHM_LIBRARY_SUMMARY_H */
