/* SPDX-License-Identifier: GPL-2.0 */
/* What 'why' ends with: the path, the places behind it, what to try, and how far it holds. */
#ifndef NHM_WHY_ANSWER_H
#define NHM_WHY_ANSWER_H

#include "cli/why/walk.h"

struct answer {
	const struct phase *phase;	/* the main one, or NULL */
	const struct sampling *sampling;	/* its own, if that has named the places */
	const char *advice;
	double seconds;			/* that it took */
	struct names warnings;		/* sentences that limit the whole answer */
	struct names notes;		/* and those on its numbers */
};

struct answer answer_of(struct walk *walk);
void free_answer(struct answer *answer);

/* How many of @places are worth showing. */
size_t leading_places(const struct places *places);

void answer_print(struct display *display, const struct answer *answer);

/* The same as records, for CSV and JSON. The sentences go to standard error. As output_show(). */
int answer_write(struct output *output, const struct view *view, const struct answer *answer);

#endif /* NHM_WHY_ANSWER_H */
