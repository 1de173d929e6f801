// SPDX-License-Identifier: GPL-2.0
/*
 * With SMT, a part of TopDown is right or shows as not running.
 *
 * machines: smt skylake-smt skylake-guest
 */
#include "smt.h"

#define MS	1000000LL

struct topdown {
	int fd[NR_PARTS];
	struct event_count last[NR_PARTS];
};

static bool is_guest(void)
{
	return machine_is("skylake-guest");
}

static struct topdown open_target(pid_t pid, int cpu, unsigned long flags)
{
	struct topdown set = {};

	for (int i = 0; i < NR_PARTS; i++) {
		struct perf_event_attr attr = event_attr("derived/%s/", parts[i]);

		attr.disabled = 1;
		set.fd[i] = MUST(perf_open(&attr, pid, cpu, -1, flags));
	}
	return set;
}

static struct topdown open_cpu(int cpu)
{
	return open_target(-1, cpu, 0);
}

static void for_all(struct topdown *sets, int nr, void (*action)(int fd))
{
	for (int i = 0; i < nr * NR_PARTS; i++)
		action(sets[i / NR_PARTS].fd[i % NR_PARTS]);
}

/* What a part has gained since the last call, over all @sets. */
static struct event_count gain(struct topdown *sets, int nr, int part)
{
	struct event_count sum = {};

	for (struct topdown *set = sets; set < sets + nr; set++) {
		struct event_count now = event_read_times(set->fd[part]), *last = &set->last[part];

		sum.value += now.value - last->value;
		sum.enabled += now.enabled - last->enabled;
		sum.running += now.running - last->running;
		*last = now;
	}
	context("%s", parts[part]);
	return sum;
}

static void skip_to_now(struct topdown *sets, int nr)
{
	for (int i = 0; i < NR_PARTS; i++)
		gain(sets, nr, i);
}

static void check_exact(struct topdown *sets, int nr, u64 bursts)
{
	for (int i = 0; i < NR_PARTS; i++) {
		struct event_count count = gain(sets, nr, i);

		CHECK_EQ(count.value, bursts * truth(i));
		CHECK_EQ(count.running, count.enabled);
	}
}

/* Returns whether every part ran for 99% of the time. A step that is dropped takes whole bursts. */
static bool check_right(struct topdown *sets, int nr, u64 bursts)
{
	bool whole = true;

	for (int i = 0; i < NR_PARTS; i++) {
		struct event_count count = gain(sets, nr, i);
		double lost = nr * (double)(count.enabled - count.running) / count.enabled;
		u64 total = bursts * truth(i), least = lost < 0.49 ? total * (99 - 200 * lost) : 0;

		CHECK_ABOUT(count.value * 100, least, total * 101);
		whole &= count.running >= count.enabled * 99 / 100;
	}
	return whole;
}

static void check_not_running(struct topdown *sets, int nr, u64 bursts)
{
	for (int i = 0; i < NR_PARTS; i++) {
		struct event_count count = gain(sets, nr, i);

		CHECK_EQ(count.value, divides_core(i) ? 0 : bursts * truth(i));
		if (divides_core(i))
			CHECK_RANGE(count.running, 0, count.enabled / 100);
		else
			CHECK_ABOUT(count.running, count.enabled * 99 / 100, count.enabled);
	}
}

/* The calling thread works on CPU 0 for @ms, with a burst in each. */
static u64 work(int ms)
{
	for (int i = 0; i < ms; i++) {
		spin_us(1000);
		burst(0, 1);
	}
	return ms;
}

/*
 * The kernel has work of its own for the sibling now and then: RCU's callbacks, or balancing for
 * the idle CPUs. Each stretch must be right for the time that it ran, and most must have run whole.
 */
static void check_right_beside_idle_sibling(struct topdown *sets, int nr)
{
	int whole = 0, broken = 0;

	while (whole < 3 && broken < 3) {
		sleep_ms(200);
		/* A step that ends in mid-burst makes a sum fall. From here on that is within 1%. */
		for (int i = 0; i < 500; i++)
			burst(0, 1);
		skip_to_now(sets, nr);
		if (check_right(sets, nr, work(100)))
			whole++;
		else
			broken++;
	}
	CHECK_ABOUT(whole, 3, 3);
}

static __attribute__((constructor)) void stop_the_cycles(void)
{
	if (pmu_exists("derived"))
		emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
}

TEST(whole_cores_are_exact_whichever_thread_works)
{
	struct topdown core[] = { open_cpu(0), open_cpu(1) };

	if (is_guest())
		skip("a guest cannot count a core");
	cpu_pin(2);
	for_all(core, 2, event_enable);
	start_spinner(0);
	start_spinner(1);
	for (int round = 0; round < 6; round++) {
		burst(round % 2, 7);
		burst(1, round / 3);
		sleep_ms(5);
		check_exact(core, 2, 7 + round / 3);
	}
	for (int cpu = 0; cpu < 2; cpu++) {
		for (int i = 0; i < 2 * NR_PARTS; i++) {
			event_reset(core[i / NR_PARTS].fd[i % NR_PARTS], 0);
			core[i / NR_PARTS].last[i % NR_PARTS].value = 0;
		}
		burst(cpu, 3);
		check_exact(core, 2, 3);
	}
	burst(0, 5);
	for_all(core, 2, event_disable);
	check_exact(core, 2, 5);
}

