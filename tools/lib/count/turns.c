// SPDX-License-Identifier: GPL-2.0
/* Turns for the groups of a task or cgroup, where the kernel gives none. */
#include "lib/count/turns.h"

/* The first group from @instance on that takes turns on @pmu, or NULL. */
static struct instance *rival_from(const struct context *ctx, uint32_t pmu, struct instance *instance)
{
	for (; instance < ctx->instance + ctx->nr; instance++)
		if (instance->group->turns && instance->group->core == pmu)
			return instance;
	return NULL;
}

#define for_each_rival(ctx, pmu, each) \
	for (struct instance *each = rival_from(ctx, pmu, (ctx)->instance); each; \
	     each = rival_from(ctx, pmu, each + 1))

static struct ids pmus_with_turns(const struct context *ctx)
{
	struct ids pmus = {};

	for_each_instance(ctx, instance)
		if (instance->group->turns)
			ids_add(&pmus, instance->group->core);
	return pmus;
}

/* One of the rivals is always enabled, and so knows the time. */
static bool account(struct context *ctx, uint32_t pmu)
{
	uint64_t time = 0;
	bool waited = false;

	for_each_rival(ctx, pmu, instance) {
		tally_add(&instance->turn, &instance->member->step);
		time = MAX(time, instance->member->step.enabled);
	}
	for_each_rival(ctx, pmu, instance) {
		for_each_member(instance, member)
			if (time && (instance->paused || instance->resumed))
				member->step.enabled = MAX(time, member->step.enabled + 1);
		instance->resumed = false;
		waited |= instance->member->step.running < (int64_t)instance->member->step.enabled;
	}
	return waited;
}

bool turns_account(struct context *ctx)
{
	struct ids pmus __free(ids) = pmus_with_turns(ctx);
	bool waited = false;

	for (size_t i = 0; i < pmus.nr; i++)
		waited |= account(ctx, pmus.id[i]);
	return waited;
}

static void set_paused(struct instance *instance, bool paused)
{
	struct machine *machine = instance->plan->machine;

	if (instance->paused == paused)
		return;
	machine->ops->enable(machine, instance->member->fd, !paused);
	instance->paused = paused;
	instance->resumed = !paused;
}

/* Pinned groups push each other out for good, so only one is ever enabled. */
static enum turns pass_on(struct context *ctx, uint32_t pmu, struct instance *current)
{
	struct instance *next = rival_from(ctx, pmu, current + 1) ?:
				rival_from(ctx, pmu, ctx->instance);

	if (!current->turn.enabled && !current->turn.absent)
		return TURNS_BY_US;
	set_paused(current, true);
	set_paused(next, false);
	return TURNS_BY_US;
}

static enum turns take(struct context *ctx, uint32_t pmu)
{
	size_t paused = 0, ran = 0, starved = 0, shared = 0;
	struct instance *first = NULL;

	for_each_rival(ctx, pmu, instance) {
		paused += instance->paused;
		if (instance->paused)
			continue;
		first = first ?: instance;
		ran += instance->turn.running > 0;
		starved += instance->turn.running <= 0 && instance->turn.enabled;
		shared += instance->turn.running > 0 && tally_has_gaps(&instance->turn);
	}
	if (first && first->group->turns == TURNS_ALWAYS)
		return pass_on(ctx, pmu, first);
	if (!paused && (shared || !starved))
		return shared ? TURNS_BY_KERNEL : ran ? TURNS_NEEDLESS : TURNS_IDLE;
	if (!ran && !starved)
		return TURNS_BY_US;

	/* If none has run, the first is one that cannot, and has kept out those behind it. */
	for_each_rival(ctx, pmu, instance) {
		if (!starved || (!ran && starved == 1))
			set_paused(instance, false);
		else if (ran ? instance->turn.running > 0 : instance == first)
			set_paused(instance, true);
	}
	return TURNS_BY_US;
}

enum turns turns_take(struct context *ctx)
{
	struct ids pmus __free(ids) = pmus_with_turns(ctx);
	enum turns most = TURNS_IDLE;

	for (size_t i = 0; i < pmus.nr; i++) {
		enum turns turns = take(ctx, pmus.id[i]);

		most = MAX(most, turns);
	}
	for_each_instance(ctx, instance)
		instance->turn = (struct tally){};
	return most;
}
