// SPDX-License-Identifier: GPL-2.0
/* The system calls of a real machine, and the topology of a real or fake one. */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/machine/arch.h"

static int kernel_open(struct machine *machine, struct perf_event_attr *attr, int task, int cpu,
		       int group, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, task, cpu, group, flags);

	return fd < 0 ? -errno : fd;
}

/* Unlike read(), this is not a cancellation point. */
static bool kernel_read(struct machine *machine, int fd, uint64_t *words, size_t nr)
{
	return syscall(SYS_read, fd, words, nr * sizeof(*words)) == (long)(nr * sizeof(*words));
}

static bool kernel_enable(struct machine *machine, int fd, bool on)
{
	return !ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static uint64_t kernel_clock(struct machine *machine, clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) ? 0 : now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

const struct machine_ops kernel_ops = { kernel_open, kernel_read, kernel_enable, kernel_clock };

struct ids online_cpus(struct machine *machine)
{
	char *list __free(text) = read_text("%s" CPU_DIR "/online", machine->root);

	return parse_cpus(list);
}

/* A POWER partition gives -1 for the package of every CPU. */
int cpu_socket(struct machine *machine, int cpu)
{
	long id = read_number(LONG_MIN, "%s" CPU_DIR "/cpu%d/topology/physical_package_id",
			      machine->root, cpu);

	return id == LONG_MIN ? -1 : MAX(id, 0);
}

int cpu_die(struct machine *machine, int cpu)
{
	return read_number(-1, "%s" CPU_DIR "/cpu%d/topology/die_id", machine->root, cpu);
}

int cpu_core(struct machine *machine, int cpu)
{
	return read_number(-1, "%s" CPU_DIR "/cpu%d/topology/core_id", machine->root, cpu);
}

int cpu_in_socket(struct machine *machine, const struct ids *cpus, int socket)
{
	for (size_t i = 0; i < cpus->nr; i++)
		if (cpu_socket(machine, cpus->id[i]) == socket)
			return cpus->id[i];
	return -1;
}

size_t dies_per_socket(struct machine *machine)
{
	machine->dies = machine->dies ?: x86_dies_per_socket();
	return machine->dies;
}

size_t dies_online(struct machine *machine, int socket)
{
	char *list __free(text) = read_text("%s" CPU_DIR "/present", machine->root);
	struct ids present __free(ids) = parse_cpus(list);
	struct ids cpus __free(ids) = online_cpus(machine);
	struct ids dies __free(ids) = {};

	/* Linux 5.10 gives all of AMD's nodes the same die_id. */
	if (present.nr == cpus.nr)
		return dies_per_socket(machine);
	for (size_t i = 0; i < cpus.nr; i++)
		if (cpu_socket(machine, cpus.id[i]) == socket)
			ids_add(&dies, cpu_die(machine, cpus.id[i]));
	return dies.nr;
}

bool smt_active(struct machine *machine)
{
	return read_number(0, "%s" CPU_DIR "/smt/active", machine->root);
}

bool smt_possible(struct machine *machine)
{
	char *control __free(text) = read_text("%s" CPU_DIR "/smt/control", machine->root);

	return smt_active(machine) || (control && (!strcmp(control, "on") || !strcmp(control, "off")));
}

bool cpu_lacks_sibling(struct machine *machine, int cpu)
{
	char *list __free(text) = read_text("%s" CPU_DIR "/cpu%d/topology/thread_siblings_list",
					    machine->root, cpu);

	return list && !strpbrk(list, ",-") && smt_active(machine);
}

struct ids isolated_cpus(struct machine *machine)
{
	char *isolated __free(text) = read_text("%s" CPU_DIR "/isolated", machine->root);
	char *tickless __free(text) = read_text("%s" CPU_DIR "/nohz_full", machine->root);
	struct ids more __free(ids) = parse_cpus(tickless);
	struct ids cpus = parse_cpus(isolated);

	for (size_t i = 0; i < more.nr; i++)
		ids_add(&cpus, more.id[i]);
	return cpus;
}

bool guests_own_pmu(struct machine *machine)
{
	static const char * const modules[] = { "kvm_intel", "kvm_amd" };

	for (size_t i = 0; !machine->asked_kvm && i < ARRAY_SIZE(modules); i++) {
		char *value __free(text) = read_text("%s/sys/module/%s/parameters/enable_mediated_pmu",
						     machine->root, modules[i]);

		machine->mediated |= value && *value == 'Y';
	}
	machine->asked_kvm = true;
	return machine->mediated;
}

size_t count_topology(struct machine *machine, const char *level, int socket)
{
	struct ids cpus __free(ids) = online_cpus(machine);
	struct ids firsts __free(ids) = {};

	for (size_t i = 0; i < cpus.nr; i++) {
		long first = cpus.id[i];
		char *list __free(text) = NULL;

		if (socket >= 0 && cpu_socket(machine, first) != socket)
			continue;
		if (level)
			list = read_text("%s" CPU_DIR "/cpu%ld/topology/%s_cpus_list", machine->root,
					 first, level);
		if (list || !level)
			ids_add(&firsts, list ? atoi(list) : first);
	}
	return firsts.nr;
}
