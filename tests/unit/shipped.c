// SPDX-License-Identifier: GPL-2.0
/* The shipped formulas over given counts: those that people recorded, and those of odd machines. */
#include <sys/wait.h>
#include <unistd.h>

#include "lib/plan/parts.h"
#include "fake.h"

#define ANY_THREAD	(1 << 21)

#define SANDY_BRIDGE	"GenuineIntel-6-2A-7"
#define SKYLAKE		"GenuineIntel-6-5E-3"
#define GOLDEN_COVE	"GenuineIntel-6-8F-8"
#define NEOVERSE_V2	"0x00000000410fd4f0"

/* From perf's event files. */
static const struct {
	const char *name;
	uint64_t config;
} encodings[] = {
	{ "slots", 0x400 }, { "topdown-retiring", 0x8000 }, { "topdown-bad-spec", 0x8100 },
	{ "topdown-fe-bound", 0x8200 }, { "topdown-be-bound", 0x8300 },
	{ "topdown-heavy-ops", 0x8400 }, { "topdown-br-mispredict", 0x8500 },
	{ "topdown-fetch-lat", 0x8600 }, { "topdown-mem-bound", 0x8700 },
	{ "int_misc.uop_dropping", 0x10ad },

	{ "cpu_clk_unhalted.core", 0x3c }, { "topdown_retiring.all", 0xc2 },
	{ "topdown_fe_bound.all", 0x71 }, { "topdown_be_bound.all", 0x74 },

	{ "cpu_clk_unhalted.thread", 0x3c }, { "cpu_clk_unhalted.ref_xclk", 0x13c },
	{ "cpu_clk_unhalted.one_thread_active", 0x23c }, { "uops_retired.retire_slots", 0x2c2 },
	{ "uops_issued.any", 0x10e }, { "idq_uops_not_delivered.core", 0x19c },
	{ "int_misc.recovery_cycles", 0x10d },
	/* With the sibling idle, the core's are the thread's. */
	{ "int_misc.recovery_cycles_any", 0x10d },

	{ "ls_not_halted_cyc", 0x76 }, { "ex_ret_ops", 0xc1 }, { "de_src_op_disp.all", 0x7aa },
	{ "de_no_dispatch_per_slot.no_ops_from_frontend", 0x1000001a0 },
	{ "de_no_dispatch_per_slot.backend_stalls", 0x100001ea0 },
	{ "de_no_dispatch_per_slot.smt_contention", 0x1000060a0 },
	{ "ex_no_retire.load_not_complete", 0xa2d6 }, { "ex_no_retire.not_complete", 0x2d6 },
	{ "ex_ret_brn_misp", 0xc3 }, { "resyncs_or_nc_redirects", 0x96 },

	{ "cpu_cycles", 0x11 }, { "br_mis_pred", 0x10 }, { "op_retired", 0x3a }, { "op_spec", 0x3b },
	{ "stall_slot_backend", 0x3d }, { "stall_slot_frontend", 0x3e }, { "stall_slot", 0x3f },
	{ "stall_frontend", 0x23 }, { "stall_backend", 0x24 }, { "br_mis_pred_retired", 0x22 },
	{ "l1d_cache_refill", 0x3 }, { "l2d_cache_refill", 0x17 }, { "ll_cache_miss_rd", 0x37 },
	{ "l1i_cache_refill", 0x1 }, { "dtlb_walk", 0x34 }, { "itlb_walk", 0x35 },
};

static struct {
	const char *file;	/* under metrics/, for a CPU of another architecture */
	const char *list;
	bool topdown_group;
	enum target_kind kind;
} wanted;

static struct machine_ops guest_ops;

/* A name of the table, or a config in hexadecimal. */
static uint64_t config_of(const char *name)
{
	uint64_t config;

	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if (!strcmp(encodings[i].name, name))
			return encodings[i].config;
	CHECK(parse_u64(name, &config));
	return config;
}

static void list_events(const char *pmu, const char *list)
{
	struct names names __free(names) = split(list, " ");

	fake_file("config:0-15", PMU_ROOT "/%s/format/event", pmu);
	for (size_t i = 0; i < names.nr; i++) {
		char *terms __free(text) = format("event=%#x", (int)config_of(names.name[i]));

		fake_file(terms, PMU_ROOT "/%s/events/%s", pmu, names.name[i]);
	}
}

