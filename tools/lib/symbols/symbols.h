/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for addresses of code: from ELF files, perf-PID.map and /proc/kallsyms.
 *
 * While the tasks run, symbols_add() opens the file behind each mapping, and reads nothing. After
 * the run, symbols_resolve() names each distinct address. Files are parsed in a child process
 * without privileges, so a damaged or hostile one can cost only its own names.
 */
#ifndef NHM_SYMBOLS_H
#define NHM_SYMBOLS_H

#include <sys/types.h>

#include "lib/util/util.h"

#define SYMBOLS_BUILD_ID_MAX	20

/* Objects that always exist. An offset in them is the address itself. */
#define SYMBOLS_KERNEL		0
#define SYMBOLS_UNKNOWN		1	/* for an address in no known mapping */

/* An executable mapping, as PERF_RECORD_MMAP2 or /proc/PID/maps gives it. What is unknown is 0. */
struct symbols_mapping {
	pid_t pid;
	uint64_t start, length, pgoff;	/* all in bytes */
	const char *path;		/* as given: also "//anon", "", "[vdso]" or "... (deleted)" */
	uint32_t major, minor;
	uint64_t inode, generation;
	uint8_t build_id[SYMBOLS_BUILD_ID_MAX];
	size_t build_id_size;
	uint64_t time_ns;		/* when it was mapped, by CLOCK_MONOTONIC */
};

/* An address in the mapping is at offset (address - @bias) in the object. */
struct symbols_ref {
	size_t object;
	uint64_t bias;
	/* Generated code is named for each process, so add the mapping again for a forked child. */
	bool per_process;
};

/* Its texts are printable UTF-8, and last until symbols_free(). Equal texts are one pointer. */
struct symbols_frame {
	/* Demangled. Without a name, as in "libc.so.6+0x27240": its start if known, else the offset. */
	const char *function;
	const char *mangled;	/* as in the object; NULL if it has no name */
	const char *file;	/* NULL if unknown */
	unsigned int line;	/* 0 if unknown; in an outer frame, the line of the inlined call */
};

struct symbols_address {
	size_t object;
	uint64_t offset;	/* for a return address, the caller has taken 1 off */

	/* The results, which last until symbols_free(). */
	const char *path;	/* of the object, or "[kernel]", "[MODULE]", "[vdso]", "[jit]", "[unknown]" */
	/* At least one, innermost first. All but the last are inlined calls. */
	const struct symbols_frame *frames;
	size_t nr_frames;
};

enum symbols_detail {
	SYMBOLS_FUNCTIONS,	/* from symbol tables alone, which is much quicker */
	SYMBOLS_LINES,		/* also files, lines and inlined calls, from DWARF */
};

struct symbols;

/* Call it before the run starts: a perf-PID.map that is older than its process is not believed. */
struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/*
 * Call it as soon as the mapping is known, as a container's or a deleted file can be opened only
 * while the task lives. A file is one object, and holds one descriptor, however many tasks map it.
 */
struct symbols_ref symbols_add(struct symbols *symbols, const struct symbols_mapping *mapping);

/*
 * Fills in the results of @nr addresses, in any order. It forks once for each object among them, so
 * give it all at once. It can be called again. It fails only if memory runs out.
 */
int symbols_resolve(struct symbols *symbols, struct symbols_address *addresses, size_t nr,
		    enum symbols_detail detail);

/*
 * After that: why some of an object's addresses got no name, or NULL. It is a few words that follow
 * the path and a colon, as in "the file was replaced after it was mapped".
 */
const char *symbols_trouble(const struct symbols *symbols, size_t object);

#endif /* NHM_SYMBOLS_H */
