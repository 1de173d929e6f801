// SPDX-License-Identifier: GPL-2.0
/*
 * One process opens the same event on both CPUs of a socket.
 *
 * machines: nehalem
 */
#include "metrics.h"

static const char * const events[] = {
	"nhm_uncore/event=0x2c,umask=7/", "derived_socket/mem_read_bytes/",
};

#define for_each_event(event, unit)							\
	for (int i = 0, unit = 1; i < 2 && (event = events[i], context("%s", event), 1);	\
	     i++, unit = 64)

static int open_on(const char *event, int socket, int nth)
{
	return event_open(event, socket_cpu(socket, nth));
}

TEST(the_oldest_cpu_counts_for_each_socket)
{
	const char *event;

	for_each_event(event, unit) {
		int first = open_on(event, 0, 1), duplicate = open_on(event, 0, 0);
		int again = open_on(event, 0, 1), other_socket = open_on(event, 1, 0);

		dram(0, 1000, 0);
		dram(1, 70, 0);
		CHECK_WHOLE(first, 1000 * unit);
		CHECK_WHOLE(duplicate, 0);
		CHECK_WHOLE(again, 1000 * unit);
		CHECK_WHOLE(other_socket, 70 * unit);
	}
}

TEST(other_processes_and_other_attributes_are_independent)
{
	const char *event;

	for_each_event(event, unit) {
		struct perf_event_attr attr = event_attr("%s", event);
		int first = open_on(event, 0, 0), pinned;
		pid_t child;

		attr.pinned = 1;
		pinned = event_open_attr(&attr, -1, socket_cpu(0, 1), -1);
		child = fork_child();
		if (!child) {
			int theirs = open_on(event, 0, 1);

			dram(0, 1000, 0);
			CHECK_WHOLE(theirs, 1000 * unit);
			_exit(0);
		}
		join_child(child);
		CHECK_WHOLE(first, 1000 * unit);
		CHECK_WHOLE(pinned, 1000 * unit);
	}
}

TEST(a_duplicate_takes_over_and_shows_what_it_missed)
{
	const char *event;

	for_each_event(event, unit) {
		int first = open_on(event, 0, 0), second = open_on(event, 0, 1);

		event_disable(first);
		sleep_ms(100);
		CHECK_MISSING(second, 0, 100, 150);
		dram(0, 30, 0);
		CHECK_EQ(event_read(second), 30 * unit);

		event_enable(first);
		dram(0, 400, 0);
		CHECK_EQ(event_read(first), 400 * unit);
		CHECK_EQ(event_read(second), 30 * unit);

		close(first);
		sleep_ms(100);
		event_disable(second);
		CHECK_MISSING(second, 30 * unit, 200, 300);
		close(second);
	}
}

TEST(a_duplicate_stays_silent_through_a_move)
{
	const char *event;

	for_each_event(event, unit) {
		int first = open_on(event, 1, 0), second = open_on(event, 1, 1);

		for (int round = 1; round <= 2; round++) {
			int cpu = pmu_cpu("nhm_uncore", 1);

			cpu_set_online(cpu, false);
			dram(1, 1000, 0);
			cpu_set_online(cpu, true);
			CHECK_EQ(event_read(first), 1000 * round * unit);
			CHECK_EQ(event_read(second), 0);
		}
	}
}

TEST(an_event_that_has_lost_its_socket_stands_for_no_other)
{
	const char *event;

	cpu_pin(0);
	for_each_event(event, unit) {
		int fresh;

		open_on(event, 1, 0);
		for (int step = 0; step < 4; step++)
			cpu_set_online(socket_cpu(1, step % 2), step / 2);
		fresh = open_on(event, 1, 1);
		dram(1, 1000, 0);
		CHECK_WHOLE(fresh, 1000 * unit);
	}
}

/* It has the attributes that the module gives an operand. */
TEST(an_operand_is_no_duplicate_of_the_readers_own_event)
{
	struct perf_event_attr attr = event_attr("%s", events[0]);
	int metric;

	attr.pinned = 1;
	attr.read_format = 0;
	event_open_attr(&attr, -1, socket_cpu(0, 1), -1);
	metric = open_on(events[1], 0, 0);
	dram(0, 10, 0);
	CHECK_WHOLE(metric, 640);
}
