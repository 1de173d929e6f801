// SPDX-License-Identifier: GPL-2.0
/*
 * The lines of "perf stat -x", which have no header and quote nothing. After [time] [place [CPUs]]
 * comes a count, a group of metrics, a further metric of the line above, or a row of --metric-only:
 *
 *	value unit event [cgroup] [noise%] run-time running% [metric its-name]...
 *	(empty) [noise%] run-time running% (empty)... [metric] its-name-or-the-group's
 *	(empty)... metric its-name
 *	[(empty) cgroup] metric...
 */
#include "cli/analyze/perf.h"

static bool is_value(const char *text)
{
	return perf_is_number(text) || !strcmp(text, PERF_NOT_COUNTED) ||
	       !strcmp(text, PERF_NOT_SUPPORTED);
}

static bool is_word(const char *text)
{
	return *text && !isdigit((unsigned char)*text) && !is_value(text);
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(strchr(text, '\0') - strlen(end), end);
}

static const char *cell_at(const struct cells *cells, size_t i)
{
	return i < cells->nr ? cells->cell[i] : "";
}

/* Those from @first up to @end, which the separator has cut a name into. */
static const char *join(struct perf_log *perf, const struct cells *cells, size_t first, size_t end)
{
	const char *text = first < end ? cell_at(cells, first) : "";

	while (++first < end)
		text = perf_keep(perf, format("%s%c%s", text, perf->separator, cell_at(cells, first)));
	return text;
}

/* A spreadsheet drops some of its decimals, but a count has no number in the next two cells. */
static bool starts_with_time(const struct perf_log *perf, const struct cells *cells)
{
	const char *first = cell_at(cells, 0), *mark = strpbrk(first, ".,");

	if (!perf_is_number(first))
		return false;
	if (mark && strlen(mark + 1) == PERF_TIME_DECIMALS && perf_is_whole(mark + 1))
		return true;
	if (perf->has_columns)
		return perf->has_times;
	if (is_value(cell_at(cells, 1)) != is_value(cell_at(cells, 2)))
		return mark || perf->has_times || (!perf->syntax && is_word(cell_at(cells, 3)));
	return perf->has_times && !is_word(cell_at(cells, 2));
}

/* Whether the cell is the number of a place's CPUs, and not the count of a thread such as S-1. */
static bool is_nr_cpus(const struct cells *cells, size_t at)
{
	return perf_is_whole(cell_at(cells, at)) && !is_word(cell_at(cells, at + 1)) &&
	       (*cell_at(cells, at + 1) || !is_word(cell_at(cells, at + 2)));
}

/* Returns the index of what follows the time and the place. */
static size_t split_start(struct perf_log *perf, const struct cells *cells, struct perf_line *line)
{
	size_t at = !strcmp(cell_at(cells, 0), "summary");
	const char *first;

	if (starts_with_time(perf, cells))
		line->time = cell_at(cells, at++);
	first = cell_at(cells, at);
	if (!*first || is_value(first))
		return at;
	line->place = first;
	if (perf_is_aggregate(first) && is_nr_cpus(cells, at + 1))
		return at + 2;
	if (perf_is_cpu(first) || (perf_is_aggregate(first) && !perf_is_thread(first)))
		return at + 1;
	for (size_t end = at + 1; end < cells->nr; end++) {
		if (perf_is_thread(cells->cell[end - 1]) && !is_word(cells->cell[end])) {
			line->place = join(perf, cells, at, end);
			line->is_thread = true;
			return end;
		}
	}
	line->place = NULL;
	return at;
}

static bool is_run_time(const struct cells *cells, size_t at)
{
	const char *text = cell_at(cells, at);

	return (perf_is_whole(text) || (perf_is_number(text) && strstr(text, "E+"))) &&
	       perf_is_number(cell_at(cells, at + 1));
}

/* A cgroup may have a number for a name. Then no metric's name follows three cells further on. */
static bool is_cgroup_number(const struct cells *cells, size_t at)
{
	return is_run_time(cells, at + 1) && !is_word(cell_at(cells, at + 3));
}

static const char *without_percent(struct perf_log *perf, const char *text)
{
	return perf_keep(perf, strndup(text, strlen(text) - 1));
}

static bool split_count(struct perf_log *perf, const struct cells *cells, size_t at,
			struct perf_line *line)
{
	size_t end, slashes = 0;

