// SPDX-License-Identifier: GPL-2.0
/* What is particular to x86. */
#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <unistd.h>

#include "lib/machine/arch.h"

#define TSC_SAMPLE_US	20000

/* CPUID: Intel's levels of topology, each with its number of CPUs, and AMD's nodes. */
#define LEAF_LEVELS	0x1f
#define MAX_LEVELS	8
#define LEVEL_DIE	5
#define LEAF_NODES	0x8000001e

/* sysfs has no topology for an offline CPU. */
size_t x86_dies_per_socket(void)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx, below = 0;

	for (unsigned int level = 0; level < MAX_LEVELS; level++) {
		if (!__get_cpuid_count(LEAF_LEVELS, level, &eax, &ebx, &ecx, &edx))
			break;
		if ((ecx >> 8 & 0xff) == LEVEL_DIE && below)
			return MAX((ebx & 0xffff) / below, 1);
		below = ebx & 0xffff;
	}
	if (__get_cpuid(LEAF_NODES, &eax, &ebx, &ecx, &edx))
		return (ecx >> 8 & 7) + 1;
#endif
	return 1;
}

double tsc_hertz(void)
{
#ifdef __x86_64__
	uint64_t start = now_ns(), ticks = __builtin_ia32_rdtsc(), elapsed;

	usleep(TSC_SAMPLE_US);
	elapsed = now_ns() - start;
	return (double)(__builtin_ia32_rdtsc() - ticks) / elapsed * NSEC_PER_SEC;
#else
	return 0;
#endif
}

enum uncore_kind x86_uncore(const struct processor *cpu)
{
	if (!cpu->intel || cpu->family != 6)
		return UNCORE_NONE;

	switch (cpu->model) {
	case 0x1a:
	case 0x1e:
	case 0x1f:
	case 0x25:
	case 0x2c:
		return UNCORE_SUPPORTED;
	case 0x2e:
	case 0x2f:
		return UNCORE_EX;
	default:
		return UNCORE_NONE;
	}
}
