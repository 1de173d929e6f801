// SPDX-License-Identifier: GPL-2.0
/*
 * Reads metric files, and points at places in them.
 *
 * inih parses the syntax. It reports no positions, passes over a section without keys and cuts
 * long section names short, so the function that feeds it lines keeps track of those three.
 */
#include <ctype.h>
#include <fnmatch.h>
#include <ini.h>

#include "lib/metric.h"

#define BOM	"\xef\xbb\xbf"
#define BLANKS	" \t"

static const char * const keys[NR_FIELDS] = {
	[FIELD_EXPR] = "expr",
	[FIELD_UNIT] = "unit",
	[FIELD_SCALE] = "scale",
	[FIELD_DESCRIPTION] = "description",
};

struct reader {
	struct metrics *metrics;
	const char *line;	/* the line that inih has, from its first word on */
	const char *next;
	bool continues;		/* it carries on the value of the line before */
	bool has_key;		/* the section has had a key */
	bool understood;	/* the line has been accounted for */
	struct problem problem;
	bool failed;
};

/* Shows the line that holds @offset in @text, and a caret under that byte. */
static void show_place(const char *text, size_t offset, const char *path, const char *message)
{
	const char *line = text, *at = text + offset;
	int number = 1, column = 1;

	for (const char *c = text; c < at; c++) {
		column += (*c & 0xc0) != 0x80;
		if (*c == '\n') {
			line = c + 1;
			number++;
			column = 1;
		}
	}
	if (path)
		warnx("%s:%d:%d: %s", path, number, column, message);
	else
		warnx("%s", message);

	fprintf(stderr, "  %.*s\n  ", (int)strcspn(line, "\r\n"), line);
	for (; line < at; line++)
		if ((*line & 0xc0) != 0x80)
			fputc(*line == '\t' ? '\t' : ' ', stderr);
	fputs("^\n", stderr);
}

int metric_error(const struct metrics *metrics, const struct metric *metric, enum field_id id,
		 const struct problem *problem)
{
	const struct field *field = &metric->field[id];
	const struct piece *piece;

	if (!metrics->path) {
		show_place(field->text, problem->offset, NULL, problem->text);
		return -1;
	}
	for (piece = &field->piece[field->nr_pieces - 1]; piece->offset > problem->offset; piece--)
		;
	show_place(metrics->source, piece->source + problem->offset - piece->offset, metrics->path,
		   problem->text);
	return -1;
}

static size_t offset_of(const struct reader *reader, const char *at)
{
	return at - reader->metrics->source;
}

/* Adds @value, which stands at @source in the file, to the text of @field. */
static void extend(struct field *field, const char *value, size_t source)
{
	char *before __free(text) = field->text;

	field->text = before && *before ? format("%s %s", before, value) : must(strdup(value));
	*append(field->piece, field->nr_pieces) = (struct piece){
		strlen(field->text) - strlen(value), source
	};
}

static int begin_metric(struct reader *reader)
{
	char *name __free(text) = NULL;
	const char *start = reader->line + 1 + strspn(reader->line + 1, BLANKS);
	const char *end = start + strcspn(start, "]\r\n"), *after;
	struct metrics *metrics = reader->metrics;

	if (*end != ']')
		return fail_at(&reader->problem, offset_of(reader, end), "expected ']'");
	after = end + 1 + strspn(end + 1, BLANKS "\r");
	if (!strchr(";#\n", *after))
		return fail_at(&reader->problem, offset_of(reader, after),
			       "expected a new line after ']'");
	if (metrics->nr == METRIC_FILE_MAX_METRICS)
		return fail_at(&reader->problem, offset_of(reader, start),
			       "a file holds at most %d metrics", METRIC_FILE_MAX_METRICS);

	name = must(strndup(start, end - start));
	extend(&append(metrics->metric, metrics->nr)->field[FIELD_NAME], trim(name),
	       offset_of(reader, start));
	reader->has_key = false;
	return 0;
}

static bool starts_with_key(const char *line)
{
	const char *end = line;

	while (isalpha((unsigned char)*end))
		end++;
	return end > line && end[strspn(end, BLANKS)] == '=';
}

/* An indented line continues a value, unless it is plainly a key or a section. */
static int take_line(struct reader *reader, char *buffer, int size)
{
	const char *start = reader->next, *line = start + strspn(start, BLANKS);
	size_t length = strcspn(start, "\r\n");
	const char *end = start + length + strspn(start + length, "\r");

	if (length > METRIC_LINE_MAX_BYTES)
		return fail_at(&reader->problem, offset_of(reader, start),
			       "a line has at most %d bytes; continue it on an indented line",
			       METRIC_LINE_MAX_BYTES);
	if (*end && *end != '\n')
		return fail_at(&reader->problem, offset_of(reader, start + length),
			       "a line ends in CR alone; save the file with LF or CRLF line ends");

	reader->line = line;
	reader->next = end + !!*end;
	reader->continues = line > start && reader->has_key && *line != '[' &&
			    !starts_with_key(line);
	reader->understood = strchr("[;#\r\n", *line);
	snprintf(buffer, size, "%s%.*s\n", reader->continues ? " " : "",
		 (int)(start + length - line), line);
	return *line == '[' ? begin_metric(reader) : 0;
}

