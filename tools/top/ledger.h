/* SPDX-License-Identifier: GPL-2.0 */
/* What each process or cgroup has used. When one ends, its parent takes all of that over. */
#ifndef NHM_LEDGER_H
#define NHM_LEDGER_H

#include <sys/queue.h>

#include "base/util.h"
#include "counting/value.h"

/* Of one counter. The times are in nanoseconds. */
struct usage {
	uint64_t count;
	uint64_t running;	/* in which it was counted */
	uint64_t wanted;	/* on CPUs that have the counter */
};

enum life {
	LIFE_RUNNING,
	LIFE_IN_DOUBT,		/* it may have ended */
	LIFE_ENDED,
	LIFE_SETTLED,		/* kept a little longer, for records that come late */
};

struct account {
	uint64_t id;		/* a process's, or a cgroup's inode; first, as the key of the tree */
	char *name;		/* NULL if it is not known */
	uint64_t parent;	/* of a process that has begun to exit */
	uint64_t exit_ns;	/* when it did, or 0 */
	enum life life;
	bool active;		/* it has run in this interval */

	LIST_ENTRY(account) in_active, in_ending;

	/* For SPAN_INTERVAL and SPAN_TOTAL, the latter without this interval. */
	uint64_t cpu_ns[2];
	struct usage *usage[2];	/* for each counter; NULL until it has run */
};

struct ledger;

/* What differs between processes and cgroups. */
struct account_kind {
	const char *plural;
	/* Brings the name of one that has run up to date. False if it may have ended. */
	bool (*look_up)(struct ledger *ledger, struct account *account);
	bool (*has_ended)(const struct ledger *ledger, const struct account *account);
	/* The id of the parent of one that has; 0 if it is not known. */
	uint64_t (*parent)(const struct ledger *ledger, const struct account *account);
};

extern const struct account_kind process_kind, cgroup_kind;

/* How complete the counts of a span are. */
struct coverage {
	uint64_t lost_records;
	uint64_t seen_ns, blind_ns;	/* time of CPUs in which it is known what ran, and is not */
	bool *shared;			/* for each counter: it did not run throughout */
};

struct ledger {
	const struct account_kind *kind;
	size_t nr_counters;
	void *tree;			/* of accounts, for tsearch() */
	size_t nr, nr_checked;		/* now, and when all were last known to exist */
	LIST_HEAD(, account) active, ending;
	struct account rest;		/* idle CPUs, and whatever cannot be charged to another */
	struct coverage coverage[2];

	/* For cgroups. */
	char *mount;
	bool at_root;			/* it shows the whole hierarchy */
	bool scanned;			/* in this interval */
};

void ledger_init(struct ledger *ledger, const struct account_kind *kind, size_t nr_counters);
void free_ledger(struct ledger *ledger);

struct account *ledger_find(const struct ledger *ledger, uint64_t id);
struct account *ledger_open(struct ledger *ledger, uint64_t id);

/* The same, made ready to be charged. Id 0 is the rest. */
struct account *ledger_use(struct ledger *ledger, uint64_t id);

void ledger_doubt(struct ledger *ledger, struct account *account);

/* Hands the accounts that have ended to their parents. */
void ledger_settle(struct ledger *ledger);

/* The same for one whose id has been given out again. */
void ledger_retire(struct ledger *ledger, struct account *account);

/* An interval ends with these two: the first names the active accounts, and the second settles. */
void ledger_look_up(struct ledger *ledger);
void ledger_end_interval(struct ledger *ledger);

/* Before the totals are listed: passes on those of all that have ended, and names the heirs. */
void ledger_finish(struct ledger *ledger);

/* Adds the interval to the totals; or drops it. */
void ledger_next_interval(struct ledger *ledger);
void ledger_restart(struct ledger *ledger);

/* Those that have run in @span, without the rest. The caller frees the array. */
struct account **ledger_list(const struct ledger *ledger, enum span span, size_t *nr);

/* In processes.c and cgroups.c: what the kernel's records tell. */
void process_started(struct ledger *ledger, uint64_t pid, uint64_t time);
void process_exiting(struct ledger *ledger, uint64_t pid, uint64_t parent, uint64_t time);
void cgroup_created(struct ledger *ledger, uint64_t id, const char *path);

/* Finds the hierarchy, and those that exist. Returns 0 or -1, and may add to @notes. */
int cgroups_open(struct ledger *ledger, struct names *notes, struct problem *problem);

#endif /* NHM_LEDGER_H */
