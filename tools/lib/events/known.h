/* SPDX-License-Identifier: GPL-2.0 */
/* The events that this machine has beside the module's, by the names that event_resolve() takes. */
#ifndef NHM_KNOWN_H
#define NHM_KNOWN_H

#include "lib/events/event.h"

struct known_event {
	char *name;
	char *encoding, *description;	/* either may be NULL */
	double scale;
	char unit[UNIT_SIZE];
};

struct known_events {
	struct known_event *event;
	size_t nr;
};

/*
 * Those that match @pattern, from name_pattern(): perf's generic events, those of sysfs, and the
 * vendor's. The other names are offered to @nearest.
 */
struct known_events events_known(struct machine *machine, const char *pattern,
				 struct nearest *nearest);
void free_known_events(struct known_events *events);

/* Whether the kernel says that no PMU counts @event for a task. A lack of rights is not that. */
bool event_is_absent(struct machine *machine, const struct event *event);

#endif /* NHM_KNOWN_H */
