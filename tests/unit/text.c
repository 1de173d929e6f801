// SPDX-License-Identifier: GPL-2.0
/* The helpers for names and for users' text. */
#include "lib/util/util.h"
#include "check.h"

TEST(names_match_loosely)
{
	CHECK(same_name("UNC_L3_HITS.ANY", "unc-l3-hits_any"));
	CHECK(!same_name("l3_hits", "l3_hits_any"));
}

TEST(a_terminal_obeys_no_text)
{
	char *shown __free(text) = printable("a\033[2Jb\n");

	CHECK_STR(shown, "a?[2Jb?");
}

TEST(utf8_ends_at_a_cut_character)
{
	CHECK_EQ(utf8_length("caf\xc3\xa9"), 5);
	CHECK_EQ(utf8_length("caf\xc3"), 3);
}
