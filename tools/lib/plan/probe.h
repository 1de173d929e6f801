/* SPDX-License-Identifier: GPL-2.0 */
/* Asks the kernel whether events can be counted at the same time. */
#ifndef NHM_PROBE_H
#define NHM_PROBE_H

#include "lib/plan/target.h"
#include "lib/events/event.h"

/* More than any PMU has counters. */
#define PROBE_MAX_EVENTS	32

/* A zeroed one with a target is ready. */
struct prober {
	struct target *target;
	bool asked, on_cpus;	/* whether this user may open events on CPUs */
	struct ids crowded;	/* CPUs with fewer free counters than the first */
	int *held;
	size_t nr_held;
};

/* Whether a group of @events would run: on each socket, or the first CPU and the crowded ones. */
bool probe_fits(struct prober *prober, const struct event * const *events, size_t nr);

/* The same for every CPU. One on which they do not is noted as crowded. */
bool probe_fits_everywhere(struct prober *prober, const struct event * const *events, size_t nr);

/* Pins @event until probe_release(), so that later answers allow for it. */
void probe_hold(struct prober *prober, const struct event *event);
void probe_release(struct prober *prober);
void free_prober(struct prober *prober);

/* How many of @events, taken in order, get a counter on @cpu at once; -1 is this thread. */
size_t probe_count(struct machine *machine, const struct event * const *events, size_t nr, int cpu);

/* Whether they would if nothing else were counted. The trial takes no counter. */
bool probe_fits_empty(struct machine *machine, const struct event * const *events, size_t nr, int cpu);

/* Whether others' unpinned events on whole CPUs, which come first, keep a task's group out. */
bool probe_needs_pinning(struct machine *machine, const struct event * const *events, size_t nr);

/*
 * For a program whose groups take turns on each CPU, as a trial may fall into the turn of a small
 * one. Until the descriptor is closed, tasks' events need pinning. Returns -1 if there is none.
 */
int probe_announce_turns(struct machine *machine);

#endif /* NHM_PROBE_H */
