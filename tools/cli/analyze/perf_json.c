// SPDX-License-Identifier: GPL-2.0
/*
 * The lines of "perf stat -j". They are read as a row of keys and values, and not as objects: on a
 * hybrid CPU perf repeats a key, and perf 6.1 misplaces its braces where a line has two metrics.
 */
#include "cli/analyze/perf.h"

#define PUNCTUATION	"{},: \t"

struct members {
	struct names key, value;
};

static void free_members(struct members *members)
{
	free_names(&members->key);
	free_names(&members->value);
}

/* A string or a bare word, or NULL. */
static char *next_token(struct json_tokener *tokener, const char **at)
{
	const char *start = *at + strspn(*at, PUNCTUATION);
	struct json_object *string;
	char *token;

	if (*start != '"') {
		*at = start + strcspn(start, PUNCTUATION "\"[]");
		return *at > start ? must(strndup(start, *at - start)) : NULL;
	}
	json_tokener_reset(tokener);
	string = json_tokener_parse_ex(tokener, start, -1);
	if (!string)
		return NULL;
	*at = start + json_tokener_get_parse_end(tokener);
	token = format("%s", json_object_get_string(string));
	json_object_put(string);
	return token;
}

/* Returns 0, 1 if the line is something else, or -1. */
static int split_members(struct perf_log *perf, const char *at, struct members *members)
{
	struct json_tokener *tokener = perf->json;

	while (at[strspn(at, PUNCTUATION)]) {
		char *key, *value;

		if (*at == ',' && isdigit((unsigned char)at[1]))
			return fail(perf->reader->problem, DECIMAL_COMMAS, "JSON does not allow");
		key = next_token(tokener, &at);
		value = key && members->key.nr < MAX_CELLS ? next_token(tokener, &at) : NULL;
		if (!value) {
			free(key);
			return 1;
		}
		names_add(&members->key, key);
		names_add(&members->value, value);
	}
	return !strchr(at, '}');
}

/* Where the member goes in the line. NULL for one of a metric, and @ignored for one of no use. */
static const char **field_of(struct perf_line *line, const char *key, const char **ignored)
{
	const struct {
		const char *key, **field;
	} fields[] = {
		{ "interval", &line->time }, { "counter-value", &line->value }, { "unit", &line->unit },
		{ "event", &line->event }, { "event-runtime", &line->run_time },
		{ "pcnt-running", &line->running }, { "variance", &line->noise },
		{ "cgroup", &line->cgroup }, { "metricgroup", &line->group },
		{ "thread", &line->place }, { "cpu", &line->place }, { "core", &line->place },
		{ "cache", &line->place }, { "cluster", &line->place }, { "die", &line->place },
		{ "socket", &line->place }, { "node", &line->place },
		{ "aggregate-number", ignored }, { "counters", ignored }, { "metric-threshold", ignored },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(key, fields[i].key))
			return fields[i].field;
	return NULL;
}

static int read_members(struct perf_log *perf, const struct members *members)
{
	struct names columns __free(names) = {};
	struct perf_row row __free(perf_row) = {};
	struct perf_line *line = &row.start;
	size_t nr_values = 0;
	bool is_known = false;

	for (size_t i = 0; i < members->key.nr; i++) {
		const char *key = members->key.name[i], *value = members->value.name[i];
		const char *ignored, **field = field_of(line, key, &ignored);

		line->is_thread |= !strcmp(key, "thread");
		if (field) {
			*field = strcmp(value, "null") ? value : NULL;
		} else if (!strcmp(key, "metric-unit")) {
			if (line->nr_metrics < PERF_LINE_METRICS)
				line->metric[line->nr_metrics++].name = value;
		} else {
			if (strcmp(key, "metric-value"))
				names_add_copy(&columns, key);
			else if (nr_values < PERF_LINE_METRICS)
				line->metric[nr_values++].value = value;
			names_add_copy(&row.values, value);
			is_known |= !strcmp(key, "metric-value") || perf_is_column(key);
		}
	}
	if (line->value || line->running || line->nr_metrics)
		return perf_add_line(perf, line);
	if (is_known || perf->syntax || !members->key.nr || line->cgroup)
		return perf_add_row(perf, &columns, &row);
	return 1;
}

int perf_read_json(struct perf_log *perf, const char *text)
{
	struct members members __free(members) = {};

	if (text[strspn(text, " \t")] != '{')
		return 1;
	perf->reader->decimal_mark = '.';
	return split_members(perf, text, &members) ?: read_members(perf, &members);
}
