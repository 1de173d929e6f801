// SPDX-License-Identifier: GPL-2.0
/*
 * The model as a QEMU device: -device pmu-model[,PROPERTY=VALUE]...
 * It learns the CPU model and the topology from the machine's CPUs.
 */
#include "pmu.h"
#include "hw/qdev-properties.h"
#include "sysemu/reset.h"
#include "sysemu/runstate.h"

#define SUSPEND_MS	20

struct pmu_device {
	DeviceState parent;
	struct pmu_options options;
};

struct pmu_machine pmu;
static struct pmu_device *device;
static QEMUTimer *wake_timer;

bool pmu_hook_is_boot_cpu(CPUX86State *env)
{
	return env_archcpu(env)->apic_id == (device ? device->options.boot_apic_id : 0);
}

static void uncore_overflow_due(void *socket)
{
	uncore_sync(socket);
	uncore_rearm(socket);
}

static void core_overflow_due(void *cpu)
{
	core_sync(cpu);
	core_rearm(cpu);
}

static void add_cpu(X86CPU *x86)
{
	int slot = CPU(x86)->cpu_index;
	struct pmu_cpu *cpu = &pmu.cpus[slot];

	assert(slot < MAX_CPUS && x86->socket_id < MAX_SOCKETS);
	cpu->x86 = x86;
	identify_cpu(cpu, &device->options);
	cpu->socket = &pmu.sockets[x86->socket_id];
	cpu->overflow_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, core_overflow_due, cpu);
	cpu->pmi_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, pmi_arrive, cpu);
	pmu.nr_slots = MAX(pmu.nr_slots, slot + 1);
	pmu.nr_sockets = MAX(pmu.nr_sockets, x86->socket_id + 1);
}

static void place_cpu(struct pmu_cpu *cpu)
{
	struct pmu_cpu *other;

	for_each_cpu(other) {
		if (other == cpu || other->socket != cpu->socket ||
		    other->x86->die_id != cpu->x86->die_id)
			continue;
		if (other->x86->core_id == cpu->x86->core_id)
			cpu->sibling = other;
		else if (other->x86->core_id < cpu->x86->core_id && !other->x86->thread_id)
			cpu->core_rank++;
	}
}

static void discover(void)
{
	struct pmu_socket *socket;
	struct pmu_cpu *cpu;
	CPUState *state;

	identify_machine(X86_CPU(first_cpu), &device->options);
	CPU_FOREACH(state)
		add_cpu(X86_CPU(state));
	for_each_cpu(cpu)
		place_cpu(cpu);
	for_each_socket(socket)
		socket->overflow_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, uncore_overflow_due,
						      socket);
	control_reset();
}

/* At power-on, and on the way back from suspend to RAM. */
static void machine_reset(void *unused)
{
	struct pmu_socket *socket;
	struct pmu_cpu *cpu;

	if (!pmu.nr_slots)
		discover();
	for_each_socket(socket)
		uncore_power_loss(socket);
	for_each_cpu(cpu) {
		core_power_loss(cpu);
		pmi_cancel(cpu);
	}
}

static void wake(void *unused)
{
	qemu_system_wakeup_request(QEMU_WAKEUP_REASON_OTHER, NULL);
}

/* Guest time stands still in suspend, so no alarm of the guest's could end it. */
static void suspended(Notifier *notifier, void *unused)
{
	timer_mod(wake_timer, qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + SUSPEND_MS);
}

static void realize(DeviceState *state, Error **error)
{
	static Notifier suspend_notifier = { .notify = suspended };

	device = container_of(state, struct pmu_device, parent);
	wake_timer = timer_new_ms(QEMU_CLOCK_REALTIME, wake, NULL);
	qemu_register_suspend_notifier(&suspend_notifier);
	qemu_register_reset(machine_reset, NULL);
}

static Property properties[] = {
	DEFINE_PROP_BOOL("core", struct pmu_device, options.core, true),
	DEFINE_PROP_BOOL("uncore", struct pmu_device, options.uncore, true),
	DEFINE_PROP_BOOL("slots", struct pmu_device, options.slots, true),
	DEFINE_PROP_UINT32("atoms", struct pmu_device, options.atoms, 0),
	DEFINE_PROP_UINT32("counters", struct pmu_device, options.counters, 0),
	DEFINE_PROP_UINT32("boot-apic-id", struct pmu_device, options.boot_apic_id, 0),
	DEFINE_PROP_END_OF_LIST(),
};

static void class_init(ObjectClass *class, void *unused)
{
	DeviceClass *device_class = DEVICE_CLASS(class);

	device_class->realize = realize;
	device_class->hotpluggable = false;
	device_class_set_props(device_class, properties);
}

static const TypeInfo types[] = {
	{
		.name = "pmu-model",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct pmu_device),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
