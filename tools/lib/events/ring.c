// SPDX-License-Identifier: GPL-2.0
/* The buffer that the kernel writes an event's records to. */
#include <sys/mman.h>
#include <unistd.h>

#include "lib/events/ring.h"

int ring_open(struct ring *ring, int fd, size_t bytes, bool overwrite)
{
	int protection = overwrite ? PROT_READ : PROT_READ | PROT_WRITE;
	void *page = mmap(NULL, getpagesize() + bytes, protection, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return -errno;
	*ring = (struct ring){ .page = page };
	return 0;
}

void ring_close(struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, ring->page->data_offset + ring->page->data_size);
	free(ring->joined);
	*ring = (struct ring){};
}

uint64_t ring_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

const void *ring_at(const struct ring *ring, uint64_t position)
{
	return (void *)ring->page + ring->page->data_offset + position % ring->page->data_size;
}

/* Sizes are multiples of eight, so a header is never split. */
const struct perf_event_header *ring_next(struct ring *ring)
{
	const void *data = (void *)ring->page + ring->page->data_offset;
	size_t offset = ring->tail & (ring->page->data_size - 1), room = ring->page->data_size - offset;
	const struct perf_event_header *record = data + offset;

	ring->tail += record->size;
	if (record->size <= room)
		return record;
	ring->joined = must(realloc(ring->joined, record->size));
	memcpy(mempcpy(ring->joined, record, room), data, record->size - room);
	return ring->joined;
}

void ring_release(struct ring *ring)
{
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
