/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library for tests that run in a guest. This header brings in all of it.
 *
 * Each TEST() runs in a process of its own, on a machine that has been reset,
 * so it need not clean up. A helper that cannot do its job fails the case,
 * unless it is said to return -errno.
 */
#ifndef TEST_H
#define TEST_H

#include <errno.h>
#include <fcntl.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#endif
#define BIT_ULL(n)		(1ULL << (n))
#define ATTRIBUTE(...)		__attribute__((__VA_ARGS__))
#define __printf(string, first)	ATTRIBUTE(format(printf, string, first))
#define __noreturn		ATTRIBUTE(noreturn)

/* How a case tells the runner more than that it passed or failed. */
#define EXIT_SKIP		77
#define SKIP_REASON_FILE	"/run/skip-reason"
#define EXPECTED_LOG_FILE	"/run/expected-log"

#include "emu.h"
#include "events.h"
#include "system.h"

void test_register(const char *name, void (*run)(void));

#define TEST(name)							\
	static void test_##name(void);					\
	static void __attribute__((constructor)) register_##name(void)	\
	{								\
		test_register(#name, test_##name);			\
	}								\
	static void test_##name(void)

/* Both end the case. What a case prints is shown if it fails, or with VERBOSE=1. */
__noreturn __printf(1, 2) void fail(const char *format, ...);
__noreturn __printf(1, 2) void skip(const char *format, ...);

/* For what only a kernel before the default one may lack. On any other, the case fails. */
__noreturn void skip_as_too_old(const char *reason);

/* Names the row of a table or the round of a loop in any later failure. */
__printf(1, 2) void context(const char *format, ...);

/* A number from the environment, as in: make test VARS='SEED=7' */
u64 test_variable(const char *name, u64 fallback);

void check_range(const char *file, int line, const char *what, s64 got, s64 low, s64 high);
void check_text(const char *file, int line, const char *what, const char *got,
		const char *want, bool whole);

#define CHECK(condition) \
	((condition) ? (void)0 : fail("%s:%d: false: %s", __FILE__, __LINE__, #condition))
/* Numbers are compared as signed 64-bit values. A range includes both ends. */
#define CHECK_RANGE(got, low, high) check_range(__FILE__, __LINE__, #got, got, low, high)
#define CHECK_EQ(got, want) ({					\
	s64 want__ = (want);					\
	check_range(__FILE__, __LINE__, #got, got, want__, want__);	\
})
#define CHECK_STR(got, want)	  check_text(__FILE__, __LINE__, #got, got, want, true)
#define CHECK_CONTAINS(got, want) check_text(__FILE__, __LINE__, #got, got, want, false)

/* The result of a C library call that must not be negative. */
#define MUST(call) ({							\
	__auto_type result__ = (call);					\
	if (result__ < 0)						\
		fail("%s:%d: %s: %m", __FILE__, __LINE__, #call);	\
	result__;							\
})

#endif
