/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A metric on one PMU alone, spelt PMU/NAME/: on one type of core of a hybrid CPU, or in one
 * memory channel. It shares its text with the section that it comes from.
 */
#ifndef NHM_SCOPE_H
#define NHM_SCOPE_H

#include "lib/events/event.h"
#include "lib/formula/catalog.h"

/* Enters @section for its @type of core, and its plain name as the sum over all types. */
int scope_add_section(struct catalog *catalog, const struct metric *section, struct pmu *type,
		      struct problem *problem);

/* The metric @name on @pmu: from a section for that type of core, or else from a general one. */
struct metric *scope_find(struct catalog *catalog, struct pmu *pmu, const char *name);

/* As catalog_find(), but @spelling may be PMU/NAME/. */
struct metric *scope_find_spelt(struct catalog *catalog, const char *spelling);

/*
 * Drops the events that are not of @metric's scope, and has a core event count on that type. A
 * section for a type of core may also name PMUs that are no core's, as perf's formulas do.
 */
void scope_narrow(const struct metric *metric, struct events *events);

#endif /* NHM_SCOPE_H */
