// SPDX-License-Identifier: GPL-2.0
/*
 * Reads metric files, and keeps the place of each value for messages. INI libraries report no
 * positions, and most limit a line to 200 bytes or end a formula at " ;".
 */
#include <ctype.h>
#include <fnmatch.h>

#include "lib/formula/metric.h"

#define BLANKS		" \t"
#define NO_BREAK_SPACE	"\xc2\xa0"

struct reader {
	struct metric_file *file;
	const char *line;	/* from its first word on */
	struct metric common;	/* the keys before the first section */
	int last_key;		/* of this section, or FIELD_NAME */
	struct problem *problem;
};

static size_t offset_of(const struct reader *reader, const char *at)
{
	return at - reader->file->source;
}

/* Adds @value, which stands at @source in the file, to the text of @field. */
static bool extend(struct field *field, const char *value, char separator, size_t source)
{
	size_t start = field->length + !!field->length;

	if (!value || !resize(&field->text, start + strlen(value) + 1))
		return false;
	field->text[field->length] = separator;
	field->length = stpcpy(field->text + start, value) - field->text;
	return push(field->piece, field->nr_pieces, { start, source });
}

static int begin_metric(struct reader *reader)
{
	char *name __free(text) = NULL;
	const char *start = reader->line + 1 + strspn(reader->line + 1, BLANKS);
	const char *end = start + strcspn(start, "]\r\n"), *after;
	struct metric_file *file = reader->file;

	if (*end != ']')
		return fail_at(reader->problem, offset_of(reader, end), "expected ']'");
	after = end + 1 + strspn(end + 1, BLANKS "\r");
	if (!strchr(";#\n", *after))
		return fail_at(reader->problem, offset_of(reader, after),
			       "expected a new line after ']'");
	if (file->nr == METRIC_FILE_MAX_METRICS)
		return fail_at(reader->problem, offset_of(reader, start),
			       "a file holds at most %d metrics", METRIC_FILE_MAX_METRICS);

	name = must(strndup(start, end - start));
	if (!append(file->metric, file->nr) ||
	    !extend(&file->metric[file->nr - 1].field[FIELD_NAME], trim(name), ' ',
		    offset_of(reader, start)))
		return no_memory(reader->problem);
	reader->last_key = FIELD_NAME;
	return 0;
}

static bool starts_with_key(const char *line)
{
	const char *end = line;

	while (isalpha((unsigned char)*end) || *end == '_')
		end++;
	return end > line && end[strspn(end, BLANKS)] == '=';
}

static int find_key(struct reader *reader, size_t length)
{
	char *copy __free(text) = must(strndup(reader->line, length));
	const char *key = trim(copy);
	struct nearest nearest = { .wanted = key };

	if (!key)
		return no_memory(reader->problem);
	for (int id = FIELD_EXPR; id < NR_FIELDS; id++)
		if (!strcasecmp(key, field_types[id].key))
			return id;
	for (int id = FIELD_EXPR; id < NR_FIELDS; id++)
		nearest_offer(&nearest, field_types[id].key, NULL);
	for (const char *c = copy; *c; c++)
		if (!isascii(*c))
			return fail_at(reader->problem, offset_of(reader, reader->line) + (c - copy),
				       "a character outside plain ASCII, such as a no-break space");
	fail_at(reader->problem, offset_of(reader, reader->line), "unknown key '%.40s'", key);
	return suggest(reader->problem, nearest.best);
}

/* Where the comment in @value starts, or its end. */
static char *find_comment(char *value)
{
	char *c = value;

	while (*c && !(strchr(";#", *c) && (c == value || isspace((unsigned char)c[-1]))))
		c++;
	return c;
}

/* Takes off the comment and the quotes, as far as a value of this @syntax can have them. */
static char *bare_value(char *value, enum field_syntax syntax)
{
	char *close = *value && strchr("\"'", *value) ? strchr(value + 1, *value) : NULL;
	char *after = close ? close + 1 + strspn(close + 1, BLANKS) : NULL;

	if (after && (!*after || (syntax != SYNTAX_PROSE && after == find_comment(after)))) {
		*close = '\0';
		value++;
	} else if (syntax == SYNTAX_WORDS) {
		*find_comment(value) = '\0';
	}
	return trim(value);
}

static struct field *field_of(struct reader *reader, int id)
{
	struct metric_file *file = reader->file;

	return &(file->nr ? &file->metric[file->nr - 1] : &reader->common)->field[id];
}

/* Adds the rest of the line, from @start on, to the value of the last key. */
static int take_value(struct reader *reader, const char *start)
{
	char *copy __free(text) = NULL;
	int id = reader->last_key;
	struct field *field = field_of(reader, id);
	const char *value, *space;

	copy = must(strndup(start, strcspn(start, "\r\n")));
	if (!copy)
		return no_memory(reader->problem);
	value = bare_value(trim(copy), field_types[id].syntax);
	/*
	 * A no-break space looks like a space, but would become part of a group's name or of a
	 * pattern.
	 */
	space = field_types[id].syntax == SYNTAX_WORDS ? strstr(value, NO_BREAK_SPACE) : NULL;
	if (space)
		return fail_at(reader->problem, offset_of(reader, start) + (space - copy),
			       "a no-break space; type a plain one");
	if (field->length + strlen(value) > METRIC_VALUE_MAX_BYTES)
		return fail_at(reader->problem, offset_of(reader, reader->line),
			       "a value has at most %d MiB", METRIC_VALUE_MAX_BYTES >> 20);
	return extend(field, value, field_types[id].syntax == SYNTAX_EXPR ? '\n' : ' ',
		      offset_of(reader, start) + (value - copy)) ? 0 : no_memory(reader->problem);
}

