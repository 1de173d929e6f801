// SPDX-License-Identifier: GPL-2.0
/* Messages, memory, small files and the loose matching of names. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/util/util.h"

/* Longer than any real name; bounds the work of comparing two. */
#define NEAREST_MAX	128

/* How much of a long line a message shows, on each side of the place. */
#define EXCERPT_BYTES	100

int fail_at(struct problem *problem, size_t offset, const char *fmt, ...)
{
	va_list args;

	problem->source = NULL;
	problem->path = NULL;
	problem->offset = offset;
	va_start(args, fmt);
	vsnprintf(problem->text, sizeof(problem->text), fmt, args);
	va_end(args);
	return -1;
}

int suggest(struct problem *problem, const char *name)
{
	size_t used = strlen(problem->text);

	if (*name)
		snprintf(problem->text + used, sizeof(problem->text) - used,
			 "; did you mean '%s'?", name);
	return -1;
}

char *problem_text(const struct problem *problem)
{
	char *message __free(text) = printable(problem->text);
	char *path __free(text) = printable(problem->path ?: "");
	char *excerpt __free(text) = NULL;
	char *shown __free(text) = NULL;
	char margin[EXCERPT_BYTES + 1] = "";
	const char *line = problem->source, *at;
	int number = 1, column = 1;

	if (!message || !path)
		return NULL;
	if (!line)
		return must(strdup(message));
	at = line + strnlen(line, problem->offset);
	for (const char *c = line; c < at; c++) {
		column += (*c & 0xc0) != 0x80;
		if (*c == '\n') {
			line = c + 1;
			number++;
			column = 1;
		}
	}
	if (at - line > EXCERPT_BYTES)
		line = at - EXCERPT_BYTES;
	excerpt = must(strndup(line, MIN(strcspn(line, "\r\n"), 2 * EXCERPT_BYTES)));
	shown = printable(excerpt);
	if (!shown)
		return NULL;
	for (char *out = margin; line < at; line++)
		if ((*line & 0xc0) != 0x80)
			*out++ = *line == '\t' ? '\t' : ' ';

	if (*path)
		return format("%s:%d:%d: %s\n  %s\n  %s^", path, number, column, message, shown,
			      margin);
	return format("%s\n  %s\n  %s^", message, shown, margin);
}

void *must(void *allocation)
{
	if (!allocation)
		out_of_memory();
	return allocation;
}

static __printf(1, 0) char *vformat(const char *fmt, va_list args)
{
	char *text;

	return must(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

/* The string that a function's last parameter and its variable arguments make. */
#define FORMAT_ARGS(fmt) ({			\
	va_list args;				\
	char *result;				\
						\
	va_start(args, fmt);			\
	result = vformat(fmt, args);		\
	va_end(args);				\
	result;					\
})

char *format(const char *fmt, ...)
{
	return FORMAT_ARGS(fmt);
}

void list_append(char **list, const char *separator, const char *fmt, ...)
{
	char *item __free(text) = FORMAT_ARGS(fmt);
	char *before __free(text) = *list;

	*list = item ? format("%s%s%s", before ?: "", has_text(before) ? separator : "", item) : NULL;
}

void *grow(void *array, size_t *nr, size_t size)
{
	char *elements;

	memcpy(&elements, array, sizeof(elements));
	/* The room doubles whenever the length reaches a power of two. */
	if (powerof2(*nr))
		elements = must(reallocarray(elements, *nr ? 2 * *nr : 1, size));
	if (!elements)
		return NULL;
	memcpy(array, &elements, sizeof(elements));
	return memset(elements + (*nr)++ * size, 0, size);
}

void free_names(struct names *names)
{
	while (names->nr)
		free(names->name[--names->nr]);
	free(names->name);
	names->name = NULL;
}

int find_text(const char *text, const char * const *texts, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (!strcmp(text, texts[i]))
			return i;
	return -1;
}

struct names split(const char *list, const char *separators)
{
	char *copy __free(text) = must(strdup(list ?: ""));
	struct names items = {};

	for (char *rest = copy; rest;) {
		const char *item = trim(strsep(&rest, separators));

		if (*item)
			names_add_copy(&items, item);
	}
	return items;
}

struct names read_folder(const char *fmt, ...)
{
	char *path __free(text) = FORMAT_ARGS(fmt);
	struct dirent **entries = NULL;
	int nr = path ? scandir(path, &entries, NULL, versionsort) : 0;
	struct names names = {};

