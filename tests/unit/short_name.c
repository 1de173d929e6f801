// SPDX-License-Identifier: GPL-2.0
/* What is left of long names. */
#include "check.h"
#include "lib/symbols/short_name.h"
#include "lib/util/util.h"

TEST(arguments_go_and_the_name_stays)
{
	static const char * const cases[][2] = {
		{ "std::map<int, std::pair<a, b> >::at(int const&) const [clone .isra.0]", "std::map::at" },
		{ "std::operator< <char>(a<b<c> > const&, d const&)", "std::operator<" },
		{ "a::b<c>::operator()(int) const::{lambda(int)#1}::operator->()",
		  "a::b::operator()::{lambda#1}::operator->" },
		{ "(anonymous namespace)::f(void (*)(int))", "(anonymous namespace)::f" },
		{ "sort::tail::<u64, fn(u8) -> u8>::{closure#0}", "sort::tail::{closure#0}" },
		{ "<a::Slice<b::Little> as c::Reader>::read", "<a::Slice as c::Reader>::read" },
		{ "JS:*loop (app.js:7)", "JS:*loop (app.js:7)" },
		{ "a::cut<short...", "a::cut<short..." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *name __free(text) = short_name(cases[i][0]);

		CHECK_STR(name, cases[i][1]);
	}
}
