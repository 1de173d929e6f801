// SPDX-License-Identifier: GPL-2.0
/* The records of a measurement: one for each item in each aggregate that has its events. */
#include "lib/count/results.h"
#include "lib/machine/assumptions.h"
#include "lib/plan/multiplex.h"

struct kept {
	struct sum sum;
	unsigned int runs;	/* in which it was counted */
};

static enum kind kind_of(const struct node *node)
{
	if (node->degree > 0)
		return KIND_COUNT;
	return node->per_time ? KIND_RATE : KIND_RATIO;
}

const char *metric_role(const struct metric *metric)
{
	const char *role = metric_place(metric, FIELD_ROLE);

	if (role || !metric_place(metric, FIELD_GROUP))
		return role;
	if (metric_in_group(metric, "topdown"))
		return ROLE_SLOTS;
	return metric_in_group(metric, "stalls") ? ROLE_STALLS : NULL;
}

/* One PMU's part is not the socket's traffic, and one core type's part not the task's. */
static bool leaves_role_to_whole(const struct selection *selection, const struct metric *metric)
{
	const struct item *whole;

	if (!metric || !metric->scope)
		return false;
	whole = selection_find(selection, metric->section->name);
	return metric->scope->per_socket || (whole && whole->metric && whole->metric->adds_types &&
					     metric_text(whole->metric, FIELD_ROLE));
}

struct record describe_item(const struct selection *selection, const struct item *item)
{
	const struct node *node = &selection->binder.graph.node[item->node];
	const struct metric *metric = item->metric;
	struct record record = {
		.socket = NO_SOCKET, .event = item->name, .unit = item->unit, .kind = kind_of(node),
		.parent = item->parent ? item->parent->name : NULL, .estimate = node->estimate,
		.decimals = item->decimals, .depth = item->depth, .is_sum = node->shape == SHAPE_SUM,
		.has_share = selection->with_shares, .has_threshold = item->has_threshold,
	};

	if (metric) {
		record.role = metric_role(metric);
		record.label = metric_place(metric, FIELD_LABEL);
		record.advice = metric_place(metric, FIELD_ADVICE);
		record.core_type = metric->scope ? metric->scope->name : NULL;
	}
	if (*item->role || leaves_role_to_whole(selection, metric))
		record.role = item->role;
	return record;
}

static void free_aggr(const struct results *results, struct aggr *aggr)
{
	for (size_t i = 0; aggr->row && i < results->selection->nr; i++)
		free(aggr->row[i].value);
	free(aggr->row);
	free(aggr->sum);
	free(aggr->kept);
	free(aggr->target);
	free(aggr);
}

struct aggr *results_aggr(struct results *results, int socket, const char *target, int order)
{
	char *key __free(text) = format("%d %s", socket, target ?: "");
	size_t *known = key ? map_find(&results->by_key, key, strlen(key)) : NULL;
	struct aggr *aggr;

	if (known)
		return (struct aggr *)*known;
	if (!key || !new_array(aggr, 1))
		return NULL;
	*aggr = (struct aggr){ socket, order, target ? as_utf8(target) : NULL };
	if (!new_array(aggr->sum, results->plan->nr_counters) ||
	    !new_array(aggr->row, results->selection->nr) ||
	    !push(results->aggr, results->nr_aggrs, aggr)) {
		free_aggr(results, aggr);
		return NULL;
	}
	map_set(&results->by_key, key, strlen(key), (size_t)aggr);
	return aggr;
}

struct aggr *results_numbered(struct results *results, int socket, const char *kind, int number)
{
	char target[32];

	snprintf(target, sizeof(target), "%s:%d", kind ?: "", number);
	return results_aggr(results, socket, kind ? target : NULL, kind ? number : 0);
}

void results_break(struct results *results, size_t counter, const char *reason)
{
	for_each_aggr(results, aggr) {
		aggr->sum[counter].broken = true;
		aggr->sum[counter].reason = reason;
	}
}

void results_clear(struct results *results)
{
	for_each_aggr(results, aggr)
		memset(aggr->sum, 0, results->plan->nr_counters * sizeof(*aggr->sum));
}

static int compare_aggrs(const void *first, const void *second)
{
	const struct aggr *a = *(const struct aggr **)first, *b = *(const struct aggr **)second;

	return a->socket - b->socket ?: a->order - b->order;
}

/* An item is shown where one of its events is counted. One that has none is where it would be. */
static void choose_rows(const struct results *results, struct aggr *aggr, bool *present)
{
	const struct plan *plan = results->plan;

	for (size_t i = 0; i < plan->nr_steps; i++) {
		const struct step *step = &plan->step[i];

		present[i] = step->node->op == OP_EVENT && aggr->sum[step->counter].nr;
		for (int j = 0; j < op_arity(step->node->op); j++)
			present[i] |= present[step->arg[j]];
	}
	for (size_t i = 0; i < results->selection->nr; i++) {
		const struct step *step = &plan->step[plan->output[i].value];

		aggr->row[i].shown |= present[plan->output[i].value] ||
				      (step->group == NO_GROUP &&
				       (!results->of_command || results->nr_aggrs == 1 ||
					step->node->per_socket == (aggr->socket != NO_SOCKET)));
	}
}

