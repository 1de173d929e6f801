// SPDX-License-Identifier: GPL-2.0
/*
 * What cannot be honoured is refused at open, with its errno.
 *
 * machines: nehalem
 */
#include <sys/stat.h>

#include "uncore.h"

static int try_open(struct perf_event_attr attr)
{
	return perf_open(&attr, -1, designated(0), -1, 0);
}

TEST(bad_terms)
{
	static const char *const rows[] = {
		"event=0xff,umask=1", "event=0xff,edge=1", "event=0xff,match=2",
		"l3_miss_any,match=2", "l3_miss_any,addr=0x1000", "l3_miss_any,mesf=1",
		"gq_snoop_goto_s,mesf=1", "gq_snoop_goto_s_hit_m,match=2",
		"addr_opcode_match_local", "addr_opcode_match_local,opcode=0x1a",
		"addr_opcode_match_local,match=3", "addr_opcode_match_local,match=5",
		"addr_opcode_match_local,match=7", "addr_opcode_match_local,match=2,mesf=1",
		"addr_opcode_match_local,match=2,addr=0x1000",
		"addr_opcode_match_local,match=4,opcode=0x1a",
		"event=0x0c,umask=4", "event=0x0c,umask=4,mesf=0x10", "event=0x0c,umask=8,mesf=1",
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		context("%s", rows[i]);
		CHECK_EQ(try_open(event_attr("nhm_uncore/%s/", rows[i])), -EINVAL);
	}
	check_idle();
}

TEST(undefined_bits)
{
	for (int bit = 0; bit < 64; bit++) {
		struct perf_event_attr attr = event_attr(MISSES);
		int fd;

		context("bit %d", bit);
		attr.config |= BIT_ULL(bit);
		fd = try_open(attr);
		CHECK_EQ(fd < 0 ? fd : close(fd), BIT_ULL(bit) & 0xff86ffff ? 0 : -EINVAL);

		attr = event_attr("nhm_uncore/addr_opcode_match_local,match=6/");
		attr.config1 |= BIT_ULL(bit);
		fd = try_open(attr);
		CHECK_EQ(fd < 0 ? fd : close(fd), bit < 48 || bit > 61 ? 0 : -EINVAL);

		attr = event_attr("nhm_uncore/gq_snoop_goto_s_hit_m/");
		attr.config2 |= BIT_ULL(bit);
		fd = try_open(attr);
		CHECK_EQ(fd < 0 ? fd : close(fd), bit < 8 ? 0 : -EINVAL);
	}
	check_idle();
}

#define WITH(base, field, value) ({		\
	struct perf_event_attr a__ = (base);	\
	a__.field = (value);			\
	a__;					\
})

TEST(bad_attributes)
{
	struct perf_event_attr bases[] = {
		event_attr(MISSES), sampling_attr(MISSES, 1000), sampling_attr(TICK, 100000000),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++) {
		struct perf_event_attr branches = bases[i];

		context("base %zu", i);
		CHECK_EQ(try_open(WITH(bases[i], exclude_user, 1)), -EINVAL);
		CHECK_EQ(try_open(WITH(bases[i], exclude_kernel, 1)), -EINVAL);
		CHECK_EQ(try_open(WITH(bases[i], exclude_hv, 1)), -EINVAL);
		CHECK_EQ(try_open(WITH(bases[i], exclude_idle, 1)), -EINVAL);
		CHECK_EQ(try_open(WITH(bases[i], exclude_host, 1)), -EINVAL);
		CHECK_EQ(try_open(WITH(bases[i], precise_ip, 1)), -EOPNOTSUPP);

		branches.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		branches.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
		CHECK_EQ(try_open(branches), -EOPNOTSUPP);

		/* perf sets this one unasked. */
		close(MUST(try_open(WITH(bases[i], exclude_guest, 1))));
	}
	check_idle();
}

TEST(tasks_and_cgroups)
{
	struct perf_event_attr attrs[] = { event_attr(MISSES), sampling_attr(TICK, 100000000) };
	int cgroup;

	MUST(mkdir("/sys/fs/cgroup/job", 0755));
	cgroup = MUST(open("/sys/fs/cgroup/job", O_RDONLY));
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++) {
		CHECK_EQ(perf_open(&attrs[i], 0, -1, -1, 0), -EINVAL);
		CHECK_EQ(perf_open(&attrs[i], 0, designated(0), -1, 0), -EINVAL);
		CHECK_EQ(perf_open(&attrs[i], cgroup, designated(0), -1, PERF_FLAG_PID_CGROUP),
			 -EINVAL);
	}
	check_idle();
}

TEST(address_match_needs_privilege)
{
	sysctl_set("kernel/perf_event_paranoid", 0);
	become_tester();
	CHECK(try_open(event_attr("nhm_uncore/addr_opcode_match_local,match=2/")) >= 0);
	for (int match = 1; match <= 6; match += match == 1 ? 3 : 2)
		CHECK_EQ(try_open(event_attr("nhm_uncore/addr_opcode_match_local,match=%d/", match)),
			 -EACCES);
}

TEST(an_ordinary_user_cannot_count_a_socket)
{
	event_open_socket(MISSES, 0);
	sysctl_set("kernel/perf_event_paranoid", 1);
	become_tester();
	CHECK_EQ(try_open(event_attr(MISSES)), -EACCES);
}
