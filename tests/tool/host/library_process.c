// SPDX-License-Identifier: GPL-2.0
/* Regions of the whole process, and each thread's values. Usage: library-process CASE */
#include <sys/resource.h>

#include "library.h"

/* Enough to dwarf the faults of a thread's start. */
#define PAGES	2000
#define WORKERS	3

static struct nhm_session *session;
static struct nhm_region *region;

static pthread_t pool[WORKERS];
static pid_t tids[WORKERS];
static pthread_barrier_t barrier;
static bool closing;

static void start(void)
{
	session = nhm_open_process(FAULTS ",duration_time", NULL, NULL);
	assert(session && !nhm_attach(session));
	region = nhm_region_get(session, "work");
}

/* Worker N touches N + 1 times as much as the first. */
static void *worker(void *data)
{
	size_t index = (size_t)data;

	tids[index] = gettid();
	for (;;) {
		pthread_barrier_wait(&barrier);
		if (closing)
			return NULL;
		touch((index + 1) * PAGES);
		pthread_barrier_wait(&barrier);
	}
}

#define POOL_PAGES	(6 * PAGES)

static void start_pool(void)
{
	pthread_barrier_init(&barrier, NULL, WORKERS + 1);
	for (size_t i = 0; i < WORKERS; i++)
		assert(!pthread_create(&pool[i], NULL, worker, (void *)i));
}

static void run_pool(void)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

static void stop_pool(void)
{
	closing = true;
	pthread_barrier_wait(&barrier);
	for (size_t i = 0; i < WORKERS; i++)
		pthread_join(pool[i], NULL);
}

static void pool_pass(struct nhm_region *through)
{
	assert(!nhm_begin(through));
	run_pool();
	assert(!nhm_end(through));
}

static unsigned long long threads_of(struct nhm_region *of)
{
	struct nhm_values *values = nhm_read(of);
	unsigned long long threads = nhm_values_threads(values);

	nhm_values_free(values);
	return threads;
}

/* -1 if there is no such value. */
static double faults_of(struct nhm_region *of, pid_t tid, bool with_started)
{
	struct nhm_values *values = nhm_read_threads(of);
	const struct nhm_value *value;
	double faults = -1;

	for (size_t i = 0; (value = nhm_values_at(values, i)); i++) {
		if (value->tid != tid || value->with_started != with_started || strcmp(value->name, FAULTS))
			continue;
		assert(faults < 0 && value->quality == NHM_EXACT);
		faults = value->value;
	}
	nhm_values_free(values);
	return faults;
}

static void expect_thread(struct nhm_region *of, pid_t tid, bool with_started, double faults)
{
	double counted = faults_of(of, tid, with_started);

	assert(counted >= faults && counted < faults * 1.05);
}

static char *written(typeof(nhm_write) *write, const char *format)
{
	static char text[8192];
	FILE *out = fmemopen(text, sizeof(text), "w");

	assert(!write(session, out, format));
	fclose(out);
	return text;
}

static void *short_lived(void *unused)
{
	touch(PAGES);
	return NULL;
}

static void *starts_another(void *unused)
{
	in_threads(short_lived, 1);
	return NULL;
}

static void old_and_new(void)
{
	int before = open_files();

	start_pool();
	start();
	run_pool();
	assert(!nhm_begin(region));
	run_pool();
	in_threads(short_lived, 2);
	in_threads(starts_another, 1);
	assert(!nhm_end(region));
	run_pool();
	stop_pool();
	expect(region, POOL_PAGES + 3 * PAGES, 1, NHM_EXACT);
	expect_thread(region, tids[2], false, 3 * PAGES);
	expect_thread(region, gettid(), true, 3 * PAGES);
	assert(strstr(written(nhm_write, "table"), "region_threads is an estimate"));

	failed_with(nhm_end(region), NHM_ERROR_USAGE, "not been begun");
	nhm_close(session);
	session = NULL;
	assert(open_files() == before);
}

/* As with OpenMP, whose threads start in the first parallel loop. */
static void told_apart(void)
{
	char target[64];

	start();
	assert(!nhm_begin(region));
	start_pool();
	run_pool();
	assert(!nhm_end(region));
	assert(faults_of(region, tids[0], false) < 0);
	pool_pass(region);
	pool_pass(region);
	stop_pool();

	expect(region, 3 * POOL_PAGES, 3, NHM_EXACT);
	expect_thread(region, gettid(), true, POOL_PAGES);
	for (int i = 0; i < WORKERS; i++)
		expect_thread(region, tids[i], false, 2 * (i + 1) * PAGES);
	assert(faults_of(region, gettid(), false) < 100);
	assert(threads_of(region) == WORKERS + 1);
	assert(strstr(written(nhm_write, "csv"), ",region_threads,4,threads,exact,"));
	assert(strstr(written(nhm_write, "csv"), ",region_passes,3,passes,exact,"));
	snprintf(target, sizeof(target), ",region:work/tid:%d+started,", gettid());
	assert(strstr(written(nhm_write_threads, "csv"), target));
}

