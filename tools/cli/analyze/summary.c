// SPDX-License-Identifier: GPL-2.0
/* What a series comes to: its total, its mean over time, its peak and its spread. */
#include "cli/analyze/summary.h"

/* As multiples of the usual interval. */
#define PAUSE	1.5
#define LATE	1.1
#define SLIVER	0.1

/* Logs give the time to a microsecond or a nanosecond. */
#define SHORTEST_SECONDS	1e-9

struct stretch {
	long double sum, seconds;
};

static double tick_seconds(const struct log *log, size_t tick)
{
	return log->tick[tick] - (tick ? log->tick[tick - 1] : 0);
}

bool follows_pause(const struct log *log, size_t tick)
{
	double length = tick_seconds(log, tick) / log->usual_step;

	if (log->intervals == INTERVALS_WHOLE)
		return false;

	/* The last interval may have any length up to the usual one. */
	if (tick + 1 == log->nr_ticks)
		return length > (log->intervals == INTERVALS_LOST ? LATE : PAUSE);

	/* An interval that only ended late makes the next one short. */
	return length > PAUSE && (tick + 2 == log->nr_ticks ||
				  length + tick_seconds(log, tick + 1) / log->usual_step > PAUSE + 1);
}

size_t sampled_ticks(const struct log *log)
{
	size_t nr = log->nr_ticks;

	return nr - (nr > 1 && tick_seconds(log, nr - 1) < SLIVER * log->usual_step);
}

struct sample sample_of(const struct log *log, const struct series *series,
			const struct point *point)
{
	struct sample sample = { point->amount, tick_seconds(log, point->tick), point->quality };
	bool length_known = sample.seconds >= SHORTEST_SECONDS && !follows_pause(log, point->tick);

	if (series->kind != KIND_COUNT)
		sample.seconds = length_known ? sample.seconds : fmax(log->usual_step, SHORTEST_SECONDS);
	else if (length_known)
		sample.amount /= sample.seconds;
	else
		sample.quality = QUALITY_MISSING;
	return sample;
}

/* The standard error of a mean that is weighted by time. */
static struct spread spread_of(const struct stretch *stretch, size_t nr, struct stretch all)
{
	long double squares = 0;
	double error;

	if (nr < 2)
		return (struct spread){};
	for (size_t i = 0; i < nr; i++) {
		long double off = stretch[i].sum / stretch[i].seconds - all.sum / all.seconds;

		squares += stretch[i].seconds * off * off;
	}
	error = sqrtl(squares / all.seconds / (nr - 1));
	return (struct spread){ error, error, nr - 1 };
}

/* Leaves out the stretches without samples, and returns how many are left. */
static size_t close_up(struct stretch *stretch, struct stretch *all)
{
	size_t nr = 0;

	for (size_t i = 0; i < MAX_STRETCHES; i++) {
		all->sum += stretch[i].sum;
		all->seconds += stretch[i].seconds;
		if (stretch[i].seconds)
			stretch[nr++] = stretch[i];
	}
	return nr;
}

/* top has no record of a process that was idle, and the total shows that none is lost. */
static void count_idle_time(const struct log *log, struct stretch *stretch)
{
	size_t nr_ticks = sampled_ticks(log);
	double start = 0;

	for (size_t i = 0; i < MAX_STRETCHES; i++) {
		double end = log->tick[howmany((i + 1) * nr_ticks, MAX_STRETCHES) - 1];

		stretch[i].seconds = fmaxl(stretch[i].seconds, end - start);
		start = end;
	}
}

static void take_samples(const struct log *log, const struct series *series,
			 struct summary *summary)
{
	struct stretch stretch[MAX_STRETCHES] = {}, all = {};
	size_t nr_ticks = sampled_ticks(log), nr;
	enum quality worst = QUALITY_EXACT;

	for (size_t i = 0; i < series->nr && series->point[i].tick < nr_ticks; i++) {
		struct sample sample = sample_of(log, series, &series->point[i]);
		struct stretch *part = &stretch[(size_t)series->point[i].tick * MAX_STRETCHES / nr_ticks];

		if (sample.quality == QUALITY_MISSING) {
			summary->nr_gaps++;
			continue;
		}
		if (!summary->nr_samples++ || sample.amount > summary->peak.amount) {
			summary->peak = (struct reading){ sample.amount, sample.quality };
			summary->peak_time = series->point[i].time;
		}
		worst = MAX(worst, sample.quality);
		summary->seconds += sample.seconds;
		part->sum += (long double)sample.amount * sample.seconds;
		part->seconds += sample.seconds;
	}
	if (!summary->nr_samples)
		return;
	if (series->kind == KIND_COUNT && series->adds_up && !summary->nr_gaps &&
	    summary->nr_samples < nr_ticks)
		count_idle_time(log, stretch);
	nr = close_up(stretch, &all);
	summary->mean = (struct reading){ all.sum / all.seconds,
					  summary->nr_gaps ? QUALITY_PARTIAL : worst };
	summary->spread = spread_of(stretch, nr, all);
}

static bool has_pause(const struct log *log, const struct series *series)
{
	for (size_t i = 0; i < series->nr; i++)
		if (follows_pause(log, series->point[i].tick))
			return true;
	return false;
}

static struct reading total_with(const struct series *series, struct reading mean)
{
	struct reading sum = {};
	size_t known = 0;

	for (const struct point *point = series->point; point < series->point + series->nr; point++) {
		sum.quality = MAX(sum.quality, MIN(point->quality, QUALITY_PARTIAL));
		if (point->quality == QUALITY_MISSING)
			continue;
		sum.amount += point->amount;
		known++;
	}
	if (!known)
		return (struct reading){ .quality = QUALITY_MISSING };

	/* The log has ended early, or the process has. */
	if (series->kind == KIND_COUNT)
		return (struct reading){ sum.amount, QUALITY_PARTIAL };
	if (series->kind == KIND_RATIO && series->nr_parts >= known && series->den)
		return (struct reading){ series->num / series->den, QUALITY_PARTIAL };

	/* A mean of ratios is not the ratio of the sums. */
	return (struct reading){ mean.amount, MAX(mean.quality, QUALITY_ESTIMATE) };
}

static struct summary summary_of_samples(const struct log *log, const struct series *series)
{
	struct summary summary = { .mean.quality = QUALITY_MISSING, .peak.quality = QUALITY_MISSING };

	take_samples(log, series, &summary);
	return summary;
}

struct reading total_of_intervals(const struct log *log, const struct series *series)
{
	return total_with(series, summary_of_samples(log, series).mean);
}

struct summary summarize(const struct log *log, const struct series *series)
{
	struct summary summary = summary_of_samples(log, series);

	summary.total = series->has_total ? series->total : total_with(series, summary.mean);

	/* The totals of perf's intervals are our own sums. */
	if (log->from_perf && has_pause(log, series))
		summary.total.quality = MAX(summary.total.quality, QUALITY_PARTIAL);
	return summary;
}
