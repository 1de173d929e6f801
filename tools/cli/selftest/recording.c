// SPDX-License-Identifier: GPL-2.0
/* The counts behind a loop's TopDown shares, as a row of tests/cpus/recordings.tsv. */
#include <inttypes.h>

#include "cli/selftest/recording.h"

static char *key_of(const struct event *event)
{
	struct encoding plain = event->encoding;

	/* On a hybrid CPU, the upper half of a generic event names a type of core. */
	plain.config[0] &= UINT32_MAX;
	if (generic_name(&plain))
		return format("%s=", generic_name(&plain));
	return format("%#" PRIx64 "=", event->encoding.config[0]);
}

static struct sum find_sum(const char *counts, const struct event *event)
{
	struct names pairs __free(names) = split(counts ?: "", " :");
	char *key __free(text) = key_of(event);

	for (size_t i = 0; i < pairs.nr; i++)
		if (starts_with(pairs.name[i], key))
			return (struct sum){ strtold(pairs.name[i] + strlen(key), NULL), 1, 1, 1 };
	return (struct sum){ .reason = "the row lacks one of its events" };
}

struct shares recording_shares(const struct session *session, const char *counts,
			       const struct pmu *type)
{
	const struct plan *plan = &session->plan;
	struct value *step __free(array) = NULL;
	struct sum *sum __free(array) = NULL;

	new_array(sum, plan->nr_counters);
	new_array(step, plan->nr_steps);
	for (size_t i = 0; i < plan->nr_counters; i++)
		sum[i] = find_sum(counts, &plan->counter[i].event->event);
	evaluate(plan, &(struct counts){ sum, 1, NO_SOCKET }, step);
	return shares_of(session, step, type);
}

static void append_share(char **cell, const char *before, const struct figure *share)
{
	if (is_known(share))
		list_append(cell, "", "%s%.1f", before, share->amount);
	else
		list_append(cell, "", "%sn/a", before);
}

char *recording_cell(const struct shares *shares)
{
	char *cell = NULL;

	for (int part = RETIRING; part <= BE_BOUND; part++)
		append_share(&cell, part == RETIRING ? "*" : " ", &shares->part[part]);
	if (shares->part[MEMORY_BOUND].outcome.verdict != ABSENT)
		append_share(&cell, "; memory ", &shares->part[MEMORY_BOUND]);
	return cell;
}

/* An event that was in several groups stands once, so the shares are worked out anew. */
char *recording_row(const struct session *session, const struct sum *sum, const struct pmu *type,
		    enum topic loop)
{
	struct machine *machine = session->target.machine;
	char *counts __free(text) = NULL, *cell __free(text) = NULL, *row = NULL;
	const struct plan *plan = &session->plan;
	struct shares shares;

	for (size_t i = 0; i < plan->nr_counters; i++) {
		const struct event *event = &plan->counter[i].event->event;
		char *key __free(text) = key_of(event);

		if (is_missing(sum_value(&sum[i])))
			return NULL;
		if (!find_sum(counts, event).nr)
			list_append(&counts, " ", "%s%s%s%.0Lf", event->alias ?: "",
				    event->alias ? ":" : "", key, sum[i].amount);
	}
	shares = recording_shares(session, counts, type);
	cell = recording_cell(&shares);

	row = format("%s threads=%d", machine_processor(machine)->id, smt_active(machine) ? 2 : 1);
	if (type)
		list_append(&row, " ", "type=%s", type->name);
	if (session->selection.catalog.constants.known[CONSTANT_SLOTS])
		list_append(&row, " ", "slots=%.0f",
			    session->selection.catalog.constants.value[CONSTANT_SLOTS]);
	list_append(&row, "\t", "selftest %s, " VERSION "%s\t%s\t%s", topic_names[loop],
		    machine_processor(machine)->hypervisor ? ", in a virtual machine" : "", counts, cell);
	return row;
}
