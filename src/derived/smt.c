// SPDX-License-Identifier: GPL-2.0
/*
 * A core's issue slots belong to both of its threads, and before Ice Lake no event
 * says whose they were. A metric that divides them up is therefore right in two cases.
 *
 *  - The reader counts both threads, with a pair of equal events. Each of the two
 *    takes half of the operands that count the whole core, and their sum is exact.
 *  - The sibling is idle or offline, and the thread takes all of those operands.
 *
 * Any other step is dropped. active.c keeps the steps of one thread short, so that
 * little is dropped besides.
 *
 * A part that is worked out as the rest of the slots is negative on the busier thread
 * of a pair. So the two share their deficit, and the core's slots are added only as far
 * as both have reported what to subtract. That needs no interrupt to the sibling: the
 * event that is read second gets the value for both.
 */
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "perf_core/state.h"
#include "busy.h"
#include "smt.h"

/*
 * An idle sibling still has its ticks, so it is allowed to be busy for 2% of the time. A busy
 * sibling takes half of the slots, so the error is 1%. Unused allowance is saved, up to
 * MAX_ALLOWANCE_NS.
 *
 * The sibling may also overdraw its allowance by that much, in steps for at most an eighth of
 * which it is busy. Such a step loses only the excess, so a moment of housekeeping does not
 * drop the whole step.
 */
#define IDLE_SHARE		50
#define OVERDRAFT_SHARE		8
#define MAX_ALLOWANCE_NS	(500 * NSEC_PER_USEC)
/* perf enables and disables one CPU's events after another's. */
#define PAIRING_NS		(100 * NSEC_PER_MSEC)

DEFINE_PER_CPU(int, derived_sibling) = DERIVED_NO_SIBLING;

/* The events that one process has opened on the threads of a core, with equal attributes. */
struct derived_pair {
	bool counting[2];
	atomic_t changes;		/* of @counting */
	atomic64_t lead;		/* of side 0 over side 1, in what the core has counted */
	struct derived_deficit deficit;

	/* Under pairs_lock. */
	struct derived_inputs *side[2];	/* NULL once closed, or ended with its CPU */
	unsigned int users;
	struct pid *process;
	struct perf_event_attr attr;
	struct list_head node;
};

static DEFINE_MUTEX(pairs_lock);
static LIST_HEAD(pairs);

/* Returns the free side of @pair if the other is on @cpu's sibling, or -1. */
static int side_for(const struct derived_pair *pair, unsigned int cpu)
{
	int taken = !pair->side[0];

	if (pair->side[!taken] || !pair->side[taken] ||
	    pair->side[taken]->demand.location != READ_ONCE(per_cpu(derived_sibling, cpu)))
		return -1;
	return !taken;
}

static struct derived_pair *find_pair(const struct perf_event *event)
{
	struct derived_pair *pair;

	list_for_each_entry(pair, &pairs, node) {
		if (pair->process == task_tgid(current) && side_for(pair, event->cpu) >= 0 &&
		    !memcmp(&pair->attr, &event->attr, sizeof(pair->attr)))
			return pair;
	}
	return NULL;
}

static struct derived_pair *add_pair(const struct perf_event *event)
{
	struct derived_pair *pair = kzalloc(sizeof(*pair), GFP_KERNEL);

	if (!pair || derived_deficit_init(&pair->deficit)) {
		kfree(pair);
		return NULL;
	}
	pair->process = get_pid(task_tgid(current));
	pair->attr = event->attr;
	list_add_tail(&pair->node, &pairs);
	return pair;
}

static int join_pair(const struct perf_event *event, struct derived_inputs *inputs)
{
	struct derived_pair *pair;

	mutex_lock(&pairs_lock);
	pair = find_pair(event) ?: add_pair(event);
	if (pair) {
		inputs->side = max(side_for(pair, event->cpu), 0);
		inputs->pair = pair;
		pair->side[inputs->side] = inputs;
		pair->users++;
	}
	mutex_unlock(&pairs_lock);
	return pair ? 0 : -ENOMEM;
}

