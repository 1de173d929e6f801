/* SPDX-License-Identifier: GPL-2.0 */
/* A log in memory, whichever program wrote it: a series for each event in each place. */
#ifndef NHM_LOG_H
#define NHM_LOG_H

#include "lib/record/record.h"
#include "lib/util/map.h"

#define LOG_MAX_LINE_BYTES	(1 << 20)
#define LOG_MAX_RECORDS		50000000
#define LOG_MAX_SERIES		2000000
#define LOG_MAX_NAME_BYTES	4096
#define LOG_MAX_REPEATS		100	/* of one event in one place and interval */
#define LOG_MAX_NUMBER		1e100	/* so that sums of squares stay finite */

/* Rounding and multiplexing keep the intervals from giving the total to the last digit. */
#define SUM_TOLERANCE		1e-3

/* A value in less room, and without its reason. */
struct reading {
	long double amount;
	enum quality quality;
};

/* The standard error of a value. With no degrees of freedom, it is unknown. */
struct spread {
	double error;
	double single;		/* the same for one more measurement, made once */
	double freedom;
};

struct point {
	double time;		/* of the interval's end */
	double amount;
	uint32_t tick;		/* the index of @time in the log's ticks */
	enum quality quality;
};

/* Its texts are printable, and none is NULL. */
struct series {
	const char *event, *unit, *target, *parent, *label, *role, *advice;
	const char *name;	/* the last that its process or cgroup had */
	const char *reason;	/* of its total, or else of its last interval that has one */
	int socket;
	unsigned int repeat;	/* how many before it have the same event and place */
	enum kind kind;
	bool kind_is_guess;
	bool adds_up;		/* its intervals give its total, so none has been lost */
	bool has_gaps;		/* some interval is missing, and not for being idle */

	struct point *point;
	size_t nr;

	bool has_total;
	double total_time;
	struct reading total;
	struct spread spread;	/* of the runs */
	double error;		/* in a profile: the standard error of its total, or 0 */
	unsigned int runs;
	long double *values;	/* one for each of @runs, or NULL */

	/* The parts of a ratio, summed over its intervals, and how many intervals had them. */
	long double num, den;
	size_t nr_parts;
	long double total_den;	/* that of its total, or 0 */
};

/* What the totals show of the intervals. */
enum intervals { INTERVALS_UNKNOWN, INTERVALS_WHOLE, INTERVALS_LOST };

struct log {
	char *name;
	char *fact[NR_FACTS];	/* NULL where the log does not say */
	bool from_perf;
	bool is_profile;	/* its targets are functions, lines or objects */
	unsigned int failed;	/* runs of its command */
	struct names notes;	/* what its reader should know about the file */

	struct series *series;
	size_t nr;
	size_t nr_records;

	double *tick;		/* the ends of the intervals, in order */
	size_t nr_ticks;
	double usual_step;	/* the median length of an interval */
	double seconds;		/* 0 if unknown */
	enum intervals intervals;

	struct map by_key, by_text;
	struct names texts;	/* of the series, each once */
};

void free_log(struct log *log);

/* For the readers. */
int log_add(struct log *log, const struct record *record, struct problem *problem);
int log_set_fact(struct log *log, enum fact fact, const char *text, struct problem *problem);
void log_finish(struct log *log);

/* Whether a target is a process or a thread. */
bool is_task(const char *target);

/* Such as "socket 0" or "pid:7 (make)"; empty for what the log measured as a whole. */
char *series_place(const struct series *series);

/* The event, with "#2" after one that the log has a second time. */
char *series_name(const struct series *series);

/* "derived/td_slots/" also answers to "td_slots". */
bool series_is_named(const struct series *series, const char *name);

#endif /* NHM_LOG_H */
