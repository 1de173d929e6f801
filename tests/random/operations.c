// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random operations on all four PMUs, checked against model.c. For a
 * longer or another run: make test TEST=random VARS='OPERATIONS=100000 SEED=7'
 *
 * After each operation it checks the invariants of docs/disturbances.md: that it
 * returned, the contexts' references, and the times and values of a few events,
 * or of most if it disturbed the machine.
 * rules.c has operations that check a promise by themselves, among the open events.
 * Now and then, op_audit() checks that events count and op_large_group() their cost.
 *
 * machines: nehalem
 * every-kernel: yes
 * timeout: 14400
 */
#include "model.h"

/* Changes now and then, so that counters are sometimes plenty and sometimes short. */
static int population;
static u64 audited_counts, audited_samples;

/* Any event, or NULL. One that has ended can only be read and closed. */
static struct event *pick_event(bool may_have_ended)
{
	int n = nr_events();

	n = n ? pick(n) : 0;
	for_each_event(event) {
		if (n--)
			continue;
		printf("  event %td\n", event - events);
		return may_have_ended || !event->ended ? event : NULL;
	}
	return NULL;
}

static void op_close(void)
{
	struct event *chosen = pick_event(true);
	bool operand;

	if (!chosen)
		return;
	for_each_event(event)
		if (event->leader == chosen->leader)
			model_check(event);

	/* A sum that loses an operand has to show that it no longer counts. */
	operand = chosen->kind == GROUP_SPELLING && chosen->weights[SIG_RETIRED] > 0;
	if (chosen->kind == GROUP_SPELLING && !operand) {
		close_group(chosen->leader);
		return;
	}
	close_event(chosen);

	for_each_event(event) {
		if (operand && event->leader == chosen->leader) {
			event->broken = event != event->leader;
		} else if (event->leader == chosen) {
			/* The kernel need not schedule an orphan until it is enabled again. */
			event->leader = event;
			model_set_enabled(event, false);
			model_check(event);
		}
	}
}

static void op_read(void)
{
	struct event *event = pick_event(true);

	if (event)
		model_check(event);
}

static void op_toggle(void)
{
	struct event *event = pick_event(false);

	if (!event)
		return;
	if (event->kind == GROUP_SPELLING)
		event = event->leader;
	model_set_enabled(event, pick(3));
	if (event->kind == SNAPSHOT)
		event->samples_due++;
}

static void op_reset(void)
{
	struct event *event = pick_event(false);

	/* Resetting one operand is documented to spoil its group's sum. */
	if (event && (event->kind != GROUP_SPELLING || event->weights[SIG_RETIRED] < 0))
		model_reset(event);
}

static void op_period(void)
{
	struct event *event = pick_event(false);
	u64 period = LONGEST_PERIOD >> pick(3);

	if (!event || event->kind == SNAPSHOT)
		return;
	if (event->kind != SAMPLER) {
		CHECK(ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &period) < 0 && errno == EINVAL);
		return;
	}
	MUST(ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &period));
	event->attr.sample_period = period;
	event->samples_due++;
}

static void op_mmap(void)
{
	struct event *event = pick_event(false);

	if (!event || event->attr.inherit)
		return;
	if (event->ring) {
		model_check_samples(event);
		ring_close(event->ring);
		event->ring = NULL;
	} else {
		event->ring = ring_open(event->fd, &event->attr, 2 << pick(3));
	}
}

static void op_uncore_traffic(void)
{
	int signal = SIG_FIRST_UNCORE + pick(NR_SIGNALS - SIG_FIRST_UNCORE), socket = pick_socket();
	u64 limit = pick(30) ? 100000 : BIT_ULL(32);

	for_each_event(event)
		if (event->attr.sample_period && event->weights[signal])
			limit = LONGEST_PERIOD;
	printf("  %s on socket %d\n", signals[signal].name, socket);
	uncore_happens(signal, socket, 1 + pick(limit));
	/* The driver discards what no hardware could have counted in the time. */
	if (limit > 100000)
		sleep_ms(20);
	for_each_event(event)
		if (event->ring)
			model_check_samples(event);
}

