// SPDX-License-Identifier: GPL-2.0
/* The sentences that the page opens with. The first is its heading. */
#include "cli/analyze/html.h"
#include "cli/analyze/page.h"
#include "lib/record/saturation.h"

#define MAX_FINDINGS	3

/* As multiples of the mean: a peak worth a word, and one that is a finding itself. */
#define LEAST_PEAK	1.01
#define SHARP_PEAK	5

/* Fewer are trivia beside anything else. */
#define LEAST_EVENTS	1000
#define LEAST_BYTES	1e6

/* How to say a value, and that one place has the highest. */
struct words {
	const char *topic, *most;
};

/* The highest values of some kind. */
struct ranking {
	const struct entry *first, *second;
};

struct findings {
	const struct page *page;
	FILE *out;
	int nr;
	double sharpest;	/* of the peaks that have been told */
};

static void begin(struct findings *findings)
{
	fputs(findings->nr ? "<p class=\"finding\">" : "<h1>", findings->out);
}

/* What follows a heading is a paragraph of its own. */
static void end_sentence(struct findings *findings)
{
	fputs(findings->nr++ ? ". " : "</h1>\n<p class=\"finding\">", findings->out);
}

static long double total_of(const struct entry *entry)
{
	return entry ? entry->summary.total.amount : 0;
}

static void write_total(FILE *out, const struct entry *entry)
{
	html_rounded(out, entry->summary.total, entry->series->unit);
}

static void say_if_mean(const struct findings *findings, const struct entry *entry)
{
	const struct series *series = entry->series;
	double seconds = findings->page->log->seconds;

	if (series->runs > 1) {
		fprintf(findings->out, " (mean of %u runs)", series->runs);
	} else if (series->spread.freedom) {
		fputs(" (mean of the runs)", findings->out);
	} else if (series->kind != KIND_COUNT && seconds &&
		   (series->kind == KIND_RATE || entry->summary.nr_samples > 1)) {
		fputs(" (mean over ", findings->out);
		html_time(findings->out, seconds);
		fputc(')', findings->out);
	}
}

/* Of @part and its siblings. Where some are missing, it takes half of @whole to be the largest. */
static const struct entry *largest_of(const struct entry *part, long double whole)
{
	const struct entry *largest = NULL;
	bool is_sure = part && part->sibling;

	for (; part && part->tree; part = part->sibling) {
		if (share_in_tree(part).quality == QUALITY_MISSING)
			is_sure = false;
		else if (!largest || share_in_tree(part).amount > share_in_tree(largest).amount)
			largest = part;
	}
	if (!largest || share_in_tree(largest).amount <= 0)
		return NULL;
	return is_sure || share_in_tree(largest).amount >= whole / 2 ? largest : NULL;
}

/* Follows the largest parts down to a leaf. */
static void write_path(struct findings *findings, const struct tree *tree)
{
	const struct entry *part = largest_of(tree->first, 100), *inner;
	FILE *out = findings->out;
	const char *advice;

	if (!part)
		return;
	begin(findings);
	html(out, "The largest part%s%s is %s: ", *tree->name ? " of " : "", tree->name,
	     entry_label(part));
	html_reading(out, share_in_tree(part), "%");
	if (tree->is_topdown) {
		fputs(" of the issue slots", out);
	} else if (tree->whole && strcmp(part->series->unit, "%")) {
		fputs(" of ", out);
		html_reading(out, tree->whole->summary.total, tree->whole->series->unit);
	}
	say_if_mean(findings, part);
	end_sentence(findings);
	advice = part->series->advice;
	for (bool is_first = true; (inner = largest_of(part->child, share_in_tree(part).amount));
	     part = inner, is_first = false) {
		html(out, is_first ? "Within it, the largest is %s, at " : "Within that, it is %s, at ",
		     entry_label(inner));
		html_reading(out, share_in_tree(inner), "%");
		fputs(". ", out);
		advice = *inner->series->advice ? inner->series->advice : advice;
	}
	html(out, "%s</p>\n", advice);
}

static double sharpness(const struct entry *entry)
{
	const struct summary *summary = &entry->summary;

	return summary->nr_samples > SHARP_PEAK && summary->mean.amount > 0 ?
	       summary->peak.amount / summary->mean.amount : 0;
}

/* Whether so much of the series, in its unit for a count, is too little to lead with. */
static bool is_trivial(const struct page *page, const struct series *series, long double amount)
{
	if (page->log->nr == 1)
		return false;
	if (!strncasecmp(series->unit, "Bytes", 5))
		return amount < LEAST_BYTES;
	if (series->kind == KIND_RATIO || (*series->unit && *series->unit != '/'))
		return !amount;
	return amount < LEAST_EVENTS;
}

