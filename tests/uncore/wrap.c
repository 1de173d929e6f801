// SPDX-License-Identifier: GPL-2.0
/*
 * A count of more than 48 bits, with nobody reading: twenty minutes of guest time.
 *
 * machines: nehalem
 * timeout: 1500
 */
#include "uncore.h"

TEST(the_timer_folds_wraps)
{
	int fd = event_open_socket("nhm_uncore/qhl_occupancy_local/", 0);
	struct emu_event full_queue = { .event = 0x23, .umask = 0x04, .depth = 60 };

	emu_uncore_event_rate(0, full_queue, 4000000000);
	sleep_ms(1200 * 1000);
	u64 made = 60 * emu_uncore_event_rate(0, full_queue, 0);

	CHECK(made > BIT_ULL(48));
	CHECK_EQ(read_unscaled(fd), made);
}
