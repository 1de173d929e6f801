// SPDX-License-Identifier: GPL-2.0
/* The series of each cgroup that matches, from the accounts that top uses too. */
#include "exporter/cgroups.h"
#include "lib/account/sums.h"
#include "lib/events/open.h"
#include "lib/plan/probe.h"

/* The longest time between two cuts, and so the most that a running task takes along if it moves. */
#define MAX_CUT_NS	NSEC_PER_SEC

/*
 * Pinned events share one record at each switch, and miss none. The defaults need few counters, but
 * chosen events could keep the sockets' and all other programs' from being counted at all.
 */
static int select_for_cgroups(struct session *session, struct problem *problem)
{
	const struct source *source = session->data;
	int ret = source_select(session, problem);

	for (size_t i = 0; i < session->selection.nr && source->defaults; i++)
		session->selection.item[i].prefers_pinned = true;
	return ret;
}

/* The interval's last cut is that of read_cgroups(). */
static void set_due(struct cgroups *cgroups)
{
	uint64_t interval = cgroups->source.settings->interval_ms * NSEC_PER_MSEC;
	uint64_t cuts = MAX(tracker_cuts(&cgroups->tracker, interval), howmany(interval, MAX_CUT_NS));
	uint64_t start = cgroups->tracker.last_ns, next = (now_ns() - start) / (interval / cuts) + 1;

	cgroups->source.due_ns = next < cuts ? start + next * (interval / cuts) : 0;
	if (cgroups->turns_fd < 0 && tracker_turns(&cgroups->tracker) > 1)
		cgroups->turns_fd = probe_announce_turns(&cgroups->source.machine);
}

static int open_cgroups(struct source *source, struct problem *problem)
{
	struct cgroups *cgroups = (struct cgroups *)source;
	struct sources *sources = &cgroups->sources;
	struct tracker *tracker = &cgroups->tracker;
	struct accounts *accounts = &tracker->accounts;

	if (!may_count_cpus(&source->machine))
		return fail(problem, "%s", open_error_text(-EACCES));
	*sources = (struct sources){
		&source->machine, .tasks = { { .kind = TARGET_CGROUPS }, select_for_cgroups, source, true },
	};
	assumptions_init(&tracker->assumptions, sources->machine, true);
	if (sources_choose(sources, problem))
		return -1;
	tracker->sources = sources;
	accounts_init(accounts, sources->machine, &cgroup_kind, sources->tasks.plan.nr_counters);
	if (cgroups_open(accounts, &sources->notes, problem))
		return -1;
	matches_set_patterns(&cgroups->matches, source->settings->cgroups, accounts->mount);
	accounts->without_root = !accounts->at_root || !matches_want(&cgroups->matches, "/");
	if (tracker_start(tracker, problem))
		return -1;
	print_selection_notes(&sources->tasks.selection);
	for (size_t i = 0; i < sources->notes.nr; i++)
		warnx("note: %s", sources->notes.name[i]);
	set_due(cgroups);
	return 0;
}

static void close_cgroups(struct source *source)
{
	struct cgroups *cgroups = (struct cgroups *)source;

	free_tracker(&cgroups->tracker);
	free_sources(&cgroups->sources);
	close_fd(cgroups->turns_fd);
	cgroups->tracker = (struct tracker){};
	cgroups->sources = (struct sources){};
	cgroups->turns_fd = -1;
}

/* Sets the values of @record, which has one for each item. One that has not run has counted 0. */
static void evaluate_account(const struct cgroups *cgroups, const struct account *account,
			     double seconds, double share, struct record *record)
{
	const struct accounts *accounts = &cgroups->tracker.accounts;
	const struct session *tasks = &cgroups->sources.tasks;
	double seen = account_seen(accounts, account, SPAN_INTERVAL).counted;
	struct value *step __free(array) = NULL;
	struct sum *sum __free(array) = NULL;

	new_array(step, tasks->plan.nr_steps);
	new_array(sum, tasks->plan.nr_counters);
	if (account->cpu_ns[SPAN_INTERVAL])
		account_sums(accounts, account, SPAN_INTERVAL, sum);
	else
		for (size_t i = 0; i < tasks->plan.nr_counters; i++)
			sum[i] = (struct sum){ .nr = 1 };
	evaluate(&tasks->plan, &(struct counts){ sum, seconds, NO_SOCKET }, step);

	for (size_t i = 0; i < tasks->selection.nr; i++) {
		const struct outputs *output = &tasks->plan.output[i];

		record[i].value = step[output->value];
		record[i].value.counted = MIN(record[i].value.counted, seen) * share;
		record[i].num = step[output->num];
		record[i].den = step[output->den];
		if (tasks->selection.item[i].constants & accounts->coverage[SPAN_INTERVAL].stale)
			record[i].value = (struct value){};
	}
}

