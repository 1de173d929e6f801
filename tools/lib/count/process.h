/* SPDX-License-Identifier: GPL-2.0 */
/* A measured process or thread, and whether its counters have seen all of it. */
#ifndef NHM_MEASURED_PROCESS_H
#define NHM_MEASURED_PROCESS_H

#include "lib/count/context.h"
#include "lib/count/task_log.h"

#define WHY_UNSURE	"threads kept starting during the attach, and some may not be counted"

struct process {
	const struct plan *plan;
	pid_t pid;
	bool threads_only;	/* its child processes are not to be counted */
	struct context *ctx;	/* of its threads */
	size_t nr_contexts;
	clockid_t clock;	/* of its CPU time; 0 for a thread */
	struct task_log execs;	/* of its first thread */
	uint64_t start_ns, used_ns;
	double attached;	/* the share of its threads that are sure to be counted */
	struct extent extent;

	int life;		/* a dummy event that counts from the exec, if its contexts do not; or -1 */
	long children_ticks;	/* at the start; -1 if its children then were not measured */
};

void process_init(struct process *process, const struct plan *plan, pid_t pid, bool whole);

/* For a command whose counters start later than it does. */
void process_follow_from_exec(struct process *process);

/* Just before its counters start, and just after. */
void process_note_children(struct process *process);
void process_start(struct process *process);

/* Before its contexts are read. @user_ns is as for counters_read(). */
void process_take_time(struct process *process, uint64_t user_ns, bool last);

/* After that: sets its extent. */
void process_audit(struct process *process);
void free_process(struct process *process);

#endif /* NHM_MEASURED_PROCESS_H */