	line->value = cell_at(cells, at++);
	line->unit = cell_at(cells, at++);
	if (!is_value(line->value) || perf_is_number(line->unit))
		return false;

	/* The terms between an event's slashes have commas between them. */
	for (end = at; end < cells->nr && (end == at || slashes % 2); end++)
		for (const char *c = cells->cell[end]; *c; c++)
			slashes += *c == '/';
	if (slashes % 2)
		end = at + 1;
	line->event = join(perf, cells, at, end);

	for (at = end; end < cells->nr; end++)
		if (is_run_time(cells, end) && !is_cgroup_number(cells, end))
			break;
	if (end >= cells->nr)
		return false;
	line->run_time = cells->cell[end];
	line->running = cells->cell[end + 1];
	for (size_t i = end + 2; i < cells->nr && line->nr_metrics < PERF_LINE_METRICS; i += 2)
		line->metric[line->nr_metrics++] =
			(struct perf_metric_text){ cells->cell[i], cell_at(cells, i + 1) };
	if (end > at && ends_with(cells->cell[end - 1], "%"))
		line->noise = without_percent(perf, cells->cell[--end]);
	line->cgroup = join(perf, cells, at, end);
	return *line->event && !perf_is_number(line->event);
}

/* A group, or a further metric. */
static bool split_metric(struct perf_log *perf, const struct cells *cells, size_t at,
			 struct perf_line *line)
{
	size_t last = cells->nr - 1;

	if (*cell_at(cells, at++))
		return false;
	if (ends_with(cell_at(cells, at), "%"))
		line->noise = without_percent(perf, cells->cell[at++]);
	if (is_run_time(cells, at)) {
		line->run_time = cells->cell[at++];
		line->running = cells->cell[at++];
	}
	while (last > at && !*cells->cell[last])
		last--;
	if (last <= at)
		return !*cell_at(cells, at);
	for (; at < last - 1; at++)
		if (*cells->cell[at])
			return false;
	if (!is_word(cells->cell[last]) || is_word(cells->cell[at]))
		return false;
	if (line->run_time && !*cells->cell[at] && !strstr(cells->cell[last], "  "))
		line->group = cells->cell[last];
	else
		line->metric[line->nr_metrics++] =
			(struct perf_metric_text){ cells->cell[at], cells->cell[last] };
	return true;
}

/* The share of the time then takes two cells, as in "2000000,100,00". */
static bool has_decimal_commas(const struct perf_log *perf, const struct cells *cells)
{
	for (size_t i = 3; perf->separator == ',' && i + 2 < cells->nr; i++)
		if (perf_is_whole(cells->cell[i]) && perf_is_whole(cells->cell[i + 1]) &&
		    strlen(cells->cell[i + 1]) <= 3 && perf_is_whole(cells->cell[i + 2]) &&
		    strlen(cells->cell[i + 2]) == 2 && !is_word(cell_at(cells, i + 3)) &&
		    (is_word(cells->cell[i - 1]) || perf_is_whole(cells->cell[i - 1]) ||
		     ends_with(cells->cell[i - 1], "%")) && cells->nr > i + 4)
			return true;
	return false;
}

/* Whether a line without an end has its last field, and all of that. */
static bool is_complete(const struct perf_log *perf, const struct cells *cells,
			const struct perf_line *line)
{
	const struct perf_metric_text *last = &line->metric[line->nr_metrics ? line->nr_metrics - 1 : 0];

	if (last->name != cells->cell[cells->nr - 1])
		return false;
	return !*last->value || ends_with(last->name, "/sec") ||
	       perf_metric(perf_metric_name(last->name))->name || perf_has_metric(perf, last->name);
}