static void leave_pair(struct derived_inputs *inputs)
{
	struct derived_pair *pair = inputs->pair;

	mutex_lock(&pairs_lock);
	if (pair->side[inputs->side] == inputs)
		WRITE_ONCE(pair->side[inputs->side], NULL);
	if (!--pair->users) {
		list_del(&pair->node);
		put_pid(pair->process);
		derived_deficit_exit(&pair->deficit);
		kfree(pair);
	}
	mutex_unlock(&pairs_lock);
}

/* The CPU's events have ended. Events that are opened once it is back take their place. */
void derived_smt_cpu_dead(unsigned int cpu)
{
	struct derived_pair *pair;
	int i;

	mutex_lock(&pairs_lock);
	list_for_each_entry(pair, &pairs, node) {
		for (i = 0; i < ARRAY_SIZE(pair->side); i++)
			if (pair->side[i] && pair->side[i]->demand.location == cpu)
				WRITE_ONCE(pair->side[i], NULL);
	}
	mutex_unlock(&pairs_lock);
}

/* Does the metric subtract more of its thread's operands than it adds? */
static bool is_the_rest(const struct derived_inputs *inputs)
{
	s64 balance = 0;
	unsigned int i;

	for (i = 0; i < inputs->nr; i++)
		if (!inputs->input[i].per_core)
			balance += inputs->input[i].coefficient;
	return balance < 0 && !inputs->is_signed;
}

int derived_smt_open(struct perf_event *event, struct derived_inputs *inputs)
{
	int err = derived_busy_get();

	if (err || inputs->smt != DERIVED_SMT_CORE || nhm_perf_follows_task(event))
		return err;
	err = join_pair(event, inputs);
	if (err)
		derived_busy_put();
	else if (is_the_rest(inputs))
		inputs->deficit = &inputs->pair->deficit;
	return err;
}

void derived_smt_close(struct derived_inputs *inputs)
{
	if (inputs->pair)
		leave_pair(inputs);
	derived_busy_put();
}

bool derived_smt_set_counting(const struct derived_inputs *inputs, bool counting)
{
	struct derived_pair *pair = inputs->pair;

	WRITE_ONCE(pair->counting[inputs->side], counting);
	/* A full barrier: if both events start at once, at least one sees the other. */
	atomic_inc_return(&pair->changes);
	return READ_ONCE(pair->counting[!inputs->side]);
}

/* A cgroup's event never says that it counts: the sibling may run another cgroup. */
static bool both_count(const struct derived_inputs *inputs)
{
	const struct derived_pair *pair = inputs->pair;

	return pair && READ_ONCE(pair->counting[0]) && READ_ONCE(pair->counting[1]);
}

void derived_smt_begin(struct derived_thread *thread, const struct derived_inputs *inputs,
		       u64 clock)
{
	int sibling = __this_cpu_read(derived_sibling);
	struct derived_pair *pair = inputs->pair;

	/* Both have reported up to a change, but for what one counted while the other did not. */
	if (pair && thread->pair_changes != atomic_read(&pair->changes)) {
		thread->pair_changes = atomic_read(&pair->changes);
		if (thread->sharing == DERIVED_PAIRED)
			atomic64_set(&pair->lead, 0);
	}

	if (sibling == DERIVED_NO_SIBLING) {
		thread->sharing = DERIVED_OWNS_CORE;
	} else if (both_count(inputs)) {
		thread->sharing = DERIVED_PAIRED;
		thread->unpaired = 0;
	} else {
		thread->sharing = DERIVED_ONE_THREAD;
		thread->sibling_busy = derived_busy_time(sibling, clock);
		thread->own_busy = derived_busy_time(smp_processor_id(), clock);
	}
}

/* Adds as much of the core's count as the sibling has reported too. */
static void weigh_rest(const struct derived_inputs *inputs, s64 half_core,
		       struct derived_step *step)
{
	s64 core = 2 * half_core, change = inputs->side ? -core : core, lead;

	/* First, since the sibling may add the core's count as soon as it sees the lead. */
	atomic64_sub(step->value - half_core, &inputs->deficit->amount);
	lead = atomic64_add_return(change, &inputs->pair->lead);
	step->value = (core - abs(lead) + abs(lead - change)) / 2;
	step->unreported = abs(lead);
}

/* How much of the core's count one of a pair has reported, and the other not yet. */
s64 derived_smt_unreported(const struct derived_inputs *inputs)
{
	return inputs->pair ? abs(atomic64_read(&inputs->pair->lead)) : 0;
}

