// SPDX-License-Identifier: GPL-2.0
/* Groups that compete for the counters of one PMU, with each other and with other programs. */
#include "lib/events/cores.h"
#include "lib/plan/multiplex.h"
#include "lib/plan/probe.h"

#define TOO_MANY	"more events than counters"
#define WATCHDOG	"the NMI watchdog (sysctl kernel.nmi_watchdog)"

/* The events of one PMU's groups. Their number stops at one more than there is room for. */
struct rivals {
	const struct event *event[PROBE_MAX_EVENTS + 1];
	size_t nr, nr_groups;
};

static bool compete(const struct plan *plan, const struct group *a, const struct group *b)
{
	return a->core || b->core ? a->core == b->core :
	       group_event(plan, a, 0)->encoding.type == group_event(plan, b, 0)->encoding.type;
}

static void add_rival(struct rivals *rivals, const struct plan *plan, const struct group *group)
{
	for (size_t i = 0; i < group->nr && rivals->nr < ARRAY_SIZE(rivals->event); i++)
		rivals->event[rivals->nr++] = group_event(plan, group, i);
	rivals->nr_groups++;
}

/*
 * The kernel gives counters to a CPU's unpinned events before a task's, and never lets the two take
 * turns. So beside top, or beside perf stat -a, only pinning gets a task's events on.
 */
static void prepare_pmu(struct plan *plan, uint32_t core, bool of_tasks, bool may_turn)
{
	struct group *end = plan->group + plan->nr_groups, *group;
	struct rivals all = {}, largest = {};
	bool pin, together;

	for (group = plan->group; group < end; group++) {
		if (group->core != core || group->pinned)
			continue;
		add_rival(&all, plan, group);
		if (group->nr > largest.nr) {
			largest.nr = 0;
			add_rival(&largest, plan, group);
		}
	}
	pin = of_tasks && all.nr && probe_needs_pinning(plan->machine, all.event, all.nr);
	together = pin || all.nr_groups == 1;
	if (of_tasks && !together && largest.nr)
		pin = probe_needs_pinning(plan->machine, largest.event, largest.nr);
	for (group = plan->group; group < end; group++) {
		if (group->core != core || group->pinned)
			continue;
		group->pinned = pin && (together || may_turn);
		if (!together && may_turn)
			group->turns = pin ? TURNS_ALWAYS : TURNS_IF_STARVED;
	}
}

void multiplex_prepare(struct plan *plan, const struct target *target, bool may_turn)
{
	struct ids cores __free(ids) = {};

	for (struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		for (size_t i = 0; i < group->nr && !group->core; i++)
			group->core = encoding_core(plan->machine, &group_event(plan, group, i)->encoding);
		if (group->core)
			ids_add(&cores, group->core);
	}
	for (size_t i = 0; target->kind != TARGET_CPUS && i < cores.nr; i++)
		prepare_pmu(plan, cores.id[i], target_is_tasks(target), may_turn);
}

static void add_core_rivals(struct rivals *rivals, const struct plan *plan, uint32_t core)
{
	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++)
		if (group->core == core)
			add_rival(rivals, plan, group);
}

void multiplex_beside(struct plan *plan, const struct plan *other)
{
	for (struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		struct rivals all = {};

		if (!group->core)
			continue;
		add_core_rivals(&all, other, group->core);
		if (!all.nr)
			continue;
		add_core_rivals(&all, plan, group->core);
		group->crowded = !probe_fits_empty(plan->machine, all.event, all.nr, -1);
	}
}

const char *multiplex_reason(const struct plan *plan, const struct group *group)
{
	const struct event *leader = group_event(plan, group, 0);
	struct ids cpus __free(ids) = {};
	struct machine *machine = plan->machine;
	struct rivals all = {};
	bool watchdog;

	if (pmu_is_derived(leader->pmu))
		return "the kernel could not count all of its operands: see 'nhm-uncore status'";
	for (const struct group *other = plan->group; other < plan->group + plan->nr_groups; other++)
		if (compete(plan, group, other))
			add_rival(&all, plan, other);
	if (event_per_socket(leader))
		cpus = pmu_cpus(machine, leader->pmu);
	watchdog = group->core && read_number(0, "%s/proc/sys/kernel/nmi_watchdog", machine->root);

	if (group->crowded || (all.nr_groups > 1 &&
			       !probe_fits_empty(machine, all.event, all.nr, cpus.nr ? *cpus.id : -1)))
		return watchdog ? TOO_MANY "; " WATCHDOG " holds one" : TOO_MANY;
	return watchdog ? WATCHDOG " or another program held counters that it needs" :
			  "another program held counters that it needs: see 'nhm-uncore status'";
}

bool plan_leaves_out_guests(const struct plan *plan)
{
	for (size_t i = 0; i < plan->nr_groups; i++)
		if (plan->group[i].core)
			return guests_own_pmu(plan->machine);
	return false;
}
