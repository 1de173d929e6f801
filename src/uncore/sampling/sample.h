/* SPDX-License-Identifier: GPL-2.0 */
/* Serving a socket's overflows. */
#ifndef NHM_SAMPLE_H
#define NHM_SAMPLE_H

#include <linux/hrtimer.h>

#include "uncore/hw/bank.h"

enum nhm_cause { NHM_BY_NMI, NHM_BY_REPLAY, NHM_BY_TICK };

/* Under the bank's lock. */
struct nhm_sampling {
	struct nhm_bank *bank;
	struct nhm_pace pace[NHM_NR_TRIGGERS];
	unsigned int nr_snapshot[NHM_NR_TRIGGERS];	/* open events; under nhm_mutex instead */
	struct nhm_config event;	/* of NHM_ON_EVENT; both locks to change, as for the next */
	bool event_wanted;
	u64 budget_until;		/* the rate limit is spent up to this time */
	struct irq_work defer;		/* starts @replay on behalf of an NMI */
	struct hrtimer replay;

	u64 nr_delivered;
	u64 nr_recovered;
	u64 nr_throttled;
};

/* The sampling state of the CPU's socket. It is set once, when the CPU first comes online. */
DECLARE_PER_CPU(struct nhm_sampling *, nhm_cpu_sampling);

void nhm_sample_init(struct nhm_sampling *sampling, struct nhm_bank *bank);
void nhm_sample_exit(struct nhm_sampling *sampling);
void nhm_sample_resume(struct nhm_sampling *sampling);
void nhm_sample_from_timer(struct nhm_sampling *sampling, enum nhm_cause cause);
int nhm_sample_overflows(struct pt_regs *regs, enum nhm_cause cause);

#endif /* NHM_SAMPLE_H */
