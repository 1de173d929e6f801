/* SPDX-License-Identifier: GPL-2.0 */
/* Reading operands that are members of a group. */
#ifndef DERIVED_GROUP_READ_H
#define DERIVED_GROUP_READ_H

#include "catalog.h"
#include "inputs.h"

static inline bool derived_is_our_pmu(const struct pmu *pmu)
{
	return pmu == &derived_cpu_pmu.pmu || pmu == &derived_socket_pmu.pmu;
}

bool derived_read_group(struct perf_event *event, const struct derived_inputs *inputs,
			struct derived_reading *reading);
void derived_switch_group(struct perf_event *event, bool on);

#endif /* DERIVED_GROUP_READ_H */
