// SPDX-License-Identifier: GPL-2.0
/*
 * Programming and releasing hardware counters. Callers hold the bank's lock and
 * run on a CPU of its socket.
 *
 * Nothing reserves these registers: intel_uncore, LIKWID and PCM write them at
 * will. A counter whose local enable someone else has set is theirs.
 */
#include "counter.h"

/*
 * Every select of ours has the PMI bit, which intel_uncore never sets. It does not
 * look before it takes a counter, and the value that it writes for the clock, or
 * for the same event, would otherwise be ours: we would then stop or reload its
 * counter. Unless the socket samples, the bit is routed nowhere. If it does, a
 * counter that only counts raises a spare NMI in 2^48 events, which nmi.c claims.
 */
u64 nhm_counter_select(const struct nhm_counter *c)
{
	if (c->idx == NHM_CLOCK)
		return NHM_FIXED_EN | NHM_FIXED_PMI;
	return c->config.select | NHM_SEL_EN | NHM_SEL_PMI;
}

/* Clears these counters' overflow bits, and the two bits that sum them up. */
void nhm_acknowledge(u64 counters)
{
	wrmsrq(NHM_MSR_GLOBAL_OVF_CTRL, counters | NHM_STATUS_OVF_PMI | NHM_STATUS_CHG);
}

/* The select register of counter @idx if someone else has enabled it, or 0. */
u64 nhm_counter_foreign(const struct nhm_bank *bank, int idx)
{
	const struct nhm_counter *c = &bank->counters[idx];
	u64 select;

	rdmsrq(nhm_select_msr(idx), select);
	if (c->held && select == nhm_counter_select(c))
		return 0;
	return select & nhm_local_enable(idx) ? select : 0;
}

/*
 * Makes the counter overflow after @events, or as late as possible for 0. Poll
 * first: what it has counted since then is lost.
 *
 * A counter that only counts also starts half way up its range. If another tool
 * zeroes it, the step is then huge and cannot pass for a count.
 */
void nhm_counter_load(struct nhm_counter *c, u64 events)
{
	if (!events || events > NHM_COUNTER_TOP)
		events = NHM_COUNTER_TOP;
	c->raw = -events & NHM_COUNTER_MASK;
	wrmsrq(c->msr, c->raw);
}

/*
 * Sets the global enables and our routing. All nine enables are set and never
 * cleared, because this register is shared and cannot be changed atomically.
 * While it shows that someone has paused a counter of ours it is left alone, as
 * evidence for the next poll. @newcomer, if any, has nothing to lose yet.
 */
void nhm_global_enable(struct nhm_bank *bank, const struct nhm_counter *newcomer)
{
	struct nhm_counter *c;
	u64 old, ctrl;

	WARN_ON_ONCE(in_nmi());
	rdmsrq(NHM_MSR_GLOBAL_CTRL, old);
	nhm_for_each_counter(c, bank) {
		if (c->held && c != newcomer && !(old & nhm_global_bit(c->idx))) {
			irq_work_queue(&bank->kick);
			return;
		}
	}

	/* With PMI_FRZ, one lost interrupt would stop all nine counters. */
	ctrl = (old | NHM_GLOBAL_COUNTERS) & ~NHM_GLOBAL_PMI_FRZ;
	if (bank->route)
		ctrl = (ctrl & ~NHM_GLOBAL_EN_PMI_CORES) | bank->route;
	if (ctrl != old)
		wrmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
}

void nhm_counter_program(struct nhm_bank *bank, struct nhm_counter *c, u64 extra)
{
	nhm_bank_assert_locked(bank);
	if (c->config.filter_msr)
		wrmsrq(c->config.filter_msr, c->config.filter);
	nhm_global_enable(bank, c);

	/* The select goes first, so that nothing of an earlier event remains. */
	wrmsrq(nhm_select_msr(c->idx), nhm_counter_select(c) | extra);
	nhm_counter_load(c, 0);

	c->held = true;
	c->waiting = c->pace;
	c->unverified = 0;
	c->polled_at = local_clock();
	c->verify_at = 0;
	bank->dirty = true;
	if (c->idx == NHM_CLOCK)
		nhm_trigger_claimed(bank, c);
}

/* Is anyone but us counting through this filter register? */
static bool nhm_filter_is_foreign(const struct nhm_bank *bank, u32 msr)
{
	int i;

	for (i = 0; i < NHM_NR_GENERAL; i++) {
		if (nhm_filter_msr(nhm_counter_foreign(bank, i)) == msr)
			return true;
	}
	return false;
}

void nhm_filter_put(struct nhm_bank *bank, const struct nhm_config *config)
{
	struct nhm_counter *c;
	u64 value;

	if (!config->filter_msr)
		return;
	nhm_for_each_counter(c, bank) {
		if (c->held && c->config.filter_msr == config->filter_msr)
			return;
	}
	rdmsrq(config->filter_msr, value);
	if (value == config->filter && !nhm_filter_is_foreign(bank, config->filter_msr))
		wrmsrq(config->filter_msr, 0);
}

/* Makes way for @config's filter value; the allocator has checked our own users. */
bool nhm_filter_get(struct nhm_bank *bank, const struct nhm_config *config)
{
	struct nhm_counter *c;
	u64 value;

	rdmsrq(config->filter_msr, value);
	if (value != config->filter && nhm_filter_is_foreign(bank, config->filter_msr))
		return false;

	/* Counters with our value go too if it has been overwritten meanwhile. */
	nhm_for_each_counter(c, bank) {
		if (c->held && c->config.filter_msr == config->filter_msr &&
		    (c->config.filter != config->filter || value != config->filter))
			nhm_counter_drop(bank, c);
	}
	return true;
}

/* Forgets the counter. Its events keep what has been accepted so far. */
void nhm_counter_forget(struct nhm_bank *bank, struct nhm_counter *c)
{
	nhm_bank_assert_locked(bank);
	bank->counter_lost(c);
	c->held = false;
	c->pace = NULL;
	bank->dirty = true;
	if (nhm_counter_is_trigger(c))
		nhm_trigger_lost(bank, c);
}

/* Turns the counter off, unless it has become someone else's. */
void nhm_counter_suspend(struct nhm_counter *c)
{
	u64 select;

	rdmsrq(nhm_select_msr(c->idx), select);
	if (select != nhm_counter_select(c))
		return;

	wrmsrq(nhm_select_msr(c->idx), 0);
	nhm_acknowledge(nhm_global_bit(c->idx));
}

/* Call with every counter's @held cleared, as the registers hold nothing of ours. */
void nhm_counter_resume(struct nhm_bank *bank, struct nhm_counter *c)
{
	if (nhm_counter_foreign(bank, c->idx))
		nhm_counter_forget(bank, c);
	else
		nhm_counter_program(bank, c, 0);
}

void nhm_counter_drop(struct nhm_bank *bank, struct nhm_counter *c)
{
	nhm_counter_suspend(c);
	nhm_counter_forget(bank, c);
	nhm_filter_put(bank, &c->config);
}
