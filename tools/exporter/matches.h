/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that match the patterns. They are kept by path, so a restarted service goes on. */
#ifndef NHM_EXPORTER_MATCHES_H
#define NHM_EXPORTER_MATCHES_H

#include "exporter/series.h"
#include "lib/account/accounts.h"
#include "lib/names/names.h"
#include "lib/names/patterns.h"

/* On the page. All others are counted too, and take their place if they become busier. */
#define MAX_CGROUPS	10000

struct match {
	char *path;			/* from the mount, with the first slash */
	uint64_t id;			/* of the latest cgroup at that path */
	struct place place;		/* without a target if the path is not UTF-8 */
	struct cgroup_name name;
	struct account subtree;		/* its usage in this interval, with all below it */
	double load;			/* CPU time, with the older weighted less */
	bool kept;			/* it is on the page */
	struct UT_hash_handle hh;
};

/* A zeroed one is empty. */
struct matches {
	struct cgroup_patterns patterns;
	struct match *by_path;
	size_t left_out;
};

#define for_each_match(matches, each) \
	for (struct match *each = (matches)->by_path; each; each = each->hh.next)

/* @list is as for -G. */
void matches_set_patterns(struct matches *matches, const char *list, const char *mount);
bool matches_want(const struct matches *matches, const char *path);

/* Each interval takes these three. The first adds the new cgroups, and drops those that are gone. */
void matches_follow(struct matches *matches, struct accounts *accounts);

/* Sets each one's @subtree. */
void matches_add_up(struct matches *matches, const struct accounts *accounts);

/* Keeps the busiest, up to @limit, and clears each @subtree. */
void matches_rank(struct matches *matches, double seconds, size_t limit);

/* Sets the @name of those that are kept. */
void matches_name(struct matches *matches, struct namer *namer);

void free_matches(struct matches *matches);

#endif /* NHM_EXPORTER_MATCHES_H */
