// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore define and undefine. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cmd.h"
#include "cli/module.h"
#include "lib/formula/definer.h"

enum { OPTION_DRY_RUN = LONG_ONLY, OPTION_REPLACE, OPTION_PARTS, OPTION_PMU_DIR, OPTION_SHIPPED };

struct request {
	struct metric metric;
	struct names paths;
	struct definer definer;
	bool replace, dry_run, shipped;
};

/*
 * The lock lasts until the program ends. Signals are blocked until free_change(), so that no change
 * is left half done.
 */
static sigset_t begin_change(void)
{
	static bool locked;
	struct problem problem;
	sigset_t all, before;

	umask(022);
	if (!locked && registry_lock(&problem) < 0)
		exit(complain(&problem));
	locked = true;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	return before;
}

static void free_change(sigset_t *before)
{
	sigprocmask(SIG_SETMASK, before, NULL);
}

static int change(const struct definitions *definitions, bool replace, struct problem *problem)
{
	sigset_t signals __free(change) = begin_change();

	return registry_define(this_machine(), definitions, replace, problem);
}

static void print_definition(const struct definition *definition, bool dry_run)
{
	const struct formula *formula = &definition->formula;
	char *line __free(text) = formula_line(this_machine(), formula);

	if (definition->remark)
		warnx("note: %s: %s", definition_name(definition), definition->remark);
	if (!formula->nr)
		printf(dry_run ? "nhm-uncore: %s\n" : "%s\n", definition_name(definition));
	else if (dry_run)
		printf("%s: %s\n", formula_pmu(formula), line);
	else
		printf("%s/%s/\n", formula_pmu(formula), formula->name);
}

/* Returns an exit status, as all that follow do. */
static int commit(const struct request *request, const struct definitions *definitions)
{
	struct problem problem;

	for (size_t i = 0; i < definitions->nr && !request->dry_run; i++)
		if (definitions->definition[i].formula.nr)
			module_require();
	if (request->dry_run ?
	    registry_rehearse(this_machine(), definitions, request->replace, &problem) :
	    change(definitions, request->replace, &problem))
		return complain(&problem);
	for (size_t i = 0; i < definitions->nr; i++)
		print_definition(&definitions->definition[i], request->dry_run);
	return EXIT_SUCCESS;
}

static int define(struct request *request, struct metric_file *file)
{
	struct definitions definitions __free(definitions) = {};
	struct problem problem;
	int status = definer_compile(&request->definer, file, &definitions, &problem) ?
		     complain(&problem) : commit(request, &definitions);

	if (status)
		catalog_take_back(&request->definer.catalog, file);
	return status;
}

static int define_file(struct request *request, const char *path)
{
	struct metric_file *file = definer_new_file(&request->definer);
	struct problem problem;

	if (metric_file_read(file, path, &problem))
		return complain(&problem);
	if (!file->nr)
		warnx("note: %s holds no metric", path);
	return define(request, file);
}

/* Each file stands alone: a bad one must not cost the others their metrics at boot. */
static int define_path(struct request *request, const char *path)
{
	struct names others __free(names) = {};
	struct names files __free(names) = {};
	struct stat info;
	int status = 0;

	if (stat(path, &info) || !S_ISDIR(info.st_mode))
		return define_file(request, path);
	if (access(path, R_OK)) {
		warn("%s", path);
		return EXIT_FAILURE;
	}
	files = metric_files(path, &others);
	for (size_t i = 0; i < others.nr; i++)
		warnx("%s: skipped, as its name does not end in .ini", others.name[i]);
	for (size_t i = 0; i < files.nr; i++)
		status |= define_file(request, files.name[i]);
	return status;
}

static int define_shipped(void)
{
	struct definitions definitions __free(definitions) = {};
	struct definer definer __free(definer) = { .catalog.constants.machine = this_machine() };
	sigset_t signals __free(change) = begin_change();
	struct problem problem;

	/*
	 * Read the PMUs again. A list from before the lock could undo what the lock's last holder
	 * defined.
	 */
	free_machine(this_machine());
	definer_shipped(&definer, &definitions);
	return registry_ship(this_machine(), &definitions, &problem) ? complain(&problem) : 0;
}

/* The shipped metrics are many, so only a dry run lists them. */
static void print_shipped(struct definer *definer)
{
	struct definitions definitions __free(definitions) = {};

	definer_shipped(definer, &definitions);
	for (size_t i = 0; i < definitions.nr; i++)
		print_definition(&definitions.definition[i], true);
}

int define_installed(void)
{
	struct request request = { .definer.catalog.constants.machine = this_machine(),
				   .replace = true };
	int status = geteuid() ? 0 : define_shipped();

	if (file_exists(METRICS_DIR))
		status |= define_path(&request, METRICS_DIR);
	free_definer(&request.definer);
	return status;
}

