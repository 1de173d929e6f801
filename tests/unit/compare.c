// SPDX-License-Identifier: GPL-2.0
/* The statistics of "compare", and how often its gate and its rounds are right in seeded trials. */
#include "cli/analyze/rounds.h"
#include "cli/analyze/statistics.h"
#include "check.h"

#define TRIALS		400
#define NOISE		0.05
#define LIMIT		5
#define INTERVALS	10

static double normal(void)
{
	return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static double noisy(double value)
{
	return value * (1 + NOISE * normal());
}

static void add(struct log *log, struct record record)
{
	struct problem problem;

	record.socket = NO_SOCKET;
	record.kind = record.kind ?: KIND_COUNT;
	record.event = record.event ?: "cost";
	record.value.counted = 1;
	if (log_add(log, &record, &problem))
		test_fail("%s", problem.text);
}

TEST(t_is_as_in_the_tables)
{
	CHECK_NEAR(critical_t(1, 0.05), 12.706, 0.001);
	CHECK_NEAR(critical_t(2, 0.05), 4.303, 0.001);
	CHECK_NEAR(critical_t(3, 0.05), 3.182, 0.001);
	CHECK_NEAR(critical_t(12.9, 0.05), 2.179, 0.001);
	CHECK_NEAR(critical_t(9, 0.01), 3.250, 0.001);
	CHECK_NEAR(critical_t(30, 0.001), 3.646, 0.001);
	CHECK_NEAR(critical_t(1e9, 0.05), 1.960, 0.003);
}

/* The chances are 210 in 4,845 and 120 in 1,140. */
TEST(fishers_test)
{
	CHECK(is_commoner(0, 10, 4, 10));
	CHECK(!is_commoner(0, 10, 3, 10));
	CHECK(!is_commoner(4, 10, 0, 10));
	CHECK(!is_commoner(0, 10, 0, 10));
}

/* The runs of a scenario, or else the weight of each interval of its one run. */
struct scenario {
	const char *name;
	unsigned int runs;
	double slow_share;
	double weight[INTERVALS];
};

static void log_runs(struct log *log, const struct scenario *scenario, double cost)
{
	long double value[10], sum = 0;

	for (unsigned int i = 0; i < scenario->runs; i++) {
		value[i] = noisy(cost) * (drand48() < scenario->slow_share ? 3 : 1);
		sum += value[i];
	}
	add(log, (struct record){ 1, true, .value.amount = sum / scenario->runs,
				  .runs = scenario->runs, .values = value });
}

/* The run as a whole varies, and each interval too. */
static void log_intervals(struct log *log, const struct scenario *scenario, double cost)
{
	double level = noisy(cost), sum = 0;

	for (int i = 0; i < INTERVALS; i++) {
		double amount = level * scenario->weight[i] * (1 + NOISE / 2 * normal());

		add(log, (struct record){ i + 1, .value.amount = amount });
		sum += amount;
	}
	add(log, (struct record){ INTERVALS, true, .value.amount = sum });
}

/* In percent of the trials. */
static double passes(const struct scenario *scenario, double rise)
{
	int passed = 0;

	srand48(test_variable("SEED", 1));
	for (int i = 0; i < TRIALS; i++) {
		struct comparison comparison __free(comparison) = {};
		struct gate *gate = &comparison.gate;

		for (int side = 0; side < NR_SIDES; side++) {
			(scenario->runs ? log_runs : log_intervals)(&comparison.logs[side], scenario,
								    1000 * (1 + side * rise));
			log_finish(&comparison.logs[side]);
		}
		*append(gate->limit, gate->nr) = (struct limit){ strdup("cost"), LIMIT, 1 };
		comparison.changes = find_changes(comparison.logs, BASIS_AS_LOGGED);
		passed += !gate_check(gate, comparison.logs, &comparison.changes);
		CHECK(gate->status != EXIT_FAILURE);
	}
	printf("%s, %+.0f%%: %.1f%% pass\n", scenario->name, 100 * rise, 100.0 * passed / TRIALS);
	return 100.0 * passed / TRIALS;
}

TEST(the_gate_with_ten_runs)
{
	static const struct scenario scenarios[] = { { "-r 10", 10 }, { "-r 10, some slow", 10, 0.1 } };

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		CHECK(passes(&scenarios[i], 0.2) <= 5);
		CHECK(passes(&scenarios[i], 0) >= 90);
	}
}

