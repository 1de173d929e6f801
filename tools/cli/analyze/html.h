/* SPDX-License-Identifier: GPL-2.0 */
/* Text and numbers in HTML. */
#ifndef NHM_HTML_H
#define NHM_HTML_H

#include "lib/record/log.h"

/*
 * Writes @markup with each "%s" replaced by an argument, which stays text whatever it holds, and
 * does not change the order of what stands around it. @markup starts outside a tag.
 */
__printf(2, 3) void html(FILE *out, const char *markup, ...);

/* For where no element may stand, as in a title. */
void html_text(FILE *out, const char *text);

/* A name whose line may break between its words, however short it is. */
void html_breakable(FILE *out, const char *text);

/* @text as a JSON string that cannot end the script element around it. */
void html_json(FILE *out, const char *text);

/* After a '~' unless it is exact, and before @unit; or "n/a". */
void html_reading(FILE *out, struct reading reading, const char *unit);

/* The same, but bytes get a prefix such as G in place of their last digits. */
void html_rounded(FILE *out, struct reading reading, const char *unit);

/* Such as "2.5 s" or "1:02:03". */
void html_time(FILE *out, double seconds);

/* The unit of the series' samples. */
char *sample_unit(const struct series *series);

#endif /* NHM_HTML_H */
