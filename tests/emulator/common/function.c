// SPDX-License-Identifier: GPL-2.0
/* The table of functions that have rates of their own. */
#include "function.h"
#include "cpu.h"
#include "exec/exec-all.h"

#define MAX_FUNCTIONS	32

/* In instructions. qemu.patch gives each CPU a turn of at most turn_length. */
#define USUAL_TURN	20000
#define SHORT_TURN	1000

int turn_length = USUAL_TURN;

static struct function functions[MAX_FUNCTIONS];
static int nr_functions;

bool functions_exist(void)
{
	return nr_functions;
}

void functions_reset(void)
{
	nr_functions = 0;
	turn_length = USUAL_TURN;
}

/* Only the page that @address is in need be mapped, so only that part is compared. */
static bool function_holds(const struct function *function, CPUState *cs, uint64_t address)
{
	uint64_t start = address - (address - function->offset) % FUNCTION_PAGE;
	uint64_t page = address - address % FUNCTION_PAGE;
	uint64_t from = MAX(start, page), end = MIN(start + function->size, page + FUNCTION_PAGE);
	uint8_t code[FUNCTION_PAGE];

	return address < end && !cpu_memory_rw_debug(cs, from, code, end - from, false) &&
	       !memcmp(code, function->code + (from - start), end - from);
}

struct function *function_at(CPUState *cs, uint64_t address)
{
	for (int i = 0; i < nr_functions; i++)
		if (function_holds(&functions[i], cs, address))
			return &functions[i];
	return NULL;
}

static struct function *function_add(CPUState *cs, uint64_t address, uint64_t size)
{
	struct function *function = &functions[nr_functions];

	if (nr_functions == MAX_FUNCTIONS || !size || size > FUNCTION_PAGE)
		return NULL;
	*function = (struct function){ .offset = address % FUNCTION_PAGE, .size = size };
	if (cpu_memory_rw_debug(cs, address, function->code, size, false))
		return NULL;
	nr_functions++;
	return function;
}

static bool find(CPUState *cs, const uint64_t args[3], uint64_t *number)
{
	struct function *function = function_at(cs, args[0]) ?: function_add(cs, args[0], args[1]);

	if (!function)
		return false;
	if (args[2] & EMU_SHORT_TURNS)
		turn_length = SHORT_TURN;
	if (args[2] & EMU_CACHED) {
		function->cached = true;
		/* Its accesses are reported by code that is added as it is translated. */
		tb_flush(cs);
	}
	*number = function - functions;
	return true;
}

static bool set_rate(struct function *function, uint64_t event, uint64_t per_billion)
{
	uint64_t access = event - EMU_DRAM_RATE(0);
	struct rate *rate;

	if (access < EMU_NR_DRAM_ACCESSES) {
		function->dram[access] = per_billion;
		return true;
	}
	rate = rate_find(function->rates, &function->nr_rates, event, 0);
	if (rate)
		rate->per_second = per_billion;
	return rate;
}

bool function_request(CPUState *cs, uint32_t request, int target, const uint64_t args[3],
		      uint64_t *result)
{
	if (request == EMU_FUNCTION_FIND)
		return find(cs, args, result);
	if (target < 0 || target >= nr_functions)
		return false;
	if (request == EMU_FUNCTION_RATE)
		return set_rate(&functions[target], args[0], args[2]);
	*result = functions[target].cycles;
	return true;
}

const struct rate *function_rate(const struct function *function, uint64_t event)
{
	for (int i = 0; function && i < function->nr_rates; i++)
		if (function->rates[i].event == event)
			return &function->rates[i];
	return NULL;
}

/* A write takes half as long again as a read, so a mix has a lower peak than reads have. */
uint64_t function_demand(const struct function *function, uint64_t hz)
{
	uint64_t lines = function->dram[EMU_WRITEBACK] / 2;

	for (int access = 0; access < EMU_NR_DRAM_ACCESSES; access++)
		lines += function->dram[access];
	return rate_scale(lines, hz);
}

uint64_t demand_served(uint64_t demand, uint64_t ceiling)
{
	if (!ceiling || demand <= ceiling)
		return NANOSECONDS_PER_SECOND;
	return (__uint128_t)ceiling * NANOSECONDS_PER_SECOND / demand;
}
