// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore import: perf's metrics as a metric file. */
#include "cli/cmd.h"
#include "lib/formula/import.h"

static int write_file(const struct perf_list *list, const char *path, const char *wanted)
{
	char *pattern __free(text) = name_pattern(wanted);
	struct import import = { .pattern = pattern };
	struct problem problem;
	char *text __free(text) = import_metrics(&import, list, &problem);

	if (!text)
		return complain(&problem);
	if (!import.nr_listed)
		warnx("perf lists no metrics%s", path ? " in this file" : " for this CPU");
	else if (!import.nr_written && !import.nr_left_out)
		warnx("none of perf's %zu metrics or their groups matches '%s'", import.nr_listed,
		      wanted);
	else
		printf("# perf's metrics, from 'nhm-uncore import'.\n%s", text);
	if (import.nr_left_out)
		warnx("note: %zu metrics are written and %zu left out; a comment says why of each",
		      import.nr_written, import.nr_left_out);
	return import.nr_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void take_from(void *input, int option, const char *value)
{
	*(const char **)input = value;
}

static const struct options import_options = { take_from, {
	{ "from", LONG_ONLY, "FILE", 0,
	  "read a saved 'perf list --json' instead of running perf" },
	{}
} };

static int run_import(int argc, char **argv)
{
	struct perf_list list __free(perf_list) = { this_machine() };
	const char *path = NULL, *wanted = *parse_options(argc, argv, &path, 1) ?: "";
	struct problem problem;

	if (!perf_list_read(&list, path, &problem))
		return write_file(&list, path, wanted);
	if (!path)
		return complain(&problem);
	warnx("%s: %s", path, problem.text);
	return EXIT_FAILURE;
}

const struct command import_command = {
	"import", run_import, "[PATTERN]", "Print perf's metrics as a metric file",
	{ &import_options },
	.examples =
	"tma_ >perf.ini\tperf's TopDown metrics, for --metric-file\n",
};
