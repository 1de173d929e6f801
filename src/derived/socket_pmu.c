// SPDX-License-Identifier: GPL-2.0
/* The derived_socket PMU: named metrics over the uncore PMUs of a socket. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/module.h>

#include "perf_core/move.h"
#include "named.h"
#include "socket_hotplug.h"
#include "sum.h"
#include "topology.h"

#define MAX_OPEN_ATTEMPTS	8

static int check_event(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (event->cpu < 0 || nhm_perf_follows_task(event))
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

static void release(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	nhm_duplicate_close(&sum->duplicate);
	derived_named_destroy(event);
}

static int try_open(struct perf_event *event)
{
	int err, socket = derived_socket_of(event->cpu);
	struct derived_sum *sum;

	if (socket < 0)
		return -ENODEV;
	err = derived_named_init(event, &derived_socket_pmu, socket);
	if (err)
		return err;
	sum = event->pmu_private;
	err = nhm_duplicate_open(&sum->duplicate, event, event->cpu);
	if (!err)
		err = derived_socket_settle(event);
	if (err)
		release(event);
	return err;
}

static void socket_event_destroy(struct perf_event *event)
{
	derived_socket_leave(event);
	release(event);
}

static int socket_event_init(struct perf_event *event)
{
	unsigned int hotplugs, attempts = 0;
	int err;

	if (event->attr.type != derived_socket_pmu.pmu.type)
		return -ENOENT;
	if (nhm_move_init_marker(event))
		return 0;
	if (is_sampling_event(event) && event->cpu >= 0)
		return derived_named_forward(event, &derived_socket_pmu,
					     derived_socket_of(event->cpu), -EOPNOTSUPP);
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

/* An event that has stayed enabled since its del() loses nothing. */
static int socket_event_add(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	if (!sum)
		return 0;
	if (sum->moving ||
	    (sum->residence.removed && sum->residence.time_disabled == nhm_time_disabled(event)))
		derived_sum_resume(event);
	else
		derived_sum_add(event, flags);
	return 0;
}

static void socket_event_del(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	if (!sum)
		return;
	derived_sum_del(event, flags);
	sum->residence.removed = true;
	sum->residence.time_disabled = nhm_time_disabled(event);
}

/* The event's step has stayed open, and the operands' counts bridge the move. */
static bool socket_event_arrive(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	/* The old CPU's times say nothing here. */
	sum->residence.removed = false;
	return sum->moving;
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

static struct nhm_socket_pmu open_events = {
	.pmu = &derived_socket_pmu.pmu,
	.arrive = socket_event_arrive,
};

struct derived_pmu derived_socket_pmu = {
	.kind = DERIVED_SOCKET,
	.events = &open_events,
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
		.pmu_disable	= nhm_move_pmu_disable,
		.pmu_enable	= nhm_move_pmu_enable,
	},
};
