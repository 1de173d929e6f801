/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Controls of the emulated PMUs. They work from any CPU and for any user.
 * A socket is a physical package id, and a CPU is Linux's number.
 */
#ifndef EMU_H
#define EMU_H

#include "../emulator/common/abi.h"

#define MSR_DEBUGCTL		0x1d9
#define MSR_UNC_SNOOP_MESF	0x301
#define MSR_UNC_GLOBAL_CTRL	0x391
#define MSR_UNC_GLOBAL_STATUS	0x392
#define MSR_UNC_GLOBAL_OVF_CTRL	0x393
#define MSR_UNC_FIXED_CTR	0x394
#define MSR_UNC_FIXED_CTRL	0x395
#define MSR_UNC_MATCH		0x396
#define MSR_UNC_PMC(n)		(0x3b0 + (n))
#define MSR_UNC_EVTSEL(n)	(0x3c0 + (n))

/* Something that happens in an uncore. A counter sees it if their umasks overlap. */
struct emu_event {
	u8 event;
	u8 umask;	/* for event 0x35, the requester */
	u8 mesf;	/* for event 0x0c, its bit of GQ_SNOOP_MESF */
	u8 opcode;	/* for event 0x35 */
	u64 addr;	/* for event 0x35 */
	u8 depth;	/* occurrences in each cycle, as in a queue; 0 means 1 */
	bool idle;	/* cycles with no occurrence, which only inv counts */
	bool at_once;	/* do not wait for the handler at each overflow */
};

/*
 * Make exactly @n events happen. At each overflow that interrupts, the rest
 * wait until the counter has been reloaded, so n periods give n interrupts.
 * A PMI that is delayed, dropped or held for a halted CPU is not waited for.
 */
void emu_uncore(int socket, u8 event, u8 umask, u64 n);
/* One unbroken run of @cycles cycles: edge counts it once, cmask compares depth. */
void emu_uncore_event(int socket, struct emu_event event, u64 cycles);
/* Step the uncore clock. To stop it first: emu_set(socket, EMU_CLOCK_HZ, 0). */
void emu_ticks(int socket, u64 n);

/* Events a second from now on. Both return how many the previous rate made. */
u64 emu_uncore_rate(int socket, u8 event, u8 umask, u64 rate);
u64 emu_uncore_event_rate(int socket, struct emu_event event, u64 rate);

/*
 * Make exactly @n core events happen on the calling CPU, with no system call.
 * @encoding is a raw config, and must equal a counter's event, umask, edge, inv
 * and cmask, or on POWER its code. @flags is EMU_USER or EMU_KERNEL, and may
 * include EMU_AT_ONCE.
 *
 * Cycles, reference cycles and instructions also run by themselves on a CPU
 * that is not halted, until emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0).
 */
void emu_core(u64 encoding, u64 n, u64 flags);
void emu_core_on(int cpu, u64 encoding, u64 n, u64 flags);
/* The calling CPU accesses @n lines of @socket's DRAM. Both its core and that socket count them. */
void emu_dram(enum emu_dram_access access, int socket, u64 n);
/* On every CPU, @rate events for each 10^9 of its free-running cycles. */
void emu_core_rate(u64 encoding, u64 rate);

/*
 * A function can have rates of its own, which replace those above while any CPU runs it
 * in user mode, in any process. The first two give its number, and add it if it is new.
 * @flags is 0 or EMU_CACHED. @encoding may also be EMU_DRAM_RATE(access).
 */
int emu_function(const char *path, const char *name, u64 flags);
int emu_function_at(const void *code, u64 size, u64 flags);
void emu_function_rate(int function, u64 encoding, u64 rate);
u64 emu_function_cycles(int function);

/* General counters that select @selected count @counted instead, or with EMU_NO_EVENT nothing. */
void emu_recode(u64 selected, u64 counted);

/* Settings, faults and observations, listed in abi.h. EMU_ALL sets all or sums all. */
u64 emu_get(int socket, enum emu_socket_variable variable);
void emu_set(int socket, enum emu_socket_variable variable, u64 value);
u64 emu_cpu_get(int cpu, enum emu_cpu_variable variable);
void emu_cpu_set(int cpu, enum emu_cpu_variable variable, u64 value);

/* Registers, without being counted as an access. A poke acts as another tool's write. */
u64 emu_peek(int socket, u32 msr);
void emu_poke(int socket, u32 msr, u64 value);
u64 emu_cpu_peek(int cpu, u32 msr);
void emu_cpu_poke(int cpu, u32 msr, u64 value);

void emu_power_loss(int socket);
/* An NMI that no PMU raised. See also klog_expect(). */
void emu_nmi(int cpu);
/* Wait until no other CPU is in an NMI handler or about to enter one. */
void emu_settle(void);
void emu_reset(void);

#include "arch.h"

/*
 * The emulator looks where a CPU is at each return to user mode, and every 20,000
 * instructions. A function that is shorter than that starts with this.
 */
static inline ATTRIBUTE(always_inline) void emu_entered(const void *function)
{
	u64 result;

	emu_instruction(EMU_FUNCTION_ENTERED, EMU_SELF, (u64)function, 0, 0, &result);
}

#endif
