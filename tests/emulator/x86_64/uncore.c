// SPDX-License-Identifier: GPL-2.0
/* What the uncore's counters count, and what follows when one overflows. */
#include "pmu.h"

#define EVENT_SNOOP		0x0c
#define SNOOP_FILTERED_UMASKS	0x0c
#define EVENT_MATCH		0x35
#define MATCH_ADDRESS		MAKE_64BIT_MASK(3, 37)
#define MATCH_OPCODE		MAKE_64BIT_MASK(40, 8)

static uint64_t counter_bit(int n)
{
	return n == UNC_FIXED ? UNC_FIXED_BIT : BIT_ULL(n);
}

static bool running(const struct uncore_regs *regs, int n)
{
	if (!(regs->ctrl & counter_bit(n)))
		return false;
	if (n == UNC_FIXED)
		return regs->fixed_ctrl & UNC_FIXED_ENABLE;
	return regs->select[n] & SELECT_ENABLE;
}

static bool interrupts(const struct uncore_regs *regs, int n)
{
	if (n != UNC_FIXED)
		return regs->select[n] & SELECT_PMI;

	/* Erratum AAJ84: only while a general counter has an event and its local enable. */
	for (n = 0; n < UNC_GENERAL; n++)
		if (regs->select[n] & SELECT_ENABLE && regs->select[n] & 0xff)
			return regs->fixed_ctrl & UNC_FIXED_PMI;
	return false;
}

static bool packet_matches(uint64_t match, uint64_t packet)
{
	bool address = !((match ^ packet) & MATCH_ADDRESS);
	bool opcode = !((match ^ packet) & MATCH_OPCODE);

	switch (match >> 61) {
	case 4:
		return address;
	case 2:
		return opcode;
	case 6:
		return address || opcode;
	case 1:
		return address && opcode;
	default:
		return false;
	}
}

static bool selected(const struct uncore_regs *regs, uint64_t select, uint64_t event,
		     uint64_t packet)
{
	uint8_t code = event, umask = (select & event) >> 8;

	if ((uint8_t)select != code)
		return false;
	if (code == EVENT_MATCH && !packet_matches(regs->match, packet))
		return false;
	if (code == EVENT_SNOOP && !(regs->mesf & extract64(event, EMU_MESF_SHIFT, 8)))
		umask &= ~SNOOP_FILTERED_UMASKS;
	return umask || !((select | event) & 0xff00);
}

/* What counter @n gains in a cycle of this event, if that cycle stands alone. */
static uint64_t step(const struct uncore_regs *regs, int n, uint64_t event, uint64_t packet)
{
	uint64_t depth = extract64(event, EMU_DEPTH_SHIFT, 8), select, cmask;
	bool clock = (uint8_t)event == EMU_EVENT_CLOCK;

	if (!running(regs, n) || clock != (n == UNC_FIXED))
		return 0;
	if (clock)
		return 1;

	select = regs->select[n];
	if (!selected(regs, select, event, packet))
		return 0;
	cmask = extract64(select, 24, 8);
	if (cmask)
		return (depth >= cmask) != !!(select & SELECT_INVERT);
	return select & SELECT_EDGE ? !!depth : depth;
}

/* Returns whether the counter asks for an interrupt. */
static bool add(struct uncore_regs *regs, int n, uint64_t amount)
{
	bool wraps = amount >= COUNTER_WRAP - regs->counter[n];

	regs->counter[n] = (regs->counter[n] + amount) & COUNTER_MASK;
	if (!wraps)
		return false;
	regs->status |= counter_bit(n) | UNC_STATUS_CHANGED;
	return interrupts(regs, n);
}

/* Run until the first overflow that interrupts, and return the cycles left. */
static uint64_t run(struct pmu_socket *socket, uint64_t event, uint64_t packet, uint64_t cycles)
{
	struct uncore_regs *regs = &socket->regs;
	uint64_t steps[UNC_FIXED + 1], done = cycles;
	bool once[UNC_FIXED + 1], pmi = false;

	for (int n = 0; n <= UNC_FIXED; n++) {
		steps[n] = step(regs, n, event, packet);
		once[n] = n != UNC_FIXED && regs->select[n] & SELECT_EDGE && !(event & EMU_APART);
		if (steps[n] && !once[n] && interrupts(regs, n))
			done = MIN(done, DIV_ROUND_UP(COUNTER_WRAP - regs->counter[n], steps[n]));
	}
	/* The one edge of an unbroken run is counted with its last piece. */
	for (int n = 0; n <= UNC_FIXED; n++)
		pmi |= add(regs, n, steps[n] * (once[n] ? done == cycles : done));

	if (pmi) {
		regs->status |= UNC_STATUS_PMI;
		if (regs->ctrl & UNC_CTRL_FREEZE)
			regs->ctrl &= ~UNC_ENABLE_BITS;
		pmi_from_uncore(socket);
	}
	return cycles - done;
}

uint64_t uncore_events(struct pmu_socket *socket, uint64_t event, uint64_t packet,
		       uint64_t cycles)
{
	umc_events(socket, event, packet, cycles);
	while (cycles) {
		cycles = run(socket, event, packet, cycles);
		if (!(event & EMU_AT_ONCE))
			break;
	}
	return cycles;
}

static uint64_t due(const struct pmu_socket *socket, const struct rate *rate, int64_t until)
{
	return rate_scale(until, rate->per_second) - rate_scale(socket->synced, rate->per_second);
}

void uncore_sync(struct pmu_socket *socket)
{
	int64_t now = pmu_now();
	struct pmu_cpu *cpu;

	if (now <= socket->synced)
		return;
	/* Its cores bring the DRAM traffic of their functions. */
	for_each_cpu(cpu)
		if (cpu->socket == socket && cpu->function)
			core_sync(cpu);
	for (int i = 0; i < socket->nr_rates; i++) {
		struct rate *rate = &socket->rates[i];
		uint64_t cycles = due(socket, rate, now);

		rate->total += cycles;
		uncore_events(socket, rate->event | EMU_APART | EMU_AT_ONCE, rate->packet, cycles);
	}
	socket->synced = now;
}

static uint64_t gain(void *unit, int n, int64_t until)
{
	struct pmu_socket *socket = unit;
	uint64_t sum = 0;

	for (int i = 0; i < socket->nr_rates; i++) {
		struct rate *rate = &socket->rates[i];
		uint64_t each = step(&socket->regs, n, rate->event, rate->packet);

		if (each)
			sum += each * due(socket, rate, until);
	}
	return sum;
}

void uncore_rearm(struct pmu_socket *socket)
{
	struct uncore_regs *regs = &socket->regs;
	int64_t deadline = INT64_MAX;

	for (int n = 0; n <= UNC_FIXED; n++)
		if (running(regs, n) && interrupts(regs, n))
			deadline = MIN(deadline, rate_deadline(gain, socket, n, socket->synced,
							       COUNTER_WRAP - regs->counter[n]));
	rate_set_timer(socket->overflow_timer, deadline);
}
