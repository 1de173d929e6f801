// SPDX-License-Identifier: GPL-2.0
/*
 * The one caller of perf_pmu_migrate_context().
 *
 * Many kernels from 6.2 on move only the oldest pinned and the oldest flexible
 * group in a call, and none that a cgroup event leads, which our PMUs therefore
 * refuse. It is called in rounds, at most one for each event.
 *
 * The events' states (transit.c) have to be noted while the core holds its context
 * mutex, or an ioctl could slip in between. The only way in there is a callback,
 * so each round has a marker: a new pinned event, which is the first to be removed.
 * Where older pinned groups come first, the notes are kept up to date by
 * pmu_enable() instead, which those kernels call for every change of state but one:
 * enabling a member of a group that is not running.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>
#include <linux/sched/clock.h>

#include "context.h"
#include "move.h"
#include "references.h"
#include "transit.h"

/* How long a move waits for an open that has already chosen the old CPU. */
#define OPEN_TIMEOUT	HZ
/* Further rounds, for software events that join a group in mid-move and lose their leader. */
#define SPARE_ROUNDS	8

struct task_struct *nhm_move_task;

/* The move in progress. They are made by hotplug callbacks, which never overlap. */
static struct {
	struct nhm_socket_pmu *owner;
	unsigned int from, to;
	struct perf_event *trial[2];	/* markers, during the trial of references.c */
	u64 left_at;			/* local_clock() at the last removal */
	unsigned long round;		/* counts those of all moves */
	bool installing;		/* from the arrival of a group until pmu_enable() */
} move;

