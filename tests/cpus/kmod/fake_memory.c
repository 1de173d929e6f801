// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the driver of a memory controller that the emulator lacks:
 *
 *	modprobe fake_memory driver=spr
 *	echo 'uncore_imc_3 CPU CONFIG COUNT [PER-SECOND]' >/sys/module/fake_memory/parameters/add
 *
 * The events happen in the instance that serves CPU. Where only a die's own CPUs
 * reach the registers, it is a fault to read a counter from another die.
 *
 * With reads=CONFIG and writes=CONFIG, those events also count the emulator's DRAM
 * traffic, of which the socket's PMUs get equal parts.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "abi.h"
#include "memory_drivers.h"

#define MAX_PMUS	32
#define MAX_DIES	8
#define MAX_SOURCES	8
#define MAX_FILES	16

struct source {
	u64 config, total, per_second, since;
};

struct instance {
	int cpu;		/* -1 while it has none */
	unsigned int used;	/* counters */
	unsigned int resets;
	bool stopped;
	struct list_head active;	/* its events that have a counter */
	struct source sources[MAX_SOURCES];
};

struct folder {
	struct attribute_group group;
	struct attribute *list[MAX_FILES];
	struct perf_pmu_events_attr files[MAX_FILES];
	char names[MAX_FILES][48];
	unsigned int nr;
};

struct fake_pmu {
	struct pmu pmu;
	const struct pmu_kind *kind;
	unsigned int number;
	char name[32];
	struct instance instances[MAX_DIES];
	struct folder formats, events;
	const struct attribute_group *groups[4];
};

static char driver[8];
module_param_string(driver, driver, sizeof(driver), 0444);

static int absent = -1;
module_param(absent, int, 0444);
MODULE_PARM_DESC(absent, "This PMU has no instance in socket 1");

static bool shared_mask;
module_param(shared_mask, bool, 0444);
MODULE_PARM_DESC(shared_mask, "Its cpumask does not tell, as in Linux 6.12");

static bool msrs;
module_param(msrs, bool, 0444);
MODULE_PARM_DESC(msrs, "Intel's counters are in MSRs, as those of its other uncore PMUs are");

static unsigned long reads, writes, per_read = 1, per_write = 1;
module_param(reads, ulong, 0444);
MODULE_PARM_DESC(reads, "The event that counts the lines that the emulator reads");
module_param(writes, ulong, 0444);
MODULE_PARM_DESC(writes, "The event that counts the lines that it writes");
module_param(per_read, ulong, 0444);
MODULE_PARM_DESC(per_read, "What a line adds to the first");
module_param(per_write, ulong, 0444);
MODULE_PARM_DESC(per_write, "What a line adds to the second");

static struct fake_pmu *pmus[MAX_PMUS];
static unsigned int nr_pmus, count;
static int hotplug_state;

#define to_fake(p) container_of(p, struct fake_pmu, pmu)

static int socket_of(int cpu)
{
	int socket = topology_physical_package_id(cpu);

	return socket == topology_physical_package_id(0) ? 0 : 1;
}

static int die_of(int cpu)
{
	return socket_of(cpu) * MAX_DIES / 2 + max(topology_die_id(cpu), 0) % (MAX_DIES / 2);
}

static struct instance *instance_of(struct fake_pmu *fake, int cpu)
{
	return &fake->instances[fake->kind->span == EACH_DIE ? die_of(cpu) : 0];
}

static bool is_absent(struct fake_pmu *fake, int cpu)
{
	return fake->number == absent && fake->kind == pmus[0]->kind && socket_of(cpu);
}

static bool is_near(struct fake_pmu *fake, int cpu)
{
	if (fake->kind->span == OWN_SOCKET || fake->kind->span == NEAR_SOCKET)
		return socket_of(cpu) == fake->number % 2;
	return true;
}

static u64 total_now(const struct source *source, u64 now)
{
	return source->total +
	       mul_u64_u64_div_u64(now - source->since, source->per_second, NSEC_PER_SEC);
}

