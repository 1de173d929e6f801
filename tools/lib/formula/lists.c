// SPDX-License-Identifier: GPL-2.0
/*
 * To the command a sum is one row of terms, each of which counts where its PMU is. The kernel
 * has to be told which of them belong to each socket or type of core.
 */
#include "lib/formula/lists.h"

static const struct pmu *pmu_of(struct machine *machine, const struct term *term)
{
	return encoding_pmu(machine, &term->encoding);
}

struct formula *lists_add(struct lists *lists, int socket)
{
	struct list list = { socket, { .per_socket = true } };

	if (!push(lists->list, lists->nr, list))
		return NULL;
	return &lists->list[lists->nr - 1].terms;
}

static void add_term(struct formula *formula, const struct term *term)
{
	if (formula)
		push(formula->term, formula->nr, *term);
}

/* A term that belongs to no type, such as a software event, is in every list. */
static void split_by_type(struct machine *machine, const struct formula *formula,
			  struct lists *lists)
{
	const struct term *end = formula->term + formula->nr, *term;

	for_each_core_type(machine, type) {
		struct formula *list;

		for (term = formula->term; term < end && pmu_of(machine, term) != type; term++)
			;
		if (term == end)
			continue;
		list = lists_add(lists, ANY_PLACE);
		for (term = formula->term; term < end; term++)
			if (pmu_of(machine, term) == type ||
			    !pmu_is_core_type(pmu_of(machine, term)))
				add_term(list, term);
	}
}

static bool has_kind(struct machine *machine, const struct formula *list, const struct pmu *pmu)
{
	for (size_t i = 0; i < list->nr; i++)
		if (pmus_are_alike(pmu_of(machine, &list->term[i]), pmu))
			return true;
	return false;
}

/* A socket that lacks every PMU of one kind gets no list. Returns whether it has all terms. */
static bool add_socket(struct machine *machine, const struct formula *formula,
		       const struct ids *sockets_of, int socket, struct lists *lists)
{
	struct formula *list = lists_add(lists, socket);

	for (size_t i = 0; i < formula->nr; i++)
		if (ids_has(&sockets_of[i], socket))
			add_term(list, &formula->term[i]);
	if (!list || list->nr == formula->nr)
		return true;
	for (size_t i = 0; i < formula->nr; i++) {
		if (!has_kind(machine, list, pmu_of(machine, &formula->term[i]))) {
			free_formula(&lists->list[--lists->nr].terms);
			break;
		}
	}
	return false;
}

/* Returns whether all sockets have the same terms. */
static bool split_by_socket(struct machine *machine, const struct formula *formula,
			    struct lists *lists)
{
	struct ids sockets __free(ids) = pmu_sockets(machine, NULL);
	struct ids *sockets_of;
	bool same = true;

	if (!new_array(sockets_of, formula->nr))
		return true;
	for (size_t i = 0; i < formula->nr; i++)
		sockets_of[i] = pmu_sockets(machine, pmu_of(machine, &formula->term[i]));
	for (size_t i = 0; i < sockets.nr; i++)
		same &= add_socket(machine, formula, sockets_of, sockets.id[i], lists);
	for (size_t i = 0; i < formula->nr; i++)
		free_ids(&sockets_of[i]);
	free(sockets_of);
	return same;
}

struct lists lists_of(struct machine *machine, const struct formula *formula)
{
	struct lists lists = {};
	struct formula *all;

	if (!formula->per_socket)
		split_by_type(machine, formula, &lists);
	/* Nothing tells which socket another machine's CPU is in. */
	else if (!machine->pmu_copy && !split_by_socket(machine, formula, &lists) && lists.nr)
		return lists;
	if (!formula->per_socket && lists.nr > 1)
		return lists;

	free_lists(&lists);
	all = lists_add(&lists, ANY_PLACE);
	for (size_t i = 0; i < formula->nr; i++)
		add_term(all, &formula->term[i]);
	return lists;
}

void free_lists(struct lists *lists)
{
	while (lists->nr)
		free_formula(&lists->list[--lists->nr].terms);
	free(lists->list);
	lists->list = NULL;
}

bool lists_are_long(const struct lists *lists)
{
	return lists->nr != 1 || lists->list->socket != ANY_PLACE ||
	       lists->list->terms.nr > DERIVED_MAX_TERMS;
}

int lists_check(const struct lists *lists, bool per_socket, struct problem *problem)
{
	size_t most = per_socket ? DERIVED_MAX_LIST_TERMS : DERIVED_MAX_TERMS;

	if (lists->nr > DERIVED_MAX_LISTS)
		return fail(problem, "a kernel metric can tell at most %d sockets apart",
			    DERIVED_MAX_LISTS);
	for (size_t i = 0; i < lists->nr; i++)
		if (lists->list[i].terms.nr > most)
			return fail(problem, "a kernel metric has at most %zu terms%s", most,
				    per_socket ? " in each socket" : "");
	return 0;
}

static const struct term *find_term(const struct formula *formula, const struct term *wanted)
{
	for (size_t i = 0; i < formula->nr; i++)
		if (same_encoding(&formula->term[i].encoding, &wanted->encoding))
			return &formula->term[i];
	return NULL;
}

static bool same_list(const struct list *a, const struct list *b)
{
	bool same = a->socket == b->socket && a->terms.nr == b->terms.nr;

	for (size_t i = 0; same && i < a->terms.nr; i++) {
		const struct term *other = find_term(&b->terms, &a->terms.term[i]);

		same = other && other->coefficient == a->terms.term[i].coefficient;
	}
	return same;
}

bool same_lists(const struct lists *a, const struct lists *b)
{
	size_t found = 0;

	for (size_t i = 0; i < a->nr * b->nr; i++)
		found += same_list(&a->list[i / b->nr], &b->list[i % b->nr]);
	return a->nr == b->nr && found == a->nr;
}

void lists_join(const struct lists *lists, struct formula *formula)
{
	for (const struct list *list = lists->list; list < lists->list + lists->nr; list++)
		for (size_t i = 0; i < list->terms.nr; i++)
			if (!find_term(formula, &list->terms.term[i]))
				add_term(formula, &list->terms.term[i]);
}
