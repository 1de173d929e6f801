// SPDX-License-Identifier: GPL-2.0
/* Opening paths that somebody else controls. */
#include <elf.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/symbols/files.h"
#include "lib/util/util.h"

/* A rename or mount anywhere on the machine can make a lookup of ".." fail with EAGAIN. */
#define TRIES	8

int locate_in_root(int root, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | flags,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int fd, tries = TRIES;

	if (root < 0)
		return open(path, how.flags);
	do
		fd = syscall(SYS_openat2, root, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && --tries);
	return fd;
}

int open_located(int located)
{
	int fd = -1, error = ENOEXEC;
	struct stat status;
	char link[32];

	if (located < 0)
		return -1;
	if (!fstat(located, &status) && S_ISREG(status.st_mode)) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", located);
		/* O_NONBLOCK, so that a lease cannot hold us up. */
		fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		error = errno;
	}
	close(located);
	errno = error;
	return fd;
}

int open_located_elf(int located)
{
	int fd = open_located(located);
	char magic[SELFMAG];

	if (fd < 0 || (pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG)))
		return fd;
	close(fd);
	errno = ENOEXEC;
	return -1;
}
