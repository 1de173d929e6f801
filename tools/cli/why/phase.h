/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the windows have found. A later window can see other work than an earlier one, so windows
 * are sorted into phases by their level 1, and each phase has a path of its own down the tree.
 */
#ifndef NHM_WHY_PHASE_H
#define NHM_WHY_PHASE_H

#include "cli/why/sampling.h"
#include "cli/why/window.h"

#define MAX_PHASES	16
#define MAX_LEVELS	16

struct level {
	struct window *window;		/* closed; the phase's windows own the texts of @parts */
	struct parts parts;
	const struct record *flagged;	/* among them; NULL where the path has ended above */
};

struct phase {
	struct pmu *type;		/* of core, if each has a tree of its own */
	double *mean;			/* of each part of level 1, over its windows */
	double work, work_on_type;	/* slots or cycles */

	struct level level[MAX_LEVELS];
	size_t nr_levels;
	bool at_end;			/* of its path */
	struct sampling *sampling;		/* for the part at that end */
};

struct phases {
	struct phase phase[MAX_PHASES];
	size_t nr;
	struct phase *current;		/* that of the last window that had one */
	double work;			/* of all windows that had a level 1 */
};

/*
 * Counts @window towards its phase, which becomes the current one. If that is new, or was waiting
 * for the parts that @window has counted, it takes over @window and sets the pointer to NULL.
 * Unless @is_whole, the window was cut short and only adds its work. Returns the phase, or NULL if
 * the window's level 1 is missing, or is too brief to start another.
 */
struct phase *phases_add(struct phases *phases, struct window **window, bool is_whole);

/* Whether @window flags the same part of level 1 as @phase, or none as it does. */
bool phase_flags_alike(const struct phase *phase, const struct window *window);

/* The one with the most work, or NULL. */
struct phase *main_phase(struct phases *phases, const struct phase *other_than);

/* The last part on its path, or NULL if nothing is flagged. */
const struct record *phase_end(const struct phase *phase);

/* The type of core on which @window has had the most work, or NULL unless each has its own tree. */
struct pmu *busiest_type(const struct window *window);

void free_phases(struct phases *phases);

#endif /* NHM_WHY_PHASE_H */
