// SPDX-License-Identifier: GPL-2.0
/* Hands a profile's stacks to the writers in cli/stacks. */
#include <sys/utsname.h>

#include "cli/process.h"
#include "cli/profile/show.h"
#include "cli/stacks/stacks.h"

/* The items that are the first level of TopDown. */
struct parts {
	const struct profile *profile;
	size_t item[STACKS_MAX_PARTS], nr;
	struct estimate *estimate;
};

static void get_shares(void *data, const double *counts, struct stacks_share *shares)
{
	const struct parts *parts = data;

	estimate_items(parts->profile, counts, parts->estimate);
	for (size_t i = 0; i < parts->nr; i++) {
		const struct estimate *part = &parts->estimate[parts->item[i]];

		shares[i] = (struct stacks_share){
			is_missing(part->value) ? NAN : part->value.amount, part->error
		};
	}
}

static void find_parts(struct parts *parts, struct stacks *stacks)
{
	const struct selection *selection = &parts->profile->session.selection;

	new_array(parts->estimate, selection->nr);
	for (size_t i = 0; i < selection->nr && parts->nr < STACKS_MAX_PARTS; i++) {
		struct record record = describe_item(selection, &selection->item[i]);

		if (record.parent || record.core_type ||
		    (!same_text(record.role, ROLE_SLOTS) && !same_text(record.role, ROLE_STALLS)))
			continue;
		stacks->parts[parts->nr] = record_label(&record);
		parts->item[parts->nr++] = i;
	}
	stacks->nr_parts = parts->nr;
	stacks->get_shares = get_shares;
	stacks->data = parts;
}

struct values {
	struct stacks_value *value;
	size_t nr;
};

static void free_values(struct values *values)
{
	for (size_t i = 0; i < values->nr; i++)
		free((void *)values->value[i].weights);
	free(values->value);
}

static void add_item(struct values *values, const struct profile *profile, const struct item *item)
{
	double *weights = estimate_weights(profile, item);
	const char *unit = !strcasecmp(item->unit, "Bytes") ? "bytes" : *item->unit ? item->unit : "count";

	/* The formats hold whole numbers, and a clock's own unit is too coarse for that. */
	if (weights && item == profile->time) {
		weights[profile->samples.clock] = profile->counter[profile->samples.clock].scale;
		unit = "nanoseconds";
	}
	if (weights)
		push(values->value, values->nr, { item->name, unit, weights });
}

/* A ratio does not add up over stacks, so its events stand in for it. */
static void add_event(struct values *values, const struct profile *profile, size_t first)
{
	const struct plan *plan = &profile->session.plan;
	const struct graph_event *event = plan->counter[first].event;
	double *weights;

	for (size_t i = 0; i < values->nr; i++)
		if (values->value[i].weights[first] || same_text(values->value[i].name, event->spelling))
			return;
	if (is_missing(sum_value(&profile->sum[first])))
		return;
	new_array(weights, profile->samples.nr_counts)[first] = profile->counter[first].scale;
	push(values->value, values->nr, { event->spelling, "count", weights });
}

static struct values find_values(const struct shown *shown, const struct item *first)
{
	const struct profile *profile = shown->profile;
	const struct selection *selection = &profile->session.selection;
	struct values values = {};

	add_item(&values, profile, first);
	if (first != profile->time)
		add_item(&values, profile, profile->time);
	for (const struct item *item = selection->item; item < selection->item + selection->nr; item++)
		if (item != first && item != profile->time)
			add_item(&values, profile, item);
	for (size_t i = 0; i < profile->session.plan.nr_counters; i++)
		add_event(&values, profile, i);
	return values;
}

/* Completes @stacks, with @first as its first value, and writes them. */
static void write_stacks(struct shown *shown, struct stacks stacks, const struct item *first,
			 void (*write)(FILE *out, const struct stacks *stacks))
{
	const struct samples *samples = &shown->profile->samples;
	struct values values __free(values) = find_values(shown, first);
	struct names notes __free(names) = shown_notes(shown);
	struct call_stack *calls __free(array) = NULL;
	uint32_t *frames __free(array) = NULL, *next;
	size_t nr_frames = 0;

	for (size_t i = 0; GUESSED_CALLERS && i < samples->nr_stacks; i++)
		nr_frames += samples->stack[i].depth;
	next = new_array(frames, nr_frames);
	new_array(calls, samples->nr_stacks);
	for (size_t i = 0; i < samples->nr_stacks; i++) {
		const struct stack *stack = &samples->stack[i];

		calls[i] = (struct call_stack){ stack->task, stack->frames, stack->depth, stack->counts };
		if (GUESSED_CALLERS) {
			calls[i].addresses = next;
			calls[i].depth = samples_true_frames(samples, stack, next);
			next += calls[i].depth;
		}
	}
	stacks.addresses = samples->address;
	stacks.nr_addresses = samples->nr_addresses;
	stacks.stack = calls;
	stacks.nr = samples->nr_stacks;
	stacks.nr_counts = samples->nr_counts;
	stacks.values = values.value;
	stacks.nr_values = values.nr;
	stacks.title = shown->output.writer.subject;
	stacks.notes = (const char * const *)notes.name;
	stacks.nr_notes = notes.nr;
	stacks.started_ns = shown->output.writer.start * NSEC_PER_SEC;
	stacks.duration_ns = shown->profile->seconds * NSEC_PER_SEC;
	write(shown->output.display.out, &stacks);
}

void show_folded(struct shown *shown)
{
	write_stacks(shown, (struct stacks){}, shown->order, stacks_write_folded);
}

void show_pprof(struct shown *shown)
{
	write_stacks(shown, (struct stacks){}, shown->order, stacks_write_pprof);
}

void show_html(struct shown *shown)
{
	char *samples __free(text) = format("%llu", (unsigned long long)shown->profile->samples.nr);
	struct parts parts = { shown->profile };
	struct utsname system;
	struct stacks_fact facts[] = {
		{ "Host", system.nodename }, { "Processor", this_processor()->name },
		{ "Kernel", system.release }, { "Samples", samples },
	};
	struct stacks stacks = { .facts = facts, .nr_facts = ARRAY_SIZE(facts) };
	struct grid grid = {};

	uname(&system);
	find_parts(&parts, &stacks);
	shown->full_names = true;
	grid_fill(&grid, shown, true);
	stacks.table = (struct stacks_table){
		(const char * const *)grid.cells.name, grid.cells.nr / grid.nr_columns,
		grid.nr_columns, grid.name_column,
	};
	write_stacks(shown, stacks, shown->profile->time, stacks_write_html);
	free_names(&grid.cells);
	free(parts.estimate);
}
