// SPDX-License-Identifier: GPL-2.0
/* The accounts of cgroups. A cgroup's id is the inode of its folder, and its name is the path. */
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/account/accounts.h"
#include "lib/plan/target.h"
#include "lib/events/open.h"

#define REMEDY		"enable any controller in the root's cgroup.subtree_control"

static void set_path(struct accounts *accounts, uint64_t id, const char *path)
{
	struct account *account = account_open(accounts, id);

	path = *path ? path : "/";
	if (same_text(account->name, path))
		return;
	free(account->name);
	account->name = must(strdup(path));
	account->noticed = false;
}

/* The kernel's paths start at the true root, which a container does not see. */
void cgroup_created(struct accounts *accounts, uint64_t id, const char *path)
{
	if (accounts->at_root)
		set_path(accounts, id, path);
}

/* Returns the folder of any cgroup but the root, or NULL. */
static char *scan(struct accounts *accounts)
{
	char *example = NULL, *roots[] = { accounts->mount, NULL };
	FTS *walk = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL));
	const FTSENT *entry;

	while ((entry = fts_read(walk))) {
		struct stat info;

		if (entry->fts_info != FTS_D || stat(entry->fts_path, &info))
			continue;
		set_path(accounts, info.st_ino, entry->fts_path + strlen(accounts->mount));
		if (entry->fts_level && !example)
			example = must(strdup(entry->fts_path));
	}
	fts_close(walk);
	accounts->scanned = true;
	return example;
}

/* 0 if there is none at the first @length bytes of @path. */
static uint64_t id_at(const struct accounts *accounts, const char *path, int length)
{
	size_t start = strlen(accounts->mount);
	char folder[PATH_MAX];
	struct stat info;

	if (start + length >= sizeof(folder))
		return 0;
	*(char *)mempcpy(mempcpy(folder, accounts->mount, start), path, length) = '\0';
	return stat(folder, &info) ? 0 : info.st_ino;
}

bool cgroup_exists(const struct accounts *accounts, const char *path)
{
	return id_at(accounts, path, strlen(path));
}

static bool cgroup_has_ended(const struct accounts *accounts, const struct account *account)
{
	return !account->name || id_at(accounts, account->name, strlen(account->name)) != account->id;
}

static bool cgroup_look_up(struct accounts *accounts, struct account *account)
{
	if (!account->name && !accounts->scanned)
		free(scan(accounts));
	return !cgroup_has_ended(accounts, account);
}

static uint64_t cgroup_parent(const struct accounts *accounts, const struct account *account)
{
	int length = account->name ? strlen(account->name) : 0;
	uint64_t id = length ? id_at(accounts, account->name, length) : 0;

	while (!id && length--)
		if (account->name[length] == '/')
			id = id_at(accounts, account->name, length);
	return id;
}

/* Without perf's controller in a cgroup, the kernel says that its tasks are in the root. */
static bool lacks_controller(const struct accounts *accounts, const char *folder)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	struct ids cpus __free(ids) = online_cpus(accounts->machine);
	int cgroup = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd;

	if (cgroup < 0)
		return false;
	fd = perf_open_cgroup(accounts->machine, &attr, cgroup, cpus.nr ? cpus.id[0] : 0, -1);
	close(cgroup);
	close_fd(fd);
	return fd == -ENOENT && file_exists("%s", folder);
}

static bool has_no_controller(const struct accounts *accounts)
{
	char *controllers __free(text) = read_text("%s/cgroup.subtree_control", accounts->mount);

	return controllers && !*controllers;
}

int cgroups_open(struct accounts *accounts, struct names *notes, struct problem *problem)
{
	char *example __free(text) = NULL;

	accounts->mount = cgroup_mount(accounts->machine);
	if (!accounts->mount)
		return fail(problem, "no cgroup file system is mounted");
	accounts->at_root = id_at(accounts, "", 0) == ROOT_CGROUP_ID;
	example = scan(accounts);
	if (example && lacks_controller(accounts, example))
		return fail(problem, "the kernel does not tell these cgroups apart: " REMEDY);

	accounts->may_blur = !example && accounts->at_root && has_no_controller(accounts);
	if (accounts->may_blur)
		names_add(notes, format("new cgroups may count as the root: " REMEDY));
	return 0;
}

/* When a controller came is not known, so the interval in which it did is marked too. */
void cgroups_check(struct accounts *accounts)
{
	struct coverage *coverage = &accounts->coverage[SPAN_INTERVAL];
	char *example __free(text) = accounts->may_blur ? scan(accounts) : NULL;

	/* The record of a new cgroup may have been lost, or have been made on a CPU without a log. */
	if (coverage->blind_ns && !accounts->scanned)
		free(scan(accounts));
	accounts->may_blur = accounts->may_blur && has_no_controller(accounts);
	if (example && (!accounts->may_blur || lacks_controller(accounts, example)))
		coverage_add_blind(coverage, coverage->seen_ns, "new cgroups count as the root: " REMEDY);
}

const struct account_kind cgroup_kind = {
	"cgroups", true, cgroup_look_up, cgroup_has_ended, cgroup_parent,
};
