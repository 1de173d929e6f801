// SPDX-License-Identifier: GPL-2.0
/* An empty bank, and the account of how long it has been without each trigger. */
#include "bank.h"

DEFINE_PER_CPU(struct nhm_bank_access, nhm_bank_access);

/* @bank is zeroed. */
void nhm_bank_init(struct nhm_bank *bank)
{
	struct nhm_counter *c;

	raw_spin_lock_init(&bank->lock);
	nhm_for_each_counter(c, bank) {
		c->idx = c - bank->counters;
		c->msr = nhm_counter_msr(c->idx);
		INIT_LIST_HEAD(&c->events);
	}
	INIT_LIST_HEAD(&bank->unassigned);
	bank->departing_cpu = -1;
}

/*
 * Returns the total time for which the trigger has had no counter. While that lasts, the
 * total is stored minus the time at which it began, so that any CPU needs only one word.
 */
u64 nhm_trigger_missed(const struct nhm_bank *bank, enum nhm_trigger trigger, u64 now)
{
	s64 missed = READ_ONCE(bank->missed[trigger]);

	return missed < 0 ? missed + now : missed;
}

/* The trigger that @c was has had no counter since its last poll. */
void nhm_trigger_lost(struct nhm_bank *bank, struct nhm_counter *c)
{
	enum nhm_trigger trigger = nhm_trigger_for(&c->config);

	WRITE_ONCE(bank->missed[trigger],
		   nhm_trigger_missed(bank, trigger, c->polled_at) - c->polled_at);
	c->users -= c->reserved;
	c->reserved = false;
}

void nhm_trigger_claimed(struct nhm_bank *bank, const struct nhm_counter *c)
{
	enum nhm_trigger trigger = nhm_trigger_for(&c->config);

	WRITE_ONCE(bank->missed[trigger], nhm_trigger_missed(bank, trigger, c->polled_at));
}
