// SPDX-License-Identifier: GPL-2.0
/* The kernel's fault injection. */
#include "test.h"

#define FAILSLAB	"/sys/kernel/debug/failslab"

static int control = -1;

static void open_control(const char *task)
{
	if (!file_exists("/proc/self/fail-nth"))
		skip("the kernel has no fault injection");
	control = MUST(open(text("/proc/%s/fail-nth", task), O_RDWR));
	file_write(FAILSLAB "/ignore-gfp-wait", "0");
	file_write(FAILSLAB "/verbose", "0");
	file_write(FAILSLAB "/cache-filter", "0");
}

void fault_target(const char *kernel_thread)
{
	CHECK_EQ(shell("grep -lxF %s /proc/[0-9]*/comm | cut -d/ -f3 >/tmp/pid", kernel_thread), 0);
	open_control(file_read("/tmp/pid"));
}

void fault_only_caches(const char *names)
{
	open_control("thread-self");
	CHECK_EQ(shell("cd /sys/kernel/slab && for c in *; do echo 0 >$c/failslab; done"), 0);
	CHECK_EQ(shell("cd /sys/kernel/slab && for c in %s; do echo 1 >$c/failslab; done", names), 0);
	file_write(FAILSLAB "/cache-filter", "1");
}

void fault_arm(int nth)
{
	if (control < 0)
		open_control("thread-self");
	MUST(dprintf(control, "%d", nth));
}

bool fault_disarm(void)
{
	char left[16] = "";
	/* A fault that is still pending can strike this read, or the write. */
	bool struck = pread(control, left, sizeof(left) - 1, 0) > 0 && !atoi(left);

	CHECK(write(control, "0", 1) == 1 || errno == EFAULT);
	return struck;
}
