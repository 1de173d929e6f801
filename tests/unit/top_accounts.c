// SPDX-License-Identifier: GPL-2.0
/* top's accounts, over canned records of one CPU that has one counter. */
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "lib/account/cpu_log.h"
#include "lib/account/sums.h"

/* Small, so that records wrap around. */
#define DATA_BYTES	1024
#define GROUP_ID	7
#define REAPED		UINT32_MAX

static struct {
	struct perf_event_mmap_page page;
	char data[DATA_BYTES];
} buffer;

static struct accounts accounts;
static struct cpu_log cpu;
static uint64_t now, running, count;
static bool gone[100];

static bool look_up(struct accounts *all, struct account *account)
{
	return !gone[account->id];
}

static bool has_ended(const struct accounts *all, const struct account *account)
{
	return gone[account->id];
}

static void start(bool cgroups)
{
	static struct account_kind processes;
	static struct logged_group group;
	static uint64_t readings[2][7];
	static size_t counter;

	processes = process_kind;
	processes.look_up = look_up;
	processes.has_ended = has_ended;
	accounts_init(&accounts, NULL, cgroups ? &cgroup_kind : &processes, 1);
	if (cgroups) {
		MUST(mkdir("root", 0755));
		accounts.mount = format("root");
	}
	buffer.page.data_offset = sizeof(buffer.page);
	buffer.page.data_size = DATA_BYTES;
	group = (struct logged_group){
		&counter, 1, .id = GROUP_ID, .last = (void *)readings[0], .cut = (void *)readings[1],
	};
	cpu = (struct cpu_log){
		.accounts = &accounts, .ring.page = &buffer.page, .group = &group, .nr_groups = 1,
	};
	ids_add(&cpu.counters, 0);
}

#define PAIR(low, high)	((uint64_t)(high) << 32 | (low))
#define put(type, ...) put_words(type, (uint64_t[]){ 0, __VA_ARGS__ }, sizeof((uint64_t[]){ 0, __VA_ARGS__ }))

static void put_words(int type, uint64_t *words, size_t size)
{
	memcpy(words, &(struct perf_event_header){ type, .size = size }, sizeof(*words));
	CHECK(buffer.page.data_head + size - buffer.page.data_tail <= DATA_BYTES);
	for (size_t i = 0; i < size; i++)
		buffer.data[buffer.page.data_head++ % DATA_BYTES] = ((char *)words)[i];
}

static void work(uint64_t events)
{
	now += 1000;
	running += 1000;
	count += events;
}

static void switch_from(uint32_t pid, uint64_t cgroup)
{
	put(PERF_RECORD_SAMPLE, PAIR(pid, pid), 2, now, running, count, GROUP_ID, 0, 0, cgroup);
}

static void runs(uint32_t pid, uint64_t events)
{
	work(events);
	switch_from(pid, 0);
}

static void exits(uint32_t pid, uint32_t parent)
{
	put(PERF_RECORD_EXIT, PAIR(pid, parent), PAIR(pid, parent), ++now);
	running++;
	gone[pid] = true;
}

static void drain(void)
{
	cpu.head = ring_head(&cpu.ring);
	cpu_log_drain(&cpu);
}

/* As cpu_log_cut() leaves it. */
static void cut(void)
{
	memcpy(cpu.group->cut, (uint64_t[]){ 2, now, running, count }, 4 * sizeof(uint64_t));
	cpu.group->has_cut = true;
	cpu.cuts_charged = false;
	cpu.cut_at = ring_head(&cpu.ring);
	cpu.awaits_owner = true;
	cpu.stops_at_cut = true;
}

static void end_interval(void)
{
	drain();
	cpu.stops_at_cut = false;
	accounts_look_up(&accounts);
	cpu_log_peek(&cpu);
	accounts_end_interval(&accounts);
}

static void pass_interval(void)
{
	end_interval();
	accounts_next_interval(&accounts);
}

