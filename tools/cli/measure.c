// SPDX-License-Identifier: GPL-2.0
/* The loop of stat, mem, topdown and cpi: open, wait, read, show. */
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/measure.h"
#include "lib/events/open.h"
#include "lib/plan/power.h"

/* Without -I, how often the memory's traffic is held against its peak. */
#define PEAK_STEP_NS	(100 * NSEC_PER_MSEC)

/* Of the items that are left out for one reason. */
#define MAX_NAMED	8
#define LEFT_OUT	" is left out: "

struct loop {
	struct job *job;
	struct child child;
	struct output output;
	int write_error;
	bool started;			/* some run has */
	bool aborted;			/* the last one has not, or cannot go on */
};

static int select_for_job(struct session *session, struct problem *problem)
{
	struct job *job = session->data;
	int ret = 0;

	for (size_t i = 0; i < job->files.nr && !ret; i++)
		ret = select_file(&session->selection, job->files.name[i], problem);
	return ret ?: job->measurer->select(job, problem);
}

int job_prepare(struct job *job, struct problem *problem)
{
	struct session *session = &job->session;

	session->target.machine = this_machine();
	session->select = select_for_job;
	session->data = job;
	session->with_parts = job->view->needs_parts;
	return session_prepare(session, problem);
}

char *describe_subject(const struct job *job)
{
	const struct target *target = &job->session.target;
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));
	const char *gap = "";

	for (size_t i = 0; i < target->tasks.nr; i++, gap = " ")
		fprintf(out, "%s%cid:%d", gap, target->kind == TARGET_THREADS ? 't' : 'p',
			target->tasks.id[i]);
	for (size_t i = 0; i < target->cgroups.nr; i++, gap = " ")
		fprintf(out, "%scgroup:%s", gap, target->cgroups.name[i]);
	for (size_t i = 0; i < target->cpus.nr; i++, gap = " ")
		fprintf(out, "%scpu:%d", gap, target->cpus.id[i]);
	if (target->kind == TARGET_CPUS && !target->cpus.nr)
		fputs("all CPUs", out);

	gap = target->kind == TARGET_COMMAND ? "" : " during ";
	for (char **word = job->command; word && *word; word++, gap = " ")
		fprintf(out, "%s%s", gap, *word);
	fclose(out);
	return text;
}

bool check_output_path(const char *path, bool replaced)
{
	char *copy __free(text) = must(strdup(path));
	struct stat info;
	bool exists = !(replaced ? lstat : stat)(path, &info);

	if (exists && !S_ISREG(info.st_mode)) {
		if (replaced)
			errx(EXIT_FAILURE, "%s: only a regular file can be replaced", path);
		return false;
	}
	if ((!exists && errno != ENOENT) || euidaccess(exists && !replaced ? path : dirname(copy), W_OK))
		err(EXIT_FAILURE, "%s", path);
	return true;
}

/* What a note gives as the reason, or NULL. Rights are lacking for all events alike. */
static const char *why_left_out(const char *note)
{
	const char *joint = strstr(note, LEFT_OUT);

	return joint ? strstr(joint, open_error_text(-EACCES)) ?: joint + strlen(LEFT_OUT) : NULL;
}

void print_left_out(const struct names *notes)
{
	struct names said __free(names) = {};

	for (size_t i = 0; i < notes->nr; i++) {
		const char *why = why_left_out(notes->name[i]);
		char *names __free(text) = NULL;
		size_t nr = 0;

		if (!why)
			warnx("note: %s", notes->name[i]);
		if (!why || names_has(&said, why))
			continue;
		names_add_copy(&said, why);
		for (size_t j = i; j < notes->nr; j++) {
			const char *note = notes->name[j];

			if (same_text(why_left_out(note), why) && ++nr <= MAX_NAMED)
				list_append(&names, ", ", "%.*s", (int)(strstr(note, LEFT_OUT) - note), note);
		}
		if (nr > MAX_NAMED)
			list_append(&names, " ", "and %zu more", nr - MAX_NAMED);
		if (nr == 1)
			warnx("note: %s", notes->name[i]);
		else
			warnx("note: %s are left out: %s", names, why);
	}
}

/* Once the measurement has started. Replacing a page retires the last run's counts. */
static void open_output(struct loop *loop)
{
	struct output *output = &loop->output;
	const struct job *job = loop->job;
	int ret;

	output->writer.start = time(NULL);
	output->intervals = job->interval_ns;
	output->in_place = !job->command;
	if (output->display.out)
		return;
	if (job->view->replaces_file)
		output->replace = job->path;
	output->display = display_open(output->replace ? NULL : job->path);
	ret = output->replace ? replace_file(job->path, "") : 0;
	if (ret)
		warnx("%s: %s", job->path, strerror(-ret));
	loop->write_error = ret ? -1 : 0;
}

static void show(struct loop *loop, enum span span)
{
	struct job *job = loop->job;
	const struct records *records = session_records(&job->session, span);

	if (job->times_peak)
		records = saturation_records(&job->saturation, records);
	loop->write_error = output_show(&loop->output, job->view, records);
	if (records->is_total && !job->view->for_people)
		write_notes(stderr, records);
}

