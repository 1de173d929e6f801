// SPDX-License-Identifier: GPL-2.0
/* The rows that selftest prints, through today's formulas and bounds; and those bounds. */
#include <sys/wait.h>
#include <unistd.h>

#include "cli/selftest/recording.h"
#include "fake.h"

static const char *type_name;

static const struct pmu *core_type(void)
{
	return type_name ? pmu_find(&fake.machine, type_name) : NULL;
}

static void make_core_pmu(const char *name, const char *type, const char *cpus)
{
	static const char * const terms[][2] = {
		{ "event", "config:0-7" }, { "umask", "config:8-15" }, { "edge", "config:18" },
		{ "inv", "config:23" }, { "cmask", "config:24-31" },
	};

	fake_file(type, PMU_ROOT "/%s/type", name);
	if (cpus)
		fake_file(cpus, PMU_ROOT "/%s/cpus", name);
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		fake_file(terms[i][1], PMU_ROOT "/%s/format/%s", name, terms[i][0]);
}

static const char *setting(const struct names *words, const char *key)
{
	for (size_t i = 1; i < words->nr; i++)
		if (starts_with(words->name[i], key))
			return words->name[i] + strlen(key);
	return NULL;
}

/* Returns the name of the PMU that the row is from. */
static const char *make_cores(const struct names *words)
{
	char *path __free(text) = format("%s" PMU_ROOT "/cpu/type", fake.machine.root);

	if (starts_with(words->name[0], "0x")) {
		fake_file("8", PMU_ROOT "/armv8_pmuv3/type");
		fake_file("config:0-15", PMU_ROOT "/armv8_pmuv3/format/event");
		fake_file(setting(words, "slots=") ?: "0", PMU_ROOT "/armv8_pmuv3/caps/slots");
		return "armv8_pmuv3";
	}
	type_name = setting(words, "type=");
	if (!type_name) {
		make_core_pmu("cpu", "4", NULL);
		return "cpu";
	}
	MUST(unlink(path));
	make_core_pmu("cpu_core", "4", "0-1");
	make_core_pmu("cpu_atom", "10", "2");
	make_core_pmu("cpu_lowpower", "11", "3");
	return type_name;
}

static void pose_as(const struct names *words, const char *counts)
{
	struct names pairs __free(names) = split(counts, " ");
	const char *pmu;

	CHECK(setting(words, "threads="));
	fake_init(atoi(setting(words, "threads=")));
	machine_processor(&fake.machine);
	snprintf(fake.machine.processor.id, sizeof(fake.machine.processor.id), "%s", words->name[0]);
	pmu = make_cores(words);
	for (size_t i = 0; i < pairs.nr; i++) {
		char *config = pairs.name[i], *name = strsep(&config, ":");
		char *terms __free(text) = config ? format("config=%s", strsep(&config, "=")) : NULL;

		if (terms)
			fake_file(terms, PMU_ROOT "/%s/events/%s", pmu, name);
	}
}

/* Its data is the row's counts. The program has only the files of the host's architecture. */
static int select_for_row(struct session *session, struct problem *problem)
{
	char *arm __free(text) = format("%s/metrics/arm64", getenv("TOP"));

	if (starts_with(fake.machine.processor.id, "0x") &&
	    select_file(&session->selection, arm, problem))
		return -1;
	if (select_shares(&session->selection, core_type(), strstr(session->data, "topdown-")))
		return fail(problem, "no formula applies");
	return 0;
}

static void check_same_shares(const char *got, const char *want)
{
	struct names own __free(names) = split(got, "*; "), theirs __free(names) = split(want, "*; ");

	context("got %s for %s", got, want);
	CHECK_RANGE(own.nr, theirs.nr, SIZE_MAX / 2);
	for (size_t i = 0; i < theirs.nr; i++) {
		CHECK_EQ(same_text(own.name[i], "n/a"), same_text(theirs.name[i], "n/a"));
		CHECK_NEAR(atof(own.name[i]), atof(theirs.name[i]), 0.5);
	}
}

static void check_answer(struct outcome result)
{
	context("%s", result.detail);
	CHECK(result.verdict == PASS || result.verdict == ABSENT);
}

/* A row with a missing share is from a machine that filters events, and has no known answer. */
static void replay(const struct names *cells)
{
	struct session session __free(session) = {
		{ .machine = &fake.machine }, select_for_row, cells->name[2]
	};
	struct names words __free(names) = split(cells->name[0], " ");
	struct names source __free(names) = split(cells->name[1], " ,");
	int loop = find_text(source.name[1], topic_names, STREAM);
	char *cell __free(text) = NULL;
	struct problem problem;
	struct shares shares;

	CHECK(loop >= 0);
	pose_as(&words, cells->name[2]);
	if (session_prepare(&session, &problem))
		test_fail("%s", problem.text);
	shares = recording_shares(&session, cells->name[2], core_type());
	cell = recording_cell(&shares);
	check_same_shares(cell, cells->name[3]);
	if (strstr(cell, "n/a"))
		return;
	check_answer(judge_level_1(&shares, loop));
	if (loop == CHASE || loop == DIVISIONS)
		check_answer(judge_level_2(&shares, loop));
}

/* Each row has a process of its own, for its machine. Returns their number, or -1 in such a one. */
static int replay_file(const char *path)
{
	char *text __free(text) = read_text("%s/%s", getenv("TOP"), path);
	struct names lines __free(names) = {};
	int rows = 0, status;

	CHECK(text);
	lines = split(text, "\n");
	for (size_t i = 0; i < lines.nr; i++) {
		struct names cells __free(names) = split(lines.name[i], "\t");

		if (*lines.name[i] == '#' || cells.nr != 4 || !starts_with(cells.name[1], "selftest "))
			continue;
		if (!MUST(fork())) {
			replay(&cells);
			return -1;
		}
		MUST(wait(&status));
		context("%s", lines.name[i]);
		CHECK_EQ(status, 0);
		rows++;
	}
	return rows;
}

TEST(rows_give_their_shares_and_the_known_answer)
{
	int rows = replay_file("tests/unit/emulated.tsv");

	CHECK(rows);
	if (rows > 0)
		replay_file("tests/cpus/recordings.tsv");
}

static enum verdict verdict_on(enum topic loop, const double *amounts)
{
	struct shares shares;

	for (int part = 0; part < NR_PARTS; part++)
		shares.part[part] = (struct figure){ { PASS }, amounts[part] };
	return judge_level_1(&shares, loop).verdict;
}

#define CHECK_VERDICT(verdict, loop, ...) \
	CHECK_EQ(verdict_on(loop, (double [NR_PARTS]) { __VA_ARGS__ }), verdict)

TEST(the_bounds_leave_room_for_real_cores)
{
	/* Adders for half the slots; a refill that counts as the front end; a busy sibling. */
	CHECK_VERDICT(PASS, ADDITIONS, 48, 0, 1, 51);
	CHECK_VERDICT(PASS, BRANCHES, 12, 25, 58, 5);
	CHECK_VERDICT(PASS, ADDITIONS, 38, 0, 2, 10, 50);
}

TEST(the_bounds_refuse_a_wrong_part_and_a_wrong_sum)
{
	CHECK_VERDICT(FAIL, ADDITIONS, 30, 0, 0, 70);
	CHECK_VERDICT(FAIL, BRANCHES, 15, 2, 73, 10);
	CHECK_VERDICT(FAIL, CHASE, 2, 93, 2, 3);
	CHECK_VERDICT(FAIL, CHASE, 1, 1, 1, 48);
	CHECK_VERDICT(FAIL, DIVISIONS, 40, -35, 0, 95);
}