/* The count in that row, or -1 if there is none. */
static int64_t row(enum span span, uint64_t id)
{
	int64_t found = id ? -1 : (int64_t)accounts.rest.usage[span]->count;
	size_t nr;
	struct account **list = accounts_list(&accounts, span, &nr);

	for (size_t i = 0; i < nr; i++)
		if (list[i]->id == id)
			found = list[i]->usage[span]->count;
	free(list);
	return found;
}

TEST(each_slice_is_the_outgoing_tasks)
{
	start(false);
	for (int i = 0; i < 50; i++) {
		runs(1, 10);
		runs(0, 1);
		runs(2, 300);
		drain();
	}
	CHECK_EQ(row(SPAN_INTERVAL, 1), 500);
	CHECK_EQ(row(SPAN_INTERVAL, 2), 15000);
	CHECK_EQ(row(SPAN_INTERVAL, 0), 50);
	CHECK_EQ(account_find(&accounts, 2)->cpu_ns[SPAN_INTERVAL], 50000);
}

TEST(an_interval_ends_at_its_cut_however_late_the_records_are_read)
{
	start(false);
	work(100);
	cut();
	runs(1, 20);
	runs(2, 3);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 100);
	CHECK_EQ(row(SPAN_INTERVAL, 2), -1);
	accounts_next_interval(&accounts);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 20);
	CHECK_EQ(row(SPAN_INTERVAL, 2), 3);
}

TEST(a_switch_may_come_while_the_counters_are_read)
{
	start(false);
	work(100);
	cut();
	runs(1, 20);
	cpu.cut_at = ring_head(&cpu.ring);
	runs(2, 3);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 100);
	CHECK_EQ(row(SPAN_INTERVAL, 2), -1);
}

TEST(short_lived_descendants_go_to_the_one_that_stays)
{
	start(false);
	runs(1, 1);
	runs(2, 20);
	exits(3, 2);
	runs(REAPED, 300);
	exits(2, 1);
	runs(2, 4000);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 4321);
	CHECK_EQ(row(SPAN_INTERVAL, 2), -1);
	CHECK_EQ(row(SPAN_INTERVAL, 0), 0);
}

TEST(one_that_had_a_row_keeps_its_last_interval_and_its_last_name)
{
	uint64_t name = 0;

	start(false);
	runs(3, 100);
	pass_interval();
	put(PERF_RECORD_COMM, PAIR(3, 3), *(uint64_t *)memcpy(&name, "backup", 6));
	exits(3, 2);
	runs(3, 20);
	exits(2, 1);
	runs(2, 3);
	/* Its parent is forgotten long before the interval ends. */
	for (int i = 0; i < 4; i++) {
		drain();
		accounts_settle(&accounts);
	}
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 3), 20);
	CHECK_STR(account_find(&accounts, 3)->name, "backup");
	CHECK_EQ(row(SPAN_INTERVAL, 1), 3);

	accounts_next_interval(&accounts);
	accounts_finish(&accounts);
	CHECK_EQ(row(SPAN_TOTAL, 1), 123);
	CHECK_EQ(row(SPAN_TOTAL, 3), -1);
	CHECK(!account_find(&accounts, 3));
}

TEST(a_pid_that_is_given_out_again_starts_afresh)
{
	start(false);
	exits(2, 1);
	runs(2, 100);
	gone[2] = false;
	put(PERF_RECORD_FORK, PAIR(2, 5), PAIR(2, 5), now + 1);
	runs(2, 20);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 100);
	CHECK_EQ(row(SPAN_INTERVAL, 2), 20);
}

TEST(what_ran_while_records_were_lost_is_nobodys)
{
	start(false);
	runs(1, 1);
	work(20);
	put(PERF_RECORD_LOST, 0, 9);
	runs(2, 300);
	runs(2, 4000);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 2), 4000);
	CHECK_EQ(row(SPAN_INTERVAL, 0), 320);
	CHECK_EQ(accounts.coverage[SPAN_INTERVAL].lost_records, 9);
	CHECK_EQ(accounts.coverage[SPAN_INTERVAL].blind_ns, 2000);
	accounts_next_interval(&accounts);
	CHECK_CONTAINS(accounts.coverage[SPAN_TOTAL].why_blind, "lost");
	CHECK(!accounts.coverage[SPAN_INTERVAL].why_blind);
}

