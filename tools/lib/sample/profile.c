// SPDX-License-Identifier: GPL-2.0
/* One profile, from the names that it is asked for to its samples. */
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/sample/follow.h"
#include "lib/sample/periods.h"
#include "lib/sample/totals.h"

/* Between two reads of the buffers: as a rule, and while they fill quickly. */
#define DRAIN_NS	(10 * NSEC_PER_MSEC)
#define HURRIED_NS	NSEC_PER_MSEC

/* The time between two looks at the counts starts at DRAIN_NS, and doubles up to this. */
#define CHECK_NS	NSEC_PER_SEC

/* That time is also at least this many times the CPU time that reading them takes. */
#define CHECK_COST	25

/* How often the events may be opened anew: at first, and then once in this time. */
#define EARLY_REOPENS	8
#define REOPEN_NS	(10 * NSEC_PER_SEC)

/* The kernel's default on most machines. */
#define TURN_MS		4

static const struct item *find_time(const struct selection *selection)
{
	const struct graph *graph = &selection->binder.graph;

	for (const struct item *item = selection->item; item < selection->item + selection->nr; item++) {
		const struct node *node = &graph->node[item->node];

		if (node->op == OP_MULTIPLY && graph->node[node->arg[1]].op == OP_NUMBER)
			node = &graph->node[node->arg[0]];
		else if (node->op == OP_MULTIPLY && graph->node[node->arg[0]].op == OP_NUMBER)
			node = &graph->node[node->arg[1]];
		if (!item->metric && !item->braces && node->op == OP_EVENT &&
		    is_clock(&graph->event[node->event].event))
			return item;
	}
	return NULL;
}

static int drop_sockets(struct selection *selection, struct problem *problem)
{
	static const char why[] = "it counts a whole socket, and so belongs to no function";

	for (size_t i = selection->nr; i--;) {
		const struct item *item = &selection->item[i];

		if (!selection->binder.graph.node[item->node].per_socket)
			continue;
		if (!item->optional)
			return fail(problem, "%.200s: %s", item->name, why);
		selection_leave_out(selection, item->name, why);
		selection_drop(selection, item);
	}
	return 0;
}

static int select_with_time(struct session *session, struct problem *problem)
{
	struct selection *selection = &session->selection;
	struct profile *profile = session->data;
	bool of_tasks = target_is_tasks(&session->target);
	int ret = profile->select(profile, problem) ?: drop_sockets(selection, problem);

	if (!ret && !find_time(selection))
		ret = select_events(selection, of_tasks ? "task-clock" : "cpu-clock", problem);
	/* Only what is planned as a metric is kept to user space for those who need that. */
	if (of_tasks && !may_count_kernel(session->target.machine))
		for (size_t i = 0; i < selection->nr; i++)
			selection->item[i].is_event = false;
	return ret;
}

int profile_prepare(struct profile *profile, struct problem *problem)
{
	struct session *session = &profile->session;
	int ret;

	if (!target_is_tasks(&session->target) && !may_count_cpus(session->target.machine))
		return fail(problem, "cannot sample CPUs or cgroups: %s", open_error_text(-EACCES));
	session->select = select_with_time;
	session->data = profile;
	session->samples = true;
	/* A function has only its own thread of a core, so no formula may use the whole core's events. */
	if (session->target.kind == TARGET_CPUS)
		session->target.split = SPLIT_CPU;
	ret = session_prepare(session, problem);
	if (ret)
		return ret;
	profile->time = find_time(&session->selection);
	return profile->time ? 0 : fail(problem, "a clock in braces cannot give the time");
}

static size_t clock_counter(const struct profile *profile)
{
	const struct plan *plan = &profile->session.plan;
	size_t item = profile->time - profile->session.selection.item;
	const struct step *step = &plan->step[plan->output[item].value];

	while (step->node->op != OP_EVENT)
		step = &plan->step[step->arg[plan->step[step->arg[0]].node->op == OP_NUMBER]];
	return step->counter;
}

