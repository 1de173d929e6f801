// SPDX-License-Identifier: GPL-2.0
/* A sum of events with whole multipliers. */
#include <inttypes.h>

#include "lib/formula/formula.h"

struct formula formula_copy(const struct formula *formula)
{
	struct formula copy = *formula;

	copy.text = formula->text ? must(strdup(formula->text)) : NULL;
	copy.term = NULL;
	copy.nr = 0;
	for (size_t i = 0; i < formula->nr; i++)
		push(copy.term, copy.nr, formula->term[i]);
	return copy;
}

void free_formula(struct formula *formula)
{
	free(formula->term);
	free(formula->text);
}

int formula_add(struct formula *formula, int64_t coefficient, const struct encoding *encoding)
{
	struct term *term = formula->term, *end = term + formula->nr;

	while (term < end && !same_encoding(&term->encoding, encoding))
		term++;
	if (term < end && __builtin_add_overflow(coefficient, term->coefficient, &coefficient))
		return -ERANGE;
	if (coefficient > DERIVED_MAX_COEFFICIENT || coefficient < DERIVED_MIN_COEFFICIENT)
		return -ERANGE;

	if (!coefficient) {
		if (term < end) {
			memmove(term, term + 1, (end - term - 1) * sizeof(*term));
			formula->nr--;
		}
		return 0;
	}
	if (term == end && formula->nr == DERIVED_MAX_LIST_TERMS * DERIVED_MAX_LISTS)
		return -E2BIG;
	if (term == end)
		term = append(formula->term, formula->nr);
	if (term)
		*term = (struct term){ coefficient, *encoding };
	return term ? 0 : -ENOMEM;
}

const char *formula_pmu(const struct formula *formula)
{
	return formula->per_socket ? SOCKET_PMU : DERIVED_PMU;
}

char *scale_text(double scale)
{
	char *brief __free(text) = format("%.15g", scale);

	return format(brief && strtod(brief, NULL) == scale ? "%.15g" : "%.17g", scale);
}

/* The padding of @encoding is no part of the key. An @index is entered if there is none. */
static size_t *look_up(struct map *map, const struct encoding *encoding, const size_t *index)
{
	uint64_t key[] = { encoding->type, encoding->config[0], encoding->config[1],
			   encoding->config[2] };

	if (index && !map_find(map, key, sizeof(key)))
		map_set(map, key, sizeof(key), *index);
	return map_find(map, key, sizeof(key));
}

/* Reading all of a PMU's names takes a while, so it is done once. */
static const char *alias_of(struct pmu *pmu, const struct encoding *encoding)
{
	const struct names *aliases = pmu_aliases(pmu);
	size_t *index;

	for (; pmu->nr_encoded < aliases->nr; pmu->nr_encoded++) {
		struct problem ignored;
		struct event event;

		/* The name of a scaled event would stand for more than its raw count. */
		if (event_from_terms(pmu, aliases->name[pmu->nr_encoded], &event, NULL, &ignored) ||
		    event.scale != 1)
			continue;
		event_unwrap(&event);
		look_up(&pmu->by_encoding, &event.encoding, &pmu->nr_encoded);
	}
	index = look_up(&pmu->by_encoding, encoding, NULL);
	return index ? aliases->name[*index] : NULL;
}

static void print_event(struct machine *machine, FILE *out, const struct encoding *encoding)
{
	struct encoding generic = { encoding->type, { (uint32_t)encoding->config[0] } };
	const struct pmu *pmu = encoding_pmu(machine, encoding);

	if (pmu && pmu->type != encoding->type && generic_name(&generic)) {
		fprintf(out, "%s/%s/", pmu->name, generic_name(&generic));
		return;
	}
	if (generic_name(encoding)) {
		fputs(generic_name(encoding), out);
		return;
	}
	for_each_pmu(machine, each) {
		if (alias_of(each, encoding)) {
			fprintf(out, "%s/%s/", each->name, alias_of(each, encoding));
			return;
		}
	}
	if (pmu)
		fprintf(out, "%s/", pmu->name);
	else
		fprintf(out, "type%" PRIu32 "/", encoding->type);
	fprintf(out, "config=0x%" PRIx64, encoding->config[0]);
	for (int i = 1; i < configs_used(encoding); i++)
		fprintf(out, ",config%d=0x%" PRIx64, i, encoding->config[i]);
	fputc('/', out);
}

char *formula_expression(struct machine *machine, const struct formula *formula)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	if (!out)
		return NULL;
	for (size_t i = 0; i < formula->nr; i++) {
		int64_t coefficient = formula->term[i].coefficient;

		if (i)
			fputs(coefficient < 0 ? " - " : " + ", out);
		else if (coefficient < 0)
			fputc('-', out);
		if (llabs(coefficient) != 1)
			fprintf(out, "%lld * ", llabs(coefficient));
		print_event(machine, out, &formula->term[i].encoding);
	}
	fclose(out);
	return text;
}
