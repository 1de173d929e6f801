// SPDX-License-Identifier: GPL-2.0
/* Limits on how much a value may change, and the exit status that follows from them. */
#include "cli/analyze/gate.h"
#include "cli/analyze/statistics.h"

/* Keeps a change of exactly the limit from passing it by a rounding error. */
#define PERCENT_SLACK	1e-9

/* A check that could not be made outweighs one that failed, and that one a doubt. */
static void object(struct gate *gate, int status, char *message)
{
	gate->status = gate->status ? MIN(gate->status, status) : status;
	names_add(&gate->messages, printable(message));
	free(message);
}

static bool is_beyond(const struct limit *limit, double percent)
{
	return limit->direction * percent > limit->percent + PERCENT_SLACK;
}

/* The outliers on the limit's side that are beyond it too, as a change from @usual. */
static size_t count_bad_runs(const struct limit *limit, const struct series *series,
			     long double usual)
{
	struct sample_set runs = describe_runs(series->values, series->runs);
	size_t nr = 0;

	for (const long double *value = series->values; value < series->values + series->runs; value++)
		nr += (limit->direction > 0 ? *value > runs.high : *value < runs.low) &&
		      is_beyond(limit, 100 * (*value - usual) / fabsl(usual));
	return nr;
}

static void check_outliers(struct gate *gate, const struct limit *limit,
			   const struct change *change, const char *name)
{
	const struct series *before = change->series[BEFORE], *after = change->series[AFTER];
	long double usual = change->shown.value[BEFORE].amount;
	size_t were, are;

	if (!before || !after || !after->values || change->shown.per_second)
		return;
	/* Without the runs from before, their mean serves, and it includes any such runs. */
	if (!before->values) {
		if (is_beyond(limit, 100 * (after->total.amount - usual) / fabsl(usual)))
			object(gate, EXIT_UNSURE, format("the mean of %s is beyond the limit of %g%%, %s",
							 name, limit->percent, "through a few runs"));
		return;
	}
	were = count_bad_runs(limit, before, usual);
	are = count_bad_runs(limit, after, usual);
	if (is_commoner(were, before->runs, are, after->runs))
		object(gate, EXIT_UNSURE,
		       format("%s is far %s than usual in %zu of %u runs, and was in %zu of %u", name,
			      limit->direction > 0 ? "higher" : "lower", are, after->runs, were,
			      before->runs));
}

static char *excess_text(const struct limit *limit, const struct estimate *estimate,
			 const char *name)
{
	const char *verb = limit->direction > 0 ? "rose" : "fell";

	if (isinf(estimate->percent))
		return format("%s %s from 0", name, verb);
	return format("%s %s by %.2f%%, and the limit is %g%%", name, verb, fabs(estimate->percent),
		      limit->percent);
}

static void check_change(struct gate *gate, const struct limit *limit, const struct change *change)
{
	char *place __free(text) = series_place(change_series(change));
	char *name __free(text) = format("%s%s%s", change_series(change)->event, *place ? " of " : "",
					 place);
	bool beyond = is_beyond(limit, change->shown.percent);
	bool disagree = change->has_other && beyond != is_beyond(limit, change->other.percent);
	const struct estimate *worse = beyond ? &change->shown : &change->other;
	char *excess __free(text) = excess_text(limit, worse, name);

	if (!has_change(change))
		object(gate, EXIT_FAILURE,
		       format("cannot check %s: %s", name, outcome_text(change->shown.outcome)));
	else if (disagree)
		object(gate, EXIT_UNSURE, format("%s, %s: give --totals for a whole job, or --rates", excess,
						 worse->per_second ? "per second but not in total" :
								     "in total but not per second"));
	else if (!beyond)
		check_outliers(gate, limit, change, name);
	else if (change->shown.outcome == OUTCOME_WITHIN)
		object(gate, EXIT_UNSURE, format("%s, but that may be chance: measure more runs", excess));
	else
		object(gate, EXIT_CHANGED, format("%s", excess));
}

/* In profiles, an event stands for the whole run's, and a place such as function:f for its time. */
static bool is_limited(const struct limit *limit, const struct log *logs, const struct change *change)
{
	const struct series *series = change_series(change);

	if (!*series->target || !logs[change->series[BEFORE] ? BEFORE : AFTER].is_profile)
		return series_is_named(series, limit->name);
	return !strcmp(series->role, ROLE_CPU_TIME) && !strcmp(series->target, limit->name);
}

static void check_limit(struct gate *gate, const struct limit *limit, const struct log *logs,
			const struct changes *changes)
{
	struct nearest nearest = { .wanted = limit->name };
	struct problem problem;
	bool found = false;

	for (size_t i = 0; i < changes->nr; i++) {
		if (is_limited(limit, logs, &changes->change[i])) {
			check_change(gate, limit, &changes->change[i]);
			found = true;
		}
	}
	if (found)
		return;
	for (size_t i = 0; i < changes->nr; i++)
		nearest_offer(&nearest, change_series(&changes->change[i])->event, NULL);
	fail(&problem, "cannot check %.200s: it is missing from both logs", limit->name);
	suggest(&problem, nearest.best);
	object(gate, EXIT_FAILURE, format("%s", problem.text));
}

int gate_check(struct gate *gate, const struct log logs[NR_SIDES], const struct changes *changes)
{
	const struct log *failing = &logs[logs[AFTER].failed ? AFTER : BEFORE];
	bool any = false;

	if (!gate->ignore_failure && !logs[BEFORE].failed != !logs[AFTER].failed)
		object(gate, EXIT_FAILURE,
		       format("%u run%s failed in %s, and none in the other log; %s", failing->failed,
			      failing->failed > 1 ? "s" : "", failing->name,
			      "--ignore-failure allows that"));
	for (size_t i = 0; i < changes->nr; i++)
		any |= has_change(&changes->change[i]);
	if (!any)
		object(gate, EXIT_FAILURE, format("the logs have no value that can be compared"));
	for (size_t i = 0; i < gate->nr; i++)
		check_limit(gate, &gate->limit[i], logs, changes);
	return gate->status;
}

void free_gate(struct gate *gate)
{
	for (size_t i = 0; i < gate->nr; i++)
		free(gate->limit[i].name);
	free(gate->limit);
	free_names(&gate->messages);
}
