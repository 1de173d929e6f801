/* SPDX-License-Identifier: GPL-2.0 */
/* Counts one event through perf_event_open(), on every CPU, socket or task that it takes. */
#ifndef NHM_COUNTER_H
#define NHM_COUNTER_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "lib/event.h"

/* As a socket: a task, which has none; when asking for a value, all sockets together. */
#define NO_SOCKET	(-1)

enum span {
	SPAN_INTERVAL,		/* between the last two reads */
	SPAN_TOTAL,
	NR_SPANS
};

struct tally {
	int64_t count;
	uint64_t enabled;	/* nanoseconds, as the kernel reports them */
	int64_t running;	/* falls when the uncore driver discards a step */
	uint64_t absent;	/* time in which the event had ended, with its CPU */
};

struct slot {
	const struct event *event;
	int fd, cpu, socket;
	uint64_t last[3];	/* count, time enabled, time running */
	uint64_t last_ns;
	uint64_t starved_ns;	/* since it last ran */
	bool reopened;		/* by the last read */
	struct tally tally[NR_SPANS];
};

struct counter {
	/* Set by the caller before counter_open(). */
	struct events events;
	pid_t task;		/* follow it from its exec on; 0 for every CPU */
	const struct counter *leader;
	bool pinned;

	struct slot *slot;
	size_t nr_slots;
	struct ids sockets;
	uint64_t stopped_ns;
};

struct value {
	long double amount;	/* in the event's unit, scaled up if it was not always counted */
	double counted;		/* share of the time; 0 means that @amount is unknown */
	double seconds;		/* that @amount took */
	bool estimate;		/* its formula is an approximation */
};

static inline bool is_missing(struct value value)
{
	return value.counted == 0;
}

static inline bool is_exact(struct value value)
{
	return value.counted == 1 && !value.estimate;
}

int perf_open(struct perf_event_attr *attr, pid_t task, int cpu, int group);
struct perf_event_attr event_attr(const struct event *event);

/* Whether this user may count whole CPUs and sockets. */
bool may_count_cpus(void);

/* Resolves a spelling that the program itself supplies. Returns false if there is no such event. */
__printf(2, 3) bool counter_name(struct counter *counter, const char *fmt, ...);

/* Returns 0 or a negative errno, and then leaves nothing open. */
int counter_open(struct counter *counter);
void counter_close(struct counter *counter);
void free_counter(struct counter *counter);

/* Why counter_open() returned @error, and what to do. */
const char *counter_explain(int error);

/* Whether an open, pinned counter gets its hardware. */
bool counter_fits(struct counter *counter);

void counter_start(struct counter *counter);
void counter_stop(struct counter *counter);
void counter_read(struct counter *counter);
struct value counter_value(const struct counter *counter, int socket, enum span span);

/* @part / @whole, which is missing if either is, or if @whole is 0. */
struct value value_ratio(struct value part, struct value whole);
struct value value_sum(struct value a, struct value b);

#endif /* NHM_COUNTER_H */
