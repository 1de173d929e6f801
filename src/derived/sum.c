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
 *  - if one lost part of the step, the metric loses as much;
 *  - smt.c and deficit.c can each take further time out.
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

/* A step is dropped if its operands ran for less than 1/MIN_SHARE of it. */
#define MIN_SHARE	64

/* A deficit that is paid within this time, and ends up within 1% of the count, was skew. */
#define SKEW_NS		(20 * NSEC_PER_MSEC)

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

static noinline void forget_deficit(struct derived_sum *sum)
{
	if (sum->inputs->deficit)
		derived_deficit_forget(sum->inputs->deficit, sum->resets,
				       derived_smt_unreported(sum->inputs));
	sum->charged = 0;
}

/* The core resets an event by zeroing its count, and does not tell the PMU. */
static __always_inline void notice_reset(struct perf_event *event, struct derived_sum *sum,
					 struct derived_deficit *deficit)
{
	if (unlikely(sum->counted && !local64_read(&event->count))) {
		sum->counted = false;
		forget_deficit(sum);
	}
	sum->resets = atomic_read(&deficit->resets);
}

/* While the count is still near 0, any skew is more than 1% of it. */
static void forgive_skew(struct perf_event *event, struct derived_sum *sum)
{
	struct derived_deficit *deficit = sum->inputs->deficit;
	s64 owed = atomic64_read(&deficit->amount);

	sum->most_owed = max(sum->most_owed, owed);
	if (atomic_read(&deficit->is_large))
		return;
	if (sum->charged <= SKEW_NS) {
		if (sum->most_owed > local64_read(&event->count) / 100)
			return;
		derived_deficit_refund(deficit, sum->charged);
		nhm_time_lose(&sum->time, -sum->charged);
	}
	sum->charged = 0;
	sum->most_owed = 0;
}

/* Returns the running time that the step keeps. */
static noinline u64 publish_any(struct perf_event *event, struct derived_sum *sum,
				struct derived_step step)
{
	struct derived_deficit *deficit = sum->inputs->deficit;

	if (deficit && !derived_deficit_pass(deficit, step.value, step.running))
		derived_deficit_apply(deficit, &step);
	if (!sum->duplicate.silent)
		sum->counted = local64_add_return(step.value, &event->count);
	if (step.lost) {
		nhm_time_lose(&sum->time, step.lost);
		sum->charged += step.lost;
	}
	if (sum->charged)
		forgive_skew(event, sum);
	return step.running - min(step.lost, step.running);
}

