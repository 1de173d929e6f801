/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pieces of perf_event_overflow(), which is not exported. Assumes that the
 * overflow handler is all that it takes to write a sample. A further step that
 * the core gained there would be left out of ours.
 */
#ifndef NHM_PERF_OVERFLOW_H
#define NHM_PERF_OVERFLOW_H

#include <linux/fs.h>

#include "compat.h"

static inline void nhm_perf_write_sample(struct perf_event *event, u64 period,
					 struct pt_regs *regs)
{
	struct perf_sample_data data;

	event->hw.last_period = period;
	perf_sample_data_init(&data, 0, period);
	READ_ONCE(event->overflow_handler)(event, &data, regs);
}

/* For PERF_FORMAT_LOST, which perf record reads as it ends. Both came with 6.0. */
static inline void nhm_perf_lose_samples(struct perf_event *event, u64 samples)
{
#ifdef HAVE_LOST_SAMPLES
	atomic64_add(samples, &event->lost_samples);
#endif
}

/* Counts a sample against PERF_EVENT_IOC_REFRESH. Was it the last that is allowed? */
static inline bool nhm_perf_use_up_limit(struct perf_event *event)
{
	return atomic_read(&event->event_limit) && atomic_dec_and_test(&event->event_limit);
}

static inline bool nhm_perf_has_limit_left(struct perf_event *event)
{
	return atomic_read(&event->event_limit) > 0;
}

static inline bool nhm_perf_wants_signals(const struct perf_event *event)
{
	return event->fasync;
}

static inline void nhm_perf_signal(struct perf_event *event, int band)
{
	kill_fasync(&event->fasync, SIGIO, band);
}

/*
 * Newer kernels run an attached BPF program from perf_event_overflow(), so ours
 * would be skipped in silence. PERF_EVENT_IOC_SET_BPF refuses an event that has a
 * handler context.
 */
static inline void nhm_perf_refuse_bpf_handler(struct perf_event *event)
{
	if (!event->overflow_handler_context)
		event->overflow_handler_context = event;
}

#endif /* NHM_PERF_OVERFLOW_H */
