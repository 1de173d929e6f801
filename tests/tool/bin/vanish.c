// SPDX-License-Identifier: GPL-2.0
/*
 * vanish COMMAND...: runs it as the child of a process with two threads. The second exits just as
 * the command adds a member to a group of events on it. The exit status is the command's.
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

#define MAX_STOPS	1000000
#define MAX_EXIT_MS	10000
#define SYSCALL_STOP	(SIGTRAP | 0x80)

static sem_t started, go;
static pid_t tid;

static void *wait_to_go(void *unused)
{
	tid = syscall(SYS_gettid);
	sem_post(&started);
	sem_wait(&go);
	return NULL;
}

static bool is_adding_a_member(pid_t child)
{
	struct __ptrace_syscall_info call;

	CHECK(ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(call), &call) > 0);
	return call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_perf_event_open &&
	       (pid_t)call.entry.args[1] == tid && (int)call.entry.args[3] >= 0;
}

static void run_to_the_member(pid_t child)
{
	int status;

	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK_EQ(ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD), 0);
	for (int stops = 0; WSTOPSIG(status) != SYSCALL_STOP || !is_adding_a_member(child); stops++) {
		CHECK(stops < MAX_STOPS);
		CHECK_EQ(ptrace(PTRACE_SYSCALL, child, 0, 0), 0);
		CHECK_EQ(waitpid(child, &status, 0), child);
		CHECK(WIFSTOPPED(status));
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pid_t child;
	int status;

	CHECK(argc > 1);
	sem_init(&started, 0, 0);
	sem_init(&go, 0, 0);
	CHECK_EQ(pthread_create(&thread, NULL, wait_to_go, NULL), 0);
	sem_wait(&started);

	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	run_to_the_member(child);

	/* pthread_join() can return before the kernel has closed the thread's events. */
	sem_post(&go);
	for (int ms = 0; !syscall(SYS_tgkill, getpid(), tid, 0); ms++) {
		CHECK(ms < MAX_EXIT_MS);
		sleep_ms(1);
	}
	CHECK_EQ(ptrace(PTRACE_DETACH, child, 0, 0), 0);
	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK(WIFEXITED(status));
	return WEXITSTATUS(status);
}
