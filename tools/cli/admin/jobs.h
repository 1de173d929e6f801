/* SPDX-License-Identifier: GPL-2.0 */
/* For nhm-uncore status: tries whether a job would work, without measuring anything. */
#ifndef NHM_JOBS_H
#define NHM_JOBS_H

#include "lib/machine/pmu.h"

#define UNCORE_COUNTERS	8

/* NULL ends the list. */
extern const struct trial {
	const char *name;
	/* Returns 0 if it would work, -ENODEV if this machine lacks what it takes, or -1. */
	int (*run)(struct problem *problem);
} trials[];

/* How many general counters of the uncore on @cpu are neither pinned nor taken by another tool. */
int uncore_counters_left(struct pmu *uncore, int cpu);

/* Whether there is a core PMU, and pinned events have all of its general counters on @cpu. */
bool core_counters_all_pinned(int cpu);

#endif /* NHM_JOBS_H */
