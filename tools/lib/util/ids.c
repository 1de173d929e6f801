// SPDX-License-Identifier: GPL-2.0
/* A sorted set of numbers. */
#include "lib/util/ids.h"

void ids_add(struct ids *ids, int id)
{
	size_t at = ids->nr;

	while (at && ids->id[at - 1] > id)
		at--;
	if ((at && ids->id[at - 1] == id) || !append(ids->id, ids->nr))
		return;
	memmove(ids->id + at + 1, ids->id + at, (ids->nr - 1 - at) * sizeof(*ids->id));
	ids->id[at] = id;
}

bool ids_has(const struct ids *ids, int id)
{
	size_t low = 0, high = ids->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ids->id[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low < ids->nr && ids->id[low] == id;
}

struct ids parse_cpus(const char *list)
{
	struct ids cpus = {};

	while (list && *list) {
		char *end;
		long first = strtol(list, &end, 10), last = first;

		if (end == list)
			break;
		if (*end == '-')
			last = strtol(end + 1, &end, 10);
		while (first <= last)
			ids_add(&cpus, first++);
		list = end + (*end == ',');
	}
	return cpus;
}
