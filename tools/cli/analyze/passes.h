/* SPDX-License-Identifier: GPL-2.0 */
/* Divides events and metrics into passes, each of which has the counters to itself for a run. */
#ifndef NHM_PASSES_H
#define NHM_PASSES_H

#include "lib/count/session.h"

struct pass {
	struct session session;
	const struct passes *all;
	size_t first, end;	/* in the names of @all; both 0 for everything */
};

/* A zeroed one is ready. Without lists it takes cycles, instructions and TopDown, if there are any. */
struct passes {
	struct names events, metrics, files;

	struct names names;	/* of the items */
	struct pass **pass;
	size_t nr;
	struct names warnings;
};

/* Returns 0, -EEXIST for an event that is listed twice, or another negative number. */
int passes_prepare(struct passes *passes, struct problem *problem);
void free_passes(struct passes *passes);

/* The name of a TopDown share is that of its part, in slots, and then this. */
#define SHARE_SUFFIX	"_share"

#endif /* NHM_PASSES_H */
