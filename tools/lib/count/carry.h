/* SPDX-License-Identifier: GPL-2.0 */
/* Totals that outlast their plan, when the formulas are chosen anew in the middle of a measurement. */
#ifndef NHM_CARRY_H
#define NHM_CARRY_H

#include "lib/count/results.h"

/* A zeroed one is empty. */
struct carry {
	struct map by_event;
	struct sum (*sum)[2];	/* the total, and the sum so far */
	size_t nr;
};

/* Adds to the sums of @results, which are for @span, what earlier plans have counted. */
void carry_add(const struct carry *carry, struct results *results, enum span span);

/* Keeps the sums of @results, in place of what it had for that @span. */
void carry_keep(struct carry *carry, const struct results *results, enum span span);

void free_carry(struct carry *carry);

#endif /* NHM_CARRY_H */
