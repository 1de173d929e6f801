// SPDX-License-Identifier: GPL-2.0
/* The metrics that the loaded module holds, and their descriptions. */
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/registry.h"

/*
 * The kernel keeps no descriptions. Each is a file here, after the line of the formula that it
 * was written for, so that it never shows beside a later metric of the same name.
 */
#define RUN_DIR	"/run/nhm-uncore"

/* What defining one metric did, for taking it back. */
struct change {
	struct formula old;
	bool removed_old;
	bool added;
};

bool registry_find(const char *name, struct formula *formula)
{
	return formula_read(pmu_find(DERIVED_PMU), name, formula) ||
	       formula_read(pmu_find(SOCKET_PMU), name, formula);
}

bool registry_holds(const struct formula *formula)
{
	char *wanted __free(text) = formula_line(formula);
	char *held __free(text) = NULL;
	struct formula found;

	if (!registry_find(formula->name, &found))
		return false;
	held = formula_line(&found);
	return !strcmp(held, wanted);
}

static int add(const struct formula *formula)
{
	char *line __free(text) = formula_line(formula);

	return write_text(line, PMU_ROOT "/%s/define", formula_pmu(formula));
}

static int drop(const struct formula *formula)
{
	return write_text(formula->name, PMU_ROOT "/%s/undefine", formula_pmu(formula));
}

static const char *explain(int error)
{
	switch (-error) {
	case EACCES:
		return "only root can change metrics";
	case EPERM:
		return "it is built in";
	case EEXIST:
		return "the name is taken";
	case ENOSPC:
		return "the module holds as many metrics as it can";
	case EINVAL:
		return "the kernel refuses its name or one of its events";
	case ENODEV:
		return "this machine cannot count one of its events";
	default:
		return strerror(-error);
	}
}

static int apply(const struct formula *formula, bool replace, struct change *change,
		 struct problem *problem)
{
	int ret = 0;

	if (registry_holds(formula))
		return 0;
	if (registry_find(formula->name, &change->old)) {
		if (!replace)
			return fail_at(problem, 0, "'%s' exists with another formula; %s",
				       formula->name, "choose another name or give --replace");
		ret = drop(&change->old);
		change->removed_old = !ret;
	}
	ret = ret ?: add(formula);
	change->added = !ret;
	return ret ? fail_at(problem, 0, "cannot define '%s': %s", formula->name, explain(ret)) : 0;
}

static void take_back(const struct formula *formula, const struct change *change)
{
	int ret = change->added ? drop(formula) : 0;

	if (!ret && change->removed_old)
		ret = add(&change->old);
	if (ret)
		warnx("cannot put '%s' back as it was: %s", formula->name, explain(ret));
}

static void save_description(const struct metric *metric)
{
	char *path __free(text) = format(RUN_DIR "/%s", metric->formula.name);
	char *line __free(text) = formula_line(&metric->formula);
	char *text __free(text) = NULL;
	const char *description = metric->field[FIELD_DESCRIPTION].text;
	int ret;

	if (!description) {
		unlink(path);
		return;
	}
	text = format("%s\n%s\n", line, description);
	ret = replace_file(path, text);
	if (ret)
		warnx("cannot keep the description in %s: %s", path, strerror(-ret));
}

static int define_all(const struct metrics *metrics, bool replace)
{
	struct change *change = must(calloc(metrics->nr + 1, sizeof(*change)));
	struct problem problem;
	size_t done;
	int ret = 0;

	for (done = 0; done < metrics->nr && !ret; done++)
		ret = apply(&metrics->metric[done].formula, replace, &change[done], &problem);
	for (size_t i = done; ret && i--;)
		take_back(&metrics->metric[i].formula, &change[i]);
	free(change);
	if (ret)
		return metric_error(metrics, &metrics->metric[done - 1], FIELD_NAME, &problem);

	for (size_t i = 0; i < metrics->nr; i++)
		save_description(&metrics->metric[i]);
	return 0;
}

/* The lock keeps udev and "nhm-uncore load" apart, which define the same files at once. */
int registry_define(const struct metrics *metrics, bool replace)
{
	mode_t mask = umask(022);
	sigset_t all, before;
	int lock, ret;

	mkdir(RUN_DIR, 0755);
	lock = open(RUN_DIR "/.lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (lock >= 0)
		flock(lock, LOCK_EX);

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	ret = define_all(metrics, replace);
	sigprocmask(SIG_SETMASK, &before, NULL);

	if (lock >= 0)
		close(lock);
	umask(mask);
	return ret;
}

static int unknown_metric(const char *name)
{
	struct nearest nearest = { .wanted = name };
	struct problem problem;

	for_each_pmu(pmu) {
		struct names metrics __free(names) = read_folder("%s/formulas", pmu->path);

		for (size_t i = 0; i < metrics.nr; i++)
			nearest_offer(&nearest, metrics.name[i], NULL);
	}
	fail_at(&problem, 0, "no metric is called '%.80s'", name);
	suggest(&problem, nearest.best);
	warnx("%s", problem.text);
	return -1;
}

int registry_undefine(const char *name)
{
	char *folded __free(text) = fold_name(name);
	char *path __free(text) = format(RUN_DIR "/%s", folded);
	struct formula formula;
	int ret;

	if (!registry_find(folded, &formula))
		return unknown_metric(name);
	ret = drop(&formula);
	if (ret) {
		warnx("cannot undefine '%s': %s", folded, explain(ret));
		return -1;
	}
	unlink(path);
	return 0;
}

char *registry_description(const struct formula *formula)
{
	char *saved __free(text) = read_text(RUN_DIR "/%s", formula->name);
	char *line __free(text) = formula_line(formula);
	const char *builtin = builtin_description(formula->name);
	char *description = saved;

	if (saved && !strcmp(strsep(&description, "\n"), line) && description)
		return must(strdup(description));
	return builtin ? must(strdup(builtin)) : NULL;
}

const char *builtin_description(const char *name)
{
	static const char * const rows[][2] = {
#define DERIVED_DESCRIPTION(name, text) { #name, text },
#include "derived/descriptions.h"
#undef DERIVED_DESCRIPTION
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (!strcmp(rows[i][0], name))
			return rows[i][1];
	return NULL;
}
