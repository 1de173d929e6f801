// SPDX-License-Identifier: GPL-2.0
/* Modules, users, time and the kernel log. */
#include <grp.h>
#include <regex.h>
#include <sys/klog.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>

#include "test.h"

#define KLOG_READ_ALL		3
#define KLOG_SIZE_BUFFER	10

int module_try_load(const char *name_and_parameters)
{
	const char *parameters = strchrnul(name_and_parameters, ' ');
	struct utsname kernel;
	int fd, error;
	char *path;

	MUST(uname(&kernel));
	path = text("/lib/modules/%s/extra/%.*s.ko", kernel.release,
		    (int)(parameters - name_and_parameters), name_and_parameters);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		fail("%s: %m", path);
	error = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	free(path);
	return error;
}

int module_try_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

void module_load(const char *name_and_parameters)
{
	int error = module_try_load(name_and_parameters);

	if (error)
		fail("loading %s: %s", name_and_parameters, strerror(-error));
}

void module_unload(const char *name)
{
	int error = module_try_unload(name);

	if (error)
		fail("unloading %s: %s", name, error == -EAGAIN ? "in use" : strerror(-error));
}

bool module_loaded(const char *name)
{
	return file_exists("/sys/module/%s/initstate", name);
}

void become_tester(void)
{
	MUST(setgroups(0, NULL));
	MUST(setgid(TESTER_UID));
	MUST(setuid(TESTER_UID));
	/* Changing user clears this flag, and perf_event_open() asks for it. */
	MUST(prctl(PR_SET_DUMPABLE, 1));
}

void suspend_to_ram(void)
{
	file_write("/sys/power/mem_sleep", "deep");
	file_write("/sys/power/state", "mem");
}

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	MUST(clock_gettime(clock, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

u64 now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

void sleep_ms(unsigned int ms)
{
	struct timespec left = { ms / 1000, ms % 1000 * 1000000L };

	while (nanosleep(&left, &left))
		CHECK_EQ(errno, EINTR);
}

void spin_us(unsigned int us)
{
	u64 end = now_ns() + us * 1000ULL;

	/* The emulator runs a plain loop much faster than it reads the clock. */
	while (now_ns() < end)
		for (int i = 0; i < 100; i++)
			asm volatile("");
}

void work_us(unsigned int us)
{
	u64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + us * 1000ULL;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		spin_us(250);
}

/* The runner clears the log before each case. */
int klog_count(const char *pattern)
{
	int size = MUST(klogctl(KLOG_SIZE_BUFFER, NULL, 0)), count = 0;
	char *log = calloc(size + 1, 1), *rest = log, *line;
	regex_t regex;

	CHECK(log);
	CHECK_EQ(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
	MUST(klogctl(KLOG_READ_ALL, log, size));
	while ((line = strsep(&rest, "\n"))) {
		const char *stamp_end = strstr(line, "] ");

		count += stamp_end && !regexec(&regex, stamp_end + 2, 0, NULL, 0);
	}
	regfree(&regex);
	free(log);
	return count;
}

void klog_expect(const char *pattern)
{
	int fd = MUST(open(EXPECTED_LOG_FILE, O_WRONLY | O_APPEND));

	MUST(dprintf(fd, "%s\n", pattern));
	close(fd);
}
