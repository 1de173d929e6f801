/* SPDX-License-Identifier: GPL-2.0 */
/* What ends a measurement: the command that it runs, the tasks that it watches, or a signal. */
#ifndef NHM_CHILD_H
#define NHM_CHILD_H

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

#include "lib/plan/target.h"

/* As in the shell. */
#define EXIT_SIGNAL	128

#define STILL_RUNNING	(-1)

struct child {
	pid_t pid;		/* 0 unless a command is waiting or running */
	uint64_t user_ns, system_ns;	/* once it has ended, with those of its children */
	bool interrupted;	/* by a signal to us, or one that killed the command */

	const struct target *target;
	struct pollfd *watch;	/* our signals, and then each of the target's tasks */
	size_t nr_watches;
	int go_fd, error_fd;
	sigset_t signals, old_signals;
	struct rlimit old_files;
};

/* Takes over the signals. Without a command, the end of the target's tasks is the end. */
void child_init(struct child *child, const struct target *target, bool has_command);

/* Forks @command, which waits while counters are opened on it. If we exit, it never starts. */
void child_fork(struct child *child, char **command);

/* Returns STILL_RUNNING once it runs, or an exit status after saying why it cannot. */
int child_release(struct child *child, const char *name);

/* Waits until @deadline, or without one if that is 0. Returns the exit status at the end. */
int child_wait(struct child *child, uint64_t deadline);

/* Ends the command, if there is one: by SIGTERM, or failing that by SIGKILL. */
void child_terminate(struct child *child);
void free_child(struct child *child);

/* Blocks the signals by which users end a program, and puts them in @signals. */
void block_interrupts(sigset_t *signals);

/* Lets Ctrl-C end this program again. One that is pending was meant for the measurement. */
void unblock_interrupt(void);

/* @old is the limit that the program started with, however often this is called. */
void raise_file_limit(struct rlimit *old);

#endif /* NHM_CHILD_H */
