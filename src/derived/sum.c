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

#include "sum.h"

/* Less than this share of a step is too little to stand for the rest. */
#define MIN_SHARE	64

/* Running time since the mark: all that can be withdrawn without going back. */
static s64 unmarked_time(struct perf_event *event, struct derived_sum *sum)
{
	return max_t(s64, perf_event_time_running(event) - sum->mark, 0);
}

/*
 * An NMI may have interrupted the core's own bookkeeping, and the time of a
 * BPF or sample read is not booked yet. The debt then waits for the next call.
 */
static void settle_time(struct perf_event *event, struct derived_sum *sum)
{
	s64 amount;

	if (in_nmi())
		return;
	amount = min(sum->debt, unmarked_time(event, sum));
	event->total_time_running -= amount;
	sum->debt -= amount;
	sum->mark = perf_event_time_running(event);
}

static void hold_time(struct perf_event *event, struct derived_sum *sum)
{
	s64 amount;

	if (in_nmi())
		return;
	amount = unmarked_time(event, sum);
	event->total_time_running -= amount;
	sum->held += amount;
}

static void drop_step(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	sum->debt += max_t(s64, length - sum->held, unmarked_time(event, sum));
	sum->held = 0;
}

static void forget_deficit(struct derived_sum *sum)
{
	struct derived_family *family = sum->family;

	/* Each member of a family notices the same reset, at its own time. */
	if (atomic_cmpxchg(&family->resets, sum->resets, sum->resets + 1) == sum->resets)
		atomic64_set(&family->deficit, 0);
}

/* Returns what is left of @step for the count, which must not fall. */
static s64 pay_deficit(struct derived_family *family, s64 step)
{
	s64 deficit = atomic64_read(&family->deficit);

	if (likely(!deficit && step >= 0))
		return step;
	while (!atomic64_try_cmpxchg(&family->deficit, &deficit, max_t(s64, deficit - step, 0)))
		;
	return max_t(s64, step - deficit, 0);
}

/* The core resets an event by zeroing its count, and does not tell the PMU. */
static void notice_reset(struct perf_event *event, struct derived_sum *sum)
{
	if (unlikely(sum->counted && !local64_read(&event->count))) {
		sum->counted = false;
		forget_deficit(sum);
	}
	sum->resets = atomic_read(&sum->family->resets);
}

static void publish(struct perf_event *event, struct derived_sum *sum, s64 step)
{
	if (!sum->family->is_signed) {
		notice_reset(event, sum);
		step = pay_deficit(sum->family, step);
	}
	sum->counted = local64_add_return(step, &event->count);
}

static bool read_inputs(struct perf_event *event, struct derived_sum *sum)
{
	if (sum->family->source == DERIVED_FROM_GROUP)
		return derived_group_read(event, sum->family, sum->now);
	return derived_named_read(sum->family, sum->now);
}

