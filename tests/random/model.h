/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every open event should have counted. Nothing counts by itself in this
 * test, so the model knows all that happened. It does not predict which events
 * have a counter, but holds the kernel to its own account of that: an event
 * that claims to have run throughout must be exact, and any other may only
 * have missed something.
 */
#ifndef MODEL_H
#define MODEL_H

#include "test.h"

#define MAX_EVENTS	64
#define UNCORE_COUNTERS	8
#define CGROUP		"random"
/* Every sampling period divides this one. */
#define LONGEST_PERIOD	20000

/* The things that can happen. Metrics use only those before SIG_OTHER_UNCORE. */
enum signal_id {
	SIG_ISSUED,
	SIG_RETIRED,
	SIG_INSTRUCTIONS,
	SIG_FIRST_UNCORE,
	SIG_READS = SIG_FIRST_UNCORE,
	SIG_WRITES,
	SIG_L3_MISS,
	SIG_OTHER_UNCORE,
	SIG_FIRST_FILTERED = SIG_OTHER_UNCORE + 7,
	SIG_CLOCK = SIG_FIRST_FILTERED + 4,
	NR_SIGNALS
};

struct signal {
	const char *name;	/* of the event in nhm_uncore */
	u64 encoding;		/* of a core event */
	struct emu_event uncore;
};

extern const struct signal signals[NR_SIGNALS];

enum kind {
	UNUSED,
	COUNTER,		/* nhm_uncore */
	SAMPLER,
	SNAPSHOT,
	SOCKET_METRIC,
	METRIC,			/* derived, by name */
	GROUP_SPELLING,		/* derived: an operand or their sum */
	FOREIGN,		/* context switches, in a group with ours */
};

/* What the model expects of the next read. */
struct account {
	u64 value;
	s64 gain, loss;
};

struct event {
	enum kind kind;
	int fd;
	struct perf_event_attr attr;
	struct event *leader;	/* itself, outside a group */
	struct ring *ring;
	int weights[NR_SIGNALS];
	int socket, cpu;	/* what it is bound to, or -1 */
	int named_cpu;		/* in its open */
	u64 serial;		/* grows with each open */
	bool for_task, for_cgroup;
	bool enabled;
	bool was_enabled;	/* at some time since it was last read */
	bool ended;		/* its CPU or socket went offline */
	bool read_since_end;
	bool broken;		/* a sum that has lost an operand */
	bool takes_turns;	/* it has been in a group with an uncore event */
	bool had_children;
	bool seldom_read;	/* and so counts in long steps */

	struct event_count last;
	struct account own;
	struct account in_group;	/* for its leader's next read */
	double samples_due;	/* at most */
};

extern struct event events[MAX_EVENTS];
extern int cgroup_fd;
extern bool in_cgroup;

/* The first event in use from @slot on, or NULL. */
struct event *next_event(struct event *slot);

#define for_each_event(e) for (struct event *e = next_event(events); e; e = next_event(e + 1))

/* How many reads that should have moved were checked exactly, and against bounds. */
extern u64 exact_checks, bounded_checks;

/* From 0 to @limit - 1. */
u64 pick(u64 limit);
int pick_online_cpu(void);
/* One whose socket is online. */
int pick_socket(void);
int socket_online_cpus(int socket);

int nr_events(void);
bool is_counting(const struct event *event);
/* Does an older event with the same attributes count its socket, from another CPU? */
bool is_duplicate(const struct event *event);
/* Could this leader's group, with @newcomer, be on the counters at once? */
bool group_fits(const struct event *leader, const struct event *newcomer);
/* Is there room for it beside everything else that is open? */
bool has_room(const struct event *event);
bool has_spare_counter(int socket);

/* Record that @n happened on a socket, or on a CPU in this task or a child. */
void model_happened(enum signal_id signal, int where, u64 n, bool in_child);
/* Make that happen, and record it: on a socket, on this CPU, or in a child on any. */
void uncore_happens(enum signal_id signal, int socket, u64 n);
void core_happens(enum signal_id signal, u64 n);
void child_happens(enum signal_id signal, u64 n);
/* Read and check it. Returns whether it ran throughout since the last time. */
bool model_check(struct event *event);
/* Check the samples that have arrived, and return their number. */
u64 model_check_samples(struct event *event);
void model_reset(struct event *event);
void model_set_enabled(struct event *event, bool enabled);
void close_event(struct event *event);
void close_group(struct event *leader);

/* open.c */
void op_open_counter(void);
void op_open_copy(void);
void op_open_sibling(void);
void op_open_foreign_leader(void);
void op_open_foreign_member(void);
void op_open_sampler(void);
void op_open_snapshot(void);
void op_open_metric(void);
void op_open_group_spelling(void);
void op_open_invalid(void);
void op_open_noise(void);
void op_define(void);
void op_undefine(void);

/* rules.c */
void op_falling_sum(void);
void op_foreign_clock(void);

/* disturb.c */
void op_hotplug(void);
void op_socket(void);
void op_suspend(void);
void op_cgroup(void);
void op_unload(void);
void op_large_group(void);
void note_references(void);
void check_references(bool nothing_open);

#endif
