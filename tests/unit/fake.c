// SPDX-License-Identifier: GPL-2.0
/* A made-up machine, and sessions on it. */
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fake.h"

/* Nothing else gets such a descriptor, so one that is not valid is an event that was closed. */
#define FIRST_FD	200
#define MAX_EVENTS	600

struct fake fake;

static char root[32] = "/tmp/nhm-fake-XXXXXX";
static struct fake_event events[MAX_EVENTS];
static int nr_events, uevents, work[FAKE_CPUS];

#define for_each_event(each) \
	for (struct fake_event *each = events; each < events + nr_events; each++)

static const char *in_root(const char *path)
{
	static char whole[2][PATH_MAX];
	static int next;

	next ^= 1;
	snprintf(whole[next], PATH_MAX, "%s%s", root, path);
	return whole[next];
}

void fake_file(const char *text, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	FILE *file;

	va_start(args, fmt);
	vsprintf(stpcpy(path, root), fmt, args);
	va_end(args);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	CHECK(file);
	fprintf(file, "%s\n", text);
	fclose(file);
}

static const char *number(int value)
{
	static char text[16];

	sprintf(text, "%d", value);
	return text;
}

/* It is kept under another name, so that its inode is not used again. */
static void retire(const char *path)
{
	char *old __free(text) = format("/retired-%d", ++uevents);

	MUST(rename(in_root(path), in_root(old)));
}

static void describe_cpus(void)
{
	char online[32] = "", softirqs[128] = "CPU0 CPU1 CPU2 CPU3\n RCU:";
	bool paired = false;

	for (int cpu = 0; cpu < FAKE_CPUS; cpu++) {
		bool has_sibling = fake.threads == 2 && fake.online[cpu ^ 1];
		char *siblings __free(text) = format(has_sibling ? "%d-%d" : "%d",
						     has_sibling ? cpu & ~1 : cpu, cpu | 1);

		sprintf(strchr(softirqs, '\0'), " %d", work[cpu] += fake.online[cpu]);
		if (!fake.online[cpu])
			continue;
		paired |= has_sibling;
		sprintf(strchr(online, '\0'), "%s%d", *online ? "," : "", cpu);
		fake_file(number(cpu / 2), CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
		fake_file(number(cpu / fake.threads), CPU_DIR "/cpu%d/topology/core_id", cpu);
		fake_file(siblings, CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);
	}
	fake_file(online, CPU_DIR "/online");
	fake_file(number(paired), CPU_DIR "/smt/active");
	fake_file(softirqs, "/proc/softirqs");
	fake_file(number(++uevents), "/sys/kernel/uevent_seqnum");
}

static bool is_core(const struct fake_event *event)
{
	return event->attr.type == PERF_TYPE_RAW;
}

static bool is_open(const struct fake_event *event)
{
	return event->fd && fcntl(event->fd, F_GETFD) >= 0;
}

static struct fake_event *event_of(int fd)
{
	for_each_event(event)
		if (event->fd == fd)
			return event;
	return NULL;
}

static int group_size(int leader)
{
	int nr = 0;

	for_each_event(event)
		nr += event->leader == leader && is_core(event) && is_open(event);
	return nr;
}

static ino_t web_cgroup(void)
{
	struct stat info;

	return stat(in_root("/cgroup/web"), &info) ? 0 : info.st_ino;
}

/* Whether its time runs. Our own thread, which trials follow, is on CPU 0 too. */
static bool is_present(const struct fake_event *event)
{
	const struct fake_event *leader = event_of(event->leader);

	return leader && is_open(event) && leader->on && !leader->failed && !event->dead &&
	       (!event->cgroup || (event->cgroup == web_cgroup() && !event->cpu));
}

static void schedule_class(int *room, bool pinned, bool of_task)
{
	for_each_event(event) {
		int *left = &room[MAX(event->cpu, 0)], size = group_size(event->fd);

		if (event->leader != event->fd || event->attr.pinned != pinned ||
		    (event->cpu < 0) != of_task || !is_present(event))
			continue;
		event->running = !size || size <= *left;
		event->failed = pinned && !event->running;
		/* One that does not fit keeps out the unpinned ones behind it. */
		*left = event->running ? *left - size : pinned ? *left : 0;
	}
}

static void schedule(void)
{
	int room[FAKE_CPUS];

	memcpy(room, fake.counters, sizeof(room));
	for_each_event(event)
		event->running = false;
	schedule_class(room, true, false);
	schedule_class(room, true, true);
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		room[cpu] -= MIN(room[cpu], fake.unpinned);
	schedule_class(room, false, false);
	schedule_class(room, false, true);
}

static void advance(struct fake_event *event, uint64_t ns)
{
	if (!is_present(event))
		return;
	event->enabled_ns += ns;
	if (!event_of(event->leader)->running)
		return;
	event->running_ns += ns;
	event->count += event->frozen ? 0 : (event->attr.config & 0xff) * ns / 1000;
}

void fake_run(uint64_t ns)
{
	schedule();
	for_each_event(event)
		advance(event, ns);
	fake.now_ns += ns;
}

static int fake_open(struct machine *machine, struct perf_event_attr *attr, int task, int cpu,
		     int group, unsigned long flags)
{
	struct fake_event event = { *attr, .task = task, .cpu = cpu, .on = !attr->disabled };
	struct stat cgroup = {};
	int kept = 0;

	if (cpu >= 0 && !fake.online[cpu])
		return -ENODEV;
	if (is_core(&event) && group >= 0 && group_size(group) == 4)
		return -EINVAL;
	if (flags & PERF_FLAG_PID_CGROUP)
		MUST(fstat(task, &cgroup));
	for_each_event(other)
		if (is_open(other))
			events[kept++] = *other;
	nr_events = kept;
	CHECK(nr_events < MAX_EVENTS);

	event.cgroup = cgroup.st_ino;
	event.fd = MUST(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, FIRST_FD));
	event.leader = group < 0 ? event.fd : group;
	event.on |= attr->enable_on_exec;
	events[nr_events++] = event;
	fake.opens[attr->type]++;
	if (fake.on_open)
		fake.on_open(&event);
	return event.fd;
}

