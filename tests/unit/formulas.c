// SPDX-License-Identifier: GPL-2.0
/* What constants and names mean on a machine. */
#include <sys/stat.h>

#include "fake.h"

TEST(a_constant_has_the_scope_of_its_record)
{
	struct session session __free(session) = { .target.kind = TARGET_CPUS };

	fake_init(1);
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		fake_file(cpu < 2 ? "0-1" : "2", CPU_DIR "/cpu%d/topology/package_cpus_list", cpu);
	fake_pmu("box", 20, "0,2");
	fake_set_online(3, false);
	fake_start(&session, "clock,each,sockets",
		   "[clock]\nexpr = box/config=2/ / #num_packages\n"
		   "[each]\nexpr = r1 / #num_cpus_online\n"
		   "[sockets]\nexpr = r1 / r1 * (2 if #num_packages > 1 else absent)");
	fake_interval(&session, MS);
	for (int socket = 0; socket < 2; socket++) {
		CHECK_STR(fake_value(&session, SPAN_TOTAL, "clock", socket), "2000 exact");
		CHECK_STR(fake_value(&session, SPAN_TOTAL, "each", socket), "1000 exact");
		CHECK_STR(fake_value(&session, SPAN_TOTAL, "sockets", socket), "2 exact");
	}
}

TEST(a_tasks_constants_are_the_machines)
{
	struct session session __free(session) = { .target.kind = TARGET_COMMAND };

	fake_init(1);
	fake_start(&session, "each", "[each]\nexpr = r1 / #num_cpus_online");
	fake_interval(&session, MS);
	CHECK_STR(fake_value(&session, SPAN_TOTAL, "each", NO_SOCKET), "250 exact");
}

#define ENTRY	"{\"EventName\": \"%s\", \"Encoding\": \"cpu/config=%d/\"}"

/* It knows two events by that @config, and notes each run in the file "runs". */
static void install_perf(const char *folder, int config)
{
	char *path __free(text) = format("%s%s/perf", fake.machine.root, folder);
	char *named __free(text) = format(ENTRY, "named", config);
	char *uops __free(text) = format(ENTRY, "uops_issued.any", config);
	char *script __free(text) = format("#!/bin/sh\necho $PATH >>runs\n%s\necho '[%s, %s]'",
					   "[ $1 = list ] || exec echo perf version 6.12", named, uops);

	fake_file(script, "%s/perf", folder);
	MUST(chmod(path, 0700));
}

static void two_perfs(void)
{
	char *path __free(text) = NULL;

	fake_init(1);
	install_perf("/usr/bin", 1);
	install_perf("/mine", 2);
	path = format("%s/mine:/usr/bin", fake.machine.root);
	setenv("PATH", path, 1);
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	fake.machine.no_helpers = false;
}

/* -1 for an unknown name. */
static long config_of(const char *name)
{
	struct events events __free(events) = {};
	struct problem problem;

	if (event_resolve(&fake.machine, name, SEARCH_ALL, &events, &problem))
		return -1;
	return events.event->encoding.config[0];
}

TEST(the_command_asks_the_users_perf_first)
{
	two_perfs();
	CHECK_EQ(config_of("UOPS_ISSUED.ANY"), 2);
}

TEST(the_library_asks_the_systems_perf_last)
{
	char *runs __free(text) = NULL;

	two_perfs();
	fake.machine.fixed_path = true;
	CHECK_EQ(config_of("UOPS_ISSUED.ANY"), 0x10e);
	CHECK(!file_exists("runs"));
	CHECK_EQ(config_of("named"), 1);
	runs = read_text("runs");
	CHECK(!strstr(runs, "/mine"));
}

TEST(a_set_user_id_program_runs_no_perf)
{
	two_perfs();
	fake.machine.fixed_path = true;
	fake.machine.no_helpers = true;
	CHECK_EQ(config_of("named"), -1);
	CHECK(!file_exists("runs"));
}
