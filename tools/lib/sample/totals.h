/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NHM_SAMPLE_TOTALS_H
#define NHM_SAMPLE_TOTALS_H

#include "lib/sample/profile.h"

/* From the last reading and the samples, sets all that profile_stop() promises. */
void settle_totals(struct profile *profile);

#endif /* NHM_SAMPLE_TOTALS_H */
