/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The limits, bits and name rules of the derived PMUs. The module and the
 * nhm-uncore command both compile this, so that they accept the same metrics.
 */
#ifndef NHM_METRIC_RULES_H
#define NHM_METRIC_RULES_H

#ifdef __KERNEL__
#include <linux/string.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <string.h>
#endif

/* Lengths are in characters, without the NUL. */
#define DERIVED_MAX_NAME	63
#define DERIVED_MAX_SCALE	47
#define DERIVED_MAX_EXPONENT	2	/* digits, in a scale */
#define DERIVED_MAX_UNIT	31	/* all that perf reads of a .unit file */
#define DERIVED_MAX_LINE	4095	/* sysfs cuts a longer write, on 4 KiB pages */
#define DERIVED_MAX_TERMS	32
#define DERIVED_MAX_LISTS	8	/* in the long form */
#define DERIVED_MAX_LIST_TERMS	128	/* in each, on derived_socket */
#define DERIVED_MAX_PREFIX	31	/* in pmus=PREFIX:COUNT */
#define DERIVED_MAX_DRAFTS	16	/* unfinished definitions */
#define DERIVED_MAX_METRICS	256	/* defined ones, on each PMU */
#define DERIVED_MAX_SHIPPED	256	/* besides those, through define_shipped */
#define DERIVED_MAX_MEMBERS	8	/* of a group, that addN and subN can name */

/* A coefficient has 32 bits and a sign, and is not 0. */
#define DERIVED_MAX_COEFFICIENT	0x7fffffff
#define DERIVED_MIN_COEFFICIENT	(-DERIVED_MAX_COEFFICIENT - 1)

/* attr.config. Member N's coefficients are byte N of config1 (add) and config2 (sub). */
#define DERIVED_CONFIG_METRIC	0x00000000ffffffffULL
#define DERIVED_CONFIG_SHIPPED	0x0000000080000000ULL	/* within the metric's number */
#define DERIVED_CONFIG_DEFINED	0x0000000040000000ULL	/* likewise; a built-in one has neither */
#define DERIVED_CONFIG_PMU	0x0000ffff00000000ULL
#define DERIVED_CONFIG_OPERAND	(1ULL << 62)
#define DERIVED_CONFIG_SIGNED	(1ULL << 63)

#define DERIVED_DIGITS		"0123456789"
#define DERIVED_LOWER		"abcdefghijklmnopqrstuvwxyz"
#define DERIVED_UPPER		"ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A name starts with a letter, and is folded to lower case. */
#define DERIVED_NAME_CHARS	DERIVED_LOWER DERIVED_UPPER DERIVED_DIGITS "_"
#define DERIVED_UNIT_CHARS	DERIVED_NAME_CHARS "%/.-"

static inline bool derived_made_of(const char *text, const char *alphabet)
{
	return *text && !text[strspn(text, alphabet)];
}

/* Is @name @prefix, followed by one or more characters of @alphabet? */
static inline bool derived_prefixed(const char *name, const char *prefix, const char *alphabet)
{
	return !strncmp(name, prefix, strlen(prefix)) &&
	       derived_made_of(name + strlen(prefix), alphabet);
}

static inline bool derived_name_is_valid(const char *name)
{
	return strspn(name, DERIVED_LOWER DERIVED_UPPER) &&
	       derived_made_of(name, DERIVED_NAME_CHARS) && strlen(name) <= DERIVED_MAX_NAME;
}

/* Is @name that of a PMU which pmus=@prefix counts? Some are numbered by their address. */
static inline bool derived_pmu_is_counted(const char *name, const char *prefix)
{
	return derived_prefixed(name, prefix, DERIVED_DIGITS "abcdef");
}

/* Would perf read derived/NAME/ as something else? @name is in lower case. */
static inline bool derived_name_is_reserved(const char *name)
{
	static const char * const words[] = {
		/* perf's own terms */
		"branch_type", "config", "config1", "config2", "config3", "config4", "cpu",
		"freq", "inherit", "name", "nr", "overwrite", "percore", "period", "time",
		/* perf's generic events and caches */
		"bpc", "bpu", "branch", "branches", "btb", "cs", "cycles", "dtlb", "dummy",
		"duration_time", "faults", "instructions", "itlb", "l1d", "l1i", "l2", "llc",
		"migrations", "node", "system_time", "user_time",
		/* our format terms, less addN and subN */
		"event", "metric", "operand", "pmu", "signed",
		NULL
	};
	const char * const *word;

	for (word = words; *word; word++) {
		if (!strcmp(name, *word))
			return true;
	}
	if (derived_prefixed(name, "add", "01234567") || derived_prefixed(name, "sub", "01234567"))
		return strlen(name) == strlen("add0");
	return !strncmp(name, "op_", strlen("op_")) ||
	       derived_prefixed(name, "r", DERIVED_DIGITS "abcdef") ||
	       derived_prefixed(name, "r0x", DERIVED_DIGITS "abcdef");
}

static inline bool derived_unit_is_valid(const char *unit)
{
	return derived_made_of(unit, DERIVED_UNIT_CHARS) && strlen(unit) <= DERIVED_MAX_UNIT;
}

/* Positive, and in a form that strtod() reads whole. */
static inline bool derived_scale_is_valid(const char *scale)
{
	const char *end = scale + strspn(scale, DERIVED_DIGITS);

	if (*end == '.')
		end += 1 + strspn(end + 1, DERIVED_DIGITS);
	if (scale + strspn(scale, "0.") >= end || strlen(scale) > DERIVED_MAX_SCALE)
		return false;
	if (*end != 'e' && *end != 'E')
		return !*end;
	end++;
	if (*end == '+' || *end == '-')
		end++;
	return derived_made_of(end, DERIVED_DIGITS) && strlen(end) <= DERIVED_MAX_EXPONENT;
}

#endif /* NHM_METRIC_RULES_H */
