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
#define REMARK_FILE		"/run/remark"
#define EXPECTED_LOG_FILE	"/run/expected-log"

#include "check.h"
#include "emu.h"
#include "events.h"
#include "system.h"

#define fail test_fail

/* CHECK_RANGE() for a figure that a slow kernel changes. On the debug kernel it only reports. */
#define CHECK_ABOUT(got, low, high) check_about(__FILE__, __LINE__, #got, got, low, high)
void check_about(const char *file, int line, const char *what, s64 got, s64 low, s64 high);

/* For what only a kernel before the default one may lack. On any other, the case fails. */
__noreturn void skip_as_too_old(const char *reason);

#endif
