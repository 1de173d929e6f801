// SPDX-License-Identifier: GPL-2.0
/*
 * The metrics that have been defined: sums in the module, and all else under /run.
 *
 * The kernel keeps no descriptions. Each of its metrics has a note in REGISTRY_DIR, which starts
 * with the formula that it was written for, so that it never shows beside a later metric of the
 * same name.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/formula/registry.h"
#include "lib/util/map.h"

#define LOCK_PATIENCE_S	120
#define LOCK_RETRY_US	20000

enum note_line { NOTE_FORMULA, NOTE_DESCRIPTION, NOTE_ESTIMATE };

/* What defining one metric did, for taking it back. */
struct change {
	struct formula old;
	bool removed_old;
	bool added;
};

bool registry_find(struct machine *machine, const char *name, struct formula *formula)
{
	return formula_read(pmu_find(machine, DERIVED_PMU), name, formula) ||
	       formula_read(pmu_find(machine, SOCKET_PMU), name, formula);
}

bool registry_holds(struct machine *machine, const struct formula *formula)
{
	char *wanted __free(text) = formula_line(machine, formula);
	char *held __free(text) = NULL;
	struct formula found __free(formula) = {};

	if (!registry_find(machine, formula->name, &found) ||
	    (found.origin == ORIGIN_SHIPPED) != (formula->origin == ORIGIN_SHIPPED))
		return false;
	held = formula_line(machine, &found);
	return !strcmp(held, wanted);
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

/* NULL if that line is empty, or the note is about another formula. */
static char *read_note(struct machine *machine, const struct formula *formula,
		       enum note_line wanted)
{
	char *note __free(text) = read_text(REGISTRY_DIR "/%s", formula->name);
	char *expected __free(text) = formula_line(machine, formula);
	char *rest = note, *line = strsep(&rest, "\n");

	if (!line || !expected || strcmp(line, expected))
		return NULL;
	for (enum note_line i = NOTE_FORMULA; i < wanted; i++)
		line = strsep(&rest, "\n");
	return line && *line ? must(strdup(line)) : NULL;
}

static int write_note(struct machine *machine, const struct definition *definition)
{
	const char *description = metric_text(definition->metric, FIELD_DESCRIPTION);
	char *path __free(text) = format(REGISTRY_DIR "/%s", definition->formula.name);
	char *line __free(text) = formula_line(machine, &definition->formula);
	char *note __free(text) = format("%s\n%s%s\n%s\n", line,
					 description && definition->is_part ? "One sum of: " : "",
					 description ?: "", definition->estimate ?: "");

	return replace_file(path, note);
}

char *registry_description(struct machine *machine, const struct formula *formula)
{
	if (formula->origin != ORIGIN_BUILTIN)
		return read_note(machine, formula, NOTE_DESCRIPTION);
	return format("%s", builtin_description(formula->name) ?: "");
}

char *registry_estimate(struct machine *machine, const struct formula *formula)
{
	return read_note(machine, formula, NOTE_ESTIMATE);
}

static int refuse(const struct definition *definition, int error, struct problem *problem)
{
	if (error == -EEXIST)
		fail(problem, "'%s' exists with another formula; %s", definition_name(definition),
		     "choose another name or give --replace");
	else
		fail(problem, "cannot define '%s': %s", definition_name(definition),
		     explain(error));
	return metric_locate(definition->metric, FIELD_NAME, problem);
}

static int read_kept(struct machine *machine, struct metric_file *kept, struct problem *problem)
{
	if (!file_exists(REGISTRY_FILE) || machine->pmu_copy)
		return 0;
	if (metric_file_read(kept, REGISTRY_FILE, problem))
		return fail(problem, "cannot read " REGISTRY_FILE ": remove it");
	for (size_t i = 0; i < kept->nr; i++)
		if (metric_check(&kept->metric[i], problem))
			return fail(problem, REGISTRY_FILE " is damaged: remove it");
	return 0;
}

/* A name may have a section for each type of core. */
static bool has_formula(const struct definitions *definitions, size_t last,
			const struct metric *kept)
{
	const struct definition *all = definitions->definition;
	bool same = same_fields(kept, all[last].metric, FIELD_EXPR, FIELD_SCALE);

	for (size_t i = 0; !same && metric_text(kept, FIELD_PMU) && i < last; i++)
		same = !strcmp(all[i].metric->name, kept->name) &&
		       same_fields(kept, all[i].metric, FIELD_EXPR, FIELD_SCALE);
	return same;
}

/* What REGISTRY_FILE is to hold after @definitions, in @text. That stays NULL for no change. */
static int merge_kept(struct machine *machine, const struct definitions *definitions, bool replace,
		      char **text, struct problem *problem)
{
	const struct definition *all = definitions->definition;
	struct metric_file kept __free(metric_file) = {};
	struct map by_name __free(map) = {};
	const struct definition *clash = NULL;
	bool changed = false;
	size_t size, nr = 0;
	FILE *out;

	if (read_kept(machine, &kept, problem))
		return -1;
	for (size_t i = 0; i < definitions->nr; i++)
		map_set_name(&by_name, definition_name(&all[i]), i);

	out = must(open_memstream(text, &size));
	for (size_t i = 0; i < kept.nr; i++) {
		size_t *index = map_find_name(&by_name, kept.metric[i].name);

		if (!index)
			metric_write(out, &kept.metric[i]);
		else if (!replace && !has_formula(definitions, *index, &kept.metric[i]))
			clash = &all[*index];
		changed |= !!index;
		nr += !index;
	}
	for (size_t i = 0; i < definitions->nr; i++) {
		if (all[i].keep_text)
			metric_write(out, all[i].metric);
		changed |= all[i].keep_text;
		nr += all[i].keep_text;
	}
	fclose(out);
	if (!changed) {
		free(*text);
		*text = NULL;
	}
	if (clash)
		return refuse(clash, -EEXIST, problem);
	if (size > METRIC_FILE_MAX_BYTES || nr > METRIC_FILE_MAX_METRICS)
		return fail(problem, "all defined metrics together must fit the limits of a file");
	return 0;
}

static int apply(struct machine *machine, const struct definition *definition, bool replace,
		 struct change *change)
{
	const struct formula *formula = &definition->formula;
	int ret = 0;

	if (definition->is_section || (formula->nr && registry_holds(machine, formula)))
		return 0;
	if (registry_find(machine, definition_name(definition), &change->old)) {
		if (!replace && change->old.origin != ORIGIN_SHIPPED)
			return -EEXIST;
		ret = drop(&change->old);
		change->removed_old = !ret;
	}
	if (ret || !formula->nr)
		return ret;
	ret = formula_define(machine, formula);
	change->added = !ret;
	return ret;
}

static void take_back(struct machine *machine, const struct formula *formula,
		      const struct change *change, struct problem *problem)
{
	size_t used = strlen(problem->text);
	int ret = change->added ? drop(formula) : 0;

	if (!ret && change->removed_old)
		ret = formula_define(machine, &change->old);
	if (ret)
		snprintf(problem->text + used, sizeof(problem->text) - used,
			 "; nor can '%s' be put back as it was",
			 change->added ? formula->name : change->old.name);
}

/* A note that a failure leaves behind is about a formula that is gone, and never shows. */
static int save(struct machine *machine, const struct definitions *definitions, const char *kept,
		struct problem *problem)
{
	int ret = 0;

	for (size_t i = 0; i < definitions->nr && !ret; i++)
		if (definitions->definition[i].formula.nr)
			ret = write_note(machine, &definitions->definition[i]);
	if (!ret && kept)
		ret = replace_file(REGISTRY_FILE, kept);
	return ret ? fail(problem, "cannot write to " REGISTRY_DIR ": %s", strerror(-ret)) : 0;
}

int registry_define(struct machine *machine, const struct definitions *definitions, bool replace,
		    struct problem *problem)
{
	const struct definition *all = definitions->definition;
	char *kept __free(text) = NULL;
	struct change *change;
	size_t done;
	int ret = 0;

	if (merge_kept(machine, definitions, replace, &kept, problem))
		return -1;
	new_array(change, definitions->nr);
	for (done = 0; done < definitions->nr && !ret; done++)
		ret = apply(machine, &all[done], replace, &change[done]);
	ret = ret ? refuse(&all[done - 1], ret, problem) : save(machine, definitions, kept, problem);
	while (ret && done--)
		take_back(machine, &all[done].formula, &change[done], problem);
	for (size_t i = 0; i < definitions->nr; i++)
		free_formula(&change[i].old);
	free(change);
	return ret;
}

int registry_lock(struct problem *problem)
{
	int fd, tries = LOCK_PATIENCE_S * 1000000 / LOCK_RETRY_US;

	mkdir(REGISTRY_DIR, 0755);
	fd = open(REGISTRY_DIR "/.lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 && geteuid())
		return fail(problem, "only root can change metrics; give --metric-file instead");
	while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		if (errno == EWOULDBLOCK && tries--) {
			usleep(LOCK_RETRY_US);
			continue;
		}
		close(fd);
		fd = -1;
	}
	return fd >= 0 ? fd : fail(problem, "cannot lock " REGISTRY_DIR "/.lock: %s",
				   errno == EWOULDBLOCK ? "another program holds it" : strerror(errno));
}

/* Undefines the shipped sums whose PMUs have gone, or that a formula of the user's has replaced. */
static void drop_other_shipped(const struct definitions *definitions, const struct pmu *pmu)
{
	struct names metrics __free(names) = formula_names(pmu);

	for (size_t i = 0; i < metrics.nr; i++) {
		bool wanted = false;

		for (size_t j = 0; j < definitions->nr; j++)
			wanted |= !strcmp(definitions->definition[j].formula.name, metrics.name[i]);
		if (!wanted && formula_origin(pmu, metrics.name[i]) == ORIGIN_SHIPPED)
			write_text(metrics.name[i], "%s/undefine", pmu->path);
	}
}

static int ship(struct machine *machine, const struct definition *definition)
{
	const struct formula *formula = &definition->formula;
	struct formula old __free(formula) = {};
	int ret;

	if (registry_holds(machine, formula) ||
	    (registry_find(machine, formula->name, &old) && old.origin != ORIGIN_SHIPPED))
		return 0;
	ret = formula_define(machine, formula);
	/* ESTALE means that a PMU has appeared meanwhile. udev then runs this command again. */
	if (ret == -ENODEV || ret == -ESTALE)
		return 0;
	return ret ?: write_note(machine, definition);
}

int registry_ship(struct machine *machine, const struct definitions *definitions,
		  struct problem *problem)
{
	for_each_pmu(machine, pmu)
		drop_other_shipped(definitions, pmu);
	for (size_t i = 0; i < definitions->nr; i++) {
		int ret = ship(machine, &definitions->definition[i]);

		if (ret)
			return fail(problem, "cannot define the shipped metric '%s': %s",
				    definitions->definition[i].formula.name, explain(ret));
	}
	return 0;
}

static int count_origin(const struct pmu *pmu, enum origin origin)
{
	struct names metrics __free(names) = formula_names(pmu);
	int nr = 0;

	for (size_t i = 0; i < metrics.nr; i++)
		nr += formula_origin(pmu, metrics.name[i]) == origin;
	return nr;
}

bool registry_has_shipped(struct machine *machine)
{
	return count_origin(pmu_find(machine, DERIVED_PMU), ORIGIN_SHIPPED) ||
	       count_origin(pmu_find(machine, SOCKET_PMU), ORIGIN_SHIPPED);
}

/* Tries each operand as the kernel will. One that this user may not open passes. */
static int try_operands(struct machine *machine, const struct formula *formula)
{
	for (size_t i = 0; i < formula->nr && !machine->pmu_copy; i++) {
		struct event event = { .encoding = formula->term[i].encoding };
		struct ids cpus __free(ids) = pmu_cpus(machine,
						       encoding_pmu(machine, &event.encoding));
		int ret = cpus.nr ? event_try(machine, &event, cpus.id[0]) : 0;

		if (ret == -EACCES && !formula->per_socket) {
			event.modifiers = EXCLUDE_KERNEL;
			ret = event_try(machine, &event, -1) == -ENOENT ? -ENOENT : ret;
		}
		if (ret && ret != -EACCES && ret != -EPERM && may_count_own_tasks(machine))
			return -ENODEV;
	}
	return 0;
}

/* @defined counts the metrics of the derived PMU, and of that for sockets. */
static int rehearse(struct machine *machine, const struct definition *definition, bool replace,
		    int *defined)
{
	const struct formula *formula = &definition->formula;
	struct formula old __free(formula) = {};

	if (definition->is_section || (formula->nr && registry_holds(machine, formula)))
		return 0;
	if (registry_find(machine, definition_name(definition), &old) &&
	    old.origin != ORIGIN_SHIPPED) {
		if (!replace)
			return -EEXIST;
		if (old.origin == ORIGIN_BUILTIN)
			return -EPERM;
		defined[old.per_socket]--;
	}
	if (formula->nr && ++defined[formula->per_socket] > DERIVED_MAX_METRICS)
		return -ENOSPC;
	return try_operands(machine, formula);
}

int registry_rehearse(struct machine *machine, const struct definitions *definitions, bool replace,
		      struct problem *problem)
{
	int defined[] = { count_origin(pmu_find(machine, DERIVED_PMU), ORIGIN_DEFINED),
			  count_origin(pmu_find(machine, SOCKET_PMU), ORIGIN_DEFINED) };
	char *kept __free(text) = NULL;

	if (merge_kept(machine, definitions, replace, &kept, problem))
		return -1;
	for (size_t i = 0; i < definitions->nr; i++) {
		int ret = rehearse(machine, &definitions->definition[i], replace, defined);

		if (ret)
			return refuse(&definitions->definition[i], ret, problem);
	}
	return 0;
}

static int unknown_metric(struct machine *machine, const char *name, const struct metric_file *kept,
			  struct problem *problem)
{
	struct nearest nearest = { .wanted = name };

	for_each_pmu(machine, pmu) {
		struct names metrics __free(names) = formula_names(pmu);

		for (size_t i = 0; i < metrics.nr; i++)
			nearest_offer(&nearest, metrics.name[i], NULL);
	}
	for (size_t i = 0; i < kept->nr; i++)
		nearest_offer(&nearest, kept->metric[i].name, NULL);
	fail(problem, "no metric that has been defined is called '%.80s'", name);
	return suggest(problem, nearest.best);
}

int registry_undefine(struct machine *machine, const char *name, struct problem *problem)
{
	struct metric_file kept __free(metric_file) = {};
	char *folded __free(text) = fold_name(name);
	char *note __free(text) = format(REGISTRY_DIR "/%s", folded);
	char *rest __free(text) = NULL;
	bool in_kernel, in_file = false;
	struct formula formula __free(formula) = {};
	size_t size;
	FILE *out;
	int ret;

	if (read_kept(machine, &kept, problem))
		return -1;
	out = must(open_memstream(&rest, &size));
	for (size_t i = 0; i < kept.nr; i++) {
		if (strcmp(kept.metric[i].name, folded))
			metric_write(out, &kept.metric[i]);
		else
			in_file = true;
	}
	fclose(out);
	in_kernel = registry_find(machine, folded, &formula);
	if (!in_kernel && !in_file)
		return unknown_metric(machine, name, &kept, problem);
	if (formula.origin == ORIGIN_SHIPPED && !in_file)
		return fail(problem, "cannot undefine '%s': it is shipped", folded);

	ret = in_kernel ? drop(&formula) : 0;
	if (!ret && in_kernel)
		unlink(note);
	if (!ret && in_file)
		ret = replace_file(REGISTRY_FILE, rest);
	return ret ? fail(problem, "cannot undefine '%s': %s", folded, explain(ret)) : 0;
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
