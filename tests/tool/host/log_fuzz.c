// SPDX-License-Identifier: GPL-2.0
/*
 * Damages sample logs at random, and takes each result as far as "report" and "compare" would.
 * The sanitizers find what goes wrong on the way, and a page must still be safe and well formed.
 *
 * usage: log-fuzz SEED ROUNDS SAMPLE...
 *
 * After a failure, the file INPUT holds the log that caused it.
 */
#include <json.h>

#include "cli/analyze/comparison.h"
#include "cli/analyze/page.h"
#include "cli/analyze/read.h"

#define INPUT		"input"
#define DATA_START	"id=\"data\">"
#define MAX_CHANGES	4

/* In place of the real ones, which would take most of the time. */
const char page_style[1], page_script[1], dygraphs_script[2] = ";";

static const char * const pieces[] = {
	"\n", "\r", ",", ";", "\t", "\"", "'", "/", "{", "}", "[", ":", "\\", "\\u0000", "%", "-", ".",
	"#", "\xc3", UTF8_BOM, "\x1b[2J", "<evil>", "</script><evil>", "0", "-1", "1e100", "1e-320",
	"1e999", "1E+5", "99999999999", "1,000", "null", ",\"a\": null", "total", "interval", "missing",
	"summary", "S0", "CPU", "a", "ipc", "td_be_bound_share", "pid:2", "<not counted>", "  ",
};

/* Puts a piece, or a part of the text itself, in place of nothing, a field or all the rest. */
static char *damaged(char *text)
{
	size_t length = strlen(text), at = random() % (length + 1), cut = 0;
	const char *piece = pieces[random() % ARRAY_SIZE(pieces)];
	int size = strlen(piece), kind = random() % 16;
	char *old __free(text) = text;

	if (kind < 10) {
		while (at && !strchr(",;\n\" ", text[at - 1]))
			at--;
		cut = strcspn(text + at, ",;\n\"");
	}
	if (kind % 5 == 1) {
		piece = text + random() % (length + 1);
		size = strcspn(piece, kind < 10 ? ",;\n" : "\n");
	} else if (kind == 15) {
		cut = length - at;
	}
	return format("%.*s%.*s%s", (int)at, text, size, piece, text + at + cut);
}

static void check_page(const struct log *log)
{
	char *page __free(text) = NULL;
	struct json_object *data;
	size_t size;
	FILE *out = must(open_memstream(&page, &size));
	char *start;

	write_page(out, log);
	fclose(out);
	if (strstr(page, "<evil") || strchr(page, '\x1b') || utf8_length(page) != size)
		errx(EXIT_FAILURE, "a name did not stay text");
	start = strstr(page, DATA_START);
	if (!start)
		return;
	*strstr(start, "</script>") = '\0';
	data = json_tokener_parse(start + strlen(DATA_START));
	if (!data)
		errx(EXIT_FAILURE, "the charts' data is not JSON");
	json_object_put(data);
}

static int read_text_log(struct log *log, char *text, struct problem *problem)
{
	FILE *in = must(fmemopen(text, strlen(text), "r"));
	int ret = log_read_stream(log, in, INPUT, problem);

	fclose(in);
	return ret;
}

/* Returns whether the damaged log could be read. */
static bool try(struct display *display, const char *path)
{
	char *sample __free(text) = must(read_text("%s", path));
	char *text __free(text) = format("%s\n", sample);
	struct comparison comparison __free(comparison) = {};
	struct log *logs = comparison.logs;
	struct problem problem;
	bool read;

	if (read_text_log(&logs[BEFORE], text, &problem))
		errx(EXIT_FAILURE, "sample %s: %s", path, problem.text);
	for (int i = random() % MAX_CHANGES; i >= 0; i--)
		text = damaged(text);
	replace_file(INPUT, text);
	read = !read_text_log(&logs[AFTER], text, &problem);
	if (read) {
		comparison.changes = find_changes(logs, random() % (BASIS_RATES + 1));
		*append(comparison.gate.limit, comparison.gate.nr) =
			(struct limit){ must(strdup(logs->series->event)), 5, 1 };
		gate_check(&comparison.gate, logs, &comparison.changes);
		print_comparison(display, &comparison);
		print_comparison_markdown(display, &comparison);
		print_comparison_json(display, &comparison);
		check_page(&logs[AFTER]);
	} else if (strncmp(problem.text, INPUT ":", strlen(INPUT ":"))) {
		errx(EXIT_FAILURE, "the error has no place: %s", problem.text);
	}
	return read;
}

int main(int argc, char **argv)
{
	struct display display = display_open("/dev/null");
	long rounds, read = 0;

	if (argc < 4)
		errx(2, "usage: log-fuzz SEED ROUNDS SAMPLE...");
	srandom(atol(argv[1]));
	rounds = atol(argv[2]);
	for (long i = 0; i < rounds; i++)
		read += try(&display, argv[3 + i % (argc - 3)]);
	printf("%ld of %ld damaged logs were read\n", read, rounds);

	/* Otherwise the damage is too heavy or too light to find much. */
	return read < rounds / 10 || read > rounds - rounds / 10;
}
