// SPDX-License-Identifier: GPL-2.0
/* Turns lists of events, metrics and groups into items, each with its node in the graph. */
#include <math.h>

#include "lib/formula/scope.h"
#include "lib/plan/selection.h"

#define MAX_DECIMALS	12

static struct catalog *catalog_of(struct selection *selection)
{
	catalog_load(&selection->catalog);
	return &selection->catalog;
}

struct binder *binder_of(struct selection *selection)
{
	selection->binder.machine = selection->catalog.constants.machine;
	selection->binder.catalog = &selection->catalog;
	return &selection->binder;
}

/* Enough decimals to show a single count. */
static int decimals_for(double scale)
{
	double decimals = fmax(ceil(-log10(scale)) + 1, 2);

	if (scale == floor(scale))
		return 0;
	return decimals <= MAX_DECIMALS ? decimals : ANY_DECIMALS;
}

struct item *selection_find(const struct selection *selection, const char *name)
{
	size_t *index = map_find(&selection->by_name, name, strlen(name));

	return index ? &selection->item[*index] : NULL;
}

static struct item *add_item(struct selection *selection, const char *name, const char *unit)
{
	char *copy = must(strdup(name));
	struct item *item = copy ? append(selection->item, selection->nr) : NULL;

	if (!item) {
		free(copy);
		return &selection->spare;
	}
	item->name = copy;
	snprintf(item->unit, UNIT_SIZE, "%s", unit);
	map_set(&selection->by_name, name, strlen(name), selection->nr - 1);
	return item;
}

void selection_leave_out(struct selection *selection, const char *name, const char *why)
{
	char *text __free(text) = format("%s is left out: %s", name, why);

	names_add(&selection->left_out, printable(text));
}

int select_file(struct selection *selection, const char *path, struct problem *problem)
{
	return catalog_add_path(catalog_of(selection), path, problem);
}

/* Puts what the user typed before a message that has no place in a file. */
static int blame(const char *spelling, int error, struct problem *problem)
{
	char *text __free(text) = must(strdup(problem->text));

	if (text && !problem->source && !starts_with(text, spelling))
		fail(problem, "%.150s: %.350s", spelling, text);
	return error;
}

static int add_metric(struct selection *selection, const struct metric *metric, const char *name,
		      bool optional, struct problem *problem);

/* A ratio with a formula for each type of core stands for all of them. Returns whether it is one. */
static bool add_each_type(struct selection *selection, const struct metric *whole, bool optional)
{
	struct names lacking __free(names) = {};
	bool any = false;

	for_each_core_type(selection->binder.machine, type) {
		const struct metric *part = scope_find(&selection->catalog, type, whole->name);
		const struct binding *binding;
		struct problem ignored;

		if (part && !bind_metric(&selection->binder, part, &binding, &ignored) &&
		    !binding->adds_up)
			any |= !add_metric(selection, part, part->name, optional, &ignored);
		else
			names_add(&lacking, format("%s/%s/", type->name, whole->name));
	}
	for (size_t i = 0; any && i < lacking.nr; i++)
		selection_leave_out(selection, lacking.name[i], "this type of core has no formula");
	return any;
}

static int add_metric(struct selection *selection, const struct metric *metric, const char *name,
		      bool optional, struct problem *problem)
{
	struct item *item = selection_find(selection, name);
	const struct binding *binding;
	int ret;

	if (item) {
		item->optional &= optional;
		return 0;
	}
	ret = bind_metric(binder_of(selection), metric, &binding, problem);
	if (ret == -ENOENT && metric->adds_types && add_each_type(selection, metric, optional))
		return 0;
	/* A shipped file is not the user's to mend. */
	if (ret && metric->file->shipped)
		problem->source = NULL;
	if (ret)
		return optional ? ret : blame(name, ret, problem);

	item = add_item(selection, name, binding->unit);
	item->node = binding->checked;
	item->constants = binding->constants;
	item->metric = metric;
	item->optional = optional;
	item->decimals = binding->formula ? decimals_for(binding->formula->scale) : ANY_DECIMALS;
	return 0;
}

/* The name of a kernel metric, even if it was spelt by its number; NULL for a sum of members. */
static const char *kernel_name(const struct event *event)
{
	uint64_t number = event->encoding.config[0] & DERIVED_CONFIG_METRIC;
	const struct names *names = number && !event->alias ? pmu_aliases(event->pmu) : NULL;

	for (size_t i = 0; names && i < names->nr; i++) {
		struct problem ignored;
		struct event named;

		if (!event_from_terms(event->pmu, names->name[i], &named, NULL, &ignored) &&
		    named.encoding.config[0] == number)
			return names->name[i];
	}
	return event->alias;
}

