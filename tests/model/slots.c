// SPDX-License-Identifier: GPL-2.0
/*
 * Fixed counter 3 and PERF_METRICS, under the kernel's own driver.
 *
 * machines: icelake sapphirerapids alderlake
 * modules: none
 */
#include "test.h"

#define SLOTS		0x01a4
#define FIXED_SLOTS	0x0400

/* Whole multiples of a 255th, so that the register's bytes hold them exactly. */
static const struct {
	const char *name;
	u64 event, share;
} parts[] = {
	{ "retiring", 0x02c2, 100 },
	{ "bad-spec", 0, 25 },
	{ "fe-bound", 0x019c, 60 },
	{ "be-bound", 0x02a4, 70 },
	{ "heavy-ops", 0x01c2, 11 },
	{ "br-mispredict", 0x08a4, 20 },
	{ "mem-bound", 0x10a4, 45 },
};

static const char *core_pmu(void)
{
	return pmu_exists("cpu_core") ? "cpu_core" : "cpu";
}

/* The kernel miscounts a leader that is already running when the parts join it. */
static int open_own(const char *event, int group)
{
	struct perf_event_attr attr = event_attr("%s/%s/", core_pmu(), event);

	attr.disabled = group < 0;
	return event_open_attr(&attr, 0, -1, group);
}

static void need_slots(void)
{
	if (!file_exists(PMU_DIR "/%s/events/slots", core_pmu()))
		skip_as_too_old("this kernel does not know this CPU");
}

static int open_pinned(u64 config)
{
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_RAW, config);

	attr.pinned = 1;
	return event_open_attr(&attr, -1, 0, -1);
}

TEST(the_parts_are_shares_of_slots_across_context_switches)
{
	int count = strcmp(getenv("MACHINE"), "icelake") ? ARRAY_SIZE(parts) : 4;
	int slots, fds[ARRAY_SIZE(parts)];

	need_slots();
	cpu_pin(0);
	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	slots = open_own("slots", -1);
	for (int i = 0; i < count; i++)
		fds[i] = open_own(text("topdown-%s", parts[i].name), slots);
	event_enable(slots);
	for (int round = 0; round < 3; round++) {
		emu_core(SLOTS, 255000, EMU_USER);
		for (int i = 0; i < count; i++)
			if (parts[i].event)
				emu_core(parts[i].event, 1000 * parts[i].share, EMU_USER);
		sleep_ms(1);
	}
	CHECK_EQ(event_read(slots), 3 * 255000);
	for (int i = 0; i < count; i++) {
		context("%s", parts[i].name);
		CHECK_EQ(event_read(fds[i]), 3000 * parts[i].share);
	}
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_FAULTS), 0);
}

TEST(only_the_fixed_slots_event_keeps_a_topdown_group_out)
{
	int slots;

	need_slots();
	cpu_pin(0);
	for (int i = 0; i < 8; i++)
		open_pinned(SLOTS);
	slots = open_own("slots", -1);
	event_enable(slots);
	work_us(1000);
	CHECK_RANGE(event_read(slots), 5000000, 50000000);
	close(slots);

	open_pinned(FIXED_SLOTS);
	slots = open_own("slots", -1);
	event_enable(slots);
	work_us(1000);
	CHECK_EQ(event_read_times(slots).running, 0);
}

/* A pinned event that found no counter reads as the end of a file. */
static int pinned_that_fit(const char *pmu, int cpu)
{
	struct perf_event_attr attr = event_attr("%s/config=0x02c2/", pmu);
	struct event_count count;
	int fit = 0;

	attr.pinned = 1;
	for (int i = 0; i < 10; i++)
		fit += read(event_open_attr(&attr, -1, cpu, -1), &count, sizeof(count)) > 0;
	return fit;
}

TEST(each_type_of_core_has_its_own_counters)
{
	CHECK_EQ(pinned_that_fit(core_pmu(), 0), 8);
	CHECK_EQ(pmu_exists("cpu_atom"), !strcmp(getenv("MACHINE"), "alderlake"));
	if (pmu_exists("cpu_atom")) {
		CHECK_STR(file_read(PMU_DIR "/cpu_core/cpus"), "0-1");
		CHECK_STR(file_read(PMU_DIR "/cpu_atom/cpus"), "2-3");
		CHECK_EQ(pinned_that_fit("cpu_atom", 2), 6);
	}
}
