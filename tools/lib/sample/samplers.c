// SPDX-License-Identifier: GPL-2.0
/* Opens, switches and reads the events that sample. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/count/instance.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/sample/samplers.h"

#define MAX_OPENS	100

/* A rate over a shorter time says little. */
#define SHORTEST_NS	NSEC_PER_MSEC

bool is_software(const struct event *event)
{
	return event->encoding.type == PERF_TYPE_SOFTWARE ||
	       event->encoding.type == PERF_TYPE_TRACEPOINT;
}

bool is_clock(const struct event *event)
{
	return event->encoding.type == PERF_TYPE_SOFTWARE &&
	       (event->encoding.config[0] == PERF_COUNT_SW_TASK_CLOCK ||
		event->encoding.config[0] == PERF_COUNT_SW_CPU_CLOCK);
}

int event_try_sampling(struct machine *machine, const struct event *event)
{
	struct perf_event_attr attr = event_attr(event);
	int fd;

	attr.disabled = true;
	attr.sample_period = INT32_MAX;
	fd = perf_open(machine, &attr, 0, -1, -1);
	close_fd(fd);
	return MIN(fd, 0);
}

static const struct event *event_of(const struct samplers *samplers, size_t counter)
{
	return &samplers->plan->counter[counter].event->event;
}

static const struct group *group_of(const struct samplers *samplers, size_t counter)
{
	return &samplers->plan->group[samplers->plan->counter[counter].group];
}

static bool is_leader(const struct samplers *samplers, const struct sampler *sampler)
{
	return *group_of(samplers, sampler->counter)->counter == sampler->counter;
}

static int open_attr(const struct samplers *samplers, const struct sampler *sampler,
		     struct perf_event_attr *attr, int leader)
{
	struct machine *machine = samplers->plan->machine;

	if (sampler->followed.cgroup >= 0)
		return perf_open_cgroup(machine, attr, sampler->followed.cgroup, sampler->cpu, leader);
	return perf_open(machine, attr, sampler->followed.task, sampler->cpu, leader);
}

static int open_sampler(struct samplers *samplers, struct sampler sampler, uint64_t period,
			int leader)
{
	const struct event *event = event_of(samplers, sampler.counter);
	struct sample_source source = { sampler.counter };
	struct perf_event_attr attr = event_attr(event);

	attr.sample_period = period;
	attr.disabled = leader < 0;
	attr.pinned = leader < 0 && group_of(samplers, sampler.counter)->pinned;
	attr.enable_on_exec = leader < 0 && sampler.followed.on_exec;
	attr.inherit = sampler.followed.inherit;
	/* A software event that is asked for its period samples every time, whatever that is. */
	if (is_software(event))
		source.period = period;
	else
		attr.sample_type = PERF_SAMPLE_PERIOD;
	buffers_describe(samplers->buffers, BUFFER_SAMPLES, &attr);

	sampler.fd = open_attr(samplers, &sampler, &attr, leader);
	if (sampler.fd < 0)
		return sampler.fd;
	push(samplers->sampler, samplers->nr, sampler);
	return buffers_join(samplers->buffers, sampler.fd, sampler.cpu, &source);
}

static void close_from(struct samplers *samplers, size_t first)
{
	while (samplers->nr > first)
		close(samplers->sampler[--samplers->nr].fd);
}

static int explain(const struct samplers *samplers, const struct sampler *sampler, int error,
		   struct problem *problem)
{
	const struct graph_event *event = samplers->plan->counter[sampler->counter].event;
	struct machine *machine = samplers->plan->machine;
	const char *why = open_error_text(error);

	if (error == -EACCES && sampler->followed.task > 0 && !event_try(machine, &event->event, -1))
		return fail(problem, "task %d belongs to someone else: run as root",
			    sampler->followed.task);
	if (lacks_any_counter(machine, &event->event, error))
		why = why_no_core_pmu(machine);
	else if (error == -EINVAL && !is_leader(samplers, sampler) &&
		 !event_try_sampling(machine, &event->event))
		why = "it does not fit in its group";
	else if ((error == -EINVAL || error == -EOPNOTSUPP) && !event_try(machine, &event->event, -1))
		why = "it can be counted, but not sampled: try 'nhm-uncore stat'";
	return fail(problem, "%.200s: %s", event->spelling, why);
}

/* A task that forks can trade its context with the child's, which leaves a leader in the wrong one. */
static int open_group(struct samplers *samplers, const struct group *group, struct sampler sampler,
		      const uint64_t *periods, struct problem *problem)
{
	size_t first = samplers->nr, done;
	int ret, tries = 0;

	do {
		for (done = 0, ret = 0; done < group->nr && !ret; done++) {
			sampler.counter = group->counter[done];
			ret = open_sampler(samplers, sampler, periods[sampler.counter],
					   done ? samplers->sampler[first].fd : -1);
		}
		if (!ret)
			return 0;
		close_from(samplers, first);
	} while (done > 1 && sampler.followed.task > 0 && (ret == -EINVAL || ret == -ENODEV) &&
		 ++tries < MAX_OPENS);
	return ret == -ESRCH ? ret : explain(samplers, &sampler, ret, problem);
}

