/* SPDX-License-Identifier: GPL-2.0 */
/* Sums that can never be pinned, as when two of their events need the same counter of POWER's. */
#ifndef NHM_CLASH_H
#define NHM_CLASH_H

#include "lib/formula/formula.h"

/* Whether the events would fit an unused PMU together: 0 or a negative errno. Counts nothing. */
int terms_try(struct machine *machine, const struct term *terms, size_t nr);

/* A sentence that names two such events of @formula, or NULL. The caller frees it. */
char *formula_clash(struct machine *machine, const struct formula *formula);

#endif /* NHM_CLASH_H */
