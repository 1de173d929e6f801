/* SPDX-License-Identifier: GPL-2.0 */
/* Messages, memory, small files and the loose matching of names. */
#ifndef NHM_UTIL_H
#define NHM_UTIL_H

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(text, first)	__attribute((__format__(printf, text, first)))
#define __free(kind)		__attribute__((__cleanup__(free_##kind)))

#define UTF8_BOM	"\xef\xbb\xbf"

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* What is wrong with some input, and at which byte of it. */
struct problem {
	const char *source;	/* the text that @offset is in, or NULL if it has no place */
	const char *path;	/* the file that holds @source, or NULL */
	size_t offset;
	char text[512];
};

/* These return -1, for the caller to pass on. */
#define fail(problem, ...)	fail_at(problem, 0, __VA_ARGS__)
__printf(3, 4) int fail_at(struct problem *problem, size_t offset, const char *fmt, ...);
#define no_memory(problem)	fail(problem, "out of memory")
int suggest(struct problem *problem, const char *name);

/* The message, after the file, line and column, and above the line with a caret under the place. */
char *problem_text(const struct problem *problem);

/*
 * Each program defines this. The command exits. The library notes it and returns, and later throws
 * the result of the whole call away. So code that it uses need only get past a NULL unharmed.
 */
void out_of_memory(void);

/* These call that when memory runs out, and then give NULL. */
void *must(void *allocation);
__printf(1, 2) char *format(const char *fmt, ...);

/* Adds an item to the text at @list, which may be NULL, after @separator if it is not the first. */
__printf(3, 4) void list_append(char **list, const char *separator, const char *fmt, ...);

#define new_array(array, nr)	((array) = must(calloc((nr) ?: 1, sizeof(*(array)))))

/* Adds a zeroed element to the array at @array, which only this has allocated, and returns it. */
void *grow(void *array, size_t *nr, size_t size);
#define append(array, nr)	((typeof(array))grow(&(array), &(nr), sizeof(*(array))))

/* The same with a value. Returns whether there was room. */
#define push(array, nr, ...) ({					\
	typeof(*(array)) value_ = __VA_ARGS__;			\
	typeof(array) slot_ = append(array, nr);		\
								\
	slot_ && (*slot_ = value_, true);			\
})

/* Leaves @text as it is if there is no room. */
static inline bool resize(char **text, size_t size)
{
	char *larger = must(realloc(*text, size));

	*text = larger ?: *text;
	return larger;
}

static inline bool has_text(const char *text)
{
	return text && *text;
}

/* NULL is the same as an empty text. */
static inline bool same_text(const char *a, const char *b)
{
	return a == b || !strcmp(a ?: "", b ?: "");
}

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static inline void free_text(char **text)
{
	free(*text);
}

static inline void free_array(void *array)
{
	free(*(void **)array);
}

struct names {
	char **name;
	size_t nr;
};

void free_names(struct names *names);

/* Takes over @name. */
static inline void names_add(struct names *names, char *name)
{
	if (!name || !push(names->name, names->nr, name))
		free(name);
}

static inline void names_add_copy(struct names *names, const char *name)
{
	names_add(names, must(strdup(name)));
}

/* The index of @text among @nr others, or -1. */
int find_text(const char *text, const char * const *texts, size_t nr);

static inline bool names_has(const struct names *names, const char *name)
{
	return find_text(name, (const char * const *)names->name, names->nr) >= 0;
}

/* The items of a list with any of @separators between them, trimmed, without empty ones. */
struct names split(const char *list, const char *separators);

/* The entries of a folder in natural order, without hidden ones; none if it cannot be read. */
__printf(1, 2) struct names read_folder(const char *fmt, ...);

/* A file's text without trailing white space, or NULL with errno set. */
__printf(1, 2) char *read_text(const char *fmt, ...);
__printf(2, 3) long read_number(long otherwise, const char *fmt, ...);
__printf(1, 2) bool file_exists(const char *fmt, ...);

/* Passes over a negative @fd, such as the result of a failed open. */
void close_fd(int fd);

/* One write, as sysfs wants it. Returns 0 or a negative errno. */
__printf(2, 3) int write_text(const char *text, const char *fmt, ...);

/*
 * Readers see the old file or the new one, never a part. It keeps its mode, and its owner where
 * that is allowed. Returns 0 or a negative errno.
 */
int replace_file(const char *path, const char *text);

/* The same with what @fill writes. If that fails, it sets errno and returns a negative number. */
int replace_file_by(const char *path, int (*fill)(int fd, const void *data), const void *data);

/* This, and the functions below that copy a text, pass a NULL on. */
char *trim(char *text);

/* How many bytes at the start of @text are UTF-8, which JSON and Prometheus demand. */
size_t utf8_length(const char *text);

/* A copy of @text with '?' for each byte that is not UTF-8. */
char *as_utf8(const char *text);

/* A copy of @text that a terminal shows and does not obey: a control character becomes '?'. */
char *printable(const char *text);

/* All of @text, as decimal or as hexadecimal after 0x. */
bool parse_u64(const char *text, uint64_t *value);

/* In names, letter case does not matter and '.', '-' and '_' are the same. */
char *fold_name(const char *name);
bool same_name(const char *a, const char *b);

/* For fnmatch() on folded names. Without wildcards in @text, any part of a name will do. */
char *name_pattern(const char *text);

/* Finds which of the names offered is closest to a misspelt one. */
struct nearest {
	const char *wanted;
	size_t distance;
	char best[192];
};

/* @spelling, if given, is what to suggest in place of @name. */
void nearest_offer(struct nearest *nearest, const char *name, const char *spelling);

uint64_t now_ns(void);

#endif /* NHM_UTIL_H */
