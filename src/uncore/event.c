// SPDX-License-Identifier: GPL-2.0
/*
 * An event's hold on a counter, and the accounts of what it has counted and
 * what it has missed. Callers hold the socket's lock.
 *
 * perf removes and adds every event whenever one is opened or enabled, and
 * again to migrate them. The socket goes on working meanwhile, so a removed
 * event is at first only "leaving": it stays attached to its running counter,
 * and if it is back before perf has finished, it has missed nothing.
 */
#include "poll.h"

void nhm_event_credit(struct nhm_event *e)
{
	struct nhm_counter *c = e->counter;

	/* Behind @seen if the event joined during an unverified step. */
	if (likely(c->total >= e->seen)) {
		local64_add(c->total - e->seen, &e->event->count);
		e->seen = c->total;
		e->since = max(e->since, c->polled_at);
	}
}

static void nhm_event_miss(struct nhm_event *e, u64 until)
{
	if (until > e->since) {
		e->lost += until - e->since;
		e->since = until;
	}
}

static u64 nhm_time_not_running(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

/*
 * Turns missed time into time not running, which every reader of perf events
 * already shows. A module cannot ask perf to reschedule an event, still less to
 * do so in the past, so this adjusts the event's times itself.
 *
 * time_running must never fall below a value that was read, and perf may not
 * yet have added the latest stretch to it. What cannot be taken from it now
 * pads time_enabled until it can.
 */
static noinline void nhm_event_report_lost(struct nhm_event *e)
{
	struct perf_event *event = e->event, *leader = event->group_leader;
	s64 spare = event->total_time_running - e->running_floor;
	u64 take, gap;

	event->total_time_enabled += e->lost;
	e->padding += e->lost;
	e->lost = 0;

	take = clamp_t(s64, spare, 0, e->padding);
	event->total_time_enabled -= take;
	event->total_time_running -= take;
	e->padding -= take;

	/* A group read shows only the leader's times. */
	if (nhm_time_not_running(event) <= nhm_time_not_running(leader))
		return;
	gap = nhm_time_not_running(event) - nhm_time_not_running(leader);
	take = min3(take, gap, leader->total_time_running);
	leader->total_time_running -= take;
	leader->total_time_enabled += gap - take;
}

static void nhm_event_settle(struct nhm_event *e)
{
	if (unlikely(e->lost | e->padding))
		nhm_event_report_lost(e);
	e->running_floor = e->event->total_time_running;
}

static u64 nhm_event_poll(struct nhm_event *e)
{
	u64 now = local_clock();

	if (likely(e->counter) && nhm_counter_poll(e->socket, e->counter, now))
		nhm_event_credit(e);
	return now;
}

static noinline void nhm_event_read_locked(struct nhm_event *e)
{
	u64 now;

	if (!nhm_socket_enter(e->socket))
		return;

	now = nhm_event_poll(e);
	/* An NMI may have interrupted perf's own update of the times. */
	if (!in_nmi()) {
		if (!e->counter)
			nhm_event_miss(e, now);
		nhm_event_settle(e);
	}
	nhm_socket_unlock(e->socket);
}

/* The usual read: a trusted counter needs neither the lock nor the time. */
static __always_inline bool nhm_event_read_trusted(struct nhm_event *e, struct perf_event *event)
{
	struct nhm_counter *c = READ_ONCE(e->counter);
	u64 step;

	if (unlikely(!c || e->lost | e->padding || !nhm_counter_is_trusted(c)))
		return false;
	step = nhm_counter_step(c);
	if (unlikely(step > NHM_STEP_SLACK))
		return false;

	nhm_counter_accept(c, step);
	local64_add(c->total - e->seen, &event->count);
	e->seen = c->total;
	e->running_floor = event->total_time_running;
	return true;
}

/* Called without the lock, also from NMI. One that interrupts the driver changes nothing. */
void nhm_event_read(struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(event);
	bool done;

	if (unlikely(event->hw.state || __this_cpu_read(nhm_cpus.busy)))
		return;

	__this_cpu_write(nhm_cpus.busy, true);
	barrier();
	done = nhm_event_read_trusted(e, event);
	barrier();
	__this_cpu_write(nhm_cpus.busy, false);

	if (unlikely(!done))
		nhm_event_read_locked(e);
}

static bool nhm_event_attach(struct nhm_event *e)
{
	struct nhm_counter *c = nhm_counter_get(e->socket, &e->config, e->pace, e->reset_occupancy);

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
		e->socket->dirty = true;
}

/* The counter is going away under the event. */
void nhm_event_evict(struct nhm_event *e)
{
	if (!e->leaving) {
		nhm_event_credit(e);
		e->counter->users--;
		list_add_tail(&e->wait_node, &e->socket->homeless);
	}
	nhm_event_detach(e);
}

void nhm_event_rehome(struct nhm_socket *socket)
{
	LIST_HEAD(homeless);

	/* Looking for a counter can evict other events. */
	list_splice_init(&socket->homeless, &homeless);
	while (!list_empty(&homeless)) {
		struct nhm_event *e = list_first_entry(&homeless, struct nhm_event, wait_node);

		list_del_init(&e->wait_node);
		if (nhm_event_attach(e))
			nhm_event_miss(e, local_clock());
		else
			list_add_tail(&e->wait_node, &socket->homeless);
	}
}

/*
 * perf stops both of an event's clocks while it migrates, but the counter ran
 * on. It also gives a sibling a stale timestamp, and so too much time enabled.
 */
static void nhm_event_arrive(struct nhm_event *e)
{
	u64 away = max_t(s64, local_clock() - e->left_at, 0);

	e->event->total_time_enabled = e->enabled_at_departure + away;
	if (e->counter)
		e->event->total_time_running += away;
}

int nhm_event_add(struct nhm_event *e)
{
	if (unlikely(e->in_transit))
		nhm_event_arrive(e);

	if (e->counter) {
		e->counter->users++;
	} else {
		if (e->leaving)
			nhm_event_miss(e, e->left_at);
		/* An orphan pretends to run, or it would block the events behind it. */
		if (!e->orphan && !nhm_event_attach(e)) {
			if (e->in_transit)
				nhm_event_end_transit(e);
			return -EAGAIN;
		}
		e->since = local_clock();
	}

	list_del_init(&e->wait_node);
	e->leaving = false;
	e->in_transit = false;
	if (e->pace)
		e->socket->dirty = true;
	return 0;
}

void nhm_event_del(struct nhm_event *e)
{
	e->left_at = nhm_event_poll(e);
	e->leaving = true;
	if (e->counter)
		e->counter->users--;
	list_move_tail(&e->wait_node, this_cpu_ptr(&nhm_cpus.leaving));
}

void nhm_event_end_transit(struct nhm_event *e)
{
	list_del_init(&e->wait_node);
	e->leaving = false;
	e->in_transit = false;
	nhm_event_detach(e);
}

/* perf has finished rescheduling, and has brought the event's times up to date. */
void nhm_event_finish_leaving(struct nhm_event *e)
{
	struct nhm_socket *socket = e->socket;

	nhm_event_miss(e, e->left_at);
	nhm_event_settle(e);

	if (unlikely(socket->moving) && socket->cpu != smp_processor_id()) {
		e->in_transit = true;
		e->enabled_at_departure = e->event->total_time_enabled;
		list_move(&e->wait_node, &socket->in_transit);
	} else {
		nhm_event_end_transit(e);
	}
}
