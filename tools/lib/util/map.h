/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from strings of bytes to numbers. A zeroed one is empty. */
#ifndef NHM_MAP_H
#define NHM_MAP_H

#include "lib/util/util.h"

struct map_entry;

struct map {
	struct map_entry *entries;
	size_t nr;
};

/* The number of @key, or NULL. */
size_t *map_find(const struct map *map, const void *key, size_t length);

/* The map's own copy of the key whose @number has been found. It is aligned as that is. */
const void *map_key(const size_t *number);

/* Returns false if memory has run out. */
bool map_set(struct map *map, const void *key, size_t length, size_t value);

/* The same for a name, whichever way it is spelt: see fold_name(). */
size_t *map_find_name(const struct map *map, const char *name);
bool map_set_name(struct map *map, const char *name, size_t value);

void free_map(struct map *map);

#endif /* NHM_MAP_H */
