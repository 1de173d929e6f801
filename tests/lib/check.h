/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cases and their checks, for programs in a guest and for unit tests on the host.
 * Each TEST() runs in a process of its own. The first check that fails ends it.
 */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <stdbool.h>

#define EXIT_SKIP	77

#define TEST_PRINTF	__attribute((__format__(printf, 1, 2)))

void test_register(const char *name, void (*run)(void));

#define TEST(name)							\
	static void test_##name(void);					\
	static void __attribute__((constructor)) register_##name(void)	\
	{								\
		test_register(#name, test_##name);			\
	}								\
	static void test_##name(void)

/* Both end the case. What a case prints is shown if it fails, or with VERBOSE=1. */
_Noreturn TEST_PRINTF void test_fail(const char *format, ...);
_Noreturn TEST_PRINTF void skip(const char *format, ...);

/* Names the row of a table or the round of a loop in any later failure. */
TEST_PRINTF void context(const char *format, ...);

/* A number from the environment, as in: make test VARS='SEED=7' */
unsigned long long test_variable(const char *name, unsigned long long fallback);

void check_range(const char *file, int line, const char *what, long long got, long long low,
		 long long high);
void check_near(const char *file, int line, const char *what, double got, double want,
		double margin);
void check_text(const char *file, int line, const char *what, const char *got,
		const char *want, bool whole);

#define CHECK(condition) \
	((condition) ? (void)0 : test_fail("%s:%d: false: %s", __FILE__, __LINE__, #condition))
/* Numbers are compared as signed 64-bit values. A range includes both ends. */
#define CHECK_RANGE(got, low, high) check_range(__FILE__, __LINE__, #got, got, low, high)
#define CHECK_EQ(got, want) ({					\
	long long want__ = (want);				\
	check_range(__FILE__, __LINE__, #got, got, want__, want__);	\
})
/* For floating point: @got is at most @margin away from @want. */
#define CHECK_NEAR(got, want, margin) check_near(__FILE__, __LINE__, #got, got, want, margin)
#define CHECK_STR(got, want)	  check_text(__FILE__, __LINE__, #got, got, want, true)
#define CHECK_CONTAINS(got, want) check_text(__FILE__, __LINE__, #got, got, want, false)

/* The result of a C library call that must not be negative. */
#define MUST(call) ({							\
	__auto_type result__ = (call);					\
	if (result__ < 0)						\
		test_fail("%s:%d: %s: %m", __FILE__, __LINE__, #call);	\
	result__;							\
})

#endif
