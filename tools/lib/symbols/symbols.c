// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each object's addresses to a worker, and checks and keeps its answers.
 *
 *   object.c, files.c	open what tasks have mapped
 *   worker.c		the child process
 *   lookup.c		its answers
 *   elf_*.c, kallsyms.c, perf_map.c	the readers that run in it
 */
#include <inttypes.h>

#include "lib/symbols/lookup.h"

#define PATIENCE_MS	60000

struct symbols {
	struct code_objects objects;
	struct names texts;
	struct map by_text;
	struct symbols_frame **frames;	/* an array for each lookup */
	size_t nr_frames;
};

/* The results for one distinct offset. */
struct result {
	const char *path;
	size_t first, nr;	/* of the frames */
	uint64_t within;	/* bytes from the start of a function without a name */
};

struct results {
	struct result *result;
	struct symbols_frame *frames;
	size_t nr_frames;
};

struct symbols *symbols_new(void)
{
	struct symbols *symbols;

	if (!new_array(symbols, 1) || code_objects_init(&symbols->objects))
		return symbols;
	symbols_free(symbols);
	return NULL;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	code_objects_free(&symbols->objects);
	free_names(&symbols->texts);
	free_map(&symbols->by_text);
	for (size_t i = 0; i < symbols->nr_frames; i++)
		free(symbols->frames[i]);
	free(symbols->frames);
	free(symbols);
}

struct symbols_ref symbols_add(struct symbols *symbols, const struct symbols_mapping *mapping)
{
	return code_objects_add(&symbols->objects, mapping);
}

const char *symbols_trouble(const struct symbols *symbols, size_t object)
{
	return symbols->objects.object[object].trouble;
}

/* The one printable copy of @raw. */
static const char *keep_text(struct symbols *symbols, const char *raw)
{
	char *text = raw ? printable(raw) : NULL;
	size_t *known;

	if (!text)
		return NULL;
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	known = map_find(&symbols->by_text, text, strlen(text));
	if (known || !push(symbols->texts.name, symbols->texts.nr, text)) {
		free(text);
		return known ? symbols->texts.name[*known] : NULL;
	}
	map_set(&symbols->by_text, text, strlen(text), symbols->texts.nr - 1);
	return text;
}

static void read_object(struct worker *worker, void *data)
{
	struct lookup *lookup = data;

	lookup->worker = worker;
	if (lookup->object->kind == CODE_KERNEL)
		lookup_in_kallsyms(lookup);
	else if (lookup->object->kind == CODE_JIT)
		lookup_in_perf_map(lookup);
	else
#ifdef HAVE_LIBDW
		lookup_in_elf(lookup);
#else
		lookup_trouble(lookup, "this nhm-uncore was built without libdw");
#endif
}

static bool add_frame(struct results *results, struct result *result, struct symbols_frame frame)
{
	if (!result->nr)
		result->first = results->nr_frames;
	if (result->first + result->nr != results->nr_frames ||
	    !push(results->frames, results->nr_frames, frame))
		return false;
	result->nr++;
	return true;
}

/* It stops at the first answer that makes no sense, which only a subverted worker would write. */
static void take_answers(struct symbols *symbols, struct code_object *object, size_t nr,
			 const char *bytes, size_t size, struct results *results)
{
	const char **texts __free(array) = NULL, *end = bytes + size;
	struct lookup_answer answer;
	size_t nr_texts = 0;
	bool good = push(texts, nr_texts, NULL);

	for (; good && (size_t)(end - bytes) >= sizeof(answer); bytes += answer.length) {
		memcpy(&answer, bytes, sizeof(answer));
		bytes += sizeof(answer);
		if (answer.length > (size_t)(end - bytes) || answer.index >= nr ||
		    MAX(answer.text, MAX(answer.mangled, answer.file)) >= nr_texts)
			return;
		if (answer.kind == LOOKUP_TEXT)
			good = answer.length && !bytes[answer.length - 1] &&
			       push(texts, nr_texts, keep_text(symbols, bytes));
		else if (answer.kind == LOOKUP_FRAME)
			good = add_frame(results, &results->result[answer.index], (struct symbols_frame){
				texts[answer.text], texts[answer.mangled], texts[answer.file], answer.line,
			});
		else if (answer.kind == LOOKUP_MODULE)
			results->result[answer.index].path = texts[answer.text];
		else if (answer.kind == LOOKUP_WITHIN)
			results->result[answer.index].within = answer.within;
		else if (answer.text)
			code_object_trouble(object, must(strdup(texts[answer.text])));
	}
}

