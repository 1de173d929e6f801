// SPDX-License-Identifier: GPL-2.0
/* Reading the pool's counters, with interrupts off and perhaps from NMI. */
#include "perf_core/context.h"
#include "perf_core/times.h"
#include "catalog.h"
#include "pool_read.h"
#include "remote.h"

DEFINE_PER_CPU(struct derived_batch, derived_batch);

static __always_inline void read_slot(struct derived_slot *slot, u64 batch)
{
	struct perf_event *counter = rcu_dereference_sched(slot->counter);

	slot->batch = batch;
	if (unlikely(!counter || nhm_perf_is_off(counter))) {
		slot->id = 0;
		return;
	}
	nhm_perf_refresh(counter);
	slot->id = nhm_perf_id(counter);
	slot->count = local64_read(&counter->count);
}

/*
 * At a context switch the hardware is read back to back, before any metric is
 * worked out. Every operand then covers a stretch of the same length, which
 * matters when the task's slices are not much longer than the switch.
 */
void derived_read_hardware(struct perf_event *event)
{
	u64 batch = derived_batch_number();
	struct derived_slot *slot;

	/* In a group of another PMU, the core gives each event a batch of its own. */
	if (!nhm_perf_lives_with(event, &derived_cpu_pmu.pmu) || !derived_pool_enter())
		return;
	hlist_for_each_entry_rcu(slot, this_cpu_ptr(&derived_hardware_slots), node, true) {
		if (likely(slot->batch != batch))
			read_slot(slot, batch);
	}
	__this_cpu_write(derived_batch.hardware_read, batch);
	derived_pool_leave();
}

/* Finds the inputs of the first list whose operands all exist on @cpu's type of core. */
bool derived_find_list(const struct derived_inputs *inputs, unsigned int cpu, unsigned int *first,
		       unsigned int *end)
{
	const struct derived_input *input = inputs->input;

	for (*first = 0; *first < inputs->nr; *first = *end) {
		bool foreign = false;

		for (*end = *first; *end < inputs->nr && input[*end].list == input[*first].list;
		     (*end)++)
			foreign |= READ_ONCE(per_cpu_ptr(input[*end].slots, cpu)->foreign);
		if (!foreign)
			return true;
	}
	return false;
}

static __always_inline bool read_cpu(const struct derived_inputs *inputs, unsigned int first,
				     unsigned int end, struct derived_reading *reading)
{
	int location = inputs->demand.location;
	u64 batch = derived_batch_number();
	unsigned int i;

	/* The event has moved to another CPU, with the socket's event that leads its group. */
	if (location != DERIVED_EVERYWHERE && location != smp_processor_id())
		return false;

	for (i = first, reading += first; i < end; i++, reading++) {
		struct derived_slot *slot = this_cpu_ptr(inputs->input[i].slots);

		if (batch == DERIVED_NO_BATCH || slot->batch != batch)
			read_slot(slot, batch);
		if (unlikely(!slot->id))
			return false;
		reading->id = slot->id;
		reading->count = slot->count;
	}
	return true;
}

/* A step never spans two CPUs, so the other lists stand still throughout. */
static bool read_core_type(const struct derived_inputs *inputs, struct derived_reading *reading)
{
	unsigned int first, end;

	memset(reading, 0, inputs->nr * sizeof(*reading));
	return derived_find_list(inputs, smp_processor_id(), &first, &end) &&
	       read_cpu(inputs, first, end, reading);
}

static struct derived_slot *socket_slot(const struct derived_inputs *inputs, unsigned int i)
{
	return per_cpu_ptr(inputs->input[i].slots, inputs->demand.location);
}

static struct perf_event *socket_counter(const struct derived_inputs *inputs, unsigned int i)
{
	return rcu_dereference_sched(socket_slot(inputs, i)->counter);
}

static bool serves(const struct derived_inputs *inputs, unsigned int i,
		   const struct perf_event *counter)
{
	return derived_operand_serves(counter, inputs->demand.location,
				      inputs->input[i].operand->key.die);
}

