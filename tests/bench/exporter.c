// SPDX-License-Identifier: GPL-2.0
/* What the exporter costs on a node with 2,000 cgroups, named and laid out as by kubelet. */
#include <glob.h>
#include <math.h>
#include <sys/stat.h>

#include "bench.h"

#define CGROUPS		"/sys/fs/cgroup/"
#define PAGE		"/run/nhm-uncore-collector/metrics.prom"
#define BURSTABLE	"kubepods.slice/kubepods-burstable.slice"
#define COLLECT		"nhm-uncore-exporter collect 2>>exporter.err"
#define COLLECT_PODS	COLLECT " --cgroups '" BURSTABLE "/*/**'"

/* Those behind the exporter's defaults. */
#define EVENTS		"task-clock,cycles,instructions,cpu/event=0xb7,umask=1,offcore_rsp=0x6077/"

/* A pod and its three containers. */
#define POD_CGROUPS	4
#define FEW		10
#define FOR_PERF	100
#define MANY		2000
#define PASSING		20000
#define BATCH		500
#define MAX_MB		32
#define RING_MB		0.524

static char *uid_of(int pod, char dash)
{
	return text("%08x%c7d4e%c4c1a%c9b3f%c5a6c8e2d1f07", pod, dash, dash, dash, dash);
}

static char *path_of(int nth)
{
	char *pod = text(BURSTABLE "/kubepods-burstable-pod%s.slice", uid_of(nth / POD_CGROUPS, '_'));

	return nth % POD_CGROUPS ? text("%s/cri-containerd-%08x%056d.scope", pod, nth, 0) : pod;
}

static char *log_of(int nth)
{
	int pod = nth / POD_CGROUPS;

	return nth % POD_CGROUPS ?
	       text("/var/log/containers/cart-5d9c-%d_shop_app%d-%08x%056d.log", pod, nth, nth, 0) :
	       text("/var/log/pods/shop_cart-5d9c-%d_%s", pod, uid_of(pod, '-'));
}

static void make_cgroups(int from, int to)
{
	for (int i = from; i < to; i++) {
		MUST(mkdir(text(CGROUPS "%s", path_of(i)), 0755));
		MUST(i % POD_CGROUPS ? symlink("0.log", log_of(i)) : mkdir(log_of(i), 0755));
	}
}

static void remove_cgroups(int from, int to)
{
	for (int i = to - 1; i >= from; i--) {
		MUST(rmdir(text(CGROUPS "%s", path_of(i))));
		MUST(remove(log_of(i)));
	}
}

static struct stat page_info(void)
{
	struct stat info = {};

	stat(PAGE, &info);
	return info;
}

/* Returns when the next one was seen. */
static u64 await_page(void)
{
	ino_t old = page_info().st_ino;

	for (int waited = 0; page_info().st_ino == old; waited++) {
		CHECK_RANGE(waited, 0, 10000);
		sleep_ms(1);
	}
	return now_ns();
}

static int nr_named(void)
{
	FILE *page = fopen(PAGE, "re");
	char line[1024];
	int nr = 0;

	CHECK(page);
	while (fgets(line, sizeof(line), page))
		nr += !strncmp(line, "nhm_uncore_cgroup_info{", 23) && strstr(line, "\"shop\"");
	fclose(page);
	return nr;
}

static u64 await_cgroups(int nr)
{
	for (int pages = 0; pages < 10; pages++) {
		u64 seen = await_page();

		if (nr_named() == nr)
			return seen;
	}
	test_fail("the page has %d cgroups, not %d", nr_named(), nr);
}