static void ask_worker(struct symbols *symbols, struct code_object *object, struct lookup *lookup,
		       struct results *results)
{
	struct worker worker = { read_object, lookup, object->fd, object->root, PATIENCE_MS };
	struct problem problem;
	size_t size;
	char *bytes __free(text) = worker_run(&worker, &size, &problem);

	code_object_trouble(object, bytes ? NULL : must(strdup(problem.text)));
	/* Damaged DWARF need not cost the symbols too. */
	if (!bytes && object->kind == CODE_FILE && lookup->detail == SYMBOLS_LINES) {
		lookup->detail = SYMBOLS_FUNCTIONS;
		bytes = worker_run(&worker, &size, &problem);
	}
	if (bytes)
		take_answers(symbols, object, lookup->nr, bytes, size, results);
}

/* Leaves no offset without a frame, and no frame without a text to show. */
static bool name_the_rest(struct symbols *symbols, const struct lookup *lookup,
			  struct results *results)
{
	const char *path = keep_text(symbols, lookup->object->path);

	for (size_t i = 0; path && i < lookup->nr; i++) {
		struct result *result = &results->result[i];

		result->path = result->path ?: path;
		if (!result->nr && !add_frame(results, result, (struct symbols_frame){}))
			return false;
		for (size_t f = result->first; f < result->first + result->nr; f++) {
			char *text __free(text) = NULL;

			if (results->frames[f].function)
				continue;
			text = format("%s+0x%" PRIx64, basename(path),
				      lookup->offsets[i] - result->within);
			results->frames[f].function = keep_text(symbols, text);
			if (!results->frames[f].function)
				return false;
		}
	}
	return path;
}

/* @sorted are the addresses in one object, by ascending offset. */
static int resolve_object(struct symbols *symbols, struct symbols_address **sorted, size_t nr,
			  enum symbols_detail detail)
{
	struct code_object *object = &symbols->objects.object[sorted[0]->object];
	struct lookup lookup = { .object = object, .detail = detail };
	struct result *result __free(array) = NULL;
	uint64_t *offsets __free(array) = NULL;
	struct results results = {};

	if (!new_array(offsets, nr) || !new_array(result, nr))
		return -1;
	for (size_t i = 0; i < nr; i++)
		if (!i || sorted[i]->offset != sorted[i - 1]->offset)
			offsets[lookup.nr++] = sorted[i]->offset;
	lookup.offsets = offsets;
	results.result = result;

	if (code_object_ready(object))
		ask_worker(symbols, object, &lookup, &results);
	if (!name_the_rest(symbols, &lookup, &results) ||
	    !push(symbols->frames, symbols->nr_frames, results.frames)) {
		free(results.frames);
		return -1;
	}
	for (size_t i = 0, r = 0; i < nr; i++) {
		r += sorted[i]->offset != offsets[r];
		sorted[i]->path = result[r].path;
		sorted[i]->frames = &results.frames[result[r].first];
		sorted[i]->nr_frames = result[r].nr;
	}
	return 0;
}

static int by_object_and_offset(const void *first, const void *second)
{
	const struct symbols_address *a = *(void * const *)first, *b = *(void * const *)second;

	if (a->object != b->object)
		return a->object < b->object ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

int symbols_resolve(struct symbols *symbols, struct symbols_address *addresses, size_t nr,
		    enum symbols_detail detail)
{
	struct symbols_address **sorted __free(array) = NULL;

	if (!new_array(sorted, nr))
		return -1;
	for (size_t i = 0; i < nr; i++)
		sorted[i] = &addresses[i];
	qsort(sorted, nr, sizeof(*sorted), by_object_and_offset);
	for (size_t first = 0, end = 0; first < nr; first = end) {
		while (end < nr && sorted[end]->object == sorted[first]->object)
			end++;
		if (resolve_object(symbols, sorted + first, end - first, detail))
			return -1;
	}
	return 0;
}
