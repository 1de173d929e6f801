/* SPDX-License-Identifier: GPL-2.0 */
/* The operands of a formula that are known before anything is counted. */
#ifndef NHM_CONSTANTS_H
#define NHM_CONSTANTS_H

#include "lib/formula/metric.h"
#include "lib/machine/pmu.h"
#include "lib/util/map.h"

/* A zeroed one with a machine is ready. Each is found out when it is first needed. */
struct constants {
	struct machine *machine;
	double value[NR_CONSTANTS];
	bool known[NR_CONSTANTS];
	struct map patterns;	/* whether each matches the processor */
};

/* For those that describe the measurement, and are otherwise 0. */
void constant_set(struct constants *constants, enum constant constant, double value);
double constant_get(struct constants *constants, enum constant constant);

static inline bool constant_varies_by_socket(enum constant constant)
{
	return constant == CONSTANT_NUM_PACKAGES || constant == CONSTANT_NUM_DIES ||
	       constant == CONSTANT_NUM_CORES || constant == CONSTANT_NUM_CPUS_ONLINE ||
	       constant == CONSTANT_PEAK_READS || constant == CONSTANT_PEAK_MIX;
}

/* Such a one within @socket, or in the whole machine for -1. Any other is 0. */
double constant_in_socket(struct machine *machine, enum constant constant, int socket);

/* Whether @node, a leaf of the field @id, is a constant; if so, its @value. */
bool constant_leaf(struct constants *constants, const struct metric *metric, enum field_id id,
		   const struct expr_node *node, long double *value);

/* 1 if the keys cpu, pmu and when all hold. Else 0, and @problem says which does not; or -1. */
int metric_applies(struct constants *constants, const struct metric *metric,
		   struct problem *problem);

/* Whether @metric, which applies, is a section for that @type of core in particular. */
bool metric_is_for_type(struct constants *constants, const struct metric *metric,
			const struct pmu *type);

void free_constants(struct constants *constants);

#endif /* NHM_CONSTANTS_H */
