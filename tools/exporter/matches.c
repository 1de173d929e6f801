// SPDX-License-Identifier: GPL-2.0
/* The cgroups that match the patterns, and which of them are on the page. */
#include "exporter/matches.h"

/* After this long, CPU time has half its weight in the ranking. */
#define HALF_LIFE_SECONDS	60

void matches_set_patterns(struct matches *matches, const char *list, const char *mount)
{
	struct names given __free(names) = cgroup_list(mount, list);

	free_cgroup_patterns(&matches->patterns);
	for (size_t i = 0; i < given.nr; i++)
		cgroup_patterns_add(&matches->patterns, mount, given.name[i]);
}

bool matches_want(const struct matches *matches, const char *path)
{
	return cgroup_matches(&matches->patterns, path, strlen(path));
}

static struct match *find_match(const struct matches *matches, const char *path, size_t length)
{
	struct match *match;

	HASH_FIND(hh, matches->by_path, path, length, match);
	return match;
}

static struct match *add_match(struct matches *matches, const char *path)
{
	char *target __free(text) = format("cgroup:%s", path[1] ? path + 1 : path);
	struct match *match;

	new_array(match, 1)->path = must(strdup(path));
	if (!target[utf8_length(target)])
		match->place.target = label_text("target", target);
	HASH_ADD_KEYPTR(hh, matches->by_path, match->path, strlen(path), match);
	return match;
}

static void remove_match(struct matches *matches, struct match *match)
{
	HASH_DEL(matches->by_path, match);
	free_place(&match->place);
	free_account(&match->subtree);
	free_cgroup_name(&match->name);
	free(match->path);
	free(match);
}

/* The accounts learn late by themselves that an idle cgroup has gone. */
static void drop_gone(struct matches *matches, struct accounts *accounts)
{
	struct match *match, *next;

	HASH_ITER(hh, matches->by_path, match, next) {
		struct account *account;

		if (cgroup_exists(accounts, match->path))
			continue;
		account = account_find(accounts, match->id);
		if (account)
			account_doubt(accounts, account);
		remove_match(matches, match);
	}
}

static void notice(struct matches *matches, struct accounts *accounts, struct account *account)
{
	const char *path = account->name;
	struct match *match = find_match(matches, path, strlen(path));

	if (!match && matches_want(matches, path)) {
		/* It may be gone, or the kernel may have told of it before making its folder. */
		if (!cgroup_exists(accounts, path)) {
			account_doubt(accounts, account);
			return;
		}
		match = add_match(matches, path);
	}
	if (match)
		match->id = account->id;
	account->noticed = true;
}

void matches_follow(struct matches *matches, struct accounts *accounts)
{
	drop_gone(matches, accounts);
	for (struct account *account = accounts->by_id; account; account = account->hh.next)
		if (account->name && !account->noticed)
			notice(matches, accounts, account);
}

void matches_add_up(struct matches *matches, const struct accounts *accounts)
{
	const struct account *account;

	LIST_FOREACH(account, &accounts->active, in_active) {
		const char *path = account->name;

		/* Each cgroup from the root down to this one. */
		for (size_t length = 1; path && path[length - 1]; length++) {
			bool is_end = length == 1 || !path[length] || path[length] == '/';
			struct match *match = is_end ? find_match(matches, path, length) : NULL;

			if (match)
				account_add(accounts, &match->subtree, account, SPAN_INTERVAL);
		}
	}
}

/* Among equals, those on the page stay there. */
static int compare_loads(const void *first, const void *second)
{
	const struct match *a = *(const struct match **)first, *b = *(const struct match **)second;

	return (a->load < b->load) - (a->load > b->load) ?: b->kept - a->kept;
}

void matches_rank(struct matches *matches, double seconds, size_t limit)
{
	double decay = exp2(-seconds / HALF_LIFE_SECONDS);
	struct match **usable __free(array) = NULL;
	size_t nr = 0;

	for_each_match(matches, match) {
		match->load = match->load * decay + match->subtree.cpu_ns[SPAN_INTERVAL];
		free_account(&match->subtree);
		match->subtree = (struct account){};
		if (match->place.target)
			*append(usable, nr) = match;
	}
	if (nr > limit)
		qsort(usable, nr, sizeof(*usable), compare_loads);
	for (size_t i = 0; i < nr; i++)
		usable[i]->kept = i < limit;
	matches->left_out = HASH_COUNT(matches->by_path) - MIN(nr, limit);
}

/* A name can come after its cgroup, so each is looked up every time. */
void matches_name(struct matches *matches, struct namer *namer)
{
	namer_next_round(namer);
	for_each_match(matches, match) {
		free_cgroup_name(&match->name);
		match->name = match->kept ? namer_find(namer, match->path) : (struct cgroup_name){};
	}
}

void free_matches(struct matches *matches)
{
	while (matches->by_path)
		remove_match(matches, matches->by_path);
	free_cgroup_patterns(&matches->patterns);
}
