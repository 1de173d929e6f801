// SPDX-License-Identifier: GPL-2.0
/* The guest's side of the emulator's controls. */
#include "test.h"

/* Each round lets the other CPUs run for a turn; no handler needs this many. */
#define SETTLE_ROUNDS	10000
#define RELOAD_WAIT_MS	3

#define FIXED_PMI	BIT_ULL(2)
#define SELECT_PMI	BIT_ULL(20)
#define COUNTER_TOP	BIT_ULL(47)

static u64 request(enum emu_request which, long target, u64 a, u64 b, u64 c)
{
	u64 result, status = emu_instruction(which, target, a, b, c, &result);

	if (status == EMU_REFUSED)
		fail("the emulator refused number %d for %ld: %#llx %#llx %#llx",
		     which, target, a, b, c);
	if (status != EMU_DONE)
		fail("this is not the emulated machine");
	return result;
}

static int cpu_target(int cpu)
{
	return cpu < 0 ? cpu : cpu_apic_id(cpu);
}

void emu_settle(void)
{
	for (int round = 0; request(EMU_NMI_BUSY, 0, 0, 0, 0); round++) {
		if (round == SETTLE_ROUNDS)
			fail("an NMI handler does not return");
		cpu_relax();
	}
}

static bool awaits_reload(int socket)
{
	bool wrapped = emu_peek(socket, MSR_UNC_FIXED_CTRL) & FIXED_PMI &&
		       !(emu_peek(socket, MSR_UNC_FIXED_CTR) & COUNTER_TOP);

	for (int n = 0; n < 8 && !wrapped; n++)
		wrapped = emu_peek(socket, MSR_UNC_EVTSEL(n)) & SELECT_PMI &&
			  !(emu_peek(socket, MSR_UNC_PMC(n)) & COUNTER_TOP);
	return wrapped;
}

/* An NMI that interrupts the driver leaves the overflow to a timer, a moment later. */
static void wait_for_reload(int socket)
{
	for (int ms = 0; ms < RELOAD_WAIT_MS && awaits_reload(socket); ms++)
		sleep_ms(1);
}

static void happen(enum emu_request which, int target, u64 a, u64 b, u64 count)
{
	do {
		u64 pmis = emu_cpu_get(EMU_ALL, EMU_UNCORE_PMIS);

		count = request(which, target, a, b, count);
		emu_settle();
		if (which == EMU_UNCORE_EVENTS && emu_cpu_get(EMU_ALL, EMU_UNCORE_PMIS) != pmis)
			wait_for_reload(target);
	} while (count);
}

static u64 encode_event(struct emu_event event)
{
	u64 depth = event.idle ? 0 : event.depth ?: 1;

	return event.event | event.umask << 8 | event.mesf << EMU_MESF_SHIFT |
	       depth << EMU_DEPTH_SHIFT | (event.at_once ? EMU_AT_ONCE : 0);
}

static u64 encode_packet(struct emu_event event)
{
	return (event.addr & (BIT_ULL(EMU_OPCODE_SHIFT) - 1)) |
	       (u64)event.opcode << EMU_OPCODE_SHIFT;
}

void emu_uncore(int socket, u8 event, u8 umask, u64 n)
{
	struct emu_event plain = { .event = event, .umask = umask };

	happen(EMU_UNCORE_EVENTS, socket, encode_event(plain) | EMU_APART, 0, n);
}

void emu_uncore_event(int socket, struct emu_event event, u64 cycles)
{
	happen(EMU_UNCORE_EVENTS, socket, encode_event(event), encode_packet(event), cycles);
}

void emu_ticks(int socket, u64 n)
{
	emu_uncore(socket, EMU_EVENT_CLOCK, 0, n);
}

u64 emu_uncore_event_rate(int socket, struct emu_event event, u64 rate)
{
	return request(EMU_UNCORE_RATE, socket, encode_event(event), encode_packet(event), rate);
}

u64 emu_uncore_rate(int socket, u8 event, u8 umask, u64 rate)
{
	return emu_uncore_event_rate(socket, (struct emu_event){ .event = event, .umask = umask },
				     rate);
}

void emu_core_on(int cpu, u64 encoding, u64 n, u64 flags)
{
	happen(EMU_CORE_EVENTS, cpu_target(cpu), encoding, flags, n);
}

void emu_core(u64 encoding, u64 n, u64 flags)
{
	emu_core_on(EMU_SELF, encoding, n, flags);
}

void emu_dram(enum emu_dram_access access, int socket, u64 n)
{
	request(EMU_DRAM_ACCESSES, EMU_SELF, access, socket, n);
}

void emu_core_rate(u64 encoding, u64 rate)
{
	request(EMU_CORE_RATE, 0, encoding, 0, rate);
}

int emu_function_at(const void *code, u64 size, u64 flags)
{
	return request(EMU_FUNCTION_FIND, 0, (u64)code, size, flags);
}

void emu_function_rate(int function, u64 encoding, u64 rate)
{
	request(EMU_FUNCTION_RATE, function, encoding, 0, rate);
}

u64 emu_function_cycles(int function)
{
	return request(EMU_FUNCTION_CYCLES, function, 0, 0, 0);
}

void emu_recode(u64 selected, u64 counted)
{
	request(EMU_RECODE, 0, selected, counted, 0);
}

u64 emu_get(int socket, enum emu_socket_variable variable)
{
	return request(EMU_SOCKET_GET, socket, variable, 0, 0);
}

void emu_set(int socket, enum emu_socket_variable variable, u64 value)
{
	request(EMU_SOCKET_SET, socket, variable, value, 0);
}

u64 emu_cpu_get(int cpu, enum emu_cpu_variable variable)
{
	return request(EMU_CPU_GET, cpu_target(cpu), variable, 0, 0);
}

void emu_cpu_set(int cpu, enum emu_cpu_variable variable, u64 value)
{
	request(EMU_CPU_SET, cpu_target(cpu), variable, value, 0);
}

u64 emu_peek(int socket, u32 msr)
{
	return request(EMU_SOCKET_PEEK, socket, msr, 0, 0);
}

void emu_poke(int socket, u32 msr, u64 value)
{
	request(EMU_SOCKET_POKE, socket, msr, value, 0);
}

u64 emu_cpu_peek(int cpu, u32 msr)
{
	return request(EMU_CPU_PEEK, cpu_target(cpu), msr, 0, 0);
}

void emu_cpu_poke(int cpu, u32 msr, u64 value)
{
	request(EMU_CPU_POKE, cpu_target(cpu), msr, value, 0);
}

void emu_power_loss(int socket)
{
	request(EMU_POWER_LOSS, socket, 0, 0, 0);
}

void emu_nmi(int cpu)
{
	request(EMU_SEND_NMI, cpu_target(cpu), 0, 0, 0);
	emu_settle();
}

void emu_reset(void)
{
	request(EMU_RESET, 0, 0, 0, 0);
}
