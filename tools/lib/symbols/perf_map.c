// SPDX-License-Identifier: GPL-2.0
/* perf-PID.map: lines of "START SIZE NAME", with the numbers in hexadecimal. */
#include <ctype.h>

#include "lib/symbols/lookup.h"

static bool take_number(char **text, uint64_t *value)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, text, 16);
	if (errno || **text != ' ')
		return false;
	*text += strspn(*text, " ");
	return true;
}

void lookup_in_perf_map(struct lookup *lookup)
{
	FILE *file = fdopen(lookup->object->fd, "r");
	char *line = NULL, **names;
	size_t room = 0;
	ssize_t length;

	if (!file || !new_array(names, lookup->nr))
		return;
	rewind(file);
	/* A line without its end is still being written. */
	while ((length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n') {
		char *name = line;
		uint64_t start, size;

		line[strcspn(line, "\r\n")] = '\0';
		if (!take_number(&name, &start) || !take_number(&name, &size))
			continue;
		/* Later code has taken the place of earlier code. */
		for_each_within(i, lookup->offsets, lookup->nr, start, start + size) {
			free(names[i]);
			names[i] = must(strdup(name));
		}
	}
	for (size_t i = 0; i < lookup->nr; i++)
		if (has_text(names[i]))
			lookup_frame(lookup, i, names[i], NULL, 0);
}
