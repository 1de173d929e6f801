// SPDX-License-Identifier: GPL-2.0
/* Opening and reading the events of one CPU. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/account/cpu_log.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/machine/assumptions.h"
#include "lib/plan/probe.h"

/* Since Linux 5.13. */
#define SW_CGROUP_SWITCHES	11

/* From a cut to the timer's record. The kernel would allow half of that. */
#define TIMER_NS	20000

/*
 * The ids tell whose a sample is. PERF_SAMPLE_ID would not: on Linux 6.12, the samples of one
 * context switch all have that of the first.
 */
#define GROUP_FORMAT	(PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | \
			 PERF_FORMAT_TOTAL_TIME_RUNNING)

/* All of a CPU's records have their fields in the places that charge.c expects. */
static struct perf_event_attr software_attr(const struct cpu_log *log, int event, uint64_t period)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = event,
		.sample_period = period,
		.read_format = GROUP_FORMAT,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ |
			       (log->accounts->kind->is_cgroup ? PERF_SAMPLE_CGROUP : 0),
	};
}

static int open_ring(struct cpu_log *log)
{
	struct perf_event_attr attr = software_attr(log, PERF_COUNT_SW_DUMMY, 0);
	int ret;

	/* The kernel tells of new cgroups only those who ask for some other such record too. */
	attr.task = true;
	attr.comm = !log->accounts->kind->is_cgroup;
	attr.cgroup = log->accounts->kind->is_cgroup;
	attr.watermark = true;
	attr.wakeup_watermark = RING_BYTES / 4;
	log->ring_fd = perf_open(log->plan->machine, &attr, -1, log->cpu, -1);
	ret = log->ring_fd < 0 ? log->ring_fd :
	      ring_open(&log->ring, log->ring_fd, RING_BYTES, false);
	if (ret)
		return ret == -EPERM && log->ring_fd >= 0 ? -ENOMEM : ret;

	attr = software_attr(log, PERF_COUNT_SW_CPU_CLOCK, TIMER_NS);
	attr.disabled = true;
	log->timer_fd = perf_open(log->plan->machine, &attr, -1, log->cpu, -1);
	if (log->timer_fd < 0)
		return log->timer_fd;
	return ioctl(log->timer_fd, PERF_EVENT_IOC_SET_OUTPUT, log->ring_fd) ? -errno : 0;
}

static size_t reading_size(const struct logged_group *group)
{
	return sizeof(struct group_reading) + (group->nr + 1) * sizeof(*group->last->member);
}

/* A pinned group that found no room reads as the end of a file. */
static bool read_group(const struct logged_group *group, struct group_reading *reading)
{
	return read(*group->fd, reading, reading_size(group)) == (ssize_t)reading_size(group);
}

static int add_member(const struct cpu_log *log, struct logged_group *group,
		      struct perf_event_attr attr)
{
	int fd;

	attr.read_format = GROUP_FORMAT;
	attr.disabled = !group->nr_fds;
	attr.pinned = !group->nr_fds && group == log->group;
	fd = perf_open(log->plan->machine, &attr, -1, log->cpu, group->nr_fds ? *group->fd : -1);
	if (fd >= 0)
		*append(group->fd, group->nr_fds) = fd;
	return MIN(fd, 0);
}

static int open_group(struct cpu_log *log, struct logged_group *group)
{
	int switches = log->by_cgroup ? SW_CGROUP_SWITCHES : PERF_COUNT_SW_CONTEXT_SWITCHES;
	int ret = 0;

	group->last = must(calloc(1, reading_size(group)));
	group->cut = must(calloc(1, reading_size(group)));
	for (size_t i = 0; i < group->nr && !ret; i++)
		ret = add_member(log, group,
				 event_attr(&log->plan->counter[group->counter[i]].event->event));
	ret = ret ?: add_member(log, group, software_attr(log, switches, 1));
	if (!ret && (ioctl(group->fd[group->nr], PERF_EVENT_IOC_SET_OUTPUT, log->ring_fd) ||
		     ioctl(*group->fd, PERF_EVENT_IOC_ID, &group->id)))
		ret = -errno;
	return ret;
}

