/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a measurement takes for granted about the machine, and what of it has ceased to hold.
 * Counts do not show these things, so each reading is followed by a check. A check interrupts no
 * other CPU, and reads a few small files unless something has happened.
 */
#ifndef NHM_ASSUMPTIONS_H
#define NHM_ASSUMPTIONS_H

#include <sys/types.h>

#include "lib/machine/pmu.h"

/* The reasons that values are given. */
#define WHY_SUSPEND	"the machine was suspended"
#define WHY_HOTPLUG	"a CPU went offline or came online"
#define WHY_OFFLINE	"its CPUs are offline"
#define WHY_CGROUP	"the cgroup was removed or created anew"
#define WHY_TOPOLOGY	"its formula depends on SMT or on the online CPUs, which changed"
#define WHY_PMU		"another PMU of its kind appeared: start the measurement again"

/* A zeroed struct holds no changes. */
struct machine_changes {
	bool suspended;
	bool new_pmu;
	struct ids cpus;	/* that went offline or came online, even for a moment */
	struct ids cgroups;	/* by index: the path leads to another one than before, or to none */
	uint64_t since_ns;	/* when the machine was last seen without them */
};

struct assumed_cgroup {
	char *path;
	ino_t id;		/* 0 while there is none */
};

/* A zeroed struct assumes nothing, and cannot be checked. */
struct assumptions {
	struct machine *machine;
	uint64_t checked_ns;
	int64_t asleep_ns;	/* at least the time that the machine has been suspended */
	int suspends_fd;
	char suspends[24];	/* how many the kernel has counted */
	struct assumed_cgroup *cgroup;
	size_t nr_cgroups;

	/* With CPUs. */
	struct ids online;
	struct names new_pmus;	/* that have come, or got their first CPU, since they were read */
	uint64_t *mark;		/* by CPU: it differs once the CPU has been in the other state */
	size_t nr_marks;
	int last_cpu_fd;	/* a file that goes when the last online CPU does */
	int fd[2];
	char *seen;		/* the text of those files */
};

/* Starts from the machine as it is now. Without @cpus, hotplug and PMUs are not looked at. */
void assumptions_init(struct assumptions *assumptions, struct machine *machine, bool cpus);

/* @fd is the cgroup that @path has led to. Its index is the number of those before it. */
void assume_cgroup(struct assumptions *assumptions, const char *path, int fd);

/* Adds what has happened since the last call to @changes. Returns whether that holds any. */
bool assumptions_check(struct assumptions *assumptions, struct machine_changes *changes);

/* Whether sums over all PMUs like @pmu now lack one. */
bool assumptions_lack_pmu(const struct assumptions *assumptions, const struct pmu *pmu);

/* Both leave it zeroed. */
void free_machine_changes(struct machine_changes *changes);
void free_assumptions(struct assumptions *assumptions);

#endif /* NHM_ASSUMPTIONS_H */
