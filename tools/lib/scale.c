// SPDX-License-Identifier: GPL-2.0
/*
 * Folds the scales of a metric's events into its formula.
 *
 * An event such as uncore_imc_0/cas_count_read/ counts cache lines, and its .scale and .unit
 * files make perf show MiB. The kernel adds raw counts, and a metric has a single scale. So
 * the events are brought to one unit, and then to one scale of which each has a whole multiple.
 */
#include <math.h>

#include "lib/metric.h"

/* How much finer than its finest event a metric's scale may be. */
#define MAX_DIVISOR	1000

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

/* In "64 * cas_count_read" the author has applied the scale already. */
static bool restates_scale(const struct operand *operand)
{
	double bytes = operand->formula.scale * bytes_in(operand->formula.unit);

	return operand->formula.scale != 1 && bytes > 1 && is_whole(bytes) &&
	       is_whole(llabs(operand->coefficient) / bytes);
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

static bool any_scaled(const struct operand *operand, size_t nr)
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

		if (bytes_in(part->unit) && bytes_in(unit))
			part->scale *= bytes_in(part->unit) / bytes_in(unit);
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

static bool divides_all(const struct operand *operand, size_t nr, double scale)
{
	for (size_t i = 0; i < nr; i++) {
		double ratio = operand[i].formula.scale / scale;

		if (!is_whole(ratio) || ratio * llabs(operand[i].coefficient) > -(double)INT32_MIN)
			return false;
	}
	return true;
}

static int share_scale(struct operand *operand, size_t nr, double *scale, struct problem *problem)
{
	const struct operand *finest = operand;

	for (size_t i = 1; i < nr; i++)
		if (operand[i].formula.scale < finest->formula.scale)
			finest = &operand[i];

	for (int divisor = 1; divisor <= MAX_DIVISOR; divisor++) {
		*scale = finest->formula.scale / divisor;
		if (!divides_all(operand, nr, *scale))
			continue;
		for (size_t i = 0; i < nr; i++)
			if (operand[i].coefficient)
				operand[i].coefficient *= llround(operand[i].formula.scale / *scale);
		return 0;
	}
	return fail_at(problem, finest->offset,
		       "cannot fold the scales: no 32-bit multipliers relate %g to the others; %s",
		       finest->formula.scale, RAW_HINT);
}

static int fold(struct operand *operand, size_t nr, struct metric *metric, struct problem *problem)
{
	struct formula *formula = &metric->formula;

	for (size_t i = 0; i < nr; i++) {
		if (!restates_scale(&operand[i]))
			continue;
		operand[i].formula.scale = 1;
		snprintf(operand[i].formula.unit, UNIT_SIZE, "Bytes");
		metric->remark = "its multiplier already gives bytes, so the event's scale is left out";
	}
	if (!*formula->unit)
		snprintf(formula->unit, UNIT_SIZE, "%s", common_unit(operand, nr));
	if (!*formula->unit && any_scaled(operand, nr))
		memcpy(formula->unit, operand[0].formula.unit, UNIT_SIZE);

	return convert_units(operand, nr, formula->unit, problem) ?:
	       share_scale(operand, nr, &formula->scale, problem);
}

int fold_scales(struct operand *operand, size_t nr, struct metric *metric,
		struct problem *problem)
{
	struct formula *formula = &metric->formula;

	if (!formula->scale && fold(operand, nr, metric, problem))
		return -1;
	if (metric->field[FIELD_SCALE].text && any_scaled(operand, nr))
		metric->remark = "its scale applies to raw counts, in place of the events' scales";
	if (!*formula->unit)
		snprintf(formula->unit, UNIT_SIZE, "events");
	return 0;
}
