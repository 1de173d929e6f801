/* SPDX-License-Identifier: GPL-2.0 */
/* What top says of the sockets: their traffic, how near that is to the peak, and who makes it. */
#ifndef NHM_TOP_CEILING_H
#define NHM_TOP_CEILING_H

#include "cli/top/frame.h"
#include "cli/views/display.h"

/*
 * The sentence on the socket that is nearest to its peak, or on how to get a peak; NULL if there
 * is nothing to say. It is shortened towards @width.
 */
char *ceiling_line(const struct frame *frame, struct display *display, size_t width);

/* A line of text for each socket, and one on their time near the peak. */
struct names socket_lines(const struct frame *frame, struct display *display);

#endif /* NHM_TOP_CEILING_H */
