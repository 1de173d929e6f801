// SPDX-License-Identifier: GPL-2.0
/* One stretch of counting: level 1, and the parts of one node, over all of the subject. */
#include "cli/why/window.h"
#include "lib/formula/scope.h"
#include "lib/plan/parts.h"

#define SLOTS	"td_slots"
#define CYCLES	"cycles"

static const char *clock_of(const struct window *window)
{
	return target_is_tasks(&window->session.target) ? "task-clock" : "cpu-clock";
}

/* As a metric's operand is, so that it falls back to user space with the others. */
static int select_count(struct selection *selection, const char *event, struct problem *problem)
{
	int ret = select_events(selection, event, problem);
	struct item *item = selection_find(selection, event);

	if (!ret) {
		item->is_event = false;
		item->share = item->node;
	}
	return ret;
}

static const struct metric *find_stack(const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr; i++)
		if (catalog->metric[i] && metric_in_group(catalog->metric[i], "cpi_stack") &&
		    !metric_place(catalog->metric[i], FIELD_PARENT))
			return catalog->metric[i];
	return NULL;
}

static int select_slots(struct window *window, struct problem *problem)
{
	struct selection *selection = &window->session.selection;
	struct problem ignored;

	for_each_core_type(this_machine(), type)
		if (!select_on_pmu(selection, type, SLOTS, &ignored))
			select_group_on_pmu(selection, type, "topdown");
	window->by_type = selection->nr;
	if (window->by_type)
		return 0;
	return select_group(selection, "topdown", problem) ?: select_metric(selection, SLOTS, problem);
}

/* Nehalem has both trees, and its CPI stack goes deeper. */
static int select_top(struct window *window, struct problem *problem)
{
	struct selection *selection = &window->session.selection;
	const struct metric *stack = find_stack(&selection->catalog);
	int ret;

	window->root = stack ? stack->name : NULL;
	if (stack)
		return select_metric(selection, stack->name, problem) ?:
		       select_parts(selection, stack, problem) ?:
		       select_sample(selection, stack, CYCLES, problem);
	ret = select_slots(window, problem);
	if (ret != -ENOENT)
		return ret;
	return select_group(selection, "stalls", problem) ?: select_count(selection, CYCLES, problem);
}

static int select_window(struct session *session, struct problem *problem)
{
	struct selection *selection = &session->selection;
	struct window *window = session->data;
	int ret = subject_select_files(window->subject, selection, problem) ?:
		  select_top(window, problem);
	const struct metric *node = NULL;

	if (!ret && window->node)
		node = scope_find_spelt(&selection->catalog, window->node);
	if (node)
		ret = select_parts(selection, node, problem);
	for (size_t i = 0; i < selection->nr && !ret; i++)
		ret = select_threshold(selection, &selection->item[i], problem);
	/* Cycles and instructions have counters of their own there, so each group can have both. */
	if (!ret && window->root && this_processor()->bound_counters) {
		selection_add_shares(selection);
		selection_find(selection, CYCLES)->share = selection_find(selection, CYCLES)->node;
	}
	return ret ?: select_count(selection, clock_of(window), problem);
}

static bool is_part_of(const struct window *window, const struct item *item, const struct pmu *type,
		       const char *node)
{
	const struct metric *metric = item->metric, *parent;

	if (!metric)
		return false;
	parent = catalog_parent(&window->session.selection.catalog, metric);
	node = node ?: window->root;
	if (node)
		return parent && !strcmp(parent->name, node);
	return !parent && metric->scope == type &&
	       (metric_in_group(metric, "topdown") || metric_in_group(metric, "stalls"));
}

static bool has_parts(const struct window *window, const char *node)
{
	const struct selection *selection = &window->session.selection;

	for (size_t i = 0; i < selection->nr; i++)
		if (is_part_of(window, &selection->item[i], NULL, node))
			return true;
	return false;
}

struct window *window_new(const struct subject *subject, const char *node, int *error,
			  struct problem *problem)
{
	struct window *window;

