// SPDX-License-Identifier: GPL-2.0
/* A plan's groups, open on all of a target. */
#include <sys/file.h>

#include "lib/count/attach.h"
#include "lib/count/counters.h"

#define for_each_process(counters, each) \
	for (struct process *each = (counters)->process; \
	     each < (counters)->process + (counters)->nr_processes; each++)

static void each_context(struct counters *counters, void (*action)(struct counters *, struct context *))
{
	for_each_context(&counters->contexts, ctx)
		action(counters, ctx);
	for_each_process(counters, process)
		for_each_context(process, ctx)
			action(counters, ctx);
}

static int open_task(struct counters *counters, pid_t task, bool on_exec, struct problem *problem)
{
	struct process *process = append(counters->process, counters->nr_processes);
	const struct target *target = counters->contexts.target;
	struct results *results = counters->contexts.results;
	bool is_command = target->kind == TARGET_COMMAND;
	struct context ctx = { results->plan, task, is_command, on_exec };

	process_init(process, results->plan, task, target->kind != TARGET_THREADS);
	if (is_command && !on_exec)
		process_follow_from_exec(process);
	if (target->kind != TARGET_PROCESSES) {
		ctx.aggr = results_numbered(results, NO_SOCKET, is_command ? NULL : "tid", task);
		return context_open_task(&ctx, problem) ?:
		       !push(process->ctx, process->nr_contexts, ctx);
	}
	if (attach_process(process, problem))
		return -1;
	for_each_context(process, thread)
		thread->aggr = target->split == SPLIT_THREAD ?
			       results_numbered(results, NO_SOCKET, "tid", thread->task) :
			       results_numbered(results, NO_SOCKET, "pid", task);
	return 0;
}

/* The module opens each operand once, however many read its sums. */
static int lock_fragile_pmus(struct counters *counters, struct problem *problem)
{
	const struct plan *plan = counters->contexts.plan;
	const struct pmu *fragile = NULL;
	int mode = LOCK_SH;

	for (size_t i = 0; i < plan->nr_counters; i++) {
		const struct event *event = &plan->counter[i].event->event;

		if (!event_per_socket(event))
			continue;
		fragile = pmu_fragile(plan->machine, event->encoding.type) ?: fragile;
		mode = event->pmu->fragile ? LOCK_EX : mode;
	}
	counters->lock = fragile ? fopen(fragile->path, "re") : NULL;
	if (!fragile || (counters->lock && !flock(fileno(counters->lock), mode | LOCK_NB)))
		return 0;
	return fail(problem, "%s: another measurement is reading these controllers, and %s",
		    fragile->name, "their driver would reset its counts: stop that one first");
}

/* A task's counts do not depend on which CPUs are online, unless a whole type of core is not. */
static bool depends_on_cpus(const struct contexts *contexts)
{
	const struct selection *selection = contexts->results->selection;
	const struct plan *plan = contexts->plan;
	bool depends = !target_is_tasks(contexts->target);

	for (size_t i = 0; i < selection->nr; i++)
		depends |= selection->item[i].constants & TOPOLOGY_CONSTANTS;
	for (size_t i = 0; i < plan->nr_counters; i++)
		depends |= event_per_socket(&plan->counter[i].event->event) ||
			   pmu_is_core_type(plan->counter[i].event->event.pmu);
	return depends;
}

int counters_open(struct counters *counters, pid_t command, bool on_exec, struct problem *problem)
{
	struct contexts *contexts = &counters->contexts;
	struct target *target = contexts->target;
	int ret;

	assumptions_init(&counters->assumptions, target->machine, depends_on_cpus(contexts));
	target_forget_cpus(target);
	for (size_t i = 0; i < target->cgroups.nr; i++) {
		target_renew_cgroup(target, i);
		assume_cgroup(&counters->assumptions, target->cgroup_paths.name[i],
			      target->cgroup_fd[i]);
	}
	ret = lock_fragile_pmus(counters, problem) ?:
	      contexts_open(contexts, &counters->assumptions, problem);
	if (!ret && target->kind == TARGET_COMMAND && command)
		ret = open_task(counters, command, on_exec, problem);
	for (size_t i = 0; i < target->tasks.nr && !ret; i++)
		ret = open_task(counters, target->tasks.id[i], false, problem);
	/* A formula of time alone has no counter to give it an aggregate. */
	if (!contexts->results->nr_aggrs)
		results_aggr(contexts->results, NO_SOCKET, NULL, 0);
	return ret ? -1 : 0;
}

/* Those of a running process have been counting since they were attached. */
static void start(struct counters *counters, struct context *ctx)
{
	if (counters->contexts.target->kind == TARGET_PROCESSES)
		context_restart(ctx);
	else
		context_enable(ctx, true);
}

void counters_start(struct counters *counters)
{
	for_each_process(counters, process)
		process_note_children(process);
	counters->start_ns = machine_now(counters->contexts.plan->machine);
	each_context(counters, start);
	for_each_process(counters, process)
		process_start(process);
}

