// SPDX-License-Identifier: GPL-2.0
/*
 * Adds perf's intervals up to runs, and its runs to totals.
 *
 * A metric's total is the ratio of two sums where the log has the count that it is over, and of
 * the elapsed time where it is a rate. Any other is a mean by cycles or by time, and an estimate.
 */
#include "cli/analyze/perf_values.h"

/* Scaling is done before a count is rounded. */
#define RATIO_TOLERANCE	0.01

/* How far below 0% or above 100% ordinary error can take a share of the slots. */
#define SHARE_POINTS	5

/* As a multiple of the first: an interval that long may follow lines that were removed. */
#define LONG_INTERVAL	1.5

/* How many values apart the shares of one place and type of core can be. */
#define NEARBY		24

#define WEIGHED		"a weighted mean of perf's intervals"
#define NOT_ALWAYS	"perf has no value for some intervals"
#define SLEPT		"an interval in which perf counted nothing is taken as 0"
#define IMPOSSIBLE	"perf printed a share that cannot be true"
#define CUT_SHORT	"perf cut it off at the decimal comma: run it with LC_ALL=C"

void perf_note(struct perf_log *perf, const char *note)
{
	struct names *notes = &perf->reader->log->notes;

	for (size_t i = 0; i < notes->nr; i++)
		if (!strcmp(notes->name[i], note))
			return;
	names_add_copy(notes, note);
}

/* The first of the events in @names that has the place of @key, and its type and modifiers. */
static struct tally *find_count(const struct perf_values *values, const char *key, const char *names)
{
	struct names list __free(names) = split(names ?: "", " ");
	int length = strrchr(key, '\n') - key;

	for (size_t i = 0; i < list.nr; i++) {
		const char *modifiers = memrchr(key, '\n', length);
		const char *type = memrchr(key, '\n', modifiers - key);
		char *wanted __free(text) = strstr(list.name[i], "-clock") ?
			format("%.*s\n%.*s\n%s", (int)(type - key), key,
			       (int)(key + length - modifiers), modifiers, list.name[i]) :
			format("%.*s\n%s", length, key, list.name[i]);
		size_t *index = map_find(&values->counts, wanted, strlen(wanted));

		if (index)
			return values->tally[*index];
	}
	return NULL;
}

static bool is_known_now(const struct perf_values *values, const struct tally *tally)
{
	return tally && tally->block == values->block && !is_missing(tally->now.value);
}

/* Of the block, or 0 if the log does not tell. */
static double block_seconds(const struct perf_values *values)
{
	const struct tally *elapsed;

	if (!isnan(values->time))
		return values->time - (values->time > values->last_time ? values->last_time : 0);
	elapsed = find_count(values, "-1\n\n\n\n", "duration_time");
	if (is_known_now(values, elapsed) && same_text(elapsed->record.unit, "ns"))
		return MAX(elapsed->now.value.amount / NSEC_PER_SEC, 0);
	return values->last_time;
}

static void mix_quality(struct value *sum, struct value part)
{
	sum->counted = MIN(sum->counted, part.counted);
	sum->estimate |= part.estimate;
	sum->reason = sum->reason ?: part.reason;
}

/* perf divides by the length that it was asked for, which the last interval does not have. */
static void work_out_rate(struct perf_values *values, struct tally *tally, double seconds)
{
	const struct tally *count = tally->count;
	struct perf_sum *now = &tally->now;
	bool is_long = !isnan(values->time) && seconds > LONG_INTERVAL * values->first_step;

	if (tally->metric->is_per_second && count && same_text(count->record.unit, "msec") && seconds &&
	    !is_long && (count->was_idle || !is_missing(count->now.value))) {
		now->value.amount = count->now.value.amount * tally->metric->factor / seconds;
		tally->was_cut_short = false;
	} else if (count && count->was_idle) {
		now->value.amount = 0;
	}
	now->den = is_long ? values->first_step : seconds;
	now->num = now->value.amount * now->den;
	tally->over_is_exact = true;
}

