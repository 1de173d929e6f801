// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the charts' data for page.js.
 *
 * The intervals are cut into buckets, of one each unless the log is too long for that. A line has
 * for each bucket its lowest sample, its mean and its highest, so no peak is lost, and a letter:
 *
 *	e  exact	a  approximate		-  nothing is known	.  its process did not run
 *	E  A  the same, but some of the bucket's intervals are missing
 */
#include "cli/analyze/charts.h"
#include "cli/analyze/html.h"

/* Up to so many values, at about 10 bytes each, the page has every interval. */
#define MAX_VALUES	600000

/* Beyond that, a bucket of a line takes at most 50 bytes, which keeps the data under 3 MB. */
#define MAX_BUCKETS	4320
#define MAX_ALL_BUCKETS	57600

/* As a multiple of the usual interval. A line says nothing of what went on within one so long. */
#define BREAK		3

struct axis {
	size_t *bucket_of;	/* for each sampled tick */
	double *time;		/* of the end of each bucket */
	unsigned int *size;	/* how many samples make each complete */
	bool *has_pause;
	size_t nr;
};

struct bucket {
	double sum, seconds, low, high;
	unsigned int nr;
	bool approximate, has_missing;
};

struct writer {
	const struct page *page;
	struct axis axis;
	size_t *colour;		/* of each place's lines, plus one; 0 until it has one */
	size_t nr_colours;
};

size_t intervals_per_point(const struct charts *charts)
{
	size_t nr = sampled_ticks(charts->page->log);

	if (nr * charts->nr_lines <= MAX_VALUES)
		return 1;
	return howmany(nr, MIN(MAX_BUCKETS, MAX_ALL_BUCKETS / charts->nr_lines));
}

static struct axis cut_buckets(const struct log *log, size_t width)
{
	size_t nr = sampled_ticks(log);
	struct axis axis = {};

	new_array(axis.bucket_of, nr);
	new_array(axis.time, 2 * nr);
	new_array(axis.size, 2 * nr);
	new_array(axis.has_pause, 2 * nr);
	for (size_t tick = 0; tick < nr; tick++) {
		bool pause = tick && (follows_pause(log, tick) ||
				      log->tick[tick] - log->tick[tick - 1] > BREAK * log->usual_step);

		/* A pause is an empty bucket, or a part that a wide one lacks. */
		if (pause && width == 1) {
			axis.has_pause[axis.nr] = true;
			axis.time[axis.nr++] = (log->tick[tick - 1] + log->tick[tick]) / 2;
		}
		axis.nr += !(tick % width);
		axis.bucket_of[tick] = axis.nr - 1;
		axis.time[axis.nr - 1] = log->tick[tick];
		axis.size[axis.nr - 1]++;
		axis.has_pause[axis.nr - 1] |= pause && width > 1;
	}
	return axis;
}

static void fill_buckets(const struct writer *writer, const struct series *series,
			 struct bucket *buckets)
{
	const struct log *log = writer->page->log;
	size_t nr_ticks = sampled_ticks(log);

	for (size_t i = 0; i < series->nr && series->point[i].tick < nr_ticks; i++) {
		struct bucket *bucket = &buckets[writer->axis.bucket_of[series->point[i].tick]];
		struct sample sample = sample_of(log, series, &series->point[i]);

		bucket->has_missing |= sample.quality == QUALITY_MISSING;
		if (sample.quality == QUALITY_MISSING)
			continue;
		bucket->low = bucket->nr ? MIN(bucket->low, sample.amount) : sample.amount;
		bucket->high = bucket->nr ? MAX(bucket->high, sample.amount) : sample.amount;
		bucket->sum += sample.amount * sample.seconds;
		bucket->seconds += sample.seconds;
		bucket->approximate |= sample.quality != QUALITY_EXACT;
		bucket->nr++;
	}
}

