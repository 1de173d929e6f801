// SPDX-License-Identifier: GPL-2.0
/* The frame of the page, what was measured, and how far its values can be trusted. */
#include "cli/analyze/html.h"
#include "cli/analyze/page.h"

/* The page asks for nothing from anywhere, and this has the browser hold it to that. */
#define POLICY	"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"

/* The notes have no room for more. */
#define MAX_REASONS	6

/* More would push the charts out of sight. */
#define FEW_TREES	3

static void write_head(const struct page *page)
{
	const struct log *log = page->log;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n", page->out);
	fputs("<title>", page->out);
	html_text(page->out, log->fact[FACT_COMMAND] ?: log->name);
	fprintf(page->out, ": nhm-uncore report</title>\n<style>\n%s</style>\n</head>\n", page_style);
}

static void write_facts(const struct page *page)
{
	static const struct {
		enum fact fact;
		const char *title;
	} facts[] = {
		{ FACT_COMMAND, "Measured" }, { FACT_HOST, "Host" }, { FACT_MACHINE, "Processor" },
		{ FACT_KERNEL, "Kernel" }, { FACT_STARTED, "Started" },
	};
	const struct log *log = page->log;
	FILE *out = page->out;

	fputs("<dl id=\"facts\">\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (log->fact[facts[i].fact])
			html(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", facts[i].title,
			     log->fact[facts[i].fact]);
	if (log->seconds) {
		fputs("<div><dt>Length</dt><dd>", out);
		html_time(out, log->seconds);
		if (log->nr_ticks > 1)
			fprintf(out, ", in intervals of %.4g s", log->usual_step);
		fputs("</dd></div>\n", out);
	}
	html(out, "<div><dt>Log</dt><dd>%s%s</dd></div>\n</dl>\n", log->name,
	     log->from_perf ? ", from perf stat" : "");
}

/* Each reason once, with the first event that has it. */
static void write_reasons(const struct page *page)
{
	struct {
		const struct series *first;
		size_t others;
	} reason[MAX_REASONS] = {};

	for (const struct entry *entry = page->entry; entry < page->entry + page->log->nr; entry++) {
		const struct series *series = entry->series;
		size_t i = 0;

		if (!*series->reason || entry->summary.total.quality == QUALITY_EXACT)
			continue;
		while (i < MAX_REASONS && reason[i].first && strcmp(reason[i].first->reason, series->reason))
			i++;
		if (i == MAX_REASONS)
			continue;
		reason[i].others += !!reason[i].first;
		reason[i].first = reason[i].first ?: series;
	}
	for (size_t i = 0; i < MAX_REASONS && reason[i].first; i++) {
		const char *text = reason[i].first->reason;

		html(page->out, "<li>%s", reason[i].first->event);
		if (reason[i].others)
			fprintf(page->out, " and %zu more", reason[i].others);
		html(page->out, ": %s%s</li>\n", text, text[strlen(text) - 1] == '.' ? "" : ".");
	}
}

static void write_notes(const struct page *page)
{
	static const char * const meanings[NR_QUALITIES] = {
		[QUALITY_ESTIMATE] = "Estimates, marked ~",
		[QUALITY_PARTIAL] = "Counted for only part of the time, marked ~",
		[QUALITY_MISSING] = "Missing, shown as n/a",
	};
	size_t nr[NR_QUALITIES] = {}, with_gaps = 0;
	const struct log *log = page->log;
	FILE *out = page->out;

	for (size_t i = 0; i < log->nr; i++) {
		const struct summary *summary = &page->entry[i].summary;

		nr[summary->total.quality]++;
		with_gaps += summary->nr_gaps && summary->nr_samples;
	}
	fputs("<ul id=\"notes\">\n", out);
	for (int i = QUALITY_ESTIMATE; i < NR_QUALITIES; i++)
		if (nr[i])
			fprintf(out, "<li>%s: %zu of %zu totals.</li>\n", meanings[i], nr[i], log->nr);
	write_reasons(page);
	if (log->failed)
		fprintf(out, "<li>Runs of the command that failed or were cut short: %u.</li>\n", log->failed);
	if (with_gaps)
		fprintf(out, "<li>With gaps: %zu of %zu series.</li>\n", with_gaps, log->nr);
	for (size_t i = 0; i < log->notes.nr; i++)
		html(out, "<li class=\"sentence\">%s.</li>\n", log->notes.name[i]);
	if (!log->fact[FACT_HOST])
		html(out, "<li>This log does not say %son which machine%s.</li>\n",
		     log->fact[FACT_COMMAND] ? "" : "what was measured, or ",
		     log->fact[FACT_COMMAND] ? " it was measured" : "");
	fputs("</ul>\n", out);
}

void write_page(FILE *out, const struct log *log)
{
	struct page page = { out, log };

	find_places(&page);
	find_trees(&page);

	write_head(&page);
	fputs("<body>\n<header>\n<p class=\"kind\">nhm-uncore report</p>\n", out);
	write_finding(&page);
	write_notes(&page);
	write_facts(&page);
	fputs("</header>\n<main>\n", out);

	/* What the heading speaks of comes first. */
	if (page.has_readers) {
		write_totals(&page);
		write_charts(&page);
		write_trees(&page);
	} else if (page.nr_trees && page.nr_trees <= FEW_TREES && is_pipeline(*page.tree)) {
		write_trees(&page);
		write_charts(&page);
		write_totals(&page);
	} else {
		write_charts(&page);
		write_trees(&page);
		write_totals(&page);
	}
	fputs("</main>\n<footer>Made by nhm-uncore " VERSION ". MB is 10<sup>6</sup> bytes.</footer>\n"
	      "</body>\n</html>\n", out);

	for (size_t i = 0; i < page.nr_places; i++) {
		free(page.place[i].name);
		free(page.place[i].entry);
	}
	for (size_t i = 0; i < page.nr_trees; i++) {
		free(page.tree[i]->name);
		free(page.tree[i]);
	}
	free(page.tree);
	free(page.place);
	free(page.entry);
}
