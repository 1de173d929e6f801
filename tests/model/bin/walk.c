// SPDX-License-Identifier: GPL-2.0
/* walk KIB TIMES: loads a byte from each line of that much memory, so many times over. */
#include "test.h"

static ATTRIBUTE(noipa) void walk(const char *memory, size_t size)
{
	for (size_t at = 0; at < size; at += 64)
		asm volatile("" : : "r"(memory[at]));
}

int main(int argc, char **argv)
{
	size_t size;
	char *memory;

	CHECK_EQ(argc, 3);
	size = parse_number(argv[1]) << 10;
	memory = calloc(size, 1);
	for (u64 times = parse_number(argv[2]); times; times--)
		walk(memory, size);
	return 0;
}
