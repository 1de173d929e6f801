// SPDX-License-Identifier: GPL-2.0
/* From an event as users spell it to what perf_event_open() takes. */
#include <fnmatch.h>

#include "lib/event.h"

static int apply_terms(struct event *event, const char *terms, char **label,
		       struct problem *problem);

/* Cuts the next term off @rest. A comma between single quotes does not end it. */
static char *next_term(char **rest)
{
	char *term = *rest, *c;
	bool quoted = false;

	if (!term)
		return NULL;
	for (c = term; *c && (quoted || *c != ','); c++)
		quoted ^= *c == '\'';
	*rest = *c ? c + 1 : NULL;
	*c = '\0';
	return trim(term);
}

static int unknown_term(struct pmu *pmu, const char *name, bool has_value,
			struct problem *problem)
{
	struct names terms __free(names) = read_folder("%s/format", pmu->path);
	const struct names *aliases = pmu_aliases(pmu);
	struct nearest nearest = { .wanted = name };

	for (size_t i = 0; !has_value && i < aliases->nr; i++)
		nearest_offer(&nearest, aliases->name[i], NULL);
	for (size_t i = 0; i < terms.nr; i++)
		nearest_offer(&nearest, terms.name[i], NULL);
	fail_at(problem, 0, "%s has no %s '%.80s'", pmu->name, has_value ? "term" : "event", name);
	suggest(problem, nearest.best);
	return -ENOENT;
}

static int apply_alias(struct event *event, const char *alias, struct problem *problem)
{
	char *path __free(text) = format("%s/events/%s", event->pmu->path, alias);
	char *terms __free(text) = read_text("%s", path);
	char *scale __free(text) = read_text("%s.scale", path);
	char *unit __free(text) = read_text("%s.unit", path);

	if (event->alias)
		return fail_at(problem, 0, "two event names, '%s' and '%s'", event->alias, alias);
	if (!terms)
		return fail_at(problem, 0, "cannot read %s", path);

	event->alias = alias;
	event->scale = scale ? strtod(scale, NULL) : 1;
	if (!(event->scale > 0))
		return fail_at(problem, 0, "the scale of '%s' is not a positive number", alias);
	snprintf(event->unit, sizeof(event->unit), "%s", unit ?: "");
	return apply_terms(event, terms, NULL, problem);
}

static int apply_label(char *value, char **label, struct problem *problem)
{
	size_t length = strlen(value);

	if (length >= 2 && value[0] == '\'' && value[length - 1] == '\'') {
		value[length - 1] = '\0';
		value++;
	}
	if (!*value || value[utf8_length(value)])
		return fail_at(problem, 0, "name= needs some text, in UTF-8");
	free(*label);
	*label = must(strdup(value));
	return 0;
}

/* @label is NULL within an alias, whose terms can neither name it nor be aliases. */
static int apply_term(struct event *event, char *term, char **label, struct problem *problem)
{
	const char *name = trim(strsep(&term, "="));
	char *text = term ? trim(term) : NULL;
	const char *alias = label && !text ? pmu_alias(event->pmu, name) : NULL;
	uint64_t value = 1;
	int ret;

	if (alias)
		return apply_alias(event, alias, problem);
	if (label && text && same_name(name, "name"))
		return apply_label(text, label, problem);
	if (text && !parse_u64(text, &value))
		return fail_at(problem, 0, "%.80s needs a number, not '%.40s'", name, text);

	ret = pmu_set_term(event->pmu, name, value, event->encoding.config);
	if (ret == -ERANGE)
		return fail_at(problem, 0, "%s is too large for the term %s", text, name);
	return ret ? unknown_term(event->pmu, name, text, problem) : 0;
}

static int apply_terms(struct event *event, const char *terms, char **label,
		       struct problem *problem)
{
	char *copy __free(text) = must(strdup(terms));
	char *rest = copy, *term;

	while ((term = next_term(&rest))) {
		int ret = *term ? apply_term(event, term, label, problem) :
				  fail_at(problem, 0, "expected an event name or a term");

		if (ret) {
			problem->offset = term - copy;
			return ret;
		}
	}
	return 0;
}

int event_from_terms(struct pmu *pmu, const char *terms, struct event *event, char **label,
		     struct problem *problem)
{
	char *unwanted __free(text) = NULL;

	*event = (struct event){ .encoding.type = pmu->type, .pmu = pmu, .scale = 1 };
	return apply_terms(event, terms, label ?: &unwanted, problem);
}

static int unknown_pmu(const char *name, struct problem *problem)
{
	struct nearest nearest = { .wanted = name };
	struct event event;

	if (generic_resolve(name, &event))
		return fail_at(problem, 0, "'%s' is an event, not a PMU (a metric cannot divide)",
			       name);
	if (same_name(name, UNCORE_PMU) || same_name(name, DERIVED_PMU) ||
	    same_name(name, SOCKET_PMU))
		return fail_at(problem, 0, "there is no %s PMU: 'nhm-uncore status' says why",
			       name);

	for_each_pmu(pmu)
		nearest_offer(&nearest, pmu->name, NULL);
	fail_at(problem, 0, "no PMU matches '%.80s'", name);
	return suggest(problem, nearest.best);
}

