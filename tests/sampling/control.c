// SPDX-License-Identifier: GPL-2.0
/*
 * The rest of perf's overflow path: periods, signals, BPF, kernel handlers, and C6.
 *
 * machines: nehalem
 * watchdog: 0 1
 */
#include <linux/bpf.h>
#include <signal.h>
#include <sys/syscall.h>

#include "sampling.h"

static int set_period(int fd, u64 period)
{
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) ? -errno : 0;
}

TEST(a_new_period_starts_at_once)
{
	struct sampler sampler = sampler_open(MISSES, 1000000, 0);
	struct tally tally;

	make_misses(0, 999);
	CHECK_EQ(set_period(sampler.fd, 50), 0);
	make_misses(0, 50 * 10);
	tally = sampler_tally(sampler, 0);
	CHECK_EQ(tally.samples, 10);
	CHECK_EQ(tally.events, 50 * 10);

	event_disable(sampler.fd);
	check_idle();
	CHECK_EQ(set_period(sampler.fd, 7), 0);
	make_misses(0, 1000);
	event_enable(sampler.fd);
	make_misses(0, 7 * 3);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 3);
	CHECK_EQ(read_unscaled(sampler.fd), 999 + 50 * 10 + 7 * 3);
}

TEST(a_period_survives_disabling)
{
	struct sampler sampler = sampler_open(MISSES, 100, 0);

	make_misses(0, 60);
	event_disable(sampler.fd);
	event_enable(sampler.fd);
	make_misses(0, 39);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 0);
	make_misses(0, 1);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 1);
}

TEST(the_clock_has_one_period)
{
	struct perf_event_attr clock = sampling_attr(CLOCK, 2000), tick = sampling_attr(TICK, 2000);
	struct sampler first, second;

	emu_set(EMU_ALL, EMU_CLOCK_HZ, 0);
	first = sampler_open(CLOCK, 1000, 0);
	CHECK_EQ(perf_open(&clock, -1, 0, -1, 0), -EBUSY);
	CHECK_EQ(perf_open(&tick, -1, 1, -1, 0), -EBUSY);
	close(event_open_attr(&tick, -1, designated(1), -1));

	second = sampler_open(TICK, 1000, 1);
	CHECK_EQ(set_period(first.fd, 500), -EINVAL);
	emu_ticks(0, 4000);
	CHECK_EQ(sampler_tally(first, 0).samples, 4);
	CHECK_EQ(sampler_tally(second, 1).samples, 4);

	sampler_close(first);
	CHECK_EQ(set_period(second.fd, 500), 0);
	emu_ticks(0, 4000);
	CHECK_EQ(sampler_tally(second, 1).samples, 8);
}

static int next_signal(void)
{
	struct timespec patience = { .tv_nsec = 100 * MS };
	siginfo_t info;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return sigtimedwait(&set, &info, &patience) < 0 ? 0 : info.si_code;
}

TEST(refresh_limits_the_samples_and_signals)
{
	struct perf_event_attr attr = sampling_attr(MISSES, 10);
	struct sampler sampler;

	attr.disabled = 1;
	sampler = sampler_open_attr(&attr, 0);
	CHECK_EQ(next_signal(), 0);
	MUST(fcntl(sampler.fd, F_SETOWN, getpid()));
	MUST(fcntl(sampler.fd, F_SETSIG, SIGRTMIN));
	MUST(fcntl(sampler.fd, F_SETFL, O_ASYNC));

	for (int round = 0; round < 3; round++) {
		MUST(ioctl(sampler.fd, PERF_EVENT_IOC_REFRESH, 2));
		make_misses(0, 10);
		CHECK_EQ(next_signal(), POLL_IN);
		make_misses(0, 10 * 5);
		CHECK_EQ(next_signal(), POLL_HUP);
		CHECK_EQ(sampler_tally(sampler, 0).samples, 2);
		check_idle();
	}
}

TEST(attaching_bpf_is_refused)
{
	struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K }, { .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr load = {
		.prog_type = BPF_PROG_TYPE_PERF_EVENT,
		.insns = (unsigned long)code,
		.insn_cnt = ARRAY_SIZE(code),
		.license = (unsigned long)"GPL",
	};
	int program = MUST(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)));

	MUST(ioctl(sampler_open("cpu/event=0x3c/", 100000000, 0).fd, PERF_EVENT_IOC_SET_BPF,
		   program));
	CHECK_EQ(ioctl(sampler_open(MISSES, 100, 0).fd, PERF_EVENT_IOC_SET_BPF, program), -1);
	CHECK_EQ(errno, EINVAL);
}

TEST(a_kernel_counter_gets_its_own_handler)
{
	module_load(text("kernel_sampler type=%d config=0x309 period=100", pmu_type("nhm_uncore")));
	make_misses(0, 100 * 12);
	CHECK_EQ(file_number("/sys/module/kernel_sampler/parameters/events"), 100 * 12);
	module_unload("kernel_sampler");
	check_idle();
}

static int count_tracepoint(const char *name)
{
	u64 id = file_number("/sys/kernel/tracing/events/power/%s/id", name);
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_TRACEPOINT, id);
	int fd = event_open_attr(&attr, 0, -1, -1);

	MUST(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "name == \"cpu2\" && new_value < 20"));
	return fd;
}

TEST(only_a_sampling_cpu_is_kept_out_of_c6)
{
	int added = count_tracepoint("dev_pm_qos_add_request");
	int removed = count_tracepoint("dev_pm_qos_remove_request");
	struct sampler misses, tick;

	event_open(MISSES, 2);
	CHECK_EQ(event_read(added), 0);

	misses = sampler_open(MISSES, 100, 2);
	tick = sampler_open(TICK, 100000000, 3);
	CHECK_EQ(event_read(added), 1);
	sampler_close(misses);
	CHECK_EQ(event_read(removed), 0);
	sampler_close(tick);
	CHECK_EQ(event_read(removed), 1);
}
