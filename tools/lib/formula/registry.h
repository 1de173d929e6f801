/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that have been defined: sums in the module, and all else under /run. */
#ifndef NHM_REGISTRY_H
#define NHM_REGISTRY_H

#include "lib/formula/formula.h"
#include "lib/formula/metric.h"

#define REGISTRY_DIR	"/run/nhm-uncore"

/* A metric file of those that the kernel cannot hold, or whose place in a tree it would lose. */
#define REGISTRY_FILE	REGISTRY_DIR "/defined.ini"

struct definition {
	const struct metric *metric;
	struct formula formula;		/* without terms if it is not for the kernel */
	const char *estimate, *remark;
	bool is_part;			/* @formula is one sum of the ratio @metric */
	bool is_section;		/* @metric is for one type of core, and leaves the kernel alone */
	bool keep_text;			/* @metric goes into REGISTRY_FILE */
};

struct definitions {
	struct definition *definition;
	size_t nr;
};

static inline void free_definitions(struct definitions *definitions)
{
	for (size_t i = 0; i < definitions->nr; i++)
		free_formula(&definitions->definition[i].formula);
	free(definitions->definition);
}

static inline const char *definition_name(const struct definition *definition)
{
	return definition->is_part ? definition->formula.name : definition->metric->name;
}

/* Whether either derived PMU has the metric @name; if so, it replaces @formula. */
bool registry_find(struct machine *machine, const char *name, struct formula *formula);

/* Whether the module holds exactly @formula. */
bool registry_holds(struct machine *machine, const struct formula *formula);

/* Each change needs this lock, since udev's workers run at once. Returns its descriptor, or -1. */
int registry_lock(struct problem *problem);

/*
 * Defines all or none. One that is already there is left alone; with @replace, one of the same
 * name gives way. All three return 0 or -1.
 */
int registry_define(struct machine *machine, const struct definitions *definitions, bool replace,
		    struct problem *problem);

/*
 * Makes @definitions the module's shipped metrics. One whose name is taken, or whose events this
 * machine cannot count, is passed over. Returns 0 or -1.
 */
int registry_ship(struct machine *machine, const struct definitions *definitions,
		  struct problem *problem);

bool registry_has_shipped(struct machine *machine);

/* Finds what registry_define() would be refused, as far as this user can, and changes nothing. */
int registry_rehearse(struct machine *machine, const struct definitions *definitions, bool replace,
		      struct problem *problem);
int registry_undefine(struct machine *machine, const char *name, struct problem *problem);

/* What a built-in metric means or a defined one's author wrote, and why it is approximate. */
char *registry_description(struct machine *machine, const struct formula *formula);
char *registry_estimate(struct machine *machine, const struct formula *formula);

/* What a built-in metric or an op_* event of the derived PMU means, or NULL. */
const char *builtin_description(const char *name);

#endif /* NHM_REGISTRY_H */
