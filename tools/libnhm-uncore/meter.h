/* SPDX-License-Identifier: GPL-2.0 */
/* Counters that run all the time, and what they have counted during the passes of a region. */
#ifndef NHM_METER_H
#define NHM_METER_H

#include <linux/perf_event.h>

#include "lib/count/context.h"

struct reading {
	uint64_t count, enabled, running;
	enum {
		READ_TIMED,
		READ_UNTIMED,	/* the times are stale, but it has never waited for a counter */
		READ_FAILED,
	} kind;
};

struct source {
	int fd;
	struct perf_event_mmap_page *page;	/* NULL unless RDPMC is allowed */
	uint32_t limit;				/* the counters below it can be read on any core */
};

struct reader {
	struct source event;
	struct source clock;	/* of its type of core, on a hybrid CPU; else its fd is -1 */
	size_t counter;		/* of the plan */
	int socket;
	bool unbroken;
};

/* The groups of one thread, or those of the sockets: a reader for each member of each instance. */
struct meter {
	struct reader *reader;
	size_t nr;
};

/* What one reader has counted for one region. */
struct entry {
	struct reading start, end;
	struct tally timed;
	int64_t untimed;
	uint64_t steps, failures;	/* from one reading to the next */
};

/* @ctx is counting, and outlasts the meter. */
void meter_add(struct meter *meter, const struct context *ctx, bool rdpmc);

/* A child of fork() has the descriptors, but not the pages. */
void meter_close(struct meter *meter, bool inherited);

/* Only the thread that is counted may read a thread's meter. None of these three allocates. */
void meter_begin(const struct meter *meter, struct entry *entry);
void meter_end(const struct meter *meter, struct entry *entry);

/* Adds the step from start to end, which took @elapsed_ns if the meter is the sockets'. */
void meter_charge(const struct meter *meter, struct entry *entry, uint64_t elapsed_ns);

void entry_add(struct entry *sum, const struct entry *part);

/* As the command would have it. @missed passes were not measured at all. */
struct tally entry_tally(const struct entry *entry, uint64_t missed);

#endif /* NHM_METER_H */
