// SPDX-License-Identifier: GPL-2.0
/* A function's name where there is little room. */
#include "lib/symbols/short_name.h"
#include "lib/util/util.h"

/* The brackets in these texts open and close nothing. */
static size_t token_length(const char *text)
{
	static const char * const words[] = {
		"operator()", "operator<=>", "operator<<", "operator>>", "operator<", "operator>", "->",
		"(anonymous namespace)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (starts_with(text, words[i]))
			return strlen(words[i]);
	return 1;
}

/* Drops what led up to a bracket: a space after an operator, or Rust's "::". */
static char *without_lead(const char *start, char *end)
{
	while (end > start && (end[-1] == ' ' || end[-1] == ':'))
		end--;
	return end;
}

char *short_name(const char *name)
{
	char *kept = must(strdup(name)), *end = kept;
	size_t depth = 0, length;

	if (!kept || !strstr(name, "::"))
		return kept;
	for (const char *c = name; *c && (depth || !starts_with(c, " [clone ")); c += length) {
		length = token_length(c);
		/* Rust's "<Type as Trait>::method" starts with a bracket that has to stay. */
		if (length == 1 && end > kept &&
		    (*c == '(' || (*c == '<' && (depth || end[-1] != '<')))) {
			end = without_lead(kept, end);
			depth++;
		} else if (depth && length == 1 && strchr(">)", *c)) {
			if (!--depth && starts_with(c, ") const"))
				length = strlen(") const");
		} else if (!depth) {
			end = mempcpy(end, c, length);
		}
	}
	*end = '\0';
	return depth ? memcpy(kept, name, strlen(name) + 1) : kept;
}