/* For how long the kernel leaves a group on the counters; 0 if there is none that needs any. */
static uint64_t turn_ns(const struct plan *plan)
{
	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		const struct pmu *pmu = group_event(plan, group, 0)->pmu ?:
					pmu_of_type(plan->machine, group->core);
		long ms = pmu ? read_number(0, "%s/perf_event_mux_interval_ms", pmu->path) : 0;

		if (group->core)
			return (ms > 0 ? ms : TURN_MS) * NSEC_PER_MSEC;
	}
	return 0;
}

static void choose_first_periods(struct profile *profile)
{
	const struct plan *plan = &profile->session.plan;
	uint64_t allowed;

	allowed = allowed_frequency(plan->machine, profile->frequency ?: default_frequency(plan));
	if (allowed < profile->frequency)
		names_add(&profile->notes, format("The frequency is %llu: %s.", (unsigned long long)allowed,
						  "kernel.perf_event_max_sample_rate leaves no room for more"));
	profile->frequency = allowed;
	for (size_t i = 0; i < plan->nr_counters; i++) {
		const struct event *event = &plan->counter[i].event->event;
		uint64_t *period = &profile->counter[i].period;

		*period = profile->period ?: first_period(event, profile->frequency);
		/* A period that suits other events says nothing of nanoseconds. */
		if (is_clock(event) && *period < SHORTEST_CLOCK_PERIOD)
			*period = first_period(event, profile->frequency);
	}
}

int profile_open(struct profile *profile, pid_t command, struct problem *problem)
{
	struct target *target = &profile->session.target;
	const struct plan *plan = &profile->session.plan;
	size_t clock = clock_counter(profile);

	new_array(profile->counter, plan->nr_counters);
	new_array(profile->reading, plan->nr_counters);
	choose_first_periods(profile);
	samples_init(&profile->samples, plan->nr_counters, clock, turn_ns(plan));
	profile->tasks = (struct tasks){ target->machine, symbols_new(), !target_is_tasks(target) };
	profile->buffers = (struct buffers){ &profile->tasks, &profile->samples, profile->stacks };
	profile->samplers = (struct samplers){ plan, target, &profile->buffers, clock };
	assumptions_init(&profile->assumptions, target->machine, true);
	for (size_t i = 0; i < target->nr_cgroup_fds; i++)
		assume_cgroup(&profile->assumptions, target->cgroup_paths.name[i], target->cgroup_fd[i]);
	return buffers_open(&profile->buffers, &profile->assumptions.online, problem) ?:
	       follow_target(profile, command, problem);
}

void profile_start(struct profile *profile)
{
	samplers_enable(&profile->samplers, true);
	profile->start_ns = machine_now(profile->tasks.machine);
	profile->drained_ns = profile->start_ns;
	profile->checked_ns = profile->start_ns;
	profile->check_ns = DRAIN_NS;
	profile->due_ns = profile->start_ns + DRAIN_NS;
}

static bool period_is_fixed(const struct plan *plan, size_t counter)
{
	return is_software(&plan->counter[counter].event->event) ||
	       machine_processor(plan->machine)->fixed_periods;
}

/* A hardware event's samples each give their period, so it does no harm if some tasks keep theirs. */
static void tune_periods(struct profile *profile)
{
	const struct plan *plan = &profile->session.plan;
	uint64_t frequency = allowed_frequency(plan->machine, profile->frequency);
	bool changed = false, needs_new_events = false;
	uint64_t *old __free(array) = NULL;

	new_array(old, plan->nr_counters);
	for (size_t i = 0; i < plan->nr_counters; i++) {
		const struct event *event = &plan->counter[i].event->event;
		struct sampled_counter *counter = &profile->counter[i];

		old[i] = counter->period;
		tally_add(&profile->reading[i].tally, &counter->tally);
		counter->period = next_period(event, old[i], &profile->reading[i], frequency);
		if (counter->period == old[i])
			continue;
		if (period_is_fixed(plan, i)) {
			needs_new_events = true;
		} else {
			samplers_set_period(&profile->samplers, i, counter->period);
			changed = true;
		}
	}
	profile->stale = changed || (profile->stale && follows_by_inheritance(profile));
	if ((needs_new_events || (profile->stale && follows_by_inheritance(profile))) &&
	    profile->reopened < EARLY_REOPENS + (profile->checked_ns - profile->start_ns) / REOPEN_NS) {
		profile->reopened++;
		if (follow_anew(profile)) {
			profile->stale = false;
			return;
		}
	}
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (period_is_fixed(plan, i))
			profile->counter[i].period = old[i];
}

