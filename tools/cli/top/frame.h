/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows of one span: a row for each process or cgroup, and one for the rest. */
#ifndef NHM_TOP_FRAME_H
#define NHM_TOP_FRAME_H

#include "cli/top/rows.h"
#include "lib/account/sources.h"
#include "lib/record/saturation.h"

/* In MB/s. All are local if the cores cannot tell. */
struct socket_reads {
	double local, remote;
};

/* The texts are safe to print. */
struct frame_row {
	uint64_t id;			/* 0 for the rest and the others */
	char *target, *name;		/* for its records */
	char *label;			/* for a table */
	char *container;		/* of a process, or NULL */
	char *path;			/* of a cgroup, or NULL */
	struct value *value;		/* for each item of the tasks' selection */
	struct value cpus;		/* how many it kept busy */
	struct value share;		/* of the DRAM bytes of all rows, in % */
	struct socket_reads *on_socket;	/* what it read on the CPUs of each of the frame's sockets */
};

/* A zeroed one with the first five set is ready, and empty. */
struct frame {
	const struct sources *sources;
	const struct account_kind *kind;
	struct grouping *grouping;
	struct saturation *saturation;
	const char *peak_advice;	/* if the sockets are counted and have no peak */
	bool has_names;			/* some row has had a pod, container or unit */

	enum span span;
	double seconds;			/* of the span; 0 until it has been filled */
	uint64_t lost_records;
	const char *why_partial;	/* if all rows are */
	struct records sockets;		/* not its own */
	const struct ids *socket_ids;	/* none without a peak */
	struct record *item;		/* what each of a row's values is */
	struct frame_row *row;
	size_t nr;

	/* These show only their reads from DRAM. The second has values only with chosen cgroups. */
	struct frame_row rest, others;
};

/* Once for each span. The sockets' records must be those of the same one. */
void frame_fill(struct frame *frame, const struct accounts *accounts, enum span span, double seconds);
void free_frame(struct frame *frame);

/* Missing if the machine lacks it. */
struct value frame_value(const struct frame *frame, const struct frame_row *row,
			 enum top_metric metric);

/* The sockets' records and then each row's. Their texts last as long as the frame. */
struct records frame_records(const struct frame *frame, double time);

/* As printable(), but a tab would move the cursor too. */
char *one_line(const char *text);

#endif /* NHM_TOP_FRAME_H */
