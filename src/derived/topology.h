/* SPDX-License-Identifier: GPL-2.0 */
/* Sockets and SMT, as CPUs come and go. */
#ifndef DERIVED_TOPOLOGY_H
#define DERIVED_TOPOLOGY_H

#include <linux/cpumask.h>

/* One online CPU for each socket that has any: derived_socket's `cpumask`. */
extern struct cpumask derived_socket_cpus;

int derived_socket_of(unsigned int cpu);
unsigned int derived_socket_cpu(int socket);
bool derived_smt_active(void);
unsigned int derived_hotplug_count(void);

void derived_topology_add(unsigned int cpu);
void derived_topology_remove(unsigned int cpu);

#endif /* DERIVED_TOPOLOGY_H */
