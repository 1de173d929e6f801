// SPDX-License-Identifier: GPL-2.0
/* Packing formulas into groups, and the turns of those. */
#include "fake.h"

#define RATIOS	"[a]\nexpr = r2 / r1\n[b]\nexpr = r3 / r1\n[c]\nexpr = r8 / r4\n" \
		"[d]\nexpr = ra / r5 + re / r7 + r12 / r6"

#define TOTAL(event)	fake_value(&session, SPAN_TOTAL, event, NO_SOCKET)

/* The groups of @list, as their events' numbers; "!" marks a pinned one. */
static const char *groups_of(enum target_kind kind, const char *list)
{
	struct session session __free(session) = { .target.kind = kind };
	static char text[256];
	struct problem problem;
	char *end = text;

	if (fake_prepare(&session, list, RATIOS, &problem))
		test_fail("%s", problem.text);
	for (size_t i = 0; i < session.plan.nr_groups; i++) {
		const struct group *group = &session.plan.group[i];
		struct ids numbers __free(ids) = {};

		for (size_t j = 0; j < group->nr; j++)
			ids_add(&numbers, group_event(&session.plan, group, j)->encoding.config[0]);
		end = stpcpy(stpcpy(end, i ? " " : ""), group->pinned ? "!" : "");
		for (size_t j = 0; j < numbers.nr; j++)
			end += sprintf(end, "%s%x", j ? "," : "", numbers.id[j]);
	}
	return text;
}

TEST(metrics_share_events_and_groups)
{
	fake_init(1);
	CHECK_STR(groups_of(TARGET_CPUS, "a,b"), "1,2,3");
	CHECK_STR(groups_of(TARGET_CPUS, "a,b,c"), "1,2,3 4,8");
	CHECK_STR(groups_of(TARGET_CPUS, "a,c,r8"), "1,2,4,8");
	CHECK_EQ(fake_count_open(-1, 1), 0);
}

TEST(a_formula_that_does_not_fit_keeps_each_ratio_together)
{
	fake_init(1);
	CHECK_STR(groups_of(TARGET_CPUS, "d"), "5,7,a,e 6,12");
}

TEST(groups_fit_the_cpu_with_the_fewest_free_counters)
{
	fake_init(1);
	fake.counters[3] = 2;
	CHECK_STR(groups_of(TARGET_CPUS, "a,b"), "1,2 1,3");
}

TEST(our_own_pinned_events_take_their_room)
{
	fake_init(1);
	CHECK_STR(groups_of(TARGET_CPUS, "r9:D,a,c"), "!9 1,2 4,8");
	CHECK_STR(groups_of(TARGET_CPUS, "r1:D,a,c"), "!1 2,4,8");
}

TEST(braces_stay_unless_they_are_weak)
{
	fake_init(1);
	CHECK_STR(groups_of(TARGET_CPUS, "{r1,r2},r3"), "1,2 3");
	CHECK_STR(groups_of(TARGET_CPUS, "{r1,r2,r3,r4,r5}:W"), "1 2 3 4 5");
}

TEST(every_group_gets_a_turn_where_the_kernel_gives_none)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake_start(&session, "r1,r2,r3,r4,r5,r6,r7,r8,r9", NULL);
	fake_interval(&session, 750 * MS);
	CHECK_CONTAINS(TOTAL("r1"), " partial: more events than counters");
	for (size_t i = 0; i < session.results.records.nr; i++) {
		CHECK_NEAR(session.results.records.record[i].value.counted, 1 / 3.0, 0.001);
		CHECK_NEAR(session.results.records.record[i].value.amount, 750000 * (i + 1), 1);
	}
}

TEST(a_group_that_can_never_run_holds_up_no_other)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake.counters[0] = 3;
	fake_file("1", "/proc/sys/kernel/nmi_watchdog");
	fake_start(&session, "{r1,r2,r3,r4},r5", NULL);
	fake_interval(&session, 1000 * MS);
	CHECK_NEAR(fake_record(&session, SPAN_TOTAL, "r5", NO_SOCKET)->value.amount, 5000000, 1);
	CHECK_CONTAINS(TOTAL("r1"), "missing: more events than counters; the NMI watchdog");
}

TEST(groups_that_fit_are_left_alone)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake_start(&session, "r1,r2", NULL);
	fake_interval(&session, 100 * MS);
	CHECK_STR(TOTAL("r2"), "200000 exact");
	CHECK_EQ(session.due_ns, 0);
}

TEST(the_reason_tells_our_own_events_from_others)
{
	struct session session __free(session) = { .target = { .kind = TARGET_CPUS, SPLIT_NONE } };

	fake_init(1);
	fake_start(&session, "r1,r2", NULL);
	fake.counters[1] = 1;
	fake_interval(&session, MS);
	CHECK_STR(TOTAL("r1"), "4000 exact");
	CHECK_CONTAINS(TOTAL("r2"), "6000 partial: another program held counters");
}

TEST(a_task_is_counted_beside_unpinned_events_of_cpus)
{
	struct session session __free(session) = {};

	fake_init(1);
	fake.unpinned = 3;
	CHECK_STR(groups_of(TARGET_COMMAND, "a,b"), "!1,2,3");
	CHECK_STR(groups_of(TARGET_COMMAND, "r1,r2"), "!1 !2");
	fake_start(&session, "a,b,c", RATIOS);
	fake_interval(&session, 100 * MS);
	CHECK_STR(TOTAL("b"), "3 partial: more events than counters");
	CHECK_STR(TOTAL("c"), "2 partial: more events than counters");
	CHECK_NEAR(fake_record(&session, SPAN_TOTAL, "c", NO_SOCKET)->value.counted, 0.5, 0.001);
}
