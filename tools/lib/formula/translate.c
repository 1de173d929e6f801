// SPDX-License-Identifier: GPL-2.0
/* One of perf's formulas, with encodings in the place of its event names. */
#include <ctype.h>

#include "lib/formula/expr.h"
#include "lib/formula/translate.h"

#define LINE_COLUMNS	90

static void give_up(struct translation *translation, char *reason)
{
	if (translation->obstacle)
		free(reason);
	else
		translation->obstacle = reason;
}

static bool is_of(const struct listed_event *event, const char *pmu)
{
	return !strcmp(event->pmu, pmu) ||
	       (starts_with(event->pmu, "uncore_") && !strcmp(event->pmu + 7, pmu));
}

/* Of the kinds of PMU that have the event: @pmu, or else the only one or the formula's type. */
static const struct listed_event *find_event(struct translation *translation, const char *name,
					     const char *pmu)
{
	const struct listed_event *first = perf_list_find(translation->events, name), *event = first;

	if (!pmu && first && first->next) {
		pmu = translation->type;
		translation->needs_type |= starts_with(first->pmu, "cpu_");
		if (!pmu)
			give_up(translation, format("several kinds of PMU have its event %s", name));
	}
	while (pmu && event && !is_of(event, pmu))
		event = event->next;
	if (event && event->in_doubt)
		give_up(translation, format("a perf before 6.6 may have cut its event %s short", name));
	return event;
}

static char *encoded(struct translation *translation, const struct listed_event *event,
		     const char *terms, const char *modifiers)
{
	translation->has_encoding = true;
	return format("%s/%s%s%s/%s", event->pmu, event->terms, terms && *terms ? "," : "",
		      terms ?: "", modifiers ?: "");
}

/* HEAD/TERMS/MODIFIERS, where either the head or the first term may be a name of perf's. */
static char *translate_terms(struct translation *translation, const char *name)
{
	char *copy __free(text) = must(strdup(name));
	char *modifiers = copy, *head = strsep(&modifiers, "/"), *terms = strsep(&modifiers, "/");
	const struct listed_event *event = find_event(translation, head, NULL);

	if (!event)
		event = find_event(translation, strsep(&terms, ","), head);
	return event ? encoded(translation, event, terms, modifiers) : must(strdup(name));
}

static bool resolves(struct machine *machine, const char *spelling)
{
	struct events events __free(events) = {};
	struct problem ignored;
	struct event event;

	return !event_resolve(machine, spelling, SEARCH_SYSFS, &events, &ignored) ||
	       libpfm_resolve(spelling, &event, &ignored) > 0;
}

/* What to write for the event @name, or NULL if it is unknown. */
static char *translate_event(struct translation *translation, const char *name)
{
	const struct perf_list *events = translation->events;
	char *copy __free(text) = must(strdup(name));
	char *modifiers = copy, *bare = strsep(&modifiers, ":");
	const struct listed_event *event;
	struct event generic;

	if (strchr(name, '/'))
		return translate_terms(translation, name);
	/* Tracepoints keep their names, as their numbers change with the kernel. */
	if (generic_resolve(bare, &generic) ||
	    (modifiers && modifiers[strspn(modifiers, MODIFIER_LETTERS)]))
		return must(strdup(name));
	event = find_event(translation, bare, NULL);
	if (event)
		return encoded(translation, event, NULL, modifiers);
	return !events->is_saved && resolves(events->machine, name) ? must(strdup(name)) : NULL;
}

/* @guarded means that the formula asks has_event(), and so may do without an event. */
static char *translate_name(struct translation *translation, const char *name, bool guarded)
{
	char *text;

	if (map_find_name(translation->metrics, name) &&
	    !same_name(name, translation->own_name ?: "")) {
		names_add(&translation->uses, fold_name(name));
		return fold_name(name);
	}
	if (same_name(name, "duration_time"))
		return must(strdup(name));
	text = translate_event(translation, name);
	if (text && strchr(text, '?'))
		give_up(translation, format("its event %s needs the number of a chip or core", name));
	else if (!text && !guarded)
		give_up(translation, format("perf lists no event %s on this machine", name));
	else if (!guarded && !translation->absent && !resolves(translation->events->machine, text))
		translation->absent = must(strdup(text));
	return text ?: must(strdup(name));
}

/* Breaks lines before an operator, so that none starts with what looks like a key or comment. */
static void wrap(char *text)
{
	for (char *c = text, *line = text, *last = NULL; *c; c++) {
		if (*c == ' ' && c[1] && strchr("+-*/<>", c[1]) && c[2] == ' ')
			last = c;
		if (last && c - line > LINE_COLUMNS) {
			*last = '\n';
			line = last;
			last = NULL;
		}
	}
}

/* EVENT:R and PMU@EVENT@R are no counts. */
static bool has_retire_latency(const char *formula)
{
	for (const char *c = strpbrk(formula, ":@"); c; c = strpbrk(c + 1, ":@"))
		if (c[1] == 'R' && !isalnum((unsigned char)c[2]) && (!c[2] || !strchr("_.@", c[2])))
			return true;
	return false;
}

void translate(struct translation *translation, const char *formula)
{
	struct expr expr __free(expr) = {};
	size_t size, copied = 0;
	struct problem problem;
	bool guarded = false;
	FILE *out;

	if (has_retire_latency(formula))
		give_up(translation, format("it takes a retire latency, which perf finds by sampling"));
	else if (expr_parse(formula, &expr, &problem))
		give_up(translation, format("in its formula, %s", problem.text));
	if (translation->obstacle)
		return;
	for (size_t i = 0; i < expr.nr; i++)
		guarded |= expr.node[i].op == OP_HAS_EVENT;

	out = must(open_memstream(&translation->text, &size));
	for (const struct expr_node *node = expr.node; node < expr.node + expr.nr; node++) {
		char *name __free(text) = NULL;
		char *spelling __free(text) = NULL;

		if (node->op < OP_NAME || node->op > OP_AGGR_NR)
			continue;
		name = expr_name(formula, node);
		spelling = translate_name(translation, name, guarded);
		fprintf(out, "%.*s%s", (int)(node->offset - copied), formula + copied, spelling);
		copied = node->offset + node->length;
	}
	fputs(formula + copied, out);
	fclose(out);
	for (char *c = translation->text; (c = strpbrk(c, "\r\n"));)
		*c = ' ';
	wrap(translation->text);
}

void free_translation(struct translation *translation)
{
	free(translation->text);
	free_names(&translation->uses);
	free(translation->obstacle);
	free(translation->absent);
	*translation = (struct translation){ translation->events, translation->metrics,
					     translation->own_name, translation->type };
}
