// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore status: what works, and what stands in the way of the rest. */
#include <sys/utsname.h>

#include "cli/admin/jobs.h"
#include "cli/cmd.h"
#include "cli/module.h"
#include "lib/events/cores.h"
#include "lib/events/open.h"
#include "lib/formula/clash.h"
#include "lib/formula/definer.h"
#include "lib/plan/power.h"

/* Intel's bit for both threads of a core, which takes rights but no other counter. */
#define ANY_THREAD	(1ULL << 21)

#define PINNED_REMEDY \
	"Stop one: 'find /proc/*/fd -lname \"*perf_event*\"' shows who has events open."

static void print_machine(const struct processor *cpu)
{
	struct utsname system;

	uname(&system);
	printf("CPU       %s", cpu->name);
	if (cpu->pvr)
		printf(" (PVR 0x%08x)", cpu->pvr);
	else if (cpu->family)
		printf(" (family %d, model 0x%02x)", cpu->family, cpu->model);
	printf("%s\nKernel    %s\n", cpu->hypervisor ? ", in a virtual machine" : "", system.release);
	if (!has_core_pmu(this_machine()))
		printf("Counters  %s;\n          CPU time, page faults and other software events count\n",
		       why_no_core_pmu(this_machine()));
	else if (cpu->hypervisor)
		puts("Uncore    out of reach: a virtual machine cannot count memory controllers");
	else if (cpu->uncore == UNCORE_EX)
		puts("Uncore    that of an EX model, which the kernel's intel_uncore drives");
	else if (cpu->uncore == UNCORE_NONE)
		puts("Uncore    not Nehalem's, so it is left to the kernel's own drivers");
}

static void print_module(void)
{
	char *version __free(text) = read_text("/sys/module/" MODULE_NAME "/version");

	if (!module_loaded()) {
		printf("Module    not loaded%s\n", has_nehalem_uncore() ? "" :
		       "; here only 'define' and perf's derived events need it");
		return;
	}
	printf("Module    loaded%s%s\nPMUs     ", version ? ", version " : "", version ?: "");
	for_each_pmu(this_machine(), pmu)
		if (pmu_is_derived(pmu) || starts_with(pmu->name, "nhm_"))
			printf(" %s", pmu->name);
	putchar('\n');
}

/* libpfm4, and so PAPI, opens the uncore's events on whichever PMU is named "uncore". */
static void print_papi_driver(void)
{
	char *wanted __free(text) = read_text("/sys/module/" MODULE_NAME "/parameters/as_uncore");
	bool as_uncore = wanted && *wanted == 'Y';

	fputs("PAPI      ", stdout);
	if (file_exists(PMU_ROOT "/uncore/same_as"))
		puts("uses " UNCORE_PMU ", which also has the name 'uncore' (as_uncore=1)");
	else if (pmu_find(this_machine(), "uncore"))
		printf("uses intel_uncore, which has the name 'uncore'; to use %s, unload %s\n",
		       UNCORE_PMU, as_uncore ? "that" : "that and load with as_uncore=1");
	else if (as_uncore)
		puts("finds no PMU named 'uncore'; 'dmesg | grep as_uncore' says why");
	else
		puts("finds no PMU named 'uncore'; load the module with as_uncore=1 to give it one");
}

/* For a machine with the uncore. */
static void check_module(struct obstacles *obstacles)
{
	size_t before = obstacles->nr;

	if (module_loaded()) {
		if (!pmu_find(this_machine(), UNCORE_PMU))
			obstacle_add(obstacles, true,
				     format("The module did not register the " UNCORE_PMU " PMU."),
				     format("'dmesg | grep " MODULE_NAME "' gives its reason."));
		return;
	}
	module_diagnose(obstacles, 0);
	if (obstacles->nr == before)
		obstacle_add(obstacles, true, format("The module is not loaded."),
			     format("Run 'nhm-uncore load' as root."));
}

