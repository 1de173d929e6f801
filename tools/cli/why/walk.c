// SPDX-License-Identifier: GPL-2.0
/*
 * Goes down the tree in successive windows of one run. Each window counts level 1, and does the
 * next step for the phase of the window before it: it counts the parts of the last flagged node, or
 * samples that node's event. If its own level 1 shows another phase, that step is thrown away.
 */
#include "cli/why/walk.h"
#include "lib/plan/multiplex.h"

/* A window is drawn out to at most this many times its length, for want of CPU time or samples. */
#define MAX_STRETCH	10

/* Sampling takes this many times as long as counting. */
#define SAMPLING_STRETCH	4

/* Without a command to wait for, it gives up after so many windows, or so many that tell nothing. */
#define MAX_WINDOWS	24
#define MAX_BLIND	2

/* A process can end between being found and being attached to. */
#define MAX_ATTEMPTS	8

/* Less CPU time than this is mostly that of starting a process, or of attaching to it. */
#define LEAST_SECONDS	0.005

int walk_prepare(struct walk *walk, struct problem *problem)
{
	int error;

	walk->window = window_new(&walk->subject, NULL, &error, problem);
	print_warnings(&walk->window->session.selection.catalog.warnings);
	return error ? -1 : 0;
}

static void drop_window(struct walk *walk)
{
	window_free(walk->window);
	walk->window = NULL;
}

int walk_start(struct walk *walk)
{
	const struct job *job = walk->subject.job;
	int status = STILL_RUNNING;
	struct problem problem;

	child_init(&walk->child, &job->session.target, job->command);
	if (job->command)
		child_fork(&walk->child, job->command);
	if (session_open(&walk->window->session, walk->child.pid, true, &problem))
		return complain(&problem);
	if (job->delay_ns)
		drop_window(walk);
	else
		session_start(&walk->window->session);
	if (job->command)
		status = child_release(&walk->child, *job->command);
	walk->subject.command = walk->child.pid;
	walk->subject.started = true;
	return status;
}

/* The node whose parts the current phase is waiting for, or NULL. */
static const char *next_node(const struct walk *walk)
{
	const struct phase *phase = walk->phases.current;

	return phase && !phase->at_end ? phase_end(phase)->event : NULL;
}

static int open_window(struct walk *walk, struct problem *problem)
{
	const char *node = next_node(walk);
	int error;

	if (walk->window && same_text(walk->window->node, node) && !walk->window->session.wrong) {
		window_clear(walk->window);
		return 0;
	}
	drop_window(walk);
	walk->window = window_new(&walk->subject, node, &error, problem);
	if (!error && node && !walk->window->has_parts) {
		walk->phases.current->at_end = true;
		free(walk->window->node);
		walk->window->node = NULL;
	}
	if (error || subject_find_tasks(&walk->subject, &walk->window->session.target, problem) ||
	    session_open(&walk->window->session, 0, false, problem)) {
		drop_window(walk);
		return -1;
	}
	session_start(&walk->window->session);
	return 0;
}

/*
 * Sets @sampling too, if that is the next step. A guest may count an event that it cannot sample,
 * so the last attempts give @why_by_time, and sample only the time.
 */
static int open_step(struct walk *walk, struct sampling **sampling, const char *why_by_time,
		     struct problem *problem)
{
	const struct phase *phase = walk->phases.current;
	const struct record *end;

	if (open_window(walk, problem))
		return -1;
	if (!phase || !phase->at_end || phase->sampling)
		return 0;
	end = phase_end(phase);
	*sampling = sampling_open(&walk->subject, end && !why_by_time ? end->event : NULL, problem);
	if (!*sampling)
		return -1;
	if (end && why_by_time)
		(*sampling)->why_by_time = printable(why_by_time);
	multiplex_beside(&(*sampling)->profile.session.plan, &walk->window->session.plan);
	multiplex_beside(&walk->window->session.plan, &(*sampling)->profile.session.plan);
	/* The window is to tell of the time that is sampled. */
	window_read(walk->window, false, 0);
	window_clear(walk->window);
	profile_start(&(*sampling)->profile);
	return 0;
}

static uint64_t sooner(uint64_t deadline, uint64_t due)
{
	return due && due < deadline ? due : deadline;
}

/* As child_wait(). A session whose formulas no longer fit the machine is not tended, but replaced. */
static int tend_until(struct walk *walk, struct sampling *sampling, uint64_t deadline)
{
	struct session *session = &walk->window->session;
	struct problem ignored;

	for (;;) {
		uint64_t due = sooner(deadline, session->wrong ? 0 : session->due_ns);
		int status = child_wait(&walk->child, sampling ? sooner(due, sampling->profile.due_ns) : due);
		uint64_t now = now_ns();

		if (status != STILL_RUNNING || now >= deadline)
			return status;
		if (sampling && now >= sampling->profile.due_ns)
			profile_tend(&sampling->profile);
		if (session->due_ns && now >= session->due_ns && !session->wrong)
			session_tend(session, &ignored);
	}
}

