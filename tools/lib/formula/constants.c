// SPDX-License-Identifier: GPL-2.0
/* The operands of a formula that are known before anything is counted. */
#include <math.h>

#include "lib/events/open.h"
#include "lib/formula/constants.h"
#include "lib/machine/peak.h"

/* Cycles of both threads of an Intel core. */
#define ANY_THREAD_CYCLES	0x20003c

void constant_set(struct constants *constants, enum constant constant, double value)
{
	constants->value[constant] = value;
	constants->known[constant] = true;
}

/* Arm's core PMUs give their width. */
static double pipeline_slots(struct machine *machine)
{
	for_each_pmu(machine, pmu) {
		char *text __free(text) = read_text("%s/caps/slots", pmu->path);
		uint64_t slots;

		if (text && parse_u64(text, &slots) && slots)
			return slots;
	}
	return NAN;
}

/* sysfs has the term even in a guest, whose kernel refuses it before it looks at the rights. */
static bool has_any_thread(struct machine *machine)
{
	struct event event = { { PERF_TYPE_RAW, { ANY_THREAD_CYCLES } }, .modifiers = EXCLUDE_KERNEL };
	struct ids online __free(ids) = online_cpus(machine);
	struct ids isolated __free(ids) = isolated_cpus(machine);

	/* The machine's first event of a task would interrupt every CPU, the isolated ones too. */
	for (size_t i = 0; !machine->pmu_copy && i < online.nr; i++)
		if (!ids_has(&isolated, online.id[i]))
			return event_try(machine, &event, online.id[i]) != -EINVAL;
	return true;
}

double constant_in_socket(struct machine *machine, enum constant constant, int socket)
{
	struct peak peak;

	switch (constant) {
	case CONSTANT_PEAK_READS:
	case CONSTANT_PEAK_MIX:
		peak_find(machine, socket, &peak);
		return constant == CONSTANT_PEAK_READS ? peak.reads : peak.mix;
	case CONSTANT_PEAK_MEASURED:
		return peak_find(machine, socket, &peak) == PEAK_MEASURED;
	case CONSTANT_NUM_PACKAGES:
		return count_topology(machine, "package", socket);
	case CONSTANT_NUM_DIES:
		return count_topology(machine, "die", socket) ?:
		       count_topology(machine, "package", socket);
	case CONSTANT_NUM_CORES:
		return count_topology(machine, "core", socket);
	case CONSTANT_NUM_CPUS_ONLINE:
		return count_topology(machine, NULL, socket);
	default:
		return 0;
	}
}

static double ask_machine(struct machine *machine, enum constant constant)
{
	switch (constant) {
	case CONSTANT_SMT_ON:
		return smt_active(machine);
	case CONSTANT_HAS_PMEM:
		return file_exists("%s/sys/firmware/acpi/tables/NFIT", machine->root);
	case CONSTANT_SLOTS:
		return pipeline_slots(machine);
	case CONSTANT_SYSTEM_TSC_FREQ:
		return tsc_hertz() ?: NAN;
	case CONSTANT_ANY_THREAD:
		return has_any_thread(machine);
	case CONSTANT_NUM_CPUS: {
		char *list __free(text) = read_text("%s" CPU_DIR "/present", machine->root);
		struct ids present __free(ids) = parse_cpus(list);

		return present.nr;
	}
	default:
		return constant_in_socket(machine, constant, -1);
	}
}

double constant_get(struct constants *constants, enum constant constant)
{
	if (!constants->known[constant])
		constant_set(constants, constant, ask_machine(constants->machine, constant));
	return constants->value[constant];
}

static int is_this_processor(struct constants *constants, const char *pattern)
{
	size_t *known = map_find(&constants->patterns, pattern, strlen(pattern));
	int matches;

	if (known)
		return *known;
	matches = processor_matches(machine_processor(constants->machine)->id, pattern);
	if (matches >= 0)
		map_set(&constants->patterns, pattern, strlen(pattern), matches);
	return matches;
}

static size_t count_sources(struct machine *machine, const struct metric *metric, const char *name)
{
	struct events events __free(events) = {};
	struct problem ignored;

	event_resolve(machine, name, metric->file->shipped ? SEARCH_SYSFS : SEARCH_ALL, &events,
		      &ignored);
	return events.nr;
}

