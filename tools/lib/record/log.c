// SPDX-License-Identifier: GPL-2.0
/* Sorts records into series, and puts their intervals on one line of time. */
#include "lib/record/log.h"

#define TWO_LOGS	"a file holds one measurement, in order of time"

/* perf gives the standard error of its runs, but not their number. Few is the cautious guess. */
#define ASSUMED_RUNS	3

/* A printable copy of @text, which the log keeps. */
static const char *keep(struct log *log, const char *text)
{
	size_t *index;

	if (!has_text(text))
		return "";
	index = map_find(&log->by_text, text, strlen(text));
	if (index)
		return log->texts.name[*index];
	map_set(&log->by_text, text, strlen(text), log->texts.nr);
	names_add(&log->texts, printable(text));
	return log->texts.name[log->texts.nr - 1];
}

static struct series *new_series(struct log *log, const struct record *record, unsigned int repeat)
{
	*append(log->series, log->nr) = (struct series){
		.event = keep(log, record->event), .unit = keep(log, record->unit),
		.target = keep(log, record->target), .parent = keep(log, record->parent),
		.label = keep(log, record->label), .role = keep(log, record->role),
		.advice = "", .name = "", .reason = "",
		.socket = record->socket, .repeat = repeat, .kind = record->kind,
	};
	return &log->series[log->nr - 1];
}

/* A task that comes back under another name, after intervals without it, may be another task. */
static bool is_reused(struct log *log, const struct series *series, const struct record *record)
{
	size_t before = log->nr_ticks - (log->nr_ticks && log->tick[log->nr_ticks - 1] == record->time);

	return !record->is_total && series->nr && before && has_text(record->name) &&
	       series->point[series->nr - 1].time < log->tick[before - 1] &&
	       is_task(series->target) && series->name != keep(log, record->name);
}

/* NULL if there are too many. */
static struct series *series_for(struct log *log, const struct record *record, unsigned int repeat)
{
	struct {
		int socket;
		unsigned int repeat;
		char names[2 * (LOG_MAX_NAME_BYTES + 1)];
	} key;
	char *end = stpcpy(stpcpy(key.names, record->event) + 1, record->target ?: "");
	size_t length = end - (char *)&key, *index;

	key.socket = record->socket;
	key.repeat = repeat;
	index = map_find(&log->by_key, &key, length);
	if (index && !is_reused(log, &log->series[*index], record))
		return &log->series[*index];
	if (log->nr == LOG_MAX_SERIES)
		return NULL;
	map_set(&log->by_key, &key, length, log->nr);
	return new_series(log, record, repeat);
}

static bool has_already(const struct series *series, const struct record *record)
{
	if (record->is_total)
		return series->has_total && !islessgreater(series->total_time, record->time);
	return series->nr && series->point[series->nr - 1].time == record->time;
}

static bool has_unit(const struct series *series, const char *unit)
{
	char *shown __free(text) = NULL;

	if (!strcasecmp(series->unit, unit))
		return true;
	shown = printable(unit);
	return !strcmp(series->unit, shown);
}

static void take_texts(struct log *log, struct series *series, const struct record *record)
{
	if (has_text(record->name) && strcmp(record->name, series->name))
		series->name = keep(log, record->name);
	if (has_text(record->advice))
		series->advice = keep(log, record->advice);
	if (has_text(record->value.reason) || record->is_total)
		series->reason = keep(log, record->value.reason);
}

static void take_total(struct series *series, const struct record *record)
{
	double stddev = record->stddev.amount, error = record->error.amount;

	series->has_total = true;
	series->total_time = record->time;
	series->total = (struct reading){ record->value.amount, quality_of(record->value) };
	series->total_den = is_missing(record->den) ? 0 : record->den.amount;
	series->runs = record->runs;
	if (record->runs > 1 && !is_missing(record->stddev))
		series->spread = (struct spread){ stddev / sqrt(record->runs), stddev, record->runs - 1 };
	else if (!is_missing(record->error))
		series->spread = (struct spread){ error, error * sqrt(ASSUMED_RUNS), ASSUMED_RUNS - 1 };
	if (record->values)
		memcpy(new_array(series->values, record->runs), record->values,
		       record->runs * sizeof(*record->values));
}

