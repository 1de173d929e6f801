/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cgroups by pattern. Within a folder's name, * ? and [] are those of the shell, and a backslash is
 * itself, as systemd's names have them. A ** in place of a folder is any number of folders, or
 * none. A path that exists is no pattern, whatever characters it has.
 */
#ifndef NHM_NAMES_PATTERNS_H
#define NHM_NAMES_PATTERNS_H

#include "lib/util/util.h"

struct cgroup_pattern {
	struct names folders;
	bool is_literal;
};

/* A zeroed one matches nothing. */
struct cgroup_patterns {
	struct cgroup_pattern *pattern;
	size_t nr;
};

/* The items of a list with commas; or all of it, if that is the path of a cgroup. */
struct names cgroup_list(const char *mount, const char *list);

/* @text is under @mount, and may start with that. */
bool cgroup_is_pattern(const char *mount, const char *text);
void cgroup_patterns_add(struct cgroup_patterns *patterns, const char *mount, const char *text);
void free_cgroup_patterns(struct cgroup_patterns *patterns);

/* Whether one matches the first @length bytes of @path, which is under the mount. Reads no file. */
bool cgroup_matches(const struct cgroup_patterns *patterns, const char *path, size_t length);

/* The cgroups that @text matches now, in natural order. They start with a slash if @text does. */
struct names cgroup_expand(const char *mount, const char *text);

#endif /* NHM_NAMES_PATTERNS_H */