static u64 busy_since(unsigned int cpu, u64 then, u64 clock, u64 length)
{
	return clamp_t(s64, derived_busy_time(cpu, clock) - then, 0, length);
}

/* Returns how much of a step of @length goes for the time in which the sibling was @busy. */
static u64 charge_sibling(struct derived_thread *thread, u64 busy, u64 length)
{
	s64 before = thread->allowance, used = busy - length / IDLE_SHARE;
	s64 excess = max_t(s64, used - max_t(s64, before, 0), 0);

	if (excess && (busy > length / OVERDRAFT_SHARE || before - used < -MAX_ALLOWANCE_NS)) {
		thread->allowance = min_t(s64, before, 0);
		return length;
	}
	thread->allowance = min_t(s64, before - used, MAX_ALLOWANCE_NS);
	return excess;
}

static s64 share_of(s64 value, u64 part, u64 whole)
{
	s64 share = mul_u64_u64_div_u64(abs(value), part, whole);

	return value < 0 ? -share : share;
}

/* Returns false if the sibling was not idle, or with @all_or_none if any time is lost. */
static bool weigh_one_thread(struct derived_thread *thread, const struct derived_inputs *inputs,
			     s64 half_core, u64 clock, bool all_or_none,
			     struct derived_step *step)
{
	int sibling = __this_cpu_read(derived_sibling);
	u64 length = step->running, own = length, lost, apart;
	u64 other = busy_since(sibling, thread->sibling_busy, clock, length);

	if (!thread->whole_time)
		own = busy_since(smp_processor_id(), thread->own_busy, clock, length);
	/*
	 * A thread's own operands are spoilt only while both are busy. The core's are too while
	 * the sibling alone is, but a little of that is taken out below.
	 */
	if (inputs->smt == DERIVED_SMT_THREAD || other < length / 2)
		lost = charge_sibling(thread, min(other, own), length);
	else
		lost = charge_sibling(thread, other, length);
	if (lost && (lost == length || all_or_none))
		return false;

	/* Of a thread that was nearly idle too, the core's cycles are largely the sibling's. */
	apart = min(other, length - own);
	step->value += half_core;
	/* This estimate of the thread's share is too rough to tell that a sum falls. */
	if (apart && step->value > 0)
		step->value -= min(step->value, share_of(2 * half_core, apart, own + apart));
	step->running -= lost;
	if (lost)
		step->value = share_of(step->value, step->running, length);
	return true;
}

/* Has the reader an event on the sibling that it may be about to start, or has just stopped? */
static bool is_pairing(const struct derived_thread *thread, const struct derived_inputs *inputs,
		       u64 length)
{
	const struct derived_pair *pair = inputs->pair;

	return pair && READ_ONCE(pair->counting[inputs->side]) &&
	       READ_ONCE(pair->side[!inputs->side]) && thread->unpaired + length < PAIRING_NS;
}

/*
 * Corrects @step, which ends at @clock. Its value comes with the thread's half of the core's
 * operands, which is @half_core. Returns false if it has to be dropped.
 */
bool derived_smt_weigh(struct derived_thread *thread, const struct derived_inputs *inputs,
		       s64 half_core, u64 clock, struct derived_step *step)
{
	bool pairing;

	if (thread->sharing == DERIVED_OWNS_CORE) {
		step->value += half_core;
		return true;
	}
	if (thread->sharing == DERIVED_PAIRED) {
		if (inputs->deficit == &inputs->pair->deficit)
			weigh_rest(inputs, half_core, step);
		return true;
	}

	pairing = is_pairing(thread, inputs, step->running);
	thread->unpaired += step->running;
	if (weigh_one_thread(thread, inputs, half_core, clock, pairing, step))
		return true;
	/* The reader's own calls keep the sibling busy then. That is skew, as between any CPUs. */
	if (!inputs->is_signed)
		step->value = max_t(s64, step->value, 0);
	return pairing;
}

/* Should the timer end a step that is @length long? */
bool derived_smt_is_due(const struct derived_thread *thread, const struct derived_inputs *inputs,
			u64 length)
{
	return thread->sharing == DERIVED_ONE_THREAD && !is_pairing(thread, inputs, length);
}
