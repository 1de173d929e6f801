// SPDX-License-Identifier: GPL-2.0
/*
 * The module's account of a sum that falls.
 *
 * cflags: -I../tests/unit/kernel
 */
#include "derived/deficit.c"

#include "check.h"

struct shown {
	s64 sum, count;
	u64 enabled, running;
};

/* As sum.c does. Time that a step cannot give is added to the time enabled. */
static void take_step(struct derived_deficit *deficit, struct shown *shown, s64 value, u64 ns)
{
	struct derived_step step = { .value = value, .running = ns };

	if (!derived_deficit_pass(deficit, value, ns))
		derived_deficit_apply(deficit, &step);
	CHECK(step.value >= 0);
	shown->sum += value;
	shown->count += step.value;
	shown->enabled += max(ns, step.lost);
	shown->running += ns - min(ns, step.lost);
}

TEST(a_count_is_within_a_hundredth_or_at_most_nine_tenths_run)
{
	int hidden = 0, shown_as_lost = 0;

	srand48(test_variable("SEED", 1));
	for (int trial = 0; trial < 2000; trial++) {
		struct derived_deficit deficit = {};
		struct shown shown = {};
		s64 peak = 0;

		CHECK_EQ(derived_deficit_init(&deficit), 0);
		for (int step = 0; step < 30; step++) {
			s64 size = lrand48() % (2 << lrand48() % 24);

			context("trial %d, step %d", trial, step);
			take_step(&deficit, &shown, lrand48() % 3 ? size : -size,
				  1 + lrand48() % 1000000);
			peak = max(peak, shown.sum);
			CHECK_EQ(shown.count, peak);
			if (shown.count - shown.sum > shown.count / 100) {
				CHECK(shown.running <= shown.enabled * 9 / 10);
				shown_as_lost++;
			}
			hidden += shown.count > shown.sum && shown.running == shown.enabled;
		}
		derived_deficit_exit(&deficit);
	}
	CHECK(hidden > 100 && shown_as_lost > 100);
}

TEST(what_a_sibling_has_yet_to_add_is_no_deficit)
{
	struct derived_step step = { .value = -700, .running = 1000, .unreported = 700 };
	struct derived_deficit deficit = {};

	CHECK_EQ(derived_deficit_init(&deficit), 0);
	derived_deficit_apply(&deficit, &step);
	CHECK_EQ(step.lost, 0);
	step = (struct derived_step){ .value = 1900, .running = 1000 };
	derived_deficit_apply(&deficit, &step);
	CHECK_EQ(step.value, 1200);
	CHECK_EQ(step.lost, 0);
	derived_deficit_exit(&deficit);
}

TEST(after_a_reset_the_old_count_hides_no_deficit)
{
	struct derived_deficit deficit = {};
	struct shown shown = {};

	CHECK_EQ(derived_deficit_init(&deficit), 0);
	take_step(&deficit, &shown, 1000000, 1000);
	take_step(&deficit, &shown, -50, 1000);
	derived_deficit_forget(&deficit, 0, 0);
	take_step(&deficit, &shown, 100, 1000);
	CHECK_EQ(shown.count, 1000100);
	CHECK_EQ(shown.running, 3000);
	take_step(&deficit, &shown, -50, 1000);
	CHECK_EQ(shown.running, 3000);
	derived_deficit_exit(&deficit);
}
