/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics as users write them, in a file or on the command line. */
#ifndef NHM_METRIC_H
#define NHM_METRIC_H

#include "lib/formula/expr.h"

#define METRIC_FILE_MAX_BYTES	(16 << 20)
#define METRIC_FILE_MAX_METRICS	16384
#define METRIC_LINE_MAX_BYTES	65536
#define METRIC_VALUE_MAX_BYTES	(1 << 20)
#define METRIC_NAME_MAX		127

enum field_id {
	FIELD_NAME,
	FIELD_EXPR,
	FIELD_UNIT,
	FIELD_SCALE,
	FIELD_DESCRIPTION,
	FIELD_GROUP,
	FIELD_PARENT,
	FIELD_LABEL,
	FIELD_CPU,
	FIELD_PMU,
	FIELD_WHEN,
	FIELD_ESTIMATE,
	FIELD_ADVICE,
	FIELD_ROLE,
	FIELD_NOT_IN_KERNEL,
	FIELD_VALID,
	FIELD_IF_INVALID,
	FIELD_THRESHOLD,
	FIELD_SAMPLE,
	NR_FIELDS
};

enum field_syntax {
	SYNTAX_WORDS,		/* a comment may end each line */
	SYNTAX_EXPR,		/* the parser tells comments from constants */
	SYNTAX_PROSE,		/* no comments */
};

extern const struct field_type {
	const char *key;
	enum field_syntax syntax;
} field_types[NR_FIELDS];

/* The part of a field, from @offset on, that stands at @source in a file's text. */
struct piece {
	size_t offset;
	size_t source;
};

struct field {
	char *text;		/* NULL if not given */
	size_t length;
	struct piece *piece;
	size_t nr_pieces;
};

struct metric {
	struct field field[NR_FIELDS];
	struct metric_file *file;

	/* Set by metric_check(). */
	char *name;			/* in lower case */
	double scale;			/* 0 if not given */
	struct expr expr, when, valid, threshold, sample;

	/* Set by the catalog. */
	size_t index;
	struct metric *replaced;	/* the one of the same name whose place it has taken */

	/* Set in scope.c. */
	struct pmu *scope;		/* the one PMU that it counts, or NULL */
	const struct metric *section;	/* with a scope: the owner of its fields */
	bool implied;			/* that section is not for this PMU in particular */
	bool adds_types;		/* it is the sum of its name over the types of core */

	bool is_condition;		/* bind.c has made it of one of another's expressions */
};

struct metric_file {
	char *path;		/* NULL for a command line */
	char *source;		/* the file's text */
	struct metric *metric;
	size_t nr;
	bool shipped;
	bool for_this_run;	/* given on the command line, so that its names hide events */
};

static inline const char *metric_text(const struct metric *metric, enum field_id id)
{
	return metric->field[id].text;
}

/* @file must be empty, and is to be freed either way, once @problem has been shown. */
int metric_file_read(struct metric_file *file, const char *path, struct problem *problem);
int metric_file_parse(struct metric_file *file, const char *path, const char *text,
		      struct problem *problem);
void free_metric_file(struct metric_file *file);

/* The paths of the metric files in @folder. Those of other files go to @others, unless NULL. */
struct names metric_files(const char *folder, struct names *others);

/* Sets a field that comes from no file. */
void metric_set(struct metric *metric, enum field_id id, const char *text);

/* Checks all that does not depend on the machine, and parses the expressions. */
int metric_check(struct metric *metric, struct problem *problem);
bool same_fields(const struct metric *a, const struct metric *b, int first, int last);
void free_metric(struct metric *metric);

/* Turns @problem's offset within a field into its place in the file. Returns -1. */
int metric_locate(const struct metric *metric, enum field_id id, struct problem *problem);

/* Writes the metric as a section of a metric file. */
void metric_write(FILE *out, const struct metric *metric);

#endif /* NHM_METRIC_H */
