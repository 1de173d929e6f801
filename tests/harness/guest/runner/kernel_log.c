// SPDX-License-Identifier: GPL-2.0
/* Watching the kernel log, through a reader that a test cannot clear. */
#include <regex.h>

#include "runner.h"

/* Lockdep, KASAN, UBSAN and sleep-in-atomic reports begin with one of these too. */
static const char *const complaints[] = {
	"WARNING:", "BUG:", "kernel BUG", "Oops", "UBSAN:", "general protection fault,",
	"unchecked MSR access", "NMI received for unknown reason", "Dazed and confused",
	"suspected memory leak", "detected stall", "blocked for more than", "hard LOCKUP",
	"irq loop stuck", "INFO: trying to register non-static key", "Out of memory",
	"DEBUG_LOCKS_WARN_ON", "ODEBUG:", "Initramfs unpacking failed",
};

static int kmsg;

void log_open(bool from_boot)
{
	kmsg = MUST(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	MUST(lseek(kmsg, 0, from_boot ? SEEK_SET : SEEK_END));
}

/* The messages since the last call, one a line. */
char *log_take(void)
{
	char record[8192], *log;
	ssize_t length;
	size_t size;
	FILE *out = open_memstream(&log, &size);

	while ((length = read(kmsg, record, sizeof(record) - 1)) > 0 || errno == EPIPE) {
		const char *message;

		if (length < 0) {
			fputs("WARNING: the kernel log overflowed\n", out);
			continue;
		}
		record[length] = '\0';
		message = strchr(record, ';') + 1;
		fwrite(message, 1, strcspn(message, "\n") + 1, out);
	}
	fclose(out);
	return log;
}

static bool is_expected(const char *line)
{
	char *patterns = file_read(EXPECTED_LOG_FILE), *rest = patterns, *pattern;
	bool expected = false;
	regex_t regex;

	while (!expected && (pattern = strsep(&rest, "\n"))) {
		if (!*pattern || regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
			continue;
		expected = !regexec(&regex, line, 0, NULL, 0);
		regfree(&regex);
	}
	free(patterns);
	return expected;
}

static bool is_complaint(const char *line)
{
	/* Older kernels say this as they boot with fake NUMA nodes. */
	if (strstr(line, "workqueue cpumask: online intersect"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(complaints); i++)
		if (strstr(line, complaints[i]))
			return !is_expected(line);
	return false;
}

/* The first line that fails a case, or NULL. */
char *log_complaint(const char *log)
{
	char *copy = strdup(log), *rest = copy, *line;

	while ((line = strsep(&rest, "\n")) && !is_complaint(line))
		;
	line = line ? strdup(line) : NULL;
	free(copy);
	return line;
}
