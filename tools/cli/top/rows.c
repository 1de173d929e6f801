// SPDX-License-Identifier: GPL-2.0
/* Chooses the accounts by their cgroups, rolls them up, and names them. */
#include "cli/top/rows.h"
#include "lib/plan/target.h"
#include "lib/util/map.h"

#define NOT_CHOSEN	SIZE_MAX

/* Kept for a process's last row, when its files are gone. */
struct process_cgroup {
	uint64_t pid;
	char *path;
	UT_hash_handle hh;
};

int rows_open(struct grouping *grouping, struct machine *machine, struct names *notes,
	      struct problem *problem)
{
	char *mount __free(text) = grouping->chosen.nr ? cgroup_mount(machine) : NULL;

	grouping->namer.machine = machine;
	if (grouping->chosen.nr && !mount)
		return fail(problem, "no cgroup file system is mounted");
	for (size_t i = 0; i < grouping->chosen.nr; i++) {
		const char *given = grouping->chosen.name[i];
		struct names found __free(names) = cgroup_expand(mount, given);
		char *shown __free(text) = printable(given);

		if (!found.nr && !cgroup_is_pattern(mount, given))
			return fail(problem, "no cgroup '%.200s' under %s", given, mount);
		if (!found.nr)
			names_add(notes, format("no cgroup matched '%s' at the start", shown));
		cgroup_patterns_add(&grouping->patterns, mount, given);
	}
	return 0;
}

/* The length of the first @depth folders of @path, which starts with a slash. */
static size_t end_of_level(const char *path, size_t depth)
{
	size_t end = 0;

	while (depth-- && path[end])
		end += 1 + strcspn(path + end + 1, "/");
	return end;
}

/* The length of the highest chosen cgroup that @path is in. */
static size_t chosen_end(const struct grouping *grouping, const char *path)
{
	if (!grouping->patterns.nr)
		return 0;
	for (size_t end = 0; path; end += end_of_level(path + end, 1)) {
		if (cgroup_matches(&grouping->patterns, path, end))
			return end;
		if (!path[end])
			break;
	}
	return NOT_CHOSEN;
}

/* A row above the chosen cgroup would pass a part off as the whole. */
static size_t row_end(const struct grouping *grouping, const char *path, size_t chosen)
{
	size_t end = end_of_level(path, grouping->depth);

	if (grouping->by_pod) {
		struct cgroup_layout layout = cgroup_layout(path);

		end = MIN(end, layout_owner_end(&layout) ?: end);
	}
	return MAX(MAX(end, chosen), strlen("/"));
}

/* Each user's systemd has a dbus.service of its own. */
static bool is_inner_unit(const char *path)
{
	struct cgroup_layout layout = cgroup_layout(path);

	return memmem(path, layout.unit_start, ".service/", strlen(".service/")) ||
	       memmem(path, layout.unit_start, ".scope/", strlen(".scope/"));
}

static struct row_account *add_row(struct row_accounts *rows, const struct account *first, char *name)
{
	struct row_account *row = append(rows->row, rows->nr);

	row->sum.id = first->id;
	row->sum.name = name;
	return row;
}

static struct account *sum_for_cgroup(struct grouping *grouping, struct row_accounts *rows,
				      struct map *by_path, const struct account *account)
{
	size_t chosen = chosen_end(grouping, account->name), end, *index;
	struct row_account *row;

	if (chosen == NOT_CHOSEN)
		return &rows->others;
	if (!account->name)
		return &add_row(rows, account, NULL)->sum;
	end = row_end(grouping, account->name, chosen);
	index = map_find(by_path, account->name, end);
	if (index)
		return &rows->row[*index].sum;
	map_set(by_path, account->name, end, rows->nr);
	row = add_row(rows, account, must(strndup(account->name, end)));
	row->named = namer_text(&grouping->namer, row->sum.name);
	row->ambiguous = is_inner_unit(row->sum.name);
	return &row->sum;
}

/* As for the mount, version 1's perf_event hierarchy comes before version 2. */
static char *read_cgroup(const struct machine *machine, pid_t pid)
{
	char *text __free(text) = read_text("%s/proc/%d/cgroup", machine->root, pid);
	const char *found = NULL;

	for (char *rest = text; rest;) {
		char *path = strsep(&rest, "\n"), *id = strsep(&path, ":"), *controllers = strsep(&path, ":");

		if (path && (strstr(controllers, "perf_event") || (!found && !strcmp(id, "0"))))
			found = path;
	}
	return found ? must(strdup(found)) : NULL;
}

/* The kernel may say that a process which is exiting is in the root. */
static const char *cgroup_of(struct grouping *grouping, const struct account *account)
{
	struct process_cgroup *known;
	char *path;

	HASH_FIND(hh, grouping->by_pid, &account->id, sizeof(account->id), known);
	if (known && account->shown && account->exit_ns)
		return known->path;
	if (!known) {
		new_array(known, 1)->pid = account->id;
		HASH_ADD(hh, grouping->by_pid, pid, sizeof(known->pid), known);
	}
	path = read_cgroup(grouping->namer.machine, account->id);
	if (path || !account->shown) {
		free(known->path);
		known->path = path;
	}
	return known->path;
}

/* Without @accounts, all of them. */
static void forget_processes(struct grouping *grouping, const struct accounts *accounts)
{
	struct process_cgroup *known, *next;

	HASH_ITER(hh, grouping->by_pid, known, next) {
		if (accounts && account_find(accounts, known->pid))
			continue;
		HASH_DEL(grouping->by_pid, known);
		free(known->path);
		free(known);
	}
	grouping->nr_swept = HASH_COUNT(grouping->by_pid);
}

static struct account *sum_for_process(struct grouping *grouping, struct row_accounts *rows,
				       const struct account *account)
{
	const char *path = cgroup_of(grouping, account);
	struct cgroup_name name __free(cgroup_name) = {};
	struct row_account *row;

	if (chosen_end(grouping, path) == NOT_CHOSEN)
		return &rows->others;
	row = add_row(rows, account, as_utf8(account->name));
	name = namer_find(&grouping->namer, path ?: "");
	name.below = "";
	row->named = name.unit ? NULL : cgroup_name_text(&name);
	return &row->sum;
}

struct row_accounts rows_make(struct grouping *grouping, const struct accounts *accounts, enum span span)
{
	struct map by_path __free(map) = {};
	struct row_accounts rows = {};
	size_t nr;
	struct account **list __free(array) = accounts_list(accounts, span, &nr);

	namer_next_round(&grouping->namer);
	for (size_t i = 0; i < nr; i++)
		account_add(accounts, accounts->kind->is_cgroup ?
				      sum_for_cgroup(grouping, &rows, &by_path, list[i]) :
				      sum_for_process(grouping, &rows, list[i]), list[i], span);
	if (HASH_COUNT(grouping->by_pid) > 2 * grouping->nr_swept)
		forget_processes(grouping, accounts);
	return rows;
}

void free_row_accounts(struct row_accounts *rows)
{
	for (size_t i = 0; i < rows->nr; i++) {
		free_account(&rows->row[i].sum);
		free(rows->row[i].named);
	}
	free(rows->row);
	free_account(&rows->others);
}

void free_grouping(struct grouping *grouping)
{
	forget_processes(grouping, NULL);
	free_namer(&grouping->namer);
	free_cgroup_patterns(&grouping->patterns);
	free_names(&grouping->chosen);
}
