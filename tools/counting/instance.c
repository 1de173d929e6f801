// SPDX-License-Identifier: GPL-2.0
/*
 * One open group. Time that an event spent waiting for a counter is scaled up, as the work went on
 * without it. Time in which its CPU or socket was offline is not.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "counting/instance.h"
#include "events/open.h"

/* Longer than an event waits for its turn under multiplexing. */
#define MAX_WAIT_NS	NSEC_PER_SEC

/* Of a multiplexed event, unless the kernel's perf_event_mux_interval_ms is longer. */
#define SHORTEST_TURN_NS	NSEC_PER_MSEC

/* A socket's events stop up to this long before the last of its CPUs has gone. */
#define OFFLINING_NS	(100 * NSEC_PER_MSEC)

#define MAX_OPENS	100

static const struct counter *member(const struct instance *instance, size_t index)
{
	return &instance->plan->counter[instance->group->counter[index]];
}

static bool is_socket(const struct instance *instance)
{
	return event_per_socket(&member(instance, 0)->event->event);
}

static void close_members(struct instance *instance)
{
	for (size_t i = instance->group->nr; i--;) {
		if (instance->slot[i].fd >= 0)
			close(instance->slot[i].fd);
		instance->slot[i].fd = -1;
		memset(instance->slot[i].last, 0, sizeof(instance->slot[i].last));
	}
}

static int open_members(struct instance *instance, size_t *refused)
{
	const struct site *site = &instance->site;

	for (size_t i = 0; i < instance->group->nr; i++) {
		struct perf_event_attr attr = event_attr(&member(instance, i)->event->event);
		int leader = instance->slot[0].fd, fd;

		attr.disabled = !i;
		attr.pinned = !i && instance->group->pinned;
		attr.enable_on_exec = !i && site->on_exec;
		attr.inherit = site->inherit;
		if (site->cgroup >= 0)
			fd = perf_open_cgroup(&attr, site->cgroup, site->cpu, leader);
		else
			fd = perf_open(&attr, site->task ?: -1, site->cpu, leader);
		if (fd < 0) {
			*refused = i;
			close_members(instance);
			return fd;
		}
		instance->slot[i].fd = fd;
	}
	return 0;
}

void instance_init(struct instance *instance)
{
	new_array(instance->slot, instance->group->nr);
	for (size_t i = 0; i < instance->group->nr; i++)
		instance->slot[i].fd = -1;
}

/*
 * Whether a member may have been refused for what its task did once the leader was open. One that
 * forks may trade its context with the child's; a new leader is in the right one. One that exits
 * ends the leader, and opening a new one tells that the task has gone.
 */
static bool leader_may_be_stale(const struct site *site, int error)
{
	return (error == -EINVAL && site->inherit) || (error == -ENODEV && site->task);
}

int instance_open(struct instance *instance, size_t *refused)
{
	int ret, tries = 0;

	instance_init(instance);
	do
		ret = open_members(instance, refused);
	while (leader_may_be_stale(&instance->site, ret) && *refused && ++tries < MAX_OPENS);
	return ret;
}

void free_instance(struct instance *instance)
{
	close_members(instance);
	type_clock_put(instance->clock);
	free(instance->slot);
}

