/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One object's addresses, as the readers of each kind of file see them. The readers run in a worker
 * that ends with them, so they need not free or close anything.
 */
#ifndef NHM_SYMBOLS_LOOKUP_H
#define NHM_SYMBOLS_LOOKUP_H

#include "lib/symbols/object.h"
#include "lib/symbols/worker.h"

struct lookup {
	const struct code_object *object;
	const uint64_t *offsets;	/* ascending */
	size_t nr;
	enum symbols_detail detail;

	struct worker *worker;
	struct map texts, functions;	/* the numbers of those that have been written */
};

/* What a worker writes. Texts are numbered from 1 as they come, and 0 stands for none. */
struct lookup_answer {
	enum { LOOKUP_TEXT, LOOKUP_FRAME, LOOKUP_MODULE, LOOKUP_WITHIN, LOOKUP_TROUBLE } kind;
	uint32_t length;	/* of the text that follows, with its NUL */
	uint64_t index;		/* of the offset */
	uint32_t text;		/* the function, the module or the trouble */
	uint32_t mangled, file, line;
	uint64_t within;
};

/* The frames of one offset follow each other, innermost first. @name and @file may be NULL. */
void lookup_frame(struct lookup *lookup, size_t index, const char *name, const char *file,
		  unsigned int line);
void lookup_module(struct lookup *lookup, size_t index, const char *module);
/* The offset is so many @bytes into a function without a name. */
void lookup_within(struct lookup *lookup, size_t index, uint64_t bytes);
void lookup_trouble(struct lookup *lookup, const char *text);

/* The index of the first of the ascending @values that is not below @value, or @nr. */
size_t first_not_below(const uint64_t *values, size_t nr, uint64_t value);

#define for_each_within(i, values, nr, start, end) \
	for (size_t i = first_not_below(values, nr, start); i < (nr) && (values)[i] < (end); i++)

void lookup_in_elf(struct lookup *lookup);
void lookup_in_kallsyms(struct lookup *lookup);
void lookup_in_perf_map(struct lookup *lookup);

#endif /* NHM_SYMBOLS_LOOKUP_H */
