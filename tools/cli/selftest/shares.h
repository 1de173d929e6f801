/* SPDX-License-Identifier: GPL-2.0 */
/* TopDown's shares of one loop, and what they should be. Nothing here runs or opens anything. */
#ifndef NHM_SELFTEST_SHARES_H
#define NHM_SELFTEST_SHARES_H

#include "cli/selftest/selftest.h"
#include "lib/count/session.h"

enum part {
	RETIRING, BAD_SPEC, FE_BOUND, BE_BOUND, SMT_CONTENTION, LEVEL_1_END,
	MEMORY_BOUND = LEVEL_1_END, CORE_BOUND, NR_PARTS
};

/* A part's metric is td_NAME, and its share td_NAME_share. */
extern const struct part_names {
	const char *name, *label;
} parts[NR_PARTS];

/* A number, or why there is none. */
struct figure {
	struct outcome outcome;		/* PASS if there is one; ABSENT if the machine has no such */
	double amount;
	bool estimate;
};

static inline bool is_known(const struct figure *figure)
{
	return figure->outcome.verdict == PASS;
}

/* In percent of the slots. */
struct shares {
	struct figure part[NR_PARTS];
};

/* How to spell @metric for a @type of core, which is NULL unless the CPU is hybrid. */
char *on_core_type(const struct pmu *type, const char *metric);

/* Selects those that the CPU has, from the topdown-* events or not. Returns 0 or -ENOENT. */
int select_shares(struct selection *selection, const struct pmu *type, bool topdown_group);

/* The item of that name, from @step, which has a value for each step of the session's plan. */
struct figure figure_of(const struct session *session, const struct value *step, const char *name);
struct shares shares_of(const struct session *session, const struct value *step,
			const struct pmu *type);

/* Whether the part that @loop is made for leads: at level 1, and within the back end. */
struct outcome judge_level_1(const struct shares *shares, enum topic loop);
struct outcome judge_level_2(const struct shares *shares, enum topic loop);

#endif /* NHM_SELFTEST_SHARES_H */
