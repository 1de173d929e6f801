// SPDX-License-Identifier: GPL-2.0
/*
 * The perf callbacks of the nhm_uncore PMU.
 *
 * All of a socket's events live on its designated CPU. The PMU sets neither
 * PERF_EV_CAP_READ_ACTIVE_PKG nor a scope, so reads run there too.
 *
 * No callback pauses the hardware: counters are shared between events, and
 * GLOBAL_CTRL with other tools. The members of a group are therefore read one
 * after the other, not at one instant.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "internal.h"

static int nhm_pmu_event_init(struct perf_event *event)
{
	struct nhm_config config;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (nhm_marker_init(event))
		return 0;

	return nhm_config_check_common(event) ?:
	       nhm_config_parse(&event->attr, &config) ?:
	       nhm_open(event, &config);
}

/*
 * perf stops an event only to adjust or throttle its sampling, and counts the
 * time as running. So stop withholds the samples and lets the counter run.
 */
static void nhm_pmu_stop(struct perf_event *event, int flags)
{
	nhm_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static void nhm_pmu_start(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);

	/* This is the only sign that PERF_EVENT_IOC_PERIOD has changed it. */
	if (event->attr.freq && e->pace)
		WRITE_ONCE(e->pace->freq, event->attr.sample_freq);
	event->hw.state = 0;
}

static int nhm_pmu_add(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);
	int err;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (unlikely(!e || e->in_transit)) {
		nhm_move_notice_add(event);
		if (!e)
			return 0;
	}

	nhm_socket_lock(e->socket);
	err = nhm_event_add(e);
	if (!err && flags & PERF_EF_START)
		nhm_pmu_start(event, PERF_EF_RELOAD);
	nhm_socket_unlock(e->socket);
	return err;
}

static void nhm_pmu_del(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);

	if (unlikely(event->group_leader->attr.pinned)) {
		nhm_move_notice_del(event);
		if (!e)
			return;
	}

	nhm_socket_lock(e->socket);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	nhm_event_del(e);
	nhm_socket_unlock(e->socket);
}

/* perf brackets every run of add and del calls with these two. */
static void nhm_pmu_disable(struct pmu *pmu)
{
	__this_cpu_write(nhm_cpus.scheduling, true);
}

static void nhm_pmu_enable(struct pmu *pmu)
{
	struct nhm_cpu *cpu = this_cpu_ptr(&nhm_cpus);
	struct nhm_event *e;

	/* An orphan belongs to another socket than this CPU's. */
	while ((e = list_first_entry_or_null(&cpu->leaving, struct nhm_event, wait_node))) {
		nhm_socket_lock(e->socket);
		nhm_event_finish_leaving(e);
		nhm_socket_unlock(e->socket);
	}

	if (unlikely(cpu->arrived)) {
		nhm_move_end(cpu->arrived);
		cpu->arrived = NULL;
	}

	if (cpu->socket && READ_ONCE(cpu->socket->dirty)) {
		nhm_socket_lock(cpu->socket);
		nhm_socket_commit(cpu->socket);
		nhm_socket_unlock(cpu->socket);
	}
	cpu->scheduling = false;
}

struct pmu nhm_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_invalid_context,
	.attr_groups	= nhm_attr_groups,
	.event_init	= nhm_pmu_event_init,
	.pmu_disable	= nhm_pmu_disable,
	.pmu_enable	= nhm_pmu_enable,
	.add		= nhm_pmu_add,
	.del		= nhm_pmu_del,
	.start		= nhm_pmu_start,
	.stop		= nhm_pmu_stop,
	.read		= nhm_event_read,
	.check_period	= nhm_check_period,
};
