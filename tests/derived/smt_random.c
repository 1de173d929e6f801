// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random changes of SMT and of the siblings' work, under TopDown of every kind
 * of target. There is one operation for each ten of VARS='OPERATIONS=20000'.
 *
 * machines: smt skylake-smt
 * timeout: 3600
 */
#include "smt.h"

#define CPUS		4
#define MAX_READERS	6

enum target { NOTHING, TASK, CGROUP, THREAD, CORE };

/* What the next read of one part may give. */
struct reader {
	enum target target;
	int part, cpu, fd[2];
	struct event_count last;
	u64 clean, spoilt;	/* bursts without and with a busy sibling */
};

static struct reader readers[MAX_READERS];
static pid_t spinners[CPUS];
static u64 exact_checks, refusals;
static int cgroup;

#define for_each_reader(r) \
	for (struct reader *r = readers; r < readers + MAX_READERS; r++)

static int pick_cpu(void)
{
	int cpu = random_below(CPUS);

	return cpu_is_online(cpu) ? cpu : 0;
}

static int nr_events(const struct reader *reader)
{
	return reader->target == CORE ? 2 : reader->target != NOTHING;
}

static void check(struct reader *reader)
{
	bool exempt = reader->target == CORE || !divides_core(reader->part);
	u64 all = reader->clean + reader->spoilt, each = truth(reader->part), gain;
	struct event_count now = {};

	for (int i = 0; i < nr_events(reader); i++) {
		struct event_count count = event_read_times(reader->fd[i]);

		now.value += count.value;
		now.enabled += count.enabled;
		now.running += count.running;
	}
	gain = now.value - reader->last.value;
	printf("target %d, CPU %d, %s: %llu, in %llu of %llu ns\n", reader->target, reader->cpu,
	       parts[reader->part], gain, now.running - reader->last.running,
	       now.enabled - reader->last.enabled);
	CHECK(now.running >= reader->last.running && now.running <= now.enabled);
	CHECK_RANGE(gain, 0, (exempt ? all : reader->clean) * each);
	if (now.enabled - reader->last.enabled == now.running - reader->last.running) {
		CHECK_ABOUT(gain, all * each * 98 / 100, all * each);
		exact_checks += !!all;
	}
	refusals += !exempt && reader->spoilt;
	reader->last = now;
	reader->clean = reader->spoilt = 0;
}

static void close_reader(struct reader *reader)
{
	check(reader);
	for (int i = 0; i < nr_events(reader); i++)
		close(reader->fd[i]);
	*reader = (struct reader){};
}

static void open_reader(struct reader *reader)
{
	struct perf_event_attr attr;

	close_reader(reader);
	reader->target = TASK + random_below(4);
	reader->part = random_below(NR_PARTS);
	reader->cpu = reader->target == TASK ? -1 : pick_cpu();
	if (reader->target == CORE && !cpu_is_online(reader->cpu ^ 1))
		reader->target = THREAD;

	/* Each reader has attributes of its own, as if it were another process. */
	attr = event_attr("derived/%s/", parts[reader->part]);
	attr.wakeup_events = reader - readers;
	for (int i = 0; i < nr_events(reader); i++) {
		bool by_cgroup = reader->target == CGROUP;
		pid_t pid = by_cgroup ? cgroup : reader->target == TASK ? 0 : -1;

		reader->fd[i] = perf_open(&attr, pid, reader->cpu ^ i, -1,
					  by_cgroup ? PERF_FLAG_PID_CGROUP : 0);
		if (reader->fd[i] >= 0)
			continue;
		/* Events from the times with and without SMT have different operands. */
		CHECK_EQ(reader->fd[i], -EBUSY);
		if (i)
			close(reader->fd[0]);
		*reader = (struct reader){};
	}
}

/* The work lasts for longer than a step on each side of the burst. */
static void work(void)
{
	int cpu = pick_cpu();

	if (spinners[cpu])
		return;
	cpu_pin(cpu);
	spin_us(5000);
	burst(cpu, 1);
	spin_us(5000);
	for_each_reader(reader) {
		if (!reader->target)
			continue;
		if (reader->cpu < 0 || reader->cpu == cpu ||
		    (reader->target == CORE && reader->cpu == (cpu ^ 1)))
			++*(spinners[cpu ^ 1] ? &reader->spoilt : &reader->clean);
	}
}

static void set_spinner(int cpu, bool on)
{
	if (spinners[cpu])
		stop_spinner(spinners[cpu]);
	spinners[cpu] = on ? start_spinner(cpu) : 0;
}

/* Second threads alone go offline. Their own events end, and leave a core's reader one thread. */
static void before_offline(int cpu)
{
	set_spinner(cpu, false);
	cpu_pin(0);
	for_each_reader(reader) {
		if (reader->cpu == cpu) {
			close_reader(reader);
		} else if (reader->target == CORE && reader->cpu == (cpu ^ 1)) {
			check(reader);
			close(reader->fd[1]);
			reader->target = THREAD;
			reader->last = event_read_times(reader->fd[0]);
		}
	}
}

static void change_threads(void)
{
	bool smt = !strcmp(file_read(SMT_CONTROL), "on");
	int cpu = random_below(2) ? 1 : 3;

	if (!smt) {
		file_write(SMT_CONTROL, "on");
	} else if (random_below(3)) {
		before_offline(cpu);
		cpu_set_online(cpu, !cpu_is_online(cpu));
	} else {
		before_offline(1);
		before_offline(3);
		file_write(SMT_CONTROL, "off");
	}
	sleep_ms(20);
}

TEST(random_changes)
{
	u64 total = test_variable("OPERATIONS", 2000) / 10;

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	cgroup = cgroup_make("smt");
	cgroup_enter("smt");
	for (u64 i = 0; i < total; i++) {
		struct reader *reader = &readers[random_below(MAX_READERS)];
		int choice = random_below(20);

		context("SEED=%llu, operation %llu", test_variable("SEED", 1), i);
		if (choice < 7)
			work();
		else if (choice < 13)
			check(reader);
		else if (choice < 16)
			open_reader(reader);
		else if (choice < 19)
			set_spinner(pick_cpu(), !random_below(3));
		else
			change_threads();
	}
	for_each_reader(reader)
		close_reader(reader);
	printf("%llu exact checks, %llu beside a busy sibling\n", exact_checks, refusals);
	CHECK(exact_checks && refusals);
}
