// SPDX-License-Identifier: GPL-2.0
/*
 * Handing a sample to its reader. perf_event_overflow() is not exported, so
 * this calls the event's overflow handler and supplies the rest of what that
 * function does: the limit of PERF_EVENT_IOC_REFRESH, and signals. Throttling
 * is in sample.c and frequency control in pace.c.
 */
#include "perf_core/overflow.h"
#include "output.h"

/* The signal comes last, so that its handler can refresh the event. */
static void nhm_output_expire(struct work_struct *work)
{
	struct nhm_sampler *s = container_of(work, struct nhm_sampler, expire);
	struct perf_event *event = s->counting.event;

	perf_event_disable(event);
	WRITE_ONCE(s->spent, false);
	if (nhm_perf_has_limit_left(event))
		perf_event_enable(event);
	nhm_perf_signal(event, POLL_HUP);
}

/* Not a hard irq_work: on PREEMPT_RT, signals take sleeping locks. */
static void nhm_output_notify(struct irq_work *work)
{
	struct nhm_sampler *s = container_of(work, struct nhm_sampler, notify);

	if (READ_ONCE(s->spent))
		queue_work(system_highpri_wq, &s->expire);
	else
		nhm_perf_signal(s->counting.event, POLL_IN);
}

/* Unless a sample has its period, its reader takes it for one period and no more. */
static void nhm_output_skipped(struct perf_event *event, u64 events)
{
	u64 period = READ_ONCE(event->attr.sample_period);

	if (unlikely(events > period) && !event->attr.freq &&
	    !(event->attr.sample_type & PERF_SAMPLE_PERIOD))
		nhm_perf_lose_samples(event, div64_u64(events, period) - 1);
}

/* perf's tick stops an event for an instant. What is due then waits for the next sample. */
void nhm_output_sample(struct nhm_sampler *s, struct pt_regs *regs)
{
	struct perf_event *event = s->counting.event;
	u64 period = s->due;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	s->due = 0;
	if (READ_ONCE(s->spent))
		return;
	if (nhm_perf_use_up_limit(event))
		WRITE_ONCE(s->spent, true);

	nhm_output_skipped(event, period);
	nhm_perf_write_sample(event, period, regs);
	if (s->spent || nhm_perf_wants_signals(event))
		irq_work_queue(&s->notify);
}

void nhm_output_init(struct nhm_sampler *s)
{
	init_irq_work(&s->notify, nhm_output_notify);
	INIT_WORK(&s->expire, nhm_output_expire);
	nhm_perf_refuse_bpf_handler(s->counting.event);
}

void nhm_output_exit(struct nhm_sampler *s)
{
	irq_work_sync(&s->notify);
	cancel_work_sync(&s->expire);
}
