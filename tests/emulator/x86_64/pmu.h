/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of the Nehalem and Westmere uncore PMU, and of Intel's and AMD's core
 * PMUs. Where the manuals leave room, it takes the reading that is hardest on
 * a driver. It models registers and interrupts, not caches: events happen
 * because a test says so (abi.h).
 *
 * Counters advance lazily. Whatever changes how one counts first calls
 * *_sync(), which accounts for the time since the last call, and then *_rearm(),
 * which sets a timer to the nanosecond of the next overflow that interrupts.
 * All state is under QEMU's big lock.
 */
#ifndef PMU_H
#define PMU_H

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "function.h"
#include "recode.h"

#define MAX_SOCKETS		8
#define MAX_CPUS		256

#define COUNTER_WRAP		BIT_ULL(48)
#define COUNTER_MASK		(COUNTER_WRAP - 1)

/* Bits that core and uncore event selects have in common. */
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_PMI		BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)

#define UNC_GENERAL		8
#define UNC_FIXED		UNC_GENERAL	/* its index among the counters */
#define UNC_FIXED_BIT		BIT_ULL(32)
#define UNC_ENABLE_BITS		(UNC_FIXED_BIT | 0xff)
#define UNC_ROUTING_SHIFT	48
#define UNC_CTRL_FREEZE		BIT_ULL(63)
#define UNC_STATUS_PMI		BIT_ULL(61)
#define UNC_STATUS_CHANGED	BIT_ULL(63)
#define UNC_FIXED_ENABLE	BIT_ULL(0)
#define UNC_FIXED_PMI		BIT_ULL(2)

#define MAX_UMCS		3		/* in a socket */
#define UMC_COUNTERS		4		/* in each */

/* A core's counters, at most: general ones, fixed ones, then those behind PERF_METRICS. */
#define CORE_GENERAL		8
#define CORE_FIXED		4
#define CORE_PARTS		8
#define CORE_OFFCORE		2		/* response registers */
#define CORE_SLOTS		(CORE_GENERAL + 3)
#define CORE_FIRST_PART		(CORE_GENERAL + CORE_FIXED)
#define CORE_METRICS_BIT	BIT_ULL(48)
#define CORE_STATUS_UNCORE	BIT_ULL(61)
#define DEBUGCTL_UNCORE_PMI	BIT_ULL(13)
#define MSR_DEBUGCTL		0x1d9

struct umc_counter {
	uint64_t select, count;
};

struct uncore_regs {
	uint64_t ctrl, status, fixed_ctrl, match, mesf;
	uint64_t select[UNC_GENERAL];
	uint64_t counter[UNC_GENERAL + 1];
	struct umc_counter umc[MAX_UMCS * UMC_COUNTERS];
};

struct pmu_socket {
	struct uncore_regs regs;
	uint64_t var[EMU_NR_SOCKET_VARIABLES];
	struct rate rates[MAX_RATES];		/* the first is the clock */
	int nr_rates;
	uint64_t served;			/* of its functions' DRAM rates, in billionths */
	int64_t synced;
	QEMUTimer *overflow_timer;
};

struct core_regs {
	uint64_t ctrl, status, fixed_ctrl, debugctl, capabilities;
	uint64_t select[CORE_GENERAL], offcore[CORE_OFFCORE];
	uint64_t counter[CORE_FIRST_PART + CORE_PARTS];
};

struct pmu_cpu {
	X86CPU *x86;				/* NULL in an empty slot */
	struct pmu_socket *socket;
	struct pmu_cpu *sibling;		/* the core's other thread, or NULL */
	int core_rank;				/* its core's place in the socket, from 0 */
	int nr_general, nr_fixed, nr_parts;
	bool atom;				/* an efficiency core of a hybrid CPU */
	struct core_regs regs;
	uint64_t var[EMU_NR_CPU_VARIABLES];
	struct function *function;		/* the one that it runs, or NULL */
	bool halted, user;
	bool mode_matters;			/* a counter counts in one mode only */
	bool pmi_held;				/* until the CPU stops halting */
	int64_t synced;
	QEMUTimer *overflow_timer, *pmi_timer;
};

struct pmu_machine {
	struct pmu_socket sockets[MAX_SOCKETS];
	struct pmu_cpu cpus[MAX_CPUS];		/* by QEMU's index */
	int nr_sockets, nr_slots;
	struct rate core_rates[MAX_RATES];
	int nr_core_rates;
	struct recodings recodings;
	int model, version;			/* of the CPU, and of its core PMU */
	int nr_general, nr_umcs, nr_offcore;
	uint64_t offcore_bits;			/* those that are defined */
	int width;				/* slots in a cycle, where an event counts them */
	bool amd, hybrid, has_core, has_uncore;
};