static void work_out_ratio(struct perf_values *values, struct tally *tally, double seconds)
{
	const struct perf_metric *metric = tally->metric;
	struct perf_sum *now = &tally->now;
	long double ratio, printed = now->value.amount;

	if (!tally->has_over) {
		tally->over = find_count(values, tally->count_key, metric->over);
		tally->over_is_exact = tally->over;
		tally->over = tally->over ?: find_count(values, tally->count_key, PERF_CYCLES);
		tally->has_over = true;
	}

	/* In JSON, perf has 0 for a metric that it could not work out. */
	if ((tally->count && is_missing(tally->count->now.value)) ||
	    (!printed && metric->over && !tally->over_is_exact && !tally->record.label))
		now->value.amount = NAN;
	if (!tally->over) {
		now->den = tally->run_time > 0 ? tally->run_time : seconds;
	} else if (is_known_now(values, tally->over)) {
		now->den = tally->over->now.value.amount;
		now->work = now->den * (tally->record.core_type ? tally->over->now.value.counted : 1);
		if (!now->den && tally->over_is_exact)
			now->value.amount = NAN;
	}
	if (tally->over_is_exact && tally->count && now->den > 0 && !tally->record.label) {
		ratio = metric->factor * tally->count->now.value.amount / now->den;
		if (fabsl(ratio - now->value.amount) <= tally->rounding + RATIO_TOLERANCE * ratio) {
			now->value.amount = ratio;
			mix_quality(&now->value, tally->over->now.value);
			tally->was_cut_short = false;
		}
	}
	now->num = now->value.amount * now->den;
}

static bool is_same_place(const struct record *a, const struct record *b)
{
	return a->socket == b->socket && same_text(a->target, b->target) &&
	       same_text(a->core_type, b->core_type);
}

/* Where nothing ran, perf still has 0 for a share that is what the others leave. */
static void drop_idle_shares(struct perf_values *values)
{
	for (size_t i = 0; i < values->nr_in_block; i++) {
		struct tally *tally = values->in_block[i];
		size_t first = i > NEARBY ? i - NEARBY : 0;

		if (!tally->record.label || tally->now.value.amount)
			continue;
		for (size_t j = first; j < MIN(i + NEARBY, values->nr_in_block); j++) {
			const struct tally *other = values->in_block[j];

			if (other->metric && other->metric->is_level_1 && is_missing(other->now.value) &&
			    is_same_place(&other->record, &tally->record))
				tally->now.value.amount = NAN;
		}
	}
}

static void add_sum(struct perf_sum *sum, const struct perf_sum *part, bool is_first)
{
	if (is_first) {
		*sum = *part;
		return;
	}
	sum->value.amount += part->value.amount;
	sum->num += part->num;
	sum->den += part->den;
	sum->work += part->work;
	mix_quality(&sum->value, part->value);
}

static int add_interval(struct perf_log *perf, struct tally *tally)
{
	struct perf_values *values = perf->values;
	struct record record = tally->record;
	bool is_known = !is_missing(tally->now.value);

	if (is_known)
		add_sum(&tally->run, &tally->now, !tally->nr_known++);
	else if (!tally->nr_known)
		tally->run.value = tally->now.value;
	tally->nr_idle += tally->was_idle;
	tally->nr_zero += is_known && !tally->now.value.amount;
	if (values->nr_runs || (!is_known && tally->metric))
		return 0;
	record.time = values->time;
	record.value = tally->now.value;
	record.was_idle = tally->was_idle;
	return log_add(perf->reader->log, &record, perf->reader->problem);
}

bool perf_in_intervals(const struct perf_log *perf)
{
	return perf->values && !isnan(perf->values->time);
}

int perf_end_block(struct perf_log *perf)
{
	struct perf_values *values = perf->values;
	double seconds = block_seconds(values);

	if (!isnan(values->time) && !values->first_step)
		values->first_step = seconds;
	drop_idle_shares(values);
	for (size_t i = 0; i < values->nr_in_block; i++) {
		struct tally *tally = values->in_block[i];

		if (tally->record.kind == KIND_RATE)
			work_out_rate(values, tally, seconds);
		else if (tally->metric)
			work_out_ratio(values, tally, seconds);
		if (tally->was_cut_short && !is_missing(tally->now.value))
			tally->now.value = (struct value){ .reason = CUT_SHORT };
		if (tally->record.label && fabsl(tally->now.value.amount - 50) > 50 + SHARE_POINTS)
			tally->now.value = (struct value){ .reason = IMPOSSIBLE };
		if (!isnan(values->time)) {
			if (add_interval(perf, tally))
				return -1;
		} else if (!tally->metric || !tally->nr_known || !is_missing(tally->now.value)) {
			tally->run = tally->now;
			tally->has_total = true;
		}
		tally->in_run = true;
	}
	if (isnan(values->time))
		values->run_seconds = seconds;
	else
		values->run_seconds = MAX(values->run_seconds, values->time);
	values->nr_intervals += values->time > values->last_time &&
				values->time == values->run_seconds;
	values->last_time = isnan(values->time) ? values->last_time : values->time;
	values->block++;
	values->nr_in_block = values->unmarked = 0;
	return 0;
}

