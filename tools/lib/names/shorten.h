/* SPDX-License-Identifier: GPL-2.0 */
/* A cgroup's path or name in less room, without losing what identifies it. */
#ifndef NHM_NAMES_SHORTEN_H
#define NHM_NAMES_SHORTEN_H

#include "lib/util/util.h"

/* A copy of @text, which is UTF-8, in at most @width bytes. "..." stands for what is left out. */
char *shorten(const char *text, size_t width);

/* The same for the texts of a column. Those that would then look alike show where they differ. */
struct names shorten_all(const struct names *texts, size_t width);

#endif /* NHM_NAMES_SHORTEN_H */