/* Whoever has installed the module without needing it still wants to know if it cannot load. */
static void check_optional_module(struct obstacles *obstacles)
{
	size_t before = obstacles->nr;

	if (!module_loaded() && file_exists("/var/lib/dkms/nhm-uncore"))
		module_diagnose(obstacles, 0);
	while (before < obstacles->nr)
		obstacles->obstacle[before++].fatal = false;
}

static void check_rights(struct obstacles *obstacles)
{
	long paranoid = perf_paranoid(this_machine());

	if (may_count_cpus(this_machine()))
		return;
	if (paranoid <= 0)
		obstacle_add(obstacles, true,
			     format("A security policy denies this process perf_event_open."),
			     format("Allow the call in its container's or security module's profile."));
	else if (paranoid > PARANOID_UPSTREAM_MAX && !may_count_own_tasks(this_machine()))
		obstacle_add(obstacles, true,
			     format("kernel.perf_event_paranoid is %ld, so you cannot count %s.",
				    paranoid, "anything"),
			     format("Run as root or with CAP_SYS_ADMIN, or 'sysctl %s' (%s).",
				    "kernel.perf_event_paranoid=0", "2 for your own commands alone"));
	else
		obstacle_add(obstacles, true,
			     format("kernel.perf_event_paranoid is %ld, so you cannot count %s.",
				    paranoid, "whole CPUs, sockets or cgroups"),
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
		char name[32], msr[32], value[32];
		int owner;

		if (sscanf(line, "%d %31s %31s %31s", &owner, name, msr, value) != 4 ||
		    owner != socket)
			continue;
		*nr_general += !starts_with(name, "FIXED");
		list_append(&list, ", ", "%s (MSR %s = %s)", name, msr, value);
	}
	return list;
}

static void check_socket(struct obstacles *obstacles, int socket, int cpu)
{
	char *foreign __free(text) = NULL;
	int taken, left;

	foreign = held_by_others(socket, &taken);
	left = may_count_cpus(this_machine()) ? uncore_counters_left(pmu_find(this_machine(),
									      UNCORE_PMU), cpu) :
				  UNCORE_COUNTERS - taken;
	printf("Socket %-2d designated CPU %d, %d of %d general counters available\n", socket, cpu,
	       left, UNCORE_COUNTERS);
	if (foreign)
		obstacle_add(obstacles, taken == UNCORE_COUNTERS,
			     format("Someone else holds counters of socket %d: %s.", socket, foreign),
			     format("Stop that tool (%s). If none runs: echo %d > %s",
				    "LIKWID, PCM, perf on intel_uncore", socket,
				    UNCORE_DIR "/reclaim"));
	if (!left && taken < UNCORE_COUNTERS)
		obstacle_add(obstacles, false,
			     format("Other programs have pinned every counter of socket %d.", socket),
			     format(PINNED_REMEDY));
}

static void check_cores(struct obstacles *obstacles)
{
	struct ids cpus __free(ids) = online_cpus(this_machine());
	size_t full = 0;

	for (size_t i = 0; i < cpus.nr; i++)
		full += core_counters_all_pinned(cpus.id[i]);
	if (full)
		obstacle_add(obstacles, false,
			     format("Other programs have pinned every core counter on %zu of %zu CPUs.",
				    full, cpus.nr),
			     format(PINNED_REMEDY));
}

static size_t cpus_without(const struct ids *cpus, int counter, const char *modifiers)
{
	size_t nr = 0;

	for (size_t i = 0; i < cpus->nr; i++)
		nr += power_counter_taken(this_machine(), counter, modifiers, cpus->id[i]);
	return nr;
}

