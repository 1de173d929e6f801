// SPDX-License-Identifier: GPL-2.0
/* Pairs the series of two logs, and tests whether each has changed by more than it varies. */
#include "cli/analyze/change.h"
#include "cli/analyze/statistics.h"
#include "cli/analyze/summary.h"

/* Logs whose lengths differ by no more than this share are equally long. */
#define SAME_LENGTH	0.01

/* What a count covers: a job however long it took, a stretch of time, or one of the two. */
enum extent { EXTENT_UNKNOWN, EXTENT_JOB, EXTENT_TIME };

const char *outcome_text(enum outcome outcome)
{
	static const char * const texts[] = {
		[OUTCOME_BEYOND] = "beyond the spread",
		[OUTCOME_WITHIN] = "within the spread",
		[OUTCOME_NO_SPREAD] = "spread unknown",
		[OUTCOME_NOT_COUNTED] = "a value is missing",
		[OUTCOME_ENDS_EARLY] = "a log ends early",
		[OUTCOME_UNLIKE_UNITS] = "the units differ",
		[OUTCOME_ONLY_BEFORE] = "only in the first log",
		[OUTCOME_ONLY_AFTER] = "only in the second log",
	};

	return texts[outcome];
}

/* A log's subject is a command, or a target, which may be measured "during" a command. */
static enum extent extent_of(const struct log *log, const struct series *series)
{
	static const char * const targets[] = {
		"all ", "cpu:", "pid:", "tid:", "cgroup:",
		"system wide", "CPU(s) ", "process id ", "thread id ",	/* perf's */
	};
	const char *subject = log->fact[FACT_COMMAND];
	bool of_command = subject;

	for (size_t i = 0; subject && i < ARRAY_SIZE(targets); i++)
		of_command &= !starts_with(subject, targets[i]);
	if (series->runs || series->spread.freedom)
		return EXTENT_JOB;
	if (log->from_perf)
		return of_command ? EXTENT_JOB : EXTENT_UNKNOWN;
	if (of_command || (series->has_total && series->socket == NO_SOCKET && !*series->target &&
			   !log->is_profile))
		return series->has_total && !(log->failed && series->nr) ? EXTENT_JOB : EXTENT_UNKNOWN;
	return subject && !strstr(subject, " during ") ? EXTENT_TIME : EXTENT_UNKNOWN;
}

/* Whether totals and rates would give different changes. */
static bool lengths_differ(const struct log *logs, const struct series * const *series)
{
	double before = logs[BEFORE].seconds, after = logs[AFTER].seconds;

	if (fabs(before - after) > SAME_LENGTH * before)
		return true;

	/* A sum that lacks some intervals is too small. */
	for (int side = 0; side < NR_SIDES; side++)
		if ((!series[side]->has_total || logs[side].from_perf) &&
		    (series[side]->nr < logs[side].nr_ticks || summarize(&logs[side], series[side]).nr_gaps))
			return true;
	return false;
}

static struct spread scaled(struct spread spread, double factor)
{
	return (struct spread){ spread.error * factor, spread.single * factor, spread.freedom };
}

/* Sets the value of one side, and returns its spread. The phases of a job are none. */
static struct spread take_side(struct estimate *estimate, const struct log *log,
			       const struct series *series, int side, bool is_job)
{
	struct summary summary = summarize(log, series);
	struct reading *value = &estimate->value[side];
	struct spread spread = is_job ? (struct spread){} : summary.spread;

	if (estimate->per_second && series->nr) {
		*value = summary.mean;
		return spread;
	}
	*value = summary.total;
	if (series->values) {
		struct sample_set runs = describe_runs(series->values, series->runs);

		value->amount = runs.outliers ? runs.mean : value->amount;
		spread = runs.spread;
		estimate->outliers += runs.outliers;
	} else if (series->spread.freedom) {
		spread = series->spread;
	} else if (series->kind == KIND_COUNT) {
		spread = scaled(spread, log->seconds);
	}
	if (!estimate->per_second)
		return spread;
	value->amount /= log->seconds;
	return scaled(spread, 1 / log->seconds);
}

