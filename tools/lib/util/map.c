// SPDX-License-Identifier: GPL-2.0
/* uthash, for keys that are copied and values that are numbers. */
#define HASH_NONFATAL_OOM		1
#define HASH_FUNCTION			HASH_FNV
#include <uthash.h>

#include "lib/util/map.h"

struct map_entry {
	UT_hash_handle hh;
	size_t value;
	char key[];
};

size_t *map_find(const struct map *map, const void *key, size_t length)
{
	struct map_entry *entry;

	HASH_FIND(hh, map->entries, key, length, entry);
	return entry ? &entry->value : NULL;
}

const void *map_key(const size_t *number)
{
	return (const char *)number - offsetof(struct map_entry, value) + offsetof(struct map_entry, key);
}

bool map_set(struct map *map, const void *key, size_t length, size_t value)
{
	size_t *known = map_find(map, key, length);
	struct map_entry *entry = known ? NULL : must(malloc(sizeof(*entry) + length));

	if (known)
		*known = value;
	if (!entry)
		return known;
	entry->value = value;
	memcpy(entry->key, key, length);
	HASH_ADD(hh, map->entries, key, length, entry);
	map->nr = HASH_COUNT(map->entries);
	if (must(entry->hh.tbl))
		return true;
	free(entry);
	return false;
}

size_t *map_find_name(const struct map *map, const char *name)
{
	char *key __free(text) = fold_name(name);

	return key ? map_find(map, key, strlen(key)) : NULL;
}

bool map_set_name(struct map *map, const char *name, size_t value)
{
	char *key __free(text) = fold_name(name);

	return key && map_set(map, key, strlen(key), value);
}

void free_map(struct map *map)
{
	struct map_entry *entry = map->entries;

	HASH_CLEAR(hh, map->entries);
	for (struct map_entry *next; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
	map->nr = 0;
}
