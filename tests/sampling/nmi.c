// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing the NMI, and recovering from interrupts that come late or never.
 *
 * machines: nehalem
 * watchdog: 0 1
 */
#include "sampling.h"

TEST(sampling_beside_cycles)
{
	struct sampler cycles = sampler_open("cpu/event=0x3c/", 250000, 0);
	struct sampler misses = sampler_open(MISSES, 1000, 0);
	struct tally tally;
	u64 count;

	cpu_pin(0);
	emu_uncore_rate(0, 0x09, 0x03, 3700000);
	spin_us(100000);
	emu_uncore_rate(0, 0x09, 0x03, 0);
	event_disable(cycles.fd);
	sleep_ms(20);

	count = event_read(cycles.fd);
	CHECK_RANGE(sampler_tally(cycles, 0).samples, count / 250000 - 1, count / 250000);
	count = read_unscaled(misses.fd);
	CHECK(count > 360000);
	tally = sampler_tally(misses, 0);
	CHECK_EQ(tally.events, count / 1000 * 1000);
	/* A kernel can be slow enough for one sample to cover two periods. */
	CHECK_ABOUT(tally.samples, count / 1000 - 2, count / 1000);
}

TEST(open_and_close_with_interrupts_in_flight)
{
	struct perf_event_attr attrs[] = {
		sampling_attr(MISSES, 20), sampling_attr(CLOCK, 400000),
		sampling_attr(TICK, 400000),
	};

	lift_rate_limit();
	emu_uncore_rate(0, 0x09, 0x03, 100000);
	for (int round = 0; round < 200; round++) {
		int fd;

		emu_set(0, EMU_PMI_DELAY_NS, round % 5 * 150000);
		cpu_pin(round % 4);
		fd = event_open_attr(&attrs[round % 3], -1, round % 3 == 2, -1);
		usleep(200 + round % 7 * 70);
		close(fd);
	}
	sleep_ms(5);
	CHECK(emu_cpu_get(0, EMU_UNCORE_PMIS) >= 100);
	check_idle();
}

TEST(unloading_waits_for_an_interrupt_in_flight)
{
	struct sampler sampler = sampler_open(MISSES, 10, 0);

	emu_set(0, EMU_PMI_DELAY_NS, 80 * MS);
	make_misses(0, 10);
	sampler_close(sampler);
	CHECK_EQ(emu_cpu_get(0, EMU_UNCORE_PMIS), 0);
	module_unload("nhm_uncore");
	CHECK_EQ(emu_cpu_get(0, EMU_UNCORE_PMIS), 1);
}

static void check_foreign_nmi_reported(int cpu)
{
	int before = klog_count("NMI received for unknown reason");

	emu_nmi(cpu);
	emu_settle();
	sleep_ms(5);
	CHECK_EQ(klog_count("NMI received for unknown reason"), before + 1);
}

TEST(a_foreign_nmi_is_still_reported)
{
	struct sampler misses = sampler_open(MISSES, 10, designated(1));
	struct sampler tick;

	sysctl_set("kernel/unknown_nmi_panic", 0);
	klog_expect(KLOG_UNKNOWN_NMI "|strange power saving");
	/* The kernel reports only ten in five seconds. */
	sleep_ms(5000);

	cpu_pin(0);
	make_misses(1, 100);
	check_foreign_nmi_reported(designated(1));
	CHECK_EQ(sampler_tally(misses, designated(1)).samples, 10);
	sampler_close(misses);
	check_foreign_nmi_reported(designated(1));

	emu_set(1, EMU_CLOCK_HZ, 0);
	tick = sampler_open(TICK, 1000, socket_cpu(1, 1));
	emu_ticks(1, 3000);
	check_foreign_nmi_reported(socket_cpu(1, 1));
	CHECK_EQ(sampler_tally(tick, socket_cpu(1, 1)).samples, 3);
}

