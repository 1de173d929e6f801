// SPDX-License-Identifier: GPL-2.0
/* What 'why' measures, found anew for each window. */
#include "cli/why/subject.h"

/* Of a command's processes, so that one that keeps forking cannot hold the search up. */
#define MAX_PROCESSES	4096

/* The first thread of a process stays as a zombie until the last has ended. */
static bool is_alive(pid_t task, bool whole)
{
	char *status __free(text) = read_text("/proc/%d/status", task);

	return status && (!strstr(status, "\nState:\tZ") ||
			  (whole && !strstr(status, "\nThreads:\t1\n")));
}

static struct names children_of(pid_t process)
{
	struct names threads __free(names) = read_folder("/proc/%d/task", process);
	char *all __free(text) = NULL;

	for (size_t i = 0; i < threads.nr; i++) {
		char *own __free(text) = read_text("/proc/%d/task/%s/children", process,
						   threads.name[i]);

		if (has_text(own))
			list_append(&all, " ", "%s", own);
	}
	return split(all ?: "", " ");
}

static struct ids family_of(pid_t command)
{
	pid_t *found __free(array) = NULL;
	struct ids family = {};
	size_t nr = 0;

	push(found, nr, command);
	for (size_t i = 0; i < MIN(nr, MAX_PROCESSES); i++) {
		struct names children __free(names) = children_of(found[i]);

		for (size_t j = 0; j < children.nr; j++)
			push(found, nr, atoi(children.name[j]));
		if (is_alive(found[i], true))
			ids_add(&family, found[i]);
	}
	return family;
}

struct target subject_target(const struct subject *subject)
{
	const struct target *asked = &subject->job->session.target;
	struct target target = { this_machine(), asked->kind, SPLIT_NONE };

	if (asked->kind == TARGET_COMMAND && subject->command) {
		target.kind = TARGET_PROCESSES;
		ids_add(&target.tasks, subject->command);
	}
	for (size_t i = 0; i < asked->tasks.nr; i++)
		if (!subject->started || is_alive(asked->tasks.id[i], asked->kind == TARGET_PROCESSES))
			ids_add(&target.tasks, asked->tasks.id[i]);
	for (size_t i = 0; i < asked->cpus.nr; i++)
		ids_add(&target.cpus, asked->cpus.id[i]);
	for (size_t i = 0; i < asked->cgroups.nr; i++)
		names_add_copy(&target.cgroups, asked->cgroups.name[i]);
	return target;
}

int subject_find_tasks(const struct subject *subject, struct target *target, struct problem *problem)
{
	if (subject->job->session.target.kind == TARGET_COMMAND) {
		free_ids(&target->tasks);
		target->tasks = family_of(subject->command);
	}
	return target_is_tasks(target) && !target->tasks.nr ? fail(problem, "its tasks have ended") : 0;
}

int subject_select_files(const struct subject *subject, struct selection *selection,
			 struct problem *problem)
{
	const struct names *files = &subject->job->files;
	int ret = 0;

	catalog_load(&selection->catalog);
	for (size_t i = 0; i < files->nr && !ret; i++)
		ret = select_file(selection, files->name[i], problem);
	return ret;
}
