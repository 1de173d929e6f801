// SPDX-License-Identifier: GPL-2.0
/*
 * libnhm-uncore over page faults, which any machine can count. Usage: library-test CASE
 *
 * It is linked with --wrap for each function that allocates, so that those can be made to fail.
 */
#include <locale.h>

#include "library.h"

static struct nhm_session *session;
static struct nhm_region *region;
static __thread long allocations, failing;

#define UNLESS_FAILING(name, ...)	(++allocations == failing ? NULL : __real_##name(__VA_ARGS__))

typeof(malloc) __real_malloc;
typeof(calloc) __real_calloc;
typeof(realloc) __real_realloc;
typeof(reallocarray) __real_reallocarray;
typeof(strdup) __real_strdup;
typeof(strndup) __real_strndup;
typeof(vasprintf) __real_vasprintf;

void *__wrap_malloc(size_t size)
{
	return UNLESS_FAILING(malloc, size);
}

void *__wrap_calloc(size_t nr, size_t size)
{
	return UNLESS_FAILING(calloc, nr, size);
}

void *__wrap_realloc(void *old, size_t size)
{
	return UNLESS_FAILING(realloc, old, size);
}

void *__wrap_reallocarray(void *old, size_t nr, size_t size)
{
	return UNLESS_FAILING(reallocarray, old, nr, size);
}

char *__wrap_strdup(const char *text)
{
	return UNLESS_FAILING(strdup, text);
}

char *__wrap_strndup(const char *text, size_t length)
{
	return UNLESS_FAILING(strndup, text, length);
}

int __wrap_vasprintf(char **out, const char *fmt, va_list args)
{
	return ++allocations == failing ? -1 : __real_vasprintf(out, fmt, args);
}

static void pass(struct nhm_region *through, size_t pages)
{
	assert(!nhm_begin(through));
	touch(pages);
	assert(!nhm_end(through));
}

static void start(const char *events)
{
	session = nhm_open(events, NULL, NULL);
	assert(session);
	region = nhm_region_get(session, "work");
}

static void nesting(void)
{
	struct nhm_region *inner;
	long before;

	start(FAULTS ",duration_time");
	inner = nhm_region_get(session, "inner");
	assert(inner != region && inner == nhm_region_get(session, "inner"));
	expect(region, 0, 0, NHM_MISSING);

	before = allocations;
	nhm_begin(region);
	pass(inner, 300);
	pass(region, 200);
	nhm_begin(inner);
	nhm_end(region);
	touch(400);
	nhm_end(inner);
	touch(100);
	assert(allocations == before);
	expect(region, 500, 1, NHM_EXACT);
	expect(inner, 700, 2, NHM_EXACT);
}

static void *busy_thread(void *unused)
{
	char name[32];

	assert(!nhm_attach(session) && !nhm_attach(session));
	for (int i = 0; i < 20; i++) {
		snprintf(name, sizeof(name), "part %d", i);
		pass(nhm_region_get(session, name), 1);
		pass(region, 50);
		nhm_values_free(nhm_read(region));
	}
	nhm_close(nhm_open(FAULTS, NULL, NULL));
	return NULL;
}

static void threads(void)
{
	int before = open_files(), attached;

	start(FAULTS ",duration_time");
	attached = open_files();
	in_threads(busy_thread, THREADS);
	assert(open_files() == attached);
	expect(region, THREADS * 1000, THREADS * 20, NHM_EXACT);
	nhm_close(session);
	session = NULL;
	assert(open_files() == before);
}

static void *not_attached(void *unused)
{
	failed_with(nhm_begin(region), NHM_ERROR_USAGE, "nhm_attach");
	return NULL;
}

static void *exits_inside(void *unused)
{
	assert(!nhm_attach(session) && !nhm_begin(region));
	return NULL;
}

static void missed_passes(void)
{
	start(FAULTS);
	pass(region, 500);
	in_threads(not_attached, 1);
	assert(nhm_error_code() == NHM_OK);
	expect(region, 500, 1, NHM_PARTIAL);

	region = nhm_region_get(session, "other");
	pass(region, 500);
	in_threads(exits_inside, 1);
	expect(region, 500, 1, NHM_PARTIAL);
}

static void *outlives_session(void *unused)
{
	assert(!nhm_attach(session));
	nhm_close(session);
	session = NULL;
	return NULL;
}

static void closed_first(void)
{
	start(FAULTS);
	in_threads(outlives_session, 1);
}

static bool stop;

static void *reads_on(void *unused)
{
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
		nhm_region_get(session, "work");
	return NULL;
}

