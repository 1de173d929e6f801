// SPDX-License-Identifier: GPL-2.0
/* Regions, and their time and sockets' events, which all threads share. */
#include "libnhm-uncore/session.h"

#define PREFIX	"region:"

struct lookup {
	struct nhm_session *session;
	const char *name;
	struct nhm_region *region;
	bool listed;
};

struct account *account_new(const struct nhm_session *session)
{
	size_t size = account_size(session);
	struct account *account = must(malloc(size));

	/* calloc() could leave page faults for a pass to count. */
	if (account)
		explicit_bzero(account, size);
	return account;
}

void account_add(const struct nhm_session *session, struct account *sum, const struct account *part)
{
	sum->passes += part->passes;
	for (size_t i = 0; i < session->nr_thread_readers; i++)
		entry_add(&sum->entry[i], &part->entry[i]);
}

void region_free(struct nhm_region *region)
{
	while (region->retired) {
		struct account *account = region->retired;

		region->retired = account->next;
		free(account);
	}
	free(region->target);
	free(region->departed);
	free(region->entry);
	free(region);
}

static int find_or_add(void *data)
{
	struct lookup *lookup = data;
	struct nhm_session *session = lookup->session;
	size_t length = strnlen(lookup->name, NHM_MAX_REGION_NAME + 1), index = session->nr_regions;
	size_t *known = map_find(&session->by_name, lookup->name, length);
	char *shown __free(text) = NULL;
	struct nhm_region *region;

	if (known) {
		lookup->region = session->region[*known];
		lookup->listed = true;
		return 0;
	}
	if (!length || length > NHM_MAX_REGION_NAME)
		return set_error(NHM_ERROR_USAGE, "a region's name has 1 to 255 bytes");
	shown = printable(lookup->name);
	if (!shown || strcmp(shown, lookup->name) || strchr(shown, '\t'))
		return set_error(NHM_ERROR_USAGE, "a region's name is UTF-8 without control characters");
	if (index == NHM_MAX_REGIONS)
		return set_error(NHM_ERROR_USAGE, "a session has at most 1024 regions");

	/* What has happened before is not to count against it. */
	check_machine(session);
	if (!new_array(region, 1))
		return 0;
	lookup->region = region;
	region->session = session;
	region->index = index;
	region->target = format(PREFIX "%s", lookup->name);
	region->departed = account_new(session);
	new_array(region->entry, session->sockets.nr);
	pthread_mutex_init(&region->lock, NULL);
	for_each_thread(session, thread)
		thread->account[index] = thread->account[index] ?: account_new(session);
	if (!guard_ran_out())
		map_set(&session->by_name, lookup->name, length, index);
	if (guard_ran_out())
		return 0;
	session->region[session->nr_regions++] = region;
	lookup->listed = true;
	return 0;
}

struct nhm_region *nhm_region_get(struct nhm_session *session, const char *name)
{
	struct lookup lookup = { session, name ?: "" };

	session_run(session, find_or_add, &lookup);
	if (lookup.region && !lookup.listed)
		region_free(lookup.region);
	return lookup.listed ? lookup.region : NULL;
}

/* The clock is read inside the counters' step, so that none of them seems to have stopped. */
void enter_shared(struct nhm_region *region)
{
	pthread_mutex_lock(&region->lock);
	if (!region->inside++) {
		meter_begin(&region->session->sockets, region->entry);
		region->since_ns = now_ns();
		region->read_ns = region->since_ns;
	}
	pthread_mutex_unlock(&region->lock);
}

/* The totals are brought up to date even if other threads stay, to match this thread's own. */
void leave_shared(struct nhm_region *region)
{
	const struct meter *sockets = &region->session->sockets;
	uint64_t now;

	pthread_mutex_lock(&region->lock);
	now = now_ns();
	meter_end(sockets, region->entry);
	meter_charge(sockets, region->entry, now - region->read_ns);
	region->busy_ns += now - region->since_ns;
	region->since_ns = now;
	if (--region->inside) {
		for (size_t i = 0; i < sockets->nr; i++)
			region->entry[i].start = region->entry[i].end;
		region->read_ns = now_ns();
	}
	pthread_mutex_unlock(&region->lock);
}

void region_abandon(struct nhm_region *region)
{
	__atomic_add_fetch(&region->missed, 1, __ATOMIC_RELAXED);
	__atomic_store_n(&region->used, true, __ATOMIC_RELAXED);
	if (region->session->has_shared)
		leave_shared(region);
}
