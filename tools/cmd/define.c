// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore define and undefine. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "lib/module.h"
#include "lib/registry.h"

enum { OPTION_DRY_RUN = 256, OPTION_REPLACE, OPTION_PMU_DIR };

struct request {
	struct metric metric;
	struct names paths;
	bool replace, dry_run;
};

static int define(struct metrics *metrics, bool replace, bool dry_run)
{
	if (metrics_compile(metrics) || (!dry_run && registry_define(metrics, replace)))
		return -1;

	for (const struct metric *metric = metrics->metric; metric < metrics->metric + metrics->nr;
	     metric++) {
		char *line __free(text) = formula_line(&metric->formula);
		const struct formula *formula = &metric->formula;

		if (metric->remark)
			warnx("note: %s: %s", formula->name, metric->remark);
		if (dry_run)
			printf("%s: %s\n", formula_pmu(formula), line);
		else
			printf("%s/%s/\n", formula_pmu(formula), formula->name);
	}
	return 0;
}

static int define_file(const char *path, bool replace, bool dry_run)
{
	struct metrics metrics __free(metrics) = {};

	if (metrics_read(path, &metrics))
		return -1;
	if (!metrics.nr)
		warnx("note: %s holds no metric", path);
	return define(&metrics, replace, dry_run);
}

/* Each file stands alone: a bad one must not cost the others their metrics at boot. */
int define_path(const char *path, bool replace, bool dry_run)
{
	struct names files __free(names) = {};
	struct stat info;
	int ret = 0;

	if (stat(path, &info) || !S_ISDIR(info.st_mode))
		return define_file(path, replace, dry_run);
	if (access(path, R_OK)) {
		warn("%s", path);
		return -1;
	}
	files = metric_files(path, true);
	for (size_t i = 0; i < files.nr; i++)
		ret |= define_file(files.name[i], replace, dry_run);
	return ret;
}

static void set_field(struct metric *metric, enum field_id id, char *text)
{
	free(metric->field[id].text);
	metric->field[id].text = must(strdup(trim(text)));
}

static void parse_options(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "file", required_argument, NULL, 'f' },
		{ "unit", required_argument, NULL, 'u' },
		{ "scale", required_argument, NULL, 's' },
		{ "description", required_argument, NULL, 'd' },
		{ "replace", no_argument, NULL, OPTION_REPLACE },
		{ "dry-run", no_argument, NULL, OPTION_DRY_RUN },
		{ "pmu-dir", required_argument, NULL, OPTION_PMU_DIR },
		HELP_OPTION, {}
	};
	int option;

	while ((option = next_option(argc, argv, "f:u:s:d:h", options)) >= 0) {
		switch (option) {
		case 'f':
			*append(request->paths.name, request->paths.nr) = must(strdup(optarg));
			break;
		case 'u':
			set_field(&request->metric, FIELD_UNIT, optarg);
			break;
		case 's':
			set_field(&request->metric, FIELD_SCALE, optarg);
			break;
		case 'd':
			set_field(&request->metric, FIELD_DESCRIPTION, optarg);
			break;
		case OPTION_REPLACE:
			request->replace = true;
			break;
		case OPTION_PMU_DIR:
			if (access(optarg, R_OK))
				err(EXIT_FAILURE, "%s", optarg);
			pmu_set_root(optarg);
			request->dry_run = true;
			break;
		case OPTION_DRY_RUN:
			request->dry_run = true;
			break;
		}
	}
}

static int define_files(struct request *request)
{
	int ret = 0;

	for (size_t i = 0; i < request->paths.nr; i++)
		ret |= define_path(request->paths.name[i], request->replace, request->dry_run);
	free_names(&request->paths);
	return ret;
}

static int define_one(struct request *request, char *name, char *expr)
{
	struct metrics metrics __free(metrics) = {};

	set_field(&request->metric, FIELD_NAME, name);
	set_field(&request->metric, FIELD_EXPR, expr);
	*append(metrics.metric, metrics.nr) = request->metric;
	return define(&metrics, request->replace, request->dry_run);
}

int cmd_define(int argc, char **argv)
{
	struct request request = {};
	int ret;

	parse_options(argc, argv, &request);
	for (int id = 0; id < NR_FIELDS; id++)
		if (request.paths.nr && (request.metric.field[id].text || optind < argc))
			usage_error("with --file, everything about the metrics is in the file");
	if (!request.paths.nr && argc - optind != 2)
		usage_error("expected a name and an expression, the latter in quotes");
	if (!request.dry_run)
		module_require();

	if (request.paths.nr)
		ret = define_files(&request);
	else
		ret = define_one(&request, argv[optind], argv[optind + 1]);
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_undefine(int argc, char **argv)
{
	no_options(argc, argv);
	if (argc - optind != 1)
		usage_error("expected the name of one metric");
	module_require();
	return registry_undefine(argv[optind]) ? EXIT_FAILURE : EXIT_SUCCESS;
}
