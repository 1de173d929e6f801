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

#include "perf_core/state.h"
#include "uncore/hw/counter.h"
#include "uncore/hw/poll.h"
#include "broadcast.h"
#include "route.h"
#include "sample.h"

/* How far ahead of the rate limit a burst may run: one tick of the timer. */
#define NHM_BURST_NS		(10 * NSEC_PER_MSEC)
#define NHM_RATE_CEILING	1000000

DEFINE_PER_CPU(struct nhm_sampling *, nhm_cpu_sampling);
static DEFINE_PER_CPU(bool, nhm_serving);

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

/*
 * An event that has moved keeps its ring buffer, which the departing CPU's other
 * events write until it is dead. A buffer allows one writing CPU.
 */
static bool nhm_samples_held(const struct nhm_sampling *sampling)
{
	return sampling->bank->departing_cpu >= 0;
}

static bool nhm_may_sample(const struct nhm_sampling *sampling, u64 now)
{
	return !nhm_samples_held(sampling) && sampling->budget_until <= now + NHM_BURST_NS;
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
void nhm_sample_resume(struct nhm_sampling *sampling)
{
	u64 now = local_clock();
	struct nhm_counter *c;

	if (!nhm_may_sample(sampling, now))
		return;

	nhm_for_each_counter(c, sampling->bank) {
		if (!c->pace || !c->waiting)
			continue;

		nhm_acknowledge(nhm_global_bit(c->idx));
		if (!nhm_counter_poll_anew(sampling->bank, c, now))
			continue;
		if (c->pace->left > 0)
			nhm_reload(c, true);
		else if (nhm_has_takers(c))
			hrtimer_start(&sampling->replay, 0, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

/* The samples of one pass, which go out once the lock is free again. */
struct nhm_batch {
	struct nhm_sampler *first;
	u64 snapshot[NHM_NR_TRIGGERS];
};

static void nhm_take_sample(struct nhm_sampling *sampling, struct nhm_counter *c, u64 now,
			    struct nhm_batch *batch)
{
	enum nhm_trigger trigger = nhm_trigger_for(&c->config);
	u64 events = nhm_pace_advance(c->pace, now);
	struct nhm_event *e;

	sampling->budget_until = max(sampling->budget_until, now) +
				 NSEC_PER_SEC / READ_ONCE(nhm_max_sample_rate);
	nhm_reload(c, nhm_may_sample(sampling, now));
	if (c->waiting) {
		sampling->nr_throttled++;
		sampling->bank->pending_log.throttled = true;
	}

	list_for_each_entry(e, &c->events, counter_node) {
		struct nhm_sampler *s = nhm_sampler_of(e);

		if (!e->pace)
			continue;
		s->due += events;
		if (e->leaving || !nhm_perf_runs_here(e->event))
			continue;
		nhm_event_credit(e);
		s->next_due = batch->first;
		batch->first = s;
	}
	if (nhm_counter_is_trigger(c) && READ_ONCE(sampling->nr_snapshot[trigger]))
		batch->snapshot[trigger] = events;
}

static bool nhm_has_wrapped(const struct nhm_counter *c)
{
	return !(c->raw & NHM_COUNTER_TOP);
}

/* A status bit without an overflow has just been acknowledged: did that work? */
static void nhm_check_stuck(struct nhm_sampling *sampling, struct nhm_counter *c, u64 now)
{
	u64 status;

	rdmsrq(NHM_MSR_GLOBAL_STATUS, status);
	if (!(status & nhm_global_bit(c->idx)) || !nhm_counter_poll(sampling->bank, c, now) ||
	    nhm_has_wrapped(c))
		return;

	sampling->bank->unusable |= BIT(c->idx);
	sampling->bank->pending_log.stuck |= BIT(c->idx);
	nhm_counter_drop(sampling->bank, c);
	irq_work_queue(&sampling->bank->kick);
}

/* Returns whether the counter had overflowed. */
static bool nhm_serve(struct nhm_sampling *sampling, struct nhm_counter *c, bool flagged,
		      enum nhm_cause cause, struct nhm_batch *batch)
{
	u64 now = local_clock();
	bool wrapped;

	/* A counter that another driver has taken raises no PMI. */
	if (cause != NHM_BY_NMI)
		c->verify_at = 0;
	if (!nhm_counter_poll(sampling->bank, c, now))
		return flagged;

	wrapped = nhm_has_wrapped(c);
	if (wrapped && cause == NHM_BY_TICK)
		sampling->nr_recovered++;
	else if (wrapped)
		sampling->nr_delivered++;

	if (c->pace->left > 0) {
		if (wrapped || (!c->waiting && nhm_pace_cut_short(c->pace, now)))
			nhm_reload(c, true);
		else if (flagged)
			nhm_check_stuck(sampling, c, now);
	} else if (!nhm_has_takers(c)) {
		nhm_reload(c, false);
	} else if (c->waiting ? nhm_may_sample(sampling, now) : !nhm_samples_held(sampling)) {
		nhm_take_sample(sampling, c, now, batch);
	} else if (wrapped) {
		nhm_reload(c, false);
	}
	return wrapped;
}

static u64 nhm_sampling_status(struct nhm_sampling *sampling)
{
	struct nhm_counter *c;
	u64 status, ours = 0;

	nhm_for_each_counter(c, sampling->bank) {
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
int nhm_sample_overflows(struct pt_regs *regs, enum nhm_cause cause)
{
	struct nhm_sampling *sampling = __this_cpu_read(nhm_cpu_sampling);
	struct nhm_batch batch = {};
	struct nhm_counter *c;
	struct nhm_sampler *s;
	int overflows = 0;
	u64 status;

	if (__this_cpu_read(nhm_serving) || !nhm_bank_enter(sampling->bank)) {
		/* This NMI has interrupted the driver. */
		overflows = hweight64(nhm_sampling_status(sampling));
		if (overflows)
			irq_work_queue(&sampling->defer);
		return overflows;
	}
	__this_cpu_write(nhm_serving, true);

	status = nhm_sampling_status(sampling);
	if (status)
		nhm_acknowledge(status);

	nhm_for_each_counter(c, sampling->bank) {
		bool flagged = status & nhm_global_bit(c->idx);

		if (c->pace && (flagged || cause != NHM_BY_NMI))
			overflows += nhm_serve(sampling, c, flagged, cause, &batch);
	}
	nhm_bank_unlock(sampling->bank);

	/* Writing a sample can read the event's group, which needs the lock. */
	if (batch.snapshot[NHM_ON_CLOCK] || batch.snapshot[NHM_ON_EVENT])
		nhm_broadcast_tick(batch.snapshot, regs);
	for (s = batch.first; s; s = s->next_due)
		nhm_output_sample(s, regs);

	barrier();
	__this_cpu_write(nhm_serving, false);
	return overflows;
}

void nhm_sample_from_timer(struct nhm_sampling *sampling, enum nhm_cause cause)
{
	if (__this_cpu_read(nhm_receivers.armed) && __this_cpu_read(nhm_cpu_sampling) == sampling &&
	    get_irq_regs())
		nhm_sample_overflows(get_irq_regs(), cause);
}

static enum hrtimer_restart nhm_sample_replay(struct hrtimer *timer)
{
	nhm_sample_from_timer(container_of(timer, struct nhm_sampling, replay), NHM_BY_REPLAY);
	return HRTIMER_NORESTART;
}

/* An NMI cannot start a timer, and an irq_work is not told what it interrupted. */
static void nhm_sample_defer(struct irq_work *work)
{
	struct nhm_sampling *sampling = container_of(work, struct nhm_sampling, defer);

	hrtimer_start(&sampling->replay, 0, HRTIMER_MODE_REL_PINNED_HARD);
}

void nhm_sample_init(struct nhm_sampling *sampling, struct nhm_bank *bank)
{
	sampling->bank = bank;
	sampling->defer = IRQ_WORK_INIT_HARD(nhm_sample_defer);
	hrtimer_setup(&sampling->replay, nhm_sample_replay, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

void nhm_sample_exit(struct nhm_sampling *sampling)
{
	irq_work_sync(&sampling->defer);
	hrtimer_cancel(&sampling->replay);
}
