/* SPDX-License-Identifier: GPL-2.0 */
/* The records of a measurement: one for each item in each aggregate that has its events. */
#ifndef NHM_RESULTS_H
#define NHM_RESULTS_H

#include "lib/plan/evaluate.h"

#define SMT_CONSTANTS		(1U << CONSTANT_SMT_ON | 1U << CONSTANT_CORE_WIDE)
#define TOPOLOGY_CONSTANTS	(SMT_CONSTANTS | 1U << CONSTANT_NUM_CPUS_ONLINE | \
				 1U << CONSTANT_NUM_CORES | 1U << CONSTANT_NUM_DIES | \
				 1U << CONSTANT_NUM_PACKAGES)

/* One item of one aggregate. */
struct row {
	bool shown;
	size_t place;		/* among the records */
	long double *value;	/* of each run that gave it one */
	size_t nr;
	const char *stale;	/* why a run gave none, if that spoils the mean */
};

/* What counts are added up over, as perf stat aggregates them: a socket, a process and so on. */
struct aggr {
	int socket, order;
	char *target;		/* such as pid:1, or NULL */
	const char *name;	/* of a cgroup's pod, container or unit, or NULL */
	double seconds;		/* how long it was measured; NaN if unknown */
	unsigned int stale;	/* a bit for each constant that did not hold throughout */
	struct sum *sum;	/* for each counter */
	struct row *row;	/* for each item */
	struct kept *kept;	/* for each counter, over the runs */
	double kept_seconds;
};

/* A zeroed one with the first three set is ready. */
struct results {
	const struct selection *selection;
	const struct plan *plan;
	bool of_command;	/* a command's own counts stand beside those of sockets */

	struct value user_ns, system_ns;	/* of the command: missing until the caller sets them */
	bool has_command, repeated;
	unsigned int failed;	/* runs of that command */
	unsigned int runs;	/* that results_keep_run() has taken */
	struct records records;

	struct aggr **aggr;
	size_t nr_aggrs;
	struct map by_key;
	struct value *step;
	const char **waited;	/* why each group did, once that has been asked */
	double kept_user_ns, kept_system_ns;
};

#define for_each_aggr(results, each) \
	for (struct aggr **at = (results)->aggr, *each; \
	     at < (results)->aggr + (results)->nr_aggrs && (each = *at); at++)

/* What an item is, without a time, a place or a value. */
struct record describe_item(const struct selection *selection, const struct item *item);

/* The aggregate of that socket and target, which the first call adds. @order sorts a socket's. */
struct aggr *results_aggr(struct results *results, int socket, const char *target, int order);

/* The same for a target such as cpu:1, or for none if @kind is NULL. */
struct aggr *results_numbered(struct results *results, int socket, const char *kind, int number);

/* Leaves @counter without a value in any aggregate. */
void results_break(struct results *results, size_t counter, const char *reason);

/* Zeroes all sums, for the caller to add to them. */
void results_clear(struct results *results);

/* Adds the records that the sums call for. It comes before the rest, and after a new aggregate. */
void results_arrange(struct results *results);

/* Sets the records from the sums; or, for SPAN_SO_FAR, the copies that go with them. */
void results_update(struct results *results, enum span span, double time);

/* Takes the sums as one run of several; and sets the sums to the mean of those. */
void results_keep_run(struct results *results);
void results_average(struct results *results);

void free_results(struct results *results);

/* One of the ROLE_* of a record, or NULL. */
const char *metric_role(const struct metric *metric);

#endif /* NHM_RESULTS_H */
