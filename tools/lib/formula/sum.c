// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a kernel formula of a sum, whose events may have scales of their own.
 *
 * An event such as uncore_imc_0/cas_count_read/ counts cache lines, and its .scale and .unit
 * files make perf show MiB. The kernel adds raw counts, and a metric has a single scale. So
 * the events are brought to one unit, and then to one scale of which each has a whole multiple.
 */
#include <math.h>

#include "lib/formula/lists.h"
#include "lib/formula/sum.h"

/* How much finer than its finest event a metric's scale may be. */
#define MAX_DIVISOR	10000

#define RAW_HINT	"give the metric a scale to use the raw counts"

/* 0 if @unit is no amount of data. */
static double bytes_in(const char *unit)
{
	static const struct {
		const char *name;
		double bytes;
	} units[] = {
		{ "B", 1 }, { "Byte", 1 }, { "Bytes", 1 },
		{ "kB", 1e3 }, { "MB", 1e6 }, { "GB", 1e9 },
		{ "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(unit, units[i].name))
			return units[i].bytes;
	return 0;
}

static bool is_whole(double number)
{
	return number > 0.5 && fabs(number - round(number)) < number * 1e-13;
}

/* Whether one of its multipliers, or their product, is @number. */
static bool has_multiplier(const struct operand *operand, double number)
{
	if (number < 2 || !is_whole(number))
		return false;
	for (const struct factor *factor = &operand->factor; factor; factor = factor->outer)
		if (factor->by == round(number))
			return true;
	return fabs(operand->coefficient) == round(number);
}

/* The unit that all operands share, or can be converted to. */
static const char *common_unit(const struct operand *operand, size_t nr)
{
	const char *unit = operand[0].formula.unit;

	for (size_t i = 1; i < nr; i++) {
		const char *other = operand[i].formula.unit;

		if (!strcasecmp(unit, other))
			continue;
		if (!bytes_in(unit) || !bytes_in(other))
			return "";
		unit = "Bytes";
	}
	return unit;
}

bool any_scaled(const struct operand *operand, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (operand[i].formula.scale != 1)
			return true;
	return false;
}

/* Plain counts take any unit that the author gives them, unless others beside them are scaled. */
static int convert_units(struct operand *operand, size_t nr, const char *unit,
			 struct problem *problem)
{
	const struct operand *stranger = NULL;

	for (size_t i = 0; i < nr; i++) {
		struct formula *part = &operand[i].formula;
		double conversion = bytes_in(unit) ? bytes_in(part->unit) / bytes_in(unit) : 0;

		/* In "1048576 * cas_count_read" the author has turned MiB into bytes. */
		if (conversion)
			part->scale *= has_multiplier(&operand[i], conversion) ? 1 : conversion;
		else if (strcasecmp(part->unit, unit) && !stranger)
			stranger = &operand[i];
	}
	if (!stranger || !any_scaled(operand, nr))
		return 0;
	return fail_at(problem, stranger->offset,
		       "cannot fold the scales: this event is in %s, and the sum in %s; " RAW_HINT,
		       *stranger->formula.unit ? stranger->formula.unit : "plain counts",
		       *unit ? unit : "plain counts");
}

bool drop_restated_scales(struct operand *operand, size_t nr)
{
	bool any = false;

	for (size_t i = 0; i < nr; i++) {
		const struct formula *part = &operand[i].formula;

		if (part->scale == 1 || !has_multiplier(&operand[i], part->scale * bytes_in(part->unit)))
			continue;
		operand[i].formula.scale = 1;
		snprintf(operand[i].formula.unit, UNIT_SIZE, "Bytes");
		any = true;
	}
	return any;
}

int unify_units(struct operand *operand, size_t nr, char unit[UNIT_SIZE], struct problem *problem)
{
	if (!*unit)
		snprintf(unit, UNIT_SIZE, "%s", common_unit(operand, nr));
	if (!*unit && any_scaled(operand, nr))
		memcpy(unit, operand[0].formula.unit, UNIT_SIZE);
	return convert_units(operand, nr, unit, problem);
}

/* What one count of the operand's terms adds to the sum, apart from its coefficient. */
static double worth(const struct operand *operand)
{
	return operand->formula.scale * operand->fraction * operand->per_count;
}

static bool divides_all(const struct operand *operand, size_t nr, double scale)
{
	for (size_t i = 0; i < nr; i++) {
		double ratio = worth(&operand[i]) / scale;

		if (!is_whole(ratio) || ratio > -(double)DERIVED_MIN_COEFFICIENT)
			return false;
	}
	return true;
}

static int share_scale(const struct operand *operand, size_t nr, double *scale,
		       struct problem *problem)
{
	const struct operand *finest = operand;

	for (size_t i = 1; i < nr; i++)
		if (worth(&operand[i]) < worth(finest))
			finest = &operand[i];

	for (int divisor = 1; divisor <= MAX_DIVISOR; divisor++) {
		*scale = worth(finest) / divisor;
		if (divides_all(operand, nr, *scale))
			return 0;
	}
	return fail_at(problem, finest->offset,
		       "cannot fold the scales: no 32-bit multipliers relate %g to the others; %s",
		       worth(finest), RAW_HINT);
}

static int merge(struct formula *sum, const struct operand *operand, struct problem *problem)
{
	double coefficient = operand->coefficient * round(worth(operand) / sum->scale);
	const struct formula *part = &operand->formula;

	if (operand->obstacle)
		return fail_at(problem, operand->offset, "%s", operand->obstacle);
	if (part->per_socket != sum->per_socket)
		return fail_at(problem, operand->offset,
			       "events of a socket and events of a task or CPU cannot be added up");

	for (size_t i = 0; i < part->nr; i++) {
		int ret = -ERANGE;

		if (fabs(coefficient) <= -(double)DERIVED_MIN_COEFFICIENT)
			ret = formula_add(sum, (int64_t)coefficient * part->term[i].coefficient,
					  &part->term[i].encoding);
		if (ret == -E2BIG)
			return fail_at(problem, operand->offset,
				       "a kernel metric has at most %d terms",
				       sum->per_socket ? DERIVED_MAX_LIST_TERMS : DERIVED_MAX_TERMS);
		if (ret)
			return fail_at(problem, operand->offset,
				       "the multiplier does not fit in 32 bits");
	}
	return 0;
}

int sum_compile(struct machine *machine, const struct operand *operand, size_t nr,
		struct formula *formula, struct problem *problem)
{
	struct lists lists __free(lists) = {};

	if (nr && share_scale(operand, nr, &formula->scale, problem))
		return -1;
	formula->per_socket = nr && operand->formula.per_socket;
	for (size_t i = 0; i < nr; i++)
		if (merge(formula, &operand[i], problem))
			return -1;
	if (!formula->nr)
		return fail(problem, "the terms add up to nothing");
	if (formula->nr <= DERIVED_MAX_LISTS)
		return 0;
	lists = lists_of(machine, formula);
	return lists_check(&lists, formula->per_socket, problem);
}

void free_operands(struct operand *operand, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		free_formula(&operand[i].formula);
	free(operand);
}

struct operand event_operand(struct machine *machine, const struct event *event)
{
	struct operand operand = { .coefficient = 1, .fraction = 1, .per_count = 1 };
	struct event leader;

	operand.formula.scale = event->scale;
	operand.formula.per_socket = event_per_socket(event);
	memcpy(operand.formula.unit, event->unit, UNIT_SIZE);
	formula_add(&operand.formula, 1, &event->encoding);
	if (event->modifiers)
		operand.obstacle = "a modifier cannot be part of a kernel metric";
	if (event_needs_leader(machine, event, &leader))
		operand.obstacle = "this event counts only in a group, which a kernel metric lacks";
	return operand;
}