/* The other thread holds the library's lock for most of the time. */
static void forking(void)
{
	pthread_t thread;
	int status;

	start(FAULTS);
	pthread_create(&thread, NULL, reads_on, NULL);
	for (int i = 0; i < 10; i++) {
		if (!fork()) {
			failed_with(nhm_begin(region), NHM_ERROR_FORKED, "parent");
			failed_with(!nhm_read(region), NHM_ERROR_FORKED, "parent");
			nhm_close(session);
			start(FAULTS);
			pass(region, 1000);
			expect(region, 1000, 1, NHM_EXACT);
			_exit(0);
		}
		assert(wait(&status) > 0 && !status);
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	pass(region, 1000);
	expect(region, 1000, 1, NHM_EXACT);
}

static void errors(void)
{
	FILE *full = fopen("/dev/full", "w");
	char name[NHM_MAX_REGION_NAME + 2] = "";

	failed_with(!nhm_open(NULL, NULL, NULL), NHM_ERROR_USAGE, "expected events");
	failed_with(!nhm_open(NULL, "sumary", NULL), NHM_ERROR_UNKNOWN, "did you mean 'summary'");
	failed_with(!nhm_open("{cs", NULL, NULL), NHM_ERROR_INPUT, "never closed");
	failed_with(!nhm_open(NULL, "a", "bad.ini"), NHM_ERROR_INPUT, "bad.ini:2:");
	failed_with(!nhm_open("software/config=999/u", NULL, NULL), NHM_ERROR_REFUSED, "cannot count");
	failed_with(nhm_begin(nhm_region_get(NULL, "a")) && nhm_end(NULL) && nhm_attach(NULL) &&
		    !nhm_read(NULL) && nhm_write(NULL, full, "csv"), NHM_ERROR_USAGE, "NULL");

	start(FAULTS);
	failed_with(nhm_end(region), NHM_ERROR_USAGE, "not begun");
	failed_with(nhm_write(session, full, "xml"), NHM_ERROR_USAGE, "table, csv");
	failed_with(nhm_write(session, full, "csv"), NHM_ERROR_WRITE, "No space");
	failed_with(!nhm_region_get(session, "a\033[2J"), NHM_ERROR_USAGE, "control");
	failed_with(!nhm_region_get(session, "caf\xe9"), NHM_ERROR_USAGE, "UTF-8");
	failed_with(!nhm_region_get(session, name), NHM_ERROR_USAGE, "1 to 255");
	memset(name, 'x', NHM_MAX_REGION_NAME + 1);
	failed_with(!nhm_region_get(session, name), NHM_ERROR_USAGE, "1 to 255");
	assert(nhm_region_get(session, name + 1));
	for (int i = 2; i < NHM_MAX_REGIONS; i++) {
		snprintf(name, sizeof(name), "%d", i);
		assert(nhm_region_get(session, name));
	}
	failed_with(!nhm_region_get(session, "more"), NHM_ERROR_USAGE, "at most 1024");
	fclose(full);
}

/* Returns whether all of it worked. */
static bool use_everything(FILE *out, typeof(nhm_open) *open_session)
{
	struct nhm_session *own = open_session(FAULTS ",duration_time", NULL, NULL);
	struct nhm_region *mine = own ? nhm_region_get(own, "a") : NULL;
	bool passed = mine && !nhm_begin(mine) && !nhm_end(mine);
	struct nhm_values *values = passed ? nhm_read(mine) : NULL;
	bool done = values && !nhm_write(own, out, "table") && !nhm_write(own, out, "json") &&
		    !nhm_write(own, out, "prometheus") && !nhm_write_threads(own, out, "csv");

	nhm_values_free(values);
	nhm_close(own);
	return done;
}

static void no_memory(void)
{
	FILE *out = fopen("/dev/null", "w");
	long needed;

	start(FAULTS);
	for (int whole = 0; whole < 2; whole++) {
		for (long nth = 1; allocations = 0, failing = nth,
		     !use_everything(out, whole ? nhm_open_process : nhm_open); nth++)
			failed_with(true, NHM_ERROR_MEMORY, "out of memory");
		assert(failing > 50 && allocations < failing);
	}

	/* Loading the metrics that ship takes too many to try each. */
	allocations = failing = 0;
	nhm_close(nhm_open(NULL, "half", "good.ini"));
	needed = allocations;
	for (long nth = 1; nth <= needed; nth += nth < needed - 200 ? needed / 20 : 7) {
		allocations = 0;
		failing = nth;
		failed_with(!nhm_open(NULL, "half", "good.ini"), NHM_ERROR_MEMORY, "out of memory");
	}
	failing = 0;
	pass(region, 500);
	expect(region, 500, 1, NHM_EXACT);
}

/* Writes each format to a file of its name, in a locale that has a decimal comma. */
static void formats(void)
{
	static const char * const names[] = { "table", "csv", "json", "prometheus" };

	assert(setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',');
	session = nhm_open(FAULTS, "half", "good.ini");
	pass(nhm_region_get(session, "a,\"b\" <é>"), 1000);
	nhm_region_get(session, "never");
	for (int i = 0; i < 4; i++) {
		FILE *out = fopen(names[i], "w");

		assert(!nhm_write(session, out, names[i]));
		fclose(out);
	}
	assert(*localeconv()->decimal_point == ',');
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(nesting), CASE(threads), CASE(missed_passes), CASE(closed_first), CASE(forking),
		CASE(errors), CASE(no_memory), CASE(formats), {}
	};
	int status = run_case(cases, argv[1]);

	nhm_close(session);
	return status;
}
