// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore top: who reads from DRAM. This is its command line and its loop. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/measure.h"
#include "cli/top/print.h"
#include "cli/top/screen.h"
#include "lib/account/tracker.h"
#include "lib/machine/peak.h"
#include "lib/plan/probe.h"

#define MAX_DEPTH	1000

enum { OPTION_CGROUPS = LONG_ONLY, OPTION_PODS, OPTION_DEPTH, OPTION_PEAK };

enum { WATCH_SIGNALS, WATCH_KEYS, WATCH_RINGS };

struct top {
	struct job options;		/* first, as the input of output_options */
	bool sorted;			/* the user has chosen a column */
	bool on_screen;
	struct screen screen;
	struct output output;

	struct sources sources;
	struct tracker tracker;
	struct grouping grouping;
	struct saturation saturation;
	struct frame frame;
	int signal_fd, key_fd;
	uint64_t start_ns;
};

static void print_columns(FILE *out)
{
	fputs("\nColumns:\n", out);
	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		fprintf(out, "  %-10s %s\n", top_columns[i].key, top_columns[i].help);
}

static enum top_column find_column(const char *key)
{
	for (int i = 0; i < NR_TOP_COLUMNS; i++)
		if (!strcasecmp(key, top_columns[i].key))
			return i;
	usage_error("there is no column '%s' to sort by", key);
}

static void take_cgroups(struct names *chosen, const char *list)
{
	char *mount __free(text) = cgroup_mount(this_machine());
	struct names paths __free(names) = cgroup_list(mount, list);

	if (!paths.nr)
		usage_error("the list of cgroups is empty");
	for (size_t i = 0; i < paths.nr; i++)
		names_add_copy(chosen, paths.name[i]);
}

static void take_top(void *input, int option, const char *value)
{
	struct top *top = input;

	if (option == OPTION_CGROUPS || option == OPTION_PODS || option == OPTION_DEPTH)
		top->frame.kind = &cgroup_kind;
	switch (option) {
	case OPTION_PODS:
		top->grouping.by_pod = true;
		break;
	case OPTION_DEPTH:
		top->grouping.depth = number_in(value, 0, MAX_DEPTH, "the depth is a number");
		break;
	case 'G':
		take_cgroups(&top->grouping.chosen, value);
		break;
	case OPTION_PEAK:
		if (!peak_give(this_machine(), value))
			usage_error("the peak is a number of MB/s from 1 to %.0f, not '%s'", MAX_PEAK, value);
		break;
	case 's':
		top->sorted = true;
		top->screen.order.column = find_column(value);
		break;
	case 'R':
		top->screen.order.reversed = true;
		break;
	}
}

static const struct options top_options = { take_top, {
	{ "cgroups", OPTION_CGROUPS, NULL, 0, "a row for each cgroup, not for each process" },
	{ "pods", OPTION_PODS, NULL, 0, "a row for each pod, and for each container or unit outside pods" },
	{ "depth", OPTION_DEPTH, "N", 0, "a row for each cgroup down to this depth, with all below it" },
	{ "cgroup", 'G', "LIST", 0, "only what is in these cgroups: paths or patterns" },
	{ "peak", OPTION_PEAK, "MB/s", 0, "take this as each socket's peak" },
	{ "sort", 's', "COLUMN", 0, "order the rows by this column" },
	{ "reverse", 'R', NULL, 0, "order them the other way round" },
	{}
} };

static void take_options(struct top *top, int argc, char **argv)
{
	static const struct measurer measurer = { &table_view };

	top->options = (struct job){ .measurer = &measurer, .interval_ns = NSEC_PER_SEC };
	top->grouping.depth = ANY_DEPTH;
	top->frame = (struct frame){ &top->sources, &process_kind, &top->grouping, &top->saturation };
	parse_options(argc, argv, top, 0);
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
		*column = column_is_shown(&top->frame, TOP_DRAM) ? TOP_DRAM : TOP_CPU;
	top->frame.has_names = *column == TOP_CONTAINER || *column == TOP_PATH;
	if (column_is_shown(&top->frame, *column))
		return 0;
	print_warnings(&top->sources.notes);
	return fail(problem, "the column '%s' is not shown, so it cannot be sorted by",
		    top_columns[*column].key);
}

/* Only the line on the peak needs to know on which socket a task ran. */
static void prepare_peak(struct top *top)
{
	const struct ids *cpus = &top->tracker.assumptions.online;
	struct machine *machine = top->sources.machine;
	struct ids sockets = {};

	if (!top->sources.has_sockets)
		return;
	top->frame.peak_advice = peak_advice(machine);
	for (size_t i = 0; i < cpus->nr && !top->frame.peak_advice; i++)
		ids_add(&sockets, cpu_socket(machine, cpus->id[i]));
	accounts_split_sockets(&top->tracker.accounts, sockets);
}

