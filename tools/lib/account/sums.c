// SPDX-License-Identifier: GPL-2.0
/* From an account's usage to the sums that evaluate() takes. */
#include "lib/account/sums.h"
#include "lib/machine/assumptions.h"

struct value account_seen(const struct accounts *accounts, const struct account *account,
			  enum span span)
{
	const struct coverage *coverage = &accounts->coverage[span];
	struct value seen = { .counted = 1 };

	if (coverage->blind_ns) {
		seen.counted = (coverage->seen_ns + 1.0) / (coverage->seen_ns + 1.0 + coverage->blind_ns);
		seen.reason = coverage->why_blind;
	} else if (span == SPAN_TOTAL && account_lacks_past(accounts, account)) {
		seen = value_with(0, QUALITY_PARTIAL);
		seen.reason = WHY_CGROUP;
	}
	return seen;
}

/*
 * A count is scaled up to the task's own time. One that never waited has all of that. What an
 * account missed while records were lost is in the rest, so it is marked and not scaled.
 */
static void sum_usages(const struct accounts *accounts, const struct account *account, enum span span,
		       size_t first, size_t end, struct sum *sum)
{
	struct value seen = account_seen(accounts, account, span);

	for (size_t i = 0; i < accounts->nr_counters; i++) {
		const char *why_shared = accounts->coverage[span].why_shared[i];
		struct usage usage = {};

		for (size_t at = first + i; at < end; at += accounts->nr_counters) {
			usage.count += account->usage[span][at].count;
			usage.running += account->usage[span][at].running;
			usage.wanted += account->usage[span][at].wanted;
		}
		sum[i] = (struct sum){};
		if (usage.wanted)
			sum_add(&sum[i], &(struct tally){
				.count = usage.count, .enabled = usage.wanted,
				.running = why_shared ? usage.running : usage.wanted,
				.absent = ceil(usage.wanted * (1 / seen.counted - 1)),
				.reason = seen.reason ?: why_shared,
			});
	}
}

void account_sums(const struct accounts *accounts, const struct account *account, enum span span,
		  struct sum *sum)
{
	sum_usages(accounts, account, span, 0, accounts_nr_usages(accounts), sum);
}

void account_socket_sums(const struct accounts *accounts, const struct account *account,
			 enum span span, int socket, struct sum *sum)
{
	size_t first = accounts_first_usage(accounts, socket);

	sum_usages(accounts, account, span, first, first + accounts->nr_counters, sum);
}
