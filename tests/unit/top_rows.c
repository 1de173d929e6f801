// SPDX-License-Identifier: GPL-2.0
/* Which row of top an account goes to, over made-up accounts and a made-up /proc. */
#include "cli/top/rows.h"
#include "fake.h"

#define ID	"9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0"
#define POD	"/kubepods/pod0f3a9c1e-7b42-4d6e-9a15-c8e2b7d40163"

static struct accounts accounts;
static struct grouping grouping = { .depth = ANY_DEPTH };

static void start(const struct account_kind *kind, const char *chosen)
{
	struct names notes __free(names) = {};
	struct problem problem;

	fake_init(1);
	fake_make_cgroup();
	accounts_init(&accounts, &fake.machine, kind, 1);
	grouping.chosen = split(chosen, ",");
	CHECK_EQ(rows_open(&grouping, &fake.machine, &notes, &problem), 0);
}

static struct account *ran(uint64_t id, const char *name, uint64_t ns)
{
	struct account *account = account_use(&accounts, id);

	free(account->name);
	account->name = name ? strdup(name) : NULL;
	account->cpu_ns[SPAN_INTERVAL] += ns;
	return account;
}

/* Ends the interval. Its rows are in the order in which they ran, each with its time. */
static const char *shown(void)
{
	struct row_accounts rows __free(row_accounts) = rows_make(&grouping, &accounts, SPAN_INTERVAL);
	static char *text;

	free(text);
	text = NULL;
	for (size_t i = rows.nr; i--;) {
		const struct row_account *row = &rows.row[i];

		list_append(&text, ", ", "%s %d", (row->ambiguous ? NULL : row->named) ?: row->sum.name ?: "?",
			    (int)row->sum.cpu_ns[SPAN_INTERVAL]);
	}
	if (rows.others.cpu_ns[SPAN_INTERVAL])
		list_append(&text, ", ", "others %d", (int)rows.others.cpu_ns[SPAN_INTERVAL]);
	accounts_next_interval(&accounts);
	return text;
}

TEST(units_inside_units_go_by_their_paths)
{
	start(&cgroup_kind, "");
	grouping.by_pod = true;
	ran(2, "/system.slice/dbus.service/a", 1);
	ran(3, "/system.slice/dbus.service/b", 2);
	ran(4, "/user.slice/user@7.service/dbus.service", 4);
	ran(5, NULL, 8);
	ran(1, "/", 16);
	CHECK_STR(shown(), "dbus.service 3, /user.slice/user@7.service/dbus.service 4, ? 8, / 16");
}

TEST(a_depth_does_not_reach_above_the_chosen_cgroups)
{
	start(&cgroup_kind, "*/b");
	grouping.depth = 1;
	ran(2, "/a/b", 1);
	ran(3, "/a/b/c", 2);
	ran(4, "/a/bc", 4);
	ran(5, NULL, 8);
	CHECK_STR(shown(), "/a/b 3, others 12");
}

TEST(a_process_is_in_the_cgroup_that_perf_knows)
{
	start(&process_kind, "");
	fake_file("0::" POD "/" ID "/inner", "/proc/2/cgroup");
	fake_file("3:cpu:/other\n2:perf_event:/docker/" ID "\n0::/init.scope", "/proc/3/cgroup");
	fake_file("0::/system.slice/cron.service", "/proc/4/cgroup");
	ran(2, "two", 1);
	ran(3, "three", 2);
	ran(4, "four", 4);
	ran(5, "gone", 8);
	CHECK_STR(shown(), "0f3a9c1e/9e107d9d372b 1, 9e107d9d372b 2, four 4, gone 8");
}

TEST(a_process_that_exits_keeps_its_cgroup_and_its_successor_does_not)
{
	start(&process_kind, "web");
	fake_file("0::/web", "/proc/2/cgroup");
	ran(2, "old", 1);
	CHECK_STR(shown(), "old 1");

	fake_file("0::/", "/proc/2/cgroup");
	ran(2, "old", 2)->exit_ns = 1;
	CHECK_STR(shown(), "old 2");

	account_retire(&accounts, account_find(&accounts, 2));
	ran(2, "new", 4);
	CHECK_STR(shown(), "others 4");
	free_grouping(&grouping);
}
