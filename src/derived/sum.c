// SPDX-License-Identifier: GPL-2.0
/*
 * The accumulator behind every derived event.
 *
 * An event counts in steps: from add() or a read to the next read or del(). It
 * adds the weighted change of its operands over each step to its count, and so
 * needs no hook for inherit, cgroups or multiplexing. A step that the operands
 * did not count in full is taken out of the event's running time:
 *
 *  - while an operand cannot be read, the step stays open and its time is held
 *    back, to be refunded if the same counters turn out to have kept running;
 *  - if an operand was replaced or reset, the step is dropped;
 *  - if one lost part of the step, the metric loses as much.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/math64.h>
#include <linux/overflow.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "perf_core/group.h"
#include "perf_core/move.h"
#include "perf_core/transit.h"
#include "group_read.h"
#include "pool_read.h"
#include "sum.h"

/* Less than this share of a step is too little to stand for the rest. */
#define MIN_SHARE	64

/* With other threads that share a deficit. */
#define MAX_EXCHANGES	1000

/* Withholds the running time of the open step, which is @length long so far. */
static void hold_time(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	s64 amount = max_t(s64, length - sum->held, 0);

	/* A cgroup's clock is a little off its context's. */
	if (!in_nmi())
		amount = max(amount, nhm_time_unclaimed(event, &sum->time));
	nhm_time_lose(&sum->time, amount);
	sum->held += amount;
}

static void forget_deficit(struct derived_sum *sum)
{
	struct derived_inputs *inputs = sum->inputs;

	/* Each of the events that share them notices the same reset, at its own time. */
	if (atomic_cmpxchg(&inputs->resets, sum->resets, sum->resets + 1) == sum->resets)
		atomic64_set(&inputs->deficit, 0);
}

/* Returns what is left of @step for the count, which must not fall. */
static s64 pay_deficit(struct derived_inputs *inputs, s64 step)
{
	s64 deficit = atomic64_read(&inputs->deficit);
	int tries;

	if (likely(!deficit && step >= 0))
		return step;
	for (tries = 0; tries < MAX_EXCHANGES; tries++) {
		if (atomic64_try_cmpxchg(&inputs->deficit, &deficit, max_t(s64, deficit - step, 0)))
			return max_t(s64, step - deficit, 0);
	}
	/* A deficit may be negative: the next step then pays it out. */
	atomic64_sub(step, &inputs->deficit);
	return 0;
}

/* The core resets an event by zeroing its count, and does not tell the PMU. */
static void notice_reset(struct perf_event *event, struct derived_sum *sum)
{
	if (unlikely(sum->counted && !local64_read(&event->count))) {
		sum->counted = false;
		forget_deficit(sum);
	}
	sum->resets = atomic_read(&sum->inputs->resets);
}

static void publish(struct perf_event *event, struct derived_sum *sum, s64 step)
{
	if (!sum->inputs->is_signed) {
		notice_reset(event, sum);
		step = pay_deficit(sum->inputs, step);
	}
	sum->counted = local64_add_return(step, &event->count);
}

static bool read_inputs(struct perf_event *event, struct derived_sum *sum)
{
	if (sum->inputs->source == DERIVED_FROM_GROUP)
		return derived_read_group(event, sum->inputs, sum->now);
	return derived_read_pool(sum->inputs, sum->now);
}

static void begin_step(struct derived_sum *sum, u64 clock)
{
	swap(sum->base, sum->now);
	sum->based = true;
	sum->since = clock;
	sum->held = 0;
}

static bool has_fallen(const struct derived_sum *sum, unsigned int i)
{
	return sum->now[i].count < sum->base[i].count && !sum->now[i].is_signed;
}

/* A group is reset member by member, so the sum sees its operands fall first. */
static bool group_was_reset(const struct derived_sum *sum)
{
	bool fallen = false;
	unsigned int i;

	if (sum->inputs->source != DERIVED_FROM_GROUP || !sum->based)
		return false;
	for (i = 0; i < sum->inputs->nr; i++) {
		if (has_fallen(sum, i))
			fallen = true;
		else if (sum->now[i].count)
			return false;
	}
	return fallen;
}

static u64 time_lost(const struct derived_sum *sum, unsigned int i)
{
	return max_t(s64, sum->now[i].idle - sum->base[i].idle, 0);
}

/* Returns the most time that an operand lost, or U64_MAX if the step is void. */
static u64 inspect_step(const struct derived_sum *sum)
{
	unsigned int i;
	u64 lost = 0;

	if (!sum->based)
		return U64_MAX;
	for (i = 0; i < sum->inputs->nr; i++) {
		if (sum->now[i].id != sum->base[i].id || has_fallen(sum, i))
			return U64_MAX;
		lost = max(lost, time_lost(sum, i));
	}
	return lost;
}

