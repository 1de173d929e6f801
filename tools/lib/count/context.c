// SPDX-License-Identifier: GPL-2.0
/* Groups that are open in one place: opening, reading and reopening them. */
#include <unistd.h>

#include "lib/count/context.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/machine/assumptions.h"
#include "lib/plan/power.h"

#define WHY_PINNED	"other pinned events held its counter: see 'nhm-uncore status'"

#define MAX_OPENS	100

static void close_members(struct instance *instance)
{
	for (struct member *member = instance->member + instance->group->nr;
	     member-- > instance->member;) {
		close_fd(member->fd);
		member->fd = -1;
		memset(member->last, 0, sizeof(member->last));
	}
}

static bool has_clock(const struct context *ctx)
{
	return ctx->inherit && ctx->clock >= 0;
}

static uint64_t read_clock(const struct context *ctx)
{
	struct machine *machine = ctx->plan->machine;
	uint64_t words[READ_WORDS] = {};

	if (has_clock(ctx))
		machine->ops->read(machine, ctx->clock, words, READ_WORDS);
	return words[READ_ENABLED];
}

static int open_event(const struct context *ctx, const struct event *event, int leader, bool pinned,
		      bool paused)
{
	struct perf_event_attr attr = event_attr(event);

	attr.disabled = leader < 0;
	attr.pinned = leader < 0 && pinned;
	attr.enable_on_exec = leader < 0 && ctx->on_exec && !paused;
	attr.inherit = ctx->inherit;
	if (ctx->threads_only)
		perf_inherit_threads(&attr);
	if (ctx->cgroup >= 0)
		return perf_open_cgroup(ctx->plan->machine, &attr, ctx->cgroup, ctx->cpu, leader);
	return perf_open(ctx->plan->machine, &attr, ctx->task ?: -1, ctx->cpu, leader);
}

/* Returns 0, or a negative errno and the index of the @refused member. */
static int open_members(const struct context *ctx, struct instance *instance, size_t *refused)
{
	for (size_t i = 0; i < instance->group->nr; i++) {
		int fd = open_event(ctx, group_event(ctx->plan, instance->group, i),
				    instance->member->fd, instance->group->pinned, instance->paused);

		if (fd < 0) {
			*refused = i;
			close_members(instance);
			return fd;
		}
		instance->member[i].fd = fd;
	}
	return 0;
}

struct instance *context_add(struct context *ctx, const struct group *group)
{
	struct instance instance = { ctx->plan, group, .type_clock = -1, .ended = true };

	if (!new_array(instance.member, group->nr))
		return NULL;
	for_each_member(&instance, member)
		member->fd = -1;
	for_each_instance(ctx, other)
		instance.paused |= group->turns == TURNS_ALWAYS && other->group->turns &&
				   other->group->core == group->core;
	if (push(ctx->instance, ctx->nr, instance))
		return &ctx->instance[ctx->nr - 1];
	free(instance.member);
	return NULL;
}

/* For a group that is all on one type of core. Groups of the same type share one. */
static int type_clock_for(struct context *ctx, const struct group *group)
{
	struct pmu *type = group_event(ctx->plan, group, 0)->pmu;
	struct event clock;
	int fd;

	for (size_t i = 0; i < group->nr; i++)
		if (!ctx->task || !pmu_is_core_type(type) ||
		    group_event(ctx->plan, group, i)->pmu != type)
			return -1;
	for_each_instance(ctx, other)
		if (other->type_clock >= 0 && instance_leader(other)->pmu == type)
			return other->type_clock;
	clock = core_type_clock(type);
	fd = open_event(ctx, &clock, -1, true, false);
	if (fd < 0)
		return -1;
	ids_add(&ctx->type_clocks, fd);
	if (ids_has(&ctx->type_clocks, fd))
		return fd;
	close(fd);
	return -1;
}

static int explain(const struct context *ctx, const struct group *group, size_t member, int error,
		   struct problem *problem)
{
	const struct graph_event *event = ctx->plan->counter[group->counter[member]].event;
	struct machine *machine = ctx->plan->machine;
	const char *hint = "";

