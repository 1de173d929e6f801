// SPDX-License-Identifier: GPL-2.0
/* What the parts of nhm-uncore selftest share: verdicts, and the report. */
#include <stdarg.h>

#include "cli/process.h"
#include "cli/selftest/selftest.h"

/* Other work on the machine can spoil one attempt. A fault spoils all of them. */
#define ATTEMPTS	3

const char * const topic_names[NR_TOPICS] = {
	"additions", "branches", "chase", "divisions", "stream", "agreement", "uncore",
};

struct outcome outcome(enum verdict verdict, const char *fmt, ...)
{
	struct outcome result = { .verdict = verdict };
	va_list args;

	va_start(args, fmt);
	vsnprintf(result.detail, sizeof(result.detail), fmt, args);
	va_end(args);
	return result;
}

struct outcome within(double value, double low, double high, const char *fmt, ...)
{
	char what[160];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	return outcome(value >= low && value <= high ? PASS : FAIL, "%.2f %s; expected %g to %g",
		       value, what, low, high);
}

/* Signals stay blocked throughout, so that the designated CPUs are always put back. */
bool interrupted(struct selftest *test)
{
	struct timespec no_wait = {};

	if (test->signal <= 0)
		test->signal = sigtimedwait(&test->interrupts, NULL, &no_wait);
	return test->signal > 0;
}

bool try_again(struct selftest *test, struct outcome result, int *attempts)
{
	return result.verdict == FAIL && ++*attempts < ATTEMPTS && !interrupted(test);
}

void report(struct selftest *test, struct outcome result, const char *place, int number,
	    const char *subject)
{
	static const char * const words[NR_VERDICTS] = { "pass", "FAIL", "skip" };
	char *where __free(text) = place ? format("%s %d", place, number) : format("machine");
	char *detail __free(text) = printable(result.detail);

	/* An interrupted check has not had all its attempts. */
	if (result.verdict == ABSENT || interrupted(test))
		return;
	test->tally[result.verdict]++;
	printf("%s  %-8s  %-28s  %s\n", words[result.verdict], where, subject, detail);
	fflush(stdout);
}

struct outcome map_beyond_caches(struct buffer *buffer, int cpu)
{
	size_t size = beyond_caches(&(struct ids){ .id = &cpu, .nr = 1 });
	int ret = memory_suffices(size) ? buffer_map(buffer, size) : -ENOMEM;

	if (ret)
		return outcome(SKIP, "cannot have the %zu MiB that it takes to miss the caches: %s",
			       size >> 20, strerror(-ret));
	return (struct outcome){ PASS };
}