/*
 * Operands that ran for longer than the worst one are cut down to its share of
 * the step, so that a reader who scales the sum scales each of them rightly.
 */
static s64 operand_change(const struct derived_sum *sum, unsigned int i, u64 length, u64 lost)
{
	s64 change = sum->now[i].count - sum->base[i].count;
	u64 own = time_lost(sum, i);
	s64 excess;

	if (likely(own == lost))
		return change;
	excess = mul_u64_u64_div_u64(abs(change), lost - own, length - own);
	return change < 0 ? change + excess : change - excess;
}

/* Returns false if the step is too large for a count that must not fall. */
static bool weigh_step(const struct derived_sum *sum, u64 length, u64 lost, s64 *step)
{
	const struct derived_inputs *inputs = sum->inputs;
	bool overflow = false;
	unsigned int i;

	*step = 0;
	for (i = 0; i < inputs->nr; i++) {
		s64 term, coefficient = inputs->input[i].coefficient;

		overflow |= check_mul_overflow(coefficient, operand_change(sum, i, length, lost),
					       &term);
		overflow |= check_add_overflow(*step, term, step);
	}
	return !overflow || inputs->is_signed;
}

static void count_step(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	u64 lost = inspect_step(sum);
	s64 step;

	if ((!lost || lost < length - length / MIN_SHARE) && weigh_step(sum, length, lost, &step)) {
		publish(event, sum, step);
		if (unlikely(lost != sum->held))
			nhm_time_lose(&sum->time, lost - sum->held);
	} else if (group_was_reset(sum)) {
		forget_deficit(sum);
	} else {
		hold_time(event, sum, length);
	}
}

/* An NMI may find an operand's times half updated. A later read sees what it has lost. */
static void ignore_times(struct derived_sum *sum)
{
	unsigned int i;

	for (i = 0; i < sum->inputs->nr; i++)
		sum->now[i].idle = sum->base[i].idle;
}

/* Ends the current step at @clock and begins the next, or holds it open. */
static void advance(struct perf_event *event, struct derived_sum *sum, u64 clock)
{
	u64 length = max_t(s64, clock - sum->since, 0);

	sum->stalled = !read_inputs(event, sum);
	if (unlikely(sum->stalled)) {
		hold_time(event, sum, length);
		return;
	}
	if (in_nmi())
		ignore_times(sum);
	count_step(event, sum, length);
	begin_step(sum, sum->since + length);
}

static void set_guard(struct derived_sum *sum, bool guard)
{
	barrier();
	WRITE_ONCE(sum->guard, guard);
	barrier();
}

/* A nested call leaves the count as it was. */
static void refresh(struct perf_event *event, u64 clock)
{
	struct derived_sum *sum = event->pmu_private;

	if (READ_ONCE(sum->guard))
		return;
	set_guard(sum, true);
	advance(event, sum, clock);
	nhm_time_show(event, &sum->time, clock);
	set_guard(sum, false);
}

/* In order and without recursion, which sums of sums would make exponential. */
static noinline void refresh_earlier_sums(struct perf_event *event, u64 clock)
{
	struct perf_event *member;
	unsigned int position = 0;

	nhm_perf_for_each_member(member, event->group_leader) {
		if (member == event || position++ == DERIVED_MAX_MEMBERS)
			break;
		if (derived_is_our_pmu(member->pmu) && nhm_perf_is_running(member))
			refresh(member, clock);
	}
}

void derived_sum_read(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;
	u64 clock = nhm_time_of_read(event);

	if (sum->inputs->has_sums)
		refresh_earlier_sums(event, clock);
	refresh(event, clock);
}

static __always_inline bool is_plain(const struct derived_sum *sum)
{
	return sum->inputs->source == DERIVED_FROM_CPU && !sum->has_moved;
}

/*
 * The usual context switch: a named metric, whose operands this batch has read
 * already. These two do what the general code would, or fail and change nothing
 * that it needs.
 */
static __always_inline bool begin_plain_step(struct derived_sum *sum, u64 batch)
{
	const struct derived_input *input = sum->inputs->input, *end = input + sum->inputs->nr;
	struct derived_reading *base = sum->base;

	do {
		const struct derived_slot *slot = this_cpu_ptr(input->slots);

		if (unlikely(slot->batch != batch || !slot->id))
			return false;
		base->id = slot->id;
		base->count = slot->count;
	} while (base++, ++input < end);
	return true;
}

static __always_inline bool weigh_plain_step(struct derived_sum *sum, u64 batch, s64 *step)
{
	const struct derived_input *input = sum->inputs->input, *end = input + sum->inputs->nr;
	const struct derived_reading *base = sum->base;

	*step = 0;
	do {
		const struct derived_slot *slot = this_cpu_ptr(input->slots);
		s64 term, change = slot->count - base->count;

		if (unlikely(slot->batch != batch || slot->id != base->id || change < 0 ||
			     check_mul_overflow(input->coefficient, change, &term) ||
			     check_add_overflow(*step, term, step)))
			return false;
	} while (base++, ++input < end);
	return true;
}

