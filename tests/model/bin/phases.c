// SPDX-License-Identifier: GPL-2.0
/*
 * phases [-l US,US,US] [-s SEED] [-t THREADS] MS
 *
 * For MS milliseconds, runs wait_for_memory(), mispredict() and compute() in turn, for
 * 200 us each or as -l says. A length of 0 leaves a function out. With a seed, each call
 * is up to a quarter longer or shorter. tests/lib/rates.sh gives them their rates.
 */
#include <pthread.h>

#include "test.h"

#define MAX_THREADS	64

/* A microsecond, with the loop's own two instructions, at 4 ns for each. */
#define RUN_FOR(us)						\
	do {							\
		for (unsigned int left = (us); left; left--)	\
			asm volatile(".rept 248; nop; .endr");	\
	} while (0)

static unsigned int lengths[] = { 200, 200, 200 }, seed;
static u64 end_ns;

static ATTRIBUTE(noipa) void wait_for_memory(unsigned int us)
{
	emu_entered(wait_for_memory);
	RUN_FOR(us);
}

static ATTRIBUTE(noipa) void mispredict(unsigned int us)
{
	emu_entered(mispredict);
	RUN_FOR(us);
}

static ATTRIBUTE(noipa) void compute(unsigned int us)
{
	emu_entered(compute);
	RUN_FOR(us);
}

static ATTRIBUTE(noipa) void *alternate(void *thread)
{
	void (*const functions[])(unsigned int) = { wait_for_memory, mispredict, compute };
	unsigned int state = seed + (long)thread;

	while (now_ns() < end_ns) {
		for (int i = 0; i < ARRAY_SIZE(functions); i++) {
			unsigned int percent = seed ? 75 + rand_r(&state) % 51 : 100;

			if (lengths[i])
				functions[i](lengths[i] * percent / 100);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	long nr_threads = 1;
	int option;

	while ((option = getopt(argc, argv, "l:s:t:")) != -1) {
		if (option == 'l')
			CHECK_EQ(sscanf(optarg, "%u,%u,%u", lengths, lengths + 1, lengths + 2), 3);
		else if (option == 's')
			seed = parse_number(optarg);
		else if (option == 't')
			nr_threads = parse_number(optarg);
		else
			return 2;
	}
	CHECK_EQ(argc, optind + 1);
	CHECK_RANGE(nr_threads, 1, MAX_THREADS);
	end_ns = now_ns() + parse_number(argv[optind]) * 1000000;

	for (long i = 1; i < nr_threads; i++)
		CHECK_EQ(pthread_create(&threads[i], NULL, alternate, (void *)i), 0);
	alternate(NULL);
	for (long i = 1; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
