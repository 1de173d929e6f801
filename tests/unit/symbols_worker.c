// SPDX-License-Identifier: GPL-2.0
/* What the process that parses files may do, and what happens when it fails. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "lib/symbols/worker.h"

static struct problem problem;

static char *run(void (*work)(struct worker *, void *), void *data, unsigned int patience_ms)
{
	struct worker worker = { work, data, .input = -1, .root = -1, .patience_ms = patience_ms };
	static char said[256];
	size_t size;
	char *bytes __free(text) = worker_run(&worker, &size, &problem);

	CHECK(waitpid(-1, NULL, WNOHANG) < 0);
	if (!bytes)
		return problem.text;
	snprintf(said, sizeof(said), "%.*s", (int)size, bytes);
	return said;
}

static void show_rights(struct worker *worker, void *secret)
{
	char *status = read_text("/proc/self/status");

	fprintf(worker->output, "root %d, inherited %d, opened %d, %.24s, memory %d",
		!getuid() || !geteuid(), fcntl(*(int *)secret, F_GETFD) >= 0,
		open("secret", O_RDONLY) >= 0, strstr(status, "CapPrm:"),
		mmap(NULL, 1UL << 42, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

TEST(it_has_no_privileges)
{
	int secret = MUST(open("secret", O_CREAT | O_RDWR, 0));

	CHECK_STR(run(show_rights, &secret, 60000),
		  "root 0, inherited 0, opened 0, CapPrm:\t0000000000000000, memory 0");
}

static void open_files(struct worker *worker, void *data)
{
	static const char * const paths[] = { "/bin/sh", "text", "fifo", "/dev/null", ".", "none" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		if (worker_open_elf(worker, false, paths[i]) >= 0)
			fputs(paths[i], worker->output);
}

TEST(it_is_given_only_elf_files)
{
	CHECK(!system("echo some text >text && mkfifo fifo"));
	CHECK_STR(run(open_files, NULL, 60000), "/bin/sh");
}

static void crash(struct worker *worker, void *data)
{
	fputs("half of it", worker->output);
	fflush(worker->output);
	raise(SIGKILL);
}

TEST(a_crash_gives_no_results)
{
	CHECK_STR(run(crash, NULL, 60000), "it is damaged, or too large to read");
}

static void hang(struct worker *worker, void *data)
{
	sleep(1000);
}

TEST(a_hang_is_ended)
{
	CHECK_STR(run(hang, NULL, 50), "reading it took over 0.05 seconds");
}