static bool runs_on(const struct samplers *samplers, const struct group *group, int cpu)
{
	for (size_t i = 0; i < group->nr; i++)
		if (!ids_has(target_cpus(samplers->target, group_event(samplers->plan, group, i)->pmu),
			     cpu))
			return false;
	return true;
}

int samplers_add(struct samplers *samplers, struct followed followed, const uint64_t *periods,
		 struct problem *problem)
{
	const struct plan *plan = samplers->plan;
	size_t first = samplers->nr, clock_group = plan->counter[samplers->clock].group;
	int ret = 0;

	for (size_t i = 0; i < samplers->buffers->nr_cpus && !ret; i++) {
		struct sampler sampler = { .followed = followed, .cpu = samplers->buffers->cpu[i].cpu };

		for (size_t j = 0; j < plan->nr_groups && !ret; j++) {
			const struct group *group = &plan->group[(clock_group + j) % plan->nr_groups];

			if (runs_on(samplers, group, sampler.cpu))
				ret = open_group(samplers, group, sampler, periods, problem);
		}
	}
	if (ret)
		close_from(samplers, first);
	return ret;
}

/* Has the clock take the leap in a cgroup's times that lib/count/context.c describes. */
static void skip_cgroup_clock_leap(const struct samplers *samplers, const struct sampler *sampler)
{
	struct perf_event_attr attr = event_attr(event_of(samplers, samplers->clock));

	attr.disabled = true;
	if (sampler->followed.cgroup >= 0 && sampler->counter == samplers->clock)
		close_fd(open_attr(samplers, sampler, &attr, -1));
}

void samplers_enable(struct samplers *samplers, bool on)
{
	struct machine *machine = samplers->plan->machine;

	for (size_t i = 0; i < samplers->nr; i++) {
		const struct sampler *sampler = &samplers->sampler[i];

		if (!is_leader(samplers, sampler) || (on && sampler->followed.on_exec))
			continue;
		machine->ops->enable(machine, sampler->fd, on);
		if (on)
			skip_cgroup_clock_leap(samplers, sampler);
	}
}

void samplers_set_period(struct samplers *samplers, size_t counter, uint64_t period)
{
	for (size_t i = 0; i < samplers->nr; i++)
		if (samplers->sampler[i].counter == counter)
			ioctl(samplers->sampler[i].fd, PERF_EVENT_IOC_PERIOD, &period);
}

/*
 * A task's event is enabled while the task runs on any CPU, but could have counted only while it ran
 * on this one. That is the time of the clock beside it, which never waits for a counter.
 */
void samplers_read(struct samplers *samplers, struct reading *readings)
{
	struct machine *machine = samplers->plan->machine;
	size_t nr_counters = samplers->plan->nr_counters;
	bool of_cpus = samplers->target->kind == TARGET_CPUS;
	struct tally *step __free(array) = NULL;
	uint64_t clock_ns = 0;

	new_array(step, nr_counters);
	memset(readings, 0, nr_counters * sizeof(*readings));
	for (struct sampler *each = samplers->sampler; each < samplers->sampler + samplers->nr; each++) {
		struct reading *reading = &readings[each->counter];
		uint64_t words[READ_WORDS], count, ns;

		/* A pinned event that has lost its counter cannot be read. */
		if (!machine->ops->read(machine, each->fd, words, READ_WORDS)) {
			words[READ_COUNT] = each->count;
			words[READ_RUNNING] = each->running;
			words[READ_ENABLED] = MAX(clock_ns, each->running);
		}
		if (group_of(samplers, each->counter) == group_of(samplers, samplers->clock))
			clock_ns = words[READ_RUNNING];
		reading->opened = true;
		tally_add(&reading->tally, &(struct tally){
			words[READ_COUNT], each->followed.task > 0 ? clock_ns : words[READ_ENABLED],
			words[READ_RUNNING],
		});

		count = words[READ_COUNT] - each->count;
		ns = words[READ_RUNNING] - each->running;
		each->count += count;
		each->running += ns;
		tally_add(&step[each->counter], &(struct tally){ count, ns, ns });
		/* A CPU's time runs while it is idle too, so the busiest one tells the rate. */
		if (of_cpus && ns >= SHORTEST_NS)
			reading->rate = MAX(reading->rate, (double)count / ns);
	}
	for (size_t i = 0; i < nr_counters; i++) {
		readings[i].has_rate = step[i].enabled >= SHORTEST_NS;
		if (readings[i].has_rate)
			readings[i].rate = MAX(readings[i].rate, (double)step[i].count / step[i].enabled);
	}
}

void samplers_close(struct samplers *samplers)
{
	close_from(samplers, 0);
	free(samplers->sampler);
	samplers->sampler = NULL;
}
