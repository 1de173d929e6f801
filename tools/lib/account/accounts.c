// SPDX-License-Identifier: GPL-2.0
/* The accounts. Only those that ran or ended are visited, so idle ones cost nothing. */
#include "lib/account/accounts.h"

/* Ids that were used twice could make a circle of parents. */
#define MAX_GENERATIONS	4096

/* Paths that share a bit only have a total marked that was whole. */
#define REMOVED_BYTES	(128 << 10)

#define for_each_span(span)	for (int span = SPAN_INTERVAL; span <= SPAN_TOTAL; span++)
#define for_each_account(accounts, each) \
	for (struct account *each = (accounts)->by_id; each; each = each->hh.next)

static void give_usage(const struct accounts *accounts, struct account *account)
{
	if (account->usage[SPAN_INTERVAL])
		return;
	new_array(account->usage[SPAN_INTERVAL], 2 * accounts_nr_usages(accounts));
	account->usage[SPAN_TOTAL] = account->usage[SPAN_INTERVAL] + accounts_nr_usages(accounts);
}

void accounts_init(struct accounts *accounts, struct machine *machine,
		   const struct account_kind *kind, size_t nr_counters)
{
	*accounts = (struct accounts){ machine, kind, nr_counters };
	give_usage(accounts, &accounts->rest);
	for_each_span(span)
		new_array(accounts->coverage[span].why_shared, nr_counters);
}

void accounts_split_sockets(struct accounts *accounts, struct ids sockets)
{
	accounts->sockets = sockets;
	free_account(&accounts->rest);
	accounts->rest = (struct account){};
	give_usage(accounts, &accounts->rest);
}

size_t accounts_first_usage(const struct accounts *accounts, int socket)
{
	size_t i = 0;

	while (i < accounts->sockets.nr && accounts->sockets.id[i] != socket)
		i++;
	return i * accounts->nr_counters;
}

void free_account(struct account *account)
{
	free(account->name);
	free(account->usage[SPAN_INTERVAL]);
}

static void remove_account(struct accounts *accounts, struct account *account)
{
	HASH_DEL(accounts->by_id, account);
	free_account(account);
	free(account);
}

void free_accounts(struct accounts *accounts)
{
	while (accounts->by_id)
		remove_account(accounts, accounts->by_id);
	free(accounts->rest.usage[SPAN_INTERVAL]);
	for_each_span(span)
		free(accounts->coverage[span].why_shared);
	free_ids(&accounts->sockets);
	free(accounts->mount);
	free(accounts->removed);
}

/* This is done at every context switch, where uthash's own function would be a third of the work. */
static unsigned int hash_of(uint64_t id)
{
	return id * 0x9e3779b97f4a7c15 >> 32;
}

inline struct account *account_find(const struct accounts *accounts, uint64_t id)
{
	struct account *account;

	HASH_FIND_BYHASHVALUE(hh, accounts->by_id, &id, sizeof(id), hash_of(id), account);
	return account;
}

struct account *account_open(struct accounts *accounts, uint64_t id)
{
	struct account *account = account_find(accounts, id);

	if (account)
		return account;
	new_array(account, 1)->id = id;
	HASH_ADD_BYHASHVALUE(hh, accounts->by_id, id, sizeof(id), hash_of(id), account);
	return account;
}

struct account *account_use(struct accounts *accounts, uint64_t id)
{
	struct account *account;

	if (!id)
		return &accounts->rest;
	account = account_find(accounts, id) ?: account_open(accounts, id);
	if (!account->active) {
		give_usage(accounts, account);
		LIST_INSERT_HEAD(&accounts->active, account, in_active);
		account->active = true;
	}
	return account;
}

static void deactivate(struct account *account)
{
	if (account->active)
		LIST_REMOVE(account, in_active);
	account->active = false;
}

void account_doubt(struct accounts *accounts, struct account *account)
{
	if (account->life != LIFE_RUNNING)
		return;
	account->life = LIFE_IN_DOUBT;
	LIST_INSERT_HEAD(&accounts->ending, account, in_ending);
}

static void doubt_all(struct accounts *accounts)
{
	for_each_account(accounts, account)
		account_doubt(accounts, account);
}

static void add_usage(const struct accounts *accounts, struct account *to, enum span to_span,
		      const struct account *from, enum span span)
{
	for (size_t i = 0, nr = accounts_nr_usages(accounts); i < nr; i++) {
		struct usage *sum = &to->usage[to_span][i], *part = &from->usage[span][i];

		sum->count += part->count;
		sum->running += part->running;
		sum->wanted += part->wanted;
	}
	to->cpu_ns[to_span] += from->cpu_ns[span];
}

