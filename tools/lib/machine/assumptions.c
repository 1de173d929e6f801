// SPDX-License-Identifier: GPL-2.0
/* Detects changes of the machine under a measurement: hotplug, suspend, cgroups and new PMUs. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/machine/assumptions.h"

/* Room for a list of 8,192 CPUs of which every other is offline. */
#define TEXT_BYTES	(20 << 10)

#define SUSPEND_WAITS	20
#define SUSPEND_WAIT_US	5000

/*
 * Every hotplug and every new PMU changes uevent_seqnum. The list of online CPUs changes a little
 * sooner.
 */
static const char * const files[] = { "/sys/kernel/uevent_seqnum", CPU_DIR "/online" };

static int open_file(struct machine *machine, const char *name)
{
	char *path __free(text) = name ? format("%s%s", machine->root, name) : NULL;

	return path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/*
 * The clocks miss a suspend of under a second. The kernel's count of suspends catches it, a moment
 * late.
 */
static bool suspend_was_counted(struct assumptions *assumptions)
{
	char text[sizeof(assumptions->suspends)] = "";

	if (assumptions->suspends_fd < 0 ||
	    pread(assumptions->suspends_fd, text, sizeof(text) - 1, 0) < 0 ||
	    !strcmp(text, assumptions->suspends))
		return false;
	memcpy(assumptions->suspends, text, sizeof(text));
	return true;
}

/*
 * A suspend takes every CPU but the first offline and back, and is counted only after the tasks
 * have been thawed. If the CPUs look like that, this gives the count a moment to follow.
 */
static bool suspend_is_ending(struct assumptions *assumptions, const struct ids *changed)
{
	const struct ids *online = &assumptions->online;

	for (size_t i = 1; i < online->nr; i++)
		if (!ids_has(changed, online->id[i]))
			return false;
	for (int waits = 0; online->nr > 1 && waits < SUSPEND_WAITS; waits++) {
		if (suspend_was_counted(assumptions))
			return true;
		usleep(SUSPEND_WAIT_US);
	}
	return false;
}

/*
 * CLOCK_BOOTTIME runs during a suspend, and the monotonic clock does not. Reading the monotonic
 * clock before and after it bounds their difference.
 */
static bool has_slept(struct assumptions *assumptions)
{
	struct machine *machine = assumptions->machine;
	uint64_t before = machine_now(machine), boot = machine->ops->clock(machine, CLOCK_BOOTTIME);
	int64_t most = boot - before;
	bool slept;

	assumptions->checked_ns = machine_now(machine);
	slept = (int64_t)(boot - assumptions->checked_ns) > assumptions->asleep_ns;
	assumptions->asleep_ns = slept ? most : MIN(most, assumptions->asleep_ns);
	return suspend_was_counted(assumptions) || slept;
}

static ino_t inode_of(const char *path)
{
	struct stat info;

	return !path || stat(path, &info) ? 0 : info.st_ino;
}

/* Adds up each column of /proc/softirqs, which lists the offline CPUs too. */
static void add_softirqs(struct machine *machine, const struct ids *online, uint64_t *mark, size_t nr)
{
	char *text __free(text) = read_text("%s/proc/softirqs", machine->root);

	for (char *at = text; at && (at = strchr(at, ':'));) {
		at++;
		for (size_t cpu = 0; cpu < nr && *at == ' '; cpu++) {
			uint64_t count = strtoull(at, &at, 10);

			mark[cpu] += ids_has(online, cpu) ? 0 : count;
		}
	}
}

/*
 * Gives each CPU a number that changes if the CPU goes offline or online and back. For an online
 * CPU it is the inode of its topology folder, which sysfs creates anew. For an offline CPU it is
 * its count of softirqs.
 */
static void take_marks(struct machine *machine, const struct ids *online, uint64_t *mark, size_t nr)
{
	for (size_t i = 0; i < online->nr && (size_t)online->id[i] < nr; i++) {
		char *path __free(text) = format("%s" CPU_DIR "/cpu%d/topology", machine->root,
						 online->id[i]);

		mark[online->id[i]] = inode_of(path);
	}
	if (online->nr < nr)
		add_softirqs(machine, online, mark, nr);
}

static void compare_cpus(struct assumptions *assumptions, struct ids *changed)
{
	struct ids online = online_cpus(assumptions->machine);
	char *last __free(text) = format(CPU_DIR "/cpu%d/topology/core_id",
					 online.nr ? online.id[online.nr - 1] : 0);
	uint64_t *mark;

	close_fd(assumptions->last_cpu_fd);
	assumptions->last_cpu_fd = open_file(assumptions->machine, last);
	if (new_array(mark, assumptions->nr_marks))
		take_marks(assumptions->machine, &online, mark, assumptions->nr_marks);
	for (size_t cpu = 0; mark && assumptions->mark && cpu < assumptions->nr_marks; cpu++)
		if (mark[cpu] != assumptions->mark[cpu] ||
		    ids_has(&online, cpu) != ids_has(&assumptions->online, cpu))
			ids_add(changed, cpu);
	free(assumptions->mark);
	free_ids(&assumptions->online);
	assumptions->mark = mark;
	assumptions->online = online;
}

static bool is_new_pmu(const struct assumptions *assumptions, const char *name)
{
	const struct pmu *pmu = pmu_find(assumptions->machine, name);
	char *cpus __free(text) = NULL;

	if (names_has(&assumptions->new_pmus, name))
		return false;
	if (pmu && !pmu->per_socket && !pmu->has_cpus)
		cpus = read_text("%s/cpus", pmu->path);
	return !pmu || (cpus && *cpus);
}

/* Only new PMUs are looked for. The loss of a PMU shows when its events are read. */
static bool find_new_pmus(struct assumptions *assumptions)
{
	struct names all __free(names) = read_folder("%s" PMU_ROOT, assumptions->machine->root);
	size_t before = assumptions->new_pmus.nr;

	for (size_t i = 0; i < all.nr; i++)
		if (is_new_pmu(assumptions, all.name[i]))
			names_add_copy(&assumptions->new_pmus, all.name[i]);
	return assumptions->new_pmus.nr > before;
}

bool assumptions_lack_pmu(const struct assumptions *assumptions, const struct pmu *pmu)
{
	size_t length = pmu ? pmu_family_length(pmu->name) : 0;

	for (size_t i = 0; pmu && i < assumptions->new_pmus.nr; i++) {
		const char *name = assumptions->new_pmus.name[i];

		if (pmu->is_core_type ? !!pmu_find(assumptions->machine, name) :
		    pmu_family_length(name) == length && !strncmp(name, pmu->name, length))
			return true;
	}
	return false;
}

static bool files_differ(struct assumptions *assumptions)
{
	char text[TEXT_BYTES];
	size_t used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		ssize_t length = pread(assumptions->fd[i], text + used, sizeof(text) - 1 - used, 0);

		used += MAX(length, 0);
	}
	text[used] = '\0';
	if (!strcmp(text, assumptions->seen))
		return false;
	memcpy(assumptions->seen, text, used + 1);
	return true;
}

