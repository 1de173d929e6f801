/* SPDX-License-Identifier: GPL-2.0 */
/* What nhm-uncore mem measures, as its two ways of showing it need it. */
#ifndef NHM_MEM_H
#define NHM_MEM_H

#include "lib/display.h"

#define NR_CHANNELS	3

enum direction { READS, WRITES, NR_DIRECTIONS };

struct traffic {
	int socket;
	struct value bytes[NR_DIRECTIONS];
	struct value channel_bytes[NR_CHANNELS][NR_DIRECTIONS];
	struct value remote_share;
	struct value miss_ratio;
};

struct mem_view {
	struct display display;
	bool channels;
	bool in_place;		/* each frame replaces the last */
	bool started;
	int lines;		/* of the last frame */
	double peak;		/* bytes a second that fill a bar */
};

/* Shows the @traffic of @nr sockets, @seconds after the start. Returns 0 or -1. */
int mem_show(struct mem_view *view, const struct traffic *traffic, size_t nr, enum span span,
	     double seconds);

#endif /* NHM_MEM_H */
