// SPDX-License-Identifier: GPL-2.0
/*
 * Reading operands that are members of a group.
 *
 * Members are added and removed in order, so a sum starts after its operands and
 * sees their final counts. They can be closed at any time, so it keeps no pointer
 * to them. It looks for their ids among the first few members, where they stay,
 * because members are only ever appended.
 */
#include "perf_core/context.h"
#include "perf_core/group.h"
#include "perf_core/transit.h"
#include "group_read.h"
#include "sum.h"

/* sum.c has refreshed a member that is a sum, unless that failed or we have interrupted it. */
static bool is_out_of_date(struct perf_event *member)
{
	struct derived_sum *sum = member->pmu_private;

	return nhm_perf_is_running(member) && (READ_ONCE(sum->guard) || sum->stalled);
}

static bool read_member(struct perf_event *member, struct derived_reading *reading)
{
	bool ours = derived_is_our_pmu(member->pmu);

	if (nhm_perf_is_off(member) && !nhm_transit_holds(member))
		return false;
	if (!ours)
		nhm_perf_refresh(member);
	else if (is_out_of_date(member))
		return false;

	reading->count = local64_read(&member->count);
	reading->idle = nhm_time_not_counting(member);
	reading->is_signed = ours && member->attr.config & DERIVED_CONFIG_SIGNED;
	return true;
}

bool derived_read_group(struct perf_event *event, const struct derived_inputs *inputs,
			struct derived_reading *reading)
{
	unsigned int i = 0, position = 0;
	struct perf_event *member;

	nhm_perf_for_each_member(member, event->group_leader) {
		if (nhm_perf_id(member) == inputs->input[i].member_id) {
			if (!read_member(member, &reading[i]))
				return false;
			if (++i == inputs->nr)
				return true;
		}
		if (++position == DERIVED_MAX_MEMBERS)
			break;
	}
	return false;
}

/*
 * For suspend: stops or starts the core's counters among the members that can be
 * operands. Another sum in the group may have done so already.
 */
void derived_switch_group(struct perf_event *event, bool on)
{
	unsigned int position = 0;
	struct perf_event *member;

	nhm_perf_for_each_member(member, event->group_leader) {
		if (member == event || position++ == DERIVED_MAX_MEMBERS)
			break;
		if (member->pmu->task_ctx_nr == perf_hw_context &&
		    nhm_perf_is_stopped(member) == on)
			nhm_perf_switch_counter(member, on);
	}
}
