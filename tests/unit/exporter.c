// SPDX-License-Identifier: GPL-2.0
/* The exporter: which cgroups it keeps, over folders and made-up accounts, and its counters. */
#include <sys/stat.h>
#include <unistd.h>

#include "exporter/matches.c"
#include "exporter/series.c"

#include "check.h"

static struct accounts accounts;
static struct matches matches;

static void start(const char *patterns)
{
	MUST(mkdir("root", 0755));
	accounts_init(&accounts, NULL, &cgroup_kind, 1);
	accounts.mount = format("root");
	accounts.at_root = true;
	matches_set_patterns(&matches, patterns, accounts.mount);
}

static uint64_t make(const char *path)
{
	char *folder __free(text) = format("root%s", path);
	struct stat info;

	MUST(mkdir(folder, 0755));
	MUST(stat(folder, &info));
	cgroup_created(&accounts, info.st_ino, path);
	return info.st_ino;
}

static void run(uint64_t id, uint64_t ns)
{
	account_use(&accounts, id)->cpu_ns[SPAN_INTERVAL] += ns;
}

/* Returns the paths that are kept, in the order in which they were made. */
static const char *interval(double seconds, size_t limit)
{
	static char *kept;

	matches_follow(&matches, &accounts);
	matches_add_up(&matches, &accounts);
	matches_rank(&matches, seconds, limit);
	accounts_next_interval(&accounts);
	accounts_settle(&accounts);
	free(kept);
	kept = NULL;
	for_each_match(&matches, match)
		if (match->kept)
			list_append(&kept, " ", "%s", match->path);
	return kept ?: "";
}

TEST(past_the_limit_the_busiest_are_kept)
{
	uint64_t a, c;

	start("*");
	a = make("/a");
	make("/b");
	CHECK_STR(interval(1, 2), "/a /b");
	c = make("/c");
	CHECK_STR(interval(1, 2), "/a /b");
	CHECK_EQ(matches.left_out, 1);

	run(a, 1);
	run(make("/c/inner"), 1000);
	CHECK_STR(interval(1, 2), "/a /c");

	/* A short pause does not cost it its place, but a long one does. */
	run(a, 100);
	CHECK_STR(interval(1, 1), "/c");
	run(a, 100);
	CHECK_STR(interval(600, 1), "/a");
	run(c, 200);
	CHECK_STR(interval(1, 1), "/c");
}

TEST(a_name_that_is_not_utf8_takes_no_place)
{
	start("*");
	run(make("/\xff"), 1000);
	make("/a");
	CHECK_STR(interval(1, 1), "/a");
	CHECK_EQ(matches.left_out, 1);
}

TEST(nothing_is_kept_of_an_idle_cgroup_that_has_gone)
{
	uint64_t id;

	start("*");
	id = make("/a");
	CHECK_STR(interval(1, 1), "/a");
	MUST(rmdir("root/a"));
	CHECK_STR(interval(1, 1), "");
	interval(1, 1);
	CHECK(!account_find(&accounts, id));
}

/* Adds an interval of a sum, and returns the series of its place. */
static const char *add(long double amount, double counted, double seconds)
{
	struct record record = { .event = "e", .is_sum = true, .value = { amount, counted } };
	static struct column *columns;
	static struct place place;
	const struct place *list = &place;
	static char page[1024];
	FILE *out = fmemopen(page, sizeof(page), "w");

	place_add(&place, column_of(&columns, &record), &record, seconds);
	print_series(out, &(struct places){ &list, 1 });
	fclose(out);
	return page;
}

TEST(a_counter_catches_up_at_its_next_turn)
{
	CHECK_CONTAINS(add(100, 0.5, 0.125), "_total{event=\"e\"} 100\n");
	CHECK_CONTAINS(add(0, 0, 0.125), "_total{event=\"e\"} 100\n");
	CHECK_CONTAINS(add(100, 0.5, 0.125), "_total{event=\"e\"} 300\n");

	/* A moment of running does not speak for all of a long wait. */
	add(0, 0, 0.125);
	CHECK_CONTAINS(add(1, 1, 0.001), "_total{event=\"e\"} 308\n");
	CHECK_CONTAINS(add(1, 1, 0.001), "_ratio{event=\"e\"} 0.125\n");
}

TEST(a_counter_that_is_not_counted_does_not_pass_for_idle)
{
	add(100, 1, 0);
	CHECK(!strstr(add(0, 0, 0), "_total{"));
	CHECK_CONTAINS(add(5, 1, 0), "_total{event=\"e\"} 105\n");
	add(0, 0, 0.5);
	CHECK(!strstr(add(0, 0, 0.5), "_total{"));
}
