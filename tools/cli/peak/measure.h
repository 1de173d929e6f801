/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NHM_PEAK_MEASURE_H
#define NHM_PEAK_MEASURE_H

#include "cli/measure.h"

/* @job's measurer selects mem_bandwidth. Prints and keeps the peaks; returns an exit status. */
int measure_peak(struct job *job);

#endif /* NHM_PEAK_MEASURE_H */
