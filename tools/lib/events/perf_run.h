/* SPDX-License-Identifier: GPL-2.0 */
/* Running the installed perf, with bounds on the wait and on what it prints. */
#ifndef NHM_PERF_RUN_H
#define NHM_PERF_RUN_H

#include "lib/machine/machine.h"

#define MAX_LIST_BYTES	(64 << 20)

/* All that @fd gives, or NULL with errno set. */
char *read_all(int fd);

/* What perf writes to @stream for @arguments, or NULL with errno set. */
char *perf_capture(struct machine *machine, const char *arguments, int stream, int *status);

/* The same for its output; NULL with EINVAL if it reports a failure. */
char *run_perf(struct machine *machine, const char *arguments);

/* For a perf before 6.6, whose list has only the low 32 bits of a term. */
bool old_perf_is_installed(struct machine *machine);

/* Whether one of @terms can be wider than that; and whether one is. */
bool old_perf_may_cut(const char *terms);
bool old_perf_would_cut(const char *terms);

/* The encoding with which it opens @event, as terms, or NULL. */
char *old_perf_terms(struct machine *machine, const char *event);

/* Before 6.2 its list is only text. This gives each event's name and then its encoding. */
struct names old_perf_events(struct machine *machine);

#endif /* NHM_PERF_RUN_H */
