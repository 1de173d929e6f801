// SPDX-License-Identifier: GPL-2.0
/* The selftest's checks of what a core counts, on one CPU of each type. */
#include <sched.h>

#include "cli/module.h"
#include "cli/process.h"
#include "cli/selftest/core.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"

/* In points. Real counts of one run are often five apart, and these are of two runs. */
#define MOST_APART	15

/* For CPUs without TopDown: the least and the most percent of the cycles in a part. */
static const struct {
	enum topic loop;
	const char *group, *label;
	double low, high;
} other_parts[] = {
	{ BRANCHES, "cpi_stack", "mispredict", 5, 110 },
	{ CHASE, "cpi_stack", "load and store", 40, 110 },
	{ DIVISIONS, "cpi_stack", "vector and scalar", 30, 110 },
	{ BRANCHES, "stalls", "front end stalled", 5, 110 },
	{ CHASE, "stalls", "back end stalled", 40, 110 },
};

static struct outcome check_level_1(struct core *core, enum topic loop)
{
	return judge_level_1(core_shares(core, GENERAL_COUNTERS, loop), loop);
}

static struct outcome check_level_2(struct core *core, enum topic loop)
{
	return judge_level_2(core_shares(core, GENERAL_COUNTERS, loop), loop);
}

/* A divider can be free for the next division well before it gives the last one's result. */
static struct outcome check_level_3(struct core *core, enum topic loop)
{
	struct figure share = core_metric(core, loop, loop == CHASE ? "td_dram_bound_share" :
								      "td_divider_share");

	if (!is_known(&share))
		return share.outcome;
	return within(share.amount, loop == CHASE ? 30 : 15, 110, "percent of the cycles");
}

static struct outcome check_other_part(struct core *core, enum topic loop)
{
	struct figure share = { { ABSENT } };

	if (check_level_1(core, loop).verdict != ABSENT)
		return share.outcome;
	for (size_t i = 0; i < ARRAY_SIZE(other_parts) && share.outcome.verdict == ABSENT; i++) {
		if (other_parts[i].loop == loop)
			share = core_part(core, loop, other_parts[i].group, other_parts[i].label);
		if (is_known(&share))
			return within(share.amount, other_parts[i].low, other_parts[i].high,
				      "percent of the cycles are '%s'", other_parts[i].label);
	}
	return share.outcome;
}

static struct outcome check_cycles(struct core *core, enum topic loop)
{
	struct figure cycles = core_event(core, loop, "cycles");

	return is_known(&cycles) ? within(cycles.amount / core->cpu_ns, 0.3, 7, "GHz") :
				   cycles.outcome;
}

/* The loop itself takes two or three instructions in a step. */
static struct outcome check_instructions(struct core *core, enum topic loop)
{
	struct figure instructions = core_event(core, loop, "instructions");

	if (!is_known(&instructions))
		return instructions.outcome;
	return within(instructions.amount / core->last_steps / ADDITIONS_IN_A_STEP, 0.9, 1.25,
		      "for each addition");
}

static struct outcome check_branch_misses(struct core *core, enum topic loop)
{
	struct figure misses = core_event(core, loop, "branch-misses");

	if (!is_known(&misses))
		return misses.outcome;
	return within(misses.amount / core->last_steps, 0.3, 0.75, "for each random branch");
}

/*
 * Up to a quarter of the lines stay in the caches. A chase can also fetch each line's neighbour,
 * and page tables. A formula that leaves out prefetches sees little of a stream, and says so.
 */
static struct outcome check_task_bytes(struct core *core, enum topic loop)
{
	struct figure bytes = core_metric(core, loop, "task_dram_bytes");
	struct outcome result;
	double ratio;

	if (!is_known(&bytes))
		return bytes.outcome;
	ratio = bytes.amount / LINE_BYTES / core->last_steps;
	result = within(ratio, 0.5, loop == CHASE ? 3 : 1.4, "times the bytes that it read");
	if (result.verdict == FAIL && loop == STREAM && bytes.estimate && ratio < 1)
		return outcome(SKIP, "%.2f times the bytes that it read; here it is only an estimate",
			       ratio);
	return result;
}

/* Between them, these loops make each part large. A part that had no counter is passed over. */
static struct outcome compare_sources(struct core *core, enum source source)
{
	struct outcome result = { ABSENT };
	double widest = -1;