/* From its intervals, since perf writes no totals after those unless it is asked to. */
static void total_of_intervals(const struct perf_values *values, struct tally *tally)
{
	struct perf_sum *run = &tally->run;
	size_t nr_missing = values->nr_intervals - MIN(tally->nr_known + tally->nr_idle, values->nr_intervals);

	if (tally->metric) {
		run->value.amount = run->den > 0 ? run->num / run->den : run->value.amount / tally->nr_known;
		if (tally->nr_known > 1 && !(tally->over_is_exact && run->den > 0))
			mix_quality(&run->value, (struct value){ 0, 1, true, WEIGHED });
	} else if (tally->nr_idle) {
		mix_quality(&run->value, (struct value){ 0, 1, true, SLEPT });
	}

	/* A ratio has no value where what it is over was 0, and loses nothing by that. */
	if (tally->record.kind == KIND_RATIO && tally->over)
		nr_missing = tally->over->nr_known > tally->nr_known + tally->over->nr_zero;
	else if (tally->record.kind == KIND_RATIO)
		nr_missing = 0;
	if (nr_missing)
		mix_quality(&run->value, (struct value){ 0, (double)tally->nr_known /
					 (tally->nr_known + nr_missing), false, NOT_ALWAYS });
}

int perf_end_run(struct perf_log *perf)
{
	struct perf_values *values = perf->values;
	bool has_values = false;

	if (!values)
		return 0;
	if (values->nr_in_block && perf_end_block(perf))
		return -1;
	for (size_t i = 0; i < values->nr; i++) {
		struct tally *tally = values->tally[i];

		has_values |= tally->in_run;
		if (tally->in_run && !tally->has_total && tally->nr_known)
			total_of_intervals(values, tally);
		if (tally->in_run && !is_missing(tally->run.value)) {
			add_sum(&tally->all, &tally->run, !tally->nr_values);
			*append(tally->values, tally->nr_values) = tally->run.value.amount;
		} else if (tally->in_run && !tally->nr_values) {
			tally->all.value = (struct value){ .reason = tally->run.value.reason };
		}
	}
	for (size_t i = 0; i < values->nr; i++) {
		struct tally *tally = values->tally[i];

		tally->in_run = tally->has_total = false;
		tally->nr_known = tally->nr_idle = tally->nr_zero = 0;
	}
	if (has_values && !values->nr_runs++)
		values->first_run_seconds = values->run_seconds;
	else if (has_values && values->nr_intervals)
		perf_note(perf, "the intervals are those of the first run");
	values->time = NAN;
	values->last_time = values->run_seconds = values->nr_intervals = 0;
	return 0;
}

static void take_runs(const struct tally *tally, struct record *record)
{
	long double mean = tally->all.value.amount / tally->nr_values, squares = 0;

	for (size_t i = 0; i < tally->nr_values; i++)
		squares += (tally->values[i] - mean) * (tally->values[i] - mean);
	record->repeated = true;
	record->runs = tally->nr_values;
	record->values = tally->values;
	record->stddev = (struct value){ sqrtl(squares / (tally->nr_values - 1)), 1 };
	record->value.amount = mean;
	if (tally->over_is_exact && tally->all.den > 0)
		record->value.amount = tally->all.num / tally->all.den;
}

/* perf gives the standard error of the runs of -r, and in plain text their number. */
static void take_noise(const struct perf_log *perf, const struct tally *tally, struct record *record)
{
	long double noise = isnan(tally->noise) && perf->runs && !tally->metric ? 0 : tally->noise;

	record->repeated = perf->runs || !isnan(noise);
	record->runs = perf->runs;
	if (isnan(noise) || is_missing(record->value))
		return;
	record->error = (struct value){ MIN(fabsl(noise / 100 * record->value.amount), LOG_MAX_NUMBER), 1 };
	if (perf->runs > 1)
		record->stddev = (struct value){ record->error.amount * sqrt(perf->runs), 1 };
}

int perf_add_totals(struct perf_log *perf)
{
	const struct perf_values *values = perf->values;

	for (size_t i = 0; values && i < values->nr; i++) {
		const struct tally *tally = values->tally[i];
		const char *reason = tally->all.value.reason;
		struct record record = tally->record;

		if (tally->metric && !tally->nr_values && !same_text(reason, CUT_SHORT) &&
		    !same_text(reason, IMPOSSIBLE))
			continue;
		record.is_total = true;
		record.time = values->first_run_seconds ?: NAN;
		record.value = tally->all.value;
		record.den = (struct value){ tally->all.work, tally->all.work > 0 };
		if (tally->nr_values > 1)
			take_runs(tally, &record);
		else
			take_noise(perf, tally, &record);
		if (fabsl(record.value.amount) > LOG_MAX_NUMBER)
			return fail(perf->reader->problem, "the total of '%.80s' is too large", record.event);
		if (log_add(perf->reader->log, &record, perf->reader->problem))
			return -1;
	}
	return 0;
}
