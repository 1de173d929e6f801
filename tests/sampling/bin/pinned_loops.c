// SPDX-License-Identifier: GPL-2.0
/* pinned_loops MS: CPUs 0 to 3 each spin that long, in a function named after them. */
#include "test.h"

static __always_inline void spin_until(u64 deadline)
{
	while (now_ns() < deadline) {
		for (int i = 0; i < 20000; i++)
			asm volatile("");
	}
}

static __attribute__((noipa)) void loop_on_cpu0(u64 deadline)
{
	spin_until(deadline);
}

static __attribute__((noipa)) void loop_on_cpu1(u64 deadline)
{
	spin_until(deadline);
}

static __attribute__((noipa)) void loop_on_cpu2(u64 deadline)
{
	spin_until(deadline);
}

static __attribute__((noipa)) void loop_on_cpu3(u64 deadline)
{
	spin_until(deadline);
}

int main(int argc, char **argv)
{
	void (*loops[])(u64) = { loop_on_cpu0, loop_on_cpu1, loop_on_cpu2, loop_on_cpu3 };
	u64 length;

	if (argc != 2)
		fail("usage: pinned_loops MS");

	length = parse_number(argv[1]) * 1000000;
	for (int cpu = 0; cpu < (int)ARRAY_SIZE(loops); cpu++) {
		if (cpu_is_online(cpu) && !MUST(fork())) {
			cpu_pin(cpu);
			loops[cpu](now_ns() + length);
			return 0;
		}
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
