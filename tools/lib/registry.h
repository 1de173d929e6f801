/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that the loaded module holds, and their descriptions. */
#ifndef NHM_REGISTRY_H
#define NHM_REGISTRY_H

#include "lib/metric.h"

/* Whether either derived PMU has the metric @name; if so, its formula. */
bool registry_find(const char *name, struct formula *formula);

/* Whether the module holds exactly @formula. */
bool registry_holds(const struct formula *formula);

/*
 * Defines all of the compiled @metrics or none. One that is already there is left alone; with
 * @replace, one of the same name gives way. Both print what went wrong, and return 0 or -1.
 */
int registry_define(const struct metrics *metrics, bool replace);
int registry_undefine(const char *name);

/* What a built-in metric means or a defined one's author wrote, or NULL. */
char *registry_description(const struct formula *formula);

/* What a built-in metric or an op_* event of the derived PMU means, or NULL. */
const char *builtin_description(const char *name);

#endif /* NHM_REGISTRY_H */
