/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of nhm-uncore selftest share: verdicts, and the report. */
#ifndef NHM_SELFTEST_H
#define NHM_SELFTEST_H

#include <signal.h>

#include "cli/loops.h"

enum verdict {
	PASS, FAIL, SKIP,
	ABSENT,		/* the check is for another kind of machine, and gets no line */
	NR_VERDICTS
};

struct outcome {
	enum verdict verdict;
	char detail[320];
};

/* What a user can ask for by name. The first are the loops. */
enum topic {
	ADDITIONS, BRANCHES, CHASE, DIVISIONS, STREAM, NR_LOOPS,
	AGREEMENT = NR_LOOPS, UNCORE, NR_TOPICS
};

extern const char * const topic_names[NR_TOPICS];

struct selftest {
	bool wanted[NR_TOPICS], by_name;
	struct ids usable;		/* the CPUs that it was started on */
	struct names recordings;	/* lines, as in recording.h */
	int tally[NR_VERDICTS];
	sigset_t interrupts;
	int signal;
};

__printf(2, 3) struct outcome outcome(enum verdict verdict, const char *fmt, ...);

/* Passes if @value is from @low to @high. The text says what it is. */
__printf(4, 5) struct outcome within(double value, double low, double high, const char *fmt, ...);

bool interrupted(struct selftest *test);

/* Whether a check that has given @result gets another attempt. @attempts starts at 0. */
bool try_again(struct selftest *test, struct outcome result, int *attempts);

/* Prints one line. @place is "CPU" or "socket", and @number says which; or NULL for the machine. */
void report(struct selftest *test, struct outcome result, const char *place, int number,
	    const char *subject);

/* Each runs those of its checks that are wanted. */
void test_cores(struct selftest *test);
void test_controllers(struct selftest *test);
void test_uncore(struct selftest *test);

/* Memory of the calling CPU's node, well beyond its caches. The verdict is PASS or SKIP. */
struct outcome map_beyond_caches(struct buffer *buffer, int cpu);

#endif /* NHM_SELFTEST_H */
