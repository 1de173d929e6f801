// SPDX-License-Identifier: GPL-2.0
/*
 * A POWER event's code names the counter that it needs. The driver knows a second code for a few
 * events, though, so it has the last word. It judges a group as that is opened, whatever else is
 * being counted.
 */
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/formula/clash.h"
#include "lib/machine/machine.h"

#define COUNTER_SHIFT	16
#define COUNTER_MASK	0xf

/* The counter that @term needs; 0 if any will do, or if it is not a core event. */
static unsigned int counter_of(const struct term *term)
{
	if (term->encoding.type != PERF_TYPE_RAW)
		return 0;
	return term->encoding.config[0] >> COUNTER_SHIFT & COUNTER_MASK;
}

int terms_try(struct machine *machine, const struct term *terms, size_t nr)
{
	struct ids fds __free(ids) = {};
	int leader = -1, fd = 0;

	for (const struct term *term = terms; term < terms + nr && fd >= 0; term++) {
		struct event event = { term->encoding, .modifiers = EXCLUDE_KERNEL | EXCLUDE_HV };
		struct perf_event_attr attr = event_attr(&event);

		attr.disabled = leader < 0;
		fd = perf_open(machine, &attr, 0, -1, leader);
		if (leader < 0)
			leader = fd;
		if (fd >= 0)
			ids_add(&fds, fd);
	}
	for (size_t i = 0; i < fds.nr; i++)
		close(fds.id[i]);
	return MIN(fd, 0);
}

static char *name_of(struct machine *machine, const struct term *term)
{
	struct term one = { 1, term->encoding };

	return formula_expression(machine, &(struct formula){ .term = &one, .nr = 1 });
}

static char *describe(struct machine *machine, const struct term pair[2])
{
	char *first __free(text) = name_of(machine, &pair[0]);
	char *second __free(text) = name_of(machine, &pair[1]);

	if (!first || !second)
		return NULL;
	return format("%s and %s both need counter %u, so only 'nhm-uncore stat -M' can count it.",
		      first, second, counter_of(pair));
}

/* Every trial fails for a user who may count nothing, so the event codes alone decide. */
char *formula_clash(struct machine *machine, const struct formula *formula)
{
	struct term pair[2] = {};
	bool found = false;

	for (size_t i = 0; machine_processor(machine)->bound_counters && i < formula->nr; i++) {
		for (size_t j = 0; counter_of(&formula->term[i]) && j < i; j++) {
			if (counter_of(&formula->term[j]) != counter_of(&formula->term[i]))
				continue;
			pair[0] = formula->term[j];
			pair[1] = formula->term[i];
			if (terms_try(machine, pair, ARRAY_SIZE(pair)))
				return describe(machine, pair);
			found = true;
		}
	}
	/* One of the pair can move, but perhaps only to a counter that a third event needs. */
	return found && terms_try(machine, formula->term, formula->nr) ? describe(machine, pair) :
									 NULL;
}