/* A ratio can be anything in an interval with few events, and so can a brief process. */
static double notable_sharpness(const struct page *page, const struct entry *entry)
{
	if ((entry->series->kind == KIND_RATIO && !has_role(entry, ROLE_LATENCY) && page->log->nr > 1) ||
	    (page->has_readers && entry->place->is_row) ||
	    is_trivial(page, entry->series, entry->summary.peak.amount * page->log->usual_step))
		return 0;
	return sharpness(entry);
}

static void write_sharpest_peak(struct findings *findings)
{
	const struct page *page = findings->page;
	const struct entry *sharpest = page->entry;
	char *unit __free(text) = NULL;
	FILE *out = findings->out;

	for (size_t i = 1; i < page->log->nr; i++)
		if (notable_sharpness(page, &page->entry[i]) > notable_sharpness(page, sharpest))
			sharpest = &page->entry[i];
	if (notable_sharpness(page, sharpest) <= MAX(SHARP_PEAK, LEAST_PEAK * findings->sharpest))
		return;
	unit = sample_unit(sharpest->series);
	begin(findings);
	html(out, "%s%s%s peaked at ", sharpest->series->event, *sharpest->place->name ? " on " : "",
	     sharpest->place->name);
	html_rounded(out, sharpest->summary.peak, unit);
	end_sentence(findings);
	fputs("That was ", out);
	html_time(out, sharpest->summary.peak_time);
	fprintf(out, " from the start, and %.0f times its mean.</p>\n", sharpness(sharpest));
}

static void write_peak(struct findings *findings, const struct entry *entry)
{
	char *unit __free(text) = sample_unit(entry->series);
	FILE *out = findings->out;

	findings->sharpest = MAX(findings->sharpest, sharpness(entry));
	if (entry->summary.nr_samples < 2 ||
	    entry->summary.peak.amount <= LEAST_PEAK * entry->summary.mean.amount)
		return;
	fputs("Its peak was ", out);
	html_rounded(out, entry->summary.peak, unit);
	fputs(" at ", out);
	html_time(out, entry->summary.peak_time);
	if (entry->series->kind == KIND_COUNT) {
		fputs(", and its mean ", out);
		html_rounded(out, entry->summary.mean, unit);
	}
	fputs(". ", out);
}

static void rank(struct ranking *ranking, const struct entry *entry)
{
	if (!entry || (ranking->first && strcmp(entry->series->unit, ranking->first->series->unit)))
		return;
	if (!ranking->first || total_of(entry) > total_of(ranking->first)) {
		ranking->second = ranking->first;
		ranking->first = entry;
	} else if (!ranking->second || total_of(entry) > total_of(ranking->second)) {
		ranking->second = entry;
	}
}

static struct ranking rank_role(const struct page *page, const char *role, enum kind kind)
{
	struct ranking ranking = {};

	for (size_t i = 0; i < page->nr_places; i++)
		rank(&ranking, find_role(&page->place[i], role, kind));
	return ranking;
}

/* The sentence up to its value. */
static void write_subject(FILE *out, const struct entry *entry, bool is_highest, struct words words)
{
	char *place __free(text) = words.most ? whereabouts(entry) : format("%s", entry->place->name);

	if (!is_highest || !*place)
		html(out, "%s%s%s: ", words.topic, *place ? " on " : "", place);
	else if (!words.most)
		html(out, "%s was highest on %s: ", words.topic, place);
	else if (entry->series->socket == NO_SOCKET)
		html(out, "%s %s: ", place, words.most);
	else
		html(out, "Socket%s %s: ", strchr(place, ' '), words.most);
}

/* Leaves its paragraph open. */
static void write_highest(struct findings *findings, struct ranking ranking, struct words words)
{
	const struct entry *first = ranking.first, *second = ranking.second;
	FILE *out = findings->out;

	begin(findings);
	if (first->place->is_unaccounted)
		fputs("More reads from DRAM are unaccounted than any process made: ", out);
	else
		write_subject(out, first, second && total_of(second) < total_of(first), words);
	write_total(out, first);
	say_if_mean(findings, first);
	end_sentence(findings);
	write_peak(findings, first);
	if (second && *second->place->name) {
		html(out, "Next is %s, with ", second->place->name);
		write_total(out, second);
		fputs(". ", out);
	}
	if (first->place->is_unaccounted || (second && second->place->is_unaccounted))
		fputs(UNACCOUNTED_MEANS, out);
}

static void write_ranking(struct findings *findings, struct ranking ranking, struct words words)
{
	if (!ranking.first || findings->nr >= MAX_FINDINGS)
		return;
	write_highest(findings, ranking, words);
	fputs("</p>\n", findings->out);
}

