// SPDX-License-Identifier: GPL-2.0
/*
 * Moving events off a CPU that is going offline, without turning disabled ones
 * on as perf_pmu_migrate_context() does.
 *
 * Disabling them again afterwards would undo any PERF_EVENT_IOC_ENABLE that had
 * been waiting for the migration. But the migration leaves an event in the error
 * state alone. So disabled events travel in that state, and get their own back
 * from pmu_enable on the new CPU, while perf still holds its context mutex.
 */
#include <linux/delay.h>
#include <linux/rculist.h>

#include "internal.h"

/* How long to wait for an open that has already chosen the departing CPU. */
#define NHM_MIGRATE_ATTEMPTS	100

/* Where events are arriving, or -1. Hotplug callbacks never overlap. */
static int nhm_destination = -1;

static bool nhm_disguise(struct perf_event *event)
{
	if (event->state != PERF_EVENT_STATE_OFF)
		return false;
	WRITE_ONCE(event->state, PERF_EVENT_STATE_ERROR);
	return true;
}

static void nhm_unmask(struct perf_event *event, bool *disguised, int cpu)
{
	if (event->cpu != cpu || !(event->attach_state & PERF_ATTACH_CONTEXT))
		return;

	*disguised = false;
	cmpxchg(&event->state, PERF_EVENT_STATE_ERROR, PERF_EVENT_STATE_OFF);
}

static void nhm_unmask_all(int cpu)
{
	struct nhm_event *e;

	rcu_read_lock();
	list_for_each_entry_rcu(e, &nhm_events, open_node) {
		if (e->disguised)
			nhm_unmask(e->event, &e->disguised, cpu);
		if (e->leader_disguised)
			nhm_unmask(e->event->group_leader, &e->leader_disguised, cpu);
	}
	rcu_read_unlock();
}

void nhm_migrate_restore_disabled(void)
{
	if (unlikely(READ_ONCE(nhm_destination) == smp_processor_id()))
		nhm_unmask_all(smp_processor_id());
}

static bool nhm_lives_on(const struct nhm_event *e, unsigned int cpu)
{
	return !e->snapshot && READ_ONCE(e->event->cpu) == cpu;
}

/*
 * Is any event bound for @cpu? @ctx is set if one has been installed there.
 * It is a CPU's context, which lasts as long as the PMU does.
 */
static bool nhm_find_context(unsigned int cpu, struct perf_event_context **ctx)
{
	struct nhm_event *e;
	bool found = false;

	*ctx = NULL;
	mutex_lock(&nhm_mutex);
	list_for_each_entry(e, &nhm_events, open_node) {
		if (!nhm_lives_on(e, cpu) || e->stranded)
			continue;
		found = true;
		if (READ_ONCE(e->event->attach_state) & PERF_ATTACH_CONTEXT)
			*ctx = READ_ONCE(e->event->ctx);
	}
	mutex_unlock(&nhm_mutex);
	return found;
}

static void nhm_begin_move(struct nhm_socket *socket, void *arg)
{
	socket->moving = true;
}

static void nhm_end_move(struct nhm_socket *socket, void *arg)
{
	struct nhm_event *e, *next;

	socket->moving = false;
	list_for_each_entry_safe(e, next, &socket->in_transit, wait_node)
		nhm_event_end_transit(e);
}

static void nhm_pack(struct nhm_socket *socket, struct perf_event_context *ctx, unsigned int cpu)
{
	struct nhm_event *e;

	mutex_lock(&ctx->mutex);
	mutex_lock(&nhm_mutex);
	nhm_socket_call(socket, nhm_begin_move, NULL);

	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(e, &nhm_events, open_node) {
		if (!nhm_lives_on(e, cpu) || !(e->event->attach_state & PERF_ATTACH_CONTEXT))
			continue;
		e->disguised = nhm_disguise(e->event);
		/* A software leader migrates with its group. */
		if (is_software_event(e->event->group_leader))
			e->leader_disguised = nhm_disguise(e->event->group_leader);
	}
	raw_spin_unlock_irq(&ctx->lock);

	mutex_unlock(&nhm_mutex);
	mutex_unlock(&ctx->mutex);
}

/* Called without nhm_mutex, which nests inside perf's context mutex. */
void nhm_migrate_events(struct nhm_socket *socket, unsigned int from, unsigned int to)
{
	struct perf_event_context *ctx;
	struct nhm_event *e;
	int attempts = 0;

	while (nhm_find_context(from, &ctx) && attempts++ < NHM_MIGRATE_ATTEMPTS) {
		if (!ctx) {
			usleep_range(1000, 2000);
			continue;
		}

		WRITE_ONCE(nhm_destination, to);
		nhm_pack(socket, ctx, from);
		perf_pmu_migrate_context(&nhm_pmu, from, to);
		WRITE_ONCE(nhm_destination, -1);
		nhm_unmask_all(to);

		mutex_lock(&nhm_mutex);
		nhm_socket_call(socket, nhm_end_move, NULL);
		mutex_unlock(&nhm_mutex);
	}

	/* Whatever is left ends with the CPU; do not wait for it again. */
	mutex_lock(&nhm_mutex);
	list_for_each_entry(e, &nhm_events, open_node)
		e->stranded |= nhm_lives_on(e, from);
	mutex_unlock(&nhm_mutex);
}
