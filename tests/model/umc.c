// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's memory controllers, under the kernel's own driver.
 *
 * machines: zen6
 * modules: none
 */
#include "test.h"

#define UMCS	3	/* in a socket */
#define CAS	0x0a

static void need_driver(void)
{
	if (!pmu_exists("amd_umc_0"))
		skip_as_too_old("this kernel has no amd_umc");
}

TEST(each_controller_counts_its_own_reads_and_writes)
{
	need_driver();
	for (int n = 0; n < 2 * UMCS; n++) {
		int socket = n / UMCS;
		int reads = event_open_socket(text("amd_umc_%d/event=0xa,rdwrmask=1/", n), socket);
		int all = event_open_socket(text("amd_umc_%d/event=0xa/", n), socket);

		for (int other = 0; other < 2 * UMCS; other++) {
			struct emu_event event = { .event = CAS, .umask = 1, .addr = other % UMCS };

			emu_uncore_event(other / UMCS, event, 100 + other);
			event.umask = 2;
			emu_uncore_event(other / UMCS, event, 1000);
		}
		context("amd_umc_%d", n);
		CHECK_EQ(event_read(reads), 100 + n);
		CHECK_EQ(event_read(all), 1100 + n);
	}
}

TEST(a_controller_refuses_the_other_socket)
{
	struct perf_event_attr attr;

	need_driver();
	attr = event_attr("amd_umc_0/event=0xa/");
	CHECK_EQ(perf_open(&attr, -1, socket_cpu(1, 0), -1, 0), -ENODEV);
	CHECK(!pmu_exists(text("amd_umc_%d", 2 * UMCS)));
}
