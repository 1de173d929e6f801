/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a guest controls the model. Shared by the model and the test library.
 *
 * A request is one instruction, which needs no privilege, no system call and no
 * interrupt to another CPU, and so disturbs nothing that is measured. Its
 * status is EMU_DONE or EMU_REFUSED.
 *
 *   x86	CPUID with EAX = EMU_LEAF
 *		in:  ECX = request, RBX = target, RDX, RSI, RDI = a, b, c
 *		out: ECX = status, RAX = result
 *   POWER	mtspr to EMU_SPR, which the architecture reserves as a no-op
 *		in:  r3 = request, r4 = target, r5, r6, r7 = a, b, c
 *		out: r3 = status, r4 = result
 *   Arm	msr to S3_3_C15_C0_0, which is left to the implementation
 *		in:  x0 = request, x1 = target, x2, x3, x4 = a, b, c
 *		out: x0 = status, x1 = result
 *
 * The target is a physical package id, or a CPU's APIC id or, off x86, its index.
 */
#ifndef EMU_ABI_H
#define EMU_ABI_H

#define EMU_LEAF	0x4e484d55
#define EMU_SPR		808
#define EMU_DONE	0x444f4e45
#define EMU_REFUSED	0x52454655

/* As the target of a variable: set every one, or get their sum. */
#define EMU_ALL		(-1)
/* As the target of any other request about a CPU: the one that asks. */
#define EMU_SELF	(-2)

enum emu_request {
	EMU_RESET,		/* variables to their defaults, rates to 0 */
	EMU_SOCKET_GET,		/* a: variable */
	EMU_SOCKET_SET,		/* a: variable, b: value */
	EMU_CPU_GET,
	EMU_CPU_SET,
	EMU_SOCKET_PEEK,	/* a: MSR */
	EMU_SOCKET_POKE,	/* a: MSR, b: value */
	EMU_CPU_PEEK,
	EMU_CPU_POKE,
	EMU_POWER_LOSS,		/* zero a socket's registers and its CPUs' DEBUGCTL */
	EMU_UNCORE_EVENTS,	/* a: event, b: packet, c: cycles; gives those left */
	EMU_UNCORE_RATE,	/* a: event, b: packet, c: a second; gives the old total */
	EMU_CORE_EVENTS,	/* a: encoding, b: flags, c: count; gives those left */
	EMU_CORE_RATE,		/* a: encoding, c: for each 10^9 cycles */
	EMU_SEND_NMI,
	EMU_NMI_BUSY,		/* has another CPU an NMI to finish? */
	EMU_DRAM_ACCESSES,	/* x86. a: which, b: the memory's socket, c: lines */
	EMU_FUNCTION_FIND,	/* a: address, b: size, c: flags; adds it, and gives its number */
	EMU_FUNCTION_RATE,	/* target: that number, a: encoding, c: for each 10^9 cycles */
	EMU_FUNCTION_CYCLES,	/* target: that number; gives the cycles spent in it */
	EMU_FUNCTION_ENTERED,	/* a: an address in the function that the caller now runs */
	EMU_RECODE,		/* general counters that select encoding a count b instead */
};

/* All but the last read a line. They happen in user mode. */
enum emu_dram_access { EMU_LOAD, EMU_STORE, EMU_PREFETCH, EMU_WRITEBACK, EMU_NR_DRAM_ACCESSES };

/* In place of an encoding: a function's lines of its own socket's DRAM. */
#define EMU_DRAM_RATE(access)	(0xffULL << 56 | (access))
/* A function's flag, on x86: its real loads and stores go through a cache to DRAM. */
#define EMU_CACHED		1
/* Another: it is sampled on several CPUs at once, so the CPUs take short turns from now on. */
#define EMU_SHORT_TURNS		2
/* For EMU_RECODE: an event that never happens, which filters the other. */
#define EMU_NO_EVENT		0xfffe

/* An uncore event: event and umask as in PERFEVTSEL, and these. */
#define EMU_EVENT_CLOCK		0xff
#define EMU_MESF_SHIFT		16	/* 8 bits, as in GQ_SNOOP_MESF */
#define EMU_DEPTH_SHIFT		24	/* 8 bits: occurrences in each cycle */
/* A packet: the address, and the opcode as in ADDR_OPCODE_MATCH. */
#define EMU_OPCODE_SHIFT	40

/* Flags. Without EMU_AT_ONCE a request ends at the first overflow that interrupts. */
#define EMU_USER		0
#define EMU_KERNEL		(1ULL << 32)
#define EMU_AT_ONCE		(1ULL << 33)
#define EMU_APART		(1ULL << 34)	/* uncore: each cycle has an edge of its own */

/* For peeking at a CPU's LVTPC, under its x2APIC number. */
#define EMU_MSR_LVTPC		0x834

/* All start at 0, unless a value is given here. Off x86, only those of DRAM mean anything. */
enum emu_socket_variable {
	/* Settings */
	EMU_CLOCK_HZ,		/* 2,000,000,000. 0 stops the uncore clock */
	EMU_ROUTING_BITS,	/* 4. How many EN_PMI_CORE bits exist, up to 6 */
	EMU_PMI_WAKES,		/* 1. With 0, a PMI waits while its CPU halts */
	EMU_DROP_PMIS,		/* lose this many; counts down */
	EMU_PMI_DELAY_NS,	/* between routing and the LVT */
	EMU_STUCK_STATUS,	/* GLOBAL_STATUS bits that stay 1 */
	EMU_COPY_TRAFFIC,	/* MOVNTI and PREFETCHNTA count as memory traffic */
	EMU_DRAM_CEILING,	/* lines a second that functions' rates can read; 0 for any */
	/* Tallies */
	EMU_DRAM_READS,		/* lines */
	EMU_DRAM_WRITES,
	EMU_MSR_READS,		/* of uncore MSRs, faults included */
	EMU_MSR_WRITES,
	EMU_MSR_FAULTS,		/* #GP, from uncore or core MSRs */
	EMU_OCC_RESETS,		/* writes with OCC_CTR_RST */
	EMU_PMIS_RAISED,	/* whether or not they arrived */
	EMU_NR_SOCKET_VARIABLES
};

enum emu_cpu_variable {
	/* Settings */
	EMU_CYCLES_HZ,		/* 1,000,000,000. 0 stops cycles and core rates */
	EMU_EVERY_EVENT,	/* 0. If 1, an event without a rate gets one from its encoding */
	/* Tallies */
	EMU_UNCORE_PMIS,	/* delivered */
	EMU_CORE_PMIS,
	EMU_MASKED_PMIS,	/* lost to a masked LVTPC */
	EMU_SELECT_WRITES,	/* to core selects and FIXED_CTR_CTRL */
	EMU_CORE_ACCESSES,	/* to core PMU MSRs, without DEBUGCTL */
	EMU_DEBUGCTL_ACCESSES,
	EMU_RDPMCS,
	EMU_NR_CPU_VARIABLES
};

#endif
