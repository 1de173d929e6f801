// SPDX-License-Identifier: GPL-2.0
/*
 * The plain text of "perf stat", in any locale. A line of its table is
 *
 *	[time] [place [CPUs]] [value [unit] event [cgroup] | group] [# metric its-name]...
 *		[( +- noise% )] [(running%)]
 *
 * The last two come after the last metric of a count, which may be some lines further down.
 */
#include "cli/analyze/perf.h"

#define HEADING		"Performance counter stats for "
#define BLANKS		" \t"

/* The most blanks before the first value of a row that starts in its first column. */
#define COLUMN_WIDTH	48

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static const char *after(const char *text, const char *start)
{
	return starts_with(text, start) ? text + strlen(start) : NULL;
}

static const char *next_word(struct perf_log *perf, const char **at)
{
	const char *start = skip_blanks(*at);

	*at = start + strcspn(start, BLANKS);
	return perf_keep(perf, strndup(start, *at - start));
}

/* A number whose digits are not grouped, with a decimal point for either mark. */
static const char *next_fraction(struct perf_log *perf, const char **at)
{
	const char *start = skip_blanks(*at);
	char *number = must(strndup(start, strcspn(start, BLANKS "%)")));

	*at = start + strlen(number);
	*at += **at == '%';
	if (strchr(number, ','))
		*strchr(number, ',') = '.';
	return perf_keep(perf, number);
}

/* A count has two decimals or none, and the last group of its digits has three. NULL if it is none. */
static const char *next_count(struct perf_log *perf, const char **at)
{
	static const char * const marks[] = { ",", ".", " ", "'", "\u00a0", "\u202f", "\u2019" };
	const char *text = skip_blanks(*at), *rest;
	char *number = must(calloc(strlen(text) + 1, 1)), *out = number;
	size_t digits = strspn(text, DIGITS), last = 3;

	perf_keep(perf, number);
	while (digits) {
		out = mempcpy(out, text, digits);
		text += digits;
		if ((*text == '.' || *text == ',') && strspn(text + 1, DIGITS) == 2 &&
		    strchr(BLANKS, text[3])) {
			*out++ = '.';
			memcpy(out, text + 1, 2);
			text += 3;
			break;
		}
		digits = 0;
		for (size_t i = 0; i < ARRAY_SIZE(marks) && !digits; i++) {
			rest = after(text, marks[i]);
			digits = rest ? strspn(rest, DIGITS) : 0;
		}
		if (digits) {
			text = rest;
			last = digits;
		}
	}
	if (!*number || last != 3 || !strchr(BLANKS, *text))
		return NULL;
	*at = text;
	return number;
}

static bool is_time(const char *word)
{
	const char *mark = word + strspn(word, DIGITS);

	return mark > word && *mark == '.' && perf_is_whole(mark + 1) &&
	       strlen(mark + 1) == PERF_TIME_DECIMALS;
}

static void split_start(struct perf_log *perf, const char **at, struct perf_line *line)
{
	const char *rest = *at, *word = next_word(perf, &rest), *start;

	if (is_time(word)) {
		line->time = word;
		*at = rest;
		word = next_word(perf, &rest);
	}
	start = skip_blanks(*at);
	if (perf_is_cpu(word) || perf_is_aggregate(word)) {
		const char *end = rest, *next = next_word(perf, &end);

		/* A thread may be called S, and -A has no number of CPUs after a core. */
		line->place = word;
		*at = rest;
		if (!perf_is_cpu(word) && perf_is_whole(next) &&
		    (!islower((unsigned char)*skip_blanks(end)) || perf->has_columns ||
		     (!perf_is_thread(word) && !strstr(word, "-C"))))
			*at = end;
		else
			line->is_thread = perf_is_thread(word);
		return;
	}

	/* A thread's name has at most 15 bytes, which may be blanks or digits. */
	for (; *word && rest - start <= 26; word = next_word(perf, &rest)) {
		if (perf_is_thread(word) && strchr(DIGITS "<#", *skip_blanks(rest)) &&
		    *skip_blanks(rest) && !strstr(perf_keep(perf, strndup(start, rest - start)), "  ")) {
			line->place = perf_keep(perf, strndup(start, rest - start));
			line->is_thread = true;
			*at = rest;
			return;
		}
	}
}

/* Cuts the noise and the running share off the end of @text. */
static void split_end(struct perf_log *perf, char *text, struct perf_line *line)
{
	for (char *open; (open = strrchr(text, '(')) && strstr(open, "%");) {
		const char *at = after(skip_blanks(open + 1), "+-");
		const char **field = at ? &line->noise : &line->running, *number;

		at = at ?: open + 1;
		number = next_fraction(perf, &at);
		if (!perf_is_number(number) || *skip_blanks(at) != ')')
			return;
		*field = number;
		*open = '\0';
	}
}