/* The device's properties. tests/harness/machines describes them. */
struct pmu_options {
	bool core, uncore, slots;
	uint32_t boot_apic_id, atoms, counters;
};

extern struct pmu_machine pmu;

#define for_each_socket(s) for (s = pmu.sockets; s < pmu.sockets + pmu.nr_sockets; s++)
#define for_each_cpu(c) for (c = next_cpu(pmu.cpus); c; c = next_cpu((c) + 1))

static inline struct pmu_cpu *next_cpu(struct pmu_cpu *cpu)
{
	for (; cpu < pmu.cpus + pmu.nr_slots; cpu++)
		if (cpu->x86)
			return cpu;
	return NULL;
}

/* uncore.c */
uint64_t uncore_events(struct pmu_socket *socket, uint64_t event, uint64_t packet,
		       uint64_t cycles);
void uncore_sync(struct pmu_socket *socket);
void uncore_rearm(struct pmu_socket *socket);

/* uncore_regs.c: false stands for #GP. */
bool uncore_has_msr(uint32_t msr);
bool uncore_read(struct pmu_socket *socket, uint32_t msr, uint64_t *value);
bool uncore_write(struct pmu_socket *socket, uint32_t msr, uint64_t value);
void uncore_power_loss(struct pmu_socket *socket);

/* core.c */
uint64_t core_events(struct pmu_cpu *cpu, uint64_t encoding, uint64_t flags, uint64_t count);
void core_dram_events(struct pmu_cpu *cpu, int access, bool remote, uint64_t count);
uint64_t core_gain(const struct pmu_cpu *cpu, uint64_t rate, int64_t from, int64_t until);
void core_sync(struct pmu_cpu *cpu);
void core_rearm(struct pmu_cpu *cpu);
void core_default_rates(void);

/* core_regs.c */
bool core_has_msr(uint32_t msr);
bool core_is_select(uint32_t msr);
bool core_read(struct pmu_cpu *cpu, uint32_t msr, uint64_t *value);
bool core_write(struct pmu_cpu *cpu, uint32_t msr, uint64_t value);
bool core_rdpmc(struct pmu_cpu *cpu, uint32_t index, uint64_t *value);
void core_power_loss(struct pmu_cpu *cpu);

/* dram.c */
bool dram_selects(const struct pmu_cpu *cpu, uint64_t select, int access, bool remote);
void dram_serve(struct pmu_socket *home, bool write, bool remote, uint64_t lines);
bool dram_access(struct pmu_cpu *cpu, uint64_t access, uint64_t socket, uint64_t lines);
uint64_t dram_rate(const struct pmu_cpu *cpu, uint64_t select);
void dram_run(struct pmu_cpu *cpu, int64_t until);
void dram_share(struct pmu_socket *socket);
void dram_set_function(struct pmu_cpu *cpu, struct function *function);

/* cache.c */
void cache_access(struct pmu_cpu *cpu, uint64_t address, int kind);
void cache_reset(void);

/* topdown.c */
uint64_t topdown_event(int part);
uint64_t topdown_read(const struct pmu_cpu *cpu);
void topdown_write(struct pmu_cpu *cpu, uint64_t value);

/* umc.c */
bool umc_has_msr(uint32_t msr);
bool umc_access(struct pmu_socket *socket, uint32_t msr, bool write, uint64_t *value);
void umc_events(struct pmu_socket *socket, uint64_t event, uint64_t packet, uint64_t count);

/* identity.c */
void identify_machine(X86CPU *x86, const struct pmu_options *options);
void identify_cpu(struct pmu_cpu *cpu, const struct pmu_options *options);
void identity_cpuid(const struct pmu_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4]);

/* pmi.c */
void pmi_from_uncore(struct pmu_socket *socket);
void pmi_from_core(struct pmu_cpu *cpu);
void pmi_arrive(void *cpu);
void pmi_cancel(struct pmu_cpu *cpu);
uint32_t *pmi_lvt(struct pmu_cpu *cpu);
bool pmi_others_busy(struct pmu_cpu *self);

/* control.c */
void control_reset(void);
bool control_request(struct pmu_cpu *caller, uint32_t request, int target,
		     const uint64_t args[3], uint64_t *result);

#endif
