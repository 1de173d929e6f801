// SPDX-License-Identifier: GPL-2.0
/* The CPUs and sockets of this machine. */
#include "lib/machine.h"

void ids_add(struct ids *ids, int id)
{
	size_t at = ids->nr;

	while (at && ids->id[at - 1] > id)
		at--;
	if (at && ids->id[at - 1] == id)
		return;
	append(ids->id, ids->nr);
	memmove(ids->id + at + 1, ids->id + at, (ids->nr - 1 - at) * sizeof(*ids->id));
	ids->id[at] = id;
}

struct ids parse_cpus(const char *list)
{
	struct ids cpus = {};

	while (list && *list) {
		char *end;
		long first = strtol(list, &end, 10), last = first;

		if (end == list)
			break;
		if (*end == '-')
			last = strtol(end + 1, &end, 10);
		while (first <= last)
			ids_add(&cpus, first++);
		list = end + (*end == ',');
	}
	return cpus;
}

struct ids online_cpus(void)
{
	char *list __free(text) = read_text(CPU_DIR "/online");

	return parse_cpus(list);
}

int cpu_socket(int cpu)
{
	return read_number(-1, CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
}

int cpu_core(int cpu)
{
	return read_number(-1, CPU_DIR "/cpu%d/topology/core_id", cpu);
}

int cpu_in_socket(const struct ids *cpus, int socket)
{
	for (size_t i = 0; i < cpus->nr; i++)
		if (cpu_socket(cpus->id[i]) == socket)
			return cpus->id[i];
	return -1;
}

bool smt_active(void)
{
	return read_number(0, CPU_DIR "/smt/active");
}

static enum uncore_kind uncore_of(const struct processor *cpu)
{
	if (!cpu->intel || cpu->family != 6)
		return UNCORE_NONE;

	switch (cpu->model) {
	case 0x1a:
	case 0x1e:
	case 0x1f:
	case 0x25:
	case 0x2c:
		return UNCORE_SUPPORTED;
	case 0x2e:
	case 0x2f:
		return UNCORE_EX;
	default:
		return UNCORE_NONE;
	}
}

static void take_field(struct processor *cpu, const char *key, const char *value)
{
	if (!strcmp(key, "vendor_id"))
		cpu->intel = !strcmp(value, "GenuineIntel");
	else if (!strcmp(key, "cpu family"))
		cpu->family = atoi(value);
	else if (!strcmp(key, "model"))
		cpu->model = atoi(value);
	else if (!strcmp(key, "stepping"))
		cpu->stepping = atoi(value);
	else if (!strcmp(key, "model name"))
		snprintf(cpu->name, sizeof(cpu->name), "%s", value);
	else if (!strcmp(key, "microcode"))
		snprintf(cpu->microcode, sizeof(cpu->microcode), "%s", value);
	else if (!strcmp(key, "flags"))
		cpu->hypervisor = strstr(value, "hypervisor");
}

struct processor processor_identify(void)
{
	char *text __free(text) = read_text("/proc/cpuinfo");
	struct processor cpu = { .name = "unknown", .microcode = "unknown" };
	char *rest = text, *line;

	/* An empty line ends the first CPU's block. */
	while ((line = strsep(&rest, "\n")) && *line) {
		char *key = strsep(&line, ":");

		if (line)
			take_field(&cpu, trim(key), trim(line));
	}
	cpu.uncore = uncore_of(&cpu);
	return cpu;
}
