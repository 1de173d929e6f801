// SPDX-License-Identifier: GPL-2.0
/*
 * Readers that run with interrupts off: samples, from NMI, and BPF programs.
 *
 * machines: nehalem power7 power10
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "metrics.h"

#define TRIGGER	SPARE(0)

static int join(const char *event, int leader)
{
	struct perf_event_attr attr = event_attr("%s", event);

	return event_open_attr(&attr, -1, 1, leader);
}

/* A group on CPU 1: the leader, WASTED, its two operands, and their sum. */
static struct ring *sample_group(u64 config, u64 period, int *named, int *sum)
{
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_RAW, config);
	struct ring *ring;
	int leader;

	cpu_pin(1);
	attr.disabled = 1;
	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	leader = event_open_attr(&attr, -1, 1, -1);
	*named = join("derived/td_retiring/", leader);
	join(OP_ISSUED, leader);
	*sum = join("derived/add2=3,sub1=1/", leader);
	ring = ring_open(leader, &attr, 64);
	event_enable(leader);
	return ring;
}

TEST(each_sample_has_exact_values)
{
	int named, sum;
	struct ring *ring = sample_group(TRIGGER, 100, &named, &sum);
	struct sample sample;

	for (int i = 1; i <= 20; i++) {
		context("sample %d", i);
		uops(10, 7);
		emu_core(TRIGGER, 100, EMU_USER);
		CHECK(ring_sample(ring, &sample));
		CHECK_EQ(sample.nr_values, 4);
		CHECK_EQ(sample.values[1], 7 * i);
		CHECK_EQ(sample.values[3], 23 * i);
	}
}

/* The samples land everywhere, in the middle of a read(2)'s update too. */
TEST(an_nmi_during_a_read_loses_nothing)
{
	int named, sum;
	struct ring *ring = sample_group(CYCLES, 100003, &named, &sum);
	struct sample sample, last = {};
	u64 rounds = 100;

	/* A sample in mid-round finds the sum 7 short, which is only skew within 1% of its count. */
	uops(10 * rounds, 0);
	uops(0, 7 * rounds);
	while (ring->samples < 10000) {
		/* In this order, no sample sees the sum above its final value. */
		uops(0, 7);
		uops(10, 0);
		rounds++;
		context("round %llu samples %llu throttles %llu", rounds, ring->samples, ring->throttles);
		CHECK_WHOLE(named, 7 * rounds);
		CHECK_WHOLE(sum, 23 * rounds);
		while (ring_sample(ring, &sample)) {
			CHECK_RANGE(sample.values[1], last.values[1], 7 * rounds);
			CHECK_RANGE(sample.values[3], last.values[3], 23 * rounds);
			last = sample;
		}
	}
}

static int bpf(int command, union bpf_attr *attr)
{
	return MUST(syscall(SYS_bpf, command, attr, sizeof(*attr)));
}

/* Returns the low half of what bpf_perf_event_read() gives on this CPU. */
static u32 bpf_read(int event)
{
	union bpf_attr create = {
		.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY,
		.key_size = 4, .value_size = 4, .max_entries = 1,
	};
	int key = 0, map = bpf(BPF_MAP_CREATE, &create);
	struct bpf_insn program[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, map }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, 0, 0, key },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_read },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)&event;
	bpf(BPF_MAP_UPDATE_ELEM, &attr);

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (uintptr_t)"GPL";
	key = bpf(BPF_PROG_LOAD, &attr);

	memset(&attr, 0, sizeof(attr));
	attr.test.prog_fd = key;
	bpf(BPF_PROG_TEST_RUN, &attr);
	return attr.test.retval;
}

X86_TEST(a_bpf_program_reads_every_kind)
{
	int cpu = pmu_cpu("nhm_uncore", 1), fds[4];

	if (!file_exists("/proc/sys/kernel/unprivileged_bpf_disabled"))
		skip("this kernel has no bpf()");
	cpu_pin(cpu);
	fds[0] = open_task(WASTED);
	fds[1] = event_open(WASTED, cpu);
	fds[2] = open_member("derived/add0=2/", fds[0]);
	fds[3] = event_open_socket("derived_socket/mem_bytes/", 1);
	sleep_ms(1);
	for (int round = 1; round <= 2; round++) {
		uops(100, 58);
		dram(1, 3, 2);
		CHECK_EQ(bpf_read(fds[0]), 42 * round);
		CHECK_EQ(bpf_read(fds[1]), 42 * round);
		CHECK_EQ(bpf_read(fds[2]), 84 * round);
		CHECK_EQ(bpf_read(fds[3]), 320 * round);
	}
}