static int add_to(struct log *log, struct series *series, const struct record *record,
		  struct problem *problem)
{
	if (!has_unit(series, record->unit ?: ""))
		return fail(problem, "the unit of '%.80s' changes from '%.40s' to '%.40s'",
			    series->event, series->unit, record->unit ?: "");
	take_texts(log, series, record);
	if (record->is_total) {
		if (series->has_total)
			return fail(problem, "a second total of '%.80s': " TWO_LOGS, series->event);
		take_total(series, record);
		return 0;
	}
	if (series->has_total && isnan(series->total_time))
		return fail(problem, "an earlier record of '%.80s' has no time: " TWO_LOGS,
			    series->event);
	if (series->nr && record->time < series->point[series->nr - 1].time)
		return fail(problem, "the time goes back: " TWO_LOGS);
	*append(series->point, series->nr) = (struct point){
		.time = record->time, .amount = record->value.amount, .quality = quality_of(record->value)
	};
	series->has_gaps |= is_missing(record->value) && !record->was_idle;
	if (!is_missing(record->num) && !is_missing(record->den)) {
		series->num += record->num.amount;
		series->den += record->den.amount;
		series->nr_parts++;
	}
	if (!log->nr_ticks || log->tick[log->nr_ticks - 1] != record->time)
		*append(log->tick, log->nr_ticks) = record->time;
	return 0;
}

int log_add(struct log *log, const struct record *record, struct problem *problem)
{
	const char * const texts[] = {
		record->event, record->unit, record->target, record->parent, record->name,
		record->label, record->role
	};

	if (!has_text(record->event))
		return fail(problem, "the record names no event");
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i] && strlen(texts[i]) > LOG_MAX_NAME_BYTES)
			return fail(problem, "a name has more than %d bytes", LOG_MAX_NAME_BYTES);
	if (!record->is_total && isnan(record->time))
		return fail(problem, "an interval has no time");
	if (record->time < 0)
		return fail(problem, "the time is negative");
	if (log->nr_records == LOG_MAX_RECORDS)
		return fail(problem, "more than %d records", LOG_MAX_RECORDS);

	for (unsigned int repeat = 0; repeat < LOG_MAX_REPEATS; repeat++) {
		struct series *series = series_for(log, record, repeat);

		if (!series)
			return fail(problem, "more than %d series", LOG_MAX_SERIES);
		if (has_already(series, record))
			continue;
		if (add_to(log, series, record, problem))
			return -1;
		log->nr_records++;
		log->is_profile |= same_text(record->role, ROLE_CPU_TIME);
		log->failed = MAX(log->failed, record->failed);
		log->seconds = fmax(log->seconds, record->time);
		return 0;
	}
	return fail(problem, "more than %d records of '%.80s' at one time", LOG_MAX_REPEATS,
		    record->event);
}

int log_set_fact(struct log *log, enum fact fact, const char *text, struct problem *problem)
{
	char *shown __free(text) = printable(text);

	if (!log->fact[fact])
		log->fact[fact] = must(strdup(shown));
	else if (fact == FACT_STARTED && strcmp(shown, log->fact[fact]))
		return fail(problem, "another measurement starts here: " TWO_LOGS);
	return 0;
}

