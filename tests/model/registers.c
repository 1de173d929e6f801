// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel's driver never touches: reserved bits, the filters, and the
 * loss of the registers. Checked through /dev/cpu/N/msr, with no driver loaded.
 *
 * machines: nehalem
 * modules: none
 */
#include "test.h"

#define ENABLE		BIT_ULL(22)

static void put(u32 msr, u64 value)
{
	CHECK_EQ(msr_write(0, msr, value), 0);
}

static u64 get(u32 msr)
{
	u64 value;

	CHECK_EQ(msr_read(0, msr, &value), 0);
	return value;
}

TEST(undefined_bits_fault)
{
	static const u64 registers[][2] = {
		{ MSR_UNC_GLOBAL_CTRL, 0x800f0001000000ff }, { MSR_UNC_GLOBAL_STATUS, 0 },
		{ MSR_UNC_GLOBAL_OVF_CTRL, 0xa0000001000000ff }, { MSR_UNC_FIXED_CTRL, 5 },
		{ MSR_UNC_FIXED_CTR, 0xffffffffffff }, { MSR_UNC_PMC(7), 0xffffffffffff },
		{ MSR_UNC_EVTSEL(7), 0xffd6ffff }, { MSR_UNC_MATCH, 0xe000fffffffffff8 },
		{ MSR_UNC_SNOOP_MESF, 0xff },
	};
	u64 value, faults = 0;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		for (int bit = 0; bit < 64; bit++) {
			bool defined = registers[i][1] & BIT_ULL(bit);

			context("MSR %#llx, bit %d", registers[i][0], bit);
			CHECK_EQ(msr_write(0, registers[i][0], BIT_ULL(bit)), defined ? 0 : -EIO);
			faults += !defined;
		}
	}
	CHECK_EQ(msr_read(0, MSR_UNC_GLOBAL_OVF_CTRL, &value), -EIO);
	CHECK_EQ(emu_get(0, EMU_MSR_FAULTS), faults + 1);
}

TEST(a_counter_needs_both_enables)
{
	put(MSR_UNC_EVTSEL(0), ENABLE | 0x0109);
	put(MSR_UNC_EVTSEL(1), ENABLE | 0x0109);
	put(MSR_UNC_EVTSEL(2), 0x0109);
	put(MSR_UNC_GLOBAL_CTRL, 0x6);
	emu_uncore(0, 0x09, 0x01, 9);
	CHECK_EQ(get(MSR_UNC_PMC(0)), 0);
	CHECK_EQ(get(MSR_UNC_PMC(1)), 9);
	CHECK_EQ(get(MSR_UNC_PMC(2)), 0);
}

TEST(occupancy_reset_reads_as_zero)
{
	put(MSR_UNC_EVTSEL(3), BIT_ULL(17) | 0x0102);
	CHECK_EQ(get(MSR_UNC_EVTSEL(3)), 0x0102);
	CHECK_EQ(emu_get(0, EMU_OCC_RESETS), 1);
}

TEST(address_and_opcode_match)
{
	/* 1 packet matches in neither way, 10 by address, 100 by opcode and 1000 in both. */
	static const int counts[8] = { [4] = 1010, [2] = 1100, [6] = 1110, [1] = 1000 };

	put(MSR_UNC_GLOBAL_CTRL, 1);
	put(MSR_UNC_EVTSEL(0), ENABLE | 0x0235);
	for (u64 mode = 0; mode < 8; mode++) {
		put(MSR_UNC_MATCH, mode << 61 | 0x1aULL << 40 | 0x12340);
		put(MSR_UNC_PMC(0), 0);
		for (int kind = 0, n = 1; kind < 4; kind++, n *= 10) {
			struct emu_event packet = {
				.event = 0x35,
				.umask = 0x02,
				.addr = kind & 1 ? 0x12347 : 0x12348,
				.opcode = kind & 2 ? 0x1a : 0x19,
			};

			emu_uncore_event(0, packet, n);
			packet.umask = 0x04;
			emu_uncore_event(0, packet, 7);
		}
		context("mode %llu", mode);
		CHECK_EQ(get(MSR_UNC_PMC(0)), counts[mode]);
	}
}

TEST(snoop_state_filter)
{
	put(MSR_UNC_GLOBAL_CTRL, 3);
	put(MSR_UNC_EVTSEL(0), ENABLE | 0x040c);
	put(MSR_UNC_EVTSEL(1), ENABLE | 0x010c);
	put(MSR_UNC_SNOOP_MESF, 0x02);
	emu_uncore_event(0, (struct emu_event){ .event = 0x0c, .umask = 5, .mesf = 0x02 }, 10);
	emu_uncore_event(0, (struct emu_event){ .event = 0x0c, .umask = 5, .mesf = 0x01 }, 1);
	CHECK_EQ(get(MSR_UNC_PMC(0)), 10);
	CHECK_EQ(get(MSR_UNC_PMC(1)), 11);
}

static void check_loss(bool suspend)
{
	emu_poke(0, MSR_UNC_PMC(5), 1234);
	emu_poke(1, MSR_UNC_PMC(5), 5678);
	emu_cpu_poke(0, MSR_DEBUGCTL, BIT_ULL(13));
	if (suspend)
		suspend_to_ram();
	else
		emu_power_loss(0);
	CHECK_EQ(get(MSR_UNC_PMC(5)), 0);
	CHECK_EQ(get(MSR_DEBUGCTL), 0);
	CHECK_EQ(emu_peek(1, MSR_UNC_PMC(5)), suspend ? 0 : 5678);
}

TEST(suspend_loses_every_socket)
{
	check_loss(true);
	CHECK(cpu_is_online(3));
}

TEST(power_loss_takes_one_socket)
{
	check_loss(false);
}
