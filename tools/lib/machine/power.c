// SPDX-License-Identifier: GPL-2.0
/* What is particular to POWER. */
#include "lib/machine/arch.h"

#define POWER7		0x3f
#define POWER7_PLUS	0x4a

void power_identify(struct processor *cpu, const char *line)
{
	unsigned int version, revision;

	if (sscanf(line, "%*s (pvr %4x %4x)", &version, &revision) != 2)
		return;
	cpu->arch = ARCH_POWER;
	cpu->pvr = version << 16 | revision;
	cpu->bound_counters = true;
	/* After PERF_EVENT_IOC_PERIOD, power_pmu_start() counts what was left of the old period. */
	cpu->fixed_periods = true;
	cpu->shared_modes = version == POWER7 || version == POWER7_PLUS;
}
