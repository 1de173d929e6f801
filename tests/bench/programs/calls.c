// SPDX-License-Identifier: GPL-2.0
/*
 * calls compute|fault N: the program that host-profile samples. N times it goes down one of 4,096
 * paths through 64 functions, and there computes for a while or makes one page fault.
 * It prints the seconds that this took, and when it ended.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define NR_PATHS	4096
#define DEPTH		16
#define NR_FUNCTIONS	64
#define NR_PAGES	256
#define PAGE		4096

static void (*function[NR_FUNCTIONS])(uint64_t path, int depth);
static char *pages;
static bool faults;

static inline uint64_t next(uint64_t path)
{
	return path * 6364136223846793005ULL + 1442695040888963407ULL;
}

static __always_inline void step(uint64_t path, int depth)
{
	static unsigned int touched;

	if (depth) {
		function[(path >> 32) % NR_FUNCTIONS](next(path), depth - 1);
	} else if (faults) {
		pages[touched++ % NR_PAGES * PAGE] = 1;
		if (touched % NR_PAGES == 0)
			madvise(pages, NR_PAGES * PAGE, MADV_DONTNEED);
	} else {
		for (int i = 0; i < 1000; i++) {
			path = next(path);
			asm volatile("" : "+r"(path));
		}
	}
}

/* host-profile writes it: each function is one step(). */
#include "functions.h"

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	double start = seconds(CLOCK_MONOTONIC);

	pages = mmap(NULL, NR_PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (argc != 3 || pages == MAP_FAILED)
		return 2;
	faults = !strcmp(argv[1], "fault");
	for (long i = atol(argv[2]); i; i--)
		step(next(next(i % NR_PATHS)), DEPTH);
	printf("%f %f\n", seconds(CLOCK_MONOTONIC) - start, seconds(CLOCK_REALTIME));
	return 0;
}
