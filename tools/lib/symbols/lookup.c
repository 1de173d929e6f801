// SPDX-License-Identifier: GPL-2.0
/* Writes a worker's answers, with each text once, and demangles names. */
#include "lib/symbols/lookup.h"

#ifdef HAVE_LIBIBERTY
/* Its header has an ARRAY_SIZE too, and would declare basename() in another way than glibc. */
#undef ARRAY_SIZE
#define HAVE_DECL_BASENAME	1
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#endif

/* A longer one is cut, and ends with dots. */
#define MAX_TEXT	16384

static void put(struct lookup *lookup, struct lookup_answer answer)
{
	fwrite(&answer, sizeof(answer), 1, lookup->worker->output);
}

static uint32_t text_number(struct lookup *lookup, const char *text)
{
	size_t length = text ? strnlen(text, MAX_TEXT) : 0;
	size_t *known = length ? map_find(&lookup->texts, text, length) : NULL;
	const char *end = length && text[length] ? "..." : "";

	if (known || !length || !map_set(&lookup->texts, text, length, lookup->texts.nr + 1))
		return known ? *known : 0;
	put(lookup, (struct lookup_answer){ LOOKUP_TEXT, .length = length + strlen(end) + 1 });
	fwrite(text, 1, length, lookup->worker->output);
	fwrite(end, 1, strlen(end) + 1, lookup->worker->output);
	return lookup->texts.nr;
}

/* The parameters stay, as they tell overloaded functions apart. So does "@plt". Rust's hashes go. */
static char *demangle(const char *name)
{
#ifdef HAVE_LIBIBERTY
	const char *suffix = strchrnul(name, '@');
	char *symbol __free(text) = must(strndup(name, suffix - name));
	char *plain __free(text) = NULL;

	if (symbol && (starts_with(name, "_Z") || starts_with(name, "_R")))
		plain = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	if (plain)
		return format("%s%s", plain, suffix);
#endif
	return NULL;
}

static uint32_t function_number(struct lookup *lookup, const char *name, uint32_t mangled)
{
	size_t *known = map_find(&lookup->functions, &mangled, sizeof(mangled));
	char *plain __free(text) = known || !mangled ? NULL : demangle(name);
	uint32_t number = known ? *known : text_number(lookup, plain) ?: mangled;

	if (!known)
		map_set(&lookup->functions, &mangled, sizeof(mangled), number);
	return number;
}

void lookup_frame(struct lookup *lookup, size_t index, const char *name, const char *file,
		  unsigned int line)
{
	struct lookup_answer answer = { LOOKUP_FRAME, .index = index, .line = line };

	answer.mangled = text_number(lookup, name);
	answer.text = function_number(lookup, name, answer.mangled);
	answer.file = text_number(lookup, file);
	put(lookup, answer);
}

void lookup_module(struct lookup *lookup, size_t index, const char *module)
{
	put(lookup, (struct lookup_answer){ LOOKUP_MODULE, .index = index,
					    .text = text_number(lookup, module) });
}

void lookup_within(struct lookup *lookup, size_t index, uint64_t bytes)
{
	put(lookup, (struct lookup_answer){ LOOKUP_WITHIN, .index = index, .within = bytes });
}

void lookup_trouble(struct lookup *lookup, const char *text)
{
	put(lookup, (struct lookup_answer){ LOOKUP_TROUBLE, .text = text_number(lookup, text) });
}

size_t first_not_below(const uint64_t *values, size_t nr, uint64_t value)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (values[middle] < value)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}
