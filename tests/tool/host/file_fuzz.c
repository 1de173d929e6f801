// SPDX-License-Identifier: GPL-2.0
/*
 * Damages sample files at random, and takes each result as far as "define --pmu-dir" or
 * "import --from" would. The sanitizers find what goes wrong on the way.
 *
 * usage: file-fuzz metrics | import SEED ROUNDS PMU_DIR SAMPLE...
 *
 * After a failure, the file INPUT holds the text that caused it.
 */
#include "cli/process.h"
#include "lib/formula/definer.h"
#include "lib/formula/import.h"

#define INPUT		"input"
#define TEXT_SIZE	8192
#define MAX_CHANGES	3
#define MAX_CUT		24

static unsigned int seed;

static size_t pick(size_t nr)
{
	return rand_r(&seed) % nr;
}

static void insert(char *text, size_t at, const char *piece, size_t length)
{
	char *copy __free(text) = must(strndup(piece, length));

	length = strlen(copy);
	if (strlen(text) + length >= TEXT_SIZE)
		return;
	memmove(text + at + length, text + at, strlen(text + at) + 1);
	memcpy(text + at, copy, length);
}

/* Most changes start at a space, or few files would get past the parser. */
static void damage(char *text)
{
	static const char * const bits[] = {
		"\n", "\r", "\n\t", "[", "]", "=", "#", ";", "\"", "'", "\\", "/", "@", ",", ":", "(",
		")", "{", "\xc3", "\xef\xbb\xbf", " + a", " - b", " / c", " * 0", " / 0", " % 3",
		" * 1e308", " / 1e308", " * 1e-320", " * 4294967296", " / 7", " * -1", " * #slots",
		" / duration_time", " + cycles:k", " + uncore_imc/clockticks/", " + power/energy-pkg/",
		" if #smt_on else 0", " if cs else 1", " * source_count(cs)", " * aggr_nr(cs)",
		"\nparent = a\n", "\nscale = 1e-99\n", "\nunit = GiB\n", "\ncpu = (.*)*\n",
		"\nwhen = 1 / 0\n", "\ngroup = a,,b\n", "\n[a]\nexpr = b\n",
	};
	size_t length = strlen(text), at = pick(length + 1), cut;
	char byte = 1 + pick(255);

	if (pick(3))
		at += strcspn(text + at, "\n ");
	cut = pick(MAX_CUT);
	switch (pick(8)) {
	case 0:
		cut = MIN(cut, length - at);
		memmove(text + at, text + at + cut, length - at - cut + 1);
		break;
	case 1:
		insert(text, at, &byte, 1);
		break;
	case 2:
		insert(text, at, text + pick(length + 1), 4 * cut);
		break;
	default:
		insert(text, at, bits[pick(ARRAY_SIZE(bits))], TEXT_SIZE);
	}
}

/* Returns whether the file was accepted. Otherwise, the message must be about a place in it. */
static bool try_metrics(void)
{
	struct definitions definitions __free(definitions) = {};
	struct definer definer __free(definer) = { pick(2),
	.catalog.constants.machine = this_machine() };
	struct metric_file *file = definer_new_file(&definer);
	char *message __free(text) = NULL;
	struct problem problem;

	if (!metric_file_read(file, INPUT, &problem) &&
	    !definer_compile(&definer, file, &definitions, &problem))
		return true;
	message = problem_text(&problem);
	if (!problem.source || problem.offset > strlen(problem.source) ||
	    strncmp(message, INPUT ":", strlen(INPUT ":")))
		errx(1, "an error without a place: %s", message);
	return false;
}

/* Returns whether the list was accepted. What is written for it must be a valid metric file. */
static bool try_import(void)
{
	struct perf_list list __free(perf_list) = { this_machine() };
	struct catalog catalog __free(catalog) = { .constants.machine = this_machine() };
	struct import import = { .pattern = "*" };
	char *text __free(text) = NULL;
	struct metric_file *file;
	struct problem problem;

	if (perf_list_read(&list, INPUT, &problem))
		return false;
	text = import_metrics(&import, &list, &problem);
	if (!text)
		errx(1, "%s", problem.text);

	file = catalog_new_file(&catalog);
	if (metric_file_parse(file, "imported", text, &problem) ||
	    catalog_add(&catalog, file, &problem) || catalog_check_parents(&catalog, file, &problem))
		errx(1, "%s\nin:\n%s", problem_text(&problem), text);
	if (file->nr != import.nr_written)
		errx(1, "%zu metrics, not %zu, in:\n%s", file->nr, import.nr_written, text);
	return true;
}

int main(int argc, char **argv)
{
	int rounds, accepted = 0;

	if (argc < 6)
		errx(2, "see the comment at the top");
	seed = atoi(argv[2]);
	rounds = atoi(argv[3]);
	this_machine()->pmu_copy = argv[4];

	for (int round = 0; round < rounds; round++) {
		char *sample __free(text) = must(read_text("%s", argv[5 + pick(argc - 5)]));
		char text[TEXT_SIZE];
		FILE *out = must(fopen(INPUT, "w"));

		snprintf(text, sizeof(text), "%s", sample);
		for (int i = pick(MAX_CHANGES); i >= 0; i--)
			damage(text);
		fputs(text, out);
		fclose(out);
		accepted += strcmp(argv[1], "import") ? try_metrics() : try_import();
	}
	printf("%d of %d accepted\n", accepted, rounds);
	/* A run in which nearly all inputs end the same way has tried little. */
	return accepted < rounds / 20 || accepted > rounds - rounds / 20;
}
