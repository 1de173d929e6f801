// SPDX-License-Identifier: GPL-2.0
/* Finds what each value on a line of perf is a value of: which event, place and type of core. */
#include "cli/analyze/infer.h"
#include "cli/analyze/perf_values.h"

/* As a share. perf's CSV rounds it down to whole percents. */
#define LEAST_RUNNING	0.00005

#define SCALED		"perf scaled it up from the time in which it had a counter"
#define SCALED_HYBRID	"perf scaled it up, also for the time on other types of core"

static const char *keep_text(struct perf_values *values, const char *text)
{
	if (!has_text(text))
		return NULL;
	names_add_copy(&values->texts, text);
	return values->texts.name[values->texts.nr - 1];
}

/* What follows the socket in S0-D1-C2. */
static const char *part_of_socket(struct perf_log *perf, const char *rest)
{
	const char *core = strstr(rest, "-C"), *die = starts_with(rest, "-D") ? rest + 2 : NULL;

	if (!core || !isdigit((unsigned char)core[2]))
		return die ? perf_keep(perf, format("die:%s", die)) : "";
	if (!die || atoi(die) <= 0)
		return perf_keep(perf, format("core:%s", core + 2));
	return perf_keep(perf, format("die:%d core:%s", atoi(die), core + 2));
}

static void read_place(struct perf_log *perf, const struct perf_line *line, struct record *record)
{
	const char *place = line->place ?: "", *tid = strrchr(place, '-');
	char *rest;

	record->socket = NO_SOCKET;
	record->target = place;
	if (line->is_thread && tid) {
		record->name = perf_keep(perf, strndup(place, tid - place));
		record->target = perf_keep(perf, format("tid:%s", tid + 1));
	} else if (perf_is_cpu(place) || perf_is_whole(place)) {
		record->target = perf_keep(perf, format("cpu:%s", strpbrk(place, DIGITS)));
	} else if (perf_is_aggregate(place) && *place == 'N') {
		record->target = perf_keep(perf, format("node:%s", place + 1));
	} else if (perf_is_aggregate(place) && strspn(place + 1, DIGITS) < 7) {
		/* A machine whose packages have no id is one socket. */
		record->socket = strtol(place + 1, &rest, 10);
		record->socket = MAX(record->socket, 0);
		record->target = part_of_socket(perf, rest);
	}
	if (has_text(line->cgroup))
		record->target = perf_keep(perf, format("%s%scgroup:%s", record->target,
							*record->target ? " " : "", line->cgroup));
}

/* Of "cpu_atom/cycles/" or "TopdownL1 (cpu_atom)". Empty if there is none. */
static const char *core_type_in(struct perf_log *perf, const char *text)
{
	const char *type = strrchr(text, '(') ? strrchr(text, '(') + 1 : text;

	return perf_keep(perf, strndup(type, core_type_length(type)));
}

/* A count's key is its socket, target, type of core, modifiers and name, each on a line. */
static const char *key_of_count(struct perf_log *perf, const struct record *record, const char *event)
{
	const char *slash = strchr(event, '/'), *name = slash ? slash + 1 : event;
	const char *modifiers = name + strcspn(name, ":/");

	return perf_keep(perf, format("%d\n%s\n%s\n%.*s\n%.*s", record->socket, record->target,
				      record->core_type ?: "",
				      (int)strcspn(modifiers + strspn(modifiers, ":/"), "/"),
				      modifiers + strspn(modifiers, ":/"), (int)(modifiers - name), name));
}

static struct tally *new_tally(struct perf_values *values, const struct record *record)
{
	struct tally *tally;

	*append(values->tally, values->nr) = new_array(tally, 1);
	tally->record = (struct record){
		.socket = record->socket, .kind = record->kind, .role = record->role,
		.target = keep_text(values, record->target), .name = keep_text(values, record->name),
		.event = keep_text(values, record->event), .unit = keep_text(values, record->unit),
		.parent = keep_text(values, record->parent), .label = keep_text(values, record->label),
		.core_type = keep_text(values, record->core_type),
	};
	return tally;
}