TEST(a_group_that_was_pushed_aside_is_marked)
{
	start(false);
	runs(1, 5);
	now += 500;
	runs(2, 60);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 5);
	CHECK_CONTAINS(accounts.coverage[SPAN_INTERVAL].why_shared[0], "other events");
}

TEST(the_jump_of_a_suspend_is_charged_to_nobody)
{
	start(false);
	runs(1, 5);
	drain();
	runs(1, INT32_MAX);
	cpu_log_spoil(&cpu, "suspend");
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, 1), 5);
	CHECK_EQ(row(SPAN_INTERVAL, 0), 0);
}

TEST(a_new_plan_keeps_the_counts_that_it_shares)
{
	const struct usage *usage;

	start(false);
	runs(1, 5);
	pass_interval();
	accounts_renumber(&accounts, (size_t[]){ SIZE_MAX, 0 }, 2, "new");
	usage = account_find(&accounts, 1)->usage[SPAN_TOTAL];
	CHECK(usage[0].wanted == 1000 && !usage[0].running);
	CHECK_EQ(usage[1].count, 5);
	CHECK_STR(accounts.coverage[SPAN_TOTAL].why_shared[0], "new");
	CHECK(!accounts.coverage[SPAN_TOTAL].why_shared[1]);
}

TEST(sockets_are_kept_apart_through_a_new_plan)
{
	static const int counts[][2] = { { 0, 5 }, { 3, 70 }, { 1, 900 } };
	struct sum sum[2];

	start(false);
	accounts_split_sockets(&accounts, parse_cpus("0,3"));
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		cpu.first_usage = accounts_first_usage(&accounts, counts[i][0]);
		runs(1, counts[i][1]);
		pass_interval();
	}
	accounts_renumber(&accounts, (size_t[]){ SIZE_MAX, 0 }, 2, "new");
	account_sums(&accounts, account_find(&accounts, 1), SPAN_TOTAL, sum);
	CHECK_EQ(sum[1].amount, 975);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		account_socket_sums(&accounts, account_find(&accounts, 1), SPAN_TOTAL, counts[i][0], sum);
		CHECK_EQ(sum[1].amount, counts[i][1]);
	}
}

static uint64_t id_of(const char *path)
{
	struct stat info;

	MUST(stat(path, &info));
	return info.st_ino;
}

static uint64_t service_runs(uint64_t events)
{
	mkdir("root/service", 0755);
	work(events);
	switch_from(1, id_of("root/service"));
	return id_of("root/service");
}

/* Moved away, as this file system would give its inode out again. */
static void remove_service(void)
{
	MUST(rename("root/service", "removed"));
}

TEST(a_cgroup_that_is_made_again_at_once_goes_on_in_one_row)
{
	uint64_t second;

	start(true);
	service_runs(100);
	pass_interval();
	service_runs(20);
	remove_service();
	second = service_runs(3);
	end_interval();
	CHECK_EQ(row(SPAN_INTERVAL, second), 23);
	accounts_next_interval(&accounts);
	accounts_finish(&accounts);
	CHECK_EQ(row(SPAN_TOTAL, second), 123);
	CHECK(!account_lacks_past(&accounts, account_find(&accounts, second)));
}

TEST(one_that_comes_back_later_is_known_to_lack_its_past)
{
	uint64_t second;

	start(true);
	service_runs(100);
	pass_interval();
	service_runs(20);
	remove_service();
	pass_interval();
	pass_interval();
	second = service_runs(3);
	pass_interval();
	accounts_finish(&accounts);
	CHECK_EQ(row(SPAN_TOTAL, id_of("root")), 120);
	CHECK_EQ(row(SPAN_TOTAL, second), 3);
	CHECK(account_lacks_past(&accounts, account_find(&accounts, second)));
}
