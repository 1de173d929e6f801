// SPDX-License-Identifier: GPL-2.0
/* What "compare" makes of two profiles: which functions have changed by more than their errors. */
#include "cli/analyze/comparison.h"
#include "cli/analyze/statistics.h"

/* Places whose time is shown even if it has not changed, and those that get a sentence. */
#define LARGEST_PLACES	10
#define MAX_SENTENCES	3

/* What a log knows of an event apart from any one place. */
struct baseline {
	bool is_counted;
	double least_error;	/* of any place: at least that of a single sample */
};

struct baselines {
	struct map by_event;
	struct baseline *baseline;
	size_t nr;
};

static void free_baselines(struct baselines *baselines)
{
	free_map(&baselines->by_event);
	free(baselines->baseline);
}

static struct baseline *baseline_of(struct baselines *baselines, const char *event)
{
	size_t *index = map_find_name(&baselines->by_event, event);

	if (index)
		return &baselines->baseline[*index];
	map_set_name(&baselines->by_event, event, baselines->nr);
	push(baselines->baseline, baselines->nr, { .least_error = NAN });
	return &baselines->baseline[baselines->nr - 1];
}

/* A count with too few samples for a value is still known to be small. */
static bool is_faint(const struct series *series)
{
	return series && series->kind == KIND_COUNT && series->total.quality == QUALITY_MISSING &&
	       series->error;
}

static struct baselines find_baselines(const struct log *log)
{
	struct baselines baselines = {};

	for (const struct series *series = log->series; series < log->series + log->nr; series++) {
		struct baseline *baseline = baseline_of(&baselines, series->event);

		if (series->total.quality == QUALITY_MISSING && !is_faint(series))
			continue;
		if (*series->target)
			baseline->least_error = fmin(baseline->least_error, series->error);
		else
			baseline->is_counted = true;
	}
	return baselines;
}

static bool is_time(const struct change *change)
{
	return !strcmp(change_series(change)->role, ROLE_CPU_TIME);
}

/* A share of the time changes with every other place's time, and so says nothing of its own. */
static bool is_testable(const struct change *change)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct series *series = change->series[side];

		if (series ? series->total.quality == QUALITY_MISSING && !is_faint(series) :
			     change_series(change)->kind != KIND_COUNT)
			return false;
	}
	return !starts_with(change_series(change)->event, "time_share") &&
	       change->shown.outcome != OUTCOME_UNLIKE_UNITS;
}

/*
 * A profile has no records of a place without samples. Its counts are 0 there, give or take one. A
 * faint count is taken at the most that it can be, which shows only whether the other is larger.
 */
static void test_change(struct change *change, const struct log *logs, struct baselines *baselines,
			bool per_second, double errors)
{
	struct estimate tested = { .per_second = per_second && change_series(change)->kind == KIND_COUNT };
	double error[NR_SIDES];

	for (int side = 0; side < NR_SIDES; side++) {
		const struct baseline *baseline = baseline_of(&baselines[side], change_series(change)->event);
		double seconds = tested.per_second ? logs[side].seconds : 1;
		const struct series *series = change->series[side];

		if (!series && (!baseline->is_counted || isnan(baseline->least_error)))
			return;
		error[side] = (series ? series->error : baseline->least_error) / seconds;
		tested.value[side] = series ? series->total : (struct reading){ 0, QUALITY_ESTIMATE };
		if (is_faint(series))
			tested.value[side] = (struct reading){ series->error / USABLE_ERROR };
		tested.value[side].amount /= seconds;
	}
	conclude_change(&tested, errors * hypot(error[BEFORE], error[AFTER]));
	for (int side = 0; side < NR_SIDES; side++) {
		if (!is_faint(change->series[side]))
			continue;
		if (tested.outcome != OUTCOME_BEYOND || is_faint(change->series[!side]) ||
		    tested.value[side].amount > tested.value[!side].amount)
			return;
		tested.value[side].quality = QUALITY_MISSING;
	}
	change->shown = tested;
}

static long double growth(const struct change *change)
{
	return change->shown.value[AFTER].amount - change->shown.value[BEFORE].amount;
}