static void op_core_traffic(void)
{
	int signal = pick(SIG_FIRST_UNCORE);

	core_happens(signal, 1 + pick(100000));
}

static void op_move(void)
{
	cpu_pin(pick_online_cpu());
}

static void op_sleep(void)
{
	/* The long one lets the driver's timer run. */
	sleep_ms(pick(20) ? 1 + pick(10) : 1100);
}

static void op_fork(void)
{
	int signal = pick(SIG_FIRST_UNCORE);

	child_happens(signal, 1 + pick(100000));
}

/* A leader's times also show what a member of its group does not count. */
static bool shares_a_loss(const struct event *leader)
{
	for_each_event(event)
		if (event->leader == leader && (event->broken || event->ended))
			return leader->attr.read_format & PERF_FORMAT_GROUP;
	return false;
}

/*
 * Up to Linux 6.1, a cgroup's clock starts with the first of a CPU's contexts to be
 * switched in, so the events of the others lose a little time and no count.
 */
static void check_missed_nothing(struct event *event)
{
	u64 expected = event->own.value + event->own.gain - event->own.loss;
	struct event_count last = event->last;

	if (model_check(event) || shares_a_loss(event) ||
	    (event->for_cgroup && (event->kind == FOREIGN || event->own.value == expected)))
		return;
	fail("event %td has room, but ran for %llu of %llu ns and counted %lld of %lld",
	     event - events, event->last.running - last.running, event->last.enabled - last.enabled,
	     event->own.value, expected);
}

/*
 * An event could pass every other check by never running. So once things have
 * settled, each that has room must count, and sample, all that happens.
 */
static void op_audit(void)
{
	sleep_ms(50);
	for_each_event(event) {
		model_check(event);
		if (event->ring)
			model_check_samples(event);
	}
	for (int signal = 0; signal < SIG_FIRST_UNCORE; signal++)
		core_happens(signal, LONGEST_PERIOD);
	for (int socket = 0; socket < nr_sockets(); socket++) {
		if (!socket_online_cpus(socket))
			continue;
		for (int signal = SIG_FIRST_UNCORE; signal < NR_SIGNALS; signal++)
			uncore_happens(signal, socket, LONGEST_PERIOD);
	}

	for_each_event(event) {
		if (!is_counting(event) || !has_room(event))
			continue;
		check_missed_nothing(event);
		audited_counts++;
		if (event->ring && event->attr.sample_period) {
			printf("  samples of event %td\n", event - events);
			CHECK_EQ(model_check_samples(event),
				 LONGEST_PERIOD / event->attr.sample_period);
			audited_samples++;
		}
	}
}

#define OPERATION(name, weight, sort) { #name, op_##name, weight, sort }

static const struct operation {
	const char *name;
	void (*run)(void);
	int weight;
	enum { USES, OPENS, DISTURBS } sort;
} operations[] = {
	OPERATION(open_counter, 50, OPENS),
	OPERATION(open_copy, 15, OPENS),
	OPERATION(open_sibling, 40, OPENS),
	OPERATION(open_foreign_leader, 10, OPENS),
	OPERATION(open_foreign_member, 10, OPENS),
	OPERATION(open_sampler, 15, OPENS),
	OPERATION(open_snapshot, 8, OPENS),
	OPERATION(open_metric, 40, OPENS),
	OPERATION(open_group_spelling, 6, OPENS),
	OPERATION(open_invalid, 25, USES),
	OPERATION(open_noise, 25, USES),
	OPERATION(define, 15, USES),
	OPERATION(undefine, 8, USES),
	OPERATION(close, 30, USES),
	OPERATION(read, 200, USES),
	OPERATION(toggle, 70, USES),
	OPERATION(reset, 25, USES),
	OPERATION(period, 20, USES),
	OPERATION(mmap, 20, USES),
	OPERATION(uncore_traffic, 250, USES),
	OPERATION(core_traffic, 80, USES),
	OPERATION(move, 25, USES),
	OPERATION(sleep, 15, USES),
	OPERATION(fork, 15, USES),
	OPERATION(hotplug, 6, DISTURBS),
	OPERATION(socket, 1, DISTURBS),
	OPERATION(suspend, 1, DISTURBS),
	OPERATION(cgroup, 10, DISTURBS),
	OPERATION(unload, 3, DISTURBS),
	OPERATION(falling_sum, 6, USES),
	OPERATION(foreign_clock, 2, DISTURBS),
	OPERATION(large_group, 1, USES),
	OPERATION(audit, 12, USES),
};

