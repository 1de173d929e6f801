/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that depends on the architecture. Kbuild compiles uncore/ and the files
 * named *_x86.c for x86-64 alone; any other gets the derived PMUs, with no
 * built-in metric.
 */
#ifndef NHM_ARCH_H
#define NHM_ARCH_H

#include <linux/errno.h>
#include <linux/stddef.h>
#include <asm/processor.h>

struct derived_tables;

#ifdef CONFIG_X86_64
#include "uncore/uncore.h"

/* This CPU's built-in metrics, or NULL. */
const struct derived_tables *derived_arch_tables(void);
/* Can an event count both threads of a core? */
bool derived_arch_counts_cores(void);
#else
static inline const char *nhm_uncore_why_absent(void) { return "this is not an x86 processor"; }
static inline int nhm_uncore_init(void) { return -ENODEV; }
static inline void nhm_uncore_exit(void) { }
static inline int nhm_uncore_pmu_type(void) { return -1; }
static inline const struct derived_tables *derived_arch_tables(void) { return NULL; }
static inline bool derived_arch_counts_cores(void) { return false; }
#endif

/*
 * Must all core events that run on a CPU at one time have the same exclude_user,
 * exclude_kernel and exclude_hv? See check_excludes() in POWER's core-book3s.c.
 */
static inline bool derived_arch_shares_modes(void)
{
#ifdef CONFIG_PPC64
	return pvr_version_is(PVR_POWER7) || pvr_version_is(PVR_POWER7p);
#else
	return false;
#endif
}

#endif /* NHM_ARCH_H */
