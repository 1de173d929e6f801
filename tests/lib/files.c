// SPDX-License-Identifier: GPL-2.0
/* Text, files and shell commands. */
#include <stdarg.h>

#include "test.h"

/* The text that a function's format and further arguments make. */
#define FORMATTED(format) ({				\
	va_list args;					\
	char *string;					\
							\
	va_start(args, format);				\
	MUST(vasprintf(&string, format, args));		\
	va_end(args);					\
	string;						\
})

char *text(const char *format, ...)
{
	return FORMATTED(format);
}

u64 parse_number(const char *string)
{
	char *end;
	u64 number;

	errno = 0;
	number = strtoull(string, &end, strncmp(string, "0x", 2) ? 10 : 16);
	if (errno || end == string || *end)
		fail("not a number: '%s'", string);
	return number;
}

/* Frees @path. */
static char *contents(char *path)
{
	FILE *file = fopen(path, "re");
	char *data = NULL;
	size_t size = 0;
	ssize_t length;

	if (!file)
		fail("%s: %m", path);
	length = getdelim(&data, &size, '\0', file);
	if (ferror(file))
		fail("%s: %m", path);
	if (length < 0)
		data[0] = '\0';
	else if (data[length - 1] == '\n')
		data[length - 1] = '\0';
	fclose(file);
	free(path);
	return data;
}

char *file_read(const char *path, ...)
{
	return contents(FORMATTED(path));
}

s64 file_number(const char *path, ...)
{
	char *data = contents(FORMATTED(path));
	s64 number = parse_number(data);

	free(data);
	return number;
}

bool file_exists(const char *path, ...)
{
	char *name = FORMATTED(path);
	bool exists = !access(name, F_OK);

	free(name);
	return exists;
}

static int put(const char *path, const char *data)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), error;

	if (fd < 0)
		return -errno;
	error = write(fd, data, strlen(data)) < 0 ? -errno : 0;
	close(fd);
	return error;
}

int file_try_write(const char *path, const char *format, ...)
{
	char *data = FORMATTED(format);
	int error = put(path, data);

	free(data);
	return error;
}

void file_write(const char *path, const char *format, ...)
{
	char *data = FORMATTED(format);
	int error = put(path, data);

	if (error)
		fail("writing '%s' to %s: %s", data, path, strerror(-error));
	free(data);
}

void sysctl_set(const char *name, long value)
{
	char *path = text("/proc/sys/%s", name);

	file_write(path, "%ld", value);
	free(path);
}

int shell(const char *format, ...)
{
	char *command = FORMATTED(format);
	int status = MUST(system(command));

	free(command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
