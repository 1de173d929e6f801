// SPDX-License-Identifier: GPL-2.0
/* From an event as users spell it to what perf_event_open() takes. */
#include <linux/perf_event.h>

#include "lib/events/perf_list.h"
#include "lib/events/cores.h"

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
	char *terms __free(text) = path ? read_text("%s", path) : NULL;
	char *scale __free(text) = path ? read_text("%s.scale", path) : NULL;
	char *unit __free(text) = path ? read_text("%s.unit", path) : NULL;

	if (!path)
		return no_memory(problem);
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

/* As in cpu/LLC-loads/. Where there are types of core, the upper half of config names one. */
static bool apply_generic(struct event *event, const char *name)
{
	bool is_one_type = file_exists("%s/cpus", event->pmu->path);
	struct event generic = {};

	if ((!is_one_type && event->pmu->type != PERF_TYPE_RAW) || event->alias ||
	    event->encoding.config[0] || !generic_resolve(name, &generic))
		return false;
	if (generic.encoding.type == PERF_TYPE_SOFTWARE)
		return false;
	if (generic.encoding.type == PERF_TYPE_RAW)
		generic.encoding.type = event->pmu->type;
	else if (is_one_type)
		generic.encoding.config[0] |= (uint64_t)event->pmu->type << 32;
	event->encoding = generic.encoding;
	return true;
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
	/* perf lists a sampling period with each encoding. */
	if (text && same_name(name, "period"))
		return 0;

	/* Its number is no encoding, so that a term would make it another event. */
	if (event->encoding.type != event->pmu->type)
		return fail_at(problem, 0, "a generic event takes no '%.80s': name the PMU's own", name);
	ret = pmu_set_term(event->pmu, name, value, event->encoding.config);
	if (ret == -ERANGE)
		return fail_at(problem, 0, "%s is too large for the term %s", text, name);
	if (ret && label && !text && apply_generic(event, name))
		return 0;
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

static int unknown_pmu(struct machine *machine, const char *name, struct problem *problem)
{
	struct nearest nearest = { .wanted = name };

	if (same_name(name, UNCORE_PMU) || same_name(name, DERIVED_PMU) ||
	    same_name(name, SOCKET_PMU)) {
		fail(problem, "there is no %s PMU: 'nhm-uncore status' says why", name);
		return -ENOENT;
	}
	for_each_pmu(machine, pmu)
		nearest_offer(&nearest, pmu->name, NULL);
	fail_at(problem, 0, "no PMU matches '%.80s'", name);
	suggest(problem, nearest.best);
	return -ENOENT;
}

static bool any_pmu_matches(struct machine *machine, const char *pattern)
{
	for_each_pmu(machine, pmu)
		if (pmu_matches(pmu, pattern))
			return true;
	return false;
}

/*
 * A PMU that matches but lacks the event is passed over: uncore_imc_* also matches
 * uncore_imc_free_running_0, which has other events.
 */
static int resolve_in_pmus(struct machine *machine, const char *name, const char *terms,
			   struct events *events, struct problem *problem)
{
	bool matched = false;

	for_each_pmu(machine, pmu) {
		struct problem failure;
		struct event event;
		int ret;

		if (!pmu_matches(pmu, name))
			continue;
		ret = event_from_terms(pmu, terms, &event, &events->label, &failure);
		if (!ret)
			push(events->event, events->nr, event);
		else if (ret != -ENOENT || !matched)
			*problem = failure;
		if (ret && ret != -ENOENT)
			return -1;
		matched = true;
	}
	return events->nr ? 0 : -ENOENT;
}

static int unknown_name(struct machine *machine, const char *name, struct problem *problem)
{
	struct nearest nearest = { .wanted = name };

	generic_offer(&nearest);
	for_each_pmu(machine, pmu) {
		const struct names *aliases = pmu_aliases(pmu);

		for (size_t i = 0; i < aliases->nr; i++) {
			char *spelling __free(text) = format("%s/%s/", pmu->name, aliases->name[i]);

			nearest_offer(&nearest, aliases->name[i], spelling);
		}
	}
	libpfm_offer(&nearest);
	for (size_t i = 0; i < perf_events(machine)->nr_events; i++)
		nearest_offer(&nearest, perf_events(machine)->event[i]->name, NULL);

	if (strchr(name, '-') && (!*nearest.best || nearest.distance > 2)) {
		fail(problem, "unknown event '%.80s'; to subtract, put spaces around '-'", name);
		return -ENOENT;
	}
	fail(problem, "unknown event '%.80s'", name);
	suggest(problem, nearest.best);
	return -ENOENT;
}

/* Our own PMUs come first, as intel_uncore has events of the same names. */
static int resolve_alias(struct machine *machine, const char *name, enum search search,
			 struct events *events, struct problem *problem)
{
	struct event event;

	for (int ours = 1; ours >= 0 && !events->nr; ours--) {
		for_each_pmu(machine, pmu) {
			if (pmu_is_ours(pmu) != ours ||
			    (search == SEARCH_NATIVE && pmu_is_derived(pmu)) ||
			    !pmu_alias(pmu, name))
				continue;
			if (events->nr && !pmus_are_alike(events->event->pmu, pmu))
				return fail(problem, "both %s and %s have '%s': write PMU/%s/",
					    events->event->pmu->name, pmu->name, name, name);
			if (event_from_terms(pmu, name, &event, NULL, problem))
				return -1;
			push(events->event, events->nr, event);
		}
	}
	return events->nr ? 0 : -ENOENT;
}

/* perf's own name for an event, in the PMUs that match @pattern, or in any for NULL. */
static int resolve_with_perf(struct machine *machine, const char *name, const char *pattern,
			     struct events *events)
{
	const struct listed_event *known = perf_list_find(perf_events(machine), name);

	for (; known; known = known->next) {
		for_each_pmu(machine, pmu) {
			struct problem ignored;
			struct event event;

			if (!pmu_matches(pmu, known->pmu) ||
			    (pattern && !pmu_matches(pmu, pattern)) ||
			    event_from_terms(pmu, known->terms, &event, NULL, &ignored))
				continue;
			event.scale = known->scale;
			memcpy(event.unit, known->unit, UNIT_SIZE);
			push(events->event, events->nr, event);
		}
	}
	return events->nr ? 0 : -ENOENT;
}

/*
 * A name counts what it does in perf. The library starts no program while libpfm4 has an answer,
 * which on a hybrid CPU it has not: it knows one type of core at most.
 */
static bool asks_perf_first(struct machine *machine, const char *name)
{
	return !strchr(name, ':') && (!machine->fixed_path || next_core_type(machine, NULL));
}

static int resolve_name(struct machine *machine, const char *name, enum search search,
			struct events *events, struct problem *problem)
{
	struct event event = { .scale = 1 };
	int ret, found = generic_resolve(name, &event);

	if (!found) {
		ret = resolve_alias(machine, name, search, events, problem);
		if (ret != -ENOENT)
			return ret;
		found = tracepoint_resolve(machine, name, &event, problem);
	}
	if (found <= 0 && search == SEARCH_ALL) {
		if (asks_perf_first(machine, name) && !resolve_with_perf(machine, name, NULL, events))
			return 0;
		found = libpfm_resolve(name, &event, problem) ?: found;
		if (found <= 0 && !resolve_with_perf(machine, name, NULL, events))
			return 0;
		if (!found)
			return unknown_name(machine, name, problem);
	}
	if (found > 0) {
		if (push(events->event, events->nr, event))
			events_spread_over_types(machine, events);
		return events->nr ? 0 : no_memory(problem);
	}
	if (!found)
		fail(problem, "unknown event '%.80s'", name);
	return found && search == SEARCH_ALL ? -1 : -ENOENT;
}

/* Adds @terms to events that a name has given. */
static int refine(struct machine *machine, struct events *events, const char *terms,
		  struct problem *problem)
{
	for (size_t i = 0; terms && *terms && i < events->nr; i++) {
		struct event *event = &events->event[i];

		event->pmu = event->pmu ?: pmu_of_type(machine, event->encoding.type) ?:
			     pmu_find(machine, "cpu");
		if (!event->pmu)
			return fail(problem, "no PMU here takes terms for this event");
		if (apply_terms(event, terms, &events->label, problem))
			return -1;
	}
	return 0;
}

/* PMU/NAME,TERMS/, where only perf knows the name. */
static int resolve_perf_name_in(struct machine *machine, const char *pmu, char *terms,
				struct events *events, struct problem *problem)
{
	const char *name = next_term(&terms);

	if (strchr(name, '=') || resolve_with_perf(machine, name, pmu, events))
		return -ENOENT;
	return refine(machine, events, terms, problem);
}

/* HEAD/TERMS/, whose terms start at @offset in the spelling. */
static int resolve_with_terms(struct machine *machine, const char *head, char *terms, size_t offset,
			      enum search search, struct events *events, struct problem *problem)
{
	int ret;

	if (any_pmu_matches(machine, head)) {
		ret = resolve_in_pmus(machine, head, terms, events, problem);
		if (ret == -ENOENT && search == SEARCH_ALL && !pmu_is_ours(pmu_find(machine, head)))
			ret = resolve_perf_name_in(machine, head, terms, events, problem);
	} else {
		if (strpbrk(head, "*?") || resolve_name(machine, head, search, events, problem))
			return unknown_pmu(machine, head, problem);
		ret = refine(machine, events, terms, problem);
	}
	if (ret)
		problem->offset += offset;
	return ret;
}

static bool made_of(const char *text, const char *letters)
{
	return !text[strspn(text, letters)];
}

bool event_modify(struct event *event, const char *letters)
{
	static const struct {
		char letter;
		unsigned int among, keeps;
	} choices[] = {
		{ 'u', EXCLUDE_LEVELS, EXCLUDE_USER },
		{ 'k', EXCLUDE_LEVELS, EXCLUDE_KERNEL },
		{ 'h', EXCLUDE_LEVELS, EXCLUDE_HV },
		{ 'G', EXCLUDE_HOST | EXCLUDE_GUEST, EXCLUDE_GUEST },
		{ 'H', EXCLUDE_HOST | EXCLUDE_GUEST, EXCLUDE_HOST },
	};
	unsigned int named = 0, kept = 0;

	if (!made_of(letters, MODIFIER_LETTERS))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		if (!strchr(letters, choices[i].letter))
			continue;
		named |= choices[i].among;
		kept |= choices[i].keeps;
		if (event->modifiers & choices[i].among)
			kept |= ~event->modifiers & choices[i].among;
	}
	/* Precision, p and P, concerns samples alone. */
	event->modifiers = ((event->modifiers | named) & ~kept) |
			   (strchr(letters, 'I') ? EXCLUDE_IDLE : 0) |
			   (strchr(letters, 'D') ? EVENT_PINNED : 0) |
			   (strchr(letters, 'W') ? EVENT_WEAK : 0);
	return true;
}