/* Under POWER7's rule, whatever is pinned keeps out either all plain events or those with :u. */
static void check_power_cores(struct obstacles *obstacles)
{
	struct ids cpus __free(ids) = online_cpus(this_machine());

	if (machine_processor(this_machine())->shared_modes) {
		bool plain_waits = true;

		for (int counter = 1; counter <= POWER_COUNTERS; counter++)
			plain_waits &= !!cpus_without(&cpus, counter, "");
		if (plain_waits || cpus_without(&cpus, 1, "u"))
			obstacle_add(obstacles, false,
				     format("Other programs have pinned core events, and %s.",
					    POWER7_RULE),
				     format("Use their modifiers. " PINNED_REMEDY));
		if (plain_waits)
			return;
	}
	for (int counter = 1; counter <= POWER_COUNTERS; counter++) {
		size_t nr = cpus_without(&cpus, counter, "");

		if (nr)
			obstacle_add(obstacles, false,
				     format("Other programs have pinned core counter %d on %zu of %zu CPUs, %s",
					    counter, nr, cpus.nr, "and most events can use only one."),
				     format(PINNED_REMEDY));
	}
}

static void check_sockets(struct obstacles *obstacles, const struct pmu *uncore)
{
	struct ids designated __free(ids) = pmu_cpus(this_machine(), uncore);
	struct ids sockets __free(ids) = pmu_sockets(this_machine(), uncore);

	for (size_t i = 0; i < sockets.nr; i++)
		check_socket(obstacles, sockets.id[i], cpu_in_socket(this_machine(), &designated,
								     sockets.id[i]));
}

/* Whether the kernel metrics of level 1 lack a counter on @type of core, or on the only type. */
static bool topdown_lacks_counters(const struct pmu *type, bool beside_watchdog)
{
	static const char * const names[] = { "td_slots", "td_retiring", "td_bad_spec", "td_fe_bound",
					      "td_be_bound", "td_smt_contention" };
	struct formula all __free(formula) = {}, formula __free(formula) = {};
	struct encoding cycles = { PERF_TYPE_HARDWARE, { type ? (uint64_t)type->type << 32 : 0 } };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!registry_find(this_machine(), names[i], &formula))
			continue;
		for (struct term *term = formula.term; term < formula.term + formula.nr; term++) {
			term->encoding.config[0] &= this_processor()->intel ? ~ANY_THREAD : ~0ULL;
			if (!type || encoding_pmu(this_machine(), &term->encoding) == type)
				formula_add(&all, 1, &term->encoding);
		}
	}
	if (all.nr && beside_watchdog)
		formula_add(&all, 1, &cycles);
	return terms_try(this_machine(), all.term, all.nr) == -EINVAL;
}

static void check_topdown(struct obstacles *obstacles)
{
	const struct pmu *type = next_core_type(this_machine(), NULL);
	bool watchdog = read_number(0, "/proc/sys/kernel/nmi_watchdog");
	bool always = false, now = false;

	do {
		always |= topdown_lacks_counters(type, false);
		now |= watchdog && topdown_lacks_counters(type, true);
	} while (type && (type = next_core_type(this_machine(), type)));

	if (always)
		obstacle_add(obstacles, false,
			     format("There are too few counters for all of TopDown's kernel metrics."),
			     format("Open fewer at a time, or use 'nhm-uncore topdown', which multiplexes."));
	else if (now)
		obstacle_add(obstacles, false,
			     format("The NMI watchdog holds a counter that the full TopDown set needs."),
			     format("sysctl kernel.nmi_watchdog=0 (until then, %s multiplexes)",
				    "'nhm-uncore topdown'"));
}

/* What udev's run of "define" prints goes nowhere that a user would look. */
static void check_metric_file(struct obstacles *obstacles, struct definer *definer,
			      const char *path)
{
	struct definitions definitions __free(definitions) = {};
	struct metric_file *file = definer_new_file(definer);
	struct problem problem;
	bool defined = !metric_file_read(file, path, &problem) &&
		       !definer_compile(definer, file, &definitions, &problem);

	fflush(stdout);
	if (!defined)
		complain(&problem);
	for (size_t i = 0; defined && i < definitions.nr; i++)
		defined = !definitions.definition[i].formula.nr ||
			  registry_holds(this_machine(), &definitions.definition[i].formula);
	if (!defined)
		obstacle_add(obstacles, false,
			     format("The metrics of %s are not defined as it has them.", path),
			     format("nhm-uncore define --replace --file %s", path));
}