/* Cuts the metrics off the end of @text. */
static void split_metrics(struct perf_log *perf, char *text, struct perf_line *line)
{
	char *mark = *text == '#' ? text : strstr(text, " #");

	while (mark && line->nr_metrics < PERF_LINE_METRICS) {
		struct perf_metric_text *metric = &line->metric[line->nr_metrics++];
		const char *at = strchr(mark, '#') + 1;

		*mark = '\0';
		mark = strstr(at, " #");
		metric->value = next_fraction(perf, &at);
		metric->name = trim((char *)perf_keep(perf, strndup(at, mark ? (size_t)(mark - at) : SIZE_MAX)));
	}
}

/* One blank parts a unit from the value, and more stand where there is none. */
static bool split_count(struct perf_log *perf, const char *at, struct perf_line *line)
{
	static const char * const uncounted[] = { PERF_NOT_COUNTED, PERF_NOT_SUPPORTED };
	const char *rest;

	at = skip_blanks(at);
	for (size_t i = 0; i < ARRAY_SIZE(uncounted) && !line->value; i++) {
		rest = after(at, uncounted[i]);
		line->value = rest ? uncounted[i] : NULL;
		at = rest ?: at;
	}
	line->value = line->value ?: next_count(perf, &at);
	if (!line->value)
		return false;
	rest = at;
	line->event = next_word(perf, &rest);
	if (strspn(at, BLANKS) == 1 && *skip_blanks(rest)) {
		line->unit = line->event;
		line->event = next_word(perf, &rest);
	}
	line->cgroup = trim((char *)perf_keep(perf, strdup(rest)));

	/* Two numbers are the run time and its share, in CSV with blanks between the cells. */
	if (perf_is_number(next_word(perf, &rest)) && perf_is_number(next_word(perf, &rest)))
		return false;
	return *line->event && !perf_is_number(line->event);
}

static int read_counts(struct perf_log *perf, const char *at)
{
	struct perf_line line = {};
	char *text;

	split_start(perf, &at, &line);
	text = (char *)perf_keep(perf, strdup(at));
	split_end(perf, text, &line);
	split_metrics(perf, text, &line);
	if (!split_count(perf, text, &line)) {
		text = trim(text);
		if (line.value || (*text && !isalpha((unsigned char)*text)) ||
		    (*text && !line.nr_metrics && !after(text, "Topdown")))
			return 1;
		line.group = text;
	}
	if (perf->reader->unfinished)
		return fail(perf->reader->problem, "the line has no end");
	return perf_add_line(perf, &line);
}

/*
 * The names of --metric-only stand at the right of their columns, so two blanks after a unit look
 * like those between two names. Only the names of old have single blanks in them.
 */
static bool read_columns(struct perf_log *perf, const char *text)
{
	struct names words __free(names) = split(text, BLANKS), columns = {};
	bool is_known = false;

	for (size_t i = 0; i < words.nr; i++) {
		const char *name = words.name[i], *phrase = name, *found = strstr(text, name);
		size_t last = i;

		text = found + strlen(name);
		for (size_t j = i + 1; j < words.nr && j < i + 6; j++) {
			phrase = perf_keep(perf, format("%s %s", phrase, words.name[j]));
			if (perf_metric(strstr(phrase, "of all") == phrase + strlen(words.name[i]) + 1 ?
					strstr(phrase, "of all") : phrase)->name) {
				name = phrase;
				last = j;
			}
		}
		if (last == i && strspn(text, " ") == 2 && i + 1 < words.nr && !strchr(name, '_') &&
		    strpbrk(words.name[i + 1], "_") && *words.name[i + 1] != '%')
			name = perf_keep(perf, format("%s  %s", name, words.name[++last]));
		while (i < last) {
			i++;
			text = strstr(text, words.name[i]) + strlen(words.name[i]);
		}
		is_known |= perf_is_column(name);
		names_add_copy(&columns, name);
	}
	if (!is_known) {
		free_names(&columns);
		return false;
	}
	free_names(&perf->columns);
	perf->columns = columns;
	perf->has_columns = true;
	return true;
}

/* Returns 1 if it is none. */
static int read_row(struct perf_log *perf, const char *at)
{
	struct perf_row row __free(perf_row) = {};

	split_start(perf, &at, &row.start);
	row.starts_late = strspn(at, BLANKS) > COLUMN_WIDTH;
	while (*skip_blanks(at)) {
		const char *start = at, *value = next_fraction(perf, &at);

		if (perf_is_number(value) || !strcmp(value + (*value == '-'), "nan") || !strcmp(value, "inf"))
			names_add_copy(&row.values, value);
		else if (at > skip_blanks(start) && !row.values.nr && !row.start.cgroup &&
			 !perf_is_column(value))
			row.start.cgroup = value;
		else
			return 1;
	}
	if (!perf->has_columns && row.values.nr && !strchr(row.values.name[0], '.'))
		return 1;
	if (perf->reader->unfinished)
		return fail(perf->reader->problem, "the line has no end");
	perf->has_columns |= row.values.nr > 0;
	return perf_add_row(perf, &perf->columns, &row);
}

