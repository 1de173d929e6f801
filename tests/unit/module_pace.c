// SPDX-License-Identifier: GPL-2.0
/*
 * The module's arithmetic of sampling periods.
 *
 * cflags: -I../tests/unit/kernel
 */
#include "uncore/hw/pace.c"

#include "check.h"

TEST(an_overshoot_is_carried_into_the_next_period)
{
	struct nhm_pace pace;

	nhm_pace_set(&pace, 100, 0);
	pace.left -= 350;
	CHECK_EQ(nhm_pace_advance(&pace, 0), 300);
	CHECK_EQ(pace.left, 50);
	pace.left -= 50;
	CHECK_EQ(nhm_pace_advance(&pace, 0), 100);
}

TEST(a_frequency_finds_its_period_from_far_off)
{
	for (u64 first = 1; first <= 1000000000; first *= 1000) {
		struct nhm_pace pace;
		u64 now = 0;

		/* One event in each nanosecond, and 1,000 samples a second. */
		nhm_pace_set(&pace, first, 1000);
		for (int sample = 0; sample < 25; sample++) {
			now += pace.left;
			pace.left = 0;
			nhm_pace_advance(&pace, now);
		}
		context("from %llu", first);
		CHECK_RANGE(pace.period, 990000, 1010000);
	}
}

TEST(only_a_frequency_that_is_overdue_is_cut_short)
{
	struct nhm_pace pace;

	nhm_pace_set(&pace, 5000, 0);
	CHECK(!nhm_pace_cut_short(&pace, NSEC_PER_SEC));
	nhm_pace_set(&pace, 5000, 1000);
	pace.left -= 20;
	CHECK(!nhm_pace_cut_short(&pace, 3999999));
	CHECK(nhm_pace_cut_short(&pace, 4000000));
	pace.left--;
	CHECK_EQ(nhm_pace_advance(&pace, 4000000), 21);
}
