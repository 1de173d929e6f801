// SPDX-License-Identifier: GPL-2.0
/* The sockets or the cgroups: what to count for them, and starting again after a failure. */
#include "exporter/source.h"

/* The pause after a failure doubles, up to 2 to this power in seconds. */
#define MAX_DOUBLINGS	6

int source_select(struct session *session, struct problem *problem)
{
	const struct source *source = session->data;
	struct selection *selection = &session->selection;
	const char *file = source->settings->metric_file;
	int ret = file ? select_file(selection, file, problem) : 0;

	if (!ret && source->choice.events)
		ret = select_events(selection, source->choice.events, problem);
	if (!ret && source->choice.metrics)
		ret = select_metrics(selection, source->choice.metrics, problem);
	return ret;
}

void print_selection_notes(const struct selection *selection)
{
	for (size_t i = 0; i < selection->catalog.warnings.nr; i++)
		warnx("note: %s", selection->catalog.warnings.name[i]);
	for (size_t i = 0; i < selection->left_out.nr; i++)
		warnx("note: %s", selection->left_out.name[i]);
}

static bool is_countable(struct source *source, const char *event, struct problem *problem)
{
	struct session trial = {
		{ .machine = &source->machine, .kind = source->kind->target }, source_select, source,
	};
	bool works;

	source->choice = (struct choice){ event };
	works = !session_prepare(&trial, problem) && !session_open(&trial, 0, false, problem);
	free_session(&trial);
	return works;
}

/* No default is among the names that only perf knows, so perf is not run. */
static int choose_defaults(struct source *source, struct problem *problem)
{
	struct names events __free(names) = split(source->kind->defaults, ",");

	source->machine.no_helpers = true;
	for (size_t i = 0; i < events.nr; i++)
		if (is_countable(source, events.name[i], problem))
			list_append(&source->defaults, ",", "%s", events.name[i]);
	source->machine.no_helpers = false;
	source->choice = (struct choice){ source->defaults };
	if (source->defaults)
		return 0;
	warnx("no default event works for each %s: see 'nhm-uncore status'", source->kind->name);
	return -1;
}

static void close_source(struct source *source)
{
	source->kind->close(source);
	free_machine(&source->machine);
	free(source->defaults);
	source->defaults = NULL;
	source->is_open = false;
	source->up = false;
	source->due_ns = 0;
}

static void give_up(struct source *source, const struct problem *problem)
{
	unsigned int seconds = 1U << MIN(source->failures, MAX_DOUBLINGS);
	char *text __free(text) = problem_text(problem);

	warnx("cannot count for each %s; trying again in %u s: %s", source->kind->name, seconds, text);
	close_source(source);
	source->failures++;
	source->retry_ns = now_ns() + seconds * NSEC_PER_SEC;
}

static int open_source(struct source *source, struct problem *problem)
{
	source->machine = (struct machine){ REAL_MACHINE };
	source->choice = source->wanted;
	if (!source->wanted.events && !source->wanted.metrics && choose_defaults(source, problem))
		return -1;
	if (source->kind->open(source, problem))
		return -1;
	if (source->defaults)
		warnx("for each %s, these defaults work: %s", source->kind->name, source->defaults);
	source->is_open = true;
	source->opened_ns = now_ns();
	return 0;
}

uint64_t source_due_ns(const struct source *source)
{
	return source->is_open ? source->due_ns ?: UINT64_MAX : source->retry_ns;
}

void source_tend(struct source *source)
{
	struct problem problem = {};

	if (now_ns() >= source_due_ns(source) &&
	    (source->is_open ? source->kind->tend(source, &problem) : open_source(source, &problem)))
		give_up(source, &problem);
}

/* The counters go on after a restart, so the time in which it was closed counts as missed. */
void source_read(struct source *source)
{
	struct problem problem = {};
	uint64_t now = now_ns();
	double share = 1;

	if (!source->is_open)
		return;
	if (!source->up && source->read_ns)
		share = (double)(now - source->opened_ns) / (now - source->read_ns);
	if (source->kind->read(source, share, &problem)) {
		give_up(source, &problem);
		return;
	}
	source->read_ns = now;
	source->up = true;
	source->failures = 0;
}

void source_stop(struct source *source)
{
	close_source(source);
	source->failures = 0;
	source->retry_ns = 0;
}
