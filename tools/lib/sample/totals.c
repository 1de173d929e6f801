// SPDX-License-Identifier: GPL-2.0
/*
 * Holds each event's samples against its count. The count says how many events there were, and the
 * samples only where. So samples are scaled to add up to the count, which makes up for turns, for
 * lost samples, and for what each thread leaves of its last period.
 */
#include "lib/plan/multiplex.h"
#include "lib/sample/totals.h"

/* The events of one place start and stop one after another, so their times differ a little. */
#define SAME_TIME	0.99

/* With less of its count in samples, an event is marked. The error allows for any shortfall. */
#define ENOUGH_SAMPLED	0.9

/* Events in a nanosecond. A rarer one may come in bursts, and so is no measure of work. */
#define STEADY_RATE	0.01

/* As the share that was counted: something is missing, but nobody knows how much. */
#define NEARLY_ALL	0.9999

/* Says that at most @share of the sum is accounted for. The largest gap gives the reason. */
static void mark(struct sum *sum, double share, const char *reason)
{
	share = MAX(MIN(share, NEARLY_ALL), 1 - NEARLY_ALL);
	if (share >= sum->running)
		return;
	sum->running = share;
	sum->reason = reason;
}

/* Linux 7.3 stops a whole group, and names its leader. */
static struct throttling group_throttling(const struct profile *profile, const struct group *group)
{
	struct throttling all = {};

	for (size_t i = 0; i < group->nr; i++) {
		all.times += profile->buffers.throttled[group->counter[i]].times;
		all.ns += profile->buffers.throttled[group->counter[i]].ns;
	}
	return all;
}

/* A clock counts all the time, but takes no sample in a mode that is left out or on an idle CPU. */
static bool counts_what_it_samples(const struct profile *profile, const struct event *event)
{
	return !is_clock(event) || (profile->session.target.kind != TARGET_CPUS &&
				    !(event->modifiers & (EXCLUDE_USER | EXCLUDE_KERNEL)));
}

static void mark_gaps(const struct profile *profile, size_t index, const struct tally *tally)
{
	const struct plan *plan = &profile->session.plan;
	const struct group *group = &plan->group[plan->counter[index].group];
	const struct sampled_counter *counter = &profile->counter[index];
	struct throttling throttled = group_throttling(profile, group);
	double lost = profile->buffers.lost_samples;
	double unpaused = 1 - profile->paused_ns / (profile->seconds * NSEC_PER_SEC);
	struct sum *sum = &profile->sum[index];

	if (counter->running < 1)
		mark(sum, counter->running, multiplex_reason(plan, group));
	if (!counter->running)
		sum->running = 0;
	if (throttled.times)
		mark(sum, 1 - (double)throttled.ns / MAX(tally->enabled, 1),
		     "the kernel throttled its samples");
	if (profile->buffers.overflows[BUFFER_SAMPLES])
		mark(sum, MIN(1 - counter->unsampled, 1 - lost / MAX(profile->samples.nr + lost, 1)),
		     "samples were lost");
	/* One period is no more than any count of samples may be off by. */
	if (1 - counter->unsampled < ENOUGH_SAMPLED && profile->samples.total[index] &&
	    counter->unsampled * tally->count > 2 * counter->period)
		mark(sum, 1 - counter->unsampled, "many of its events fell between samples");
	if (unpaused < SAME_TIME)
		mark(sum, unpaused, "sampling paused while its periods were changed");
	if (profile->missed)
		mark(sum, 1, "threads started while the events were opened, and may have none");
	if (profile->tasks.hidden)
		mark(sum, 1, "the kernel ends the sampling of a program that gains rights");
	if (profile->changes.cpus.nr)
		mark(sum, 1, WHY_HOTPLUG);
	if (profile->changes.cgroups.nr)
		mark(sum, 1, WHY_CGROUP);
	if (profile->changes.suspended)
		mark(sum, 1, WHY_SUSPEND);
}

/* One formula may have the generic cycles, and another the PMU's own encoding for them. */
static struct encoding own_encoding(struct machine *machine, const struct event *event)
{
	struct problem ignored;
	struct event own;

	if (event->encoding.type != PERF_TYPE_HARDWARE ||
	    (uint32_t)event->encoding.config[0] != PERF_COUNT_HW_CPU_CYCLES)
		return event->encoding;
	for_each_pmu(machine, pmu)
		if ((event->pmu ? pmu == event->pmu : pmu->type == PERF_TYPE_RAW || pmu->has_cpus) &&
		    !event_from_terms(pmu, pmu_alias(pmu, "cpu-cycles") ?: "cpu-cycles", &own, NULL,
				      &ignored))
			return own.encoding;
	return event->encoding;
}

static bool count_the_same(struct machine *machine, const struct event *a, const struct event *b)
{
	struct encoding first = own_encoding(machine, a), second = own_encoding(machine, b);

	return same_encoding(&first, &second) && a->modifiers == b->modifiers;
}

