// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of a measurement fails in turn. As in the library, that is only noted: lib/ has
 * to come back without a crash or a leak.
 *
 * libs: -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup,--wrap=strndup,--wrap=vasprintf
 */
#include <stdarg.h>

#include "fake.h"

#define METRICS	"cpu = .*\n" \
		"[sum]\nexpr = 2 * r1 + r2 # a comment\n  - r3\nvalid = r1 < 1e9\nlabel = all\n" \
		"[part]\nexpr = r4 / sum + r5 / r6 if #smt_on else 0\nparent = sum\nestimate = so so\n" \
		"[part]\nexpr = 1\nwhen = has_event(absent) & #num_packages\n" \
		"[bytes]\nexpr = 64 * imc/cas/\nunit = Bytes\n" \
		"[typed]\nexpr = r7\npmu = cpu_atom\n[typed]\nexpr = instructions\n"
#define LIST	"sum,part,bytes,imc_0/bytes/,typed,{r8,r9}:u,ra:D,imc/event=2,name=x/,duration_time"

static long left;
static bool ran_out;

void out_of_memory(void)
{
	ran_out = true;
}

static bool fails(void)
{
	return left && !--left;
}

typeof(malloc) __real_malloc, __wrap_malloc;
typeof(calloc) __real_calloc, __wrap_calloc;
typeof(realloc) __real_realloc, __wrap_realloc;
typeof(reallocarray) __real_reallocarray, __wrap_reallocarray;
typeof(strdup) __real_strdup, __wrap_strdup;
typeof(strndup) __real_strndup, __wrap_strndup;
typeof(vasprintf) __real_vasprintf, __wrap_vasprintf;

void *__wrap_malloc(size_t size)
{
	return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t nr, size_t size)
{
	return fails() ? NULL : __real_calloc(nr, size);
}

void *__wrap_realloc(void *old, size_t size)
{
	return fails() ? NULL : __real_realloc(old, size);
}

void *__wrap_reallocarray(void *old, size_t nr, size_t size)
{
	return fails() ? NULL : __real_reallocarray(old, nr, size);
}

char *__wrap_strdup(const char *text)
{
	return fails() ? NULL : __real_strdup(text);
}

char *__wrap_strndup(const char *text, size_t length)
{
	return fails() ? NULL : __real_strndup(text, length);
}

int __wrap_vasprintf(char **out, const char *fmt, va_list args)
{
	return fails() ? -1 : __real_vasprintf(out, fmt, args);
}

/* Returns whether it got to the end. */
static bool measure(void)
{
	struct session session __free(session) = { .with_parts = true };
	struct problem problem;

	free_machine(&fake.machine);
	if (fake_prepare(&session, LIST, METRICS, &problem) || ran_out ||
	    session_open(&session, 0, false, &problem) || ran_out) {
		if (!ran_out)
			test_fail("%s", problem.text);
		return false;
	}
	session_start(&session);
	fake.asleep_ns += MS;
	session_read(&session, false, 0);
	session_records(&session, SPAN_TOTAL);
	return !ran_out;
}

TEST(any_allocation_may_fail)
{
	long nth = 0;

	fake_init(2);
	fake_file("0-1", PMU_ROOT "/cpu/cpus");
	fake_file("10", PMU_ROOT "/cpu_atom/type");
	fake_file("2-3", PMU_ROOT "/cpu_atom/cpus");
	for (int i = 0; i < 2; i++) {
		fake_pmu(i ? "imc_1" : "imc_0", 20 + i, "0,2");
		fake_file("config:0-7", PMU_ROOT "/imc_%d/format/event", i);
		fake_file("event=4", PMU_ROOT "/imc_%d/events/cas", i);
	}
	do {
		context("allocation %ld", ++nth);
		left = nth;
		ran_out = false;
	} while (!measure() && !left);
	CHECK(left && !ran_out && nth > 500);
	left = 0;
}
