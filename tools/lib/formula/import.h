/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf's metrics as a metric file that needs no perf. */
#ifndef NHM_IMPORT_H
#define NHM_IMPORT_H

#include "lib/events/perf_list.h"

struct import {
	const char *pattern;	/* set by the caller: over names and groups, as for fnmatch(), folded */
	size_t nr_listed, nr_written, nr_left_out;
};

/* The metrics that match, and those that they use. NULL if "define" cannot be made to take them. */
char *import_metrics(struct import *import, const struct perf_list *list, struct problem *problem);

#endif /* NHM_IMPORT_H */
