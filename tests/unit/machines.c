// SPDX-License-Identifier: GPL-2.0
/* Ways in which real machines differ from the emulator's. */
#include "fake.h"

TEST(a_partition_without_package_ids_is_one_socket)
{
	struct session session __free(session) = { .target.kind = TARGET_CPUS };

	fake_init(1);
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		fake_file("-1", CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
	ids_add(&session.target.cpus, 0);
	ids_add(&session.target.cpus, 3);
	fake_start(&session, "r1", NULL);
	fake_interval(&session, MS);
	CHECK_STR(fake_value(&session, SPAN_TOTAL, "r1", 0), "2000 exact");
}

#define BYTES	"[bytes]\nexpr = ali_drw/config=1/ + ali_drw/config=3/"

TEST(yitians_controllers_get_no_trial_and_one_reader)
{
	struct session first = { .target.kind = TARGET_CPUS }, second __free(session) = first;
	struct problem problem;

	fake_init(1);
	fake_pmu("ali_drw_21000", 20, "0");
	fake_start(&first, "bytes", BYTES);
	CHECK_EQ(fake.opens[20], 2);

	CHECK_EQ(fake_prepare(&second, "bytes", BYTES, &problem), 0);
	CHECK_EQ(session_open(&second, 0, false, &problem), -1);
	CHECK_CONTAINS(problem.text, "another measurement is reading");
	CHECK_EQ(fake.opens[20], 2);
	fake_interval(&first, MS);
	CHECK_STR(fake_value(&first, SPAN_TOTAL, "bytes", 0), "4000 exact");

	free_session(&first);
	CHECK_EQ(session_open(&second, 0, false, &problem), 0);
}

static void check_guests(const struct fake_event *event)
{
	CHECK_EQ(event->attr.exclude_guest, event->attr.type == PERF_TYPE_RAW);
}

TEST(a_mediated_pmu_gets_no_core_event_that_counts_in_guests)
{
	struct session session __free(session) = { .target.kind = TARGET_CPUS };
	const struct records *records;

	fake_init(1);
	fake_file("Y", "/sys/module/kvm_amd/parameters/enable_mediated_pmu");
	fake_pmu("imc", 20, "0,2");
	fake.on_open = check_guests;
	fake_start(&session, "ratio,imc/config=3/", "[ratio]\nexpr = r2 / r1");
	fake_interval(&session, MS);
	records = session_records(&session, SPAN_TOTAL);
	CHECK_EQ(records->notes.nr, 1);
	CHECK_CONTAINS(records->notes.name[0], "leave out guests");
}

TEST(a_sockets_events_leave_an_isolated_cpu_alone)
{
	struct session session __free(session) = { .target.kind = TARGET_CPUS };

	fake_init(1);
	fake_file("2", CPU_DIR "/isolated");
	fake_pmu("imc", 20, "0,3");
	fake_start(&session, "imc/config=3/", NULL);
	CHECK_EQ(fake_count_open(-1, PERF_COUNT_SW_DUMMY), FAKE_CPUS - 1);
	fake_interval(&session, 2000 * MS);
	CHECK_EQ(fake.reads[1] + fake.reads[2], 0);
}