static void close_group(struct logged_group *group)
{
	while (group->nr_fds)
		close(group->fd[--group->nr_fds]);
	free(group->counter);
	free(group->fd);
	free(group->last);
	free(group->cut);
	*group = (struct logged_group){};
}

static void set_enabled(struct logged_group *group, bool enabled)
{
	ioctl(*group->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	group->enabled = enabled;
}

static bool is_for_cpu(const struct plan *plan, const struct group *group, int cpu)
{
	const struct event *leader = &plan->counter[group->counter[0]].event->event;
	struct ids cpus __free(ids) = pmu_cpus(plan->machine, leader->pmu);

	return !event_per_socket(leader) && ids_has(&cpus, cpu);
}

/* One record has all that the plan pins, and all that needs no counter of the core. */
static bool goes_first(const struct group *group)
{
	return group->pinned || !group->core;
}

static void add_counters(struct cpu_log *log, struct logged_group *group, const struct group *from)
{
	for (size_t i = 0; i < from->nr; i++) {
		size_t *slot = append(group->counter, group->nr);

		if (event_must_lead(log->plan->machine, group_event(log->plan, from, i))) {
			*slot = *group->counter;
			slot = group->counter;
		}
		*slot = from->counter[i];
		ids_add(&log->counters, from->counter[i]);
	}
}

static void add_to_first(struct cpu_log *log, bool of_core)
{
	const struct plan *plan = log->plan;

	for (const struct group *from = plan->group; from < plan->group + plan->nr_groups; from++)
		if (goes_first(from) && !!from->core == of_core && is_for_cpu(plan, from, log->cpu))
			add_counters(log, log->group, from);
}

static bool has_room(const struct cpu_log *log, const struct logged_group *group,
		     const struct event *event)
{
	const struct event *events[PROBE_MAX_EVENTS];

	if (group->nr >= ARRAY_SIZE(events))
		return false;
	for (size_t i = 0; i < group->nr; i++)
		events[i] = &log->plan->counter[group->counter[i]].event->event;
	events[group->nr] = event;
	return probe_count(log->plan->machine, events, group->nr + 1, log->cpu) > group->nr;
}

/* Each group costs a record at every switch, and a turn. So single events are put together. */
static void choose_others(struct cpu_log *log)
{
	const struct plan *plan = log->plan;
	size_t singles = 0;

	for (const struct group *from = plan->group; from < plan->group + plan->nr_groups; from++) {
		size_t to = log->nr_groups;

		if (goes_first(from) || !is_for_cpu(plan, from, log->cpu))
			continue;
		if (from->nr == 1 && singles && has_room(log, &log->group[singles], group_event(plan, from, 0)))
			to = singles;
		else
			append(log->group, log->nr_groups);
		singles = from->nr == 1 ? to : singles;
		add_counters(log, &log->group[to], from);
	}
}

static int start_pinned(struct cpu_log *log)
{
	int ret = open_group(log, log->group);

	if (ret)
		return ret;
	set_enabled(log->group, true);
	return read_group(log->group, log->group->cut) ? 0 : -EBUSY;
}

/* The time for which @group has been enabled without running. */
static uint64_t time_away(const struct logged_group *group)
{
	struct group_reading *now = alloca(reading_size(group));

	return read_group(group, now) ? now->enabled - now->running : UINT64_MAX;
}

/* Enables @group, whose counts from now on are charged. */
static void start_group(struct logged_group *group)
{
	if (!group->has_cut && !read_group(group, group->last))
		group->stale = true;
	set_enabled(group, true);
}

/*
 * Starts all the other groups if they fit, or else the first. The kernel's own rotation would not
 * do: a group that is away at a switch cannot tell whose its counts are. Ours comes with a cut.
 *
 * Every group has to be checked. The kernel may have rotated them since the last trial, and then
 * the one that is enabled last pushes an earlier one out.
 */
static void start_others(struct cpu_log *log)
{
	uint64_t *away = alloca(log->nr_groups * sizeof(*away));

	log->turn = 0;
	log->may_fit = false;
	for (size_t i = 1; i < log->nr_groups; i++) {
		away[i] = time_away(&log->group[i]);
		start_group(&log->group[i]);
	}
	for (size_t i = 1; i < log->nr_groups && log->nr_groups > 2 && !log->turn; i++)
		log->turn = time_away(&log->group[i]) != away[i];
	if (!log->turn)
		return;
	for (size_t i = log->nr_groups - 1; i; i--)
		set_enabled(&log->group[i], false);
	start_group(&log->group[1]);
}

int cpu_log_open(struct cpu_log *log)
{
	struct event switches = { .encoding = { PERF_TYPE_SOFTWARE, { SW_CGROUP_SWITCHES } } };
	int ret;

	log->first_usage = accounts_first_usage(log->accounts, cpu_socket(log->plan->machine, log->cpu));
	log->by_cgroup = log->accounts->without_root &&
			 !event_try(log->plan->machine, &switches, log->cpu);
	log->timer_fd = -1;
	ret = open_ring(log);
	if (ret)
		return ret;
	append(log->group, log->nr_groups);
	add_to_first(log, true);
	add_to_first(log, false);
	ret = start_pinned(log);
	if (ret == -EBUSY) {
		log->crowded_out = true;
		close_group(log->group);
		add_to_first(log, false);
		ret = start_pinned(log);
	}
	choose_others(log);
	for (size_t i = 1; i < log->nr_groups && !ret; i++)
		ret = open_group(log, &log->group[i]);
	if (!ret)
		start_others(log);
	return ret;
}

void cpu_log_close(struct cpu_log *log)
{
	for (size_t i = 0; i < log->nr_groups; i++)
		close_group(&log->group[i]);
	free(log->group);
	free_ids(&log->counters);
	ring_close(&log->ring);
	close_fd(log->timer_fd);
	close_fd(log->ring_fd);
}

bool cpu_log_could_pin(const struct cpu_log *log)
{
	const struct event *events[PROBE_MAX_EVENTS];
	size_t nr = 0;

	for (size_t i = 0; log->crowded_out && i < log->counters.nr && nr < ARRAY_SIZE(events); i++) {
		const struct counter *counter = &log->plan->counter[log->counters.id[i]];

		if (log->plan->group[counter->group].pinned && log->plan->group[counter->group].core)
			events[nr++] = &counter->event->event;
	}
	return nr && probe_count(log->plan->machine, events, nr, log->cpu) == nr;
}

/* What a group counted between its last cut and its end of turn is left out. */
static void next_turn(struct cpu_log *log)
{
	set_enabled(&log->group[log->turn], false);
	log->turn = log->turn % (log->nr_groups - 1) + 1;
	if (log->turn == 1 && log->may_fit)
		start_others(log);
	else
		start_group(&log->group[log->turn]);
}

void cpu_log_cut(struct cpu_log *log)
{
	struct logged_group *first = log->group;

	for (struct logged_group *group = first; group < first + log->nr_groups; group++)
		group->has_cut = group->enabled && !log->spoiled && read_group(group, group->cut);
	log->cuts_charged = false;
	log->cut_at = ring_head(&log->ring);

	/* The kernel stops the time of an event whose CPU goes offline, for good. */
	if (!log->ended && (!first->has_cut || first->cut->enabled == log->cut_enabled))
		log->ended = WHY_HOTPLUG;
	log->cut_enabled = first->cut->enabled;
	log->awaits_owner = !log->ended;
}

/* A counter that is not in a running group of each of its CPUs has missed something. */
static void note_sharing(const struct cpu_log *log)
{
	const char **why = log->accounts->coverage[SPAN_INTERVAL].why_shared;

	for (size_t i = 0; i < log->counters.nr; i++) {
		size_t counter = log->counters.id[i];
		const struct group *group = &log->plan->group[log->plan->counter[counter].group];

		if (group->core && group->pinned && log->crowded_out)
			why[counter] = WHY_PINNED;
		else if (!goes_first(group) && log->turn && !why[counter])
			why[counter] = "the columns take turns on the free counters";
	}
}

void cpu_log_ask(struct cpu_log *log)
{
	note_sharing(log);
	if (log->ended)
		return;
	if (log->turn)
		next_turn(log);
	ioctl(log->timer_fd, PERF_EVENT_IOC_REFRESH, 1);
}
