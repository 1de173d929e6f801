// SPDX-License-Identifier: GPL-2.0
/* The listener. A request costs an open() and a sendfile(), and the collector never hears of it. */
#include <fcntl.h>
#include <linux/capability.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exporter/exporter.h"

#define DEFAULT_ADDRESS	"127.0.0.1:9739"
#define EXIT_USAGE	2

#define MAX_CLIENTS	64
#define CLIENT_BYTES	16384	/* for a request's line and headers, and those of the answer */
#define IDLE_SECONDS	10

/* Oldest first. */
static struct MHD_Connection *clients[MAX_CLIENTS];
static size_t nr_clients;

static void forget_client(size_t index)
{
	memmove(&clients[index], &clients[index + 1], (--nr_clients - index) * sizeof(*clients));
}

/* A client that trickles bytes is never idle. So that such cannot lock a scraper out, the oldest goes. */
static void track_client(void *unused, struct MHD_Connection *client, void **context,
			 enum MHD_ConnectionNotificationCode event)
{
	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		for (size_t i = 0; i < nr_clients; i++)
			if (clients[i] == client)
				forget_client(i);
		return;
	}
	if (nr_clients == MAX_CLIENTS) {
		shutdown(MHD_get_connection_info(clients[0],
						 MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
			 SHUT_RDWR);
		forget_client(0);
	}
	clients[nr_clients++] = client;
}

static enum MHD_Result send_response(struct MHD_Connection *client, unsigned int status,
				     struct MHD_Response *response, const char *type)
{
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(client, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *client, unsigned int status, char *why)
{
	return send_response(client, status,
			     MHD_create_response_from_buffer(strlen(why), why, MHD_RESPMEM_PERSISTENT),
			     "text/plain");
}

static bool is_fresh(int fd)
{
	unsigned long long written;
	char start[64] = "";

	return pread(fd, start, sizeof(start) - 1, 0) > 0 && sscanf(start, PAGE_STAMP, &written) == 1 &&
	       now_ns() / NSEC_PER_SEC - written <= STALE_SECONDS;
}

/* Old counts would pass for a machine that has fallen idle. */
static enum MHD_Result send_page(struct MHD_Connection *client)
{
	int fd = open(PAGE_PATH, O_RDONLY | O_CLOEXEC);
	struct MHD_Response *response = NULL;
	struct stat info;

	if (fd >= 0 && !fstat(fd, &info) && is_fresh(fd))
		response = MHD_create_response_from_fd(info.st_size, fd);
	if (response)
		return send_response(client, MHD_HTTP_OK, response,
				     "text/plain; version=0.0.4; charset=utf-8");
	close_fd(fd);
	return refuse(client, MHD_HTTP_SERVICE_UNAVAILABLE,
		      "The collector is not running: see 'journalctl -u nhm-uncore-collector'.\n");
}

/* An answer at the first call has the library leave any body unread, and close afterwards. */
static enum MHD_Result answer(void *unused, struct MHD_Connection *client, const char *path,
			      const char *method, const char *version, const char *body,
			      size_t *size, void **context)
{
	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return refuse(client, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.\n");
	if (strcmp(path, "/metrics"))
		return refuse(client, MHD_HTTP_NOT_FOUND, "The metrics are at /metrics.\n");
	return send_page(client);
}

/* Its unit gives it none. This is for whoever starts it as root. */
static void drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3], none[ARRAY_SIZE(held)] = {};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || syscall(SYS_capget, &header, held) ||
	    (memcmp(held, none, sizeof(held)) && syscall(SYS_capset, &header, none)))
		err(EXIT_FAILURE, "cannot drop its capabilities");
}

static struct addrinfo *resolve(const char *address)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE }, *found;
	char *copy __free(text) = must(strdup(address));
	char *host = copy, *port = strrchr(copy, ':');
	uint64_t number;
	int ret;

	if (!port || !parse_u64(port + 1, &number) || !number || number > UINT16_MAX)
		errx(EXIT_USAGE, "expected an address such as %s or [::1]:9739, not '%s'",
		     DEFAULT_ADDRESS, printable(address));
	*port++ = '\0';
	if (*host == '[' && port[-2] == ']') {
		port[-2] = '\0';
		host++;
	}
	ret = getaddrinfo(*host ? host : NULL, port, &hints, &found);
	if (ret)
		errx(EXIT_FAILURE, "cannot listen on %s: %s", printable(address), gai_strerror(ret));
	return found;
}

static int listen_on(const char *address)
{
	struct addrinfo *found = resolve(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), on = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
		err(EXIT_FAILURE, "cannot listen on %s", address);
	freeaddrinfo(found);
	return fd;
}

int serve(const struct settings *settings)
{
	const char *address = settings->listen ?: DEFAULT_ADDRESS;
	struct MHD_Daemon *daemon;

	drop_capabilities();
	/* The library's limit leaves room for those that have been shut down but not yet closed. */
	daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD, 0, NULL, NULL, answer, NULL,
				  MHD_OPTION_LISTEN_SOCKET, listen_on(address),
				  MHD_OPTION_CONNECTION_LIMIT, 2U * MAX_CLIENTS,
				  MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CLIENT_BYTES,
				  MHD_OPTION_CONNECTION_TIMEOUT, (unsigned int)IDLE_SECONDS,
				  MHD_OPTION_NOTIFY_CONNECTION, track_client, NULL, MHD_OPTION_END);
	if (!daemon)
		errx(EXIT_FAILURE, "libmicrohttpd did not start");
	warnx("listening on %s", address);
	pause();
	MHD_stop_daemon(daemon);
	return EXIT_SUCCESS;
}
