// SPDX-License-Identifier: GPL-2.0
/*
 * The pool holds one pinned counter for each operand and location that an open
 * metric needs, and none otherwise. It replaces those that hotplug ends, and
 * carries them across suspend.
 *
 * Readers reach a counter with interrupts off and no lock. They do not call the
 * PMU of one that has stopped, and counters and slots are freed only after a
 * grace period.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "perf_core/context.h"
#include "perf_core/references.h"
#include "modes.h"
#include "pool.h"

/*
 * Held while counters are created and released, which takes the hotplug lock
 * and context mutexes. So it is never taken under those: not in a hotplug
 * callback, at fork, or in an event's destroy().
 */
static DEFINE_MUTEX(pool_lock);
static LIST_HEAD(pool);

DEFINE_PER_CPU(struct hlist_head, derived_hardware_slots);

struct repair {
	struct work_struct work;
	unsigned int cpu;
};

static DEFINE_PER_CPU(struct repair, cpu_repair);

static struct perf_event *slot_counter(struct derived_slot *slot)
{
	return rcu_dereference_protected(slot->counter, lockdep_is_held(&pool_lock));
}

static bool shares_pmu(const struct derived_operand *a, const struct derived_operand *b)
{
	return a->key.encoding.type == b->key.encoding.type;
}

/*
 * Called before and after an open or close on a PMU where that disturbs the other counters.
 * Drops the current step of each metric that uses one of them. With @restart, also restarts
 * those counters. Returns their number.
 */
static unsigned int disturb_pmu(struct derived_operand *operand, bool restart)
{
	struct derived_operand *other;
	unsigned int cpu, counters = 0;

	list_for_each_entry(other, &pool, node) {
		if (!shares_pmu(other, operand))
			continue;
		for_each_possible_cpu(cpu) {
			struct derived_slot *slot = per_cpu_ptr(other->slots, cpu);
			struct perf_event *counter = slot_counter(slot);

			if (!counter)
				continue;
			if (restart) {
				perf_event_disable(counter);
				perf_event_enable(counter);
			}
			WRITE_ONCE(slot->disturbed, slot->disturbed + DERIVED_DISTURBANCE);
			counters++;
		}
	}
	return counters;
}

static void set_counter(struct derived_operand *operand, int location, struct perf_event *counter,
			int opened_on)
{
	struct derived_slot *slot = per_cpu_ptr(operand->slots, location);
	struct perf_event *old = slot_counter(slot);

	rcu_assign_pointer(slot->counter, counter);
	if (!counter)
		hlist_del_init_rcu(&slot->node);
	else if (!old && operand->key.kind == DERIVED_CPU && !is_software_event(counter))
		hlist_add_head_rcu(&slot->node, per_cpu_ptr(&derived_hardware_slots, location));

	if (old && operand->key.fragile)
		disturb_pmu(operand, false);
	if (old)
		nhm_references_release_counter(old, slot->opened_on);
	if (old && operand->key.fragile)
		disturb_pmu(operand, true);
	slot->opened_on = opened_on;
}

static bool is_wanted(struct derived_operand *operand, int location)
{
	return operand->users_everywhere || per_cpu_ptr(operand->slots, location)->users;
}

static bool is_alive(struct derived_operand *operand, int location)
{
	struct perf_event *counter = slot_counter(per_cpu_ptr(operand->slots, location));
	bool alive;

	if (operand->key.kind == DERIVED_CPU)
		return counter && !nhm_perf_is_off(counter);

	cpus_read_lock();	/* a counter is also off while it migrates */
	alive = derived_operand_serves(counter, location, operand->key.die);
	cpus_read_unlock();
	return alive;
}

static unsigned int cpu_of(struct derived_operand *operand, int location)
{
	unsigned int cpu;

	if (operand->key.kind == DERIVED_SOCKET)
		return derived_die_cpu(location, operand->key.die);
	if (location != DERIVED_EVERYWHERE)
		return location;
	for_each_online_cpu(cpu)
		if (!per_cpu_ptr(operand->slots, cpu)->foreign)
			return cpu;
	return cpumask_first(cpu_online_mask);
}

/* Finding the CPUs that a PMU covers takes a trial open on every core, so it is done once. */
static bool is_span_known(struct derived_operand *operand, int location)
{
	const struct derived_key *key = &operand->key;
	struct derived_operand *other;

	if (key->kind != DERIVED_SOCKET)
		return false;
	list_for_each_entry(other, &pool, node)
		if (other != operand && shares_pmu(other, operand) && other->key.die == key->die &&
		    is_alive(other, location))
			return true;
	return false;
}

