// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a profile's events on all of its target.
 *
 * Threads are listed before any event is opened, so none gets its events twice. One that starts
 * meanwhile may get none, and the kernel does not say. The whole attempt is then made again.
 */
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/sample/follow.h"

#define MAX_ATTEMPTS	4

/* Beyond this many events, better periods are not worth the time that opening takes. */
#define MAX_REOPENED	65536

/* How long a thread takes to appear once its creator has passed its events on. */
#define BIRTH_US	1000

static int add_trackers(struct profile *profile, struct followed followed, struct problem *problem)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = true,
		.inherit = followed.inherit, .disabled = followed.on_exec,
		.enable_on_exec = followed.on_exec,
	};
	int ret = 0;

	buffers_describe(&profile->buffers, BUFFER_TASKS, &attr);
	for (size_t i = 0; i < profile->buffers.nr_cpus && !ret; i++) {
		int cpu = profile->buffers.cpu[i].cpu;
		int fd = perf_open(profile->tasks.machine, &attr, followed.task, cpu, -1);

		if (fd >= 0)
			ids_add(&profile->trackers, fd);
		ret = fd < 0 ? fd : buffers_join(&profile->buffers, fd, cpu, NULL);
	}
	if (ret == -EACCES && followed.task > 0)
		return fail(problem, "task %d belongs to someone else: run as root", followed.task);
	return ret && ret != -ESRCH ? fail(problem, "cannot sample: %s", open_error_text(ret)) : 0;
}

static int add_samplers(struct profile *profile, struct samplers *samplers, struct followed followed,
			struct problem *problem)
{
	uint64_t *periods __free(array) = NULL;
	int ret;

	new_array(periods, samplers->plan->nr_counters);
	for (size_t i = 0; i < samplers->plan->nr_counters; i++)
		periods[i] = profile->counter[i].period;
	ret = samplers_add(samplers, followed, periods, problem);
	buffers_drain(&profile->buffers, machine_now(profile->tasks.machine));
	return ret == -ESRCH ? 0 : ret;
}

/* The samples of a cgroup include those of the ones below it. */
static bool is_inside_another(const struct target *target, size_t index)
{
	char *own __free(text) = realpath(target->cgroup_paths.name[index], NULL);

	for (size_t i = 0; own && i < target->cgroup_paths.nr; i++) {
		char *other __free(text) = realpath(target->cgroup_paths.name[i], NULL);

		if (other && starts_with(own, other) &&
		    (own[strlen(other)] == '/' || (!own[strlen(other)] && i < index)))
			return true;
	}
	return false;
}

/* On @threads, if the target is tasks. */
static int open_samplers(struct profile *profile, struct samplers *samplers,
			 const struct ids *threads, struct problem *problem)
{
	const struct target *target = samplers->target;
	int ret = 0;

	if (target->kind == TARGET_CPUS)
		return add_samplers(profile, samplers, (struct followed){ -1, -1 }, problem);
	for (size_t i = 0; i < target->nr_cgroup_fds && !ret; i++)
		if (!is_inside_another(target, i))
			ret = add_samplers(profile, samplers,
					   (struct followed){ -1, target->cgroup_fd[i] }, problem);
	for (size_t i = 0; i < threads->nr && !ret; i++)
		ret = add_samplers(profile, samplers, (struct followed){
			threads->id[i], -1, target->kind != TARGET_THREADS }, problem);
	return ret;
}

/* A mapping can be made on any CPU, and before its task joins a cgroup. */
static int follow_cpus(struct profile *profile, struct problem *problem)
{
	struct names entries __free(names) = {};

	if (open_samplers(profile, &profile->samplers, &(struct ids){}, problem) ||
	    add_trackers(profile, (struct followed){ -1, -1 }, problem))
		return -1;
	entries = read_folder("%s/proc", profile->tasks.machine->root);
	for (size_t i = 0; i < entries.nr; i++) {
		if (atoi(entries.name[i]) > 0)
			tasks_read(&profile->tasks, atoi(entries.name[i]));
		buffers_drain(&profile->buffers, machine_now(profile->tasks.machine));
	}
	tasks_name(&profile->tasks, 0, 0, "idle", false);
	return 0;
}

static pid_t process_of(struct machine *machine, pid_t tid)
{
	char *status __free(text) = read_text("%s/proc/%d/status", machine->root, tid);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;

	return line ? atoi(line + strlen("\nTgid:")) : tid;
}

static struct ids all_threads(struct machine *machine, const struct ids *pids)
{
	struct ids all = {};