void assumptions_init(struct assumptions *assumptions, struct machine *machine, bool cpus)
{
	char *list __free(text) = cpus ? read_text("%s" CPU_DIR "/possible", machine->root) : NULL;
	struct ids possible __free(ids) = parse_cpus(list);

	*assumptions = (struct assumptions){ machine, .asleep_ns = INT64_MAX, .last_cpu_fd = -1 };
	assumptions->suspends_fd = open_file(machine, "/sys/power/suspend_stats/success");
	has_slept(assumptions);
	if (!possible.nr || !new_array(assumptions->seen, TEXT_BYTES))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assumptions->fd[i] = open_file(machine, files[i]);
	assumptions->nr_marks = possible.id[possible.nr - 1] + 1;
	files_differ(assumptions);
	compare_cpus(assumptions, NULL);
}

void assume_cgroup(struct assumptions *assumptions, const char *path, int fd)
{
	struct stat info = {};

	fstat(fd, &info);
	push(assumptions->cgroup, assumptions->nr_cgroups, { must(strdup(path)), info.st_ino });
}

static bool any_changes(const struct machine_changes *changes)
{
	return changes->suspended || changes->new_pmu || changes->cpus.nr || changes->cgroups.nr;
}

bool assumptions_check(struct assumptions *assumptions, struct machine_changes *changes)
{
	bool slept, cpu_left, differ;
	char byte;

	if (!any_changes(changes))
		changes->since_ns = assumptions->checked_ns;
	cpu_left = assumptions->last_cpu_fd >= 0 && pread(assumptions->last_cpu_fd, &byte, 1, 0) < 0;
	differ = assumptions->seen && files_differ(assumptions);
	/* Only a suspend takes CPUs offline and back without a uevent. */
	slept = has_slept(assumptions) || (cpu_left && !differ);
	changes->suspended |= slept;
	if (assumptions->seen && (differ || slept)) {
		compare_cpus(assumptions, &changes->cpus);
		if (cpu_left && !slept && suspend_is_ending(assumptions, &changes->cpus))
			changes->suspended = true;
		changes->new_pmu |= find_new_pmus(assumptions);
	}
	for (size_t i = 0; i < assumptions->nr_cgroups; i++) {
		ino_t id = inode_of(assumptions->cgroup[i].path);

		if (id != assumptions->cgroup[i].id)
			ids_add(&changes->cgroups, i);
		assumptions->cgroup[i].id = id;
	}
	return any_changes(changes);
}

void free_machine_changes(struct machine_changes *changes)
{
	free_ids(&changes->cpus);
	free_ids(&changes->cgroups);
	*changes = (struct machine_changes){};
}

void free_assumptions(struct assumptions *assumptions)
{
	for (size_t i = 0; assumptions->seen && i < ARRAY_SIZE(files); i++)
		close_fd(assumptions->fd[i]);
	if (assumptions->machine) {
		close_fd(assumptions->suspends_fd);
		close_fd(assumptions->last_cpu_fd);
	}
	while (assumptions->nr_cgroups)
		free(assumptions->cgroup[--assumptions->nr_cgroups].path);
	free(assumptions->cgroup);
	free(assumptions->seen);
	free(assumptions->mark);
	free_ids(&assumptions->online);
	free_names(&assumptions->new_pmus);
	*assumptions = (struct assumptions){};
}
