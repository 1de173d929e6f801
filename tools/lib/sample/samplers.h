/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan's groups, open on a target so that each member samples for itself. An inherited event can
 * be mapped only if it is bound to a CPU, so a thread has its groups once for each CPU.
 */
#ifndef NHM_SAMPLERS_H
#define NHM_SAMPLERS_H

#include "lib/plan/evaluate.h"
#include "lib/sample/buffers.h"

/* Whom an event follows: a thread, a cgroup, or with neither a whole CPU. */
struct followed {
	pid_t task;		/* or -1 */
	int cgroup;		/* a descriptor, or -1 */
	bool inherit, on_exec;
};

struct sampler {
	int fd;
	size_t counter;
	struct followed followed;
	int cpu;
	uint64_t count, running;	/* as last read */
};

/* What one counter has done in all places. */
struct reading {
	struct tally tally;
	double rate;		/* events in a nanosecond of a busy CPU, since the reading before */
	bool has_rate;		/* it has run for long enough to tell */
	bool opened;
};

/* A zeroed one with the first four set has none. */
struct samplers {
	const struct plan *plan;
	struct target *target;
	struct buffers *buffers;
	size_t clock;		/* the counter of CPU time */

	struct sampler *sampler;	/* in each place the clock comes first */
	size_t nr;
};

/* Whether the kernel counts @event itself. It takes no counter, and its period cannot change. */
bool is_software(const struct event *event);
bool is_clock(const struct event *event);

/* Whether the kernel lets @event take samples of this thread: 0 or a negative errno. */
int event_try_sampling(struct machine *machine, const struct event *event);

/* Opens all groups disabled, with a period for each counter. Returns 0, -ESRCH or -1. */
int samplers_add(struct samplers *samplers, struct followed followed, const uint64_t *periods,
		 struct problem *problem);
void samplers_enable(struct samplers *samplers, bool on);

/* For a hardware event. Tasks that have inherited it already keep the period that they have. */
void samplers_set_period(struct samplers *samplers, size_t counter, uint64_t period);

/* Sets one of @readings for each counter. */
void samplers_read(struct samplers *samplers, struct reading *readings);

/* It can be used again afterwards. */
void samplers_close(struct samplers *samplers);

#endif /* NHM_SAMPLERS_H */
