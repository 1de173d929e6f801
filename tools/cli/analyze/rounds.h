/* SPDX-License-Identifier: GPL-2.0 */
/* Measures two commands in rounds, each of which runs both, in random order. */
#ifndef NHM_ROUNDS_H
#define NHM_ROUNDS_H

#include "cli/analyze/comparison.h"
#include "cli/analyze/passes.h"

#define MAX_ROUNDS	100000

/* Without -r: enough to find +10% in 5% of noise, and more if they take little time. */
#define FEWEST_ROUNDS	12

struct contest {
	const char *command[NR_SIDES];
	const char *prepare[NR_SIDES];	/* NULL for none */
	unsigned int rounds;		/* 0 leaves their number to the length of the warm-up */
	unsigned int warmup;
	uint32_t seed;
	bool ignore_failure;
	struct passes passes;
};

/* Fills the logs, the rounds and the notes of @comparison. Returns 0, or an exit status. */
int run_rounds(struct contest *contest, struct comparison *comparison);

/* The side that goes first in each of @nr rounds: each in half of them. The caller frees it. */
bool *draw_order(size_t nr, uint32_t seed);

#endif /* NHM_ROUNDS_H */
