// SPDX-License-Identifier: GPL-2.0
/* The contexts of a target that are on CPUs and sockets, as these come and go. */
#include "lib/count/contexts.h"

/* A socket's events stop up to this long before the last of its CPUs has gone. */
#define OFFLINING_NS	(100 * NSEC_PER_MSEC)

static struct aggr *aggr_of_cpu(struct contexts *contexts, int cpu, int socket)
{
	struct results *results = contexts->results;

	switch (contexts->target->split) {
	case SPLIT_CPU:
		return results_numbered(results, socket, "cpu", cpu);
	case SPLIT_CORE:
		return results_numbered(results, socket, "core",
					cpu_core(contexts->plan->machine, cpu));
	case SPLIT_NONE:
		return results_aggr(results, NO_SOCKET, NULL, 0);
	default:
		return results_aggr(results, socket, NULL, 0);
	}
}

static struct aggr *aggr_of_cgroup(struct contexts *contexts, size_t index)
{
	char *target __free(text) = format("cgroup:%s", contexts->target->cgroups.name[index]);
	struct aggr *aggr = results_aggr(contexts->results, NO_SOCKET, target, index);

	if (aggr)
		aggr->name = contexts->target->cgroup_names.name[index];
	return aggr;
}

static struct context *add_context(struct contexts *contexts, struct context ctx)
{
	ctx.plan = contexts->plan;
	if (!ctx.aggr || !push(contexts->ctx, contexts->nr_contexts, ctx))
		return NULL;
	return &contexts->ctx[contexts->nr_contexts - 1];
}

/* Whether this is the first call for a socket's @group there; or, without one, for a CPU. */
static bool is_new(struct contexts *contexts, const struct group *group, int place)
{
	size_t key[] = { (size_t)group, place };
	bool known = map_find(&contexts->known, key, sizeof(key));

	map_set(&contexts->known, key, sizeof(key), 0);
	return !known;
}

static size_t cpus_in_socket(struct target *target, const struct ids *cpus, int socket)
{
	size_t nr = 0;

	for (size_t i = 0; i < cpus->nr; i++)
		nr += target_socket(target, cpus->id[i]) == socket;
	return nr;
}

/*
 * A PMU's cpumask leaves out a die that is offline. The socket then has fewer instances than
 * another, or fewer dies than the processor. With one die left, nothing tells a PMU of the whole
 * socket from one of each die, and it is taken for the latter. The module's own sums know.
 */
static size_t instances_due(struct target *target, const struct pmu *pmu, int socket)
{
	struct ids all __free(ids) = pmu_cpus(target->machine, pmu);
	size_t dies = dies_per_socket(target->machine), due = 0;
	size_t online = dies > 1 ? dies_online(target->machine, socket) : dies;

	if (online < dies && cpus_in_socket(target, &all, socket) >= online && !pmu_is_derived(pmu))
		due = dies;
	for (size_t i = 0; i < all.nr; i++)
		due = MAX(due, cpus_in_socket(target, &all, target_socket(target, all.id[i])));
	return due;
}

/* A socket's PMU chooses its own CPUs, so each of its groups has contexts of its own. */
static int open_on_socket(struct contexts *contexts, const struct group *group, int socket,
			  struct problem *problem)
{
	const struct pmu *pmu = group_event(contexts->plan, group, 0)->pmu;
	struct target *target = contexts->target;
	const struct ids *cpus = target_cpus(target, pmu);
	size_t nr = cpus_in_socket(target, cpus, socket), due = instances_due(target, pmu, socket);
	struct context place = { .cpu = -1, .socket = socket, .cgroup = -1,
				 .aggr = aggr_of_cpu(contexts, -1, socket) };
	struct context *ctx;
	int ret = 0;

	for (size_t i = nr; i < due && (ctx = add_context(contexts, place)); i++)
		context_add(ctx, group);
	for (size_t i = 0; i < cpus->nr; i++) {
		if (target_socket(target, cpus->id[i]) != socket)
			continue;
		place.cpu = cpus->id[i];
		place.die = cpu_die(target->machine, place.cpu);
		ctx = add_context(contexts, place);
		if (ctx && context_open(ctx, group, ret ? &(struct problem){} : problem))
			ret = -1;
	}
	return ret;
}

static int open_on_sockets(struct contexts *contexts, const struct group *group,
			   struct problem *problem)
{
	struct target *target = contexts->target;
	const struct ids *cpus = target_cpus(target, group_event(contexts->plan, group, 0)->pmu);
	struct ids sockets __free(ids) = {};
	int ret = 0;

	for (size_t i = 0; i < cpus->nr; i++)
		ids_add(&sockets, target_socket(target, cpus->id[i]));
	for (size_t i = 0; i < sockets.nr; i++)
		if (is_new(contexts, group, sockets.id[i]))
			ret |= open_on_socket(contexts, group, sockets.id[i], problem);
	return ret;
}