/* The kernel holds a sum at its highest value, unless it is asked for the true one. */
static const char *prepare_derived(struct selection *selection, struct event *event)
{
	uint64_t *config = event->encoding.config;
	const char *name;

	if (!pmu_is_derived(event->pmu) || (config[0] & DERIVED_CONFIG_OPERAND))
		return NULL;
	config[0] |= DERIVED_CONFIG_SIGNED;
	name = kernel_name(event);
	return name ? bind_kernel_estimate(binder_of(selection), name) : NULL;
}

/* Records need names of their own: NAME, NAME#2 and so on. NULL if these @braces have it already. */
static char *unused_name(const struct selection *selection, const char *name, size_t braces)
{
	char *unused = must(strdup(name));
	const struct item *taken;

	for (size_t number = 2; unused && (taken = selection_find(selection, unused)); number++) {
		free(unused);
		if (taken->braces == braces)
			return NULL;
		unused = format("%s#%zu", name, number);
	}
	return unused;
}

/* Such a name is the event's spelling too. */
static char *without_number(const char *spelling)
{
	const char *mark = strrchr(spelling, '#');
	uint64_t number;

	if (mark && mark > spelling && parse_u64(mark + 1, &number))
		return must(strndup(spelling, mark - spelling));
	return must(strdup(spelling));
}

static int add_events(struct selection *selection, const char *spelling, struct events *events,
		      size_t braces, struct problem *problem)
{
	char *name __free(text) = unused_name(selection, events->label ?: spelling, braces);
	struct graph *graph = &binder_of(selection)->graph;
	const struct event *first = events->event;
	size_t sum = graph_number(graph, 0);
	struct item *item;

	if (!name) {
		fail(problem, "'%.200s' is listed twice", events->label ?: spelling);
		return -EEXIST;
	}
	for (struct event *event = events->event; event < first + events->nr; event++) {
		const char *estimate = prepare_derived(selection, event);
		size_t node = graph_scale(graph, graph_event(selection->catalog.constants.machine,
							     graph, event, name), event->scale);

		if (strcmp(event->unit, first->unit))
			return fail(problem, "%.200s: %s and %s count it in different units",
				    spelling, first->pmu->name, event->pmu->name);
		sum = graph_binary(graph, OP_ADD, sum, graph_estimate(graph, node, estimate));
	}
	item = add_item(selection, name, first->unit);
	item->node = sum;
	item->decimals = decimals_for(first->scale);
	item->is_event = true;
	item->braces = braces;
	item->modifiers = first->modifiers & (EVENT_PINNED | EVENT_WEAK);
	return 0;
}

/* perf's names for the times that it measures itself. Returns whether @name is one. */
static bool add_time(struct selection *selection, const char *name)
{
	struct graph *graph = &binder_of(selection)->graph;
	size_t node;

	if (same_name(name, "duration_time"))
		node = graph_scale(graph, graph_time(graph), NSEC_PER_SEC);
	else if (same_name(name, "user_time"))
		node = graph_cpu_time(graph, OP_USER_TIME);
	else if (same_name(name, "system_time"))
		node = graph_cpu_time(graph, OP_SYSTEM_TIME);
	else
		return false;
	if (!selection_find(selection, name))
		add_item(selection, name, "ns")->node = node;
	return true;
}

/* perf also lists the constants of formulas as events. Returns whether @name is one. */
static bool add_constant(struct selection *selection, const char *name)
{
	int constant = constant_named(name);
	struct item *item;

	if (constant < 0 || selection_find(selection, name))
		return constant >= 0;
	item = add_item(selection, name, "");
	item->constants = 1U << constant;
	item->node = bind_constant(binder_of(selection), constant);
	return true;
}

/* The kernel has only the sum of a metric, without the conditions that its counts must meet. */
static bool needs_checks(struct selection *selection, const char *name, const struct event *event)
{
	const struct metric *metric = pmu_is_derived(event->pmu) && !strchr(name, '/') ?
				      catalog_find(catalog_of(selection), name) : NULL;
	const struct binding *binding;
	struct problem ignored;

	return metric && !bind_metric(binder_of(selection), metric, &binding, &ignored) &&
	       binding->checks.nr;
}

