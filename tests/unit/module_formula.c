// SPDX-License-Identifier: GPL-2.0
/*
 * The module's parser of definitions, under the sanitizers.
 *
 * cflags: -I../tests/unit/kernel
 */
#include "derived/formula.c"

#include "check.h"

/* Returns the error, or 0 with the first line of the text form in @page. */
static int parse(enum derived_kind kind, const char *line, char *page)
{
	struct derived_parser parser = {};
	int ret = derived_formula_parse(&parser, kind, line, strlen(line));

	if (!ret)
		derived_formula_show(parser.formula, &parser.label, 0, page);
	free(parser.formula);
	return ret;
}

TEST(like_terms_are_merged_within_a_list)
{
	char page[PAGE_SIZE];

	CHECK_EQ(parse(DERIVED_CPU, " Mine 0.5 x 2:4:16 1:4:7 3:4:0x10 -1:4:7\n", page), 0);
	CHECK_STR(page, "mine 0.5 x 5:4:0x10\n");
	CHECK_EQ(parse(DERIVED_SOCKET, "m 1 x @1 1:9:1 @any 1:9:1:0:2", page), 0);
	CHECK_STR(page, "m 1 x @1 1:9:0x1 @any 1:9:0x1:0x0:0x2\n");
}

TEST(each_fault_has_its_error)
{
	static const struct { const char *line; int error; } rows[] = {
		{ "m 1 x", -EINVAL }, { "m 1 x 1:4:1 -1:4:1", -EINVAL }, { "m 0 x 1:4:1", -EINVAL },
		{ "cycles 1 x 1:4:1", -EINVAL }, { "m 1 x 1:4:1 @any 1:4:2", -EINVAL },
		{ "m 1 x 2147483648:4:1", -ERANGE }, { "m 1 x 2147483647:4:1 1:4:1", -ERANGE },
		{ "m 1 x 1:4:1 \\", DERIVED_UNFINISHED },
	};
	char page[PAGE_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		context("%s", rows[i].line);
		CHECK_EQ(parse(DERIVED_CPU, rows[i].line, page), rows[i].error);
	}
}

TEST(a_damaged_line_is_refused_or_reads_back_the_same)
{
	static const char letters[] = " :@-\\0179xany=";
	char first[PAGE_SIZE], second[PAGE_SIZE];
	int accepted = 0;

	srand48(test_variable("SEED", 1));
	for (int round = 0; round < 20000; round++) {
		char line[] = "m 1 x pmus=imc_:2 @0 64:9:0x104 -1:10:7:1 @any 3:9:1:2:3";

		for (int edits = 1 + lrand48() % 3; edits--;)
			line[lrand48() % strlen(line)] = letters[lrand48() % strlen(letters)];
		context("%s", line);
		if (parse(DERIVED_SOCKET, line, first))
			continue;
		CHECK_EQ(parse(DERIVED_SOCKET, first, second), 0);
		CHECK_STR(second, first);
		accepted++;
	}
	CHECK_RANGE(accepted, 1000, 19000);
}
