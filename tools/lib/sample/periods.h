/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How many events lie between two samples. The kernel's frequency mode starts at a period of 1 in
 * each thread and on each CPU. These periods are fixed, and change only when counts call for it.
 */
#ifndef NHM_PERIODS_H
#define NHM_PERIODS_H

#include "lib/sample/samplers.h"

/* The kernel runs a clock's timer no more often. */
#define SHORTEST_CLOCK_PERIOD	10000

/* Samples of each event in a second of CPU time, if the user has not chosen. */
uint64_t default_frequency(const struct plan *plan);

/* @wanted, or less if the kernel would throttle that. */
uint64_t allowed_frequency(struct machine *machine, uint64_t wanted);

/* Before anything is known of its rate. */
uint64_t first_period(const struct event *event, uint64_t frequency);

/* The period that suits @reading, which is @period unless that is far off. */
uint64_t next_period(const struct event *event, uint64_t period, const struct reading *reading,
		     uint64_t frequency);

#endif /* NHM_PERIODS_H */