/* After @fault, one period's interrupt is lost. The timer serves it and repairs the rest. */
static void check_recovers(void (*fault)(void))
{
	struct sampler sampler = sampler_open(MISSES, 100, 0);

	make_misses(0, 100 * 5);
	fault();
	make_misses(0, 100);
	sleep_ms(25);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 6);

	u64 before = emu_cpu_get(0, EMU_UNCORE_PMIS);

	make_misses(0, 100 * 5);
	CHECK_EQ(emu_cpu_get(0, EMU_UNCORE_PMIS) - before, 5);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 5);
	CHECK_EQ(read_unscaled(sampler.fd), 100 * 11);
}

static void drop_a_pmi(void)
{
	emu_set(0, EMU_DROP_PMIS, 1);
}

static void wipe_routing(void)
{
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, 0x1000000ff);
}

static void lose_debugctl(void)
{
	emu_cpu_poke(0, MSR_DEBUGCTL, 0);
}

static void mask_lvtpc(void)
{
	emu_cpu_poke(0, EMU_MSR_LVTPC, 0x10400);
}

TEST(a_dropped_pmi)
{
	check_recovers(drop_a_pmi);
	CHECK_EQ(stats_of(0).recovered, 1);
}

TEST(cleared_routing)
{
	check_recovers(wipe_routing);
}

TEST(a_cleared_debugctl_bit)
{
	check_recovers(lose_debugctl);
}

TEST(a_masked_lvtpc)
{
	check_recovers(mask_lvtpc);
}

TEST(an_idle_cpu_that_the_pmi_does_not_wake)
{
	struct sampler sampler = sampler_open(MISSES, 1000, designated(1));

	cpu_pin(0);
	emu_set(1, EMU_PMI_WAKES, 0);
	emu_uncore_rate(1, 0x09, 0x03, 1000000);
	sleep_ms(300);
	emu_uncore_rate(1, 0x09, 0x03, 0);
	sleep_ms(25);

	struct tally tally = sampler_tally(sampler, designated(1));

	CHECK(tally.samples >= 25);
	CHECK_EQ(tally.events, read_unscaled(sampler.fd) / 1000 * 1000);
}

TEST(a_stuck_status_bit_retires_its_counter)
{
	struct sampler sampler = sampler_open(MISSES, 100, 0);

	emu_set(0, EMU_STUCK_STATUS, BIT_ULL(7));
	sleep_ms(25);
	CHECK_EQ(klog_count("socket 0: the overflow bit of PMC7 is stuck"), 1);
	CHECK_EQ(enabled_counters(0), 0x40);

	make_misses(0, 100 * 10);
	CHECK_EQ(sampler_tally(sampler, 0).samples, 10);
}

TEST(a_stuck_clock_bit_stops_sampling_visibly)
{
	struct sampler sampler = sampler_open(CLOCK, 2000000, 0);
	struct event_count count;

	emu_set(0, EMU_STUCK_STATUS, BIT_ULL(32));
	sleep_ms(25);
	sampler_tally(sampler, 0);
	sleep_ms(200);

	CHECK_EQ(sampler_tally(sampler, 0).samples, 0);
	count = event_read_times(sampler.fd);
	CHECK(count.enabled - count.running >= 200 * MS);
	CHECK_EQ(klog_count("the overflow bit of FIXED_CTR0 is stuck"), 1);
	check_disarmed();
}

/* The kernel's own changes to DEBUGCTL and ours must both survive. */
TEST(debugctl_is_shared)
{
	const char *freeze = PMU_DIR "/cpu/freeze_on_smi";
	struct sampler sampler = sampler_open(MISSES, 100, 0);

	file_write(freeze, "0");
	file_write(freeze, "1");
	CHECK_EQ(emu_cpu_peek(0, MSR_DEBUGCTL), DEBUGCTL_PMI | BIT_ULL(14));
	make_misses(0, 100 * 5);
	CHECK_EQ(emu_cpu_get(0, EMU_UNCORE_PMIS), 5);
	sampler_close(sampler);
	CHECK_EQ(emu_cpu_peek(0, MSR_DEBUGCTL), BIT_ULL(14));
	file_write(freeze, "0");
}
