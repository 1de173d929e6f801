// SPDX-License-Identifier: GPL-2.0
/* Running the selftest's loops on one CPU, and counting them as the other subcommands would. */
#include <unistd.h>

#include "cli/process.h"
#include "cli/selftest/core.h"
#include "cli/selftest/recording.h"
#include "lib/events/cores.h"

/* A run takes this long for each group that has to take turns, up to a limit. */
#define RUN_NS		(50 * NSEC_PER_MSEC)
#define MAX_RUNS	3

#define TRIAL_NS	(2 * NSEC_PER_MSEC)
#define MAX_TRIAL_STEPS	(1ULL << 30)

struct run {
	struct session session;
	struct core *core;
	enum source source;
	enum topic loop;
	const char *name, *label;	/* of what is to be selected */
	struct value *step;		/* afterwards, for each step of the plan */
};

static void free_run(struct run *run)
{
	free_session(&run->session);
	free(run->step);
}

static void run_loop(struct core *core, enum topic loop, uint64_t steps)
{
	uint64_t start_ns = cpu_time_ns();

	if (loop == ADDITIONS)
		loop_add(steps);
	else if (loop == BRANCHES)
		loop_branch(steps);
	else if (loop == CHASE)
		core->line = loop_chase(core->line, steps);
	else if (loop == DIVISIONS)
		loop_divide(steps);
	else
		loop_read(core->buffer.start, steps * LINE_BYTES);
	core->last_steps = steps;
	core->cpu_ns = cpu_time_ns() - start_ns;
}

static uint64_t steps_for_a_run(struct core *core, enum topic loop)
{
	for (uint64_t steps = 1024;; steps *= 2) {
		run_loop(core, loop, steps);
		if (core->cpu_ns >= TRIAL_NS || steps == MAX_TRIAL_STEPS)
			return steps * RUN_NS / MAX(core->cpu_ns, TRIAL_NS) + 1;
	}
}

static struct outcome prepare_loop(struct core *core, enum topic loop)
{
	if ((loop == CHASE || loop == STREAM) && !core->buffer.start) {
		struct outcome mapped = map_beyond_caches(&core->buffer, core->cpu);

		if (mapped.verdict != PASS)
			return mapped;
	}
	if (loop == CHASE && !core->line) {
		link_lines(&core->buffer);
		core->line = core->buffer.start;
	}
	if (!core->steps[loop])
		core->steps[loop] = loop == STREAM ? core->buffer.size / LINE_BYTES :
						     steps_for_a_run(core, loop);
	return (struct outcome){ PASS };
}

static const struct sum *sums_of(const struct run *run)
{
	return run->session.results.aggr[0]->sum;
}

/* Gives PASS if it has counted, whatever the counts are. */
static struct outcome count_loop(struct run *run, enum topic loop)
{
	struct session *session = &run->session;
	struct outcome prepared;
	struct problem problem;
	int ret;

	session->target = (struct target){ .machine = this_machine(), .kind = TARGET_THREADS };
	session->data = run;
	ids_add(&session->target.tasks, getpid());
	ret = session_prepare(session, &problem);
	if (ret == -ENOENT)
		return (struct outcome){ ABSENT };
	if (ret)
		return outcome(SKIP, "%s", problem.text);
	prepared = prepare_loop(run->core, loop);
	if (prepared.verdict != PASS)
		return prepared;
	if (session_open(session, 0, false, &problem))
		return outcome(SKIP, "%s", problem.text);

	session_start(session);
	run_loop(run->core, loop, run->core->steps[loop] *
		 (loop == STREAM ? 1 : MIN(session->plan.nr_groups, MAX_RUNS)));
	session_read(session, true, 0);
	session_records(session, SPAN_TOTAL);
	new_array(run->step, session->plan.nr_steps);
	evaluate(&session->plan, &(struct counts){ sums_of(run), 1, NO_SOCKET }, run->step);
	return prepared;
}

static int select_formulas(struct session *session, struct problem *problem)
{
	const struct graph *graph = &session->selection.binder.graph;
	struct run *run = session->data;
	int ret = select_shares(&session->selection, run->core->type, run->source == TOPDOWN_GROUP);

	for (size_t i = 0; !ret && i < graph->nr_events; i++)
		if (event_must_lead(this_machine(), &graph->event[i].event))
			return 0;
	return run->source == TOPDOWN_GROUP ? -ENOENT : ret;
}

static char *module_event(const char *part)
{
	return format(DERIVED_PMU "/td_%s/u", part);
}

/* These never take turns, and all of level 1 may not fit. So a loop gets only its large parts. */
static int select_module_events(struct session *session, struct problem *problem)
{
	static const unsigned int large[NR_LOOPS] = {
		[ADDITIONS] = 1 << RETIRING, [BRANCHES] = 1 << BAD_SPEC | 1 << FE_BOUND,
		[CHASE] = 1 << BE_BOUND,
	};
	char *slots __free(text) = module_event("slots");
	struct run *run = session->data;

	if (select_events(&session->selection, slots, problem))
		return -ENOENT;
	for (int part = RETIRING; part <= BE_BOUND; part++) {
		char *name __free(text) = module_event(parts[part].name);

		if (large[run->loop] & 1 << part)
			select_events(&session->selection, name, problem);
	}
	return 0;
}