static void take_define(void *input, int option, const char *value)
{
	struct request *request = input;

	switch (option) {
	case 'f':
		names_add_copy(&request->paths, value);
		break;
	case 'u':
		metric_set(&request->metric, FIELD_UNIT, value);
		break;
	case 's':
		metric_set(&request->metric, FIELD_SCALE, value);
		break;
	case 'd':
		metric_set(&request->metric, FIELD_DESCRIPTION, value);
		break;
	case OPTION_PARTS:
		request->definer.parts = true;
		break;
	case OPTION_SHIPPED:
		request->shipped = true;
		break;
	case OPTION_REPLACE:
		request->replace = true;
		break;
	case OPTION_PMU_DIR:
		if (access(value, R_OK))
			err(EXIT_FAILURE, "%s", value);
		this_machine()->pmu_copy = value;
		request->dry_run = true;
		break;
	case OPTION_DRY_RUN:
		request->dry_run = true;
		break;
	}
}

static const struct options define_options = { take_define, {
	{ "file", 'f', "PATH", 0, "take them from a metric file, or a folder of them" },
	{ "unit", 'u', "UNIT", 0, "the unit of the metric" },
	{ "scale", 's', "SCALE", 0, "what one count of the raw sum is worth" },
	{ "description", 'd', "TEXT", 0, "what 'list' says about it" },
	{ "parts", OPTION_PARTS, NULL, 0, "make kernel metrics of a ratio's two sums, too" },
	{ "shipped", OPTION_SHIPPED, NULL, 0,
	  "make kernel metrics of the shipped sums, as 'load' does" },
	{ "replace", OPTION_REPLACE, NULL, 0, "replace metrics of the same names" },
	{ "dry-run", OPTION_DRY_RUN, NULL, 0, "print the lines for the kernel, and define nothing" },
	{ "pmu-dir", OPTION_PMU_DIR, "DIR", 0, "a dry run against another machine's PMU folders" },
	{}
} };

static int define_one(struct request *request, const char *name, const char *expr)
{
	struct metric_file *file = definer_new_file(&request->definer);

	metric_set(&request->metric, FIELD_NAME, name);
	metric_set(&request->metric, FIELD_EXPR, expr);
	request->metric.file = file;
	*append(file->metric, file->nr) = request->metric;
	return define(request, file);
}

/* Defines the parts of an existing ratio, such as a shipped one. */
static int define_parts_of(struct request *request, const char *name)
{
	struct definitions definitions __free(definitions) = {};
	struct problem problem;

	if (definer_parts_of(&request->definer, name, &definitions, &problem))
		return complain(&problem);
	return commit(request, &definitions);
}

static int run_define(int argc, char **argv)
{
	struct request request = { .definer.catalog.constants.machine = this_machine() };
	bool has_field = false;
	char **word = parse_options(argc, argv, &request, argc);
	int status = 0, words = argv + argc - word;

	for (int id = 0; id < NR_FIELDS; id++)
		has_field |= !!request.metric.field[id].text;
	if (request.paths.nr && (has_field || words))
		usage_error("with --file, everything about the metrics is in the file");

	if (request.shipped && request.dry_run) {
		print_shipped(&request.definer);
	} else if (request.shipped) {
		module_require();
		status = define_shipped();
	}
	for (size_t i = 0; i < request.paths.nr; i++)
		status |= define_path(&request, request.paths.name[i]);
	if (words == 2)
		status = define_one(&request, word[0], word[1]);
	else if (words == 1 && request.definer.parts && !has_field)
		status = define_parts_of(&request, word[0]);
	else if (!request.paths.nr && (!request.shipped || words))
		usage_error("expected a name and an expression, the latter in quotes; or -f and a file");
	free_names(&request.paths);
	free_definer(&request.definer);
	return status;
}

static int undefine(const char *name)
{
	sigset_t signals __free(change) = begin_change();
	struct problem problem;

	if (registry_undefine(this_machine(), name, &problem))
		return complain(&problem);
	/*
	 * Restore a shipped metric that this one had replaced, if the shipped metrics are defined.
	 */
	return registry_has_shipped(this_machine()) ? define_shipped() : EXIT_SUCCESS;
}

static int run_undefine(int argc, char **argv)
{
	const char *name = *parse_options(argc, argv, NULL, 1);

	if (!name)
		usage_error("expected the name of one metric");
	if (!file_exists(REGISTRY_FILE))
		module_require();
	return undefine(name);
}

const struct command define_command = {
	"define", run_define, "NAME EXPR\n--file PATH", "Add metrics",
	{ &define_options },
	.examples =
	"good_branches 'branches - branch-misses'\tA sum that perf counts as derived/good_branches/\n"
	"--dry-run --file my.ini\tCheck a metric file, and change nothing\n",
};

const struct command undefine_command = {
	"undefine", run_undefine, "NAME", "Remove a metric",
	.examples =
	"good_branches\tRemove what define has added\n",
};