void account_add(const struct accounts *accounts, struct account *sum, const struct account *part,
		 enum span span)
{
	give_usage(accounts, sum);
	if (part->usage[span])
		add_usage(accounts, sum, span, part, span);
}

static void move_usage(const struct accounts *accounts, struct account *to, enum span to_span,
		       struct account *from, enum span span)
{
	add_usage(accounts, to, to_span, from, span);
	memset(from->usage[span], 0, accounts_nr_usages(accounts) * sizeof(struct usage));
	from->cpu_ns[span] = 0;
}

/* The nearest ancestor that has not ended, or has yet to learn who its own parent is; or 0. */
static uint64_t living_ancestor(const struct accounts *accounts, const struct account *account)
{
	for (int i = 0; i < MAX_GENERATIONS; i++) {
		uint64_t id = accounts->kind->parent(accounts, account);

		account = id ? account_find(accounts, id) : NULL;
		if (!account || account->life < LIFE_ENDED ||
		    (account->life == LIFE_ENDED && !accounts->kind->parent(accounts, account)))
			return id;
	}
	return 0;
}

static size_t bit_of_path(const char *path)
{
	unsigned int hash;

	HASH_VALUE(path, strlen(path), hash);
	return hash % (REMOVED_BYTES * NBBY);
}

bool account_lacks_past(const struct accounts *accounts, const struct account *account)
{
	return accounts->removed && account->name &&
	       isset(accounts->removed, bit_of_path(account->name));
}

/* Whether @id is a new cgroup at the path of @account. */
static bool is_successor(const struct accounts *accounts, const struct account *account, uint64_t id)
{
	const struct account *other = accounts->kind->is_cgroup ? account_find(accounts, id) : NULL;

	return other && other->name && account->name && !strcmp(other->name, account->name);
}

static void pass_to_parent(struct accounts *accounts, struct account *account)
{
	uint64_t id;
	struct account *ancestor;

	if (!account->active && !account->cpu_ns[SPAN_TOTAL])
		return;
	id = living_ancestor(accounts, account);
	if (accounts->kind->is_cgroup && account->name && !is_successor(accounts, account, id)) {
		if (!accounts->removed)
			new_array(accounts->removed, REMOVED_BYTES);
		setbit(accounts->removed, bit_of_path(account->name));
	}
	ancestor = account->active || !id ? account_use(accounts, id) : account_open(accounts, id);
	give_usage(accounts, ancestor);
	for_each_span(span)
		move_usage(accounts, ancestor, span, account, span);
	deactivate(account);
}

static void forget(struct accounts *accounts, struct account *account)
{
	LIST_REMOVE(account, in_ending);
	remove_account(accounts, account);
}

void account_retire(struct accounts *accounts, struct account *account)
{
	account_doubt(accounts, account);
	account->life = LIFE_ENDED;
	pass_to_parent(accounts, account);
	forget(accounts, account);
}

/* One that has had a row keeps its last interval too. Its parent may end meanwhile. */
static void pass_on(struct accounts *accounts, struct account *account)
{
	uint64_t id = account->shown && account->active ? living_ancestor(accounts, account) : 0;

	if (account->shown && account->active && !is_successor(accounts, account, id))
		account->parent = id ?: account->parent;
	else
		pass_to_parent(accounts, account);
}

/* In three passes, as a child may end together with its parent and theirs. */
void accounts_settle(struct accounts *accounts)
{
	struct account *account, *next;

	LIST_FOREACH(account, &accounts->ending, in_ending)
		if (account->life == LIFE_IN_DOUBT && accounts->kind->has_ended(accounts, account))
			account->life = LIFE_ENDED;

	/* Who its parent is may be in a record that has yet to be read. */
	LIST_FOREACH(account, &accounts->ending, in_ending)
		if (account->life == LIFE_SETTLED ||
		    (account->life == LIFE_ENDED && accounts->kind->parent(accounts, account)))
			pass_on(accounts, account);

	for (account = LIST_FIRST(&accounts->ending); account; account = next) {
		next = LIST_NEXT(account, in_ending);
		if (account->life == LIFE_SETTLED) {
			if (!account->active)
				forget(accounts, account);
		} else if (account->life == LIFE_ENDED) {
			account->life = LIFE_SETTLED;
		} else if (!account->exit_ns) {
			account->life = LIFE_RUNNING;
			LIST_REMOVE(account, in_ending);
		}
	}
}

static void look_up_active(struct accounts *accounts, bool only_nameless)
{
	struct account *account;

	LIST_FOREACH(account, &accounts->active, in_active)
		if (!(only_nameless && account->name) && !accounts->kind->look_up(accounts, account))
			account_doubt(accounts, account);
}

