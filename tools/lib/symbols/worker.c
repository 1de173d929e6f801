// SPDX-License-Identifier: GPL-2.0
/* The worker writes its results to a memory file, and asks for further files over a socket. */
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/symbols/files.h"
#include "lib/symbols/worker.h"

#define NOBODY		65534
#define MAX_OUTPUT	(1UL << 30)
#define MIN_MEMORY	(1UL << 30)

enum request_kind { OPEN_OURS, OPEN_IN_ROOT, FINISHED, STILL_ROOT };

struct request {
	int kind;
	char path[PATH_MAX];
};

union one_descriptor {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static bool ask(struct worker *worker, int kind, const char *path)
{
	struct request request = { kind };

	return snprintf(request.path, sizeof(request.path), "%s", path) < PATH_MAX &&
	       send(worker->socket, &request, sizeof(request), MSG_NOSIGNAL) > 0;
}

int worker_open_elf(struct worker *worker, bool in_root, const char *path)
{
	union one_descriptor control = {};
	char byte;
	struct msghdr reply = {
		.msg_iov = &(struct iovec){ &byte, 1 }, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	int fd = -1;

	if (ask(worker, in_root ? OPEN_IN_ROOT : OPEN_OURS, path) &&
	    TEMP_FAILURE_RETRY(recvmsg(worker->socket, &reply, 0)) > 0 && CMSG_FIRSTHDR(&reply))
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

static void answer(struct worker *worker, int socket, struct request *request)
{
	union one_descriptor control = {
		.header = { .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET,
			    .cmsg_type = SCM_RIGHTS },
	};
	struct msghdr reply = { .msg_iov = &(struct iovec){ "", 1 }, .msg_iovlen = 1 };
	int root = request->kind == OPEN_IN_ROOT ? worker->root : -1, fd;

	request->path[PATH_MAX - 1] = '\0';
	fd = open_located_elf(locate_in_root(root, request->path, 0));
	if (fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		reply.msg_control = &control;
		reply.msg_controllen = sizeof(control);
	}
	sendmsg(socket, &reply, MSG_NOSIGNAL | MSG_DONTWAIT);
	close_fd(fd);
}

static void keep_only(int input, int output, int socket)
{
	struct names open __free(names) = read_folder("/proc/self/fd");

	for (size_t i = 0; i < open.nr; i++) {
		int fd = atoi(open.name[i]);

		if (fd != input && fd != output && fd != socket)
			close(fd);
	}
}

static void set_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	getrlimit(resource, &limit);
	limit.rlim_cur = MIN(limit.rlim_max, value);
	limit.rlim_max = limit.rlim_cur;
	setrlimit(resource, &limit);
}

/* It may grow by half of the machine's memory. A compressed section can claim any size. */
static void limit_memory(void)
{
	char *pages __free(text) = read_text("/proc/self/statm");
	rlim_t page = sysconf(_SC_PAGESIZE), more = sysconf(_SC_PHYS_PAGES) / 2 * page;

	if (pages)
		set_limit(RLIMIT_AS, strtoull(pages, NULL, 10) * page + MAX(more, MIN_MEMORY));
}

static bool drop_privileges(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (!getuid() || !geteuid()) {
		/* EINVAL: this is a user namespace with one user, as "unshare -r" makes. */
		if (setresgid(NOBODY, NOBODY, NOBODY) ? errno != EINVAL :
		    setgroups(0, NULL) || setresuid(NOBODY, NOBODY, NOBODY))
			return false;
	}
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static void be_worker(struct worker *worker, int output, pid_t parent)
{
	keep_only(worker->input, output, worker->socket);
	limit_memory();
	set_limit(RLIMIT_FSIZE, MAX_OUTPUT);
	if (!drop_privileges()) {
		ask(worker, STILL_ROOT, "");
		return;
	}
	/* A change of user would undo or trip over these. */
	set_limit(RLIMIT_NPROC, 0);
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	worker->output = fdopen(output, "w");
	if (getppid() != parent || !worker->output)
		return;
	worker->work(worker, worker->data);
	if (!fflush(worker->output) && !ferror(worker->output))
		ask(worker, FINISHED, "");
}

static int serve(struct worker *worker, int socket, struct problem *problem)
{
	uint64_t deadline = now_ns() + worker->patience_ms * NSEC_PER_MSEC;

	for (int64_t left; (left = deadline - now_ns()) > 0;) {
		struct pollfd ready = { socket, POLLIN };
		struct request request;

		if (poll(&ready, 1, left / NSEC_PER_MSEC + 1) <= 0)
			continue;
		if (recv(socket, &request, sizeof(request), MSG_DONTWAIT) != sizeof(request))
			return fail(problem, "it is damaged, or too large to read");
		if (request.kind == FINISHED)
			return 0;
		if (request.kind == STILL_ROOT)
			return fail(problem, "it was not read, as root's rights could not be given up");
		answer(worker, socket, &request);
	}
	return fail(problem, "reading it took over %g seconds", worker->patience_ms / 1e3);
}

static void *read_output(int fd, size_t *size, struct problem *problem)
{
	off_t length = lseek(fd, 0, SEEK_END);
	void *bytes = length < 0 ? NULL : must(malloc(length + 1));

	*size = length;
	if (bytes && pread(fd, bytes, length, 0) == length)
		return bytes;
	fail(problem, "its names cannot be read back: %s", strerror(errno));
	free(bytes);
	return NULL;
}

void *worker_run(struct worker *worker, size_t *size, struct problem *problem)
{
	int output = memfd_create("symbols", MFD_CLOEXEC), sockets[2] = { -1, -1 }, status;
	pid_t parent = getpid(), child = -1;
	void *bytes = NULL;

	if (output >= 0 && !socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		child = fork();
	if (!child) {
		worker->socket = sockets[1];
		be_worker(worker, output, parent);
		_exit(0);
	}
	if (child < 0)
		fail(problem, "no process could be started to read it: %s", strerror(errno));
	close_fd(sockets[1]);
	if (child > 0) {
		status = serve(worker, sockets[0], problem);
		kill(child, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		if (!status)
			bytes = read_output(output, size, problem);
	}
	close_fd(sockets[0]);
	close_fd(output);
	return bytes;
}