static void write_values(const struct writer *writer, const struct entry *entry)
{
	bool may_rest = writer->page->has_readers && entry->place->is_row;
	const struct axis *axis = &writer->axis;
	FILE *out = writer->page->out;
	struct bucket *buckets;

	new_array(buckets, axis->nr);
	fill_buckets(writer, entry->series, buckets);
	fputs("\"states\":\"", out);
	for (size_t i = 0; i < axis->nr; i++) {
		bool has_gap = axis->has_pause[i] || buckets[i].has_missing ||
			       (!may_rest && buckets[i].nr < axis->size[i]);

		fputc(buckets[i].nr ? (has_gap ? "EA" : "ea")[buckets[i].approximate] : ".-"[has_gap], out);
	}
	fputs("\",\"values\":[", out);
	for (size_t i = 0; i < axis->nr; i++) {
		const struct bucket *bucket = &buckets[i];

		if (i)
			fputc(',', out);
		if (!bucket->nr)
			fputs("null", out);
		else if (bucket->low == bucket->high)
			fprintf(out, "%.12g", bucket->high);
		else
			fprintf(out, "[%.9g,%.6g,%.12g]", bucket->low, bucket->sum / bucket->seconds,
				bucket->high);
	}
	fputc(']', out);
	free(buckets);
}

static char *line_name(const struct chart *chart, const struct entry *entry)
{
	const char *place = entry->place->name;

	if (chart->kind == CHART_PLACE)
		return entry->tree ? format("%s", entry_label(entry)) : series_name(entry->series);
	if (chart->kind != CHART_MEMORY || has_role(entry, ROLE_MEMORY))
		return format("%s", place);
	return format("%s %s", place, has_role(entry, ROLE_MEMORY_READ) ? "reads" : "writes");
}

/* A place has the same colour in every chart, and no other has that. */
static size_t colour_of(struct writer *writer, const struct chart *chart, size_t line)
{
	size_t *colour = &writer->colour[chart->line[line]->place - writer->page->place];

	if (chart->kind == CHART_PLACE || chart->kind == CHART_MEMORY)
		return line;
	if (!*colour)
		*colour = ++writer->nr_colours;
	return *colour - 1;
}

/* In parts, so that the browser keeps a name from right to left apart from what follows it. */
static void write_title(FILE *out, const struct chart *chart)
{
	const struct entry *first = chart->line[0];
	char *what __free(text) = NULL;

	if (chart->kind == CHART_READERS || chart->kind == CHART_MEMORY)
		what = format("%s", chart->kind == CHART_MEMORY ? "Memory traffic" : "Reads from DRAM");
	else if (chart->kind == CHART_EVENT && first->tree && !first->tree->is_of_type)
		what = format("%s", entry_label(first));
	else if (chart->kind == CHART_EVENT || (chart->nr == 1 && !first->parent))
		what = series_name(first->series);
	else if (first->parent)
		what = format("parts of %s", entry_label(first->parent));
	else
		what = format("%s", first->tree && first->tree->is_topdown ? "TopDown" : "");
	fputs("\"title\":[", out);
	html_json(out, chart->kind != CHART_PLACE ? "" : first->tree ? first->tree->name :
		  first->place->name);
	fputc(',', out);
	html_json(out, what);
	fputc(']', out);
}

static void write_chart(struct writer *writer, const struct chart *chart)
{
	char *unit __free(text) = sample_unit(chart->line[0]->series);
	FILE *out = writer->page->out;

	fputs("\n{", out);
	write_title(out, chart);
	fputs(",\"unit\":", out);
	html_json(out, unit);
	fputs(",\"lines\":[", out);
	for (size_t i = 0; i < chart->nr; i++) {
		char *name __free(text) = line_name(chart, chart->line[i]);

		fprintf(out, "%s\n{\"name\":", i ? "," : "");
		html_json(out, name);
		fprintf(out, ",\"colour\":%zu,", colour_of(writer, chart, i));
		write_values(writer, chart->line[i]);
		fputc('}', out);
	}
	fputs("]}", out);
}

void write_chart_data(const struct charts *charts)
{
	const struct page *page = charts->page;
	struct writer writer = { page, cut_buckets(page->log, intervals_per_point(charts)) };

	new_array(writer.colour, page->nr_places);
	fputs("<script type=\"application/json\" id=\"data\">{\"times\":[", page->out);
	for (size_t i = 0; i < writer.axis.nr; i++)
		fprintf(page->out, "%s%.12g", i ? "," : "", writer.axis.time[i]);
	fputs("],\"charts\":[", page->out);
	for (size_t i = 0; i < charts->nr; i++) {
		fputs(i ? "," : "", page->out);
		write_chart(&writer, &charts->chart[i]);
	}
	fputs("]}</script>\n", page->out);
	free(writer.axis.bucket_of);
	free(writer.axis.time);
	free(writer.axis.size);
	free(writer.axis.has_pause);
	free(writer.colour);
}
