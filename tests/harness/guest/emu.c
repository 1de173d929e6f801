// SPDX-License-Identifier: GPL-2.0
/* The emulator's controls, for scripts and for people at a guest's prompt. */
#include "test.h"

static const char *const socket_variables[EMU_NR_SOCKET_VARIABLES + 1] = {
	[EMU_CLOCK_HZ] = "clock_hz",
	[EMU_ROUTING_BITS] = "routing_bits",
	[EMU_PMI_WAKES] = "pmi_wakes",
	[EMU_DROP_PMIS] = "drop_pmis",
	[EMU_PMI_DELAY_NS] = "pmi_delay_ns",
	[EMU_STUCK_STATUS] = "stuck_status",
	[EMU_COPY_TRAFFIC] = "copy_traffic",
	[EMU_DRAM_CEILING] = "dram_ceiling",
	[EMU_DRAM_READS] = "dram_reads",
	[EMU_DRAM_WRITES] = "dram_writes",
	[EMU_MSR_READS] = "msr_reads",
	[EMU_MSR_WRITES] = "msr_writes",
	[EMU_MSR_FAULTS] = "msr_faults",
	[EMU_OCC_RESETS] = "occ_resets",
	[EMU_PMIS_RAISED] = "pmis_raised",
};

static const char *const cpu_variables[EMU_NR_CPU_VARIABLES + 1] = {
	[EMU_CYCLES_HZ] = "cycles_hz",
	[EMU_EVERY_EVENT] = "every_event",
	[EMU_UNCORE_PMIS] = "uncore_pmis",
	[EMU_CORE_PMIS] = "core_pmis",
	[EMU_MASKED_PMIS] = "masked_pmis",
	[EMU_SELECT_WRITES] = "select_writes",
	[EMU_CORE_ACCESSES] = "core_accesses",
	[EMU_DEBUGCTL_ACCESSES] = "debugctl_accesses",
	[EMU_RDPMCS] = "rdpmcs",
};

static const char *const accesses[EMU_NR_DRAM_ACCESSES + 1] = {
	[EMU_LOAD] = "load",
	[EMU_STORE] = "store",
	[EMU_PREFETCH] = "prefetch",
	[EMU_WRITEBACK] = "writeback",
};

/* The arguments that have not been used yet. */
static char **args;

static __noreturn void show_help(void)
{
	fputs("usage: emu uncore SOCKET EVENT UMASK COUNT [addr=N] [opcode=N] [mesf=N] [depth=N]\n"
	      "       emu rate SOCKET EVENT UMASK PER-SECOND [the same]\n"
	      "       emu ticks SOCKET COUNT\n"
	      "       emu core ENCODING COUNT [kernel] [ENCODING COUNT [kernel]]...\n"
	      "       emu core-rate ENCODING PER-BILLION-CYCLES...\n"
	      "       emu function FILE NAME [cached | parallel]\n"
	      "                    [{ ENCODING | load | ... } PER-BILLION-CYCLES]...\n"
	      "       emu cycles FILE NAME\n"
	      "       emu filter ENCODING | recode SELECTED COUNTED\n"
	      "       emu dram { load | store | prefetch | writeback } SOCKET LINES...\n"
	      "       emu peek SOCKET MSR | poke SOCKET MSR VALUE\n"
	      "       emu cpu-peek CPU MSR | cpu-poke CPU MSR VALUE\n"
	      "       emu nmi CPU | power-loss SOCKET | reset\n"
	      "       emu get VARIABLE [SOCKET|CPU] | set VARIABLE VALUE [SOCKET|CPU]\n"
	      "Variables of a socket:", stderr);
	for (const char *const *name = socket_variables; *name; name++)
		fprintf(stderr, " %s", *name);
	fputs("\nVariables of a CPU:", stderr);
	for (const char *const *name = cpu_variables; *name; name++)
		fprintf(stderr, " %s", *name);
	fputc('\n', stderr);
	exit(2);
}

static bool word(const char *want)
{
	if (!*args || strcmp(*args, want))
		return false;
	args++;
	return true;
}

static const char *argument(void)
{
	if (!*args)
		show_help();
	return *args++;
}

static u64 number(void)
{
	return parse_number(argument());
}

