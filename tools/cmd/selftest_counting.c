// SPDX-License-Identifier: GPL-2.0
/* The selftest's checks of counting: the clock's rate, and the bytes of a known copy. */
#include <emmintrin.h>
#include <math.h>
#include <sys/mman.h>

#include "cmd/selftest.h"

#define CLOCK_NS	(50 * NSEC_PER_MSEC)

/* Well beyond the uncore clocks that these parts were sold with, or are overclocked to. */
#define MIN_HERTZ	0.8e9
#define MAX_HERTZ	5e9

#define LINE_BYTES	64
#define COPY_BYTES	(32 << 20)	/* several times the largest L3 */
#define TOLERANCE	0.1

struct outcome check_clock(int socket, double *hertz)
{
	struct counter clock __free(counter) = {};
	int ret = open_uncore_event(&clock, "clockticks");
	struct value ticks;

	if (ret)
		return outcome(FAIL, "cannot open clockticks: %s", strerror(-ret));

	/* Spinning keeps the package out of the sleep states in which the clock may stop. */
	counter_start(&clock);
	spin_ns(CLOCK_NS);
	counter_stop(&clock);
	counter_read(&clock);
	ticks = counter_value(&clock, socket, SPAN_TOTAL);
	if (!is_exact(ticks))
		return outcome(FAIL, "the fixed counter is not free; see 'nhm-uncore status'");

	*hertz = ticks.amount / ticks.seconds;
	if (*hertz >= MIN_HERTZ && *hertz <= MAX_HERTZ)
		return outcome(PASS, "%.0f MHz", *hertz / 1e6);
	return outcome(FAIL, "%.0f MHz, outside %.0f to %.0f", *hertz / 1e6, MIN_HERTZ / 1e6,
		       MAX_HERTZ / 1e6);
}

/* Touches the pages from here, which puts them on this socket, and empties the caches of them. */
static void prepare(char *buffer, size_t size)
{
	for (size_t at = 0; at < size; at += LINE_BYTES)
		buffer[at] = 1;
	_mm_mfence();
	for (size_t at = 0; at < size; at += LINE_BYTES)
		_mm_clflush(buffer + at);
	_mm_mfence();
}

/*
 * One read and one write of memory for each line. An ordinary store would first read its line,
 * and then stay in the cache for an unknown time; a non-temporal one does neither.
 */
static void copy(char *to, const char *from)
{
	for (size_t at = 0; at < COPY_BYTES; at += LINE_BYTES) {
		_mm_prefetch(from + at, _MM_HINT_NTA);
		for (size_t i = at; i < at + LINE_BYTES; i += sizeof(long long))
			_mm_stream_si64((long long *)(to + i), *(const long long *)(from + i));
	}
	_mm_sfence();
}

static int count_copy(struct counter *reads, struct counter *writes)
{
	char *buffer = mmap(NULL, 2 * COPY_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (buffer == MAP_FAILED)
		return -errno;
	prepare(buffer, 2 * COPY_BYTES);

	counter_start(reads);
	counter_start(writes);
	copy(buffer + COPY_BYTES, buffer);
	counter_stop(reads);
	counter_stop(writes);

	counter_read(reads);
	counter_read(writes);
	munmap(buffer, 2 * COPY_BYTES);
	return 0;
}

static double bytes(const struct counter *counter, int socket)
{
	return counter_value(counter, socket, SPAN_TOTAL).amount * LINE_BYTES;
}

/* All sockets count: with node interleaving or numa=off, the pages may be anywhere. */
struct outcome check_memory(int socket)
{
	struct counter reads __free(counter) = {};
	struct counter writes __free(counter) = {};
	double read, written, here;
	int ret;

	if (!pmu_alias(pmu_find(SOCKET_PMU), "mem_bytes"))
		return outcome(SKIP, "this model's uncore does not see its memory controller");
	ret = open_uncore_event(&reads, "qmc_normal_reads_any") ?:
	      open_uncore_event(&writes, "qmc_writes_full_any") ?: count_copy(&reads, &writes);
	if (ret)
		return outcome(FAIL, "cannot count the copy: %s", strerror(-ret));
	if (!is_exact(counter_value(&reads, NO_SOCKET, SPAN_TOTAL)) ||
	    !is_exact(counter_value(&writes, NO_SOCKET, SPAN_TOTAL)))
		return outcome(FAIL, "two counters are not free; see 'nhm-uncore status'");

	read = bytes(&reads, NO_SOCKET);
	written = bytes(&writes, NO_SOCKET);
	here = bytes(&reads, socket) + bytes(&writes, socket);
	return outcome(fmax(fabs(read - COPY_BYTES), fabs(written - COPY_BYTES)) >
		       TOLERANCE * COPY_BYTES ? FAIL : PASS,
		       "copied %d bytes: %.0f read, %.0f written, %.0f%% on this socket",
		       COPY_BYTES, read, written, here ? 100 * here / (read + written) : 0);
}
