/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a flame graph's page. */
#ifndef NHM_FLAME_H
#define NHM_FLAME_H

#include "cli/stacks/call_tree.h"

/* More would take a browser seconds to load. */
#define FLAME_MAX_FRAMES	100000

extern const char flame_style[], flame_script[];

/* Frames whose total is at most this are left out. It is 0 unless there are too many. */
double flame_cutoff(const struct call_tree *tree);

/* The JSON that flame.js draws. */
void flame_write_data(FILE *out, const struct stacks *stacks, const struct call_tree *tree,
		      double cutoff);

#endif /* NHM_FLAME_H */
