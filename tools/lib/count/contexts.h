/* SPDX-License-Identifier: GPL-2.0 */
/* The contexts of a target that are on CPUs and sockets, as these come and go. */
#ifndef NHM_CONTEXTS_H
#define NHM_CONTEXTS_H

#include "lib/count/context.h"
#include "lib/count/presence.h"
#include "lib/count/results.h"

/* A zeroed one with the first three set has none. */
struct contexts {
	const struct plan *plan;
	struct target *target;
	struct results *results;	/* which has the aggregates */
	struct context *ctx;
	size_t nr_contexts;
	struct map known;
	struct presence presence;
};

#define for_each_context(owner, each) \
	for (struct context *each = (owner)->ctx; each < (owner)->ctx + (owner)->nr_contexts; each++)

/* Adds those that it lacks. Returns 0, or -1 if one is left with a closed group. */
int contexts_open(struct contexts *contexts, const struct assumptions *assumptions,
		  struct problem *problem);

/* Marks what @changes have cost the steps that have just been fetched. */
void contexts_settle(struct contexts *contexts, const struct assumptions *assumptions,
		     const struct machine_changes *changes);

/* Goes on counting after them, also in new places, which have been absent since @start_ns. */
void contexts_resume(struct contexts *contexts, const struct assumptions *assumptions,
		     const struct machine_changes *changes, uint64_t start_ns);

void free_contexts(struct contexts *contexts);

#endif /* NHM_CONTEXTS_H */
