// SPDX-License-Identifier: GPL-2.0
/* A measured process or thread, and whether its counters have seen all of it. */
#include <unistd.h>

#include "lib/count/process.h"

/*
 * A process also uses time before its counters start and after they end. Only beyond this much,
 * and a quarter of what was counted, has the kernel stopped counting some of it.
 */
#define UNSEEN_NS	(10 * NSEC_PER_MSEC)

/* Beyond this many threads, it takes too long to ask each for its children. */
#define MAX_PARENTS	256

#define WHY_LOST	"some CPU time went uncounted, as in a set-user-ID program or while threads exit"

void process_init(struct process *process, const struct plan *plan, pid_t pid, bool whole)
{
	*process = (struct process){ plan, pid, .attached = 1, .extent.share = 1, .life = -1,
				     .children_ticks = -1 };
	if (!whole || clock_getcpuclockid(pid, &process->clock))
		process->clock = 0;
	exec_log_open(plan->machine, &process->execs, pid);
}

static uint64_t cpu_time(const struct process *process)
{
	struct machine *machine = process->plan->machine;

	return process->clock ? machine->ops->clock(machine, process->clock) : 0;
}

void process_follow_from_exec(struct process *process)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1,
		.disabled = 1, .inherit = 1, .enable_on_exec = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
	};

	process->life = perf_open(process->plan->machine, &attr, process->pid, -1, -1);
}

/* The user time of the children that it has waited for, or -1. */
static long children_ticks(const struct process *process)
{
	char *stat __free(text) = read_text("%s/proc/%d/stat", process->plan->machine->root,
					    process->pid);
	const char *fields = stat ? strrchr(stat, ')') : NULL;
	long ticks = -1;

	if (fields)
		sscanf(fields, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %*u %*u %ld", &ticks);
	return ticks;
}

static bool may_have_children(const struct process *process)
{
	for (size_t i = 0; i < process->nr_contexts; i++) {
		char *children __free(text) = read_text("%s/proc/%d/task/%d/children",
							process->plan->machine->root, process->pid,
							process->ctx[i].task);

		if (!children || *children || process->nr_contexts > MAX_PARENTS)
			return true;
	}
	return false;
}

void process_note_children(struct process *process)
{
	if (process->clock && process->life < 0 && process->nr_contexts && !process->ctx->on_exec &&
	    !may_have_children(process))
		process->children_ticks = children_ticks(process);
}

void process_start(struct process *process)
{
	process->start_ns = cpu_time(process);
}

void process_take_time(struct process *process, uint64_t user_ns, bool last)
{
	long ticks = last && process->children_ticks >= 0 ? children_ticks(process) : -1;
	uint64_t now = cpu_time(process);

	if (now > process->start_ns)
		process->used_ns = now - process->start_ns;
	if (ticks > process->children_ticks + 1)
		process->used_ns += (ticks - process->children_ticks - 1) * NSEC_PER_SEC /
				    sysconf(_SC_CLK_TCK);
	process->used_ns = MAX(process->used_ns, user_ns);
}

/*
 * Whether the kernel has stopped counting it. For its first thread that is known. For its
 * children, and for a thread that was missed, only the time that they used can show it.
 */
void process_audit(struct process *process)
{
	enum exec_loss loss = exec_log_check(&process->execs);
	struct extent *extent = &process->extent;
	uint64_t seen = 0;

	*extent = (struct extent){ process->attached, WHY_UNSURE };
	if (!process->nr_contexts || !process->ctx->nr)
		return;
	for (size_t i = 0; i < process->nr_contexts; i++)
		seen += process->ctx[i].seen_ns;
	if (process->life >= 0)
		seen = perf_time_enabled(process->plan->machine, process->life);
	if (!loss && process->used_ns <= seen + seen / 4 + UNSEEN_NS)
		return;
	extent->reason = WHY_LOST;
	extent->share *= (double)seen / MAX(process->used_ns, seen + NSEC_PER_MSEC);
	if (process->ctx->on_exec && loss == EXEC_LOST_AT_ONCE)
		extent->share = 0;
}

void free_process(struct process *process)
{
	while (process->nr_contexts)
		free_context(&process->ctx[--process->nr_contexts]);
	free(process->ctx);
	close_fd(process->life);
	free_task_log(&process->execs);
}
