// SPDX-License-Identifier: GPL-2.0
/* One measurement: until a command ends or a signal comes, with reports at intervals. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/run.h"

/* As in the shell. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNAL	128

void block_interrupts(sigset_t *signals)
{
	struct sigaction hangup;

	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	/* nohup has it ignored, and a blocked signal would arrive all the same. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(signals, SIGHUP);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

static _Noreturn void be_child(char **command, int go_fd, int error_fd)
{
	char go;
	int error;

	if (read(go_fd, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	execvp(command[0], command);
	error = errno;
	_exit(write(error_fd, &error, sizeof(error)) < 0 ? EXIT_FAILURE : EXIT_CANNOT_RUN);
}

static void fork_child(struct run *run)
{
	int go[2], error[2];

	signal(SIGCHLD, SIG_DFL);
	if (pipe2(go, O_CLOEXEC) || pipe2(error, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	run->child = fork();
	if (run->child < 0)
		err(EXIT_FAILURE, "fork");
	if (!run->child) {
		close(go[1]);
		be_child(run->command, go[0], error[1]);
	}
	close(go[0]);
	close(error[1]);
	run->go_fd = go[1];
	run->error_fd = error[0];
}

void run_prepare(struct run *run)
{
	struct rlimit files;

	if (run->command && run->command[0])
		fork_child(run);

	block_interrupts(&run->signals);
	sigaddset(&run->signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &run->signals, NULL);

	/* Each event takes a descriptor on each CPU. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* Returns 0 once the command runs, or an exit status. */
static int release_child(struct run *run)
{
	int error = 0;

	if (write(run->go_fd, "", 1) < 0 || read(run->error_fd, &error, sizeof(error)) < 0)
		error = errno;
	close(run->go_fd);
	close(run->error_fd);
	if (!error)
		return 0;
	waitpid(run->child, NULL, 0);
	warnx("cannot run %s: %s", run->command[0], strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Waits until @deadline, or for ever if that is 0. Returns the exit status at the end, else -1. */
static int wait_until(struct run *run, uint64_t deadline)
{
	for (;;) {
		uint64_t now = now_ns(), left = deadline > now ? deadline - now : 0;
		struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
		siginfo_t info;
		int status;

		if (sigtimedwait(&run->signals, &info, deadline ? &timeout : NULL) < 0) {
			if (errno == EAGAIN)
				return -1;
		} else if (info.si_signo == SIGCHLD) {
			if (run->child && waitpid(run->child, &status, WNOHANG) > 0)
				return WIFEXITED(status) ? WEXITSTATUS(status) :
							   EXIT_SIGNAL + WTERMSIG(status);
		} else if (!run->child) {
			return EXIT_SUCCESS;
		} else if (info.si_code != SI_KERNEL) {
			/* What comes from the terminal has reached the command already. */
			kill(run->child, info.si_signo);
		}
	}
}

static int report(struct run *run, enum span span, uint64_t start, uint64_t now)
{
	return run->report(run->context, span, (double)(now - start) / NSEC_PER_SEC);
}

int run_measure(struct run *run, struct counter *counter, size_t nr)
{
	uint64_t step = run->interval_ns, intervals = 0, start, now;
	int status, failed = 0;

	for (size_t i = 0; i < nr; i++)
		counter_start(&counter[i]);
	start = now_ns();
	status = run->child ? release_child(run) : 0;
	if (status)
		return status;

	do {
		/* Intervals stay on their grid, however late one of them was. */
		now = now_ns();
		status = wait_until(run, step && !failed ? now + step - (now - start) % step : 0);
		now = now_ns();
		if (status < 0 && ++intervals == run->max_intervals)
			status = EXIT_SUCCESS;

		for (size_t i = 0; i < nr && status >= 0; i++)
			counter_stop(&counter[i]);
		for (size_t i = 0; i < nr; i++)
			counter_read(&counter[i]);
		if (step && !failed)
			failed = report(run, SPAN_INTERVAL, start, now);
	} while (status < 0 && (run->child || !failed));

	if (failed || report(run, SPAN_TOTAL, start, now))
		return status > 0 ? status : EXIT_FAILURE;
	return status;
}
