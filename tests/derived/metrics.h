/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of derived and derived_socket share. */
#ifndef METRICS_H
#define METRICS_H

#include "test.h"

#define DERIVED		PMU_DIR "/derived"
#define DERIVED_SOCKET	PMU_DIR "/derived_socket"

/* Core events that happen only when a test says so. */
#define ISSUED		0x010e
#define RETIRED		0x02c2
#define STALLED		0x01a2
/* ISSUED - RETIRED on the default machine */
#define WASTED		"derived/td_bad_spec/"

#define define(...)		file_write(DERIVED "/define", __VA_ARGS__)
#define define_socket(...)	file_write(DERIVED_SOCKET "/define", __VA_ARGS__)

/* For the calling task, and with open_family() for its children too. */
int open_task(const char *event);
int open_family(const char *event);
int open_member(const char *event, int leader);
/* A descriptor or -errno. */
int try_open(const char *event, pid_t pid, int cpu);

/* Micro-ops in user mode: on the calling CPU, or in a child that has ended. */
void uops(u64 issued, u64 retired);
void child_uops(int cpu, u64 issued, u64 retired);
/* Lines read from and written to a socket's DRAM. */
void dram(int socket, u64 reads, u64 writes);
void touch_pages(int pages);

pid_t fork_child(void);
void join_child(pid_t child);
void event_reset(int fd, unsigned long flags);

/* Enabled general counters, by their registers. */
int core_counters_in_use(int cpu);
int uncore_counters_in_use(int socket);

/* The same numbers for the same SEED. */
u64 random_below(u64 limit);

/* The count is @want, and the event ran for all the time it was enabled. */
#define CHECK_WHOLE(fd, want) ({				\
	struct event_count count__ = event_read_times(fd);	\
	CHECK_EQ(count__.value, want);				\
	CHECK_EQ(count__.enabled - count__.running, 0);		\
})

/* The count is @want, and from @low to @high ms show as not running. */
#define CHECK_MISSING(fd, want, low, high) ({					\
	struct event_count count__ = event_read_times(fd);			\
	CHECK_EQ(count__.value, want);						\
	CHECK_RANGE(count__.running, 0, count__.enabled - 1);			\
	CHECK_RANGE((count__.enabled - count__.running) / 1000000, low, high);	\
})

#endif
