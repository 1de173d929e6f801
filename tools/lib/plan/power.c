// SPDX-License-Identifier: GPL-2.0
/*
 * What others' pinned events keep from being counted on POWER. One of them is enough: most events
 * have one counter of their own, and POWER7 has one set of modes for all. The kernel opens an
 * event that it will never run, so only a trial tells.
 */
#include "lib/events/open.h"
#include "lib/plan/power.h"
#include "lib/plan/probe.h"

/* Cycles, which each counter can count. */
#define ON_COUNTER(n)	((n) << 16 | 0x1e)

static bool is_kept_out(struct machine *machine, const struct event *event, int cpu)
{
	uint32_t type = event->encoding.type;

	if (type != PERF_TYPE_RAW && type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE)
		return false;
	return !probe_count(machine, &event, 1, cpu) && !event_try(machine, event, cpu);
}

bool power_counter_taken(struct machine *machine, int counter, const char *modifiers, int cpu)
{
	struct event event = { .encoding = { PERF_TYPE_RAW, { ON_COUNTER(counter) } } };

	event_modify(&event, modifiers);
	return is_kept_out(machine, &event, cpu);
}

char *power_kept_out(const struct plan *plan, struct target *target)
{
	const struct ids *cpus;

	if (!machine_processor(target->machine)->bound_counters)
		return NULL;
	cpus = target_is_tasks(target) ? NULL : target_cpus(target, NULL);
	for (size_t i = 0; i < plan->nr_counters; i++) {
		const struct graph_event *event = plan->counter[i].event;
		char *name __free(text) = NULL;

		if (!is_kept_out(target->machine, &event->event, cpus &&
				 cpus->nr ? cpus->id[0] : -1))
			continue;
		name = printable(event->spelling);
		return format("%s cannot be counted now: a pinned event or an open kernel metric %s",
			      name, machine_processor(target->machine)->shared_modes ?
			      "has its counter, or other modifiers. " POWER7_RULE :
			      "has the one counter that it can use");
	}
	return NULL;
}
