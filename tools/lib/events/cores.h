/* SPDX-License-Identifier: GPL-2.0 */
/* What is particular to the events of core PMUs: types of core, and Intel's topdown-* group. */
#ifndef NHM_CORES_H
#define NHM_CORES_H

#include "lib/events/event.h"

/* On a hybrid CPU, replaces a generic event with one event for each type of core. */
void events_spread_over_types(struct machine *machine, struct events *events);

/* The PMU that counts @encoding, if sysfs has it. A generic event may name a type of core. */
struct pmu *encoding_pmu(struct machine *machine, const struct encoding *encoding);

/* The type of the core PMU whose counters @encoding needs, or 0. */
uint32_t encoding_core(struct machine *machine, const struct encoding *encoding);

/* Whether the kernel has a driver for the cores' counters. Many guests have none. */
bool has_core_pmu(struct machine *machine);

/* What to tell the user if the kernel has no such driver. */
const char *why_no_core_pmu(struct machine *machine);

/* An event of @type of core that always has a counter, for the time that a task spends there. */
struct event core_type_clock(struct pmu *type);

/* Whether some core PMU has the topdown-* events; if so, their leader. */
bool find_slots_event(struct machine *machine, struct event *slots);

/* Whether @event counts only in a group that another leads; if so, that @leader. */
bool event_needs_leader(struct machine *machine, const struct event *event, struct event *leader);
bool event_must_lead(struct machine *machine, const struct event *event);

#endif /* NHM_CORES_H */