static const char *key_of(struct perf_log *perf, const struct record *record, int repeat)
{
	return perf_keep(perf, format("%d %d\n%s\n%s", repeat, record->socket, record->target,
				      record->event));
}

/* Adds it to the block. NULL, with a problem, if there are too many. */
static struct tally *tally_for(struct perf_log *perf, const struct record *record)
{
	struct perf_values *values = perf->values;

	for (int repeat = 0; repeat < LOG_MAX_REPEATS; repeat++) {
		const char *key = key_of(perf, record, repeat);
		size_t *index = map_find(&values->by_key, key, strlen(key));
		struct tally *tally;

		if (!index && values->nr == LOG_MAX_SERIES) {
			fail(perf->reader->problem, "more than %d series", LOG_MAX_SERIES);
			return NULL;
		}
		tally = index ? values->tally[*index] : new_tally(values, record);
		if (!index)
			map_set(&values->by_key, key, strlen(key), values->nr - 1);
		if (tally->block == values->block)
			continue;
		if (strcasecmp(tally->record.unit ?: "", record->unit ?: "")) {
			fail(perf->reader->problem, "the unit of '%.80s' changes from '%.40s' to '%.40s'",
			     record->event, tally->record.unit ?: "", record->unit ?: "");
			return NULL;
		}
		tally->block = values->block;
		tally->now = (struct perf_sum){ .value.counted = 1 };
		tally->noise = tally->run_time = NAN;
		*append(values->in_block, values->nr_in_block) = tally;
		return tally;
	}
	fail(perf->reader->problem, "more than %d records of '%.80s' at one time", LOG_MAX_REPEATS,
	     record->event);
	return NULL;
}

/*
 * Runs that went to standard error have nothing between them. Their first count comes again, with
 * another run time. Within a run, a count that comes again has the same one, or took turns.
 */
static bool starts_run(const struct perf_values *values, const struct perf_line *line,
		       const struct record *record)
{
	const struct tally *first = values->nr_in_block ? *values->in_block : NULL;

	return first && isnan(values->time) && has_text(line->run_time) &&
	       first->record.socket == record->socket && !strcmp(first->record.event, record->event) &&
	       same_text(first->record.target, record->target) && is_exact(first->now.value) &&
	       atof(line->running ?: "") == 100 && strtold(line->run_time, NULL) != first->run_time;
}

static int add_count(struct perf_log *perf, const struct perf_line *line, struct record record)
{
	struct perf_values *values = perf->values;
	struct reader *reader = perf->reader;
	bool is_counted = *line->value != '<';
	long double amount = 0;
	struct tally *tally;
	const char *key;
	size_t *index;

	record.event = line->event ?: "";
	record.unit = line->unit;
	record.kind = KIND_COUNT;
	if (!*record.event)
		return fail(reader->problem, "the record names no event");
	if (is_counted && read_amount(reader, "value", line->value, &amount))
		return -1;
	if (starts_run(values, line, &record) && perf_end_run(perf))
		return -1;

	/* The log may have counted the time too. */
	key = key_of(perf, &record, 0);
	index = map_find(&values->by_key, key, strlen(key));
	if (line->is_footer && index && values->tally[*index]->block == values->block)
		return 0;
	tally = values->head_count = tally_for(perf, &record);
	if (!tally)
		return -1;
	if (!tally->count_key) {
		key = tally->count_key = keep_text(values, key_of_count(perf, &record, record.event));
		if (!map_find(&values->counts, key, strlen(key)))
			map_set(&values->counts, key, strlen(key), values->nr - 1);
	}
	tally->now.value = (struct value){ amount, is_counted, is_rounded(reader, line->value) };
	tally->was_idle = !strcmp(line->value, PERF_NOT_COUNTED);
	if (!is_counted)
		tally->now.value.reason = tally->was_idle ? "perf did not count it" :
							    "perf does not support it on that machine";
	return 0;
}

/* On a hybrid CPU, a metric's name gets the type of core in the way that an event's has it. */
static const char *with_type(struct perf_log *perf, const char *core_type, const char *name)
{
	return has_text(core_type) ? perf_keep(perf, format("%s/%s/", core_type, name)) : name;
}

