/* SPDX-License-Identifier: GPL-2.0 */
/* One stretch of counting: level 1, and the parts of one node, over all of the subject. */
#ifndef NHM_WHY_WINDOW_H
#define NHM_WHY_WINDOW_H

#include "cli/why/subject.h"

/* Siblings in a tree. Those of a CPI stack are in percent of its cycles. The window owns the texts. */
struct parts {
	struct record *record;
	size_t nr;
};

static inline void free_parts(struct parts *parts)
{
	free(parts->record);
}

struct window {
	const struct subject *subject;
	char *node;		/* whose parts are counted, or NULL */
	bool has_parts;		/* it has any that can be */
	const char *root;	/* of a CPI stack; NULL for a tree of shares */
	bool by_type;		/* each type of core has a tree of its own */
	struct session session;

	/* Since it was opened or cleared. */
	struct results sums;
	double seconds, cpu_seconds;
};

/* Selects and plans. There is a window to free even if @error is set. */
struct window *window_new(const struct subject *subject, const char *node, int *error,
			  struct problem *problem);

/* Adds what has been counted since the last call. The arguments are as for session_read(). */
void window_read(struct window *window, bool last, uint64_t user_ns);
void window_clear(struct window *window);

/* The parts of @node, with their evidence; or for NULL, level 1 on @type of core. */
struct parts window_parts(const struct window *window, const struct pmu *type, const char *node);

/* Whether some metric has @node as its parent, though this machine may lack its events. */
bool window_knows_parts(const struct window *window, const char *node);

/* The slots or cycles on @type of core, which is NULL unless @window->by_type. */
double window_work(const struct window *window, const struct pmu *type);

/* What @part is a share of, in a word; NULL if the user has defined it. */
const char *window_whole(const struct window *window, const struct record *part);

void window_free(struct window *window);

#endif /* NHM_WHY_WINDOW_H */
