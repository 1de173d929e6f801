// SPDX-License-Identifier: GPL-2.0
/*
 * The group spelling: sums over earlier members, and forwarded operands.
 *
 * machines: nehalem power7 power10
 * every-kernel: yes
 */
#include "metrics.h"

struct group {
	int issued, retired, sum;
};

static int open_as_user(const char *event, int leader)
{
	struct perf_event_attr attr = event_attr("%s", event);

	attr.exclude_kernel = 1;
	attr.inherit = 1;
	attr.disabled = leader < 0;
	return event_open_attr(&attr, 0, -1, leader);
}

static struct group open_group(const char *sum)
{
	struct group group;

	group.issued = open_as_user(OP_ISSUED, -1);
	group.retired = open_as_user("derived/operand,pmu=4,event=" SPELL(RETIRED) "/", group.issued);
	group.sum = open_as_user(sum, group.issued);
	event_enable(group.issued);
	return group;
}

#define DIFFERENCE	"derived/add0=1,sub1=1/"

TEST(an_ordinary_user_counts_a_family)
{
	struct group group;

	sysctl_set("kernel/perf_event_paranoid", 2);
	become_tester();
	group = open_group("derived/add0=255,add1=2,sub1=5/");
	uops(100, 70);
	child_uops(1, 10, 1);
	CHECK_WHOLE(group.issued, 110);
	CHECK_WHOLE(group.retired, 71);
	CHECK_WHOLE(group.sum, 255 * 110 - 3 * 71);
}

TEST(all_eight_members_can_be_operands)
{
	int leader = open_as_user("derived/operand,pmu=1,event=9/", -1), sum;

	for (int member = 1; member < 7; member++)
		open_as_user("derived/operand,pmu=1,event=9/", leader);
	open_as_user(OP_ISSUED, leader);
	open_as_user(OP_RETIRED, leader);
	sum = open_as_user("derived/add0=9,sub3=9,add7=3/", leader);
	event_enable(leader);
	uops(11, 5);
	CHECK_WHOLE(sum, 33);
}

TEST(a_sum_can_use_a_falling_sum)
{
	struct group group = open_group("derived/add0=1,sub1=1,signed/");
	int negated = open_as_user("derived/sub2=2/", group.issued);

	uops(10, 0);
	CHECK_MISSING(negated, 0, 0, 10);
	uops(0, 50);
	CHECK_WHOLE(group.sum, -40);
	CHECK_EQ(event_read(negated), 80);
}

TEST(groups_multiplex_as_a_unit)
{
	struct group groups[3];

	for (int i = 0; i < 3; i++)
		groups[i] = open_group("derived/add0=1,sub1=1,signed/");
	for (int i = 0; i < 100; i++) {
		uops(10, 7);
		spin_us(400);
	}
	for (int i = 0; i < 3; i++) {
		struct event_count issued, sum;

		event_disable(groups[i].issued);
		issued = event_read_times(groups[i].issued);
		sum = event_read_times(groups[i].sum);
		CHECK_RANGE(issued.value, 10, 990);
		CHECK_EQ(sum.value, issued.value - event_read(groups[i].retired));
		CHECK_EQ(sum.running, issued.running);
		CHECK_RANGE(sum.running, 1, sum.enabled - 1);
	}
}

TEST(resetting_the_sum_or_the_group)
{
	struct group group = open_group(DIFFERENCE);

	uops(1000, 700);
	event_reset(group.sum, 0);
	uops(100, 70);
	CHECK_WHOLE(group.sum, 30);

	for (int disabled = 0; disabled <= 1; disabled++) {
		context("disabled %d", disabled);
		event_reset(group.issued, PERF_IOC_FLAG_GROUP);
		uops(1, 5000);
		CHECK_MISSING(group.sum, 0, 0, 10);
		if (disabled)
			event_disable(group.issued);
		event_reset(group.issued, PERF_IOC_FLAG_GROUP);
		event_enable(group.issued);
		uops(200, 140);
		CHECK_WHOLE(group.issued, 200);
		CHECK_EQ(event_read(group.sum), 60);
	}
}

TEST(resetting_one_operand_drops_the_step)
{
	struct group group = open_group(DIFFERENCE);

	cpu_pin(1);
	uops(1000, 700);
	CHECK_WHOLE(group.sum, 300);
	event_reset(group.retired, 0);
	CHECK_MISSING(group.sum, 300, 0, 50);
	uops(10, 1);
	CHECK_EQ(event_read(group.sum), 309);
}

