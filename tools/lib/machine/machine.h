/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine that is measured. All that lib/ knows of it comes from the files under its root and
 * from its operations, so a test can make one up. A socket is a physical package id, as in perf.
 */
#ifndef NHM_MACHINE_H
#define NHM_MACHINE_H

#include <time.h>

#include "lib/util/ids.h"

#define CPU_DIR	"/sys/devices/system/cpu"

enum uncore_kind {
	UNCORE_NONE,
	UNCORE_SUPPORTED,
	UNCORE_EX,		/* Xeon 7500 and E7, whose uncore is another design */
};

struct processor {
	/* As in perf's mapfile.csv: GenuineIntel-6-1A-5, a POWER's PVR or an Arm core's MIDR. */
	char id[80];
	char name[64], vendor[32], microcode[24];
	enum { ARCH_X86, ARCH_POWER, ARCH_ARM } arch;
	int family, model, stepping;
	unsigned int pvr;
	bool intel, hypervisor;
	bool bound_counters;	/* most events, even cycles, have their own counter */
	bool shared_modes;	/* all events that count at one time have the same modifiers */
	bool fixed_periods;	/* a new sampling period would spoil an event's count */
	enum uncore_kind uncore;
};

struct machine;
struct perf_event_attr;
struct perf_list;

struct machine_ops {
	/* perf_event_open(). Returns a descriptor, which close() takes, or a negative errno. */
	int (*open)(struct machine *machine, struct perf_event_attr *attr, int task, int cpu,
		    int group, unsigned long flags);
	bool (*read)(struct machine *machine, int fd, uint64_t *words, size_t nr);
	bool (*enable)(struct machine *machine, int fd, bool on);
	/* In nanoseconds; 0 if there is no such clock. */
	uint64_t (*clock)(struct machine *machine, clockid_t clock);
};

extern const struct machine_ops kernel_ops;

/* One thread at a time may use it. */
struct machine {
	const char *root;	/* of /sys and /proc */
	const struct machine_ops *ops;
	const char *pmu_copy;	/* another machine's PMU folders to use instead, or NULL */
	bool fixed_path;	/* PATH is not to be searched for perf */
	bool no_helpers;	/* no other program is to be run at all */
	double given_peak;	/* of each socket's memory in MB/s, or 0: see peak.h */

	/* Each is read when it is first needed. */
	struct processor processor;
	struct pmu *pmus;
	size_t dies;
	bool asked_kvm, mediated;
	struct perf_list *perf_events;
	void (*forget_perf_events)(struct perf_list *list);
};

#define REAL_MACHINE	.root = "", .ops = &kernel_ops

void free_machine(struct machine *machine);

static inline uint64_t machine_now(struct machine *machine)
{
	return machine->ops->clock(machine, CLOCK_MONOTONIC);
}

const struct processor *machine_processor(struct machine *machine);

/* Whether the extended regular expression @pattern matches all of @id. -1 if it is not one. */
int processor_matches(const char *id, const char *pattern);

struct ids online_cpus(struct machine *machine);

/* Each is -1 for a CPU that is offline. */
int cpu_socket(struct machine *machine, int cpu);
int cpu_die(struct machine *machine, int cpu);
int cpu_core(struct machine *machine, int cpu);

/* The first of @cpus in @socket, or -1. */
int cpu_in_socket(struct machine *machine, const struct ids *cpus, int socket);

/* The same, within one die of it, unless @die is -1. */

/* How many dies or nodes the processor says that a socket has, online or not. */
size_t dies_per_socket(struct machine *machine);

/* How many dies have an online CPU in @socket. */
size_t dies_online(struct machine *machine, int socket);

bool smt_active(struct machine *machine);
bool smt_possible(struct machine *machine);

/* Whether @cpu is the only thread of its core, although SMT is active. */
bool cpu_lacks_sibling(struct machine *machine, int cpu);

/* The CPUs that the administrator keeps free of interrupts. */
struct ids isolated_cpus(struct machine *machine);

/* Whether KVM has a mediated PMU, where a core event that counts guests keeps them from starting. */
bool guests_own_pmu(struct machine *machine);

/* How many "core", "die" or "package", or for NULL CPUs, are online in @socket; or in all, for -1. */
size_t count_topology(struct machine *machine, const char *level, int socket);

/* The rate of the time stamp counter, which takes 20 ms to find out; 0 if there is none. */
double tsc_hertz(void);

#endif /* NHM_MACHINE_H */
