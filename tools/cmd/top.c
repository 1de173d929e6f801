// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore top: who reads from DRAM. This is its command line and its loop. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/child.h"
#include "top/print.h"
#include "top/screen.h"
#include "top/tracker.h"

/* Groups that take turns get several in an interval, if each can be this long. */
#define TURN_NS		(100 * NSEC_PER_MSEC)

enum { OPTION_CGROUPS = OPTION_LEVEL + 1 };
enum { WATCH_SIGNALS, WATCH_KEYS, WATCH_RINGS };

struct top {
	struct job options;		/* those that it shares with stat */
	bool sorted;			/* the user has chosen a column */
	bool on_screen;
	struct screen screen;
	struct output output;

	struct sources sources;
	struct tracker tracker;
	struct sheet sheet;
	int signal_fd, key_fd;
	uint64_t start_ns, last_ns;
};

void print_top_columns(FILE *out)
{
	fputs("\nColumns:\n", out);
	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		fprintf(out, "  %-8s %s\n", top_columns[i].key, top_columns[i].help);
}

static enum top_column find_column(const char *key)
{
	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		if (!strcasecmp(key, top_columns[i].key))
			return i;
	usage_error("there is no column '%s' to sort by", key);
}

static void parse_options(struct top *top, int argc, char **argv)
{
	static const struct measurer measurer = { &table_view };
	static const struct option options[] = {
		{ "cgroups", no_argument, NULL, OPTION_CGROUPS },
		{ "sort", required_argument, NULL, 's' },
		{ "reverse", no_argument, NULL, 'R' },
		{ "interval", required_argument, NULL, 'I' },
		{ "count", required_argument, NULL, 'n' },
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "metric-file", required_argument, NULL, OPTION_METRIC_FILE },
		HELP_OPTION,
		{}
	};
	int option;

	top->options = (struct job){ .measurer = &measurer, .interval_ns = NSEC_PER_SEC };
	top->sheet.kind = &process_kind;
	while ((option = next_option(argc, argv, "s:RI:n:f:o:h", options)) >= 0) {
		top->sorted |= option == 's';
		if (option == OPTION_CGROUPS)
			top->sheet.kind = &cgroup_kind;
		else if (option == 's')
			top->screen.order.column = find_column(optarg);
		else if (option == 'R')
			top->screen.order.reversed = true;
		else
			job_take_option(&top->options, option, optarg);
	}
	no_more_arguments(argc, argv);
	if (top->options.view == &prometheus_view)
		usage_error("the format of top is table, csv or json; for Prometheus, see 'stat -G'");
}

static void catch_signals(struct top *top)
{
	sigset_t signals;

	block_interrupts(&signals);
	sigaddset(&signals, SIGWINCH);
	top->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (top->signal_fd < 0)
		err(EXIT_FAILURE, "signalfd");
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

static int choose_order(struct top *top, struct problem *problem)
{
	enum top_column *column = &top->screen.order.column;

	if (!top->sorted)
		*column = column_is_shown(&top->sheet, TOP_DRAM) ? TOP_DRAM : TOP_CPU;
	if (column_is_shown(&top->sheet, *column))
		return 0;
	print_warnings(&top->sources.notes);
	return fail(problem, "the column '%s' is not shown, so it cannot be sorted by",
		    top_columns[*column].key);
}

static int open_counters(struct top *top, struct problem *problem)
{
	struct sources *sources = &top->sources;
	struct tracker *tracker = &top->tracker;
	struct rlimit old_files;

	raise_file_limit(&old_files);
	top->sheet.sources = sources;
	if (sources_open(sources, &top->options.files, problem) || choose_order(top, problem))
		return -1;
	print_warnings(&sources->tasks.selection.catalog.warnings);

	tracker->plan = &sources->tasks.plan;
	ledger_init(&tracker->ledger, top->sheet.kind, tracker->plan->nr_counters);
	if (top->sheet.kind == &cgroup_kind && cgroups_open(&tracker->ledger, &sources->notes, problem))
		return -1;
	if (tracker_open(tracker, &sources->notes, problem))
		return -1;

	if (sources->has_sockets)
		counters_start(&sources->sockets.counters);
	top->start_ns = now_ns();
	top->last_ns = top->start_ns;
	tracker_start(tracker);
	return 0;
}

/* Without a format: the screen on a terminal, a table on one that cannot have it, else CSV. */
static void open_output(struct top *top)
{
	struct job *options = &top->options;
	const char *obstacle;

	top->output.display = display_open(options->path);
	top->output.start = time(NULL);
	top->output.subject = top->sheet.kind == &cgroup_kind ? "all cgroups" : "all processes";
	if (!options->view && !options->path && top->output.display.terminal) {
		obstacle = screen_open();
		top->on_screen = !obstacle;
		if (obstacle)
			warnx("note: %s, so the tables follow each other", obstacle);
	}
	if (!options->view)
		options->view = isatty(fileno(top->output.display.out)) ? &table_view : &csv_view;
	top->key_fd = top->on_screen && isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
	if (top->on_screen)
		screen_draw(&top->screen, &top->sheet);
	else
		print_warnings(&top->sources.notes);
}

/* Returns false for one that ends the program. */
static bool take_signal(struct top *top)
{
	struct signalfd_siginfo info;

	if (read(top->signal_fd, &info, sizeof(info)) != sizeof(info))
		return true;
	if (info.ssi_signo == SIGWINCH && top->on_screen)
		screen_resize();
	return info.ssi_signo == SIGWINCH;
}

static bool take_events(struct top *top, const struct pollfd *watch)
{
	short signals = watch[WATCH_SIGNALS].revents, keys = watch[WATCH_KEYS].revents;

	if ((signals && !take_signal(top)) || keys & ~POLLIN ||
	    (keys && !screen_take_keys(&top->screen, &top->sheet)))
		return false;
	if (top->on_screen && (signals || keys))
		screen_draw(&top->screen, &top->sheet);
	tracker_drain(&top->tracker);
	return true;
}

/* Returns false if the user has had enough. */
static bool wait_until(struct top *top, uint64_t deadline)
{
	size_t nr = WATCH_RINGS + top->tracker.nr;
	struct pollfd *watch;
	bool go_on = true;

	new_array(watch, nr);
	watch[WATCH_SIGNALS] = (struct pollfd){ top->signal_fd, POLLIN };
	watch[WATCH_KEYS] = (struct pollfd){ top->key_fd, POLLIN };
	for (size_t i = 0; i < top->tracker.nr; i++)
		watch[WATCH_RINGS + i] = (struct pollfd){ top->tracker.log[i].ring_fd, POLLIN };

	/* It looks at least once, however late it is. */
	do {
		uint64_t left = deadline - MIN(deadline, now_ns());
		struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };

		if (ppoll(watch, nr, &timeout, NULL) > 0)
			go_on = take_events(top, watch);
	} while (go_on && now_ns() < deadline);
	free(watch);
	return go_on;
}

