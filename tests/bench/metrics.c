// SPDX-License-Identifier: GPL-2.0
/* Named metrics beside the ordinary events that they stand for. */
#include <signal.h>

#include "bench.h"

#define ROUNDS	5000
#define TERMS	5

struct core {
	u64 events[TERMS];	/* the operands of TopDown first, with its slots at the head */
	int nr_operands;
	u64 rates[TERMS];	/* in a billion cycles; they leave the front end 16% */
};

/* Of four slots in a cycle, 1.36 issue and 2 stall. */
static const struct core nehalem = {
	{ EMU_INTEL_CYCLES, 0x010e, 0x02c2, 0x01a2, EMU_INSTRUCTIONS }, 4,
	{ 0, 1360000000, 1200000000, 500000000 },
};

/* Of six, 1.02 are not delivered, less 0.06 that were dropped. */
static const struct core sapphire_rapids = {
	{ 0x01a4, 0x019c, 0x10ad, 0x02c2, 0x02a4 }, 5,
	{ 0, 1020000000, 60000000, 2400000000, 1800000000 },
};

static void add_metric(const char *pmu, const char *name, const struct perf_event_attr *terms)
{
	char *line = text("%s 1 events", name);

	for (int i = 0; i < TERMS; i++)
		line = text("%s %d:%u:%#llx", line, i + 1, terms[i].type, terms[i].config);
	file_write(text(PMU_DIR "/%s/define", pmu), "%s\n", line);
}

static struct cost read_cost(struct perf_event_attr *attrs, int n)
{
	struct fds fds = {};
	struct cost cost;

	for (; fds.n < n; fds.n++)
		fds.fd[fds.n] = event_open_attr(&attrs[fds.n], -1, 0, -1);
	cost = measure(read_each, &fds, ROUNDS);
	close_all(&fds);
	return cost;
}

static void bench_read(const char *pmu, struct perf_event_attr *terms, bool uncore)
{
	struct cost ours, five = read_cost(terms, TERMS);
	struct perf_event_attr metric;
	double reads;

	add_metric(pmu, "five", terms);
	metric = event_attr("%s/five/", pmu);
	ours = read_cost(&metric, 1);
	reads = uncore ? ours.accesses : ours.core_reads;

	row(text("%s: counter reads", pmu), reads, uncore ? five.accesses : five.core_reads,
	    "each once", reads >= TERMS && reads < TERMS + 0.1);
	row(text("%s: instructions", pmu), ours.instructions, five.instructions, "fewer",
	    ours.instructions < five.instructions);
}

static void yield(struct fds *fds)
{
	sched_yield();
}

/* Each round switches to a task without events and back. Consumes @fds. */
static struct cost switch_cost(struct fds *fds)
{
	struct cost cost = measure(yield, fds, ROUNDS);

	close_all(fds);
	return cost;
}

/* The front end's part of TopDown, in percent, for a task that does nothing but switch. */
static double short_slice_share(const struct core *core)
{
	struct perf_event_attr slots = event_attr("derived/td_slots/");
	struct perf_event_attr front = event_attr("derived/td_fe_bound/");
	struct fds fds = { .n = 2 };
	double share;

	for (int i = 1; i < core->nr_operands; i++)
		emu_core_rate(core->events[i], core->rates[i]);
	fds.fd[0] = event_open_attr(&slots, 0, -1, -1);
	fds.fd[1] = event_open_attr(&front, 0, -1, -1);
	for (int i = 0; i < 2 * ROUNDS; i++)
		sched_yield();
	event_disable(fds.fd[1]);
	event_disable(fds.fd[0]);
	share = 100.0 * event_read(fds.fd[1]) / event_read(fds.fd[0]);

	close_all(&fds);
	for (int i = 1; i < core->nr_operands; i++)
		emu_core_rate(core->events[i], 0);
	return share;
}

