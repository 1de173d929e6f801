/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that sysfs describes: their types, terms and event names. */
#ifndef NHM_PMU_H
#define NHM_PMU_H

#include "lib/machine/machine.h"
#include "lib/util/map.h"

#define PMU_ROOT	"/sys/bus/event_source/devices"
#define UNCORE_PMU	"nhm_uncore"
#define UNCORE_DIR	PMU_ROOT "/" UNCORE_PMU
#define SNAPSHOT_PMU	"nhm_snapshot"
#define DERIVED_PMU	"derived"
#define SOCKET_PMU	"derived_socket"

#define NR_CONFIGS	3

struct pmu_term;

struct pmu {
	struct machine *machine;
	char *path, *name;
	uint32_t type;
	bool per_socket;	/* it has a cpumask, and cannot follow a task */
	bool has_cpus;		/* it is a core PMU that lists its CPUs */
	bool is_core_type;	/* and it is not the only one */
	bool fragile;		/* opening an event resets the others, and stopping one stops them */
	bool scanned;
	struct names aliases;	/* all of them, once scanned */
	struct names found;	/* aliases that were found without a scan */
	struct map by_encoding;	/* the first @nr_encoded of @aliases */
	size_t nr_encoded;
	struct pmu_term *term;	/* those whose layout has been read */
	size_t nr_terms;
	struct pmu *next;
};

struct pmu *pmu_first(struct machine *machine);
#define for_each_pmu(machine, each) \
	for (struct pmu *each = pmu_first(machine); each; each = each->next)

struct pmu *pmu_find(struct machine *machine, const char *name);
struct pmu *pmu_of_type(struct machine *machine, uint32_t type);
bool pmu_is_derived(const struct pmu *pmu);
bool pmu_is_ours(const struct pmu *pmu);

/* The first fragile PMU, if an event of @type is of one, or is a sum that may use one. */
const struct pmu *pmu_fragile(struct machine *machine, uint32_t type);

/* The core PMUs of a hybrid CPU, one for each type of core. Any other CPU has none of these. */
bool pmu_is_core_type(const struct pmu *pmu);
struct pmu *next_core_type(struct machine *machine, const struct pmu *previous);
#define for_each_core_type(machine, type) \
	for (struct pmu *type = next_core_type(machine, NULL); type; \
	     type = next_core_type(machine, type))

/* Whether both are instances of one kind of PMU, or both types of core. Either may be NULL. */
bool pmus_are_alike(const struct pmu *a, const struct pmu *b);

/* The length of a PMU's @name without the number that tells it from others of its kind. */
size_t pmu_family_length(const char *name);

/* Whether users mean @pmu by @pattern: its name, that of its kind, or either with wildcards. */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/* The CPUs on which to open the PMU's events; all online ones for NULL. */
struct ids pmu_cpus(struct machine *machine, const struct pmu *pmu);

/* The sockets of those CPUs. */
struct ids pmu_sockets(struct machine *machine, const struct pmu *pmu);

const struct names *pmu_aliases(struct pmu *pmu);

/* How sysfs spells the event @name, or NULL. @pmu may be NULL. */
const char *pmu_alias(struct pmu *pmu, const char *name);

/* Returns 0, -ENOENT for an unknown term, or -ERANGE if @value is too wide for it. */
int pmu_set_term(struct pmu *pmu, const char *term, uint64_t value, uint64_t *config);

/* The value of @term in @config; 0 for an unknown term. */
uint64_t pmu_get_term(struct pmu *pmu, const char *term, const uint64_t *config);

#endif /* NHM_PMU_H */
