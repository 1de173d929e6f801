/* SPDX-License-Identifier: GPL-2.0 */
/* One value of one event in one place: what it is, and why it is not exact. Live or from a log. */
#ifndef NHM_RECORD_H
#define NHM_RECORD_H

#include "lib/record/value.h"
#include "lib/util/util.h"

#define NO_SOCKET	(-1)

/* As a record's decimals: it has as many as its size calls for. */
#define ANY_DECIMALS	(-1)

enum kind {
	KIND_UNKNOWN,		/* only in a log that does not say */
	KIND_COUNT,		/* it grows with time */
	KIND_RATE,		/* a count over the time */
	KIND_RATIO,
	NR_KINDS
};

/* Roles. That of one channel's traffic is the socket's, then ROLE_CHANNEL and a number. */
#define ROLE_SLOTS		"slots"
#define ROLE_STALLS		"stalls"
#define ROLE_EVIDENCE		"evidence"
#define ROLE_IPC		"ipc"
#define ROLE_MEMORY		"memory"
#define ROLE_MEMORY_READ	"memory-read"
#define ROLE_MEMORY_WRITE	"memory-write"
#define ROLE_CHANNEL		" channel "
#define ROLE_REMOTE		"remote-share"
#define ROLE_CACHE_MISS		"cache-miss"
#define ROLE_LATENCY		"latency"
#define ROLE_TASK_READ		"task-read"
#define ROLE_CPU_TIME		"cpu-time"	/* these two in a profile */
#define ROLE_TIME_SHARE		"time-share"

/* The reason of a value that is an estimate only because it has a standard error. */
#define WHY_SAMPLED		"it comes from samples"

/* Such a value is missing only if its error is above this share of it. The error is then kept. */
#define USABLE_ERROR		0.25

/* A record owns nothing. A text with nothing to say is NULL or empty, and such a value zeroed. */
struct record {
	double time;		/* seconds since the start; NaN if a log does not say */
	bool is_total;

	int socket;
	const char *target;
	const char *name;	/* of the process in @target; or of its pod, container or unit */
	const char *container;	/* that the process is in */

	const char *event, *unit;
	enum kind kind;
	const char *role;	/* what it stands for, so that no view needs to know its name */
	const char *parent, *label, *advice;

	struct value value;	/* with the reason */
	const char *estimate;	/* why its formula is an approximation, whatever else befell it */
	struct value num, den;	/* @value is the one over the other */
	struct value error;	/* the standard error of @value */

	bool repeated;		/* @value is from several runs of a command */
	unsigned int runs;	/* that gave a value */
	const long double *values;	/* one for each of @runs, or NULL */
	struct value stddev;
	bool has_command;
	unsigned int failed;	/* its runs that were cut short or killed, or did not exit with 0 */

	/* These are not logged. */
	int decimals;
	int depth;		/* in its tree; a part follows its parent */
	const char *core_type;	/* the PMU of a hybrid CPU that it is confined to */
	struct value share;	/* of its tree's root, where the two were counted together */
	bool has_share;
	bool has_threshold, flagged;	/* a condition says whether it matters; that holds */
	bool is_sum;		/* of multiples of events */
	bool has_parts;		/* it is one sum over another, though @num or @den may be missing */
	bool mixed;		/* it relates counts from different stretches of time */
	bool was_idle;		/* it is missing, but no time was lost: the task slept */
};

/* The records of one interval, or the totals. A table keeps its layout while their number stays. */
struct records {
	struct record *record;
	size_t nr;
	struct record *so_far;	/* for Prometheus: the same rows, over all intervals up to this one */
	double time;
	bool is_total;
	bool lacks_parts;	/* some metric that was asked for is left out */
	struct names notes;	/* sentences about them all */
};

/* What a log says once, in its first record. */
enum fact { FACT_HOST, FACT_MACHINE, FACT_KERNEL, FACT_COMMAND, FACT_STARTED, NR_FACTS };

void free_records(struct records *records);

/* Its name in a tree. */
const char *record_label(const struct record *record);

/* Why its value is not exact, or NULL if it is. */
const char *record_reason(const struct record *record);

/*
 * The largest of the parts of @parent among @nr records of one place; for NULL, of those that have
 * no parent. There is none if a part is missing, if their units differ, or if there is only one.
 */
const struct record *largest_part(const struct record *record, size_t nr, const char *parent);

#endif /* NHM_RECORD_H */
