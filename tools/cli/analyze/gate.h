/* SPDX-License-Identifier: GPL-2.0 */
/* Limits on how much a value may change, and the exit status that follows from them. */
#ifndef NHM_GATE_H
#define NHM_GATE_H

#include "cli/analyze/change.h"

#define EXIT_CHANGED	3
#define EXIT_UNSURE	4	/* beyond a limit, but these logs cannot establish it */

struct limit {
	char *name;
	double percent;
	int direction;		/* 1 limits a rise, and -1 a fall */
};

struct gate {
	struct limit *limit;
	size_t nr;
	bool ignore_failure;

	/* Set by gate_check(). */
	int status;
	struct names messages;	/* why that is not 0 */
};

/* Returns the status. */
int gate_check(struct gate *gate, const struct log logs[NR_SIDES], const struct changes *changes);
void free_gate(struct gate *gate);

#endif /* NHM_GATE_H */
