// SPDX-License-Identifier: GPL-2.0
/* The logs of all CPUs, and the accounts that they fill. */
#include <unistd.h>

#include "lib/account/tracker.h"
#include "lib/events/open.h"

/* The wait for the CPUs to say who is running doubles from the first to the last: 51 ms in all. */
#define FIRST_WAIT_US	100
#define LAST_WAIT_US	25600

/* Groups that take turns get several in an interval, if each can be this long. */
#define TURN_NS		(100 * NSEC_PER_MSEC)

/* How often the CPUs are read at the end of an interval, if top is held up between them. */
#define MAX_READS	4

#define for_each_log(tracker, each) \
	for (struct cpu_log *each = (tracker)->log; each < (tracker)->log + (tracker)->nr; each++)

static int add_cpu(struct tracker *tracker, int cpu)
{
	struct cpu_log log = { &tracker->sources->tasks.plan, &tracker->accounts, cpu };
	int ret = cpu_log_open(&log);

	if (ret)
		cpu_log_close(&log);
	else
		*append(tracker->log, tracker->nr) = log;
	return ret;
}

/* Only records that were there before a check are known to be from before any suspend. */
static bool drain_all(struct tracker *tracker)
{
	bool complete = true;

	for_each_log(tracker, log)
		log->head = ring_head(&log->ring);
	assumptions_check(&tracker->assumptions, &tracker->changes);
	for_each_log(tracker, log) {
		if (tracker->changes.suspended)
			cpu_log_spoil(log, WHY_SUSPEND);
		else if (ids_has(&tracker->changes.cpus, log->cpu))
			log->ended = WHY_HOTPLUG;
		cpu_log_drain(log);
		complete &= !log->awaits_owner || log->ended;
	}
	return complete;
}

void tracker_drain(struct tracker *tracker)
{
	drain_all(tracker);
	accounts_settle(&tracker->accounts);
}

size_t tracker_turns(const struct tracker *tracker)
{
	size_t turns = 1;

	for_each_log(tracker, log)
		if (log->turn)
			turns = MAX(turns, log->nr_groups - 1);
	return turns;
}

uint64_t tracker_cuts(const struct tracker *tracker, uint64_t interval_ns)
{
	uint64_t round = tracker_turns(tracker);

	return round == 1 ? 1 : round * MAX(interval_ns / (round * TURN_NS), 1);
}

static void charge_cuts(struct tracker *tracker)
{
	for_each_log(tracker, log)
		cpu_log_ask(log);
	for (int wait = FIRST_WAIT_US; !drain_all(tracker) && wait <= LAST_WAIT_US; wait *= 2)
		usleep(wait);
	for_each_log(tracker, log)
		if (log->awaits_owner && !log->ended)
			log->ended = "a CPU did not say in time what it was running";
}

void tracker_cut(struct tracker *tracker)
{
	drain_all(tracker);
	for_each_log(tracker, log)
		cpu_log_cut(log);
	charge_cuts(tracker);
}

/* When a CPU changed is not known, so all of the interval counts as missed on it. */
static bool mark_changes(struct tracker *tracker)
{
	struct coverage *coverage = &tracker->accounts.coverage[SPAN_INTERVAL];
	uint64_t elapsed = machine_now(tracker->sources->machine) - tracker->last_ns;
	size_t nr = tracker->changes.cpus.nr + tracker->changes.suspended;
	const char *why = tracker->changes.suspended ? WHY_SUSPEND : nr ? WHY_HOTPLUG : NULL;

	for_each_log(tracker, log) {
		why = why ?: log->ended;
		nr += log->ended && !ids_has(&tracker->changes.cpus, log->cpu);
	}
	if (!why && tracker->nr < tracker->assumptions.online.nr) {
		why = "the events of a CPU could not be opened";
		nr = tracker->assumptions.online.nr - tracker->nr;
	}
	if (why)
		coverage_add_blind(coverage, nr * elapsed, why);
	return why;
}

/* Closes all, or those that have ended. Returns the CPUs of the others. */
static struct ids close_logs(struct tracker *tracker, bool all)
{
	struct ids open = {};
	size_t kept = 0;

	for_each_log(tracker, log) {
		if (all || log->ended) {
			cpu_log_close(log);
		} else {
			ids_add(&open, log->cpu);
			tracker->log[kept++] = *log;
		}
	}
	tracker->nr = kept;
	return open;
}

/* This comes before the end of an interval that is marked, so that the next one is whole. */
static int reopen(struct tracker *tracker, struct problem *problem)
{
	struct sources *sources = tracker->sources;
	unsigned int stale;
	bool replan;
	struct ids open __free(ids) = {};
	size_t *before;

	tracker_cut(tracker);
	session_doubts(&sources->tasks, &tracker->changes);
	stale = sources->tasks.wrong;
	replan = stale || !sources_have_pins(sources);
	open = close_logs(tracker, replan);
	if (replan) {
		before = sources_replan(sources, problem);
		if (!before)
			return -1;
		accounts_renumber(&tracker->accounts, before, sources->tasks.plan.nr_counters,
				  WHY_TOPOLOGY);
		tracker->accounts.coverage[SPAN_INTERVAL].stale |= stale;
		free(before);
	}
	free_machine_changes(&tracker->changes);
	for (size_t i = 0; i < tracker->assumptions.online.nr; i++)
		if (!ids_has(&open, tracker->assumptions.online.id[i]))
			add_cpu(tracker, tracker->assumptions.online.id[i]);
	return 0;
}

