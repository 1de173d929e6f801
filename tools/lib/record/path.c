// SPDX-License-Identifier: GPL-2.0
/* The way down a tree of records, from the top to the part that matters most. */
#include "lib/record/path.h"

const struct record *flagged_part(const struct record *record, size_t nr, const char *parent)
{
	const struct record *largest = NULL;

	for (; nr--; record++) {
		if (!same_text(record->parent, parent) || is_evidence(record))
			continue;
		if (is_missing(record->value))
			return NULL;
		if ((record->flagged || !record->has_threshold) && record->value.amount > 0 &&
		    (!largest || record->value.amount > largest->value.amount))
			largest = record;
	}
	return largest;
}
