/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs and sockets of this machine. A socket is a physical package id, as in perf. */
#ifndef NHM_MACHINE_H
#define NHM_MACHINE_H

#include "lib/util.h"

#define CPU_DIR	"/sys/devices/system/cpu"

/* A sorted set of CPU or socket numbers. */
struct ids {
	int *id;
	size_t nr;
};

void ids_add(struct ids *ids, int id);

static inline void free_ids(struct ids *ids)
{
	free(ids->id);
}

/* From a list such as "0-3,8"; NULL gives an empty set. */
struct ids parse_cpus(const char *list);
struct ids online_cpus(void);

/* Both are -1 for a CPU that is offline. */
int cpu_socket(int cpu);
int cpu_core(int cpu);

/* The first of @cpus in @socket, or -1. */
int cpu_in_socket(const struct ids *cpus, int socket);

bool smt_active(void);

enum uncore_kind {
	UNCORE_NONE,
	UNCORE_SUPPORTED,
	UNCORE_EX,		/* Xeon 7500 and E7, whose uncore is another design */
};

struct processor {
	char name[64];
	char microcode[24];
	int family, model, stepping;
	bool intel;
	bool hypervisor;
	enum uncore_kind uncore;
};

struct processor processor_identify(void);

#endif /* NHM_MACHINE_H */
