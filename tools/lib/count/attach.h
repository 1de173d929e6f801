/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NHM_ATTACH_H
#define NHM_ATTACH_H

#include "lib/count/process.h"

/* Gives every thread of a running process its counters, once, and enabled. Returns 0 or -1. */
int attach_process(struct process *process, struct problem *problem);

#endif /* NHM_ATTACH_H */
