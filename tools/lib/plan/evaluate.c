// SPDX-License-Identifier: GPL-2.0
/* From counts to values. Counts are added up first, and formulas applied last. */
#include "lib/plan/evaluate.h"

void tally_add(struct tally *total, const struct tally *part)
{
	total->count += part->count;
	total->enabled += part->enabled;
	total->running += part->running;
	total->absent += part->absent;
	total->reason = total->reason ?: part->reason;
}

/* Linux 7.3 counts for a cgroup that was already on the CPU, but its times wait for a switch. */
bool tally_has_run(const struct tally *tally)
{
	return tally->running > 0 || (tally->count && !tally->running && !tally->enabled);
}

long double tally_scaled(const struct tally *tally)
{
	if (!tally_has_run(tally))
		return 0;
	if ((uint64_t)tally->running >= tally->enabled)
		return tally->count;
	return (long double)tally->count * tally->enabled / tally->running;
}

void sum_add(struct sum *sum, const struct tally *tally)
{
	sum->nr++;
	sum->amount += tally_scaled(tally);
	sum->running += MIN(MAX(tally->running, 0), (int64_t)tally->enabled);
	sum->wanted += tally->enabled + tally->absent;
	sum->reason = sum->reason ?: tally->reason;
}

struct value sum_value(const struct sum *sum)
{
	if (!sum->nr || sum->broken)
		return (struct value){ .reason = sum->reason };
	return (struct value){ sum->amount, sum->wanted ? sum->running / sum->wanted : 1,
			       .reason = sum->running < sum->wanted ? sum->reason : NULL,
			       .ran = sum->running > 0 };
}

/*
 * An event adds nothing to a place that lacks its PMU: that of another type of core, or of another
 * socket's channel. A place that has no PMU of the kind at all is missing something, though.
 */
static bool adds_nothing(const struct plan *plan, const struct sum *sums, size_t counter)
{
	const struct pmu *pmu = plan->counter[counter].event->event.pmu;

	if (sums[counter].nr || !pmu || plan->counter[counter].group == NO_GROUP ||
	    (!pmu_is_core_type(pmu) && !pmu->name[pmu_family_length(pmu->name)]))
		return false;
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (sums[i].nr && pmus_are_alike(plan->counter[i].event->event.pmu, pmu))
			return true;
	return false;
}

static struct value event_value(const struct plan *plan, const struct counts *counts, size_t counter)
{
	struct value value = sum_value(&counts->sum[counter]);

	if (adds_nothing(plan, counts->sum, counter))
		return (struct value){ 0, 1 };
	value.amount += counts->in_pairs ? counts->sum[counter].lone : 0;
	return value;
}

static struct value apply(const struct step *step, const struct value *all)
{
	struct value result = { .counted = 1 };
	enum op op = step->node->op;
	long double arg[MAX_ARGS] = {};
	bool undefined = false;

	for (int i = 0; i < op_arity(op); i++) {
		const struct value *value = &all[step->arg[i]];

		/* The branch that is not taken may well divide by zero. */
		if (op == OP_IF && i && i != (arg[0] ? 1 : 2))
			continue;
		arg[i] = value->amount;
		undefined |= !isfinite(value->amount);
		result.ran |= value->ran;
		if (value->counted < result.counted || (!result.reason && is_missing(*value)))
			result.reason = value->reason;
		result.counted = MIN(result.counted, value->counted);
	}
	result.amount = undefined ? NAN : op_apply(op, arg);
	return result;
}

/* Nothing is checked where the counters had no time, or by a condition that is not known. */
static struct value if_valid(const struct plan *plan, const struct step *step,
			     const struct value *all)
{
	struct value condition = all[step->arg[1]];
	bool has_events = plan->step[step->arg[1]].group != NO_GROUP;

	if (!all[step->arg[has_events]].ran || is_missing(condition) || condition.amount)
		return all[step->arg[0]];
	return (struct value){ .reason = step->node->invalid };
}

static struct value value_of(const struct plan *plan, const struct step *step,
			     const struct counts *counts, const struct value *all)
{
	switch (step->node->op) {
	case OP_NUMBER:
		return (struct value){ step->node->number, 1 };
	case OP_TIME:
		return (struct value){ counts->seconds, 1 };
	case OP_SOCKET:
		return (struct value){ counts->socket, 1 };
	case OP_VALID:
		return if_valid(plan, step, all);
	case OP_USER_TIME:
		return counts->user_ns;
	case OP_SYSTEM_TIME:
		return counts->system_ns;
	case OP_EVENT:
		return event_value(plan, counts, step->counter);
	case OP_INSTANCES:
		return (struct value){ counts->sum[plan->step[step->arg[0]].counter].nr, 1 };
	default:
		return apply(step, all);
	}
}

void evaluate(const struct plan *plan, const struct counts *counts, struct value *step)
{
	for (size_t i = 0; i < plan->nr_steps; i++) {
		step[i] = value_of(plan, &plan->step[i], counts, step);
		step[i].estimate = plan->step[i].node->estimate;
	}
}
