// SPDX-License-Identifier: GPL-2.0
/* The selftest's check of what mem counts: a stream of known size on each socket. */
#include <unistd.h>

#include "cli/measure.h"
#include "cli/selftest/selftest.h"

#define LEAST_BYTES	(128 << 20)

/* Up to a quarter of the lines stay in the caches. */
#define LOW		0.6
#define HIGH		1.4

/* Other traffic, as a part of the stream's, beyond which taking it off leaves too much doubt. */
#define MOST_OTHER	0.5

static const struct stream {
	const char *subject, *role;
	bool writes;
} streams[] = {
	{ "stream: mem's reads", ROLE_MEMORY_READ },
	{ "stream: mem's writes", ROLE_MEMORY_WRITE, true },
};

/*
 * Ends an interval, and gives its bytes on all sockets: with node interleaving or numa=off, the
 * pages may be anywhere. NaN unless they were counted.
 */
static double read_bytes(struct session *session, const char *role)
{
	const struct records *records;
	double bytes = 0;
	bool any = false;

	session_read(session, false, 0);
	records = session_records(session, SPAN_INTERVAL);
	for (const struct record *row = records->record; row < records->record + records->nr; row++) {
		if (!same_text(row->role, role) || row->kind != KIND_COUNT)
			continue;
		bytes += is_missing(row->value) ? NAN : row->value.amount;
		any = true;
	}
	return any ? bytes : NAN;
}

static void pass_over(const struct buffer *buffer, bool writes)
{
	if (writes)
		loop_update(buffer->start, buffer->size);
	else
		loop_read(buffer->start, buffer->size);
}

/* A controller that does not tell reads from writes sees a line that is written twice. */
static struct outcome check_stream(struct session *session, const struct buffer *buffer,
				   const struct stream *stream)
{
	bool apart = selection_find(&session->selection, "mem_read_bytes");
	const char *role = apart ? stream->role : ROLE_MEMORY;
	double counted, other, known;
	size_t streamed = 0;

	/* This leaves the caches as each later pass does. */
	pass_over(buffer, stream->writes);
	session_read(session, false, 0);
	for (; streamed < LEAST_BYTES; streamed += buffer->size)
		pass_over(buffer, stream->writes);
	counted = read_bytes(session, role);
	usleep((session->last_ns - session->before_ns) / 1000);
	other = read_bytes(session, role);

	known = streamed * (stream->writes && !apart ? 2.0 : 1.0);
	if (isnan(counted + other))
		return outcome(SKIP, "they were not counted: see 'nhm-uncore mem'");
	if (other > MOST_OTHER * known)
		return outcome(SKIP, "the machine is too busy: %.0f MB of other traffic beside %.0f MB",
			       other / 1e6, known / 1e6);
	return within((counted - other) / known, LOW, HIGH, "times its %.0f MB", known / 1e6);
}

static void test_socket(struct selftest *test, struct session *session, int socket)
{
	int cpu = cpu_in_socket(this_machine(), &test->usable, socket);
	struct buffer buffer __free(buffer) = {};
	struct outcome result = cpu >= 0 && move_to(cpu) ? map_beyond_caches(&buffer, cpu) :
				outcome(SKIP, "this process may not run there");

	if (result.verdict != PASS)
		report(test, result, "socket", socket, "stream: mem");
	for (size_t i = 0; buffer.start && i < ARRAY_SIZE(streams) && !interrupted(test); i++) {
		int attempts = 0;

		do {
			result = check_stream(session, &buffer, &streams[i]);
		} while (try_again(test, result, &attempts));
		report(test, result, "socket", socket, streams[i].subject);
	}
}

void test_controllers(struct selftest *test)
{
	struct job job __free(job) = {
		&mem_measurer, .session.target.kind = TARGET_CPUS, .view = &table_view,
		.no_channels = true,
	};
	struct ids sockets __free(ids) = pmu_sockets(this_machine(), NULL);
	struct selection *selection = &job.session.selection;
	struct problem problem;
	int ret;

	if (!test->wanted[STREAM] || interrupted(test))
		return;
	ret = job_prepare(&job, &problem) ?: session_open(&job.session, 0, false, &problem);
	if (!ret && !selection_find(selection, "mem_read_bytes") &&
	    !selection_find(selection, "mem_bytes"))
		ret = fail(&problem, "%s", selection->left_out.name[0]);
	if (ret) {
		report(test, outcome(SKIP, "%s", problem.text), NULL, 0, "stream: mem");
		return;
	}
	session_start(&job.session);
	for (size_t i = 0; i < sockets.nr && !interrupted(test); i++)
		test_socket(test, &job.session, sockets.id[i]);
}