static double percent_of(const struct estimate *estimate, long double after)
{
	long double before = estimate->value[BEFORE].amount;

	return after == before ? 0 : 100 * (after - before) / fabsl(before);
}

void conclude_change(struct estimate *estimate, long double margin)
{
	const struct reading *value = estimate->value;
	long double difference = value[AFTER].amount - value[BEFORE].amount;

	if (value[BEFORE].quality == QUALITY_MISSING || value[AFTER].quality == QUALITY_MISSING) {
		estimate->outcome = OUTCOME_NOT_COUNTED;
		return;
	}
	estimate->percent = percent_of(estimate, value[AFTER].amount);
	estimate->low = percent_of(estimate, value[AFTER].amount - margin);
	estimate->high = percent_of(estimate, value[AFTER].amount + margin);
	estimate->margin = margin;
	if (isnan(margin))
		estimate->outcome = OUTCOME_NO_SPREAD;
	else
		estimate->outcome = fabsl(difference) > margin ? OUTCOME_BEYOND : OUTCOME_WITHIN;
}

static struct estimate estimate_change(const struct change *change, const struct log *logs,
				       bool per_second, bool is_job)
{
	struct estimate estimate = { .per_second = per_second };
	struct spread spread[NR_SIDES] = {};

	for (int side = 0; side < NR_SIDES; side++)
		if (change->series[side])
			spread[side] = take_side(&estimate, &logs[side], change->series[side], side,
						 is_job);
	conclude_change(&estimate, welch_margin(spread[BEFORE], spread[AFTER]));
	return estimate;
}

static bool same_unit(const char *a, const char *b)
{
	/* A count of events has either. Case tells mJ from MJ, but not Bytes from bytes. */
	a = strcmp(a, "events") ? a : "";
	b = strcmp(b, "events") ? b : "";
	return !strcmp(a, b) || (!strcasecmp(a, b) && !strcasecmp(a, "bytes"));
}

/* The sum of a log that ends early says nothing beside a total without intervals. */
static bool is_part_of_run(const struct log *log, const struct series *series,
			   const struct series *other)
{
	return series->kind == KIND_COUNT && !series->has_total && !log->from_perf && !other->nr;
}

/* A kind that one log states goes for both. Of two guesses, a mean is true of any series. */
static void agree_on_kind(struct series *before, struct series *after)
{
	if (before->kind_is_guess && (!after->kind_is_guess || after->kind != KIND_COUNT))
		before->kind = after->kind;
	after->kind = before->kind;
}

static void judge_pair(struct change *change, const struct log *logs, enum basis basis)
{
	const struct series *before = change->series[BEFORE], *after = change->series[AFTER];
	enum extent extent = extent_of(&logs[BEFORE], before);
	bool has_rates = before->kind == KIND_COUNT && logs[BEFORE].seconds && logs[AFTER].seconds &&
			 !series_is_named(before, "duration_time");
	bool rates;

	if (basis)
		extent = basis == BASIS_TOTALS ? EXTENT_JOB : EXTENT_TIME;
	else if (extent != extent_of(&logs[AFTER], after))
		extent = EXTENT_UNKNOWN;
	has_rates &= basis == BASIS_RATES || (extent != EXTENT_JOB && lengths_differ(logs, change->series));
	rates = has_rates && (extent == EXTENT_TIME || (before->nr && after->nr));

	change->shown = estimate_change(change, logs, rates, extent == EXTENT_JOB);
	change->has_other = has_rates && extent == EXTENT_UNKNOWN;
	if (change->has_other)
		change->other = estimate_change(change, logs, !rates, false);
	if (has_change(change) && basis != BASIS_RATES &&
	    (is_part_of_run(&logs[BEFORE], before, after) || is_part_of_run(&logs[AFTER], after, before)))
		change->shown.outcome = OUTCOME_ENDS_EARLY;
}

