// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore status: what is there, and what stands in the way. It changes nothing. */
#include <sys/utsname.h>

#include "cmd/cmd.h"
#include "lib/module.h"
#include "lib/registry.h"

#define GENERAL_COUNTERS	8

/* The general counters that each thread of an Intel core has with Hyper-Threading on. */
#define SMT_COUNTERS		4

static void print_machine(const struct processor *cpu)
{
	char *version __free(text) = read_text("/sys/module/" MODULE_NAME "/version");
	struct utsname system;

	uname(&system);
	printf("CPU       %s (family %d, model 0x%02x)\n", cpu->name, cpu->family, cpu->model);
	printf("Kernel    %s\n", system.release);
	if (!module_loaded()) {
		puts("Module    not loaded");
		return;
	}
	printf("Module    loaded%s%s\nPMUs     ", version ? ", version " : "", version ?: "");
	for_each_pmu(pmu)
		if (pmu_is_derived(pmu) || !strncmp(pmu->name, "nhm_", 4))
			printf(" %s", pmu->name);
	putchar('\n');
}

static void check_processor(struct obstacles *obstacles, const struct processor *cpu)
{
	const char *rest = "The derived and derived_socket PMUs do not depend on it.";

	if (cpu->uncore == UNCORE_EX)
		obstacle_add(obstacles, true,
			     format("The uncore of this EX model (Xeon 7500 or E7) is another design."),
			     format("Use the kernel's intel_uncore driver. %s", rest));
	else if (cpu->uncore == UNCORE_NONE)
		obstacle_add(obstacles, true,
			     format("This CPU has no Nehalem or Westmere uncore."),
			     format("Use the kernel's own driver for its uncore. %s", rest));
	if (cpu->hypervisor)
		obstacle_add(obstacles, true,
			     format("This is a virtual machine, and no guest can reach the uncore."),
			     format("Load the module on the host. %s", rest));
	if (!obstacles->nr && module_loaded() && !pmu_find(UNCORE_PMU))
		obstacle_add(obstacles, true,
			     format("The module did not register the " UNCORE_PMU " PMU."),
			     format("'dmesg | grep " MODULE_NAME "' gives its reason."));
}

static void check_loading(struct obstacles *obstacles)
{
	size_t before = obstacles->nr;

	module_diagnose(obstacles, 0);
	if (obstacles->nr == before)
		obstacle_add(obstacles, true, format("The module is not loaded."),
			     format("Run 'nhm-uncore load' as root."));
}

static void check_rights(struct obstacles *obstacles)
{
	long paranoid = read_number(0, "/proc/sys/kernel/perf_event_paranoid");

	if (may_count_cpus())
		return;
	if (paranoid <= 0)
		obstacle_add(obstacles, true,
			     format("A security policy denies this process perf_event_open."),
			     format("Allow the call in its container's or security module's profile."));
	else
		obstacle_add(obstacles, true,
			     format("kernel.perf_event_paranoid is %ld, so you cannot count %s.",
				    paranoid, "sockets or named metrics"),
			     format("Run as root or with CAP_PERFMON, or 'sysctl %s'.",
				    "kernel.perf_event_paranoid=0"));
}

/* Returns the registers of @socket that someone else has enabled, or NULL for none. */
static char *held_by_others(int socket, int *nr_general)
{
	char *text __free(text) = read_text(UNCORE_DIR "/foreign_counters");
	char *rest = text, *line, *list = NULL;

	*nr_general = 0;
	while ((line = strsep(&rest, "\n"))) {
		char *before __free(text) = NULL;
		char name[32], msr[32], value[32];
		int owner;

		if (sscanf(line, "%d %31s %31s %31s", &owner, name, msr, value) != 4 ||
		    owner != socket)
			continue;
		*nr_general += !!strncmp(name, "FIXED", 5);
		before = list;
		list = format("%s%s%s (MSR %s = %s)", before ?: "", before ? ", " : "", name, msr,
			      value);
	}
	return list;
}

