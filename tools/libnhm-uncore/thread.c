// SPDX-License-Identifier: GPL-2.0
/* The threads of a session. Each has counters of its own, from nhm_attach() until it exits. */
#include <unistd.h>

#include "libnhm-uncore/session.h"

void thread_free(struct thread *thread, bool inherited)
{
	meter_close(&thread->meter, inherited);
	/* A child of fork() may hold the descriptors, which would keep the counters in use. */
	if (!inherited && thread->ctx.nr)
		context_enable(&thread->ctx, false);
	free_context(&thread->ctx);
	if (!inherited)
		free_task_log(&thread->log);
	else if (thread->log.ring.page)
		close(thread->log.fd);
	for (size_t i = 0; i < NHM_MAX_REGIONS; i++)
		free(thread->account[i]);
	free(thread);
}

static int open_thread(struct nhm_session *session, struct thread *thread)
{
	struct problem problem;

	thread->id = pthread_self();
	pthread_mutex_init(&thread->lock, NULL);
	for (size_t i = 0; i < session->nr_regions; i++)
		thread->account[i] = account_new(session);
	thread->ctx = (struct context){ &session->core.plan, gettid() };
	if (context_open_task(&thread->ctx, &problem))
		return set_problem(NHM_ERROR_REFUSED, &problem);
	context_enable(&thread->ctx, true);
	meter_add(&thread->meter, &thread->ctx, session->rdpmc);
	if (!guard_ran_out() && pthread_setspecific(session->key, thread))
		out_of_memory();
	return guard_ran_out();
}

int thread_attach(void *data)
{
	struct nhm_session *session = data;
	struct thread *thread;
	int ret;

	if (!new_array(thread, 1))
		return NHM_ERROR_MEMORY;
	ret = open_thread(session, thread);
	if (ret) {
		thread_free(thread, false);
		return ret;
	}
	thread->next = session->threads;
	session->threads = thread;
	return 0;
}

int nhm_attach(struct nhm_session *session)
{
	int ret = session_check(session);

	if (ret || session->is_whole || pthread_getspecific(session->key))
		return ret;
	return guarded(thread_attach, session);
}

/* Returns whether @region has kept @account itself. */
static bool retire_account(struct nhm_region *region, struct account *account)
{
	struct account *sum = region->retired;

	while (sum && (sum->tid != account->tid || sum->with_started != account->with_started))
		sum = sum->next;
	if (sum || region->nr_retired == NHM_MAX_EXITED) {
		account_add(region->session, sum ?: region->departed, account);
		return false;
	}
	account->next = region->retired;
	region->retired = account;
	region->nr_retired++;
	return true;
}

void thread_retire(struct nhm_session *session, struct thread *thread)
{
	for (size_t i = 0; i < session->nr_regions; i++) {
		struct account *account = thread->account[i];

		account->tid = thread->ctx.task;
		if (account->passes && retire_account(session->region[i], account))
			thread->account[i] = NULL;
	}
	thread_free(thread, false);
}

static void depart(struct nhm_session *session, struct thread **link)
{
	struct thread *thread = *link;

	*link = thread->next;
	for (size_t i = 0; i < session->nr_regions; i++) {
		if (thread->account[i]->depth)
			region_abandon(session->region[i]);
		session->region[i]->threads += !!thread->account[i]->passes;
	}
	thread_retire(session, thread);
}

/* Its session may have been closed a moment ago, so @data counts only if it is still listed. */
static int find_and_depart(void *data)
{
	for (struct nhm_session *session = process_state->sessions; session; session = session->next) {
		struct thread **link = &session->threads;

		while (*link && *link != data)
			link = &(*link)->next;
		if (*link && pthread_equal((*link)->id, pthread_self())) {
			depart(session, link);
			break;
		}
	}
	return 0;
}

void thread_exited(void *thread)
{
	guarded(find_and_depart, thread);
}