static u64 emulator_tally(unsigned long socket, unsigned long variable)
{
#if defined(CONFIG_X86_64)
	unsigned long result = EMU_LEAF, request = EMU_SOCKET_GET;

	asm volatile("cpuid" : "+a"(result), "+b"(socket), "+c"(request), "+d"(variable));
	return result;
#elif defined(CONFIG_ARM64)
	register unsigned long x0 asm("x0") = EMU_SOCKET_GET;
	register unsigned long x1 asm("x1") = socket;
	register unsigned long x2 asm("x2") = variable;

	asm volatile("msr s3_3_c15_c0_0, %0" : "+r"(x0), "+r"(x1) : "r"(x2));
	return x1;
#else
	return 0;
#endif
}

static u64 emulated_traffic(struct perf_event *event)
{
	struct fake_pmu *fake = to_fake(event->pmu);
	unsigned int parts = fake->kind->span == EACH_DIE ? count : 1;
	bool write = event->attr.config == writes;
	u64 lines;

	if (!reads || fake->kind != pmus[0]->kind || (!write && event->attr.config != reads))
		return 0;
	lines = emulator_tally(socket_of(event->cpu), write ? EMU_DRAM_WRITES : EMU_DRAM_READS);
	return div_u64(lines + fake->number % parts, parts) * (write ? per_write : per_read);
}

static u64 total_of(struct perf_event *event)
{
	struct instance *instance = event->pmu_private;
	u64 total = emulated_traffic(event);
	int i;

	if (msrs || !to_fake(event->pmu)->kind->roams)
		WARN_ON_ONCE(die_of(smp_processor_id()) != die_of(READ_ONCE(event->cpu)));
	for (i = 0; i < MAX_SOURCES; i++)
		if (instance->sources[i].config == event->attr.config)
			return total + total_now(&instance->sources[i], ktime_get_ns());
	return total;
}

static bool group_fits(struct perf_event *event, const struct pmu_kind *kind)
{
	struct perf_event *leader = event->group_leader, *sibling;
	unsigned int members = 1 + (leader->pmu == event->pmu);

	if (leader == event)
		return true;
	for_each_sibling_event(sibling, leader)
		members += sibling->pmu == event->pmu;
	return !kind->alone && (!kind->counters || members <= kind->counters);
}

static int fake_init(struct perf_event *event)
{
	struct fake_pmu *fake = to_fake(event->pmu);
	struct instance *instance;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return -EINVAL;
	instance = instance_of(fake, event->cpu);
	if (instance->cpu < 0 || is_absent(fake, event->cpu) || !group_fits(event, fake->kind) ||
	    (fake->kind->span == OWN_SOCKET && !is_near(fake, event->cpu)))
		return -EINVAL;

	event->cpu = instance->cpu;
	event->pmu_private = instance;
	instance->resets += fake->kind->fragile;
	if (fake->kind->roams)
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	return 0;
}

static void fake_read(struct perf_event *event)
{
	struct instance *instance = event->pmu_private;
	u64 now = total_of(event), step = now - local64_xchg(&event->hw.prev_count, now);

	/* The driver starts a counter at 2^31, and takes its fall to 0 for a wrap. */
	if (event->hw.config != instance->resets)
		step = BIT_ULL(31);
	else if (instance->stopped)
		step = 0;
	event->hw.config = instance->resets;
	local64_add(step, &event->count);
}

/* One switch runs all counters of a fragile instance. Those that it stops keep their counts. */
static void set_stopped(struct perf_event *event, bool stopped)
{
	struct instance *instance = event->pmu_private;
	struct perf_event *other;

	if (!to_fake(event->pmu)->kind->fragile || instance->stopped == stopped)
		return;
	list_for_each_entry(other, &instance->active, active_entry)
		fake_read(other);
	instance->stopped = stopped;
}

static void fake_start(struct perf_event *event, int flags)
{
	struct instance *instance = event->pmu_private;

	local64_set(&event->hw.prev_count, total_of(event));
	event->hw.config = instance->resets;
	set_stopped(event, false);
}

static void fake_stop(struct perf_event *event, int flags)
{
	fake_read(event);
}

