// SPDX-License-Identifier: GPL-2.0
/* Encoding events from sysfs, opening and reading them. */
#include <stdarg.h>
#include <sys/syscall.h>

#include "test.h"

bool pmu_exists(const char *pmu)
{
	return file_exists(PMU_DIR "/%s", pmu);
}

int pmu_type(const char *pmu)
{
	return file_number(PMU_DIR "/%s/type", pmu);
}

int pmu_cpu(const char *pmu, int socket)
{
	char *list = file_read(PMU_DIR "/%s/cpumask", pmu);
	cpu_set_t mask = cpu_list(list);

	free(list);
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		if (CPU_ISSET(cpu, &mask) && cpu_socket(cpu) == socket)
			return cpu;
	return -1;
}

static u64 *config_word(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* A format file reads like "config:0-7,32-35": a word, and a list of its bits. */
static void set_term(struct perf_event_attr *attr, const char *pmu, const char *term, u64 value)
{
	u64 *word = config_word(attr, term);
	char *format, *list;
	cpu_set_t bits;

	if (word) {
		*word = value;
		return;
	}
	format = file_read(PMU_DIR "/%s/format/%s", pmu, term);
	list = format;
	word = config_word(attr, strsep(&list, ":"));
	CHECK(word && list);
	bits = cpu_list(list);
	for (int bit = 0; bit < 64; bit++) {
		if (CPU_ISSET(bit, &bits)) {
			*word = (*word & ~BIT_ULL(bit)) | (value & 1) << bit;
			value >>= 1;
		}
	}
	if (value)
		fail("the value is too wide for %s/%s/", pmu, term);
	free(format);
}

static void set_terms(struct perf_event_attr *attr, const char *pmu, char *terms)
{
	char *value;

	while ((value = strsep(&terms, ","))) {
		const char *name = strsep(&value, "=");

		if (!*name || (value && !strcmp(value, "?")))
			continue;
		if (!value && file_exists(PMU_DIR "/%s/events/%s", pmu, name)) {
			char *alias = file_read(PMU_DIR "/%s/events/%s", pmu, name);

			set_terms(attr, pmu, alias);
			free(alias);
		} else {
			set_term(attr, pmu, name, value ? parse_number(value) : 1);
		}
	}
}

struct perf_event_attr event_attr_raw(u32 type, u64 config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

struct perf_event_attr event_attr(const char *format, ...)
{
	struct perf_event_attr attr;
	char *event, *rest, *terms;
	va_list args;

	va_start(args, format);
	MUST(vasprintf(&event, format, args));
	va_end(args);

	rest = event;
	strsep(&rest, "/");
	terms = strsep(&rest, "/");
	if (!rest || *rest)
		fail("an event of %s is not written as pmu/terms/", event);
	attr = event_attr_raw(pmu_type(event), 0);
	set_terms(&attr, event, terms);
	free(event);
	return attr;
}

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group, flags);

	return fd < 0 ? -errno : fd;
}

int event_open_attr(struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	int fd = perf_open(attr, pid, cpu, group, 0);

	if (fd < 0)
		fail("opening type %u, config %#llx for pid %d on CPU %d: %s",
		     attr->type, attr->config, pid, cpu, strerror(-fd));
	return fd;
}

int event_open(const char *event, int cpu)
{
	struct perf_event_attr attr = event_attr("%s", event);
	int fd = perf_open(&attr, -1, cpu, -1, 0);

	if (fd < 0)
		fail("opening %s on CPU %d: %s", event, cpu, strerror(-fd));
	return fd;
}

int event_open_socket(const char *event, int socket)
{
	char *pmu = strndup(event, strcspn(event, "/"));
	int cpu = pmu_cpu(pmu, socket);

	if (cpu < 0)
		fail("the cpumask of %s has no CPU of socket %d", pmu, socket);
	free(pmu);
	return event_open(event, cpu);
}

struct event_count event_read_times(int fd)
{
	u64 words[5] = {};

	if (!MUST(read(fd, words, sizeof(words))))
		fail("a pinned event is in the error state");
	return (struct event_count){ words[0], words[1], words[2] };
}

u64 event_read(int fd)
{
	return event_read_times(fd).value;
}

void event_enable(int fd)
{
	MUST(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

void event_disable(int fd)
{
	MUST(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}
