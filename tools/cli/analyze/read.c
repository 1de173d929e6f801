// SPDX-License-Identifier: GPL-2.0
/* Takes a log apart into lines, finds which kind it is, and hands each line to that kind's reader. */
#include "cli/analyze/infer.h"
#include "cli/analyze/perf.h"
#include "cli/analyze/read.h"

/* Lines that may stand above a header, such as a title that someone has added. */
#define MAX_TITLE_LINES	20

/* A command's own output stands above perf's where both went to one file. */
#define MAX_SKIPPED_LINES	10000

#define EXCERPT_BYTES	120

enum syntax { SYNTAX_UNKNOWN, SYNTAX_OWN_JSON, SYNTAX_OWN_CSV, SYNTAX_PERF };

struct input {
	struct reader reader;
	enum syntax syntax;
	FILE *in;

	/* Each has room for the longest line. */
	char *line;
	size_t length;
	size_t number, next_number;	/* of the line */

	struct json_tokener *json;
	struct splitter splitter;
	struct perf_log perf;
	size_t title_number;		/* of the first line that was not understood */
};

/* Adds a line to the one in hand, with '\n' for its end. Returns 1, 0 if there is none, or -1. */
static int extend_line(struct input *input)
{
	size_t start = input->length, length = start;
	char *line = input->line;
	int c;

	while ((c = getc_unlocked(input->in)) != EOF && c != '\n' && c != '\r') {
		if (length >= LOG_MAX_LINE_BYTES) {
			line[length] = '\0';
			return fail(input->reader.problem, "the line has more than %d bytes",
				    LOG_MAX_LINE_BYTES);
		}
		line[length++] = c;
	}
	if (c == '\r') {
		int next = getc_unlocked(input->in);

		if (next != '\n')
			ungetc(next, input->in);
	}
	if (c != EOF)
		line[length++] = '\n';
	line[length] = '\0';
	if (ferror(input->in))
		return fail(input->reader.problem, "%s", strerror(errno));
	input->length = length;
	input->next_number++;
	input->reader.unfinished = c == EOF;
	if (length > LOG_MAX_LINE_BYTES + 1)
		return fail(input->reader.problem, "a quotation mark is never closed");
	return length > start;
}

/* In a row of our CSV, a cell in quotation marks may go on in the next line. Returns 0 or -1. */
static int split_cells(struct input *input)
{
	size_t done = 0;
	int ret = 0;

	row_start(&input->splitter, input->reader.separator, true);
	do {
		row_add(&input->splitter, input->line + done, input->length - done);
		done = input->length;
		if (input->splitter.row_ended || input->reader.unfinished)
			break;
		ret = extend_line(input);
	} while (ret > 0);
	row_end(&input->splitter);

	/* If it spans lines, this is more than a log that was cut off. */
	if (ret >= 0 && input->reader.unfinished && input->next_number > input->number + 1) {
		input->reader.unfinished = false;
		return fail(input->reader.problem, "a quotation mark is never closed");
	}
	return MIN(ret, 0);
}

/*
 * Most of a record's members are null, and json-c takes as long over them as over the others.
 * Within a string a quotation mark has a backslash before it, so no part of one can match.
 */
static size_t drop_nulls(char *text)
{
	static const char null[] = "\": null";
	char *out = text;

	for (const char *in = text, *end; *in;) {
		if (in[0] == ',' && in[1] == '"') {
			for (end = in + 2; *end >= 'a' && *end <= 'z';)
				end++;
			if (end > in + 2 && starts_with(end, null)) {
				in = end + strlen(null);
				continue;
			}
		}
		*out++ = *in++;
	}
	*out = '\0';
	return out - text;
}

static int read_json(struct input *input)
{
	struct reader *reader = &input->reader;
	char *text = trim(memcpy(input->splitter.text, input->line, input->length + 1));
	size_t length = drop_nulls(text);
	struct json_object *object;
	int ret;

	json_tokener_reset(input->json);
	object = json_tokener_parse_ex(input->json, text, length + 1);
	if (!object)
		ret = fail(reader->problem, "not a JSON object on one line: %s",
			   json_tokener_error_desc(json_tokener_get_error(input->json)));
	else if (!json_object_is_type(object, json_type_object) ||
		 json_tokener_get_parse_end(input->json) < length)
		ret = fail(reader->problem, "a log in JSON has one object on each line");
	else
		ret = read_own_object(reader, object);
	json_object_put(object);
	return ret;
}

static int refuse_title(struct input *input)
{
	memcpy(input->line, input->perf.banner, strlen(input->perf.banner) + 1);
	input->number = input->title_number;
	return fail(input->reader.problem, "not a log from %s, or from 'perf stat'",
		    "'nhm-uncore ... -f csv' or '-f json'");
}

