// SPDX-License-Identifier: GPL-2.0
/* What the module costs while nothing is open: timers, counters and memory. */
#include <sys/stat.h>

#include "bench.h"

#define TRACING		"/sys/kernel/tracing"
#define IN_MODULE	"[" OURS "]"
#define SELECT_ENABLE	BIT_ULL(22)
#define MSR_CORE_EVTSEL(n)	(0x186 + (n))
#define MSR_CORE_FIXED_CTRL	0x38d

static void trace_start(const char *events)
{
	file_write(TRACING "/trace", "\n");
	file_write(TRACING "/options/sym-offset", "1");
	CHECK_EQ(shell("echo '%s' >" TRACING "/set_event", events), 0);
}

static char *trace_stop(void)
{
	CHECK_EQ(shell(": >" TRACING "/set_event"), 0);
	return file_read(TRACING "/trace");
}

static int module_timers(void)
{
	char *list = file_read("/proc/timer_list");
	int n = 0;

	while ((list = strstr(list + 1, IN_MODULE)))
		n++;
	return n;
}

static int enabled_counters(void)
{
	int n = 0;

	for (int socket = 0; socket < nr_sockets(); socket++) {
		n += emu_peek(socket, MSR_UNC_FIXED_CTRL) != 0;
		for (int i = 0; i < 8; i++)
			n += !!(emu_peek(socket, MSR_UNC_EVTSEL(i)) & SELECT_ENABLE);
	}
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		n += emu_cpu_peek(cpu, MSR_CORE_FIXED_CTRL) != 0;
		for (int i = 0; i < 4; i++)
			n += !!(emu_cpu_peek(cpu, MSR_CORE_EVTSEL(i)) & SELECT_ENABLE);
	}
	return n;
}

struct activity {
	int timers, counters, accesses;
};

static struct activity watch_for_ten_seconds(void)
{
	struct activity seen = { .timers = module_timers(), .counters = enabled_counters() };
	u64 before = msr_accesses() + emu_cpu_get(EMU_ALL, EMU_CORE_ACCESSES);

	sleep_ms(10000);
	seen.accesses = msr_accesses() + emu_cpu_get(EMU_ALL, EMU_CORE_ACCESSES) - before;
	return seen;
}

/* The figures with two metrics open show that each would be noticed. */
void bench_idle(void)
{
	struct fds fds = { 2, { event_open("derived_socket/mem_bytes/", 0),
				event_open("derived/td_bad_spec/", 0) } };
	struct activity busy = watch_for_ten_seconds(), idle;

	CHECK(busy.timers && busy.counters && busy.accesses);
	close_all(&fds);
	sleep_ms(100);
	idle = watch_for_ten_seconds();

	heading("Loaded, nothing open", "two metrics");
	row("timers", idle.timers, busy.timers, "none", !idle.timers);
	row("counters enabled", idle.counters, busy.counters, "none", !idle.counters);
	row("MSR accesses in 10 s", idle.accesses, busy.accesses, "none", !idle.accesses);
}

/* Per-socket state is what the module allocates on a chosen NUMA node while loading. */
static double bytes_per_socket(void)
{
	char *trace, *line;
	u64 bytes = 0;

	module_unload(OURS);
	trace_start(file_exists(TRACING "/events/kmem/kmalloc_node") ? "kmalloc_node" : "kmalloc");
	module_load(OURS);
	trace = trace_stop();

	while ((line = strsep(&trace, "\n")))
		if (strstr(line, IN_MODULE) && !strstr(line, "node=-1"))
			bytes += atoll(strstr(line, "bytes_alloc=") + strlen("bytes_alloc="));
	CHECK(bytes);
	return (double)bytes / nr_sockets();
}

/* The guest's copies have no debug data. */
static double file_kib(const char *module)
{
	struct stat status;

	MUST(stat(text("/lib/modules/%s/extra/%s.ko", file_read("/proc/sys/kernel/osrelease"),
		       module), &status));
	return status.st_size / 1024.0;
}

void bench_memory(void)
{
	double socket = bytes_per_socket() / 1024, file = file_kib(OURS);

	heading("Memory, in KiB", "intel_uncore");
	row("for each socket", socket, NONE, "under 16", socket < 16);
	row("module file", file, file_kib("intel_uncore"), NULL, true);
	row("module, loaded", file_number("/sys/module/" OURS "/coresize") / 1024.0,
	    file_number("/sys/module/intel_uncore/coresize") / 1024.0, NULL, true);
}