/* The header of --metric-only. perf ends it with a separator, and may leave out every name. */
static bool read_columns(struct perf_log *perf, const struct cells *cells)
{
	static const char * const starts[] = {
		"time", "core", "cache", "cluster", "die", "socket", "node", "cpu", "comm-pid", "cpus",
		"ctrs",
	};
	bool is_known = false;
	size_t at = 0;

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		at += !strcasecmp(cell_at(cells, at), starts[i]);
	for (size_t i = at; i < cells->nr; i++) {
		if (*cells->cell[i] && !is_word(cells->cell[i]))
			return false;
		is_known |= perf_is_column(cells->cell[i]);
	}
	if (!is_known && !(at && at + 1 == cells->nr && !*cells->cell[at]))
		return false;
	free_names(&perf->columns);
	perf->padding = 0;
	for (; at < cells->nr; at++) {
		if (*cells->cell[at])
			names_add_copy(&perf->columns, cells->cell[at]);
		perf->padding = *cells->cell[at] ? 0 : perf->padding + 1;
	}
	perf->has_times = !strcasecmp(cells->cell[0], "time");
	perf->has_columns = true;
	return true;
}

static int read_row(struct perf_log *perf, const struct cells *cells)
{
	struct perf_row row __free(perf_row) = {};
	size_t at = split_start(perf, cells, &row.start), end = cells->nr;
	bool has_end = end > at && !*cells->cell[end - 1];

	if (!*cell_at(cells, at) && is_word(cell_at(cells, at + 1))) {
		row.start.cgroup = cells->cell[at + 1];
		at += 2;
	}
	row.starts_late = !*cell_at(cells, at);
	for (size_t i = 0; i < MAX(perf->padding, 1) && end > at && !*cells->cell[end - 1]; i++)
		end--;
	for (; at < end; at++) {
		if (*cells->cell[at] && !perf_is_number(cells->cell[at]))
			return 1;
		names_add_copy(&row.values, cells->cell[at]);
	}
	if (!perf->has_columns && !perf_is_unnamed_topdown(&row.values))
		return 1;
	if (perf->reader->unfinished && !has_end)
		return fail(perf->reader->problem, "the line has no end");
	perf->has_columns = true;
	return perf_add_row(perf, &perf->columns, &row);
}

/* Another program's table can have numbers and words in the same order. */
static bool is_like_perf(const struct perf_line *line)
{
	const char *mark = strpbrk(line->running, ".,");

	return strtod(line->running, NULL) <= 100 &&
	       (mark ? strlen(mark) == 3 : !strcmp(line->running, "100") || !strcmp(line->running, "0"));
}

/* Such as that table's header, or a count that is damaged. A banner has fewer cells. */
static bool is_table_row(const struct cells *cells)
{
	size_t filled = 0;

	for (size_t i = 0; i < cells->nr; i++)
		filled += !!*cells->cell[i];
	return filled >= 4 && cells->nr >= 5;
}

static int read_cells(struct perf_log *perf, const struct cells *cells)
{
	struct perf_line line = {}, start;
	size_t at;

	if (!cells->nr)
		return 1;
	if ((!perf->syntax || perf->has_columns) && read_columns(perf, cells))
		return 0;
	if (perf->has_columns)
		return read_row(perf, cells);
	if (has_decimal_commas(perf, cells))
		return fail(perf->reader->problem, DECIMAL_COMMAS, "cannot be told from those of -x,");

	at = split_start(perf, cells, &line);
	start = line;
	if (!split_count(perf, cells, at, &line)) {
		line = start;
		if (!split_metric(perf, cells, at, &line) || (!perf->syntax && !line.group))
			return perf->syntax ? 1 : read_row(perf, cells);
	}
	if (!perf->syntax && !is_like_perf(&line))
		return 1;
	if (perf->reader->unfinished && !is_complete(perf, cells, &line))
		return fail(perf->reader->problem, "the line has no end");
	perf->has_times |= has_text(line.time) && !perf->syntax;
	perf->has_times &= has_text(line.time) || !has_text(line.value);
	return perf_add_line(perf, &line);
}

int perf_read_csv(struct perf_log *perf, const char *text)
{
	struct reader *reader = perf->reader;
	const struct cells *cells;
	bool is_table = false;
	int ret = 1;

	if (perf->syntax)
		return read_cells(perf, split_row(perf->splitter, text, perf->separator, perf->quoted));
	perf->quoted = strchr(text, '"');
	for (const char *separator = SEPARATORS; *separator && ret > 0; separator++) {
		reader->separator = perf->separator = *separator;
		cells = split_row(perf->splitter, text, *separator, perf->quoted);
		ret = perf->follows_table ? 1 : read_cells(perf, cells);
		is_table |= is_table_row(cells);
	}
	perf->follows_table |= is_table && ret > 0;
	return ret;
}