static void name_metric(struct perf_log *perf, const char *text, const struct perf_metric *metric,
			struct record *record)
{
	const struct tally *count = perf->values->head_count;
	const char *name = perf_metric_name(text);

	record->unit = name == text ? metric->unit : perf_keep(perf, strndup(text, strcspn(text, " ")));
	if (same_text(metric->role, ROLE_IPC))
		record->unit = NULL;
	record->event = with_type(perf, record->core_type, name);
	if (starts_with(name, "of ") && count) {
		record->event = perf_keep(perf, format("%s %s", count->record.event, name));
		record->unit = "%";
	}
	if (metric->parent) {
		const struct perf_metric *parent = perf_metric(metric->parent);

		record->parent = with_type(perf, record->core_type, strcasecmp(name, metric->name) ?
					   parent->other_name : parent->name);
	}
	if (metric->parent || metric->is_level_1)
		record->label = name;
	record->role = metric->is_level_1 ? ROLE_SLOTS : metric->role;
	record->kind = metric->is_per_second || strstr(record->unit ?: "", "/s") ? KIND_RATE : KIND_RATIO;
}

static int add_metric(struct perf_log *perf, struct perf_metric_text text, struct record record)
{
	const char *name = text.name ?: "", *value = text.value ?: "", *mark = strpbrk(value, ".,");
	const struct perf_metric *metric = perf_metric(strstr(name, "of all ") ?: perf_metric_name(name));
	struct tally *count = perf->values->head_count, *tally;
	size_t length = strlen(name);

	/* The rate of a count says nothing new, and changes its unit from line to line. */
	if (!*perf_metric_name(name) || perf_is_number(name) || !strcmp(name, "(null)") ||
	    metric->is_redundant || (length >= 4 && !strcmp(name + length - 4, "/sec")))
		return 0;
	name_metric(perf, name, metric, &record);
	tally = tally_for(perf, &record);
	if (!tally)
		return -1;
	tally->metric = metric;
	tally->count = count;
	tally->count_key = tally->count_key ?: count ? count->count_key :
			   keep_text(perf->values, key_of_count(perf, &record, ""));
	tally->rounding = mark ? pow(0.1, strlen(mark + 1)) / 2 : 1;
	tally->was_cut_short = !mark && perf->has_commas;
	tally->now.value.amount = NAN;
	if (!perf_is_number(value))
		return 0;
	return read_amount(perf->reader, "metric", value, &tally->now.value.amount);
}

/* The run time and the noise are those of all that came since the last line with any. */
static int mark_values(struct perf_log *perf, const struct perf_line *line)
{
	struct perf_values *values = perf->values;
	long double running = 100, noise = NAN;

	if ((has_text(line->running) &&
	     read_amount(perf->reader, "running share", line->running, &running)) ||
	    (has_text(line->noise) && read_amount(perf->reader, "variance", line->noise, &noise)))
		return -1;
	for (size_t i = values->unmarked; i < values->nr_in_block; i++) {
		struct tally *tally = values->in_block[i];
		struct value *value = &tally->now.value;

		tally->run_time = has_text(line->run_time) ? strtold(line->run_time, NULL) : NAN;
		tally->noise = tally->metric ? NAN : noise;
		tally->was_idle &= running >= 100;
		if (tally->metric && !tally->run_time)
			value->amount = NAN;
		if (running >= 100 || !value->counted)
			continue;
		value->counted = MAX(running / 100, LEAST_RUNNING);
		value->reason = tally->record.core_type ? SCALED_HYBRID : SCALED;
	}
	return 0;
}

static void keep_head(struct perf_values *values, struct perf_line head)
{
	const char **field[ARRAY_SIZE(values->head_texts)] = {
		&head.place, &head.cgroup, &head.core_type, &head.run_time, &head.running
	};

	for (size_t i = 0; i < ARRAY_SIZE(field); i++) {
		char *old __free(text) = values->head_texts[i];

		*field[i] = values->head_texts[i] = has_text(*field[i]) ? must(strdup(*field[i])) : NULL;
	}
	values->head = head;
}