static void check(struct profile *profile)
{
	struct machine *machine = profile->tasks.machine;
	uint64_t used_ns = machine->ops->clock(machine, CLOCK_THREAD_CPUTIME_ID);

	if (!profile->period) {
		samplers_read(&profile->samplers, profile->reading);
		profile->cost_ns = machine->ops->clock(machine, CLOCK_THREAD_CPUTIME_ID) - used_ns;
		tune_periods(profile);
	}
	if (profile->lost_changes != profile->buffers.overflows[BUFFER_TASKS])
		tasks_read_again(&profile->tasks);
	assumptions_check(&profile->assumptions, &profile->changes);
	profile->lost_changes = profile->buffers.overflows[BUFFER_TASKS];
	profile->throttles = profile->buffers.throttles;
	profile->checked_ns = machine_now(machine);
	profile->check_ns = MIN(2 * profile->check_ns, CHECK_NS);
}

/* Whether some period is much too short, so that the next look at the counts cannot wait. */
static bool is_flooded(const struct profile *profile, uint64_t ns)
{
	double expected = (double)profile->frequency * profile->session.plan.nr_counters * ns /
			  NSEC_PER_SEC;

	return !profile->period && (profile->throttles != profile->buffers.throttles ||
				    profile->buffers.most_samples > 2 * expected + 100);
}

void profile_tend(struct profile *profile)
{
	uint64_t now = machine_now(profile->tasks.machine), since = now - profile->checked_ns;
	bool hurried;

	buffers_drain(&profile->buffers, now);
	hurried = profile->buffers.fullest > 0.1;
	if (since >= CHECK_COST * profile->cost_ns &&
	    since >= (is_flooded(profile, now - profile->drained_ns) ? DRAIN_NS : profile->check_ns))
		check(profile);
	profile->drained_ns = now;
	profile->due_ns = now + (hurried ? HURRIED_NS : DRAIN_NS);
}

void profile_stop(struct profile *profile)
{
	samplers_enable(&profile->samplers, false);
	profile->seconds = (double)(machine_now(profile->tasks.machine) - profile->start_ns) /
			   NSEC_PER_SEC;
	buffers_drain(&profile->buffers, UINT64_MAX);
	samplers_read(&profile->samplers, profile->reading);
	assumptions_check(&profile->assumptions, &profile->changes);
	follow_nothing(profile);
	buffers_close(&profile->buffers);
	settle_totals(profile);
}

int profile_resolve(struct profile *profile, enum symbols_detail detail, struct problem *problem)
{
	struct samples *samples = &profile->samples;

	if (profile->resolved && (profile->has_lines || detail != SYMBOLS_LINES))
		return 0;
	if (symbols_resolve(profile->tasks.symbols, samples->address, samples->nr_addresses, detail))
		return no_memory(problem);
	profile->resolved = true;
	profile->has_lines = detail == SYMBOLS_LINES;
	return 0;
}

void free_profile(struct profile *profile)
{
	follow_nothing(profile);
	free_ids(&profile->trackers);
	free_buffers(&profile->buffers);
	free_tasks(&profile->tasks);
	if (profile->tasks.symbols)
		symbols_free(profile->tasks.symbols);
	free_samples(&profile->samples);
	free_assumptions(&profile->assumptions);
	free_machine_changes(&profile->changes);
	free_names(&profile->notes);
	free(profile->counter);
	free(profile->reading);
	free(profile->sum);
	free(profile->whole);
	free_session(&profile->session);
}
