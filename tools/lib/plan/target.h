/* SPDX-License-Identifier: GPL-2.0 */
/* What is measured: a command, running tasks, CPUs or cgroups. */
#ifndef NHM_TARGET_H
#define NHM_TARGET_H

#include "lib/formula/constants.h"
#include "lib/machine/pmu.h"

enum target_kind {
	TARGET_COMMAND,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CPUS,
	TARGET_CGROUPS,
};

/* What gets a record of its own. Each process, thread or cgroup that is named always does. */
enum split {
	SPLIT_SOCKET,
	SPLIT_NONE,
	SPLIT_CORE,
	SPLIT_CPU,
	SPLIT_THREAD,
};

struct pmu_cpus;

struct target {
	/* Set by the caller. */
	struct machine *machine;
	enum target_kind kind;
	enum split split;
	struct ids tasks;
	struct ids cpus;	/* empty for all */
	struct names cgroups;	/* target_open() puts its matches in place of a pattern */

	int *cgroup_fd;
	size_t nr_cgroup_fds;
	struct names cgroup_paths;
	struct names cgroup_names;	/* of each one's pod, container or unit; or NULL */
	struct pmu_cpus *known;
	int *socket;		/* of each CPU, plus 2; 0 until it has been read */
	size_t nr_sockets;
};

/* Where the cgroups that perf knows are mounted, or NULL. The caller frees it. */
char *cgroup_mount(struct machine *machine);

/* Checks that what it names exists. Returns 0 or -1. */
int target_open(struct target *target, struct problem *problem);
void free_target(struct target *target);

static inline bool target_is_tasks(const struct target *target)
{
	return target->kind < TARGET_CPUS;
}

/* Sets the constants by which formulas ask what is measured. */
void target_describe(const struct target *target, struct constants *constants);

/* Why a socket's events cannot be counted for @target, or NULL. */
const char *target_refuses_sockets(const struct target *target);

/* The CPUs on which to open events of @pmu, which may be NULL. */
const struct ids *target_cpus(struct target *target, const struct pmu *pmu);

/* After a hotplug, has those found anew. */
void target_forget_cpus(struct target *target);

/* Has the cgroup of that index be the one that its path now leads to, if any. */
void target_renew_cgroup(struct target *target, size_t index);

/* The socket that @cpu is in, or was in when it was last seen online; else -1. */
int target_socket(struct target *target, int cpu);

#endif /* NHM_TARGET_H */
