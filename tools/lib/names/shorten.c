// SPDX-License-Identifier: GPL-2.0
/*
 * What tells the least goes first: the tails of IDs, the slices at the start, the middles of long
 * folders, and then the folders from the left. Both ends of a folder stay, since a pod's name has
 * its deployment at the start and its replica at the end.
 */
#include "lib/names/layout.h"
#include "lib/names/shorten.h"

#define GAP		"..."
#define GAP_LENGTH	(sizeof(GAP) - 1)

/* Rather than cut a folder to less, the first one is left out. The last two are worth more. */
#define MIN_FOLDER	18
#define MIN_LAST_TWO	9

/* What is shown before the place at which two texts differ. */
#define CONTEXT		4

static size_t character_start(const char *text, size_t at)
{
	while (at && (text[at] & 0xc0) == 0x80)
		at--;
	return at;
}

static const char *next_character(const char *text)
{
	while ((*text & 0xc0) == 0x80)
		text++;
	return text;
}

static size_t without_type(const char *folder)
{
	static const char * const types[] = { ".service", ".scope", ".slice" };
	const char *dot = strrchr(folder, '.');

	return dot && find_text(dot, types, ARRAY_SIZE(types)) >= 0 ? (size_t)(dot - folder) : strlen(folder);
}

static char *cut_middle(const char *folder, size_t width)
{
	size_t length = strlen(folder) > width ? without_type(folder) : strlen(folder), head;
	const char *tail;

	if (length <= width)
		return format("%.*s", (int)length, folder);
	if (width <= GAP_LENGTH)
		return format("%.*s", (int)width, GAP);
	head = (width - GAP_LENGTH) / 2;
	tail = next_character(folder + length - (width - GAP_LENGTH - head));
	return format("%.*s" GAP "%.*s", (int)character_start(folder, head), folder,
		      (int)(folder + length - tail), tail);
}

/* The first is empty if @text starts with a slash. */
static struct names short_folders(const char *text)
{
	struct cgroup_layout layout = cgroup_layout(text);
	struct names folders = {};

	for (size_t start = 0, end = 0; !start || text[end]; start = end + 1) {
		end = start + strcspn(text + start, "/");
		if (end && end == layout.container_end)
			names_add(&folders, format("%.*s%s", SHORT_ID, layout.container_id,
						   layout.is_conmon ? CONMON_SUFFIX : ""));
		else if (end && end == layout.pod_end)
			names_add(&folders, format("pod%.*s", SHORT_UID, layout.pod_uid));
		else
			names_add(&folders, format("%.*s", (int)(end - start), text + start));
	}
	return folders;
}

/* From the folder @first on, each in @most bytes; or NULL if that is more than @width. */
static char *join(const struct names *folders, size_t first, size_t most, size_t width)
{
	size_t length = first ? GAP_LENGTH : 0;
	char *text;

	for (size_t i = first; i < folders->nr && length <= width; i++)
		length += !!i + (strlen(folders->name[i]) <= most ? strlen(folders->name[i]) :
				 MIN(without_type(folders->name[i]), most));
	text = length <= width ? format("%s", first ? GAP : "") : NULL;
	for (size_t i = first; i < folders->nr && text; i++) {
		char *before __free(text) = text, *folder __free(text) = cut_middle(folders->name[i], most);

		text = folder ? format("%s%s%s", before, i ? "/" : "", folder) : NULL;
	}
	return text;
}

static bool only_groups(const char *folder)
{
	return !*folder || !strcmp(folder + without_type(folder), ".slice");
}

char *shorten(const char *text, size_t width)
{
	struct names folders __free(names) = {};
	char *result = NULL;

	if (strlen(text) <= width)
		return format("%s", text);
	folders = short_folders(text);
	for (size_t first = 0; first < folders.nr && !result; first++) {
		size_t left = folders.nr - first, least = left > 2 ? MIN_FOLDER : MIN_LAST_TWO;

		result = join(&folders, first, width, width);
		if (left == 1 || only_groups(folders.name[first]))
			continue;
		for (size_t most = width; most >= least && !result; most--)
			result = join(&folders, first, most, width);
	}
	return result ?: cut_middle(folders.nr ? folders.name[folders.nr - 1] : text, width);
}

static size_t common_start(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

/* From the start of the folder that has the place @at, if that is near enough. */
static char *around(const char *text, size_t at, size_t width)
{
	const char *slash = memrchr(text, '/', at);
	size_t start = slash ? slash - text : 0, room;

	if (at - start > width / 2)
		start = character_start(text, at - CONTEXT);
	room = width - (start ? GAP_LENGTH : 0);
	text += start;
	if (strlen(text) <= room)
		return format("%s%s", start ? GAP : "", text);
	return format("%s%.*s" GAP, start ? GAP : "", (int)character_start(text, room - GAP_LENGTH), text);
}

struct names shorten_all(const struct names *texts, size_t width)
{
	struct names plain __free(names) = {}, result = {};

	for (size_t i = 0; i < texts->nr; i++)
		names_add(&plain, shorten(texts->name[i], width));
	for (size_t i = 0; i < texts->nr && plain.nr == texts->nr; i++) {
		const char *text = texts->name[i];
		bool may_clash = strlen(text) > width && width > 2 * (2 * GAP_LENGTH + 1);
		size_t differs = SIZE_MAX;

		for (size_t j = 0; j < texts->nr && may_clash; j++)
			if (!strcmp(plain.name[i], plain.name[j]) && strcmp(text, texts->name[j]))
				differs = MIN(differs, common_start(text, texts->name[j]));
		names_add(&result, differs == SIZE_MAX ? format("%s", plain.name[i]) :
							 around(text, differs, width));
	}
	return result;
}
