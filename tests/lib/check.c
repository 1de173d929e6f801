// SPDX-License-Identifier: GPL-2.0
/* Verdicts. */
#include <stdarg.h>

#include "test.h"

static char current_context[256];

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, *current_context ? " (%s)\n" : "\n", current_context);
	/* What a case that fails leaves allocated is no news. */
	fflush(NULL);
	_exit(EXIT_FAILURE);
}

void skip(const char *format, ...)
{
	FILE *reason = getenv("MACHINE") ? fopen(REMARK_FILE, "a") : NULL;
	va_list args;

	va_start(args, format);
	vfprintf(reason ?: stderr, format, args);
	va_end(args);
	fflush(NULL);
	_exit(EXIT_SKIP);
}

void skip_as_too_old(const char *reason)
{
	if (!getenv("OLD_KERNEL"))
		fail("%s", reason);
	skip("%s", reason);
}

void context(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(current_context, sizeof(current_context), format, args);
	va_end(args);
}

u64 test_variable(const char *name, u64 fallback)
{
	const char *value = getenv(name);
	char *end;
	u64 number;

	if (!value || !*value)
		return fallback;
	number = strtoull(value, &end, 0);
	if (*end)
		fail("%s is not a number: '%s'", name, value);
	return number;
}

void check_range(const char *file, int line, const char *what, s64 got, s64 low, s64 high)
{
	if (got >= low && got <= high)
		return;
	if (low == high)
		fail("%s:%d: %s is %lld (%#llx), not %lld (%#llx)", file, line, what,
		     got, got, low, low);
	fail("%s:%d: %s is %lld, not from %lld to %lld", file, line, what, got, low, high);
}

void check_about(const char *file, int line, const char *what, s64 got, s64 low, s64 high)
{
	FILE *remark = getenv("REPORT_ACCURACY") ? fopen(REMARK_FILE, "a") : NULL;

	if (!remark) {
		check_range(file, line, what, got, low, high);
		return;
	}
	if (got < low || got > high)
		fprintf(remark, "%s is %lld, not from %lld to %lld; ", what, got, low, high);
	fclose(remark);
}

void check_near(const char *file, int line, const char *what, double got, double want,
		double margin)
{
	if (!(got >= want - margin && got <= want + margin))
		fail("%s:%d: %s is %.12g, not within %g of %.12g", file, line, what, got, margin,
		     want);
}

void check_text(const char *file, int line, const char *what, const char *got,
		const char *want, bool whole)
{
	if (!got)
		fail("%s:%d: %s is NULL", file, line, what);
	if (whole ? strcmp(got, want) != 0 : !strstr(got, want))
		fail("%s:%d: %s is \"%s\", %s \"%s\"", file, line, what, got,
		     whole ? "not" : "without", want);
}
