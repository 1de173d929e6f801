/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NHM_IDS_H
#define NHM_IDS_H

#include "lib/util/util.h"

/* A sorted set of numbers, such as CPUs. */
struct ids {
	int *id;
	size_t nr;
};

void ids_add(struct ids *ids, int id);
bool ids_has(const struct ids *ids, int id);

static inline void free_ids(struct ids *ids)
{
	free(ids->id);
}

/* From a list such as "0-3,8"; NULL gives an empty set. */
struct ids parse_cpus(const char *list);

#endif /* NHM_IDS_H */
