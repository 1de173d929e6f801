/* SPDX-License-Identifier: GPL-2.0 */
/* The hidden, pinned counters that named metrics share. */
#ifndef DERIVED_POOL_H
#define DERIVED_POOL_H

#include "operand.h"

/*
 * A place is a CPU for DERIVED_CPU, and a socket for DERIVED_SOCKET. An event
 * that follows a task needs its operands everywhere.
 */
#define DERIVED_EVERYWHERE	(-1)

/* An operand at one place. */
struct derived_slot {
	struct perf_event __rcu *counter;	/* may be NULL, or dead */
	u64 batch;				/* in which it was last read */
	unsigned int users;
};

struct derived_operand {
	struct derived_slot __percpu *slots;	/* indexed by place */
	struct derived_key key;
	unsigned int users;			/* at any place */
	unsigned int users_everywhere;
	struct list_head node;
};

struct derived_operand *derived_pool_get(const struct derived_key *key, int place);
void derived_pool_put(struct derived_operand *operand, int place);

void derived_pool_cpu_online(unsigned int cpu);
void derived_pool_cpu_dead(void);
void derived_pool_init(void);
void derived_pool_exit(void);

#endif /* DERIVED_POOL_H */
