// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of an open, a fork or a definition fails in turn. Needs a
 * kernel with fault injection, whose leak scan then does the rest.
 *
 * machines: nehalem
 */
#include "metrics.h"

static struct perf_event_attr attr;
static int target_cpu = -1, leader = -1, define_file;

/* Runs @action with its nth allocation failing, for each n that it gets to. */
static void fail_each(int (*action)(void), void (*check)(int result))
{
	bool struck = true;
	int failures = 0;

	for (int nth = 1; struck; nth++) {
		int result;

		context("allocation %d", nth);
		fault_arm(nth);
		result = action();
		struck = fault_disarm();
		failures += result < 0;
		check(result);
	}
	CHECK(failures > 0);
}

static int open_event(void)
{
	return perf_open(&attr, target_cpu < 0 ? 0 : -1, target_cpu, leader, 0);
}

/* EFAULT is the failure to copy the argument, which fail-nth also injects. */
static void check_event(int fd)
{
	if (fd >= 0) {
		uops(64, 0);
		dram(1, 1, 0);
		CHECK_EQ(event_read(fd), 64);
		close(fd);
	} else {
		CHECK(fd == -ENOMEM || fd == -EFAULT);
	}
	CHECK_EQ(core_counters_in_use(3) + uncore_counters_in_use(1), 0);
}

TEST(opening_a_named_metric)
{
	attr = event_attr(WASTED);
	fail_each(open_event, check_event);
	module_unload("nhm_uncore");
}

TEST(opening_a_socket_metric)
{
	attr = event_attr("derived_socket/mem_bytes/");
	target_cpu = 2;
	fail_each(open_event, check_event);
	module_unload("nhm_uncore");
}

TEST(opening_a_sum)
{
	cpu_pin(0);
	leader = open_task("derived/op_uops_issued_any/");
	attr = event_attr("derived/add0=1/");
	fail_each(open_event, check_event);
}

static int fork_and_exit(void)
{
	pid_t child = vfork();

	if (!child)
		_exit(0);
	return child < 0 ? -errno : child;
}

static void check_child(int child)
{
	if (child > 0)
		MUST(waitpid(child, NULL, 0));
}

TEST(forking)
{
	int fd = open_family(WASTED);

	fail_each(fork_and_exit, check_child);
	child_uops(1, 5, 0);
	CHECK_WHOLE(fd, 5);
	close(fd);
	module_unload("nhm_uncore");
}

static int write_definition(void)
{
	static const char line[] = "m 1 x 1:4:0x10e";

	return write(define_file, line, strlen(line)) < 0 ? -errno : 0;
}

static void check_definition(int result)
{
	static const char * const files[] = {
		"events/m", "events/m.scale", "events/m.unit", "formulas/m"
	};

	CHECK(!result || result == -ENOMEM || result == -EFAULT);
	for (int i = 0; i < ARRAY_SIZE(files); i++)
		CHECK_EQ(file_exists(DERIVED "/%s", files[i]), !result);
	if (!result)
		file_write(DERIVED "/undefine", "m");
}

TEST(defining)
{
	define_file = MUST(open(DERIVED "/define", O_WRONLY));
	fail_each(write_definition, check_definition);
}
