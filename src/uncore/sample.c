// SPDX-License-Identifier: GPL-2.0
/*
 * Turning overflows into samples, within the rate limit.
 *
 * A sampling counter never stops. While it may not interrupt, it waits far from
 * overflow, and the next sample's period includes all that it counted meanwhile.
 *
 * perf's own throttling is lifted by the tick, which stops when the designated
 * CPU is idle though the socket is not. This limit goes by time.
 */
#include <linux/moduleparam.h>
#include <asm/irq_regs.h>

#include "internal.h"

/* How far ahead of the rate limit a burst may run: one tick of the timer. */
#define NHM_BURST_NS		(10 * NSEC_PER_MSEC)
#define NHM_RATE_CEILING	1000000

static unsigned int nhm_max_sample_rate = 10000;

static int nhm_set_rate(const char *value, const struct kernel_param *kp)
{
	unsigned int rate;
	int err = kstrtouint(value, 0, &rate);

	if (err)
		return err;
	if (!rate || rate > NHM_RATE_CEILING)
		return -EINVAL;
	WRITE_ONCE(nhm_max_sample_rate, rate);
	return 0;
}

static const struct kernel_param_ops nhm_rate_ops = {
	.set = nhm_set_rate,
	.get = param_get_uint,
};

module_param_cb(max_sample_rate, &nhm_rate_ops, &nhm_max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "Uncore overflows served per second and socket (1-1000000, default 10000)");

static bool nhm_may_sample(const struct nhm_socket *socket, u64 now)
{
	return socket->departing_cpu < 0 && socket->budget_until <= now + NHM_BURST_NS;
}

/* Call straight after a poll, with the period not yet over. */
static void nhm_reload(struct nhm_counter *c, bool interrupt)
{
	c->waiting = !interrupt;
	nhm_counter_load(c, interrupt ? c->pace->left : 0);
}

/* False while perf is rescheduling the one event that samples on @c. */
static bool nhm_has_takers(const struct nhm_counter *c)
{
	return c->users || c->idx == NHM_CLOCK;
}