/* The fast path of publish_any(). If it returns false, the caller can still use that. */
static __always_inline bool publish_plain(struct perf_event *event, struct derived_sum *sum,
					  s64 value, u64 running)
{
	struct derived_deficit *deficit = sum->inputs->deficit;

	if (unlikely(sum->charged || sum->duplicate.silent))
		return false;
	if (deficit) {
		notice_reset(event, sum, deficit);
		if (!derived_deficit_pass(deficit, value, running))
			return false;
	}
	sum->counted = local64_add_return(value, &event->count);
	return true;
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
static noinline s64 cut_to_share(s64 change, u64 own_loss, u64 length, u64 lost)
{
	s64 excess = mul_u64_u64_div_u64(abs(change), lost - own_loss, length - own_loss);

	return change < 0 ? change + excess : change - excess;
}

static __always_inline s64 operand_change(const struct derived_sum *sum, unsigned int i, u64 length,
					  u64 lost)
{
	s64 change = sum->now[i].count - sum->base[i].count;

	return likely(!lost) ? change : cut_to_share(change, time_lost(sum, i), length, lost);
}

/* Returns false if the step is too large for a count that must not fall. */
static __always_inline bool weigh_step(const struct derived_sum *sum, u64 length, u64 lost,
				       s64 *value)
{
	const struct derived_inputs *inputs = sum->inputs;
	bool overflow = false;
	unsigned int i;

	*value = 0;
	for (i = 0; i < inputs->nr; i++) {
		s64 term, coefficient = inputs->input[i].coefficient;

		overflow |= check_mul_overflow(coefficient, operand_change(sum, i, length, lost),
					       &term);
		overflow |= check_add_overflow(*value, term, value);
	}
	return !overflow || inputs->is_signed;
}

static noinline u64 drop_step(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	if (group_was_reset(sum))
		forget_deficit(sum);
	else
		hold_time(event, sum, length);
	return 0;
}

/* The slow path of count_step(). The operands were not counting for @lost of @length. */
static noinline u64 count_any_step(struct perf_event *event, struct derived_sum *sum, u64 length,
				   u64 lost)
{
	struct derived_step step = { .running = length - lost };
	const struct derived_inputs *inputs = sum->inputs;
	s64 half_core = 0;
	unsigned int i;

	if ((lost && lost >= length - length / MIN_SHARE) ||
	    !weigh_step(sum, length, lost, &step.value))
		return drop_step(event, sum, length);
	if (inputs->deficit)
		notice_reset(event, sum, inputs->deficit);
	for (i = 0; inputs->smt && i < inputs->nr; i++)
		if (inputs->input[i].per_core)
			half_core += inputs->input[i].coefficient *
				     operand_change(sum, i, length, lost);
	if (inputs->smt &&
	    !derived_smt_weigh(&sum->thread, inputs, half_core, sum->since + length, &step))
		return drop_step(event, sum, length);

	if (length - step.running != sum->held)
		nhm_time_lose(&sum->time, length - step.running - sum->held);
	return publish_any(event, sum, step);
}

/* Returns the running time that the step keeps. */
static __always_inline u64 count_step(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	u64 lost = inspect_step(sum);
	s64 value;

	if (likely(!(lost | sum->held) && !sum->inputs->smt && weigh_step(sum, length, 0, &value) &&
		   publish_plain(event, sum, value, length)))
		return length;
	return count_any_step(event, sum, length, lost);
}

/* An NMI may find an operand's times half updated. A later read sees what it has lost. */
static void ignore_times(struct derived_sum *sum)
{
	unsigned int i;

	for (i = 0; i < sum->inputs->nr; i++)
		sum->now[i].idle = sum->base[i].idle;
}

/* Ends the current step at @clock and begins the next, or holds it open. */
static u64 advance(struct perf_event *event, struct derived_sum *sum, u64 clock, bool stopping)
{
	u64 kept, length = max_t(s64, clock - sum->since, 0);

	sum->stalled = !read_inputs(event, sum);
	if (unlikely(sum->stalled)) {
		hold_time(event, sum, length);
		return 0;
	}
	if (in_nmi())
		ignore_times(sum);
	kept = count_step(event, sum, length);
	if (unlikely(sum->duplicate.possible))
		nhm_time_lose(&sum->time, nhm_duplicate_update(&sum->duplicate, kept, stopping));
	begin_step(sum, sum->since + length);
	return kept;
}

/* Notes how the core is shared in the step that has just begun. */
static void look_at_sibling(struct derived_sum *sum)
{
	derived_smt_begin(&sum->thread, sum->inputs, sum->since);
	sum->plain = sum->thread.sharing == DERIVED_OWNS_CORE &&
		     sum->inputs->smt == DERIVED_SMT_THREAD && !sum->has_moved;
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
	advance(event, sum, clock, false);
	if (unlikely(sum->inputs->smt) && !sum->stalled)
		look_at_sibling(sum);
	nhm_time_show(event, &sum->time, clock);
	set_guard(sum, false);
}

/* Refreshes the group's earlier sums in order. Recursion would take exponential time. */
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

/*
 * The fast path of a context switch, for a named metric whose operands this batch
 * has read already. If either function returns false, the slow path can still run.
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

/* A group that had to wait on its new CPU may have been read since, so its times must stay. */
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
	if (unlikely(sum->duplicate.possible))
		nhm_duplicate_update(&sum->duplicate, 0, false);
}

static noinline void end_any_step(struct perf_event *event, struct derived_sum *sum)
{
	u64 clock = nhm_time_stamp(event);

	/* Read the operands back to back, as add() did. */
	if (sum->inputs->source == DERIVED_FROM_CPU)
		derived_batch_for_switch(event);
	if (sum->inputs->has_sums)
		refresh_earlier_sums(event, clock);
	advance(event, sum, clock, true);
	nhm_time_settle(event, &sum->time);
	nhm_time_show(event, &sum->time, clock);
	if (nhm_move_is_removing()) {
		sum->moving = nhm_move_round();
		sum->has_moved = true;
		sum->plain = false;
	}
}

/* Only an event that counts all of its CPU makes a pair with the sibling's. */
static void tell_pair(struct perf_event *event, struct derived_sum *sum, bool counting)
{
	if (sum->inputs->pair && !sum->has_moved && !nhm_perf_follows_cgroup(event) &&
	    derived_smt_set_counting(sum->inputs, counting))
		derived_active_tell_sibling();
}