/* The catalog is read only for a name that sysfs lacks, and perf is asked last of all. */
static int add_spelling(struct selection *selection, const char *spelling, const char *modifiers,
			struct problem *problem)
{
	struct machine *machine = selection->catalog.constants.machine;
	const struct metric *metric = catalog_find(&selection->catalog, spelling);
	char *plain __free(text) = without_number(spelling);
	struct events events __free(events) = {};
	struct problem why;
	int ret = -ENOENT;

	if (!plain)
		return no_memory(problem);
	if (add_time(selection, spelling))
		return 0;
	if (!metric || !metric->file->for_this_run)
		ret = event_resolve(machine, plain, SEARCH_SYSFS, &events, problem);
	if (ret == -ENOENT || (!ret && !modifiers && needs_checks(selection, spelling, events.event))) {
		metric = scope_find_spelt(catalog_of(selection), spelling);
		if (metric && modifiers)
			return fail(problem, "%s: the command works this metric out, so %s", spelling,
				    "it cannot be in braces");
		if (metric)
			return add_metric(selection, metric, spelling, false, problem);
		if (add_constant(selection, spelling))
			return 0;
		ret = event_resolve(machine, plain, SEARCH_ALL, &events, problem);
	}
	if (ret == -ENOENT && (catalog_explain_unused(&selection->catalog, spelling, &why) ||
			       catalog_explain_perfs_name(&selection->catalog, spelling, &why)))
		*problem = why;
	if (ret)
		return blame(spelling, ret, problem);

	for (size_t i = 0; modifiers && i < events.nr; i++)
		event_modify(&events.event[i], modifiers);
	return add_events(selection, spelling, &events, modifiers ? selection->nr_braces : 0, problem);
}

/* A pattern over tracepoints stands for each of them. */
static int add_pattern(struct selection *selection, const char *spelling, const char *modifiers,
		       struct problem *problem)
{
	struct names names __free(names) = tracepoints_matching(binder_of(selection)->machine,
								spelling);
	int ret = names.nr ? 0 : add_spelling(selection, spelling, modifiers, problem);

	for (size_t i = 0; i < names.nr && !ret; i++)
		ret = add_spelling(selection, names.name[i], modifiers, problem);
	return ret;
}

/* The first of @stops that is neither between the slashes of an event nor in quotes there. */
static char *find_outside(char *text, const char *stops)
{
	bool in_terms = false, quoted = false;

	for (; *text && (in_terms || !strchr(stops, *text)); text++) {
		quoted ^= in_terms && *text == '\'';
		in_terms ^= !quoted && *text == '/';
	}
	return text;
}

/* @modifiers is NULL outside braces. */
static int add_list(struct selection *selection, char *list, const char *modifiers,
		    struct problem *problem)
{
	int ret = 0;

	while (list && !ret) {
		char *end = find_outside(list, ","), *spelling = list;

		list = *end ? end + 1 : NULL;
		*end = '\0';
		spelling = trim(spelling);
		if (*spelling)
			ret = add_pattern(selection, spelling, modifiers, problem);
	}
	return ret;
}

/* Takes "MEMBERS}:MODIFIERS" off @rest. */
static int add_braces(struct selection *selection, char **rest, struct problem *problem)
{
	char *members = *rest, *close = find_outside(members, "{}"), *modifiers;

	if (*close != '}')
		return fail(problem, *close ? "a group cannot hold another" : "a '{' is never closed");
	*close = '\0';
	*rest = close + 1;
	modifiers = trim(strsep(rest, ","));
	modifiers += *modifiers == ':';
	if (modifiers[strspn(modifiers, MODIFIER_LETTERS)])
		return fail(problem, "only the modifiers " MODIFIER_LETTERS " may follow a group");
	selection->nr_braces++;
	return add_list(selection, members, modifiers, problem);
}

int select_events(struct selection *selection, const char *list, struct problem *problem)
{
	char *copy __free(text) = must(strdup(list));
	int ret = 0;

	for (char *rest = copy; rest && !ret;) {
		char *plain = rest, *brace = find_outside(rest, "{}");

		if (*brace == '}')
			return fail(problem, "a '}' has no '{' before it");
		rest = *brace ? brace + 1 : NULL;
		*brace = '\0';
		ret = add_list(selection, plain, NULL, problem);
		if (!ret && rest)
			ret = add_braces(selection, &rest, problem);
	}
	return ret;
}

