// SPDX-License-Identifier: GPL-2.0
/* One measurement, from the names that it is asked for to its records. */
#include "lib/count/session.h"
#include "lib/events/cores.h"
#include "lib/plan/multiplex.h"
#include "lib/plan/probe.h"

/* For how long a new CPU or cgroup can go uncounted. */
#define CHECK_NS	(500 * NSEC_PER_MSEC)

/* Longer than the kernel takes to rotate a busy task's groups, and than this many of our rounds. */
#define TURN_NS		(25 * NSEC_PER_MSEC)
#define TURN_ROUNDS	25

static int select_and_plan(struct session *session, bool topdown_group, struct problem *problem)
{
	struct selection *selection = &session->selection;

	free_plan(&session->plan);
	free_selection(selection);
	*selection = (struct selection){};
	target_describe(&session->target, &selection->catalog.constants);
	if (topdown_group)
		constant_set(&selection->catalog.constants, CONSTANT_TOPDOWN_GROUP, 1);
	return session->select(session, problem) ?:
	       selection_finish(selection, &session->target, problem) ?:
	       plan_make(&session->plan, selection, &session->target, session->with_parts, problem);
}

/*
 * Intel's topdown-* events have only eight bits for a share, but take no general counter. So they
 * are the better source where those would have to take turns, and a formula offers the choice.
 */
static bool wants_topdown_group(struct session *session)
{
	struct event slots;
	const struct event *pointer = &slots;

	if (session->samples || !session->plan.core_takes_turns ||
	    !session->selection.catalog.constants.known[CONSTANT_TOPDOWN_GROUP] ||
	    !find_slots_event(session->target.machine, &slots))
		return false;
	event_modify(&slots, "u");
	return probe_count(session->target.machine, &pointer, 1, -1);
}

static int choose_formulas(struct session *session, struct problem *problem)
{
	int ret = select_and_plan(session, false, problem);

	if (!ret && wants_topdown_group(session))
		ret = select_and_plan(session, true, problem);
	if (!ret)
		multiplex_prepare(&session->plan, &session->target, session->tended);
	return ret;
}

int session_prepare(struct session *session, struct problem *problem)
{
	struct target *target = &session->target;

	session->results = (struct results){
		&session->selection, &session->plan, target->kind == TARGET_COMMAND
	};
	session->counters.contexts = (struct contexts){ &session->plan, target, &session->results };
	return target_open(target, problem) ?: choose_formulas(session, problem);
}

static unsigned int constants_used(const struct selection *selection)
{
	unsigned int used = 0;

	for (size_t i = 0; i < selection->nr; i++)
		used |= selection->item[i].constants & TOPOLOGY_CONSTANTS;
	return used;
}

static void find_wrong_constants(struct session *session)
{
	struct constants now __free(constants) = {}, *then = &session->selection.catalog.constants;
	unsigned int used = constants_used(&session->selection);

	session->wrong = 0;
	if (used)
		target_describe(&session->target, &now);
	for (int i = 0; i < NR_CONSTANTS; i++)
		if (used & 1U << i && then->known[i] && constant_get(&now, i) != then->value[i])
			session->wrong |= 1U << i;
}

unsigned int session_doubts(struct session *session, const struct machine_changes *changes)
{
	if (!changes->cpus.nr)
		return session->wrong;
	find_wrong_constants(session);
	return smt_possible(session->target.machine) ? TOPOLOGY_CONSTANTS :
						       TOPOLOGY_CONSTANTS & ~SMT_CONSTANTS;
}

int session_open(struct session *session, pid_t command, bool on_exec, struct problem *problem)
{
	counters_close(&session->counters);
	if (counters_open(&session->counters, command, on_exec, problem))
		return -1;
	counters_sum(&session->counters, SPAN_TOTAL);
	results_arrange(&session->results);
	session->start_ns = 0;
	session->last_ns = 0;
	find_wrong_constants(session);
	session->stale_total = session->wrong;
	return 0;
}

/* Many counters take a while to start or stop, and on average they do so halfway. */
static uint64_t halfway_through(void (*action)(struct counters *), struct session *session)
{
	uint64_t before = machine_now(session->target.machine);

	action(&session->counters);
	return before + (machine_now(session->target.machine) - before) / 2;
}

static void set_due(struct session *session)
{
	const struct assumptions *assumptions = &session->counters.assumptions;

	session->due_ns = session->turn_ns ? session->turn_due_ns : UINT64_MAX;
	if (assumptions->seen)
		session->due_ns = MIN(session->due_ns, assumptions->checked_ns + CHECK_NS);
	if (session->due_ns == UINT64_MAX)
		session->due_ns = 0;
}

static void look_at_turns(struct session *session, uint64_t ns)
{
	session->turn_ns = ns;
	session->turn_due_ns = machine_now(session->target.machine) + ns;
}

static void start_counting(struct session *session)
{
	bool any = false;

	for (size_t i = 0; i < session->plan.nr_groups; i++)
		any |= session->plan.group[i].turns;
	look_at_turns(session, any ? TURN_NS : 0);
	session->last_ns = halfway_through(counters_start, session);
	set_due(session);
}

void session_start(struct session *session)
{
	start_counting(session);
	session->start_ns = session->last_ns;
}

static void take_step(struct session *session, uint64_t user_ns)
{
	struct counters *counters = &session->counters;

	counters_read(counters, user_ns);
	session->stale_pending |= session_doubts(session, &counters->changes);
	free_machine_changes(&counters->changes);
}

