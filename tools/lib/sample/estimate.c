// SPDX-License-Identifier: GPL-2.0
/*
 * From samples to values. A place's counts go through the ordinary formula, and their errors through
 * its slopes. An error has three parts:
 *
 * - Chance. Samples are taken to fall independently, so n of period P have a variance of n P^2. One
 *   more is always allowed for, so that a count of no samples has an error too.
 * - The events that no sample stands for. They are spread like the others. A place may have none of
 *   them, which is taken as three standard errors.
 * - Turns. A group that is on the counters for part of the time may have met more or less of a
 *   function than its due, if that runs in bursts. The bursts of samples.h tell: each is the sum of
 *   the function's time with a random sign for each pair of turns, flipped for the second of them.
 *   Its square is expected to be the sum of the squared differences within the pairs.
 */
#include "lib/sample/estimate.h"

/* A value is also shown if its error is within these. */
#define USABLE_POINTS	5	/* a part of the slots or cycles, in percent */
#define USABLE_OF_SUM	0.005	/* a count or rate, as a share of the whole run's */
#define USABLE_OF_RATIO	0.05

/* The formulas, worked out for one place. */
struct evaluation {
	const struct profile *profile;
	const double *counts;
	struct sum *sum;
	struct value *step;
	double *step_slope, *slope;	/* of one item, by each step and by each counter */
};

static void free_evaluation(struct evaluation *evaluation)
{
	free(evaluation->sum);
	free(evaluation->step);
	free(evaluation->step_slope);
	free(evaluation->slope);
}

/* These sums have had no time, so no "valid" applies: chance could fail it. The whole run's does. */
static struct evaluation evaluate_place(const struct profile *profile, const double *counts)
{
	const struct plan *plan = &profile->session.plan;
	struct evaluation evaluation = { profile, counts };

	new_array(evaluation.sum, plan->nr_counters);
	new_array(evaluation.slope, plan->nr_counters);
	new_array(evaluation.step, plan->nr_steps);
	new_array(evaluation.step_slope, plan->nr_steps);
	for (size_t i = 0; i < plan->nr_counters; i++)
		evaluation.sum[i] = (struct sum){ counts[i] * profile->counter[i].scale,
						  .nr = profile->sum[i].nr };
	evaluate(plan, &(struct counts){ evaluation.sum, profile->seconds, NO_SOCKET },
		 evaluation.step);
	return evaluation;
}

/* By argument @index. A limit such as at_least() hides an error, and does not remove it. */
static double slope_of(enum op op, const double *arg, int index)
{
	switch (op) {
	case OP_ADD:
	case OP_MIN:
	case OP_MAX:
		return 1;
	case OP_SUBTRACT:
		return index ? -1 : 1;
	case OP_NEGATE:
		return -1;
	case OP_MULTIPLY:
		return arg[!index];
	case OP_DIVIDE:
	case OP_D_RATIO:
		/* d_ratio() gives 0 for no divisor. If that is only for lack of samples, nothing is known. */
		if (!arg[1])
			return INFINITY;
		return index ? -arg[0] / (arg[1] * arg[1]) : 1 / arg[1];
	case OP_IF:
		return index == (arg[0] ? 1 : 2);
	case OP_AT_LEAST:
	case OP_AT_MOST:
	case OP_REMAINDER:
	case OP_ESTIMATE:
	case OP_VALID:
		return !index;
	default:
		return 0;
	}
}

static void find_slopes(struct evaluation *evaluation, size_t output)
{
	const struct plan *plan = &evaluation->profile->session.plan;

	memset(evaluation->slope, 0, plan->nr_counters * sizeof(double));
	memset(evaluation->step_slope, 0, output * sizeof(double));
	evaluation->step_slope[output] = 1;
	for (size_t i = output + 1; i--;) {
		const struct step *step = &plan->step[i];
		double outer = evaluation->step_slope[i], arg[MAX_ARGS] = {};
		int arity = outer ? op_arity(step->node->op) : 0;

		if (step->node->op == OP_EVENT)
			evaluation->slope[step->counter] += outer;
		for (int j = 0; j < arity; j++)
			arg[j] = evaluation->step[step->arg[j]].amount;
		for (int j = 0; j < arity; j++) {
			double slope = slope_of(step->node->op, arg, j);

			if (slope)
				evaluation->step_slope[step->arg[j]] += outer * slope;
		}
	}
}

static double counter_variance(const struct evaluation *evaluation, size_t index)
{
	const struct profile *profile = evaluation->profile;
	const struct sampled_counter *counter = &profile->counter[index];
	const double *total = profile->samples.total;
	size_t variance = profile->samples.nr_counters + index;
	double unsampled = counter->unsampled * evaluation->sum[index].amount / 3;
	double one_more = total[index] ? counter->scale * total[variance] / total[index] :
					 profile->sum[index].amount;

	return counter->scale * counter->scale * evaluation->counts[variance] +
	       one_more * one_more + unsampled * unsampled;
}

/* The variance of the share of a place's time that falls into any one turn of two, over its square. */
static double burstiness(const struct samples *samples, const double *counts)
{
	const double *bursts = counts + 2 * samples->nr_counters;
	double time = counts[samples->clock], squares = 0;

	if (!samples->turn_ns || !time)
		return 0;
	for (int i = 0; i < NR_BURSTS; i++)
		squares += bursts[i] * bursts[i] / NR_BURSTS;
	return MAX(squares - counts[samples->nr_counters + samples->clock], 0) / (time * time);
}

