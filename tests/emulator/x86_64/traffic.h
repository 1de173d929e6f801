/* SPDX-License-Identifier: GPL-2.0 */
/* What translated code reports to helper_pmu_stream(). */
#ifndef PMU_TRAFFIC_H
#define PMU_TRAFFIC_H

enum { TRAFFIC_PREFETCHNTA, TRAFFIC_MOVNTI, TRAFFIC_LOAD, TRAFFIC_STORE };

/* Should the loads and stores of the instruction at @pc be reported? */
bool pmu_hook_is_cached(CPUState *cs, uint64_t pc);

#endif
