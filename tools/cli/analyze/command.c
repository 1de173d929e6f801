// SPDX-License-Identifier: GPL-2.0
/* Runs a command without a shell, times it, and keeps the end of what it prints. */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/analyze/command.h"
#include "cli/child.h"

#define GRACE_MS	2000

/* A command seldom has to wait for room in a pipe of this size. */
#define PIPE_BYTES	(1 << 20)

int split_command(wordexp_t *words, const char *text, struct problem *problem)
{
	int ret = wordexp(text, words, WRDE_NOCMD);

	if (ret == WRDE_BADCHAR || ret == WRDE_CMDSUB)
		return fail(problem, "'%.200s' needs a shell, and runs without one: %s", text,
			    "quote its special characters, or give it to sh -c");
	if (ret)
		return fail(problem, "cannot split '%.200s' into words: is each quote closed?", text);
	return words->we_wordc ? 0 : fail(problem, "a command is empty");
}

int runner_init(struct runner *runner, struct problem *problem)
{
	sigset_t signals;

	*runner = (struct runner){ .signal_fd = -1, .output_fd = { -1, -1 } };
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, NULL, &runner->old_signals);
	block_interrupts(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	runner->null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	runner->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (runner->null_fd < 0 || runner->signal_fd < 0 || pipe2(runner->output_fd, O_CLOEXEC))
		return fail(problem, "cannot prepare to run commands: %s", strerror(errno));
	fcntl(runner->output_fd[0], F_SETFL, O_NONBLOCK);
	fcntl(runner->output_fd[0], F_SETPIPE_SZ, PIPE_BYTES);
	return 0;
}

void free_runner(struct runner *runner)
{
	close_fd(runner->null_fd);
	close_fd(runner->signal_fd);
	close_fd(runner->output_fd[0]);
	close_fd(runner->output_fd[1]);
	sigprocmask(SIG_SETMASK, &runner->old_signals, NULL);
}

static int cannot_run(char **argv, int error, struct problem *problem)
{
	return fail(problem, "cannot run %.200s: %s", argv[0], strerror(error));
}

int runner_start(struct runner *runner, char **argv, struct problem *problem)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	int error;

	posix_spawn_file_actions_init(&files);
	posix_spawnattr_init(&attr);
	posix_spawnattr_setsigmask(&attr, &runner->old_signals);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawn_file_actions_adddup2(&files, runner->null_fd, STDIN_FILENO) ?:
		posix_spawn_file_actions_adddup2(&files, runner->output_fd[1], STDOUT_FILENO) ?:
		posix_spawn_file_actions_adddup2(&files, runner->output_fd[1], STDERR_FILENO);
	runner->setup_ns = 0;
	runner->start_ns = now_ns();
	error = error ?: posix_spawnp(&runner->pid, argv[0], &files, &attr, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attr);

	/* A script without a #! line is for execvp(). */
	if (error == ENOEXEC)
		return runner_fork(runner, argv, problem) ?: runner_release(runner, argv, problem);
	return error ? cannot_run(argv, error, problem) : 0;
}

int runner_fork(struct runner *runner, char **argv, struct problem *problem)
{
	int ends[2], error;
	char go;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return cannot_run(argv, errno, problem);
	runner->pid = fork();
	error = errno;
	close(ends[!runner->pid ? 0 : 1]);
	runner->go_fd = ends[0];
	if (runner->pid < 0)
		close(runner->go_fd);
	if (runner->pid)
		return runner->pid < 0 ? cannot_run(argv, error, problem) : 0;

	dup2(runner->null_fd, STDIN_FILENO);
	dup2(runner->output_fd[1], STDOUT_FILENO);
	dup2(runner->output_fd[1], STDERR_FILENO);
	if (read(ends[1], &go, 1) == 1) {
		sigprocmask(SIG_SETMASK, &runner->old_signals, NULL);
		execvp(argv[0], argv);
		error = errno;
		send(ends[1], &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

void runner_cancel(struct runner *runner)
{
	close(runner->go_fd);
	waitpid(runner->pid, NULL, 0);
}

/* The other end closes at the exec, or gives the reason why that failed. */
int runner_release(struct runner *runner, char **argv, struct problem *problem)
{
	struct timespec used = {};
	clockid_t clock;
	int error = 0;

	if (!clock_getcpuclockid(runner->pid, &clock))
		clock_gettime(clock, &used);
	runner->setup_ns = used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
	runner->start_ns = now_ns();
	if (send(runner->go_fd, "", 1, MSG_NOSIGNAL) < 0 || read(runner->go_fd, &error, sizeof(error)) < 0)
		error = errno;
	if (error) {
		runner_cancel(runner);
		return cannot_run(argv, error, problem);
	}
	close(runner->go_fd);
	return 0;
}

/* It takes no more than the pipe holds, as what the command has left running may write for ever. */
static void take_output(struct runner *runner)
{
	for (uint64_t end = runner->output_bytes + PIPE_BYTES; runner->output_bytes < end;) {
		size_t at = runner->output_bytes % KEPT_OUTPUT_BYTES;
		ssize_t length = read(runner->output_fd[0], runner->output + at, KEPT_OUTPUT_BYTES - at);

		if (length <= 0)
			break;
		runner->output_bytes += length;
	}
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

/* What comes from the terminal has reached the command already. */
static void take_signals(struct runner *runner)
{
	struct signalfd_siginfo info;

	while (read(runner->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		runner->interrupt = info.ssi_signo;
		if (info.ssi_code != SI_KERNEL)
			kill(runner->pid, info.ssi_signo);
	}
}

void runner_wait(struct runner *runner)
{
	struct pollfd watch[] = { { runner->signal_fd, POLLIN }, { runner->output_fd[0], POLLIN } };
	uint64_t deadline = 0;
	struct rusage usage = {};

	runner->output_bytes = 0;
	while (true) {
		poll(watch, ARRAY_SIZE(watch), deadline ? GRACE_MS / 10 : -1);
		runner->elapsed_ns = now_ns() - runner->start_ns;
		take_signals(runner);
		if (wait4(runner->pid, &runner->status, WNOHANG, &usage))
			break;
		take_output(runner);
		if (runner->interrupt && !deadline)
			deadline = now_ns() + GRACE_MS * NSEC_PER_MSEC;
		if (deadline && now_ns() > deadline)
			kill(runner->pid, SIGKILL);
	}
	take_output(runner);
	runner->user_ns = nanoseconds(usage.ru_utime);
	runner->system_ns = nanoseconds(usage.ru_stime);
	runner->cpu_ns = MAX(runner->user_ns + runner->system_ns, runner->setup_ns) - runner->setup_ns;
}

void runner_show_output(const struct runner *runner, FILE *out)
{
	size_t nr = MIN(runner->output_bytes, KEPT_OUTPUT_BYTES);
	char text[KEPT_OUTPUT_BYTES + 1] = "", *rest = text;

	for (size_t i = 0; i < nr; i++)
		text[i] = runner->output[(runner->output_bytes - nr + i) % KEPT_OUTPUT_BYTES] ?: '?';
	if (nr < runner->output_bytes)
		fputs("...", out);
	while (rest && *rest) {
		char *line __free(text) = printable(strsep(&rest, "\n"));

		fprintf(out, "%s\n", line);
	}
}
