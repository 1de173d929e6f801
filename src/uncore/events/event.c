// SPDX-License-Identifier: GPL-2.0
/*
 * An event's hold on a counter, and the accounts of what it has counted and
 * what it has missed. Callers hold the bank's lock.
 *
 * perf removes and adds every event whenever one is opened or enabled. The socket
 * goes on working meanwhile, so a removed event is at first only "leaving": it
 * stays attached to its running counter, and if it is back before perf has
 * finished, it has missed nothing. An event that a move removes starts leaving
 * only when it has reached the new CPU.
 */
#include "uncore/hw/claim.h"
#include "uncore/hw/poll.h"
#include "event.h"

static DEFINE_PER_CPU(struct list_head, nhm_leaving);

void nhm_event_credit(struct nhm_event *e)
{
	struct nhm_counter *c = e->counter;

	/* Behind @seen if the event joined during an unverified step. */
	if (likely(c->total >= e->seen)) {
		if (likely(!e->duplicate.silent))
			local64_add(c->total - e->seen, &e->event->count);
		e->seen = c->total;
		e->since = max(e->since, c->polled_at);
	}
}

static void nhm_event_miss(struct nhm_event *e, u64 until)
{
	if (until > e->since) {
		nhm_time_lose(&e->time, until - e->since);
		e->since = until;
	}
}

static u64 nhm_event_poll(struct nhm_event *e, bool stopping)
{
	u64 now = local_clock(), since = e->since;

	if (likely(e->counter) && nhm_counter_poll(e->bank, e->counter, now))
		nhm_event_credit(e);
	if (unlikely(e->duplicate.possible))
		nhm_time_lose(&e->time,
			      nhm_duplicate_update(&e->duplicate, e->since - since, stopping));
	return now;
}

static noinline void nhm_event_read_locked(struct nhm_event *e)
{
	u64 now;

	if (!nhm_bank_enter(e->bank))
		return;

	now = nhm_event_poll(e, false);
	if (!e->counter && !in_nmi())
		nhm_event_miss(e, now);
	nhm_time_show(e->event, &e->time, nhm_time_of_read(e->event));
	nhm_bank_unlock(e->bank);
}

/* The usual read: a trusted counter needs neither the lock nor the time. */
static __always_inline bool nhm_event_read_trusted(struct nhm_event *e, struct perf_event *event)
{
	struct nhm_counter *c = READ_ONCE(e->counter);
	u64 step;

	if (unlikely(!c || e->time.unsettled || e->duplicate.possible ||
		     !nhm_counter_is_trusted(c)))
		return false;
	step = nhm_counter_step(c);
	if (unlikely(step > NHM_STEP_SLACK))
		return false;

	nhm_counter_accept(c, step);
	local64_add(c->total - e->seen, &event->count);
	e->seen = c->total;
	nhm_time_keep(event, &e->time);
	return true;
}

/* Called without the lock, also from NMI. One that interrupts the driver changes nothing. */
void nhm_event_read(struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(event);
	bool done;

	if (unlikely(event->hw.state || __this_cpu_read(nhm_bank_access.busy)))
		return;

	__this_cpu_write(nhm_bank_access.busy, true);
	barrier();
	done = nhm_event_read_trusted(e, event);
	barrier();
	__this_cpu_write(nhm_bank_access.busy, false);

	if (unlikely(!done))
		nhm_event_read_locked(e);
}

static bool nhm_event_attach(struct nhm_event *e)
{
	struct nhm_counter *c;

	c = nhm_claim_counter(e->bank, &e->config, e->pace, e->reset_occupancy);
	if (!c)
		return false;

	/* A reset on a busy queue leaves an offset, so it is done only once. */
	e->reset_occupancy = false;
	e->counter = c;
	e->seen = c->total + c->unverified;
	list_add(&e->counter_node, &c->events);
	c->users++;
	return true;
}

static void nhm_event_detach(struct nhm_event *e)
{
	if (!e->counter)
		return;

	list_del(&e->counter_node);
	e->counter = NULL;
	if (e->pace)
		e->bank->dirty = true;
}

void nhm_events_lose_counter(struct nhm_counter *c)
{
	struct nhm_event *e, *next;

	list_for_each_entry_safe(e, next, &c->events, counter_node) {
		if (!e->leaving) {
			nhm_event_credit(e);
			c->users--;
			list_add_tail(&e->wait_node, &e->bank->unassigned);
		}
		nhm_event_detach(e);
	}
}

/* Every counter has been lost by now. The event never looks for another. */
void nhm_event_lose_socket(struct nhm_event *e)
{
	WARN_ON_ONCE(e->counter);
	list_del_init(&e->wait_node);
	e->socket_lost = true;
	nhm_duplicate_retire(&e->duplicate);
}

void nhm_events_reassign(struct nhm_bank *bank)
{
	LIST_HEAD(unassigned);

	/* Looking for a counter can evict other events. */
	list_splice_init(&bank->unassigned, &unassigned);
	while (!list_empty(&unassigned)) {
		struct nhm_event *e = list_first_entry(&unassigned, struct nhm_event, wait_node);

		list_del_init(&e->wait_node);
		if (nhm_event_attach(e))
			nhm_event_miss(e, local_clock());
		else
			list_add_tail(&e->wait_node, &bank->unassigned);
	}
}

/* A sum in the event's group is removed next, and must see what it has missed. */
static void nhm_event_last_poll(struct nhm_event *e)
{
	e->left_at = nhm_event_poll(e, true);
	if (unlikely(!e->counter))
		nhm_event_miss(e, e->left_at);
	nhm_time_settle(e->event, &e->time);
}

void nhm_event_del(struct nhm_event *e)
{
	nhm_bank_assert_locked(e->bank);
	nhm_event_last_poll(e);
	e->leaving = true;
	e->in_transit = false;
	if (e->counter)
		e->counter->users--;
	list_move_tail(&e->wait_node, this_cpu_ptr(&nhm_leaving));
}

/* In place of nhm_event_del(), which the new CPU calls. */
void nhm_event_depart(struct nhm_event *e)
{
	nhm_event_last_poll(e);
	e->in_transit = true;
}

int nhm_event_add(struct nhm_event *e)
{
	nhm_bank_assert_locked(e->bank);
	if (WARN_ON_ONCE(e->in_transit))
		nhm_event_del(e);

	if (e->counter) {
		e->counter->users++;
	} else {
		if (e->leaving)
			nhm_event_miss(e, e->left_at);
		else
			nhm_time_keep(e->event, &e->time);
		/* Without its socket it pretends to run, or it would block those behind it. */
		if (!e->socket_lost && !nhm_event_attach(e))
			return -EAGAIN;
		e->since = local_clock();
	}

	if (unlikely(e->duplicate.possible))
		nhm_duplicate_update(&e->duplicate, 0, false);
	list_del_init(&e->wait_node);
	e->leaving = false;
	if (e->pace)
		e->bank->dirty = true;
	return 0;
}

/* perf has finished rescheduling this CPU, whose events may be of several sockets. */
void nhm_events_finish_leaving(void)
{
	struct nhm_event *e, *next;

	list_for_each_entry_safe(e, next, this_cpu_ptr(&nhm_leaving), wait_node) {
		nhm_bank_lock(e->bank);
		nhm_event_miss(e, e->left_at);
		nhm_time_settle(e->event, &e->time);
		list_del_init(&e->wait_node);
		e->leaving = false;
		nhm_event_detach(e);
		nhm_bank_unlock(e->bank);
	}
}

void nhm_events_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&nhm_leaving, cpu));
}
