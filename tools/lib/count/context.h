/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Groups that are open in one place: on a task, a CPU or a socket, or on a CPU for a cgroup. The
 * kernel calls the events of a task or a CPU a context too.
 *
 * On a hybrid CPU, a task's event does not run while the task is on another type of core. The
 * kernel reports that like a wait for a counter, but nothing is missed, and so nothing may be
 * scaled up. A pinned event of the same type, the type clock, never waits and tells the two apart.
 *
 * A pinned event that finds no counter in a task's child stops there, and its times do not show it.
 * So a task with pinned events has a dummy event too, the context's clock.
 */
#ifndef NHM_CONTEXT_H
#define NHM_CONTEXT_H

#include "lib/count/instance.h"

struct context {
	const struct plan *plan;
	pid_t task;		/* 0 for a CPU */
	bool inherit, on_exec;
	bool threads_only;	/* inherit it; see perf_inherit_threads() */
	int cpu, socket;
	int die;		/* for a socket's PMU */
	int cgroup;		/* a descriptor, or -1 */
	struct aggr *aggr;	/* what it is reported under */
	bool lone;		/* the other thread of its core is offline */
	bool was_online;	/* its CPU, at some time of the interval so far */
	bool was_offline;	/* for all of the last interval */

	struct instance *instance;
	size_t nr;
	struct ids type_clocks;
	int clock;		/* of a task, or -1 */
	uint64_t seen_ns;	/* for how long it has followed its task */
};

#define for_each_instance(ctx, each) \
	for (struct instance *each = (ctx)->instance; each < (ctx)->instance + (ctx)->nr; each++)

static inline bool context_is_socket(const struct context *ctx)
{
	return ctx->nr && event_per_socket(instance_leader(ctx->instance));
}

/* Leaves @group closed, so that it stands for a part that is not counted. */
struct instance *context_add(struct context *ctx, const struct group *group);

/* These open groups disabled. They return 0, -ESRCH if the task has gone, or -1. */
int context_open(struct context *ctx, const struct group *group, struct problem *problem);

/* All groups that follow tasks. It leaves nothing to free after a failure. */
int context_open_task(struct context *ctx, struct problem *problem);

void context_enable(struct context *ctx, bool on);

/* Whether its task has been on a CPU since it was enabled, or may have. */
bool context_has_run(struct context *ctx);

/* Forgets what an enabled one has counted so far. */
void context_restart(struct context *ctx);

/* Sets the steps of its groups. @stopped_ns is when it was disabled, or 0. */
void context_fetch(struct context *ctx, uint64_t stopped_ns);

/* Has the groups that have ended count again, if they can. */
void context_resume(struct context *ctx);

void free_context(struct context *ctx);

#endif /* NHM_CONTEXT_H */