/* Never called, but the core keeps a handler's context only with a handler. */
static void marker_overflow(struct perf_event *marker, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

static bool is_marker(const struct perf_event *event)
{
	return event->overflow_handler_context == &move;
}

bool nhm_move_init_marker(struct perf_event *event)
{
	if (!is_marker(event))
		return false;

	/* A marker needs no counter, so an exclusive event must not keep it out. */
	event->event_caps |= PERF_EV_CAP_SOFTWARE;
	return true;
}

static struct perf_event *open_marker(bool pinned)
{
	struct perf_event_attr attr = {
		.type = move.owner->pmu->type,
		.size = sizeof(attr),
		.pinned = pinned,
	};

	return perf_event_create_kernel_counter(&attr, move.from, NULL, marker_overflow, &move);
}

/* The context that a callback of @pmu is working on, if it is that of @cpu in this move. */
static struct perf_event_context *context_in_move(struct pmu *pmu, const unsigned int *cpu)
{
	/* Pairs with the release in migrate(). */
	if (!smp_load_acquire(&nhm_move_task) || pmu != move.owner->pmu ||
	    *cpu != smp_processor_id())
		return NULL;
	return nhm_perf_cpu_context(pmu, *cpu);
}

unsigned long nhm_move_round(void)
{
	return move.round;
}

bool nhm_move_is_installing(unsigned long round)
{
	/* Pairs with the release in nhm_move_receive(), for a CPU that has no part in the move. */
	return smp_load_acquire(&move.installing) && round == READ_ONCE(move.round);
}

void nhm_move_watch(struct pmu *pmu)
{
	struct perf_event_context *ctx = context_in_move(pmu, &move.from);

	if (context_in_move(pmu, &move.to))
		WRITE_ONCE(move.installing, false);
	if (!ctx)
		return;
	nhm_transit_note(ctx, pmu, true);
	if (!nhm_move_is_removing())
		return;

	WRITE_ONCE(move.left_at, local_clock());
	if (move.trial[0]) {
		nhm_references_try(move.trial[0]);
		nhm_references_try(move.trial[1]);
	}
}

void nhm_move_receive(struct pmu *pmu)
{
	struct perf_event_context *ctx = context_in_move(pmu, &move.to);
	u64 away = max_t(s64, local_clock() - READ_ONCE(move.left_at), 0);
	unsigned int received = ctx ? nhm_transit_receive(ctx, move.owner, away) : 0;

	if (!received)
		return;
	nhm_references_lend(ctx, received);
	/* Whoever sees this must see the number of this round. */
	smp_store_release(&move.installing, true);
}

/* One round of a move. It runs on the old CPU, so that the core calls del() in this task. */
static void migrate(struct perf_event_context *source)
{
	struct pmu *pmu = move.owner->pmu;

	raw_spin_lock_irq(&source->lock);
	nhm_transit_note(source, pmu, true);
	move.left_at = local_clock();
	WRITE_ONCE(move.round, move.round + 1);
	/* The callbacks must find the rest of @move set. */
	smp_store_release(&nhm_move_task, current);
	raw_spin_unlock_irq(&source->lock);

	perf_pmu_migrate_context(pmu, move.from, move.to);

	raw_spin_lock_irq(&source->lock);
	WRITE_ONCE(nhm_move_task, NULL);
	nhm_transit_note(source, pmu, false);
	raw_spin_unlock_irq(&source->lock);
}

static unsigned int count_left(struct perf_event_context *source)
{
	struct perf_event *event;
	unsigned int n = 0;

	mutex_lock(&source->mutex);
	list_for_each_entry(event, &source->event_list, event_entry)
		n += nhm_perf_lives_with(event, move.owner->pmu) && !is_marker(event);
	mutex_unlock(&source->mutex);
	return n;
}

/* With nothing else left, every kernel moves both markers in one call. */
static void try_references(void)
{
	struct perf_event *pinned = open_marker(true), *flexible = open_marker(false);

	if (!IS_ERR(pinned) && !IS_ERR(flexible)) {
		move.trial[0] = pinned;
		move.trial[1] = flexible;
		migrate(pinned->ctx);
		move.trial[0] = NULL;
	}
	if (!IS_ERR(pinned))
		perf_event_release_kernel(pinned);
	if (!IS_ERR(flexible))
		perf_event_release_kernel(flexible);
}

/* Returns how many events are left, or an error. */
static int move_round(void)
{
	struct perf_event *marker = open_marker(true);
	struct perf_event_context *source;

	if (IS_ERR(marker))
		return PTR_ERR(marker);
	source = marker->ctx;
	migrate(source);
	perf_event_release_kernel(marker);
	return count_left(source);
}

static long move_all(void *unused)
{
	int left = move_round(), rounds = left + SPARE_ROUNDS;

	while (left > 0 && rounds--)
		left = move_round();
	if (!left && !nhm_references_known())
		try_references();
	nhm_references_conclude();
	return left > 0 ? -EBUSY : left;
}

/* Counts the open events bound for @cpu, and those that the core has yet to install. */
static unsigned int count_open(struct nhm_socket_pmu *owner, unsigned int cpu,
			       unsigned int *uninstalled)
{
	struct nhm_open_event *open;
	unsigned int n = 0;

	*uninstalled = 0;
	mutex_lock(&owner->lock);
	list_for_each_entry(open, &owner->events, node) {
		if (open->event->cpu == cpu) {
			n++;
			*uninstalled += !READ_ONCE(open->event->ctx);
		}
	}
	mutex_unlock(&owner->lock);
	return n;
}

/*
 * For a hotplug callback, once new events are no longer sent to @from. After an
 * error, the events are intact but may be on either CPU.
 */
int nhm_move_events(struct nhm_socket_pmu *owner, unsigned int from, unsigned int to)
{
	unsigned long deadline = jiffies + OPEN_TIMEOUT;
	unsigned int open, uninstalled;
	int err = -EBUSY;

	if (WARN_ON_ONCE(from == to))
		return -EINVAL;

	/* An event that was installed after the move would end with the CPU. */
	open = count_open(owner, from, &uninstalled);
	while (uninstalled && time_before(jiffies, deadline)) {
		usleep_range(500, 1000);
		open = count_open(owner, from, &uninstalled);
	}
	if (!open)
		return 0;

	if (!uninstalled) {
		move.owner = owner;
		move.from = from;
		move.to = to;
		if (is_percpu_thread() && smp_processor_id() == from)
			err = move_all(NULL);
		else
			err = work_on_cpu(from, move_all, NULL);
	}
	if (err)
		pr_warn("%s: cannot move the events of CPU %u (%pe)\n", owner->pmu->name, from,
			ERR_PTR(err));
	return err;
}
