/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who used one CPU's counters. They count all the time, and each group has a member that records
 * them at every context switch: what they gained since the last is the outgoing task's.
 *
 * Where only the cgroups below the root matter, the member records just the switches between two
 * cgroups, if the kernel has that event. Idle CPUs are in the root.
 *
 * A task may run for long without a switch. So an interval ends with a cut: the groups are read,
 * and a timer that fires once makes a record of who is running.
 */
#ifndef NHM_CPU_LOG_H
#define NHM_CPU_LOG_H

#include "lib/account/accounts.h"
#include "lib/events/ring.h"
#include "lib/plan/plan.h"

/* What the kernel lets any user lock for each CPU, unless it has been told otherwise. */
#define RING_BYTES	(512 << 10)

#define WHY_PINNED	"another program has pinned the counters"

/* As the kernel gives it, in a sample and to read(). */
struct group_reading {
	uint64_t nr, enabled, running;
	struct {
		uint64_t value, id;
	} member[];
};

struct logged_group {
	size_t *counter;		/* of the plan, in the order of the members */
	size_t nr;
	int *fd;			/* for each of them, and then for the one that records */
	size_t nr_fds;
	uint64_t id;			/* of its leader */
	struct group_reading *last, *cut;
	bool enabled;
	bool has_cut;			/* @cut is yet to be charged */
	bool stale;			/* records since @last have been lost */
	uint64_t slice;			/* in which its counts since @last began */
};

struct cpu_log {
	const struct plan *plan;
	struct accounts *accounts;
	int cpu;
	size_t first_usage;		/* that of its socket, in an account */
	int ring_fd, timer_fd;
	bool by_cgroup;			/* switches within a cgroup leave no record */
	struct ring ring;
	uint64_t head;			/* up to which the next drain reads */

	/* The first is pinned, and keeps the time. If the others do not all fit, they take turns. */
	struct logged_group *group;
	size_t nr_groups;
	size_t turn;			/* whose it is; 0 if they all run */
	bool may_fit;			/* at the next round, it is tried whether they can */
	struct ids counters;		/* all that this CPU is meant to count */
	bool crowded_out;		/* others have the counters that were to be pinned */

	uint64_t cut_at;		/* the place of the last cut in the ring */
	uint64_t cut_enabled;		/* the first group's time then */
	uint64_t start_enabled;		/* and at the start of the interval, or 0 */
	bool cuts_charged;		/* no group has a cut left */
	bool awaits_owner;		/* no record has followed that cut yet */
	bool stops_at_cut;		/* the one that does, and all later, are left in the ring */
	const char *ended;		/* why it has to be opened again, or NULL */
	bool spoiled;			/* its counts are not to be trusted any more */

	uint64_t slice;			/* counts the changes of @runner */
	uint64_t runner;		/* the thread of the last sample; with @by_cgroup, its cgroup */
	uint32_t exiting;		/* the process of a thread that has begun to exit, or 0 */
};

/* @log has its first three set, and is otherwise zeroed. Returns 0 or a negative errno. */
int cpu_log_open(struct cpu_log *log);
void cpu_log_close(struct cpu_log *log);

/* Whether it was crowded out, and the counters are free now. */
bool cpu_log_could_pin(const struct cpu_log *log);

/* Reads the counters. Another call takes the place of this one. */
void cpu_log_cut(struct cpu_log *log);

/* After that: gives the next group its turn, and asks who is running. */
void cpu_log_ask(struct cpu_log *log);

/* The rest is in charge.c. This charges what the records up to @log->head tell. */
void cpu_log_drain(struct cpu_log *log);

/* Drops all counts that have not been charged, and all later ones. */
void cpu_log_spoil(struct cpu_log *log, const char *why);

/* Tells the accounts of the processes that have exited since, and leaves the records unread. */
void cpu_log_peek(struct cpu_log *log);

#endif /* NHM_CPU_LOG_H */
