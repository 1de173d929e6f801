// SPDX-License-Identifier: GPL-2.0
/*
 * Random changes of the machine under stat, top, the exporter and the library, over known traffic.
 * Whatever is called exact must equal the truth, anything else must give a reason, and once the
 * changes stop, all values must be exact again. No counter of the exporter may fall.
 * SEED and ROUNDS vary it.
 *
 * A round is one interval of every reader. This process makes all the traffic, and all the changes.
 *
 * machines: smt
 * libs: -lnhm-uncore
 * packages: libmicrohttpd12t64
 * build-packages: libmicrohttpd-dev
 * timeout: 3600
 */
#include <math.h>
#include <nhm-uncore.h>
#include <signal.h>
#include <sys/stat.h>

#include "test.h"

#define INTERVAL_MS	"1000"
#define CALM_ROUNDS	2
#define UOPS		0x10e
#define LINE_BYTES	64
#define JUMP		2e9
#define SMT_CONTROL	"/sys/devices/system/cpu/smt/control"
#define SMT_ACTIVE	"/sys/devices/system/cpu/smt/active"
#define SERVICE		"service"
#define TEXTFILE	"/tmp/page.prom"

/* These are right only if the reader follows SMT, and leave the off-core register to the other top. */
#define METRICS \
	"[by_smt]\nexpr = 2 * r10e if #smt_on else r10e\n" \
	"[task_dram_bytes]\nexpr = by_smt\nunit = Bytes\n" \
	"[task_remote_dram_share]\nexpr = 0 * by_smt\n"

/* What has been made. Those for sockets are followed by the same for socket 1. */
enum truth {
	OWN_UOPS, OWN_BYTES, SERVICE_UOPS, SERVICE_BY_SMT, SOCKET_UOPS, SOCKET_BY_SMT = SOCKET_UOPS + 2,
	SOCKET_BYTES = SOCKET_BY_SMT + 2, NR_TRUTHS = SOCKET_BYTES + 2
};

static u64 in_round[NR_TRUTHS], in_all[NR_TRUTHS];

enum field { TIME, SPAN, SOCKET, EVENT, VALUE, UNIT, QUALITY, COUNTED, TARGET, REASON = 20, NR_FIELDS };

struct reader {
	const char *options;
	struct series {
		const char *event, *target;
		enum truth truth;
		int nr_sockets;
		double total[2];	/* of the exporter, on its last page */
	} series[6];
	bool is_exporter;
	pid_t pid;
	FILE *log;
	ino_t page;
};

static char history[200];
static int hogs[64], nr_hogs, nr_exact, nr_marked;
static bool in_service;

static void note(const char *what)
{
	static int round;

	if (!what)
		snprintf(history, sizeof(history), "seed %llu, round %d:", test_variable("SEED", 1), round++);
	else
		snprintf(history + strlen(history), sizeof(history) - strlen(history), " %s", what);
	context("%s", history);
}

static void made(enum truth truth, u64 amount)
{
	in_round[truth] += amount;
	in_all[truth] += amount;
}

static void make_traffic(void)
{
	u64 factor = 1 + file_number(SMT_ACTIVE);

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		u64 uops = 1000 + random() % 1000, lines = 1000 + random() % 1000;

		if (!cpu_is_online(cpu))
			continue;
		cpu_pin(cpu);
		emu_core(UOPS, uops, EMU_USER);
		emu_dram(EMU_LOAD, cpu_socket(cpu), lines);
		made(OWN_UOPS, uops);
		made(OWN_BYTES, LINE_BYTES * lines);
		made(SERVICE_UOPS, in_service * uops);
		made(SERVICE_BY_SMT, in_service * factor * uops);
		made(SOCKET_UOPS + cpu_socket(cpu), uops);
		made(SOCKET_BY_SMT + cpu_socket(cpu), factor * uops);
		made(SOCKET_BYTES + cpu_socket(cpu), LINE_BYTES * lines);
	}
	cpu_pin(0);
}

/* Takes the off-core register and all general counters that it can get. */
static void pin_counters(int cpu)
{
	for (int i = 0; i < 4 && nr_hogs < ARRAY_SIZE(hogs) && cpu_is_online(cpu); i++) {
		struct perf_event_attr attr = i ? event_attr_raw(PERF_TYPE_RAW, 0x100 + i) :
						  event_attr("cpu/event=0xb7,umask=1,offcore_rsp=0x101/");

		attr.pinned = true;
		hogs[nr_hogs++] = event_open_attr(&attr, -1, cpu, -1);
	}
}

