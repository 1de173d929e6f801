// SPDX-License-Identifier: GPL-2.0
/*
 * faults MS [THREADS [SPIN_US]]: each thread alternates between faulty(), which makes page faults,
 * and innocent(), which makes none, for MS milliseconds of its CPU time. A call lasts about 60 us,
 * or for innocent() as long as SPIN_US says.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE	4096
#define PAGES	4096
#define CALL_US	60

#define __apart	__attribute__((noipa))

static long length_ms, spin_us = CALL_US;

static long now_us(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static __apart size_t faulty(char *pages, size_t next)
{
	long end = now_us(CLOCK_MONOTONIC) + CALL_US;

	do
		pages[next++ * PAGE] = 1;
	while (next < PAGES && now_us(CLOCK_MONOTONIC) < end);
	return next;
}

static __apart void innocent(void)
{
	long end = now_us(CLOCK_MONOTONIC) + spin_us;

	do {
		for (int i = 0; i < 5000; i++)
			asm volatile("");
	} while (now_us(CLOCK_MONOTONIC) < end);
}

static __apart void *alternate(void *unused)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * PAGE, MADV_NOHUGEPAGE);
	do {
		for (size_t next = 0; next < PAGES; innocent())
			next = faulty(pages, next);
		madvise(pages, PAGES * PAGE, MADV_DONTNEED);
	} while (now_us(CLOCK_THREAD_CPUTIME_ID) < length_ms * 1000);
	return NULL;
}

int main(int argc, char **argv)
{
	int nr = argc > 2 ? atoi(argv[2]) : 1;
	pthread_t threads[nr];

	length_ms = atol(argv[1]);
	if (argc > 3)
		spin_us = atol(argv[3]);
	for (int i = 1; i < nr; i++)
		pthread_create(&threads[i], NULL, alternate, NULL);
	alternate(NULL);
	for (int i = 1; i < nr; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
