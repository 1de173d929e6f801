// SPDX-License-Identifier: GPL-2.0
/* What ends a measurement: the command that it runs, the tasks that it watches, or a signal. */
#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/child.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

/* The kernel's default for fs.nr_open. */
#define WANTED_FILES	(1U << 20)

#define GRACE_NS	(2 * NSEC_PER_SEC)

/* Only a whole process has a descriptor to wait on, so a thread is looked at this often. */
#define LOOK_NS		(20 * NSEC_PER_MSEC)

/* In place of a task's descriptor. poll() passes over both. */
#define TASK_UNWATCHED	(-1)
#define TASK_GONE	(-2)

void block_interrupts(sigset_t *signals)
{
	static const int unless_ignored[] = { SIGHUP, SIGQUIT };
	struct sigaction action;

	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	/* nohup has SIGHUP ignored, and a blocked signal would arrive all the same. */
	for (size_t i = 0; i < ARRAY_SIZE(unless_ignored); i++)
		if (!sigaction(unless_ignored[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(signals, unless_ignored[i]);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

void unblock_interrupt(void)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigtimedwait(&interrupt, NULL, &(struct timespec){});
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

static void watch(struct child *child, int fd)
{
	*append(child->watch, child->nr_watches) = (struct pollfd){ fd, POLLIN, 0 };
}

/* Each event takes a descriptor on each CPU or thread. Root may go beyond the hard limit. */
void raise_file_limit(struct rlimit *old)
{
	static struct rlimit first;
	rlim_t most;

	if (!first.rlim_max)
		getrlimit(RLIMIT_NOFILE, &first);
	*old = first;
	most = MAX(old->rlim_max, WANTED_FILES);
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most }))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ old->rlim_max, old->rlim_max });
}

void child_init(struct child *child, const struct target *target, bool has_command)
{
	sigset_t signals;

	*child = (struct child){ .target = target };
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, NULL, &child->old_signals);
	block_interrupts(&signals);
	sigaddset(&signals, SIGCHLD);
	child->signals = signals;
	watch(child, signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
	if (child->watch->fd < 0)
		err(EXIT_FAILURE, "signalfd");
	/* A write then fails instead, which leaves time to end the command. */
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	for (size_t i = 0; i < target->tasks.nr && !has_command; i++)
		watch(child, target->kind == TARGET_PROCESSES ?
			     syscall(SYS_pidfd_open, target->tasks.id[i], 0) : TASK_UNWATCHED);

	raise_file_limit(&child->old_files);
}

static _Noreturn void be_child(const struct child *child, char **command, int go_fd, int error_fd)
{
	char go;
	int error;

	if (read(go_fd, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	setrlimit(RLIMIT_NOFILE, &child->old_files);
	sigprocmask(SIG_SETMASK, &child->old_signals, NULL);
	execvp(command[0], command);
	error = errno;
	_exit(write(error_fd, &error, sizeof(error)) < 0 ? EXIT_FAILURE : EXIT_CANNOT_RUN);
}

void child_fork(struct child *child, char **command)
{
	int go[2], error[2];

	if (pipe2(go, O_CLOEXEC) || pipe2(error, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	child->user_ns = 0;
	child->pid = fork();
	if (child->pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!child->pid) {
		close(go[1]);
		be_child(child, command, go[0], error[1]);
	}
	close(go[0]);
	close(error[1]);
	child->go_fd = go[1];
	child->error_fd = error[0];
}

int child_release(struct child *child, const char *name)
{
	int error = 0;

	if (write(child->go_fd, "", 1) < 0 || read(child->error_fd, &error, sizeof(error)) < 0)
		error = errno;
	close(child->go_fd);
	close(child->error_fd);
	if (!error)
		return STILL_RUNNING;
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
	warnx("cannot run %s: %s", name, strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int reap(struct child *child)
{
	struct rusage usage;
	int status;

	if (!child->pid || wait4(child->pid, &status, WNOHANG, &usage) <= 0)
		return STILL_RUNNING;
	child->pid = 0;
	child->user_ns = usage.ru_utime.tv_sec * NSEC_PER_SEC + usage.ru_utime.tv_usec * 1000;
	child->system_ns = usage.ru_stime.tv_sec * NSEC_PER_SEC + usage.ru_stime.tv_usec * 1000;
	child->interrupted |= WIFSIGNALED(status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
}

static int take_signal(struct child *child, const siginfo_t *info)
{
	if (info->si_signo == SIGCHLD)
		return reap(child);
	child->interrupted = true;
	if (!child->pid)
		return EXIT_SUCCESS;
	/* What comes from the terminal has reached the command already. */
	if (info->si_code != SI_KERNEL)
		kill(child->pid, info->si_signo);
	return STILL_RUNNING;
}

/* Sleeps until a signal comes or a task ends, or for @ns. Returns 0 if that time is up. */
static int doze(struct child *child, uint64_t ns, siginfo_t *info)
{
	struct timespec time = { ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };
	struct timespec *timeout = ns == UINT64_MAX ? NULL : &time;
	int ready;

	/* With no task to watch, this costs much less than polling. */
	if (child->nr_watches == 1)
		return sigtimedwait(&child->signals, info, timeout) > 0 || errno != EAGAIN;
	ready = ppoll(child->watch, child->nr_watches, timeout, NULL);
	if (ready > 0 && child->watch->revents)
		sigtimedwait(&child->signals, info, &(struct timespec){});
	return ready;
}

/* The first thread of a process stays as a zombie until the last has ended. */
static bool has_ended(const struct target *target, pid_t task)
{
	char *status __free(text) = read_text("/proc/%d/status", task);

	return !status || (strstr(status, "\nState:\tZ") &&
			   (target->kind == TARGET_THREADS || strstr(status, "\nThreads:\t1\n")));
}

/* Returns whether any is left, and whether one of those has no descriptor. */
static bool check_tasks(struct child *child, bool *must_look)
{
	bool any = child->nr_watches == 1;

	for (size_t i = 1; i < child->nr_watches; i++) {
		struct pollfd *task = &child->watch[i];

		if (task->fd >= 0 && task->revents)
			close(task->fd);
		if (task->revents || (task->fd == TASK_UNWATCHED &&
				      has_ended(child->target, child->target->tasks.id[i - 1])))
			*task = (struct pollfd){ .fd = TASK_GONE };
		any |= task->fd != TASK_GONE;
		*must_look |= task->fd == TASK_UNWATCHED;
	}
	return any;
}

int child_wait(struct child *child, uint64_t deadline)
{
	int status = STILL_RUNNING;
	bool must_look = false;

	while (status == STILL_RUNNING && check_tasks(child, &must_look)) {
		uint64_t now = now_ns(), left = deadline ? deadline - MIN(deadline, now) : UINT64_MAX;
		uint64_t nap = must_look ? MIN(left, LOOK_NS) : left;
		siginfo_t info = {};

		if (!doze(child, nap, &info) && nap == left)
			return STILL_RUNNING;
		if (info.si_signo)
			status = take_signal(child, &info);
	}
	return status == STILL_RUNNING ? EXIT_SUCCESS : status;
}

void child_terminate(struct child *child)
{
	if (!child->pid)
		return;
	kill(child->pid, SIGTERM);
	if (child_wait(child, now_ns() + GRACE_NS) != STILL_RUNNING)
		return;
	kill(child->pid, SIGKILL);
	child_wait(child, now_ns() + GRACE_NS);
}

void free_child(struct child *child)
{
	for (size_t i = 0; i < child->nr_watches; i++)
		close_fd(child->watch[i].fd);
	free(child->watch);
}
