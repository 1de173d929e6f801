// SPDX-License-Identifier: GPL-2.0
/* The measuring loop, and the events that it is given. */
#include "bench.h"

u64 msr_accesses(void)
{
	return emu_get(EMU_ALL, EMU_MSR_READS) + emu_get(EMU_ALL, EMU_MSR_WRITES) +
	       emu_cpu_get(EMU_ALL, EMU_DEBUGCTL_ACCESSES);
}

struct cost measure(void (*operation)(struct fds *), struct fds *fds, int rounds)
{
	u64 accesses, core_reads, select_writes, elapsed;

	/* Let deferred work end, and fault everything in. */
	sleep_ms(100);
	operation(fds);

	accesses = msr_accesses();
	core_reads = emu_cpu_get(EMU_ALL, EMU_RDPMCS);
	select_writes = emu_cpu_get(EMU_ALL, EMU_SELECT_WRITES);
	elapsed = now_ns();
	for (int i = 0; i < rounds; i++)
		operation(fds);
	elapsed = now_ns() - elapsed;
	accesses = msr_accesses() - accesses;
	core_reads = emu_cpu_get(EMU_ALL, EMU_RDPMCS) - core_reads;
	select_writes = emu_cpu_get(EMU_ALL, EMU_SELECT_WRITES) - select_writes;

	return (struct cost){
		.instructions = (double)elapsed / rounds,
		.accesses = (double)accesses / rounds,
		.core_reads = (double)core_reads / rounds,
		.select_writes = (double)select_writes / rounds,
	};
}

/* DRAM commands on two channels: plain events that both drivers take raw. */
static struct emu_event nth_event(int nth)
{
	return (struct emu_event){ .event = 0x60 + nth / 2, .umask = nth % 2 ? 0x04 : 0x01 };
}

struct perf_event_attr uncore_attr(const char *pmu, int nth)
{
	return event_attr("%s/event=%#x,umask=%#x/", pmu, nth_event(nth).event,
			  nth_event(nth).umask);
}

void make_uncore_events(int nth, u64 n)
{
	emu_uncore_event(0, nth_event(nth), n);
}

void add_uncore_event(struct fds *fds, const char *pmu, int nth, bool grouped)
{
	struct perf_event_attr attr = uncore_attr(pmu, nth);
	int leader = grouped && fds->n ? fds->fd[0] : -1;

	if (grouped)
		attr.read_format |= PERF_FORMAT_GROUP;
	fds->fd[fds->n++] = event_open_attr(&attr, -1, 0, leader);
}

void close_all(struct fds *fds)
{
	while (fds->n)
		close(fds->fd[--fds->n]);
}

void read_first(struct fds *fds)
{
	u64 data[32];

	MUST(read(fds->fd[0], data, sizeof(data)));
}

void read_each(struct fds *fds)
{
	u64 data[32];

	for (int i = 0; i < fds->n; i++)
		MUST(read(fds->fd[i], data, sizeof(data)));
}