static noinline void become_active(struct perf_event *event, struct derived_sum *sum)
{
	if (sum->inputs->smt) {
		tell_pair(event, sum, true);
		sum->thread.sharing = DERIVED_OWNS_CORE;
		look_at_sibling(sum);
	}
	derived_active_add(&sum->active, sum->thread.sharing == DERIVED_ONE_THREAD);
}

/* Never fails: what cannot be counted becomes time not running. */
int derived_sum_add(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;
	struct derived_inputs *inputs = sum->inputs;

	if (inputs->deficit)
		notice_reset(event, sum, inputs->deficit);
	if (likely(inputs->source == DERIVED_FROM_CPU && !sum->has_moved &&
		   begin_plain_step(sum, derived_batch_for_switch(event)))) {
		sum->stalled = false;
		sum->based = true;
	} else {
		begin_any_step(event, sum);
	}
	sum->since = nhm_time_stamp(event);
	sum->held = 0;
	nhm_time_keep(event, &sum->time);
	if (unlikely(sum->listed))
		become_active(event, sum);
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

static __always_inline bool end_plain_step(struct perf_event *event, struct derived_sum *sum)
{
	s64 value;

	return likely(sum->plain && sum->based && !sum->held && !sum->time.unsettled &&
		      !nhm_move_is_removing() &&
		      weigh_plain_step(sum, derived_batch_for_switch(event), &value) &&
		      publish_plain(event, sum, value, nhm_time_stamp(event) - sum->since));
}

/* The last chance to count, since an inactive event is never called. */
void derived_sum_del(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	set_guard(sum, true);
	if (!end_plain_step(event, sum))
		end_any_step(event, sum);
	if (unlikely(sum->listed)) {
		derived_active_del(&sum->active);
		tell_pair(event, sum, false);
	}
}

/* Nobody sees the times now, so what the step loses waits for the next read. */
static void end_step_unread(struct perf_event *event, enum derived_occasion occasion)
{
	struct derived_sum *sum = event->pmu_private;
	u64 clock = local_clock();

	if (!sum->inputs->smt)
		return;
	if (occasion == DERIVED_TICK &&
	    !derived_smt_is_due(&sum->thread, sum->inputs, clock - sum->since))
		return;
	set_guard(sum, true);
	if (occasion == DERIVED_SPOILT)
		sum->based = false;
	nhm_time_earn(&sum->time, advance(event, sum, clock, false));
	/* A step that stayed open would span the sibling's change, so it is dropped. */
	if (sum->stalled)
		sum->based = false;
}

static bool begin_step_unread(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	if (sum->guard) {
		look_at_sibling(sum);
		set_guard(sum, false);
	}
	return sum->thread.sharing == DERIVED_ONE_THREAD;
}

/* The kernel does not restore the boot CPU's counters after suspend. */
static void switch_members(struct perf_event *event, bool on)
{
	struct derived_sum *sum = event->pmu_private;

	if (sum->inputs->source == DERIVED_FROM_GROUP)
		derived_switch_group(event, on);
}

const struct derived_active_ops derived_sum_active_ops = {
	.end_step = end_step_unread,
	.begin_step = begin_step_unread,
	.switch_operands = switch_members,
};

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

void derived_inputs_free(struct derived_inputs *inputs)
{
	derived_deficit_exit(&inputs->own_deficit);
	kfree(inputs->remote);
	kfree(inputs);
}

static bool can_fall(const struct derived_inputs *inputs)
{
	unsigned int i;

	for (i = 0; i < inputs->nr; i++)
		if (inputs->input[i].coefficient < 0)
			return true;
	return inputs->has_sums;
}

/* Gives @event its own state, which its destroy() has to free. */
int derived_sum_attach(struct perf_event *event, struct derived_inputs *inputs)
{
	struct derived_sum *sum;

	if (!event->parent && !inputs->deficit && !inputs->is_signed && can_fall(inputs)) {
		if (derived_deficit_init(&inputs->own_deficit))
			return -ENOMEM;
		inputs->deficit = &inputs->own_deficit;
	}
	sum = kzalloc(struct_size(sum, readings, 2 * inputs->nr), GFP_KERNEL);
	if (!sum)
		return -ENOMEM;
	sum->inputs = inputs;
	sum->guard = true;
	sum->plain = inputs->source == DERIVED_FROM_CPU;
	sum->listed = inputs->smt || inputs->source == DERIVED_FROM_GROUP;
	sum->active.event = event;
	sum->thread.whole_time = nhm_perf_follows_task(event);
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
