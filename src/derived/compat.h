/* SPDX-License-Identifier: GPL-2.0 */
/* Parts of the perf core that differ between kernels. */
#ifndef DERIVED_COMPAT_H
#define DERIVED_COMPAT_H

#include <linux/perf_event.h>
#include <linux/syscore_ops.h>

#include "../compat.h"

/*
 * event_time() is the time up to which the core will next account an event.
 * ctx_stamp() is local_clock() at that time.
 */
#ifdef HAVE_PERF_TIME_CTX
static inline u64 event_time(const struct perf_event *event)
{
	const struct perf_time_ctx *total = &event->ctx->time;
	const struct perf_time_ctx *guest = &event->ctx->timeguest;

#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp) {
		total = &per_cpu_ptr(event->cgrp->info, event->cpu)->time;
		guest = &per_cpu_ptr(event->cgrp->info, event->cpu)->timeguest;
	}
#endif
	return total->time - (event->attr.exclude_guest ? guest->time : 0);
}

static inline u64 ctx_stamp(const struct perf_event_context *ctx)
{
	return ctx->time.stamp;
}
#else
static inline u64 event_time(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return per_cpu_ptr(event->cgrp->info, event->cpu)->time;
#endif
	return event->ctx->time;
}

static inline u64 ctx_stamp(const struct perf_event_context *ctx)
{
	return ctx->timestamp;
}
#endif

#ifndef HAVE_PMU_SCOPE		/* until 6.12 */
#define PERF_EV_CAP_READ_SCOPE	0
#endif

/* A syscore client whose callbacks take a pointer, on any kernel. */
#ifdef HAVE_REGISTER_SYSCORE
#define DERIVED_SYSCORE(name, on_suspend, on_resume)					\
	static const struct syscore_ops name##_ops = {					\
		.suspend = on_suspend, .resume = on_resume				\
	};										\
	static struct syscore name = { .ops = &name##_ops }
#define derived_register_syscore	register_syscore
#define derived_unregister_syscore	unregister_syscore
#else
#define DERIVED_SYSCORE(name, on_suspend, on_resume)					\
	static int name##_suspend(void) { return on_suspend(NULL); }			\
	static void name##_resume(void) { on_resume(NULL); }				\
	static struct syscore_ops name = { .suspend = name##_suspend, .resume = name##_resume }
#define derived_register_syscore	register_syscore_ops
#define derived_unregister_syscore	unregister_syscore_ops
#endif

#endif /* DERIVED_COMPAT_H */
