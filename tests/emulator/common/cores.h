/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events and time for a machine whose only counters are each CPU's own. The
 * architecture's model supplies the registers, through the last group of
 * functions here. x86, with its sockets and shared cores, has its own.
 *
 * Counters advance lazily. Whatever changes how one counts first calls
 * core_sync(), which accounts for the time since the last call, and then
 * core_rearm(), which sets a timer to the next overflow that interrupts.
 * All state is under QEMU's big lock.
 */
#ifndef CORES_H
#define CORES_H

#include "function.h"

#define MAX_COUNTERS	8
#define NO_INTERRUPT	UINT64_MAX

struct core {
	CPUState *cs;
	uint64_t var[EMU_NR_CPU_VARIABLES];
	uint64_t rates[MAX_COUNTERS];		/* what each counts now, in 10^9 cycles */
	struct function *function;		/* the one that it runs, or NULL */
	bool halted, user;
	bool mode_matters;			/* a counter counts in one mode only */
	int64_t synced;
	QEMUTimer *overflow_timer;
};

/* The CPU's state, which is set up by the first call. */
struct core *core_of(CPUState *cs);
void core_sync(struct core *core);
void core_rearm(struct core *core);
/*
 * These two are cheap if nothing changes, and take the lock themselves. Both also
 * look which function the CPU is in.
 */
void core_set_user(struct core *core, bool user);
void core_set_halted(struct core *core, bool halted);
/* A request of abi.h. False if it is refused. */
bool core_request(struct core *caller, uint32_t request, int target, const uint64_t args[3],
		  uint64_t *result);

/* What the architecture supplies. Counters are numbered from 0. */
extern const int nr_counters;
/* Cycles and instructions, which run by themselves. */
extern const uint64_t free_running_events[2];
/* One encoding for an event that has several. */
uint64_t canonical_event(const struct core *core, uint64_t encoding);
bool counter_runs(const struct core *core, int n, bool user);
bool counter_selects(const struct core *core, int n, uint64_t event);
/* How many events it takes to ask for an interrupt, or NO_INTERRUPT. */
uint64_t counter_room(const struct core *core, int n);
void counter_add(struct core *core, int n, uint64_t amount);
/* After all counters have been added to: raise the interrupt that is due. */
void counters_advanced(struct core *core);
/* Has an overflow not been handled yet? */
bool interrupt_pending(const struct core *core);
bool register_peek(const struct core *core, uint64_t number, uint64_t *value);

#endif