static bool fake_read(struct machine *machine, int fd, uint64_t *words, size_t nr)
{
	struct fake_event *event = fd < 0 ? NULL : event_of(fd);

	schedule();
	if (!event || event->failed)
		return false;
	CHECK_EQ(nr, 1 + __builtin_popcountll(event->attr.read_format));
	if (!event->task)
		advance(event, 1000);
	if (event->cpu >= 0)
		fake.reads[event->cpu]++;
	memcpy(words, &event->count, nr * sizeof(*words));
	return true;
}

static bool fake_enable(struct machine *machine, int fd, bool on)
{
	struct fake_event *event = fd < 0 ? NULL : event_of(fd);

	if (event) {
		event->on = on;
		event->failed &= !on;
	}
	return event;
}

static uint64_t fake_clock(struct machine *machine, clockid_t clock)
{
	return clock == CLOCK_MONOTONIC ? fake.now_ns :
	       clock == CLOCK_BOOTTIME ? fake.now_ns + fake.asleep_ns : 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	return remove(path);
}

static void clean_up(void)
{
	free_machine(&fake.machine);
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void fake_init(int threads)
{
	static const struct machine_ops ops = { fake_open, fake_read, fake_enable, fake_clock };
	char *mount __free(text) = NULL;

	CHECK(mkdtemp(root));
	atexit(clean_up);
	fake = (struct fake){
		{ root, &ops, .no_helpers = true, .dies = 1 }, { 4, 4, 4, 4 },
		.online = { true, true, true, true }, .threads = threads, .now_ns = NSEC_PER_SEC,
	};
	mount = format("cgroup2 %s/cgroup cgroup2 rw 0 0", root);
	fake_file(mount, "/proc/self/mounts");
	fake_file("vendor_id : GenuineIntel\ncpu family : 5\nmodel : 1\n", "/proc/cpuinfo");
	fake_file("0-3", CPU_DIR "/possible");
	fake_file("0-3", CPU_DIR "/present");
	fake_file(threads == 2 ? "on" : "notsupported", CPU_DIR "/smt/control");
	fake_file("4", PMU_ROOT "/cpu/type");
	describe_cpus();
}

void fake_pmu(const char *name, int type, const char *cpumask)
{
	fake_file(number(type), PMU_ROOT "/%s/type", name);
	fake_file(cpumask, PMU_ROOT "/%s/cpumask", name);
	describe_cpus();
}

void fake_set_online(int cpu, bool online)
{
	char *topology __free(text) = format(CPU_DIR "/cpu%d/topology", cpu);

	fake.online[cpu] = online;
	if (!online)
		retire(topology);
	for_each_event(event)
		event->dead |= event->cpu == cpu;
	describe_cpus();
}

void fake_make_cgroup(void)
{
	fake_file("", "/cgroup/web/cgroup.procs");
}

void fake_remove_cgroup(void)
{
	retire("/cgroup/web");
}

void fake_suspend(void)
{
	fake.asleep_ns += NSEC_PER_SEC;
	for_each_event(event) {
		event->frozen |= is_core(event) && event->cpu >= 0;
		event->count += is_core(event) ? INT32_MAX : 0;
	}
}

int fake_count_open(int task, uint64_t config)
{
	int nr = 0;

	for_each_event(event)
		nr += is_open(event) && event->task == task && event->attr.config == config;
	return nr;
}

static int select_list(struct session *session, struct problem *problem)
{
	/* None of the shipped files, and none of the host's. */
	session->selection.catalog.loaded = true;
	return select_file(&session->selection, in_root("/metrics.ini"), problem) ?:
	       select_events(&session->selection, session->data, problem);
}

int fake_prepare(struct session *session, const char *list, const char *file, struct problem *problem)
{
	fake_file(file ?: "[one]\nexpr = r1", "/metrics.ini");
	session->target.machine = &fake.machine;
	session->select = select_list;
	session->data = (void *)list;
	session->tended = true;
	return session_prepare(session, problem);
}

void fake_start(struct session *session, const char *list, const char *file)
{
	struct problem problem;

	if (fake_prepare(session, list, file, &problem) ||
	    session_open(session, FAKE_TASK, true, &problem))
		test_fail("%s", problem.text);
	session_start(session);
}

void fake_interval(struct session *session, uint64_t ns)
{
	uint64_t end = fake.now_ns + ns;
	struct problem problem;

	while (session->due_ns && session->due_ns < end) {
		fake_run(session->due_ns - MIN(session->due_ns, fake.now_ns));
		if (session_tend(session, &problem))
			test_fail("%s", problem.text);
	}
	fake_run(end - fake.now_ns);
	session_read(session, false, 0);
}

const struct record *fake_record(struct session *session, enum span span, const char *event, int socket)
{
	const struct records *records = session_records(session, span);

	for (size_t i = 0; i < records->nr; i++)
		if (!strcmp(records->record[i].event, event) && records->record[i].socket == socket)
			return &records->record[i];
	test_fail("no record of %s on socket %d", event, socket);
}

const char *fake_value(struct session *session, enum span span, const char *event, int socket)
{
	const struct record *record = fake_record(session, span, event, socket);
	const char *reason = record_reason(record);
	static char text[256];
	int length = is_missing(record->value) ? 0 : sprintf(text, "%.10Lg ", record->value.amount);

	snprintf(text + length, sizeof(text) - length, "%s%s%s",
		 quality_names[quality_of(record->value)], reason ? ": " : "", reason ?: "");
	return text;
}
