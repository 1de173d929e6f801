/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of a metric's expression. What its event names mean is left to event.h. */
#ifndef NHM_EXPR_H
#define NHM_EXPR_H

#include "lib/util.h"

#define EXPR_MAX_TERMS	256
#define EXPR_MAX_DEPTH	16

struct expr_term {
	int64_t coefficient;	/* fits in 32 bits */
	size_t offset;		/* of the event's spelling in the text */
	size_t length;
};

struct expr {
	struct expr_term term[EXPR_MAX_TERMS];
	size_t nr;
};

/* Multiplies out @text into a list of terms, in the order written. Returns 0 or -1. */
int expr_parse(const char *text, struct expr *expr, struct problem *problem);

#endif /* NHM_EXPR_H */