static __always_inline void read_counter(const struct derived_slot *slot,
					 struct perf_event *counter, bool any_cpu,
					 struct derived_reading *reading)
{
	nhm_perf_refresh(counter);
	reading->id = derived_slot_id(slot, counter);
	reading->count = local64_read(&counter->count);
	/* Another CPU's times cannot be read as a pair. */
	if (!any_cpu)
		reading->idle = nhm_time_not_running(counter);
}

/* Intel's PMUs claim to be readable from the whole socket even where that holds for a die. */
static bool read_or_ask(const struct derived_inputs *inputs, unsigned int i, int cpu,
			struct derived_reading *reading)
{
	struct perf_event *counter = socket_counter(inputs, i);
	unsigned int die = inputs->input[i].operand->key.die;
	bool any_cpu;
	int owner;

	if (!serves(inputs, i, counter))
		return false;
	owner = READ_ONCE(counter->cpu);
	any_cpu = nhm_perf_reads_on_any_cpu(counter);
	if (owner != cpu && (!any_cpu || (die != DERIVED_ALL_DIES && die != derived_die_of(cpu))))
		return derived_remote_ask(&inputs->remote[i], socket_slot(inputs, i), owner);

	inputs->remote[i].asked = false;
	read_counter(socket_slot(inputs, i), counter, any_cpu, reading);
	return true;
}

/* For a metric whose operands may be in several dies, or on several CPUs. */
static noinline bool read_scattered(const struct derived_inputs *inputs, int cpu,
				    struct derived_reading *readings)
{
	unsigned int i;

	for (i = 0; i < inputs->nr; i++)
		if (!read_or_ask(inputs, i, cpu, &readings[i]))
			return false;
	return derived_remote_collect(inputs, readings);
}

static bool read_socket(const struct derived_inputs *inputs, struct derived_reading *reading)
{
	int cpu = smp_processor_id(), socket = inputs->demand.location;
	unsigned int i;

	if (derived_socket_of(cpu) != socket)
		return false;
	if (inputs->remote)
		return read_scattered(inputs, cpu, reading);

	for (i = 0; i < inputs->nr; i++, reading++) {
		struct perf_event *counter = socket_counter(inputs, i);
		bool any_cpu;
		int owner;

		if (!counter || nhm_perf_is_off(counter))
			return false;
		owner = READ_ONCE(counter->cpu);
		any_cpu = nhm_perf_reads_on_any_cpu(counter);
		if (owner != cpu && (!any_cpu || derived_socket_of(owner) != socket))
			return false;
		read_counter(socket_slot(inputs, i), counter, any_cpu, reading);
	}
	return true;
}

bool derived_read_pool(const struct derived_inputs *inputs, struct derived_reading *reading)
{
	bool ok;

	if (!derived_pool_enter())
		return false;
	if (inputs->source == DERIVED_FROM_CPU)
		ok = read_cpu(inputs, 0, inputs->nr, reading);
	else if (inputs->source == DERIVED_FROM_CORE_TYPE)
		ok = read_core_type(inputs, reading);
	else
		ok = read_socket(inputs, reading);
	derived_pool_leave();
	return ok;
}

/*
 * Returns the CPU on which a socket's metric can best read its operands,
 * nr_cpu_ids if any will do, or an error. The caller holds off hotplug.
 */
int derived_read_home(const struct derived_inputs *inputs)
{
	int home = nr_cpu_ids;
	unsigned int i;

	rcu_read_lock_sched();
	for (i = 0; home >= 0 && i < inputs->nr; i++) {
		struct perf_event *counter = socket_counter(inputs, i);

		if (!serves(inputs, i, counter))
			home = -ENODEV;
		else if (nhm_perf_reads_on_any_cpu(counter))
			continue;
		else if (home == nr_cpu_ids)
			home = counter->cpu;
		else if (home != counter->cpu && !inputs->remote)
			home = -EXDEV;
	}
	rcu_read_unlock_sched();
	return home;
}
