/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a counter. The parts of a poll are inline for the sake of nhm_event_read(). */
#ifndef NHM_POLL_H
#define NHM_POLL_H

#include <asm/tsc.h>

#include "bank.h"

/* A step up to this size is plausible however little time seems to have passed. */
#define NHM_STEP_SLACK		BIT_ULL(32)

/* While this holds, no CPU but the designated one uses the counter. */
static __always_inline bool nhm_counter_is_trusted(const struct nhm_counter *c)
{
	return rdtsc() < c->verify_at;
}

static __always_inline u64 nhm_counter_step(const struct nhm_counter *c)
{
	u64 raw;

	rdmsrq(c->msr, raw);
	return (raw - c->raw) & NHM_COUNTER_MASK;
}

static __always_inline void nhm_counter_accept(struct nhm_counter *c, u64 step)
{
	c->raw += step;
	c->total += step;
	if (unlikely(c->pace))
		c->pace->left -= step;
}

/* The counters that are read between these two are checked together. */
static inline void nhm_poll_begin_group(void)
{
	__this_cpu_write(nhm_bank_access.reading_group, true);
}

static inline void nhm_poll_end_group(void)
{
	__this_cpu_write(nhm_bank_access.reading_group, false);
	barrier();
	__this_cpu_write(nhm_bank_access.enabled, 0);
}

bool nhm_counter_poll(struct nhm_bank *bank, struct nhm_counter *c, u64 now);
void nhm_poll_all(struct nhm_bank *bank);

/* Before a counter is loaded: another driver may have taken it while it was trusted. */
static inline bool nhm_counter_poll_anew(struct nhm_bank *bank, struct nhm_counter *c, u64 now)
{
	c->verify_at = 0;
	return nhm_counter_poll(bank, c, now);
}

#endif /* NHM_POLL_H */
