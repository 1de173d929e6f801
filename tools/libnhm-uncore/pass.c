// SPDX-License-Identifier: GPL-2.0
/* The two ends of a pass through a region. */
#include "libnhm-uncore/session.h"

static inline struct thread *this_thread(const struct nhm_region *region)
{
	return region && !is_inherited(region->session) ? pthread_getspecific(region->session->key) : NULL;
}

/* A session of the whole process attaches no thread. In any other, this is a mistake. */
static int without_thread(struct nhm_region *region, bool beginning)
{
	int ret = session_check(region ? region->session : NULL);

	if (!ret && region->session->is_whole)
		return guarded(beginning ? whole_begin : whole_end, region);
	if (!ret && beginning)
		__atomic_add_fetch(&region->missed, 1, __ATOMIC_RELAXED);
	return ret ?: set_error(NHM_ERROR_USAGE, "this thread is not attached: call nhm_attach()");
}

int nhm_begin(struct nhm_region *region)
{
	struct thread *thread = this_thread(region);
	struct account *account;

	if (!thread)
		return without_thread(region, true);
	account = thread->account[region->index];
	__atomic_store_n(&account->depth, account->depth + 1, __ATOMIC_RELAXED);
	if (account->depth > 1)
		return 0;
	if (region->session->has_shared)
		enter_shared(region);
	meter_begin(&thread->meter, account->entry);
	return 0;
}

int nhm_end(struct nhm_region *region)
{
	struct thread *thread = this_thread(region);
	struct account *account;

	if (!thread)
		return without_thread(region, false);
	account = thread->account[region->index];
	if (!account->depth)
		return set_error(NHM_ERROR_USAGE, "this thread has not begun the region");
	if (account->depth > 1) {
		__atomic_store_n(&account->depth, account->depth - 1, __ATOMIC_RELAXED);
		return 0;
	}
	meter_end(&thread->meter, account->entry);
	if (region->session->has_shared)
		leave_shared(region);
	if (!__atomic_load_n(&region->used, __ATOMIC_RELAXED))
		__atomic_store_n(&region->used, true, __ATOMIC_RELAXED);
	__atomic_store_n(&account->depth, 0, __ATOMIC_RELEASE);

	pthread_mutex_lock(&thread->lock);
	meter_charge(&thread->meter, account->entry, 0);
	account->passes++;
	pthread_mutex_unlock(&thread->lock);
	return 0;
}
