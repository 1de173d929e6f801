/* SPDX-License-Identifier: GPL-2.0 */
/* What each process or cgroup has used. When one ends, its parent takes all of that over. */
#ifndef NHM_TOP_ACCOUNTS_H
#define NHM_TOP_ACCOUNTS_H

#include <sys/queue.h>

/* Only programs use the accounts, and theirs does not return. */
#define uthash_fatal(...)	out_of_memory()
#include <uthash.h>

#include "lib/machine/machine.h"
#include "lib/record/value.h"
#include "lib/util/util.h"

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
	uint64_t id;		/* a process's, or a cgroup's inode */
	char *name;		/* NULL if it is not known */
	uint64_t parent;	/* of a process that has begun to exit */
	uint64_t exit_ns;	/* when it did, or 0 */
	enum life life;
	bool active;		/* it has run in this interval */
	bool shown;		/* it has had a row */
	bool noticed;		/* for the caller to set; a cgroup's new name clears it */

	struct UT_hash_handle hh;

	LIST_ENTRY(account) in_active, in_ending;

	/* For SPAN_INTERVAL and SPAN_TOTAL, the latter without this interval. */
	uint64_t cpu_ns[2];
	struct usage *usage[2];	/* see accounts_first_usage(); NULL until it has run */
};

struct accounts;

/* What differs between processes and cgroups. */
struct account_kind {
	const char *plural;
	bool is_cgroup;
	/* Brings the name of one that has run up to date. False if it may have ended. */
	bool (*look_up)(struct accounts *accounts, struct account *account);
	bool (*has_ended)(const struct accounts *accounts, const struct account *account);
	/* Who takes over from one that has: its parent, or the next cgroup of its path; or 0. */
	uint64_t (*parent)(const struct accounts *accounts, const struct account *account);
};

extern const struct account_kind process_kind, cgroup_kind;

#define ROOT_CGROUP_ID	1

/* A rate is an estimate if the CPUs' times differ from the span's by more than this part of it. */
#define MAX_SKEW_PART	100

/* How complete the counts of a span are. The reasons are static. */
struct coverage {
	uint64_t lost_records;
	uint64_t seen_ns, blind_ns;	/* time of CPUs in which it is known what ran, and is not */
	const char *why_blind;
	const char **why_shared;	/* for each counter that did not run throughout */
	uint64_t skew_ns;		/* by which a CPU's interval was longer or shorter */
	unsigned int stale;		/* a bit for each constant of the formulas that changed */
};

static inline void coverage_add_blind(struct coverage *coverage, uint64_t ns, const char *why)
{
	coverage->blind_ns += ns;
	coverage->why_blind = coverage->why_blind ?: why;
}

struct accounts {
	struct machine *machine;
	const struct account_kind *kind;
	size_t nr_counters;
	struct account *by_id;
	size_t nr_checked;		/* when all were last known to exist */
	LIST_HEAD(, account) active, ending;
	struct account rest;		/* idle CPUs, and whatever cannot be charged to another */
	struct coverage coverage[2];
	struct ids sockets;		/* whose CPUs' usage is kept apart */

	/* For cgroups. */
	char *mount;
	bool at_root;			/* it shows the whole hierarchy */
	bool scanned;			/* in this interval */
	bool may_blur;			/* new ones may count as the root */
	bool without_root;		/* its own tasks need not be told from idle CPUs */
	unsigned char *removed;		/* a bit for each hash of a path whose counts went upwards */
};

void accounts_init(struct accounts *accounts, struct machine *machine,
		   const struct account_kind *kind, size_t nr_counters);

/* Right after that: keeps the usage on each of @sockets apart, and takes them over. */
void accounts_split_sockets(struct accounts *accounts, struct ids sockets);

/* A usage has each counter for each of those sockets, and then for all other CPUs together. */
size_t accounts_first_usage(const struct accounts *accounts, int socket);

static inline size_t accounts_nr_usages(const struct accounts *accounts)
{
	return (accounts->sockets.nr + 1) * accounts->nr_counters;
}

void free_accounts(struct accounts *accounts);

struct account *account_find(const struct accounts *accounts, uint64_t id);
struct account *account_open(struct accounts *accounts, uint64_t id);

/* The same, made ready to be charged. Id 0 is the rest. */
struct account *account_use(struct accounts *accounts, uint64_t id);

void account_doubt(struct accounts *accounts, struct account *account);

/* Hands the accounts that have ended to their parents. */
void accounts_settle(struct accounts *accounts);

/* The same for one whose id has been given out again. */
void account_retire(struct accounts *accounts, struct account *account);

/* An interval ends with these two: the first names the active accounts, and the second settles. */
void accounts_look_up(struct accounts *accounts);
void accounts_end_interval(struct accounts *accounts);

/* Before the totals are listed: passes on those of all that have ended, and names their parents. */
void accounts_finish(struct accounts *accounts);

/* Adds the interval to the totals; or drops it. */
void accounts_next_interval(struct accounts *accounts);
void accounts_restart(struct accounts *accounts);

/* For a new plan of @nr counters. Each was @before[i]; one that is new has missed all, for @why. */
void accounts_renumber(struct accounts *accounts, const size_t *before, size_t nr, const char *why);

/* Whether an earlier cgroup of its path may have left its totals to the one above. */
bool account_lacks_past(const struct accounts *accounts, const struct account *account);

/* Those that have run in @span, without the rest. The caller frees the array. */
struct account **accounts_list(const struct accounts *accounts, enum span span, size_t *nr);

/* Adds what @part has used in @span to @sum, which is the caller's own and zeroed at first. */
void account_add(const struct accounts *accounts, struct account *sum, const struct account *part,
		 enum span span);

/* Frees the name and the usage of such a sum. */
void free_account(struct account *sum);

/* In processes.c and cgroups.c: what the kernel's records tell. */
void process_started(struct accounts *accounts, uint64_t pid, uint64_t time);
void process_exiting(struct accounts *accounts, uint64_t pid, uint64_t parent, uint64_t time);
void process_renamed(struct accounts *accounts, uint64_t pid, const char *name);
void cgroup_created(struct accounts *accounts, uint64_t id, const char *path);

/* Finds the hierarchy, and those that exist. Returns 0 or -1, and may add to @notes. */
int cgroups_open(struct accounts *accounts, struct names *notes, struct problem *problem);

/* Whether there is a cgroup at @path, which starts with a slash. */
bool cgroup_exists(const struct accounts *accounts, const char *path);

/* Finds cgroups that no record told of, and marks the interval if the kernel did not tell them apart. */
void cgroups_check(struct accounts *accounts);

#endif /* NHM_TOP_ACCOUNTS_H */