/* A place's reads and writes, the larger first. One that does not tell them apart has one entry. */
struct traffic {
	const struct entry *more, *less;
};

static struct traffic traffic_of(const struct place *place)
{
	const struct entry *read = find_role(place, ROLE_MEMORY_READ, KIND_RATE);
	const struct entry *write = find_role(place, ROLE_MEMORY_WRITE, KIND_RATE);

	if (!read || !write)
		return (struct traffic){ find_role(place, ROLE_MEMORY, KIND_RATE) ?: read ?: write };
	if (strcmp(read->series->unit, write->series->unit))
		return (struct traffic){ read };
	return total_of(write) > total_of(read) ? (struct traffic){ write, read } :
						  (struct traffic){ read, write };
}

static long double sum_of(struct traffic traffic)
{
	return total_of(traffic.more) + total_of(traffic.less);
}

static void write_directions(FILE *out, struct traffic traffic)
{
	write_total(out, traffic.more);
	if (!traffic.less)
		return;
	fputs(has_role(traffic.more, ROLE_MEMORY_READ) ? " read and " : " written and ", out);
	write_total(out, traffic.less);
	fputs(has_role(traffic.less, ROLE_MEMORY_READ) ? " read" : " written", out);
}

/* The busiest socket leads, by its reads and writes together. */
static void write_memory(struct findings *findings)
{
	static const struct words reads = { "Reads from memory", "read the most from memory" },
		writes = { "Writes to memory", "wrote the most to memory" },
		both = { "Memory traffic", "had the most memory traffic" };
	const struct page *page = findings->page;
	struct traffic first = {}, second = {};
	FILE *out = findings->out;
	struct reading value;
	struct words words;

	for (size_t i = 0; i < page->nr_places; i++) {
		struct traffic traffic = traffic_of(&page->place[i]);

		if (!traffic.more ||
		    (first.more && strcmp(traffic.more->series->unit, first.more->series->unit)))
			continue;
		if (!first.more || sum_of(traffic) > sum_of(first)) {
			second = first;
			first = traffic;
		} else if (!second.more || sum_of(traffic) > sum_of(second)) {
			second = traffic;
		}
	}
	if (!first.more || findings->nr >= MAX_FINDINGS)
		return;

	value = first.more->summary.total;
	words = has_role(first.more, ROLE_MEMORY) ? both :
		has_role(first.more, ROLE_MEMORY_READ) ? reads : writes;
	if (first.less &&
	    total_of(rank_role(page, first.more->series->role, KIND_RATE).first) > value.amount) {
		value = (struct reading){ sum_of(first), MAX(value.quality, first.less->summary.total.quality) };
		words = both;
	}
	begin(findings);
	write_subject(out, first.more, second.more && sum_of(second) < sum_of(first), words);
	html_rounded(out, value, first.more->series->unit);
	say_if_mean(findings, first.more);
	end_sentence(findings);
	if (words.topic != both.topic || !first.less) {
		write_peak(findings, first.more);
		if (first.less) {
			fputs(has_role(first.less, ROLE_MEMORY_READ) ? "It also read " : "It also wrote ", out);
			write_total(out, first.less);
			fputs(". ", out);
		}
	} else {
		fputs("That is ", out);
		write_directions(out, first);
		fputs(". ", out);
	}
	if (second.more && *second.more->place->name) {
		html(out, "Next is %s, with ", second.more->place->name);
		write_directions(out, second);
		fputs(". ", out);
	}
	if (!page->log->from_perf && !rank_role(page, ROLE_PEAK_SHARE, KIND_RATIO).first)
		fprintf(out, "The log has no share of the memory's peak: %s",
			"'nhm-uncore mem --measure-peak' finds the peak for later runs.");
	fputs("</p>\n", out);
}

/* From the log's own record of it, or else from its intervals. */
static struct reading time_near_peak(const struct page *page, const struct entry *share)
{
	const struct entry *near = find_role(share->place, ROLE_NEAR_PEAK, KIND_RATIO);
	const struct series *series = share->series;
	enum quality worst = share->summary.nr_gaps ? QUALITY_PARTIAL : QUALITY_EXACT;
	double seconds = 0, above = 0;

	if (near)
		return near->summary.total;
	for (size_t i = 0; i < series->nr; i++) {
		struct sample sample = sample_of(page->log, series, &series->point[i]);

		if (sample.quality == QUALITY_MISSING)
			continue;
		seconds += sample.seconds;
		above += sample.amount >= NEAR_PEAK ? sample.seconds : 0;
		worst = MAX(worst, sample.quality);
	}
	return seconds ? (struct reading){ 100 * above / seconds, worst } :
			 (struct reading){ .quality = QUALITY_MISSING };
}

