/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and closing events whose operands are the pool's hidden counters. */
#ifndef DERIVED_NAMED_H
#define DERIVED_NAMED_H

#include "catalog.h"

int derived_named_init(struct perf_event *event, struct derived_pmu *pmu, int location);
int derived_named_forward(struct perf_event *event, struct derived_pmu *pmu, int location,
			  int refusal);
void derived_named_destroy(struct perf_event *event);
int derived_named_setup(void);
void derived_named_teardown(void);

#endif /* DERIVED_NAMED_H */
