// SPDX-License-Identifier: GPL-2.0
/* What every view asks of records. */
#include "lib/record/record.h"

const char * const quality_names[NR_QUALITIES] = { "exact", "estimate", "partial", "missing" };

void free_records(struct records *records)
{
	free(records->record);
	free(records->so_far);
	free_names(&records->notes);
}

const char *record_label(const struct record *record)
{
	return has_text(record->label) ? record->label : record->event;
}

const char *record_reason(const struct record *record)
{
	enum quality quality = quality_of(record->value);

	if (quality == QUALITY_EXACT)
		return NULL;
	if (has_text(record->value.reason))
		return record->value.reason;
	if (quality == QUALITY_ESTIMATE)
		return record->estimate ?: "the formula is an approximation";
	if (quality == QUALITY_PARTIAL)
		return "counted for only part of the time";
	return record->value.counted ? "nothing to divide by" : "not counted";
}

const struct record *largest_part(const struct record *record, size_t nr, const char *parent)
{
	const struct record *largest = NULL;
	size_t parts = 0;

	for (; nr--; record++) {
		if (!same_text(record->parent, parent))
			continue;
		if (is_missing(record->value) || (largest && !same_text(record->unit, largest->unit)))
			return NULL;
		if (!largest || record->value.amount > largest->value.amount)
			largest = record;
		parts++;
	}
	return parts > 1 ? largest : NULL;
}