	for (enum topic loop = ADDITIONS; loop <= CHASE; loop++) {
		const struct shares *theirs = core_shares(core, source, loop);

		for (int part = 0; part < NR_PARTS; part++) {
			const struct figure *own, *lacking, *other = &theirs->part[part];

			if (other->outcome.verdict == ABSENT)
				continue;
			own = &core_shares(core, GENERAL_COUNTERS, loop)->part[part];
			lacking = is_known(own) ? other : own;
			if (lacking->outcome.verdict == FAIL)
				return lacking->outcome;
			if (!is_known(lacking) && widest < 0)
				result = lacking->outcome;
			if (!is_known(lacking) || fabs(own->amount - other->amount) <= widest)
				continue;
			widest = fabs(own->amount - other->amount);
			result = outcome(widest <= MOST_APART ? PASS : FAIL,
					 "%.0f%% against the general counters' %.0f%% %s (%s: %s)",
					 other->amount, own->amount, "where they differ most",
					 topic_names[loop], parts[part].label);
		}
	}
	return result;
}

static struct outcome check_topdown_group(struct core *core, enum topic topic)
{
	return compare_sources(core, TOPDOWN_GROUP);
}

static struct outcome check_module(struct core *core, enum topic topic)
{
	if (check_level_1(core, ADDITIONS).verdict == ABSENT)
		return (struct outcome){ ABSENT };
	if (!pmu_alias(pmu_find(this_machine(), DERIVED_PMU), "td_slots"))
		return outcome(SKIP, module_loaded() ? "it has no td_slots: run 'nhm-uncore load'" :
						       "it is not loaded");
	return compare_sources(core, MODULE_EVENTS);
}

static const struct check {
	enum topic topic;
	const char *subject;
	struct outcome (*run)(struct core *core, enum topic topic);
} checks[] = {
	{ ADDITIONS, "cycles", check_cycles },
	{ ADDITIONS, "instructions", check_instructions },
	{ ADDITIONS, "retiring leads", check_level_1 },
	{ BRANCHES, "branch-misses", check_branch_misses },
	{ BRANCHES, "speculation leads", check_level_1 },
	{ BRANCHES, "stalls", check_other_part },
	{ CHASE, "back end leads", check_level_1 },
	{ CHASE, "memory leads", check_level_2 },
	{ CHASE, "DRAM bound", check_level_3 },
	{ CHASE, "stalls", check_other_part },
	{ CHASE, "task_dram_bytes", check_task_bytes },
	{ DIVISIONS, "back end leads", check_level_1 },
	{ DIVISIONS, "core leads", check_level_2 },
	{ DIVISIONS, "divider", check_level_3 },
	{ DIVISIONS, "stalls", check_other_part },
	{ STREAM, "task_dram_bytes", check_task_bytes },
	{ AGREEMENT, "topdown-* events", check_topdown_group },
	{ AGREEMENT, "the module", check_module },
};

static void run_check(struct selftest *test, struct core *core, const struct check *check)
{
	char *subject __free(text) = format("%s: %s", topic_names[check->topic], check->subject);
	struct outcome result = check->run(core, check->topic);

	for (int attempts = 0; try_again(test, result, &attempts);) {
		core_forget(core);
		result = check->run(core, check->topic);
	}
	report(test, result, "CPU", core->cpu, subject);
}

static void test_core_type(struct selftest *test, const struct pmu *type)
{
	struct ids cpus __free(ids) = pmu_cpus(this_machine(), type);
	struct core core __free(core) = { -1, type };

	for (size_t i = 0; i < cpus.nr && core.cpu < 0; i++)
		if (ids_has(&test->usable, cpus.id[i]) && move_to(cpus.id[i]))
			core.cpu = cpus.id[i];
	if (core.cpu < 0) {
		if (cpus.nr)
			report(test, outcome(SKIP, "this process may not run there"), "CPU", cpus.id[0],
			       type ? type->name : "all loops");
		return;
	}
	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++)
		if (test->wanted[check->topic] && !interrupted(test))
			run_check(test, &core, check);
	for (int source = 0; source < NR_SOURCES; source++)
		for (int loop = 0; loop < NR_LOOPS; loop++)
			if (core.kept[source][loop].recording)
				names_add_copy(&test->recordings, core.kept[source][loop].recording);
}

static const char *obstacle(void)
{
	if (!has_core_pmu(this_machine()))
		return why_no_core_pmu(this_machine());
	return may_count_own_tasks(this_machine()) ? NULL : open_error_text(-EACCES);
}

void test_cores(struct selftest *test)
{
	if (!memchr(test->wanted, true, UNCORE))
		return;
	if (obstacle())
		report(test, outcome(SKIP, "%s", obstacle()), NULL, 0, "all loops");
	else if (!next_core_type(this_machine(), NULL))
		test_core_type(test, NULL);
	else
		for_each_core_type(this_machine(), type)
			test_core_type(test, type);
}