static int count_paths(const char *pattern)
{
	glob_t found = {};
	int nr = glob(pattern, GLOB_NOSORT, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return nr;
}

/* Just after a page, the collector has no file open for a moment's work. */
static int nr_descriptors(pid_t pid)
{
	await_page();
	sleep_ms(300);
	return count_paths(text("/proc/%d/fd/*", pid));
}

static int nr_processes(pid_t pid)
{
	char *rest = file_read("/proc/%d/task/%d/children", pid, pid), *child;
	int nr = 1;

	while ((child = strsep(&rest, " ")))
		nr += *child ? nr_processes(atoi(child)) : 0;
	return nr;
}

/* The two share their program and libraries, which this counts once. */
static double resident_mb(pid_t pid)
{
	return atoi(strstr(file_read("/proc/%d/smaps_rollup", pid), "\nPss:") + 5) * 1024 / 1e6;
}

/* Each CPU's buffer is the kernel's. The page is in memory too, and twice while it is replaced. */
static double memory_mb(pid_t collector, pid_t listener)
{
	return resident_mb(collector) + resident_mb(listener) + nr_cpus() * RING_MB +
	       2 * page_info().st_size / 1e6;
}

/* Each runs, and is on the page, before it goes. */
static void pass_cgroups(int from, int to)
{
	for (int first = from; first < to; first += BATCH) {
		make_cgroups(first, first + BATCH);
		for (int i = first + 1; i < first + BATCH; i += POD_CGROUPS) {
			cgroup_enter(path_of(i));
			sleep_ms(1);
		}
		cgroup_enter(".");
		await_page();
		remove_cgroups(first, first + BATCH);
	}
	await_cgroups(MANY);
}

/* An interval's end is left out: it comes once in a second, however many switches there are. */
static double watched_switch(int nth, int other)
{
	await_page();
	return yield_cost(path_of(nth), path_of(other));
}

static double perf_switch(void)
{
	char *list = path_of(0);
	double cost;
	pid_t perf;

	for (int i = 1; i < FOR_PERF; i++)
		list = text("%s,%s", list, path_of(i));
	perf = start_process(text("perf stat -a -I 1000 -o perf.out -e %s --for-each-cgroup %s", EVENTS, list));
	for (int waited = 0; !file_exists("perf.out") || !strstr(file_read("perf.out"), "cycles"); waited++) {
		CHECK_RANGE(waited, 0, 1000);
		sleep_ms(100);
	}
	sleep_ms(200);
	cost = yield_cost(path_of(1), path_of(2));
	stop_process(perf);
	return cost;
}

static void bench_switches(void)
{
	double plain = yield_cost(path_of(1), path_of(2)), plain_within = yield_cost(path_of(1), path_of(1));
	double perf = perf_switch() - plain, between, within, unset;
	pid_t collector = start_process(COLLECT_PODS);

	await_cgroups(MANY);
	between = watched_switch(1, 2) - plain;
	within = watched_switch(1, 1) - plain_within;
	await_page();
	CHECK_EQ(shell("! grep -q '^nhm_uncore_counted_ratio.*cgroup:.* 0\\.' " PAGE), 0);
	stop_process(collector);

	collector = start_process(COLLECT);
	sleep_ms(1000);
	unset = watched_switch(1, 2) - plain;
	stop_process(collector);

	heading("What the exporter adds to a switch", "perf, 100");
	row("between cgroups, instructions", between, perf, "at most half", between <= perf / 2);
	row("within a cgroup", within, NONE, "under 100", within < 100);
	row("with CGROUPS unset", fmax(round(unset), 0), NONE, "nothing", unset < 5);
}

static void bench_size(pid_t collector, pid_t listener, int few_files)
{
	int processes = nr_processes(collector) + nr_processes(listener), files = nr_descriptors(collector);
	double first = memory_mb(collector, listener), half, last;

	row("processes", processes, NONE, "2", processes == 2);
	row("descriptors", files, few_files, "the same", files == few_files);
	row("instructions in an interval", until_output("sleep 3") / 3, NONE, NULL, true);
	row("memory with the page, MB", first, NONE, "at most 32", first <= MAX_MB);
	pass_cgroups(MANY, MANY + PASSING / 2);
	half = memory_mb(collector, listener);
	pass_cgroups(MANY + PASSING / 2, MANY + PASSING);
	last = memory_mb(collector, listener);
	row("  after 10,000 more came and went", half, NONE, "at most 32", half <= MAX_MB);
	row("  after 20,000", last, NONE, "1% more at most", last <= 1.01 * half);
}

void bench_exporter(void)
{
	double seconds;
	pid_t collector, listener;
	int few_files;
	u64 start;

	CHECK_EQ(shell("ip link set lo up && mkdir -p /var/log/pods /var/log/containers"), 0);
	close(cgroup_make("kubepods.slice"));
	close(cgroup_make(BURSTABLE));
	make_cgroups(0, FEW);
	collector = start_process(COLLECT_PODS);
	await_cgroups(FEW);
	few_files = nr_descriptors(collector);
	stop_process(collector);

	make_cgroups(FEW, MANY);
	listener = start_process("nhm-uncore-exporter serve 2>>exporter.err");
	start = now_ns();
	collector = start_process(COLLECT_PODS);
	seconds = (await_cgroups(MANY) - start) / 1e9;
	CHECK_EQ(shell("bash -c 'exec 3<>/dev/tcp/127.0.0.1/9739; echo -e \"%s\" >&3; cat <&3 >answer'",
		       "GET /metrics HTTP/1.0\\r\\n\\r"), 0);
	CHECK_EQ(shell("head -n 1 answer | grep -q 200 && rm answer"), 0);

	heading("The exporter with 2,000 cgroups", "with 10");
	row("until all are counted, seconds", seconds, NONE, "at most 2", seconds <= 2);
	bench_size(collector, listener, few_files);
	stop_process(listener);
	stop_process(collector);
	bench_switches();
}