	if (lacks_any_counter(machine, &event->event, error))
		return fail(problem, "%.200s: %s", event->spelling, why_no_core_pmu(machine));
	if (error == -EACCES && ctx->task && !event_try(machine, &event->event, -1))
		return fail(problem, "task %d belongs to someone else: run as root", ctx->task);
	if (error == -ENOENT && ctx->cgroup >= 0 && !event_try(machine, &event->event, ctx->cpu))
		return fail(problem, "the kernel counts nothing for this cgroup: %s",
			    "enable any controller in the root's cgroup.subtree_control");
	if (error == -EACCES && ctx->task && !event->event.pmu &&
	    perf_paranoid(machine) <= PARANOID_UPSTREAM_MAX)
		hint = "; ':u' leaves the kernel out";
	if (error == -EOPNOTSUPP && (event->event.modifiers & EXCLUDE_HOST) && guests_own_pmu(machine))
		hint = ": with KVM's mediated PMU, guests have the counters to themselves";
	if (error == -EBUSY && machine_processor(machine)->shared_modes)
		hint = ". " POWER7_RULE;
	if (member && (error == -EINVAL || error == -ENOSPC) &&
	    !event_try(machine, &event->event, ctx->cpu))
		return fail(problem, "%.200s: it does not fit in its group; %s", event->spelling,
			    "':W' after the braces lets the group be broken up");
	return fail(problem, "%.200s: %s%s", event->spelling, open_error_text(error), hint);
}

/* Some kernels list a socket for a PMU that it lacks. That one then shows as not counted. */
static bool opens_elsewhere(struct machine *machine, const struct event *event)
{
	struct ids cpus __free(ids) = pmu_cpus(machine, event->pmu);

	for (size_t i = 0; event_per_socket(event) && i < cpus.nr; i++)
		if (!event_try(machine, event, cpus.id[i]))
			return true;
	return false;
}

/*
 * Whether a member may have been refused for what its task did once the leader was open. One that
 * forks may trade its context with the child's; a new leader is in the right one. One that exits
 * ends the leader, and opening a new one tells that the task has gone.
 */
static bool leader_may_be_stale(const struct context *ctx, int error)
{
	return (error == -EINVAL && ctx->inherit) || (error == -ENODEV && ctx->task);
}

int context_open(struct context *ctx, const struct group *group, struct problem *problem)
{
	int type_clock = type_clock_for(ctx, group), ret, tries = 0;
	struct instance *instance = context_add(ctx, group);
	size_t refused;

	if (!instance)
		return no_memory(problem);
	instance->type_clock = type_clock;
	do
		ret = open_members(ctx, instance, &refused);
	while (leader_may_be_stale(ctx, ret) && refused && ++tries < MAX_OPENS);
	instance->ended = ret;
	if (!ret || (ret == -EINVAL && !refused &&
		     opens_elsewhere(ctx->plan->machine, instance_leader(instance))))
		return 0;
	explain(ctx, group, refused, ret, problem);
	return ret == -ESRCH ? ret : -1;
}

/* A group that takes turns is timed by its rivals, and software events always fit. */
static bool needs_clock(const struct group *group)
{
	return group->pinned && group->core && !group->turns;
}

/*
 * A clock for @group. Where software and hardware events are timed apart, a software leader moves
 * over to a hardware member, and stays there once that is closed.
 */
static int open_clock(const struct context *ctx, const struct group *group)
{
	struct event dummy = { { PERF_TYPE_SOFTWARE, { PERF_COUNT_SW_DUMMY } },
			       .modifiers = EXCLUDE_KERNEL };
	struct machine *machine = ctx->plan->machine;
	int fd = open_event(ctx, &dummy, -1, false, false);

	if (fd < 0 || !times_software_apart(machine))
		return fd;
	for (size_t i = 0; i < group->nr; i++) {
		const struct event *member = group_event(ctx->plan, group, i);

		if (encoding_core(machine, &member->encoding)) {
			close_fd(open_event(ctx, member, fd, false, false));
			break;
		}
	}
	return fd;
}

int context_open_task(struct context *ctx, struct problem *problem)
{
	const struct group *group, *end = ctx->plan->group + ctx->plan->nr_groups, *timed = NULL;
	int ret = 0;

	ctx->cpu = -1;
	ctx->cgroup = -1;
	ctx->clock = -1;
	for (group = ctx->plan->group; group < end && !ret; group++) {
		if (event_per_socket(group_event(ctx->plan, group, 0)))
			continue;
		ret = context_open(ctx, group, problem);
		if (ctx->inherit && needs_clock(group))
			timed = group;
	}
	if (ret)
		free_context(ctx);
	else if (timed)
		ctx->clock = open_clock(ctx, timed);
	return ret;
}

void free_context(struct context *ctx)
{
	while (ctx->nr) {
		close_members(&ctx->instance[--ctx->nr]);
		free(ctx->instance[ctx->nr].member);
	}
	while (ctx->type_clocks.nr)
		close(ctx->type_clocks.id[--ctx->type_clocks.nr]);
	if (has_clock(ctx))
		close(ctx->clock);
	ctx->clock = -1;
	free_ids(&ctx->type_clocks);
	free(ctx->instance);
	ctx->type_clocks.id = NULL;
	ctx->instance = NULL;
}

static bool restart(struct instance *instance)
{
	bool fetched = instance_fetch(instance);

	for_each_member(instance, member)
		member->step = (struct tally){};
	instance->last_ns = machine_now(instance->plan->machine);
	return fetched;
}