/* An Arm CPU is as KVM shows it, without names for the stalled slots. */
static void pose_as(const char *id, int threads)
{
	fake_init(threads);
	machine_processor(&fake.machine);
	snprintf(fake.machine.processor.id, sizeof(fake.machine.processor.id), "%s", id);
	wanted.kind = TARGET_COMMAND;
	fake_file("8", PMU_ROOT "/armv8_pmuv3/type");
	list_events("armv8_pmuv3", "cpu_cycles br_mis_pred op_retired op_spec");
	list_events("cpu", "slots topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound");
	list_events("cpu", "topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound");
}

static int select_wanted(struct session *session, struct problem *problem)
{
	char *path __free(text) = format("%s/metrics/%s", getenv("TOP"), wanted.file ?: "");

	constant_set(&session->selection.catalog.constants, CONSTANT_TOPDOWN_GROUP,
		     wanted.topdown_group);
	if (wanted.file && select_file(&session->selection, path, problem))
		return -1;
	return select_metrics(&session->selection, wanted.list, problem);
}

/*
 * @counts is NAME=COUNT, and an event that it lacks counts 0. Groups that took turns have ';'
 * between them, and are brought to the first one's cycles, with which each of them starts.
 */
static long double count_in(const char *counts, const struct encoding *encoding)
{
	struct names turns __free(names) = split(counts, ";");
	long double first = 0;

	for (size_t i = 0; i < turns.nr && encoding->type != PERF_TYPE_HARDWARE; i++) {
		struct names pairs __free(names) = split(turns.name[i], " ");
		long double cycles = strtold(strchr(pairs.name[0], '=') + 1, NULL);

		first = first ?: cycles;
		for (size_t j = 0; j < pairs.nr; j++) {
			char *count = pairs.name[j], *name = strsep(&count, "=");

			if (config_of(name) == encoding->config[0])
				return strtold(count, NULL) * (i ? first / cycles : 1);
		}
	}
	return 0;
}

static struct value value_over(const char *metric, const char *counts)
{
	struct session session __free(session) = {
		{ .machine = &fake.machine, .kind = wanted.kind }, select_wanted
	};
	const struct plan *plan = &session.plan;
	static char reason[256];
	struct value *step, value;
	struct problem problem;
	struct sum *sum;

	wanted.list = metric;
	if (session_prepare(&session, &problem))
		test_fail("%s", problem.text);
	new_array(sum, plan->nr_counters);
	new_array(step, plan->nr_steps);
	for (size_t i = 0; i < plan->nr_counters; i++)
		sum[i] = (struct sum){ count_in(counts, &plan->counter[i].event->event.encoding),
				       MS, MS, 1 };
	evaluate(plan, &(struct counts){ sum, 1, NO_SOCKET }, step);
	value = step[plan->output[0].value];
	snprintf(reason, sizeof(reason), "%s", value.reason ?: "");
	value.reason = reason;
	free(step);
	free(sum);
	return value;
}

static struct value share(const char *part, const char *counts)
{
	char *name __free(text) = format("td_%s_share", part);

	return value_over(name, counts);
}

#define CHECK_SHARE(part, counts, want, margin) ({		\
	struct value got = share(part, counts);			\
								\
	CHECK(!is_missing(got));				\
	CHECK_NEAR(got.amount, want, margin);			\
})

/* Each type of a hybrid CPU is taken as the CPU that has only that core, and the same sections. */
static const struct recorded {
	const char *cpu, *id, *file;
	int threads;
	double difference[4];	/* from perf's level 1, where it is more than half a point */
} recorded[] = {
	{ "Sapphire Rapids", GOLDEN_COVE },
	{ "Ice Lake", "GenuineIntel-6-6A-6" },
	{ "Golden Cove", GOLDEN_COVE },
	{ "Alder Lake, performance", GOLDEN_COVE },
	{ "Alder Lake, efficiency", "GenuineIntel-6-BE-0" },
	{ "Skylake", SKYLAKE },
	/* perf halves the core's recovery cycles, though with an idle sibling all are the thread's. */
	{ "Cascade Lake", "GenuineIntel-6-55-7", NULL, 2, { 0, 1.2, 0, -0.9 } },
	{ "Zen 4", "AuthenticAMD-25-11-1" },
	/* perf has the stalled slots from another turn than their two parts, and so 100.5% in all. */
	{ "Neoverse N2", "0x00000000410fd490", "arm64/neoverse-n2.ini", 1, { -0.55 } },
	{}
};

