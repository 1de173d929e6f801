// SPDX-License-Identifier: GPL-2.0
/*
 * Asks the kernel whether events can be counted at the same time.
 *
 * It accepts any group that fits an empty PMU, even if the NMI watchdog or someone's pinned event
 * will never let it run. A pinned group that finds no room reads as the end of a file, though.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/plan/probe.h"

enum answer { RUNS, WAITS, REFUSED };

/* How a group is tried: it may take counters from unpinned ones, may not, or is never enabled. */
enum trial { PINNED, FLEXIBLE, DISABLED };

static int open_trial(struct machine *machine, const struct event *event, int cpu, int leader,
		      bool pinned)
{
	struct perf_event_attr attr = event_attr(event);

	attr.pinned = leader < 0 && pinned;
	attr.disabled = leader < 0;
	return perf_open(machine, &attr, cpu < 0 ? 0 : -1, cpu, leader);
}

static enum answer ask_here(struct machine *machine, const struct event * const *events, size_t nr,
			    int cpu, enum trial trial)
{
	int fd[PROBE_MAX_EVENTS] = { -1 };
	enum answer answer = REFUSED;
	uint64_t reading[3];
	size_t done;

	for (done = 0; done < MIN(nr, PROBE_MAX_EVENTS); done++) {
		fd[done] = open_trial(machine, events[done], cpu, fd[0], trial == PINNED);
		if (fd[done] < 0)
			break;
	}
	if (done == nr && trial == DISABLED)
		answer = RUNS;
	else if (done == nr && machine->ops->enable(machine, fd[0], true))
		answer = machine->ops->read(machine, fd[0], reading, 3) &&
			 (trial == PINNED || reading[2] || !reading[1]) ? RUNS : WAITS;
	while (done)
		close(fd[--done]);
	return answer;
}

/* This thread's events wait without a complaint while it is on another type of core. */
static enum answer try(struct machine *machine, const struct event * const *events, size_t nr,
		       int cpu, enum trial trial)
{
	struct ids cpus __free(ids) = {};
	cpu_set_t before, of_type;
	enum answer answer;

	/* Such a driver takes no groups. */
	if (pmu_fragile(machine, events[0]->encoding.type))
		return nr > 1 ? REFUSED : RUNS;
	if (cpu >= 0 || trial == DISABLED || !pmu_is_core_type(events[0]->pmu) ||
	    sched_getaffinity(0, sizeof(before), &before))
		return ask_here(machine, events, nr, cpu, trial);
	cpus = pmu_cpus(machine, events[0]->pmu);
	CPU_ZERO(&of_type);
	for (size_t i = 0; i < cpus.nr; i++)
		CPU_SET(cpus.id[i], &of_type);
	sched_setaffinity(0, sizeof(of_type), &of_type);
	answer = ask_here(machine, events, nr, cpu, trial);
	sched_setaffinity(0, sizeof(before), &before);
	return answer;
}

static enum answer ask(struct machine *machine, const struct event * const *events, size_t nr, int cpu)
{
	return try(machine, events, nr, cpu, PINNED);
}

bool probe_fits_empty(struct machine *machine, const struct event * const *events, size_t nr, int cpu)
{
	return try(machine, events, nr, cpu, DISABLED) == RUNS;
}

/* Any user can open the folder of the PMUs, and so take or see a lock on it. */
static int lock_pmus(struct machine *machine, int kind, bool *held)
{
	char *path __free(text) = format("%s" PMU_ROOT, machine->root);
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	*held = fd >= 0 && flock(fd, kind | LOCK_NB) && errno == EWOULDBLOCK;
	return fd;
}

int probe_announce_turns(struct machine *machine)
{
	bool held;

	return lock_pmus(machine, LOCK_SH, &held);
}

bool probe_needs_pinning(struct machine *machine, const struct event * const *events, size_t nr)
{
	bool announced;
	int fd = lock_pmus(machine, LOCK_EX, &announced);

	close_fd(fd);
	return (announced || try(machine, events, nr, -1, FLEXIBLE) == WAITS) &&
	       ask(machine, events, nr, -1) == RUNS;
}

size_t probe_count(struct machine *machine, const struct event * const *events, size_t nr, int cpu)
{
	size_t fit = 0;

	while (fit < nr && ask(machine, events, fit + 1, cpu) == RUNS)
		fit++;
	return fit;
}

/*
 * Where one of them cannot run even alone, a smaller group would gain nothing. On POWER it
 * would: that one's own counter is taken, and the others may well be free.
 */
static bool fits_on(struct machine *machine, const struct event * const *events, size_t nr, int cpu)
{
	enum answer answer = ask(machine, events, nr, cpu);

	if (answer != WAITS || machine_processor(machine)->bound_counters)
		return answer == RUNS;
	for (size_t i = 0; i < nr; i++)
		if (ask(machine, &events[i], 1, cpu) == WAITS)
			return true;
	return false;
}

/* NULL if this thread has to stand in for them. */
static const struct ids *cpus_for(struct prober *prober, const struct event *event)
{
	if (!prober->asked)
		prober->on_cpus = may_count_cpus(prober->target->machine);
	prober->asked = true;
	return prober->on_cpus ? target_cpus(prober->target, event->pmu) : NULL;
}

bool probe_fits(struct prober *prober, const struct event * const *events, size_t nr)
{
	struct machine *machine = prober->target->machine;
	const struct ids *cpus = cpus_for(prober, events[0]);

	if (!cpus)
		return fits_on(machine, events, nr, -1);
	for (size_t i = 0; i < cpus->nr; i++)
		if ((!i || event_per_socket(events[0]) || ids_has(&prober->crowded, cpus->id[i])) &&
		    !fits_on(machine, events, nr, cpus->id[i]))
			return false;
	return true;
}

bool probe_fits_everywhere(struct prober *prober, const struct event * const *events, size_t nr)
{
	const struct ids *cpus = cpus_for(prober, events[0]);

	for (size_t i = 1; cpus && !event_per_socket(events[0]) && i < cpus->nr; i++) {
		if (!ids_has(&prober->crowded, cpus->id[i]) && !fits_on(prober->target->machine,
									events, nr, cpus->id[i])) {
			ids_add(&prober->crowded, cpus->id[i]);
			return false;
		}
	}
	return true;
}

void probe_hold(struct prober *prober, const struct event *event)
{
	struct machine *machine = prober->target->machine;
	const struct ids *cpus = cpus_for(prober, event);

	for (size_t i = 0; i < (cpus ? cpus->nr : 1) && !pmu_fragile(machine, event->encoding.type); i++) {
		int fd = open_trial(machine, event, cpus ? cpus->id[i] : -1, -1, true);

		if (fd >= 0 && push(prober->held, prober->nr_held, fd))
			machine->ops->enable(machine, fd, true);
		else
			close_fd(fd);
	}
}

void probe_release(struct prober *prober)
{
	while (prober->nr_held)
		close(prober->held[--prober->nr_held]);
}

void free_prober(struct prober *prober)
{
	probe_release(prober);
	free(prober->held);
	free_ids(&prober->crowded);
}
