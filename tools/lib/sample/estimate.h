/* SPDX-License-Identifier: GPL-2.0 */
/* From the samples of some stacks to each item's value there, with its standard error. */
#ifndef NHM_ESTIMATE_H
#define NHM_ESTIMATE_H

#include "lib/sample/profile.h"

#define WHY_FEW_SAMPLES	"too few samples"

struct estimate {
	struct value value;	/* missing if it is too uncertain to use */
	double error;		/* NaN if it is unknown */
};

/* Sets @out for each item of the selection. @counts are as in samples.h, or NULL for the whole run. */
void estimate_items(const struct profile *profile, const double *counts, struct estimate *out);

/* The share that @counts have of the whole run's @item, in percent. The item must be a count. */
struct estimate estimate_share(const struct profile *profile, const double *counts,
			       const struct item *item);

/* The value of @item however uncertain it is, to sort by. */
double estimate_amount(const struct profile *profile, const double *counts, const struct item *item);

/* If @item is a sum of events, what each of a stack's counts adds to it; else NULL. To be freed. */
double *estimate_weights(const struct profile *profile, const struct item *item);

#endif /* NHM_ESTIMATE_H */