/* The CPU time that a step needs. Where groups take turns, each is to get an eighth of a window. */
static double seconds_needed(const struct walk *walk, const struct sampling *sampling)
{
	const struct plan *plan = &walk->window->session.plan;
	double eighths = plan->core_takes_turns ? MAX(plan->nr_groups, 2) : 2;

	if (sampling)
		eighths = MAX(eighths, 4 * SAMPLING_STRETCH);
	return eighths * walk->window_ns / 8 / NSEC_PER_SEC;
}

static int watch(struct walk *walk, struct sampling *sampling)
{
	struct window *window = walk->window;
	bool from_exec = window->session.target.kind == TARGET_COMMAND;
	int status = STILL_RUNNING;

	for (int n = 1; n <= MAX_STRETCH && status == STILL_RUNNING; n++) {
		status = tend_until(walk, sampling, now_ns() + walk->window_ns);
		window_read(window, status != STILL_RUNNING, from_exec ? walk->child.user_ns : 0);
		if (window->cpu_seconds >= seconds_needed(walk, sampling) &&
		    (!sampling || (n >= SAMPLING_STRETCH && sampling_has_enough(sampling))))
			break;
	}
	if (sampling)
		profile_stop(&sampling->profile);
	walk->seconds += window->seconds;
	walk->cpu_seconds += window->cpu_seconds;
	return status;
}

static void note_missing(struct walk *walk)
{
	struct parts top __free(parts) = window_parts(walk->window, busiest_type(walk->window), NULL);

	for (size_t i = 0; i < top.nr; i++) {
		if (!is_missing(top.record[i].value))
			continue;
		free(walk->why_missing);
		walk->why_missing = printable(record_reason(&top.record[i]));
	}
}

/* Takes over @sampling. */
static void take_step(struct walk *walk, struct sampling *sampling, bool is_last)
{
	struct phase *expected = walk->phases.current, *phase = NULL;
	double seconds = walk->window->cpu_seconds;
	bool is_whole = !is_last || seconds >= seconds_needed(walk, sampling) / 3;

	/* On whole CPUs the work of sampling is counted too, and shifts the shares. */
	if (sampling && walk->window->session.target.kind == TARGET_CPUS &&
	    phase_flags_alike(expected, walk->window)) {
		phase = expected;
	} else if (seconds >= LEAST_SECONDS) {
		note_missing(walk);
		phase = phases_add(&walk->phases, &walk->window, is_whole);
	}
	walk->nr_windows++;
	walk->nr_blind = phase ? 0 : walk->nr_blind + 1;
	/* A phase that has only begun may have taken the expected one's place. */
	if (sampling && phase == expected && is_whole && walk->window)
		phase->sampling = sampling;
	else
		sampling_free(sampling);
}

static bool is_done(struct walk *walk)
{
	const struct phase *phase = main_phase(&walk->phases, NULL);

	return !walk->subject.job->command && ((phase && phase->sampling) ||
	       walk->nr_windows >= MAX_WINDOWS || walk->nr_blind >= MAX_BLIND);
}

/* The end of the subject is one cause of a failure to attach. */
static int retry_step(struct walk *walk, struct sampling **sampling)
{
	struct problem problem, halfway;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		int status;

		if (attempt == MAX_ATTEMPTS / 2)
			halfway = problem;
		if (!open_step(walk, sampling, attempt < MAX_ATTEMPTS / 2 ? NULL : halfway.text, &problem))
			return STILL_RUNNING;
		status = child_wait(&walk->child, now_ns() + attempt * NSEC_PER_MSEC);
		if (status != STILL_RUNNING)
			return status;
	}
	drop_window(walk);
	walk->failure = problem_text(&problem);
	return walk->child.pid ? child_wait(&walk->child, 0) : EXIT_SUCCESS;
}

int walk_on(struct walk *walk)
{
	uint64_t start_ns = now_ns(), delay_ns = walk->subject.job->delay_ns;
	int status = delay_ns ? child_wait(&walk->child, start_ns + delay_ns) : STILL_RUNNING;

	while (status == STILL_RUNNING && !is_done(walk)) {
		struct sampling *sampling = NULL;

		status = retry_step(walk, &sampling);
		if (status != STILL_RUNNING)
			break;
		status = watch(walk, sampling);
		take_step(walk, sampling, status != STILL_RUNNING);
	}
	drop_window(walk);
	walk->life_seconds = (double)(now_ns() - start_ns) / NSEC_PER_SEC;
	walk->ended = status != STILL_RUNNING && !walk->failure;
	return status == STILL_RUNNING ? EXIT_SUCCESS : status;
}

void free_walk(struct walk *walk)
{
	drop_window(walk);
	free_phases(&walk->phases);
	free_child(&walk->child);
	free(walk->why_missing);
	free(walk->failure);
}