void instance_enable(struct instance *instance)
{
	if (!instance->site.on_exec) {
		type_clock_enable(instance->clock);
		ioctl(instance->slot[0].fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	instance->last_ns = now_ns();
}

void instance_disable(struct instance *instance)
{
	ioctl(instance->slot[0].fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* A pinned event that found no counter reads as the end of a file. */
static bool fetch(struct slot *slot)
{
	uint64_t reading[ARRAY_SIZE(slot->last)];

	slot->interval = (struct tally){};
	if (read(slot->fd, reading, sizeof(reading)) != sizeof(reading))
		return false;
	slot->interval.count = reading[0] - slot->last[0];
	slot->interval.enabled = reading[1] - slot->last[1];
	slot->interval.running = reading[2] - slot->last[2];
	memcpy(slot->last, reading, sizeof(reading));
	return true;
}

/* The clock is read last, so an event that has never waited is seen to be complete. */
static void discount_other_types(struct instance *instance)
{
	uint64_t away = type_clock_away_ns(instance->clock);

	for (size_t i = 0; instance->clock && i < instance->group->nr; i++) {
		struct slot *slot = &instance->slot[i];
		uint64_t idle = slot->last[1] - slot->last[2];
		uint64_t waited = MAX(idle - MIN(idle, away), slot->waited_ns);

		slot->interval.enabled = slot->interval.running + waited - slot->waited_ns;
		slot->waited_ns = waited;
	}
}

uint64_t instance_task_ns(const struct instance *instance)
{
	const struct slot *slot = instance->slot;

	return (instance->clock ? slot->last[1] - instance->start_ns : slot->total.enabled) +
	       slot->total.absent;
}

bool instance_has_run(struct instance *instance)
{
	return !fetch(instance->slot) || instance->slot->last[1];
}

void instance_restart(struct instance *instance)
{
	for (size_t i = 0; i < instance->group->nr; i++)
		fetch(&instance->slot[i]);
	discount_other_types(instance);
	instance->start_ns = instance->slot->last[1];
	instance->last_ns = now_ns();
}

/*
 * The kernel stops both times of an event that has ended, which then looks fully counted.
 * Only our own clock shows the gap; the margin is for the two clocks running apart.
 */
uint64_t time_after_end(uint64_t enabled, uint64_t elapsed)
{
	return enabled + elapsed / 100 + NSEC_PER_MSEC < elapsed ? elapsed - enabled : 0;
}

static void check_cpu(struct instance *instance, struct tally *step, uint64_t elapsed)
{
	step->absent = time_after_end(step->enabled, elapsed);
	instance->ended |= !step->enabled && step->absent;
}

static void check_socket(struct instance *instance, struct tally *step, struct presence *presence)
{
	uint64_t left_ns, there = 0, running = MAX(step->running, 0);

	if (running >= step->enabled)
		return;
	if (!instance->ended) {
		left_ns = presence_socket_left(presence, instance->site.socket);
		if (!left_ns)
			return;
		there = left_ns - MIN(left_ns, instance->last_ns);
	}
	there = there < running + OFFLINING_NS ? running : MIN(there, step->enabled);
	step->absent += step->enabled - there;
	step->enabled = there;
	instance->ended = true;
}

static void check_cgroup(struct instance *instance, struct tally *step, struct presence *presence,
			 uint64_t until)
{
	uint64_t left_ns = instance->ended ? instance->last_ns :
			   presence_cpu_left(presence, instance->site.cpu);

	if (!left_ns || left_ns >= until)
		return;
	step->absent = until - MAX(left_ns, instance->last_ns);
	instance->ended = true;
}

static long double scaled(const struct tally *tally)
{
	if (tally->running <= 0)
		return 0;
	if ((uint64_t)tally->running >= tally->enabled)
		return tally->count;
	return (long double)tally->count * tally->enabled / tally->running;
}

/*
 * An interval may end just after a group's turn has begun. Scaled up to the whole wait, the
 * error of that sliver would stay in the count for good, so it waits for the rest of the turn.
 */
static bool has_had_a_turn(const struct slot *leader)
{
	uint64_t enabled = leader->waiting.enabled + leader->interval.enabled;
	int64_t running = leader->waiting.running + leader->interval.running;

	return running >= (int64_t)MIN(enabled / 8, SHORTEST_TURN_NS) ||
	       leader->stale_ns + leader->interval.enabled >= MAX_WAIT_NS;
}

/* A cgroup does not run on a CPU that has gone, so its total there does not go out of date. */
static void keep_up(struct slot *slot, bool of_cgroup, bool had_a_turn)
{
	add_tally(&slot->total, &slot->interval);
	add_tally(&slot->waiting, &slot->interval);
	slot->stale_ns += slot->interval.enabled + (of_cgroup ? 0 : slot->interval.absent);
	if (had_a_turn && slot->waiting.running > 0) {
		slot->so_far += scaled(&slot->waiting);
		slot->stale_ns = 0;
	}
	if (!slot->stale_ns || slot->stale_ns >= MAX_WAIT_NS)
		slot->waiting = (struct tally){};
}

/* Only a new event counts on a CPU or socket that has come back. */
static void reopen(struct instance *instance)
{
	struct site *site = &instance->site;
	int cpu = site->cpu;
	size_t refused;

	if (is_socket(instance) && cpu_socket(cpu) < 0) {
		struct ids cpus __free(ids) = pmu_cpus(member(instance, 0)->event->event.pmu);

		cpu = cpu_in_die(&cpus, site->socket, site->die);
	}
	if (cpu_socket(cpu) < 0)
		return;
	site->cpu = cpu;
	close_members(instance);
	instance->ended = open_members(instance, &refused);
	if (!instance->ended)
		instance_enable(instance);
}

/*
 * Each member is read a little later than the one before. Scaled up to times of their own, the
 * counts of a group that takes turns would no longer have the ratios in which they were counted.
 */
static void scale_like(struct tally *step, const struct tally *leader)
{
	if (leader->running < (int64_t)leader->enabled &&
	    step->running < (int64_t)MIN(step->enabled, leader->enabled))
		step->enabled = leader->enabled;
}

void instance_read(struct instance *instance, struct presence *presence, uint64_t stopped_ns)
{
	uint64_t until = stopped_ns ?: now_ns();
	uint64_t elapsed = until - MIN(until, instance->last_ns);
	const struct site *site = &instance->site;
	bool fetched = true, had_a_turn = false;

	/* The members are read in a row, so that they cover nearly the same time. */
	for (size_t i = 0; i < instance->group->nr; i++)
		fetched &= fetch(&instance->slot[i]);
	instance->slept = fetched && !instance->slot->interval.enabled;
	discount_other_types(instance);
	for (size_t i = 1; i < instance->group->nr; i++)
		scale_like(&instance->slot[i].interval, &instance->slot->interval);

	for (struct slot *slot = instance->slot; slot < instance->slot + instance->group->nr; slot++) {
		if (!fetched)
			slot->interval = (struct tally){ .absent = elapsed ?: 1 };
		else if (site->cgroup >= 0)
			check_cgroup(instance, &slot->interval, presence, until);
		else if (!site->task)
			check_cpu(instance, &slot->interval, elapsed);
		if (is_socket(instance))
			check_socket(instance, &slot->interval, presence);
		if (slot == instance->slot)
			had_a_turn = has_had_a_turn(slot);
		keep_up(slot, fetched && site->cgroup >= 0, had_a_turn);
	}
	instance->ended |= !fetched;
	if (instance->ended && !stopped_ns && !site->task)
		reopen(instance);
	instance->last_ns = now_ns();
}

bool instance_skip_idle(struct instance *instance, const struct instance *before)
{
	if (!instance->site.task || instance->site.task != before->site.task || !before->slept ||
	    instance->ended)
		return false;
	instance->slept = true;
	for (size_t i = 0; i < instance->group->nr; i++)
		instance->slot[i].interval = (struct tally){};
	return true;
}

void instance_add(const struct instance *instance, enum span span, double share, struct sum *sums)
{
	for (size_t i = 0; i < instance->group->nr; i++) {
		const struct slot *slot = &instance->slot[i];
		const struct tally *total = &slot->total;
		const struct tally *tally = span == SPAN_INTERVAL ? &slot->interval : total;
		struct sum *sum = &sums[instance->group->counter[i]];
		double running = MIN(MAX(tally->running, 0), (int64_t)tally->enabled);

		sum->nr++;
		sum->amount += span == SPAN_SO_FAR ? slot->so_far : scaled(tally);
		if (span != SPAN_SO_FAR || slot->stale_ns < MAX_WAIT_NS)
			sum->running += running * share;
		/* No time passes for a task that sleeps, but nor does it for one that was lost. */
		sum->wanted += MAX(tally->enabled + tally->absent, share < 1);
		sum->broken |= member(instance, i)->unbroken &&
			       (total->absent || total->running < (int64_t)total->enabled);
	}
}