static char *feed_line(char *buffer, int size, void *data)
{
	struct reader *reader = data;

	if (!reader->failed && !reader->understood)
		reader->failed = fail_at(&reader->problem, offset_of(reader, reader->line),
					 "expected [name], key = value, or an indented continuation");
	if (reader->failed || !*reader->next)
		return NULL;
	reader->failed = take_line(reader, buffer, size);
	return reader->failed ? NULL : buffer;
}

static int find_key(struct reader *reader, const char *key)
{
	struct nearest nearest = { .wanted = key };

	for (int id = FIELD_EXPR; id < NR_FIELDS; id++) {
		if (!strcasecmp(key, keys[id]))
			return id;
		nearest_offer(&nearest, keys[id], NULL);
	}
	for (const char *c = key; *c; c++)
		if (!isascii(*c))
			return fail_at(&reader->problem, offset_of(reader, reader->line) + (c - key),
				       "a character outside plain ASCII, such as a no-break space");
	fail_at(&reader->problem, offset_of(reader, reader->line),
		"unknown key '%.40s' (there are expr, unit, scale and description)", key);
	return suggest(&reader->problem, nearest.best);
}

/* No expression, unit or scale has a ';' or a '#' after a space. A description may. */
static char *strip_comment(char *value)
{
	for (char *c = value; *c; c++)
		if (strchr(";#", *c) && (c == value || isspace((unsigned char)c[-1])))
			c[0] = '\0';
	return trim(value);
}

static char *strip_quotes(char *value)
{
	size_t length = strlen(value);

	if (length < 2 || !strchr("\"'", *value) || strchr(value + 1, *value) != value + length - 1)
		return value;
	value[length - 1] = '\0';
	return trim(value + 1);
}

static int take_value(struct reader *reader, const char *key, const char *value)
{
	char *copy __free(text) = must(strdup(value));
	size_t here = offset_of(reader, reader->line);
	const char *start = reader->line;
	struct field *field;
	int id = find_key(reader, key);

	if (id < 0)
		return -1;
	if (!reader->metrics->nr)
		return fail_at(&reader->problem, here, "expected [name] before the first key");
	field = &reader->metrics->metric[reader->metrics->nr - 1].field[id];
	if (field->text && !reader->continues)
		return fail_at(&reader->problem, here, "this metric already has its %s", keys[id]);

	if (!reader->continues) {
		start += strcspn(start, "=:") + 1;
		start += strspn(start, BLANKS);
	}
	value = strip_quotes(id == FIELD_DESCRIPTION ? copy : strip_comment(copy));
	extend(field, value, offset_of(reader, start) + (value - copy));
	reader->has_key = true;
	return 0;
}

static int handle_value(void *data, const char *section, const char *key, const char *value)
{
	struct reader *reader = data;

	reader->understood = true;
	reader->failed = take_value(reader, key, value);
	return !reader->failed;
}

static int read_source(const char *path, struct metrics *metrics)
{
	FILE *file = fopen(path, "re");
	char *text = must(calloc(1, METRIC_FILE_MAX_BYTES + 2));
	size_t length = file ? fread(text, 1, METRIC_FILE_MAX_BYTES + 1, file) : 0;
	int ret = -1;

	if (!file || ferror(file))
		warn("%s", path);
	else if (length > METRIC_FILE_MAX_BYTES)
		warnx("%s: a metric file has at most %d KiB", path, METRIC_FILE_MAX_BYTES / 1024);
	else if (strlen(text) != length)
		warnx("%s: NUL bytes, as in UTF-16 or a binary file; save it as UTF-8", path);
	else
		ret = 0;
	if (file)
		fclose(file);

	/* Dropped here, so that columns on the first line are those that an editor shows. */
	metrics->source = must(strdup(text + (strncmp(text, BOM, 3) ? 0 : 3)));
	free(text);
	return ret;
}

int metrics_read(const char *path, struct metrics *metrics)
{
	struct reader reader = { .metrics = metrics, .understood = true };
	int line;

	*metrics = (struct metrics){ .path = path };
	if (read_source(path, metrics))
		return -1;

	ini_max_line = METRIC_LINE_MAX_BYTES + 4;
	ini_allow_inline_comments = false;
	reader.next = metrics->source;
	line = ini_parse_stream(feed_line, &reader, handle_value, &reader);
	if (reader.failed)
		show_place(metrics->source, reader.problem.offset, path, reader.problem.text);
	else if (line)
		warnx("%s:%d: expected [name] or key = value", path, line);
	return reader.failed || line ? -1 : 0;
}

struct names metric_files(const char *folder, bool warn)
{
	struct names entries __free(names) = read_folder("%s", folder);
	struct names paths = {};

	for (size_t i = 0; i < entries.nr; i++) {
		if (!fnmatch("*.ini", entries.name[i], FNM_CASEFOLD))
			*append(paths.name, paths.nr) = format("%s/%s", folder, entries.name[i]);
		else if (warn)
			warnx("%s/%s: skipped, as its name does not end in .ini", folder,
			      entries.name[i]);
	}
	return paths;
}
