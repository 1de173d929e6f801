// SPDX-License-Identifier: GPL-2.0
/* From one CPU's records to the accounts. */
#include "lib/account/cpu_log.h"

/* As the id of a task that has been reaped before its last switch. */
#define REAPED	UINT32_MAX

/* A group's reading follows, and then the cgroup if it was asked for. */
struct sample_record {
	struct perf_event_header header;
	uint32_t pid, tid;
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid, parent_tid;
	uint64_t time;
};

struct cgroup_record {
	struct perf_event_header header;
	uint64_t id;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, nr;
};

static uint64_t gain(uint64_t now, uint64_t before)
{
	return now - MIN(now, before);
}

static uint64_t cgroup_of(const struct sample_record *sample)
{
	const struct group_reading *reading = (const void *)(sample + 1);

	return reading->member[reading->nr].value;
}

/* Both the idle task and one outside our namespace of pids have pid 0. */
static struct account *owner_of(const struct cpu_log *log, const struct sample_record *sample)
{
	uint64_t cgroup;

	if (!log->accounts->kind->is_cgroup)
		return account_use(log->accounts, sample->pid == REAPED ? log->exiting : sample->pid);
	cgroup = cgroup_of(sample);
	return account_use(log->accounts, sample->pid || cgroup != ROOT_CGROUP_ID ? cgroup : 0);
}

static void charge_time(const struct cpu_log *log, struct account *account, uint64_t ns)
{
	struct usage *usage = account->usage[SPAN_INTERVAL] + log->first_usage;
	const int *counter = log->counters.id, *end = counter + log->counters.nr;

	account->cpu_ns[SPAN_INTERVAL] += ns;
	while (counter < end)
		usage[*counter++].wanted += ns;
}

static void charge_counts(struct logged_group *group, const struct group_reading *reading,
			  struct usage *usage)
{
	struct group_reading *last = group->last;
	uint64_t running = gain(reading->running, last->running);
	const size_t *counter = group->counter;

	for (size_t i = 0, nr = group->nr; i < nr; i++) {
		struct usage *own = &usage[counter[i]];
		uint64_t value = reading->member[i].value;

		own->count += gain(value, last->member[i].value);
		own->running += running;
		last->member[i].value = value;
	}
	last->enabled = reading->enabled;
	last->running = reading->running;
}

static void charge(struct cpu_log *log, struct logged_group *group,
		   const struct group_reading *reading, struct account *owner)
{
	struct coverage *coverage = &log->accounts->coverage[SPAN_INTERVAL];
	uint64_t enabled = gain(reading->enabled, group->last->enabled);

	/* Other programs' events can push a group aside, and it then misses switches. */
	if (reading->enabled - reading->running > group->last->enabled - group->last->running) {
		if (group->slice != log->slice)
			owner = &log->accounts->rest;
		for (size_t i = 0; i < group->nr && !log->turn; i++)
			coverage->why_shared[group->counter[i]] = "other events took its counter";
	}
	if (group->stale)
		owner = &log->accounts->rest;
	if (group == log->group) {
		if (group->stale)
			coverage_add_blind(coverage, enabled, "records were lost, as they were read too late");
		else
			coverage->seen_ns += enabled;
		charge_time(log, owner, enabled);
	}
	charge_counts(group, reading, owner->usage[SPAN_INTERVAL] + log->first_usage);
	group->stale = false;
}

/*
 * The first sample after a cut is of the task that ran then. One that came while the groups were
 * read is known to be later by its group's time.
 */
static void charge_cuts(struct cpu_log *log, const struct group_reading *reading,
			struct account *owner, bool after_all)
{
	log->cuts_charged = true;
	for (struct logged_group *group = log->group; group < log->group + log->nr_groups; group++) {
		if (!group->has_cut)
			continue;
		if (!after_all &&
		    (group->id != reading->member[0].id || reading->enabled <= group->cut->enabled)) {
			log->cuts_charged = false;
			continue;
		}
		if (group->cut->enabled > group->last->enabled) {
			charge(log, group, group->cut, owner);
			group->slice = log->slice;
		}
		group->has_cut = false;
	}
	log->awaits_owner &= log->group->has_cut;
}

static bool has_stopped(const struct cpu_log *log)
{
	return log->stops_at_cut && !log->awaits_owner && !log->ended;
}

static void take_sample(struct cpu_log *log, const struct sample_record *sample, bool after_cut)
{
	const struct group_reading *reading = (const void *)(sample + 1);
	uint64_t runner = log->by_cgroup ? cgroup_of(sample) : sample->tid;
	struct logged_group *group = log->group, *end = group + log->nr_groups;
	struct account *owner;

	log->slice += runner != log->runner;
	log->runner = runner;
	if (sample->pid != REAPED && sample->pid != log->exiting)
		log->exiting = 0;
	owner = owner_of(log, sample);
	if (!log->cuts_charged)
		charge_cuts(log, reading, owner, after_cut);

	while (group < end && group->id != reading->member[0].id)
		group++;
	if (group < end && reading->enabled >= group->last->enabled && !has_stopped(log)) {
		charge(log, group, reading, owner);
		group->slice = log->slice + 1;
	}
}

static void take_task(struct cpu_log *log, const struct task_record *task)
{
	if (!task->pid || task->pid != task->tid || log->accounts->kind->is_cgroup)
		return;
	if (task->header.type == PERF_RECORD_EXIT)
		process_exiting(log->accounts, task->pid, task->parent == REAPED ? 0 : task->parent,
				task->time);
	else
		process_started(log->accounts, task->pid, task->time);
}

static void take_loss(struct cpu_log *log, const struct lost_record *lost)
{
	log->accounts->coverage[SPAN_INTERVAL].lost_records += lost->nr;
	for (size_t i = 0; i < log->nr_groups; i++)
		log->group[i].stale = true;
	log->exiting = 0;
}

void cpu_log_spoil(struct cpu_log *log, const char *why)
{
	log->ended = why;
	log->spoiled = true;
}

void cpu_log_drain(struct cpu_log *log)
{
	while (log->ring.tail < log->head && !has_stopped(log)) {
		uint64_t start = log->ring.tail;
		const struct perf_event_header *record = ring_next(&log->ring);
		const struct cgroup_record *cgroup = (const void *)record;
		const struct comm_record *comm = (const void *)record;
		const struct task_record *task = (const void *)record;

		switch (record->type) {
		case PERF_RECORD_SAMPLE:
			if (!log->spoiled)
				take_sample(log, (const void *)record, start >= log->cut_at);
			if (has_stopped(log))
				log->ring.tail = start;
			break;
		case PERF_RECORD_COMM:
			if (comm->pid == comm->tid)
				process_renamed(log->accounts, comm->pid, comm->name);
			break;
		case PERF_RECORD_EXIT:
			log->exiting = task->pid;
			take_task(log, task);
			break;
		case PERF_RECORD_FORK:
			take_task(log, task);
			break;
		case PERF_RECORD_CGROUP:
			cgroup_created(log->accounts, cgroup->id, cgroup->path);
			break;
		case PERF_RECORD_LOST:
			take_loss(log, (const void *)record);
			break;
		}
	}
	ring_release(&log->ring);
}

void cpu_log_peek(struct cpu_log *log)
{
	uint64_t head = ring_head(&log->ring), tail = log->ring.tail;

	while (log->ring.tail < head) {
		const struct perf_event_header *record = ring_next(&log->ring);

		if (record->type == PERF_RECORD_EXIT)
			take_task(log, (const void *)record);
	}
	log->ring.tail = tail;
}
