// SPDX-License-Identifier: GPL-2.0
/* The collector's loop: it reads the sockets and the cgroups at each interval, and writes the page. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/module.h"
#include "exporter/page.h"
#include "lib/machine/peak.h"

/* How often it looks for PMUs that have come or gone. */
#define SURVEY_NS	NSEC_PER_SEC

enum { WATCH_SIGNALS, WATCH_PAUSE, NR_WATCHES };

struct collector {
	const struct settings *settings;
	struct pollfd watch[NR_WATCHES];
	struct sockets sockets;
	struct cgroups cgroups;
	struct source *source[2];	/* the cgroups first, as the sockets plan around their pins */
	size_t nr_sources;
	char *machine;			/* as the last survey found it */
	uint64_t survey_ns, read_ns, page_ns;	/* when each is next due */
	size_t left_out;
	bool paused;
	int write_error;
};

#define for_each_source(collector, each) \
	for (struct source **each = (collector)->source; \
	     each < (collector)->source + (collector)->nr_sources; each++)

static void remove_leftovers(void)
{
	struct names files __free(names) = read_folder(COLLECTOR_DIR);

	for (size_t i = 0; i < files.nr; i++) {
		char *path __free(text) = format(COLLECTOR_DIR "/%s", files.name[i]);

		unlink(path);
	}
}

