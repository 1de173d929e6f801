// SPDX-License-Identifier: GPL-2.0
/* What is particular to the events of core PMUs: types of core, and Intel's topdown-* group. */
#include <linux/perf_event.h>

#include "lib/events/cores.h"

/* Where a generic event's config names its PMU. */
#define TYPE_SHIFT	32

/* The kernel's own encodings for fixed counter 3, and for the eight shares of it. */
#define SLOTS		0x0400
#define FIRST_SHARE	0x8000
#define SHARE_NUMBER	0x0700

static bool is_generic(const struct encoding *encoding)
{
	return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE;
}

static struct event on_type(struct event event, struct pmu *type)
{
	event.encoding.config[0] |= (uint64_t)type->type << TYPE_SHIFT;
	event.pmu = type;
	return event;
}

void events_spread_over_types(struct machine *machine, struct events *events)
{
	struct event event = events->event[0];

	if (!next_core_type(machine, NULL) || !is_generic(&event.encoding))
		return;
	events->nr = 0;
	for_each_core_type(machine, type)
		push(events->event, events->nr, on_type(event, type));
}

struct pmu *encoding_pmu(struct machine *machine, const struct encoding *encoding)
{
	if (!is_generic(encoding))
		return pmu_of_type(machine, encoding->type);
	return encoding->config[0] >> TYPE_SHIFT ? pmu_of_type(machine,
							       encoding->config[0] >> TYPE_SHIFT) :
						   NULL;
}

uint32_t encoding_core(struct machine *machine, const struct encoding *encoding)
{
	const struct pmu *pmu = encoding_pmu(machine, encoding);

	if (pmu_is_core_type(pmu))
		return pmu->type;
	if (is_generic(encoding) || encoding->type == PERF_TYPE_RAW || (pmu && pmu->has_cpus))
		return PERF_TYPE_RAW;
	return 0;
}

bool has_core_pmu(struct machine *machine)
{
	for_each_pmu(machine, pmu)
		if (pmu->type == PERF_TYPE_RAW || pmu->has_cpus)
			return true;
	return false;
}

const char *why_no_core_pmu(struct machine *machine)
{
	return machine_processor(machine)->hypervisor ?
	       "this virtual machine has no hardware counters, as its host gives it no PMU" :
	       "this machine has no hardware counters that its kernel can use";
}

struct event core_type_clock(struct pmu *type)
{
	struct event clock = {
		.encoding = { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_INSTRUCTIONS } },
		.scale = 1,
		.modifiers = EXCLUDE_KERNEL | EXCLUDE_HV,
	};

	return on_type(clock, type);
}

static bool has_shares(const struct pmu *pmu)
{
	return pmu && file_exists("%s/events/topdown-retiring", pmu->path) &&
	       file_exists("%s/events/slots", pmu->path);
}

bool find_slots_event(struct machine *machine, struct event *slots)
{
	*slots = (struct event){ { PERF_TYPE_RAW, { SLOTS } },
	pmu_of_type(machine, PERF_TYPE_RAW) };
	return has_shares(slots->pmu);
}

static bool is_slots_or_share(struct machine *machine, const struct event *event, uint64_t ignored,
			      uint64_t config)
{
	return event->encoding.type == PERF_TYPE_RAW &&
	       (event->encoding.config[0] & ~ignored) == config &&
	       has_shares(pmu_of_type(machine, PERF_TYPE_RAW));
}

bool event_needs_leader(struct machine *machine, const struct event *event, struct event *leader)
{
	if (!is_slots_or_share(machine, event, SHARE_NUMBER, FIRST_SHARE))
		return false;
	*leader = *event;
	leader->encoding.config[0] = SLOTS;
	leader->alias = "slots";
	return true;
}

bool event_must_lead(struct machine *machine, const struct event *event)
{
	return is_slots_or_share(machine, event, 0, SLOTS);
}
