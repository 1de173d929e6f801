// SPDX-License-Identifier: GPL-2.0
/*
 * The derived PMU: sums for a task, a CPU or a cgroup.
 *
 * It is a software PMU. Its events take no register, always fit, and can join
 * any group. One encoding space holds three kinds of them: a named metric, a
 * sum over group members, and an operand to be forwarded to another PMU.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/module.h>

#include "perf_core/context.h"
#include "group.h"
#include "named.h"
#include "pool_read.h"
#include "sum.h"

static int cpu_event_init(struct perf_event *event)
{
	int location = event->cpu < 0 ? DERIVED_EVERYWHERE : event->cpu;
	u64 config = event->attr.config;
	int err;

	if (event->attr.type != derived_cpu_pmu.pmu.type)
		return -ENOENT;
	if (event->parent)
		return derived_sum_inherit(event);
	if (config & DERIVED_CONFIG_OPERAND)
		return derived_group_forward(event);
	if (config & DERIVED_CONFIG_METRIC && is_sampling_event(event))
		return derived_named_forward(event, &derived_cpu_pmu, location, -EOPNOTSUPP);

	err = derived_sum_check(event);
	if (err)
		return err;
	if (!(config & DERIVED_CONFIG_METRIC))
		return derived_group_init(event);

	err = derived_named_init(event, &derived_cpu_pmu, location);
	/* The pool's counters need the right to count whole CPUs. A forwarded event does not. */
	if (err == -EACCES || err == -EPERM)
		return derived_named_forward(event, &derived_cpu_pmu, location, err);
	if (err)
		return err;

	err = nhm_perf_prepare_task_context(event);
	if (err)
		derived_named_destroy(event);
	else
		event->destroy = derived_named_destroy;
	return err;
}

static void begin_batch(struct pmu *pmu)
{
	derived_batch_begin();
}

static void end_batch(struct pmu *pmu)
{
	derived_batch_end();
}

static void start_txn(struct pmu *pmu, unsigned int flags)
{
	derived_batch_begin();
}

static int commit_txn(struct pmu *pmu)
{
	derived_batch_end();
	return 0;
}

static ssize_t signed_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "config:63\n");
}

/* derived_socket shares this attribute. */
struct device_attribute derived_format_signed = {
	.attr = { .name = "signed", .mode = 0444 },
	.show = signed_show,
};

PMU_FORMAT_ATTR(metric, "config:0-31");
PMU_FORMAT_ATTR(pmu, "config:32-47");
PMU_FORMAT_ATTR(operand, "config:62");
PMU_FORMAT_ATTR(event, "config1:0-63");
PMU_FORMAT_ATTR(add0, "config1:0-7");
PMU_FORMAT_ATTR(add1, "config1:8-15");
PMU_FORMAT_ATTR(add2, "config1:16-23");
PMU_FORMAT_ATTR(add3, "config1:24-31");
PMU_FORMAT_ATTR(add4, "config1:32-39");
PMU_FORMAT_ATTR(add5, "config1:40-47");
PMU_FORMAT_ATTR(add6, "config1:48-55");
PMU_FORMAT_ATTR(add7, "config1:56-63");
PMU_FORMAT_ATTR(sub0, "config2:0-7");
PMU_FORMAT_ATTR(sub1, "config2:8-15");
PMU_FORMAT_ATTR(sub2, "config2:16-23");
PMU_FORMAT_ATTR(sub3, "config2:24-31");
PMU_FORMAT_ATTR(sub4, "config2:32-39");
PMU_FORMAT_ATTR(sub5, "config2:40-47");
PMU_FORMAT_ATTR(sub6, "config2:48-55");
PMU_FORMAT_ATTR(sub7, "config2:56-63");

static struct attribute *format_attrs[] = {
	&format_attr_metric.attr,
	&format_attr_pmu.attr,
	&format_attr_operand.attr,
	&derived_format_signed.attr,
	&format_attr_event.attr,
	&format_attr_add0.attr, &format_attr_sub0.attr,
	&format_attr_add1.attr, &format_attr_sub1.attr,
	&format_attr_add2.attr, &format_attr_sub2.attr,
	&format_attr_add3.attr, &format_attr_sub3.attr,
	&format_attr_add4.attr, &format_attr_sub4.attr,
	&format_attr_add5.attr, &format_attr_sub5.attr,
	&format_attr_add6.attr, &format_attr_sub6.attr,
	&format_attr_add7.attr, &format_attr_sub7.attr,
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };

static const struct attribute_group *attr_groups[] = {
	&format_group,
	&derived_events_group,
	&derived_formulas_group,
	NULL
};

struct derived_pmu derived_cpu_pmu = {
	.kind = DERIVED_CPU,
	.pmu = {
		.module		= THIS_MODULE,
		.task_ctx_nr	= perf_sw_context,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
		.attr_groups	= attr_groups,
		.event_init	= cpu_event_init,
		.add		= derived_sum_add,
		.del		= derived_sum_del,
		.start		= derived_sum_nop,
		.stop		= derived_sum_nop,
		.read		= derived_sum_read,
		.pmu_disable	= begin_batch,
		.pmu_enable	= end_batch,
		.start_txn	= start_txn,
		.commit_txn	= commit_txn,
		.cancel_txn	= end_batch,
	},
};
