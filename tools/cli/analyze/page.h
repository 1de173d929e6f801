/* SPDX-License-Identifier: GPL-2.0 */
/* A log as one page of HTML. All but its charts can be read without scripts. */
#ifndef NHM_PAGE_H
#define NHM_PAGE_H

#include "cli/analyze/summary.h"

/* A socket, a target, or all that the log measured. */
struct place {
	char *name;
	struct entry **entry;
	size_t nr;
	long double weight;	/* places are in the order of that, and then in the log's */
	bool is_row;		/* one of so many alike that they share tables and charts */
	bool is_unaccounted;
};

struct entry {
	const struct series *series;
	struct summary summary;
	struct place *place;

	/* In its tree. */
	struct entry *parent, *child, *sibling;
	const struct tree *tree;
};

struct tree {
	const struct place *place;
	char *name;			/* its place's, and its type of core */
	const struct entry *whole;	/* NULL if its first level is in percent */
	struct entry *first, *last;	/* of its first level */
	bool is_topdown, is_of_type;
};

struct page {
	FILE *out;
	const struct log *log;
	struct entry *entry;	/* one for each series */
	struct place *place;
	size_t nr_places;
	struct tree **tree;	/* the one that calls most for a look is first */
	size_t nr_trees;
	bool has_readers;	/* it has several tasks' or cgroups' reads from DRAM, as from top */
	bool has_exits;		/* some of those ended before the log did */
};

#define UNACCOUNTED_MEANS \
	"Unaccounted is what the sockets read and no process did: reads by devices, by interrupts " \
	"on idle CPUs, and prefetches that the cores do not count."

/* Compiled in. The last is empty if the build had no dygraphs. */
extern const char page_style[], page_script[], dygraphs_script[];

void write_page(FILE *out, const struct log *log);

void find_places(struct page *page);
void find_trees(struct page *page);

/* The page's sections. Each writes nothing if the log has nothing for it. */
void write_finding(const struct page *page);
void write_trees(const struct page *page);
void write_charts(const struct page *page);
void write_totals(const struct page *page);

static inline bool is_known(const struct entry *entry)
{
	return entry->summary.total.quality != QUALITY_MISSING;
}

static inline bool has_role(const struct entry *entry, const char *role)
{
	return !strcmp(entry->series->role, role) && !entry->series->repeat;
}

/* Its name in a tree. */
static inline const char *entry_label(const struct entry *entry)
{
	return *entry->series->label ? entry->series->label : entry->series->event;
}

/*
 * The place's entry with that role and a total, or NULL. It is of that kind if there is one, and of
 * all types of core or else of the one that did most.
 */
const struct entry *find_role(const struct place *place, const char *role, enum kind kind);

/* That of its place, and of its type of core if it is confined to one. */
char *whereabouts(const struct entry *entry);

/* Whether it is TopDown or a CPI stack, and not a tree of channels or a user's own. */
bool is_pipeline(const struct tree *tree);

/* What @entry is of its tree, in percent. */
struct reading share_in_tree(const struct entry *entry);

#endif /* NHM_PAGE_H */