	new_array(window, 1);
	*window = (struct window){
		subject, node ? format("%s", node) : NULL,
		.session = { subject_target(subject), select_window, window, .tended = true },
	};
	*error = session_prepare(&window->session, problem);
	if (!*error && !window->by_type && !has_parts(window, NULL))
		*error = fail(problem, "this CPU has no events for TopDown or for stalls; %s",
			      "'nhm-uncore profile' shows where the time goes");
	window->has_parts = !*error && node && has_parts(window, node);
	window_clear(window);
	return window;
}

void window_clear(struct window *window)
{
	free_results(&window->sums);
	window->sums = (struct results){ &window->session.selection, &window->session.plan };
	window->seconds = 0;
	window->cpu_seconds = 0;
}

static const struct record *find_record(const struct window *window, const char *name)
{
	const struct records *records = &window->sums.records;

	for (size_t i = 0; i < records->nr; i++)
		if (!strcmp(records->record[i].event, name))
			return &records->record[i];
	return NULL;
}

static double amount_of(const struct window *window, const char *name)
{
	const struct record *record = find_record(window, name);

	return record && !is_missing(record->value) ? record->value.amount : 0;
}

static void add_sum(struct sum *total, const struct sum *sum)
{
	total->amount += sum->amount;
	total->lone += sum->lone;
	total->running += sum->running;
	total->wanted += sum->wanted;
	total->nr += sum->nr;
	total->broken |= sum->broken;
	total->reason = total->reason ?: sum->reason;
}

/* The session keeps each process or cgroup apart, and the question is about them all. */
void window_read(struct window *window, bool last, uint64_t user_ns)
{
	struct aggr *all = results_aggr(&window->sums, NO_SOCKET, NULL, 0);
	struct session *session = &window->session;

	session_read(session, last, user_ns);
	session_records(session, SPAN_INTERVAL);
	for_each_aggr(&session->results, aggr) {
		for (size_t i = 0; i < session->plan.nr_counters; i++)
			add_sum(&all->sum[i], &aggr->sum[i]);
		all->stale |= aggr->stale;
	}
	window->seconds += (double)(session->last_ns - session->before_ns) / NSEC_PER_SEC;
	all->seconds = window->seconds;
	results_arrange(&window->sums);
	results_update(&window->sums, SPAN_TOTAL, window->seconds);
	window->cpu_seconds = amount_of(window, clock_of(window)) / NSEC_PER_SEC;
}

static void make_share(struct record *part, const struct record *root)
{
	if (part->has_share) {
		part->value = part->share;
	} else {
		part->value.amount /= root->value.amount;
		part->value.counted = MIN(part->value.counted, root->value.counted);
	}
	part->value.amount *= 100;
	part->unit = "%";
}

struct parts window_parts(const struct window *window, const struct pmu *type, const char *node)
{
	const struct record *root = window->root ? find_record(window, window->root) : NULL;
	const struct records *records = &window->sums.records;
	struct parts parts = {};

	for (size_t i = 0; i < records->nr; i++) {
		struct record part = records->record[i];

		if (!is_part_of(window, selection_find(&window->session.selection, part.event), type,
				node))
			continue;
		if (root && same_text(part.unit, root->unit))
			make_share(&part, root);
		part.parent = node;
		push(parts.record, parts.nr, part);
	}
	return parts;
}

bool window_knows_parts(const struct window *window, const char *node)
{
	const struct catalog *catalog = &window->session.selection.catalog;
	const struct metric *parent = catalog_find(catalog, node);

	for (size_t i = 0; i < catalog->nr; i++)
		if (catalog->metric[i] && may_be_part_of(catalog->metric[i], parent))
			return true;
	return false;
}

double window_work(const struct window *window, const struct pmu *type)
{
	char *slots __free(text) = type ? format("%s/" SLOTS "/", type->name) : format(SLOTS);

	return amount_of(window, slots) ?: amount_of(window, CYCLES);
}

const char *window_whole(const struct window *window, const struct record *part)
{
	const struct metric *metric = selection_find(&window->session.selection, part->event)->metric;

	if (metric_in_group(metric, "topdown") || metric_in_group(metric, "topdown_level2"))
		return "slots";
	return metric->file->shipped || metric_replaces_shipped(metric) ? "cycles" : NULL;
}

void window_free(struct window *window)
{
	if (!window)
		return;
	free_results(&window->sums);
	free_session(&window->session);
	free(window->node);
	free(window);
}