static void begin_step(struct derived_sum *sum, u64 clock)
{
	swap(sum->base, sum->now);
	sum->based = true;
	sum->since = clock;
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

	if (sum->family->source != DERIVED_FROM_GROUP || !sum->based)
		return false;
	for (i = 0; i < sum->family->nr_inputs; i++) {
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
	for (i = 0; i < sum->family->nr_inputs; i++) {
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
	const struct derived_family *family = sum->family;
	bool overflow = false;
	unsigned int i;

	*step = 0;
	for (i = 0; i < family->nr_inputs; i++) {
		s64 term, coefficient = family->inputs[i].coefficient;

		overflow |= check_mul_overflow(coefficient, operand_change(sum, i, length, lost),
					       &term);
		overflow |= check_add_overflow(*step, term, step);
	}
	return !overflow || family->is_signed;
}

static void count_step(struct perf_event *event, struct derived_sum *sum, u64 length)
{
	u64 lost = inspect_step(sum);
	s64 step;

	if ((!lost || lost < length - length / MIN_SHARE) && weigh_step(sum, length, lost, &step)) {
		publish(event, sum, step);
		sum->debt += lost - sum->held;
		sum->held = 0;
	} else if (group_was_reset(sum)) {
		forget_deficit(sum);
	} else {
		drop_step(event, sum, length);
	}
}

/* An NMI may find an operand's times half updated. A later read sees what it has lost. */
static void ignore_times(struct derived_sum *sum)
{
	unsigned int i;

	for (i = 0; i < sum->family->nr_inputs; i++)
		sum->now[i].idle = sum->base[i].idle;
}

/* Ends the current step at @clock and begins the next, or holds it open. */
static bool advance(struct perf_event *event, struct derived_sum *sum, u64 clock)
{
	if (unlikely(!read_inputs(event, sum))) {
		hold_time(event, sum);
		return false;
	}
	if (in_nmi())
		ignore_times(sum);
	count_step(event, sum, max_t(s64, clock - sum->since, 0));
	begin_step(sum, clock);
	return true;
}

static void set_guard(struct derived_sum *sum, bool guard)
{
	barrier();
	WRITE_ONCE(sum->guard, guard);
	barrier();
}

/* For add(): what the operands counted until now is not this event's. */
void derived_sum_start(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	sum->mark = event->total_time_running;
	sum->held = 0;
	sum->debt = 0;
	notice_reset(event, sum);
	if (likely(read_inputs(event, sum))) {
		if (group_was_reset(sum))
			forget_deficit(sum);
		begin_step(sum, perf_ctx_stamp(event->ctx));
	} else {
		sum->based = false;
		sum->since = perf_ctx_stamp(event->ctx);
	}
	set_guard(sum, false);
}

/* For add(): what the operands counted since del() is this event's too. */
void derived_sum_resume(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;

	sum->mark = event->total_time_running;
	if (advance(event, sum, perf_ctx_stamp(event->ctx))) {
		settle_time(event, sum);
		sum->debt = 0;	/* no time has passed for the event since del() */
	}
	set_guard(sum, false);
}

/* del(): the last chance to count, since an inactive event is never called. */
void derived_sum_stop(struct perf_event *event, int flags)
{
	struct derived_sum *sum = event->pmu_private;

	set_guard(sum, true);
	if (advance(event, sum, perf_ctx_stamp(event->ctx)) && unlikely(sum->debt))
		settle_time(event, sum);
}

/* Returns false if the count had to be left as it was: in a nested read, for one. */
bool derived_sum_refresh(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;
	bool fresh;

	if (READ_ONCE(sum->guard))
		return false;
	set_guard(sum, true);
	fresh = advance(event, sum, local_clock());
	if (fresh)
		settle_time(event, sum);
	set_guard(sum, false);
	return fresh;
}

void derived_sum_read(struct perf_event *event)
{
	derived_sum_refresh(event);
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

struct derived_family *derived_family_alloc(struct perf_event *event, enum derived_source source,
					    unsigned int nr_inputs)
{
	struct derived_family *family;

	family = kzalloc(struct_size(family, inputs, nr_inputs), GFP_KERNEL);
	if (family) {
		family->source = source;
		family->is_signed = event->attr.config & DERIVED_CONFIG_SIGNED;
		family->nr_inputs = nr_inputs;
	}
	return family;
}

/* Gives @event its own state, which its destroy() has to free. */
int derived_sum_attach(struct perf_event *event, struct derived_family *family)
{
	struct derived_sum *sum;

	sum = kzalloc(struct_size(sum, readings, 2 * family->nr_inputs), GFP_KERNEL);
	if (!sum)
		return -ENOMEM;
	sum->family = family;
	sum->guard = true;
	sum->base = sum->readings;
	sum->now = sum->readings + family->nr_inputs;
	event->pmu_private = sum;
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
	int err = derived_sum_attach(event, parent->family);

	if (!err)
		event->destroy = destroy_child;
	return err;
}
