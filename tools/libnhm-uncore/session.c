// SPDX-License-Identifier: GPL-2.0
/* Opens and closes sessions. What is selected and planned is what "nhm-uncore stat" would. */
#include <sys/auxv.h>

#include "lib/plan/multiplex.h"
#include "libnhm-uncore/session.h"

struct request {
	const char *events, *metrics, *metric_file;
	struct nhm_session *session;
	int error;		/* what a failure to prepare is put down to */
};

/* The generation of the process that is looking names up, in tables that outlive the session. */
static unsigned long resolver;

static int select_request(struct session *core, struct problem *problem)
{
	struct selection *selection = &core->selection;
	struct request *request = core->data;
	int ret = 0;

	request->error = NHM_ERROR_INPUT;
	if (request->metric_file && select_file(selection, request->metric_file, problem))
		return -1;
	if (request->events)
		ret = select_events(selection, request->events, problem);
	if (request->metrics && !ret)
		ret = select_metrics(selection, request->metrics, problem);
	if (ret == -ENOENT)
		request->error = NHM_ERROR_UNKNOWN;
	if (ret)
		return ret;
	request->error = selection->nr ? NHM_ERROR_REFUSED : NHM_ERROR_USAGE;
	return selection->nr ? 0 : fail(problem, "expected events or metrics");
}

static void add_warning(struct nhm_session *session, const char *line)
{
	char *all = format("%s%s\n", session->warnings ?: "", line);

	free(session->warnings);
	session->warnings = all;
}

static void collect_warnings(struct nhm_session *session)
{
	const struct selection *selection = &session->core.selection;

	session->warnings = must(strdup(""));
	for (size_t i = 0; i < selection->catalog.warnings.nr; i++)
		add_warning(session, selection->catalog.warnings.name[i]);
	for (size_t i = 0; i < selection->left_out.nr; i++)
		add_warning(session, selection->left_out.name[i]);
	if (selection->user_only)
		add_warning(session, "user space only: kernel.perf_event_paranoid hides the rest");
	if (plan_leaves_out_guests(&session->core.plan))
		add_warning(session, GUESTS_LEFT_OUT);
}

/* The plan is made as for a command. Without one, the sockets' groups alone are opened. */
static int open_sockets(struct nhm_session *session)
{
	struct contexts *contexts = &session->core.counters.contexts;
	const struct plan *plan = &session->core.plan;
	struct problem problem;

	if (session_open(&session->core, 0, false, &problem))
		return set_problem(NHM_ERROR_REFUSED, &problem);
	if (guard_ran_out())
		return NHM_ERROR_MEMORY;
	session_start(&session->core);
	for_each_context(contexts, ctx)
		meter_add(&session->sockets, ctx, false);

	session->has_shared = session->sockets.nr;
	for (size_t i = 0; i < plan->nr_steps; i++)
		session->has_shared |= plan->step[i].node->op == OP_TIME;
	for (size_t i = 0; i < plan->nr_groups; i++)
		if (follows_thread(plan, &plan->group[i]))
			session->nr_thread_readers += plan->group[i].nr;
	return 0;
}

static int open_session(void *data)
{
	struct request *request = data;
	struct nhm_session *session = request->session;
	struct problem problem;
	int ret;

	session->machine = (struct machine){ REAL_MACHINE, .fixed_path = true,
					     .no_helpers = getauxval(AT_SECURE) };
	session->core = (struct session){ { &session->machine }, select_request, request, true };
	session->generation = process_state->generation;
	session->next = process_state->sessions;
	process_state->sessions = session;
	if (resolver && resolver != session->generation)
		return set_error(NHM_ERROR_FORKED, "the process was forked during another nhm_open()");

	resolver = session->generation;
	ret = session_prepare(&session->core, &problem);
	resolver = 0;
	if (guard_ran_out())
		return NHM_ERROR_MEMORY;
	if (ret)
		return set_problem(request->error, &problem);

	collect_warnings(session);
	session->start = time(NULL);
	session->rdpmc = strcmp(secure_getenv("NHM_UNCORE_RDPMC") ?: "", "0");
	ret = open_sockets(session);
	if (ret || guard_ran_out())
		return ret;
	return session->is_whole ? whole_open(session) : thread_attach(session);
}

static struct nhm_session *new_session(struct request request, bool is_whole)
{
	struct nhm_session *session = calloc(1, sizeof(*session));

	if (!session || pthread_key_create(&session->key, thread_exited)) {
		set_error(NHM_ERROR_MEMORY, session ? "too many sessions are open" : "out of memory");
		free(session);
		return NULL;
	}
	session->is_whole = is_whole;
	session->whole.tasks = -1;
	request.session = session;
	if (!guarded(open_session, &request))
		return session;
	nhm_close(session);
	return NULL;
}

struct nhm_session *nhm_open(const char *events, const char *metrics, const char *metric_file)
{
	return new_session((struct request){ events, metrics, metric_file }, false);
}

struct nhm_session *nhm_open_process(const char *events, const char *metrics, const char *metric_file)
{
	return new_session((struct request){ events, metrics, metric_file }, true);
}

static int close_session(void *data)
{
	struct nhm_session *session = data, **link = &process_state->sessions;
	bool inherited = is_inherited(session);

	while (*link && *link != session)
		link = &(*link)->next;
	if (*link)
		*link = session->next;
	if (inherited && guard_was_broken())
		return 0;

	while (session->threads) {
		struct thread *thread = session->threads;

		session->threads = thread->next;
		thread_free(thread, inherited);
	}
	while (session->nr_regions)
		region_free(session->region[--session->nr_regions]);
	free_map(&session->by_name);
	close_fd(session->whole.tasks);
	meter_close(&session->sockets, inherited);
	free_session(&session->core);
	free_machine(&session->machine);
	free(session->warnings);
	return 0;
}

void nhm_close(struct nhm_session *session)
{
	if (!session)
		return;
	pthread_key_delete(session->key);
	if (session->generation)
		guarded(close_session, session);
	free(session);
}

const char *nhm_warnings(const struct nhm_session *session)
{
	return session ? session->warnings : "";
}
