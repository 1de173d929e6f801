/* SPDX-License-Identifier: GPL-2.0 */
/* The sockets or the cgroups: what to count for them, and starting again after a failure. */
#ifndef NHM_EXPORTER_SOURCE_H
#define NHM_EXPORTER_SOURCE_H

#include "exporter/exporter.h"
#include "lib/count/session.h"

struct source;

struct source_kind {
	const char *name;		/* of one of its places */
	const char *defaults;
	enum target_kind target;

	/* Those with a problem return 0 or a negative number. @close follows a failed @open too. */
	int (*open)(struct source *source, struct problem *problem);
	void (*close)(struct source *source);
	/* Adds the interval that ends now to the series, of which @share at most was counted. */
	int (*read)(struct source *source, double share, struct problem *problem);
	/* For when @due_ns has come. */
	int (*tend)(struct source *source, struct problem *problem);
};

/* A zeroed one with the first three set is closed. */
struct source {
	const struct source_kind *kind;
	const struct settings *settings;
	struct choice wanted;

	struct machine machine;		/* read anew each time that it is opened */
	struct choice choice;		/* that, or the defaults that work */
	char *defaults;
	bool is_open;
	bool up;			/* it has been read since it was opened */
	uint64_t due_ns;		/* 0 if it needs no tending */
	uint64_t opened_ns, read_ns, retry_ns;
	unsigned int failures;		/* since it was last read */
};

/* The select() of a session whose data is a source. */
int source_select(struct session *session, struct problem *problem);

/* Opens it if it is closed and its pause after a failure is over, or tends it if that is due. */
void source_tend(struct source *source);
void source_read(struct source *source);

/* Closes it. The next source_tend() opens it. */
void source_stop(struct source *source);

/* When source_tend() has work. */
uint64_t source_due_ns(const struct source *source);

/* Says what @selection leaves out. */
void print_selection_notes(const struct selection *selection);

#endif /* NHM_EXPORTER_SOURCE_H */
