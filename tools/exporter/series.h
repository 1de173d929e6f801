/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The series of "stat -f prometheus", for places that come and go. A counter is the sum of its
 * intervals' values, so it outlasts any change of the events and formulas behind it.
 */
#ifndef NHM_EXPORTER_SERIES_H
#define NHM_EXPORTER_SERIES_H

#include "lib/record/record.h"

/* An event or metric, as all places have it. */
struct column;

/* A socket or a cgroup. A zeroed one has no series. */
struct place {
	char *socket, *target;	/* the text of that label, after a comma; or NULL */
	struct cell *cell;
	size_t nr;
};

/* The column of @record. The first call for it adds it to @list. */
const struct column *column_of(struct column **list, const struct record *record);
void free_columns(struct column **list);

/* The text of a label, after a comma. The caller frees it. */
char *label_text(const char *name, const char *value);

/* Takes its series off the page, until they are added to again. */
void place_hide(struct place *place);

/*
 * Adds the values of an interval. While events take turns, @seconds is how long the place ran in it,
 * and a counter that had no turn catches up in later intervals. Otherwise @seconds is 0.
 */
void place_add(struct place *place, const struct column *column, const struct record *record,
	       double seconds);
void free_place(struct place *place);

struct places {
	const struct place **place;
	size_t nr;
};

void print_series(FILE *out, const struct places *places);

/* The comments that come before a family's series. */
void print_family(FILE *out, const char *name, const char *type, const char *help);

#endif /* NHM_EXPORTER_SERIES_H */