static void add_record(struct results *results, struct aggr *aggr, size_t index)
{
	const struct plan *plan = results->plan;
	const struct node *node = plan->step[plan->output[index].value].node;
	struct records *records = &results->records;
	struct record record;

	if (!aggr->row[index].shown)
		return;
	record = describe_item(results->selection, &results->selection->item[index]);
	record.socket = aggr->socket;
	record.target = aggr->target;
	record.name = aggr->name;
	record.has_parts = plan->has_parts && node->shape == SHAPE_RATIO;
	aggr->row[index].place = records->nr;
	aggr->row[index].shown = push(records->record, records->nr, record);
}

/* Aggregate by aggregate; but event by event if there is no metric. */
void results_arrange(struct results *results)
{
	const struct selection *selection = results->selection;
	size_t nr_items = selection->nr, nr_aggrs = results->nr_aggrs;
	bool all_events = true, *present;

	free_records(&results->records);
	results->records = (struct records){ .lacks_parts = selection->left_out.nr };
	free(results->step);
	if (!new_array(results->step, results->plan->nr_steps) ||
	    !new_array(present, results->plan->nr_steps))
		return;
	if (nr_aggrs)
		qsort(results->aggr, nr_aggrs, sizeof(*results->aggr), compare_aggrs);
	for_each_aggr(results, aggr)
		choose_rows(results, aggr, present);
	free(present);

	for (size_t i = 0; i < nr_items; i++)
		all_events &= selection->item[i].is_event;
	for (size_t i = 0; i < nr_items * nr_aggrs; i++)
		add_record(results, results->aggr[all_events ? i % nr_aggrs : i / nr_items],
			   all_events ? i / nr_aggrs : i % nr_items);
}

/* A sum that lacks something and does not say why has had to wait for a counter. */
static const char *reason_for(struct results *results, const struct counter *counter,
			      const struct sum *sum)
{
	const struct plan *plan = results->plan;

	if (counter->unbroken && (sum->broken || counter->group == NO_GROUP))
		return "an occupancy has no value unless it keeps its counter throughout";
	if (!sum->nr)
		return WHY_OFFLINE;
	if (sum->reason || sum->running >= sum->wanted)
		return sum->reason;
	if (!results->waited && !new_array(results->waited, plan->nr_groups))
		return NULL;
	if (!results->waited[counter->group])
		results->waited[counter->group] = multiplex_reason(plan, &plan->group[counter->group]);
	return results->waited[counter->group];
}

/* Whether a formula for SMT has to make up for threads that are offline. */
static bool needs_pairs(const struct results *results, const struct aggr *aggr, size_t item)
{
	bool any = false;

	for (size_t i = 0; i < results->plan->nr_counters; i++)
		any |= aggr->sum[i].lone != 0;
	return any && (results->selection->item[item].constants & 1U << CONSTANT_SMT_ON);
}

/* Calls @take for each item that @aggr shows, with the steps set for it. */
static void evaluate_aggr(struct results *results, struct aggr *aggr, struct record *records,
			  void (*take)(struct results *, struct aggr *, size_t, struct record *))
{
	struct counts counts = {
		aggr->sum, aggr->seconds, aggr->socket, results->user_ns, results->system_ns
	};
	const struct plan *plan = results->plan;
	bool done = false;

	if (is_missing(counts.user_ns))
		counts.user_ns.reason = counts.system_ns.reason = "it is known only of a whole run";
	for (size_t i = 0; i < plan->nr_counters; i++)
		aggr->sum[i].reason = reason_for(results, &plan->counter[i], &aggr->sum[i]);
	for (size_t i = 0; i < results->selection->nr; i++) {
		bool in_pairs = results->selection->item[i].constants && needs_pairs(results, aggr, i);

		if (!aggr->row[i].shown)
			continue;
		if (!done || in_pairs != counts.in_pairs) {
			counts.in_pairs = in_pairs;
			evaluate(plan, &counts, results->step);
		}
		done = true;
		take(results, aggr, i, records);
	}
}

static const char *why_stale(const struct results *results, const struct aggr *aggr, size_t item)
{
	if (results->repeated && results->records.is_total && !results->runs)
		return "no run of the command came to its end";
	return aggr->stale & results->selection->item[item].constants ? WHY_TOPOLOGY :
									aggr->row[item].stale;
}

/* The sample standard deviation. */
static struct value spread_of(const struct row *row)
{
	long double mean = 0, squares = 0;

	if (row->nr < 2)
		return (struct value){};
	for (size_t i = 0; i < row->nr; i++)
		mean += row->value[i];
	mean /= row->nr;
	for (size_t i = 0; i < row->nr; i++)
		squares += (row->value[i] - mean) * (row->value[i] - mean);
	return (struct value){ sqrtl(squares / (row->nr - 1)), 1 };
}

