// SPDX-License-Identifier: GPL-2.0
/* Totals that outlast their plan. They are kept by aggregate and event. */
#include <inttypes.h>

#include "lib/count/carry.h"
#include "lib/machine/assumptions.h"

static char *key_of(const struct results *results, const struct aggr *aggr, size_t counter)
{
	const struct event *event = &results->plan->counter[counter].event->event;
	const uint64_t *config = event->encoding.config;

	return format("%d %u %" PRIx64 " %" PRIx64 " %" PRIx64 " %x %s", aggr->socket,
		      event->encoding.type, config[0], config[1], config[2], event->modifiers,
		      aggr->target ?: "");
}

/* Nothing was counted while the counters were replaced, so no total is whole any more. */
void carry_add(const struct carry *carry, struct results *results, enum span span)
{
	for_each_aggr(results, aggr) {
		for (size_t i = 0; carry->nr && i < results->plan->nr_counters; i++) {
			char *key __free(text) = key_of(results, aggr, i);
			size_t *index = map_find(&carry->by_event, key, strlen(key));
			struct sum old = index ? carry->sum[*index][span == SPAN_SO_FAR] : (struct sum){};
			struct sum *sum = &aggr->sum[i];
			double scale = old.nr && sum->nr ? (double)sum->nr / old.nr : 1;

			/* The times are added up over CPUs, whose number has changed. */
			sum->amount += old.amount;
			sum->running += old.running * scale;
			sum->wanted += old.wanted * scale + 1;
			sum->broken |= old.broken;
			sum->reason = WHY_HOTPLUG;
		}
	}
}

void carry_keep(struct carry *carry, const struct results *results, enum span span)
{
	for_each_aggr(results, aggr) {
		for (size_t i = 0; i < results->plan->nr_counters; i++) {
			char *key __free(text) = key_of(results, aggr, i);

			if (!map_find(&carry->by_event, key, strlen(key))) {
				map_set(&carry->by_event, key, strlen(key), carry->nr);
				append(carry->sum, carry->nr);
			}
			carry->sum[*map_find(&carry->by_event, key, strlen(key))][span == SPAN_SO_FAR] =
				aggr->sum[i];
		}
	}
}

void free_carry(struct carry *carry)
{
	free_map(&carry->by_event);
	free(carry->sum);
}
