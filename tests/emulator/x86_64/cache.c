// SPDX-License-Identifier: GPL-2.0
/*
 * Memory traffic that comes from a program's real instructions.
 *
 * Copy traffic: a user's MOVNTI to the start of a line writes that line to this
 * socket's memory, and a PREFETCHNTA reads one.
 *
 * The loads and stores of a function with EMU_CACHED go through a direct-mapped
 * cache of virtual addresses, whose misses and evictions reach that memory.
 */
#include "pmu.h"
#include "traffic.h"

#define LINE_BYTES	64
#define CACHE_LINES	((1 << 20) / LINE_BYTES)

static struct {
	uint64_t line;
	bool dirty;
} cache[CACHE_LINES];

void cache_reset(void)
{
	memset(cache, 0, sizeof(cache));
}

bool pmu_hook_is_cached(CPUState *cs, uint64_t pc)
{
	const struct function *function = function_at(cs, pc);

	return function && function->cached;
}

static void access_line(struct pmu_cpu *cpu, uint64_t line, bool store)
{
	typeof(*cache) *slot = &cache[line % CACHE_LINES];

	if (slot->line != line) {
		if (slot->dirty)
			dram_serve(cpu->socket, true, false, 1);
		core_dram_events(cpu, store ? EMU_STORE : EMU_LOAD, false, 1);
		dram_serve(cpu->socket, false, false, 1);
		slot->line = line;
		slot->dirty = false;
	}
	slot->dirty |= store;
}

void cache_access(struct pmu_cpu *cpu, uint64_t address, int kind)
{
	if (kind == TRAFFIC_LOAD || kind == TRAFFIC_STORE)
		access_line(cpu, address / LINE_BYTES, kind == TRAFFIC_STORE);
	else if (!(address % LINE_BYTES))
		dram_serve(cpu->socket, kind == TRAFFIC_MOVNTI, false, 1);
}