TEST(closing_an_operand_freezes_the_sum)
{
	for (int leader = 0; leader <= 1; leader++) {
		struct group group = open_group(DIFFERENCE);

		context("closing the leader: %d", leader);
		uops(1000, 700);
		CHECK_WHOLE(group.sum, 300);
		close(leader ? group.issued : group.retired);
		if (!leader)
			open_as_user("derived/operand,pmu=1,event=1/", group.issued);
		uops(500, 0);
		work_us(5000);
		CHECK_MISSING(group.sum, 300, 4, 100);
		close(leader ? group.retired : group.issued);
		close(group.sum);
	}
}

TEST(a_group_read_shows_that_a_sum_is_frozen)
{
	struct perf_event_attr attr = event_attr(OP_ISSUED);
	struct group_count before, after;
	int leader, operand;

	attr.read_format |= PERF_FORMAT_GROUP;
	attr.disabled = 1;
	leader = event_open_attr(&attr, 0, -1, -1);
	operand = open_member(OP_RETIRED, leader);
	open_member(DIFFERENCE, leader);
	event_enable(leader);
	uops(10, 1);
	before = group_read(leader);
	CHECK_EQ(before.running, before.enabled);

	close(operand);
	uops(5000, 0);
	work_us(20000);
	after = group_read(leader);
	CHECK_EQ(after.values[1], 9);
	CHECK_RANGE(after.running - before.running, 0, (after.enabled - before.enabled) / 10);
}

TEST(closing_another_member_leaves_the_sum_counting)
{
	int leader = open_as_user(OP_ISSUED, -1);
	int other = open_as_user("derived/operand,pmu=1,event=9/", leader), sum;

	open_as_user(OP_RETIRED, leader);
	sum = open_as_user("derived/add0=1,sub2=1/", leader);
	event_enable(leader);
	close(other);
	uops(1000, 700);
	CHECK_WHOLE(sum, 300);
}

/* The core trades such an event's count between tasks as they switch. */
TEST(an_operand_with_inherit_stat_is_refused)
{
	struct perf_event_attr operand = event_attr(OP_ISSUED);
	struct perf_event_attr sum = event_attr("derived/add0=1/");

	operand.inherit = operand.inherit_stat = sum.inherit = 1;
	CHECK_EQ(perf_open(&sum, 0, -1, event_open_attr(&operand, 0, -1, -1), 0), -EOPNOTSUPP);
}

/* An ordinary user can do this, and it runs with interrupts off at each context switch. */
TEST(a_large_group_of_sums_costs_no_more_than_its_size)
{
	struct perf_event_attr plain = event_attr_raw(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct perf_event_attr sum = event_attr("derived/add0=1/");
	u64 least, flat, nested;

	become_tester();
	least = group_cost(plain, 1000, false);
	flat = group_cost(sum, 1000, false);
	nested = group_cost(sum, 1000, true);
	printf("%llu ns plain, %llu for sums, %llu for sums of sums\n", least, flat, nested);
	CHECK_RANGE(flat / least, 0, 3);
	CHECK_RANGE(nested / least, 0, 9);
}

TEST(a_disabled_operand_shows_as_time_not_running)
{
	struct group group = open_group(DIFFERENCE);

	uops(1000, 700);
	CHECK_WHOLE(group.sum, 300);
	event_disable(group.retired);
	work_us(10000);
	event_enable(group.retired);
	CHECK_MISSING(group.sum, 300, 9, 50);
	uops(10, 1);
	CHECK_EQ(event_read(group.sum), 309);
}

TEST(bad_members_are_refused)
{
	static const char * const events[] = {
		"derived/add1=1/",			/* itself */
		"derived/add0=1,sub7=1/",		/* a later member */
		"derived/add0=4,sub0=4/",		/* nothing left */
		"derived/add0=1,pmu=4/",
		"derived/operand,pmu=5,event=0/",
		"derived/op_cycles,signed/",
		"derived/op_cycles,sub0=1/",
		"derived/op_cycles,metric=1/",
	};
	int leader = open_task(OP_ISSUED);
	struct perf_event_attr attr;

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		context("%s", events[i]);
		attr = event_attr("%s", events[i]);
		CHECK_EQ(perf_open(&attr, 0, -1, leader, 0), -EINVAL);
	}
	context("others");
	CHECK_EQ(try_open("derived/add0=1/", 0, -1), -EINVAL);
}

X86_TEST(a_sockets_event_is_no_operand)
{
	struct perf_event_attr attr;

	attr = event_attr("derived/operand,pmu=%d,event=0x309/", pmu_type("nhm_uncore"));
	CHECK_EQ(perf_open(&attr, -1, 0, -1, 0), -EINVAL);
}
