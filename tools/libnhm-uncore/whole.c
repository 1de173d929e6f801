// SPDX-License-Identifier: GPL-2.0
/*
 * Regions that count every thread of the process.
 *
 * Each thread has counters that the threads which it starts inherit, so the sum over all threads is
 * always whole. Both ends of a pass read them all, and add the step to each region that is open.
 *
 * The kernel adds an inherited count to that of the thread which started it. To tell the two apart,
 * all threads are attached anew. Counting pauses for that, so it waits until no pass is open.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/count/attach.h"
#include "libnhm-uncore/session.h"

#define TASKS	"/proc/self/task"

/* After this many attaches, further ones may take only one part of the time in ATTACH_PAUSE. */
#define FREE_ATTACHES	8
#define ATTACH_PAUSE	100

#define WHY_FORKED	"before Linux 5.13, a child process is counted too"

/* The folder has a link for each thread, and the two of any folder. */
size_t count_threads(const struct nhm_session *session)
{
	struct stat info;

	if (session->is_whole ? fstat(session->whole.tasks, &info) : stat(TASKS, &info))
		return 0;
	return MAX(info.st_nlink, 2) - 2;
}

/* How many of @alive threads have no counters of their own, as far as the logs have been read. */
static size_t count_unseen(const struct nhm_session *session, size_t alive)
{
	for_each_thread(session, thread)
		alive -= alive && !thread->exited;
	return alive;
}

static void free_threads(struct thread *list)
{
	while (list) {
		struct thread *thread = list;

		list = thread->next;
		thread_free(thread, false);
	}
}

/* Takes over the contexts of @process. */
static struct thread *make_threads(struct nhm_session *session, struct process *process)
{
	struct thread *list = NULL, *thread;

	while (process->nr_contexts && new_array(thread, 1)) {
		thread->ctx = process->ctx[--process->nr_contexts];
		thread->next = list;
		list = thread;
		pthread_mutex_init(&thread->lock, NULL);
		fork_log_open(&session->machine, &thread->log, thread->ctx.task);
		for (size_t i = 0; i < session->nr_regions; i++)
			thread->account[i] = account_new(session);
	}
	return list;
}

/* A thread that is older than the logs and has no counters of its own may be anyone's. */
static void find_creators(struct nhm_session *session)
{
	struct names alive __free(names) = read_folder(TASKS);
	struct ids known __free(ids) = {};
	bool any = false;

	for_each_thread(session, thread)
		ids_add(&known, thread->ctx.task);
	for (size_t i = 0; i < alive.nr; i++)
		any |= !ids_has(&known, atoi(alive.name[i]));
	for_each_thread(session, thread)
		thread->has_started = any || !thread->log.ring.page;
}

/* The old counters are stopped first, to leave room for the new, and go on if that fails. */
static int attach_all(struct nhm_session *session, struct problem *problem)
{
	struct whole_process *whole = &session->whole;
	struct process process = { &session->core.plan, whole->pid, whole->threads_only, .life = -1 };
	uint64_t start_ns = now_ns();
	struct thread *list = NULL;
	int ret;

	for_each_thread(session, thread)
		context_enable(&thread->ctx, false);
	ret = attach_process(&process, problem);
	if (!ret)
		list = make_threads(session, &process);
	free_process(&process);
	if (++whole->attaches >= FREE_ATTACHES)
		whole->next_attach_ns = now_ns() + ATTACH_PAUSE * (now_ns() - start_ns);
	if (ret || guard_ran_out()) {
		free_threads(list);
		for_each_thread(session, thread)
			context_enable(&thread->ctx, true);
		return -1;
	}
	while (session->threads) {
		struct thread *old = session->threads;

		session->threads = old->next;
		thread_retire(session, old);
	}
	session->threads = list;
	whole->attached = process.attached;
	find_creators(session);
	return 0;
}