/* A FIFO keeps reporting that its writers have gone until it is opened anew. */
static void open_pause(struct collector *collector)
{
	struct pollfd *pause = &collector->watch[WATCH_PAUSE];
	int old = pause->fd;

	pause->fd = open(COLLECTOR_PAUSE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (pause->fd < 0)
		err(EXIT_FAILURE, COLLECTOR_PAUSE);
	close_fd(old);
}

static void set_up(struct collector *collector)
{
	struct pollfd *watch = collector->watch;
	struct sigaction hangup;
	struct rlimit files;
	sigset_t signals;
	int lock;

	umask(022);
	if (mkdir(COLLECTOR_DIR, 0755) && errno != EEXIST)
		err(EXIT_FAILURE, "cannot make " COLLECTOR_DIR);
	lock = open(COLLECTOR_DIR "/.lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0)
		err(EXIT_FAILURE, "cannot write in " COLLECTOR_DIR);
	if (flock(lock, LOCK_EX | LOCK_NB))
		errx(EXIT_FAILURE, "another collector is running");
	remove_leftovers();
	if (mkfifo(COLLECTOR_PAUSE, 0600))
		err(EXIT_FAILURE, COLLECTOR_PAUSE);

	signal(SIGCHLD, SIG_DFL);
	raise_file_limit(&files);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	/* Under nohup it is ignored, and stays so. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	for (int i = 0; i < NR_WATCHES; i++)
		watch[i] = (struct pollfd){ -1, POLLIN, 0 };
	watch[WATCH_SIGNALS].fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (watch[WATCH_SIGNALS].fd < 0)
		err(EXIT_FAILURE, "signalfd");
	open_pause(collector);
}

static void add_inode(char **text, const char *path)
{
	struct stat info;

	if (!stat(path, &info))
		list_append(text, " ", "%llu", (unsigned long long)info.st_ino);
}

/*
 * A PMU that has been registered again has a new inode, as has a peak that has been measured again.
 * The module's metrics follow its PMUs.
 */
static char *describe_machine(void)
{
	char *text = read_text("/sys/module/" MODULE_NAME "/initstate") ?: format("absent");
	struct names pmus __free(names) = read_folder(PMU_ROOT);

	for (size_t i = 0; i < pmus.nr; i++) {
		char *path __free(text) = format(PMU_ROOT "/%s", pmus.name[i]);

		add_inode(&text, path);
	}
	add_inode(&text, PEAK_FILE);
	return text;
}

static void stop_counting(struct collector *collector)
{
	for_each_source(collector, source)
		source_stop(*source);
}

/* The sources follow CPUs themselves, but not a type of core that gets its first one. */
static void survey(struct collector *collector)
{
	char *machine = describe_machine();

	if (!same_text(machine, collector->machine) ||
	    collector->sockets.session.counters.assumptions.new_pmus.nr ||
	    collector->cgroups.tracker.assumptions.new_pmus.nr)
		stop_counting(collector);
	free(collector->machine);
	collector->machine = machine;
	collector->survey_ns = now_ns() + SURVEY_NS;
}

/* A textfile that could be written at first may fail for a while. Returns false if it is to end. */
static bool write_page(struct collector *collector)
{
	const struct page page = { &collector->sockets, &collector->cgroups };
	const char *textfile = collector->settings->textfile;
	int ret;

	/* With thousands of cgroups, each of these steps takes long enough for a buffer to fill. */
	cgroups_drain(&collector->cgroups);
	ret = page_write(&page, PAGE_PATH);
	if (ret) {
		warnx("cannot write " PAGE_PATH ": %s", strerror(-ret));
		return false;
	}
	cgroups_drain(&collector->cgroups);
	ret = textfile ? page_write(&page, textfile) : 0;
	if (ret && ret != collector->write_error)
		warnx("cannot write %s: %s%s", textfile, strerror(-ret), ret != -EROFS ? "" :
		      "; add its folder to ReadWritePaths= of nhm-uncore-collector.service");
	collector->write_error = ret;
	collector->page_ns = now_ns() + REFRESH_SECONDS * NSEC_PER_SEC;
	return true;
}

/* Intervals stay on their grid, however late one of them was. */
static void end_interval(struct collector *collector)
{
	uint64_t step = collector->settings->interval_ms * NSEC_PER_MSEC;
	size_t left_out;

	source_read(&collector->sockets.source);
	source_read(&collector->cgroups.source);
	cgroups_drain(&collector->cgroups);
	cgroups_name(&collector->cgroups);
	collector->read_ns += ((now_ns() - collector->read_ns) / step + 1) * step;
	collector->page_ns = 0;

	left_out = collector->cgroups.matches.left_out;
	if (left_out && !collector->left_out)
		warnx("leaving %zu cgroups out: the %d busiest are kept, and a name must be UTF-8",
		      left_out, MAX_CGROUPS);
	collector->left_out = left_out;
}

static size_t nr_open(struct collector *collector)
{
	size_t nr = 0;

	for_each_source(collector, source)
		nr += (*source)->is_open;
	return nr;
}

/* Returns false if it cannot go on. */
static bool work(struct collector *collector)
{
	bool was_counting;

	if (nr_open(collector) && now_ns() >= collector->read_ns)
		end_interval(collector);
	if (now_ns() >= collector->page_ns && !write_page(collector))
		return false;
	if (now_ns() >= collector->survey_ns)
		survey(collector);
	was_counting = nr_open(collector);
	for_each_source(collector, source)
		if (!collector->paused)
			source_tend(*source);
	if (!was_counting)
		collector->read_ns = now_ns() + collector->settings->interval_ms * NSEC_PER_MSEC;
	return true;
}

/* A byte asks for a pause, which lasts until the last writer has closed the FIFO. */
static void follow_pause(struct collector *collector)
{
	char bytes[64];
	ssize_t length = read(collector->watch[WATCH_PAUSE].fd, bytes, sizeof(bytes));

	if (length > 0 && !collector->paused) {
		warnx("pausing, so that the module can be unloaded");
		stop_counting(collector);
		collector->paused = true;
		collector->page_ns = 0;
	} else if (!length) {
		open_pause(collector);
		collector->paused = false;
		collector->survey_ns = 0;
	}
}

static struct timespec time_to_wait(struct collector *collector)
{
	uint64_t due = MIN(collector->survey_ns, collector->page_ns), left;

	if (nr_open(collector))
		due = MIN(due, collector->read_ns);
	for_each_source(collector, source)
		if (!collector->paused)
			due = MIN(due, source_due_ns(*source));
	left = due - MIN(due, now_ns());
	return (struct timespec){ left / NSEC_PER_SEC, left % NSEC_PER_SEC };
}

/* Returns false when it is time to end. */
static bool wait_for_news(struct collector *collector)
{
	const struct tracker *tracker = &collector->cgroups.tracker;
	struct timespec timeout = time_to_wait(collector);
	struct pollfd *watch __free(array) = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < NR_WATCHES; i++)
		*append(watch, nr) = collector->watch[i];
	for (size_t i = 0; i < tracker->nr; i++)
		*append(watch, nr) = (struct pollfd){ tracker->log[i].ring_fd, POLLIN };
	if (ppoll(watch, nr, &timeout, NULL) <= 0)
		return true;
	cgroups_drain(&collector->cgroups);
	if (watch[WATCH_PAUSE].revents)
		follow_pause(collector);
	return !watch[WATCH_SIGNALS].revents;
}

int collect(const struct settings *settings)
{
	struct collector collector = { .settings = settings };
	const char *textfile = settings->textfile;
	bool writable, sound;
	struct stat info;

	if (textfile && !lstat(textfile, &info) && !S_ISREG(info.st_mode))
		errx(EXIT_FAILURE, "%s: only a regular file can be replaced", textfile);
	set_up(&collector);
	sockets_init(&collector.sockets, settings);
	cgroups_init(&collector.cgroups, settings);
	if (settings->cgroups)
		collector.source[collector.nr_sources++] = &collector.cgroups.source;
	collector.source[collector.nr_sources++] = &collector.sockets.source;

	writable = write_page(&collector) && !collector.write_error;
	for (sound = writable; sound && wait_for_news(&collector);)
		sound = work(&collector);

	/* What stayed behind would look like a machine at rest. */
	remove_leftovers();
	if (textfile && writable)
		unlink(textfile);
	free_cgroups(&collector.cgroups);
	free_sockets(&collector.sockets);
	free(collector.machine);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