/* For the cgroup of that index, if the target is cgroups. */
static int open_on_cpu(struct contexts *contexts, int cpu, size_t cgroup, struct problem *problem)
{
	struct target *target = contexts->target;
	const struct plan *plan = contexts->plan;
	struct context place = { .cpu = cpu, .socket = target_socket(target, cpu),
				 .cgroup = target->cgroups.nr ? target->cgroup_fd[cgroup] : -1 };
	struct context *ctx = NULL;
	int ret = 0;

	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		const struct event *leader = group_event(plan, group, 0);

		if (event_per_socket(leader) || !ids_has(target_cpus(target, leader->pmu), cpu))
			continue;
		if (!ctx) {
			place.aggr = target->cgroups.nr ? aggr_of_cgroup(contexts, cgroup) :
							  aggr_of_cpu(contexts, cpu, place.socket);
			ctx = add_context(contexts, place);
		}
		if (ctx && context_open(ctx, group, ret ? &(struct problem){} : problem))
			ret = -1;
	}
	return ret;
}

static int open_on_cpus(struct contexts *contexts, struct problem *problem)
{
	const struct ids *cpus = target_cpus(contexts->target, NULL);
	struct problem later;
	int ret = 0;

	for (size_t i = 0; i < cpus->nr; i++) {
		size_t nr = is_new(contexts, NULL, cpus->id[i]) ?
			    MAX(contexts->target->cgroups.nr, 1) : 0;

		for (size_t j = 0; j < nr; j++)
			ret |= open_on_cpu(contexts, cpus->id[i], j, ret ? &later : problem);
	}
	return ret;
}

static void find_lone_threads(struct contexts *contexts, const struct assumptions *assumptions)
{
	struct machine *machine = contexts->target->machine;
	bool any = contexts->target->kind == TARGET_CPUS &&
		   assumptions->online.nr < assumptions->nr_marks && smt_active(machine) &&
		   machine_processor(machine)->intel;

	for_each_context(contexts, ctx)
		ctx->lone = any && !context_is_socket(ctx) && cpu_lacks_sibling(machine, ctx->cpu);
}

int contexts_open(struct contexts *contexts, const struct assumptions *assumptions,
		  struct problem *problem)
{
	const struct plan *plan = contexts->plan;
	size_t before = contexts->nr_contexts;
	struct problem later;
	int ret = 0;

	for (size_t i = 0; i < plan->nr_groups; i++)
		if (event_per_socket(group_event(plan, &plan->group[i], 0)))
			ret |= open_on_sockets(contexts, &plan->group[i], ret ? &later : problem);
	if (!before && contexts->nr_contexts)
		presence_watch(&contexts->presence, contexts->target, &assumptions->online);
	if (!target_is_tasks(contexts->target))
		ret |= open_on_cpus(contexts, ret ? &later : problem);
	find_lone_threads(contexts, assumptions);
	return ret;
}

static bool socket_changed(struct contexts *contexts, const struct machine_changes *changes,
			   int socket)
{
	for (size_t i = 0; i < changes->cpus.nr; i++)
		if (target_socket(contexts->target, changes->cpus.id[i]) == socket)
			return true;
	return false;
}

/* Time in which a socket was offline looks like a wait for a counter, but is not to be scaled up. */
static void cut_offline_time(struct instance *instance, uint64_t left_ns)
{
	uint64_t start_ns = instance->last_ns - instance->elapsed_ns;

	for_each_member(instance, member) {
		struct tally *step = &member->step;
		uint64_t there = left_ns - MIN(left_ns, start_ns), running = MAX(step->running, 0);

		there = MIN(there < running + OFFLINING_NS ? running : there, step->enabled);
		step->absent += step->enabled - there;
		step->enabled = there;
	}
}

/* Other drivers than ours stop their events for a moment when these move to another CPU. */
static void settle_socket(struct contexts *contexts, const struct context *ctx,
			  const struct assumptions *assumptions, const struct machine_changes *changes)
{
	struct instance *instance = ctx->instance;
	bool changed = socket_changed(contexts, changes, ctx->socket);
	uint64_t left_ns = 0;

	if (changed && !instance->ended)
		instance->ended = presence_socket_left(&contexts->presence, assumptions, changes,
						       ctx->socket, &left_ns);
	if (instance->ended)
		cut_offline_time(instance, left_ns);
	if (instance->ended || (changed && !pmu_is_ours(instance_leader(instance)->pmu)))
		instance_lose(instance, 0, false, changed ? WHY_HOTPLUG : WHY_OFFLINE);
}

static bool cgroup_in(const struct context *ctx, const struct ids *indexes)
{
	return ctx->cgroup >= 0 && ids_has(indexes, ctx->aggr->order);
}

static bool cgroup_is_gone(const struct context *ctx, const struct assumptions *assumptions)
{
	return ctx->cgroup >= 0 && !assumptions->cgroup[ctx->aggr->order].id;
}