/* All counts of a group err alike, so a ratio within it does not. */
static double turns_variance(const struct evaluation *evaluation, const struct group *group)
{
	const struct profile *profile = evaluation->profile;
	const struct samples *samples = &profile->samples;
	double running = profile->counter[*group->counter].running, seen = 0, effect = 0, usual = 0;
	double bursts = running && running < 1 ? burstiness(samples, evaluation->counts) : 0;

	if (!bursts)
		return 0;
	for (const size_t *each = group->counter; each < group->counter + group->nr; each++) {
		seen += evaluation->counts[*each];
		effect += evaluation->slope[*each] * evaluation->sum[*each].amount;
		usual += evaluation->slope[*each] * profile->sum[*each].amount;
	}
	/* A group that has missed the place altogether would have found the usual rates, at a guess. */
	if (!seen)
		effect = usual * evaluation->counts[samples->clock] / samples->total[samples->clock];
	return effect * effect * bursts * (1 - running) / running;
}

static double error_of(struct evaluation *evaluation, size_t output)
{
	const struct plan *plan = &evaluation->profile->session.plan;
	double variance = 0;

	find_slopes(evaluation, output);
	for (size_t i = 0; i < plan->nr_counters; i++) {
		double own = counter_variance(evaluation, i);

		/* An event that never happened adds no error, whatever its slope. */
		if (own)
			variance += evaluation->slope[i] * evaluation->slope[i] * own;
		else
			evaluation->slope[i] = isfinite(evaluation->slope[i]) ? evaluation->slope[i] : 0;
	}
	for (size_t i = 0; i < plan->nr_groups; i++)
		variance += turns_variance(evaluation, &plan->group[i]);
	return isfinite(variance) ? sqrt(variance) : NAN;
}

static size_t output_of(const struct profile *profile, const struct item *item)
{
	return profile->session.plan.output[item - profile->session.selection.item].value;
}

static double usable_error(const struct profile *profile, const struct item *item, double amount)
{
	struct record record = describe_item(&profile->session.selection, item);
	double whole = fabsl(profile->whole[output_of(profile, item)].amount);

	if (record.kind == KIND_RATIO && same_text(record.unit, "%") &&
	    (record.parent || same_text(record.role, ROLE_SLOTS) || same_text(record.role, ROLE_STALLS)))
		return USABLE_POINTS;
	return MAX(USABLE_ERROR * fabs(amount),
		   whole * (record.kind == KIND_RATIO ? USABLE_OF_RATIO : USABLE_OF_SUM));
}

/* It has the marks of @whole. */
static struct estimate judge(struct value whole, double amount, double error, double usable)
{
	if (is_missing(whole))
		return (struct estimate){ whole, NAN };
	if (!isfinite(amount) || !(error <= usable))
		return (struct estimate){ { .reason = WHY_FEW_SAMPLES }, error };
	whole.amount = amount;
	return (struct estimate){ whole, error };
}

/* Counts have no error that could be told, but for a clock that only its samples measure. */
static struct estimate estimate_whole(struct evaluation *all, const struct item *item)
{
	const struct profile *profile = all->profile;
	size_t output = output_of(profile, item);
	double variance = 0;

	find_slopes(all, output);
	for (size_t i = 0; i < profile->samples.nr_counters; i++)
		if (!profile->counter[i].is_counted && all->slope[i])
			variance += all->slope[i] * all->slope[i] * counter_variance(all, i);
	return (struct estimate){ profile->whole[output], variance ? sqrt(variance) : NAN };
}

void estimate_items(const struct profile *profile, const double *counts, struct estimate *out)
{
	struct evaluation evaluation __free(evaluation) =
		evaluate_place(profile, counts ?: profile->samples.total);
	const struct selection *selection = &profile->session.selection;

	for (size_t i = 0; i < selection->nr; i++) {
		const struct item *item = &selection->item[i];
		size_t output = output_of(profile, item);
		double amount = evaluation.step[output].amount;

		out[i] = !counts ? estimate_whole(&evaluation, item) :
			 judge(profile->whole[output], amount, error_of(&evaluation, output),
			       usable_error(profile, item, amount));
	}
}

struct estimate estimate_share(const struct profile *profile, const double *counts,
			       const struct item *item)
{
	struct evaluation all __free(evaluation) = evaluate_place(profile, profile->samples.total);
	struct evaluation own __free(evaluation) = evaluate_place(profile, counts);
	size_t output = output_of(profile, item);
	double whole = all.step[output].amount, share = own.step[output].amount / whole;
	double inside = pow(error_of(&own, output), 2);
	double outside = MAX(pow(error_of(&all, output), 2) - inside, inside / profile->samples.nr);
	double error = sqrt(pow(1 - share, 2) * inside + pow(share, 2) * outside) / fabs(whole);

	/* By chance, a difference of events can be negative elsewhere. */
	return judge(profile->whole[output], 100 * MIN(share, 1), 100 * error,
		     MAX(USABLE_POINTS, USABLE_ERROR * 100 * fabs(share)));
}

double estimate_amount(const struct profile *profile, const double *counts, const struct item *item)
{
	struct evaluation evaluation __free(evaluation) = evaluate_place(profile, counts);
	double amount = evaluation.step[output_of(profile, item)].amount;

	return isfinite(amount) ? amount : 0;
}

double *estimate_weights(const struct profile *profile, const struct item *item)
{
	struct evaluation all __free(evaluation) = evaluate_place(profile, profile->samples.total);
	const struct node *node = &profile->session.selection.binder.graph.node[item->node];
	double *weights;

	if (node->shape != SHAPE_SUM || node->timed ||
	    is_missing(profile->whole[output_of(profile, item)]))
		return NULL;
	find_slopes(&all, output_of(profile, item));
	new_array(weights, profile->samples.nr_counts);
	for (size_t i = 0; i < profile->samples.nr_counters; i++)
		weights[i] = all.slope[i] * profile->counter[i].scale;
	return weights;
}
