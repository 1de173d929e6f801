// SPDX-License-Identifier: GPL-2.0
/* perf_event_open(), and what its errors mean. */
#include <sys/resource.h>
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/events/cores.h"

static int open_with(struct machine *machine, struct perf_event_attr *attr, int target, int cpu,
		     int group, unsigned long flags)
{
	struct encoding encoding = { attr->type, { attr->config } };

	attr->size = sizeof(*attr);
	if (attr->type != PERF_TYPE_SOFTWARE && !attr->exclude_host &&
	    encoding_core(machine, &encoding) && guests_own_pmu(machine))
		attr->exclude_guest = true;
	return machine->ops->open(machine, attr, target, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
}

int perf_open(struct machine *machine, struct perf_event_attr *attr, pid_t task, int cpu, int group)
{
	return open_with(machine, attr, task, cpu, group, 0);
}

int perf_open_cgroup(struct machine *machine, struct perf_event_attr *attr, int cgroup, int cpu,
		     int group)
{
	return open_with(machine, attr, cgroup, cpu, group, PERF_FLAG_PID_CGROUP);
}

int perf_open_dummy(struct machine *machine, pid_t task, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
	};

	return perf_open(machine, &attr, task, cpu, -1);
}

bool perf_inherit_threads(struct perf_event_attr *attr)
{
#ifdef PERF_ATTR_SIZE_VER7
	attr->inherit = true;
	attr->inherit_thread = true;
	return true;
#else
	return false;
#endif
}

bool can_inherit_threads(struct machine *machine)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1,
	};
	int fd = perf_inherit_threads(&attr) ? perf_open(machine, &attr, 0, -1, -1) : -EINVAL;

	close_fd(fd);
	return fd != -EINVAL;
}

uint64_t perf_time_enabled(struct machine *machine, int dummy)
{
	uint64_t reading[2];

	return machine->ops->read(machine, dummy, reading, 2) ? reading[1] : 0;
}

struct perf_event_attr event_attr(const struct event *event)
{
	return (struct perf_event_attr){
		.type = event->encoding.type,
		.config = event->encoding.config[0],
		.config1 = event->encoding.config[1],
		.config2 = event->encoding.config[2],
		.exclude_user = !!(event->modifiers & EXCLUDE_USER),
		.exclude_kernel = !!(event->modifiers & EXCLUDE_KERNEL),
		.exclude_hv = !!(event->modifiers & EXCLUDE_HV),
		.exclude_idle = !!(event->modifiers & EXCLUDE_IDLE),
		.exclude_host = !!(event->modifiers & EXCLUDE_HOST),
		.exclude_guest = !!(event->modifiers & EXCLUDE_GUEST),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

static int open_disabled(struct machine *machine, const struct event *event, int cpu, int leader)
{
	struct perf_event_attr attr = event_attr(event);

	attr.disabled = 1;
	return perf_open(machine, &attr, cpu < 0 ? 0 : -1, cpu, leader);
}

int event_try(struct machine *machine, const struct event *event, int cpu)
{
	struct event first;
	int leader = -1, fd;

	if (pmu_fragile(machine, event->encoding.type))
		return 0;
	if (event_needs_leader(machine, event, &first))
		leader = open_disabled(machine, &first, cpu, -1);
	fd = open_disabled(machine, event, cpu, MAX(leader, -1));
	close_fd(fd);
	close_fd(leader);
	return MIN(fd, 0);
}

static bool may_count(struct machine *machine, int cpu)
{
	struct event dummy = { .encoding = { PERF_TYPE_SOFTWARE, { PERF_COUNT_SW_DUMMY } } };
	int ret = event_try(machine, &dummy, cpu);

	return ret != -EACCES && ret != -EPERM;
}

bool may_count_cpus(struct machine *machine)
{
	struct ids cpus __free(ids) = online_cpus(machine);

	return may_count(machine, cpus.nr ? cpus.id[0] : 0);
}

bool may_count_kernel(struct machine *machine)
{
	return may_count(machine, -1);
}

bool may_count_own_tasks(struct machine *machine)
{
	int fd = perf_open_dummy(machine, 0, -1);

	close_fd(fd);
	return fd >= 0;
}

long perf_paranoid(struct machine *machine)
{
	return read_number(0, "%s/proc/sys/kernel/perf_event_paranoid", machine->root);
}

bool lacks_any_counter(struct machine *machine, const struct event *event, int error)
{
	return error == -ENOENT && encoding_core(machine, &event->encoding) && !has_core_pmu(machine);
}

bool lacks_event(int error)
{
	return error == -ENOENT || error == -EOPNOTSUPP;
}

const char *open_error_text(int error)
{
	struct rlimit files;

	if (lacks_event(error))
		return "this machine cannot count it";
	switch (-error) {
	case EACCES:
	case EPERM:
		return "permission denied; run as root, or lower the sysctl kernel.perf_event_paranoid (see 'nhm-uncore status')";
	case EBUSY:
		return "the counters that it needs are in use; see 'nhm-uncore status'";
	case ENXIO:
		return "it needs a register or an interrupt that this machine or guest does not have";
	case EXDEV:
		return "its operands are counted on different CPUs";
	case EINVAL:
		return "the kernel refuses this encoding, or these terms or modifiers together";
	case EMFILE:
		if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < files.rlim_max)
			return "each event takes a file for each CPU or thread; raise 'ulimit -n'";
		return "each event takes a file for each CPU or thread; raise 'ulimit -Hn'";
	default:
		return strerror(-error);
	}
}

bool times_software_apart(struct machine *machine)
{
	char *release __free(text) = read_text("%s/proc/sys/kernel/osrelease", machine->root);

	return release && strverscmp(release, "6.2") < 0;
}
