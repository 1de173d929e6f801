// SPDX-License-Identifier: GPL-2.0
/* Reading a counter, and deciding whether to believe it. */
#include <linux/delay.h>

#include "counter.h"
#include "poll.h"

/*
 * No event is faster than an occupancy, which adds at most a queue's depth in
 * each cycle of a clock below 4 GHz.
 */
#define NHM_MAX_EVENTS_PER_NS	256

/* How long intel_uncore, on another CPU, may take to reschedule its events. */
#define NHM_PAUSE_WAIT_US	200

static void nhm_taken_over(struct nhm_bank *bank, struct nhm_counter *c, u32 msr)
{
	bank->pending_log.taken_msr[c->idx] = msr;
	nhm_counter_drop(bank, c);
	irq_work_queue(&bank->kick);
}

static bool nhm_msr_holds(u32 msr, u64 expected)
{
	u64 value;

	rdmsrq(msr, value);
	return value == expected;
}

/* One read of the register serves a whole group. A later pause shows at the next read. */
static u64 nhm_global_control(u64 wanted)
{
	struct nhm_bank_access *access = this_cpu_ptr(&nhm_bank_access);
	u64 ctrl;

	if (access->enabled & wanted)
		return access->enabled;
	rdmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
	if (access->reading_group)
		access->enabled = ctrl;
	return ctrl;
}

/*
 * intel_uncore clears GLOBAL_CTRL for an instant whenever perf reschedules it;
 * a tool may clear it for good. If this CPU is rescheduling, or is in an NMI,
 * waiting cannot tell the two apart, so the verdict is left to the kick.
 */
static bool nhm_globally_enabled(struct nhm_bank *bank, struct nhm_counter *c)
{
	u64 ctrl, bit = nhm_global_bit(c->idx);
	int waited = 0;

	if (nhm_global_control(bit) & bit)
		return true;

	if (in_nmi() || __this_cpu_read(nhm_bank_access.scheduling)) {
		irq_work_queue(&bank->kick);
		return false;
	}

	while (waited++ < NHM_PAUSE_WAIT_US) {
		udelay(1);
		rdmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
		if (ctrl & bit)
			return true;
	}

	nhm_for_each_counter(c, bank) {
		if (c->held && !(ctrl & nhm_global_bit(c->idx)))
			nhm_taken_over(bank, c, NHM_MSR_GLOBAL_CTRL);
	}
	return false;
}

static noinline bool nhm_verify(struct nhm_bank *bank, struct nhm_counter *c,
				u64 step, u64 now)
{
	u64 elapsed = now > c->polled_at ? now - c->polled_at : 0;
	u32 msr = 0;

	c->verify_at = 0;
	if (!nhm_msr_holds(nhm_select_msr(c->idx), nhm_counter_select(c)))
		msr = nhm_select_msr(c->idx);
	else if (c->config.filter_msr && !nhm_msr_holds(c->config.filter_msr, c->config.filter))
		msr = c->config.filter_msr;
	else if (step > NHM_STEP_SLACK + elapsed * NHM_MAX_EVENTS_PER_NS)
		msr = c->msr;

	if (msr) {
		nhm_taken_over(bank, c, msr);
		return false;
	}
	if (!nhm_globally_enabled(bank, c)) {
		c->unverified = step;
		return false;
	}
	c->unverified = 0;

	/* Trust it for a millisecond, unless two CPUs have events on it. */
	if (bank->departing_cpu < 0)
		c->verify_at = rdtsc() + tsc_khz;
	return true;
}

/*
 * Adds the step since the last poll to the counter's total and returns true.
 * Otherwise the counter has been dropped, or the step is still in doubt.
 */
bool nhm_counter_poll(struct nhm_bank *bank, struct nhm_counter *c, u64 now)
{
	/* The controls are read after the count that they vouch for. */
	u64 step = nhm_counter_step(c);

	if (unlikely(!nhm_counter_is_trusted(c) || step > NHM_STEP_SLACK) &&
	    !nhm_verify(bank, c, step, now))
		return false;

	nhm_counter_accept(c, step);
	c->polled_at = now;
	return true;
}

void nhm_poll_all(struct nhm_bank *bank)
{
	struct nhm_counter *c;

	nhm_for_each_counter(c, bank) {
		c->verify_at = 0;
		if (c->held)
			nhm_counter_poll(bank, c, local_clock());
	}
}
