// SPDX-License-Identifier: GPL-2.0
/*
 * Measures several built-in metrics relative to one base.
 *
 * Each group counts the base too. A ratio is then taken between counts of the very same
 * instants, and multiplexing costs only coverage. Sums are opened with signed=1, as a part
 * held at its high-water mark would no longer add up with the others.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/breakdown.h"

struct group {
	struct encoding operand[GROUP_OPERANDS];
	size_t nr;
};

const struct part *breakdown_add(struct breakdown *breakdown, const char *name)
{
	struct part *part = &breakdown->part[breakdown->nr_parts];

	if (!formula_read(pmu_find(DERIVED_PMU), name, &part->formula))
		return NULL;
	breakdown->nr_parts++;
	return part;
}

void breakdown_close(struct breakdown *breakdown)
{
	while (breakdown->nr_counters)
		free_counter(&breakdown->counter[--breakdown->nr_counters]);
}

static struct counter *new_counter(struct breakdown *breakdown, const struct counter *leader)
{
	struct counter *counter = &breakdown->counter[breakdown->nr_counters++];

	counter->task = breakdown->task;
	counter->leader = leader;
	return counter;
}

static int open_named(struct breakdown *breakdown, const char *name, struct counter **counter)
{
	*counter = new_counter(breakdown, breakdown->nr_counters ? breakdown->counter : NULL);
	if (!counter_name(*counter, DERIVED_PMU "/%s,signed=1/", name))
		return -ENOENT;
	return counter_open(*counter);
}

/* One group, so that all of them start and stop together. */
int breakdown_open_named(struct breakdown *breakdown)
{
	struct counter *base;
	int ret = open_named(breakdown, breakdown->base.name, &base);

	for (size_t i = 0; i < breakdown->nr_parts && !ret; i++) {
		struct part *part = &breakdown->part[i];

		part->base = base;
		ret = open_named(breakdown, part->formula.name, &part->counter);
	}
	if (ret)
		breakdown_close(breakdown);
	return ret;
}

static size_t position(const struct group *group, const struct encoding *encoding)
{
	size_t i = 0;

	while (i < group->nr && !same_encoding(&group->operand[i], encoding))
		i++;
	return i;
}

static bool group_take(struct group *group, const struct formula *formula)
{
	for (size_t i = 0; i < formula->nr; i++) {
		if (position(group, &formula->term[i].encoding) < group->nr)
			continue;
		if (group->nr == GROUP_OPERANDS)
			return false;
		group->operand[group->nr++] = formula->term[i].encoding;
	}
	return true;
}

/*
 * The kernel accepts a group that fits an empty PMU, even if the NMI watchdog will never let it
 * run. So try it, pinned, on ourselves.
 */
static bool group_fits(const struct breakdown *breakdown, const struct group *group)
{
	uint64_t reading[3];
	int fd[GROUP_OPERANDS] = { -1 };
	size_t nr;
	bool fits;

	for (nr = 0; nr < group->nr; nr++) {
		struct event event = { .encoding = group->operand[nr] };
		struct perf_event_attr attr = event_attr(&event);

		attr.exclude_kernel = breakdown->user_only;
		attr.pinned = !nr;
		attr.disabled = !nr;
		fd[nr] = perf_open(&attr, 0, -1, fd[0]);
		if (fd[nr] < 0)
			break;
	}
	fits = nr == group->nr && !ioctl(fd[0], PERF_EVENT_IOC_ENABLE, 0) &&
	       read(fd[0], reading, sizeof(reading)) == sizeof(reading);
	while (nr)
		close(fd[--nr]);
	return fits;
}

static int open_sum(struct breakdown *breakdown, const struct group *group,
		    const struct counter *leader, const struct formula *formula,
		    struct counter **counter)
{
	char *terms __free(text) = format("signed=1");

	for (const struct term *term = formula->term; term < formula->term + formula->nr; term++) {
		char *before __free(text) = terms;

		terms = format("%s,%s%zu=%lld", before, term->coefficient < 0 ? "sub" : "add",
			       position(group, &term->encoding), llabs(term->coefficient));
	}
	*counter = new_counter(breakdown, leader);
	if (!counter_name(*counter, DERIVED_PMU "/%s/%s", terms, breakdown->user_only ? "u" : ""))
		return -ERANGE;
	(*counter)->events.event->scale = formula->scale;
	return counter_open(*counter);
}

static int open_group(struct breakdown *breakdown, const struct group *group, struct part *part,
		      const struct part *end)
{
	struct counter *leader = NULL, *base;
	int ret;

	for (size_t i = 0; i < group->nr; i++) {
		struct counter *counter = new_counter(breakdown, leader);

		*append(counter->events.event, counter->events.nr) = (struct event){
			.encoding = group->operand[i],
			.scale = 1,
			.exclude_kernel = breakdown->user_only,
		};
		ret = counter_open(counter);
		if (ret)
			return ret;
		leader = leader ?: counter;
	}
	ret = open_sum(breakdown, group, leader, &breakdown->base, &base);
	for (; part < end && !ret; part++) {
		part->base = base;
		ret = open_sum(breakdown, group, leader, &part->formula, &part->counter);
	}
	return ret;
}

/* Each group takes parts, in their order, for as long as it fits. */
static int open_groups(struct breakdown *breakdown)
{
	struct part *first = breakdown->part, *end = first + breakdown->nr_parts, *next;
	int ret = 0;

	for (; first < end && !ret; first = next) {
		struct group group = {}, larger;

		if (!group_take(&group, &breakdown->base) || !group_take(&group, &first->formula))
			return -E2BIG;
		for (next = first + 1; next < end; next++, group = larger) {
			larger = group;
			if (!group_take(&larger, &next->formula) ||
			    (larger.nr > group.nr && !group_fits(breakdown, &larger)))
				break;
		}
		ret = open_group(breakdown, &group, first, next);
	}
	if (ret)
		breakdown_close(breakdown);
	return ret;
}

int breakdown_open_groups(struct breakdown *breakdown)
{
	int ret = open_groups(breakdown);

	if (ret != -EACCES || !breakdown->task)
		return ret;
	breakdown->user_only = true;
	return open_groups(breakdown);
}

struct value part_value(const struct part *part)
{
	return value_ratio(counter_value(part->counter, NO_SOCKET, SPAN_TOTAL),
			   counter_value(part->base, NO_SOCKET, SPAN_TOTAL));
}
