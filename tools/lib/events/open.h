/* SPDX-License-Identifier: GPL-2.0 */
/* perf_event_open(), and what its errors mean. */
#ifndef NHM_OPEN_H
#define NHM_OPEN_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "lib/events/event.h"

/* Debian and Ubuntu add levels above this one, at which only CAP_SYS_ADMIN may open any event. */
#define PARANOID_UPSTREAM_MAX	2

/* Both return a descriptor or a negative errno. */
int perf_open(struct machine *machine, struct perf_event_attr *attr, pid_t task, int cpu,
	      int group);
int perf_open_cgroup(struct machine *machine, struct perf_event_attr *attr, int cgroup, int cpu,
		     int group);

/* An event that counts nothing, and whose time runs while its task does, or its CPU is online. */
int perf_open_dummy(struct machine *machine, pid_t task, int cpu);
uint64_t perf_time_enabled(struct machine *machine, int dummy);

struct perf_event_attr event_attr(const struct event *event);

/* Whether the kernel takes @event, on @cpu or else on this process: 0 or a negative errno. */
int event_try(struct machine *machine, const struct event *event, int cpu);

/* Whether this user may count whole CPUs and sockets; a task's time in the kernel; anything. */
bool may_count_cpus(struct machine *machine);
bool may_count_kernel(struct machine *machine);
bool may_count_own_tasks(struct machine *machine);
long perf_paranoid(struct machine *machine);

/* Whether @error says that the machine has no such event. Drivers differ in which they give. */
bool lacks_event(int error);

/* Why an event could not be opened, and what to do. */
const char *open_error_text(int error);

/* Whether @event was refused with @error since the cores have no counters at all. */
bool lacks_any_counter(struct machine *machine, const struct event *event, int error);

/* Has new threads inherit the event, but not child processes. That needs Linux 5.13, and its headers. */
bool perf_inherit_threads(struct perf_event_attr *attr);
bool can_inherit_threads(struct machine *machine);

/* Before Linux 6.2, a task's software and hardware events have a clock each, and the two drift. */
bool times_software_apart(struct machine *machine);

#endif /* NHM_OPEN_H */
