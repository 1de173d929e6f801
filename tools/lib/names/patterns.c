// SPDX-License-Identifier: GPL-2.0
/* Cgroups by pattern. */
#include <fnmatch.h>
#include <fts.h>

#include "lib/names/patterns.h"

#define WILDCARDS	"*?["

static const char *under_mount(const char *mount, const char *text)
{
	size_t length = strlen(mount);

	return starts_with(text, mount) && (!text[length] || text[length] == '/') ? text + length : text;
}

static bool exists(const char *mount, const char *text)
{
	return file_exists("%s/%s/.", mount, under_mount(mount, text));
}

struct names cgroup_list(const char *mount, const char *list)
{
	struct names whole = {};

	if (!mount || !has_text(list) || !exists(mount, list))
		return split(list, ",");
	names_add_copy(&whole, list);
	return whole;
}

bool cgroup_is_pattern(const char *mount, const char *text)
{
	return strpbrk(under_mount(mount, text), WILDCARDS) && !exists(mount, text);
}

void cgroup_patterns_add(struct cgroup_patterns *patterns, const char *mount, const char *text)
{
	struct cgroup_pattern *pattern = append(patterns->pattern, patterns->nr);
	char *copy __free(text) = must(strdup(under_mount(mount, text)));

	if (!pattern)
		return;
	pattern->is_literal = !cgroup_is_pattern(mount, text);
	for (char *rest = copy; rest;) {
		const char *folder = strsep(&rest, "/");

		if (*folder && strcmp(folder, "."))
			names_add_copy(&pattern->folders, folder);
	}
}

void free_cgroup_patterns(struct cgroup_patterns *patterns)
{
	while (patterns->nr)
		free_names(&patterns->pattern[--patterns->nr].folders);
	free(patterns->pattern);
	patterns->pattern = NULL;
}

static bool is_any_depth(const struct cgroup_pattern *pattern, size_t i)
{
	return i < pattern->folders.nr && !pattern->is_literal && !strcmp(pattern->folders.name[i], "**");
}

/* A folder that is named exactly as in the pattern matches too, though it has a bracket. */
static bool folder_matches(const struct cgroup_pattern *pattern, size_t i, const char *folder)
{
	return i < pattern->folders.nr &&
	       (!strcmp(pattern->folders.name[i], folder) ||
		(!pattern->is_literal && !fnmatch(pattern->folders.name[i], folder, FNM_NOESCAPE)));
}

/* After a mismatch, only the last ** need take one more folder. */
static bool pattern_matches(const struct cgroup_pattern *pattern, char * const *folder, size_t nr)
{
	size_t i = 0, at = 0, after_any = 0, taken = 0;

	while (at < nr || is_any_depth(pattern, i)) {
		if (is_any_depth(pattern, i)) {
			after_any = ++i;
			taken = at;
		} else if (folder_matches(pattern, i, folder[at])) {
			i++;
			at++;
		} else if (after_any) {
			i = after_any;
			at = ++taken;
		} else {
			return false;
		}
	}
	return i == pattern->folders.nr;
}

bool cgroup_matches(const struct cgroup_patterns *patterns, const char *path, size_t length)
{
	char *copy __free(text) = must(strndup(path, length));
	char **folder __free(array) = NULL;
	size_t nr = 0;

	for (char *rest = copy; rest;) {
		char *name = strsep(&rest, "/");

		if (*name)
			push(folder, nr, name);
	}
	for (size_t i = 0; i < patterns->nr; i++)
		if (pattern_matches(&patterns->pattern[i], folder, nr))
			return true;
	return false;
}

/* Whether anything below @folder, which is @level deep, can match. */
static bool may_lead_on(const struct cgroup_pattern *pattern, size_t level, const char *folder)
{
	for (size_t i = 0; i <= level; i++)
		if (is_any_depth(pattern, i))
			return true;
	return level < pattern->folders.nr && (!level || folder_matches(pattern, level - 1, folder));
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char * const *)a, *(char * const *)b);
}

struct names cgroup_expand(const char *mount, const char *text)
{
	struct cgroup_patterns one __free(cgroup_patterns) = {};
	char *roots[2] = { (char *)mount, NULL };
	FTS *walk = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL));
	struct names found = {};
	FTSENT *entry;

	cgroup_patterns_add(&one, mount, text);
	while (walk && one.nr && (entry = fts_read(walk))) {
		const char *path = entry->fts_path + strlen(mount);

		if (entry->fts_info != FTS_D)
			continue;
		if (cgroup_matches(&one, path, strlen(path)))
			names_add_copy(&found, *path ? path + (*text != '/') : "/");
		if (!may_lead_on(one.pattern, entry->fts_level, entry->fts_name))
			fts_set(walk, entry, FTS_SKIP);
	}
	if (walk)
		fts_close(walk);
	if (found.nr)
		qsort(found.name, found.nr, sizeof(*found.name), compare_paths);
	return found;
}