static void check_recording(const char *cpu, const char *counts, char *shares)
{
	static const char * const level_1[] = { "retiring", "bad_spec", "fe_bound", "be_bound" };
	static const char * const level_2[][2] = {
		{ "heavy ", "heavy_ops" }, { "mispredicts ", "mispredicts" },
		{ "fetch latency ", "fetch_latency" }, { "memory ", "memory_bound" },
	};
	const struct recorded *row = recorded;

	while (row->cpu && strncmp(cpu, row->cpu, strlen(row->cpu)))
		row++;
	CHECK(row->cpu);
	pose_as(row->id, row->threads ?: 1);
	wanted.file = row->file;
	wanted.topdown_group = strstr(counts, "topdown-");

	shares += *shares == '*';
	for (size_t i = 0; i < ARRAY_SIZE(level_1); i++) {
		double perfs = strtod(shares, &shares);

		context("%s, %s", cpu, level_1[i]);
		CHECK_SHARE(level_1[i], counts, perfs + row->difference[i],
			    row->difference[i] ? 0.1 : 0.5);
	}
	for (size_t i = 0; i < ARRAY_SIZE(level_2); i++) {
		const char *label = strstr(shares, level_2[i][0]);

		context("%s, %s", cpu, level_2[i][1]);
		if (label)
			CHECK_SHARE(level_2[i][1], counts, atof(label + strlen(level_2[i][0])), 0.5);
	}
}

/* Each row has a process of its own, for its machine. */
TEST(recordings_give_perfs_shares)
{
	char *text __free(text) = read_text("%s/tests/cpus/recordings.tsv", getenv("TOP"));
	struct names lines __free(names) = split(text, "\n");
	int rows = 0, status;

	for (size_t i = 0; i < lines.nr; i++) {
		struct names cells __free(names) = split(lines.name[i], "\t");

		if (*lines.name[i] == '#')
			continue;
		CHECK_EQ(cells.nr, 4);
		/* selftest.c has these. */
		if (starts_with(cells.name[1], "selftest "))
			continue;
		if (!MUST(fork())) {
			check_recording(cells.name[0], cells.name[2], cells.name[3]);
			return;
		}
		MUST(wait(&status));
		CHECK_EQ(status, 0);
		rows++;
	}
	CHECK_RANGE(rows, 10, 1000);
}

TEST(a_guest_whose_topdown_events_count_nothing_or_every_slot)
{
	static const char * const guests[] = {
		"slots=6e8",
		"slots=6e8 0x8000=6e8 0x8100=6e8 0x8200=6e8 0x8300=6e8",
	};

	pose_as(GOLDEN_COVE, 1);
	wanted.topdown_group = true;
	for (size_t i = 0; i < ARRAY_SIZE(guests); i++) {
		CHECK(is_missing(share("retiring", guests[i])));
		CHECK(is_missing(share("bad_spec", guests[i])));
	}
	CHECK(!is_missing(value_over("td_retiring", "slots=0")));
}

TEST(a_part_may_be_0_if_the_others_have_its_slots)
{
	pose_as(GOLDEN_COVE, 1);
	CHECK_SHARE("fe_bound", "0x1a4=6e8 0x2c2=3e8 0x2a4=3e8", 0, 0);
	CHECK(is_missing(share("fe_bound", "0x1a4=6e8 0x2c2=3e8 0x2a4=1e8")));
}

TEST(bad_speculation_is_not_negative_by_ordinary_error)
{
	pose_as(GOLDEN_COVE, 1);
	CHECK_SHARE("bad_spec", "0x1a4=6e8 0x2c2=3e8 0x19c=1e8 0x2a4=3e8", 0, 0);
	CHECK(is_missing(share("bad_spec", "0x1a4=6e8 0x2c2=6e8 0x19c=6e8 0x2a4=6e8")));
}