bool constant_leaf(struct constants *constants, const struct metric *metric, enum field_id id,
		   const struct expr_node *node, long double *value)
{
	char *name __free(text) = NULL;

	switch (node->op) {
	case OP_NUMBER:
		*value = node->number;
		return true;
	case OP_CONSTANT:
		*value = constant_get(constants, node->constant);
		return true;
	case OP_CPUID:
		name = expr_name(metric_text(metric, id), node);
		*value = name && is_this_processor(constants, name) > 0;
		return true;
	case OP_HAS_EVENT:
	case OP_SOURCE_COUNT:
		name = expr_name(metric_text(metric, id), node);
		*value = name ? count_sources(constants->machine, metric, name) : 0;
		if (node->op == OP_HAS_EVENT)
			*value = !!*value;
		return true;
	default:
		return false;
	}
}

static bool condition_holds(struct constants *constants, const struct metric *metric)
{
	const struct expr *when = &metric->when;
	long double *value, result;

	if (!new_array(value, when->nr))
		return false;
	for (size_t i = 0; i < when->nr; i++) {
		const struct expr_node *node = &when->node[i];
		long double arg[] = { value[node->arg[0]], value[node->arg[1]], value[node->arg[2]] };

		if (!constant_leaf(constants, metric, FIELD_WHEN, node, &value[i]))
			value[i] = op_apply(node->op, arg);
	}
	result = value[when->nr - 1];
	free(value);
	return result && !isnan(result);
}

static bool has_pmu(struct machine *machine, const char *pattern)
{
	for_each_pmu(machine, pmu)
		if (pmu_matches(pmu, pattern))
			return true;
	return false;
}

/*
 * @cpus is patterns, each of which may end in /PMU for one type of core. Returns 1 if one fits
 * this CPU, and names @type if that is given; 0 if none does; or -1 for one that is malformed.
 */
static int match_cpus(struct constants *constants, const char *cpus, const struct pmu *type)
{
	struct names words __free(names) = split(cpus, " \t");
	int found = 0;

	for (size_t i = 0; i < words.nr; i++) {
		char *pmu = words.name[i];
		int matches = is_this_processor(constants, strsep(&pmu, "/"));

		if (matches < 0)
			return -1;
		if (type)
			found |= matches && pmu && pmu_find(constants->machine, pmu) == type;
		else
			found |= matches &&
				 (!pmu || pmu_is_core_type(pmu_find(constants->machine, pmu)));
	}
	return found;
}

bool metric_is_for_type(struct constants *constants, const struct metric *metric,
			const struct pmu *type)
{
	const char *cpu = metric_text(metric, FIELD_CPU), *pmu = metric_text(metric, FIELD_PMU);

	return (pmu && same_name(pmu, type->name)) || (cpu && match_cpus(constants, cpu, type) > 0);
}

int metric_applies(struct constants *constants, const struct metric *metric,
		   struct problem *problem)
{
	const char *cpu = metric_text(metric, FIELD_CPU), *pmu = metric_text(metric, FIELD_PMU);
	int matches = cpu ? match_cpus(constants, cpu, NULL) : 1;

	if (matches < 0) {
		fail(problem, "expected a pattern such as GenuineIntel-6-(1A|2C), without {} or \\");
		return metric_locate(metric, FIELD_CPU, problem);
	}
	/* A copy of another machine's PMUs does not say what its CPU is. */
	if (!matches && !constants->machine->pmu_copy)
		fail(problem, "it is not for this CPU, %s",
		     machine_processor(constants->machine)->id);
	else if (pmu && !has_pmu(constants->machine, pmu))
		fail(problem, "there is no %.80s PMU%s", pmu,
		     same_name(pmu, UNCORE_PMU) ? " (see 'nhm-uncore status')" : "");
	else if (metric->when.nr && !condition_holds(constants, metric))
		fail(problem, "it applies only when %.200s", metric_text(metric, FIELD_WHEN));
	else
		return 1;
	return 0;
}

void free_constants(struct constants *constants)
{
	free_map(&constants->patterns);
}
