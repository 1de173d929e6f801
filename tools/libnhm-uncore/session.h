/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session, its threads and its regions. Whatever has no note of its own changes only in a
 * guarded call. The process's lock comes before that of a thread or a region.
 */
#ifndef NHM_LIBRARY_SESSION_H
#define NHM_LIBRARY_SESSION_H

#include "lib/machine/machine.h"
#include "lib/count/session.h"
#include "lib/count/task_log.h"
#include "libnhm-uncore/guard.h"
#include "libnhm-uncore/meter.h"

/* One thread's part of one region. */
struct account {
	unsigned long depth;	/* only that thread changes it, and each entry's readings */
	uint64_t passes;	/* under the thread's lock, as is the rest of each entry */
	bool with_started;	/* it includes threads that this one has started */
	bool ran;		/* in the open pass of a process's region */
	pid_t tid;		/* once it is retired */
	struct account *next;	/* likewise */
	struct entry entry[];
};

struct thread {
	struct thread *next;
	pthread_t id;
	pthread_mutex_t lock;
	struct context ctx;
	struct meter meter;

	/* Only in a session of the whole process. */
	struct task_log log;
	bool has_started;	/* threads that share its counters and may still be alive */
	bool has_forked;	/* a process that shares them */
	bool exited;

	struct account *account[NHM_MAX_REGIONS];
};

struct nhm_region {
	struct nhm_session *session;
	size_t index;
	char *target;			/* region:NAME */
	struct account *retired;	/* of threads whose counters have been closed */
	size_t nr_retired;
	struct account *departed;	/* those beyond NHM_MAX_EXITED, added up */
	uint64_t threads;		/* that have exited; of the whole process, the most in a pass */
	uint64_t missed;		/* passes that could not be measured; atomic */
	bool used;			/* a pass has ended since the machine was checked; atomic */
	bool suspended;			/* the machine, during a pass or between two */
	unsigned int stale;		/* likewise, a bit for each constant that did not hold */

	/* Only in a session of the whole process. */
	unsigned long open;		/* passes that have begun and not ended */
	uint64_t passes;
	uint64_t unseen;		/* threads in the open pass that lack counters of their own */
	bool threads_guessed;		/* @threads includes such threads */

	/* Time and the sockets' events count once, while any thread is inside. All under @lock. */
	pthread_mutex_t lock;
	unsigned long inside;
	uint64_t since_ns, busy_ns;
	uint64_t read_ns;		/* just after the entries' start */
	struct entry *entry;		/* for each reader of the sockets */
};

/* What a session needs to count the whole process. */
struct whole_process {
	int tasks;		/* /proc/self/task */
	pid_t pid;
	bool threads_only;	/* child processes do not inherit the counters */
	double attached;	/* as in struct process */
	unsigned long open;	/* passes, of all regions */
	unsigned int attaches;
	uint64_t next_attach_ns;
};

struct nhm_session {
	struct nhm_session *next;
	unsigned long generation;	/* of the process that opened it */

	struct machine machine;
	struct session core;		/* whose counters are those of the sockets */
	char *warnings;
	time_t start;

	struct meter sockets;
	bool rdpmc;			/* may be used */
	bool lost_track;		/* of a change of the machine, as memory ran out */
	bool has_shared;		/* the plan has a socket's events, or needs the time */
	size_t nr_thread_readers;
	pthread_key_t key;		/* leads to the struct thread */
	struct thread *threads;
	bool is_whole;
	struct whole_process whole;
	struct nhm_region *region[NHM_MAX_REGIONS];
	size_t nr_regions;
	struct map by_name;
};

#define for_each_thread(session, each) \
	for (struct thread *each = (session)->threads; each; each = each->next)

static inline bool is_inherited(const struct nhm_session *session)
{
	return session->generation != process_state->generation;
}

/* Whether the group follows a thread, and not a socket. */
static inline bool follows_thread(const struct plan *plan, const struct group *group)
{
	return !event_per_socket(group_event(plan, group, 0));
}

/* Returns 0, or an error unless @session is one that this process has opened. */
static inline int session_check(const struct nhm_session *session)
{
	if (!session)
		return set_error(NHM_ERROR_USAGE, "the session or region is NULL");
	if (is_inherited(session))
		return set_error(NHM_ERROR_FORKED, "the session is the parent process's: open another");
	return 0;
}

static inline int session_run(struct nhm_session *session, int (*work)(void *data), void *data)
{
	return session_check(session) ?: guarded(work, data);
}

/* The rest are for guarded calls. This one takes a session, and returns 0 or an error. */
int thread_attach(void *session);
void thread_free(struct thread *thread, bool inherited);

/* Leaves its accounts with their regions, and frees it. */
void thread_retire(struct nhm_session *session, struct thread *thread);

/* For a session of the whole process. They return 0 or an error, and the last two take a region. */
int whole_open(struct nhm_session *session);
int whole_begin(void *region);
int whole_end(void *region);

/* The threads that are alive, or 0 if that is not known. */
size_t count_threads(const struct nhm_session *session);

/* Marks the regions that changes of the machine may have touched, and reopens the sockets. */
void check_machine(struct nhm_session *session);

/* The destructor of a session's key. */
void thread_exited(void *thread);

static inline size_t account_size(const struct nhm_session *session)
{
	return sizeof(struct account) + session->nr_thread_readers * sizeof(struct entry);
}

struct account *account_new(const struct nhm_session *session);
void account_add(const struct nhm_session *session, struct account *sum, const struct account *part);

/* The two ends of a pass, for the time and the sockets' events. */
void enter_shared(struct nhm_region *region);
void leave_shared(struct nhm_region *region);

/* For a thread that exits inside @region. */
void region_abandon(struct nhm_region *region);
void region_free(struct nhm_region *region);

#endif /* NHM_LIBRARY_SESSION_H */