int whole_open(struct nhm_session *session)
{
	struct whole_process *whole = &session->whole;
	char own[16];
	struct problem problem;

	snprintf(own, sizeof(own), "%d", gettid());
	whole->tasks = open(TASKS, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (whole->tasks < 0 && errno == EMFILE)
		return set_error(NHM_ERROR_REFUSED, open_error_text(-EMFILE));
	if (faccessat(whole->tasks, own, F_OK, 0))
		return set_error(NHM_ERROR_REFUSED, "finding the threads needs this pid namespace's /proc");
	whole->pid = getpid();
	whole->threads_only = can_inherit_threads(&session->machine);
	return attach_all(session, &problem) && !guard_ran_out() ?
	       set_problem(NHM_ERROR_REFUSED, &problem) : 0;
}

/* Telling threads apart is not worth the descriptors that the program itself may need. */
static bool has_files_for(const struct nhm_session *session, size_t threads)
{
	struct rlimit files;

	return !getrlimit(RLIMIT_NOFILE, &files) &&
	       threads * (session->nr_thread_readers + 2) <= files.rlim_cur / 4;
}

static void add_step(struct nhm_session *session, struct thread *thread, struct account *account)
{
	double attached = session->whole.attached;
	struct entry *entry = account->entry;

	account->ran = true;
	account->with_started |= thread->has_started;
	for_each_instance(&thread->ctx, instance) {
		for_each_member(instance, member) {
			struct tally step = member->step;

			if (thread->has_forked || attached < 1) {
				step.absent += 1 + step.enabled * (1 - attached) / attached;
				step.reason = thread->has_forked ? WHY_FORKED : WHY_UNSURE;
			}
			entry->steps++;
			tally_add(&entry++->timed, &step);
		}
	}
}

/* The log is read after the counters, so that it has each thread which they have counted. */
static void read_thread(struct nhm_session *session, struct thread *thread, bool *any_started)
{
	uint64_t seen_ns = thread->ctx.seen_ns;
	struct fork_news news;

	context_fetch(&thread->ctx, 0);
	news = fork_log_take(&thread->log, session->whole.pid);
	if (!thread->log.ring.page)
		news.exited = tgkill(session->whole.pid, thread->ctx.task, 0);
	thread->exited |= news.exited || news.overflowed;
	thread->has_started |= news.threads || news.overflowed;
	thread->has_forked |= news.processes && !session->whole.threads_only;
	*any_started |= news.threads || news.overflowed;

	for (size_t i = 0; session->whole.open && i < session->nr_regions; i++) {
		if (!session->region[i]->open)
			continue;
		session->region[i]->unseen += news.threads;
		if (thread->ctx.seen_ns != seen_ns || !thread->ctx.nr)
			add_step(session, thread, thread->account[i]);
	}
	for_each_instance(&thread->ctx, instance)
		for_each_member(instance, member)
			member->step = (struct tally){};
	context_resume(&thread->ctx);
}

/* Returns how many threads have no counters of their own. */
static size_t read_threads(struct nhm_session *session)
{
	size_t alive = count_threads(session), unseen;
	bool any_started = false;

	for_each_thread(session, thread)
		read_thread(session, thread, &any_started);
	unseen = count_unseen(session, alive);
	for_each_thread(session, thread)
		if (alive && !unseen && !any_started && thread->log.ring.page)
			thread->has_started = false;
	return unseen;
}

/* Whether it has attached the threads anew. A failure leaves the sums whole, and is not reported. */
static bool tell_threads_apart(struct nhm_session *session, size_t unseen)
{
	bool wanted = unseen || session->whole.attached < 1;
	struct problem ignored;

	for_each_thread(session, thread)
		wanted |= thread->has_forked;
	if (!wanted || session->whole.open || now_ns() < session->whole.next_attach_ns ||
	    !has_files_for(session, count_threads(session)))
		return false;
	attach_all(session, &ignored);
	return true;
}

int whole_begin(void *data)
{
	struct nhm_region *region = data;
	struct nhm_session *session = region->session;
	size_t unseen = read_threads(session);

	if (tell_threads_apart(session, unseen))
		unseen = read_threads(session);
	if (guard_ran_out()) {
		__atomic_add_fetch(&region->missed, 1, __ATOMIC_RELAXED);
		return NHM_ERROR_MEMORY;
	}
	if (session->has_shared)
		enter_shared(region);
	region->unseen = MAX(region->unseen, unseen);
	region->open++;
	session->whole.open++;
	return 0;
}

static void end_pass(struct nhm_region *region, size_t unseen)
{
	uint64_t threads = 0;
	bool with_started = false;

	for_each_thread(region->session, thread) {
		struct account *account = thread->account[region->index];

		threads += account->ran;
		with_started |= account->ran && account->with_started;
		account->passes += account->ran;
		account->ran = false;
	}
	unseen = with_started ? MAX(unseen, region->unseen) : 0;
	if (threads + unseen > region->threads || (threads == region->threads && !unseen)) {
		region->threads = threads + unseen;
		region->threads_guessed = unseen;
	}
	region->unseen = 0;
	region->passes++;
}

int whole_end(void *data)
{
	struct nhm_region *region = data;
	struct nhm_session *session = region->session;

	if (!region->open)
		return set_error(NHM_ERROR_USAGE, "the region has not been begun");
	/* In the order of whole_begin(), so that each thread is counted for as long as the time. */
	end_pass(region, read_threads(session));
	if (session->has_shared)
		leave_shared(region);
	region->open--;
	session->whole.open--;
	__atomic_store_n(&region->used, true, __ATOMIC_RELAXED);
	return 0;
}
