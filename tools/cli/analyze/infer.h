/* SPDX-License-Identifier: GPL-2.0 */
/* What a series is, where its log does not say: one of version 2, or of perf. */
#ifndef NHM_INFER_H
#define NHM_INFER_H

#include "lib/record/log.h"

void infer_missing(struct log *log);

/* How much of a name such as "cpu_atom/cycles/" is the type of core of a hybrid CPU. */
static inline int core_type_length(const char *name)
{
	int length = strcspn(name, "/)");

	return name[length] && (starts_with(name, "cpu_") || starts_with(name, "armv") ||
				starts_with(name, "apple_")) ? length : 0;
}

#endif /* NHM_INFER_H */
