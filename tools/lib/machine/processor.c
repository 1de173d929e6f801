// SPDX-License-Identifier: GPL-2.0
/* Which processor a machine has. */
#include <regex.h>

#include "lib/machine/arch.h"

#define MAX_PATTERN	512

/* Arm's identity register, as sysfs shows it. The variant and the revision make up rNpM. */
#define MIDR_LENGTH	strlen("0x00000000410fd4f0")
#define MIDR_REVISION	0x00f0000fULL

static void take_field(struct processor *cpu, const char *key, const char *value)
{
	if (!strcmp(key, "vendor_id"))
		snprintf(cpu->vendor, sizeof(cpu->vendor), "%s", value);
	else if (!strcmp(key, "cpu family"))
		cpu->family = atoi(value);
	else if (!strcmp(key, "model"))
		cpu->model = atoi(value);
	else if (!strcmp(key, "stepping"))
		cpu->stepping = atoi(value);
	else if (!strcmp(key, "revision"))
		power_identify(cpu, value);
	else if (!strcmp(key, "model name") || !strcmp(key, "cpu"))
		snprintf(cpu->name, sizeof(cpu->name), "%s", value);
	else if (!strcmp(key, "microcode"))
		snprintf(cpu->microcode, sizeof(cpu->microcode), "%s", value);
	else if (!strcmp(key, "flags"))
		cpu->hypervisor = strstr(value, "hypervisor");
}

static void read_cpuinfo(struct machine *machine, struct processor *cpu)
{
	char *path __free(text) = format("%s/proc/cpuinfo", machine->root);
	FILE *file = path ? fopen(path, "re") : NULL;
	char *line __free(text) = NULL;
	size_t size = 0;

	/* An empty line ends the first CPU's block. */
	while (file && getline(&line, &size, file) > 1) {
		char *value = line, *key = strsep(&value, ":");

		if (value)
			take_field(cpu, trim(key), trim(value));
	}
	if (file)
		fclose(file);
}

static void identify(struct machine *machine, struct processor *cpu)
{
	struct ids cpus __free(ids) = online_cpus(machine);
	char *midr __free(text) = read_text("%s" CPU_DIR "/cpu%d/regs/identification/midr_el1",
					    machine->root, cpus.nr ? cpus.id[0] : 0);

	*cpu = (struct processor){ .name = "unknown", .vendor = "unknown", .microcode = "unknown",
				   .arch = midr ? ARCH_ARM : ARCH_X86 };
	if (midr)
		snprintf(cpu->name, sizeof(cpu->name), "Arm CPU %s", midr);
	read_cpuinfo(machine, cpu);
	cpu->intel = !strcmp(cpu->vendor, "GenuineIntel");
	cpu->uncore = x86_uncore(cpu);

	if (cpu->pvr)
		snprintf(cpu->id, sizeof(cpu->id), "0x%08x", cpu->pvr);
	else if (midr)
		snprintf(cpu->id, sizeof(cpu->id), "%s", midr);
	else
		snprintf(cpu->id, sizeof(cpu->id), "%s-%d-%X-%X", cpu->vendor, cpu->family,
			 cpu->model, cpu->stepping);
}

const struct processor *machine_processor(struct machine *machine)
{
	if (!*machine->processor.id)
		identify(machine, &machine->processor);
	return &machine->processor;
}

int processor_matches(const char *id, const char *pattern)
{
	char *whole __free(text) = format("^(%s)(-[0-9A-F]+)?$", pattern);
	uint64_t own, wanted;
	regex_t regex;
	int matches;

	/* As in perf, an Arm core's identity stands for its later revisions too. */
	if (strlen(id) == MIDR_LENGTH && parse_u64(id, &own) && parse_u64(pattern, &wanted))
		return !((own ^ wanted) & ~MIDR_REVISION) && own >= wanted;
	/* Counted repeats and back references can take exponential time. */
	if (!whole || strlen(pattern) > MAX_PATTERN || strpbrk(pattern, "{\\") ||
	    regcomp(&regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return -1;
	matches = !regexec(&regex, id, 0, NULL, 0);
	regfree(&regex);
	return matches;
}