static void judge(struct change *change, struct log *logs, enum basis basis)
{
	const struct series *before = change->series[BEFORE], *after = change->series[AFTER];

	if (before && after && same_unit(before->unit, after->unit)) {
		agree_on_kind(&logs[BEFORE].series[before - logs[BEFORE].series],
			      &logs[AFTER].series[after - logs[AFTER].series]);
		judge_pair(change, logs, basis);
		return;
	}
	change->shown = estimate_change(change, logs, false, true);
	change->shown.outcome = !after ? OUTCOME_ONLY_BEFORE :
				!before ? OUTCOME_ONLY_AFTER : OUTCOME_UNLIKE_UNITS;
}

static bool has_one_task(const struct log *log)
{
	const char *task = NULL;

	for (size_t i = 0; i < log->nr; i++) {
		const char *target = log->series[i].target;

		if (!is_task(target))
			continue;
		if (task && strcmp(task, target))
			return false;
		task = target;
	}
	return task;
}

/* With @any_task, the number of a process is no part of it. */
static char *key_of(const struct series *series, bool any_task)
{
	char *event __free(text) = must(strdup(series->event));
	const char *target = series->target;

	/* After a colon or a PMU's terms come modifiers, in which case matters. */
	if (!strpbrk(event, ":/")) {
		free(event);
		event = fold_name(series->event);
	}
	if (any_task && is_task(target))
		target = "pid:";
	if (starts_with(target, "cgroup:"))
		return format("%d %u %s\n/%s", series->socket, series->repeat, event,
			      target + 7 + strspn(target + 7, "/"));
	return format("%d %u %s\n:%s", series->socket, series->repeat, event, target);
}

struct changes find_changes(struct log logs[NR_SIDES], enum basis basis)
{
	/* A service that was restarted has another number. */
	bool any_task = has_one_task(&logs[BEFORE]) && has_one_task(&logs[AFTER]);
	struct map by_key __free(map) = {};
	struct changes changes = {};

	for (int side = 0; side < NR_SIDES; side++) {
		for (size_t i = 0; i < logs[side].nr; i++) {
			struct series *series = &logs[side].series[i];
			char *key __free(text) = key_of(series, any_task);
			size_t *index = map_find(&by_key, key, strlen(key));

			if (index && !changes.change[*index].series[side]) {
				changes.change[*index].series[side] = series;
				continue;
			}
			if (side == BEFORE)
				map_set(&by_key, key, strlen(key), changes.nr);
			append(changes.change, changes.nr)->series[side] = series;
		}
	}
	for (size_t i = 0; i < changes.nr; i++)
		judge(&changes.change[i], logs, basis);
	return changes;
}

/* Bonferroni's correction. The elapsed time gets half of the chance, and the others share the rest. */
struct changes find_paired_changes(const struct log logs[NR_SIDES])
{
	struct changes changes = { .nr = logs->nr };

	new_array(changes.change, changes.nr);
	for (size_t i = 0; i < changes.nr; i++) {
		const struct series *a = &logs[BEFORE].series[i], *b = &logs[AFTER].series[i];
		double alpha = SIGNIFICANCE / 2 / (i ? changes.nr - 1 : 1);
		struct estimate *shown = &changes.change[i].shown;
		struct paired paired = {};

		if (a->values)
			paired = compare_rounds(a->values, b->values, a->runs, alpha);
		changes.change[i] = (struct change){ { a, b }, {
			{ { paired.mean[BEFORE], a->total.quality }, { paired.mean[AFTER], b->total.quality } },
			.outliers = paired.outliers,
		} };
		conclude_change(shown, paired.margin);
		shown->low = percent_of(shown, paired.low);
		shown->high = percent_of(shown, paired.high);
	}
	return changes;
}
