/* SPDX-License-Identifier: GPL-2.0 */
/* The selftest's checks of the driver for Nehalem's uncore. */
#ifndef NHM_SELFTEST_UNCORE_H
#define NHM_SELFTEST_UNCORE_H

#include "cli/selftest/selftest.h"
#include "lib/events/open.h"

static inline void spin_ns(uint64_t duration)
{
	for (uint64_t end = now_ns() + duration; now_ns() < end;)
		;
}

/* Both run on the socket that the process is on, which is @socket. */
struct outcome check_clock(int socket, double *hertz);
struct outcome check_memory(int socket);

/* Makes @cpu the designated one of its socket. Returns 0 or a negative errno. */
int designate(int cpu);

/* Designates @cpu. The process keeps it busy, or waits on @other_cpu. */
struct outcome check_interrupt(int cpu, int other_cpu, bool busy, double hertz);

#endif /* NHM_SELFTEST_UNCORE_H */