TEST(fetch_latency_is_within_the_cycles_up_to_haswell)
{
	pose_as(SANDY_BRIDGE, 1);
	CHECK_SHARE("fetch_latency", "0x3c=1000 0x400019c=1100", 100, 0);
	CHECK_SHARE("fetch_latency", "0x3c=1000 0x400019c=100", 10, 1e-9);
}

TEST(instructions_do_not_retire_in_no_slots)
{
	pose_as(SKYLAKE, 1);
	CHECK(is_missing(share("retiring", "0x3c=1e8")));
	CHECK(is_missing(share("be_bound", "0x3c=1e8")));
}

static const struct machine_ops *host_ops;

static int open_in_guest(struct machine *machine, struct perf_event_attr *attr, int task, int cpu,
			 int group, unsigned long flags)
{
	if (attr->type == PERF_TYPE_RAW && (attr->config & ANY_THREAD))
		return -EINVAL;
	return host_ops->open(machine, attr, task, cpu, group, flags);
}

TEST(a_guest_with_smt_takes_each_thread_alone)
{
	const char *counts = "0x3c=1000 0x13c=40 0x23c=40 0x2c2=2000 0x20003c=2000";

	pose_as(SKYLAKE, 2);
	wanted.kind = TARGET_CPUS;
	CHECK(is_exact(share("retiring", counts)));

	host_ops = fake.machine.ops;
	guest_ops = *host_ops;
	guest_ops.open = open_in_guest;
	fake.machine.ops = &guest_ops;
	CHECK_SHARE("retiring", counts, 50, 1e-9);
	CHECK(share("retiring", counts).estimate);
}

TEST(an_arm_guest_has_slots_unless_they_are_filtered)
{
	pose_as(NEOVERSE_V2, 1);
	wanted.file = "arm64/neoverse-v2.ini";
	CHECK_SHARE("be_bound", "0x11=1e8 0x3e=2e8 0x3d=4e8", 50, 1e-9);
	CHECK(is_missing(share("be_bound", "0x11=1e8")));
	CHECK(is_missing(share("retiring", "0x11=1e8 0x3a=1e8 0x3b=1e8")));
}

TEST(a_package_that_slept_has_no_latency)
{
	pose_as("GenuineIntel-6-1A-5", 1);
	fake_pmu("nhm_uncore", 20, "0");
	list_events("nhm_uncore", "");
	fake_file("event=0xff", PMU_ROOT "/nhm_uncore/events/clockticks");
	wanted.kind = TARGET_CPUS;
	CHECK(value_over("uncore_cycle_time", "0xff=2e9").amount == 0.5);
	CHECK_CONTAINS(value_over("uncore_cycle_time", "0xff=2e8").reason, "package sleeps");
}

TEST(graces_memory_traffic_is_not_the_sockets)
{
	pose_as(NEOVERSE_V2, 1);
	fake_pmu("nvidia_scf_pmu_0", 20, "0");
	list_events("nvidia_scf_pmu_0", "");
	wanted.file = "arm64/arm-memory.ini";
	wanted.kind = TARGET_CPUS;
	CHECK(value_over("mem_read_bytes", "0x1a5=10").amount == 320);
	CHECK(value_over("mem_read_bytes", "0x1a5=10").estimate);
}

static size_t deepest;

/* Every part of the tree, its threshold, and what to sample for it. */
static int select_whole_tree(struct session *session, struct problem *problem)
{
	struct selection *selection = &session->selection;
	struct names files __free(names) = split(wanted.file ?: "", " ");
	size_t nr;

	for (size_t i = 0; i < files.nr; i++) {
		char *path __free(text) = format("%s/metrics/arm64/%s.ini", getenv("TOP"), files.name[i]);

		CHECK_EQ(select_file(selection, path, problem), 0);
	}
	CHECK_EQ(select_group(selection, "topdown", problem), 0);
	for (size_t i = 0; i < selection->nr; i++)
		CHECK_EQ(select_parts(selection, selection->item[i].metric, problem), 0);
	nr = selection->nr;
	deepest = 0;
	for (size_t i = 0; i < nr; i++) {
		const struct metric *part = selection->item[i].metric;
		char *name __free(text) = format("sample of %s", part->name);

		context("%s on %s", part->name, fake.machine.processor.id);
		CHECK_EQ(select_threshold(selection, &selection->item[i], problem), 0);
		CHECK(selection->item[i].has_threshold != metric_in_group(part, "topdown_evidence"));
		CHECK_EQ(select_sample(selection, part, name, problem), 0);
		CHECK_EQ(selection->binder.graph.node[selection_find(selection, name)->node].degree, 1);
		deepest += !metric_in_group(part, "topdown") && !metric_in_group(part, "topdown_level2");
	}
	return 0;
}

