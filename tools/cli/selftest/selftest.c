// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore selftest: checks on real hardware what an emulator can only assume. */
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/cmd.h"
#include "cli/module.h"
#include "cli/selftest/selftest.h"
#include "lib/events/open.h"

static void print_line(const char *title, const char *value)
{
	char *text __free(text) = printable(has_text(value) ? value : "none");

	printf("%-13s %s\n", title, text);
}

/* One that this machine lacks gets no line. */
static void print_setting(const char *title, const char *path)
{
	char *value __free(text) = read_text("%s", path);

	if (value)
		print_line(title, value);
}

static void print_processor(void)
{
	const struct processor *cpu = this_processor();

	print_line("CPU", has_text(cpu->name) ? cpu->name : cpu->id);
	printf("%-13s ", "");
	if (cpu->arch == ARCH_X86)
		printf("family %d, model 0x%02x, stepping %d, microcode %s", cpu->family, cpu->model,
		       cpu->stepping, *cpu->microcode ? cpu->microcode : "unknown");
	else
		printf("%s", cpu->id);
	printf(", SMT %s%s\n", smt_active(this_machine()) ? "on" : "off",
	       cpu->hypervisor ? ", in a virtual machine" : "");
}

static void print_details(void)
{
	char *module __free(text) = read_text("/sys/module/" MODULE_NAME "/version");
	struct utsname system;

	uname(&system);
	print_line("Command", VERSION);
	print_line("Module", module ?: "not loaded");
	printf("%-13s %s %s\n", "Kernel", system.release, system.version);
	print_processor();
	print_setting("System", "/sys/class/dmi/id/sys_vendor");
	print_setting("", "/sys/class/dmi/id/product_name");
	print_setting("Online CPUs", CPU_DIR "/online");
	for_each_core_type(this_machine(), type) {
		char *path __free(text) = format("%s/cpus", type->path);

		print_setting(type->name, path);
	}
	print_setting("Designated", UNCORE_DIR "/designated_cpu");
	print_setting("Idle driver", CPU_DIR "/cpuidle/current_driver");
	print_setting("NMI watchdog", "/proc/sys/kernel/nmi_watchdog");
	print_setting("Other users", UNCORE_DIR "/foreign_counters");
	printf("%-13s %s, perf_event_paranoid %ld\n\n", "Run by", geteuid() ? "a user" : "root",
	       perf_paranoid(this_machine()));
}

static void print_end(struct selftest *test)
{
	if (test->recordings.nr)
		puts("\nCounts, as rows for tests/cpus/recordings.tsv:");
	for (size_t i = 0; i < test->recordings.nr; i++)
		puts(test->recordings.name[i]);
	if (test->tally[PASS] || test->tally[FAIL])
		puts("\nNo real machine has confirmed the bounds, so a failure can be a fault of theirs.\n"
		     "Please attach this whole report to a bug, also if all passed.");
	else if (!interrupted(test))
		puts("\nNothing could be checked.");
	printf("\n%d passed, %d failed, %d skipped%s\n", test->tally[PASS], test->tally[FAIL],
	       test->tally[SKIP], interrupted(test) ? "; interrupted" : "");
}

static void choose_topics(struct selftest *test, char **names)
{
	char *all __free(text) = NULL;

	for (int topic = 0; topic < NR_TOPICS; topic++) {
		list_append(&all, ", ", "%s", topic_names[topic]);
		test->wanted[topic] = !*names;
	}
	test->by_name = *names;
	for (; *names; names++) {
		int topic = find_text(*names, topic_names, NR_TOPICS);

		if (topic < 0)
			usage_error("there is no check '%s': they are %s", *names, all);
		test->wanted[topic] = true;
	}
}

static int run_selftest(int argc, char **argv)
{
	struct selftest test = {};
	struct rlimit files;

	choose_topics(&test, parse_options(argc, argv, NULL, INT_MAX));
	block_interrupts(&test.interrupts);
	sigaddset(&test.interrupts, SIGQUIT);
	sigaddset(&test.interrupts, SIGPIPE);
	sigprocmask(SIG_BLOCK, &test.interrupts, NULL);
	raise_file_limit(&files);

	test.usable = usable_cpus();
	print_details();
	test_cores(&test);
	test_controllers(&test);
	test_uncore(&test);
	print_end(&test);
	free_ids(&test.usable);
	free_names(&test.recordings);
	return test.tally[FAIL] || !test.tally[PASS] || test.signal > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command selftest_command = {
	"selftest", run_selftest, "[CHECK...]", "Check this machine's counts against known answers",
	.examples =
	">report.txt\tAll checks that you have the rights for, as a report to attach to a bug\n"
	"additions branches chase divisions\tOnly these loops; also stream, agreement and uncore\n",
};
