// SPDX-License-Identifier: GPL-2.0
/*
 * Claiming, programming and releasing hardware counters. Callers hold the
 * socket's lock and run on one of its CPUs.
 *
 * Nothing reserves these registers: intel_uncore, LIKWID and PCM write them at
 * will. A counter whose local enable someone else has set is theirs.
 */
#include <linux/bitfield.h>

#include "internal.h"

u64 nhm_counter_select(const struct nhm_counter *c, bool interrupt)
{
	if (c->idx == NHM_CLOCK)
		return NHM_FIXED_EN | (interrupt ? NHM_FIXED_PMI : 0);
	return c->config.select | NHM_SEL_EN | (interrupt ? NHM_SEL_PMI : 0);
}

void nhm_counter_write_select(const struct nhm_counter *c, bool interrupt)
{
	wrmsrq(nhm_select_msr(c->idx), nhm_counter_select(c, interrupt));
}

/* Clears these counters' overflow bits, and the two bits that sum them up. */
void nhm_acknowledge(u64 counters)
{
	wrmsrq(NHM_MSR_GLOBAL_OVF_CTRL, counters | NHM_STATUS_OVF_PMI | NHM_STATUS_CHG);
}

/* The select register of counter @idx if someone else has enabled it, or 0. */
u64 nhm_counter_foreign(const struct nhm_socket *socket, int idx)
{
	const struct nhm_counter *c = &socket->counters[idx];
	u64 select;

	rdmsrq(nhm_select_msr(idx), select);
	if (c->held && select == nhm_counter_select(c, c->pace))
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
void nhm_global_enable(struct nhm_socket *socket, const struct nhm_counter *newcomer)
{
	struct nhm_counter *c;
	u64 old, ctrl;

	rdmsrq(NHM_MSR_GLOBAL_CTRL, old);
	nhm_for_each_counter(c, socket) {
		if (c->held && c != newcomer && !(old & nhm_global_bit(c->idx))) {
			irq_work_queue(&socket->kick);
			return;
		}
	}

	/* With PMI_FRZ, one lost interrupt would stop all nine counters. */
	ctrl = (old | NHM_GLOBAL_COUNTERS) & ~NHM_GLOBAL_PMI_FRZ;
	if (socket->route)
		ctrl = (ctrl & ~NHM_GLOBAL_EN_PMI_CORES) | socket->route;
	if (ctrl != old)
		wrmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
}

static void nhm_counter_program(struct nhm_socket *socket, struct nhm_counter *c, u64 extra)
{
	if (c->config.filter_msr)
		wrmsrq(c->config.filter_msr, c->config.filter);
	nhm_global_enable(socket, c);

	/* The select goes first, so that nothing of an earlier event remains. */
	wrmsrq(nhm_select_msr(c->idx), nhm_counter_select(c, c->pace) | extra);
	nhm_counter_load(c, 0);

	c->held = true;
	c->waiting = c->pace;
	c->unverified = 0;
	c->polled_at = local_clock();
	c->verify_at = 0;
	socket->dirty = true;
	if (c->idx == NHM_CLOCK)
		nhm_snapshot_clock_claimed(socket, c->polled_at);
}

/* Is anyone but us counting through this filter register? */
static bool nhm_filter_is_foreign(const struct nhm_socket *socket, u32 msr)
{
	int i;

	for (i = 0; i < NHM_NR_GENERAL; i++) {
		if (nhm_filter_msr(nhm_counter_foreign(socket, i)) == msr)
			return true;
	}
	return false;
}

static void nhm_filter_put(struct nhm_socket *socket, const struct nhm_config *config)
{
	struct nhm_counter *c;
	u64 value;

	if (!config->filter_msr)
		return;
	nhm_for_each_counter(c, socket) {
		if (c->held && c->config.filter_msr == config->filter_msr)
			return;
	}
	rdmsrq(config->filter_msr, value);
	if (value == config->filter && !nhm_filter_is_foreign(socket, config->filter_msr))
		wrmsrq(config->filter_msr, 0);
}

/* Makes way for @config's filter value; the allocator has checked our own users. */
static bool nhm_filter_get(struct nhm_socket *socket, const struct nhm_config *config)
{
	struct nhm_counter *c;
	u64 value;

	rdmsrq(config->filter_msr, value);
	if (value != config->filter && nhm_filter_is_foreign(socket, config->filter_msr))
		return false;

	/* Counters with our value go too if it has been overwritten meanwhile. */
	nhm_for_each_counter(c, socket) {
		if (c->held && c->config.filter_msr == config->filter_msr &&
		    (c->config.filter != config->filter || value != config->filter))
			nhm_counter_drop(socket, c);
	}
	return true;
}

/* Forgets the counter. Its events keep what has been accepted so far. */
static void nhm_counter_forget(struct nhm_socket *socket, struct nhm_counter *c)
{
	struct nhm_event *e, *next;

	list_for_each_entry_safe(e, next, &c->events, counter_node)
		nhm_event_evict(e);
	c->held = false;
	c->pace = NULL;
	socket->dirty = true;
	if (c->idx == NHM_CLOCK)
		nhm_snapshot_clock_lost(socket, c->polled_at);
}

/* Turns the counter off, unless it has become someone else's. */
void nhm_counter_suspend(struct nhm_counter *c)
{
	u64 select;

	rdmsrq(nhm_select_msr(c->idx), select);
	if (select != nhm_counter_select(c, c->pace))
		return;

	wrmsrq(nhm_select_msr(c->idx), 0);
	nhm_acknowledge(nhm_global_bit(c->idx));
}

/* Call with every counter's @held cleared, as the registers hold nothing of ours. */
void nhm_counter_resume(struct nhm_socket *socket, struct nhm_counter *c)
{
	if (nhm_counter_foreign(socket, c->idx))
		nhm_counter_forget(socket, c);
	else
		nhm_counter_program(socket, c, 0);
}

void nhm_counter_drop(struct nhm_socket *socket, struct nhm_counter *c)
{
	nhm_counter_suspend(c);
	nhm_counter_forget(socket, c);
	nhm_filter_put(socket, &c->config);
}

/* Resetting a queue's occupancy would offset a counter that is watching it. */
static bool nhm_queue_is_watched(struct nhm_socket *socket, u32 select)
{
	struct nhm_counter *c;

	nhm_for_each_counter(c, socket) {
		if (c->users && !((c->config.select ^ select) & NHM_SEL_EVENT) &&
		    c->config.select & select & NHM_SEL_UMASK)
			return true;
	}
	return false;
}

/* Returns a running counter for @config, shared if possible, or NULL. */
struct nhm_counter *nhm_counter_get(struct nhm_socket *socket, const struct nhm_config *config,
				    struct nhm_pace *pace, bool reset_occupancy)
{
	unsigned long skip = socket->unusable;
	struct nhm_config replaced = {};
	struct nhm_counter *c;
	int idx;

	for (;;) {
		idx = nhm_alloc_pick(socket->counters, config, pace, skip);
		if (idx < 0)
			return NULL;

		c = &socket->counters[idx];
		if (nhm_alloc_matches(c, config, pace)) {
			/* A poll that finds it taken over drops it. */
			nhm_counter_poll(socket, c, local_clock());
			if (c->held)
				return c;
		} else if (nhm_counter_foreign(socket, idx)) {
			skip |= BIT(idx);
		} else {
			break;
		}
	}

	if (config->filter_msr && !nhm_filter_get(socket, config))
		return NULL;
	if (c->held) {
		/* Left enabled until it is reprogrammed, for erratum AAJ84. */
		replaced = c->config;
		nhm_counter_forget(socket, c);
	}

	reset_occupancy &= !nhm_queue_is_watched(socket, config->select);
	c->config = *config;
	c->pace = idx == NHM_CLOCK ? NULL : pace;
	nhm_counter_program(socket, c, reset_occupancy ? NHM_SEL_OCC_CTR_RST : 0);
	nhm_filter_put(socket, &replaced);
	return c;
}
