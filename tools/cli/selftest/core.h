/* SPDX-License-Identifier: GPL-2.0 */
/* Running the selftest's loops on one CPU, and counting them. */
#ifndef NHM_SELFTEST_CORE_H
#define NHM_SELFTEST_CORE_H

#include "cli/selftest/shares.h"

/* Where TopDown's shares come from. */
enum source { GENERAL_COUNTERS, TOPDOWN_GROUP, MODULE_EVENTS, NR_SOURCES };

/* The CPU that the process is on. A zeroed one with the first two set is ready. */
struct core {
	int cpu;
	const struct pmu *type;		/* NULL unless the CPU is hybrid */

	struct buffer buffer;
	void *line;			/* where the chase has got to */
	uint64_t steps[NR_LOOPS];	/* in one run; for the stream, lines */
	uint64_t last_steps, cpu_ns;	/* of the last run */
	struct {
		bool is_fresh;
		struct shares shares;
		char *recording;	/* or NULL */
	} kept[NR_SOURCES][NR_LOOPS];
};

/* Several checks share one run of a loop, until core_forget(). */
const struct shares *core_shares(struct core *core, enum source source, enum topic loop);
void core_forget(struct core *core);

/* Each runs @loop once. The first is for a generic event, and the second for a metric. */
struct figure core_event(struct core *core, enum topic loop, const char *name);
struct figure core_metric(struct core *core, enum topic loop, const char *name);

/* The first member of @group with that label, in percent of the cycles. */
struct figure core_part(struct core *core, enum topic loop, const char *group, const char *label);

void free_core(struct core *core);

#endif /* NHM_SELFTEST_CORE_H */
