// SPDX-License-Identifier: GPL-2.0
/* Records through the writers and back, and through the views for people. */
#include "cli/analyze/read.h"
#include "cli/views/view.h"
#include "check.h"

static const long double values[] = { 1.5, -2, 1e-20 };

/* Every field has something to say, in text that each format has to escape. */
static const struct record full = {
	.time = 2.5, .is_total = true, .socket = 1, .target = "pid:7", .name = "=a,\"b\"",
	.event = "e\\,\"x\": null", .unit = "%", .kind = KIND_RATE, .role = ROLE_SLOTS, .parent = "-p",
	.label = "é|", .advice = "Look, \"here\".", .value = { 1e-20, 0.25, .reason = "why, \"not\"" },
	.repeated = true, .runs = 3, .values = values, .stddev = { 2, 1 }, .has_command = true,
	.failed = 4, .decimals = ANY_DECIMALS,
};

static char *shown(const struct view *view, struct record *record, size_t nr)
{
	struct records records = { record, nr, .time = 1, .is_total = true };
	struct output output = { .writer = { .subject = "./app", .started = true } };
	size_t size;
	char *text;

	output.display.out = open_memstream(&text, &size);
	CHECK_EQ(output_show(&output, view, &records), 0);
	fclose(output.display.out);
	free_writer(&output.writer);
	return text;
}

static void read_back(struct log *log, const struct view *view, struct record *record, size_t nr)
{
	char *text __free(text) = shown(view, record, nr);
	FILE *in = fmemopen(text, strlen(text), "r");
	struct problem problem;

	if (log_read_stream(log, in, view->name, &problem))
		test_fail("%s", problem.text);
	fclose(in);
}

TEST(every_field_comes_back)
{
	for (int json = 0; json < 2; json++) {
		struct record record[] = { full, full };
		struct log log __free(log) = {};
		const struct series *got;

		record[0].is_total = false;
		record[0].num = (struct value){ 3, 1 };
		record[0].den = (struct value){ 4, 1 };
		read_back(&log, json ? &json_view : &csv_view, record, 2);
		got = log.series;
		CHECK_EQ(log.nr, 1);
		CHECK_STR(got->event, full.event);
		CHECK_STR(got->name, full.name);
		CHECK_STR(got->parent, full.parent);
		CHECK_STR(got->label, full.label);
		CHECK_STR(got->role, full.role);
		CHECK_STR(got->advice, full.advice);
		CHECK_STR(got->reason, full.value.reason);
		CHECK_EQ(got->kind, KIND_RATE);
		CHECK_EQ(got->total.quality, QUALITY_PARTIAL);
		CHECK_NEAR(got->total.amount * 1e20, 1, 1e-6);
		CHECK(got->num == 3 && got->den == 4 && got->spread.single == 2);
		CHECK(got->runs == 3 && got->values[0] == 1.5 && got->values[1] == -2);
		CHECK_NEAR(got->values[2] * 1e20, 1, 1e-6);
		CHECK_EQ(log.failed, 4);
	}
}

TEST(the_most_runs_can_be_read_again)
{
	static long double many[100000];
	struct log log __free(log) = {};
	struct record record = full;

	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = 123456789012;
	record.values = many;
	record.runs = ARRAY_SIZE(many);
	read_back(&log, &csv_view, &record, 1);
	CHECK(log.series->runs == record.runs && !log.series->values);
}

TEST(only_an_exact_value_has_no_reason)
{
	const struct value cases[] = { { 1, 1, true }, { 1, 0.5 }, { 1, 0 }, { NAN, 1 } };

	CHECK(!record_reason(&(struct record){ .value = { 1, 1, .reason = "stale" } }));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK(has_text(record_reason(&(struct record){ .value = cases[i] })));
}

static struct record part(const char *event, const char *parent, int depth, double share)
{
	return (struct record){
		.is_total = true, .socket = NO_SOCKET, .event = event, .parent = parent, .depth = depth,
		.unit = "%", .advice = event, .value = { share, 1 },
	};
}

TEST(the_table_draws_trees_and_gives_reasons)
{
	struct record record[] = {
		part("a", NULL, 0, 1), part("b", "a", 1, 1), part("c", "b", 2, 1), part("d", "a", 1, 1),
		part("e", "d", 2, 1), part("f", NULL, 0, 1), part("g", "f", 1, 1),
	};
	char *text __free(text) = NULL;

	record[1].value = record[3].value = (struct value){ 1, 0.5, .reason = "the \033watchdog" };
	record[5].value = (struct value){ .reason = "a suspend" };
	text = shown(&table_view, record, ARRAY_SIZE(record));
	CHECK_CONTAINS(text, "%  |-b\n");
	CHECK_CONTAINS(text, "%  | `-c\n");
	CHECK_CONTAINS(text, "%  `-d\n");
	CHECK_CONTAINS(text, "%    `-e\n");
	CHECK_CONTAINS(text, "%  `-g\n");
	CHECK_CONTAINS(text, "\nb, d: the ?watchdog\nf: a suspend\n");
}

TEST(no_advice_rests_on_a_missing_value)
{
	static const char * const wanted[] = {
		NULL, NULL, "part: back. back\n", "part: back. back\n", "part: back, mostly dram. dram\n"
	};

	for (size_t missing = 0; missing < ARRAY_SIZE(wanted); missing++) {
		struct record record[] = {
			part("front", NULL, 0, 30), part("back", NULL, 0, 70), part("dram", "back", 1, 50),
			part("core", "back", 1, 20), {},
		};
		char *text __free(text) = NULL;

		record[missing].value.counted = 0;
		text = shown(&topdown_view, record, 4);
		if (wanted[missing])
			CHECK_CONTAINS(text, wanted[missing]);
		else
			CHECK(!strstr(text, "Largest"));
	}
}

TEST(mem_goes_by_roles)
{
	struct record record[] = {
		{ .event = "a", .role = ROLE_MEMORY_READ, .kind = KIND_RATE, .value = { 11, 1 } },
		{ .event = "b", .role = ROLE_MEMORY_WRITE, .kind = KIND_COUNT, .value = { 22e6, 1 } },
		{ .event = "c", .role = ROLE_MEMORY_WRITE ROLE_CHANNEL "0", .value = { 33, 1 } },
		{ .event = "d", .role = ROLE_MEMORY_READ ROLE_CHANNEL "4000000000", .value = { 44, 1 } },
		{ .event = "mem_write_bandwidth", .kind = KIND_RATE, .value = { 55, 1 } },
	};
	char *text __free(text) = shown(&memory_view, record, ARRAY_SIZE(record));
	struct names words __free(names) = split(strchr(text, '\n'), "\n ");
	const char * const wanted[] = {
		"total", "0", "11.0", "n/a", "n/a", "22.0", "n/a", "33.0"
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		CHECK_STR(words.name[i], wanted[i]);
}