/* Loads the counters that were waiting, or has them served if their period is over. */
void nhm_sample_resume(struct nhm_socket *socket)
{
	u64 now = local_clock();
	struct nhm_counter *c;

	if (!nhm_may_sample(socket, now))
		return;

	nhm_for_each_counter(c, socket) {
		if (!c->pace || !c->waiting)
			continue;

		nhm_acknowledge(nhm_global_bit(c->idx));
		if (!nhm_counter_poll(socket, c, now))
			continue;
		if (c->pace->left > 0)
			nhm_reload(c, true);
		else if (nhm_has_takers(c))
			hrtimer_start(&socket->replay, 0, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

/* The samples of one pass, which go out once the lock is free again. */
struct nhm_batch {
	struct nhm_event *first;
	u64 snapshot;
};

static void nhm_take_sample(struct nhm_socket *socket, struct nhm_counter *c, u64 now,
			    struct nhm_batch *batch)
{
	u64 events = nhm_pace_advance(c->pace, now);
	struct nhm_event *e;

	socket->budget_until = max(socket->budget_until, now) +
			       NSEC_PER_SEC / READ_ONCE(nhm_max_sample_rate);
	nhm_reload(c, nhm_may_sample(socket, now));
	if (c->waiting) {
		socket->nr_throttled++;
		socket->news.throttled = true;
	}

	list_for_each_entry(e, &c->events, counter_node) {
		if (!e->pace)
			continue;
		e->due += events;
		if (e->leaving || e->event->oncpu != smp_processor_id())
			continue;
		nhm_event_credit(e);
		e->next_due = batch->first;
		batch->first = e;
	}
	if (c->idx == NHM_CLOCK && READ_ONCE(socket->nr_snapshot))
		batch->snapshot = events;
}

static bool nhm_has_wrapped(const struct nhm_counter *c)
{
	return !(c->raw & NHM_COUNTER_TOP);
}

/* A status bit without an overflow has just been acknowledged: did that work? */
static void nhm_check_stuck(struct nhm_socket *socket, struct nhm_counter *c, u64 now)
{
	u64 status;

	rdmsrq(NHM_MSR_GLOBAL_STATUS, status);
	if (!(status & nhm_global_bit(c->idx)) || !nhm_counter_poll(socket, c, now) ||
	    nhm_has_wrapped(c))
		return;

	socket->unusable |= BIT(c->idx);
	socket->news.stuck |= BIT(c->idx);
	nhm_counter_drop(socket, c);
	irq_work_queue(&socket->kick);
}

/* Returns whether the counter had overflowed. */
static bool nhm_serve(struct nhm_socket *socket, struct nhm_counter *c, bool flagged,
		      enum nhm_cause cause, struct nhm_batch *batch)
{
	u64 now = local_clock();
	bool wrapped;

	if (!nhm_counter_poll(socket, c, now))
		return flagged;

	wrapped = nhm_has_wrapped(c);
	if (wrapped && cause == NHM_BY_TICK)
		socket->nr_recovered++;
	else if (wrapped)
		socket->nr_delivered++;

	if (c->pace->left > 0) {
		if (wrapped || (!c->waiting && nhm_pace_cut_short(c->pace, now)))
			nhm_reload(c, true);
		else if (flagged)
			nhm_check_stuck(socket, c, now);
	} else if (!nhm_has_takers(c)) {
		nhm_reload(c, false);
	} else if (c->waiting ? nhm_may_sample(socket, now) : socket->departing_cpu < 0) {
		nhm_take_sample(socket, c, now, batch);
	} else if (wrapped) {
		nhm_reload(c, false);
	}
	return wrapped;
}

static u64 nhm_sampling_status(struct nhm_socket *socket)
{
	struct nhm_counter *c;
	u64 status, ours = 0;

	nhm_for_each_counter(c, socket) {
		if (READ_ONCE(c->pace))
			ours |= nhm_global_bit(c->idx);
	}
	rdmsrq(NHM_MSR_GLOBAL_STATUS, status);
	return status & ours;
}

/*
 * Serves the overflowed counters, on the armed CPU, and returns their number.
 * It makes one pass: a later overflow raises another PMI.
 */
int nhm_sample_overflows(struct nhm_socket *socket, struct pt_regs *regs, enum nhm_cause cause)
{
	struct nhm_cpu *cpu = this_cpu_ptr(&nhm_cpus);
	struct nhm_batch batch = {};
	struct nhm_counter *c;
	struct nhm_event *e;
	int overflows = 0;
	u64 status;

	if (cpu->sampling || !nhm_socket_enter(socket)) {
		/* This NMI has interrupted the driver. */
		overflows = hweight64(nhm_sampling_status(socket));
		if (overflows)
			irq_work_queue(&socket->defer);
		return overflows;
	}
	cpu->sampling = true;

	status = nhm_sampling_status(socket);
	if (status)
		nhm_acknowledge(status);

	nhm_for_each_counter(c, socket) {
		bool flagged = status & nhm_global_bit(c->idx);

		if (c->pace && (flagged || cause != NHM_BY_NMI))
			overflows += nhm_serve(socket, c, flagged, cause, &batch);
	}
	nhm_socket_unlock(socket);

	/* Writing a sample can read the event's group, which needs the lock. */
	if (batch.snapshot)
		nhm_snapshot_tick(batch.snapshot, regs);
	for (e = batch.first; e; e = e->next_due)
		nhm_output_sample(e, regs);

	barrier();
	cpu->sampling = false;
	return overflows;
}

void nhm_sample_from_timer(struct nhm_socket *socket, enum nhm_cause cause)
{
	struct nhm_cpu *cpu = this_cpu_ptr(&nhm_cpus);

	if (cpu->armed && cpu->socket == socket && get_irq_regs())
		nhm_sample_overflows(socket, get_irq_regs(), cause);
}

static enum hrtimer_restart nhm_sample_replay(struct hrtimer *timer)
{
	nhm_sample_from_timer(container_of(timer, struct nhm_socket, replay), NHM_BY_REPLAY);
	return HRTIMER_NORESTART;
}

/* An NMI cannot start a timer, and an irq_work is not told what it interrupted. */
static void nhm_sample_defer(struct irq_work *work)
{
	struct nhm_socket *socket = container_of(work, struct nhm_socket, defer);

	hrtimer_start(&socket->replay, 0, HRTIMER_MODE_REL_PINNED_HARD);
}

void nhm_sample_init(struct nhm_socket *socket)
{
	socket->defer = IRQ_WORK_INIT_HARD(nhm_sample_defer);
	hrtimer_setup(&socket->replay, nhm_sample_replay, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

void nhm_sample_exit(struct nhm_socket *socket)
{
	irq_work_sync(&socket->defer);
	hrtimer_cancel(&socket->replay);
}
