/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions of guest programs that have rates of their own. A function is known
 * by its machine code and its place in a page, so its rates follow it into any
 * process and onto any CPU, and the program need not know of the emulator.
 */
#ifndef FUNCTION_H
#define FUNCTION_H

#include "rate.h"
#include "hw/core/cpu.h"
#include "abi.h"

#define FUNCTION_PAGE	4096

struct function {
	uint8_t code[FUNCTION_PAGE];
	uint64_t offset, size;
	struct rate rates[MAX_RATES];
	int nr_rates;
	uint64_t dram[EMU_NR_DRAM_ACCESSES];	/* lines in 10^9 cycles, without a ceiling */
	uint64_t cycles;			/* that all CPUs have spent in it */
	bool cached;				/* EMU_CACHED */
};

bool functions_exist(void);
void functions_reset(void);
/* The one that @address belongs to in this CPU's address space, or NULL. */
struct function *function_at(CPUState *cs, uint64_t address);
/* EMU_FUNCTION_FIND, EMU_FUNCTION_RATE or EMU_FUNCTION_CYCLES. False if it is refused. */
bool function_request(CPUState *cs, uint32_t request, int target, const uint64_t args[3],
		      uint64_t *result);
/* NULL if @function is, or has no rate for that event. */
const struct rate *function_rate(const struct function *function, uint64_t event);

/* What a CPU that runs @function at @hz asks of its socket's memory, in reads a second. */
uint64_t function_demand(const struct function *function, uint64_t hz);
/* The part of a socket's demand that fits under its ceiling, in billionths. */
uint64_t demand_served(uint64_t demand, uint64_t ceiling);

#endif