TEST(a_guest_counts_whole_cores_while_one_thread_works)
{
	struct topdown core[] = { open_cpu(0), open_cpu(1) };

	if (!is_guest())
		skip("not a guest");
	CHECK_STR(file_read(DERIVED "/formulas/td_slots"), "td_slots 1 slots 4:4:0x3c");
	cpu_pin(0);
	for_all(core, 2, event_enable);
	check_right_beside_idle_sibling(core, 2);
	start_spinner(1);
	work(10);
	skip_to_now(core, 2);
	check_not_running(core, 2, work(40));
}

static void check_one_thread(struct topdown set)
{
	pid_t sibling;

	cpu_pin(0);
	for_all(&set, 1, event_enable);
	check_right_beside_idle_sibling(&set, 1);

	sibling = start_spinner(1);
	work(10);
	skip_to_now(&set, 1);
	check_not_running(&set, 1, work(40));

	stop_spinner(sibling);
	check_right_beside_idle_sibling(&set, 1);
}

TEST(a_task_counts_while_its_sibling_is_idle)
{
	check_one_thread(open_target(0, -1, 0));
}

TEST(one_thread_counts_while_its_sibling_is_idle)
{
	check_one_thread(open_cpu(0));
}

/* The event on CPU 1 makes no pair with it: that CPU may run any cgroup. */
TEST(a_cgroup_counts_while_its_sibling_is_idle)
{
	int cgroup = cgroup_make("smt");
	struct topdown set = open_target(cgroup, 0, PERF_FLAG_PID_CGROUP);
	struct topdown other = open_target(cgroup, 1, PERF_FLAG_PID_CGROUP);

	for_all(&other, 1, event_enable);
	cgroup_enter("smt");
	check_one_thread(set);
}

TEST(another_readers_event_makes_no_pair)
{
	if (!fork_child()) {
		struct topdown theirs = open_cpu(1);

		for_all(&theirs, 1, event_enable);
		pause();
	}
	sleep_ms(500);
	check_one_thread(open_cpu(0));
}

TEST(a_thread_whose_pair_is_disabled_counts_alone)
{
	struct topdown core[] = { open_cpu(0), open_cpu(1) };

	cpu_pin(0);
	for_all(core, 2, event_enable);
	sleep_ms(10);
	for_all(&core[1], 1, event_disable);
	check_right_beside_idle_sibling(core, 1);
}

/* Nothing reads or switches the task when its sibling starts. */
TEST(only_the_shared_part_of_a_long_step_is_lost)
{
	struct topdown set = open_target(0, -1, 0);
	struct event_count count;

	if (!fork_child()) {
		cpu_pin(1);
		sleep_ms(300);
		for (;;)
			spin_us(1000);
	}
	cpu_pin(0);
	sleep_ms(200);
	for_all(&set, 1, event_enable);
	work(200);
	count = gain(&set, 1, SLOTS);
	CHECK_ABOUT(count.running, 80 * MS, 105 * MS);
	CHECK_ABOUT(count.value / truth(SLOTS), count.running / MS * 90 / 100,
		    count.running / MS + 1);
}

TEST(cores_may_have_different_numbers_of_threads)
{
	struct topdown cpus[3];

	cpu_pin(2);
	cpu_set_online(1, false);
	for (int i = 0; i < 3; i++)
		cpus[i] = open_cpu(i ? i + 1 : 0);
	for_all(cpus, 3, event_enable);
	sleep_ms(200);
	skip_to_now(cpus, 3);
	burst(0, 3);
	check_exact(cpus, 1, 3);
	burst(2, 5);
	CHECK_ABOUT(check_right(cpus + 1, 2, 5), true, true);
}

/* The formula that an event is opened with depends on SMT, and either has to serve. */
static void check_smt_comes_and_goes(void)
{
	struct topdown set = open_cpu(0);

	cpu_pin(0);
	for_all(&set, 1, event_enable);
	for (int round = 0; round < 2; round++) {
		file_write(SMT_CONTROL, "off");
		skip_to_now(&set, 1);
		check_exact(&set, 1, work(5));

		/* What came before the switch is kept, though nothing read it. */
		work(5);
		file_write(SMT_CONTROL, "on");
		pid_t sibling = start_spinner(1);

		CHECK_EQ(gain(&set, 1, SLOTS).value, 5 * truth(SLOTS));
		work(10);
		skip_to_now(&set, 1);
		check_not_running(&set, 1, work(20));
		stop_spinner(sibling);
	}
}

TEST(smt_is_switched_off_while_open)
{
	check_smt_comes_and_goes();
}

TEST(smt_is_switched_on_while_open)
{
	file_write(SMT_CONTROL, "off");
	check_smt_comes_and_goes();
}

TEST(a_sample_reads_a_thread_from_nmi)
{
	struct perf_event_attr attr = event_attr_raw(PERF_TYPE_RAW, RETIRED);
	struct sample sample;
	u64 last = 0, whole = 0;
	struct ring *ring;
	int leader;

	attr.sample_period = 1600;
	attr.sample_type = PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	attr.disabled = 1;
	cpu_pin(0);
	leader = event_open_attr(&attr, 0, -1, -1);
	open_member("derived/td_slots/", leader);
	ring = ring_open(leader, &attr, 4);
	sleep_ms(200);
	event_enable(leader);
	spin_us(30000);
	work(20);
	/* The sibling may work at each 4 ms tick, which then costs every fourth sample some slots. */
	for (int i = 0; i < 20; i++) {
		CHECK(ring_sample(ring, &sample));
		CHECK_RANGE(sample.values[1] - last, 0, truth(SLOTS));
		whole += sample.values[1] - last == truth(SLOTS);
		last = sample.values[1];
	}
	CHECK_ABOUT(whole, 15, 20);
}
