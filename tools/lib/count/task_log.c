// SPDX-License-Identifier: GPL-2.0
/* The kernel's records of what one thread has done: the threads or the programs that it started. */
#include <stddef.h>
#include <unistd.h>

#include "lib/count/task_log.h"

/* Room for 512 records or more. Only fork_log_take() moves the tail, and lets that log wrap. */
#define FORK_PAGES	4

/* With less room than this, the kernel may have dropped a record. */
#define FULL_BYTES	64

struct fork_record {
	struct perf_event_header header;
	uint32_t pid, ppid, tid, ptid;
};

static void log_open(struct machine *machine, struct task_log *log, pid_t task,
		     struct perf_event_attr attr, size_t pages)
{
	int fd;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.exclude_kernel = true;
	fd = perf_open(machine, &attr, task, -1, -1);
	if (fd < 0)
		return;
	if (ring_open(&log->ring, fd, pages * getpagesize(), attr.write_backward))
		close(fd);
	else
		log->fd = fd;
}

/* This one is written backwards, so that the last two records are at hand. */
void exec_log_open(struct machine *machine, struct task_log *log, pid_t task)
{
	log_open(machine, log, task,
		 (struct perf_event_attr){ .comm = 1, .mmap = 1, .write_backward = 1 }, 1);
}

void fork_log_open(struct machine *machine, struct task_log *log, pid_t task)
{
	log_open(machine, log, task, (struct perf_event_attr){ .task = 1 }, FORK_PAGES);
}

uint64_t task_log_end(const struct task_log *log)
{
	return log->ring.page ? ring_head(&log->ring) : 0;
}

/*
 * A task that starts a set-user-ID program, or one that it may not read, loses its counters, and
 * reading them does not show it. Its records do: the exec is followed at once by an exit, where any
 * other program is first mapped.
 */
enum exec_loss exec_log_check(const struct task_log *log)
{
	const struct perf_event_header *last, *before;
	uint64_t head = task_log_end(log);

	if (!head)
		return EXEC_KEPT;
	last = ring_at(&log->ring, head);
	before = ring_at(&log->ring, head + last->size);
	if (last->type != PERF_RECORD_EXIT || before->type != PERF_RECORD_COMM ||
	    !(before->misc & PERF_RECORD_MISC_COMM_EXEC))
		return EXEC_KEPT;
	return head + last->size + before->size ? EXEC_LOST_LATER : EXEC_LOST_AT_ONCE;
}

void fork_log_read(const struct task_log *log, pid_t process, uint64_t start, uint64_t end,
		   struct ids *threads)
{
	while (start < end) {
		const struct fork_record *record = ring_at(&log->ring, start);

		if (record->header.type == PERF_RECORD_FORK && (pid_t)record->pid == process)
			ids_add(threads, record->tid);
		start += record->header.size;
	}
}

struct fork_news fork_log_take(struct task_log *log, pid_t process)
{
	struct ring *ring = &log->ring;
	uint64_t head = task_log_end(log), first = ring->tail;
	struct fork_news news = {};

	if (head == first)
		return news;
	while (ring->tail < head) {
		const struct perf_event_header *header = ring_at(ring, ring->tail);
		const uint32_t *pid = ring_at(ring, ring->tail + offsetof(struct fork_record, pid));

		news.threads += header->type == PERF_RECORD_FORK && (pid_t)*pid == process;
		news.processes += header->type == PERF_RECORD_FORK && (pid_t)*pid != process;
		news.exited |= header->type == PERF_RECORD_EXIT;
		ring->tail += header->size;
	}
	ring_release(ring);
	news.overflowed = task_log_end(log) - first + FULL_BYTES > ring->page->data_size;
	return news;
}

void free_task_log(struct task_log *log)
{
	if (!log->ring.page)
		return;
	ring_close(&log->ring);
	close(log->fd);
}
