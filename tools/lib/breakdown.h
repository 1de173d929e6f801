/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures several built-in metrics relative to one base: TopDown's parts for each slot, or
 * the CPI stack's for each instruction.
 */
#ifndef NHM_BREAKDOWN_H
#define NHM_BREAKDOWN_H

#include "lib/formula.h"
#include "lib/run.h"

#define MAX_PARTS	12

/* The addN and subN terms reach this many members of a group. */
#define GROUP_OPERANDS	8

struct part {
	struct formula formula;
	struct counter *counter;
	struct counter *base;	/* counted over the same time as @counter */
};

struct breakdown {
	struct formula base;
	struct part part[MAX_PARTS];
	size_t nr_parts;
	pid_t task;		/* 0 for every CPU */
	bool user_only;		/* the kernel's share is not ours to count */

	/* At worst, each part has a group to itself. */
	struct counter counter[MAX_PARTS * (GROUP_OPERANDS + 2)];
	size_t nr_counters;
};

/* Adds the metric @name of the derived PMU. Returns NULL if there is none. */
const struct part *breakdown_add(struct breakdown *breakdown, const char *name);

/* As named metrics, which are pinned. Both return 0 or a negative errno. */
int breakdown_open_named(struct breakdown *breakdown);

/* In the group spelling, which needs no rights and multiplexes what does not fit. */
int breakdown_open_groups(struct breakdown *breakdown);
void breakdown_close(struct breakdown *breakdown);

/* How much of @part there was for each unit of the base. */
struct value part_value(const struct part *part);

#endif /* NHM_BREAKDOWN_H */
