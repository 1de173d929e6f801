// SPDX-License-Identifier: GPL-2.0
/* Attaching to a process whose threads keep starting. */
#include "fake.h"

static int nr_threads, to_start;

static void add_thread(void)
{
	fake_file("", "/proc/%d/task/%d/stat", FAKE_TASK, FAKE_TASK + nr_threads++);
}

/* The threads run, and the first starts another, just as it gets its counter. */
static void start_another(const struct fake_event *event)
{
	if (event->task != FAKE_TASK || event->attr.type != PERF_TYPE_RAW || !to_start)
		return;
	to_start--;
	add_thread();
	fake_run(1000);
}

static void attach(struct session *session, int threads, int more)
{
	fake_init(1);
	/* All threads are on this CPU at once. */
	fake.counters[0] = 100;
	fake_file("Name: x\nTgid: 1000001", "/proc/%d/status", FAKE_TASK);
	while (nr_threads < threads)
		add_thread();
	to_start = more;
	fake.on_open = start_another;
	session->target.kind = TARGET_PROCESSES;
	ids_add(&session->target.tasks, FAKE_TASK);
	fake_start(session, "r1", NULL);
	fake_interval(session, MS);
}

TEST(sleeping_threads_are_opened_once)
{
	struct session session __free(session) = {};

	attach(&session, 5, 0);
	CHECK_STR(fake_value(&session, SPAN_TOTAL, "r1", NO_SOCKET), "5000 exact");
	CHECK_EQ(fake.opens[PERF_TYPE_RAW], 5 + 1);
}

TEST(a_creator_is_attached_again_and_no_thread_has_two_counters)
{
	struct session session __free(session) = {};

	attach(&session, 2, 3);
	CHECK_EQ(to_start, 0);
	for (int i = 0; i < nr_threads; i++)
		CHECK_EQ(fake_count_open(FAKE_TASK + i, 1), 1);
	CHECK_STR(fake_value(&session, SPAN_TOTAL, "r1", NO_SOCKET), "5000 exact");
}

TEST(threads_that_never_stop_starting_leave_it_partial)
{
	struct session session __free(session) = {};

	attach(&session, 1, 1000);
	CHECK_CONTAINS(fake_value(&session, SPAN_TOTAL, "r1", NO_SOCKET),
		       "partial: threads kept starting");
}
