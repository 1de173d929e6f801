/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's records of what one thread has done: the threads or the programs that it started. */
#ifndef NHM_TASK_LOG_H
#define NHM_TASK_LOG_H

#include "lib/events/open.h"
#include "lib/events/ring.h"

/* It stays zeroed, and empty, if the kernel refuses, as beyond the limit on locked memory. */
struct task_log {
	int fd;
	struct ring ring;
};

enum exec_loss {
	EXEC_KEPT,
	EXEC_LOST_LATER,
	EXEC_LOST_AT_ONCE,	/* with the first program that it started */
};

void exec_log_open(struct machine *machine, struct task_log *log, pid_t task);
void fork_log_open(struct machine *machine, struct task_log *log, pid_t task);

/* Where the next record will go. It is 0 until the first. */
uint64_t task_log_end(const struct task_log *log);

/* Whether the kernel has taken the task's counters away as it started a program. */
enum exec_loss exec_log_check(const struct task_log *log);

/* Adds the threads of @process whose records lie from @start to @end. A full log drops the last. */
void fork_log_read(const struct task_log *log, pid_t process, uint64_t start, uint64_t end,
		   struct ids *threads);

/* What a thread has done since its log was last taken. */
struct fork_news {
	unsigned int threads, processes;	/* that it has started */
	bool exited;
	bool overflowed;			/* it may have done more */
};

/* Empties the log of a thread of @process. Not for a log that fork_log_read() reads. */
struct fork_news fork_log_take(struct task_log *log, pid_t process);

void free_task_log(struct task_log *log);

#endif /* NHM_TASK_LOG_H */