	if (nr < 0 && errno == ENOMEM)
		out_of_memory();
	for (int i = 0; i < nr; i++) {
		if (entries[i]->d_name[0] != '.')
			names_add_copy(&names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return names;
}

static char *read_path(const char *path)
{
	FILE *file = path ? fopen(path, "re") : NULL;
	char *text = NULL;
	size_t size = 0;
	ssize_t length;
	int error;

	if (!file)
		return errno == ENOMEM ? must(NULL) : NULL;
	length = getdelim(&text, &size, '\0', file);
	error = ferror(file) || (length < 0 && !feof(file)) ? errno : 0;
	if (error == ENOMEM)
		out_of_memory();
	fclose(file);
	if (length < 0 || error) {
		free(text);
		errno = error;
		return error ? NULL : must(strdup(""));
	}
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

char *read_text(const char *fmt, ...)
{
	char *path __free(text) = FORMAT_ARGS(fmt);

	return read_path(path);
}

long read_number(long otherwise, const char *fmt, ...)
{
	char *path __free(text) = FORMAT_ARGS(fmt);
	char *text __free(text) = read_path(path);
	char *end;
	long value;

	if (!text)
		return otherwise;
	value = strtol(text, &end, 10);
	return end == text || *end ? otherwise : value;
}

bool file_exists(const char *fmt, ...)
{
	char *path __free(text) = FORMAT_ARGS(fmt);

	return path && !access(path, F_OK);
}

void close_fd(int fd)
{
	if (fd >= 0)
		close(fd);
}

int write_text(const char *text, const char *fmt, ...)
{
	char *path __free(text) = FORMAT_ARGS(fmt);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return -errno;
	ret = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

int replace_file_by(const char *path, int (*fill)(int fd, const void *data), const void *data)
{
	char *draft __free(text) = format("%s.XXXXXX", path);
	mode_t mask = umask(0);
	struct stat old;
	int fd, ret = 0;

	umask(mask);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (stat(path, &old))
		old.st_mode = 0666 & ~mask;
	/* What the old file's group could do is not for another group. */
	else if (fchown(fd, old.st_uid, old.st_gid) && fchown(fd, -1, old.st_gid))
		old.st_mode &= ~0070 | (old.st_mode & 0007) << 3;
	if (fill(fd, data) < 0 || fchmod(fd, old.st_mode & 0777))
		ret = -errno;
	if (close(fd) && !ret)
		ret = -errno;
	if (!ret && rename(draft, path))
		ret = -errno;
	if (ret)
		unlink(draft);
	return ret;
}

static int fill_with_text(int fd, const void *text)
{
	return dprintf(fd, "%s", (const char *)text);
}

int replace_file(const char *path, const char *text)
{
	return replace_file_by(path, fill_with_text, text);
}

char *trim(char *text)
{
	size_t length;

	if (!text)
		return NULL;
	while (isspace((unsigned char)*text))
		text++;
	length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

size_t utf8_length(const char *text)
{
	char *in = (char *)text;
	iconv_t decoder;
	size_t left;

	while (*in && isascii(*in))
		in++;
	if (!*in)
		return in - text;

	decoder = iconv_open("WCHAR_T", "UTF-8");
	if (decoder == (iconv_t)-1) {
		out_of_memory();
		return strlen(text);
	}
	for (left = strlen(in); left;) {
		char wide[256], *out = wide;
		size_t room = sizeof(wide);

		if (iconv(decoder, &in, &left, &out, &room) == (size_t)-1 && errno != E2BIG)
			break;
	}
	iconv_close(decoder);
	return in - text;
}

char *as_utf8(const char *text)
{
	char *copy = text ? must(strdup(text)) : NULL;

	if (!copy)
		return NULL;
	for (char *c = copy + utf8_length(copy); *c; c += utf8_length(c))
		*c = '?';
	return copy;
}

char *printable(const char *text)
{
	char *copy = as_utf8(text), *out = copy;

	if (!copy)
		return NULL;
	for (const unsigned char *c = (unsigned char *)copy; *c; c++) {
		/* U+0080 to U+009F are controls too. */
		bool c1 = c[0] == 0xc2 && c[1] < 0xa0;

		*out++ = c1 || (*c < ' ' && *c != '\t') || *c == 0x7f ? '?' : *c;
		c += c1;
	}
	*out = '\0';
	return copy;
}

bool parse_u64(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

static char fold(char c)
{
	return c == '.' || c == '-' ? '_' : tolower((unsigned char)c);
}

char *fold_name(const char *name)
{
	char *folded = name ? must(strdup(name)) : NULL;

	for (char *c = folded; c && *c; c++)
		*c = fold(*c);
	return folded;
}

bool same_name(const char *a, const char *b)
{
	while (*a && fold(*a) == fold(*b))
		a++, b++;
	return !*a && !*b;
}

char *name_pattern(const char *text)
{
	char *folded __free(text) = fold_name(text);

	return format(strpbrk(folded, "*?[") ? "%s" : "*%s*", trim(folded));
}

/* Levenshtein's distance, or anything above @most. @b has at most NEAREST_MAX characters. */
static size_t edit_distance(const char *a, const char *b, size_t most)
{
	size_t row[NEAREST_MAX + 1], length = strlen(b), least = 0;
	char folded[NEAREST_MAX];

	if (strlen(a) > length + most || length > strlen(a) + most)
		return most + 1;
	for (size_t j = 0; j < length; j++)
		folded[j] = fold(b[j]);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a && least <= most; a++) {
		size_t diagonal = row[0]++;
		char letter = fold(*a);

		least = row[0];
		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal + (letter != folded[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
			least = MIN(least, row[j]);
		}
	}
	return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name, const char *spelling)
{
	size_t length = strlen(nearest->wanted), distance;
	size_t most = *nearest->best ? nearest->distance - 1 : length / 2;

	if (!name || length > NEAREST_MAX || (*nearest->best && !nearest->distance))
		return;
	distance = edit_distance(name, nearest->wanted, most);
	if (distance > most)
		return;
	nearest->distance = distance;
	snprintf(nearest->best, sizeof(nearest->best), "%s", spelling ?: name);
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
