/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One measurement, from the names that it is asked for to its records:
 *
 *	session_prepare(), session_open(), session_start(),
 *	session_read() and session_records() for each interval,
 *	session_tend() whenever it is due,
 *	free_session()
 *
 * Whoever reads counters in another way than read() stops after the first, and passes its own sums
 * to evaluate() or to a struct results.
 */
#ifndef NHM_SESSION_H
#define NHM_SESSION_H

#include "lib/count/carry.h"
#include "lib/count/counters.h"

/* A zeroed one with the first six set is ready. It must not move. */
struct session {
	struct target target;
	/* Fills the empty selection, perhaps more than once. Returns 0 or a negative number. */
	int (*select)(struct session *session, struct problem *problem);
	void *data;			/* for @select */
	bool with_parts;		/* a ratio's records are to have its two sums */
	bool tended;			/* the caller will call session_tend() in time */
	bool samples;			/* its events are to sample, which topdown-* cannot */

	struct selection selection;
	struct plan plan;
	struct counters counters;
	struct results results;
	uint64_t start_ns;		/* of counting */
	uint64_t before_ns, last_ns;	/* of the last two reads */
	double kept_seconds;

	uint64_t due_ns;		/* for session_tend(), or 0 */
	uint64_t turn_ns, turn_due_ns;	/* between two looks at the groups' turns; 0 for none */

	/* A bit for each constant of the formulas that is wrong now, or was at some time. */
	unsigned int wrong, stale_pending, stale_interval, stale_total;
	struct carry carry;
	bool renewed, was_renewed;	/* the formulas, in this interval and in the last */
};

/* Selects and plans. Returns 0, what @select did, or -1. */
int session_prepare(struct session *session, struct problem *problem);

/* As counters_open(). Another call closes the counters, and opens them for the next run. */
int session_open(struct session *session, pid_t command, bool on_exec, struct problem *problem);
void session_start(struct session *session);

/* Ends an interval, and with @last the counting. @user_ns is as for counters_read(). */
void session_read(struct session *session, bool last, uint64_t user_ns);

/* Between readings: follows changes of the machine, and gives turns. Returns 0, or -1 for good. */
int session_tend(struct session *session, struct problem *problem);

/*
 * For those who read counters themselves: the constants that @changes may have made wrong for a
 * while. It also brings @session->wrong up to date.
 */
unsigned int session_doubts(struct session *session, const struct machine_changes *changes);

/* Takes the totals as one run of several. SPAN_TOTAL is then their mean. */
void session_keep_run(struct session *session);

/* As of the last read. SPAN_SO_FAR is the interval with its sums so far. They last until the next. */
const struct records *session_records(struct session *session, enum span span);

void free_session(struct session *session);

#endif /* NHM_SESSION_H */
