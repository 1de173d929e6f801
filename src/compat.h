/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rest of the module is written for the newest kernel; this header fills
 * in the older ones. Each HAVE_* is the answer of a file in probes/.
 */
#ifndef NHM_COMPAT_H
#define NHM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/sched/isolation.h>
#include <linux/syscore_ops.h>
#include <asm/msr.h>

#include "nhm_features.h"

#ifndef HAVE_HRTIMER_SETUP	/* until 6.13 */
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock_id, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock_id, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_RDMSRQ		/* until 6.16 */
#define rdmsrq		rdmsrl
#define wrmsrq		wrmsrl
#define rdmsrq_safe	rdmsrl_safe
#define wrmsrq_safe	wrmsrl_safe
#endif

#ifndef HAVE_HK_TYPE		/* until 5.18 */
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#define HK_TYPE_TICK	HK_FLAG_TICK
#endif

#ifndef IRQ_WORK_INIT_HARD	/* until 5.11 */
#define IRQ_WORK_INIT_HARD(fn) \
	((struct irq_work) { .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (fn) })
#endif

#ifdef HAVE_REGISTER_SYSCORE
#define DEFINE_SYSCORE(name, suspend_fn, resume_fn)			\
	static struct syscore name = {					\
		.ops = &(const struct syscore_ops) {			\
			.suspend = suspend_fn,				\
			.resume = resume_fn,				\
		},							\
	}
#else				/* until 6.19, and 6.12 before its backport */
#define DEFINE_SYSCORE(name, suspend_fn, resume_fn)			\
	static int name##_suspend(void) { return suspend_fn(NULL); }	\
	static void name##_resume(void) { resume_fn(NULL); }		\
	static struct syscore_ops name = {				\
		.suspend = name##_suspend,				\
		.resume = name##_resume,				\
	}
#define register_syscore	register_syscore_ops
#define unregister_syscore	unregister_syscore_ops
#endif

/* Is a config word set that only some kernels have? No PMU of ours uses them. */
static inline bool perf_attr_has_late_config(const struct perf_event_attr *attr)
{
	u64 config = 0;

#ifdef PERF_ATTR_SIZE_VER8
	config |= attr->config3;
#endif
#ifdef PERF_ATTR_SIZE_VER9
	config |= attr->config4;
#endif
	return config;
}

/*
 * perf_event_ctx_time() is the time up to which the core will next account an event.
 * perf_ctx_stamp() is local_clock() at that time.
 */
#ifdef HAVE_PERF_TIME_CTX
static inline u64 perf_event_ctx_time(const struct perf_event *event)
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

static inline u64 perf_ctx_stamp(const struct perf_event_context *ctx)
{
	return ctx->time.stamp;
}
#else				/* before guest time was kept apart */
static inline u64 perf_event_ctx_time(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return per_cpu_ptr(event->cgrp->info, event->cpu)->time;
#endif
	return event->ctx->time;
}

static inline u64 perf_ctx_stamp(const struct perf_event_context *ctx)
{
	return ctx->timestamp;
}
#endif

/* The core books an event's time before a read(2) or add(), but only after del(). */
static inline u64 perf_event_time_running(const struct perf_event *event)
{
	return event->total_time_running + perf_event_ctx_time(event) - event->tstamp;
}

#ifdef HAVE_PMU_CONTEXT
static inline int perf_prepare_task_context(struct perf_event *event)
{
	return 0;
}
#else				/* until 6.2 */
/*
 * A task's software context points to the PMU of its first event until the task
 * exits, and holds no reference on that PMU's module. So let one of the kernel's
 * own events be the first. A sibling joins its leader's context.
 */
static inline int perf_prepare_task_context(struct perf_event *event)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *first;

	if (!event->hw.target || event->group_leader != event)
		return 0;

	first = perf_event_create_kernel_counter(&attr, -1, event->hw.target, NULL, NULL);
	if (IS_ERR(first))
		return PTR_ERR(first);
	return perf_event_release_kernel(first);
}
#endif

/* Does any event hold the PMU's context on @cpu? And that context's timer. */
#if defined(HAVE_PMU_CONTEXT_COUNTED)
static inline struct perf_cpu_pmu_context *perf_pmu_cpc(struct pmu *pmu, unsigned int cpu)
{
	struct perf_cpu_pmu_context * __percpu *all;

	/* Some kernels declare it with __percpu on the wrong level. */
	all = (__force typeof(all))pmu->cpu_pmu_context;
	return *per_cpu_ptr(all, cpu);
}

#define perf_pmu_context_in_use(pmu, cpu) \
	(atomic_read(&perf_pmu_cpc(pmu, cpu)->epc.refcount) > 1)
#elif defined(HAVE_PMU_CONTEXT)	/* until 6.15, and 6.12 before its backport */
#define perf_pmu_cpc(pmu, cpu)	per_cpu_ptr((pmu)->cpu_pmu_context, cpu)
#define perf_pmu_context_in_use(pmu, cpu) \
	(READ_ONCE(perf_pmu_cpc(pmu, cpu)->epc.ctx) != NULL)
#else				/* until 6.2 */
#define perf_pmu_cpc(pmu, cpu)	per_cpu_ptr((pmu)->pmu_cpu_context, cpu)
#define perf_pmu_context_in_use(pmu, cpu) \
	(refcount_read(&perf_pmu_cpc(pmu, cpu)->ctx.refcount) > 1)
#endif
#define perf_pmu_mux_timer(pmu, cpu)	(&perf_pmu_cpc(pmu, cpu)->hrtimer)

#ifndef HAVE_PMU_SCOPE		/* until 6.12 */
#define PERF_EV_CAP_READ_SCOPE	0
#endif

#endif /* NHM_COMPAT_H */
