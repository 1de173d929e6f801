// SPDX-License-Identifier: GPL-2.0
/*
 * Which counter an event gets. Nothing here touches the hardware, so the same
 * code schedules events and, on a scratch bank, validates groups.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "internal.h"

/* Can the event use @c as it is programmed? The one clock serves everybody. */
bool nhm_alloc_matches(const struct nhm_counter *c, const struct nhm_config *config,
		       const struct nhm_pace *pace)
{
	return c->held && c->config.select == config->select &&
	       c->config.filter == config->filter &&
	       (c->pace == pace || nhm_config_is_clock(config));
}

static bool nhm_filter_conflicts(const struct nhm_counter *bank, const struct nhm_config *config)
{
	int i;

	for (i = 0; i < NHM_NR_GENERAL; i++) {
		if (bank[i].users && bank[i].config.filter_msr == config->filter_msr &&
		    bank[i].config.filter != config->filter)
			return true;
	}
	return false;
}

/*
 * Returns a counter that is not in @skip, or -EAGAIN. The search runs from the
 * top because intel_uncore's runs from the bottom. A counter whose events are
 * all leaving is the last resort, since perf may be about to add them again.
 */
int nhm_alloc_pick(const struct nhm_counter *bank, const struct nhm_config *config,
		   const struct nhm_pace *pace, unsigned long skip)
{
	int i, unused = -EAGAIN, leaving = -EAGAIN;

	if (nhm_config_is_clock(config))
		return skip & BIT(NHM_CLOCK) ? -EAGAIN : NHM_CLOCK;
	if (config->filter_msr && nhm_filter_conflicts(bank, config))
		return -EAGAIN;

	for (i = NHM_NR_GENERAL - 1; i >= 0; i--) {
		if (nhm_alloc_matches(&bank[i], config, pace))
			return i;
		if (bank[i].users || skip & BIT(i))
			continue;
		if (list_empty(&bank[i].events))
			unused = max(unused, i);
		else
			leaving = max(leaving, i);
	}
	return unused >= 0 ? unused : leaving;
}

static int nhm_rehearse(struct nhm_counter *bank, const struct nhm_config *config,
			struct nhm_pace *pace)
{
	int idx = nhm_alloc_pick(bank, config, pace, 0);

	if (idx < 0)
		return nhm_refuse(-EINVAL, "the group needs too many counters or filter values");

	bank[idx].config = *config;
	bank[idx].pace = pace;
	bank[idx].held = true;
	bank[idx].users++;
	return 0;
}

static int nhm_rehearse_member(struct nhm_counter *bank, struct perf_event *member,
			       struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(member);

	if (is_software_event(member))
		return 0;
	if (member->pmu != event->pmu)
		return nhm_refuse(-EINVAL, "the group holds an event of another hardware PMU");
	if (e->orphan)
		return nhm_refuse(-EINVAL, "the group's socket has been offline");
	return nhm_rehearse(bank, &e->config, e->pace);
}

/* Would the group that @event is joining fit on an idle socket? */
int nhm_alloc_check_group(struct perf_event *event, const struct nhm_config *config)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct nhm_counter *bank;
	struct nhm_pace pace;
	int i, err;

	if (leader == event)
		return 0;

	bank = kcalloc(NHM_NR_COUNTERS, sizeof(*bank), GFP_KERNEL);
	if (!bank)
		return -ENOMEM;
	for (i = 0; i < NHM_NR_COUNTERS; i++)
		INIT_LIST_HEAD(&bank[i].events);

	err = nhm_rehearse_member(bank, leader, event);
	for_each_sibling_event(sibling, leader)
		err = err ?: nhm_rehearse_member(bank, sibling, event);
	err = err ?: nhm_rehearse(bank, config, is_sampling_event(event) ? &pace : NULL);

	kfree(bank);
	return err;
}
