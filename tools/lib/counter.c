// SPDX-License-Identifier: GPL-2.0
/* Counts one event through perf_event_open(), on every CPU, socket or task that it takes. */
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/counter.h"

/* Longer than an event waits for its turn under multiplexing. */
#define MAX_STARVED_NS	NSEC_PER_SEC

int perf_open(struct perf_event_attr *attr, pid_t task, int cpu, int group)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, task, cpu, group, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

struct perf_event_attr event_attr(const struct event *event)
{
	return (struct perf_event_attr){
		.type = event->encoding.type,
		.config = event->encoding.config[0],
		.config1 = event->encoding.config[1],
		.config2 = event->encoding.config[2],
		.exclude_user = event->exclude_user,
		.exclude_kernel = event->exclude_kernel,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

bool may_count_cpus(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	struct ids cpus __free(ids) = online_cpus();
	int fd = perf_open(&attr, -1, cpus.nr ? cpus.id[0] : 0, -1);

	if (fd >= 0)
		close(fd);
	return fd != -EACCES && fd != -EPERM;
}

bool counter_name(struct counter *counter, const char *fmt, ...)
{
	struct problem ignored;
	char spelling[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(spelling, sizeof(spelling), fmt, args);
	va_end(args);
	return !event_resolve(spelling, &counter->events, &ignored);
}

static int open_slot(struct counter *counter, struct slot *slot, int cpu)
{
	struct perf_event_attr attr = event_attr(slot->event);
	const struct counter *leader = counter->leader;
	int fd;

	attr.disabled = !leader;
	attr.pinned = counter->pinned && !leader;
	attr.inherit = cpu < 0;
	attr.enable_on_exec = cpu < 0 && !leader;
	fd = perf_open(&attr, cpu < 0 ? counter->task : -1, cpu,
		       leader ? leader->slot[slot - counter->slot].fd : -1);
	if (fd < 0)
		return fd;

	slot->fd = fd;
	slot->cpu = cpu;
	memset(slot->last, 0, sizeof(slot->last));
	return 0;
}

static int add_slot(struct counter *counter, const struct event *event, int cpu)
{
	struct slot *slot = append(counter->slot, counter->nr_slots);

	slot->event = event;
	slot->fd = -1;
	slot->socket = cpu < 0 ? NO_SOCKET : cpu_socket(cpu);
	ids_add(&counter->sockets, slot->socket);
	if (counter->leader && counter->nr_slots > counter->leader->nr_slots)
		return -ENODEV;
	return open_slot(counter, slot, cpu);
}

static int open_event(struct counter *counter, const struct event *event)
{
	struct ids cpus __free(ids) = pmu_cpus(event->pmu);
	int ret = cpus.nr ? 0 : -ENODEV;

	if (counter->task && !(event->pmu && event->pmu->per_socket))
		return add_slot(counter, event, -1);
	for (size_t i = 0; i < cpus.nr && !ret; i++)
		ret = add_slot(counter, event, cpus.id[i]);
	return ret;
}

int counter_open(struct counter *counter)
{
	int ret = 0;

	for (size_t i = 0; i < counter->events.nr && !ret; i++)
		ret = open_event(counter, &counter->events.event[i]);
	if (ret)
		counter_close(counter);
	return ret;
}

void counter_close(struct counter *counter)
{
	for (size_t i = 0; i < counter->nr_slots; i++)
		if (counter->slot[i].fd >= 0)
			close(counter->slot[i].fd);
	counter->nr_slots = 0;
	counter->sockets.nr = 0;
}

void free_counter(struct counter *counter)
{
	counter_close(counter);
	free(counter->slot);
	free_ids(&counter->sockets);
	free_events(&counter->events);
	*counter = (struct counter){};
}

const char *counter_explain(int error)
{
	switch (-error) {
	case EACCES:
	case EPERM:
		return "permission denied; run as root, or see 'nhm-uncore status'";
	case EBUSY:
		return "the counters that it needs are in use; see 'nhm-uncore status'";
	case ENOENT:
	case EOPNOTSUPP:
		return "this machine cannot count it";
	case EXDEV:
		return "its operands are counted on different CPUs";
	case EINVAL:
		return "the kernel refuses this encoding, or these terms or modifiers together";
	default:
		return strerror(-error);
	}
}

/* A task's counters start by themselves, and the members of a group go with their leader. */
static bool is_switched(const struct counter *counter, const struct slot *slot)
{
	return slot->cpu >= 0 && !counter->leader;
}

/* A pinned event that found no counter reads as the end of a file. */
static bool fetch(const struct slot *slot, uint64_t *reading)
{
	return read(slot->fd, reading, sizeof(slot->last)) == sizeof(slot->last);
}

bool counter_fits(struct counter *counter)
{
	bool fits = true;

	for (struct slot *slot = counter->slot; slot < counter->slot + counter->nr_slots; slot++) {
		ioctl(slot->fd, PERF_EVENT_IOC_ENABLE, 0);
		fits &= fetch(slot, slot->last);
	}
	return fits;
}

void counter_start(struct counter *counter)
{
	for (struct slot *slot = counter->slot; slot < counter->slot + counter->nr_slots; slot++) {
		if (is_switched(counter, slot)) {
			fetch(slot, slot->last);
			ioctl(slot->fd, PERF_EVENT_IOC_ENABLE, 0);
		}
		slot->last_ns = now_ns();
	}
}

void counter_stop(struct counter *counter)
{
	counter->stopped_ns = now_ns();
	for (struct slot *slot = counter->slot; slot < counter->slot + counter->nr_slots; slot++)
		if (!counter->leader)
			ioctl(slot->fd, PERF_EVENT_IOC_DISABLE, 0);
}

/*
 * An event ends when its CPU goes offline, and one of a socket never runs again once the whole
 * socket has. Only a new event counts after their return.
 */
static bool looks_dead(const struct counter *counter, struct slot *slot)
{
	const struct tally *step = &slot->tally[SPAN_INTERVAL];

	if (counter->leader)
		return counter->leader->slot[slot - counter->slot].reopened;
	slot->starved_ns = step->running ? 0 : slot->starved_ns + step->enabled;
	return slot->cpu >= 0 && (!step->enabled || slot->starved_ns >= MAX_STARVED_NS);
}

static bool reopen(struct counter *counter, struct slot *slot)
{
	const struct pmu *pmu = slot->event->pmu;
	struct ids cpus __free(ids) = pmu_cpus(pmu);
	int cpu = slot->cpu;

	if (pmu && pmu->per_socket && cpu_socket(cpu) < 0)
		cpu = cpu_in_socket(&cpus, slot->socket);
	if (cpu_socket(cpu) < 0)
		return false;

	close(slot->fd);
	slot->fd = -1;
	slot->starved_ns = 0;
	if (open_slot(counter, slot, cpu))
		return false;
	if (!counter->leader)
		ioctl(slot->fd, PERF_EVENT_IOC_ENABLE, 0);
	return true;
}

/*
 * The kernel stops both times of an event that has ended, which then looks fully counted.
 * Only our own clock shows the gap; the margin is for the two clocks running apart.
 */
static uint64_t time_absent(const struct slot *slot, uint64_t until, uint64_t enabled)
{
	uint64_t elapsed = until > slot->last_ns ? until - slot->last_ns : 0;

	if (slot->cpu < 0 || enabled + elapsed / 100 + NSEC_PER_MSEC >= elapsed)
		return 0;
	return elapsed - enabled;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
	sum->count += part->count;
	sum->enabled += part->enabled;
	sum->running += part->running;
	sum->absent += part->absent;
}

static void read_slot(struct counter *counter, struct slot *slot)
{
	uint64_t until = (counter->leader ?: counter)->stopped_ns ?: now_ns();
	struct tally *step = &slot->tally[SPAN_INTERVAL];
	uint64_t reading[ARRAY_SIZE(slot->last)];

	*step = (struct tally){};
	if (fetch(slot, reading)) {
		step->count = reading[0] - slot->last[0];
		step->enabled = reading[1] - slot->last[1];
		step->running = reading[2] - slot->last[2];
		memcpy(slot->last, reading, sizeof(reading));
		step->absent = time_absent(slot, until, step->enabled);
	} else {
		step->absent = MAX((int64_t)(until - slot->last_ns), 1);
	}
	add_tally(&slot->tally[SPAN_TOTAL], step);

	slot->reopened = !counter->stopped_ns && looks_dead(counter, slot) && reopen(counter, slot);
	slot->last_ns = now_ns();
}

void counter_read(struct counter *counter)
{
	for (size_t i = 0; i < counter->nr_slots; i++)
		read_slot(counter, &counter->slot[i]);
}

struct value counter_value(const struct counter *counter, int socket, enum span span)
{
	struct value value = {};
	struct tally sum = {};
	size_t nr = 0;

	for (struct slot *slot = counter->slot; slot < counter->slot + counter->nr_slots; slot++) {
		if (socket != NO_SOCKET && socket != slot->socket)
			continue;
		add_tally(&sum, &slot->tally[span]);
		value.amount += (long double)slot->tally[span].count * slot->event->scale;
		nr++;
	}
	/* No time passes for a task that sleeps, and nothing happens in it. */
	if (nr && counter->slot->cpu < 0 && !sum.enabled && !sum.absent)
		return (struct value){ .counted = 1 };
	if (sum.running <= 0 || !sum.enabled)
		return (struct value){};

	sum.running = MIN(sum.running, (int64_t)sum.enabled);
	value.amount *= (long double)sum.enabled / sum.running;
	value.counted = (double)sum.running / (sum.enabled + sum.absent);
	value.seconds = (double)sum.enabled / nr / NSEC_PER_SEC;
	return value;
}

struct value value_ratio(struct value part, struct value whole)
{
	if (is_missing(whole) || whole.amount == 0)
		return (struct value){};
	part.amount /= whole.amount;
	part.counted = MIN(part.counted, whole.counted);
	return part;
}

struct value value_sum(struct value a, struct value b)
{
	a.amount += b.amount;
	a.counted = MIN(a.counted, b.counted);
	return a;
}