static void release_counters(void)
{
	while (nr_hogs)
		close(hogs[--nr_hogs]);
}

static void toggle_cpu(int cpu)
{
	bool online = cpu_is_online(cpu);

	/* A sibling cannot come online while SMT is off. */
	if (!file_try_write(text("/sys/devices/system/cpu/cpu%d/online", cpu), "%d", !online))
		note(text("cpu%d-%s", cpu, online ? "off" : "on"));
}

/*
 * For the exporter, a running task that is moved takes along all since its CPU last changed cgroups.
 * Outside the root, a sleep is such a change.
 */
static void set_service(bool exists)
{
	if (exists)
		close(cgroup_make(SERVICE));
	sleep_ms(1);
	cgroup_enter(exists ? SERVICE : "elsewhere");
	if (!exists)
		MUST(rmdir("/sys/fs/cgroup/" SERVICE));
	in_service = exists;
}

enum change { HOTPLUG, BLINK, SMT, STOP_OR_START, RESTART, SUSPEND, PIN, RELEASE, NR_CHANGES };

static void make_change(enum change change)
{
	static const char * const names[NR_CHANGES] = {
		"hotplug", "blink", "smt", "stop-or-start", "restart", "suspend", "pin", "release",
	};
	int cpu = 1 + random() % (nr_cpus() - 1);

	note(names[change]);
	switch (change) {
	case BLINK:
		toggle_cpu(cpu);
		make_traffic();
		toggle_cpu(cpu);
		if (random() % 2)
			pin_counters(cpu);
		break;
	case HOTPLUG:
		toggle_cpu(cpu);
		break;
	case SMT:
		file_write(SMT_CONTROL, strcmp(file_read(SMT_CONTROL), "on") ? "on" : "off");
		break;
	case RESTART:
		set_service(!in_service);
		set_service(!in_service);
		break;
	case STOP_OR_START:
		set_service(!in_service);
		break;
	case SUSPEND:
		suspend_to_ram();
		break;
	case PIN:
		pin_counters(random() % nr_cpus());
		break;
	default:
		release_counters();
	}
}

/* Each kind of change comes once before any comes again. */
static enum change next_change(void)
{
	static unsigned int left;
	enum change change = random() % NR_CHANGES;

	left = left ?: (1 << NR_CHANGES) - 1;
	while (!(left & 1 << change))
		change = (change + 1) % NR_CHANGES;
	left &= ~(1 << change);
	return change;
}

static void restore_machine(void)
{
	note("restore");
	release_counters();
	file_write(SMT_CONTROL, "on");
	for (int cpu = 1; cpu < nr_cpus(); cpu++)
		cpu_set_online(cpu, true);
	if (!in_service)
		set_service(true);
}

static void check_value(const char *what, bool exact, double value, u64 truth, bool calm)
{
	if (exact && value != truth)
		test_fail("%s is called exact, and the truth is %llu", what, truth);
	if (value > JUMP)
		test_fail("%s has the jump of a suspend in it", what);
	if (!exact && calm)
		test_fail("%s is not exact, though nothing has changed", what);
	nr_exact += exact;
	nr_marked += !exact;
}

static void split_fields(char *line, char **field)
{
	for (int i = 0; i < NR_FIELDS; i++) {
		char *quote = line && *line == '"' ? strchr(line + 1, '"') : NULL;

		for (char *c = line; quote && c < quote; c++)
			*c = *c == ',' ? ';' : *c;
		field[i] = strsep(&line, ",\n") ?: "";
	}
}

/* Returns whether the record is one of the reader's series. */
static bool check_record(const struct reader *reader, const char *line, const char *span, bool calm)
{
	const u64 *truth = strcmp(span, "total") ? in_round : in_all;
	char *field[NR_FIELDS];

	split_fields(strdup(line), field);
	if (!strcmp(field[TIME], "time"))
		CHECK_STR(field[REASON], "reason");
	for (const struct series *series = reader->series; series->event; series++) {
		bool exact = !strcmp(field[QUALITY], "exact");

		if (strcmp(field[SPAN], span) || strcmp(field[EVENT], series->event) ||
		    strcmp(field[TARGET], series->target))
			continue;
		if (!exact && !*field[REASON])
			test_fail("%s gives no reason: %s", reader->options, line);
		printf("%s", line);
		check_value(text("%s: %s", reader->options, line), exact, atof(field[VALUE]),
			    truth[series->truth + atoi(field[SOCKET])], calm);
		return true;
	}
	return false;
}

