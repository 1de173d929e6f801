/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's call stacks as folded text, for pprof, or as a page with a flame graph. */
#ifndef NHM_STACKS_H
#define NHM_STACKS_H

#include "lib/symbols/symbols.h"

#define STACKS_MAX_PARTS	8

struct call_stack {
	const char *task;		/* its name, for a frame below all others; or NULL */
	const uint32_t *addresses;	/* indexes into those of struct stacks, innermost first */
	size_t depth;
	const double *counts;		/* @nr_counts of them. The writers only add them up */
};

/* Something that adds up over stacks, such as time, an event, or a sum of events. */
struct stacks_value {
	const char *name;
	const char *unit;		/* such as "nanoseconds", "bytes" or "count" */
	const double *weights;		/* for each of a stack's counts */
};

/* A TopDown part of a frame and all that it calls, in percent. NAN if it is not known. */
struct stacks_share {
	double share, error;
};

/* Texts as the terminal's table has them, row by row. The first row has the headings. */
struct stacks_table {
	const char * const *cells;
	size_t nr_rows, nr_columns;
	size_t name_column;		/* numbers come before it, and texts after */
};

struct stacks_fact {
	const char *label, *text;
};

struct stacks {
	const struct symbols_address *addresses;	/* resolved */
	size_t nr_addresses;
	const struct call_stack *stack;			/* equal ones may repeat */
	size_t nr, nr_counts;
	/* pprof gets all. The first is the number in a folded line, and a frame's width. */
	const struct stacks_value *values;
	size_t nr_values;

	const char *title;		/* what was measured */
	const char * const *notes;	/* such as lost samples and objects without names */
	size_t nr_notes;
	uint64_t started_ns;		/* since 1970 */
	uint64_t duration_ns;

	/* The rest is for the page alone. */
	const struct stacks_fact *facts;	/* such as the processor */
	size_t nr_facts;
	struct stacks_table table;
	/* The labels of the first level of TopDown. Without any, a frame's colour is its object. */
	const char *parts[STACKS_MAX_PARTS];
	size_t nr_parts;
	/* Fills in each part's share, from the summed counts of some stacks. */
	void (*get_shares)(void *data, const double *counts, struct stacks_share *shares);
	void *data;
};

static inline double stacks_value(const struct stacks *stacks, size_t value, const double *counts)
{
	double sum = 0;

	for (size_t i = 0; i < stacks->nr_counts; i++)
		sum += stacks->values[value].weights[i] * counts[i];
	return sum;
}

/* The caller checks @out for errors. */
void stacks_write_folded(FILE *out, const struct stacks *stacks);
void stacks_write_pprof(FILE *out, const struct stacks *stacks);
void stacks_write_html(FILE *out, const struct stacks *stacks);

#endif /* NHM_STACKS_H */