/* Of the socket that was closest to its peak. It adds to a finding, or is one if there is none. */
static void write_saturation(struct findings *findings)
{
	const struct entry *share = rank_role(findings->page, ROLE_PEAK_SHARE, KIND_RATIO).first;
	FILE *out = findings->out;
	struct reading near;

	if (!share)
		return;
	near = time_near_peak(findings->page, share);
	begin(findings);
	html(out, "Memory traffic%s%s was at ", *share->place->name ? " on " : "", share->place->name);
	html_reading(out, share->summary.total, "%");
	html(out, " %s", *share->series->label ? share->series->label : "of the peak");
	end_sentence(findings);
	if (near.quality != QUALITY_MISSING) {
		fprintf(out, "It was at %d%% or more for ", NEAR_PEAK);
		html_reading(out, near, "%");
		fputs(" of the time.", out);
	}
	fputs("</p>\n", out);
}

/* With nothing better to say: the first event that is not trivial, or else the first. */
static void write_first_event(struct findings *findings)
{
	const struct page *page = findings->page;
	const struct entry *end = page->entry + page->log->nr, *chosen = NULL;
	struct ranking ranking = {};

	for (const struct entry *entry = page->entry; entry < end; entry++) {
		const struct series *series = entry->series;

		if (!is_known(entry) || series->repeat)
			continue;
		chosen = chosen ?: entry;
		if (!is_trivial(page, series, total_of(entry))) {
			chosen = entry;
			break;
		}
	}
	for (const struct entry *entry = page->entry; chosen && entry < end; entry++)
		if (is_known(entry) && !entry->series->repeat &&
		    !strcmp(entry->series->event, chosen->series->event))
			rank(&ranking, entry);
	if (chosen)
		write_ranking(findings, ranking, (struct words){ chosen->series->event });
}

/* The place that took the most time, what holds it up, and the next one. */
static bool write_hottest(struct findings *findings)
{
	const struct page *page = findings->page;
	const struct entry *first = NULL, *second = NULL;

	for (const struct entry *entry = page->entry; entry < page->entry + page->log->nr; entry++) {
		if (!has_role(entry, ROLE_TIME_SHARE) || !is_known(entry))
			continue;
		if (total_of(entry) > total_of(first)) {
			second = first;
			first = entry;
		} else if (total_of(entry) > total_of(second)) {
			second = entry;
		}
	}
	if (!first)
		return false;
	begin(findings);
	html(page->out, "%s took the most CPU time: ", first->place->name);
	write_total(page->out, first);
	end_sentence(findings);
	if (second) {
		html(page->out, "Next is %s, with ", second->place->name);
		write_total(page->out, second);
		fputc('.', page->out);
	}
	fputs("</p>\n", page->out);
	for (size_t i = 0; i < page->nr_trees && findings->nr < MAX_FINDINGS; i++)
		if (!page->tree[i]->is_of_type &&
		    (page->tree[i]->place == first->place || !*page->tree[i]->place->name))
			write_path(findings, page->tree[i]);
	return true;
}

void write_finding(const struct page *page)
{
	struct findings findings = { page, page->out };
	size_t nr_trees = page->has_readers ? MIN(page->nr_trees, 1) : page->nr_trees;

	if (page->log->is_profile && write_hottest(&findings))
		return;
	write_ranking(&findings, rank_role(page, ROLE_TASK_READ, KIND_COUNT),
		      (struct words){ "Reads from DRAM", "read the most from DRAM" });
	for (size_t i = 0; i < nr_trees && findings.nr < MAX_FINDINGS - 1; i++)
		if (is_pipeline(page->tree[i]))
			write_path(&findings, page->tree[i]);
	write_memory(&findings);
	write_saturation(&findings);
	write_ranking(&findings, rank_role(page, ROLE_LATENCY, KIND_RATIO),
		      (struct words){ "Memory read latency", "had the longest read latency" });
	for (size_t i = 0; i < nr_trees && !findings.nr; i++)
		write_path(&findings, page->tree[i]);
	if (!page->has_readers)
		write_ranking(&findings, rank_role(page, ROLE_IPC, KIND_RATIO),
			      (struct words){ "Instructions per cycle", "ran the most instructions per cycle" });
	if (findings.nr < MAX_FINDINGS)
		write_sharpest_peak(&findings);
	if (!findings.nr)
		write_first_event(&findings);
	if (!findings.nr)
		fputs("<h1>Nothing was counted</h1>\n", page->out);
}