/* Intervals stay on their grid, however late one of them was. */
static bool count_interval(struct top *top)
{
	uint64_t step = top->options.interval_ns, now = now_ns();
	uint64_t end = now + step - (now - top->start_ns) % step;
	uint64_t round = tracker_turns(&top->tracker);
	uint64_t turns = round == 1 ? 1 : round * MAX(step / (round * TURN_NS), 1);

	for (uint64_t left = turns - 1; left; left--) {
		if (!wait_until(top, end - (end - now) / turns * left))
			return false;
		tracker_cut(&top->tracker);
	}
	return wait_until(top, end);
}

/* Returns 0, or as display_flush(). */
static int show(struct top *top, enum span span, uint64_t since)
{
	double seconds = (double)(top->last_ns - since) / NSEC_PER_SEC;

	if (top->sources.has_sockets)
		results_update(&top->sources.sockets.results, span, seconds);
	sheet_fill(&top->sheet, &top->tracker.ledger, span, seconds);
	if (top->on_screen) {
		screen_draw(&top->screen, &top->sheet);
		return 0;
	}
	sheet_sort(&top->sheet, top->screen.order);
	sheet_print(&top->sheet, top->options.view, &top->output,
		    (double)(top->last_ns - top->start_ns) / NSEC_PER_SEC);
	return display_flush(&top->output.display);
}

static int end_interval(struct top *top)
{
	uint64_t since = top->last_ns;
	int ret;

	if (top->sources.has_sockets)
		counters_read(&top->sources.sockets.counters, 0);
	top->last_ns = now_ns();
	tracker_end_interval(&top->tracker);
	ret = show(top, SPAN_INTERVAL, since);
	ledger_next_interval(&top->tracker.ledger);
	return ret;
}

/* The table of a single interval is its own total. */
static int show_total(struct top *top, uint64_t intervals)
{
	struct display *display = &top->output.display;
	bool table = top->options.view == &table_view;
	int ret = 0;

	ledger_finish(&top->tracker.ledger);
	if (!table || intervals > 1)
		ret = show(top, SPAN_TOTAL, top->start_ns);
	if (ret)
		return ret;
	if (table)
		display_legend(display);
	sheet_print_estimates(&top->sheet, table ? display->out : stderr);
	return display_flush(display);
}

static int run(struct top *top)
{
	uint64_t intervals = 0;
	bool go_on = true;
	int ret = 0;

	while (go_on && !ret) {
		go_on = count_interval(top);
		if (go_on || !top->on_screen)
			ret = end_interval(top);
		go_on &= ++intervals != top->options.max_intervals;
	}
	screen_close();
	if (!ret && !top->on_screen)
		ret = show_total(top, intervals);
	return ret == -EPIPE ? EXIT_SIGNAL + SIGPIPE : ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_top(int argc, char **argv)
{
	struct top top = {};
	struct problem problem;
	int status;

	parse_options(&top, argc, argv);
	catch_signals(&top);
	if (open_counters(&top, &problem)) {
		status = complain(&problem);
	} else {
		open_output(&top);
		status = run(&top);
	}
	free_sheet(&top.sheet);
	free_tracker(&top.tracker);
	free_sources(&top.sources);
	free_names(&top.output.texts);
	free_job(&top.options);
	return status;
}
