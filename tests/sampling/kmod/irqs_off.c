// SPDX-License-Identifier: GPL-2.0
/* Writing to the parameter spins that many milliseconds with interrupts off. */
#include <linux/delay.h>
#include <linux/module.h>

static int spin(const char *value, const struct kernel_param *kp)
{
	unsigned int ms;
	int err = kstrtouint(value, 10, &ms);

	if (err)
		return err;
	local_irq_disable();
	mdelay(ms);
	local_irq_enable();
	return 0;
}

static const struct kernel_param_ops spin_ops = { .set = spin };
module_param_cb(spin_ms, &spin_ops, NULL, 0200);

MODULE_DESCRIPTION("Test: a CPU that has interrupts off");
MODULE_LICENSE("GPL");
