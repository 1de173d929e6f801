// SPDX-License-Identifier: GPL-2.0
/* The derived_socket PMU: named metrics over the uncore PMUs of a socket. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/module.h>

#include "socket_hotplug.h"
#include "sum.h"
#include "topology.h"

#define MAX_OPEN_ATTEMPTS	8

/* The event whose add() has just failed, for cancel_txn(). */
static DEFINE_PER_CPU(struct perf_event *, revived);

static int check_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return derived_refuse(-EINVAL, "a socket's metric cannot follow a task");
	/* The core holds the group's context mutex, which operands may need. */
	if (event->group_leader != event || attr->exclusive)
		return derived_refuse(-EINVAL, "a socket's metric cannot be grouped or exclusive");
	/* Older perf sets exclude_guest unasked, and gives up features if refused. */
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	    attr->exclude_idle || attr->exclude_host)
		return derived_refuse(-EINVAL, "a socket's metric cannot exclude anything");
	if (!cpu_online(event->cpu))
		return derived_refuse(-ENODEV, "CPU %d is offline", event->cpu);
	return derived_sum_check(event);
}

static int try_open(struct perf_event *event)
{
	int err, socket = derived_socket_of(event->cpu);

	if (socket < 0)
		return -ENODEV;
	err = derived_named_init(event, &derived_socket_pmu, socket);
	if (err)
		return err;
	err = derived_socket_settle(event);
	if (err)
		derived_named_destroy(event);
	return err;
}

static void socket_event_destroy(struct perf_event *event)
{
	derived_socket_leave(event);
	derived_named_destroy(event);
}

static int socket_event_init(struct perf_event *event)
{
	unsigned int hotplugs, attempts = 0;
	int err;

	if (event->attr.type != derived_socket_pmu.pmu.type)
		return -ENOENT;
	err = check_event(event);
	if (err)
		return err;

	/* An operand that moves while it is being opened looks unfit. */
	do {
		hotplugs = derived_hotplug_count();
		err = try_open(event);
	} while (err && hotplugs != derived_hotplug_count() && ++attempts < MAX_OPEN_ATTEMPTS);

	if (!err)
		event->destroy = socket_event_destroy;
	return err;
}

/* Constant for as long as the event is enabled in one context. */
static u64 time_off(struct perf_event *event)
{
	return event->tstamp - event->total_time_enabled;
}

/*
 * The core's migration enables every event that it moves. One that arrives
 * without having been removed by the migration was disabled: refuse it here,
 * and turn it off in cancel_txn(), before its owner can see or change its state.
 */
static int socket_event_add(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;
	struct derived_residence *residence = &sum->residence;
	bool moved = residence->cpu != event->cpu;

	residence->cpu = event->cpu;
	if (moved && !residence->moving) {
		residence->removed = false;
		__this_cpu_write(revived, event);
		return -EAGAIN;
	}

	if (moved || (residence->removed && residence->time_off == time_off(event)))
		derived_sum_resume(event);
	else
		derived_sum_start(event);
	residence->moving = false;
	return 0;
}

static void socket_event_del(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	derived_sum_stop(event, flags);
	sum->residence.removed = true;
	sum->residence.moving = derived_socket_is_migrating();
	sum->residence.time_off = time_off(event);
}

static void start_txn(struct pmu *pmu, unsigned int flags)
{
}

static int commit_txn(struct pmu *pmu)
{
	return 0;
}

static void cancel_txn(struct pmu *pmu)
{
	struct perf_event *event = __this_cpu_read(revived);

	if (event)
		WRITE_ONCE(event->state, PERF_EVENT_STATE_OFF);
	__this_cpu_write(revived, NULL);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%*pbl\n", cpumask_pr_args(&derived_socket_cpus));
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *cpumask_attrs[] = {
	&dev_attr_cpumask.attr,
	NULL
};

static const struct attribute_group cpumask_group = { .attrs = cpumask_attrs };

PMU_FORMAT_ATTR(metric, "config:0-31");

static struct attribute *format_attrs[] = {
	&format_attr_metric.attr,
	&derived_format_signed.attr,
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };

static const struct attribute_group *attr_groups[] = {
	&cpumask_group,
	&format_group,
	&derived_events_group,
	&derived_formulas_group,
	NULL
};

struct derived_pmu derived_socket_pmu = {
	.kind = DERIVED_SOCKET,
	.pmu = {
		.module		= THIS_MODULE,
		.task_ctx_nr	= perf_invalid_context,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
		.attr_groups	= attr_groups,
		.event_init	= socket_event_init,
		.add		= socket_event_add,
		.del		= socket_event_del,
		.start		= derived_sum_nop,
		.stop		= derived_sum_nop,
		.read		= derived_sum_read,
		.start_txn	= start_txn,
		.commit_txn	= commit_txn,
		.cancel_txn	= cancel_txn,
	},
};