static int read_first(struct input *input)
{
	struct reader *reader = &input->reader;
	bool is_object = input->line[strspn(input->line, " \t")] == '{';
	int ret;

	for (const char *separator = SEPARATORS; *separator; separator++) {
		const struct cells *cells = split_row(&input->splitter, input->line, *separator, true);

		if (input->perf.nr_skipped <= MAX_TITLE_LINES && !is_object && is_header(cells)) {
			input->syntax = SYNTAX_OWN_CSV;
			reader->separator = *separator;
			return read_header(reader, cells);
		}
	}
	if (is_object && strcasestr(input->line, "\"span\"")) {
		input->syntax = SYNTAX_OWN_JSON;
		reader->decimal_mark = '.';
		return read_json(input);
	}
	ret = perf_read_line(&input->perf, input->line);
	if (input->perf.syntax)
		input->syntax = SYNTAX_PERF;
	else if (input->perf.banner && !input->title_number)
		input->title_number = input->number;
	return input->perf.nr_skipped > MAX_SKIPPED_LINES ? refuse_title(input) : ret;
}

static int read_line(struct input *input)
{
	struct reader *reader = &input->reader;
	char *line = input->line;

	if (input->number == 1 && starts_with(line, "PERFILE2"))
		return fail(reader->problem, "this is a file of 'perf record', not a log of 'perf stat'");
	if (strlen(line) != input->length)
		return fail(reader->problem, "a NUL byte: %s",
			    "a log is text in UTF-8, not UTF-16, a workbook or an archive");
	if (starts_with(line, UTF8_BOM)) {
		input->length -= strlen(UTF8_BOM);
		memmove(line, line + strlen(UTF8_BOM), input->length + 1);
	}
	if (is_filler(line, input->number))
		return 0;

	switch (input->syntax) {
	case SYNTAX_OWN_JSON:
		return starts_with(line, "# ") ? 0 : read_json(input);
	case SYNTAX_OWN_CSV:
		if (starts_with(line, "# "))
			return 0;
		return split_cells(input) ?: read_own_cells(reader, &input->splitter.cells);
	case SYNTAX_PERF:
		return perf_read_line(&input->perf, line);
	default:
		return read_first(input);
	}
}

static int read_lines(struct input *input)
{
	struct log *log = input->reader.log;
	int ret;

	do {
		input->length = 0;
		input->number = input->next_number;
		ret = extend_line(input);
		if (ret <= 0)
			break;
		ret = read_line(input);
		if (ret && input->reader.unfinished && (log->nr_records || input->perf.values)) {
			names_add(&log->notes, format("the log is cut off in line %zu, %s",
						      input->number, "which is left out"));
			ret = 0;
			break;
		}
	} while (!ret);
	if (!ret && !input->syntax && input->perf.banner)
		return refuse_title(input);
	return ret ?: perf_finish(&input->perf);
}

/* Puts the file and the line's number before the message, and the line after it. */
static int locate(const struct input *input)
{
	struct problem *problem = input->reader.problem;
	char *text __free(text) = must(strdup(problem->text));
	int length = strcspn(input->line, "\n");

	if (!length || ferror(input->in))
		return fail(problem, "%.200s:%zu: %s", input->reader.log->name, input->number, text);
	return fail(problem, "%.200s:%zu: %s, in: %.*s%s", input->reader.log->name, input->number,
		    text, MIN(length, EXCERPT_BYTES), input->line,
		    length > EXCERPT_BYTES ? "..." : "");
}

int log_read_stream(struct log *log, FILE *in, const char *name, struct problem *problem)
{
	struct input input = { .reader = { log, problem }, .in = in, .next_number = 1 };
	const size_t room = LOG_MAX_LINE_BYTES + 4;
	int ret;

	log->name = printable(name);
	input.line = must(malloc(room));
	input.json = must(json_tokener_new());
	splitter_init(&input.splitter, room);
	input.perf = (struct perf_log){ &input.reader, &input.splitter, input.json };

	ret = read_lines(&input);
	if (ret)
		locate(&input);
	else if (!log->nr_records)
		ret = fail(problem, "%s: there are no records", log->name);
	else
		log_finish(log);
	if (!ret)
		infer_missing(log);

	free_perf_log(&input.perf);
	free_splitter(&input.splitter);
	json_tokener_free(input.json);
	free(input.line);
	free(input.reader.values);
	return ret;
}

int log_read(struct log *log, const char *path, struct problem *problem)
{
	FILE *in;
	int ret;

	if (!strcmp(path, "-"))
		return log_read_stream(log, stdin, "standard input", problem);
	in = fopen(path, "re");
	if (!in)
		return fail(problem, "%s: %s", path, strerror(errno));
	ret = log_read_stream(log, in, path, problem);
	fclose(in);
	return ret;
}
