// SPDX-License-Identifier: GPL-2.0
/* The group spelling: a sum over earlier members of the event's own group. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <linux/slab.h>

#include "perf_core/group.h"
#include "catalog.h"
#include "group.h"
#include "group_read.h"
#include "sum.h"

/*
 * perf splits a group that names two PMUs, so it has to be able to name the
 * operands through ours. The core retries an event whose type has changed
 * with the PMU of the new type, which makes it an ordinary event from then on.
 */
int derived_group_forward(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	u32 type = FIELD_GET(DERIVED_CONFIG_PMU, attr->config);

	if (attr->config & ~(DERIVED_CONFIG_OPERAND | DERIVED_CONFIG_PMU) || attr->config2)
		return derived_refuse(-EINVAL, "an operand takes only the terms pmu and event");
	/* With perf stat -a, an uncore event would be counted once for each CPU. */
	if (type > PERF_TYPE_RAW)
		return derived_refuse(-EINVAL, "an operand's pmu is 0 to 4, not %u", type);

	attr->type = type;
	attr->config = attr->config1;
	attr->config1 = 0;
	return -ENOENT;
}

static int coefficient_of(const struct perf_event_attr *attr, unsigned int member)
{
	u8 add = attr->config1 >> (member * BITS_PER_BYTE);
	u8 sub = attr->config2 >> (member * BITS_PER_BYTE);

	return add - sub;
}

static void destroy_sum(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	derived_inputs_free(sum->inputs);
	kfree(sum);
}

static int choose_members(struct perf_event *event, struct derived_inputs *inputs)
{
	const struct perf_event_attr *attr = &event->attr;
	int i, last = __fls(attr->config1 | attr->config2) / BITS_PER_BYTE;
	struct nhm_perf_member members[DERIVED_MAX_MEMBERS];
	int found = nhm_perf_list_members(event, members, last + 1);

	if (found < 0)
		return found;
	if (found <= last)
		return derived_refuse(-EINVAL, "member %d does not come before the sum", last);

	inputs->nr = 0;
	for (i = 0; i <= last; i++) {
		if (!coefficient_of(attr, i))
			continue;
		if (members[i].swapped)
			return derived_refuse(-EOPNOTSUPP, "member %d has inherit_stat", i);
		inputs->input[inputs->nr].coefficient = coefficient_of(attr, i);
		inputs->input[inputs->nr++].member_id = members[i].id;
		inputs->has_sums |= derived_is_our_pmu(members[i].pmu);
	}
	return 0;
}

int derived_group_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct derived_inputs *inputs;
	int err;

	if (attr->config & ~DERIVED_CONFIG_SIGNED)
		return derived_refuse(-EINVAL, "a sum takes only the terms addN, subN and signed");
	if (attr->config1 == attr->config2)
		return derived_refuse(-EINVAL, "no metric is named, and every coefficient is 0");

	inputs = derived_inputs_alloc(event, DERIVED_FROM_GROUP, DERIVED_MAX_MEMBERS);
	if (!inputs)
		return -ENOMEM;
	err = choose_members(event, inputs);
	if (!err)
		err = derived_sum_attach(event, inputs);
	if (err)
		derived_inputs_free(inputs);
	else
		event->destroy = destroy_sum;
	return err;
}
