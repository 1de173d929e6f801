// SPDX-License-Identifier: GPL-2.0
/* From made-up samples and mappings to places, values and errors. */
#include "lib/sample/estimate.h"
#include "lib/sample/periods.h"
#include "lib/sample/totals.h"
#include "fake.h"

#define PERIOD	1000
#define TURN_NS	(4 * MS)

static struct profile profile;

static int select_m(struct profile *own, struct problem *problem)
{
	char *path __free(text) = format("%s/m.ini", fake.machine.root);
	struct selection *selection = &own->session.selection;

	if (select_file(selection, path, problem) || select_metric(selection, "m", problem))
		return -1;
	return catalog_find(&selection->catalog, "n") ? select_metric(selection, "n", problem) : 0;
}

/* As profile_open() would, for the metric m of @file, and any called n. */
static void prepare(const char *file)
{
	const struct plan *plan = &profile.session.plan;
	struct problem problem;
	size_t clock = 0;

	free_profile(&profile);
	fake_file(file, "/m.ini");
	profile = (struct profile){ .session.target.machine = &fake.machine, .select = select_m };
	if (profile_prepare(&profile, &problem))
		test_fail("%s", problem.text);
	while (!is_clock(&plan->counter[clock].event->event))
		clock++;
	samples_init(&profile.samples, plan->nr_counters, clock, TURN_NS);
	new_array(profile.counter, plan->nr_counters);
	new_array(profile.reading, plan->nr_counters);
	new_array(profile.buffers.throttled, plan->nr_counters);
	for (size_t i = 0; i < plan->nr_counters; i++)
		profile.reading[i] = (struct reading){ { 0, NSEC_PER_SEC, NSEC_PER_SEC }, .opened = true };
	profile.seconds = 1;
}

/* The last counter of the event rN, or with 0 the clock. */
static size_t counter_of(uint64_t config)
{
	const struct plan *plan = &profile.session.plan;
	size_t i = plan->nr_counters;

	while (config && i--)
		if (i != profile.samples.clock && plan->counter[i].event->event.encoding.config[0] == config)
			return i;
	return profile.samples.clock;
}

/* Places are numbered in the order of their first samples. */
static void add(uint32_t place, size_t counter, int nr, uint64_t time_ns)
{
	struct sample sample = { counter, PERIOD, time_ns, .depth = 1, .frames = { place } };

	profile.reading[counter].tally.count += nr * PERIOD;
	while (nr--)
		samples_add(&profile.samples, &sample);
}

static struct estimate m_at(size_t place)
{
	const struct selection *selection = &profile.session.selection;
	struct estimate all[8];

	if (!profile.sum)
		settle_totals(&profile);
	estimate_items(&profile, profile.samples.stack[place].counts, all);
	return all[selection_find(selection, "m") - selection->item];
}

TEST(errors_go_through_the_formula)
{
	fake_init(1);
	prepare("[m]\nexpr = r1 / r2");
	add(0, counter_of(1), 399, 0);
	add(0, counter_of(2), 99, 0);
	CHECK_NEAR(m_at(0).value.amount, 399.0 / 99, 1e-9);
	CHECK_NEAR(m_at(0).error, 399.0 / 99 * hypot(20.0 / 399, 10.0 / 99), 1e-3);
}

TEST(a_limit_does_not_hide_an_error)
{
	fake_init(1);
	prepare("[m]\nexpr = at_least(r1 - r2, 0)");
	add(0, counter_of(1), 99, 0);
	add(0, counter_of(2), 124, 0);
	add(1, counter_of(1), 100000, 0);
	CHECK_EQ(m_at(0).value.amount, 0);
	CHECK_NEAR(m_at(0).error, 15 * PERIOD, 20);
}

TEST(a_divisor_without_samples_gives_no_value)
{
	fake_init(1);
	prepare("[m]\nexpr = d_ratio(r1, r2)");
	add(0, counter_of(1), 1000, 0);
	add(1, counter_of(2), 1000, 0);
	CHECK(is_missing(m_at(0).value));
	CHECK_STR(m_at(0).value.reason, WHY_FEW_SAMPLES);
}

TEST(only_the_whole_run_has_to_be_valid)
{
	fake_init(1);
	for (int whole = 0; whole <= 1; whole++) {
		prepare("[m]\nexpr = r1\nvalid = r2 > 0");
		add(0, counter_of(1), 1000, 0);
		add(1, counter_of(2), whole, 0);
		CHECK_EQ(!is_missing(m_at(0).value), whole);
	}
}

TEST(samples_are_scaled_to_the_count_and_a_shortfall_is_marked)
{
	fake_init(1);
	prepare("[m]\nexpr = r1");
	add(0, counter_of(1), 8000, 0);
	profile.reading[counter_of(1)].tally.count = 10000 * PERIOD;
	CHECK_EQ(m_at(0).value.amount, 10000 * PERIOD);
	CHECK_NEAR(m_at(0).value.counted, 0.8, 1e-6);
	CHECK_NEAR(m_at(0).error, hypot(2000 / 3.0, 1.25 * sqrt(8000)) * PERIOD, PERIOD);
}