static int fake_add(struct perf_event *event, int flags)
{
	unsigned int counters = to_fake(event->pmu)->kind->counters;
	struct instance *instance = event->pmu_private;

	if (counters && instance->used == counters)
		return -EBUSY;
	instance->used++;
	list_add(&event->active_entry, &instance->active);
	fake_start(event, flags);
	return 0;
}

static void fake_del(struct perf_event *event, int flags)
{
	struct instance *instance = event->pmu_private;

	fake_read(event);
	instance->used--;
	list_del(&event->active_entry);
	set_stopped(event, true);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *page)
{
	struct fake_pmu *fake = to_fake(dev_get_drvdata(dev));
	unsigned long mask = 0;
	int die;

	for (die = 0; die < MAX_DIES; die++) {
		int cpu = fake->instances[die].cpu;

		if (cpu >= 0 && (shared_mask || !is_absent(fake, cpu)))
			mask |= BIT(cpu);
	}
	return sysfs_emit(page, "%*pbl\n", BITS_PER_LONG, &mask);
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *cpumask_attrs[] = { &dev_attr_cpumask.attr, NULL };
static const struct attribute_group cpumask_group = { .attrs = cpumask_attrs };

static void add_file(struct folder *folder, const char *name, const char *suffix, const char *text)
{
	unsigned int i = folder->nr++;
	struct perf_pmu_events_attr *file = &folder->files[i];

	snprintf(folder->names[i], sizeof(folder->names[i]), "%s%s", name, suffix);
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = folder->names[i];
	file->attr.attr.mode = 0444;
	file->attr.show = perf_event_sysfs_show;
	file->event_str = text;
	folder->list[i] = &file->attr.attr;
}

static const struct attribute_group *fill_folder(struct folder *folder, const char *name,
						 const struct text_file *file)
{
	for (; file->name; file++) {
		add_file(folder, file->name, "", file->text);
		if (!file->in_mib)
			continue;
		add_file(folder, file->name, ".scale", "6.103515625e-5");
		add_file(folder, file->name, ".unit", "MiB");
	}
	folder->group = (struct attribute_group){ .name = name, .attrs = folder->list };
	return folder->nr ? &folder->group : NULL;
}

static void move(struct fake_pmu *fake, struct instance *instance, int cpu)
{
	if (instance->cpu >= 0 && cpu >= 0)
		perf_pmu_migrate_context(&fake->pmu, instance->cpu, cpu);
	instance->cpu = cpu;
}

static void offer_cpu(struct fake_pmu *fake, int cpu)
{
	struct instance *instance = instance_of(fake, cpu);

	if (is_near(fake, cpu) && (instance->cpu < 0 || !is_near(fake, instance->cpu)))
		move(fake, instance, cpu);
}

static int find_heir(struct fake_pmu *fake, int leaving)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (cpu != leaving && die_of(cpu) == die_of(leaving))
			return cpu;
	return fake->kind->span >= NEAR_SOCKET ? cpumask_any_but(cpu_online_mask, leaving) : -1;
}

static int cpu_came(unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_pmus; i++)
		offer_cpu(pmus[i], cpu);
	return 0;
}

static int cpu_goes(unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_pmus; i++)
		if (instance_of(pmus[i], cpu)->cpu == cpu)
			move(pmus[i], instance_of(pmus[i], cpu), find_heir(pmus[i], cpu));
	return 0;
}