static int read_time(struct perf_log *perf, const char *text, double *time)
{
	long double amount;
	char *end;

	*time = NAN;
	if (!has_text(text))
		return 0;

	/* It has a decimal point in any locale. */
	amount = strtold(text, &end);
	if ((*end || !(amount <= LOG_MAX_NUMBER)) && read_amount(perf->reader, "time", text, &amount))
		return -1;
	*time = amount;
	return amount < 0 ? fail(perf->reader->problem, "the time is negative") : 0;
}

/* A line that starts a count or a group. Of a group, perf names the type once and no cgroup. */
static int read_head(struct perf_log *perf, const struct perf_line *line)
{
	struct perf_values *values = perf->values;
	struct perf_line head = *line;
	double time;

	if (read_time(perf, line->time, &time))
		return -1;
	if (isnan(values->time) && !isnan(time) && values->nr_in_block)
		return fail(perf->reader->problem, "an earlier record of '%.80s' has no time: %s",
			    (*values->in_block)->record.event, "a file holds one measurement");
	if (time != values->time && !isnan(values->time) && perf_end_block(perf))
		return -1;
	values->time = time;
	if (has_text(line->value) || has_text(line->group))
		head.core_type = core_type_in(perf, has_text(line->value) ? line->event ?: "" : line->group);
	else if (has_text(line->run_time))
		head.core_type = values->head.core_type;
	if (!has_text(line->value) && (has_text(line->run_time) || has_text(line->group)))
		head.cgroup = values->head.cgroup;
	keep_head(values, head);
	values->head_count = NULL;
	values->unmarked = values->nr_in_block;
	return 0;
}

int perf_add_line(struct perf_log *perf, const struct perf_line *line)
{
	bool is_head = has_text(line->value) || has_text(line->group) || has_text(line->run_time) ||
		       line->is_column;
	struct perf_values *values = perf->values;
	struct record record = {};
	struct perf_line marks = *line;

	if (!values) {
		values = new_array(perf->values, 1);
		*values = (struct perf_values){ .block = 1, .time = NAN };
	}
	if (!is_head && !values->has_head)
		return fail(perf->reader->problem, "a metric comes before any count");
	if (has_text(line->running)) {
		learn_decimal_mark(perf->reader, line->running);
		perf->has_commas = strchr(line->running, ',');
	}
	if (is_head && read_head(perf, line))
		return -1;
	values->has_head = true;
	read_place(perf, &values->head, &record);
	record.core_type = values->head.core_type;
	if (has_text(line->value) && add_count(perf, line, record))
		return -1;
	for (size_t i = 0; i < line->nr_metrics; i++)
		if (add_metric(perf, line->metric[i], record))
			return -1;

	/* perf prints no metric for a task that slept, though it is known to be 0. */
	if (values->head_count && values->head_count->was_idle && !isnan(values->time) &&
	    same_text(line->unit, "msec") && !has_text(line->metric[0].name) &&
	    add_metric(perf, (struct perf_metric_text){ "", "CPUs utilized" }, record))
		return -1;

	if (has_text(values->head.run_time) && !is_head) {
		marks.run_time = values->head.run_time;
		marks.running = values->head.running;
	}
	if (!has_text(marks.running) && !has_text(marks.noise))
		return 0;
	if (mark_values(perf, &marks))
		return -1;
	values->unmarked = values->nr_in_block;
	return 0;
}

bool perf_has_metric(const struct perf_log *perf, const char *text)
{
	const char *name = perf_metric_name(text);

	for (size_t i = 0; perf->values && i < perf->values->nr; i++) {
		const struct tally *tally = perf->values->tally[i];
		const char *found = strstr(tally->record.event, name);

		if (tally->metric && found && strchr("/", found[strlen(name)]))
			return true;
	}
	return false;
}

void free_perf_values(struct perf_values *values)
{
	if (!values)
		return;
	for (size_t i = 0; i < values->nr; i++) {
		free(values->tally[i]->values);
		free(values->tally[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(values->head_texts); i++)
		free(values->head_texts[i]);
	free(values->tally);
	free(values->in_block);
	free_map(&values->by_key);
	free_map(&values->counts);
	free_names(&values->texts);
	free(values);
}