	for (size_t i = 0; i < pids->nr; i++) {
		struct ids threads __free(ids) = threads_of(machine, pids->id[i]);

		for (size_t j = 0; j < threads.nr; j++)
			ids_add(&all, threads.id[j]);
	}
	return all;
}

/* Any thread can map code for the others, so all are tracked even if only some are sampled. */
static int attach_once(struct profile *profile, const struct ids *pids, struct problem *problem)
{
	const struct target *target = &profile->session.target;
	struct ids before __free(ids) = all_threads(target->machine, pids), after __free(ids) = {};
	const struct ids *sampled = target->kind == TARGET_THREADS ? &target->tasks : &before;

	follow_nothing(profile);
	for (size_t i = 0; i < before.nr; i++)
		if (add_trackers(profile, (struct followed){ before.id[i], -1, true }, problem))
			return -1;
	if (open_samplers(profile, &profile->samplers, sampled, problem))
		return -1;

	usleep(BIRTH_US);
	after = all_threads(target->machine, pids);
	profile->missed = 0;
	for (size_t i = 0; i < after.nr && target->kind != TARGET_THREADS; i++)
		profile->missed += !ids_has(&before, after.id[i]);
	return 0;
}

static int follow_running(struct profile *profile, struct problem *problem)
{
	const struct target *target = &profile->session.target;
	struct ids pids __free(ids) = {};
	int attempts = 0;

	for (size_t i = 0; i < target->tasks.nr; i++)
		ids_add(&pids, process_of(target->machine, target->tasks.id[i]));
	do {
		if (attach_once(profile, &pids, problem))
			return -1;
	} while (profile->missed && ++attempts < MAX_ATTEMPTS);
	if (!profile->samplers.nr)
		return fail(problem, "task %d has ended", *target->tasks.id);
	for (size_t i = 0; i < pids.nr; i++)
		tasks_read(&profile->tasks, pids.id[i]);
	return 0;
}

int follow_target(struct profile *profile, pid_t command, struct problem *problem)
{
	struct followed followed = { command, -1, true, true };

	if (!target_is_tasks(&profile->session.target))
		return follow_cpus(profile, problem);
	if (profile->session.target.kind != TARGET_COMMAND)
		return follow_running(profile, problem);
	return add_trackers(profile, followed, problem) ?:
	       add_samplers(profile, &profile->samplers, followed, problem);
}

static bool inherits(const struct profile *profile)
{
	return profile->session.target.kind <= TARGET_PROCESSES;
}

bool follows_by_inheritance(const struct profile *profile)
{
	return inherits(profile) && profile->tasks.forks != profile->forks;
}

static void switch_to(struct profile *profile, struct samplers *fresh)
{
	struct machine *machine = profile->tasks.machine;
	uint64_t paused_ns = machine_now(machine);
	struct samplers old = profile->samplers;

	samplers_enable(&old, false);
	samplers_enable(fresh, true);
	profile->paused_ns += (machine_now(machine) - paused_ns) / 2;
	samplers_read(&old, profile->reading);
	for (size_t i = 0; i < old.plan->nr_counters; i++)
		tally_add(&profile->counter[i].tally, &profile->reading[i].tally);
	profile->samplers = *fresh;
	*fresh = old;
}

bool follow_anew(struct profile *profile)
{
	struct samplers fresh = profile->samplers;
	struct ids alive __free(ids) = {};
	uint64_t forks = profile->tasks.forks;
	struct problem ignored;
	bool complete;

	fresh.sampler = NULL;
	fresh.nr = 0;
	if (inherits(profile))
		alive = tasks_alive(&profile->tasks);
	if (alive.nr * profile->buffers.nr_cpus * fresh.plan->nr_counters > MAX_REOPENED)
		return false;
	complete = !open_samplers(profile, &fresh, inherits(profile) ? &alive : &fresh.target->tasks,
				  &ignored) && fresh.nr;
	if (inherits(profile)) {
		usleep(BIRTH_US);
		buffers_drain(&profile->buffers, machine_now(profile->tasks.machine));
		complete &= forks == profile->tasks.forks && !profile->buffers.overflows[BUFFER_TASKS];
	}
	if (complete) {
		switch_to(profile, &fresh);
		profile->forks = forks;
	}
	samplers_close(&fresh);
	return complete;
}

void follow_nothing(struct profile *profile)
{
	samplers_close(&profile->samplers);
	while (profile->trackers.nr)
		close(profile->trackers.id[--profile->trackers.nr]);
}
