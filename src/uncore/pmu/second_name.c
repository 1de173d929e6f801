// SPDX-License-Identifier: GPL-2.0
/*
 * With as_uncore=1, a PMU named "uncore", which is where libpfm4 and PAPI look.
 *
 * It never has an event. Each one that is opened on it becomes an event of
 * nhm_uncore, with which it shares counters, groups and moves.
 *
 * intel_uncore registers the same name, and the kernel answers a duplicate with a
 * stack dump. So the name is ours only while that driver is away.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "perf_core/names.h"
#include "config.h"
#include "pmus.h"
#include "second_name.h"
#include "sysfs.h"

#define NHM_SECOND_NAME	"uncore"
#define NHM_RIVAL	"intel_uncore"

static bool nhm_as_uncore;
module_param_named(as_uncore, nhm_as_uncore, bool, 0444);
MODULE_PARM_DESC(as_uncore,
		 "Also answer to the PMU name \"uncore\", for PAPI, while intel_uncore is not loaded");

static DEFINE_MUTEX(nhm_name_mutex);		/* for these three */
static struct pmu nhm_second_pmu;
static bool nhm_has_name, nhm_rival_is_here;

/* perf_init_event() tries again when a PMU that declines an event has changed its type. */
static int nhm_forward_event(struct perf_event *event)
{
	if (event->attr.type == event->pmu->type)
		event->attr.type = nhm_uncore_pmu.pmu->type;
	return -ENOENT;
}

/* This file tells our PMU from intel_uncore's. */
static ssize_t same_as_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", nhm_uncore_pmu.pmu->name);
}
static DEVICE_ATTR_RO(same_as);

static struct attribute *nhm_second_attrs[] = {
	&nhm_cpumask_attr.attr,
	&dev_attr_same_as.attr,
	NULL
};

/* No events/: perf opens a bare name on every PMU that has it, and would count twice. */
static const struct attribute_group *nhm_second_groups[] = {
	&(const struct attribute_group) { .attrs = nhm_second_attrs },
	&nhm_format_group,
	NULL
};

static void nhm_take_name(void)
{
	int err;

	if (nhm_has_name)
		return;
	if (nhm_rival_is_here || nhm_perf_name_is_taken(nhm_uncore_pmu.pmu, NHM_SECOND_NAME)) {
		pr_notice("as_uncore: the name " NHM_SECOND_NAME " is taken; PAPI gets nhm_uncore once " NHM_RIVAL " is unloaded\n");
		return;
	}

	/* An earlier registration has left pointers to what is freed. */
	memset(&nhm_second_pmu, 0, sizeof(nhm_second_pmu));
	nhm_second_pmu.module = THIS_MODULE;
	nhm_second_pmu.task_ctx_nr = perf_invalid_context;
	nhm_second_pmu.attr_groups = nhm_second_groups;
	nhm_second_pmu.event_init = nhm_forward_event;

	err = perf_pmu_register(&nhm_second_pmu, NHM_SECOND_NAME, -1);
	nhm_has_name = !err;
	if (err)
		pr_warn("as_uncore: cannot register the name " NHM_SECOND_NAME " (%pe)\n",
			ERR_PTR(err));
	else
		pr_info("as_uncore: also answering to the name " NHM_SECOND_NAME "\n");
}

static void nhm_give_up_name(void)
{
	if (nhm_has_name)
		perf_pmu_unregister(&nhm_second_pmu);
	nhm_has_name = false;
}

/* COMING precedes a module's init function. GOING follows its exit, or a failed init. */
static int nhm_watch_rival(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	if (strcmp(module->name, NHM_RIVAL))
		return NOTIFY_DONE;

	mutex_lock(&nhm_name_mutex);
	nhm_rival_is_here = state != MODULE_STATE_GOING;
	if (!nhm_rival_is_here) {
		nhm_take_name();
	} else if (nhm_has_name && state == MODULE_STATE_COMING) {
		pr_notice("as_uncore: leaving the name " NHM_SECOND_NAME " to " NHM_RIVAL "; open events count on\n");
		nhm_give_up_name();
	}
	mutex_unlock(&nhm_name_mutex);
	return NOTIFY_OK;
}

static struct notifier_block nhm_rival_notifier = { .notifier_call = nhm_watch_rival };

void nhm_second_name_init(void)
{
	if (!nhm_as_uncore)
		return;

	register_module_notifier(&nhm_rival_notifier);
	mutex_lock(&nhm_name_mutex);
	nhm_take_name();
	mutex_unlock(&nhm_name_mutex);
}

void nhm_second_name_exit(void)
{
	if (!nhm_as_uncore)
		return;

	/* This waits for a call in progress, so nothing else can take the mutex now. */
	unregister_module_notifier(&nhm_rival_notifier);
	nhm_give_up_name();
}