static struct perf_event *open_counter(struct derived_operand *operand, int location,
				       int *opened_on)
{
	const struct derived_key *key = &operand->key;
	struct perf_event *counter;
	int err = key->fragile ? derived_operand_check_alone(key, disturb_pmu(operand, false)) : 0;

	if (err)
		return ERR_PTR(err);
	counter = derived_operand_open(key, cpu_of(operand, location),
				       is_span_known(operand, location), opened_on);
	if (key->fragile)
		disturb_pmu(operand, true);
	return counter;
}

/* Returns 1 if it opened a counter, 0 if there was one, or an error. */
static int fill(struct derived_operand *operand, int location)
{
	struct perf_event *counter;
	int opened_on;

	if (is_alive(operand, location))
		return 0;
	counter = open_counter(operand, location, &opened_on);
	if (!IS_ERR(counter) || PTR_ERR(counter) == -ENOENT)
		WRITE_ONCE(per_cpu_ptr(operand->slots, location)->foreign, IS_ERR(counter));
	if (counter == ERR_PTR(-EBUSY) && operand->key.kind == DERIVED_CPU)
		derived_modes_explain_busy(&operand->key, location);
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	set_counter(operand, location, counter, opened_on);
	if (operand->key.kind == DERIVED_CPU)
		derived_modes_taken(counter);
	return 1;
}

static int fill_everywhere(struct derived_operand *operand, bool by_core_type)
{
	unsigned int cpu;
	int opened = 0;

	for_each_online_cpu(cpu) {
		int ret = fill(operand, cpu);

		if (ret == -ENODEV)	/* the CPU has just gone */
			continue;
		if (ret == -ENOENT && by_core_type)
			continue;
		if (ret < 0)
			return ret;
		opened |= ret;
	}
	return opened;
}

static struct derived_operand *find_operand(const struct derived_key *key)
{
	struct derived_operand *operand;

	list_for_each_entry(operand, &pool, node)
		if (!memcmp(&operand->key, key, sizeof(*key)))
			return operand;
	return NULL;
}

static struct derived_operand *add_operand(const struct derived_key *key)
{
	struct derived_operand *operand = kzalloc(sizeof(*operand), GFP_KERNEL);

	if (!operand)
		return NULL;
	operand->slots = alloc_percpu(struct derived_slot);
	if (!operand->slots) {
		kfree(operand);
		return NULL;
	}
	operand->key = *key;
	list_add_tail_rcu(&operand->node, &pool);
	return operand;
}

static void free_operand(struct rcu_head *rcu)
{
	struct derived_operand *operand = container_of(rcu, struct derived_operand, rcu);

	free_percpu(operand->slots);
	kfree(operand);
}

static void count_user(struct derived_operand *operand, struct derived_demand demand, int change)
{
	struct derived_slot *slot;

	lockdep_assert_held(&pool_lock);
	operand->users += change;
	if (demand.location == DERIVED_EVERYWHERE) {
		operand->users_everywhere += change;
		return;
	}
	slot = per_cpu_ptr(operand->slots, demand.location);
	slot->users += change;
	if (demand.lasting)
		slot->lasting_users += change;
}

static void empty_if_unwanted(struct derived_operand *operand, int location)
{
	if (!is_wanted(operand, location))
		set_counter(operand, location, NULL, -1);
}

static void put_locked(struct derived_operand *operand, struct derived_demand demand)
{
	unsigned int cpu;

	count_user(operand, demand, -1);
	if (demand.location == DERIVED_EVERYWHERE) {
		for_each_possible_cpu(cpu)
			empty_if_unwanted(operand, cpu);
	} else {
		empty_if_unwanted(operand, demand.location);
	}

	if (!operand->users) {
		list_del_rcu(&operand->node);
		call_rcu(&operand->rcu, free_operand);
	}
}

static int meet_demand(struct derived_operand *operand, struct derived_demand demand)
{
	int location = demand.location;
	int ret = location == DERIVED_EVERYWHERE ? fill_everywhere(operand, demand.by_core_type) :
						   fill(operand, location);

	/* A task may be counted on a CPU that is offline for now. */
	if (ret == -ENODEV && demand.lasting && operand->key.kind == DERIVED_CPU) {
		location = DERIVED_EVERYWHERE;
		ret = 0;
	}
	/* Sharing must not give anyone a counter that they could not open. */
	if (!ret)
		ret = derived_operand_permitted(&operand->key, cpu_of(operand, location));
	return ret == -ENOENT && demand.by_core_type ? 0 : min(ret, 0);
}

static struct derived_operand *get_locked(const struct derived_key *key,
					  struct derived_demand demand)
{
	struct derived_operand *operand = find_operand(key);
	int err;