static int open_counters(struct top *top, struct problem *problem)
{
	struct sources *sources = &top->sources;
	struct tracker *tracker = &top->tracker;
	struct rlimit old_files;

	raise_file_limit(&old_files);
	*sources = (struct sources){ this_machine(), &top->options.files };
	assumptions_init(&tracker->assumptions, sources->machine, true);
	if (rows_open(&top->grouping, sources->machine, &sources->notes, problem) ||
	    sources_open(sources, problem) || choose_order(top, problem))
		return -1;
	print_warnings(&sources->tasks.selection.catalog.warnings);

	tracker->sources = sources;
	accounts_init(&tracker->accounts, sources->machine, top->frame.kind,
		      sources->tasks.plan.nr_counters);
	prepare_peak(top);
	if (top->frame.kind->is_cgroup && cgroups_open(&tracker->accounts, &sources->notes, problem))
		return -1;
	if (tracker_start(tracker, problem))
		return -1;
	/* The descriptor lasts as long as the program. */
	probe_announce_turns(sources->machine);
	top->start_ns = tracker->last_ns;
	return 0;
}

/* Without a format: the screen on a terminal, a table on one that cannot have it, else CSV. */
static void open_output(struct top *top)
{
	struct job *options = &top->options;
	const char *obstacle;

	top->output.display = display_open(options->path);
	top->output.writer.start = time(NULL);
	top->output.writer.subject = top->frame.kind->is_cgroup ? "all cgroups" : "all processes";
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
		screen_draw(&top->screen, &top->frame);
	else
		print_warnings(&top->sources.notes);
	if (top->frame.peak_advice && options->view != &table_view)
		warnx("%s", top->frame.peak_advice);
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
	    (keys && !screen_take_keys(&top->screen, &top->frame)))
		return false;
	if (top->on_screen && (signals || keys))
		screen_draw(&top->screen, &top->frame);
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
	uint64_t turns = tracker_cuts(&top->tracker, step);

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
	double seconds = (double)(top->tracker.last_ns - since) / NSEC_PER_SEC;

	if (top->sources.has_sockets)
		session_records(&top->sources.sockets, span);
	frame_fill(&top->frame, &top->tracker.accounts, span, seconds);
	if (top->on_screen) {
		screen_draw(&top->screen, &top->frame);
		return 0;
	}
	frame_sort(&top->frame, top->screen.order);
	return frame_print(&top->frame, top->options.view, &top->output,
			   (double)(top->tracker.last_ns - top->start_ns) / NSEC_PER_SEC);
}

static int end_interval(struct top *top)
{
	uint64_t since = top->tracker.last_ns;
	struct problem problem;
	int ret;

	if (tracker_end_interval(&top->tracker, &problem)) {
		screen_close();
		return complain(&problem);
	}
	ret = show(top, SPAN_INTERVAL, since);
	accounts_next_interval(&top->tracker.accounts);
	return ret;
}

/* The table of a single interval is its own total. */
static int show_total(struct top *top, uint64_t intervals)
{
	struct display *display = &top->output.display;
	bool table = top->options.view == &table_view;
	int ret = 0;

	accounts_finish(&top->tracker.accounts);
	if (!table || intervals > 1)
		ret = show(top, SPAN_TOTAL, top->start_ns);
	if (ret)
		return ret;
	if (table)
		display_legend(display);
	frame_print_notes(&top->frame, table ? display->out : stderr);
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

static int run_top(int argc, char **argv)
{
	struct top top = {};
	struct problem problem;
	int status;

	take_options(&top, argc, argv);
	catch_signals(&top);
	if (open_counters(&top, &problem)) {
		status = complain(&problem);
	} else {
		open_output(&top);
		status = run(&top);
	}
	free_frame(&top.frame);
	free_grouping(&top.grouping);
	free_saturation(&top.saturation);
	free_tracker(&top.tracker);
	free_sources(&top.sources);
	free_writer(&top.output.writer);
	free_job(&top.options);
	return status;
}

const struct command top_command = {
	"top", run_top, NULL, "Show which processes, pods or cgroups read from DRAM",
	{ &top_options, &output_options }, .more_help = print_columns,
	.examples =
	"\tThe processes that read the most, on the whole screen\n"
	"--pods\tWhether the memory is saturated, and by which pod\n"
	"-G 'system.slice/docker-*'\tOnly the processes in Docker's containers\n"
	"--cgroups -n 10 -f csv -o top.csv\tTen intervals of each cgroup, into a log\n",
};
