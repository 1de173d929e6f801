/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a record in CSV and JSON. Programs rely on their names and their order. */
#ifndef NHM_FIELDS_H
#define NHM_FIELDS_H

#include "lib/record/record.h"

/* Logs of version 1 end with COLUMN_COUNTED, and those of version 2 with the facts or the name. */
enum column {
	COLUMN_TIME, COLUMN_SPAN, COLUMN_SOCKET, COLUMN_EVENT, COLUMN_VALUE, COLUMN_UNIT,
	COLUMN_QUALITY, COLUMN_COUNTED, COLUMN_TARGET, COLUMN_PARENT, COLUMN_RUNS, COLUMN_STDDEV,
	COLUMN_FACTS, COLUMN_NAME = COLUMN_FACTS + NR_FACTS, COLUMN_KIND, COLUMN_LABEL,
	COLUMN_REASON, COLUMN_VALUES, COLUMN_FAILED, COLUMN_ERROR, COLUMN_NUMERATOR,
	COLUMN_DENOMINATOR, COLUMN_ROLE, COLUMN_ADVICE, COLUMN_CONTAINER, NR_RECORD_COLUMNS
};

extern const struct record_column {
	const char *name;
	bool is_number;
} record_columns[NR_RECORD_COLUMNS];

extern const char * const kind_names[NR_KINDS];

/* A spreadsheet would run a text that starts with one of these, so CSV has an apostrophe first. */
#define FORMULA_STARTS	"=+-@\t\r"

#endif /* NHM_FIELDS_H */