/*
 * Tasks cannot be given new counters, and a total is beyond repair. But the intervals of CPUs and
 * cgroups can have the formulas that suit the machine as it now is.
 */
static bool can_renew(const struct session *session)
{
	const struct assumptions *assumptions = &session->counters.assumptions;

	for (size_t i = 0; i < assumptions->nr_cgroups; i++)
		if (!assumptions->cgroup[i].id)
			return false;
	for (size_t i = 0; i < session->target.cpus.nr; i++)
		if (!ids_has(&assumptions->online, session->target.cpus.id[i]))
			return false;
	return session->wrong && session->last_ns != session->start_ns &&
	       !target_is_tasks(&session->target);
}

void session_read(struct session *session, bool last, uint64_t user_ns)
{
	session->before_ns = session->last_ns;
	session->last_ns = last ? halfway_through(counters_stop, session) :
				  machine_now(session->target.machine);
	take_step(session, user_ns);
	counters_end_interval(&session->counters);
	session->stale_interval = session->stale_pending;
	session->stale_total |= session->stale_pending;
	session->stale_pending = 0;
	session->was_renewed = session->renewed;
	session->renewed = false;
	if (session->counters.waited && !session->turn_ns)
		look_at_turns(session, TURN_NS);
	set_due(session);
	if (can_renew(session))
		session->due_ns = session->last_ns;
}

static void take_turns(struct session *session)
{
	uint64_t start_ns = machine_now(session->target.machine), least;
	enum turns turns;

	take_step(session, 0);
	turns = counters_take_turns(&session->counters);
	least = MAX(TURN_NS, TURN_ROUNDS * (machine_now(session->target.machine) - start_ns));
	if (turns == TURNS_NEEDLESS)
		look_at_turns(session, 0);
	else
		look_at_turns(session, turns == TURNS_BY_US ? least :
				       MAX(least, MIN(2 * session->turn_ns, CHECK_NS)));
}

static double seconds_since(const struct session *session, uint64_t from)
{
	return (double)(session->last_ns - from) / NSEC_PER_SEC;
}

/* Events on CPUs know best how long they were on. Those of tasks and cgroups do not. */
static void take_sums(struct session *session, enum span span)
{
	counters_sum(&session->counters, span);
	if (span != SPAN_INTERVAL)
		carry_add(&session->carry, &session->results, span);
	else if (session->was_renewed)
		for (size_t i = 0; i < session->plan.nr_counters; i++)
			results_break(&session->results, i, WHY_HOTPLUG);
	for_each_aggr(&session->results, aggr) {
		bool on_cpus = session->target.kind == TARGET_CPUS || aggr->socket != NO_SOCKET;
		double time = 0, nr = 0;

		for (size_t i = 0; on_cpus && i < session->plan.nr_counters; i++) {
			time += aggr->sum[i].wanted;
			nr += aggr->sum[i].nr;
		}
		aggr->stale = span == SPAN_INTERVAL ? session->stale_interval : session->stale_total;
		aggr->seconds = nr ? time / nr / NSEC_PER_SEC :
				seconds_since(session, span == SPAN_INTERVAL ? session->before_ns :
									       session->start_ns);
	}
}

static int renew(struct session *session, struct problem *problem)
{
	struct results old = session->results;
	uint64_t start_ns = session->start_ns, last_ns = session->last_ns;
	unsigned int stale = session->stale_total | session->wrong;

	take_step(session, 0);
	counters_end_interval(&session->counters);
	for (enum span span = SPAN_TOTAL; span <= SPAN_SO_FAR; span++) {
		take_sums(session, span);
		carry_keep(&session->carry, &session->results, span);
	}
	counters_close(&session->counters);
	free_results(&session->results);
	session->results = (struct results){ old.selection, old.plan, .has_command = old.has_command };
	target_forget_cpus(&session->target);
	if (choose_formulas(session, problem) || session_open(session, 0, false, problem))
		return -1;
	start_counting(session);
	session->start_ns = start_ns;
	session->last_ns = last_ns;
	session->stale_total = stale;
	session->renewed = true;
	return 0;
}

int session_tend(struct session *session, struct problem *problem)
{
	struct counters *counters = &session->counters;

	if (can_renew(session))
		return renew(session, problem);
	if (session->turn_ns && machine_now(session->target.machine) >= session->turn_due_ns)
		take_turns(session);
	else if (assumptions_check(&counters->assumptions, &counters->changes))
		take_step(session, 0);
	set_due(session);
	return 0;
}

void session_keep_run(struct session *session)
{
	take_sums(session, SPAN_TOTAL);
	results_keep_run(&session->results);
	session->kept_seconds += seconds_since(session, session->start_ns);
}

const struct records *session_records(struct session *session, enum span span)
{
	struct results *results = &session->results;
	double time = seconds_since(session, session->start_ns);

	if (span == SPAN_SO_FAR)
		session_records(session, SPAN_INTERVAL);
	if (span == SPAN_TOTAL && results->runs) {
		results_average(results);
		time = session->kept_seconds / results->runs;
	} else {
		take_sums(session, span);
	}
	results_update(results, span, time);
	return &results->records;
}

void free_session(struct session *session)
{
	counters_close(&session->counters);
	free_results(&session->results);
	free_carry(&session->carry);
	free_plan(&session->plan);
	free_selection(&session->selection);
	free_target(&session->target);
}
