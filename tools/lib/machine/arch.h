/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the architectures give to the rest of this folder. */
#ifndef NHM_ARCH_H
#define NHM_ARCH_H

#include "lib/machine/machine.h"

size_t x86_dies_per_socket(void);
enum uncore_kind x86_uncore(const struct processor *cpu);

/* @line is the revision in /proc/cpuinfo, such as "2.0 (pvr 0080 0200)". */
void power_identify(struct processor *cpu, const char *line);

#endif /* NHM_ARCH_H */
