// SPDX-License-Identifier: GPL-2.0
/* Reads what "perf list" prints. */
#include <ctype.h>
#include <fcntl.h>
#include <json.h>
#include <math.h>
#include <unistd.h>

#include "lib/events/perf_list.h"
#include "lib/events/perf_run.h"

const char *perf_entry_text(struct json_object *entry, const char *key)
{
	struct json_object *value = json_object_object_get(entry, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

double perf_scale_unit(const char *text, char unit[UNIT_SIZE])
{
	size_t length = 0;
	double scale;
	char *rest;

	scale = strtod(text ?: "", &rest);
	for (const char *c = rest; *c && length < UNIT_SIZE - 1; c++) {
		if (strchr(DERIVED_UNIT_CHARS, *c))
			unit[length++] = *c;
		else if (*c == ' ' && length && isalnum(unit[length - 1]) &&
			 isalnum((unsigned char)c[1]))
			unit[length++] = '_';
	}
	unit[length] = '\0';
	return isnormal(scale) && scale > 0 ? scale : 1;
}

/* Without the period, which is for sampling, and the "None" that perf's tables have for a 0. */
static char *counting_terms(const char *start, const char *end)
{
	char *all __free(text) = must(strndup(start, end - start));
	struct names terms __free(names) = split(all, ",");
	char *kept = must(calloc(1, end - start + 1)), *out = kept;

	for (size_t i = 0; kept && i < terms.nr; i++)
		if (!starts_with(terms.name[i], "period=") && !strstr(terms.name[i], "=None"))
			out = stpcpy(stpcpy(out, out > kept ? "," : ""), terms.name[i]);
	return kept;
}

/* @encoding is PMU/TERMS/. */
static void add_event(struct perf_list *list, const char *name, const char *encoding,
		      const char *scale_unit)
{
	const char *open = strchr(encoding, '/'), *close = strrchr(encoding, '/');
	struct listed_event *event, *last = NULL;
	size_t *first = map_find_name(&list->by_name, name);
	char *pmu;

	if (open == close || starts_with(encoding, "tracepoint/"))
		return;
	pmu = must(strndup(encoding, open - encoding));
	if (!pmu)
		return;
	pmu[pmu_family_length(pmu)] = '\0';
	for (event = first ? list->event[*first] : NULL; event; event = event->next) {
		if (!strcmp(event->pmu, pmu)) {
			free(pmu);
			return;
		}
		last = event;
	}

	if (new_array(event, 1))
		event->name = must(strdup(name));
	if (!event || !event->name || !push(list->event, list->nr_events, event)) {
		free(event ? event->name : NULL);
		free(event);
		free(pmu);
		return;
	}
	event->pmu = pmu;
	event->terms = counting_terms(open + 1, close);
	if (!event->terms)
		return;
	event->in_doubt = old_perf_may_cut(event->terms);
	list->is_whole |= old_perf_would_cut(event->terms);
	event->scale = perf_scale_unit(scale_unit, event->unit);
	if (last)
		last->next = event;
	else
		map_set_name(&list->by_name, name, list->nr_events - 1);
}

/* An event of sysfs is listed as PMU/NAME/, and formulas use its bare name. */
static void add_named(struct perf_list *list, const char *name, const char *encoding,
		      const char *scale_unit)
{
	struct names parts __free(names) = split(name, "/");

	if (parts.nr)
		add_event(list, parts.name[parts.nr - 1], encoding, scale_unit);
}

static int parse_json(struct perf_list *list, const char *text, struct problem *problem)
{
	enum json_tokener_error error;

	list->entries = json_tokener_parse_verbose(text + (starts_with(text, UTF8_BOM) ? 3 : 0),
						   &error);
	if (!json_object_is_type(list->entries, json_type_array))
		return fail(problem, "not the output of 'perf list --json': %s",
			    list->entries ? "it is no array" : json_tokener_error_desc(error));

	for (size_t i = 0; i < json_object_array_length(list->entries); i++) {
		struct json_object *entry = json_object_array_get_idx(list->entries, i);
		const char *encoding = perf_entry_text(entry, "Encoding");
		const char *scale_unit = perf_entry_text(entry, "ScaleUnit");
		const char *alias = perf_entry_text(entry, "EventAlias");
		const char *name = perf_entry_text(entry, "EventName");
		size_t first = list->nr_events;

		if (encoding && name)
			add_named(list, name, encoding, scale_unit);
		if (encoding && alias)
			add_named(list, alias, encoding, scale_unit);
		while (first < list->nr_events)
			list->event[first++]->description = perf_entry_text(entry, "BriefDescription");
	}
	return 0;
}

static int explain_perf(struct machine *machine, int error, struct problem *problem)
{
	char *version __free(text) = error == EINVAL ? run_perf(machine, "--version") : NULL;

	if (version)
		return fail(problem, "%.40s cannot list its metrics: that takes perf %s or later",
			    trim(version), PERF_WITH_METRICS);
	return fail(problem, "cannot run perf (%s): install perf %s or later, or give --from",
		    error == EINVAL ? "it fails" : strerror(error), PERF_WITH_METRICS);
}

int perf_list_read(struct perf_list *list, const char *path, struct problem *problem)
{
	char *text __free(text) = NULL;
	int fd, error;

	if (!path) {
		list->is_whole = !old_perf_is_installed(list->machine);
		/* Naming the kinds spares perf a trial of each tracepoint and cache event. */
		text = run_perf(list->machine, "list --json pmu metricgroup");
		return text ? parse_json(list, text, problem) :
			      explain_perf(list->machine, errno, problem);
	}
	list->is_saved = true;
	fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	text = fd < 0 ? NULL : read_all(fd);
	error = errno;
	close_fd(fd);
	if (!text && error == EFBIG)
		return fail(problem, "a list has at most %d MiB", MAX_LIST_BYTES >> 20);
	return text ? parse_json(list, text, problem) : fail(problem, "%s", strerror(error));
}

void free_perf_list(struct perf_list *list)
{
	for (size_t i = 0; i < list->nr_events; i++) {
		free(list->event[i]->name);
		free(list->event[i]->pmu);
		free(list->event[i]->terms);
		free(list->event[i]);
	}
	free(list->event);
	free_map(&list->by_name);
	json_object_put(list->entries);
}

/* The PMU is named only where the name alone does not say which. */
static void ask_for_terms(struct machine *machine, struct listed_event *event, bool with_pmu)
{
	char *spelling __free(text) = with_pmu ? format("%s/%s/", event->pmu, event->name) : NULL;

	free(event->terms);
	event->terms = old_perf_terms(machine, spelling ?: event->name);
	event->in_doubt = false;
}

const struct listed_event *perf_list_find(const struct perf_list *list, const char *name)
{
	size_t *index = map_find_name(&list->by_name, name);
	struct listed_event *first = index ? list->event[*index] : NULL;

	for (struct listed_event *event = first; event; event = event->next) {
		if (list->is_whole)
			event->in_doubt = false;
		if (event->in_doubt && !list->is_saved)
			ask_for_terms(list->machine, event, first->next);
		if (!event->terms)
			return NULL;
	}
	return first;
}

static void forget(struct perf_list *list)
{
	free_perf_list(list);
	free(list);
}

const struct perf_list *perf_events(struct machine *machine)
{
	struct names pairs __free(names) = {};
	struct perf_list *list = machine->perf_events;
	char *text __free(text) = NULL;
	struct problem ignored;
	static const struct perf_list none;

	if (list || !new_array(list, 1))
		return list ?: &none;
	machine->perf_events = list;
	machine->forget_perf_events = forget;
	list->machine = machine;
	if (machine->pmu_copy)
		return list;
	list->is_whole = !old_perf_is_installed(machine);
	text = run_perf(machine, "list --json pmu");
	if (text)
		parse_json(list, text, &ignored);
	else if (errno == EINVAL)
		pairs = old_perf_events(machine);
	for (size_t i = 0; i + 1 < pairs.nr; i += 2)
		add_event(list, pairs.name[i], pairs.name[i + 1], NULL);
	return list;
}
