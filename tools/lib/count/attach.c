// SPDX-License-Identifier: GPL-2.0
/*
 * Opens counters on every thread of a running process, and on none twice.
 *
 * A thread that appears meanwhile has inherited counters if its creator had them by then, and the
 * kernel does not say whether it did. Closing the creator's counters settles that, as it takes the
 * inherited ones with them. So each round detaches the threads that leave a doubt, and attaches
 * those and the new ones.
 *
 * That alone would never end for a process that keeps starting threads. From the second round on,
 * each thread therefore gets a log of those that it creates, which shows that most have inherited.
 */
#include <unistd.h>

#include "lib/count/attach.h"

#define MAX_ROUNDS	20

/* How long a thread takes to appear once its creator has passed its counters on. */
#define BIRTH_US	1000

#define UNSETTLED	UINT64_MAX

struct thread {
	struct context ctx;
	struct task_log log;
	uint64_t inherit_from;	/* in the log: the threads from here on have all its counters */
	bool has_run;		/* while it was being attached without a log */
};

struct attachment {
	const struct plan *plan;
	struct machine *machine;
	pid_t pid;
	bool threads_only;
	struct thread *thread;
	size_t nr;
	struct ids known;	/* those threads, and those that could not be opened as they exited */
};

/* The process's threads at one moment, and what the logs then said. */
struct snapshot {
	struct ids threads;
	struct ids inherited;
	struct ids logged;	/* those, and those created during their creator's attach */
};

static void free_snapshot(struct snapshot *snapshot)
{
	free_ids(&snapshot->threads);
	free_ids(&snapshot->inherited);
	free_ids(&snapshot->logged);
}

static struct snapshot take_snapshot(struct attachment *attachment)
{
	struct thread *thread, *end = attachment->thread + attachment->nr;
	struct names entries __free(names) = {};
	struct snapshot snapshot = {};

	if (attachment->nr)
		usleep(BIRTH_US);
	for (thread = attachment->thread; thread < end; thread++)
		if (thread->inherit_from == UNSETTLED)
			thread->inherit_from = task_log_end(&thread->log);

	entries = read_folder("%s/proc/%d/task", attachment->machine->root, attachment->pid);
	for (size_t i = 0; i < entries.nr; i++)
		ids_add(&snapshot.threads, atoi(entries.name[i]));
	for (thread = attachment->thread; thread < end; thread++) {
		uint64_t last = task_log_end(&thread->log);

		fork_log_read(&thread->log, attachment->pid, thread->inherit_from, last,
			      &snapshot.inherited);
		fork_log_read(&thread->log, attachment->pid, 0, last, &snapshot.logged);
	}
	return snapshot;
}

/* Whether it has all the counters, and has them once. */
static bool is_covered(const struct attachment *attachment, const struct snapshot *snapshot, pid_t tid)
{
	if (ids_has(&attachment->known, tid))
		return !ids_has(&snapshot->logged, tid);
	return ids_has(&snapshot->inherited, tid);
}

static size_t count_uncovered(const struct attachment *attachment, const struct snapshot *snapshot)
{
	size_t nr = 0;

	for (size_t i = 0; i < snapshot->threads.nr; i++)
		nr += !is_covered(attachment, snapshot, snapshot->threads.id[i]);
	return nr;
}

/*
 * Whether an uncovered thread may have counters from a thread with a log. One that is older than
 * all the logged ones descends from none of them. Ids give the order, unless they have wrapped.
 */
static bool logs_leave_doubt(const struct attachment *attachment, const struct snapshot *snapshot)
{
	const struct ids *logged = &snapshot->logged;

	if (!logged->nr)
		return false;
	if (read_number(0, "%s/proc/sys/kernel/ns_last_pid", attachment->machine->root) <
	    logged->id[logged->nr - 1])
		return true;
	for (size_t i = 0; i < snapshot->threads.nr; i++)
		if (snapshot->threads.id[i] >= logged->id[0] &&
		    !is_covered(attachment, snapshot, snapshot->threads.id[i]))
			return true;
	return false;
}

