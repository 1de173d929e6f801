// SPDX-License-Identifier: GPL-2.0
/* Runs the installed perf. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/events/perf_run.h"
#include "lib/util/util.h"

#define PATIENCE_S	60
#define PERF_PATH	"/usr/bin/perf"
#define CHUNK		65536

char *read_all(int fd)
{
	uint64_t deadline = now_ns() + PATIENCE_S * NSEC_PER_SEC;
	struct pollfd input = { fd, POLLIN, 0 };
	char *text = NULL;
	int error = EFBIG;

	for (size_t length = 0; length <= MAX_LIST_BYTES;) {
		int64_t left = deadline - now_ns();
		int ready = left < 0 ? 0 : poll(&input, 1, left / NSEC_PER_MSEC);
		ssize_t got;

		/* A program that uses the library may have signals of its own. */
		if (ready < 0 && errno == EINTR)
			continue;
		if (!ready) {
			error = ETIMEDOUT;
			break;
		}
		if (!resize(&text, roundup(length + CHUNK + 1, 16 * CHUNK))) {
			error = ENOMEM;
			break;
		}
		got = read(fd, text + length, CHUNK);
		if (got < 0) {
			error = errno;
			break;
		}
		length += got;
		text[length] = '\0';
		if (!got)
			return text;
	}
	free(text);
	errno = error;
	return NULL;
}

char *perf_capture(struct machine *machine, const char *arguments, int stream, int *status)
{
	/* Some distributions' perf is a script, which must not take the program's PATH either. */
	static const char * const environment[] = { "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL };
	char *path __free(text) = format("%s" PERF_PATH, machine->root);
	char *line __free(text) = format("perf %s", arguments);
	struct names argv __free(names) = split(line, " ");
	posix_spawn_file_actions_t actions;
	int output[2], error;
	char *text = NULL;
	pid_t perf;

	errno = EPERM;
	if (machine->no_helpers || !path || !argv.nr || !push(argv.name, argv.nr, NULL) ||
	    pipe2(output, O_CLOEXEC))
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output[1], stream);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, stream == STDOUT_FILENO ? STDERR_FILENO :
					 STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (machine->fixed_path)
		error = posix_spawn(&perf, path, &actions, NULL, argv.name, (char **)environment);
	else
		error = posix_spawnp(&perf, "perf", &actions, NULL, argv.name, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(output[1]);
	if (!error) {
		text = read_all(output[0]);
		error = text ? 0 : errno;
		if (error)
			kill(perf, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(perf, status, 0));
	}
	close(output[0]);
	errno = error;
	return text;
}

char *run_perf(struct machine *machine, const char *arguments)
{
	int status = 0;
	char *text = perf_capture(machine, arguments, STDOUT_FILENO, &status);

	if (!text || !status)
		return text;
	free(text);
	errno = EINVAL;
	return NULL;
}
