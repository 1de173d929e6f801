// SPDX-License-Identifier: GPL-2.0
/*
 * A core's accesses to DRAM, as both ends count them: the core, by Intel's off-core
 * response or AMD's fills, and the socket that has the memory.
 */
#include "pmu.h"

#define SELECT_EVENT		0xf000000ffULL
#define SELECT_QUALIFIERS	0xff840000ULL	/* cmask, invert and edge */

#define RESPONSE_SNOOPS		MAKE_64BIT_MASK(31, 7)

#define AMD_DEMAND_FILLS	0x43
#define AMD_ANY_FILLS		0x44
#define AMD_PREFETCH_FILLS	0x5a
#define AMD_L2_FILLS		0x100000065ULL
#define AMD_NEAR		0x0800
#define AMD_FAR			0x4000

#define CHANNELS		3
#define QHL_REMOTE_READS	0x0420
#define QHL_REMOTE_WRITES	0x0820
#define QHL_LOCAL_READS		0x1020
#define QHL_LOCAL_WRITES	0x2020
#define QMC_NORMAL_READS	0x2c	/* the umask has a bit for each channel */
#define QMC_WRITES_FULL		0x2f
#define UMC_READS		0x010a
#define UMC_WRITES		0x020a

static const int request_bits[EMU_NR_DRAM_ACCESSES] = {
	[EMU_LOAD] = 0, [EMU_STORE] = 1, [EMU_WRITEBACK] = 3, [EMU_PREFETCH] = 4,
};

/* The bit of an off-core response register that stands for this supplier. */
static int supplier_bit(bool remote)
{
	switch (pmu.model) {
	case 0x1a:
	case 0x1e:
	case 0x1f:
	case 0x2e:
	case 0x2f:
		return remote ? 13 : 14;
	case 0x25:
		return remote ? 14 : 13;
	case 0x2c:
		return remote ? 13 : 12;
	case 0x2a:
	case 0x3a:
	case 0x3c:
		return remote ? 28 : 22;
	default:
		return remote ? 28 : 26;
	}
}

/* Which of the registers an event uses, or -1. */
static int offcore_register(const struct pmu_cpu *cpu, uint16_t event)
{
	uint16_t first = 0x01b7, second = 0x01bb;

	if (cpu->atom) {
		second = 0x02b7;
	} else if (pmu.width == 6) {
		first = 0x012a;
		second = 0x012b;
	}
	return event == first ? 0 : event == second && pmu.nr_offcore > 1 ? 1 : -1;
}

static bool intel_selects(const struct pmu_cpu *cpu, uint64_t select, int access, bool remote)
{
	int n = offcore_register(cpu, select);
	uint64_t response = n < 0 ? 0 : cpu->regs.offcore[n];

	/* From Sandy Bridge on, a response counts only with an outcome of the snoop. */
	if (pmu.offcore_bits > UINT16_MAX && !(response & RESPONSE_SNOOPS))
		return false;
	return response & BIT_ULL(request_bits[access]) && response & BIT_ULL(supplier_bit(remote));
}

static bool amd_selects(uint64_t select, int access, bool remote)
{
	uint64_t event = select & SELECT_EVENT;

	if (access == EMU_WRITEBACK || !(select & (remote ? AMD_FAR : AMD_NEAR)))
		return false;
	return event == AMD_ANY_FILLS || event == AMD_L2_FILLS ||
	       event == (access == EMU_PREFETCH ? AMD_PREFETCH_FILLS : AMD_DEMAND_FILLS);
}

bool dram_selects(const struct pmu_cpu *cpu, uint64_t select, int access, bool remote)
{
	if (select & SELECT_QUALIFIERS)
		return false;
	return pmu.amd ? amd_selects(select, access, remote) :
			 intel_selects(cpu, select, access, remote);
}

/* The channels take turns. */
void dram_serve(struct pmu_socket *home, bool write, bool remote, uint64_t lines)
{
	static const uint64_t requests[2][2] = {
		{ QHL_LOCAL_READS, QHL_REMOTE_READS }, { QHL_LOCAL_WRITES, QHL_REMOTE_WRITES },
	};
	const uint64_t flags = BIT_ULL(EMU_DEPTH_SHIFT) | EMU_APART | EMU_AT_ONCE;
	static unsigned int turn[2];

	home->var[write ? EMU_DRAM_WRITES : EMU_DRAM_READS] += lines;
	for (int i = 0; i < MIN(lines, CHANNELS); i++) {
		uint64_t share = lines / CHANNELS + (i < lines % CHANNELS);
		int channel = (turn[write] + i) % CHANNELS;
		uint64_t event = (write ? QMC_WRITES_FULL : QMC_NORMAL_READS) | BIT_ULL(8 + channel);

		if (pmu.amd)
			umc_events(home, (write ? UMC_WRITES : UMC_READS) | flags, channel, share);
		else
			uncore_events(home, event | flags, 0, share);
	}
	turn[write] = (turn[write] + lines) % CHANNELS;
	if (!pmu.amd)
		uncore_events(home, requests[write][remote] | flags, 0, lines);
}

/* Lines in 10^9 cycles, of the function that @cpu runs. */
static uint64_t served_rate(const struct pmu_cpu *cpu, int access)
{
	return rate_scale(cpu->function->dram[access], cpu->socket->served);
}

/* What those add to a core counter with @select. */
uint64_t dram_rate(const struct pmu_cpu *cpu, uint64_t select)
{
	uint64_t rate = 0;

	for (int access = 0; cpu->function && access < EMU_NR_DRAM_ACCESSES; access++)
		if (cpu->function->dram[access] && dram_selects(cpu, select, access, false))
			rate += served_rate(cpu, access);
	return rate;
}

/* The socket's side of them, since the CPU's last sync. */
void dram_run(struct pmu_cpu *cpu, int64_t until)
{
	for (int access = 0; access < EMU_NR_DRAM_ACCESSES; access++)
		if (cpu->function->dram[access])
			dram_serve(cpu->socket, access == EMU_WRITEBACK, false,
				   core_gain(cpu, served_rate(cpu, access), cpu->synced, until));
}

void dram_share(struct pmu_socket *socket)
{
	uint64_t demand = 0;
	struct pmu_cpu *cpu;

	for_each_cpu(cpu)
		if (cpu->socket == socket && cpu->function)
			demand += function_demand(cpu->function, cpu->var[EMU_CYCLES_HZ]);
	socket->served = demand_served(demand, socket->var[EMU_DRAM_CEILING]);
}

/* Between the CPU's sync and rearm. Under a ceiling, the socket's other CPUs feel it too. */
void dram_set_function(struct pmu_cpu *cpu, struct function *function)
{
	bool shared = cpu->socket->var[EMU_DRAM_CEILING];
	struct pmu_cpu *other;

	for_each_cpu(other)
		if (shared && other->function)
			core_sync(other);
	cpu->function = function;
	dram_share(cpu->socket);
	for_each_cpu(other)
		if (shared && other->function)
			core_rearm(other);
}

bool dram_access(struct pmu_cpu *cpu, uint64_t access, uint64_t socket, uint64_t lines)
{
	struct pmu_socket *home;

	if (access >= EMU_NR_DRAM_ACCESSES || socket >= pmu.nr_sockets)
		return false;
	home = &pmu.sockets[socket];

	core_sync(cpu);
	core_dram_events(cpu, access, home != cpu->socket, lines);
	core_rearm(cpu);

	uncore_sync(home);
	dram_serve(home, access == EMU_WRITEBACK, home != cpu->socket, lines);
	uncore_rearm(home);
	return true;
}
