/* SPDX-License-Identifier: GPL-2.0 */
/* A result, and how far it can be trusted. */
#ifndef NHM_VALUE_H
#define NHM_VALUE_H

#include <math.h>
#include <stdbool.h>

enum span {
	SPAN_INTERVAL,		/* between the last two reads */
	SPAN_TOTAL,
	SPAN_SO_FAR,		/* the intervals added up: a total that later ones never revise */
};

struct value {
	long double amount;	/* scaled up if it was multiplexed; NaN after a division by zero */
	double counted;		/* share of the time; 0 means that @amount is unknown */
	bool estimate;		/* its formula is an approximation */
	const char *reason;	/* why it is partial or missing, in a few plain words, or NULL */
	bool ran;		/* one of its counters had time to count */
};

/* From best to worst. */
enum quality { QUALITY_EXACT, QUALITY_ESTIMATE, QUALITY_PARTIAL, QUALITY_MISSING, NR_QUALITIES };

extern const char * const quality_names[NR_QUALITIES];

static inline bool is_missing(struct value value)
{
	return value.counted == 0 || !isfinite(value.amount);
}

static inline enum quality quality_of(struct value value)
{
	if (is_missing(value))
		return QUALITY_MISSING;
	if (value.counted < 1)
		return QUALITY_PARTIAL;
	return value.estimate ? QUALITY_ESTIMATE : QUALITY_EXACT;
}

static inline bool is_exact(struct value value)
{
	return quality_of(value) == QUALITY_EXACT;
}

/* For a log, which gives the quality itself. The share that was counted is then only a token. */
static inline struct value value_with(long double amount, enum quality quality)
{
	static const double counted[NR_QUALITIES] = { 1, 1, 0.5, 0 };

	return (struct value){ amount, counted[quality], quality == QUALITY_ESTIMATE };
}

#endif /* NHM_VALUE_H */
