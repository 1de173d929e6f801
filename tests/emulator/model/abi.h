/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a guest controls the model. Shared by the model and the test library.
 *
 * A request is a CPUID instruction, which needs no privilege, no system call
 * and no interrupt to another CPU, and so disturbs nothing that is measured:
 *
 *   in:  EAX = EMU_LEAF, ECX = request, RBX = target, RDX, RSI, RDI = a, b, c
 *   out: RAX = result, ECX = EMU_DONE or EMU_REFUSED
 *
 * The target is a physical package id or an APIC id.
 */
#ifndef EMU_ABI_H
#define EMU_ABI_H

#define EMU_LEAF	0x4e484d55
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
};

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

/* X(identifier, name for the emu command, default) */
#define EMU_SOCKET_VARIABLES(X)								\
	/* Settings */									\
	X(EMU_CLOCK_HZ, "clock_hz", 2000000000)	/* 0 stops the uncore clock */		\
	X(EMU_ROUTING_BITS, "routing_bits", 4)	/* EN_PMI_CORE bits: 4 or 6 */		\
	X(EMU_PMI_WAKES, "pmi_wakes", 1)	/* 0: a PMI waits while its CPU halts */\
	X(EMU_DROP_PMIS, "drop_pmis", 0)	/* lose this many; counts down */	\
	X(EMU_PMI_DELAY_NS, "pmi_delay_ns", 0)						\
	X(EMU_STUCK_STATUS, "stuck_status", 0)	/* GLOBAL_STATUS bits that stay 1 */	\
	X(EMU_COPY_TRAFFIC, "copy_traffic", 0)	/* MOVNTI and PREFETCHNTA count */	\
	/* Observations */								\
	X(EMU_MSR_READS, "msr_reads", 0)	/* of uncore MSRs, faults included */	\
	X(EMU_MSR_WRITES, "msr_writes", 0)						\
	X(EMU_MSR_FAULTS, "msr_faults", 0)	/* #GP, from uncore or core MSRs */	\
	X(EMU_OCC_RESETS, "occ_resets", 0)	/* writes with OCC_CTR_RST */		\
	X(EMU_PMIS_RAISED, "pmis_raised", 0)	/* whether or not they arrived */

#define EMU_CPU_VARIABLES(X)								\
	/* Settings */									\
	X(EMU_CYCLES_HZ, "cycles_hz", 1000000000) /* 0 stops cycles and core rates */	\
	/* Observations */								\
	X(EMU_UNCORE_PMIS, "uncore_pmis", 0)	/* delivered */				\
	X(EMU_CORE_PMIS, "core_pmis", 0)						\
	X(EMU_MASKED_PMIS, "masked_pmis", 0)	/* lost to a masked LVTPC */		\
	X(EMU_SELECT_WRITES, "select_writes", 0) /* core selects and FIXED_CTR_CTRL */	\
	X(EMU_CORE_ACCESSES, "core_accesses", 0) /* core PMU MSRs, without DEBUGCTL */	\
	X(EMU_DEBUGCTL_ACCESSES, "debugctl_accesses", 0)				\
	X(EMU_RDPMCS, "rdpmcs", 0)

#define EMU_IDENTIFIER(identifier, name, initial) identifier,

enum emu_socket_variable {
	EMU_SOCKET_VARIABLES(EMU_IDENTIFIER)
	EMU_NR_SOCKET_VARIABLES
};

enum emu_cpu_variable {
	EMU_CPU_VARIABLES(EMU_IDENTIFIER)
	EMU_NR_CPU_VARIABLES
};

#endif