/* Cuts the modifiers off a bare name. In libpfm4's EVENT:MASK:I, the letter means "invert". */
static const char *cut_modifiers(struct machine *machine, char *name)
{
	char *colon = strrchr(name, ':');
	struct problem ignored;
	struct event event;

	if (!colon || !made_of(colon + 1, MODIFIER_LETTERS))
		return "";
	*colon = '\0';
	if (made_of(colon + 1, "uk") || !strchr(name, ':') ||
	    tracepoint_resolve(machine, name, &event, &ignored))
		return colon + 1;
	*colon = ':';
	return "";
}

int event_resolve(struct machine *machine, const char *text, enum search search,
		  struct events *events, struct problem *problem)
{
	char *copy __free(text) = must(strdup(text));
	char *open = copy ? strchr(copy, '/') : NULL, *close = copy ? strrchr(copy, '/') : NULL;
	const char *modifiers;
	int ret;

	if (!copy)
		return no_memory(problem);
	if (open && open == close)
		return fail_at(problem, open - copy, "no closing '/' for this event");

	if (open) {
		*open = '\0';
		*close = '\0';
		modifiers = close + 1 + (close[1] == ':');
		if (!made_of(modifiers, MODIFIER_LETTERS))
			return fail_at(problem, modifiers - copy,
				       "only the modifiers " MODIFIER_LETTERS " may follow an event");
		ret = resolve_with_terms(machine, trim(copy), open + 1, open + 1 - copy, search,
					 events, problem);
	} else {
		modifiers = cut_modifiers(machine, copy);
		ret = resolve_name(machine, copy, search, events, problem);
	}
	for (size_t i = 0; i < events->nr; i++)
		event_modify(&events->event[i], modifiers);
	if (ret)
		events->nr = 0;
	return ret;
}

bool event_is_occupancy(const struct event *event)
{
	if (!event->pmu || strcmp(event->pmu->name, UNCORE_PMU))
		return false;
	for (const struct uncore_event *known = uncore_events; known->name; known++)
		if (known->event == (uint8_t)event->encoding.config[0] &&
		    strstr(known->extra, "occ_reset"))
			return true;
	return false;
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