static int add_pmu(const struct pmu_kind *kind, unsigned int number)
{
	struct fake_pmu *fake = kzalloc(sizeof(*fake), GFP_KERNEL);
	int i, err;

	if (!fake)
		return -ENOMEM;
	fake->kind = kind;
	fake->number = number;
	snprintf(fake->name, sizeof(fake->name), kind->name, number);
	fake->groups[0] = &cpumask_group;
	fake->groups[1] = fill_folder(&fake->formats, "format", kind->formats);
	fake->groups[2] = fill_folder(&fake->events, "events", kind->events);
	fake->pmu = (struct pmu){
		.module = THIS_MODULE, .task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE, .attr_groups = fake->groups,
		.event_init = fake_init, .add = fake_add, .del = fake_del,
		.start = fake_start, .stop = fake_stop, .read = fake_read,
	};
	for (i = 0; i < MAX_DIES; i++) {
		fake->instances[i].cpu = -1;
		INIT_LIST_HEAD(&fake->instances[i].active);
	}
	if (kind->span == PROBING_CPU)
		fake->instances[0].cpu = number % num_online_cpus();
	for_each_online_cpu(i)
		offer_cpu(fake, i);

	err = perf_pmu_register(&fake->pmu, fake->name, -1);
	if (err)
		kfree(fake);
	else
		pmus[nr_pmus++] = fake;
	return err;
}

static int add_pmus(const struct pmu_kind *kind, unsigned int first, unsigned int end)
{
	int err = nr_pmus + end - first > MAX_PMUS ? -ERANGE : 0;

	while (!err && first < end)
		err = add_pmu(kind, first++);
	return err;
}

static int set_count(const char *text, const struct kernel_param *param)
{
	unsigned int before = count;

	return param_set_uint(text, param) ?: nr_pmus ? add_pmus(pmus[0]->kind, before, count) : 0;
}

static const struct kernel_param_ops count_ops = { .set = set_count, .get = param_get_uint };
module_param_cb(count, &count_ops, &count, 0644);
MODULE_PARM_DESC(count, "How many PMUs there are. Raising it registers more");

static int add_events(struct instance *instance, u64 config, u64 events, u64 per_second)
{
	struct source *source;
	u64 now = ktime_get_ns();

	for (source = instance->sources; source < instance->sources + MAX_SOURCES; source++) {
		if (source->config && source->config != config)
			continue;
		*source = (struct source){
			config, total_now(source, now) + events, per_second, now
		};
		return 0;
	}
	return -ENOSPC;
}

static int set_add(const char *text, const struct kernel_param *param)
{
	u64 config, events, per_second = 0;
	unsigned int i, cpu;
	char name[32];

	if (sscanf(text, "%31s %u %llx %llu %llu", name, &cpu, &config, &events, &per_second) < 4 ||
	    cpu >= nr_cpu_ids)
		return -EINVAL;
	for (i = 0; i < nr_pmus; i++)
		if (!strcmp(pmus[i]->name, name))
			return add_events(instance_of(pmus[i], cpu), config, events, per_second);
	return -ENOENT;
}

static const struct kernel_param_ops add_ops = { .set = set_add };
module_param_cb(add, &add_ops, NULL, 0200);

static int set_stall(const char *text, const struct kernel_param *param)
{
	unsigned int ms;
	int err = kstrtouint(text, 10, &ms);

	if (err)
		return err;
	local_irq_disable();
	mdelay(ms);
	local_irq_enable();
	return 0;
}

static const struct kernel_param_ops stall_ops = { .set = set_stall };
module_param_cb(stall_ms, &stall_ops, NULL, 0200);
MODULE_PARM_DESC(stall_ms, "Keeps the writer's CPU from answering for this long");

static void remove_pmus(void)
{
	while (nr_pmus) {
		perf_pmu_unregister(&pmus[--nr_pmus]->pmu);
		kfree(pmus[nr_pmus]);
	}
}

static int __init fake_memory_init(void)
{
	const struct pmu_kind *kind;
	int err = 0;

	for (kind = kinds; !err && kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (strcmp(kind->driver, driver))
			continue;
		count = count ?: kind->count;
		err = add_pmus(kind, 0, nr_pmus ? kind->count : count);
	}
	hotplug_state = err ?: !nr_pmus ? -ENODEV :
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "fake_memory", cpu_came, cpu_goes);
	if (hotplug_state >= 0)
		return 0;
	remove_pmus();
	return hotplug_state;
}
module_init(fake_memory_init);

static void __exit fake_memory_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	remove_pmus();
}
module_exit(fake_memory_exit);

MODULE_DESCRIPTION("Memory controllers for the tests of the shipped metrics");
MODULE_LICENSE("GPL");
