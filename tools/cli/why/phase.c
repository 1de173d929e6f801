// SPDX-License-Identifier: GPL-2.0
/* Sorts windows into phases, and extends the path of each. */
#include "cli/why/phase.h"
#include "lib/record/path.h"

/* A window is of a phase if no part of its level 1 is further than this many points away. */
#define SAME_PHASE	10

/* Threads on several types of core stay with one tree while its type has this much of the work. */
#define LEAST_ON_TYPE	0.25

/* The percentage below which a part without a threshold is not worth following. */
#define LEAST_SHARE	5

struct pmu *busiest_type(const struct window *window)
{
	struct pmu *busiest = NULL;

	for_each_core_type(this_machine(), type)
		if (window->by_type &&
		    (!busiest || window_work(window, type) > window_work(window, busiest)))
			busiest = type;
	return busiest;
}

static double all_work(const struct window *window)
{
	double work = 0;

	for_each_core_type(this_machine(), type)
		work += window_work(window, type);
	return window->by_type ? work : window_work(window, NULL);
}

static bool is_known(const struct parts *parts)
{
	for (size_t i = 0; i < parts->nr; i++)
		if (is_missing(parts->record[i].value))
			return false;
	return parts->nr;
}

static double distance(const struct phase *phase, const struct window *window)
{
	struct parts top __free(parts) = window_parts(window, phase->type, NULL);
	double most = 0;

	if (!is_known(&top) || top.nr != phase->level->parts.nr ||
	    window_work(window, phase->type) < LEAST_ON_TYPE * all_work(window))
		return INFINITY;
	for (size_t i = 0; i < top.nr; i++)
		most = fmax(most, fabs((double)top.record[i].value.amount - phase->mean[i]));
	return most;
}

/* The current one comes first, as the window was opened for it. */
static struct phase *find_phase(struct phases *phases, const struct window *window)
{
	struct phase *nearest = NULL;
	double least = SAME_PHASE;

	if (phases->current && distance(phases->current, window) <= SAME_PHASE)
		return phases->current;
	for (struct phase *phase = phases->phase; phase < phases->phase + phases->nr; phase++) {
		double own = distance(phase, window);

		if (own <= least) {
			least = own;
			nearest = phase;
		}
	}
	return nearest;
}

static void add_level(struct phase *phase, struct window **window, const char *node)
{
	struct level *level = &phase->level[phase->nr_levels++];
	const struct record *part;

	*level = (struct level){ *window, window_parts(*window, phase->type, node) };
	counters_close(&level->window->session.counters);
	*window = NULL;
	part = flagged_part(level->parts.record, level->parts.nr, node);
	if (part && (part->has_threshold || !same_text(part->unit, "%") ||
		     part->value.amount >= LEAST_SHARE))
		level->flagged = part;
	phase->at_end = !level->flagged || phase->nr_levels == MAX_LEVELS ||
			!window_knows_parts(level->window, part->event);
}

bool phase_flags_alike(const struct phase *phase, const struct window *window)
{
	struct parts top __free(parts) = window_parts(window, phase->type, NULL);
	const struct record *now = flagged_part(top.record, top.nr, NULL), *then = phase->level->flagged;

	return is_known(&top) && (now && then ? same_text(now->event, then->event) : now == then);
}

/*
 * A phase's first window often has the end of another in it, as the start of a program. So level 1
 * is that of the latest @window on the path, if that flags the same part.
 */
static void renew_top(struct phase *phase, const struct window *window)
{
	struct parts top __free(parts) = window_parts(window, phase->type, NULL);

	if (phase_flags_alike(phase, window))
		memcpy(phase->level->parts.record, top.record, top.nr * sizeof(*top.record));
}

static void add_work(struct phase *phase, const struct window *window, const struct parts *top)
{
	double work = all_work(window);

	phase->work += work;
	phase->work_on_type += window_work(window, phase->type);
	for (size_t i = 0; i < top->nr; i++)
		phase->mean[i] += (top->record[i].value.amount - phase->mean[i]) * work / phase->work;
}

static void free_phase(struct phase *phase)
{
	sampling_free(phase->sampling);
	for (size_t i = 0; i < phase->nr_levels; i++) {
		free_parts(&phase->level[i].parts);
		window_free(phase->level[i].window);
	}
	free(phase->mean);
}

/* Once there are too many, the one with the least work gives way. */
static struct phase *new_phase(struct phases *phases)
{
	struct phase *least = phases->phase;

	if (phases->nr < MAX_PHASES)
		return &phases->phase[phases->nr++];
	for (struct phase *phase = least; phase < phases->phase + phases->nr; phase++)
		least = phase->work < least->work ? phase : least;
	free_phase(least);
	return least;
}

struct phase *phases_add(struct phases *phases, struct window **window, bool is_whole)
{
	struct phase *phase = find_phase(phases, *window);
	struct pmu *type = phase ? phase->type : busiest_type(*window);
	struct parts top __free(parts) = window_parts(*window, type, NULL);
	const struct record *end = phase ? phase_end(phase) : NULL;

	if (!is_known(&top) || all_work(*window) <= 0 || (!phase && !is_whole && phases->nr))
		return NULL;
	if (!phase) {
		phase = new_phase(phases);
		*phase = (struct phase){ type };
		new_array(phase->mean, top.nr);
	}
	phases->current = phase;
	phases->work += all_work(*window);
	add_work(phase, *window, &top);

	if (!phase->nr_levels) {
		add_level(phase, window, NULL);
	} else if (is_whole && !phase->at_end && same_text((*window)->node, end->event)) {
		renew_top(phase, *window);
		add_level(phase, window, end->event);
	}
	return phase;
}

struct phase *main_phase(struct phases *phases, const struct phase *other_than)
{
	struct phase *most = NULL;

	for (struct phase *phase = phases->phase; phase < phases->phase + phases->nr; phase++)
		if (phase != other_than && (!most || phase->work > most->work))
			most = phase;
	return most;
}

const struct record *phase_end(const struct phase *phase)
{
	for (size_t i = phase->nr_levels; i--;)
		if (phase->level[i].flagged)
			return phase->level[i].flagged;
	return NULL;
}

void free_phases(struct phases *phases)
{
	for (size_t i = 0; i < phases->nr; i++)
		free_phase(&phases->phase[i]);
}
