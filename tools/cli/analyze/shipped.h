/* SPDX-License-Identifier: GPL-2.0 */
/* What the shipped metric files say of a name in a log, which may be from any machine. */
#ifndef NHM_LOGS_SHIPPED_H
#define NHM_LOGS_SHIPPED_H

#include "lib/formula/catalog.h"

/* Those for other architectures than this program's. */
extern const struct shipped_file other_arch_files[];

/* The first section of that name, for whichever CPU, or NULL. */
const struct metric *shipped_metric(const char *name);

/* A field of that section, or NULL. */
const char *shipped_text(const char *name, enum field_id id);

/* Whether its formula divides by something other than a number. */
bool shipped_metric_divides(const struct metric *metric);

#endif /* NHM_LOGS_SHIPPED_H */