static void check_socket(struct obstacles *obstacles, int socket, int cpu)
{
	char *foreign __free(text) = NULL;
	int taken;

	foreign = held_by_others(socket, &taken);
	printf("Socket %-2d designated CPU %d, %d of %d general counters available\n", socket, cpu,
	       GENERAL_COUNTERS - taken, GENERAL_COUNTERS);
	if (foreign)
		obstacle_add(obstacles, taken == GENERAL_COUNTERS,
			     format("Someone else holds counters of socket %d: %s.", socket, foreign),
			     format("Stop that tool (%s). If none runs: echo %d > %s",
				    "LIKWID, PCM, perf on intel_uncore", socket,
				    UNCORE_DIR "/reclaim"));
}

static void check_sockets(struct obstacles *obstacles, const struct pmu *uncore)
{
	struct ids designated __free(ids) = pmu_cpus(uncore);
	struct ids sockets __free(ids) = {};

	for (size_t i = 0; i < designated.nr; i++)
		ids_add(&sockets, cpu_socket(designated.id[i]));
	for (size_t i = 0; i < sockets.nr; i++)
		check_socket(obstacles, sockets.id[i], cpu_in_socket(&designated, sockets.id[i]));
}

static size_t topdown_events(void)
{
	struct names metrics __free(names) = read_folder(PMU_ROOT "/" DERIVED_PMU "/formulas");
	struct formula all = {}, formula;

	for (size_t i = 0; i < metrics.nr; i++) {
		if (strncmp(metrics.name[i], "td_", 3) || !builtin_description(metrics.name[i]) ||
		    !registry_find(metrics.name[i], &formula))
			continue;
		for (size_t j = 0; j < formula.nr; j++)
			formula_add(&all, 1, &formula.term[j].encoding);
	}
	return all.nr;
}

/* Zen's six events need all six counters, and Intel's five the fixed one beside a thread's four. */
static void check_watchdog(struct obstacles *obstacles, const struct processor *cpu)
{
	if (read_number(0, "/proc/sys/kernel/nmi_watchdog") && (!cpu->intel || smt_active()) &&
	    topdown_events() > SMT_COUNTERS)
		obstacle_add(obstacles, false,
			     format("The NMI watchdog holds a counter that the full TopDown set needs."),
			     format("sysctl kernel.nmi_watchdog=0 (until then, %s multiplexes)",
				    "'nhm-uncore topdown'"));
}

/* What udev's run of "define" prints goes nowhere that a user would look. */
static void check_metric_file(struct obstacles *obstacles, const char *path)
{
	struct metrics metrics __free(metrics) = {};
	bool defined;

	fflush(stdout);
	defined = !metrics_read(path, &metrics) && !metrics_compile(&metrics);
	for (size_t i = 0; defined && i < metrics.nr; i++)
		defined = registry_holds(&metrics.metric[i].formula);
	if (!defined)
		obstacle_add(obstacles, false,
			     format("The metrics of %s are not defined as it has them.", path),
			     format("nhm-uncore define --replace --file %s", path));
}

int cmd_status(int argc, char **argv)
{
	struct obstacles obstacles __free(obstacles) = {};
	struct processor cpu = processor_identify();
	struct names files __free(names) = {};

	no_options(argc, argv);
	no_more_arguments(argc, argv);

	print_machine(&cpu);
	check_processor(&obstacles, &cpu);
	if (!module_loaded())
		check_loading(&obstacles);
	check_rights(&obstacles);
	if (pmu_find(UNCORE_PMU))
		check_sockets(&obstacles, pmu_find(UNCORE_PMU));
	if (module_loaded()) {
		check_watchdog(&obstacles, &cpu);
		files = metric_files(METRICS_DIR, true);
	}
	for (size_t i = 0; i < files.nr; i++)
		check_metric_file(&obstacles, files.name[i]);

	obstacles_print(&obstacles, stdout);
	if (!obstacles.nr)
		puts("\nNothing stands in the way.");
	for (size_t i = 0; i < obstacles.nr; i++)
		if (obstacles.obstacle[i].fatal)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
