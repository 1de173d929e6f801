/* SPDX-License-Identifier: GPL-2.0 */
/* For how long each CPU has been out of its idle states. */
#ifndef DERIVED_BUSY_H
#define DERIVED_BUSY_H

#include <linux/percpu.h>

/*
 * One word, so that any CPU can read it in any context. Above bit 0 is the busy
 * time of an idle CPU, or the idle time of a busy one. It starts as busy.
 */
DECLARE_PER_CPU(u64, derived_busy_state);

#define DERIVED_IS_IDLE	1

/* Only differences mean anything. Without derived_busy_get() a CPU is always busy. */
static inline u64 derived_busy_time(unsigned int cpu, u64 clock)
{
	u64 state = READ_ONCE(per_cpu(derived_busy_state, cpu));

	return state & DERIVED_IS_IDLE ? state >> 1 : clock - (state >> 1);
}

/* These sleep. */
int derived_busy_get(void);
void derived_busy_put(void);
void derived_busy_exit(void);

/* For a CPU that has come online, which it does without leaving an idle state. */
void derived_busy_wake(void);

#endif /* DERIVED_BUSY_H */
