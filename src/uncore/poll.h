/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a poll, inline for the sake of nhm_event_read(). */
#ifndef NHM_POLL_H
#define NHM_POLL_H

#include <asm/tsc.h>

#include "internal.h"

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

#endif /* NHM_POLL_H */
