// SPDX-License-Identifier: GPL-2.0
/* bursts MS: for that long, works for 300 us and sleeps for 10 ms, as a quiet service does. */
#include "test.h"

int main(int argc, char **argv)
{
	CHECK_EQ(argc, 2);
	for (u64 end = now_ns() + atoi(argv[1]) * 1000000ULL; now_ns() < end; sleep_ms(10))
		work_us(300);
	return 0;
}