static int take_key(struct reader *reader)
{
	size_t here = offset_of(reader, reader->line), length = strcspn(reader->line, "=:\r\n");
	const char *sign = reader->line + length;
	int id;

	if (*sign != '=' && *sign != ':')
		return fail_at(reader->problem, here,
			       "expected [name], key = value, or an indented continuation");
	id = find_key(reader, length);
	if (id < 0)
		return -1;
	if (!reader->file->nr && (id < FIELD_CPU || id > FIELD_WHEN))
		return fail_at(reader->problem, here, "expected [name] before the first key");
	if (field_of(reader, id)->text)
		return fail_at(reader->problem, here, "this metric already has its %s",
			       field_types[id].key);
	reader->last_key = id;
	return take_value(reader, sign + 1 + strspn(sign + 1, BLANKS));
}

/* An indented line continues a value, unless it is plainly a key or a section. */
static int take_line(struct reader *reader, const char *start)
{
	const char *line = start + strspn(start, BLANKS);
	size_t length = strcspn(start, "\r\n");
	const char *end = start + length + strspn(start + length, "\r");

	if (length > METRIC_LINE_MAX_BYTES)
		return fail_at(reader->problem, offset_of(reader, start),
			       "a line has at most %d bytes; continue it on an indented line",
			       METRIC_LINE_MAX_BYTES);
	if (*end && *end != '\n')
		return fail_at(reader->problem, offset_of(reader, start + length),
			       "a line ends in CR alone; save the file with LF or CRLF line ends");

	reader->line = line;
	if (*line == '[')
		return begin_metric(reader);
	if (strchr(";#\r\n", *line))
		return 0;
	if (line > start && reader->last_key != FIELD_NAME && !starts_with_key(line))
		return take_value(reader, line);
	return take_key(reader);
}

/* The conditions at the top of a file hold for each section that has none of that key. */
static void inherit(struct metric *metric, const struct metric *common)
{
	for (int id = FIELD_CPU; id <= FIELD_WHEN; id++) {
		const struct field *from = &common->field[id];
		struct field *field = &metric->field[id];

		if (field->text || !from->text)
			continue;
		field->text = must(strdup(from->text));
		field->length = from->length;
		for (size_t i = 0; i < from->nr_pieces; i++)
			push(field->piece, field->nr_pieces, from->piece[i]);
	}
}

int metric_file_parse(struct metric_file *file, const char *path, const char *text,
		      struct problem *problem)
{
	struct reader reader = { .file = file, .problem = problem };
	int ret = 0;

	file->path = must(strdup(path));
	/* Dropped here, so that columns on the first line are those that an editor shows. */
	file->source = must(strdup(text + (starts_with(text, UTF8_BOM) ? 3 : 0)));
	if (!file->path || !file->source)
		return no_memory(problem);

	for (const char *line = file->source; *line && !ret; line += *line == '\n') {
		ret = take_line(&reader, line);
		line = strchrnul(line, '\n');
	}
	for (size_t i = 0; i < file->nr; i++) {
		file->metric[i].file = file;
		inherit(&file->metric[i], &reader.common);
	}
	free_metric(&reader.common);

	if (ret) {
		problem->source = file->source;
		problem->path = file->path;
	}
	return ret;
}

int metric_file_read(struct metric_file *file, const char *path, struct problem *problem)
{
	char *text __free(text) = NULL;
	FILE *in = fopen(path, "re");
	size_t length;
	int error;

	if (!in)
		return fail(problem, "%s: %s", path, strerror(errno));
	text = must(malloc(METRIC_FILE_MAX_BYTES + 2));
	length = text ? fread(text, 1, METRIC_FILE_MAX_BYTES + 1, in) : 0;
	error = ferror(in) ? errno : 0;
	fclose(in);
	if (!text)
		return no_memory(problem);
	text[length] = '\0';

	if (error)
		return fail(problem, "%s: %s", path, strerror(error));
	if (length > METRIC_FILE_MAX_BYTES)
		return fail(problem, "%s: a metric file has at most %d MiB", path,
			    METRIC_FILE_MAX_BYTES >> 20);
	if (strlen(text) != length)
		return fail(problem, "%s: NUL bytes, as in UTF-16 or a binary file; %s", path,
			    "save it as UTF-8");
	return metric_file_parse(file, path, text, problem);
}

void free_metric_file(struct metric_file *file)
{
	for (size_t i = 0; i < file->nr; i++)
		free_metric(&file->metric[i]);
	free(file->metric);
	free(file->source);
	free(file->path);
}

struct names metric_files(const char *folder, struct names *others)
{
	struct names entries __free(names) = read_folder("%s", folder);
	struct names paths = {};

	for (size_t i = 0; i < entries.nr; i++) {
		struct names *list = fnmatch("*.ini", entries.name[i], FNM_CASEFOLD) ? others : &paths;

		if (list)
			names_add(list, format("%s/%s", folder, entries.name[i]));
	}
	return paths;
}
