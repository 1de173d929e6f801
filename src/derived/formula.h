/* SPDX-License-Identifier: GPL-2.0 */
/* A metric as data, and its text form. */
#ifndef DERIVED_FORMULA_H
#define DERIVED_FORMULA_H

#include <linux/kernel.h>
#include <linux/printk.h>
#include <linux/types.h>

#include <nhm_uncore/metric_rules.h>

/* Evaluates to @err, and leaves the reason for dynamic debug. */
#define derived_refuse(err, fmt, ...) \
	({ pr_debug("refused: " fmt "\n", ##__VA_ARGS__); (err); })

/* What an operand counts in: which of our two PMUs it belongs to. */
enum derived_kind {
	DERIVED_CPU,
	DERIVED_SOCKET,
};

/* What a metric needs of a core with two threads: see smt.c. */
enum derived_smt {
	DERIVED_SMT_ANY,	/* nothing */
	DERIVED_SMT_THREAD,	/* an idle sibling */
	DERIVED_SMT_CORE,	/* that, or the same event on the sibling */
};

/* An event of another PMU. There is no padding, so memcmp() compares two. */
struct derived_encoding {
	u64 config[3];
	u32 type;
	u32 pmu_hash;	/* of the name that a dynamic @type stood for, or 0 */
};

struct derived_term {
	struct derived_encoding encoding;
	s32 coefficient;
	u8 list;
	bool per_core;		/* it counts both threads, each of which takes this half */
	bool per_die;		/* its PMU has an instance in each die of a socket */
	bool fragile;		/* opening or closing it disturbs its PMU's other events */
};

#define DERIVED_ANY_SOCKET	(-1)

/*
 * The terms are in the order of their lists. No two of a list have the same
 * encoding, no list is empty, and no coefficient is 0.
 */
struct derived_formula {
	unsigned int nr_lists;			/* 0 in the short form */
	int sockets[DERIVED_MAX_LISTS];		/* each list's physical package id */
	char prefix[DERIVED_MAX_PREFIX + 1];	/* of PMUs that it adds up, or "" */
	unsigned int nr_pmus;			/* how many of them there must be */
	enum derived_smt smt;
	unsigned int nr_terms;
	struct derived_term terms[];
};

struct derived_label {
	char name[DERIVED_MAX_NAME + 1];
	char scale[DERIVED_MAX_SCALE + 1];
	char unit[DERIVED_MAX_UNIT + 1];
};

/* A definition, as far as it has been written. A zeroed one is ready. */
struct derived_parser {
	struct derived_label label;
	struct derived_formula *formula;	/* the caller frees it */
	unsigned int first;			/* term of the current list */
	unsigned int written;			/* terms in that list, before merging */
};

/* From derived_formula_parse(): the definition goes on in the next write. */
#define DERIVED_UNFINISHED	1

/* Each line of the text form but the last has DERIVED_MAX_TERMS terms. */
static inline unsigned int derived_formula_lines(const struct derived_formula *formula)
{
	return DIV_ROUND_UP(formula->nr_terms, DERIVED_MAX_TERMS);
}

struct derived_formula *derived_formula_alloc(unsigned int nr_terms);
struct derived_formula *derived_formula_dup(const struct derived_formula *formula);
int derived_formula_parse(struct derived_parser *parser, enum derived_kind kind, const char *buf,
			  size_t count);
int derived_formula_parse_name(const char *buf, size_t count, struct derived_label *label);
ssize_t derived_formula_show(const struct derived_formula *formula,
			     const struct derived_label *label, unsigned int line, char *page);

#endif /* DERIVED_FORMULA_H */
