/* SPDX-License-Identifier: GPL-2.0 */
/* top on a whole terminal. There is one, and it is restored however the program ends. */
#ifndef NHM_SCREEN_H
#define NHM_SCREEN_H

#include "cli/top/columns.h"

struct screen {
	struct order order;
	size_t first;		/* the row at the top */
	int room;		/* for how many */
	int widest[NR_TOP_COLUMNS];	/* of the names that it has shown, so that the columns stay put */
};

#ifdef HAVE_NCURSES

/* Returns NULL, or why there can be no screen. */
const char *screen_open(void);
void screen_close(void);

/* After SIGWINCH. */
void screen_resize(void);

/* Sorts @frame, and draws it. */
void screen_draw(struct screen *screen, struct frame *frame);

/* Acts on the keys that have been pressed. Returns false for the one that quits. */
bool screen_take_keys(struct screen *screen, const struct frame *frame);

#else

static inline const char *screen_open(void) { return "this build has no ncurses"; }
static inline void screen_close(void) {}
static inline void screen_resize(void) {}
static inline void screen_draw(struct screen *screen, struct frame *frame) {}
static inline bool screen_take_keys(struct screen *screen, const struct frame *frame) { return true; }

#endif

#endif /* NHM_SCREEN_H */
