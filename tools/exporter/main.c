// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore-exporter: its command line. */
#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "exporter/exporter.h"
#include "lib/machine/peak.h"

#define EXIT_USAGE	2
#define MIN_INTERVAL_MS	100
#define MAX_INTERVAL_MS	60000

static const char help[] =
	"Usage: nhm-uncore-exporter { collect | serve } [OPTION]...\n"
	"Offer nhm-uncore's counts to Prometheus. An empty value means the default.\n\n"
	"collect counts, and keeps " PAGE_PATH " up to date:\n"
	"  --events LIST          for each socket, as 'nhm-uncore stat -e' takes them\n"
	"  --metrics LIST         for each socket, as 'nhm-uncore stat -M' takes them\n"
	"  --cgroups LIST         patterns under the cgroup mount, separated by commas\n"
	"  --cgroup-events LIST   for each of those cgroups\n"
	"  --cgroup-metrics LIST  for each of those cgroups\n"
	"  --metric-file PATH     also use the metrics of this file or folder\n"
	"  --peak MB/s            each socket's peak bandwidth, in place of a measured one\n"
	"  --interval MS          read the counters this often: 1000\n"
	"  --textfile FILE        keep this file up to date too\n\n"
	"serve answers GET /metrics with that page:\n"
	"  --listen HOST:PORT     127.0.0.1:9739; with --textfile, nowhere\n";

static _Noreturn void try_help(void)
{
	fputs("Try 'nhm-uncore-exporter --help'.\n", stderr);
	exit(EXIT_USAGE);
}

static void parse(struct settings *settings, int argc, char **argv)
{
	const char *interval = NULL;
	static const struct option options[] = {
		{ "events", required_argument }, { "metrics", required_argument },
		{ "cgroups", required_argument }, { "cgroup-events", required_argument },
		{ "cgroup-metrics", required_argument }, { "metric-file", required_argument },
		{ "interval", required_argument }, { "textfile", required_argument },
		{ "listen", required_argument }, { "peak", required_argument },
		{ "help", no_argument, NULL, 'h' }, { "version", no_argument, NULL, 'V' }, {}
	};
	const char **values[] = {
		&settings->of_sockets.events, &settings->of_sockets.metrics,
		&settings->cgroups, &settings->of_cgroups.events,
		&settings->of_cgroups.metrics, &settings->metric_file,
		&interval, &settings->textfile,
		&settings->listen, &settings->peak,
	};
	int option, index;

	while ((option = getopt_long(argc, argv, "h", options, &index)) >= 0) {
		char *value;

		if (option == '?')
			try_help();
		if (option) {
			fputs(option == 'h' ? help : "nhm-uncore-exporter " VERSION "\n", stdout);
			exit(EXIT_SUCCESS);
		}
		value = trim(must(strdup(optarg)));
		*values[index] = *value ? value : NULL;
	}
	if (interval && (!parse_u64(interval, &settings->interval_ms) ||
			 settings->interval_ms < MIN_INTERVAL_MS ||
			 settings->interval_ms > MAX_INTERVAL_MS))
		errx(EXIT_USAGE, "the interval is a number of milliseconds from %d to %d, not '%s'",
		     MIN_INTERVAL_MS, MAX_INTERVAL_MS, printable(interval));
	if (settings->peak && !peak_give(&(struct machine){}, settings->peak))
		errx(EXIT_USAGE, "the peak is a number of MB/s above 0, not '%s'",
		     printable(settings->peak));
}

#ifndef HAVE_MICROHTTPD
int serve(const struct settings *settings)
{
	errx(EXIT_USAGE, "built without libmicrohttpd, so it can only write a textfile");
}
#endif

int main(int argc, char **argv)
{
	static struct settings settings = { .interval_ms = 1000 };
	const char *role;

	parse(&settings, argc, argv);
	role = optind == argc - 1 ? argv[optind] : "";
	signal(SIGPIPE, SIG_IGN);
	if (!strcmp(role, "collect"))
		return collect(&settings);
	if (strcmp(role, "serve")) {
		warnx("expected 'collect' or 'serve'");
		try_help();
	}
	if (settings.listen || !settings.textfile)
		return serve(&settings);

	/* The collector's unit runs for as long as this one does. */
	warnx("not listening, as the collector writes %s", settings.textfile);
	pause();
	return EXIT_SUCCESS;
}