/* "#  time [place [CPUs]]", and then "counts unit events" or the names of --metric-only. */
static int read_interval_heading(struct perf_log *perf, const char *at)
{
	static const char * const places[] = {
		"core", "cache", "cluster", "die", "socket", "node", "cpu", "CPU", "comm-pid", "cpus", "ctrs",
	};

	if (strcmp(next_word(perf, &at), "time"))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *rest = at;

		if (!strcmp(next_word(perf, &rest), places[i]))
			at = rest;
	}
	if (*skip_blanks(at) && !strstr(at, " unit events") && !read_columns(perf, at))
		return 1;
	perf->in_table = true;
	return 0;
}

/* What was measured, in the words of our own logs. */
static const char *subject_of(struct perf_log *perf, const char *text, const char *open,
			      const char *close)
{
	const char *quoted = perf_keep(perf, strndup(open + 1, close - open - 1));

	if (open > text)
		return perf_keep(perf, format("%s:%s", after(text, "thread") ? "tid" : "pid", quoted));
	if (after(quoted, "CPU(s) "))
		return perf_keep(perf, format("cpu:%s", after(quoted, "CPU(s) ")));
	return strcmp(quoted, "system wide") ? quoted : "all CPUs";
}

/* 'COMMAND' or "process id 'N'", then "(N runs)" and a colon. */
static int read_heading(struct perf_log *perf, const char *text)
{
	const char *open = strchr(text, '\''), *close = strrchr(text, '\''), *subject;
	struct log *log = perf->reader->log;
	char *shown __free(text) = NULL;

	/* A command may have a line break in it. */
	if (open == close)
		close = strchr(text, '\0');
	if (!open)
		return 1;

	/* After intervals, it heads their --summary. */
	if (!perf_in_intervals(perf) && perf_end_run(perf))
		return -1;
	subject = subject_of(perf, text, open, close);
	shown = printable(subject);
	if (log->fact[FACT_COMMAND] && strcmp(shown, log->fact[FACT_COMMAND]))
		return fail(perf->reader->problem, "this run is not of '%.80s', as the first is: %s",
			    log->fact[FACT_COMMAND], "a file holds runs of one command");
	perf->runs = strchr(close, '(') ? MAX(atoi(strchr(close, '(') + 1), 0) : 0;
	perf->in_table = true;
	return log_set_fact(log, FACT_COMMAND, subject, perf->reader->problem);
}

/* "SECONDS [+- ERROR] seconds WHAT", as the event by which perf would count that. */
static int read_footer(struct perf_log *perf, const char *at)
{
	static const char * const events[][2] = {
		{ "seconds time elapsed", "duration_time" },
		{ "seconds user", "user_time" },
		{ "seconds sys", "system_time" },
	};
	struct perf_line line = { .unit = "ns", .is_footer = true };
	const char *seconds = next_fraction(perf, &at), *error = NULL;
	long double amount = strtold(seconds, NULL);

	if (after(skip_blanks(at), "+-")) {
		at = skip_blanks(at) + 2;
		error = next_fraction(perf, &at);
	}
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (after(skip_blanks(at), events[i][0]))
			line.event = events[i][1];
	if (!line.event || !perf_is_number(seconds))
		return 1;
	line.value = perf_keep(perf, format("%.0Lf", amount * NSEC_PER_SEC));
	if (error && amount > 0)
		line.noise = perf_keep(perf, format("%.6Lf", 100 * strtold(error, NULL) / amount));
	perf->in_table = false;
	return perf_add_line(perf, &line);
}

/* Of --table, whose runs are such as "0.0118 (+0.0001) #". */
static bool is_table_of_runs(const char *text)
{
	return strstr(text, "# Table of individual") || strstr(text, "# Final result") ||
	       (strstr(text, ") #") && (strstr(text, " (+") || strstr(text, " (-")));
}

static int read_table(struct perf_log *perf, const char *line)
{
	int ret;

	if (perf->has_columns || (!perf->values && !strchr(line, '#'))) {
		ret = read_row(perf, line);
		if (ret <= 0 || read_columns(perf, line))
			return MIN(ret, 0);
	}
	if (perf->has_columns)
		return 1;
	return is_table_of_runs(line) ? 0 : read_counts(perf, line);
}

int perf_read_text(struct perf_log *perf, const char *line)
{
	const char *text = skip_blanks(line), *rest = text;
	int ret = 1;

	if (after(text, HEADING))
		ret = read_heading(perf, after(text, HEADING));
	else if (*line == '#')
		ret = read_interval_heading(perf, line + 1);
	else if (!perf->syntax && is_time(next_word(perf, &rest)))
		ret = read_counts(perf, line);
	else if (perf->syntax && strstr(text, " seconds "))
		ret = read_footer(perf, text);
	else if (perf->in_table)
		ret = read_table(perf, line);
	if (!ret && !perf->syntax) {
		perf->in_table = true;
		perf->reader->decimal_mark = '.';
	}
	return ret;
}