/* Attaching anew would leave a gap in the outer pass. */
static void within_a_pass(void)
{
	struct nhm_region *inner;

	start();
	assert(!nhm_begin(region));
	start_pool();
	inner = nhm_region_get(session, "inner");
	pool_pass(inner);
	run_pool();
	pool_pass(inner);
	assert(!nhm_end(region));
	stop_pool();
	expect(region, 3 * POOL_PAGES, 1, NHM_EXACT);
	expect(inner, 2 * POOL_PAGES, 2, NHM_EXACT);
	expect_thread(inner, gettid(), true, 2 * POOL_PAGES);
	assert(threads_of(inner) == WORKERS + 1);
}

static void *idle(void *unused)
{
	return NULL;
}

/* More threads start in one pass than a log has room for. */
static void come_and_go(void)
{
	struct nhm_region *many;

	start();
	many = nhm_region_get(session, "many");
	for (int i = 0; i < 20; i++) {
		assert(!nhm_begin(region));
		in_threads(short_lived, 2);
		assert(!nhm_end(region));
		in_threads(short_lived, 1);
	}
	expect(region, 40 * PAGES, 20, NHM_EXACT);

	assert(!nhm_begin(many));
	for (int i = 0; i < 600; i++)
		in_threads(idle, 1);
	assert(!nhm_end(many));
	assert(faults_of(many, gettid(), true) > 0 && faults_of(many, gettid(), false) < 0);
}

static void forked(void)
{
	int status;

	start();
	assert(!nhm_begin(region));
	if (!fork()) {
		touch(10 * PAGES);
		failed_with(nhm_end(region), NHM_ERROR_FORKED, "parent");
		nhm_close(session);
		_exit(0);
	}
	assert(wait(&status) > 0 && !status);
	touch(PAGES);
	assert(!nhm_end(region));
	expect(region, PAGES, 1, NHM_EXACT);
}

static void few_files(void)
{
	struct rlimit files;
	int before;

	start();
	start_pool();
	before = open_files();
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = before;
	setrlimit(RLIMIT_NOFILE, &files);
	pool_pass(region);
	assert(open_files() == before);
	expect(region, POOL_PAGES, 1, NHM_EXACT);
	expect_thread(region, gettid(), true, POOL_PAGES);

	failed_with(!nhm_open(FAULTS ",cs:u,minor-faults:u,major-faults:u,cpu-clock:u", NULL, NULL),
		    NHM_ERROR_REFUSED, "raise 'ulimit -n'");
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	stop_pool();
}

static void *attached_worker(void *unused)
{
	tids[0] = gettid();
	assert(!nhm_attach(session) && !nhm_begin(region));
	touch(2 * PAGES);
	assert(!nhm_end(region));
	return NULL;
}

static void *attached_and_brief(void *unused)
{
	assert(!nhm_attach(session) && !nhm_begin(region));
	touch(1);
	assert(!nhm_end(region));
	return NULL;
}

static void attached(void)
{
	session = nhm_open(FAULTS, NULL, NULL);
	region = nhm_region_get(session, "work");
	assert(!nhm_begin(region));
	touch(PAGES);
	assert(!nhm_end(region));
	assert(!strstr(written(nhm_write, "table"), "not attached"));
	in_threads(attached_worker, 1);
	expect_thread(region, gettid(), false, PAGES);
	expect_thread(region, tids[0], false, 2 * PAGES);
	assert(threads_of(region) == 2);

	for (int i = 0; i < NHM_MAX_EXITED + 9; i++)
		in_threads(attached_and_brief, 1);
	assert(faults_of(region, 0, false) >= 10 && threads_of(region) == NHM_MAX_EXITED + 11);

	start_pool();
	assert(strstr(written(nhm_write, "table"), "nhm_open_process() counts them all"));
	stop_pool();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(old_and_new), CASE(told_apart), CASE(within_a_pass), CASE(come_and_go),
		CASE(forked), CASE(few_files), CASE(attached), {}
	};
	int status = run_case(cases, argv[1]);

	nhm_close(session);
	return status;
}
