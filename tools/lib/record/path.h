/* SPDX-License-Identifier: GPL-2.0 */
/* The way down a tree of records, from the top to the part that matters most. */
#ifndef NHM_PATH_H
#define NHM_PATH_H

#include "lib/record/record.h"

/* It tells of its parent, but is no part of it. */
static inline bool is_evidence(const struct record *record)
{
	return same_text(record->role, ROLE_EVIDENCE);
}

/*
 * The largest part of @parent that is above its threshold, or has none, among @nr records of one
 * place and type of core. @parent is NULL for the top. There is none if a part is missing.
 */
const struct record *flagged_part(const struct record *record, size_t nr, const char *parent);

#endif /* NHM_PATH_H */
