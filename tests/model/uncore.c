// SPDX-License-Identifier: GPL-2.0
/*
 * The emulated uncore as the kernel's own driver sees it. That driver was
 * written for the silicon, so it is a check that owes nothing to ours.
 *
 * machines: nehalem westmere
 * modules: intel_uncore
 */
#include "test.h"

#define LOCAL_READS	"uncore/qhl_request_local_reads/"

TEST(each_socket_counts_its_own_events)
{
	int first = event_open_socket(LOCAL_READS, 0), second = event_open_socket(LOCAL_READS, 1);

	emu_uncore(0, 0x20, 0x10, 1000);
	emu_uncore(1, 0x20, 0x10, 234);
	emu_uncore(1, 0x20, 0x20, 5);
	emu_uncore(1, 0x21, 0x10, 5);
	CHECK_EQ(event_read(first), 1000);
	CHECK_EQ(event_read(second), 234);
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_FAULTS), 0);
}

TEST(eight_counters_and_the_clock_count_at_once)
{
	int fds[8], clock;

	emu_set(0, EMU_CLOCK_HZ, 0);
	clock = event_open_socket("uncore/clockticks/", 0);
	for (int i = 0; i < 8; i++)
		fds[i] = event_open_socket(text("uncore/event=0x20,umask=%d/", 1 << i), 0);
	emu_ticks(0, 77);
	for (int i = 0; i < 8; i++)
		emu_uncore(0, 0x20, 1 << i, 100 + i);
	for (int i = 0; i < 8; i++)
		CHECK_EQ(event_read(fds[i]), 100 + i);
	CHECK_EQ(event_read(clock), 77);
}

TEST(counters_wrap_at_48_bits)
{
	int fd = event_open_socket(LOCAL_READS, 0);

	for (int i = 1; i <= 3; i++) {
		emu_uncore(0, 0x20, 0x10, BIT_ULL(47) - 1);
		CHECK_EQ(event_read(fd), i * (BIT_ULL(47) - 1));
	}
	CHECK_EQ(emu_peek(0, MSR_UNC_PMC(0)), BIT_ULL(47) - 3);
	CHECK_EQ(emu_peek(0, MSR_UNC_GLOBAL_STATUS), BIT_ULL(63) | 1);
}

TEST(rates_follow_guest_time)
{
	int reads = event_open_socket(LOCAL_READS, 0);
	int clock = event_open_socket("uncore/clockticks/", 0);
	struct event_count ticks;
	u64 made;

	emu_uncore_rate(0, 0x20, 0x10, 1000000);
	sleep_ms(2000);
	made = emu_uncore_rate(0, 0x20, 0x10, 0);
	CHECK_RANGE(made, 2000000, 2020000);
	CHECK_EQ(event_read(reads), made);
	ticks = event_read_times(clock);
	CHECK_RANGE(ticks.value, ticks.running * 1.999, ticks.running * 2.001);
}

TEST(cmask_inv_and_edge_look_at_each_cycle)
{
	int sum = event_open_socket("uncore/event=2,umask=1/", 0);
	int deep = event_open_socket("uncore/event=2,umask=1,cmask=3/", 0);
	int shallow = event_open_socket("uncore/event=2,umask=1,cmask=3,inv/", 0);
	int edges = event_open_socket("uncore/event=2,umask=1,cmask=1,edge/", 0);

	emu_uncore_event(0, (struct emu_event){ .event = 2, .umask = 1, .depth = 5 }, 100);
	emu_uncore_event(0, (struct emu_event){ .event = 2, .umask = 1, .depth = 2 }, 10);
	emu_uncore_event(0, (struct emu_event){ .event = 2, .umask = 1, .idle = true }, 1);
	CHECK_EQ(event_read(sum), 520);
	CHECK_EQ(event_read(deep), 100);
	CHECK_EQ(event_read(shallow), 11);
	CHECK_EQ(event_read(edges), 2);
}

TEST(a_read_is_one_access)
{
	int fd = event_open_socket(LOCAL_READS, 1);

	emu_reset();
	event_read(fd);
	emu_peek(1, MSR_UNC_PMC(0));
	CHECK_EQ(emu_get(1, EMU_MSR_READS), 1);
	CHECK_EQ(emu_get(0, EMU_MSR_READS), 0);
}

TEST(streaming_instructions_are_memory_traffic_on_request)
{
	int reads = event_open_socket("uncore/qmc_normal_reads_any/", 1);
	int writes = event_open_socket("uncore/qmc_writes_full_any/", 1);
	int (*lines)[16] = aligned_alloc(64, 100 * 64);

	cpu_pin(socket_cpu(1, 0));
	for (int on = 0; on <= 1; on++) {
		emu_set(EMU_ALL, EMU_COPY_TRAFFIC, on);
		for (int line = 0; line < 100; line++) {
			__builtin_prefetch(lines[line], 0, 0);
			for (int word = 0; word < 16; word++)
				__builtin_ia32_movnti(&lines[line][word], word);
		}
		CHECK_EQ(event_read(reads), on * 100);
		CHECK_EQ(event_read(writes), on * 100);
	}
}
