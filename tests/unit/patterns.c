// SPDX-License-Identifier: GPL-2.0
/* Cgroups by pattern, as -G takes them. */
#include "lib/names/patterns.h"
#include "fake.h"

static char mount[PATH_MAX];

static void make_tree(void)
{
	static const char * const paths[] = {
		"", "a", "a/x", "a/x/job", "a/job", "b10", "b2", "b[2]", "b[2]/in", "c,d", "u\\x2dv.service",
	};
	char *table __free(text) = NULL;

	fake_init(1);
	sprintf(mount, "%s/tree", fake.machine.root);
	table = format("cgroup2 %s cgroup2 rw 0 0", mount);
	fake_file(table, "/proc/self/mounts");
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		fake_file("", "/tree/%s/cgroup.procs", paths[i]);
}

/* What the target is after it has been opened, or why it could not be. */
static const char *opened(const char *list)
{
	struct target target = { &fake.machine, TARGET_CGROUPS, .cgroups = cgroup_list(mount, list) };
	static struct problem problem;
	static char *text;
	int ret = target_open(&target, &problem);

	context("-G %s", list);
	free(text);
	text = NULL;
	for (size_t i = 0; !ret && i < target.cgroups.nr; i++)
		list_append(&text, " ", "%s%s%s", target.cgroups.name[i],
			    target.cgroup_names.name[i] ? "=" : "", target.cgroup_names.name[i] ?: "");
	CHECK(ret || target.nr_cgroup_fds == target.cgroups.nr);
	free_target(&target);
	return ret ? problem.text : text;
}

TEST(a_pattern_stands_for_its_matches)
{
	char whole[PATH_MAX + 8];

	make_tree();
	CHECK_STR(opened("b?"), "b2");
	CHECK_STR(opened("/b[0-9]*"), "/b2 /b10");
	CHECK_STR(opened("a/*/"), "a/job a/x");
	CHECK_STR(opened("./*//job"), "a/job");
	CHECK_STR(opened("**/job"), "a/job a/x/job");
	CHECK_STR(opened("a/**"), "a a/job a/x a/x/job");
	CHECK_STR(opened("**/**/x/**/job"), "a/x/job");
	sprintf(whole, "%s/a/j*", mount);
	CHECK_STR(opened(whole), "/a/job");
}

TEST(a_path_that_exists_is_no_pattern)
{
	make_tree();
	CHECK_STR(opened("b[2]"), "b[2]");
	CHECK_STR(opened("b[2]/*"), "b[2]/in");
	CHECK_STR(opened("c,d"), "c,d");
	CHECK_STR(opened("u\\x2dv.service"), "u\\x2dv.service=u-v.service");
	CHECK_STR(opened("u\\x2d*"), "u\\x2dv.service=u-v.service");
}

TEST(no_cgroup_is_matched_twice)
{
	make_tree();
	CHECK_STR(opened("/b2, b[0-9]*, b1*, b10"), "/b2 b10");
}

TEST(a_pattern_without_a_match_is_an_error)
{
	make_tree();
	CHECK_CONTAINS(opened("a,z*"), "matches 'z*'");
	CHECK_CONTAINS(opened("a/cgroup.*"), "matches 'a/cgroup.*'");
	CHECK_CONTAINS(opened("z"), "no cgroup 'z' under");
}

TEST(a_path_is_matched_without_the_files)
{
	struct cgroup_patterns patterns __free(cgroup_patterns) = {};

	make_tree();
	cgroup_patterns_add(&patterns, mount, "b[2]");
	cgroup_patterns_add(&patterns, mount, "later/*");
	CHECK(cgroup_matches(&patterns, "/b[2]/in", 5) && !cgroup_matches(&patterns, "/b[2]/in", 8));
	CHECK(!cgroup_matches(&patterns, "/b2", 3));
	CHECK(cgroup_matches(&patterns, "later/one", 9) && !cgroup_matches(&patterns, "later/one", 5));
}
