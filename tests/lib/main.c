// SPDX-License-Identifier: GPL-2.0
/* A test program lists its cases with --list, and runs the one that it is given. */
#include "test.h"

static struct {
	const char *name;
	void (*run)(void);
} cases[256];
static size_t nr_cases;

void test_register(const char *name, void (*run)(void))
{
	CHECK(nr_cases < ARRAY_SIZE(cases));
	cases[nr_cases].name = name;
	cases[nr_cases++].run = run;
}

int main(int argc, char **argv)
{
	bool list = argc == 2 && !strcmp(argv[1], "--list");

	if (argc != 2)
		fail("usage: %s --list | CASE", argv[0]);
	setlinebuf(stdout);
	for (size_t i = 0; i < nr_cases; i++) {
		if (list) {
			puts(cases[i].name);
		} else if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	if (!list)
		fail("no case named %s", argv[1]);
	return 0;
}
