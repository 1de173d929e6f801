// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore report: a log as one page of HTML. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/analyze/page.h"
#include "cli/analyze/read.h"
#include "cli/cmd.h"

static bool is_same_file(const char *log_path, const char *page_path)
{
	struct stat log, page;

	return !(strcmp(log_path, "-") ? stat(log_path, &log) : fstat(STDIN_FILENO, &log)) &&
	       !stat(page_path, &page) && S_ISREG(page.st_mode) && log.st_dev == page.st_dev &&
	       log.st_ino == page.st_ino;
}

/* A failure leaves an older page as it was. A device or a link is written to, not replaced. */
static int save_page(const struct log *log, const char *path)
{
	char *text __free(text) = NULL;
	struct stat info;
	size_t size;
	FILE *out;
	int ret;

	if (!lstat(path, &info) && !S_ISREG(info.st_mode)) {
		out = fopen(path, "we");
		if (!out)
			return -errno;
		write_page(out, log);
		ret = fflush(out) || ferror(out) ? -errno : 0;
		fclose(out);
		return ret;
	}
	out = must(open_memstream(&text, &size));
	write_page(out, log);
	fclose(out);
	return replace_file(path, must(text));
}

static int report(const struct log *log, const char *path)
{
	int ret = 0;

	for (size_t i = 0; i < log->notes.nr; i++)
		warnx("note: %s: %s", log->name, log->notes.name[i]);
	if (log->nr_ticks && !*dygraphs_script)
		warnx("note: the page has no charts, since this program was built without dygraphs");
	if (path)
		ret = save_page(log, path);
	else
		write_page(stdout, log);
	if (ret)
		warnx("cannot write to %s: %s", path, strerror(-ret));
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void take_output(void *input, int key, const char *value)
{
	*(const char **)input = value;
}

static int run_report(int argc, char **argv)
{
	const char *path = NULL, *source = *parse_options(argc, argv, &path, 1);
	struct log log __free(log) = {};
	struct problem problem;

	if (!source && isatty(STDIN_FILENO))
		usage_error("name a log, or pipe one in");
	source = source ?: "-";
	if (!path && isatty(STDOUT_FILENO))
		usage_error("name the page with -o FILE.html");
	if (path && !strcmp(path, "-"))
		path = NULL;
	if (path && is_same_file(source, path))
		usage_error("the page would overwrite the log");

	if (log_read(&log, source, &problem))
		return complain(&problem);
	return report(&log, path);
}

static void explain_logs(FILE *out)
{
	fputs("\nA log is from '-f csv' or '-f json', or from 'perf stat'. '-' is standard input.\n", out);
}

static const struct options report_options = { take_output, {
	{ "output", 'o', "FILE", 0, "write the page there" },
	{}
} };

const struct command report_command = {
	"report", run_report, "LOG", "Turn a log into one page of HTML", { &report_options },
	.more_help = explain_logs,
	.examples =
	"log.csv -o report.html\tA page with the findings and the charts of a log\n",
};
