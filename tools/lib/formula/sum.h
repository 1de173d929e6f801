/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a kernel formula of a sum, whose events may have scales of their own. */
#ifndef NHM_SUM_H
#define NHM_SUM_H

#include "lib/formula/formula.h"

/* One of the numbers that multiply an operand, and the next one outside it. */
struct factor {
	double by;
	const struct factor *outer;
};

/* One event of an expression, or one metric used in it. */
struct operand {
	/* The constants that multiply it: the product of the whole ones, and that of the rest. */
	double coefficient, fraction;
	struct factor factor;
	struct formula formula;	/* its terms and unit, and as the scale what 1 of @node is worth */
	double per_count;	/* how much of @node one count of the terms is */
	const char *obstacle;	/* why the kernel cannot add it, or NULL */
	size_t node;		/* in the graph */
	size_t leaf;		/* in the syntax tree */
	size_t offset;		/* in the text */
};

struct operand event_operand(struct machine *machine, const struct event *event);
void free_operands(struct operand *operand, size_t nr);
bool any_scaled(const struct operand *operand, size_t nr);

/* In "64 * cas_count_read" the author has applied the scale. Returns whether any was so. */
bool drop_restated_scales(struct operand *operand, size_t nr);

/* Converts the operands' scales to @unit, which is chosen here if empty. Returns 0 or -1. */
int unify_units(struct operand *operand, size_t nr, char unit[UNIT_SIZE], struct problem *problem);

/* Sets the terms and the scale of @formula. Returns 0, or -1 if the kernel cannot add them. */
int sum_compile(struct machine *machine, const struct operand *operand, size_t nr,
		struct formula *formula, struct problem *problem);

#endif /* NHM_SUM_H */