static void add_interval(struct cgroups *cgroups, double seconds, double share)
{
	const struct session *tasks = &cgroups->sources.tasks;
	const struct column **column __free(array) = NULL;
	struct record *busy __free(array) = NULL, *idle __free(array) = NULL;
	bool take_turns = tracker_turns(&cgroups->tracker) > 1;
	size_t nr = tasks->selection.nr;

	new_array(column, nr);
	new_array(busy, nr);
	new_array(idle, nr);
	for (size_t i = 0; i < nr; i++) {
		busy[i] = describe_item(&tasks->selection, &tasks->selection.item[i]);
		busy[i].has_parts = tasks->plan.step[tasks->plan.output[i].value].node->shape == SHAPE_RATIO;
		column[i] = column_of(&cgroups->columns, &busy[i]);
	}
	evaluate_account(cgroups, &(struct account){}, seconds, share, idle);
	for_each_match(&cgroups->matches, match) {
		double ran = (double)match->subtree.cpu_ns[SPAN_INTERVAL] / NSEC_PER_SEC;

		if (ran)
			evaluate_account(cgroups, &match->subtree, seconds, share, busy);
		place_hide(&match->place);
		for (size_t i = 0; i < nr; i++)
			place_add(&match->place, column[i], ran ? &busy[i] : &idle[i], take_turns * ran);
	}
}

static int read_cgroups(struct source *source, double share, struct problem *problem)
{
	struct cgroups *cgroups = (struct cgroups *)source;
	struct tracker *tracker = &cgroups->tracker;
	uint64_t since = tracker->last_ns;
	double seconds;

	if (tracker_end_interval(tracker, problem))
		return -1;
	seconds = (double)(tracker->last_ns - since) / NSEC_PER_SEC;
	matches_follow(&cgroups->matches, &tracker->accounts);
	matches_add_up(&cgroups->matches, &tracker->accounts);
	add_interval(cgroups, seconds, share);
	matches_rank(&cgroups->matches, seconds, MAX_CGROUPS);
	accounts_next_interval(&tracker->accounts);
	set_due(cgroups);
	return 0;
}

static int tend_cgroups(struct source *source, struct problem *problem)
{
	struct cgroups *cgroups = (struct cgroups *)source;

	tracker_cut(&cgroups->tracker);
	set_due(cgroups);
	return 0;
}

void cgroups_drain(struct cgroups *cgroups)
{
	if (cgroups->source.is_open)
		tracker_drain(&cgroups->tracker);
}

void cgroups_name(struct cgroups *cgroups)
{
	if (cgroups->source.up)
		matches_name(&cgroups->matches, &cgroups->namer);
}

static const struct source_kind cgroups_kind = {
	"cgroup", "task-clock,ipc,task_dram_bytes", TARGET_CGROUPS,
	open_cgroups, close_cgroups, read_cgroups, tend_cgroups,
};

void cgroups_init(struct cgroups *cgroups, const struct settings *settings)
{
	*cgroups = (struct cgroups){ { &cgroups_kind, settings, settings->of_cgroups }, .turns_fd = -1 };
	cgroups->namer.machine = &cgroups->source.machine;
}

void free_cgroups(struct cgroups *cgroups)
{
	source_stop(&cgroups->source);
	free_matches(&cgroups->matches);
	free_namer(&cgroups->namer);
	free_columns(&cgroups->columns);
}
