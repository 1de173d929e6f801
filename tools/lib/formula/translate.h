/* SPDX-License-Identifier: GPL-2.0 */
/* One of perf's formulas, with encodings in the place of its event names. */
#ifndef NHM_TRANSLATE_H
#define NHM_TRANSLATE_H

#include "lib/events/perf_list.h"

struct translation {
	/* Set by the caller. */
	const struct perf_list *events;
	const struct map *metrics;	/* the names of all */
	const char *own_name;		/* which is an event here; NULL if it is the metric */
	const char *type;		/* the type of core that it is for, or NULL */

	char *text;
	struct names uses;		/* metrics */
	char *obstacle;			/* why @text is of no use, or NULL */
	char *absent;			/* an event of @text that this machine lacks, or NULL */
	bool needs_type;		/* it has an event that several types of core have */
	bool has_encoding;		/* @text is right only for the CPU that @events is about */
};

void translate(struct translation *translation, const char *formula);

/* Leaves it as the caller set it. */
void free_translation(struct translation *translation);

#endif /* NHM_TRANSLATE_H */