/* Detaches the threads that may have passed counters on to an uncovered one. */
static void detach_creators(struct attachment *attachment, bool logs_in_doubt)
{
	size_t kept = 0;

	attachment->known.nr = 0;
	for (size_t i = 0; i < attachment->nr; i++) {
		struct thread *thread = &attachment->thread[i];

		if (thread->has_run || (logs_in_doubt && task_log_end(&thread->log)) ||
		    (!thread->log.ring.page && context_has_run(&thread->ctx))) {
			free_context(&thread->ctx);
			free_task_log(&thread->log);
			continue;
		}
		ids_add(&attachment->known, thread->ctx.task);
		attachment->thread[kept++] = *thread;
	}
	attachment->nr = kept;
}

/* No thread is in the middle of creating another while it sleeps in this state. */
static bool is_asleep(const struct attachment *attachment, pid_t tid)
{
	char *stat __free(text) = read_text("%s/proc/%d/task/%d/stat", attachment->machine->root,
					    attachment->pid, tid);
	const char *after_name = stat ? strrchr(stat, ')') : NULL;

	return after_name && starts_with(after_name, ") S");
}

static int attach_thread(struct attachment *attachment, pid_t tid, bool with_log,
			 struct problem *problem)
{
	struct thread thread = { { attachment->plan, tid, .inherit = true }, .inherit_from = UNSETTLED };
	struct machine *machine = attachment->machine;
	int dummy = -1, ret;

	thread.ctx.threads_only = attachment->threads_only;
	ids_add(&attachment->known, tid);
	if (with_log)
		fork_log_open(machine, &thread.log, tid);
	if (!thread.log.ring.page)
		dummy = perf_open_dummy(machine, tid, -1);
	if (dummy == -ESRCH)
		return 0;
	ret = context_open_task(&thread.ctx, problem);
	context_enable(&thread.ctx, true);

	/* From here on, the counters' own time shows whether it runs. */
	if (!thread.log.ring.page)
		thread.has_run = dummy < 0 || perf_time_enabled(machine, dummy);
	else if (is_asleep(attachment, tid))
		thread.inherit_from = task_log_end(&thread.log);
	close_fd(dummy);
	if (push(attachment->thread, attachment->nr, thread))
		return ret == -ESRCH ? 0 : ret;
	free_context(&thread.ctx);
	free_task_log(&thread.log);
	return no_memory(problem);
}

/* The snapshot comes first: whoever created one of its threads is then seen to have run. */
static int cover(struct attachment *attachment, const struct snapshot *snapshot, bool with_logs,
		 struct problem *problem)
{
	bool logs_in_doubt = logs_leave_doubt(attachment, snapshot);

	detach_creators(attachment, logs_in_doubt);
	/* The oldest come last, as they are the likeliest to create others. */
	for (size_t i = snapshot->threads.nr; i--;) {
		pid_t tid = snapshot->threads.id[i];

		if (ids_has(&attachment->known, tid) ||
		    (!logs_in_doubt && ids_has(&snapshot->inherited, tid)))
			continue;
		if (attach_thread(attachment, tid, with_logs, problem))
			return -1;
	}
	return 0;
}

int attach_process(struct process *process, struct problem *problem)
{
	struct attachment attachment = {
		process->plan, process->plan->machine, process->pid, process->threads_only
	};
	size_t uncovered;
	int ret = 0;

	for (int round = 0; !ret; round++) {
		struct snapshot snapshot __free(snapshot) = take_snapshot(&attachment);

		uncovered = count_uncovered(&attachment, &snapshot);
		if (!uncovered || round == MAX_ROUNDS)
			break;
		ret = cover(&attachment, &snapshot, round, problem);
	}
	for (size_t i = 0; i < attachment.nr; i++) {
		if (!push(process->ctx, process->nr_contexts, attachment.thread[i].ctx))
			free_context(&attachment.thread[i].ctx);
		free_task_log(&attachment.thread[i].log);
	}
	free(attachment.thread);
	free_ids(&attachment.known);
	if (!attachment.nr && !uncovered)
		return fail(problem, "process %d has ended", process->pid);
	process->attached = (double)attachment.nr / (attachment.nr + uncovered);
	return ret;
}
