// SPDX-License-Identifier: GPL-2.0
/*
 * run-cases PROGRAM MODULES WATCHDOG TIMEOUT PATTERN
 * run-cases --boot
 *
 * Runs each case of a test program whose name fits the pattern, once for each
 * value of nmi_watchdog, or checks the log of the boot. The host reads the
 * lines that start with "@@ ", and takes the others as details of the next
 * verdict. A status other than 0 means that the guest is of no further use.
 */
#include <fnmatch.h>
#include <signal.h>
#include <sys/klog.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <termios.h>

#include "runner.h"

#define OUTPUT_FILE	"/run/output"
#define KLOG_CLEAR	5
#define SHOWN_BYTES	16000

static const char *program, *modules;
static unsigned int timeout;
static bool verbose;

static void on_alarm(int signal)
{
}

static void show(const char *lines)
{
	size_t length = strlen(lines);

	if (length > SHOWN_BYTES)
		printf("%.*s\n[...]\n%s", SHOWN_BYTES / 2, lines, lines + length - SHOWN_BYTES / 2);
	else
		fputs(lines, stdout);
	if (length && lines[length - 1] != '\n')
		putchar('\n');
}

static void make_empty(const char *path)
{
	close(MUST(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666)));
	MUST(chmod(path, 0666));
}

static __noreturn void start_case(const char *name, int watchdog)
{
	char *list = strdup(modules), *module;

	MUST(setsid());
	MUST(dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO));
	if (!verbose)
		MUST(dup2(open(OUTPUT_FILE, O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO));
	MUST(dup2(STDOUT_FILENO, STDERR_FILENO));
	MUST(chdir("/tmp"));

	if (watchdog)
		sysctl_set("kernel/nmi_watchdog", 1);
	while ((module = strsep(&list, " ")))
		if (strcmp(module, "none"))
			module_load(module);
	execl(program, program, name, NULL);
	fail("%s: %m", program);
}

/* The case's wait status, or -1 if it took too long. */
static int wait_for(pid_t child)
{
	int status;
	pid_t ended;

	alarm(timeout);
	do {
		ended = wait(&status);
	} while (ended > 0 && ended != child);
	alarm(0);
	return ended < 0 ? -1 : status;
}

/* Why the case failed, or NULL. */
static const char *failure(int status, const char *log)
{
	const char *complaint = log_complaint(log);

	if (complaint)
		return text("the kernel said: %s", complaint);
	if (status < 0)
		return text("not done after %u s", timeout);
	if (WIFSIGNALED(status))
		return strsignal(WTERMSIG(status));
	if (WEXITSTATUS(status) && WEXITSTATUS(status) != EXIT_SKIP)
		return text("exit status %d", WEXITSTATUS(status));
	return NULL;
}

static void run_case(const char *name, int watchdog, const char *label)
{
	const char *why;
	pid_t child;
	int status;
	char *log;

	make_empty(OUTPUT_FILE);
	make_empty(REMARK_FILE);
	make_empty(EXPECTED_LOG_FILE);
	MUST(klogctl(KLOG_CLEAR, NULL, 0));
	printf("@@ RUN %s\n", label);
	tcdrain(STDOUT_FILENO);

	child = MUST(fork());
	if (!child)
		start_case(name, watchdog);
	status = wait_for(child);
	/* Now, as a bad case may not let the machine be restored. */
	if (status && status != W_EXITCODE(EXIT_SKIP, 0))
		show(file_read(OUTPUT_FILE));
	machine_kill_strays();
	machine_restore();

	log = log_take();
	why = failure(status, log);
	if ((why || verbose) && *log) {
		puts("kernel log:");
		show(log);
	}
	if (why)
		printf("@@ FAIL %s: %s\n", label, why);
	else if (status)
		printf("@@ SKIP %s: %s\n", label, file_read(REMARK_FILE));
	else if (*file_read(REMARK_FILE))
		printf("@@ PASS %s: inaccurate: %s\n", label, file_read(REMARK_FILE));
	else
		printf("@@ PASS %s\n", label);
	free(log);
}

static void run_program(const char *watchdog, const char *pattern)
{
	char *names, *name;

	if (shell("%s --list >/run/cases", program))
		fail("%s cannot list its cases", program);
	names = file_read("/run/cases");
	if (!*names)
		fail("%s has no cases", program);

	while ((name = strsep(&names, "\n"))) {
		if (!*name || fnmatch(pattern, name, FNM_EXTMATCH))
			continue;
		if (strchr(watchdog, '0'))
			run_case(name, 0, name);
		if (strchr(watchdog, '1'))
			run_case(name, 1, text("%s+watchdog", name));
	}
}

static void check_boot(void)
{
	const char *log, *complaint;

	make_empty(EXPECTED_LOG_FILE);
	log_open(true);
	log = log_take();
	complaint = log_complaint(log);
	if (complaint) {
		show(strstr(log, complaint));
		fail("the kernel complained while it booted");
	}
}

int main(int argc, char **argv)
{
	const struct sigaction interrupt = { .sa_handler = on_alarm };

	setlinebuf(stdout);
	if (argc == 2 && !strcmp(argv[1], "--boot")) {
		check_boot();
		return 0;
	}
	if (argc != 6)
		fail("usage: run-cases PROGRAM MODULES WATCHDOG TIMEOUT PATTERN | --boot");
	program = argv[1];
	modules = argv[2];
	timeout = parse_number(argv[4]);
	verbose = test_variable("VERBOSE", 0);

	MUST(sigaction(SIGALRM, &interrupt, NULL));
	MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
	log_open(false);
	machine_remember();
	run_program(argv[3], argv[5]);
	return 0;
}
