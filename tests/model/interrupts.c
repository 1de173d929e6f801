// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore's interrupt and the faults on its way. No driver is loaded, so each
 * PMI that arrives is an unknown NMI to the kernel.
 *
 * machines: sparse
 * modules: none
 */
#include "test.h"

#define ENABLE		BIT_ULL(22)
#define INTERRUPT	BIT_ULL(20)
#define ROUTE(core)	BIT_ULL(48 + (core))
#define FREEZE		BIT_ULL(63)
#define LVT_NMI		0x400
#define LVT_MASKED	0x10000
#define BEFORE_WRAP(n)	(BIT_ULL(48) - (n))

/* Counter 0 is to interrupt @cpu, which is also the number of its routing bit. */
static void arm(int cpu, u64 events)
{
	klog_expect(KLOG_UNKNOWN_NMI);
	emu_poke(0, MSR_UNC_PMC(0), BEFORE_WRAP(events));
	emu_poke(0, MSR_UNC_EVTSEL(0), ENABLE | INTERRUPT | 0x0109);
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, ROUTE(cpu) | 1);
	emu_cpu_poke(cpu, MSR_DEBUGCTL, BIT_ULL(13));
	emu_cpu_poke(cpu, EMU_MSR_LVTPC, LVT_NMI);
}

static void overflow(void)
{
	emu_poke(0, MSR_UNC_PMC(0), BEFORE_WRAP(1));
	emu_uncore(0, 0x09, 0x01, 1);
}

static u64 delivered(void)
{
	return emu_cpu_get(EMU_ALL, EMU_UNCORE_PMIS);
}

TEST(an_overflow_interrupts_once_and_masks_the_lvt)
{
	u64 nmis = cpu_nmi_count(2);

	arm(2, 100);
	emu_uncore(0, 0x09, 0x01, 99);
	CHECK_EQ(delivered(), 0);
	emu_uncore(0, 0x09, 0x01, 1);
	CHECK_EQ(cpu_nmi_count(2), nmis + 1);
	CHECK_EQ(emu_peek(0, MSR_UNC_GLOBAL_STATUS), 0xa000000000000001);
	CHECK_EQ(emu_cpu_peek(2, 0x38e), BIT_ULL(61));
	CHECK_EQ(emu_cpu_peek(2, EMU_MSR_LVTPC), LVT_NMI | LVT_MASKED);

	overflow();
	CHECK_EQ(delivered(), 1);
	CHECK_EQ(emu_cpu_get(2, EMU_MASKED_PMIS), 1);
}

TEST(delivery_needs_the_routing_bit_and_debugctl)
{
	arm(1, 1);
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, ROUTE(2) | 1);
	overflow();
	CHECK_EQ(emu_get(0, EMU_PMIS_RAISED), 1);
	CHECK_EQ(delivered(), 0);
}

TEST(six_routing_bits_reach_sparse_cores)
{
	CHECK_EQ(cpu_core(3), 8);
	CHECK_EQ(cpu_core(5), 10);
	CHECK_EQ(msr_write(0, MSR_UNC_GLOBAL_CTRL, ROUTE(5)), -EIO);
	emu_set(0, EMU_ROUTING_BITS, 6);
	for (int cpu = 0; cpu < 6; cpu++) {
		arm(cpu, 1);
		overflow();
		CHECK_EQ(emu_cpu_get(cpu, EMU_UNCORE_PMIS), 1);
	}
	CHECK_EQ(delivered(), 6);
}

TEST(the_clock_interrupts_only_beside_a_general_counter)
{
	emu_set(0, EMU_CLOCK_HZ, 0);
	arm(0, 1);
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, ROUTE(0) | BIT_ULL(32));
	emu_poke(0, MSR_UNC_FIXED_CTRL, 5);
	for (int helped = 0; helped <= 1; helped++) {
		emu_poke(0, MSR_UNC_EVTSEL(0), helped * ENABLE | 0x0109);
		emu_poke(0, MSR_UNC_FIXED_CTR, BEFORE_WRAP(10));
		emu_ticks(0, 10);
		CHECK_EQ(delivered(), helped);
	}
}

TEST(a_rate_overflows_on_the_very_event)
{
	arm(1, 1000);
	emu_poke(0, MSR_UNC_EVTSEL(1), ENABLE | 0x0109);
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, FREEZE | ROUTE(1) | 3);
	emu_uncore_rate(0, 0x09, 0x01, 333333);
	sleep_ms(10);
	CHECK_EQ(delivered(), 1);
	CHECK_EQ(emu_peek(0, MSR_UNC_GLOBAL_CTRL), FREEZE | ROUTE(1));
	CHECK_EQ(emu_peek(0, MSR_UNC_PMC(1)), 1000);
}

TEST(a_dropped_pmi_leaves_its_status)
{
	arm(1, 1);
	emu_set(0, EMU_DROP_PMIS, 1);
	overflow();
	CHECK_EQ(delivered(), 0);
	CHECK(emu_peek(0, MSR_UNC_GLOBAL_STATUS) & 1);
	overflow();
	CHECK_EQ(delivered(), 1);
}

TEST(a_delayed_pmi_cannot_be_recalled)
{
	arm(1, 1);
	emu_set(0, EMU_PMI_DELAY_NS, 50000000);
	overflow();
	emu_poke(0, MSR_UNC_GLOBAL_CTRL, 0);
	sleep_ms(30);
	CHECK_EQ(emu_cpu_peek(1, EMU_MSR_LVTPC), LVT_NMI);
	sleep_ms(30);
	CHECK_EQ(delivered(), 1);
}

TEST(a_pmi_can_wait_for_a_halted_cpu)
{
	cpu_pin(0);
	arm(3, 1);
	emu_set(0, EMU_PMI_WAKES, 0);
	sleep_ms(100);
	overflow();
	CHECK_EQ(delivered(), 0);
	cpu_pin(3);
	CHECK_EQ(delivered(), 1);
}

TEST(a_stuck_status_bit_cannot_be_cleared)
{
	emu_set(0, EMU_STUCK_STATUS, 0x80);
	emu_poke(0, MSR_UNC_GLOBAL_OVF_CTRL, 0x80);
	CHECK_EQ(emu_peek(0, MSR_UNC_GLOBAL_STATUS), 0x80);
}

TEST(a_foreign_nmi_is_reported)
{
	klog_expect(KLOG_UNKNOWN_NMI);
	emu_nmi(4);
	CHECK_EQ(klog_count("NMI received for unknown reason .* on CPU 4"), 1);
}
