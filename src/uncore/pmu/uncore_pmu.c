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

#include "perf_core/move.h"
#include "perf_core/state.h"
#include "uncore/hw/poll.h"
#include "uncore/socket/members.h"
#include "config.h"
#include "group.h"
#include "pmus.h"
#include "sysfs.h"

static int nhm_pmu_event_init(struct perf_event *event)
{
	struct nhm_config config;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (nhm_move_init_marker(event))
		return 0;

	err = nhm_config_check_common(event);
	if (err)
		return err;
	/* The event would run only with the cgroup, and many kernels cannot move such a group. */
	if (nhm_perf_follows_cgroup(event->group_leader))
		return nhm_refuse(-EINVAL, "the uncore cannot tell cgroups apart");
	err = nhm_config_parse(&event->attr, &config);
	if (err)
		return err;
	err = nhm_group_check(event, &config);
	if (err)
		return err;
	return nhm_member_open(event, &nhm_uncore_pmu, &config, false);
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

	/* This is the only sign that PERF_EVENT_IOC_PERIOD has changed the frequency. */
	if (event->attr.freq && e->pace)
		WRITE_ONCE(e->pace->freq, event->attr.sample_freq);
	event->hw.state = 0;
}

static int nhm_pmu_add(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);
	int err;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (unlikely(!e))
		return 0;

	nhm_bank_lock(e->bank);
	err = nhm_event_add(e);
	if (!err && flags & PERF_EF_START)
		nhm_pmu_start(event, PERF_EF_RELOAD);
	nhm_bank_unlock(e->bank);
	return err;
}

static void nhm_pmu_del(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);

	if (unlikely(!e))
		return;

	nhm_bank_lock(e->bank);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (nhm_move_is_removing())
		nhm_event_depart(e);
	else
		nhm_event_del(e);
	nhm_bank_unlock(e->bank);
}

static bool nhm_pmu_arrive(struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(event);
	bool counted;

	nhm_bank_lock(e->bank);
	counted = e->in_transit;
	if (counted)
		nhm_event_del(e);
	nhm_bank_unlock(e->bank);
	return counted;
}

/* perf brackets every run of add and del calls with these two. */
static void nhm_pmu_disable(struct pmu *pmu)
{
	__this_cpu_write(nhm_bank_access.scheduling, true);
	nhm_move_pmu_disable(pmu);
}

static void nhm_pmu_enable(struct pmu *pmu)
{
	struct nhm_socket *socket = __this_cpu_read(nhm_cpus.socket);

	nhm_events_finish_leaving();
	nhm_move_pmu_enable(pmu);
	if (socket && READ_ONCE(socket->bank.dirty)) {
		nhm_bank_lock(&socket->bank);
		nhm_socket_commit(socket);
		nhm_bank_unlock(&socket->bank);
	}
	__this_cpu_write(nhm_bank_access.scheduling, false);
}

/* Each add() succeeds or fails by itself, so only a read needs a transaction. */
static void nhm_pmu_start_txn(struct pmu *pmu, unsigned int flags)
{
	if (flags & PERF_PMU_TXN_READ)
		nhm_poll_begin_group();
}

static int nhm_pmu_commit_txn(struct pmu *pmu)
{
	nhm_poll_end_group();
	return 0;
}

static void nhm_pmu_cancel_txn(struct pmu *pmu)
{
	nhm_poll_end_group();
}

static struct pmu nhm_uncore_ops = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_invalid_context,
	.attr_groups	= nhm_attr_groups,
	.event_init	= nhm_pmu_event_init,
	.pmu_disable	= nhm_pmu_disable,
	.pmu_enable	= nhm_pmu_enable,
	.start_txn	= nhm_pmu_start_txn,
	.commit_txn	= nhm_pmu_commit_txn,
	.cancel_txn	= nhm_pmu_cancel_txn,
	.add		= nhm_pmu_add,
	.del		= nhm_pmu_del,
	.start		= nhm_pmu_start,
	.stop		= nhm_pmu_stop,
	.read		= nhm_event_read,
	.check_period	= nhm_member_check_period,
};

struct nhm_socket_pmu nhm_uncore_pmu = { .pmu = &nhm_uncore_ops, .arrive = nhm_pmu_arrive };
