// SPDX-License-Identifier: GPL-2.0
/* Reading a perf ring buffer. */
#include <sys/mman.h>

#include "test.h"

struct ring *ring_open(int fd, const struct perf_event_attr *attr, int pages)
{
	struct ring *ring = calloc(1, sizeof(*ring));

	CHECK(ring);
	ring->page = mmap(NULL, (pages + 1L) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);
	if (ring->page == MAP_FAILED)
		fail("mapping a ring buffer: %m");
	ring->sample_type = attr->sample_type;
	ring->read_format = attr->read_format;
	return ring;
}

void ring_close(struct ring *ring)
{
	MUST(munmap(ring->page, ring->page->data_offset + ring->page->data_size));
	free(ring);
}

const struct perf_event_header *ring_record(struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	const u64 *data = (void *)page + page->data_offset;
	const struct perf_event_header *header = (void *)ring->record;
	u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	u64 words = page->data_size / 8;

	if (head == tail)
		return NULL;
	memcpy(ring->record, &data[tail / 8 % words], sizeof(*header));
	CHECK_RANGE(header->size, sizeof(*header), head - tail);
	for (int i = 1; i < header->size / 8; i++)
		ring->record[i] = data[(tail / 8 + i) % words];
	__atomic_store_n(&page->data_tail, tail + header->size, __ATOMIC_RELEASE);

	ring->samples += header->type == PERF_RECORD_SAMPLE;
	ring->throttles += header->type == PERF_RECORD_THROTTLE;
	ring->unthrottles += header->type == PERF_RECORD_UNTHROTTLE;
	if (header->type == PERF_RECORD_LOST)
		ring->lost += ring->record[2];
	return header;
}

static const u64 *parse_values(const u64 *word, u64 format, struct sample *sample)
{
	int times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		    !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	int each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	if (!(format & PERF_FORMAT_GROUP)) {
		sample->nr_values = 1;
		sample->values[0] = *word;
		return word + times + each;
	}
	sample->nr_values = *word;
	CHECK_RANGE(sample->nr_values, 1, SAMPLE_MAX_VALUES);
	word += 1 + times;
	for (u64 i = 0; i < sample->nr_values; i++, word += each)
		sample->values[i] = *word;
	return word;
}

static void parse_sample(const struct ring *ring, struct sample *sample)
{
	const u64 *word = ring->record + 1;
	u64 type = ring->sample_type;

	if (type & PERF_SAMPLE_IDENTIFIER)
		sample->id = *word++;
	if (type & PERF_SAMPLE_IP)
		sample->ip = *word++;
	if (type & PERF_SAMPLE_TID) {
		sample->pid = *word;
		sample->tid = *word++ >> 32;
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = *word++;
	if (type & PERF_SAMPLE_ADDR)
		sample->addr = *word++;
	if (type & PERF_SAMPLE_ID)
		sample->id = *word++;
	if (type & PERF_SAMPLE_STREAM_ID)
		word++;
	if (type & PERF_SAMPLE_CPU)
		sample->cpu = *word++;
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *word++;
	if (type & PERF_SAMPLE_READ)
		word = parse_values(word, ring->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->nr_ips = *word++;
		sample->ips = word;
	}
}

bool ring_sample(struct ring *ring, struct sample *sample)
{
	const struct perf_event_header *header;

	while ((header = ring_record(ring))) {
		if (header->type == PERF_RECORD_SAMPLE) {
			*sample = (struct sample){ .misc = header->misc };
			parse_sample(ring, sample);
			return true;
		}
	}
	return false;
}

u64 ring_drain(struct ring *ring)
{
	u64 before = ring->samples;

	while (ring_record(ring))
		;
	return ring->samples - before;
}
