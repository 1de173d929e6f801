/* SPDX-License-Identifier: GPL-2.0 */
/* What others' pinned events keep from being counted on POWER. */
#ifndef NHM_POWER_H
#define NHM_POWER_H

#include "lib/plan/plan.h"

/* The programmable ones, numbered from 1. */
#define POWER_COUNTERS	4

#define POWER7_RULE	"POWER7 counts all events with the same modifiers, such as :u, at one time"

/* Whether an event for @counter with @modifiers would never run on @cpu; -1 is this thread. */
bool power_counter_taken(struct machine *machine, int counter, const char *modifiers, int cpu);

/* Names the first of the plan's events that others keep out, and says why; or NULL. */
char *power_kept_out(const struct plan *plan, struct target *target);

#endif /* NHM_POWER_H */