static void check_metric_files(struct obstacles *obstacles)
{
	struct names files __free(names) = {};
	struct names others __free(names) = {};
	struct definer definer __free(definer) = { .catalog.constants.machine = this_machine() };

	files = metric_files(METRICS_DIR, &others);
	for (size_t i = 0; i < others.nr; i++)
		warnx("%s: skipped, as its name does not end in .ini", others.name[i]);
	for (size_t i = 0; i < files.nr; i++)
		check_metric_file(obstacles, &definer, files.name[i]);
}

static void print_failures(const char *heading, const struct names *jobs)
{
	for (size_t i = 0; i < jobs->nr; i++)
		printf("%s %s", i ? "" : heading, jobs->name[i]);
	if (jobs->nr)
		printf(" ('nhm-uncore status %s' says why)\n", jobs->name[0]);
}

static void print_jobs(void)
{
	struct names obstructed __free(names) = {}, impossible __free(names) = {};
	bool any = false;

	fputs("Works    ", stdout);
	for (const struct trial *trial = trials; trial->name; trial++) {
		struct problem problem;
		int ret = trial->run(&problem);

		if (ret)
			names_add_copy(ret == -ENODEV ? &impossible : &obstructed, trial->name);
		else
			printf(" %s", trial->name);
		any |= !ret;
	}
	puts(any ? "" : " nothing");
	print_failures("Does not ", &obstructed);
	print_failures("Not here ", &impossible);
}

static const struct trial *find_trial(const char *name)
{
	char *known = NULL;

	for (const struct trial *trial = trials; trial->name; trial++)
		if (!strcasecmp(trial->name, name))
			return trial;
	for (const struct trial *trial = trials; trial->name; trial++)
		list_append(&known, trial[1].name ? ", " : " or ", "%s", trial->name);
	usage_error("the job is %s, not '%s'", known, name);
}

static int report_job(const char *name)
{
	struct obstacles obstacles __free(obstacles) = {};
	const struct trial *trial = find_trial(name);
	char *why __free(text) = NULL;
	struct problem problem;

	if (!trial->run(&problem)) {
		printf("%s would work.\n", trial->name);
		return EXIT_SUCCESS;
	}
	why = problem_text(&problem);
	printf("%s would not work: %s\n", trial->name, why);
	if (strstr(why, open_error_text(-EACCES)))
		check_rights(&obstacles);
	obstacles_print(&obstacles, stdout);
	return EXIT_FAILURE;
}

static int run_status(int argc, char **argv)
{
	struct obstacles obstacles __free(obstacles) = {};
	const char *job = *parse_options(argc, argv, NULL, 1);

	if (job)
		return report_job(job);

	print_jobs();
	print_machine(this_processor());
	print_module();
	if (pmu_find(this_machine(), UNCORE_PMU))
		print_papi_driver();
	if (has_nehalem_uncore())
		check_module(&obstacles);
	else
		check_optional_module(&obstacles);
	module_check_weak(&obstacles);
	check_rights(&obstacles);
	if (pmu_find(this_machine(), UNCORE_PMU))
		check_sockets(&obstacles, pmu_find(this_machine(), UNCORE_PMU));
	if (this_processor()->arch == ARCH_POWER)
		check_power_cores(&obstacles);
	else
		check_cores(&obstacles);
	if (module_loaded() && has_core_pmu(this_machine()))
		check_topdown(&obstacles);
	if (module_loaded())
		check_metric_files(&obstacles);

	obstacles_print(&obstacles, stdout);
	if (!obstacles.nr)
		puts("\nNothing stands in the way.");
	for (size_t i = 0; i < obstacles.nr; i++)
		if (obstacles.obstacle[i].fatal)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

const struct command status_command = {
	"status", run_status, "[JOB]",
	"Show what works, and each obstacle with its remedy",
	.examples =
	"\tEverything that this machine can do\n"
	"mem\tExit with 0 only if 'nhm-uncore mem' will work\n",
};