/* The times of a cgroup's event just look idle once it has ended. */
static void settle_cpu(struct context *ctx, const struct assumptions *assumptions,
		       const struct machine_changes *changes)
{
	bool moved = ids_has(&changes->cpus, ctx->cpu);
	bool online = moved || ids_has(&assumptions->online, ctx->cpu);
	bool replaced = cgroup_in(ctx, &changes->cgroups) || cgroup_is_gone(ctx, assumptions);

	ctx->was_online |= online;
	for_each_instance(ctx, instance) {
		uint64_t ns = MIN(instance->elapsed_ns, assumptions->checked_ns - changes->since_ns);

		instance->ended |= moved || replaced;
		if (!online && ctx->cgroup >= 0)
			for_each_member(instance, member)
				member->step = (struct tally){};
		else if (instance->ended)
			instance_lose(instance, ctx->cgroup >= 0 ? ns : 0, false,
				      replaced ? WHY_CGROUP : WHY_HOTPLUG);
		if (replaced || moved)
			for_each_member(instance, member)
				member->step.reason = changes->suspended ? WHY_SUSPEND :
						      replaced ? WHY_CGROUP : WHY_HOTPLUG;
	}
}

/* Whether one of the target's CPUs has come and gone. Nothing then says which socket it is in. */
static bool missed_a_cpu(const struct contexts *contexts, const struct assumptions *assumptions,
			 const struct machine_changes *changes)
{
	for (size_t i = 0; i < changes->cpus.nr && !contexts->target->cpus.nr; i++) {
		size_t key[] = { 0, changes->cpus.id[i] };

		if (!ids_has(&assumptions->online, key[1]) &&
		    !map_find(&contexts->known, key, sizeof(key)))
			return contexts->target->split != SPLIT_CPU;
	}
	return false;
}

void contexts_settle(struct contexts *contexts, const struct assumptions *assumptions,
		     const struct machine_changes *changes)
{
	bool missed = missed_a_cpu(contexts, assumptions, changes);

	for_each_context(contexts, ctx) {
		if (context_is_socket(ctx)) {
			settle_socket(contexts, ctx, assumptions, changes);
			continue;
		}
		settle_cpu(ctx, assumptions, changes);
		for_each_instance(ctx, instance)
			if (missed)
				instance_lose(instance, 0, false, WHY_HOTPLUG);
	}
}

/* A CPU of the PMU's own for a socket's @ctx, in a die that no other context of its group counts. */
static bool choose_cpu(struct contexts *contexts, struct context *ctx)
{
	const struct ids *cpus = target_cpus(contexts->target, instance_leader(ctx->instance)->pmu);
	struct ids dies __free(ids) = {};
	size_t counting = 0;

	for_each_context(contexts, other) {
		if (!other->nr || other->instance->group != ctx->instance->group ||
		    other->socket != ctx->socket || other->instance->ended)
			continue;
		ids_add(&dies, other->die);
		counting++;
	}
	if (counting >= cpus_in_socket(contexts->target, cpus, ctx->socket))
		return false;
	for (size_t i = 0; i < cpus->nr && !ids_has(cpus, ctx->cpu); i++) {
		ctx->die = cpu_die(contexts->target->machine, cpus->id[i]);
		if (target_socket(contexts->target, cpus->id[i]) == ctx->socket &&
		    !ids_has(&dies, ctx->die))
			ctx->cpu = cpus->id[i];
	}
	return ids_has(cpus, ctx->cpu);
}

/* When a new CPU came is not known, so all that has been measured lacks it. */
static void start_late(struct context *ctx, uint64_t start_ns, uint64_t since_ns)
{
	uint64_t now = machine_now(ctx->plan->machine);

	ctx->was_online = true;
	context_enable(ctx, true);
	for_each_instance(ctx, instance) {
		instance_lose(instance, now - MAX(since_ns, start_ns), false, WHY_HOTPLUG);
		instance_end_step(instance);
		for_each_member(instance, member)
			if (ctx->cgroup < 0)
				member->total.absent = since_ns - MIN(since_ns, start_ns);
	}
}

void contexts_resume(struct contexts *contexts, const struct assumptions *assumptions,
		     const struct machine_changes *changes, uint64_t start_ns)
{
	size_t before = contexts->nr_contexts;
	struct problem ignored;

	for (size_t i = 0; i < changes->cgroups.nr; i++)
		target_renew_cgroup(contexts->target, changes->cgroups.id[i]);
	if (changes->cpus.nr) {
		target_forget_cpus(contexts->target);
		if (contexts->presence.nr)
			presence_watch(&contexts->presence, contexts->target, &changes->cpus);
		contexts_open(contexts, assumptions, &ignored);
	}
	for_each_context(contexts, ctx) {
		if (ctx >= contexts->ctx + before)
			start_late(ctx, start_ns, changes->since_ns);
		else if (context_is_socket(ctx) ? ctx->instance->ended && choose_cpu(contexts, ctx) :
			 ids_has(&assumptions->online, ctx->cpu) && !cgroup_is_gone(ctx, assumptions))
			context_resume(ctx);
	}
}

void free_contexts(struct contexts *contexts)
{
	for_each_context(contexts, ctx)
		free_context(ctx);
	free(contexts->ctx);
	free_map(&contexts->known);
	free_presence(&contexts->presence);
	*contexts = (struct contexts){ contexts->plan, contexts->target, contexts->results };
}
