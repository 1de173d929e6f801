// SPDX-License-Identifier: GPL-2.0
/* TopDown's shares of one loop, and what they should be. */
#include "cli/selftest/shares.h"

/* A part leads with this much of the largest. Some cores have adders for only half their slots. */
#define LEADS		0.75

/* In percent of the slots. */
#define LEAST_BAD_SPEC	10
#define LEAST_LEVEL_2	25
#define MOST_ERROR	15

const struct part_names parts[NR_PARTS] = {
	{ "retiring", "retiring" }, { "bad_spec", "bad speculation" }, { "fe_bound", "front end" },
	{ "be_bound", "back end" }, { "smt_contention", "SMT contention" },
	{ "memory_bound", "memory" }, { "core_bound", "core" },
};

char *on_core_type(const struct pmu *type, const char *metric)
{
	return type ? format("%s/%s/", type->name, metric) : format("%s", metric);
}

static char *share_name(const struct pmu *type, enum part part)
{
	char *name __free(text) = format("td_%s_share", parts[part].name);

	return on_core_type(type, name);
}

int select_shares(struct selection *selection, const struct pmu *type, bool topdown_group)
{
	constant_set(&selection->catalog.constants, CONSTANT_TOPDOWN_GROUP, topdown_group);
	for (int part = 0; part < NR_PARTS; part++) {
		char *name __free(text) = share_name(type, part);
		struct problem ignored;

		if (!select_metric(selection, name, &ignored))
			selection_find(selection, name)->optional = true;
	}
	return selection->nr ? 0 : -ENOENT;
}

/* Whether counts were taken, and break a condition of their metric. */
static bool is_impossible(const struct graph *graph, struct value value)
{
	for (size_t i = 0; i < graph->nr_nodes; i++)
		if (graph->node[i].invalid && same_text(graph->node[i].invalid, value.reason))
			return true;
	return false;
}

static struct outcome why_not_selected(const struct selection *selection, const char *name)
{
	char *start __free(text) = format("%s ", name);

	for (size_t i = 0; i < selection->left_out.nr; i++)
		if (starts_with(selection->left_out.name[i], start))
			return outcome(SKIP, "%s", selection->left_out.name[i]);
	return (struct outcome){ ABSENT };
}

struct figure figure_of(const struct session *session, const struct value *step, const char *name)
{
	const struct item *item = selection_find(&session->selection, name);
	struct value value;

	if (!item)
		return (struct figure){ why_not_selected(&session->selection, name) };
	value = step[session->plan.output[item - session->selection.item].value];
	if (!is_missing(value))
		return (struct figure){ { PASS }, value.amount, value.estimate };
	if (is_impossible(&session->selection.binder.graph, value))
		return (struct figure){ outcome(FAIL, "%s", value.reason) };
	if (value.counted)
		return (struct figure){ outcome(FAIL, "%s divides by a count of 0", name) };
	return (struct figure){
		outcome(SKIP, "%s was not counted: %s", name, value.reason ?: "no counter was free")
	};
}

struct shares shares_of(const struct session *session, const struct value *step,
			const struct pmu *type)
{
	struct shares shares;

	for (int part = 0; part < NR_PARTS; part++) {
		char *name __free(text) = share_name(type, part);

		shares.part[part] = figure_of(session, step, name);
	}
	return shares;
}

/* With @complaint it fails. Either way it lists the parts from @first to before @end. */
static struct outcome list_parts(const struct shares *shares, enum part first, enum part end,
				 const char *complaint)
{
	char *list __free(text) = NULL;

	for (enum part part = first; part < end; part++)
		if (is_known(&shares->part[part]))
			list_append(&list, ", ", "%s %.0f%%", parts[part].label,
				    shares->part[part].amount);
	return complaint ? outcome(FAIL, "%s: %s", complaint, list) : outcome(PASS, "%s", list);
}

/*
 * After a wrong guess the front end has to fill the pipeline again. AMD's and Arm's cores put
 * more slots down to that than to the wrong path itself.
 */
static double leading_share(const struct shares *shares, enum topic loop)
{
	if (loop == BRANCHES)
		return shares->part[BAD_SPEC].amount + shares->part[FE_BOUND].amount;
	return shares->part[loop == ADDITIONS ? RETIRING : BE_BOUND].amount;
}

struct outcome judge_level_1(const struct shares *shares, enum topic loop)
{
	double sum = shares->part[SMT_CONTENTION].amount, least = 0, most = 0;
	const char *complaint = NULL;

	for (int part = RETIRING; part <= BE_BOUND; part++) {
		const struct figure *share = &shares->part[part];

		if (!is_known(share))
			return share->outcome;
		sum += share->amount;
		least = MIN(least, share->amount);
		most = MAX(most, share->amount);
	}
	if (shares->part[SMT_CONTENTION].outcome.verdict == SKIP)
		return shares->part[SMT_CONTENTION].outcome;
	if (least < -MOST_ERROR || fabs(sum - 100) > MOST_ERROR)
		complaint = "these are no parts of a whole";
	else if (leading_share(shares, loop) < LEADS * most ||
		 (loop == BRANCHES && shares->part[BAD_SPEC].amount < LEAST_BAD_SPEC))
		complaint = "it does not lead";
	return list_parts(shares, RETIRING, LEVEL_1_END, complaint);
}

struct outcome judge_level_2(const struct shares *shares, enum topic loop)
{
	const struct figure *own = &shares->part[loop == CHASE ? MEMORY_BOUND : CORE_BOUND];
	const struct figure *other = &shares->part[loop == CHASE ? CORE_BOUND : MEMORY_BOUND];

	if (!is_known(own) || !is_known(other))
		return is_known(own) ? other->outcome : own->outcome;
	return list_parts(shares, MEMORY_BOUND, NR_PARTS,
			  own->amount >= MAX(LEADS * other->amount, LEAST_LEVEL_2) ? NULL :
			  "it does not lead");
}
