// SPDX-License-Identifier: GPL-2.0
/*
 * The emulated uncore as the kernel's own driver sees it. That driver was
 * written for the silicon, so it is a check that owes nothing to ours.
 *
 * machines: nehalem
 * modules: intel_uncore
 * smoke: yes
 */
#include "test.h"

TEST(each_socket_counts_its_own_events)
{
	int fds[2];

	for (int socket = 0; socket < 2; socket++)
		fds[socket] = event_open_socket("uncore/qhl_request_local_reads/", socket);
	emu_uncore(0, 0x20, 0x10, 1000);
	emu_uncore(1, 0x20, 0x10, 234);
	CHECK_EQ(event_read(fds[0]), 1000);
	CHECK_EQ(event_read(fds[1]), 234);
}
