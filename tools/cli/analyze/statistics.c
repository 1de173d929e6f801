// SPDX-License-Identifier: GPL-2.0
/* Whether two sets of measurements differ by more than they vary. Nothing here has a side effect. */
#include "cli/analyze/statistics.h"

/* An outlier is this many standard deviations from the median. */
#define OUTLIER_DEVIATIONS	4

/* The standard deviation of a normal distribution, over its median absolute deviation. */
#define DEVIATION_PER_MAD	1.4826

/* With more outliers than this share, chance may have decided which runs are the usual ones. */
#define FEW_OUTLIERS		0.25

/* From here on, more degrees of freedom move t by under a quarter of a percent. */
#define MAX_FREEDOM		1000

/* The chance that |t| is below sqrt(@freedom) * tan(@angle): Abramowitz and Stegun, 26.7.3 and 4. */
static double t_within(double angle, int freedom)
{
	double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

	for (int power = freedom % 2; power < freedom; power += 2) {
		if (power < freedom - 1)
			sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	sum *= sin(angle);
	return freedom % 2 ? (angle + sum) / M_PI_2 : sum;
}

double critical_t(double freedom, double alpha)
{
	int whole = fmin(fmax(floor(freedom + 1e-9), 1), MAX_FREEDOM);
	double low = 0, high = M_PI_2;

	for (int i = 0; i < 40; i++) {
		double middle = (low + high) / 2;

		*(t_within(middle, whole) < 1 - alpha ? &low : &high) = middle;
	}
	return sqrt(whole) * tan(high);
}

static int compare_values(const void *first, const void *second)
{
	long double a = *(const long double *)first, b = *(const long double *)second;

	return (a > b) - (a < b);
}

static long double *sorted_copy(const long double *value, size_t nr)
{
	long double *copy;

	qsort(memcpy(new_array(copy, nr), value, nr * sizeof(*value)), nr, sizeof(*copy),
	      compare_values);
	return copy;
}

static long double median(const long double *value, size_t nr)
{
	long double *sorted __free(array) = sorted_copy(value, nr);

	return (sorted[(nr - 1) / 2] + sorted[nr / 2]) / 2;
}

/* How far from @middle a value may be. At least half of them are within that. */
static long double reach(const long double *value, size_t nr, long double middle, long double size)
{
	long double *distance __free(array) = NULL;

	new_array(distance, nr);
	for (size_t i = 0; i < nr; i++)
		distance[i] = fabsl(value[i] - middle);
	return fmaxl(OUTLIER_DEVIATIONS * DEVIATION_PER_MAD * median(distance, nr),
		     OUTLIER_SHARE * fabsl(size));
}

struct sample_set describe_runs(const long double *value, size_t nr)
{
	long double middle = median(value, nr), far = reach(value, nr, middle, middle), squares = 0;
	struct sample_set set = { .low = middle - far, .high = middle + far };
	long double sum = 0;
	size_t kept = 0;

	/* Welford's method. */
	for (size_t i = 0; i < nr; i++) {
		long double change = value[i] - set.mean;

		sum += value[i];
		if (value[i] < set.low || value[i] > set.high)
			continue;
		set.mean += change / ++kept;
		squares += change * (value[i] - set.mean);
	}
	set.outliers = nr - kept;
	if (kept > 1) {
		double deviation = sqrtl(squares / (kept - 1));

		set.spread = (struct spread){ deviation / sqrt(kept), deviation, kept - 1 };
	}
	if (set.outliers > FEW_OUTLIERS * nr)
		set.spread.error = hypot(set.spread.error, sum / nr - set.mean);
	return set;
}

long double welch_margin(struct spread a, struct spread b)
{
	long double va = (long double)a.error * a.error, vb = (long double)b.error * b.error;

	if (!a.freedom && !b.freedom)
		return NAN;
	if (!a.freedom)
		return critical_t(b.freedom, SIGNIFICANCE) * hypotl(b.error, b.single);
	if (!b.freedom)
		return critical_t(a.freedom, SIGNIFICANCE) * hypotl(a.error, a.single);
	if (!(va + vb))
		return 0;
	return critical_t((va + vb) * (va + vb) / (va * va / a.freedom + vb * vb / b.freedom),
			  SIGNIFICANCE) * sqrtl(va + vb);
}

static double log_choices(double nr, double chosen)
{
	return lgamma(nr + 1) - lgamma(chosen + 1) - lgamma(nr - chosen + 1);
}

bool is_commoner(size_t a, size_t nr_a, size_t b, size_t nr_b)
{
	double chance = 0;

	for (size_t in_b = b; in_b <= MIN(a + b, nr_b); in_b++)
		chance += exp(log_choices(nr_b, in_b) + log_choices(nr_a, a + b - in_b) -
			      log_choices(nr_a + nr_b, a + b));
	return chance < SIGNIFICANCE;
}

/* On the scale of the test. */
struct round {
	long double change;	/* first, so that rounds sort as values do */
	long double value[2];
};

/* As many rounds go at each end as either end has outliers, since only an even cut is unbiased. */
static size_t rounds_to_trim(const struct round *round, size_t nr, long double size)
{
	long double *change __free(array) = NULL;
	long double middle, far;
	size_t cut = 0;

	new_array(change, nr);
	for (size_t i = 0; i < nr; i++)
		change[i] = round[i].change;
	middle = median(change, nr);
	far = reach(change, nr, middle, size);
	while (cut + 1 <= FEW_OUTLIERS * nr &&
	       (change[cut] < middle - far || change[nr - 1 - cut] > middle + far))
		cut++;
	return cut;
}

/* Of the trimmed mean, after Tukey and McLaughlin: a round that is cut counts as the nearest one. */
static long double trimmed_error(const struct round *round, size_t nr, size_t cut)
{
	long double mean = 0, squares = 0, kept = nr - 2 * cut;

	for (size_t i = 0; i < nr; i++) {
		long double value = round[MAX(cut, MIN(i, nr - 1 - cut))].change, step = value - mean;

		mean += step / (i + 1);
		squares += step * (value - mean);
	}
	return sqrtl(squares / kept / (kept - 1));
}

/* The machine's pace multiplies both values of a round, so it cancels in their logarithms. */
struct paired compare_rounds(const long double *a, const long double *b, size_t nr, double alpha)
{
	struct paired paired = {};
	long double mean[2] = {}, margin = NAN;
	bool logs = true;
	struct round *round;
	size_t cut;

	for (size_t i = 0; i < nr; i++)
		logs &= a[i] > 0 && b[i] > 0;
	new_array(round, nr);
	for (size_t i = 0; i < nr; i++) {
		/* From the first round, so that values that are all the same keep every digit. */
		round[i].value[0] = logs ? logl(a[i] / a[0]) : a[i] - a[0];
		round[i].value[1] = logs ? logl(b[i] / b[0]) : b[i] - b[0];
		round[i].change = round[i].value[1] - round[i].value[0];
	}
	qsort(round, nr, sizeof(*round), compare_values);
	cut = rounds_to_trim(round, nr, logs ? 1 : median(a, nr));
	paired.outliers = 2 * cut;
	for (size_t i = cut; i < nr - cut; i++)
		for (int side = 0; side < 2; side++)
			mean[side] += round[i].value[side] / (nr - 2 * cut);
	if (nr > 1)
		margin = critical_t(nr - 2 * cut - 1, alpha) * trimmed_error(round, nr, cut);
	free(round);

	paired.mean[0] = logs ? a[0] * expl(mean[0]) : a[0] + mean[0];
	paired.mean[1] = logs ? b[0] * expl(mean[1]) : b[0] + mean[1];
	paired.low = logs ? paired.mean[1] * expl(-margin) : paired.mean[1] - margin;
	paired.high = logs ? paired.mean[1] * expl(margin) : paired.mean[1] + margin;
	paired.margin = !logs ? margin : paired.mean[0] *
			fabsl(expm1l(paired.mean[1] < paired.mean[0] ? -margin : margin));
	return paired;
}
