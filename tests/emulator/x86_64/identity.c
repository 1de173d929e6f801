// SPDX-License-Identifier: GPL-2.0
/* Which counters each model of CPU has, and how CPUID tells of them. */
#include "pmu.h"

#define MODEL_SKYLAKE		0x4e
#define MODEL_ICE_LAKE		0x6a
#define MODEL_SAPPHIRE_RAPIDS	0x8f
#define MODEL_ALDER_LAKE	0x97
#define MODEL_GRANITE_RAPIDS	0xad
#define FAMILY_ZEN5		0x1a
#define MODEL_ZEN6		0x50

#define ATOM_GENERAL		6
#define ANY_THREAD_DEPRECATED	BIT(15)
#define HYBRID			BIT(15)
#define TYPE_ATOM		0x20000001
#define TYPE_CORE		0x40000001

static void identify_intel(X86CPU *x86, const struct pmu_options *options)
{
	bool nehalem = pmu.model == 0x1a || pmu.model == 0x1e || pmu.model == 0x1f ||
		       pmu.model == 0x25 || pmu.model == 0x2c;
	bool ex = pmu.model == 0x2e || pmu.model == 0x2f;
	bool westmere = pmu.model == 0x25 || pmu.model == 0x2c || pmu.model == 0x2f;

	pmu.has_uncore = nehalem && options->uncore;
	pmu.nr_offcore = (nehalem || ex) && !westmere ? 1 : CORE_OFFCORE;
	pmu.offcore_bits = nehalem || ex ? UINT16_MAX : UINT64_MAX;
	if (pmu.model == MODEL_ICE_LAKE)
		pmu.width = 5;
	if (pmu.model == MODEL_SAPPHIRE_RAPIDS || pmu.model == MODEL_ALDER_LAKE ||
	    pmu.model == MODEL_GRANITE_RAPIDS)
		pmu.width = 6;
	pmu.version = pmu.width ? 5 : pmu.model >= MODEL_SKYLAKE ? 4 : 3;

	/* From Sandy Bridge to Skylake, a thread without a sibling has that one's counters too. */
	pmu.nr_general = !pmu.width && (nehalem || ex || CPU(x86)->nr_threads > 1) ? 4 : 8;
}

void identify_machine(X86CPU *x86, const struct pmu_options *options)
{
	uint32_t version = x86->env.cpuid_version;
	int family = extract32(version, 8, 4) + extract32(version, 20, 8);

	pmu.amd = IS_AMD_CPU(&x86->env);
	pmu.model = extract32(version, 16, 4) << 4 | extract32(version, 4, 4);
	pmu.hybrid = options->atoms;
	pmu.has_core = options->core;
	if (pmu.amd) {
		pmu.version = family == FAMILY_ZEN5 && pmu.model == MODEL_ZEN6 ? 2 : 1;
		pmu.nr_general = 6;
		pmu.nr_umcs = pmu.version == 2 ? MAX_UMCS : 0;
	} else {
		identify_intel(x86, options);
	}
	if (options->counters)
		pmu.nr_general = MIN(pmu.nr_general, options->counters);
}

/* The efficiency cores are a socket's last. */
void identify_cpu(struct pmu_cpu *cpu, const struct pmu_options *options)
{
	bool slots;

	cpu->atom = cpu->x86->core_id + options->atoms >= CPU(cpu->x86)->nr_cores;
	slots = pmu.width && options->slots && !cpu->atom;
	cpu->nr_general = cpu->atom ? ATOM_GENERAL : pmu.nr_general;
	cpu->nr_fixed = pmu.amd ? 0 : CORE_FIXED - !slots;
	cpu->nr_parts = !slots ? 0 : pmu.model == MODEL_ICE_LAKE ? 4 : CORE_PARTS;
}

/* Architectural events that errata AAJ79 and AAJ80 withdraw. */
static uint32_t missing_events(void)
{
	switch (pmu.model) {
	case 0x1a:
		return 0x40;
	case 0x1e:
	case 0x1f:
	case 0x2e:
		return 0x44;
	case 0x25:
	case 0x2c:
	case 0x2f:
		return 0x04;
	default:
		return 0;
	}
}

/* A hybrid CPU tells only of the counters that all its cores have. */
static void describe_counters(const struct pmu_cpu *cpu, uint32_t regs[4])
{
	int general = pmu.hybrid ? ATOM_GENERAL : cpu->nr_general;
	int fixed = pmu.hybrid ? CORE_FIXED - 1 : cpu->nr_fixed;
	int events = fixed == CORE_FIXED ? 8 : 7;

	regs[0] = events << 24 | 48 << 16 | general << 8 | pmu.version;
	regs[1] = missing_events();
	regs[2] = pmu.version >= 5 ? BIT(fixed) - 1 : 0;
	regs[3] = (pmu.version >= 5 ? ANY_THREAD_DEPRECATED : 0) | 48 << 5 | fixed;
}

static void intel_cpuid(const struct pmu_cpu *cpu, uint32_t leaf, uint32_t subleaf,
			uint32_t regs[4])
{
	if (leaf == 1 && pmu.version >= 5)
		regs[2] |= CPUID_EXT_PDCM;
	if (leaf == 7 && !subleaf && pmu.hybrid)
		regs[3] |= HYBRID;
	if (leaf == 0xa)
		describe_counters(cpu, regs);
	if (leaf == 0x1a && pmu.hybrid)
		regs[0] = cpu->atom ? TYPE_ATOM : TYPE_CORE;
}

static void amd_cpuid(const struct pmu_cpu *cpu, uint32_t leaf, uint32_t regs[4])
{
	if (leaf == 0x80000001)
		regs[2] |= CPUID_EXT3_PERFCORE | (pmu.version >= 2 ? CPUID_EXT3_TOPOEXT : 0);
	if (leaf == 0x80000022 && pmu.version >= 2) {
		regs[0] = 1;
		regs[1] = pmu.nr_umcs * UMC_COUNTERS << 16 | cpu->nr_general;
		regs[2] = BIT(pmu.nr_umcs) - 1;
	}
}

/* Amend EAX, EBX, ECX and EDX of a leaf. */
void identity_cpuid(const struct pmu_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	if (!pmu.has_core)
		return;
	if (pmu.amd)
		amd_cpuid(cpu, leaf, regs);
	else
		intel_cpuid(cpu, leaf, subleaf, regs);
}
