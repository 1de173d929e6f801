/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's samples, added up for each function, source line or object. */
#ifndef NHM_PLACES_H
#define NHM_PLACES_H

#include "lib/sample/estimate.h"

enum place_kind { PLACE_FUNCTION, PLACE_LINE, PLACE_OBJECT, NR_PLACE_KINDS };

/* "function", "line" and "object". */
extern const char * const place_kind_names[NR_PLACE_KINDS];

/* Its texts are printable. */
struct place {
	char *name;		/* NAME, FILE:N or PATH. Code without a line has its function's name */
	const char *function;	/* for a line, the innermost inlined one; NULL for an object */
	const char *object;
	bool has_line;
	double *counts;		/* for estimate_items() */
	double *with_callees;	/* the same; NULL without stacks */
	double amount;		/* of the item that the places are sorted by, however uncertain */
	struct estimate share;	/* of that item, in percent */
};

struct places {
	struct place *place;
	size_t nr;
	struct names notes;	/* a sentence for each object whose code has no names */
};

/*
 * After profile_stop(), as often as needed. @places must be empty, and lasts as long as @profile.
 * They are sorted by @item, a count, from the largest. Returns 0 or -1.
 */
int places_find(struct places *places, struct profile *profile, enum place_kind kind,
		const struct item *item, struct problem *problem);
void free_places(struct places *places);

#endif /* NHM_PLACES_H */
