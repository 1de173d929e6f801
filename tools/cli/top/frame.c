// SPDX-License-Identifier: GPL-2.0
/* Applies the metrics' formulas to the accounts. */
#include <inttypes.h>

#include "cli/top/frame.h"
#include "lib/account/sums.h"
#include "lib/machine/assumptions.h"

#define WHY_REST	"the unaccounted part is a difference of two kinds of event"

static void mark_if_skewed(const struct frame *frame, const struct coverage *coverage,
			   struct value *rate)
{
	if (coverage->skew_ns <= frame->seconds * NSEC_PER_SEC / MAX_SKEW_PART)
		return;
	rate->estimate = true;
	rate->reason = rate->reason ?: "top was held up between its reads of the CPUs";
}

static void evaluate_sums(const struct frame *frame, struct sum *sum, struct value *value)
{
	const struct session *tasks = &frame->sources->tasks;
	struct value *step;

	new_array(step, tasks->plan.nr_steps);
	evaluate(&tasks->plan, &(struct counts){ sum, frame->seconds, NO_SOCKET }, step);
	for (size_t i = 0; i < tasks->selection.nr; i++)
		value[i] = step[tasks->plan.output[i].value];
	free(step);
}

static long double amount_of(const struct frame *frame, const struct frame_row *row,
			     enum top_metric metric)
{
	struct value value = frame_value(frame, row, metric);

	return is_missing(value) ? 0 : value.amount;
}

static void fill_row(const struct frame *frame, const struct accounts *accounts,
		     const struct account *account, struct frame_row *row)
{
	const struct coverage *coverage = &accounts->coverage[frame->span];
	const struct selection *selection = &frame->sources->tasks.selection;
	struct sum *sum;

	row->id = account->id;
	row->cpus = account_seen(accounts, account, frame->span);
	row->cpus.amount = account->cpu_ns[frame->span] / frame->seconds / NSEC_PER_SEC;
	mark_if_skewed(frame, coverage, &row->cpus);

	new_array(sum, accounts->nr_counters);
	new_array(row->value, selection->nr);
	new_array(row->on_socket, frame->socket_ids->nr);
	for (size_t i = 0; i < frame->socket_ids->nr; i++) {
		struct socket_reads *on = &row->on_socket[i];

		account_socket_sums(accounts, account, frame->span, frame->socket_ids->id[i], sum);
		evaluate_sums(frame, sum, row->value);
		on->remote = amount_of(frame, row, DRAM_BANDWIDTH) * amount_of(frame, row, REMOTE_SHARE) / 100;
		on->local = amount_of(frame, row, DRAM_BANDWIDTH) - on->remote;
	}
	account_sums(accounts, account, frame->span, sum);
	evaluate_sums(frame, sum, row->value);
	for (size_t i = 0; i < selection->nr; i++) {
		if (selection->item[i].constants & coverage->stale)
			row->value[i] = (struct value){ .reason = WHY_TOPOLOGY };
		else if (frame->item[i].kind == KIND_RATE)
			mark_if_skewed(frame, coverage, &row->value[i]);
	}
	free(sum);
}

char *one_line(const char *text)
{
	char *copy = printable(text);

	for (char *tab = copy; tab && (tab = strchr(tab, '\t'));)
		*tab = '?';
	return copy;
}

static void name_row(struct frame *frame, const struct row_account *account, struct frame_row *row)
{
	const char *own = account->sum.name ?: "?";
	char *shown __free(text) = printable(own);

	frame->has_names |= !!account->named;
	if (frame->kind->is_cgroup) {
		row->target = format("cgroup:%s", shown);
		row->name = printable(account->named ?: own);
		row->label = one_line(account->ambiguous ? own : row->name);
		row->path = one_line(own);
	} else {
		row->target = format("pid:%" PRIu64, row->id);
		row->name = printable(own);
		row->label = one_line(own);
		row->container = one_line(account->named);
	}
}

static void fill_extra_row(const struct frame *frame, const struct accounts *accounts,
			   const struct account *account, const char *name, struct frame_row *row)
{
	fill_row(frame, accounts, account, row);
	row->target = format("%s", name);
	row->name = format("%s", name);
	row->label = format("(%s)", name);
}

struct value frame_value(const struct frame *frame, const struct frame_row *row,
			 enum top_metric metric)
{
	int item = frame->sources->item[metric];

	return item >= 0 && row->value ? row->value[item] : (struct value){};
}

static long double sum_of_rows(const struct frame *frame, enum top_metric metric)
{
	long double sum = amount_of(frame, &frame->others, metric);

	for (size_t i = 0; i < frame->nr; i++)
		sum += amount_of(frame, &frame->row[i], metric);
	return sum;
}

/*
 * Where the sockets' reads are known, the rest is what the rows leave of them. That is an
 * estimate: the two come from different events, and are read a moment apart.
 */
