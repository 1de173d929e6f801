/* SPDX-License-Identifier: GPL-2.0 */
/* Small loops whose effect on a CPU and its memory is known, and the memory that they run over. */
#ifndef NHM_LOOPS_H
#define NHM_LOOPS_H

#include "lib/util/ids.h"

/* The loops touch one word in this many bytes. No CPU here has a shorter cache line. */
#define LINE_BYTES	64

struct buffer {
	char *start;
	size_t size;
};

/* Moves the calling thread to @cpu. */
bool move_to(int cpu);

/* Of all threads of this process. */
uint64_t cpu_time_ns(void);

/* Those of the online CPUs that this process may move to. */
struct ids usable_cpus(void);

/* A size that is several times the caches that @cpus can fill. */
size_t beyond_caches(const struct ids *cpus);

/* Whether that many bytes can be taken without pressing other programs. */
bool memory_suffices(size_t size);

/* Memory of the calling CPU's node, already touched. Returns 0 or a negative errno. */
int buffer_map(struct buffer *buffer, size_t size);
void free_buffer(struct buffer *buffer);

/* Each reads every line once. The second also changes it, so that it is written back. */
void loop_read(const char *start, size_t size);
void loop_update(char *start, size_t size);

/* Links the lines of @buffer into one cycle, in a scattered order. */
void link_lines(const struct buffer *buffer);

/* Follows that many links, each of which waits for the one before. Returns where it got to. */
void *loop_chase(void *line, uint64_t steps);

/* In each step: a branch that goes either way at random; a division that waits for the last one. */
void loop_branch(uint64_t steps);
void loop_divide(uint64_t steps);

/* In each step, additions in eight independent chains. */
#define ADDITIONS_IN_A_STEP	64
void loop_add(uint64_t steps);

#endif /* NHM_LOOPS_H */
