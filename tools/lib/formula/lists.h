/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's long form of a formula: a list of terms for each socket or type of core. */
#ifndef NHM_LISTS_H
#define NHM_LISTS_H

#include "lib/formula/formula.h"

#define ANY_PLACE	(-1)

struct list {
	int socket;		/* or ANY_PLACE */
	struct formula terms;
};

struct lists {
	struct list *list;
	size_t nr;
};

/* Adds an empty list, and returns its terms. */
struct formula *lists_add(struct lists *lists, int socket);

/* Deals the terms of @formula out to this machine's sockets or types of core. */
struct lists lists_of(struct machine *machine, const struct formula *formula);
void free_lists(struct lists *lists);

/* Whether the kernel takes @lists only in the long form. */
bool lists_are_long(const struct lists *lists);

/* Returns 0, or -1 if they are beyond the kernel's limits. */
int lists_check(const struct lists *lists, bool per_socket, struct problem *problem);

/* Whether both have the same terms for the same sockets. */
bool same_lists(const struct lists *a, const struct lists *b);

/* Gives @formula each term that any of @lists has. */
void lists_join(const struct lists *lists, struct formula *formula);

#endif /* NHM_LISTS_H */