/* The counters of @event in groups that take turns, added up. Returns how many there are. */
static size_t add_copies(const struct profile *profile, const struct graph_event *event,
			 struct tally *all)
{
	const struct plan *plan = &profile->session.plan;
	size_t nr = 0;

	for (size_t i = 0; i < plan->nr_counters; i++) {
		if (profile->counter[i].running == 1 || !profile->counter[i].tally.count ||
		    !count_the_same(plan->machine, &plan->counter[i].event->event, &event->event))
			continue;
		tally_add(all, &profile->counter[i].tally);
		nr++;
	}
	return nr;
}

/*
 * Samples take time, so a program gets less done during the turn of a group that takes more of them.
 * An event that several groups have, as a rule cycles or slots, measures their turns better.
 */
static double share_of_work(const struct profile *profile, size_t index)
{
	const struct plan *plan = &profile->session.plan;
	const struct group *group = &plan->group[plan->counter[index].group];
	double share = profile->counter[index].running;
	struct tally best = {};
	size_t most = 0;

	for (size_t i = 0; i < group->nr && share < 1; i++) {
		const struct tally *own = &profile->counter[group->counter[i]].tally;
		struct tally all = {};
		size_t nr = add_copies(profile, plan->counter[group->counter[i]].event, &all);

		if (nr < MAX(most, 2) || (nr == most && all.count < best.count) || !own->count ||
		    all.count < STEADY_RATE * all.running)
			continue;
		most = nr;
		best = all;
		share = (double)own->count / all.count * all.running / own->enabled;
	}
	return share;
}

static void take_tally(struct profile *profile, size_t index)
{
	const struct event *event = &profile->session.plan.counter[index].event->event;
	struct sampled_counter *counter = &profile->counter[index];
	struct tally *tally = &counter->tally;

	tally_add(tally, &profile->reading[index].tally);
	counter->running = 1;
	if (!is_software(event) && tally->running < SAME_TIME * tally->enabled)
		counter->running = (double)tally->running / tally->enabled;
	counter->is_counted = counts_what_it_samples(profile, event);
	if (!counter->is_counted)
		tally->count = profile->samples.total[index];
}

static void settle_counter(struct profile *profile, size_t index)
{
	struct sampled_counter *counter = &profile->counter[index];
	double sampled = profile->samples.total[index], count = counter->tally.count;
	bool opened = profile->reading[index].opened;

	counter->unsampled = count > sampled ? 1 - sampled / count : 0;
	profile->sum[index] = (struct sum){
		opened && counter->running ? count / share_of_work(profile, index) : 0, 1, 1, opened
	};
	counter->scale = sampled ? profile->sum[index].amount / sampled : 1;
	if (opened)
		mark_gaps(profile, index, &counter->tally);
}

static void add_notes(struct profile *profile)
{
	const struct buffers *buffers = &profile->buffers;
	char *hidden __free(text) = printable(profile->tasks.hidden);
	struct names *notes = &profile->notes;

	if (buffers->untold_losses)
		names_add(notes, format("An unknown number of samples were lost, as a buffer was full."));
	else if (buffers->lost_samples)
		names_add(notes, format("%llu of %llu samples were lost, as a buffer was full.",
					(unsigned long long)buffers->lost_samples,
					(unsigned long long)(buffers->lost_samples + profile->samples.nr)));
	if (buffers->throttles)
		names_add(notes, format("The kernel throttled sampling %llu times: %s.",
					(unsigned long long)buffers->throttles,
					"see the sysctl kernel.perf_event_max_sample_rate"));
	if (buffers->overflows[BUFFER_TASKS])
		names_add(notes, format("Records of tasks and mappings were lost: %s.",
					"some code may have no name, or that of what it replaced"));
	if (hidden)
		names_add(notes, format("'%s' has no samples: it is set-user-ID, has capabilities, %s.",
					hidden, "or cannot be read"));
	if (profile->session.selection.user_only)
		names_add(notes, format("User space only: %s.",
					"kernel.perf_event_paranoid hides the kernel's share"));
	if (plan_leaves_out_guests(&profile->session.plan))
		names_add(notes, format(GUESTS_LEFT_OUT));
}

void settle_totals(struct profile *profile)
{
	const struct plan *plan = &profile->session.plan;

	new_array(profile->sum, plan->nr_counters);
	new_array(profile->whole, plan->nr_steps);
	for (size_t i = 0; i < plan->nr_counters; i++)
		take_tally(profile, i);
	for (size_t i = 0; i < plan->nr_counters; i++)
		settle_counter(profile, i);
	evaluate(plan, &(struct counts){ profile->sum, profile->seconds, NO_SOCKET }, profile->whole);
	add_notes(profile);
}
