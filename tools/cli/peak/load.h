/* SPDX-License-Identifier: GPL-2.0 */
/* A thread on each of some CPUs, each of which streams over memory of its own node. */
#ifndef NHM_PEAK_LOAD_H
#define NHM_PEAK_LOAD_H

#include "cli/loops.h"

enum stream { STREAM_READS, STREAM_MIX };

struct load;

/* Returns once all threads stream reads, over @size bytes together. NULL after a failure. */
struct load *load_start(const struct ids *cpus, size_t size, struct problem *problem);
void load_set(struct load *load, enum stream stream);

/* How many bytes the threads have gone over. */
uint64_t load_progress(const struct load *load);

/* Ends the threads. */
void free_load(struct load **load);

#endif /* NHM_PEAK_LOAD_H */