static void bench_context_switch(const struct core *core, bool smt)
{
	static const char *const metrics[] = {
		"td_slots", "td_retiring", "td_bad_spec", "td_fe_bound", "td_be_bound"
	};
	struct cost ours, group, plain;
	struct perf_event_attr attr;
	struct fds fds = {};
	double share, added;
	pid_t partner;

	/* Under SCHED_FIFO every yield is a switch. */
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
	partner = MUST(fork());
	while (!partner)
		sched_yield();
	plain = switch_cost(&fds);

	for (; fds.n < core->nr_operands; fds.n++) {
		attr = event_attr_raw(PERF_TYPE_RAW, core->events[fds.n]);
		fds.fd[fds.n] = event_open_attr(&attr, 0, -1, fds.n ? fds.fd[0] : -1);
	}
	group = switch_cost(&fds);

	for (; fds.n < ARRAY_SIZE(metrics); fds.n++) {
		attr = event_attr("derived/%s/", metrics[fds.n]);
		fds.fd[fds.n] = event_open_attr(&attr, 0, -1, -1);
	}
	ours = switch_cost(&fds);
	share = short_slice_share(core);

	kill(partner, SIGKILL);
	MUST(waitpid(partner, NULL, 0));
	MUST(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));

	heading(smt ? "Switch out and in, the five with SMT" :
		      "Switch out and in, five TopDown metrics", "operands");
	row("counters reprogrammed", ours.select_writes, group.select_writes, "none",
	    !ours.select_writes);
	row("instructions", ours.instructions, group.instructions, "fewer",
	    ours.instructions < group.instructions);
	row("instructions with no event open", plain.instructions, NONE, NULL, true);
	added = (ours.instructions - plain.instructions) /
		(group.instructions - plain.instructions);
	row("added, over what the operands add", added, NONE, smt ? NULL : "at most 0.6",
	    added <= 0.6);
	row("a 16% share, in very short slices", share, NONE, "15.5 to 16.5",
	    share >= 15.5 && share <= 16.5);
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The median of many, as closing leaves work for later. */
static double open_cost(const char *name)
{
	struct perf_event_attr attr = event_attr("derived/%s/", name);
	int costs[101];

	for (int i = 0; i < ARRAY_SIZE(costs); i++) {
		u64 start = now_ns();
		int fd = event_open_attr(&attr, -1, 0, -1);

		costs[i] = now_ns() - start;
		close(fd);
		sleep_ms(1);
	}
	qsort(costs, ARRAY_SIZE(costs), sizeof(*costs), compare);
	return costs[ARRAY_SIZE(costs) / 2];
}

/* With @n metrics defined, the dearer of the oldest and the newest. */
static double worst_open_cost(int from, int n, const struct perf_event_attr *terms)
{
	double oldest, newest;

	for (int i = from; i < n; i++)
		add_metric("derived", text("metric%d", i), terms);
	oldest = open_cost("metric0");
	newest = open_cost(text("metric%d", n - 1));
	return oldest > newest ? oldest : newest;
}

void bench_metrics(void)
{
	struct perf_event_attr core[TERMS], uncore[TERMS];
	double few, many;

	for (int i = 0; i < TERMS; i++) {
		core[i] = event_attr_raw(PERF_TYPE_RAW, nehalem.events[i]);
		uncore[i] = uncore_attr(OURS, i);
	}
	heading("Read a named five-term metric", "five reads");
	bench_read("derived", core, false);
	bench_read("derived_socket", uncore, true);

	bench_context_switch(&nehalem, false);

	few = worst_open_cost(0, 25, core);
	many = worst_open_cost(25, 250, core);
	heading("Open a metric among 250", "among 25");
	row("instructions", many, few, "within 5%", many <= 1.05 * few);
}

void bench_smt(void)
{
	module_load(OURS);
	cpu_pin(0);
	bench_context_switch(&nehalem, true);
}

/* Its TopDown metrics are not built in. */
void bench_sapphire_rapids(void)
{
	struct perf_event_attr core[TERMS];

	CHECK_EQ(shell("nhm-uncore load"), 0);
	cpu_pin(0);
	for (int i = 0; i < TERMS; i++)
		core[i] = event_attr_raw(PERF_TYPE_RAW, sapphire_rapids.events[i]);
	heading("Read a named five-term metric", "five reads");
	bench_read("derived", core, false);
	bench_context_switch(&sapphire_rapids, false);
}
