/* SPDX-License-Identifier: GPL-2.0 */
/* Events of other PMUs: opening them in the kernel, and reading them. */
#ifndef DERIVED_OPERAND_H
#define DERIVED_OPERAND_H

#include <linux/perf_event.h>

#include "perf_core/state.h"
#include "formula.h"
#include "topology.h"

#define EXCLUDE_USER	BIT(0)
#define EXCLUDE_KERNEL	BIT(1)
#define EXCLUDE_HV	BIT(2)
#define EXCLUDE_IDLE	BIT(3)
#define EXCLUDE_HOST	BIT(4)
#define EXCLUDE_GUEST	BIT(5)

/* All that tells two hidden counters on one CPU apart. No padding. */
struct derived_key {
	struct derived_encoding encoding;
	u32 exclude;		/* from derived_operand_exclusions() */
	u8 kind;		/* enum derived_kind */
	bool fragile;		/* as in struct derived_term */
	u16 die;		/* of the socket, or DERIVED_ALL_DIES */
};

u32 derived_operand_exclusions(const struct perf_event_attr *attr);
struct perf_event *derived_operand_open(const struct derived_key *key, unsigned int cpu,
					bool span_known, int *opened_on);
int derived_operand_permitted(const struct derived_key *key, unsigned int cpu);
int derived_operand_check_alone(const struct derived_key *key, unsigned int ours);
bool derived_operand_is_current(const struct derived_encoding *encoding);
int derived_operand_bind(enum derived_kind kind, struct derived_term *term, int package);

/* When a socket or die goes offline, its PMU ends the counter or parks it elsewhere. */
static inline bool derived_operand_serves(const struct perf_event *counter, int socket,
					  unsigned int die)
{
	return counter && !nhm_perf_is_off(counter) &&
	       derived_cpu_is_in(READ_ONCE(counter->cpu), socket, die);
}

#endif /* DERIVED_OPERAND_H */