/* A group that found no room on arriving can have been read, with the time of its move. */
static void end_move(struct perf_event *event, struct derived_sum *sum)
{
	if (!nhm_move_is_installing(sum->moving))
		nhm_time_keep(event, &sum->time);
	sum->moving = 0;
}

static noinline void begin_any_step(struct perf_event *event, struct derived_sum *sum)
{
	/* The group was given the time of its move as running, but we counted none of it. */
	if (unlikely(sum->moving)) {
		nhm_time_lose(&sum->time, nhm_time_unclaimed(event, &sum->time));
		end_move(event, sum);
		nhm_time_settle(event, &sum->time);
	}

	sum->stalled = !read_inputs(event, sum);
	if (!sum->stalled && group_was_reset(sum))
		forget_deficit(sum);
	swap(sum->base, sum->now);
	sum->based = !sum->stalled;
}

static noinline void end_any_step(struct perf_event *event, struct derived_sum *sum)
{
	u64 clock = nhm_time_stamp(event);

	if (sum->inputs->has_sums)
		refresh_earlier_sums(event, clock);
	advance(event, sum, clock);
	nhm_time_settle(event, &sum->time);
	nhm_time_show(event, &sum->time, clock);
	if (nhm_move_is_removing()) {
		sum->moving = nhm_move_round();
		sum->has_moved = true;
	}
}

/* Never fails: what cannot be counted becomes time not running. */
int derived_sum_add(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	notice_reset(event, sum);
	if (likely(is_plain(sum) && begin_plain_step(sum, derived_batch_for_switch(event)))) {
		sum->stalled = false;
		sum->based = true;
	} else {
		begin_any_step(event, sum);
	}
	sum->since = nhm_time_stamp(event);
	sum->held = 0;
	nhm_time_keep(event, &sum->time);
	set_guard(sum, false);
	return 0;
}

/* In place of derived_sum_add(): what the operands counted since del() is this event's too. */
void derived_sum_resume(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	end_move(event, sum);
	set_guard(sum, false);
	refresh(event, nhm_time_stamp(event));
}

/* The last chance to count, since an inactive event is never called. */
void derived_sum_del(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;
	s64 step;

	set_guard(sum, true);
	if (likely(is_plain(sum) && sum->based && !sum->held && !sum->time.unsettled &&
		   !nhm_move_is_removing() &&
		   weigh_plain_step(sum, derived_batch_for_switch(event), &step)))
		publish(event, sum, step);
	else
		end_any_step(event, sum);
}

/*
 * start() and stop() are only called to throttle a sampling group. The event's
 * time goes on, so it is best left counting whatever its operands count.
 */
void derived_sum_nop(struct perf_event *event, int flags)
{
}

int derived_sum_check(struct perf_event *event)
{
	if (is_sampling_event(event) || has_branch_stack(event))
		return derived_refuse(-EOPNOTSUPP, "a derived event cannot sample");
	if (perf_attr_has_late_config(&event->attr))
		return derived_refuse(-EINVAL, "undefined config word");
	/* The core would swap counts and times between tasks behind our back. */
	if (event->attr.inherit_stat)
		return derived_refuse(-EOPNOTSUPP, "a derived event cannot have inherit_stat");
	return 0;
}

struct derived_inputs *derived_inputs_alloc(struct perf_event *event, enum derived_source source,
					    unsigned int nr)
{
	struct derived_inputs *inputs;

	inputs = kzalloc(struct_size(inputs, input, nr), GFP_KERNEL);
	if (inputs) {
		inputs->source = source;
		inputs->is_signed = event->attr.config & DERIVED_CONFIG_SIGNED;
		inputs->nr = nr;
	}
	return inputs;
}

/* Gives @event its own state, which its destroy() has to free. */
int derived_sum_attach(struct perf_event *event, struct derived_inputs *inputs)
{
	struct derived_sum *sum;

	sum = kzalloc(struct_size(sum, readings, 2 * inputs->nr), GFP_KERNEL);
	if (!sum)
		return -ENOMEM;
	sum->inputs = inputs;
	sum->guard = true;
	sum->base = sum->readings;
	sum->now = sum->readings + inputs->nr;
	event->pmu_private = sum;
	nhm_transit_allow(event);
	return 0;
}

static void destroy_child(struct perf_event *event)
{
	kfree(event->pmu_private);
}

/* Runs at fork, under the parent's context mutex, so it opens nothing. */
int derived_sum_inherit(struct perf_event *event)
{
	struct derived_sum *parent = event->parent->pmu_private;
	int err = derived_sum_attach(event, parent->inputs);

	if (!err)
		event->destroy = destroy_child;
	return err;
}
