/* SPDX-License-Identifier: GPL-2.0 */
/* The live tasks of a profile, with their names and the code that they have mapped. */
#ifndef NHM_SAMPLED_TASKS_H
#define NHM_SAMPLED_TASKS_H

#include "lib/machine/machine.h"
#include "lib/symbols/symbols.h"
#include "lib/util/map.h"

struct sampled_thread;
struct sampled_process;

/* A zeroed one with the first three set has none. */
struct tasks {
	struct machine *machine;
	struct symbols *symbols;
	bool on_cpus;		/* the events are on CPUs, where no task can end them */

	struct sampled_thread *threads;
	struct sampled_process *processes;
	uint64_t forks;
	const char *hidden;	/* a program at whose start the kernel ended the sampling, or NULL */
	struct names texts;
	struct map by_text;
};

/* The threads that /proc lists for @pid. */
struct ids threads_of(struct machine *machine, pid_t pid);

/* Takes a running process from /proc. Its files are opened only once they have samples. */
void tasks_read(struct tasks *tasks, pid_t pid);

/* After records were lost: does that again for every known process. */
void tasks_read_again(struct tasks *tasks);

/* What the kernel's records tell, in the order of their times. */
void tasks_fork(struct tasks *tasks, pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid);
void tasks_name(struct tasks *tasks, pid_t pid, pid_t tid, const char *name, bool exec);
void tasks_map(struct tasks *tasks, const struct symbols_mapping *mapping);
void tasks_exit(struct tasks *tasks, pid_t tid);

/* Equal names are one pointer, which lasts as long as @tasks. */
const char *tasks_name_of(const struct tasks *tasks, pid_t tid);

/* The process, for process_locate(), or NULL. */
struct sampled_process *tasks_process(const struct tasks *tasks, pid_t pid);

/* The object that is mapped at @address, or NULL. */
const struct symbols_ref *process_locate(struct tasks *tasks, struct sampled_process *process,
					 uint64_t address);

/* The known threads that still exist. */
struct ids tasks_alive(const struct tasks *tasks);

void free_tasks(struct tasks *tasks);

#endif /* NHM_SAMPLED_TASKS_H */
