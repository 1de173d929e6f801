/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A made-up machine: sysfs and /proc in a temporary folder, and a kernel that hands out counters as
 * the real one does. Time passes only when a test says so, and events are never rotated.
 */
#ifndef FAKE_H
#define FAKE_H

#include <linux/perf_event.h>

#include "lib/count/session.h"
#include "check.h"

#define FAKE_CPUS	4
#define MS		NSEC_PER_MSEC

/* A task of that id is on CPU 0 while time passes, and in the cgroup "web" if there is one. */
#define FAKE_TASK	1000001

struct fake_event {
	struct perf_event_attr attr;
	int fd, task, cpu, leader;
	ino_t cgroup;
	bool on, failed, dead, frozen, running;
	uint64_t count, enabled_ns, running_ns;
};

extern struct fake {
	struct machine machine;
	int counters[FAKE_CPUS];	/* that others have not pinned */
	int unpinned;			/* how many of those others' unpinned CPU events would like */
	bool online[FAKE_CPUS];
	int threads;			/* in a core */
	uint64_t now_ns, asleep_ns;
	int opens[64];			/* by type */
	int reads[FAKE_CPUS];
	void (*on_open)(const struct fake_event *event);
} fake;

/* Two sockets of two CPUs, with four counters each. */
void fake_init(int threads);

/* The text comes first. The folders on the way are made. */
__printf(2, 3) void fake_file(const char *text, const char *fmt, ...);

/* A PMU of sockets, on the CPUs of @cpumask. */
void fake_pmu(const char *name, int type, const char *cpumask);

void fake_set_online(int cpu, bool online);
void fake_make_cgroup(void);
void fake_remove_cgroup(void);
void fake_suspend(void);

/* Lets time pass, in which each event that has a counter counts its config for each microsecond. */
void fake_run(uint64_t ns);

/* How many open events of @config follow @task. */
int fake_count_open(int task, uint64_t config);

/* Prepares a session for events and metrics, of which the latter are from the text @file. */
int fake_prepare(struct session *session, const char *list, const char *file, struct problem *problem);

/* That, and then opens and starts it, on FAKE_TASK if the target is a command. */
void fake_start(struct session *session, const char *list, const char *file);

/* Lets @ns pass, tending the session as the command does, and ends an interval. */
void fake_interval(struct session *session, uint64_t ns);

const struct record *fake_record(struct session *session, enum span span, const char *event, int socket);

/* Its value and quality, and then any reason. It lasts until the next call. */
const char *fake_value(struct session *session, enum span span, const char *event, int socket);

#endif
