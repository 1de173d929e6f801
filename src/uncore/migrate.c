// SPDX-License-Identifier: GPL-2.0
/*
 * Moving events to another CPU, without turning disabled ones on as
 * perf_pmu_migrate_context() does.
 *
 * It leaves an event in the error state alone, so disabled events travel in
 * that state. They must enter and leave it while perf holds its context mutex,
 * or a concurrent enable, disable or read would go wrong. The only way in there
 * is a callback, so the driver opens a marker event just beforehand. As the
 * newest event it is the first to be removed and the last to be added again.
 *
 * Many kernels from 6.2 on move only the oldest pinned and the oldest flexible
 * group in each call, so it is repeated. While the marker waits behind older
 * pinned groups, the first running event of each takes its part as the "pilot".
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>

#include "internal.h"

/* How long to wait for an open that has already chosen the departing CPU. */
#define NHM_OPEN_WAIT_MS	100

/* The move in progress. Hotplug callbacks never overlap. */
static struct {
	struct nhm_socket *socket;
	unsigned int from;
	unsigned int to;
	struct task_struct *migrator;
	struct perf_event_context *source;	/* set from the first removal to the last add */
	struct nhm_event *pilot;
} nhm_move;

/* NULL for the marker, and for the other PMUs' events in its context. */
static struct nhm_event *nhm_passenger(const struct perf_event *event)
{
	return event->pmu == &nhm_pmu ? nhm_event_of(event) : NULL;
}

static bool nhm_change_state(struct perf_event *event, enum perf_event_state from,
			     enum perf_event_state to)
{
	if (event->state != from)
		return false;
	WRITE_ONCE(event->state, to);
	return true;
}

static bool nhm_disguise(struct perf_event *event)
{
	return nhm_change_state(event, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
}

static void nhm_unmask(struct perf_event *event)
{
	nhm_change_state(event, PERF_EVENT_STATE_ERROR, PERF_EVENT_STATE_OFF);
}

static void nhm_move_begin(struct perf_event_context *ctx)
{
	struct perf_event *event;

	nhm_move.source = ctx;
	nhm_socket_lock(nhm_move.socket);
	nhm_move.socket->moving = true;
	nhm_socket_unlock(nhm_move.socket);

	list_for_each_entry(event, &ctx->event_list, event_entry) {
		struct nhm_event *e = nhm_passenger(event);

		if (!e)
			continue;
		e->disguised = nhm_disguise(event);
		/* A software leader migrates with its group. */
		e->leader_disguised = nhm_disguise(event->group_leader);
	}
}

static void nhm_unmask_all(struct perf_event_context *ctx)
{
	struct perf_event *event;

	list_for_each_entry(event, &ctx->event_list, event_entry) {
		struct nhm_event *e = nhm_passenger(event);

		if (!e)
			continue;
		if (e->disguised)
			nhm_unmask(event);
		if (e->leader_disguised)
			nhm_unmask(event->group_leader);
		e->disguised = false;
		e->leader_disguised = false;
	}
}

/* Runs on the new CPU, while perf still holds the mutexes of both contexts. */
void nhm_move_end(struct perf_event_context *ctx)
{
	struct nhm_socket *socket = nhm_move.socket;
	struct nhm_event *e, *next;

	nhm_unmask_all(ctx);
	nhm_unmask_all(nhm_move.source);
	nhm_move.source = NULL;
	nhm_move.pilot = NULL;

	/* Those still in transit did not get a turn, and so have missed the interval. */
	nhm_socket_lock(socket);
	socket->moving = false;
	list_for_each_entry_safe(e, next, &socket->in_transit, wait_node)
		nhm_event_end_transit(e);
	nhm_socket_unlock(socket);
}

/* For del() in a pinned group. The migration runs on the old CPU, and so in its own task. */
void nhm_move_notice_del(struct perf_event *event)
{
	if (current != READ_ONCE(nhm_move.migrator) || !in_task() || nhm_move.source)
		return;

	nhm_move.pilot = nhm_event_of(event);
	nhm_move_begin(event->ctx);
}

/* For add(). The move ends in pmu_enable(), once the pilot's group has been added too. */
void nhm_move_notice_add(struct perf_event *event)
{
	if (smp_processor_id() == nhm_move.to && nhm_move.source &&
	    nhm_event_of(event) == nhm_move.pilot)
		__this_cpu_write(nhm_cpus.arrived, event->ctx);
}

/* Never called, but perf keeps the context that marks the marker only with a handler. */
static void nhm_marker_overflow(struct perf_event *marker, struct perf_sample_data *data,
				struct pt_regs *regs)
{
}

/* Recognizes the marker in event_init. It has no nhm_event, and is never read. */
bool nhm_marker_init(struct perf_event *event)
{
	if (event->overflow_handler_context != &nhm_move)
		return false;

	/* It needs no counter, so an exclusive event must not keep it out. */
	event->event_caps |= PERF_EV_CAP_SOFTWARE;
	return true;
}

/* Counts the events bound for @cpu that perf has installed, or has yet to. */
static unsigned int nhm_count_events(unsigned int cpu, bool installed)
{
	struct nhm_event *e;
	unsigned int n = 0;

	mutex_lock(&nhm_mutex);
	list_for_each_entry(e, &nhm_events, open_node) {
		n += !e->snapshot && e->event->cpu == cpu &&
		     installed == !!(READ_ONCE(e->event->attach_state) & PERF_ATTACH_CONTEXT);
	}
	mutex_unlock(&nhm_mutex);
	return n;
}

static long nhm_migrate_here(void *unused)
{
	WRITE_ONCE(nhm_move.migrator, current);
	perf_pmu_migrate_context(&nhm_pmu, nhm_move.from, nhm_move.to);
	WRITE_ONCE(nhm_move.migrator, NULL);
	return 0;
}

static int nhm_migrate_once(struct nhm_socket *socket, unsigned int from, unsigned int to)
{
	struct perf_event_attr attr = { .type = nhm_pmu.type, .size = sizeof(attr), .pinned = 1 };
	struct perf_event *marker;

	nhm_move.socket = socket;
	nhm_move.from = from;
	nhm_move.to = to;
	marker = perf_event_create_kernel_counter(&attr, from, NULL, nhm_marker_overflow,
						  &nhm_move);
	if (IS_ERR(marker)) {
		pr_warn("socket %d: cannot move the events of CPU %u (%pe)\n",
			socket->id, from, marker);
		return PTR_ERR(marker);
	}
	work_on_cpu(from, nhm_migrate_here, NULL);
	perf_event_release_kernel(marker);
	return 0;
}

/* Called without nhm_mutex, which nests inside perf's context mutex. */
int nhm_migrate_events(struct nhm_socket *socket, unsigned int from, unsigned int to)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(NHM_OPEN_WAIT_MS);
	int err = 0;

	while (nhm_count_events(from, false) && time_before(jiffies, deadline))
		usleep_range(500, 1000);
	while (!err && nhm_count_events(from, true))
		err = nhm_migrate_once(socket, from, to);
	return err;
}
