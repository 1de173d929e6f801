// SPDX-License-Identifier: GPL-2.0
/* The machine changes under a session. r1 counts once a microsecond on each CPU. */
#include "fake.h"

#define SLOTS	"[slots]\nexpr = 2 * r200001 if #smt_on else 4 * r1"

#define INTERVAL(event, socket)	fake_value(&session, SPAN_INTERVAL, event, socket)
#define TOTAL(event, socket)	fake_value(&session, SPAN_TOTAL, event, socket)

#define ON_CPUS(threads) \
	struct session session __free(session) = { .target.kind = TARGET_CPUS }; \
	fake_init(threads)

TEST(without_a_change_all_is_exact)
{
	ON_CPUS(1);
	fake_start(&session, "r1", NULL);
	fake_file("99", "/sys/kernel/uevent_seqnum");
	fake_interval(&session, 2000 * MS);
	CHECK_STR(TOTAL("r1", 1), "4000000 exact");
	CHECK_EQ(fake.reads[3], 1);
}

TEST(a_suspend_drops_a_step_and_counting_goes_on)
{
	ON_CPUS(1);
	fake_start(&session, "r1", NULL);
	fake_interval(&session, MS);
	fake_suspend();
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "missing: " WHY_SUSPEND);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "2000 exact");
	CHECK_STR(TOTAL("r1", 0), "4000 partial: " WHY_SUSPEND);
}

TEST(a_suspend_spoils_a_tasks_step)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake_start(&session, "r1", NULL);
	fake_suspend();
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", NO_SOCKET), "missing: " WHY_SUSPEND);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", NO_SOCKET), "1000 exact");
}

TEST(new_cpus_and_sockets_are_counted)
{
	ON_CPUS(1);
	for (int cpu = 1; cpu < FAKE_CPUS; cpu++)
		fake_set_online(cpu, false);
	fake_pmu("imc", 20, "0");
	fake_start(&session, "r1,imc/config=3/", NULL);
	fake_set_online(1, true);
	fake_set_online(2, true);
	fake_pmu("imc", 20, "0,2");
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "1000 partial: " WHY_HOTPLUG);
	CHECK_STR(INTERVAL("imc/config=3/", 1), "missing: " WHY_HOTPLUG);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "2000 exact");
	CHECK_STR(INTERVAL("imc/config=3/", 1), "3000 exact");
	CHECK_STR(TOTAL("r1", 1), "1000 partial: " WHY_HOTPLUG);
}

TEST(a_total_does_not_wait_for_its_end_to_count_a_new_cpu)
{
	ON_CPUS(1);
	fake_set_online(1, false);
	fake_start(&session, "r1", NULL);
	fake_set_online(1, true);
	fake_interval(&session, 10000 * MS);
	CHECK_STR(TOTAL("r1", 0), "19500000 partial: " WHY_HOTPLUG);
}

TEST(a_change_that_is_undone_at_once_shows)
{
	ON_CPUS(1);
	fake_set_online(1, false);
	fake_start(&session, "r1", NULL);
	fake_run(400 * MS);
	fake_set_online(1, true);
	fake_set_online(1, false);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "401000 partial: " WHY_HOTPLUG);
	fake_run(400 * MS);
	fake_set_online(3, false);
	fake_set_online(3, true);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", 0), "401000 exact");
	CHECK_STR(INTERVAL("r1", 1), "801000 partial: " WHY_HOTPLUG);
}

TEST(a_cpu_that_stays_offline_is_not_missed)
{
	ON_CPUS(1);
	fake_start(&session, "r1", NULL);
	for (int cpu = 1; cpu < FAKE_CPUS; cpu++)
		fake_set_online(cpu, false);
	fake_interval(&session, 10 * MS);
	CHECK_STR(INTERVAL("r1", 0), "10000 partial: " WHY_HOTPLUG);
	fake_interval(&session, 10 * MS);
	CHECK_STR(INTERVAL("r1", 0), "10000 exact");
	CHECK_STR(INTERVAL("r1", 1), "missing: " WHY_OFFLINE);
}

TEST(a_cgroup_is_followed_by_its_path)
{
	struct session session __free(session) = { .target.kind = TARGET_CGROUPS };

	fake_init(1);
	fake_make_cgroup();
	names_add(&session.target.cgroups, strdup("web"));
	fake_start(&session, "r1", NULL);
	fake_interval(&session, MS);
	fake_remove_cgroup();
	for (int i = 0; i < 2; i++) {
		fake_interval(&session, MS);
		CHECK_STR(INTERVAL("r1", NO_SOCKET), "missing: " WHY_CGROUP);
	}
	fake_make_cgroup();
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", NO_SOCKET), "missing: " WHY_CGROUP);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1", NO_SOCKET), "1000 exact");
	CHECK_STR(TOTAL("r1", NO_SOCKET), "2000 partial: " WHY_CGROUP);
}

TEST(a_core_with_one_thread_has_all_its_slots)
{
	ON_CPUS(2);
	fake_set_online(3, false);
	fake_start(&session, "slots,r200001", SLOTS);
	fake_interval(&session, MS);
	CHECK_STR(TOTAL("slots", 0), "4000 exact");
	CHECK_STR(TOTAL("slots", 1), "4000 exact");
	CHECK_STR(TOTAL("r200001", 1), "1000 exact");
}

TEST(formulas_follow_smt)
{
	ON_CPUS(2);
	fake_set_online(1, false);
	fake_set_online(3, false);
	fake_start(&session, "slots,r2", SLOTS);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("slots", 0), "4000 exact");
	fake_set_online(1, true);
	for (int i = 0; i < 2; i++) {
		fake_interval(&session, MS);
		CHECK_CONTAINS(INTERVAL("slots", 0), "missing: ");
	}
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("slots", 0), "4000 exact");
	CHECK_STR(TOTAL("slots", 0), "missing: " WHY_TOPOLOGY);
	CHECK_STR(TOTAL("r2", 1), "8000 partial: " WHY_HOTPLUG);
}

TEST(a_command_keeps_its_formula_until_that_holds_again)
{
	struct session session __free(session) = {};

	fake_init(2);
	fake_set_online(1, false);
	fake_set_online(3, false);
	fake_start(&session, "slots,r2", SLOTS);
	fake_set_online(1, true);
	fake_interval(&session, MS);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("slots", NO_SOCKET), "missing: " WHY_TOPOLOGY);
	fake_set_online(1, false);
	fake_interval(&session, MS);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("slots", NO_SOCKET), "4000 exact");
	CHECK_STR(TOTAL("r2", NO_SOCKET), "8000 exact");
}

TEST(a_late_channel_spoils_the_sum)
{
	ON_CPUS(1);
	fake_pmu("imc_0", 20, "0,2");
	fake_start(&session, "imc/config=3/,r1", NULL);
	fake_pmu("imc_1", 21, "0,2");
	fake_interval(&session, MS);
	CHECK_STR(TOTAL("imc/config=3/", 0), "missing: " WHY_PMU);
	CHECK_STR(TOTAL("r1", 0), "2000 exact");
}

TEST(a_pinned_event_comes_back_once_there_is_room)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake_start(&session, "r1:D", NULL);
	fake.counters[0] = 0;
	fake_interval(&session, MS);
	CHECK_CONTAINS(INTERVAL("r1:D", NO_SOCKET), "missing: other pinned events");
	fake.counters[0] = 4;
	fake_interval(&session, MS);
	fake_interval(&session, MS);
	CHECK_STR(INTERVAL("r1:D", NO_SOCKET), "1000 exact");
}