void accounts_look_up(struct accounts *accounts)
{
	accounts->scanned = false;
	look_up_active(accounts, false);
}

void accounts_end_interval(struct accounts *accounts)
{
	/* One that ends while it is idle, and without a record, is found in this way. */
	bool check_all = HASH_COUNT(accounts->by_id) > 2 * accounts->nr_checked ||
			 accounts->coverage[SPAN_INTERVAL].lost_records;

	if (check_all)
		doubt_all(accounts);
	accounts_settle(accounts);
	look_up_active(accounts, true);
	if (check_all)
		accounts->nr_checked = HASH_COUNT(accounts->by_id);
}

static void clear_interval(const struct accounts *accounts, struct account *account)
{
	memset(account->usage[SPAN_INTERVAL], 0, accounts_nr_usages(accounts) * sizeof(struct usage));
	account->cpu_ns[SPAN_INTERVAL] = 0;
	deactivate(account);
}

void accounts_restart(struct accounts *accounts)
{
	struct coverage *interval = &accounts->coverage[SPAN_INTERVAL];

	while (!LIST_EMPTY(&accounts->active))
		clear_interval(accounts, LIST_FIRST(&accounts->active));
	clear_interval(accounts, &accounts->rest);
	memset(interval->why_shared, 0, accounts->nr_counters * sizeof(*interval->why_shared));
	*interval = (struct coverage){ .why_shared = interval->why_shared };
}

void accounts_next_interval(struct accounts *accounts)
{
	const struct coverage *interval = &accounts->coverage[SPAN_INTERVAL];
	struct coverage *total = &accounts->coverage[SPAN_TOTAL];
	struct account *account;

	LIST_FOREACH(account, &accounts->active, in_active) {
		move_usage(accounts, account, SPAN_TOTAL, account, SPAN_INTERVAL);
		account->shown = true;
	}
	move_usage(accounts, &accounts->rest, SPAN_TOTAL, &accounts->rest, SPAN_INTERVAL);

	total->lost_records += interval->lost_records;
	total->seen_ns += interval->seen_ns;
	coverage_add_blind(total, interval->blind_ns, interval->why_blind);
	total->skew_ns = MAX(total->skew_ns, interval->skew_ns);
	total->stale |= interval->stale;
	for (size_t i = 0; i < accounts->nr_counters; i++)
		total->why_shared[i] = total->why_shared[i] ?: interval->why_shared[i];
	accounts_restart(accounts);
}

static void renumber_usage(const struct accounts *accounts, struct account *account,
			   const size_t *before, size_t nr_before)
{
	struct usage *old[] = { account->usage[SPAN_INTERVAL], account->usage[SPAN_TOTAL] };
	size_t nr = accounts->nr_counters;

	if (!old[SPAN_INTERVAL])
		return;
	account->usage[SPAN_INTERVAL] = NULL;
	give_usage(accounts, account);
	for_each_span(span) {
		for (size_t i = 0; i < accounts_nr_usages(accounts); i++) {
			if (before[i % nr] != SIZE_MAX)
				account->usage[span][i] = old[span][i / nr * nr_before + before[i % nr]];
			else if (i < nr)
				account->usage[span][i].wanted = account->cpu_ns[span];
		}
	}
	free(old[SPAN_INTERVAL]);
}

void accounts_renumber(struct accounts *accounts, const size_t *before, size_t nr, const char *why)
{
	size_t nr_before = accounts->nr_counters;

	accounts->nr_counters = nr;
	renumber_usage(accounts, &accounts->rest, before, nr_before);
	for_each_account(accounts, account)
		renumber_usage(accounts, account, before, nr_before);
	for_each_span(span) {
		const char **old = accounts->coverage[span].why_shared, **new;

		new_array(new, nr);
		for (size_t i = 0; i < nr; i++)
			new[i] = before[i] != SIZE_MAX ? old[before[i]] : why;
		accounts->coverage[span].why_shared = new;
		free(old);
	}
}

struct account **accounts_list(const struct accounts *accounts, enum span span, size_t *nr)
{
	struct account **list = NULL, *active;

	*nr = 0;
	if (span == SPAN_TOTAL) {
		for_each_account(accounts, account)
			if (account->cpu_ns[SPAN_TOTAL])
				*append(list, *nr) = account;
	} else {
		LIST_FOREACH(active, &accounts->active, in_active)
			*append(list, *nr) = active;
	}
	return list;
}

void accounts_finish(struct accounts *accounts)
{
	doubt_all(accounts);
	accounts_settle(accounts);
	for_each_account(accounts, account)
		if (account->cpu_ns[SPAN_TOTAL] && !account->name)
			accounts->kind->look_up(accounts, account);
}
