/* SPDX-License-Identifier: GPL-2.0 */
/* Faults of general counters: an event that is filtered, or whose encoding is another's. */
#ifndef RECODE_H
#define RECODE_H

#include "qemu/osdep.h"

#define MAX_RECODINGS	16

struct recodings {
	struct {
		uint64_t selected, counted;
	} entry[MAX_RECODINGS];
	int nr;
};

static inline bool recode(struct recodings *table, uint64_t selected, uint64_t counted)
{
	if (table->nr == MAX_RECODINGS)
		return false;
	table->entry[table->nr].selected = selected;
	table->entry[table->nr++].counted = counted;
	return true;
}

#endif
