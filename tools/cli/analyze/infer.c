// SPDX-License-Identifier: GPL-2.0
/* What a log does not say: what its series are, if it is old, and whether it has lost intervals. */
#include "cli/analyze/infer.h"
#include "cli/analyze/perf.h"
#include "cli/analyze/shipped.h"
#include "lib/count/results.h"

/* Of an interval's mean: a total that is off by less has lost none. */
#define LEAST_LOSS	0.01

static enum kind level_kind(const struct series *series)
{
	const struct metric *metric = shipped_metric(series->event);

	if (metric && strstr(metric_text(metric, FIELD_EXPR), "duration_time"))
		return KIND_RATE;
	return strstr(series->unit, "/s") ? KIND_RATE : KIND_RATIO;
}

/* Without a total to tell by. A mean is true of any series, so that is the answer when in doubt. */
static bool looks_like_count(const struct series *series)
{
	const struct metric *metric = shipped_metric(series->event);

	if (strpbrk(series->unit, "/%"))
		return false;
	if (metric)
		return !shipped_metric_divides(metric);
	if (strchr(series->event, '/'))
		return true;
	for (size_t i = 0; i < series->nr; i++)
		if (series->point[i].amount != floor(series->point[i].amount))
			return false;
	return series->total.amount == floorl(series->total.amount);
}

static void infer_kind(struct series *series)
{
	long double sum = 0, low = INFINITY, high = -INFINITY, total = series->total.amount;
	bool has_total = series->has_total && series->total.quality != QUALITY_MISSING;
	bool is_count = false;

	for (size_t i = 0; i < series->nr; i++) {
		const struct point *point = &series->point[i];

		if (point->quality == QUALITY_MISSING)
			continue;
		sum += point->amount;
		low = MIN(low, point->amount);
		high = MAX(high, point->amount);
	}
	/* A ratio of sums lies among the ratios of the intervals. */
	if (series->adds_up && total > high * (1 + SUM_TOLERANCE) && low >= 0) {
		is_count = !strpbrk(series->unit, "/%");
	} else if (!(has_total && total >= low && total <= high && sum > 1.5 * high && low >= 0)) {
		is_count = looks_like_count(series);
		series->kind_is_guess = true;
	}
	series->kind = is_count ? KIND_COUNT : level_kind(series);
}

/* Of "derived/NAME/" and "cpu_atom/NAME/", but not of one memory channel's "uncore_imc_0/NAME/". */
static char *metric_name(const char *event)
{
	const char *name = strchr(event, '/');

	if (!name || (!starts_with(event, "derived") && !core_type_length(event)))
		return format("%s", event);
	return must(strndup(name + 1, strcspn(name + 1, "/")));
}

static void infer_meaning(struct series *series)
{
	char *name __free(text) = metric_name(series->event);
	const struct metric *metric = shipped_metric(name);

	if (perf_metric(name)->is_level_1)
		series->role = ROLE_SLOTS;
	if (!metric)
		return;
	series->role = metric_role(metric) ?: "";
	series->label = metric_text(metric, FIELD_LABEL) ?: "";
	series->advice = metric_text(metric, FIELD_ADVICE) ?: "";
}

/* Only a total can tell a long interval from one whose neighbours have been removed. */
static enum intervals infer_intervals(const struct log *log)
{
	enum intervals found = INTERVALS_UNKNOWN;

	for (const struct series *series = log->series; series < log->series + log->nr; series++) {
		long double lost = series->total.amount;

		if (series->kind != KIND_COUNT || !series->has_total ||
		    series->total.quality == QUALITY_MISSING || !series->nr || lost <= 0 ||
		    (series->nr < log->nr_ticks && is_task(series->target)))
			continue;
		for (size_t i = 0; i < series->nr; i++)
			lost -= series->point[i].amount;
		if (lost > LEAST_LOSS * series->total.amount / log->nr_ticks)
			return INTERVALS_LOST;
		if (series->total.quality != QUALITY_PARTIAL)
			found = INTERVALS_WHOLE;
	}
	return log->from_perf ? INTERVALS_UNKNOWN : found;
}

void infer_missing(struct log *log)
{
	for (struct series *series = log->series; series < log->series + log->nr; series++) {
		if (!*series->role && !*series->label)
			infer_meaning(series);
		if (!series->kind)
			infer_kind(series);
	}
	log->intervals = infer_intervals(log);
}