static struct figure percent_of(struct figure part, struct figure whole)
{
	if (!is_known(&part) || !is_known(&whole))
		return is_known(&part) ? whole : part;
	if (whole.amount <= 0)
		return (struct figure){ outcome(FAIL, "no slots or cycles were counted") };
	part.amount *= 100 / whole.amount;
	return part;
}

static struct shares module_shares(const struct run *run)
{
	char *slots __free(text) = module_event("slots");
	struct shares shares;

	for (int part = 0; part < NR_PARTS; part++) {
		char *name __free(text) = module_event(parts[part].name);

		shares.part[part] = percent_of(figure_of(&run->session, run->step, name),
					       figure_of(&run->session, run->step, slots));
	}
	return shares;
}

const struct shares *core_shares(struct core *core, enum source source, enum topic loop)
{
	struct run run __free(run) = {
		{ .select = source == MODULE_EVENTS ? select_module_events : select_formulas },
		core, source, loop,
	};
	typeof(**core->kept) *kept = &core->kept[source][loop];
	struct outcome counted;

	if (kept->is_fresh)
		return &kept->shares;
	kept->is_fresh = true;
	counted = count_loop(&run, loop);
	if (counted.verdict != PASS) {
		for (int part = 0; part < NR_PARTS; part++)
			kept->shares.part[part] = (struct figure){ counted };
	} else if (source == MODULE_EVENTS) {
		kept->shares = module_shares(&run);
	} else {
		kept->shares = shares_of(&run.session, run.step, core->type);
		free(kept->recording);
		kept->recording = recording_row(&run.session, sums_of(&run), core->type, loop);
	}
	return &kept->shares;
}

void core_forget(struct core *core)
{
	for (int source = 0; source < NR_SOURCES; source++)
		for (int loop = 0; loop < NR_LOOPS; loop++)
			core->kept[source][loop].is_fresh = false;
}

static int select_event(struct session *session, struct problem *problem)
{
	return select_events(&session->selection, ((struct run *)session->data)->name, problem);
}

static int select_one_metric(struct session *session, struct problem *problem)
{
	return select_metric(&session->selection, ((struct run *)session->data)->name, problem);
}

static struct figure count_one(struct run *run, enum topic loop)
{
	struct outcome counted = count_loop(run, loop);

	return counted.verdict == PASS ? figure_of(&run->session, run->step, run->name) :
					 (struct figure){ counted };
}

struct figure core_event(struct core *core, enum topic loop, const char *name)
{
	char *spelling __free(text) = format("%s:u", name);
	struct run run __free(run) = { { .select = select_event }, core, .name = spelling };

	return count_one(&run, loop);
}

struct figure core_metric(struct core *core, enum topic loop, const char *name)
{
	char *spelling __free(text) = on_core_type(core->type, name);
	struct run run __free(run) = { { .select = select_one_metric }, core, .name = spelling };

	return count_one(&run, loop);
}

/* Keeps the labelled member of the group, and before it the root of its tree if it is in one. */
static int select_part(struct session *session, struct problem *problem)
{
	struct selection *selection = &session->selection;
	const struct metric *part = NULL, *root;
	struct run *run = session->data;
	int ret = select_group(selection, run->name, problem);

	for (size_t i = 0; !ret && !part && i < selection->nr; i++)
		if (same_text(metric_text(selection->item[i].metric, FIELD_LABEL), run->label))
			part = selection->item[i].metric;
	if (!part)
		return ret ?: -ENOENT;
	for (root = part; catalog_parent(&selection->catalog, root);)
		root = catalog_parent(&selection->catalog, root);
	for (size_t i = selection->nr; i--;)
		if (selection->item[i].metric != part && selection->item[i].metric != root)
			selection_drop(selection, &selection->item[i]);
	return 0;
}

struct figure core_part(struct core *core, enum topic loop, const char *group, const char *label)
{
	struct run run __free(run) = { { .select = select_part }, core, .name = group, label };
	const struct selection *selection = &run.session.selection;
	struct outcome counted = count_loop(&run, loop);
	struct figure first;

	if (counted.verdict != PASS)
		return (struct figure){ counted };
	first = figure_of(&run.session, run.step, selection->item[0].name);
	return selection->nr == 1 ? first :
	       percent_of(figure_of(&run.session, run.step, selection->item[1].name), first);
}

void free_core(struct core *core)
{
	free_buffer(&core->buffer);
	for (int source = 0; source < NR_SOURCES; source++)
		for (int loop = 0; loop < NR_LOOPS; loop++)
			free(core->kept[source][loop].recording);
}
