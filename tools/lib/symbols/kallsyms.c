// SPDX-License-Identifier: GPL-2.0
/* /proc/kallsyms: lines of "ADDRESS TYPE NAME", and a tab and "[MODULE]" if it is in one. */
#include <unistd.h>

#include "lib/symbols/lookup.h"

struct kernel_symbol {
	uint64_t address;
	char type;
	const char *name, *module;
};

/* These labels end a stretch of code. Others, such as _stext, share the address of a function. */
static bool ends_code(const struct kernel_symbol *symbol)
{
	return !strcmp(symbol->name, "_etext") || !strcmp(symbol->name, "_einittext");
}

static bool is_code(const struct kernel_symbol *symbol)
{
	return strchr("tTwW", symbol->type);
}

static bool is_label(const struct kernel_symbol *symbol)
{
	return !strcmp(symbol->name, "_text") || !strcmp(symbol->name, "_stext") ||
	       strstr(symbol->name, "_text_start") || strstr(symbol->name, "_text_end");
}

/* Of the symbols at one address, the last is the one to show. */
static int rank(const struct kernel_symbol *symbol)
{
	if (!is_code(symbol))
		return 0;
	return ends_code(symbol) ? 4 : is_label(symbol) ? 1 : symbol->type == 'T' ? 3 : 2;
}

static int by_address(const void *first, const void *second)
{
	const struct kernel_symbol *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return rank(a) - rank(b) ?: strcmp(a->name, b->name);
}

/* The symbol points into @line. Arm's mapping symbols, such as $x, lie inside functions. */
static bool parse(char *line, struct kernel_symbol *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (!symbol->address || strlen(rest) < 4 || rest[3] == '$')
		return false;
	symbol->type = rest[1];
	rest += 3;
	symbol->name = strsep(&rest, "\t\n");
	symbol->module = rest && *rest == '[' ? strsep(&rest, "\n") : NULL;
	return true;
}

/*
 * The list has no sizes. A function reaches to the next symbol of its own module, and a module's last
 * to the end of its page. BPF programs and trampolines come and go between those that are listed,
 * so nothing says where one ends.
 */
static uint64_t end_of(const struct kernel_symbol *symbol, const struct kernel_symbol *next)
{
	uint64_t page_end = (symbol->address | (sysconf(_SC_PAGESIZE) - 1)) + 1;

	if (!is_code(symbol) || ends_code(symbol) || same_text(symbol->module, "[bpf]") ||
	    starts_with(symbol->module ?: "", "[__builtin__"))
		return symbol->address;
	if (next && same_text(symbol->module, next->module) && is_code(next))
		return next->address;
	return next ? MIN(page_end, next->address) : page_end;
}

void lookup_in_kallsyms(struct lookup *lookup)
{
	FILE *file = fdopen(lookup->object->fd, "r");
	struct kernel_symbol *symbols = NULL, symbol;
	size_t nr = 0, room = 0;
	char *line = NULL;

	while (file && getline(&line, &room, file) > 0) {
		char *copy = must(strdup(line));

		if (!copy || !parse(copy, &symbol) || !push(symbols, nr, symbol))
			free(copy);
	}
	if (!nr) {
		lookup_trouble(lookup, "/proc/kallsyms hides its addresses: see kernel.kptr_restrict");
		return;
	}
	qsort(symbols, nr, sizeof(*symbols), by_address);
	for (size_t s = 0; s < nr; s++) {
		uint64_t end = end_of(&symbols[s], s + 1 < nr ? &symbols[s + 1] : NULL);

		for_each_within(i, lookup->offsets, lookup->nr, symbols[s].address, end) {
			lookup_frame(lookup, i, symbols[s].name, NULL, 0);
			if (symbols[s].module)
				lookup_module(lookup, i, symbols[s].module);
		}
	}
}
