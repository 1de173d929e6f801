// SPDX-License-Identifier: GPL-2.0
/* The accounts. Only those that ran or ended are visited, so idle ones cost nothing. */
#include <search.h>

#include "top/ledger.h"

/* Ids that were used twice could make a circle of parents. */
#define MAX_GENERATIONS	4096

#define for_each_span(span)	for (int span = SPAN_INTERVAL; span <= SPAN_TOTAL; span++)

static int compare_ids(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

static void give_usage(const struct ledger *ledger, struct account *account)
{
	if (account->usage[SPAN_INTERVAL])
		return;
	new_array(account->usage[SPAN_INTERVAL], ledger->nr_counters + ledger->nr_counters);
	account->usage[SPAN_TOTAL] = account->usage[SPAN_INTERVAL] + ledger->nr_counters;
}

void ledger_init(struct ledger *ledger, const struct account_kind *kind, size_t nr_counters)
{
	*ledger = (struct ledger){ .kind = kind, .nr_counters = nr_counters };
	give_usage(ledger, &ledger->rest);
	for_each_span(span)
		new_array(ledger->coverage[span].shared, nr_counters);
}

static void free_account(void *memory)
{
	struct account *account = memory;

	free(account->name);
	free(account->usage[SPAN_INTERVAL]);
	free(account);
}

void free_ledger(struct ledger *ledger)
{
	tdestroy(ledger->tree, free_account);
	free(ledger->rest.usage[SPAN_INTERVAL]);
	for_each_span(span)
		free(ledger->coverage[span].shared);
	free(ledger->mount);
}

struct account *ledger_find(const struct ledger *ledger, uint64_t id)
{
	struct account **found = tfind(&id, &ledger->tree, compare_ids);

	return found ? *found : NULL;
}

struct account *ledger_open(struct ledger *ledger, uint64_t id)
{
	struct account *account = ledger_find(ledger, id);

	if (account)
		return account;
	new_array(account, 1)->id = id;
	must(tsearch(account, &ledger->tree, compare_ids));
	ledger->nr++;
	return account;
}

struct account *ledger_use(struct ledger *ledger, uint64_t id)
{
	struct account *account;

	if (!id)
		return &ledger->rest;
	account = ledger_open(ledger, id);
	if (!account->active) {
		give_usage(ledger, account);
		LIST_INSERT_HEAD(&ledger->active, account, in_active);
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

void ledger_doubt(struct ledger *ledger, struct account *account)
{
	if (account->life != LIFE_RUNNING)
		return;
	account->life = LIFE_IN_DOUBT;
	LIST_INSERT_HEAD(&ledger->ending, account, in_ending);
}

static void doubt_node(const void *node, VISIT visit, void *ledger)
{
	if (visit == postorder || visit == leaf)
		ledger_doubt(ledger, *(struct account * const *)node);
}

static void move_usage(const struct ledger *ledger, struct account *to, enum span to_span,
		       struct account *from, enum span span)
{
	for (size_t i = 0; i < ledger->nr_counters; i++) {
		struct usage *sum = &to->usage[to_span][i], *part = &from->usage[span][i];

		sum->count += part->count;
		sum->running += part->running;
		sum->wanted += part->wanted;
		*part = (struct usage){};
	}
	to->cpu_ns[to_span] += from->cpu_ns[span];
	from->cpu_ns[span] = 0;
}

/* The nearest ancestor that has not ended, or has yet to learn who its own parent is; or 0. */
static uint64_t heir_of(const struct ledger *ledger, const struct account *account)
{
	for (int i = 0; i < MAX_GENERATIONS; i++) {
		uint64_t id = ledger->kind->parent(ledger, account);

		account = id ? ledger_find(ledger, id) : NULL;
		if (!account || account->life < LIFE_ENDED ||
		    (account->life == LIFE_ENDED && !ledger->kind->parent(ledger, account)))
			return id;
	}
	return 0;
}

static void bequeath(struct ledger *ledger, struct account *account)
{
	uint64_t id;
	struct account *heir;

	if (!account->active && !account->cpu_ns[SPAN_TOTAL])
		return;
	id = heir_of(ledger, account);
	heir = account->active || !id ? ledger_use(ledger, id) : ledger_open(ledger, id);
	give_usage(ledger, heir);
	for_each_span(span)
		move_usage(ledger, heir, span, account, span);
	deactivate(account);
}

static void forget(struct ledger *ledger, struct account *account)
{
	LIST_REMOVE(account, in_ending);
	tdelete(account, &ledger->tree, compare_ids);
	free_account(account);
	ledger->nr--;
}

void ledger_retire(struct ledger *ledger, struct account *account)
{
	ledger_doubt(ledger, account);
	account->life = LIFE_ENDED;
	bequeath(ledger, account);
	forget(ledger, account);
}

/* In three passes, as a child may end together with its parent and theirs. */
void ledger_settle(struct ledger *ledger)
{
	struct account *account, *next;

	LIST_FOREACH(account, &ledger->ending, in_ending)
		if (account->life == LIFE_IN_DOUBT && ledger->kind->has_ended(ledger, account))
			account->life = LIFE_ENDED;

	/* Who its parent is may be in a record that has yet to be read. */
	LIST_FOREACH(account, &ledger->ending, in_ending)
		if (account->life == LIFE_SETTLED ||
		    (account->life == LIFE_ENDED && ledger->kind->parent(ledger, account)))
			bequeath(ledger, account);

	for (account = LIST_FIRST(&ledger->ending); account; account = next) {
		next = LIST_NEXT(account, in_ending);
		if (account->life == LIFE_SETTLED) {
			forget(ledger, account);
		} else if (account->life == LIFE_ENDED) {
			account->life = LIFE_SETTLED;
		} else if (!account->exit_ns) {
			account->life = LIFE_RUNNING;
			LIST_REMOVE(account, in_ending);
		}
	}
}

static void look_up_active(struct ledger *ledger, bool only_nameless)
{
	struct account *account;

	LIST_FOREACH(account, &ledger->active, in_active)
		if (!(only_nameless && account->name) && !ledger->kind->look_up(ledger, account))
			ledger_doubt(ledger, account);
}

void ledger_look_up(struct ledger *ledger)
{
	ledger->scanned = false;
	look_up_active(ledger, false);
}

void ledger_end_interval(struct ledger *ledger)
{
	/* One that ends while it is idle, and without a record, is found in this way. */
	bool check_all = ledger->nr > 2 * ledger->nr_checked ||
			 ledger->coverage[SPAN_INTERVAL].lost_records;

	if (check_all)
		twalk_r(ledger->tree, doubt_node, ledger);
	ledger_settle(ledger);
	look_up_active(ledger, true);
	if (check_all)
		ledger->nr_checked = ledger->nr;
}

static void clear_interval(const struct ledger *ledger, struct account *account)
{
	memset(account->usage[SPAN_INTERVAL], 0, ledger->nr_counters * sizeof(struct usage));
	account->cpu_ns[SPAN_INTERVAL] = 0;
	deactivate(account);
}

void ledger_restart(struct ledger *ledger)
{
	struct coverage *interval = &ledger->coverage[SPAN_INTERVAL];

	while (!LIST_EMPTY(&ledger->active))
		clear_interval(ledger, LIST_FIRST(&ledger->active));
	clear_interval(ledger, &ledger->rest);
	memset(interval->shared, 0, ledger->nr_counters * sizeof(*interval->shared));
	*interval = (struct coverage){ .shared = interval->shared };
}

void ledger_next_interval(struct ledger *ledger)
{
	const struct coverage *interval = &ledger->coverage[SPAN_INTERVAL];
	struct coverage *total = &ledger->coverage[SPAN_TOTAL];
	struct account *account;

	LIST_FOREACH(account, &ledger->active, in_active)
		move_usage(ledger, account, SPAN_TOTAL, account, SPAN_INTERVAL);
	move_usage(ledger, &ledger->rest, SPAN_TOTAL, &ledger->rest, SPAN_INTERVAL);

	total->lost_records += interval->lost_records;
	total->seen_ns += interval->seen_ns;
	total->blind_ns += interval->blind_ns;
	for (size_t i = 0; i < ledger->nr_counters; i++)
		total->shared[i] |= interval->shared[i];
	ledger_restart(ledger);
}

struct listing {
	struct account **account;
	size_t nr;
};

static void list_node(const void *node, VISIT visit, void *closure)
{
	struct account *account = *(struct account * const *)node;
	struct listing *listing = closure;

	if ((visit == postorder || visit == leaf) && account->cpu_ns[SPAN_TOTAL])
		*append(listing->account, listing->nr) = account;
}

struct account **ledger_list(const struct ledger *ledger, enum span span, size_t *nr)
{
	struct listing listing = {};
	struct account *account;

	if (span == SPAN_TOTAL)
		twalk_r(ledger->tree, list_node, &listing);
	else
		LIST_FOREACH(account, &ledger->active, in_active)
			*append(listing.account, listing.nr) = account;
	*nr = listing.nr;
	return listing.account;
}

void ledger_finish(struct ledger *ledger)
{
	struct account **accounts;
	size_t nr;

	twalk_r(ledger->tree, doubt_node, ledger);
	ledger_settle(ledger);
	accounts = ledger_list(ledger, SPAN_TOTAL, &nr);
	for (size_t i = 0; i < nr; i++)
		if (!accounts[i]->name)
			ledger->kind->look_up(ledger, accounts[i]);
	free(accounts);
}
