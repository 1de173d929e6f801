/* SPDX-License-Identifier: GPL-2.0 */
/* Decides what becomes of a metric that is defined: a kernel metric, or a formula that is kept. */
#ifndef NHM_DEFINER_H
#define NHM_DEFINER_H

#include "lib/formula/bind.h"
#include "lib/formula/registry.h"

/* One whose catalog has a machine is ready. Each file can use the metrics of those before it. */
struct definer {
	bool parts;		/* also make kernel metrics of the two sums of each ratio */
	struct catalog catalog;
	struct binder binder;
};

/* An empty file, for the caller to fill and pass to definer_compile(). */
struct metric_file *definer_new_file(struct definer *definer);

/* Both return 0 or a negative number. @definitions last until the next call. */
int definer_compile(struct definer *definer, struct metric_file *file,
		    struct definitions *definitions, struct problem *problem);
int definer_parts_of(struct definer *definer, const char *name, struct definitions *definitions,
		     struct problem *problem);

/* The shipped metrics that are to be kernel metrics on this machine. */
void definer_shipped(struct definer *definer, struct definitions *definitions);

void free_definer(struct definer *definer);

#endif /* NHM_DEFINER_H */