/*
 * A PMU that matches but lacks the event is passed over: uncore_imc_* also matches
 * uncore_imc_free_running_0, which has other events.
 */
static int resolve_in_pmus(const char *name, const char *terms, size_t offset,
			   struct events *events, struct problem *problem)
{
	char *pattern __free(text) = fold_name(name);
	bool matched = false;

	for_each_pmu(pmu) {
		char *folded __free(text) = fold_name(pmu->name);
		struct problem failure;
		struct event event;
		int ret;

		if (fnmatch(pattern, folded, 0))
			continue;
		ret = event_from_terms(pmu, terms, &event, &events->label, &failure);
		if (!ret)
			*append(events->event, events->nr) = event;
		else if (ret != -ENOENT || !matched)
			fail_at(problem, offset + failure.offset, "%s", failure.text);
		if (ret && ret != -ENOENT)
			return -1;
		matched = true;
	}
	if (!matched)
		return unknown_pmu(name, problem);
	return events->nr ? 0 : -1;
}

static int unknown_name(const char *name, struct problem *problem)
{
	struct nearest nearest = { .wanted = name };

	generic_offer(&nearest);
	for_each_pmu(pmu) {
		const struct names *aliases = pmu_aliases(pmu);

		for (size_t i = 0; i < aliases->nr; i++) {
			char *spelling __free(text) = format("%s/%s/", pmu->name, aliases->name[i]);

			nearest_offer(&nearest, aliases->name[i], spelling);
		}
	}
	libpfm_offer(&nearest);

	if (strchr(name, '-') && (!*nearest.best || nearest.distance > 2))
		return fail_at(problem, 0, "unknown event '%.80s'; to subtract, put spaces around '-'",
			       name);
	fail_at(problem, 0, "unknown event '%.80s'", name);
	return suggest(problem, nearest.best);
}

/* Our own PMUs come first, as intel_uncore has events of the same names. */
static int find_owner(const char *name, struct pmu **owner, struct problem *problem)
{
	static const char * const ours[] = { UNCORE_PMU, DERIVED_PMU, SOCKET_PMU };

	for (int pass = 0; pass < 2 && !*owner; pass++) {
		for_each_pmu(pmu) {
			bool wanted = pass;

			for (size_t i = 0; i < ARRAY_SIZE(ours); i++)
				wanted |= !strcmp(pmu->name, ours[i]);
			if (!wanted || !pmu_alias(pmu, name))
				continue;
			if (*owner)
				return fail_at(problem, 0, "both %s and %s have '%s': write PMU/%s/",
					       (*owner)->name, pmu->name, name, name);
			*owner = pmu;
		}
	}
	return 0;
}

static int resolve_name(const char *name, struct events *events, struct problem *problem)
{
	struct event *event = append(events->event, events->nr);
	struct pmu *owner = NULL;
	int found;

	event->scale = 1;
	if (generic_resolve(name, event))
		return 0;
	if (find_owner(name, &owner, problem))
		return -1;
	if (owner)
		return event_from_terms(owner, name, event, NULL, problem) ? -1 : 0;

	found = libpfm_resolve(name, event, problem);
	if (!found)
		return unknown_name(name, problem);
	return found < 0 ? -1 : 0;
}

static bool is_modifiers(const char *text)
{
	return !text[strspn(text, "uk")];
}

static void apply_modifiers(struct events *events, const char *modifiers)
{
	for (size_t i = 0; *modifiers && i < events->nr; i++) {
		events->event[i].exclude_user = !strchr(modifiers, 'u');
		events->event[i].exclude_kernel = !strchr(modifiers, 'k');
	}
}

int event_resolve(const char *text, struct events *events, struct problem *problem)
{
	char *copy __free(text) = must(strdup(text));
	char *open = strchr(copy, '/'), *close = strrchr(copy, '/'), *colon = strrchr(copy, ':');
	const char *modifiers = "";
	int ret;

	if (open && open == close)
		return fail_at(problem, open - copy, "no closing '/' for this event");

	if (open) {
		*open = '\0';
		*close = '\0';
		modifiers = close + 1 + (close[1] == ':');
		if (!is_modifiers(modifiers))
			return fail_at(problem, modifiers - copy, "only u and k may follow an event");
		ret = resolve_in_pmus(trim(copy), open + 1, open + 1 - copy, events, problem);
	} else {
		if (colon && is_modifiers(colon + 1)) {
			*colon = '\0';
			modifiers = colon + 1;
		}
		ret = resolve_name(copy, events, problem);
	}
	apply_modifiers(events, modifiers);
	return ret;
}

void event_unwrap(struct event *event)
{
	uint64_t type, config;

	if (!pmu_is_derived(event->pmu) ||
	    !pmu_get_term(event->pmu, "operand", event->encoding.config))
		return;
	type = pmu_get_term(event->pmu, "pmu", event->encoding.config);
	config = pmu_get_term(event->pmu, "event", event->encoding.config);
	event->encoding = (struct encoding){ type, { config } };
	event->pmu = NULL;
}