static void stop(struct counters *counters, struct context *ctx)
{
	context_enable(ctx, false);
}

void counters_stop(struct counters *counters)
{
	counters->stopped_ns = machine_now(counters->contexts.plan->machine);
	each_context(counters, stop);
}

static void fetch(struct counters *counters, struct context *ctx)
{
	context_fetch(ctx, counters->stopped_ns);
	counters->waited |= turns_account(ctx);
}

/*
 * The kernel does not restore the counters of a CPU that stays online through a suspend: they jump,
 * and then stand still. A task's are set again at its next switch.
 */
static void settle_suspend(struct counters *counters, struct context *ctx)
{
	bool went_offline = !ctx->task && ids_has(&counters->changes.cpus, ctx->cpu);

	for_each_instance(ctx, instance) {
		bool spoilt = !survives_suspend(ctx->plan, instance->group);

		instance_lose(instance, 0, spoilt && !went_offline, WHY_SUSPEND);
		instance->ended |= spoilt && !ctx->task;
	}
}

static void end_step(struct counters *counters, struct context *ctx)
{
	for_each_instance(ctx, instance)
		instance_end_step(instance);
	if (ctx->task && !counters->stopped_ns)
		context_resume(ctx);
}

void counters_read(struct counters *counters, uint64_t user_ns)
{
	struct assumptions *assumptions = &counters->assumptions;
	const struct machine_changes *changes = &counters->changes;
	size_t before = counters->contexts.nr_contexts;

	if (!counters->start_ns)
		return;
	for_each_process(counters, process)
		process_take_time(process, user_ns, counters->stopped_ns);
	counters->waited = false;
	each_context(counters, fetch);
	assumptions_check(assumptions, &counters->changes);
	if (changes->suspended)
		each_context(counters, settle_suspend);
	contexts_settle(&counters->contexts, assumptions, changes);
	each_context(counters, end_step);
	for_each_process(counters, process)
		process_audit(process);

	/* Even at the end, a new CPU needs its contexts, which show that it was not counted. */
	if (!counters->stopped_ns || changes->cpus.nr)
		contexts_resume(&counters->contexts, assumptions, changes, counters->start_ns);
	if (counters->stopped_ns && changes->cpus.nr)
		each_context(counters, stop);
	if (counters->contexts.nr_contexts > before) {
		counters_sum(counters, SPAN_TOTAL);
		results_arrange(counters->contexts.results);
	}
}

enum turns counters_take_turns(struct counters *counters)
{
	enum turns most = TURNS_IDLE, turns;

	for_each_context(&counters->contexts, ctx) {
		turns = turns_take(ctx);
		most = MAX(most, turns);
	}
	for_each_process(counters, process) {
		for_each_context(process, ctx) {
			turns = turns_take(ctx);
			most = MAX(most, turns);
		}
	}
	return most;
}

static void end_interval(struct counters *counters, struct context *ctx)
{
	for_each_instance(ctx, instance)
		instance_end_interval(instance, ctx->cgroup >= 0);
	ctx->was_offline = !ctx->task && !context_is_socket(ctx) && !ctx->was_online;
	ctx->was_online = false;
}

void counters_end_interval(struct counters *counters)
{
	if (counters->start_ns)
		each_context(counters, end_interval);
}

/* Nothing happens on a CPU that is offline, so the others have all that there is to count. */
static void add_to_sums(const struct counters *counters, const struct context *ctx, enum span span,
			struct extent extent)
{
	if (!counters->start_ns)
		extent = (struct extent){ 0, "the measurement ended before its delay did" };
	for_each_instance(ctx, instance)
		if (span != SPAN_INTERVAL || !ctx->was_offline)
			instance_add(instance, span, &extent, ctx->aggr->sum);
}

void counters_sum(const struct counters *counters, enum span span)
{
	const struct plan *plan = counters->contexts.plan;

	results_clear(counters->contexts.results);
	for_each_context(&counters->contexts, ctx)
		add_to_sums(counters, ctx, span, (struct extent){ 1, .lone = ctx->lone });
	for_each_process(counters, process)
		for_each_context(process, ctx)
			add_to_sums(counters, ctx, span, process->extent);
	for (size_t i = 0; counters->assumptions.new_pmus.nr && i < plan->nr_counters; i++)
		if (assumptions_lack_pmu(&counters->assumptions, plan->counter[i].event->event.pmu))
			results_break(counters->contexts.results, i, WHY_PMU);
}

void counters_close(struct counters *counters)
{
	for_each_process(counters, process)
		free_process(process);
	free(counters->process);
	free_contexts(&counters->contexts);
	free_assumptions(&counters->assumptions);
	free_machine_changes(&counters->changes);
	if (counters->lock)
		fclose(counters->lock);
	*counters = (struct counters){ counters->contexts };
}
