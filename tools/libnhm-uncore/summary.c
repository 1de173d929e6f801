// SPDX-License-Identifier: GPL-2.0
/* The records of regions: each has an aggregate for its threads, and one for each socket. */
#include "libnhm-uncore/summary.h"

#define WHY_GUESSED	"region_threads is an estimate where threads started while a pass was open."

static void add_entry(const struct nhm_region *region, struct aggr *aggr, size_t index,
		      const struct entry *entry, uint64_t missed)
{
	const struct session *core = &region->session->core;
	const struct counter *counter = &core->plan.counter[index];
	struct tally tally = entry_tally(entry, missed);
	struct sum *sum = &aggr->sum[index];

	if (region->suspended) {
		tally.absent++;
		tally.reason = WHY_SUSPEND;
		sum->broken = !survives_suspend(&core->plan, &core->plan.group[counter->group]);
	}
	sum_add(sum, &tally);
	sum->broken |= counter->unbroken && tally_has_gaps(&tally);
	aggr->stale = region->stale;
}

static void add_account(const struct nhm_region *region, struct aggr *aggr,
			const struct account *account, uint64_t missed, double seconds)
{
	const struct plan *plan = &region->session->core.plan;
	const struct entry *entry = account->entry;

	if (!aggr)
		return;
	aggr->seconds = seconds;
	aggr->stale = region->stale;
	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++)
		for (size_t i = 0; follows_thread(plan, group) && i < group->nr; i++)
			add_entry(region, aggr, group->counter[i], entry++, missed);
}

/* Adds @account to the region's sum, and on request gives it an aggregate of its own. */
static void add_thread(struct summary *summary, const struct nhm_region *region,
		       const struct account *account, pid_t tid, double seconds)
{
	struct thread_row row = { NULL, region->index, tid, account->with_started };
	char *target __free(text) = NULL;

	account_add(summary->session, summary->sum, account);
	if (!summary->by_thread || !account->passes || !summary->session->nr_thread_readers)
		return;
	target = tid ? format("%s/tid:%d%s", region->target, tid, row.with_started ? "+started" : "") :
		       format("%s/others", region->target);
	row.aggr = target ? results_aggr(&summary->results, NO_SOCKET, target, 0) : NULL;
	if (summary->results.nr_aggrs > summary->nr_rows)
		push(summary->row, summary->nr_rows, row);
	add_account(region, row.aggr, account, 0, seconds);
}

static void add_threads(struct summary *summary, const struct nhm_region *region, uint64_t missed,
			double seconds)
{
	const struct nhm_session *session = summary->session;
	struct region_size *size = &summary->size[region->index];

	memset(summary->sum, 0, account_size(session));
	size->threads = region->threads;
	add_thread(summary, region, region->departed, 0, seconds);
	for (const struct account *account = region->retired; account; account = account->next)
		add_thread(summary, region, account, account->tid, seconds);
	for_each_thread(session, thread) {
		const struct account *account = thread->account[region->index];

		pthread_mutex_lock(&thread->lock);
		add_thread(summary, region, account, thread->ctx.task, seconds);
		size->threads += !session->is_whole && account->passes;
		pthread_mutex_unlock(&thread->lock);
	}
	size->passes = session->is_whole ? region->passes : summary->sum->passes;
	if (!summary->by_thread && (session->nr_thread_readers || !session->sockets.nr))
		add_account(region,
			    results_aggr(&summary->results, NO_SOCKET, region->target, region->index),
			    summary->sum, missed, seconds);
}

static void add_region(struct summary *summary, struct nhm_region *region)
{
	const struct meter *sockets = &summary->session->sockets;
	uint64_t missed = __atomic_load_n(&region->missed, __ATOMIC_RELAXED);
	double seconds;

	pthread_mutex_lock(&region->lock);
	memcpy(summary->shared, region->entry, sockets->nr * sizeof(*region->entry));
	seconds = region->busy_ns && !missed ? (double)region->busy_ns / NSEC_PER_SEC : NAN;
	pthread_mutex_unlock(&region->lock);
	add_threads(summary, region, missed, seconds);

	for (size_t i = 0; i < sockets->nr && !summary->by_thread; i++) {
		const struct entry *entry = &summary->shared[i];
		double own = (double)(entry->timed.enabled + entry->timed.absent) / NSEC_PER_SEC;
		struct aggr *aggr = results_aggr(&summary->results, sockets->reader[i].socket,
						 region->target, region->index);

		if (!aggr)
			return;
		/* Reading a socket takes long enough to matter, and its events know for how long. */
		aggr->seconds = own && !isnan(seconds) ? own : seconds;
		add_entry(region, aggr, sockets->reader[i].counter, entry, missed);
	}
}

static int compare_rows(const void *first, const void *second)
{
	const struct thread_row *a = first, *b = second;

	return a->region - b->region ?: a->tid - b->tid ?: a->with_started - b->with_started;
}

const struct records *summarize(struct summary *summary, struct nhm_region * const *region, size_t nr)
{
	struct nhm_session *session = summary->session;
	struct results *results = &summary->results;

	check_machine(session);
	*results = (struct results){ &session->core.selection, &session->core.plan, !session->sockets.nr };
	summary->sum = account_new(session);
	new_array(summary->shared, session->sockets.nr);
	new_array(summary->size, session->nr_regions);
	for (size_t i = 0; i < nr && !guard_ran_out(); i++)
		add_region(summary, region[i]);
	if (summary->nr_rows)
		qsort(summary->row, summary->nr_rows, sizeof(*summary->row), compare_rows);
	for (size_t i = 0; i < summary->nr_rows; i++)
		summary->row[i].aggr->order = i;
	results_arrange(results);
	for (size_t i = 0; i < results->plan->nr_counters; i++) {
		if (session->lost_track)
			results_break(results, i, "memory ran out while the machine was changing");
		else if (assumptions_lack_pmu(&session->core.counters.assumptions,
					      results->plan->counter[i].event->event.pmu))
			results_break(results, i, WHY_PMU);
	}
	results_update(results, SPAN_TOTAL, (double)(now_ns() - session->core.start_ns) / NSEC_PER_SEC);
	return &results->records;
}

static void add_sizes(struct records *records, const struct nhm_region *region,
		      const struct region_size *size)
{
	struct record record = {
		.time = records->time, .is_total = true, .socket = NO_SOCKET, .target = region->target,
		.event = "region_passes", .unit = "passes", .kind = KIND_COUNT, .is_sum = true,
		.value = { size->passes, 1 },
	};

	push(records->record, records->nr, record);
	record.event = "region_threads";
	record.unit = "threads";
	record.kind = KIND_RATIO;
	record.is_sum = false;
	record.value = (struct value){ size->threads, 1, region->threads_guessed };
	record.estimate = region->threads_guessed ? WHY_GUESSED : NULL;
	push(records->record, records->nr, record);
}

void summary_add_sizes(struct summary *summary)
{
	const struct nhm_session *session = summary->session;
	struct records *records = &summary->results.records;
	size_t others = session->is_whole ? 0 : count_threads(session);

	for (size_t i = 0; i < session->nr_regions; i++)
		add_sizes(records, session->region[i], &summary->size[i]);
	for_each_thread(session, thread)
		others -= !!others;
	if (others && session->nr_thread_readers)
		names_add(&records->notes,
			  format("%zu of this process's threads are not attached, and not counted: %s",
				 others, "nhm_open_process() counts them all."));
}

void free_summary(struct summary *summary)
{
	free_results(&summary->results);
	free(summary->row);
	free(summary->size);
	free(summary->shared);
	free(summary->sum);
}