static int compare_doubles(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

static void order_ticks(struct log *log)
{
	size_t nr = 0;
	double *step;

	qsort(log->tick, log->nr_ticks, sizeof(*log->tick), compare_doubles);
	for (size_t i = 0; i < log->nr_ticks; i++)
		if (!nr || log->tick[i] != log->tick[nr - 1])
			log->tick[nr++] = log->tick[i];
	log->nr_ticks = nr;

	new_array(step, nr);
	for (size_t i = 0; i < nr; i++)
		step[i] = log->tick[i] - (i ? log->tick[i - 1] : 0);
	qsort(step, nr, sizeof(*step), compare_doubles);
	log->usual_step = step[nr / 2];
	free(step);
}

static void find_ticks(const struct log *log, struct series *series)
{
	const double *tick = log->tick;

	for (struct point *point = series->point; point < series->point + series->nr; point++) {
		if (*tick != point->time && *++tick != point->time)
			tick = bsearch(&point->time, log->tick, log->nr_ticks, sizeof(*tick),
				       compare_doubles);
		point->tick = tick - log->tick;
	}
}

/* perf says the same of an event that never worked, and of a CPU that is offline. */
static void fill_idle_intervals(struct series *series)
{
	struct point *point, *end = series->point + series->nr;
	bool counted = false;

	for (point = series->point; point < end; point++)
		counted |= point->quality != QUALITY_MISSING;
	for (point = series->point; point < end && counted; point++)
		if (point->quality == QUALITY_MISSING)
			point->quality = QUALITY_ESTIMATE;
}

static bool adds_up(const struct series *series)
{
	long double sum = 0, total = series->total.amount;

	for (size_t i = 0; i < series->nr; i++)
		if (series->point[i].quality != QUALITY_MISSING)
			sum += series->point[i].amount;
	return series->has_total && series->total.quality != QUALITY_MISSING &&
	       fabsl(sum - total) <= SUM_TOLERANCE * fabsl(total);
}

void log_finish(struct log *log)
{
	bool lacks_totals = false;

	if (log->nr_ticks)
		order_ticks(log);
	for (size_t i = 0; i < log->nr; i++) {
		find_ticks(log, &log->series[i]);
		if (!log->series[i].has_gaps)
			fill_idle_intervals(&log->series[i]);
		log->series[i].adds_up = adds_up(&log->series[i]);
		lacks_totals |= !log->series[i].has_total;
		/* A profile's errors come from its samples, and not from several runs. */
		if (log->is_profile) {
			log->series[i].error = log->series[i].spread.error;
			log->series[i].spread = (struct spread){};
		}
	}
	if (lacks_totals)
		names_add(&log->notes, format("totals that the log lacks are %s",
					      "the sum or the mean of its intervals"));
}

bool is_task(const char *target)
{
	return starts_with(target, "pid:") || starts_with(target, "tid:");
}

char *series_place(const struct series *series)
{
	char socket[32] = "";

	if (series->socket != NO_SOCKET)
		snprintf(socket, sizeof(socket), "socket %d%s", series->socket,
			 *series->target ? " " : "");
	/* In a log of 0.2.0, the name of a cgroup is its path. */
	if (*series->name && (is_task(series->target) ||
			      (starts_with(series->target, "cgroup:") && !strchr("/?", *series->name))))
		return format("%s%s (%s)", socket, series->target, series->name);
	return format("%s%s", socket, series->target);
}

char *series_name(const struct series *series)
{
	if (series->repeat)
		return format("%s #%u", series->event, series->repeat + 1);
	return format("%s", series->event);
}

bool series_is_named(const struct series *series, const char *name)
{
	const char *open = strchr(series->event, '/'), *close = strrchr(series->event, '/');
	char *inner __free(text) = open == close ? NULL : must(strndup(open + 1, close - open - 1));

	return same_name(series->event, name) || (inner && !close[1] && same_name(inner, name));
}

void free_log(struct log *log)
{
	for (size_t i = 0; i < log->nr; i++) {
		free(log->series[i].values);
		free(log->series[i].point);
	}
	for (int i = 0; i < NR_FACTS; i++)
		free(log->fact[i]);
	free(log->name);
	free(log->series);
	free(log->tick);
	free_names(&log->notes);
	free_names(&log->texts);
	free_map(&log->by_key);
	free_map(&log->by_text);
}