static void set_record(struct results *results, struct aggr *aggr, size_t item,
		       struct record *records)
{
	const struct outputs *output = &results->plan->output[item];
	const struct step *step = &results->plan->step[output->value];
	const char *stale = why_stale(results, aggr, item);
	const struct row *row = &aggr->row[item];
	struct record *record = &records[row->place];

	record->time = results->records.time;
	record->is_total = results->records.is_total;
	record->value = results->step[output->value];
	if (record->has_parts) {
		record->num = results->step[output->num];
		record->den = results->step[output->den];
	}
	record->share = results->step[output->share];
	if (stale)
		record->value = record->num = record->den = record->share =
			(struct value){ .reason = stale };
	record->flagged = record->has_threshold && !is_missing(record->value) &&
			  !is_missing(results->step[output->threshold]) &&
			  results->step[output->threshold].amount;
	record->mixed = step->group == MANY_GROUPS && step->node->shape != SHAPE_SUM &&
			quality_of(record->value) == QUALITY_PARTIAL;
	record->has_command = results->has_command && record->is_total;
	record->failed = results->failed;
	record->repeated = results->repeated;
	record->values = row->value;
	record->runs = row->nr;
	record->stddev = spread_of(row);
}

static void add_notes(struct results *results)
{
	struct names *notes = &results->records.notes;

	for (size_t i = 0; i < results->selection->notes.nr; i++)
		names_add_copy(notes, results->selection->notes.name[i]);
	if (results->selection->user_only)
		names_add(notes, format("User space only: %s.",
					"kernel.perf_event_paranoid hides the kernel's share"));
	if (plan_leaves_out_guests(results->plan))
		names_add(notes, format(GUESTS_LEFT_OUT));
}

void results_update(struct results *results, enum span span, double time)
{
	struct records *records = &results->records;
	struct record *record = records->record;

	free(records->so_far);
	records->so_far = NULL;
	if (span == SPAN_SO_FAR && record && new_array(records->so_far, records->nr))
		record = memcpy(records->so_far, record, records->nr * sizeof(*record));
	records->time = time;
	records->is_total = span == SPAN_TOTAL;
	free_names(&records->notes);
	if (records->is_total)
		add_notes(results);
	for_each_aggr(results, aggr)
		if (records->nr)
			evaluate_aggr(results, aggr, record, set_record);
}

static void keep(struct kept *kept, const struct sum *sum)
{
	kept->sum.nr = MAX(kept->sum.nr, sum->nr);
	kept->sum.wanted += sum->wanted;
	kept->sum.reason = kept->sum.reason ?: sum->reason;
	if (is_missing(sum_value(sum)))
		return;
	kept->sum.amount += sum->amount;
	kept->sum.lone += sum->lone;
	kept->sum.running += sum->running;
	kept->runs++;
}

/* The mean is worked out from the counts, which include those that a formula does not fit. */
static void keep_value(struct results *results, struct aggr *aggr, size_t item, struct record *unused)
{
	struct value value = results->step[results->plan->output[item].value];
	struct row *row = &aggr->row[item];

	if (aggr->stale & results->selection->item[item].constants)
		row->stale = WHY_TOPOLOGY;
	else if (!is_missing(value))
		push(row->value, row->nr, value.amount);
}

void results_keep_run(struct results *results)
{
	const struct plan *plan = results->plan;

	for_each_aggr(results, aggr) {
		if (!aggr->kept)
			new_array(aggr->kept, plan->nr_counters);
		for (size_t i = 0; i < plan->nr_counters; i++)
			keep(&aggr->kept[i], &aggr->sum[i]);
		aggr->kept_seconds += aggr->seconds;
		evaluate_aggr(results, aggr, NULL, keep_value);
	}
	results->kept_user_ns += results->user_ns.amount;
	results->kept_system_ns += results->system_ns.amount;
	results->runs++;
}

void results_average(struct results *results)
{
	for_each_aggr(results, aggr) {
		for (size_t i = 0; i < results->plan->nr_counters; i++) {
			struct kept kept = aggr->kept ? aggr->kept[i] : (struct kept){};
			struct sum *sum = &aggr->sum[i];

			*sum = kept.sum;
			sum->amount /= kept.runs ?: 1;
			sum->lone /= kept.runs ?: 1;
			sum->running /= results->runs;
			sum->wanted /= results->runs;
			sum->broken = !kept.runs;
		}
		aggr->seconds = aggr->kept_seconds / results->runs;
	}
	results->user_ns.amount = results->kept_user_ns / results->runs;
	results->system_ns.amount = results->kept_system_ns / results->runs;
}

void free_results(struct results *results)
{
	for_each_aggr(results, aggr)
		free_aggr(results, aggr);
	free(results->aggr);
	free_map(&results->by_key);
	free_records(&results->records);
	free(results->step);
	free(results->waited);
}