TEST(each_part_has_a_threshold_and_a_count_to_sample)
{
	static const struct {
		const char *id, *files;
		size_t deepest;		/* parts of level 3, or kinds of evidence */
	} cpus[] = {
		{ SANDY_BRIDGE, NULL, 0 }, { SKYLAKE, NULL, 12 }, { "GenuineIntel-6-6A-6", NULL, 12 },
		{ GOLDEN_COVE, NULL, 12 }, { "GenuineIntel-6-AD-1", NULL, 12 },
		{ "GenuineIntel-6-BE-0", NULL, 9 }, { "GenuineIntel-6-AF-3", NULL, 9 },
		{ "AuthenticAMD-25-11-1", NULL, 9 },
		{ NEOVERSE_V2, "neoverse-v2 neoverse-evidence", 7 },
		{ "0x00000000410fd8e0", "neoverse-n3-v3 neoverse-n3-v3-level3", 8 },
	};

	pose_as(GOLDEN_COVE, 1);
	fake_file("config1:0-23", PMU_ROOT "/cpu/format/frontend");
	fake_file("config:8-15", PMU_ROOT "/cpu/format/umask");
	list_events("armv8_pmuv3", "stall_frontend stall_backend l1d_cache_refill l2d_cache_refill");
	list_events("armv8_pmuv3", "ll_cache_miss_rd dtlb_walk l1i_cache_refill itlb_walk");
	list_events("armv8_pmuv3", "br_mis_pred_retired");
	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct session session __free(session) = { { .machine = &fake.machine }, select_whole_tree };
		struct problem problem;

		snprintf(fake.machine.processor.id, sizeof(fake.machine.processor.id), "%s", cpus[i].id);
		wanted.file = cpus[i].files;
		CHECK_EQ(session_prepare(&session, &problem), 0);
		CHECK_EQ(deepest, cpus[i].deepest);
	}
}

static int select_wanted_sample(struct session *session, struct problem *problem)
{
	catalog_load(&session->selection.catalog);
	return select_sample(&session->selection, catalog_find(&session->selection.catalog, wanted.list),
			     "sample", problem);
}

/* The config of the one event that is sampled for @part. */
static uint64_t sampled_for(const char *part)
{
	struct session session __free(session) = { { .machine = &fake.machine }, select_wanted_sample };
	struct problem problem;

	wanted.list = part;
	CHECK_EQ(session_prepare(&session, &problem), 0);
	CHECK_EQ(session.plan.nr_counters, 1);
	return session.plan.counter->event->event.encoding.config[0];
}

TEST(a_part_is_sampled_by_its_key_or_else_by_its_count)
{
	pose_as(GOLDEN_COVE, 1);
	CHECK_EQ(sampled_for("td_dram_bound_share"), 0x20d1);
	CHECK_EQ(sampled_for("td_memory_bound_share"), 0x10a4);
}

static const char *refusal_of(const char *name)
{
	struct session session __free(session) = { { .machine = &fake.machine }, select_wanted };
	static struct problem problem;

	wanted.list = name;
	CHECK_EQ(session_prepare(&session, &problem), -ENOENT);
	return problem.text;
}

TEST(perfs_name_leads_to_ours_or_to_import)
{
	pose_as(GOLDEN_COVE, 1);
	CHECK_CONTAINS(refusal_of("tma_dram_bound"), "did you mean 'td_dram_bound_share'?");
	CHECK_CONTAINS(refusal_of("tma_mem_latency"), "run 'nhm-uncore import >perf.ini'");
	CHECK_CONTAINS(refusal_of("TopdownL4"), "run 'nhm-uncore import >perf.ini'");
	snprintf(fake.machine.processor.id, sizeof(fake.machine.processor.id), "AuthenticAMD-25-11-1");
	CHECK_CONTAINS(refusal_of("tma_dram_bound"), "run 'nhm-uncore import >perf.ini'");
}
