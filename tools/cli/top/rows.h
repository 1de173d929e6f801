/* SPDX-License-Identifier: GPL-2.0 */
/* Which accounts make up each of top's rows, and what the row is called. */
#ifndef NHM_TOP_ROWS_H
#define NHM_TOP_ROWS_H

#include "lib/account/accounts.h"
#include "lib/names/names.h"
#include "lib/names/patterns.h"

#define ANY_DEPTH	SIZE_MAX

struct row_account {
	struct account sum;	/* its name is that of a process, or a cgroup's path; or NULL */
	char *named;		/* a process's container; a cgroup's pod, container or unit; or NULL */
	bool ambiguous;		/* other cgroups may have that name too */
};

struct row_accounts {
	struct row_account *row;
	size_t nr;
	struct account others;	/* all that is outside the chosen cgroups */
};

/* A zeroed one with the first three set is ready for rows_open(). */
struct grouping {
	bool by_pod;		/* and outside pods, by container or unit */
	size_t depth;
	struct names chosen;	/* paths and patterns; all cgroups if there are none */

	struct cgroup_patterns patterns;
	struct namer namer;
	struct process_cgroup *by_pid;
	size_t nr_swept;
};

/* Returns 0 or -1, and may add to @notes. */
int rows_open(struct grouping *grouping, struct machine *machine, struct names *notes,
	      struct problem *problem);
void free_grouping(struct grouping *grouping);

/* Call this once for each span. */
struct row_accounts rows_make(struct grouping *grouping, const struct accounts *accounts, enum span span);
void free_row_accounts(struct row_accounts *rows);

#endif /* NHM_TOP_ROWS_H */
