/* SPDX-License-Identifier: GPL-2.0 */
/* Built-in metrics, as tables. An architecture supplies derived_arch_tables(). */
#ifndef DERIVED_BUILTIN_H
#define DERIVED_BUILTIN_H

#include <linux/types.h>

#define DERIVED_BUILTIN_TERMS	4

struct derived_builtin_term {
	s64 coefficient : 15;		/* 0 after the last term */
	u64 config : 48;
	u64 per_core : 1;
};

struct derived_builtin {
	const char *name, *scale, *unit;
	u8 number;
	bool divides_core;		/* it is wrong for a thread whose sibling is busy */
	struct derived_builtin_term terms[DERIVED_BUILTIN_TERMS];
	struct derived_builtin_term smt_terms[DERIVED_BUILTIN_TERMS];	/* if they differ */
};

/* Offered as op_<name>, for the group spelling. */
struct derived_alias {
	const char *name;
	u32 type;
	u64 config;
};

/* Lists end with a nameless element, or are NULL. */
struct derived_tables {
	const struct derived_alias *aliases;
	const struct derived_builtin *cpu;	/* of raw core events */
	const struct derived_builtin *socket;	/* of uncore events */
};

/* For builtin_x86.c. A model is in the set if its bit is, or with family 0. */
struct derived_models {
	u8 vendor, family;
	u64 models[4];
	struct derived_tables tables;
};

extern const struct derived_models derived_x86_models[];

int derived_add_builtins(int uncore_type);

#endif /* DERIVED_BUILTIN_H */
