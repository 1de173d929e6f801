// SPDX-License-Identifier: GPL-2.0
/*
 * Changes of the machine. A pass is too short to look for them, so that is done when a region is
 * created or read. A change then counts against each region that was in use since the last look.
 */
#include "libnhm-uncore/session.h"

/* A pass that ends sets the region's flag before it lowers its depth. */
static bool is_in_use(const struct nhm_session *session, const struct nhm_region *region)
{
	for_each_thread(session, thread)
		if (__atomic_load_n(&thread->account[region->index]->depth, __ATOMIC_ACQUIRE))
			return true;
	return region->open || __atomic_load_n(&region->used, __ATOMIC_ACQUIRE);
}

static bool any_socket_ended(const struct contexts *contexts)
{
	for_each_context(contexts, ctx)
		if (ctx->nr && ctx->instance->ended)
			return true;
	return false;
}

/* The readers are in the order of the contexts, which keep theirs. */
static void mark_entries(struct nhm_region *region, const struct contexts *contexts)
{
	struct entry *entry = region->entry;

	for_each_context(contexts, ctx) {
		for_each_member(ctx->instance, member) {
			if (member->interval.absent) {
				entry->timed.absent++;
				entry->timed.reason = member->interval.reason;
				entry->start.kind = READ_FAILED;
			}
			entry++;
		}
	}
}

static bool add_entries(struct nhm_region *region, size_t before, size_t nr)
{
	struct entry *entry = must(reallocarray(region->entry, nr ?: 1, sizeof(*entry)));

	for (size_t i = before; entry && i < nr; i++)
		entry[i] = (struct entry){ .start.kind = READ_FAILED };
	region->entry = entry ?: region->entry;
	return entry;
}

/* The descriptors change, so no thread may be reading them. */
static void renew_sockets(struct nhm_session *session, const bool *touched)
{
	struct counters *counters = &session->core.counters;
	struct meter meter = {};
	bool whole = true;

	for (size_t i = 0; i < session->nr_regions; i++)
		pthread_mutex_lock(&session->region[i]->lock);
	counters_read(counters, 0);
	counters_end_interval(counters);
	for_each_context(&counters->contexts, ctx)
		meter_add(&meter, ctx, false);
	for (size_t i = 0; i < session->nr_regions; i++)
		whole &= add_entries(session->region[i], session->sockets.nr, meter.nr);
	if (!whole || guard_ran_out())
		meter.nr = 0;
	meter_close(&session->sockets, false);
	session->sockets = meter;
	for (size_t i = 0; i < session->nr_regions; i++) {
		if (meter.nr && (touched[i] || session->region[i]->inside))
			mark_entries(session->region[i], &counters->contexts);
		pthread_mutex_unlock(&session->region[i]->lock);
	}
}

void check_machine(struct nhm_session *session)
{
	struct counters *counters = &session->core.counters;
	struct machine_changes *changes = &counters->changes;
	bool touched[NHM_MAX_REGIONS];
	unsigned int doubts;

	for (size_t i = 0; i < session->nr_regions; i++)
		touched[i] = __atomic_exchange_n(&session->region[i]->used, false, __ATOMIC_ACQ_REL);
	if (!session->lost_track && (assumptions_check(&counters->assumptions, changes) ||
				     session->core.wrong || any_socket_ended(&counters->contexts))) {
		for (size_t i = 0; i < session->nr_regions; i++)
			touched[i] |= is_in_use(session, session->region[i]);
		if (session->sockets.nr)
			renew_sockets(session, touched);
		doubts = session_doubts(&session->core, changes);
		for (size_t i = 0; i < session->nr_regions; i++) {
			session->region[i]->stale |= touched[i] ? doubts : 0;
			session->region[i]->suspended |= touched[i] && changes->suspended;
		}
		free_machine_changes(changes);
	}
	session->lost_track |= guard_ran_out();
}
