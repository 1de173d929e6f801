/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics as users write them, on the command line or in a file. */
#ifndef NHM_METRIC_H
#define NHM_METRIC_H

#include "lib/formula.h"

#define METRIC_FILE_MAX_BYTES	(256 * 1024)
#define METRIC_LINE_MAX_BYTES	4096
#define METRIC_FILE_MAX_METRICS	256

enum field_id {
	FIELD_NAME,
	FIELD_EXPR,
	FIELD_UNIT,
	FIELD_SCALE,
	FIELD_DESCRIPTION,
	NR_FIELDS
};

/* The part of a field, from @offset on, that stands at @source in a file's text. */
struct piece {
	size_t offset;
	size_t source;
};

struct field {
	char *text;		/* NULL if not given */
	struct piece *piece;
	size_t nr_pieces;
};

struct metric {
	struct field field[NR_FIELDS];
	struct formula formula;		/* once compiled */
	const char *remark;		/* what became of an event's scale, or NULL */
};

/* The metrics of one file, or the one of a command line. */
struct metrics {
	struct metric *metric;
	size_t nr;
	const char *path;	/* NULL for a command line */
	char *source;		/* the file's text */
};

void free_metrics(struct metrics *metrics);

/* These print what is wrong, and where, and then return -1. */
int metrics_read(const char *path, struct metrics *metrics);
int metrics_compile(struct metrics *metrics);
int metric_error(const struct metrics *metrics, const struct metric *metric, enum field_id id,
		 const struct problem *problem);

/* The paths of the metric files in @folder. With @warn, other files are reported. */
struct names metric_files(const char *folder, bool warn);

/* One event of an expression, or one metric used in it, and what a count of it is worth. */
struct operand {
	int64_t coefficient;
	size_t offset;
	struct formula formula;
};

/*
 * Sets the scale and the unit of @metric, where its author left them out, and adjusts the
 * coefficients so that the sum of the raw counts has that scale. Returns 0 or -1.
 */
int fold_scales(struct operand *operand, size_t nr, struct metric *metric,
		struct problem *problem);

#endif /* NHM_METRIC_H */
