/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rest of the module is written for the newest kernel; this header fills
 * in the older ones. Each HAVE_* is the answer of a file in probes/.
 */
#ifndef NHM_COMPAT_H
#define NHM_COMPAT_H

#include <linux/hrtimer.h>

#include "nhm_features.h"

#ifndef HAVE_HRTIMER_SETUP	/* until 6.13 */
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock_id, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock_id, mode);
	timer->function = function;
}
#endif

#endif /* NHM_COMPAT_H */