TEST(a_group_that_never_ran_has_no_value)
{
	fake_init(1);
	prepare("[m]\nexpr = r1");
	add(0, counter_of(0), 100, 0);
	profile.reading[counter_of(1)].tally.running = 0;
	CHECK(is_missing(m_at(0).value));
}

/* The program got half as much done in the turns of the second group. */
TEST(an_event_that_groups_share_measures_their_turns)
{
	const struct plan *plan = &profile.session.plan;

	fake_init(1);
	prepare("[m]\nexpr = r2 + r3 + r4 + r1\n[n]\nexpr = r5 + r6 + r7 + r1");
	for (size_t i = 0; i < plan->nr_counters; i++) {
		bool first = plan->counter[i].group == plan->counter[counter_of(2)].group;

		if (i == profile.samples.clock)
			continue;
		add(0, i, first ? 20000 : 10000, 0);
		profile.reading[i].tally.running /= 2;
	}
	CHECK_NEAR(m_at(0).value.amount, 4 * 30000 * PERIOD, 1);
}

/* A function runs in 60 bursts of 3 ms, and its group is on the counters for every other turn. */
TEST(errors_allow_for_bursts_between_turns)
{
	unsigned int seed = test_variable("SEED", 1), covered = 0;

	fake_init(1);
	for (int round = 0; round < 100; round++) {
		prepare("[m]\nexpr = r1");
		for (int burst = 0; burst < 60; burst++) {
			uint64_t start = burst * 16 * MS + rand_r(&seed) % (8 * MS);

			for (uint64_t now = start; now < start + 3 * MS; now += MS / 10) {
				add(0, counter_of(0), 1, now);
				add(0, counter_of(1), now / TURN_NS % 2, now);
			}
		}
		profile.reading[counter_of(1)].tally.running /= 2;
		covered += fabsl(m_at(0).value.amount - 1800 * PERIOD) < 2 * m_at(0).error;
	}
	CHECK_RANGE(covered, 85, 100);
}

TEST(a_period_is_odd_and_changes_only_when_it_is_far_off)
{
	struct event event = { { PERF_TYPE_RAW, { 1 } } };

	CHECK_EQ(next_period(&event, 2000003, &(struct reading){ {}, 2.4, true }, 1000), 2000003);
	CHECK_EQ(next_period(&event, 2000003, &(struct reading){ {}, 0.125, true }, 1000), 125003);
	CHECK_EQ(next_period(&event, 2000003, &(struct reading){ {}, 1e-6, true }, 1000), 1009);
	CHECK_EQ(next_period(&event, 2000003, &(struct reading){ {}, 0, true }, 1000), 62501);
	CHECK_EQ(next_period(&event, 2000003, &(struct reading){}, 1000), 2000003);
}

static struct tasks tasks;

static void map_at(pid_t pid, uint64_t start, uint64_t end, const char *path)
{
	if (!tasks.symbols)
		tasks = (struct tasks){ &fake.machine, symbols_new() };
	tasks_map(&tasks, &(struct symbols_mapping){ pid, start, end - start, 0, path,
						     .inode = path[strlen(path) - 1] });
}

/* The start of the mapping at @address, or 0. */
static uint64_t start_at(pid_t pid, uint64_t address)
{
	const struct symbols_ref *ref = process_locate(&tasks, tasks_process(&tasks, pid), address);

	return ref ? ref->bias : 0;
}

TEST(a_later_mapping_covers_parts_of_earlier_ones)
{
	static const uint64_t starts[] = { 0, 0x1000, 0x2000, 0x1000, 0x4000, 0x4000, 0x4000, 0x6000, 0 };

	fake_init(1);
	map_at(FAKE_TASK, 0x6000, 0x8000, "/absent/a");
	map_at(FAKE_TASK, 0x1000, 0x5000, "/absent/b");
	map_at(FAKE_TASK, 0x5000, 0x6000, "/absent/c");
	map_at(FAKE_TASK, 0x2000, 0x3000, "/absent/d");
	map_at(FAKE_TASK, 0x4000, 0x7000, "/absent/e");
	for (size_t page = 0; page < ARRAY_SIZE(starts); page++) {
		context("page %zu", page);
		CHECK_EQ(start_at(FAKE_TASK, page * 0x1000), starts[page]);
		CHECK_EQ(start_at(FAKE_TASK, page * 0x1000 + 0xfff), starts[page]);
	}
}

TEST(mappings_follow_fork_exec_and_exit)
{
	const pid_t child = FAKE_TASK + 1, thread = FAKE_TASK + 2;

	fake_init(1);
	map_at(FAKE_TASK, 0x1000, 0x2000, "/absent/a");
	tasks_fork(&tasks, child, child, FAKE_TASK, FAKE_TASK);
	tasks_fork(&tasks, FAKE_TASK, thread, FAKE_TASK, FAKE_TASK);
	CHECK_EQ(start_at(child, 0x1800), 0x1000);
	tasks_name(&tasks, child, child, "next", true);
	CHECK_EQ(start_at(child, 0x1800), 0);
	tasks_exit(&tasks, FAKE_TASK);
	CHECK_EQ(start_at(FAKE_TASK, 0x1800), 0x1000);
	tasks_exit(&tasks, thread);
	CHECK(!tasks_process(&tasks, FAKE_TASK));
}
