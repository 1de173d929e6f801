// SPDX-License-Identifier: GPL-2.0
/* The selftest's checks of counting: the clock's rate, and the bytes of a known copy. */
#include <math.h>
#include <sys/mman.h>

#include "cli/measure.h"
#include "cli/selftest/uncore.h"

#define CLOCK_NS	(50 * NSEC_PER_MSEC)

/* Well beyond the uncore clocks that these parts were sold with, or are overclocked to. */
#define MIN_HERTZ	0.8e9
#define MAX_HERTZ	5e9

#define COPY_BYTES	(32 << 20)	/* several times the largest L3 */
#define TOLERANCE	0.1

static int select_list(struct job *job, struct problem *problem)
{
	return select_events(&job->session.selection, job->events.name[0], problem);
}

/* Opens the events of @list on every socket. Returns 0 or a negative number. */
static int open_events(struct job *job, const char *list, struct problem *problem)
{
	static const struct measurer measurer = { .select = select_list };

	*job = (struct job){ &measurer, .session.target.kind = TARGET_CPUS, .view = &table_view };
	names_add_copy(&job->events, list);
	return job_prepare(job, problem) ?: session_open(&job->session, 0, false, problem);
}

static void stop(struct job *job)
{
	session_read(&job->session, true, 0);
	session_records(&job->session, SPAN_TOTAL);
}

/* The count of the @nth event on @socket, or on all; NaN unless it is exact. */
static double count_of(const struct job *job, size_t nth, int socket)
{
	const struct records *records = &job->session.results.records;
	double sum = 0;

	for (const struct record *row = records->record; row < records->record + records->nr; row++)
		if (row->event == job->session.selection.item[nth].name &&
		    (socket == NO_SOCKET || socket == row->socket))
			sum += is_exact(row->value) ? row->value.amount : NAN;
	return sum;
}

struct outcome check_clock(int socket, double *hertz)
{
	struct job job __free(job) = {};
	struct problem problem;

	if (open_events(&job, UNCORE_PMU "/clockticks/D,duration_time", &problem))
		return outcome(FAIL, "cannot open %.140s", problem.text);

	/* Spinning keeps the package out of the sleep states in which the clock may stop. */
	session_start(&job.session);
	spin_ns(CLOCK_NS);
	stop(&job);
	if (isnan(count_of(&job, 0, socket)))
		return outcome(FAIL, "the fixed counter is not free; see 'nhm-uncore status'");

	*hertz = count_of(&job, 0, socket) / count_of(&job, 1, socket) * NSEC_PER_SEC;
	if (*hertz >= MIN_HERTZ && *hertz <= MAX_HERTZ)
		return outcome(PASS, "%.0f MHz", *hertz / 1e6);
	return outcome(FAIL, "%.0f MHz, outside %.0f to %.0f", *hertz / 1e6, MIN_HERTZ / 1e6,
		       MAX_HERTZ / 1e6);
}

#ifdef __x86_64__
#include <emmintrin.h>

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

static int count_copy(struct job *job)
{
	char *buffer = mmap(NULL, 2 * COPY_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (buffer == MAP_FAILED)
		return -errno;
	prepare(buffer, 2 * COPY_BYTES);

	session_start(&job->session);
	copy(buffer + COPY_BYTES, buffer);
	stop(job);
	munmap(buffer, 2 * COPY_BYTES);
	return 0;
}
#else
static int count_copy(struct job *job)
{
	return -EOPNOTSUPP;
}
#endif

/* All sockets count: with node interleaving or numa=off, the pages may be anywhere. */
struct outcome check_memory(int socket)
{
	struct job job __free(job) = {};
	struct problem problem;
	double read, written, here;
	int ret;

	if (!pmu_alias(pmu_find(this_machine(), SOCKET_PMU), "mem_bytes"))
		return outcome(SKIP, "this model's uncore does not see its memory controller");
	if (open_events(&job, UNCORE_PMU "/qmc_normal_reads_any/D,"
			UNCORE_PMU "/qmc_writes_full_any/D", &problem))
		return outcome(FAIL, "cannot count %.140s", problem.text);
	ret = count_copy(&job);
	if (ret)
		return outcome(FAIL, "cannot count the copy: %s", strerror(-ret));

	read = LINE_BYTES * count_of(&job, 0, NO_SOCKET);
	written = LINE_BYTES * count_of(&job, 1, NO_SOCKET);
	here = LINE_BYTES * (count_of(&job, 0, socket) + count_of(&job, 1, socket));
	if (isnan(read + written))
		return outcome(FAIL, "two counters are not free; see 'nhm-uncore status'");
	return outcome(fmax(fabs(read - COPY_BYTES), fabs(written - COPY_BYTES)) >
		       TOLERANCE * COPY_BYTES ? FAIL : PASS,
		       "copied %d bytes: %.0f read, %.0f written, %.0f%% on this socket",
		       COPY_BYTES, read, written, here ? 100 * here / (read + written) : 0);
}
