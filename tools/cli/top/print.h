/* SPDX-License-Identifier: GPL-2.0 */
/* A frame as a plain table, or as records. */
#ifndef NHM_TOP_PRINT_H
#define NHM_TOP_PRINT_H

#include "cli/top/frame.h"
#include "cli/views/view.h"

/* @view is table_view, csv_view or json_view. @seconds have passed since the start. */
int frame_print(const struct frame *frame, const struct view *view, struct output *output,
		double seconds);

/* Why values are not exact, a sentence on each line. */
void frame_print_notes(const struct frame *frame, FILE *out);

#endif /* NHM_TOP_PRINT_H */
