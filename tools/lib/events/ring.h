/* SPDX-License-Identifier: GPL-2.0 */
/* The buffer that the kernel writes an event's records to. */
#ifndef NHM_RING_H
#define NHM_RING_H

#include <linux/perf_event.h>

#include "lib/util/util.h"

/* A zeroed one is closed. */
struct ring {
	struct perf_event_mmap_page *page;
	uint64_t tail;		/* where the next record to be read starts */
	void *joined;		/* a copy of a record that wraps around */
};

/*
 * @bytes is a power of two, and whole pages. With @overwrite the kernel does not wait for room to be
 * released. Returns 0 or a negative errno.
 */
int ring_open(struct ring *ring, int fd, size_t bytes, bool overwrite);
void ring_close(struct ring *ring);

/* Where the kernel will put its next record. */
uint64_t ring_head(const struct ring *ring);

/* What stands at @position, up to the end of the buffer. */
const void *ring_at(const struct ring *ring, uint64_t position);

/* Takes the record at the tail, which must be before the head. It lasts until the next call. */
const struct perf_event_header *ring_next(struct ring *ring);

/* Gives the kernel back the room of the records that ring_next() has returned. */
void ring_release(struct ring *ring);

#endif /* NHM_RING_H */
