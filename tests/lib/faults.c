// SPDX-License-Identifier: GPL-2.0
/* The kernel's fault injection. */
#include "test.h"

static int control = -1;

void fault_arm(int nth)
{
	if (control < 0) {
		control = open("/proc/thread-self/fail-nth", O_RDWR);
		if (control < 0)
			skip("the kernel has no fault injection");
		file_write("/sys/kernel/debug/failslab/ignore-gfp-wait", "0");
		file_write("/sys/kernel/debug/failslab/verbose", "0");
	}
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