int select_metric(struct selection *selection, const char *name, struct problem *problem)
{
	struct catalog *catalog = catalog_of(selection);
	const struct metric *metric = scope_find_spelt(catalog, name) ?: catalog_adopt(catalog, name);

	if (!metric)
		return catalog_explain_absence(catalog, name, problem);
	return add_metric(selection, metric, metric->name, false, problem);
}

int select_optional(struct selection *selection, const struct metric *metric,
		    struct problem *problem)
{
	return add_metric(selection, metric, metric->name, true, problem);
}

void select_node(struct selection *selection, const char *name, size_t node)
{
	add_item(selection, name, "")->node = node;
}

int select_on_pmu(struct selection *selection, struct pmu *pmu, const char *name,
		  struct problem *problem)
{
	const struct metric *metric = scope_find(catalog_of(selection), pmu, name);

	return metric ? select_optional(selection, metric, problem) : -ENOENT;
}

void selection_drop(struct selection *selection, const struct item *item)
{
	size_t index = item - selection->item;

	free(item->name);
	memmove(&selection->item[index], item + 1, (--selection->nr - index) * sizeof(*item));
	selection_index(selection);
}

void selection_index(struct selection *selection)
{
	free_map(&selection->by_name);
	for (size_t i = 0; i < selection->nr; i++)
		map_set(&selection->by_name, selection->item[i].name,
			strlen(selection->item[i].name), i);
}

/* Returns 1 if there is no such group. */
static int add_members(struct selection *selection, const char *group, struct problem *problem)
{
	struct catalog *catalog = catalog_of(selection);
	int result = 1;

	for (size_t i = 0; i < catalog->nr; i++) {
		const struct metric *metric = catalog->metric[i];
		struct problem failure;
		int ret;

		if (!metric || metric->implied || !metric_in_group(metric, group))
			continue;
		ret = add_metric(selection, metric, metric->name, true, &failure);
		if (ret && (ret != -ENOENT || result == 1))
			*problem = failure;
		if (ret && ret != -ENOENT)
			return ret;
		/* The shipped groups list what any CPU may have. */
		if (ret && !metric->file->shipped)
			selection_leave_out(selection, metric->name, failure.text);
		result = result ? ret : 0;
	}
	return result;
}

int select_group(struct selection *selection, const char *group, struct problem *problem)
{
	int ret = add_members(selection, group, problem);

	return ret > 0 ? catalog_explain_absence(&selection->catalog, group, problem) : ret;
}

/* As in perf, a name that is both a metric and a group stands for all of them. */
int select_metrics(struct selection *selection, const char *list, struct problem *problem)
{
	struct names names __free(names) = split(list, ",");
	struct catalog *catalog = catalog_of(selection);
	struct map groups __free(map) = catalog_groups(catalog);
	int ret = 0;

	for (size_t i = 0; i < names.nr && !ret; i++) {
		bool is_group = map_find_name(&groups, names.name[i]);

		if (!is_group || catalog_find(catalog, names.name[i]))
			ret = select_metric(selection, names.name[i], problem);
		if (is_group && !ret)
			ret = select_group(selection, names.name[i], problem);
	}
	return ret;
}

/* The share of a sum of ratios is the sum of theirs, so that each can be counted apart. */
void selection_add_shares(struct selection *selection)
{
	struct graph *graph = &selection->binder.graph;
	size_t nr = graph->nr_nodes, whole = selection->item->node, *share;

	new_array(share, nr);
	for (size_t i = 0; i < nr; i++) {
		struct node node = graph->node[i];

		if (graph_adds_ratios(graph, i))
			share[i] = graph_binary(graph, node.op, share[node.arg[0]],
						share[node.arg[1]]);
		else
			share[i] = graph_binary(graph, OP_DIVIDE, i, whole);
	}
	for (size_t i = 0; i < selection->nr; i++)
		selection->item[i].share = share[selection->item[i].node];
	selection->with_shares = true;
	free(share);
}

void free_selection(struct selection *selection)
{
	for (size_t i = 0; i < selection->nr; i++)
		free(selection->item[i].name);
	free(selection->item);
	free_map(&selection->by_name);
	free_names(&selection->left_out);
	free_names(&selection->notes);
	free_binder(&selection->binder);
	free_catalog(&selection->catalog);
}