/*
 * If a CPU's first cgroup event is enabled while the cgroup runs there, the kernel adds all the time
 * since it last stamped the cgroup's clock, at first the uptime, to both times of the event. That
 * would hide its time off the counters. The leap comes with the next event that is installed.
 */
static void skip_cgroup_clock_leap(const struct context *ctx, struct instance *instance)
{
	if (ctx->cgroup < 0 || instance->member->fd < 0)
		return;
	close_fd(open_event(ctx, instance_leader(instance), -1, false, true));
	restart(instance);
}

/* A type clock runs from before its groups start until after they stop, the context's clock within. */
void context_enable(struct context *ctx, bool on)
{
	struct machine *machine = ctx->plan->machine;
	bool by_us = !on || !ctx->on_exec;

	if (has_clock(ctx) && !on)
		machine->ops->enable(machine, ctx->clock, false);
	for (size_t i = 0; on && by_us && i < ctx->type_clocks.nr; i++)
		machine->ops->enable(machine, ctx->type_clocks.id[i], true);
	for_each_instance(ctx, instance) {
		if (by_us && !instance->paused)
			machine->ops->enable(machine, instance->member->fd, on);
		if (on && instance == ctx->instance)
			skip_cgroup_clock_leap(ctx, instance);
		if (on)
			instance->last_ns = machine_now(machine);
	}
	if (has_clock(ctx) && on && by_us)
		machine->ops->enable(machine, ctx->clock, true);
}

bool context_has_run(struct context *ctx)
{
	return ctx->nr &&
	       (!instance_fetch(ctx->instance) || ctx->instance->member->last[READ_ENABLED]);
}

void context_restart(struct context *ctx)
{
	for_each_instance(ctx, instance)
		restart(instance);
}

static void check_times(const struct context *ctx, struct instance *instance, uint64_t clock_ns)
{
	const struct member *leader = instance->member;
	uint64_t known_ns = leader->last[READ_ENABLED] + instance->credited_ns;
	uint64_t gap_ns = time_after_end(leader->step.enabled, instance->elapsed_ns);

	if (!ctx->task && ctx->cgroup < 0 && gap_ns) {
		instance_lose(instance, gap_ns, false, WHY_HOTPLUG);
		instance->ended |= !leader->step.enabled;
	}
	if (needs_clock(instance->group) && clock_ns > known_ns) {
		instance_lose(instance, clock_ns - known_ns, false, WHY_PINNED);
		instance->ended = true;
	}
}

static void fetch_instance(const struct context *ctx, struct instance *instance, uint64_t stopped_ns,
			   uint64_t clock_ns)
{
	uint64_t until = stopped_ns ?: machine_now(ctx->plan->machine);

	instance->elapsed_ns = until - MIN(until, instance->last_ns);
	if (instance_fetch(instance)) {
		check_times(ctx, instance, clock_ns);
	} else {
		instance_lose(instance, instance->elapsed_ns, true,
			      instance->member->fd < 0 ? "its PMU is offline or absent there" :
			      instance->group->pinned ? WHY_PINNED : "the kernel has ended the event");
		instance->task_ns = instance->elapsed_ns;
		instance->ended = true;
	}
	instance->last_ns = machine_now(ctx->plan->machine);
}

/* Most threads of a large process sleep, which their first group shows. The last read takes all. */
void context_fetch(struct context *ctx, uint64_t stopped_ns)
{
	uint64_t clock_ns = read_clock(ctx), seen_ns = 0;
	bool asleep = false;

	for_each_instance(ctx, instance) {
		if (asleep && !instance->ended)
			continue;
		fetch_instance(ctx, instance, stopped_ns, clock_ns);
		seen_ns = MAX(seen_ns, instance->task_ns);
		asleep = ctx->task && !stopped_ns && !seen_ns && !has_clock(ctx) &&
			 !instance->paused;
	}
	ctx->seen_ns += seen_ns;
}

/* A task's events cannot be replaced, but being enabled gives a pinned one another try. */
void context_resume(struct context *ctx)
{
	struct machine *machine = ctx->plan->machine;
	size_t refused;

	for_each_instance(ctx, instance) {
		if (!instance->ended || (ctx->task && instance->paused))
			continue;
		if (!ctx->task) {
			close_members(instance);
			if (open_members(ctx, instance, &refused))
				continue;
		}
		if (!instance->paused)
			machine->ops->enable(machine, instance->member->fd, true);
		skip_cgroup_clock_leap(ctx, instance);
		instance->last_ns = machine_now(machine);
		instance->ended = ctx->task && !restart(instance);
		instance->credited_ns = read_clock(ctx);
		instance->credited_ns -= MIN(instance->credited_ns, instance->member->last[READ_ENABLED]);
	}
}