static const struct operation *pick_operation(void)
{
	const struct operation *operation = operations;
	int total = 0, n;

	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		total += operations[i].weight;
	for (n = pick(total); n >= operation->weight; operation++)
		n -= operation->weight;
	return operation;
}

/* After a failure. A run that passes has closed them all. */
static void show_events(void)
{
	for_each_event(event)
		printf("event %td: kind %d, config %#llx, socket %d, cpu %d, leader %td%s%s%s%s%s%s, ran %llu of %llu ns\n",
		       event - events, event->kind, event->attr.config, event->socket, event->cpu,
		       event->leader - events, event->for_task ? ", task" : "",
		       event->attr.pinned ? ", pinned" : "", event->attr.inherit ? ", inherit" : "",
		       event->for_cgroup ? ", cgroup" : "", event->enabled ? "" : ", disabled",
		       event->ended ? ", ended" : "", event->last.running, event->last.enabled);
}

static void check_nothing_is_left(void)
{
	for_each_event(event)
		model_check(event);
	for_each_event(event)
		close_event(event);
	/* The module looks for the last software event of a mixed group only now and then. */
	sleep_ms(200);
	module_unload("nhm_uncore");
	check_references(true);
	for (int socket = 0; socket < nr_sockets(); socket++) {
		for (int i = 0; i < UNCORE_COUNTERS; i++)
			CHECK_EQ(emu_peek(socket, MSR_UNC_EVTSEL(i)), 0);
		CHECK_EQ(emu_peek(socket, MSR_UNC_FIXED_CTRL), 0);
	}
	CHECK_EQ(emu_get(EMU_ALL, EMU_MSR_FAULTS), 0);
}

/* The driver learns each CPU's routing bit from the clock, which is about to stop. */
static void sample_once_on_each_cpu(void)
{
	struct perf_event_attr attr = event_attr("nhm_uncore/l3_miss_any/");

	attr.sample_period = LONGEST_PERIOD;
	for (int cpu = nr_cpus() - 1; cpu >= 0; cpu--) {
		file_write(PMU_DIR "/nhm_uncore/designated_cpu", "%d", cpu);
		close(event_open_attr(&attr, -1, cpu, -1));
	}
}

static void run_and_check(const struct operation *operation)
{
	/* It ends the case if the operation does not return. */
	alarm(60);
	if (operation->sort == OPENS && nr_events() >= population)
		op_close();
	else
		operation->run();

	/* A read from another CPU is slow here, so the others take turns. */
	for_each_event(event)
		if (!event->seldom_read && (operation->sort == DISTURBS || !pick(population / 2)))
			model_check(event);
	check_references(false);
}

TEST(random_operations)
{
	u64 seed = test_variable("SEED", 1), total = test_variable("OPERATIONS", 5000);

	srand48(seed);
	atexit(show_events);
	module_load("context_refs");
	note_references();
	cgroup_fd = cgroup_make(CGROUP);
	sample_once_on_each_cpu();
	emu_set(EMU_ALL, EMU_CLOCK_HZ, 0);
	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	file_write("/sys/module/nhm_uncore/parameters/max_sample_rate", "1000000");
	cpu_pin(0);

	for (u64 i = 0; i < total; i++) {
		const struct operation *operation = pick_operation();

		if (i % 500 == 0)
			population = 6 + pick(MAX_EVENTS - 8);
		context("SEED=%llu, operation %llu, %s", seed, i, operation->name);
		printf("%llu %s\n", i, operation->name);
		run_and_check(operation);
	}
	check_nothing_is_left();

	printf("%llu exact and %llu bounded checks; audited %llu counts and %llu samplers\n",
	       exact_checks, bounded_checks, audited_counts, audited_samples);
	if (total >= 5000)
		CHECK(exact_checks && bounded_checks && audited_counts && audited_samples);
}
