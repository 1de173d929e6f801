/* SPDX-License-Identifier: GPL-2.0 */
/* The hidden, pinned counters that named metrics share. */
#ifndef DERIVED_POOL_H
#define DERIVED_POOL_H

#include "operand.h"

#define DERIVED_EVERYWHERE	(-1)

/* Where an event needs its operands. */
struct derived_demand {
	int location;		/* a CPU or DERIVED_EVERYWHERE; for DERIVED_SOCKET, a socket */
	bool lasting;		/* the event outlives that CPU's or socket's time offline */
	bool by_core_type;	/* some types of core may lack an operand */
};

/* An operand at one location. */
struct derived_slot {
	/* On a CPU: the last reading, which only that CPU touches. */
	u64 batch;
	u64 id;					/* 0 if there was no counter to read */
	u64 count;

	struct perf_event __rcu *counter;	/* may be NULL, or dead */
	u64 disturbed;				/* see derived_slot_id() */
	struct hlist_node node;			/* in derived_hardware_slots */
	bool foreign;				/* this type of core has no such event */
	int opened_on;
	unsigned int users;
	unsigned int lasting_users;
};

struct derived_operand {
	struct derived_slot __percpu *slots;	/* indexed by location */
	struct derived_key key;
	unsigned int users;			/* at any location */
	unsigned int users_everywhere;
	struct list_head node;
	struct rcu_head rcu;
};

/* More than the ids that the core gives out in a machine's life. */
#define DERIVED_DISTURBANCE	BIT_ULL(40)

/* Tells a socket's counter from its replacement, and from itself before it was disturbed. */
static inline u64 derived_slot_id(const struct derived_slot *slot, const struct perf_event *counter)
{
	return nhm_perf_id(counter) + READ_ONCE(slot->disturbed);
}

/* The slots whose counter takes one of this CPU's registers. An RCU list. */
DECLARE_PER_CPU(struct hlist_head, derived_hardware_slots);

struct derived_operand *derived_pool_get(const struct derived_key *key,
					 struct derived_demand demand);
void derived_pool_put(struct derived_operand *operand, struct derived_demand demand);

void derived_pool_cpu_online(unsigned int cpu);
void derived_pool_cpu_dead(void);
void derived_pool_init(void);
void derived_pool_exit(void);

#endif /* DERIVED_POOL_H */
