/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of libnhm-uncore over page faults, which any machine can count. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <assert.h>
#include <dirent.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libnhm-uncore/nhm-uncore.h"

#define FAULTS	"page-faults:u"
#define THREADS	8

struct test_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name)	{ #name, name }

/* Exactly that many faults: the sanitizer would add some of its own. */
static __attribute((no_sanitize_address)) void touch(size_t pages)
{
	size_t size = getpagesize();
	char *memory = mmap(NULL, pages * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, pages * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * size] = 1;
	munmap(memory, pages * size);
}

/* Code and stack that are used for the first time fault too. */
static inline void expect(struct nhm_region *of, double faults, size_t passes, enum nhm_quality quality)
{
	struct nhm_values *values = nhm_read(of);
	const struct nhm_value *value = nhm_values_at(values, 0);

	assert(!strcmp(value->name, FAULTS) && value->socket == -1 && value->quality == quality);
	assert(nhm_values_passes(values) == passes);
	assert(faults ? value->value >= faults && value->value < faults * 1.05 : isnan(value->value));
	nhm_values_free(values);
}

static inline void failed_with(bool failed, int code, const char *words)
{
	assert(failed && nhm_error_code() == code && strstr(nhm_error_message(), words));
}

static inline void in_threads(void *(*run)(void *), int nr)
{
	pthread_t thread[THREADS];

	for (int i = 0; i < nr; i++)
		assert(!pthread_create(&thread[i], NULL, run, NULL));
	for (int i = 0; i < nr; i++)
		pthread_join(thread[i], NULL);
}

static inline int open_files(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int nr = 0;

	while (readdir(folder))
		nr++;
	closedir(folder);
	return nr;
}

static inline int run_case(const struct test_case *each, const char *name)
{
	while (name && each->name && strcmp(name, each->name))
		each++;
	if (!name || !each->name)
		return 2;
	each->run();
	return 0;
}

#endif