/* NaN if the page lacks it. */
static double page_value(const char *page, const char *family, const struct series *series, int socket)
{
	char *start = text("\nnhm_uncore_%s{event=\"%s\",", family, series->event);
	char *place = series->nr_sockets ? text("socket=\"%d\"", socket) : text("\"%s\"", series->target);

	for (const char *line = page; (line = strstr(line, start)); line++)
		if (memmem(line, strchr(line, '}') - line, place, strlen(place)))
			return atof(strchr(line, '}') + 1);
	return NAN;
}

static bool socket_is_online(int socket)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		if (cpu_socket(cpu) == socket && cpu_is_online(cpu))
			return true;
	return false;
}

static void check_series(const char *page, struct series *series, int socket, bool calm)
{
	double total = page_value(page, "event_total", series, socket);
	double counted = page_value(page, "counted_ratio", series, socket);
	bool exists = series->nr_sockets ? socket_is_online(socket) : in_service;
	double step = total - series->total[socket];
	char *what = text("the exporter's step of %.0f in %s for %s %d", step, series->event,
			  series->target, socket);

	printf("%s, counted %g\n", what, counted);
	if (isnan(counted) ? exists : isnan(total) && (calm || counted))
		test_fail("%s is missing", what);
	if (step < 0)
		test_fail("%s is a fall", what);
	if (!isnan(total))
		check_value(what, counted == 1, step, in_round[series->truth + socket], calm);
	/* A cgroup that comes back after an interval without it is a new one. */
	if (!isnan(total) || (isnan(counted) && !series->nr_sockets))
		series->total[socket] = isnan(total) ? 0 : total;
}

static ino_t page_inode(void)
{
	struct stat info;

	return stat(TEXTFILE, &info) ? 0 : info.st_ino;
}

static void check_page(struct reader *reader, bool calm)
{
	char *page = file_read(TEXTFILE);

	reader->page = page_inode();
	for (struct series *series = reader->series; series->event; series++)
		for (int socket = 0; socket < (series->nr_sockets ?: 1); socket++)
			check_series(page, series, socket, calm);
}

static void check_log(struct reader *reader, const char *span, bool calm)
{
	int found = 0, wanted = 0;
	char line[1024];

	if (reader->is_exporter) {
		if (strcmp(span, "total"))
			check_page(reader, calm);
		return;
	}
	clearerr(reader->log);
	while (fgets(line, sizeof(line), reader->log))
		found += check_record(reader, line, span, calm);
	for (const struct series *series = reader->series; series->event; series++)
		wanted += series->nr_sockets ?: 1;
	if (calm && found != wanted)
		test_fail("%s has %d of its %d records", reader->options, found, wanted);
}

static bool has_more(const struct reader *reader)
{
	struct stat info;

	if (reader->is_exporter)
		return page_inode() != reader->page && strstr(file_read(TEXTFILE), "_total{");
	MUST(fstat(fileno(reader->log), &info));
	return info.st_size > ftell(reader->log);
}

static void await_interval(struct reader *readers)
{
	for (struct reader *reader = readers; reader->options; reader++) {
		for (int waited = 0; !has_more(reader); waited += 50) {
			if (waited > 10000)
				test_fail("%s has stopped", reader->options);
			sleep_ms(50);
		}
	}
	sleep_ms(50);
}

static void start_reader(struct reader *reader, int index)
{
	char *path = text("log%d", index);

	reader->log = fopen(path, "w+e");
	reader->pid = MUST(fork());
	if (reader->pid)
		return;
	cgroup_enter(".");
	execlp("sh", "sh", "-c", reader->is_exporter ?
	       text("exec nhm-uncore-exporter %s --interval " INTERVAL_MS, reader->options) :
	       text("exec nhm-uncore %s -I " INTERVAL_MS " -f csv >>%s", reader->options, path), NULL);
	test_fail("sh: %m");
}

static void check_region(struct nhm_region *region, bool calm)
{
	struct nhm_values *values = nhm_read(region);
	const struct nhm_value *value = nhm_values_at(values, 0);

	CHECK(value);
	printf("library: %.0f, quality %d\n", value->value, value->quality);
	check_value(text("the library's %.0f", value->value), value->quality == NHM_EXACT,
		    value->value, in_round[OWN_UOPS], calm);
	nhm_values_free(values);
}

