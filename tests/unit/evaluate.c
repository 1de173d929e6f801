// SPDX-License-Identifier: GPL-2.0
/* Formulas over counts that are made up. */
#include "fake.h"

#define WHOLE(count)	{ count, 100, 100 }

/* The metric m of @file, with one tally for each of the events r1, r2 and so on. */
static struct value value_of(const char *file, const struct tally *tally)
{
	struct session session __free(session) = {};
	struct value step[32], value;
	struct sum sum[4] = {};
	struct problem problem;

	if (fake_prepare(&session, "m", file, &problem))
		test_fail("%s", problem.text);
	for (size_t i = 0; i < session.plan.nr_counters; i++)
		sum_add(&sum[i], &tally[session.plan.counter[i].event->event.encoding.config[0] - 1]);
	evaluate(&session.plan, &(struct counts){ sum, 2, NO_SOCKET }, step);
	value = step[session.plan.output->value];
	return value;
}

#define VALUE(file, ...)	value_of("[m]\nexpr = " file, (struct tally[]){ __VA_ARGS__ })

TEST(each_tally_is_scaled_by_its_own_share)
{
	struct sum sum = {};

	sum_add(&sum, &(struct tally){ 10, 100, 100 });
	sum_add(&sum, &(struct tally){ 10, 100, 25 });
	sum_add(&sum, &(struct tally){ 0, 100, 0 });
	sum_add(&sum, &(struct tally){ 1, 50, 50, .absent = 50 });
	CHECK_EQ(sum_value(&sum).amount, 51);
	CHECK_NEAR(sum_value(&sum).counted, 175.0 / 400, 1e-9);
}

TEST(a_formula_is_as_good_as_its_worst_operand)
{
	struct value value;

	fake_init(1);
	value = VALUE("r1 / r2 / duration_time", WHOLE(60), WHOLE(10));
	CHECK(is_exact(value) && value.amount == 3 && !value.reason);
	value = VALUE("r1 + r2", { 1, 90, 90, 10, "a little" }, { 2, 50, 50, 50, "half" });
	CHECK_NEAR(value.counted, 0.5, 0);
	CHECK_STR(value.reason, "half");
	CHECK(is_missing(VALUE("r1 + r2", WHOLE(1), { 0, 100, 0 })));
}

TEST(only_the_branch_that_is_taken_can_divide_by_zero)
{
	fake_init(1);
	CHECK(is_missing(VALUE("min(r1 / r2, 1)", WHOLE(5), WHOLE(0))));
	CHECK(is_exact(VALUE("r1 / r2 if r2 > 0 else 7", WHOLE(5), WHOLE(0))));
}

TEST(only_a_target_that_ran_is_checked)
{
	fake_init(1);
	CHECK(is_exact(VALUE("r1\nvalid = r1 > 0", WHOLE(5))));
	CHECK(is_missing(VALUE("r1\nvalid = r1 > 0", WHOLE(0))));
	CHECK(is_exact(VALUE("r1\nvalid = r1 > 0", {})));
}
