/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that apply to this machine and this measurement, by name. */
#ifndef NHM_CATALOG_H
#define NHM_CATALOG_H

#include "lib/formula/constants.h"

/* A zeroed one is empty. A later file's metric takes the place of an earlier one's. */
struct catalog {
	struct constants constants;	/* to be set before the first file */
	struct metric_file **file;
	size_t nr_files;
	struct metric **metric;		/* NULL where one has been taken back */
	size_t nr;
	struct map by_name;
	struct metric **unused;		/* sections that do not apply */
	size_t nr_unused;
	struct map unused_by_name;
	struct metric **scoped;		/* those that scope.c has made */
	size_t nr_scoped;
	struct names warnings;		/* about installed files that were left out */
	bool loaded;
};

/* The files under metrics/, which the build puts into the program. NULL ends the list. */
extern const struct shipped_file {
	const char *path, *text;
} shipped_files[];

/* Adds, once, the metrics that ship, those of METRICS_DIR and those that have been defined. */
void catalog_load(struct catalog *catalog);

/* An empty file that the catalog owns, for the caller to fill and pass to catalog_add(). */
struct metric_file *catalog_new_file(struct catalog *catalog);

/* Adds all of the metrics of @file, or none. Returns 0 or -1. */
int catalog_add(struct catalog *catalog, struct metric_file *file, struct problem *problem);

/* Reads and adds a file that the user has named, or each one of a folder. Returns 0 or -1. */
int catalog_add_path(struct catalog *catalog, const char *path, struct problem *problem);

/* Puts @metric in the place of any other of its name. */
void catalog_enter(struct catalog *catalog, struct metric *metric);

/* The same, unless an earlier section of its file has that name. Returns 0 or -1. */
int catalog_enter_section(struct catalog *catalog, struct metric *metric, struct problem *problem);

/* Undoes the last catalog_add(). */
void catalog_take_back(struct catalog *catalog, const struct metric_file *file);

/* Checks that the parents that @file names exist, and that none is its own ancestor. */
int catalog_check_parents(const struct catalog *catalog, const struct metric_file *file,
			  struct problem *problem);

struct metric *catalog_find(const struct catalog *catalog, const char *name);
struct metric *catalog_parent(const struct catalog *catalog, const struct metric *metric);

/* Whether a section of that name, or in that group, does not apply here. If so, says why. */
bool catalog_explain_unused(struct catalog *catalog, const char *name, struct problem *problem);

/* The kernel's metric @name as one of the catalog, or NULL if there is none. */
struct metric *catalog_adopt(struct catalog *catalog, const char *name);

/* The names of all groups, for map_find_name(). */
struct map catalog_groups(const struct catalog *catalog);

#define HOW_TO_IMPORT	"run 'nhm-uncore import >perf.ini'"

/* Whether @name is from perf's TopDown, which has not been imported. If so, says what to do. */
bool catalog_explain_perfs_name(const struct catalog *catalog, const char *name,
				struct problem *problem);

/* Says why there is no metric or group @name. Returns -ENOENT. */
int catalog_explain_absence(struct catalog *catalog, const char *name, struct problem *problem);

/* Offers the names of all metrics and groups. */
void catalog_offer(const struct catalog *catalog, struct nearest *nearest);

/* The shipped metric that @metric has replaced, or NULL. */
const struct metric *metric_replaces_shipped(const struct metric *metric);

/* A field that gives a metric its place, which it keeps from a shipped one that it replaces. */
const char *metric_place(const struct metric *metric, enum field_id id);
struct names metric_groups(const struct metric *metric);
bool metric_in_group(const struct metric *metric, const char *group);

void free_catalog(struct catalog *catalog);

#endif /* NHM_CATALOG_H */