static char *sentence(const struct change *change)
{
	const struct series *series = change_series(change);
	const struct estimate *shown = &change->shown;
	double factor = strcmp(series->unit, "ns") ? 1 : 1e-6, by = fabsl(growth(change)) * factor;
	const char *name = strchr(series->target, ':') + 1, *per = shown->per_second ? " a second" : "";
	const char *unit = factor < 1 ? "ms" : series->unit;
	int decimals = by < 100 ? 1 : 0;

	if (!change->series[BEFORE] || !change->series[AFTER])
		return format("%s %s: it %s %.*f %s of CPU time%s.", name,
			      change->series[AFTER] ? "is new" : "is gone",
			      change->series[AFTER] ? "takes" : "took", decimals, by, unit, per);
	if (is_faint(change->series[BEFORE]) || is_faint(change->series[AFTER]))
		return format("%s is %s: it takes at least %.*f %s %s CPU time%s.", name,
			      growth(change) > 0 ? "slower" : "faster", decimals, by, unit,
			      growth(change) > 0 ? "more" : "less", per);
	if (!isfinite(shown->percent))
		return format("%s is slower: it takes %.*f %s of CPU time%s, and took none.", name,
			      decimals, by, unit, per);
	return format("%s is %s: it takes %.*f %s %s CPU time%s (%+.0f%%; 95%% interval: %+.0f%% to %+.0f%%).",
		      name, growth(change) > 0 ? "slower" : "faster", decimals, by, unit,
		      growth(change) > 0 ? "more" : "less", per, shown->percent, fmax(shown->low, -100),
		      shown->high);
}

static int compare_sizes(const void *first, const void *second)
{
	const struct change *a = *(void * const *)first, *b = *(void * const *)second;

	return (fabsl(growth(a)) < fabsl(growth(b))) - (fabsl(growth(a)) > fabsl(growth(b)));
}

static void add_lead(struct comparison *comparison, const char *kind)
{
	const struct changes *changes = &comparison->changes;
	const struct change **changed __free(array) = NULL;
	size_t nr = 0, nr_tested = 0;
	bool any_slower = false;

	for (const struct change *change = changes->change; change < changes->change + changes->nr;
	     change++) {
		if (!is_time(change) || !strchr(change_series(change)->target, ':'))
			continue;
		nr_tested += has_change(change);
		if (change->shown.outcome == OUTCOME_BEYOND)
			push(changed, nr, change);
	}
	if (nr)
		qsort(changed, nr, sizeof(*changed), compare_sizes);
	else if (nr_tested)
		names_add(&comparison->lead, format("No %s's CPU time differs by more than chance.", kind));
	/* The one that has slowed most is named even among larger gains. */
	for (size_t i = 0; i < nr; i++) {
		if (i < MAX_SENTENCES || (!any_slower && growth(changed[i]) > 0))
			names_add(&comparison->lead, sentence(changed[i]));
		any_slower |= growth(changed[i]) > 0;
	}
}

/* Such as "function", or NULL. */
static char *kind_of_places(const struct log *log)
{
	for (size_t i = 0; log->is_profile && i < log->nr; i++)
		if (*log->series[i].target)
			return must(strndup(log->series[i].target, strcspn(log->series[i].target, ":")));
	return NULL;
}

static void test_places(struct comparison *comparison)
{
	struct baselines baselines[NR_SIDES] = {
		find_baselines(&comparison->logs[BEFORE]), find_baselines(&comparison->logs[AFTER])
	};
	struct change *change, *first = comparison->changes.change, *end = first + comparison->changes.nr;
	size_t nr_tests = 0, nr_shown = 0;
	bool per_second = false;
	double errors;

	for (change = first; change < end; change++) {
		nr_tests += *change_series(change)->target && is_testable(change);
		per_second |= !*change_series(change)->target && change->shown.per_second;
	}
	/* Bonferroni's correction. A count of samples has as good as endless degrees of freedom. */
	errors = critical_t(INFINITY, SIGNIFICANCE / MAX(nr_tests, 1));
	for (change = first; change < end; change++) {
		if (!*change_series(change)->target || !is_testable(change))
			continue;
		test_change(change, comparison->logs, baselines, per_second, errors);
		change->is_minor = change->shown.outcome != OUTCOME_BEYOND &&
				   !(is_time(change) && has_change(change) && nr_shown < LARGEST_PLACES);
		nr_shown += is_time(change);
	}
	free_baselines(&baselines[BEFORE]);
	free_baselines(&baselines[AFTER]);
}

void compare_profiles(struct comparison *comparison)
{
	char *before __free(text) = kind_of_places(&comparison->logs[BEFORE]);
	char *after __free(text) = kind_of_places(&comparison->logs[AFTER]);
	const struct changes *changes = &comparison->changes;

	for (struct change *change = changes->change; change < changes->change + changes->nr; change++)
		change->is_minor = *change_series(change)->target &&
				   comparison->logs[change->series[BEFORE] ? BEFORE : AFTER].is_profile;
	if (!before || !after || strcmp(before, after)) {
		names_add(&comparison->notes, format("Only the whole runs are compared: %s.",
						     "the logs are not profiles of one kind of place"));
		return;
	}
	test_places(comparison);
	add_lead(comparison, before);
	names_add(&comparison->notes, format("Each profile is of one run: %s.",
					     "SPREAD does not know how much runs differ on this machine"));
	names_add(&comparison->notes, format("Beyond the largest, a %s is listed only if it has changed.",
					     before));
}
