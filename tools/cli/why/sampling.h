/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the event behind one part, and finds the functions and lines that have it. */
#ifndef NHM_WHY_SAMPLING_H
#define NHM_WHY_SAMPLING_H

#include "cli/why/subject.h"
#include "lib/sample/places.h"

struct sampling {
	const struct subject *subject;
	const char *node;	/* NULL for CPU time alone */
	struct profile profile;

	/* Set by sampling_finish(). */
	bool by_time;		/* the places are in the order of their CPU time */
	char *why_by_time;	/* if there is a node all the same */
	struct places functions, lines;
};

/* Plans and opens it. Returns NULL if it cannot. */
struct sampling *sampling_open(const struct subject *subject, const char *node, struct problem *problem);

/* Whether the node's event has been sampled often enough. A rare one takes a while to. */
bool sampling_has_enough(const struct sampling *sampling);

/* After profile_stop(). Returns 0 or -1. */
int sampling_finish(struct sampling *sampling, struct problem *problem);
void sampling_free(struct sampling *sampling);

#endif /* NHM_WHY_SAMPLING_H */