	if (!operand)
		operand = add_operand(key);
	if (!operand)
		return ERR_PTR(-ENOMEM);

	count_user(operand, demand, 1);
	err = meet_demand(operand, demand);
	if (err) {
		put_locked(operand, demand);
		return ERR_PTR(err);
	}
	return operand;
}

/* Keeps @key counting until derived_pool_put(). */
struct derived_operand *derived_pool_get(const struct derived_key *key,
					 struct derived_demand demand)
{
	struct derived_operand *operand;

	mutex_lock(&pool_lock);
	operand = get_locked(key, demand);
	mutex_unlock(&pool_lock);
	return operand;
}

void derived_pool_put(struct derived_operand *operand, struct derived_demand demand)
{
	mutex_lock(&pool_lock);
	put_locked(operand, demand);
	mutex_unlock(&pool_lock);
}

/* Events that counted one CPU ended with it, though they may still be open. */
static bool needs_repair(struct derived_operand *operand, enum derived_kind kind, int location)
{
	return operand->key.kind == kind &&
	       (operand->users_everywhere || per_cpu_ptr(operand->slots, location)->lasting_users);
}

/* What cannot be repaired shows as time not running in the metrics. */
static void repair_location(enum derived_kind kind, int location)
{
	struct derived_operand *operand;

	mutex_lock(&pool_lock);
	list_for_each_entry(operand, &pool, node)
		if (needs_repair(operand, kind, location))
			fill(operand, location);
	mutex_unlock(&pool_lock);
}

/* A socket's metric outlasts the absence of one of its dies. */
static void repair_die(unsigned int cpu)
{
	int socket = derived_socket_of(cpu);
	struct derived_operand *operand;

	mutex_lock(&pool_lock);
	list_for_each_entry(operand, &pool, node)
		if (operand->key.die == derived_die_of(cpu) &&
		    needs_repair(operand, DERIVED_SOCKET, socket))
			fill(operand, socket);
	mutex_unlock(&pool_lock);
}

static void repair_cpu(struct work_struct *work)
{
	unsigned int cpu = container_of(work, struct repair, work)->cpu;

	repair_location(DERIVED_CPU, cpu);
	repair_die(cpu);
}

static void repair_sockets(struct work_struct *work)
{
	unsigned int cpu;

	for_each_cpu(cpu, &derived_socket_cpus)
		repair_location(DERIVED_SOCKET, derived_socket_of(cpu));
}

static DECLARE_WORK(socket_repair, repair_sockets);

/*
 * The repair runs on the new CPU, so that a task which got there first is
 * switched out and in again, and counts from then on.
 */
void derived_pool_cpu_online(unsigned int cpu)
{
	queue_work_on(cpu, system_highpri_wq, &per_cpu(cpu_repair, cpu).work);
}

/* Not every PMU migrates the events of every CPU. */
void derived_pool_cpu_dead(void)
{
	queue_work(system_highpri_wq, &socket_repair);
}

/*
 * The boot CPU keeps its events across suspend while the registers are lost,
 * and few PMUs restore them. A task's own events would be programmed afresh at
 * its next context switch; ours have to be stopped and started instead.
 */
static void switch_counter(struct derived_operand *operand, bool on)
{
	int cpu = smp_processor_id();
	int location = operand->key.kind == DERIVED_SOCKET ? derived_socket_of(cpu) : cpu;
	struct perf_event *counter;

	counter = rcu_dereference_sched(per_cpu_ptr(operand->slots, location)->counter);
	if (counter)
		nhm_perf_switch_counter(counter, on);
}

static void switch_counters(bool on)
{
	struct derived_operand *operand;

	rcu_read_lock();
	list_for_each_entry_rcu(operand, &pool, node)
		switch_counter(operand, on);
	rcu_read_unlock();
}

static int pool_suspend(void *data)
{
	switch_counters(false);
	return 0;
}

static void pool_resume(void *data)
{
	switch_counters(true);
}

DEFINE_SYSCORE(pool_syscore, pool_suspend, pool_resume);

void derived_pool_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		INIT_WORK(&per_cpu(cpu_repair, cpu).work, repair_cpu);
		per_cpu(cpu_repair, cpu).cpu = cpu;
	}
	register_syscore(&pool_syscore);
}

void derived_pool_exit(void)
{
	unsigned int cpu;

	unregister_syscore(&pool_syscore);
	cancel_work_sync(&socket_repair);
	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu(cpu_repair, cpu).work);
	rcu_barrier();
	WARN_ON_ONCE(!list_empty(&pool));
}
