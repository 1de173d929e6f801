// SPDX-License-Identifier: GPL-2.0
/*
 * generated ROUNDS: counts down in a function of the program, and then in a copy of that, which it
 * names in perf-PID.map as a JIT compiler does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CODE_SIZE	256

static void count_down(long rounds)
{
	for (; rounds; rounds--)
		asm volatile(".rept 8; nop; .endr");
}

int main(int argc, char **argv)
{
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void (*run)(long rounds) = count_down;
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (argc != 2 || code == MAP_FAILED || !map)
		return 1;
	fprintf(map, "%lx %x JS:*loop app.js:7\n", (unsigned long)code, CODE_SIZE);
	fclose(map);
	memcpy(code, count_down, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);

	/* Keeps the compiler from inlining the first call. */
	asm("" : "+r"(run));
	run(atol(argv[1]));
	run = (void *)code;
	run(atol(argv[1]));
	return 0;
}
