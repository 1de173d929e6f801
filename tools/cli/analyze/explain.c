// SPDX-License-Identifier: GPL-2.0
/* The sentences that "compare --run" opens with: which command is faster, and why. */
#include "cli/analyze/comparison.h"
#include "cli/analyze/passes.h"

static long double difference(const struct change *change)
{
	return change->shown.value[AFTER].amount - change->shown.value[BEFORE].amount;
}

static bool has_changed(const struct change *change)
{
	return change && change->shown.outcome == OUTCOME_BEYOND && isfinite(change->shown.percent);
}

/* A small change gets a second decimal. */
static int decimals_of(double percent)
{
	return fabs(percent) < 1 ? 2 : 1;
}

static char *speed_text(const struct change *time)
{
	double size = fabs(time->shown.percent), percent = time->shown.percent;
	double low = time->shown.low, high = time->shown.high;
	const char *way = percent < 0 ? "less" : "more";
	int decimals = decimals_of(fmax(-low, high));

	switch (time->shown.outcome) {
	case OUTCOME_BEYOND:
		return format("%s is faster: B takes %.*f%% %s time than A (95%% interval: %.*f%% to %.*f%%).",
			      percent < 0 ? "B" : "A", decimals, size, way, decimals,
			      percent < 0 ? -high : low, decimals, percent < 0 ? -low : high);
	case OUTCOME_WITHIN:
		return format("No difference was found: B's time differs by %+.*f%% (95%% interval: %+.*f%% to %+.*f%%).",
			      decimals, percent, decimals, low, decimals, high);
	case OUTCOME_NO_SPREAD:
		return format("B took %.1f%% %s time than A, but one round cannot tell that from chance.",
			      size, way);
	default:
		return format("No round has a whole run of both commands.");
	}
}

static const struct change *find(const struct changes *changes, const char *name, size_t length)
{
	for (size_t i = 0; i < changes->nr; i++) {
		const char *event = change_series(&changes->change[i])->event;

		if (!strncmp(event, name, length) && !event[length])
			return &changes->change[i];
	}
	return NULL;
}

/* A part's share can rise merely because another has fallen, so this goes by its slots. */
static char *topdown_text(const struct changes *changes)
{
	struct {
		long double by;
		const char *label;
	} most[2] = {};		/* the parts that fell and rose most */
	long double before = 0, moved = 0;
	bool rose;

	for (size_t i = 0; i < changes->nr; i++) {
		const struct series *share = change_series(&changes->change[i]);
		const char *end = strstr(share->event, SHARE_SUFFIX);
		const struct change *part = end ? find(changes, share->event, end - share->event) : NULL;

		if (strcmp(share->role, ROLE_SLOTS) || strchr(share->event, '/'))
			continue;
		if (!part || !has_change(part) || !has_change(&changes->change[i]))
			return NULL;
		before += part->shown.value[BEFORE].amount;
		moved += difference(part);
		rose = difference(part) > 0;
		if (part->shown.outcome == OUTCOME_BEYOND && fabsl(difference(part)) > most[rose].by) {
			most[rose].by = fabsl(difference(part));
			most[rose].label = *share->label ? share->label : share->event;
		}
	}
	rose = moved > 0;
	if (!most[rose].label || before <= 0)
		return NULL;
	return format("B takes %.1Lf%% %s issue slots. The part that %s most is %s, by %.1Lf%% of A's slots.",
		      100 * fabsl(moved) / before, rose ? "more" : "fewer", rose ? "grew" : "shrank",
		      most[rose].label, 100 * most[rose].by / before);
}

/* On a busy machine a command waits in proportion to its CPU time, which is then still the cause. */
static bool is_from_waiting(const struct change *time, const struct change *cpu, int sign)
{
	bool in_proportion = sign * cpu->shown.percent > fabs(time->shown.percent) / 2 &&
			     sign * difference(cpu) > fabsl(difference(time)) / 20;

	return !in_proportion && sign * difference(cpu) + cpu->shown.margin < fabsl(difference(time)) / 2;
}

static char *cpu_text(const struct change *time, const struct change *cpu)
{
	int sign = time->shown.percent < 0 ? -1 : 1;

	if (has_changed(time) && is_from_waiting(time, cpu, sign))
		return format("The CPU time does not account for that: B waits %s, or runs %s in parallel.",
			      sign < 0 ? "less" : "more", sign < 0 ? "more" : "less");
	if (!has_changed(cpu))
		return NULL;
	return format("B takes %.1f%% %s CPU time.", fabs(cpu->shown.percent),
		      cpu->shown.percent < 0 ? "less" : "more");
}

/* The first two changes are those of the elapsed and the CPU time. */
void explain_rounds(struct comparison *comparison)
{
	const struct change *time = comparison->changes.change;

	names_add(&comparison->lead, speed_text(time));
	names_add(&comparison->lead, cpu_text(time, time + 1));
	names_add(&comparison->lead, topdown_text(&comparison->changes));
	if (time->shown.outliers)
		names_add(&comparison->lead,
			  format("That leaves out the %zu most extreme of %u rounds, as some run was far from the usual.",
				 time->shown.outliers, change_series(time)->runs));
}