/* Starts the command and the counters. Returns STILL_RUNNING, or the status at an early end. */
static int begin(struct loop *loop)
{
	struct job *job = loop->job;
	uint64_t start_ns = now_ns() + job->delay_ns;
	int status = STILL_RUNNING;

	if (!job->delay_ns)
		session_start(&job->session);
	if (job->command)
		status = child_release(&loop->child, job->command[0]);
	loop->aborted = status != STILL_RUNNING;
	if (!loop->aborted && !loop->started)
		open_output(loop);
	loop->started |= !loop->aborted;
	if (job->delay_ns && !loop->aborted)
		status = child_wait(&loop->child, start_ns);
	if (job->delay_ns && status == STILL_RUNNING)
		session_start(&job->session);
	return status;
}

static void end_interval(struct loop *loop, bool last)
{
	struct job *job = loop->job;
	bool whole = job->session.target.kind == TARGET_COMMAND;

	session_read(&job->session, last, whole ? loop->child.user_ns : 0);
	if (job->times_peak)
		saturation_add(&job->saturation, session_records(&job->session, SPAN_INTERVAL),
			       (double)(job->session.last_ns - job->session.before_ns) / NSEC_PER_SEC);
	if (job->interval_ns && !loop->write_error)
		show(loop, job->view->replaces_file ? SPAN_SO_FAR : SPAN_INTERVAL);
}

/* As child_wait(). A session that cannot go on ends like one that cannot write. */
static int tend_until(struct loop *loop, uint64_t deadline)
{
	struct session *session = &loop->job->session;
	struct problem problem;

	while (session->due_ns && (!deadline || session->due_ns < deadline)) {
		int status = child_wait(&loop->child, session->due_ns);

		if (status != STILL_RUNNING)
			return status;
		if (session_tend(session, &problem)) {
			loop->write_error = -complain(&problem);
			return STILL_RUNNING;
		}
	}
	return child_wait(&loop->child, deadline);
}

/* After a failure to write, a command is left to finish, unless the reader has gone for good. */
static int count(struct loop *loop)
{
	const struct job *job = loop->job;
	uint64_t step = job->interval_ns ?: job->times_peak ? PEAK_STEP_NS : 0, intervals = 0;
	int status = begin(loop);

	while (status == STILL_RUNNING && !loop->write_error) {
		/* Intervals stay on their grid, however late one of them was. */
		uint64_t now = now_ns(), since = now - job->session.start_ns;

		status = tend_until(loop, step ? now + step - since % step : 0);
		if (loop->write_error)
			break;
		if (status == STILL_RUNNING && ++intervals == job->max_intervals)
			status = EXIT_SUCCESS;
		end_interval(loop, status != STILL_RUNNING);
	}
	if (loop->write_error == -EPIPE)
		child_terminate(&loop->child);
	else if (loop->child.pid)
		status = child_wait(&loop->child, 0);
	return status;
}

/* A run that a signal has cut short is in no mean. One that fails by itself is, as grep may. */
static void end_run(struct loop *loop, int status)
{
	struct job *job = loop->job;
	struct results *results = &job->session.results;

	results->failed += job->command && (status || loop->child.interrupted);
	if (!job->delay_ns) {
		results->user_ns = (struct value){ loop->child.user_ns, 1 };
		results->system_ns = (struct value){ loop->child.system_ns, 1 };
	}
	if (job->runs && !loop->child.interrupted)
		session_keep_run(&job->session);
}

static int run_once(struct loop *loop)
{
	struct job *job = loop->job;
	struct session *session = &job->session;
	struct problem problem;
	int status;

	counters_close(&session->counters);
	if (job->command)
		child_fork(&loop->child, job->command);
	loop->aborted = session_open(session, loop->child.pid, !job->delay_ns, &problem);
	if (!loop->aborted && !loop->started) {
		char *warning __free(text) = power_kept_out(&session->plan, &session->target);

		if (warning)
			warnx("%s", warning);
		if (!job->path || !check_output_path(job->path, job->view->replaces_file))
			loop->output.display = display_open(job->path);
	}
	status = loop->aborted ? complain(&problem) : count(loop);
	if (loop->aborted)
		session->results.failed++;
	else
		end_run(loop, status);
	return status;
}

/* The status is that of the last run that failed. */
static int measure(struct loop *loop)
{
	const struct job *job = loop->job;
	int status = run_once(loop);

	for (uint64_t run = 1; run < job->runs && !loop->aborted && !loop->child.interrupted; run++)
		status = run_once(loop) ?: status;
	if (loop->started && !loop->write_error)
		show(loop, SPAN_TOTAL);
	if (loop->write_error == -EPIPE)
		return EXIT_SIGNAL + SIGPIPE;
	return loop->write_error && status <= 0 ? EXIT_FAILURE : status;
}

int job_run(struct job *job)
{
	char *subject __free(text) = describe_subject(job);
	struct loop loop = { .job = job, .output.writer.subject = subject };
	struct problem problem;
	int status;

	job->session.tended = true;
	status = job_prepare(job, &problem);
	job->session.results.has_command = job->command;
	job->session.results.repeated = job->runs;
	print_warnings(&job->session.selection.catalog.warnings);
	if (status == -EEXIST)
		usage_error("%s", problem.text);
	if (status) {
		status = complain(&problem);
	} else {
		print_left_out(&job->session.selection.left_out);
		child_init(&loop.child, &job->session.target, job->command);
		status = measure(&loop);
		free_child(&loop.child);
	}
	free_writer(&loop.output.writer);
	free_job(job);
	return status;
}

void free_job(struct job *job)
{
	free_session(&job->session);
	free_names(&job->files);
	free_names(&job->events);
	free_names(&job->metrics);
	free_saturation(&job->saturation);
}
