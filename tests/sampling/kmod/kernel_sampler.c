// SPDX-License-Identifier: GPL-2.0
/* An in-kernel sampling counter on CPU 0, which adds up its samples' periods. */
#include <linux/module.h>
#include <linux/perf_event.h>

static unsigned long type, config, period, events;
module_param(type, ulong, 0);
module_param(config, ulong, 0);
module_param(period, ulong, 0);
module_param(events, ulong, 0444);

static struct perf_event *counter;

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	events += data->period;
}

static int __init kernel_sampler_init(void)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.sample_period = period,
	};

	counter = perf_event_create_kernel_counter(&attr, 0, NULL, on_overflow, NULL);
	return PTR_ERR_OR_ZERO(counter);
}
module_init(kernel_sampler_init);

static void __exit kernel_sampler_exit(void)
{
	perf_event_release_kernel(counter);
}
module_exit(kernel_sampler_exit);

MODULE_DESCRIPTION("Test: an in-kernel sampling counter");
MODULE_LICENSE("GPL");
