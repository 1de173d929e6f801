// SPDX-License-Identifier: GPL-2.0
/*
 * Uncore PMUs of kinds that the emulated machine lacks. Each counts whatever a
 * test writes to the parameter `totals`, one number for each socket.
 *
 *	fake_last	sends its events to the last CPU of the socket
 *	fake_core	has an instance for each core
 *	fake_scope	leaves the socket to pmu->scope, where kernels have that
 *
 * fake_cpu is not an uncore PMU, but one that can refuse events at will.
 * With reverse=1 they register in the other order, and so swap their types.
 */
#include <linux/module.h>
#include <linux/perf_event.h>

static unsigned long totals[2];
module_param_array(totals, ulong, NULL, 0644);

static bool reverse;
module_param(reverse, bool, 0444);

static bool refuse;
module_param(refuse, bool, 0644);

static u64 total_of(struct perf_event *event)
{
	return READ_ONCE(totals[topology_physical_package_id(event->cpu)]);
}

static int fake_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || refuse)
		return -EINVAL;
	if (!strcmp(event->pmu->name, "fake_last"))
		event->cpu = cpumask_last(topology_core_cpumask(event->cpu));
	return 0;
}

static void fake_read(struct perf_event *event)
{
	u64 now = total_of(event);

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void fake_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, total_of(event));
}

static void fake_stop(struct perf_event *event, int flags)
{
	fake_read(event);
}

static int fake_add(struct perf_event *event, int flags)
{
	fake_start(event, flags);
	return 0;
}

static struct pmu pmus[] = {
	{ .name = "fake_last" },
	{ .name = "fake_cpu", .task_ctx_nr = perf_sw_context },
#ifdef PERF_EV_CAP_READ_SCOPE
	{ .name = "fake_core", .scope = PERF_PMU_SCOPE_CORE },
	{ .name = "fake_scope", .scope = PERF_PMU_SCOPE_PKG },
#else
	{ .name = "fake_core" },
#endif
};

static struct pmu *nth_pmu(int n)
{
	return &pmus[reverse ? ARRAY_SIZE(pmus) - 1 - n : n];
}

static void unregister_pmus(int count)
{
	while (count--)
		perf_pmu_unregister(nth_pmu(count));
}

static int __init fake_uncore_init(void)
{
	int i, err;

	for (i = 0; i < ARRAY_SIZE(pmus); i++) {
		struct pmu *pmu = nth_pmu(i);

		pmu->module = THIS_MODULE;
		pmu->task_ctx_nr = pmu->task_ctx_nr ?: perf_invalid_context;
		pmu->event_init = fake_init;
		pmu->add = fake_add;
		pmu->del = fake_stop;
		pmu->start = fake_start;
		pmu->stop = fake_stop;
		pmu->read = fake_read;
		err = perf_pmu_register(pmu, pmu->name, -1);
		if (err) {
			unregister_pmus(i);
			return err;
		}
	}
	return 0;
}
module_init(fake_uncore_init);

static void __exit fake_uncore_exit(void)
{
	unregister_pmus(ARRAY_SIZE(pmus));
}
module_exit(fake_uncore_exit);

MODULE_DESCRIPTION("Uncore PMUs for the tests of derived_socket");
MODULE_LICENSE("GPL");
