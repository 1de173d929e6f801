/* SPDX-License-Identifier: GPL-2.0 */
/* What "compare" has found, as a table, as Markdown or as JSON. */
#ifndef NHM_COMPARISON_H
#define NHM_COMPARISON_H

#include "cli/analyze/gate.h"
#include "cli/views/display.h"

struct comparison {
	struct log logs[NR_SIDES];
	struct changes changes;
	struct gate gate;

	/* Of two commands that ran in rounds. */
	unsigned int rounds;	/* 0 for two logs */
	uint64_t seed;
	struct names lead;	/* sentences: which is faster, and why */
	struct names notes;
};

void print_comparison(struct display *display, const struct comparison *comparison);
void print_comparison_markdown(struct display *display, const struct comparison *comparison);
void print_comparison_json(struct display *display, const struct comparison *comparison);

/* Fills the lead from the changes. */
void explain_rounds(struct comparison *comparison);

/* If a log is a profile: tests the changes of its places, and fills the lead. */
void compare_profiles(struct comparison *comparison);

void free_comparison(struct comparison *comparison);

#endif /* NHM_COMPARISON_H */
