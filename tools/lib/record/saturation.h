/* SPDX-License-Identifier: GPL-2.0 */
/* For how much of the time each socket's memory was near its peak. A mean hides bursts. */
#ifndef NHM_SATURATION_H
#define NHM_SATURATION_H

#include "lib/record/record.h"

/* The label of a record with the first role is "of the measured peak" or "of the given peak". */
#define ROLE_PEAK_SHARE		"peak-share"
#define ROLE_PEAK		"peak"
#define ROLE_NEAR_PEAK		"near-peak"

/* An interval is near the peak from this share on, in percent. */
#define NEAR_PEAK		80

/* A zeroed one is ready. */
struct saturation {
	struct socket_times *socket;
	size_t nr;
	struct records records;
};

/* Takes one interval of @seconds, from its records with ROLE_PEAK_SHARE. */
void saturation_add(struct saturation *saturation, const struct records *interval, double seconds);

/* In percent of all intervals so far. It is partial if some had no share of the peak. */
struct value saturation_near(const struct saturation *saturation, int socket);

/*
 * @records, which are the total or the last interval taken, with mem_near_peak_share after each
 * share of the peak. They last until the next call, and no longer than @records.
 */
const struct records *saturation_records(struct saturation *saturation,
					 const struct records *records);

void free_saturation(struct saturation *saturation);

#endif /* NHM_SATURATION_H */
