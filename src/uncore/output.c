// SPDX-License-Identifier: GPL-2.0
/*
 * Handing a sample to its reader. perf_event_overflow() is not exported, so
 * this calls the event's overflow handler and supplies the rest of what that
 * function does: the limit of PERF_EVENT_IOC_REFRESH, and signals. Throttling
 * is in sample.c and frequency control in pace.c.
 */
#include <linux/fs.h>

#include "internal.h"

/* The signal comes last, so that its handler can refresh the event. */
static void nhm_output_expire(struct work_struct *work)
{
	struct nhm_event *e = container_of(work, struct nhm_event, expire);
	struct perf_event *event = e->event;

	perf_event_disable(event);
	WRITE_ONCE(e->spent, false);
	if (atomic_read(&event->event_limit) > 0)
		perf_event_enable(event);
	kill_fasync(&event->fasync, SIGIO, POLL_HUP);
}

/* Not a hard irq_work: on PREEMPT_RT, signals take sleeping locks. */
static void nhm_output_notify(struct irq_work *work)
{
	struct nhm_event *e = container_of(work, struct nhm_event, notify);

	if (READ_ONCE(e->spent))
		queue_work(system_highpri_wq, &e->expire);
	else
		kill_fasync(&e->event->fasync, SIGIO, POLL_IN);
}

/* perf's tick stops an event for an instant. What is due then waits for the next sample. */
void nhm_output_sample(struct nhm_event *e, struct pt_regs *regs)
{
	struct perf_event *event = e->event;
	struct perf_sample_data data;
	u64 period = e->due;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	e->due = 0;
	if (READ_ONCE(e->spent))
		return;
	if (atomic_read(&event->event_limit) && atomic_dec_and_test(&event->event_limit))
		WRITE_ONCE(e->spent, true);

	event->hw.last_period = period;
	perf_sample_data_init(&data, 0, period);
	READ_ONCE(event->overflow_handler)(event, &data, regs);

	if (e->spent || event->fasync)
		irq_work_queue(&e->notify);
}

void nhm_output_init(struct nhm_event *e)
{
	init_irq_work(&e->notify, nhm_output_notify);
	INIT_WORK(&e->expire, nhm_output_expire);

	/*
	 * Newer kernels run an attached BPF program from perf_event_overflow(),
	 * so ours would be skipped in silence. PERF_EVENT_IOC_SET_BPF refuses an
	 * event that has a handler context.
	 */
	if (!e->event->overflow_handler_context)
		e->event->overflow_handler_context = e;
}

void nhm_output_exit(struct nhm_event *e)
{
	irq_work_sync(&e->notify);
	cancel_work_sync(&e->expire);
}
