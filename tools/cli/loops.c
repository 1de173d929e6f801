// SPDX-License-Identifier: GPL-2.0
/* Small loops whose effect on a CPU and its memory is known, and the memory that they run over. */
#include <linux/mempolicy.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/loops.h"
#include "cli/process.h"
#include "lib/plan/target.h"

#define TIMES_THE_CACHES	4

/* Most of Arm's servers do not list their last cache, and a guest's may be made up. */
#define UNLISTED_CACHE		(64 << 20)

/* Knuth's generator. Modulo any power of two, it visits each number once before it repeats. */
#define MULTIPLIER		6364136223846793005ULL
#define INCREMENT		1442695040888963407ULL

/* Each loop stays one function of its own name, and is tight in a build for debugging too. */
#ifdef __clang__
#define LOOP			__attribute((__noinline__))
#else
#define LOOP			__attribute((__noipa__, __optimize__("O2")))
#endif

/* The compiler must have @value in a register here, and knows nothing of it afterwards. */
#define HIDE(value)		({ asm volatile("" : "+r"(value)); })

bool move_to(int cpu)
{
	cpu_set_t *set = must(CPU_ALLOC(cpu + 1));
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	moved = !sched_setaffinity(0, size, set);
	CPU_FREE(set);
	return moved;
}

uint64_t cpu_time_ns(void)
{
	return this_machine()->ops->clock(this_machine(), CLOCK_PROCESS_CPUTIME_ID);
}

struct ids usable_cpus(void)
{
	struct ids online __free(ids) = online_cpus(this_machine());
	char *status __free(text) = read_text("/proc/self/status");
	char *line = status ? strstr(status, "Cpus_allowed_list:") : NULL;
	struct ids allowed __free(ids) = {};
	struct ids usable = {};

	if (line) {
		strsep(&line, "\t");
		allowed = parse_cpus(strsep(&line, "\n"));
	}
	for (size_t i = 0; i < online.nr; i++)
		if (ids_has(&allowed, online.id[i]))
			ids_add(&usable, online.id[i]);
	return usable;
}

/* Some caches hold nothing of the level below, so all levels add up. */
size_t beyond_caches(const struct ids *cpus)
{
	struct names seen __free(names) = {};
	bool has_last_level = false;
	size_t bytes = 0;

	for (size_t i = 0; i < cpus->nr; i++) {
		char *folder __free(text) = format(CPU_DIR "/cpu%d/cache", cpus->id[i]);
		struct names caches __free(names) = read_folder("%s", folder);

		for (size_t j = 0; j < caches.nr; j++) {
			char *size __free(text) = read_text("%s/%s/size", folder, caches.name[j]);
			char *users __free(text) = read_text("%s/%s/shared_cpu_list", folder,
							     caches.name[j]);
			char *key __free(text) = format("%s %s", caches.name[j], users ?: "");

			if (!size || names_has(&seen, key))
				continue;
			names_add_copy(&seen, key);
			bytes += (size_t)atol(size) << 10;
			has_last_level |= read_number(0, "%s/%s/level", folder, caches.name[j]) >= 3;
		}
	}
	if (!has_last_level || this_processor()->hypervisor)
		bytes = MAX(bytes, UNLISTED_CACHE);
	return TIMES_THE_CACHES * bytes;
}

/* The number after @key in @text, which may be NULL; otherwise 0. */
static double number_after(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? atof(line + strlen(key)) : 0;
}

/* What the limits of this process's cgroups leave, with cgroup 2. Cached files can make way. */
static double room_in_cgroups(void)
{
	char *list __free(text) = read_text("/proc/self/cgroup");
	char *mount __free(text) = cgroup_mount(this_machine());
	char *path = list && mount ? strstr(list, "0::/") : NULL;
	double room = INFINITY;

	for (char *end = path ? strchrnul(path, '\n') : NULL; end; end = strrchr(path, '/')) {
		char *stat __free(text) = NULL;
		long limit;

		*end = '\0';
		limit = read_number(0, "%s%s/memory.max", mount, path + strlen("0::"));
		stat = read_text("%s%s/memory.stat", mount, path + strlen("0::"));
		if (limit > 0)
			room = MIN(room, limit - number_after(stat, "anon "));
	}
	return room;
}

bool memory_suffices(size_t size)
{
	char *text __free(text) = read_text("/proc/meminfo");

	return size <= fmin(1024 * number_after(text, "MemAvailable:"), room_in_cgroups()) / 2;
}

int buffer_map(struct buffer *buffer, size_t size)
{
	char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return -errno;
	*buffer = (struct buffer){ start, size };

	/* Both are wishes: a kernel may have neither NUMA nor huge pages. */
	syscall(SYS_mbind, start, size, MPOL_LOCAL, NULL, 0, 0);
	madvise(start, size, MADV_HUGEPAGE);
	/* Pages with the same content might be merged. */
	for (size_t at = 0, page = getpagesize(); at < size; at += page)
		*(char **)(start + at) = start + at;
	return 0;
}

void free_buffer(struct buffer *buffer)
{
	if (buffer->start)
		munmap(buffer->start, buffer->size);
	*buffer = (struct buffer){};
}

LOOP void loop_read(const char *start, size_t size)
{
	for (const char *line = start; line < start + size; line += LINE_BYTES) {
		uint64_t word = *(const uint64_t *)line;

		HIDE(word);
	}
}

LOOP void loop_update(char *start, size_t size)
{
	for (char *line = start; line < start + size; line += LINE_BYTES) {
		uint64_t word = *(uint64_t *)line + 1;

		HIDE(word);
		*(uint64_t *)line = word;
	}
}

/* The generator's cycle is a power of two long. Its numbers past the last line are left out. */
void link_lines(const struct buffer *buffer)
{
	size_t nr = buffer->size / LINE_BYTES, mask = 1;

	while (mask < nr - 1)
		mask = 2 * mask + 1;
	for (size_t i = 0; i < nr; i++) {
		size_t next = i;

		do {
			next = (next * MULTIPLIER + INCREMENT) & mask;
		} while (next >= nr);
		*(char **)(buffer->start + i * LINE_BYTES) = buffer->start + next * LINE_BYTES;
	}
}

LOOP void *loop_chase(void *line, uint64_t steps)
{
	while (steps--) {
		line = *(void **)line;
		HIDE(line);
	}
	return line;
}

LOOP void loop_branch(uint64_t steps)
{
	uint64_t random = steps, taken = 0;

	while (steps--) {
		random = random * MULTIPLIER + INCREMENT;
		/* The statement inside keeps this from becoming a conditional move. */
		if ((int64_t)random < 0) {
			taken++;
			HIDE(taken);
		}
	}
}

/* In floating point, since older CPUs divide whole numbers in long runs of microcode. */
LOOP void loop_divide(uint64_t steps)
{
	/* Round numbers would let the divider finish early. */
	double value = steps + M_E;

	while (steps--)
		value = M_PI / value;
	asm volatile("" : : "r"(value));
}

#define EIGHT_TIMES(work)	({ work; work; work; work; work; work; work; work; })

LOOP void loop_add(uint64_t steps)
{
	uint64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, one = 1;

	HIDE(one);
	while (steps--)
		EIGHT_TIMES(({
			a += one, b += one, c += one, d += one, e += one, f += one, g += one, h += one;
			asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g),
				     "+r"(h));
		}));
}