static void event_options(struct emu_event *event)
{
	while (*args) {
		char *value = *args++;
		const char *name = strsep(&value, "=");

		if (!value)
			show_help();
		else if (!strcmp(name, "addr"))
			event->addr = parse_number(value);
		else if (!strcmp(name, "opcode"))
			event->opcode = parse_number(value);
		else if (!strcmp(name, "mesf"))
			event->mesf = parse_number(value);
		else if (!strcmp(name, "depth"))
			event->depth = parse_number(value);
		else
			show_help();
	}
}

static void uncore(bool rate)
{
	struct emu_event event = {};
	int socket = number();
	u64 count;

	event.event = number();
	event.umask = number();
	count = number();
	event_options(&event);
	if (rate)
		emu_uncore_event_rate(socket, event, count);
	else
		emu_uncore_event(socket, event, count);
}

static void core(void)
{
	do {
		u64 encoding = number(), count = number();

		emu_core(encoding, count, word("kernel") ? EMU_KERNEL : EMU_USER);
	} while (*args);
}

static int variable_among(const char *const *names)
{
	for (int i = 0; names[i]; i++)
		if (word(names[i]))
			return i;
	return -1;
}

static void dram(void)
{
	do {
		int access = variable_among(accesses), socket;

		if (access < 0)
			show_help();
		socket = number();
		emu_dram(access, socket, number());
	} while (*args);
}

static void variable(bool set)
{
	int of_socket = variable_among(socket_variables);
	int of_cpu = of_socket < 0 ? variable_among(cpu_variables) : -1;
	u64 value = set ? number() : 0;
	int target;

	if (of_socket < 0 && of_cpu < 0)
		show_help();
	target = *args ? (int)number() : EMU_ALL;
	if (!set)
		printf("%llu\n", of_cpu < 0 ? emu_get(target, of_socket) :
					      emu_cpu_get(target, of_cpu));
	else if (of_cpu < 0)
		emu_set(target, of_socket, value);
	else
		emu_cpu_set(target, of_cpu, value);
}

static void peek(u64 (*read_register)(int, u32))
{
	int target = number();

	printf("0x%llx\n", read_register(target, number()));
}

static void poke(void (*write_register)(int, u32, u64))
{
	u64 target = number(), msr = number();

	write_register(target, msr, number());
}

static void ticks(void)
{
	int socket = number();

	emu_ticks(socket, number());
}

static void core_rate(void)
{
	do {
		u64 encoding = number();

		emu_core_rate(encoding, number());
	} while (*args);
}

static int named_function(void)
{
	const char *path = argument(), *name = argument();

	return emu_function(path, name, word("cached") ? EMU_CACHED : word("parallel") ? EMU_SHORT_TURNS : 0);
}

static void function_rates(void)
{
	int function = named_function();

	while (*args) {
		int access = variable_among(accesses);
		u64 encoding = access < 0 ? number() : EMU_DRAM_RATE(access);

		emu_function_rate(function, encoding, number());
	}
}

static void recode(void)
{
	u64 selected = number();

	emu_recode(selected, number());
}

int main(int argc, char **argv)
{
	args = argv + 1;
	if (word("uncore"))
		uncore(false);
	else if (word("rate"))
		uncore(true);
	else if (word("ticks"))
		ticks();
	else if (word("core"))
		core();
	else if (word("core-rate"))
		core_rate();
	else if (word("function"))
		function_rates();
	else if (word("cycles"))
		printf("%llu\n", emu_function_cycles(named_function()));
	else if (word("filter"))
		emu_recode(number(), EMU_NO_EVENT);
	else if (word("recode"))
		recode();
	else if (word("dram"))
		dram();
	else if (word("get"))
		variable(false);
	else if (word("set"))
		variable(true);
	else if (word("peek"))
		peek(emu_peek);
	else if (word("poke"))
		poke(emu_poke);
	else if (word("cpu-peek"))
		peek(emu_cpu_peek);
	else if (word("cpu-poke"))
		poke(emu_cpu_poke);
	else if (word("nmi"))
		emu_nmi(number());
	else if (word("power-loss"))
		emu_power_loss(number());
	else if (word("reset"))
		emu_reset();
	else
		show_help();
	if (*args)
		show_help();
	return 0;
}
