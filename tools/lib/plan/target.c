// SPDX-License-Identifier: GPL-2.0
/* What is measured: a command, running tasks, CPUs or cgroups. */
#include <fcntl.h>
#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/names/names.h"
#include "lib/names/patterns.h"
#include "lib/plan/target.h"
#include "lib/util/map.h"

struct pmu_cpus {
	const struct pmu *pmu;
	struct ids cpus;
	struct pmu_cpus *next;
};

struct cgroup_search {
	const char *mount;
	struct namer namer;
	struct map inodes;	/* of those that were added: 1 if by a pattern */
};

/* Version 1's perf_event hierarchy, where one is mounted, takes the controller from version 2. */
char *cgroup_mount(struct machine *machine)
{
	char *table __free(text) = format("%s/proc/self/mounts", machine->root);
	FILE *mounts = setmntent(table, "re");
	struct mntent *entry;
	char *path = NULL;

	while (mounts && (entry = getmntent(mounts))) {
		if ((!strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event")) ||
		    (!strcmp(entry->mnt_type, "cgroup2") && !path)) {
			free(path);
			path = must(strdup(entry->mnt_dir));
		}
	}
	if (mounts)
		endmntent(mounts);
	return path;
}

/* A cgroup that a pattern matches may be gone by now, or be listed already. */
static int add_cgroup(struct target *target, struct cgroup_search *search, const char *name,
		      bool matched, struct problem *problem)
{
	const char *mount = search->mount;
	size_t length = strlen(mount), *listed;
	bool whole = !strncmp(name, mount, length) && (!name[length] || name[length] == '/');
	char *path __free(text) = whole ? format("%s", name) : format("%s/%s", mount, name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat info = {};

	if (fd < 0 && matched && errno == ENOENT)
		return 0;
	if (fd < 0)
		return fail(problem, "no cgroup '%.200s' under %s: %s", name, mount, strerror(errno));
	fstat(fd, &info);
	listed = map_find(&search->inodes, &info.st_ino, sizeof(info.st_ino));
	if (listed && (matched || *listed)) {
		close(fd);
		return 0;
	}
	map_set(&search->inodes, &info.st_ino, sizeof(info.st_ino), matched);
	push(target->cgroup_fd, target->nr_cgroup_fds, fd);
	names_add_copy(&target->cgroups, name);
	names_add_copy(&target->cgroup_paths, path);
	push(target->cgroup_names.name, target->cgroup_names.nr, namer_text(&search->namer, name));
	if (!matched && faccessat(fd, "cgroup.procs", F_OK, 0))
		return fail(problem, "'%.200s' is not a cgroup", name);
	return 0;
}

static int add_matches(struct target *target, struct cgroup_search *search, const char *pattern,
		       struct problem *problem)
{
	struct names found __free(names) = cgroup_expand(search->mount, pattern);

	for (size_t i = 0; i < found.nr; i++)
		if (add_cgroup(target, search, found.name[i], true, problem))
			return -1;
	if (!found.nr || !target->cgroups.nr)
		return fail(problem, "no cgroup under %s matches '%.200s'", search->mount, pattern);
	return 0;
}

static int open_cgroups(struct target *target, struct problem *problem)
{
	char *mount __free(text) = cgroup_mount(target->machine);
	struct cgroup_search search = { mount, { target->machine } };
	struct names given __free(names) = target->cgroups;
	int ret = mount ? 0 : fail(problem, "no cgroup file system is mounted");

	target->cgroups = (struct names){};
	for (size_t i = 0; i < given.nr && !ret; i++)
		ret = cgroup_is_pattern(mount, given.name[i]) ?
		      add_matches(target, &search, given.name[i], problem) :
		      add_cgroup(target, &search, given.name[i], false, problem);
	free_namer(&search.namer);
	free_map(&search.inodes);
	return ret;
}

void target_renew_cgroup(struct target *target, size_t index)
{
	int fd = open(target->cgroup_paths.name[index], O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return;
	dup3(fd, target->cgroup_fd[index], O_CLOEXEC);
	close(fd);
}

static int check_task(const struct target *target, int task, struct problem *problem)
{
	char *status __free(text) = read_text("%s/proc/%d/status", target->machine->root, task);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;
	bool whole = target->kind == TARGET_PROCESSES;
	int process = line ? atoi(line + strlen("\nTgid:")) : 0;

	if (!process)
		return fail(problem, "there is no %s %d", whole ? "process" : "thread", task);
	if (whole && process != task)
		return fail(problem, "%d is a thread of process %d: give -t %d or -p %d", task,
			    process, task, process);
	return 0;
}

int target_open(struct target *target, struct problem *problem)
{
	for (size_t i = 0; i < target->tasks.nr; i++)
		if (check_task(target, target->tasks.id[i], problem))
			return -1;
	for (size_t i = 0; i < target->cpus.nr; i++)
		if (target_socket(target, target->cpus.id[i]) < 0)
			return fail(problem, "CPU %d is offline or absent", target->cpus.id[i]);
	return target->cgroups.nr ? open_cgroups(target, problem) : 0;
}

static bool has_whole_cores(const struct machine *machine, const struct ids *cpus)
{
	for (size_t i = 0; i < cpus->nr; i++) {
		char *list __free(text) = read_text("%s" CPU_DIR "/cpu%d/topology/thread_siblings_list",
						    machine->root, cpus->id[i]);
		struct ids siblings __free(ids) = parse_cpus(list);

		for (size_t j = 0; j < siblings.nr; j++)
			if (!ids_has(cpus, siblings.id[j]))
				return false;
	}
	return true;
}

void target_describe(const struct target *target, struct constants *constants)
{
	constants->machine = target->machine;
	constant_set(constants, CONSTANT_TARGET_CPU, !target_is_tasks(target));
	constant_set(constants, CONSTANT_CORE_WIDE, target->kind == TARGET_CPUS &&
		     target->split != SPLIT_CPU &&
		     has_whole_cores(target->machine, &target->cpus));
}

const char *target_refuses_sockets(const struct target *target)
{
	switch (target->kind) {
	case TARGET_PROCESSES:
		return "it counts a whole socket, which cannot be told apart by process (-p)";
	case TARGET_THREADS:
		return "it counts a whole socket, which cannot be told apart by thread (-t)";
	case TARGET_CGROUPS:
		return "it counts a whole socket, which cannot be told apart by cgroup (-G)";
	default:
		break;
	}
	if (target->split == SPLIT_CORE || target->split == SPLIT_CPU)
		return "it counts a whole socket, which cannot be told apart by core or CPU";
	return NULL;
}

int target_socket(struct target *target, int cpu)
{
	while (target->nr_sockets <= (size_t)cpu)
		if (!append(target->socket, target->nr_sockets))
			return -1;
	if (target->socket[cpu] < 2)
		target->socket[cpu] = cpu_socket(target->machine, cpu) + 2;
	return target->socket[cpu] - 2;
}

/* A socket's events are counted if any of its CPUs is asked for. */
static bool is_wanted(struct target *target, const struct pmu *pmu, int cpu)
{
	for (size_t i = 0; pmu && pmu->per_socket && i < target->cpus.nr; i++)
		if (target_socket(target, target->cpus.id[i]) == target_socket(target, cpu))
			return true;
	return !target->cpus.nr || ids_has(&target->cpus, cpu);
}

const struct ids *target_cpus(struct target *target, const struct pmu *pmu)
{
	struct ids all __free(ids) = {};
	struct pmu_cpus *known;

	for (known = target->known; known; known = known->next)
		if (known->pmu == pmu)
			return &known->cpus;

	if (!new_array(known, 1))
		return &target->cpus;
	*known = (struct pmu_cpus){ .pmu = pmu, .next = target->known };
	target->known = known;
	all = pmu_cpus(target->machine, pmu);
	for (size_t i = 0; i < all.nr; i++)
		if (is_wanted(target, pmu, all.id[i]))
			ids_add(&known->cpus, all.id[i]);
	return &known->cpus;
}

void target_forget_cpus(struct target *target)
{
	while (target->known) {
		struct pmu_cpus *known = target->known;

		target->known = known->next;
		free_ids(&known->cpus);
		free(known);
	}
}

void free_target(struct target *target)
{
	target_forget_cpus(target);
	free_names(&target->cgroup_paths);
	free_names(&target->cgroup_names);
	for (size_t i = 0; i < target->nr_cgroup_fds; i++)
		close(target->cgroup_fd[i]);
	free(target->cgroup_fd);
	free(target->socket);
	free_ids(&target->tasks);
	free_ids(&target->cpus);
	free_names(&target->cgroups);
}
