// SPDX-License-Identifier: GPL-2.0
/* The operations that disturb the machine, and the checks of the kernel's own state. */
#include "model.h"

#define SPARE_REFERENCES	"/sys/module/context_refs/parameters/spare"

static void model_offline(int cpu)
{
	for_each_event(event) {
		if (event->cpu == cpu && !event->for_task)
			event->ended = true;
		if (event->socket >= 0 && !socket_online_cpus(event->socket))
			event->ended = true;
	}
}

static void set_online(int cpu, bool online)
{
	printf("  CPU %d goes %s\n", cpu, online ? "online" : "offline");
	cpu_pin(0);
	cpu_set_online(cpu, online);
	if (!online)
		model_offline(cpu);
}

void op_hotplug(void)
{
	int cpu = 1 + pick(nr_cpus() - 1);

	set_online(cpu, !cpu_is_online(cpu));
}

void op_socket(void)
{
	int socket = nr_sockets() - 1, first = pick(2);
	bool online = !socket_online_cpus(socket);

	for (int i = 0; i < 2; i++) {
		int cpu = socket_cpu(socket, first ^ i);

		if (cpu_is_online(cpu) != online)
			set_online(cpu, online);
	}
}

void op_suspend(void)
{
	/* The kernel does not restore the boot CPU's counters, and the module only a sum's. */
	for_each_event(event)
		if (event->kind == GROUP_SPELLING && event->broken && event->cpu <= 0)
			close_group(event->leader);

	cpu_pin(0);
	suspend_to_ram();
	for_each_event(event) {
		if ((event->cpu > 0 && !event->for_task) || event->socket > 0)
			event->ended = true;
	}

	/* The firmware leaves a CPU that was offline spinning, which is slow to emulate. */
	for (int cpu = 1; cpu < nr_cpus(); cpu++) {
		if (!cpu_is_online(cpu)) {
			set_online(cpu, true);
			set_online(cpu, false);
		}
	}
}

void op_cgroup(void)
{
	in_cgroup = !in_cgroup;
	cgroup_enter(in_cgroup ? CGROUP : ".");
}

void op_unload(void)
{
	for_each_event(event) {
		if (event->kind < GROUP_SPELLING) {
			CHECK_EQ(module_try_unload("nhm_uncore"), -EWOULDBLOCK);
			return;
		}
	}
}

/* A cost that is linear in the size gives up to 100, and a quadratic one up to 400. */
void op_large_group(void)
{
	int size = 20 + pick(40);
	bool nested = pick(2);

	CHECK_RANGE(group_cost_growth(event_attr("derived/add0=1/"), size, nested), 0, 125);
}

/* A CPU's context lasts for the whole boot, and so do spare references that earlier tests left. */
static char *spare_at_start;

void note_references(void)
{
	spare_at_start = file_read(SPARE_REFERENCES);
	printf("spare references at the start:\n%s\n", spare_at_start);
}

/*
 * No context may lose references. With nothing open, they have gained none
 * either, unless the kernel itself leaves those of a migration behind.
 */
void check_references(bool nothing_open)
{
	char *all = file_read(SPARE_REFERENCES), *rest = all, *before = spare_at_start, *line;

	while ((line = strsep(&rest, "\n"))) {
		long gained = atoi(line) - strtol(before, &before, 10);

		CHECK_RANGE(gained, 0, 1 << 30);
		if (nothing_open && !klog_count("migrates events without a reference"))
			CHECK_EQ(gained, 0);
	}
	free(all);
}