static void widen_rest(struct frame *frame, enum top_metric metric)
{
	const struct records *sockets = &frame->sockets;
	struct value all = { .counted = 1, .estimate = true, .reason = WHY_REST };
	int item = frame->sources->item[metric];
	bool found = false;

	for (size_t i = 0; item >= 0 && i < sockets->nr; i++) {
		const struct record *socket = &sockets->record[i];

		if (!same_text(socket->role, ROLE_MEMORY_READ) ||
		    strcasecmp(socket->unit, frame->item[item].unit))
			continue;
		all.amount += socket->value.amount;
		if (socket->value.counted < all.counted)
			all.reason = socket->value.reason;
		all.counted = MIN(all.counted, socket->value.counted);
		found = true;
	}
	if (!found)
		return;
	all.amount = MAX(all.amount - sum_of_rows(frame, metric), 0);
	frame->rest.value[item] = all;
}

static void set_share(const struct frame *frame, struct frame_row *row, long double all)
{
	row->share = frame_value(frame, row, DRAM_BYTES);
	row->share.amount *= 100 / all;
}

static void set_shares(struct frame *frame)
{
	long double all = sum_of_rows(frame, DRAM_BYTES) + amount_of(frame, &frame->rest, DRAM_BYTES);

	for (size_t i = 0; i < frame->nr; i++)
		set_share(frame, &frame->row[i], all);
	set_share(frame, &frame->rest, all);
	set_share(frame, &frame->others, all);
}

void frame_fill(struct frame *frame, const struct accounts *accounts, enum span span, double seconds)
{
	const struct selection *selection = &frame->sources->tasks.selection;
	const struct records *sockets = &frame->sources->sockets.results.records;
	struct row_accounts rows __free(row_accounts) = rows_make(frame->grouping, accounts, span);

	free_frame(frame);
	frame->span = span;
	frame->seconds = seconds;
	frame->lost_records = accounts->coverage[span].lost_records;
	frame->why_partial = accounts->coverage[span].why_blind;
	if (span == SPAN_INTERVAL)
		saturation_add(frame->saturation, sockets, seconds);
	frame->sockets = *saturation_records(frame->saturation, sockets);
	frame->socket_ids = &accounts->sockets;
	new_array(frame->item, selection->nr);
	for (size_t i = 0; i < selection->nr; i++)
		frame->item[i] = describe_item(selection, &selection->item[i]);

	frame->nr = rows.nr;
	new_array(frame->row, frame->nr);
	for (size_t i = 0; i < frame->nr; i++) {
		fill_row(frame, accounts, &rows.row[i].sum, &frame->row[i]);
		name_row(frame, &rows.row[i], &frame->row[i]);
	}
	fill_extra_row(frame, accounts, &accounts->rest, "unaccounted", &frame->rest);
	if (rows.others.usage[span])
		fill_extra_row(frame, accounts, &rows.others, "others", &frame->others);
	widen_rest(frame, DRAM_BYTES);
	widen_rest(frame, DRAM_BANDWIDTH);
	set_shares(frame);
}

static void add_record(struct records *records, const struct frame_row *row, struct record record,
		       struct value value)
{
	record.time = records->time;
	record.is_total = records->is_total;
	record.target = row->target;
	record.name = row->name;
	record.container = row->container;
	record.value = value;
	*append(records->record, records->nr) = record;
}

static void add_reads(struct records *records, const struct frame *frame, const struct frame_row *row)
{
	const int *items = frame->sources->item;

	for (const int *item = items; row->value && item <= &items[DRAM_BANDWIDTH]; item++)
		if (*item >= 0)
			add_record(records, row, frame->item[*item], row->value[*item]);
}

struct records frame_records(const struct frame *frame, double time)
{
	static const struct record cpus = {
		.socket = NO_SOCKET, .event = "cpus_utilized", .unit = "CPUs", .kind = KIND_RATE,
		.decimals = ANY_DECIMALS,
	};
	struct records records = { .time = time, .is_total = frame->span == SPAN_TOTAL };
	const struct sources *sources = frame->sources;

	for (size_t i = 0; i < frame->sockets.nr; i++) {
		*append(records.record, records.nr) = frame->sockets.record[i];
		records.record[i].time = time;
	}
	for (const struct frame_row *row = frame->row; row < frame->row + frame->nr; row++) {
		for (size_t i = 0; i < sources->tasks.selection.nr; i++)
			if (sources->tasks.selection.item[i].metric)
				add_record(&records, row, frame->item[i], row->value[i]);
		add_record(&records, row, cpus, row->cpus);
	}
	add_reads(&records, frame, &frame->others);
	add_reads(&records, frame, &frame->rest);
	return records;
}

static void free_row(struct frame_row *row)
{
	free(row->target);
	free(row->name);
	free(row->label);
	free(row->container);
	free(row->path);
	free(row->value);
	free(row->on_socket);
}

void free_frame(struct frame *frame)
{
	for (size_t i = 0; i < frame->nr; i++)
		free_row(&frame->row[i]);
	free_row(&frame->rest);
	free_row(&frame->others);
	free(frame->row);
	free(frame->item);
	*frame = (struct frame){
		frame->sources, frame->kind, frame->grouping, frame->saturation, frame->peak_advice,
		frame->has_names,
	};
}
