/* SPDX-License-Identifier: GPL-2.0 */
/* A child process for parsing somebody else's file, without privileges and within limits. */
#ifndef NHM_SYMBOLS_WORKER_H
#define NHM_SYMBOLS_WORKER_H

#include "lib/util/util.h"

struct worker {
	void (*work)(struct worker *worker, void *data);
	void *data;
	int input;		/* the only one of the caller's descriptors that it keeps */
	int root;		/* for worker_open_elf(), or -1 */
	unsigned int patience_ms;

	/* For @work. */
	FILE *output;
	int socket;
};

/* Returns all that the work wrote, which is not to be trusted; or NULL if it did not finish. */
void *worker_run(struct worker *worker, size_t *size, struct problem *problem);

/*
 * For the work: has the parent open an ELF file, in @root or else in the parent's own root, as the
 * worker may lack the right. Returns a descriptor or -1.
 */
int worker_open_elf(struct worker *worker, bool in_root, const char *path);

#endif /* NHM_SYMBOLS_WORKER_H */
