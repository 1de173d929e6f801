/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples, added up for each distinct stack. Without call chains, a stack is one address.
 *
 * The counts of a stack are numbers that all add up over stacks. For each counter of the plan there
 * is the sum of its samples' periods, and then for each the variance of that sum. If groups take
 * turns, NR_BURSTS more follow: see estimate.c.
 */
#ifndef NHM_SAMPLES_H
#define NHM_SAMPLES_H

#include "lib/symbols/symbols.h"
#include "lib/util/map.h"

#define NR_BURSTS	8

/* The kernel's default limit is 127. A deeper chain loses its outermost frames. */
#define MAX_FRAMES	1024

/*
 * POWER's kernel cannot tell whether the caller of an interrupted function is in the link register
 * or on the stack, and gives both. One of them may repeat the function before it.
 */
#ifdef __powerpc__
#define GUESSED_CALLERS	2
#else
#define GUESSED_CALLERS	0
#endif

struct stack {
	const char *task;	/* its name, or NULL */
	const uint32_t *frames;	/* indexes of addresses, innermost first */
	size_t depth;
	double *counts;
};

/* A zeroed one is empty. */
struct samples {
	size_t nr_counters, nr_counts;
	size_t clock;		/* the counter of CPU time */
	uint64_t turn_ns;	/* of groups, or 0 */

	struct symbols_address *address;
	size_t nr_addresses;
	struct stack *stack;
	size_t nr_stacks;
	double *total;		/* the counts of all stacks */
	uint64_t nr;
	struct map addresses, stacks;
};

struct sample {
	size_t counter;
	uint64_t period, time_ns;
	int cpu;
	size_t depth;
	/* These two are the key of its stack. Equal names must be one pointer. */
	const char *task;
	uint32_t frames[MAX_FRAMES];
};

void samples_init(struct samples *samples, size_t nr_counters, size_t clock, uint64_t turn_ns);

/* The index of an address, which is added if it is new. */
uint32_t samples_address(struct samples *samples, size_t object, uint64_t offset);
void samples_add(struct samples *samples, const struct sample *sample);

/* Copies the frames of @stack, once resolved, without the repeats among its guessed callers. */
size_t samples_true_frames(const struct samples *samples, const struct stack *stack,
			   uint32_t *frames);
void free_samples(struct samples *samples);

#endif /* NHM_SAMPLES_H */