TEST(the_gate_with_little_to_go_by)
{
	static const struct scenario scenarios[] = {
		{ "-r 3", 3 },
		{ "steady", .weight = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 } },
		{ "two phases", .weight = { 1, 1, 1, 1, 1, 9, 9, 9, 9, 9 } },
		{ "a burst", .weight = { 100, 1, 1, 1, 1, 1, 1, 1, 1, 1 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		CHECK(passes(&scenarios[i], 1) <= 1);
		CHECK(passes(&scenarios[i], 0) >= 70);
	}
}

/* The share of runs that wait for a CPU, for up to five times as long as they then work. */
static double waiting_share;

/* Each run takes 2% of the first longer than the one before it, and each metric has its own noise. */
static void run_trial(struct comparison *comparison, int metrics, double rise)
{
	bool *first = draw_order(FEWEST_ROUNDS, lrand48());

	for (int metric = 0; metric < metrics; metric++) {
		long double value[NR_SIDES][FEWEST_ROUNDS];
		char name[] = { 'a' + metric, 0 };

		for (int run = 0; run < 2 * FEWEST_ROUNDS; run++) {
			int side = first[run / 2] ^ run % 2;

			value[side][run / 2] = noisy(1000 * (1 + 0.02 * run) * (1 + side * rise));
			if (drand48() < waiting_share)
				value[side][run / 2] *= 2 + lrand48() % 5;
		}
		for (int side = 0; side < NR_SIDES; side++)
			add(&comparison->logs[side], (struct record){ 0, true, .event = name,
				.runs = FEWEST_ROUNDS, .values = value[side] });
	}
	comparison->changes = find_paired_changes(comparison->logs);
	free(first);
}

/* The percentage of trials in which one of the first @looked_at metrics is found to have changed. */
static double finds(int metrics, int looked_at, double rise)
{
	int found = 0;

	srand48(test_variable("SEED", 1));
	for (int i = 0; i < TRIALS; i++) {
		struct comparison comparison __free(comparison) = {};
		bool any = false;

		run_trial(&comparison, metrics, rise);
		for (int metric = 0; metric < looked_at; metric++)
			any |= comparison.changes.change[metric].shown.outcome == OUTCOME_BEYOND;
		found += any;
	}
	printf("%d metrics, %+.0f%%: found in %.1f%%\n", metrics, 100 * rise, 100.0 * found / TRIALS);
	return 100.0 * found / TRIALS;
}

TEST(rounds_under_drift)
{
	CHECK(finds(2, 2, 0) <= 8);
	CHECK(finds(12, 12, 0) <= 8);
	CHECK(finds(12, 1, 0.1) >= 90);
}

TEST(rounds_on_a_busy_machine)
{
	for (int percent = 10; percent < 70; percent += 20) {
		waiting_share = percent / 100.0;
		CHECK(finds(2, 2, 0) <= 8);
	}
	waiting_share = 0.05;
	CHECK(finds(2, 1, 0.5) >= 90);
}

/* The logarithms differ by 0.1 and by 0.3: 0.2, with an error of 0.1 and one degree of freedom. */
TEST(the_interval_of_a_ratio)
{
	const long double a[] = { 1, 100 }, b[] = { expl(0.1), 100 * expl(0.3) };
	struct paired paired = compare_rounds(a, b, 2, 0.5);

	CHECK_NEAR(paired.mean[0], 10, 1e-6);
	CHECK_NEAR(paired.mean[1], 10 * exp(0.2), 1e-6);
	CHECK_NEAR(paired.low, 10 * exp(0.1), 1e-6);
	CHECK_NEAR(paired.high, 10 * exp(0.3), 1e-6);

	paired = compare_rounds((long double []){ 0, 4 }, (long double []){ 1, 7 }, 2, 0.5);
	CHECK(paired.mean[0] == 2 && paired.mean[1] == 4);
	CHECK_NEAR(paired.margin, 1, 1e-6);
}

static void add_steady(struct comparison *comparison, const char *event, const char *label,
		       long double a, long double b)
{
	for (int side = 0; side < NR_SIDES; side++) {
		long double value = side ? b : a, values[] = { value, value, value };

		add(&comparison->logs[side], (struct record){ 0, true, .event = event, .label = label,
			.role = label ? ROLE_SLOTS : NULL, .runs = 3, .values = values });
	}
}

/* The share of retiring doubles, but its slots stay as they were. */
TEST(the_cause_is_in_the_slots)
{
	struct comparison comparison __free(comparison) = {};

	add_steady(&comparison, "duration_time", NULL, 1000, 500);
	add_steady(&comparison, "task-clock", NULL, 1000, 500);
	add_steady(&comparison, "a_share", "retiring", 25, 50);
	add_steady(&comparison, "b_share", "back-end bound", 55, 30);
	add_steady(&comparison, "c_share", "front-end bound", 20, 20);
	add_steady(&comparison, "a", NULL, 1000, 1000);
	add_steady(&comparison, "b", NULL, 2200, 600);
	add_steady(&comparison, "c", NULL, 800, 400);
	comparison.changes = find_paired_changes(comparison.logs);
	explain_rounds(&comparison);
	CHECK_EQ(comparison.lead.nr, 3);
	CHECK_CONTAINS(comparison.lead.name[0], "B is faster: B takes 50.0% less time");
	CHECK_STR(comparison.lead.name[1], "B takes 50.0% less CPU time.");
	CHECK_CONTAINS(comparison.lead.name[2], "B takes 50.0% fewer issue slots.");
	CHECK_CONTAINS(comparison.lead.name[2], "shrank most is back-end bound, by 40.0% of A's slots.");
}

/* Both have a quarter of a CPU, and then B does the same work without sleeping. */
TEST(waiting_is_told_from_work)
{
	for (int sleeps = 0; sleeps < 2; sleeps++) {
		struct comparison comparison __free(comparison) = {};

		add_steady(&comparison, "duration_time", NULL, 4000, 400);
		add_steady(&comparison, "task-clock", NULL, sleeps ? 100 : 1000, 100);
		comparison.changes = find_paired_changes(comparison.logs);
		explain_rounds(&comparison);
		CHECK_CONTAINS(comparison.lead.name[1], sleeps ? "B waits less" : "90.0% less CPU time");
	}
}
