// SPDX-License-Identifier: GPL-2.0
/* A formula as the kernel takes and shows it: NAME SCALE UNIT COEFFICIENT:TYPE:CONFIG... */
#include <inttypes.h>

#include "lib/formula/lists.h"

/* As many as fit in one write, however large their numbers. */
#define WORDS_IN_A_WRITE	40

static bool parse_term(char *text, struct formula *formula)
{
	int64_t coefficient = strtoll(strsep(&text, ":"), NULL, 10);
	struct encoding encoding = {};
	uint64_t type;

	if (!text || !parse_u64(strsep(&text, ":"), &type) || !text)
		return false;
	encoding.type = type;
	for (int i = 0; text && i < NR_CONFIGS; i++)
		if (!parse_u64(strsep(&text, ":"), &encoding.config[i]))
			return false;
	return !text && !formula_add(formula, coefficient, &encoding);
}

/* The file NAME, and those that continue it, as one line. */
static char *read_lines(const struct pmu *pmu, const char *name)
{
	char *all = read_text("%s/formulas/%s", pmu->path, name);

	for (int line = 1; all && *all && all[strlen(all) - 1] == '\\'; line++) {
		char *more __free(text) = read_text("%s/formulas/%s.%02d", pmu->path, name, line);
		char *before __free(text) = all;

		all = more ? format("%.*s%s", (int)strlen(before) - 1, before, more) : NULL;
	}
	return all;
}

static bool parse_lists(char *words, struct lists *lists)
{
	while (words) {
		char *word = strsep(&words, " ");
		bool starts = *word == '@';

		if (starts_with(word, "pmus="))
			continue;
		if ((starts || !lists->nr) &&
		    !lists_add(lists, starts && strcmp(word, "@any") ? atoi(word + 1) : ANY_PLACE))
			return false;
		if (!starts && !parse_term(word, &lists->list[lists->nr - 1].terms))
			return false;
	}
	return lists->nr;
}

enum origin formula_origin(const struct pmu *pmu, const char *name)
{
	char *terms __free(text) = read_text("%s/events/%s", pmu->path, name);
	const char *sign = terms ? strchr(terms, '=') : NULL;
	uint64_t number = sign ? strtoull(sign + 1, NULL, 0) : DERIVED_CONFIG_DEFINED;

	if (number & DERIVED_CONFIG_SHIPPED)
		return ORIGIN_SHIPPED;
	return number & DERIVED_CONFIG_DEFINED ? ORIGIN_DEFINED : ORIGIN_BUILTIN;
}

struct names formula_names(const struct pmu *pmu)
{
	struct names files __free(names) = {};
	struct names names = {};

	if (pmu_is_derived(pmu))
		files = read_folder("%s/formulas", pmu->path);
	for (size_t i = 0; i < files.nr; i++)
		if (!strchr(files.name[i], '.'))
			names_add_copy(&names, files.name[i]);
	return names;
}

bool formula_read(const struct pmu *pmu, const char *name, struct formula *formula)
{
	char *line __free(text) = pmu && !strchr(name, '.') ? read_lines(pmu, name) : NULL;
	struct lists lists __free(lists) = {}, ours __free(lists) = {};
	char *rest = line;

	if (!line)
		return false;
	free_formula(formula);
	*formula = (struct formula){
		.per_socket = pmu->per_socket,
		.origin = formula_origin(pmu, name),
		.text = strpbrk(line, "@=") ? must(strdup(line)) : NULL,
	};
	snprintf(formula->name, sizeof(formula->name), "%s", strsep(&rest, " "));
	if (rest)
		formula->scale = strtod(strsep(&rest, " "), NULL);
	if (rest)
		snprintf(formula->unit, sizeof(formula->unit), "%s", strsep(&rest, " "));
	if (!parse_lists(rest, &lists))
		return false;
	lists_join(&lists, formula);
	if (formula->text) {
		ours = lists_of(pmu->machine, formula);
		formula->unfaithful = !same_lists(&lists, &ours);
	}
	return formula->nr;
}

static void print_terms(FILE *out, const struct formula *formula)
{
	for (const struct term *term = formula->term; term < formula->term + formula->nr; term++) {
		fprintf(out, " %" PRId64 ":%" PRIu32, term->coefficient, term->encoding.type);
		for (int i = 0; i < configs_used(&term->encoding); i++)
			fprintf(out, ":0x%" PRIx64, term->encoding.config[i]);
	}
}

/* A shipped sum is over all PMUs of a kind, so the kernel is to refuse it once there are more. */
static bool print_kind(struct machine *machine, FILE *out, const struct formula *formula)
{
	const struct pmu *first = formula->nr ? encoding_pmu(machine, &formula->term->encoding) : NULL;
	size_t length = first ? pmu_family_length(first->name) : 0, nr = 0;
	char *prefix __free(text) = NULL;

	if (formula->origin != ORIGIN_SHIPPED || !formula->per_socket || !first ||
	    !first->name[length])
		return false;
	prefix = format("%.*s_", (int)length, first->name);
	if (!prefix)
		return false;
	for_each_pmu(machine, pmu)
		nr += derived_pmu_is_counted(pmu->name, prefix);
	fprintf(out, " pmus=%s:%zu", prefix, nr);
	return true;
}

char *formula_line(struct machine *machine, const struct formula *formula)
{
	struct lists lists __free(lists) = {};
	char *scale __free(text) = NULL;
	bool is_long;
	char *line;
	size_t size;
	FILE *out;

	if (formula->text)
		return must(strdup(formula->text));
	lists = lists_of(machine, formula);
	scale = scale_text(formula->scale);
	out = scale && lists.nr ? must(open_memstream(&line, &size)) : NULL;
	if (!out)
		return NULL;
	fprintf(out, "%s %s %s", formula->name, scale, formula->unit);
	is_long = print_kind(machine, out, formula) || lists_are_long(&lists);
	for (const struct list *list = lists.list; list < lists.list + lists.nr; list++) {
		if (is_long && list->socket == ANY_PLACE)
			fputs(" @any", out);
		else if (is_long)
			fprintf(out, " @%d", list->socket);
		print_terms(out, &list->terms);
	}
	fclose(out);
	return line;
}

int formula_define(struct machine *machine, const struct formula *formula)
{
	char *line __free(text) = formula_line(machine, formula);
	int ret = 0;

	for (const char *start = line, *end = line; !ret && *end; start = end) {
		char *piece __free(text) = NULL;

		for (int words = 0; *end && words < WORDS_IN_A_WRITE; words++)
			end = strchrnul(end + 1, ' ');
		piece = format("%.*s%s", (int)(end - start), start, *end ? " \\" : "");
		ret = write_text(piece, "%s" PMU_ROOT "/%s/define%s", machine->root,
				 formula_pmu(formula), formula->origin == ORIGIN_SHIPPED ? "_shipped" : "");
	}
	return ret;
}