/* Reads all CPUs. Returns by how much the interval of any differs from that of the clock. */
static uint64_t cut_all(struct tracker *tracker, uint64_t *now)
{
	uint64_t before = machine_now(tracker->sources->machine), skew = 0;

	for_each_log(tracker, log)
		cpu_log_cut(log);
	*now = before + (machine_now(tracker->sources->machine) - before) / 2;
	for_each_log(tracker, log) {
		int64_t excess = log->cut_enabled - log->start_enabled - (*now - tracker->last_ns);

		if (log->start_enabled && !log->ended)
			skew = MAX(skew, (uint64_t)llabs(excess));
	}
	return skew;
}

/* The plan has no events for a type of core that was offline when it was made. */
static void mark_new_pmus(struct tracker *tracker)
{
	struct coverage *coverage = &tracker->accounts.coverage[SPAN_INTERVAL];
	const struct plan *plan = &tracker->sources->tasks.plan;

	for (size_t i = 0; i < plan->nr_counters && !coverage->blind_ns; i++)
		if (assumptions_lack_pmu(&tracker->assumptions, plan->counter[i].event->event.pmu))
			coverage_add_blind(coverage, coverage->seen_ns, WHY_PMU);
}

/* Nothing slow comes between the reads, and records that follow them are the next interval's. */
static void cut_interval(struct tracker *tracker, bool first)
{
	struct session *sockets = &tracker->sources->sockets;
	uint64_t now, skew;
	int reads = 0;

	do {
		skew = cut_all(tracker, &now);
	} while (skew > (now - tracker->last_ns) / (2 * MAX_SKEW_PART) && ++reads < MAX_READS);
	if (tracker->sources->has_sockets && first)
		session_start(sockets);
	else if (tracker->sources->has_sockets)
		session_read(sockets, false, 0);

	for_each_log(tracker, log) {
		log->start_enabled = log->cut_enabled;
		log->stops_at_cut = true;
	}
	charge_cuts(tracker);
	for_each_log(tracker, log) {
		log->stops_at_cut = false;
		log->may_fit = true;
	}
	tracker->accounts.coverage[SPAN_INTERVAL].skew_ns = skew;
	mark_changes(tracker);
	mark_new_pmus(tracker);
	tracker->last_ns = now;
}

int tracker_end_interval(struct tracker *tracker, struct problem *problem)
{
	struct accounts *accounts = &tracker->accounts;

	drain_all(tracker);
	for_each_log(tracker, log)
		if (!sources_have_pins(tracker->sources) || cpu_log_could_pin(log))
			log->ended = log->ended ?: WHY_PINNED;
	if (mark_changes(tracker) && reopen(tracker, problem))
		return -1;
	cut_interval(tracker, false);

	accounts_look_up(accounts);
	/* One that had gone by then has no name, but has a parent. */
	for_each_log(tracker, log)
		cpu_log_peek(log);
	if (accounts->kind->is_cgroup)
		cgroups_check(accounts);
	accounts_end_interval(accounts);
	return 0;
}

int tracker_start(struct tracker *tracker, struct problem *problem)
{
	struct machine *machine = tracker->sources->machine;
	const struct ids *cpus = &tracker->assumptions.online;
	size_t crowded = 0;

	for (size_t i = 0; i < cpus->nr; i++) {
		int ret = add_cpu(tracker, cpus->id[i]);

		if (ret == -ENOMEM)
			return fail(problem, "cannot lock %d KiB for each CPU: raise 'ulimit -l'",
				    RING_BYTES >> 10);
		if (ret && cpu_socket(machine, cpus->id[i]) >= 0)
			return fail(problem, "cannot follow the tasks of CPU %d: %s", cpus->id[i],
				    open_error_text(ret));
	}
	for_each_log(tracker, log)
		crowded += log->crowded_out;
	if (crowded)
		names_add(&tracker->sources->notes,
			  format("others have pinned the counters%s on %zu of %zu CPUs",
				 tracker->sources->is_chosen ? "" : " for DRAM", crowded, tracker->nr));
	drain_all(tracker);
	cut_interval(tracker, true);
	accounts_restart(&tracker->accounts);
	return 0;
}

void free_tracker(struct tracker *tracker)
{
	for_each_log(tracker, log)
		cpu_log_close(log);
	free(tracker->log);
	free_accounts(&tracker->accounts);
	free_machine_changes(&tracker->changes);
	free_assumptions(&tracker->assumptions);
}