static void play_round(struct reader *readers, struct nhm_session *session, int changes, bool calm)
{
	struct nhm_region *region = session ? nhm_region_get(session, history) : NULL;

	memset(in_round, 0, sizeof(in_round));
	CHECK(!session || !nhm_begin(region));
	make_traffic();
	for (int i = 0; i < abs(changes); i++) {
		changes < 0 ? restore_machine() : make_change(next_change());
		make_traffic();
	}
	CHECK(!session || !nhm_end(region));
	puts(history);
	for (struct reader *reader = readers; reader->options; reader++)
		if (has_more(reader))
			test_fail("the round took longer than an interval");

	await_interval(readers);
	for (struct reader *reader = readers; reader->options; reader++)
		check_log(reader, "interval", calm);
	if (session)
		check_region(region, calm);
}

static void play(struct reader *readers, bool with_library)
{
	struct nhm_session *session = NULL;
	int rounds = test_variable("ROUNDS", 8), status;
	FILE *metrics = fopen("metrics.ini", "we");

	srandom(test_variable("SEED", 1));
	CHECK(metrics && fputs(METRICS, metrics) >= 0 && !fclose(metrics));
	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	close(cgroup_make("elsewhere"));
	set_service(true);
	for (struct reader *reader = readers; reader->options; reader++)
		start_reader(reader, reader - readers);
	if (with_library)
		session = nhm_open("r10e", NULL, NULL);
	CHECK(session || !with_library);
	await_interval(readers);
	for (struct reader *reader = readers; reader->options; reader++)
		check_log(reader, "interval", false);

	/* A reader may take the interval after the last change to follow it. */
	for (int round = 0; round < rounds + CALM_ROUNDS; round++) {
		note(NULL);
		play_round(readers, session, round < rounds - 1 ? (round % 3 != 2) + !(round % 3) :
					     -(round == rounds - 1), round > rounds);
	}
	for (struct reader *reader = readers; reader->options; reader++) {
		MUST(kill(reader->pid, SIGTERM));
		MUST(waitpid(reader->pid, &status, 0));
		CHECK_EQ(status, 0);
		check_log(reader, "total", false);
	}
	printf("%d values were exact, and %d marked\n", nr_exact, nr_marked);
	CHECK(nr_marked);
}

/* With the library's, these are as many events as a core has counters. */
TEST(stat_and_the_library)
{
	play((struct reader[]){
		{ "stat -a -e r10e,mem_read_bytes -M by_smt --metric-file metrics.ini", {
			{ "r10e", "", SOCKET_UOPS, 2 }, { "by_smt", "", SOCKET_BY_SMT, 2 },
			{ "mem_read_bytes", "", SOCKET_BYTES, 2 },
		} },
		{ "stat -e r10e -G " SERVICE, { { "r10e", "cgroup:" SERVICE, SERVICE_UOPS } } },
		{ text("stat -e r10e -t %d", getpid()), { { "r10e", text("tid:%d", getpid()), OWN_UOPS } } },
		{}
	}, true);
}

TEST(top)
{
	play((struct reader[]){
		{ "top", {
			{ "task_dram_bytes", text("pid:%d", getpid()), OWN_BYTES },
			{ "mem_read_bytes", "", SOCKET_BYTES, 2 },
		} },
		{ "top --cgroups --metric-file metrics.ini", {
			{ "task_dram_bytes", "cgroup:/" SERVICE, SERVICE_BY_SMT },
		} },
		{}
	}, false);
}

TEST(the_exporter)
{
	play((struct reader[]){
		{ text("collect --textfile %s --metric-file metrics.ini --cgroups %s %s %s", TEXTFILE,
		       SERVICE, "--events r10e,mem_read_bytes --metrics by_smt",
		       "--cgroup-events r10e --cgroup-metrics by_smt"), {
			{ "r10e", "socket", SOCKET_UOPS, 2 }, { "by_smt", "socket", SOCKET_BY_SMT, 2 },
			{ "mem_read_bytes", "socket", SOCKET_BYTES, 2 },
			{ "r10e", "cgroup:" SERVICE, SERVICE_UOPS },
			{ "by_smt", "cgroup:" SERVICE, SERVICE_BY_SMT },
		}, true },
		{}
	}, false);
}
