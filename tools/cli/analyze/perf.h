/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads what "perf stat" writes, into ordinary records. A function that returns an int gives 0, or
 * -1 with the reader's problem.
 *
 *	perf.c					finds the syntax, and where each run starts
 *	perf_csv.c, perf_json.c, perf_text.c	take a line apart
 *	perf_columns.c				names the values in a row of --metric-only
 *	perf_lines.c				finds what each value is a value of
 *	perf_sums.c				adds intervals and runs up, and makes the records
 *	perf_metrics.c				what perf's metrics mean
 */
#ifndef NHM_PERF_LOG_H
#define NHM_PERF_LOG_H

#include <ctype.h>

#include "cli/analyze/cells.h"

#define DIGITS			"0123456789"
#define PERF_NOT_COUNTED	"<not counted>"
#define PERF_NOT_SUPPORTED	"<not supported>"
#define PERF_TIME_DECIMALS	9
#define PERF_LINE_METRICS	4
#define PERF_CYCLES		"cycles cpu-cycles"

#define DECIMAL_COMMAS		"perf wrote decimal commas, which %s: run it with LC_ALL=C"

struct perf_metric_text {
	const char *value, *name;	/* the name follows its unit and two spaces, if it has one */
};

/* A count, a group of metrics, or more metrics of the line above. What it lacks is NULL or empty. */
struct perf_line {
	const char *time, *place, *cgroup;
	bool is_thread;
	const char *value, *unit, *event;
	const char *group;		/* such as "TopdownL1 (cpu_atom)" */
	const char *noise, *run_time, *running;
	const char *core_type;		/* of a column */
	bool is_column;			/* one value of --metric-only */
	bool is_footer;			/* one of the times under plain text */
	struct perf_metric_text metric[PERF_LINE_METRICS];
	size_t nr_metrics;
};

/* A line of --metric-only. */
struct perf_row {
	struct perf_line start;
	struct names values;
	bool starts_late;		/* its first columns are blank */
};

static inline void free_perf_row(struct perf_row *row)
{
	free_names(&row->values);
}

enum perf_syntax { PERF_UNKNOWN, PERF_CSV, PERF_JSON, PERF_TEXT };

struct perf_values;

struct perf_log {
	struct reader *reader;
	struct splitter *splitter;
	struct json_tokener *json;
	enum perf_syntax syntax;
	struct perf_values *values;
	struct names kept;		/* texts that the line in hand points to */

	char *banner;			/* the first line that is not perf's */
	size_t nr_skipped;

	char separator;
	bool quoted;			/* only a spreadsheet quotes */
	bool follows_table;		/* the lines so far are another program's CSV */
	size_t padding;			/* empty cells at the end of the header */
	bool has_commas;		/* for decimal points */
	bool has_times;			/* the last count had one */

	bool in_table;			/* of plain text: between its heading and its footer */
	unsigned int runs;		/* of -r, which only plain text tells */

	struct names columns;		/* of --metric-only */
	bool has_columns, has_decimals;
};

/* For read.c, which hands over each line that is not from nhm-uncore. */
int perf_read_line(struct perf_log *perf, char *line);
int perf_finish(struct perf_log *perf);
void free_perf_log(struct perf_log *perf);

/* These return 1 for a line that is not of their syntax. */
int perf_read_csv(struct perf_log *perf, const char *text);
int perf_read_json(struct perf_log *perf, const char *text);
int perf_read_text(struct perf_log *perf, const char *text);

int perf_add_row(struct perf_log *perf, const struct names *columns, const struct perf_row *row);
bool perf_is_column(const char *name);
bool perf_is_unnamed_topdown(const struct names *values);

int perf_add_line(struct perf_log *perf, const struct perf_line *line);
bool perf_in_intervals(const struct perf_log *perf);
int perf_end_run(struct perf_log *perf);
int perf_add_totals(struct perf_log *perf);
bool perf_has_metric(const struct perf_log *perf, const char *name);
void free_perf_values(struct perf_values *values);

/* Adds a note to the log, unless it has that one. */
void perf_note(struct perf_log *perf, const char *note);

struct perf_metric {
	const char *name, *other_name;
	const char *unit;		/* where perf's CSV leaves it out */
	const char *over;		/* the events that it is a count over, of which any will do */
	double factor;
	const char *role, *parent;
	bool is_level_1;		/* of TopDown */
	bool is_per_second;		/* of the elapsed time */
	bool is_redundant;		/* it only gives the rate of its count */
};

/* Never NULL: one that is not known has no name. */
const struct perf_metric *perf_metric(const char *name);

/* The name without the unit. */
static inline const char *perf_metric_name(const char *text)
{
	const char *gap = strstr(text, "  ");

	return gap ? gap + strspn(gap, " ") : text;
}

static inline const char *perf_keep(struct perf_log *perf, char *text)
{
	names_add(&perf->kept, must(text));
	return text;
}

static inline bool perf_is_whole(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

static inline bool perf_is_number(const char *text)
{
	text += *text == '-';
	return isdigit((unsigned char)*text) && !text[strspn(text, DIGITS ".,eE+-")];
}

/* S0, S0-D0-C1, N0 and the like. A package or a die that has no id is -1. */
static inline bool perf_is_aggregate(const char *text)
{
	if (*text != 'S' && *text != 'N')
		return false;
	do {
		size_t letters = strspn(text, "SNDCLI");

		text += letters + (text[letters] == '-');
		if (!letters || !isdigit((unsigned char)*text))
			return false;
		text += strspn(text, DIGITS);
	} while (*text++ == '-');
	return !text[-1];
}

/* NAME-TID */
static inline bool perf_is_thread(const char *text)
{
	const char *dash = strrchr(text, '-');

	return dash && dash > text && perf_is_whole(dash + 1);
}

static inline bool perf_is_cpu(const char *text)
{
	return starts_with(text, "CPU") && perf_is_whole(text + 3);
}

#endif /* NHM_PERF_LOG_H */
