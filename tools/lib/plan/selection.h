/* SPDX-License-Identifier: GPL-2.0 */
/* The events and metrics that one measurement is to report. */
#ifndef NHM_SELECTION_H
#define NHM_SELECTION_H

#include "lib/plan/target.h"
#include "lib/formula/bind.h"
#include "lib/record/record.h"

struct item {
	char *name;
	char unit[UNIT_SIZE];
	char role[32];			/* unless empty, in place of its metric's */
	int decimals;
	size_t node;			/* in the graph */
	size_t share;			/* with_shares: @node over the first item's */
	size_t threshold;		/* with @has_threshold: the node of its metric's condition */
	bool has_threshold;		/* whoever selects sets both, to have its records flagged */
	unsigned int constants;		/* a bit for each that its formula depends on */
	const struct metric *metric;	/* NULL unless a file describes it */

	bool is_event;			/* counted as it was spelt, and not planned */
	size_t braces;			/* the number of the {group} that it was written in, or 0 */
	unsigned int modifiers;		/* EVENT_PINNED and EVENT_WEAK */
	bool optional;			/* it came with a group, and is left out if it cannot apply */
	bool if_present;		/* with @optional: no message if the CPU lacks one of its events */
	bool prefers_pinned;		/* pin the events of all such items, if they fit */

	/* Set by selection_finish(). */
	const struct item *parent;
	int depth;
};

/* A zeroed one is empty. */
struct selection {
	struct catalog catalog;
	struct binder binder;
	struct item *item;
	size_t nr;
	struct map by_name;
	size_t nr_braces;
	bool with_shares;		/* set by selection_add_shares() */
	bool user_only;			/* the kernel's share is hidden from this user */
	struct item spare;		/* stands in for one that memory does not suffice for */
	struct names left_out;		/* a message for each item that is */
	struct names notes;		/* sentences to show with the totals */
};

/*
 * Each of these returns 0 or a negative number: -EEXIST for an event that is listed twice, and
 * -ENOENT for a metric that this machine lacks. Metric files come before all else.
 */
int select_file(struct selection *selection, const char *path, struct problem *problem);

/* A list as "perf stat -e" takes it. A name that is no event may be a metric. */
int select_events(struct selection *selection, const char *list, struct problem *problem);

/* Metrics and groups of metrics, separated by commas. */
int select_metrics(struct selection *selection, const char *list, struct problem *problem);
int select_metric(struct selection *selection, const char *name, struct problem *problem);

/* As an item that is left out if it cannot be counted. */
int select_optional(struct selection *selection, const struct metric *metric,
		    struct problem *problem);

/* A count that the caller has bound with binder_of(). */
void select_node(struct selection *selection, const char *name, size_t node);
struct binder *binder_of(struct selection *selection);

/* The metric @name on @pmu alone, as an optional item. */
int select_on_pmu(struct selection *selection, struct pmu *pmu, const char *name,
		  struct problem *problem);

/* The members that this machine has the events for. */
int select_group(struct selection *selection, const char *group, struct problem *problem);

/* Has each item counted together with the first, and also given as a share of it. */
void selection_add_shares(struct selection *selection);

/* Leaves out or refuses what cannot be counted for @target, and puts children after parents. */
int selection_finish(struct selection *selection, struct target *target, struct problem *problem);

void selection_leave_out(struct selection *selection, const char *name, const char *why);
void selection_drop(struct selection *selection, const struct item *item);

/* After items have moved. */
void selection_index(struct selection *selection);

/* The item lasts until the next is selected, or the selection is finished. */
struct item *selection_find(const struct selection *selection, const char *name);

void free_selection(struct selection *selection);

#endif /* NHM_SELECTION_H */
